//! Warnings about a machine that runs, but cannot do all that it seems to.

use std::collections::{BTreeMap, BTreeSet};

use super::{BodyResult, Machine, Source, State, Transition};
use crate::brains::{Library, dispatch};
use crate::logic::{AssetPath, Compiler, Expected, Host};

/// Each transition is compared with this many from the top, which keeps a huge machine quick to check.
const MOST_COMPARED: usize = 500;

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
            compiler.warn(format!(
                "The state `{}` cannot be reached. Add a transition that leads to it, or delete it.",
                state.name
            ));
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
    let has_sound_ends = |transition: &Transition| names.contains(&transition.to);
    let mut place = 0;
    compiler.each("transitions", &machine.transitions, |compiler, later| {
        let earlier = || machine.transitions[..place.min(MOST_COMPARED)].iter();
        let can_end = |state: &State| leads_from(later, state) && can_finish(state);
        if !has_sound_ends(later) {
            // That is an error already.
        } else if later.body.is_some() && !machine.states.iter().any(can_end) {
            compiler.warn("This transition waits for a body to end, but only a tree or tasks can. Give its state one of those.".to_owned());
        } else if let Some(first) = earlier().find(|earlier| hides(earlier, later)) {
            compiler.warn(format!("This transition never fires, for {} → {} comes first whenever it could. Move it above that one.", first.from, first.to));
        } else if let Some(first) = earlier().find(|earlier| has_sound_ends(earlier) && alternate(earlier, later)) {
            compiler.warn(format!("While both transitions from Any State hold, `{}` and `{}` alternate for ever. Set them to fire only once.", first.to, later.to));
        }
        place += 1;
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
    // With no such start there is an error already, and a warning about every state would bury it.
    if pending.iter().any(|&start| machine.states.iter().all(|state| state.name != *start)) {
        return machine.states.iter().map(|state| state.name.as_str()).collect();
    }
    pending.extend(forced);
    let mut ways: BTreeMap<&String, Vec<&String>> = BTreeMap::new();
    for transition in &machine.transitions {
        match &transition.from {
            Source::Any => pending.push(&transition.to),
            Source::States(sources) => {
                sources.iter().for_each(|source| ways.entry(source).or_default().push(&transition.to))
            }
        }
    }
    let mut reached = BTreeSet::new();
    while let Some(state) = pending.pop() {
        reached.insert(state.as_str());
        pending.extend(ways.remove(state).unwrap_or_default());
    }
    reached
}

/// Whether all that `weaker` asks for holds whenever all that `stronger` asks for does.
fn implies(stronger: &Transition, weaker: &Transition) -> bool {
    weaker.when.iter().all(|wanted| stronger.when.iter().any(|known| known.implies(wanted)))
        && (weaker.event.is_none() || weaker.event == stronger.event)
        && weaker.min_time <= stronger.min_time
        && weaker
            .body
            .is_none_or(|wanted| stronger.body.is_some_and(|known| wanted == known || wanted == BodyResult::Finished))
}

fn hides(earlier: &Transition, later: &Transition) -> bool {
    let covers = match (&earlier.from, &later.from) {
        (Source::Any, Source::Any) => earlier.to == later.to,
        (Source::Any, Source::States(sources)) => !sources.contains(&earlier.to),
        (Source::States(own), Source::States(sources)) => sources.iter().all(|source| own.contains(source)),
        (Source::States(_), Source::Any) => false,
    };
    covers && !earlier.once && implies(later, earlier)
}

fn alternate(a: &Transition, b: &Transition) -> bool {
    let is_standing = |one: &Transition| {
        one.from == Source::Any && !one.once && one.event.is_none() && one.body.is_none() && one.min_time == 0.0
    };
    is_standing(a) && is_standing(b) && a.to != b.to && (implies(a, b) || implies(b, a))
}
