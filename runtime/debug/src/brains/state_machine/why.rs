//! Why a state is or is not active, and why a transition did or did not fire.

use std::collections::BTreeSet;
use std::sync::Arc;

use prowl_core::brains::state_machine::{Machine, MachineProgram, MachineState};
use prowl_core::logic::{Arg, AssetPath, Decision, LogicId, Outcome, Status, Traced, TransitionRequirement, Verdict};
use prowl_core::sim::TraceEvent;
use prowl_core::world::EntityRef;

use crate::brains::Subject;
use crate::brains::inquiry::{Inquiry, ReplayedStep};
use crate::reasons::words::{number, shown};
use crate::reasons::{Reason, causes, movement};

/// Whether one transition fired in one think, and why.
struct TransitionStatus {
    tick: u64,
    from: Arc<str>,
    has_fired: bool,
    reason: Reason,
}

fn describe_requirement(requirement: &TransitionRequirement, is_met: bool, agent: EntityRef) -> Reason {
    Reason::new(match *requirement {
        TransitionRequirement::Test(ref reading) => return causes::of_reading(reading, agent),
        TransitionRequirement::Event(event) => {
            let verb = if is_met { "was" } else { "has not been" };
            format!("the event `{}` {verb} fired", agent.world.view.names.event_name(event))
        }
        TransitionRequirement::Body(None | Some(Status::Running)) => "the state's body is still running".to_owned(),
        TransitionRequirement::Body(Some(Status::Succeeded)) => "the state's body has succeeded".to_owned(),
        TransitionRequirement::Body(Some(Status::Failed)) => "the state's body has failed".to_owned(),
        TransitionRequirement::Time(lasted, _) if is_met => format!("the state has lasted {} s", number(lasted)),
        TransitionRequirement::Time(lasted, min_time) => {
            format!("the state has lasted {} s, and must last {} s", number(lasted), number(min_time))
        }
        TransitionRequirement::NotYetFired => "it fires only once, and has fired already".to_owned(),
        TransitionRequirement::NoEarlierEvent(event) => {
            let name = agent.world.view.names.event_name(event);
            format!("the event `{name}` was fired before its event, and is handled first")
        }
    })
}

fn transition_status(verdict: &Verdict, decision: &Decision, agent: EntityRef) -> TransitionStatus {
    let is_met = |verdict: &&Verdict| verdict.requirements.iter().all(|(_, is_met)| *is_met);
    let requirements = |wanted: bool| {
        let chosen = verdict.requirements.iter().filter(|(_, is_met)| *is_met == wanted);
        Reason::all(chosen.map(|(requirement, _)| describe_requirement(requirement, wanted, agent)))
    };
    let first = decision.verdicts.iter().find(is_met).filter(|first| first.transition != verdict.transition);
    let blocker = requirements(false).or_else(|| {
        Some(Reason::new(match (decision.outcome, first) {
            (Outcome::Forced, _) => "a state was forced".to_owned(),
            (Outcome::Preempted, _) => "another of its machines changed state in that think".to_owned(),
            (Outcome::Uninterruptible, _) => "it waits for an Uninterruptible node to end".to_owned(),
            (Outcome::ByOrder, first) => format!(
                "all its requirements hold, but {} → {} comes earlier in the list and fired first",
                decision.state, first?.to
            ),
        }))
    });
    let has_fired = blocker.is_none();
    let reason = blocker.or_else(|| requirements(true)).unwrap_or(Reason::new("it has no requirements"));
    TransitionStatus { tick: agent.world.clock().tick, from: decision.state.clone(), has_fired, reason }
}

impl Inquiry<'_> {
    fn machine(&self, file: &AssetPath) -> Option<(LogicId, &MachineProgram, &MachineState)> {
        let library = self.world().library();
        self.brain.runs_of::<Machine, _>(library).find(|(logic, ..)| library.path(*logic) == file)
    }

    /// The status of some transitions, in the latest think in which the machine was in a state that any of them leads
    /// from.
    fn latest_statuses(&self, file: &AssetPath, transitions: &[u64]) -> Vec<TransitionStatus> {
        let collect = |step: &ReplayedStep, found: &mut Vec<TransitionStatus>| {
            for entry in &step.traced {
                let Traced::Decision(decision) = entry else { continue };
                let verdicts = decision
                    .verdicts
                    .iter()
                    .filter(|it| decision.machine == *file && transitions.contains(&it.transition));
                found.extend(verdicts.map(|verdict| transition_status(verdict, decision, step.agent)));
            }
        };
        let mut found = self.look_back(collect, |found| !found.is_empty());
        let latest = found.last().map(|status| status.tick);
        found.retain(|status| Some(status.tick) == latest);
        found
    }

    fn describe_statuses(&self, to: &str, current: &str, statuses: &[TransitionStatus]) -> String {
        let name = self.agent.name();
        if let Some(fired) = statuses.iter().find(|status| status.has_fired) {
            let since = if current == to { String::new() } else { format!(" {name} has since moved on to {current}.") };
            return fired.reason.after(&format!("{to} started at {}, from {}", self.time(fired.tick), fired.from))
                + since.as_str();
        }
        let sentences = statuses.iter().enumerate().map(|(index, status)| {
            status.reason.after(&match index {
                0 if Some(status.tick - 1) == self.brain.last_think() && *status.from == *current => {
                    let mut lines = self.recording.lines_before(status.tick);
                    match lines.find(|it| it.event == TraceEvent::State && it.agent == **name && it.name == to) {
                        Some(last) => {
                            format!("{to} last started at {} s, and did not start again", number(last.time as f32))
                        }
                        None => format!("{to} did not start"),
                    }
                }
                0 => format!(
                    "{name} is in {current}. When it was last in {}, at {}, {to} did not start",
                    status.from,
                    self.time(status.tick)
                ),
                _ => "Another transition to it did not fire either".to_owned(),
            })
        });
        Vec::from_iter(sentences).join(" ")
    }

    pub(super) fn explain_transition(&self, file: &AssetPath, index: usize) -> Option<String> {
        let (logic, machine, state) = self.machine(file)?;
        let transition = self.world().assets.machine(file)?.transitions.get(index)?;
        let Some((current, _)) = machine.active(state) else {
            return self.explain_inactive_parent(logic, "Its machine");
        };
        Some(match &self.latest_statuses(file, &[machine.transition_identity(index)?])[..] {
            [] => format!(
                "{} did not start this transition: the transition leads from {}, and {} is in {current}.",
                transition.to,
                transition.from,
                self.agent.name()
            ),
            statuses => self.describe_statuses(&transition.to, current, statuses),
        })
    }

    /// A sentence for each Stat Gate that can force a state, with the values that the gate reads.
    fn stat_gates_into(&self, state: &str) -> BTreeSet<String> {
        let gates = crate::subjects_of(self.agent).into_iter().filter_map(|(subject, label)| {
            let Subject::Node(tree, id) = subject else { return None };
            let call = &self.world().assets.tree(&tree)?.node(id)?.call;
            let keys = call.args.values().filter_map(|arg| if let Arg::Key(key) = arg { Some(key) } else { None });
            let values = keys.map(|key| format!("`{key}` is {}", shown(self.agent.key(key), self.world())));
            let forces_it = call.kind == "StatGate" && call.args.get("state") == Some(&state.into());
            if !forces_it {
                return None;
            }
            Some(format!(" “{label}” can force it: {}.", Vec::from_iter(values).join(", and ")))
        });
        gates.collect()
    }

    pub(super) fn explain_state(&self, file: &AssetPath, name: &str) -> Option<String> {
        let (logic, machine, state) = self.machine(file)?;
        let definition = self.world().assets.machine(file).filter(|it| it.states.iter().any(|it| it.name == name))?;
        let Some((current, _)) = machine.active(state) else { return self.explain_inactive_parent(logic, name) };
        let since = self.time(state.entered_at + 1);
        let is_wanted = |&index: &usize| {
            if **current == *name {
                state.last_transition == Some(index)
            } else {
                definition.transitions[index].to == name
            }
        };
        let transitions = Vec::from_iter((0..definition.transitions.len()).filter(is_wanted));
        let identities = Vec::from_iter(transitions.iter().filter_map(|&index| machine.transition_identity(index)));
        let statuses = if transitions.is_empty() { Vec::new() } else { self.latest_statuses(file, &identities) };
        let start = definition.start.as_ref().or(definition.states.first().map(|state| &state.name));
        let mut answer = match (**current == *name, transitions.first()) {
            (true, None) if start.is_some_and(|start| start == name) => {
                format!("{name} started at {since}: the machine starts in it, and no transition has fired since.")
            }
            (true, None) => format!("{name} started at {since}: it was forced."),
            (false, None) => {
                format!("{name} did not start: no transition leads to it, and {} is in {current}.", self.agent.name())
            }
            (true, Some(&transition)) if !statuses.iter().any(|it| it.has_fired) => {
                format!("{name} started at {since}, {}.", definition.transitions[transition].trigger())
            }
            (false, Some(_)) if statuses.is_empty() => {
                format!("{name} did not start: no transition leads to it from {current}.")
            }
            _ => self.describe_statuses(name, current, &statuses),
        };
        let is_explained = **current == *name && !transitions.is_empty();
        if !is_explained {
            answer.extend(self.stat_gates_into(name));
        }
        if **current == *name {
            answer.extend(movement::of_delay(self.agent).map(|delay| format!(" {delay}")));
        }
        Some(answer)
    }
}
