//! Turns events into lines with names in place of ids, for logs and for other tools.

use std::fmt;

use prowl_nav::{Crossing, NavEvent};
use serde::{Deserialize, Serialize};

use crate::logic::{Ending, EntityId, Signal};
use crate::perception::Footsteps;
use crate::project::Finding;
use crate::sim::{Event, EventKind, RequestKind, TraceEvent};
use crate::world::World;

/// One thing that an agent did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceLine {
    /// Seconds since the world began.
    pub time: f64,
    /// The agent's name. It is `World` for a warning that is about no entity.
    pub agent: String,
    /// What source.
    pub event: TraceEvent,
    /// The state, behavior or entity concerned. May be empty.
    pub name: String,
}

impl TraceLine {
    /// Whether the event is too frequent to show in a log: an arrival, or a footstep that was heard.
    pub fn is_routine(&self) -> bool {
        self.event == TraceEvent::DestinationReached
            || (self.event == TraceEvent::NoiseHeard && self.name == Footsteps::KIND)
    }
}

/// What the agent did, without its name or the time: "enters Chase".
impl fmt::Display for TraceLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.event.phrase(&self.name))
    }
}

impl World {
    /// The events of the last step that have a line.
    #[doc(hidden)]
    pub fn trace(&self) -> impl Iterator<Item = TraceLine> + '_ {
        self.events().iter().filter_map(|event| self.line_of(event))
    }

    /// The line for an event, if its kind has one.
    #[doc(hidden)]
    pub fn line_of(&self, source: &Event) -> Option<TraceLine> {
        let name_of =
            |id: EntityId| self.name_of(id).map_or("someone who has left".to_owned(), |name| name.to_string());
        let link_name = |agent: EntityId, crossing: &Crossing| {
            let profile = self.entity(agent).and_then(|agent| agent.nav()?.settings.profile.as_deref());
            let link = self.stage().mesh(profile).and_then(|mesh| mesh.link(crossing.link));
            link.map(|link| link.name.clone()).filter(|name| !name.is_empty()).unwrap_or(format!("a {}", crossing.kind))
        };

        let (event, name) = match &source.kind {
            EventKind::Brain(Signal::StateEntered(name)) => (TraceEvent::State, name.to_string()),
            EventKind::Brain(Signal::BehaviorStarted(name)) => (TraceEvent::Behavior, name.to_string()),
            EventKind::Brain(Signal::BehaviorEnded(name, Ending::Failed)) => {
                (TraceEvent::BehaviorFailed, name.to_string())
            }
            EventKind::Brain(Signal::Logged(text)) => (TraceEvent::Log, text.to_string()),
            EventKind::Brain(_) | EventKind::Spawned | EventKind::RequestCancelled(_) => return None,
            EventKind::Request(_, RequestKind::Animation, name) => (TraceEvent::Animation, name.to_string()),
            EventKind::Request(_, RequestKind::Trigger, name) => (TraceEvent::Trigger, name.to_string()),
            EventKind::Request(_, RequestKind::Sound, name) => (TraceEvent::Sound, name.to_string()),
            EventKind::Request(_, RequestKind::Task, name) => (TraceEvent::Task, name.to_string()),
            EventKind::Request(_, RequestKind::OpenDoor | RequestKind::ShutDoor, _) => return None,
            EventKind::Message { name, .. } => (TraceEvent::Message, name.to_string()),
            EventKind::ScriptError { file, line, message } => {
                (TraceEvent::ScriptError, Finding::error(file, message).on_line(*line).to_string())
            }
            EventKind::TargetPerceived(target) => (TraceEvent::TargetPerceived, name_of(*target)),
            EventKind::TargetLost(target) => (TraceEvent::TargetLost, name_of(*target)),
            EventKind::NoiseHeard(noise) => {
                (TraceEvent::NoiseHeard, noise.kind.as_deref().unwrap_or_default().to_owned())
            }
            EventKind::Damaged { attacker, .. } => (TraceEvent::Damaged, attacker.map(name_of).unwrap_or_default()),
            EventKind::Reported(target) => (TraceEvent::Reported, name_of(*target)),
            EventKind::MeetingStarted(other) => (TraceEvent::MeetingStarted, name_of(*other)),
            EventKind::MeetingEnded(other) => (TraceEvent::MeetingEnded, name_of(*other)),
            EventKind::DoorOpened(door) => (TraceEvent::DoorOpened, door.to_string()),
            EventKind::DoorClosed(door) => (TraceEvent::DoorClosed, door.to_string()),
            EventKind::Noticed(thing) => (TraceEvent::Noticed, name_of(*thing)),
            EventKind::NoticedDoor(door) => (TraceEvent::Noticed, door.to_string()),
            EventKind::TrackerChanged(state) => (TraceEvent::Tracker, state.name().to_owned()),
            EventKind::SpawnerSpawned(spawn) => (TraceEvent::Spawned, name_of(*spawn)),
            EventKind::SpawnerFinished => (TraceEvent::SpawnerFinished, String::new()),
            EventKind::Despawned => (TraceEvent::Despawned, String::new()),
            EventKind::TensionChanged(phase) => (TraceEvent::Tension, phase.name().to_owned()),
            EventKind::Nav(NavEvent::DestinationReached) => (TraceEvent::DestinationReached, String::new()),
            EventKind::Nav(NavEvent::PathFailed) => (TraceEvent::PathFailed, String::new()),
            EventKind::Nav(NavEvent::LinkEntered(crossing)) => {
                (TraceEvent::LinkEntered, link_name(source.agent, crossing))
            }
            EventKind::Nav(NavEvent::LinkLeft(crossing)) => (TraceEvent::LinkLeft, link_name(source.agent, crossing)),
            EventKind::Nav(NavEvent::Trapped) => (TraceEvent::Trapped, String::new()),
            EventKind::Nav(_) => return None,
            EventKind::Warning(message) | EventKind::UnsentWarning { message, .. } => {
                (TraceEvent::Warning, message.clone())
            }
        };
        let time = source.tick as f64 / f64::from(self.clock().rate);
        let agent = if source.agent == EntityId::NONE { "World".to_owned() } else { name_of(source.agent) };
        Some(TraceLine { time, agent, event, name })
    }
}
