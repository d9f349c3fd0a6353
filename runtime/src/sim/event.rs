//! What a world tells its game.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::logic::{AssetPath, EntityId, Signal, Value};
use crate::nav::NavEvent;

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
