//! The names that traces and scenario files use for events.

use serde::{Deserialize, Serialize};

use crate::tactics::TrackerState;

/// The kinds of event that logs, traces and scenarios name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TraceEvent {
    /// The agent entered the named state.
    State,
    /// The agent started the named behavior.
    Behavior,
    /// The named behavior failed.
    BehaviorFailed,
    /// The named entity became a target.
    TargetPerceived,
    /// The named target was forgotten.
    TargetLost,
    /// The agent heard a noise of the named kind, which may be empty.
    NoiseHeard,
    /// The agent took damage. The name is the attacker, or empty.
    Damaged,
    /// The agent's lost-target tracker changed to the named state.
    Tracker,
    /// The agent is a spawner, and spawned the named entity.
    Spawned,
    /// The agent is a spawner, and its last spawn is gone.
    SpawnerFinished,
    /// The agent left the world.
    Despawned,
    /// The agent is a tension director, and moved to the named phase.
    Tension,
    /// The agent arrived.
    DestinationReached,
    /// The agent found no path to its goal.
    PathFailed,
    /// The agent started to cross the named off-mesh link. A generated link is named by its kind.
    LinkEntered,
    /// The agent finished crossing the named off-mesh link.
    LinkLeft,
    /// The agent's logic or its script wrote the name to the log.
    Log,
    /// The agent asked the game for the named animation.
    Animation,
    /// The agent asked the game to set the named animation trigger.
    Trigger,
    /// The agent asked the game for the named sound.
    Sound,
    /// The agent sent the named message.
    Message,
    /// The agent's script had an error. The name gives the file, the line and the cause.
    ScriptError,
    /// The agent raised a warning. The name is the message.
    Warning,
    /// The agent asked the game to do the named task.
    Task,
    /// An obstacle covers the agent, and there is no way out.
    Trapped,
    /// The agent told its squad of the named target.
    Reported,
    /// The agent began a shared action with the named entity.
    MeetingStarted,
    /// The agent's shared action with the named entity ended.
    MeetingEnded,
    /// The agent, or the world, opened the named door.
    DoorOpened,
    /// The agent, or the world, shut the named door.
    DoorClosed,
    /// The agent noticed the named thing, or that the named door stands open.
    Noticed,
}

impl TraceEvent {
    /// Every kind.
    pub const ALL: [Self; 31] = [
        Self::State,
        Self::Behavior,
        Self::BehaviorFailed,
        Self::TargetPerceived,
        Self::TargetLost,
        Self::NoiseHeard,
        Self::Damaged,
        Self::Tracker,
        Self::Spawned,
        Self::SpawnerFinished,
        Self::Despawned,
        Self::Tension,
        Self::DestinationReached,
        Self::PathFailed,
        Self::LinkEntered,
        Self::LinkLeft,
        Self::Log,
        Self::Animation,
        Self::Trigger,
        Self::Sound,
        Self::Message,
        Self::ScriptError,
        Self::Warning,
        Self::Task,
        Self::Trapped,
        Self::Reported,
        Self::MeetingStarted,
        Self::MeetingEnded,
        Self::DoorOpened,
        Self::DoorClosed,
        Self::Noticed,
    ];

    /// What an agent did, in words: "enters Chase".
    pub fn phrase(self, name: &str) -> String {
        let name_or = |unnamed| if name.is_empty() { unnamed } else { name };
        match self {
            Self::State => format!("enters {}", name_or("a state")),
            Self::Behavior => format!("starts {}", name_or("a behavior")),
            Self::BehaviorFailed => format!("fails at {}", name_or("a behavior")),
            Self::TargetPerceived => format!("notices {}", name_or("a target")),
            Self::TargetLost => format!("loses {}", name_or("a target")),
            Self::NoiseHeard => format!("hears {}", name_or("a noise")),
            Self::Damaged if name.is_empty() => "is hurt".to_owned(),
            Self::Damaged => format!("is hurt by {name}"),
            Self::Tracker if name.is_empty() => "changes its tracking".to_owned(),
            Self::Tracker if name == TrackerState::GaveUp.name() => "gives up".to_owned(),
            Self::Tracker => format!("is {}", name.to_lowercase()),
            Self::Spawned => format!("spawns {}", name_or("someone")),
            Self::SpawnerFinished => "has finished spawning".to_owned(),
            Self::Despawned => "leaves the world".to_owned(),
            Self::Tension if name.is_empty() => "moves to another phase".to_owned(),
            Self::Tension => format!("moves to {}", crate::logic::words(name)),
            Self::DestinationReached => "arrives".to_owned(),
            Self::PathFailed => "finds no way to its goal".to_owned(),
            Self::LinkEntered => format!("takes {}", name_or("a link")),
            Self::LinkLeft => format!("is across {}", name_or("a link")),
            Self::Trapped => "is trapped by an obstacle".to_owned(),
            Self::Reported => format!("reports {}", name_or("a target")),
            Self::MeetingStarted => format!("meets {}", name_or("someone")),
            Self::MeetingEnded => format!("parts from {}", name_or("someone")),
            Self::DoorOpened => format!("opens {}", name_or("a door")),
            Self::DoorClosed => format!("shuts {}", name_or("a door")),
            Self::Noticed => format!("notices {}", name_or("something")),
            Self::Log => format!("logs: {}", name_or("…")),
            Self::Animation => format!("plays {}", name_or("an animation")),
            Self::Trigger => format!("triggers {}", name_or("an animation")),
            Self::Sound => format!("makes the sound {}", name_or("…")),
            Self::Task => format!("asks the game for {}", name_or("a task")),
            Self::Message => format!("sends {}", name_or("a message")),
            Self::ScriptError => format!("has a script error: {}", name_or("…")),
            Self::Warning => format!("warns: {}", name_or("…")),
        }
    }
}
