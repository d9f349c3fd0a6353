//! Checks that a level's entities can sense what they are meant to.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::doors::Holders;
use crate::logic::{Compiler, FindingCode, did_you_mean};
use crate::project::{Assets, Level};

pub(super) fn check_senses(level: &Level, assets: &Assets, compiler: &mut Compiler) {
    let settings = assets.settings();
    let shouting = settings.squads.iter().filter(|squad| squad.shout_reach.is_some());
    let mut shouting = BTreeSet::from_iter(shouting.map(|squad| squad.name.as_str()));
    let holders = LazyCell::new(|| Holders::of(level, assets));
    let mut checked_tags = BTreeSet::new();
    compiler.each("entities", &level.entities, |compiler, entity| {
        let resolved = assets.resolve_with_archetype(entity);
        if resolved.quiet {
            return;
        }
        let name = &entity.name;
        // Each squad and each tag is reported once, since one edit of a prefab mends it for all.
        if let Some(squad) = resolved.squad.as_deref()
            && resolved.hearing.is_none()
            && resolved.is_agent()
            && shouting.remove(squad)
        {
            let message = format!(
                "The squad `{squad}` shouts, but {name} has no hearing, and so learns nothing from it. Give it hearing."
            );
            compiler.warn(FindingCode::MissingComponent, message);
        }
        for tag in resolved.sight.iter().flat_map(|sight| &sight.notices) {
            // The game may give the tag, so only a near miss of a known one is reported.
            if checked_tags.insert(tag.clone())
                && !(holders.tags.contains(tag) || compiler.grants.may_be_tag(tag))
                && let Some(hint) =
                    did_you_mean(tag, holders.tags.iter().map(String::as_str).chain(compiler.grants.tags()))
            {
                compiler.warn(
                    FindingCode::UnknownName,
                    format!("{name} notices the tag `{tag}`, but nobody has or gets that tag.{hint}"),
                );
            }
        }
    });
}
