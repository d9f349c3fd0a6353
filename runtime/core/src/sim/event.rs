//! What a world tells its game.

use std::sync::Arc;

use prowl_nav::NavEvent;
use serde::{Deserialize, Serialize};

use crate::logic::{AssetPath, EntityId, Signal, Value};
use crate::perception::Noise;
use crate::tactics::{TensionPhase, TrackerState};

/// Something that happened to one agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// When.
    pub tick: u64,
    /// To whom.
    pub agent: EntityId,
    /// What.
    pub kind: EventKind,
}

/// Tells one of an agent's requests from its others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct RequestId(pub(crate) u64);

impl RequestId {
    /// The id as 64 bits, for other languages. No request has the id 0.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The reverse of [`to_bits`](Self::to_bits). Returns `None` for 0.
    pub fn from_bits(bits: u64) -> Option<Self> {
        if bits == 0 { None } else { Some(Self(bits)) }
    }
}

/// What only a game can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RequestKind {
    /// Set an animation trigger.
    Trigger,
    /// Play an animation. The agent may wait for an [`Input::Answer`](crate::Input::Answer).
    Animation,
    /// Play a sound.
    Sound,
    /// Do a task of its own. The agent waits for an [`Input::Answer`](crate::Input::Answer).
    Task,
}

/// What happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EventKind {
    /// It entered the world.
    Spawned,
    /// It left the world.
    Despawned,
    /// It is a spawner, and made this entity, which is in the world with all its parts.
    SpawnerSpawned(EntityId),
    /// It is a spawner, and the last spawn that it will ever make is gone.
    SpawnerFinished,
    /// It is a tension director, and moved to this phase.
    TensionChanged(TensionPhase),
    /// Its lost-target tracker changed to this state.
    TrackerChanged(TrackerState),
    /// It heard this.
    NoiseHeard(Noise),
    /// It was hurt.
    Damaged {
        /// By whom, if by anyone who is still in the world.
        attacker: Option<EntityId>,
        /// How much.
        amount: f32,
    },
    /// Its brain changed state or behaviour.
    Brain(Signal),
    /// This entity became a target.
    TargetPerceived(EntityId),
    /// This target was forgotten, or left the world.
    TargetLost(EntityId),
    /// An order to move ended, or a link was entered or left.
    Nav(NavEvent),
    /// It asks the game for the thing with this name.
    Request(RequestId, RequestKind, Arc<str>),
    /// The node that waited for this request was aborted. An answer would be ignored.
    RequestCancelled(RequestId),
    /// It sent a message, which the receiver's script gets in the next tick.
    Message {
        /// The receiver.
        to: EntityId,
        /// What the message is called.
        name: Arc<str>,
        /// What goes with it.
        value: Option<Value>,
    },
    /// Its script went wrong. Each fault is reported once for each agent.
    ScriptError {
        /// The script.
        file: AssetPath,
        /// From 1, if it is known.
        line: Option<usize>,
        /// The cause.
        message: String,
    },
    /// It lacks something that its logic needs.
    Warning(String),
}

/// The kinds of event that logs, traces and scenarios name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
    /// It asked the game to do the named task.
    Task,
}

impl TraceEvent {
    /// Every kind.
    pub const ALL: [Self; 24] = [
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
    ];

    /// What an agent did, in words: "enters Chase".
    pub fn phrase(self, name: &str) -> String {
        let or = |unnamed| if name.is_empty() { unnamed } else { name };
        match self {
            Self::State => format!("enters {}", or("a state")),
            Self::Behavior => format!("starts {}", or("a behaviour")),
            Self::BehaviorFailed => format!("fails at {}", or("a behaviour")),
            Self::TargetPerceived => format!("notices {}", or("a target")),
            Self::TargetLost => format!("loses {}", or("a target")),
            Self::NoiseHeard => format!("hears {}", or("a noise")),
            Self::Damaged if name.is_empty() => "is hurt".to_owned(),
            Self::Damaged => format!("is hurt by {name}"),
            Self::Tracker if name.is_empty() => "changes its tracking".to_owned(),
            Self::Tracker if name == TrackerState::GaveUp.name() => "gives up".to_owned(),
            Self::Tracker => format!("is {}", name.to_lowercase()),
            Self::Spawned => format!("spawns {}", or("someone")),
            Self::SpawnerFinished => "has finished spawning".to_owned(),
            Self::Despawned => "leaves the world".to_owned(),
            Self::Tension if name.is_empty() => "moves to another phase".to_owned(),
            Self::Tension => format!("moves to {}", crate::logic::words(name)),
            Self::DestinationReached => "arrives".to_owned(),
            Self::PathFailed => "finds no way to its goal".to_owned(),
            Self::LinkEntered => format!("takes {}", or("a link")),
            Self::LinkLeft => format!("is across {}", or("a link")),
            Self::Log => format!("logs: {}", or("…")),
            Self::Animation => format!("plays {}", or("an animation")),
            Self::Trigger => format!("triggers {}", or("an animation")),
            Self::Sound => format!("makes the sound {}", or("…")),
            Self::Task => format!("asks the game for {}", or("a task")),
            Self::Message => format!("sends {}", or("a message")),
            Self::ScriptError => format!("has a script error: {}", or("…")),
            Self::Warning => format!("warns: {}", or("…")),
        }
    }
}
