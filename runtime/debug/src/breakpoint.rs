//! Things that pause a run.

use std::collections::BTreeMap;

use prowl_core::logic::{Ending, EntityId, Signal, Value};
use prowl_core::sim::EventKind;
use prowl_core::world::{EntityRef, World};
use serde::{Deserialize, Serialize};

use super::{Subject, shown};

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

    fn met_by<'w>(&self, subject: &Subject, moment: Moment, world: &'w World) -> Option<(EntityRef<'w>, String)> {
        let label = || subject.label(&world.assets, &world.logic.registry).unwrap_or_default();
        let traced = world.sightings.traced.iter().filter_map(|(agent, entry)| {
            Subject::of(entry, world).filter(|(met, _)| met == subject).map(|(_, ending)| (*agent, ending))
        });
        let signalled = world.events().iter().filter_map(|event| {
            let ending = match (subject, &event.kind) {
                (Subject::State(_, state), EventKind::Brain(Signal::StateEntered(name))) if **name == *state => None,
                (Subject::State(_, state), EventKind::Brain(Signal::StateExited(name))) if **name == *state => {
                    Some(Ending::Succeeded)
                }
                (Subject::Behavior(_), EventKind::Brain(Signal::BehaviorEnded(name, ending))) if **name == label() => {
                    Some(*ending)
                }
                _ => return None,
            };
            // Another machine may have a state of that name.
            let logic = world.entity(event.agent)?.brain()?.logic(world.library())?;
            world.library().files_under(logic).contains(&subject.file()).then_some((event.agent, ending))
        });
        let mut met = traced.chain(signalled).filter(|(_, ending)| moment.is(*ending));
        let (agent, ending) =
            met.find_map(|(id, ending)| Some((world.entity(id).filter(|&it| self.concerns(it))?, ending)))?;
        let verb = match (subject, ending) {
            (Subject::Transition(..), _) => "took",
            (Subject::State(..), None) => "entered",
            (Subject::State(..), _) => "left",
            (_, None) => "started",
            (_, Some(Ending::Succeeded)) => "finished",
            (_, Some(Ending::Failed)) => "failed at",
            (_, Some(Ending::Aborted)) => "aborted",
        };
        Some((agent, format!("{verb} “{}”", super::why::for_quoting(&label()))))
    }
}
