//! Breakpoints, which pause a run.

use std::collections::BTreeMap;

use prowl_core::logic::{Ending, EntityId, Value};
use prowl_core::sim::EventKind;
use prowl_core::world::{EntityRef, World};

use crate::brains::{Subject, SubjectChange};
use crate::{for_quoting, shown};

/// The moment in a subject's run at which a breakpoint is hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// When it starts. For a transition, when it fires.
    Entry,
    /// When it ends, with any result.
    Exit,
    /// When it fails.
    Failure,
}

/// What a breakpoint waits for.
#[derive(Clone, Debug, PartialEq)]
pub enum Trigger {
    /// A moment of a node, a state, a transition or a behavior.
    Logic(Subject, Moment),
    /// Any change of the key with this name.
    Key(String),
}

/// Pauses a run at the end of the tick in which something happens.
#[derive(Clone, Debug, PartialEq)]
pub struct Breakpoint {
    /// What it waits for.
    pub trigger: Trigger,
    /// The name of the only agent that can hit it. With `None`, any agent can.
    pub agent: Option<String>,
}

/// A breakpoint that was hit.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// The breakpoint.
    pub breakpoint: Breakpoint,
    /// The agent that hit it.
    pub agent: EntityId,
    /// What happened, as a sentence.
    pub message: String,
}

impl Moment {
    fn matches(self, ending: Option<Ending>) -> bool {
        match self {
            Self::Entry => ending.is_none(),
            Self::Exit => ending.is_some(),
            Self::Failure => ending == Some(Ending::Failed),
        }
    }
}

/// The value that each watched key had before a step, by the breakpoint's index and the agent.
pub(super) type KeysBefore = BTreeMap<(usize, EntityId), Option<Value>>;

impl Breakpoint {
    fn applies_to(&self, agent: EntityRef) -> bool {
        self.agent.as_deref().is_none_or(|name| name == &**agent.name())
    }

    pub(super) fn keys_before(all: &[Self], world: &World) -> KeysBefore {
        let mut before = KeysBefore::new();
        for (index, breakpoint) in all.iter().enumerate() {
            if let Trigger::Key(key) = &breakpoint.trigger {
                let agents = world.entities().filter(|&agent| breakpoint.applies_to(agent));
                before.extend(agents.map(|agent| ((index, agent.id()), agent.key(key).cloned())));
            }
        }
        before
    }

    /// The first breakpoint that the last step hit.
    pub(super) fn first_hit(all: &[Self], before: &KeysBefore, world: &World) -> Option<Hit> {
        for (index, breakpoint) in all.iter().enumerate() {
            let hit = match &breakpoint.trigger {
                Trigger::Key(key) => first_key_change(index, key, before, world),
                Trigger::Logic(subject, moment) => breakpoint.first_logic_hit(subject, *moment, world),
            };
            if let Some((agent, what)) = hit {
                let message = format!("{} {what}.", agent.name());
                return Some(Hit { breakpoint: breakpoint.clone(), agent: agent.id(), message });
            }
        }
        None
    }

    /// The first agent that hit this breakpoint in the last step, and what that agent did.
    fn first_logic_hit<'w>(
        &self,
        subject: &Subject,
        moment: Moment,
        world: &'w World,
    ) -> Option<(EntityRef<'w>, String)> {
        let traced = world.step_trace.traced.iter().filter_map(|(agent, entry)| {
            let change = SubjectChange::from_trace(entry, world)?;
            (change.subject == *subject).then_some((*agent, change))
        });
        let signaled = world.events().iter().filter_map(|event| {
            let EventKind::Brain(signal) = &event.kind else { return None };
            let change = subject.signaled_change(signal, &world.assets)?;
            // A signal gives only a name, and another machine may have a state of the same name.
            let logic = world.entity(event.agent)?.brain()?.logic(world.library())?;
            world.library().files_under(logic).contains(&subject.file()).then_some((event.agent, change))
        });
        for (agent, change) in traced.chain(signaled) {
            if moment.matches(change.ending)
                && let Some(agent) = world.entity(agent)
                && self.applies_to(agent)
            {
                let label = subject.label(&world.assets, &world.logic.registry).unwrap_or_default();
                return Some((agent, format!("{} “{}”", subject.verb(change.ending), for_quoting(&label))));
            }
        }
        None
    }
}

/// The first agent whose key changed in the last step, for the breakpoint with this index, and what the change was.
fn first_key_change<'w>(
    breakpoint: usize,
    key: &str,
    before: &KeysBefore,
    world: &'w World,
) -> Option<(EntityRef<'w>, String)> {
    for (&(index, id), old) in before {
        if index == breakpoint
            && let Some(agent) = world.entity(id)
            && agent.key(key) != old.as_ref()
        {
            let change = format!("from {} to {}", shown(old.as_ref(), world), shown(agent.key(key), world));
            return Some((agent, format!("had `{key}` change {change}")));
        }
    }
    None
}
