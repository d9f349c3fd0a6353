//! Warns of unknown names in scripts: functions, fields, keys, states, behaviors, events, doors, routes and assets.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::written_keys;
use crate::logic::{AssetKind, AssetPath, Compiler, FindingCode, ProjectNames, Speller, did_you_mean};
use crate::project::{Assets, Finding};
use crate::script::{Reference, Review, Usage};

/// The names in the project that a script can refer to.
struct KnownNames<'a> {
    assets: &'a Assets,
    keys: NameSet,
    states: NameSet,
    behaviors: NameSet,
    events: NameSet,
    doors: NameSet,
    routes: NameSet,
}

/// Adds the keys that scripts read or write.
pub(super) fn with_keys_of_scripts(
    mut names: ProjectNames,
    reviews: &[(AssetPath, Review)],
    compiler: &Compiler,
) -> ProjectNames {
    use Usage::{ReadsOthersKey, ReadsOwnKey, WritesOthersKey, WritesOwnKey};
    for reference in reviews.iter().flat_map(|(_, review)| &review.references) {
        if matches!(reference.usage, ReadsOwnKey | ReadsOthersKey | WritesOwnKey | WritesOthersKey) {
            match &reference.name {
                Some(key) => names.add_key(key, compiler),
                None => names.has_computed_keys = true,
            }
        }
    }
    names
}

/// Call it when all logic and levels have been compiled.
pub(super) fn script_warnings(reviews: &[(AssetPath, Review)], assets: &Assets, compiler: &Compiler) -> Vec<Finding> {
    if reviews.is_empty() {
        return Vec::new();
    }
    let all = || reviews.iter().flat_map(|(_, review)| &review.references);
    let known = KnownNames::of(assets, compiler, all());
    // A file that cannot be read may be the one that defines the name.
    let is_all_known = assets.unreadable().next().is_none();
    let any_computes_own = computes_name(all(), Usage::WritesOwnKey);
    let any_computes_others = computes_name(all(), Usage::WritesOthersKey);

    let mut findings = Vec::new();
    for (path, review) in reviews {
        let computes_own = computes_name(review.references.iter(), Usage::WritesOwnKey);
        // A set, since an arm of a `switch` is listed once for each of its values.
        let mut warnings = BTreeSet::from_iter(
            review.mistakes.iter().map(|problem| (problem.line, problem.message.clone(), FindingCode::ScriptMistake)),
        );
        for reference in &review.references {
            // A write to a key whose name is computed may be a write to any key.
            let may_be_written = match reference.usage {
                Usage::ReadsOwnKey => any_computes_others || computes_own,
                Usage::ReadsOthersKey => any_computes_others || any_computes_own,
                _ => false,
            };
            if is_all_known
                && !may_be_written
                && let Some(message) = known.warning_for(reference)
            {
                warnings.insert((reference.line, message, code_for(reference.usage)));
            }
        }
        warnings.retain(|(line, ..)| !line.is_some_and(|line| review.quiet_lines.contains(&line)));
        findings.extend(
            warnings
                .into_iter()
                .map(|(line, message, code)| Finding::warning(path, message).with_code(code).on_line(line)),
        );
    }
    findings
}

fn code_for(usage: Usage) -> FindingCode {
    match usage {
        Usage::ReadsOwnKey | Usage::ReadsOthersKey | Usage::WritesOwnKey | Usage::WritesOthersKey => {
            FindingCode::KeyNeverWritten
        }
        Usage::ForcesState => FindingCode::UnknownState,
        Usage::ForcesBehavior | Usage::NamesDoor | Usage::NamesRoute => FindingCode::UnknownName,
        Usage::FiresEvent => FindingCode::EventNeverAwaited,
        Usage::NeedsAsset(_) => FindingCode::MissingAsset,
    }
}

fn computes_name<'a>(mut references: impl Iterator<Item = &'a Reference>, usage: Usage) -> bool {
    references.any(|reference| reference.usage == usage && reference.name.is_none())
}

struct NameSet {
    all: BTreeSet<String>,
    speller: OnceCell<Speller>,
}

impl NameSet {
    fn new(all: BTreeSet<String>) -> Self {
        Self { all, speller: OnceCell::new() }
    }

    fn did_you_mean(&self, name: &str) -> Option<String> {
        self.speller.get_or_init(|| Speller::new(self.all.iter().map(String::as_str))).did_you_mean(name)
    }
}

impl<'a> KnownNames<'a> {
    fn of<'b>(assets: &'a Assets, compiler: &Compiler, references: impl Iterator<Item = &'b Reference>) -> Self {
        let settings = assets.settings();
        let mut keys = written_keys(&settings, compiler);
        let writes = references.filter(|it| matches!(it.usage, Usage::WritesOwnKey | Usage::WritesOthersKey));
        keys.extend(writes.filter_map(|write| write.name.clone()));
        let mut events = BTreeSet::from_iter(compiler.awaited_events.iter().map(|wait| wait.name.clone()));
        events.extend(settings.events.iter().map(|event| event.name.clone()));
        let states = assets.state_names().into_iter().map(str::to_owned).collect();
        let behaviors = assets.behavior_names().into_iter().map(str::to_owned).collect();
        let levels = || assets.paths().filter_map(|path| assets.level(path));
        let doors = levels().flat_map(|level| &level.doors).map(|door| door.name.clone()).collect();
        let routes = levels().flat_map(|level| &level.routes).map(|route| route.name.clone()).collect();
        let [keys, events, states, behaviors, doors, routes] =
            [keys, events, states, behaviors, doors, routes].map(NameSet::new);
        Self { assets, keys, events, states, behaviors, doors, routes }
    }

    fn warning_for(&self, reference: &Reference) -> Option<String> {
        let (function, name) = (reference.function, reference.name.as_deref()?);
        let (names, problem, advice) = match reference.usage {
            Usage::WritesOwnKey | Usage::WritesOthersKey => return None,
            Usage::NeedsAsset(kinds) => return self.warning_for_path(function, &AssetPath::new(name), kinds),
            Usage::ReadsOwnKey | Usage::ReadsOthersKey => {
                (&self.keys, "nothing writes that key", " Give it a default, or declare that the game supplies it.")
            }
            Usage::ForcesState => (&self.states, "no state machine has that state", " Add it."),
            Usage::ForcesBehavior => (&self.behaviors, "the project has no such behavior", " Add it."),
            Usage::NamesDoor => (&self.doors, "no level has a door of that name", " Add one."),
            Usage::NamesRoute => (&self.routes, "no level has a route of that name", " Add one."),
            Usage::FiresEvent => {
                (&self.events, "no transition waits for that event", " Add one, or declare the event.")
            }
        };
        if names.all.contains(name) {
            return None;
        }
        let hint = names.did_you_mean(name).unwrap_or_else(|| advice.to_owned());
        Some(format!("`{function}` names `{name}`, but {problem}.{hint}"))
    }

    fn warning_for_path(&self, function: &str, path: &AssetPath, kinds: &[AssetKind]) -> Option<String> {
        let fitting = || self.assets.paths().filter(|known| known.kind().is_some_and(|kind| kinds.contains(&kind)));
        if fitting().any(|known| known == path) {
            return None;
        }
        let wanted = Vec::from_iter(kinds.iter().map(AssetKind::to_string)).join(" or ");
        let hint = did_you_mean(path.as_str(), fitting().map(AssetPath::as_str));
        let hint = hint.unwrap_or_else(|| " Give its whole path in the project.".to_owned());
        Some(format!("`{function}` names `{path}`, but the project has no such {wanted}.{hint}"))
    }
}
