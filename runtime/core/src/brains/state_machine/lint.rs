//! Warnings about a valid state machine that has states or transitions which can never be used.

use std::collections::{BTreeMap, BTreeSet};

use super::{BodyResult, Machine, Source, State, Transition};
use crate::brains::{Library, dispatch};
use crate::logic::{AssetPath, Compiler, Expected, FindingCode, Host};

/// Each transition is compared with only this many from the top of the list, so that a huge machine is quick to check.
const MAX_COMPARED: usize = 500;

pub(super) fn warn_of_unreached_states<H: Host>(
    machine: &Machine,
    path: &AssetPath,
    library: &Library<H>,
    compiler: &mut Compiler,
) {
    let forced = forced_states(path, library, compiler);
    let reached = reachable(machine, &forced);
    compiler.each("states", &machine.states, |compiler, state| {
        if !reached.contains(state.name.as_str()) {
            compiler.warn(
                FindingCode::Unreachable,
                format!(
                    "The state `{}` cannot be reached. Add a transition that leads to it, or delete it.",
                    state.name
                ),
            );
        }
    });
}

/// The states that a node under the machine, such as a Stat Gate, enters without a transition.
fn forced_states<H: Host>(machine: &AssetPath, library: &Library<H>, compiler: &Compiler) -> Vec<String> {
    let mut uses = compiler.expectations.iter().filter(|(what, _)| *what == Expected::State).peekable();
    if uses.peek().is_none() {
        return Vec::new();
    }
    let files = library.files_under(machine);
    uses.filter(|(_, used)| files.contains(&&used.file)).map(|(_, used)| used.name.clone()).collect()
}

pub(super) fn warn(machine: &Machine, compiler: &mut Compiler) {
    let names: BTreeSet<&String> = machine.states.iter().map(|state| &state.name).collect();
    let has_valid_target = |transition: &Transition| names.contains(&transition.to);
    let mut index = 0;
    compiler.each("transitions", &machine.transitions, |compiler, later| {
        let earlier = || machine.transitions[..index.min(MAX_COMPARED)].iter();
        let can_end = |state: &State| leads_from(later, state) && can_finish(state);
        if !has_valid_target(later) {
            // That is an error already.
        } else if later.body.is_some() && !machine.states.iter().any(can_end) {
            compiler.warn(FindingCode::Unreachable, "This transition waits for a body to end, but only a tree or tasks can. Give its state one of those.".to_owned());
        } else if let Some(first) = earlier().find(|earlier| shadows(earlier, later)) {
            compiler.warn(FindingCode::Unreachable, format!("This transition never fires, because {} → {} always fires first. Move it above that one.", first.from, first.to));
        } else if let Some(first) = earlier().find(|earlier| has_valid_target(earlier) && alternate(earlier, later)) {
            compiler.warn(FindingCode::EndlessTransitions, format!("While both transitions from Any State hold, `{}` and `{}` alternate forever. Set them to fire only once.", first.to, later.to));
        }
        index += 1;
    });
}

fn leads_from(transition: &Transition, state: &State) -> bool {
    match &transition.from {
        Source::Any => true,
        Source::States(names) => names.contains(&state.name),
    }
}

fn can_finish(state: &State) -> bool {
    !state.tasks.is_empty() || state.body.as_ref().and_then(AssetPath::kind).is_some_and(dispatch::can_finish)
}

fn reachable<'a>(machine: &'a Machine, forced: &'a [String]) -> BTreeSet<&'a str> {
    let mut pending = Vec::from_iter(machine.start.as_ref().or(machine.states.first().map(|state| &state.name)));
    // An unknown start state is an error already. A warning about every state would hide that error.
    if pending.iter().any(|&start| machine.states.iter().all(|state| state.name != *start)) {
        return machine.states.iter().map(|state| state.name.as_str()).collect();
    }
    pending.extend(forced);
    let mut targets_by_source: BTreeMap<&String, Vec<&String>> = BTreeMap::new();
    for transition in &machine.transitions {
        match &transition.from {
            Source::Any => pending.push(&transition.to),
            Source::States(sources) => {
                for source in sources {
                    targets_by_source.entry(source).or_default().push(&transition.to);
                }
            }
        }
    }
    let mut reached = BTreeSet::new();
    while let Some(state) = pending.pop() {
        reached.insert(state.as_str());
        pending.extend(targets_by_source.remove(state).unwrap_or_default());
    }
    reached
}

/// Whether the requirements of `weaker` hold whenever those of `stronger` do.
fn implies(stronger: &Transition, weaker: &Transition) -> bool {
    weaker.when.iter().all(|wanted| stronger.when.iter().any(|known| known.implies(wanted)))
        && (weaker.event.is_none() || weaker.event == stronger.event)
        && weaker.min_time <= stronger.min_time
        && weaker
            .body
            .is_none_or(|wanted| stronger.body.is_some_and(|known| wanted == known || wanted == BodyResult::Finished))
}

fn shadows(earlier: &Transition, later: &Transition) -> bool {
    let covers = match (&earlier.from, &later.from) {
        (Source::Any, Source::Any) => earlier.to == later.to,
        (Source::Any, Source::States(sources)) => !sources.contains(&earlier.to),
        (Source::States(own), Source::States(sources)) => sources.iter().all(|source| own.contains(source)),
        (Source::States(_), Source::Any) => false,
    };
    covers && !earlier.once && implies(later, earlier)
}

fn alternate(a: &Transition, b: &Transition) -> bool {
    let can_always_fire = |one: &Transition| {
        one.from == Source::Any && !one.once && one.event.is_none() && one.body.is_none() && one.min_time == 0.0
    };
    can_always_fire(a) && can_always_fire(b) && a.to != b.to && (implies(a, b) || implies(b, a))
}
