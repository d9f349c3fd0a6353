//! Checks that the directors, spawners, states and squads that nodes count on are there.

use std::collections::BTreeSet;

use crate::brains::Library;
use crate::brains::state_machine::warn_of_unreached_states;
use crate::logic::{AssetPath, Compiler, Expected, Host, Severity, did_you_mean};
use crate::project::{Asset, Assets, Entity};

/// These are warnings, for a game may spawn what the project lacks.
pub(in crate::project) fn check_expectations<H: Host>(assets: &Assets, library: &Library<H>, compiler: &mut Compiler) {
    let expectations = std::mem::take(&mut compiler.expectations);
    let expected = |wanted| expectations.iter().filter(move |(what, _)| *what == wanted).map(|(_, it)| it);

    let (mut directors, mut spawners, mut states) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for (path, asset) in assets.iter() {
        compiler.begin(path);
        match &**asset {
            Asset::Machine(machine) => {
                let under =
                    if expected(Expected::State).next().is_some() { library.files_under(path) } else { Vec::new() };
                let forced = expected(Expected::State).filter(|gate| under.contains(&&gate.file));
                warn_of_unreached_states(machine, &Vec::from_iter(forced.map(|gate| &gate.name)), compiler);
                states.extend(machine.states.iter().map(|state| state.name.as_str()));
            }
            Asset::Level(level) if !expectations.is_empty() => {
                let mut loners = BTreeSet::new();
                for entity in &level.entities {
                    let whole = assets.resolve_entity(entity);
                    directors.extend(whole.director.as_ref().map(|_| entity.name.as_str()));
                    spawners.extend(whole.spawner.as_ref().map(|_| entity.name.as_str()));
                    let Some(logic) = lone_logic(&whole).filter(|logic| loners.insert((*logic).clone())) else {
                        continue;
                    };
                    let under = library.files_under(logic);
                    if let Some(taker) = expected(Expected::Squad).find(|taker| under.contains(&&taker.file)) {
                        let message = format!(
                            "{} always fails for {}, who is in no squad. Give it one.",
                            taker.user, entity.name
                        );
                        compiler.problems.push(taker.problem(Severity::Warning, message));
                    }
                }
            }
            _ => {}
        }
    }
    for (what, lack, known) in [
        (Expected::Director, "no level has a tension director", directors),
        (Expected::Spawner, "no level has a spawner", spawners),
        (Expected::State, "no machine has a state", states),
    ] {
        for it in expected(what).filter(|it| !known.contains(it.name.as_str())) {
            let hint = did_you_mean(&it.name, known.iter().copied()).unwrap_or_else(|| " Add one.".to_owned());
            let message = format!("{} names `{}`, but {lack} of that name.{hint}", it.user, it.name);
            compiler.problems.push(it.problem(Severity::Warning, message));
        }
    }
}

/// The logic of an entity that is in no squad.
fn lone_logic(whole: &Entity) -> Option<&AssetPath> {
    whole.logic().filter(|_| whole.squad.is_none())
}
