//! Checks that the directors, spawners, doors, routes, states and squads that nodes depend on exist.

use std::collections::BTreeSet;

use crate::brains::Library;
use crate::logic::{Compiler, Expected, FindingCode, Host, Severity, did_you_mean};
use crate::project::Assets;

/// These are only warnings, because a game may spawn at run time what the project does not have.
pub(super) fn check_expectations<H: Host>(assets: &Assets, library: &Library<H>, compiler: &mut Compiler) {
    let expectations = std::mem::take(&mut compiler.expectations);
    let expected = |wanted| expectations.iter().filter(move |(what, _)| *what == wanted).map(|(_, it)| it);

    if expectations.is_empty() {
        return;
    }

    let mut directors = BTreeSet::new();
    let mut spawners = BTreeSet::new();
    let mut routes = BTreeSet::from([""]);
    let mut doors = BTreeSet::from([""]);
    for level in assets.paths().filter_map(|path| assets.level(path)) {
        doors.extend(level.doors.iter().map(|door| door.name.as_str()));
        routes.extend(level.routes.iter().map(|route| route.name.as_str()));
        // The warning names only the first entity of a level that runs some logic without a squad.
        let mut logic_without_squad = BTreeSet::new();
        for entity in &level.entities {
            let resolved = assets.resolve_entity(entity);
            if resolved.director.is_some() {
                directors.insert(entity.name.as_str());
            }
            if resolved.spawner.is_some() {
                spawners.insert(entity.name.as_str());
            }
            let Some(logic) = resolved.logic() else { continue };
            if resolved.squad.is_some() || !logic_without_squad.insert(logic.clone()) {
                continue;
            }
            let files = library.files_under(logic);
            if let Some(node) = expected(Expected::Squad).find(|node| files.contains(&&node.file)) {
                let message =
                    format!("{} always fails for {}, who is in no squad. Give it one.", node.user, entity.name);
                compiler.problems.push(node.problem(Severity::Warning, FindingCode::MissingComponent, message));
            }
        }
    }
    for (what, problem, known) in [
        (Expected::Director, "no level has a tension director", directors),
        (Expected::Spawner, "no level has a spawner", spawners),
        (Expected::Door, "no level has a door", doors),
        (Expected::Route, "no level has a route", routes),
        (Expected::State, "no machine has a state", assets.state_names()),
    ] {
        for it in expected(what).filter(|it| !known.contains(it.name.as_str())) {
            let hint = did_you_mean(&it.name, known.iter().copied().filter(|name| !name.is_empty()))
                .unwrap_or_else(|| " Add one.".to_owned());
            let message = format!("{} names `{}`, but {problem} of that name.{hint}", it.user, it.name);
            compiler.problems.push(it.problem(Severity::Warning, FindingCode::UnknownName, message));
        }
    }
}
