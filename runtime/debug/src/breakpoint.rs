//! Things that pause a run.

use std::collections::BTreeMap;

use prowl_core::logic::{Ending, EntityId, Value};
use prowl_core::sim::EventKind;
use prowl_core::world::{EntityRef, World};
use serde::{Deserialize, Serialize};

use crate::brains::{Subject, SubjectChange};
use crate::{for_quoting, shown};

/// When a part of logic stops a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Moment {
    /// As it starts, or for a transition as it fires.
    Entry,
    /// As it ends, however it does.
    Exit,
    /// As it fails.
    Failure,
}

/// What a breakpoint waits for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Trigger {
    /// A moment of a node, a state, a transition or a behaviour.
    Logic(Subject, Moment),
    /// Any change of the key with this name.
    Key(String),
}

/// Pauses a run at the end of the tick in which something happens.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breakpoint {
    /// What it waits for.
    pub trigger: Trigger,
    /// The name of the one agent that counts. `None` is all.
    pub agent: Option<String>,
}

/// A breakpoint that was met.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    /// Which.
    pub breakpoint: Breakpoint,
    /// By whom.
    pub agent: EntityId,
    /// What happened, as a sentence.
    pub message: String,
}

impl Moment {
    fn is(self, ending: Option<Ending>) -> bool {
        match self {
            Self::Entry => ending.is_none(),
            Self::Exit => ending.is_some(),
            Self::Failure => ending == Some(Ending::Failed),
        }
    }
}

/// What the keys that breakpoints watch held before a step, by the breakpoint's place in the list.
pub(super) type KeysBefore = BTreeMap<(usize, EntityId), Option<Value>>;

impl Breakpoint {
    fn concerns(&self, agent: EntityRef) -> bool {
        self.agent.as_deref().is_none_or(|name| name == &**agent.name())
    }

    pub(super) fn keys_before(all: &[Self], world: &World) -> KeysBefore {
        let mut before = KeysBefore::new();
        for (place, breakpoint) in all.iter().enumerate() {
            if let Trigger::Key(key) = &breakpoint.trigger {
                let agents = world.entities().filter(|&agent| breakpoint.concerns(agent));
                before.extend(agents.map(|agent| ((place, agent.id()), agent.key(key).cloned())));
            }
        }
        before
    }

    /// The first that the last step met.
    pub(super) fn first_hit(all: &[Self], before: &KeysBefore, world: &World) -> Option<Hit> {
        all.iter().enumerate().find_map(|(place, breakpoint)| {
            let (agent, what) = match &breakpoint.trigger {
                Trigger::Key(key) => before.iter().filter(|((own, _), _)| *own == place).find_map(|((_, id), was)| {
                    let agent = world.entity(*id).filter(|agent| agent.key(key) != was.as_ref())?;
                    let (was, now) = (shown(was.as_ref(), world), shown(agent.key(key), world));
                    Some((agent, format!("had `{key}` change from {was} to {now}")))
                }),
                Trigger::Logic(subject, moment) => breakpoint.met_by(subject, *moment, world),
            }?;
            Some(Hit {
                breakpoint: breakpoint.clone(),
                agent: agent.id(),
                message: format!("{} {what}.", agent.name()),
            })
        })
    }

    /// The first agent for which the last step met this breakpoint, and what that agent did.
    fn met_by<'w>(&self, subject: &Subject, moment: Moment, world: &'w World) -> Option<(EntityRef<'w>, String)> {
        let traced = world.sightings.traced.iter().filter_map(|(agent, entry)| {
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
            if moment.is(change.ending)
                && let Some(agent) = world.entity(agent)
                && self.concerns(agent)
            {
                let label = subject.label(&world.assets, &world.logic.registry).unwrap_or_default();
                return Some((agent, format!("{} “{}”", subject.verb(change.ending), for_quoting(&label))));
            }
        }
        None
    }
}
