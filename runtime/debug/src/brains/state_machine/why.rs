//! Why a transition did or did not fire.

use std::collections::BTreeSet;
use std::sync::Arc;

use prowl_core::brains::state_machine::{Machine, MachineProgram, MachineState};
use prowl_core::logic::{Arg, AssetPath, Decision, LogicId, Outcome, Status, Traced, TransitionRequirement, Verdict};
use prowl_core::sim::TraceEvent;
use prowl_core::world::EntityRef;

use crate::brains::Subject;
use crate::brains::inquiry::{Inquiry, Step};
use crate::reasons::words::{number, shown};
use crate::reasons::{Reason, causes};

/// How one transition stood in one think.
struct TransitionStatus {
    tick: u64,
    from: Arc<str>,
    has_fired: bool,
    reason: Reason,
}

fn of_demand(demand: &TransitionRequirement, is_met: bool, agent: EntityRef) -> Reason {
    Reason::new(match *demand {
        TransitionRequirement::Test(ref reading) => return causes::of_reading(reading, agent),
        TransitionRequirement::Event(event) => {
            let verb = if is_met { "was" } else { "has not been" };
            format!("the event `{}` {verb} fired", agent.world.view.names.event_name(event))
        }
        TransitionRequirement::Body(None | Some(Status::Running)) => "the state's body is still running".to_owned(),
        TransitionRequirement::Body(Some(Status::Succeeded)) => "the state's body has succeeded".to_owned(),
        TransitionRequirement::Body(Some(Status::Failed)) => "the state's body has failed".to_owned(),
        TransitionRequirement::Time(lasted, _) if is_met => format!("the state has lasted {} s", number(lasted)),
        TransitionRequirement::Time(lasted, least) => {
            format!("the state has lasted {} s, and must last {} s", number(lasted), number(least))
        }
        TransitionRequirement::Unspent => "it fires only once, and has".to_owned(),
    })
}

fn standing(verdict: &Verdict, decision: &Decision, agent: EntityRef) -> TransitionStatus {
    let is_met = |verdict: &&Verdict| verdict.demands.iter().all(|(_, is_met)| *is_met);
    let demands = |wanted: bool| {
        let chosen = verdict.demands.iter().filter(|(_, is_met)| *is_met == wanted);
        Reason::all(chosen.map(|(demand, _)| of_demand(demand, wanted, agent)))
    };
    let first = decision.verdicts.iter().find(is_met).filter(|first| first.transition != verdict.transition);
    let hindrance = demands(false).or_else(|| {
        Some(Reason::new(match (decision.outcome, first) {
            (Outcome::Forced, _) => "a state was forced".to_owned(),
            (Outcome::Preempted, _) => "another of its machines changed state in that think".to_owned(),
            (Outcome::Shielded, _) => "it waits for an Uninterruptible node to end".to_owned(),
            (Outcome::ByOrder, first) => format!(
                "all that it asks for holds, but {} → {} comes earlier in the list and fired first",
                decision.state, first?.to
            ),
        }))
    });
    let has_fired = hindrance.is_none();
    let reason = hindrance.or_else(|| demands(true)).unwrap_or(Reason::new("it asks for nothing"));
    TransitionStatus { tick: agent.world.clock().tick, from: decision.state.clone(), has_fired, reason }
}

impl Inquiry<'_> {
    fn machine(&self, file: &AssetPath) -> Option<(LogicId, &MachineProgram, &MachineState)> {
        let library = self.world().library();
        self.brain.runs_of::<Machine, _>(library).find(|(logic, ..)| library.path(*logic) == file)
    }

    /// How some transitions stood in the latest think in which the machine was in a state that any of them leads from.
    fn latest_standings(&self, file: &AssetPath, transitions: &[u64]) -> Vec<TransitionStatus> {
        let note = |step: &Step, found: &mut Vec<TransitionStatus>| {
            for entry in &step.traced {
                let Traced::Decision(decision) = entry else { continue };
                let verdicts = decision
                    .verdicts
                    .iter()
                    .filter(|it| decision.machine == *file && transitions.contains(&it.transition));
                found.extend(verdicts.map(|verdict| standing(verdict, decision, step.agent)));
            }
        };
        let mut found = self.look_back(note, |found| !found.is_empty());
        let latest = found.last().map(|standing| standing.tick);
        found.retain(|standing| Some(standing.tick) == latest);
        found
    }

    fn tell(&self, to: &str, present: &str, standings: &[TransitionStatus]) -> String {
        let name = self.agent.name();
        if let Some(fired) = standings.iter().find(|standing| standing.has_fired) {
            let since = if present == to { String::new() } else { format!(" {name} has since gone on to {present}.") };
            return fired.reason.after(&format!("{to} started at {}, from {}", self.time(fired.tick), fired.from))
                + since.as_str();
        }
        let sentences = standings.iter().enumerate().map(|(place, standing)| {
            standing.reason.after(&match place {
                0 if Some(standing.tick - 1) == self.brain.last_think() && *standing.from == *present => {
                    let mut lines = self.recording.lines_before(standing.tick);
                    match lines.find(|it| it.event == TraceEvent::State && it.agent == **name && it.name == to) {
                        Some(last) => {
                            format!("{to} last started at {} s, and did not start again", number(last.time as f32))
                        }
                        None => format!("{to} did not start"),
                    }
                }
                0 => format!(
                    "{name} is in {present}. When it was last in {}, at {}, {to} did not start",
                    standing.from,
                    self.time(standing.tick)
                ),
                _ => "Nor did another transition to it fire".to_owned(),
            })
        });
        Vec::from_iter(sentences).join(" ")
    }

    pub(super) fn of_transition(&self, file: &AssetPath, index: usize) -> Option<String> {
        let (logic, machine, state) = self.machine(file)?;
        let transition = self.world().assets.machine(file)?.transitions.get(index)?;
        let Some((present, _)) = machine.active(state) else { return self.of_holder(logic, "Its machine") };
        Some(match &self.latest_standings(file, &[machine.transition_identity(index)?])[..] {
            [] => format!(
                "{} did not start this way: the transition leads from {}, and {} is in {present}.",
                transition.to,
                transition.from,
                self.agent.name()
            ),
            standings => self.tell(&transition.to, present, standings),
        })
    }

    /// A sentence for each Stat Gate that can force a state, with the values that it goes by.
    fn gates_into(&self, state: &str) -> BTreeSet<String> {
        let gates = crate::subjects_of(self.agent).into_iter().filter_map(|(subject, label)| {
            let Subject::Node(tree, id) = subject else { return None };
            let call = &self.world().assets.tree(&tree)?.node(id)?.call;
            let keys = call.args.values().filter_map(|arg| if let Arg::Key(key) = arg { Some(key) } else { None });
            let values = keys.map(|key| format!("`{key}` is {}", shown(self.agent.key(key), self.world())));
            let forces_it = call.kind == "StatGate" && call.args.get("state") == Some(&state.into());
            forces_it.then(|| format!(" “{label}” can force it: {}.", Vec::from_iter(values).join(", and ")))
        });
        gates.collect()
    }

    pub(super) fn of_state(&self, file: &AssetPath, name: &str) -> Option<String> {
        let (logic, machine, state) = self.machine(file)?;
        let definition = self.world().assets.machine(file).filter(|it| it.states.iter().any(|it| it.name == name))?;
        let Some((present, _)) = machine.active(state) else { return self.of_holder(logic, name) };
        let since = self.time(state.entered_at + 1);
        let is_wanted = |&index: &usize| {
            if **present == *name {
                state.last_transition == Some(index)
            } else {
                definition.transitions[index].to == name
            }
        };
        let ways = Vec::from_iter((0..definition.transitions.len()).filter(is_wanted));
        let identities = Vec::from_iter(ways.iter().filter_map(|&index| machine.transition_identity(index)));
        let standings = if ways.is_empty() { Vec::new() } else { self.latest_standings(file, &identities) };
        let start = definition.start.as_ref().or(definition.states.first().map(|state| &state.name));
        let answer = match (**present == *name, ways.first()) {
            (true, None) if start.is_some_and(|start| start == name) => {
                format!("{name} started at {since}: the machine starts in it, and no transition has fired since.")
            }
            (true, None) => format!("{name} started at {since}: it was forced."),
            (false, None) => {
                format!("{name} did not start: no transition leads to it, and {} is in {present}.", self.agent.name())
            }
            (true, Some(&way)) if !standings.iter().any(|it| it.has_fired) => {
                format!("{name} started at {since}, {}.", definition.transitions[way].trigger())
            }
            (false, Some(_)) if standings.is_empty() => {
                format!("{name} did not start: no transition leads to it from {present}.")
            }
            _ => self.tell(name, present, &standings),
        };
        let is_explained = **present == *name && !ways.is_empty();
        Some([answer].into_iter().chain(self.gates_into(name).into_iter().filter(|_| !is_explained)).collect())
    }
}
