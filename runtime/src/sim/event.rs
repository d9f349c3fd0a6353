//! What a world tells its game.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::logic::{AssetPath, EntityId, Signal, Value};
use crate::nav::NavEvent;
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
