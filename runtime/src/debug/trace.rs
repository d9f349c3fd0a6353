//! Events as lines that name things, for people and for other tools.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::logic::{Ending, EntityId, Signal, words};
use crate::nav::{Crossing, NavEvent};
use crate::perception::Footsteps;
use crate::project::Finding;
use crate::sim::{EventKind, RequestKind};
use crate::tactics::TrackerState;
use crate::world::World;

/// The kind of a [`TraceLine`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TraceEvent {
    /// It entered the named state.
    State,
    /// It started the named behaviour.
    Behavior,
    /// The named behaviour failed.
    BehaviorFailed,
    /// The named entity became a target.
    TargetPerceived,
    /// The named target was forgotten.
    TargetLost,
    /// It heard a noise of the named kind, which may be empty.
    NoiseHeard,
    /// It was hurt. The name is the attacker, or empty.
    Damaged,
    /// Its lost-target tracker changed to the named state.
    Tracker,
    /// It is a spawner, and made the named entity.
    Spawned,
    /// It is a spawner, and its last spawn is gone.
    SpawnerFinished,
    /// It left the world.
    Despawned,
    /// It is a tension director, and moved to the named phase.
    Tension,
    /// It arrived.
    DestinationReached,
    /// It found no way to its goal.
    PathFailed,
    /// It stepped onto the named link. A generated link goes by its kind.
    LinkEntered,
    /// It stepped off the named link.
    LinkLeft,
    /// Its logic or its script wrote the name to the log.
    Log,
    /// It asked the game for the named animation.
    Animation,
    /// It asked the game to set the named animation trigger.
    Trigger,
    /// It asked the game for the named sound.
    Sound,
    /// It sent the named message.
    Message,
    /// Its script went wrong. The name gives the file, the line and the cause.
    ScriptError,
    /// It lacks something that its logic needs. The name is the message.
    Warning,
}

/// One thing that an agent did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TraceLine {
    /// Seconds since the world began.
    pub time: f64,
    /// The agent's name.
    pub agent: String,
    /// What happened.
    pub event: TraceEvent,
    /// The state, behaviour or entity concerned. May be empty.
    pub name: String,
}

impl TraceLine {
    /// Whether it happens too often to be worth a line in a log: an arrival, or a footstep that was heard.
    pub fn is_routine(&self) -> bool {
        self.event == TraceEvent::DestinationReached
            || (self.event == TraceEvent::NoiseHeard && self.name == Footsteps::KIND)
    }
}

/// What the agent did, without its name or the time: "enters Chase".
impl fmt::Display for TraceLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = &self.name;
        match self.event {
            TraceEvent::State => write!(f, "enters {name}"),
            TraceEvent::Behavior => write!(f, "starts {name}"),
            TraceEvent::BehaviorFailed => write!(f, "fails at {name}"),
            TraceEvent::TargetPerceived => write!(f, "notices {name}"),
            TraceEvent::TargetLost => write!(f, "loses {name}"),
            TraceEvent::NoiseHeard => write!(f, "hears {}", if name.is_empty() { "a noise" } else { name }),
            TraceEvent::Damaged if name.is_empty() => f.write_str("is hurt"),
            TraceEvent::Damaged => write!(f, "is hurt by {name}"),
            TraceEvent::Tracker if name == TrackerState::GaveUp.name() => f.write_str("gives up"),
            TraceEvent::Tracker => write!(f, "is {}", name.to_lowercase()),
            TraceEvent::Spawned => write!(f, "spawns {name}"),
            TraceEvent::SpawnerFinished => f.write_str("has finished spawning"),
            TraceEvent::Despawned => f.write_str("leaves the world"),
            TraceEvent::Tension => write!(f, "moves to {}", words(name)),
            TraceEvent::DestinationReached => f.write_str("arrives"),
            TraceEvent::PathFailed => f.write_str("finds no way to its goal"),
            TraceEvent::LinkEntered => write!(f, "takes {name}"),
            TraceEvent::LinkLeft => write!(f, "is across {name}"),
            TraceEvent::Log => write!(f, "logs: {name}"),
            TraceEvent::Animation => write!(f, "plays {name}"),
            TraceEvent::Trigger => write!(f, "triggers {name}"),
            TraceEvent::Sound => write!(f, "makes the sound {name}"),
            TraceEvent::Message => write!(f, "sends {name}"),
            TraceEvent::ScriptError => write!(f, "has a script error: {name}"),
            TraceEvent::Warning => write!(f, "warns: {name}"),
        }
    }
}

impl World {
    /// The events of the last step that are worth a line.
    pub fn trace(&self) -> impl Iterator<Item = TraceLine> + '_ {
        let name_of =
            |id: EntityId| self.name_of(id).map_or("someone who has left".to_owned(), |name| name.to_string());
        let link_name = |agent: EntityId, crossing: &Crossing| {
            let profile = self.entity(agent).and_then(|agent| agent.nav()?.settings.profile.as_deref());
            let link = self.stage().mesh(profile).and_then(|mesh| mesh.link(crossing.link));
            link.map(|link| link.name.clone()).filter(|name| !name.is_empty()).unwrap_or(format!("a {}", crossing.kind))
        };
        self.events().iter().filter_map(move |happened| {
            let (event, name) = match &happened.kind {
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
                EventKind::TrackerChanged(state) => (TraceEvent::Tracker, state.name().to_owned()),
                EventKind::SpawnerSpawned(spawn) => (TraceEvent::Spawned, name_of(*spawn)),
                EventKind::SpawnerFinished => (TraceEvent::SpawnerFinished, String::new()),
                EventKind::Despawned => (TraceEvent::Despawned, String::new()),
                EventKind::TensionChanged(phase) => (TraceEvent::Tension, phase.name().to_owned()),
                EventKind::Nav(NavEvent::DestinationReached) => (TraceEvent::DestinationReached, String::new()),
                EventKind::Nav(NavEvent::PathFailed) => (TraceEvent::PathFailed, String::new()),
                EventKind::Nav(NavEvent::LinkEntered(crossing)) => {
                    (TraceEvent::LinkEntered, link_name(happened.agent, crossing))
                }
                EventKind::Nav(NavEvent::LinkLeft(crossing)) => {
                    (TraceEvent::LinkLeft, link_name(happened.agent, crossing))
                }
                EventKind::Warning(message) => (TraceEvent::Warning, message.clone()),
            };
            let time = happened.tick as f64 / f64::from(self.clock().rate);
            Some(TraceLine { time, agent: name_of(happened.agent), event, name })
        })
    }
}
