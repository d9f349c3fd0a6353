//! The events that a world reports to its game.

use std::sync::Arc;

use prowl_nav::NavEvent;
use serde::{Deserialize, Serialize};

use super::WarningCode;
use crate::logic::{AssetPath, EntityId, Signal, Value};
use crate::perception::Noise;
use crate::tactics::{TensionPhase, TrackerState};

/// Something that happened to one agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// The tick on which it happened.
    pub tick: u64,
    /// The agent. For a warning that is about no entity, it is [`EntityId::NONE`].
    pub agent: EntityId,
    /// What happened.
    pub kind: EventKind,
    /// The code of an [`EventKind::Warning`] or an [`EventKind::ScriptError`]. Other events have none.
    #[serde(default)]
    pub warning_code: Option<WarningCode>,
}

impl Event {
    pub(crate) fn new(tick: u64, agent: EntityId, kind: EventKind) -> Self {
        let (kind, warning_code) = match kind {
            EventKind::UnsentWarning { code, message } => (EventKind::Warning(message), Some(code)),
            // Files of format 1 hold warnings without codes.
            EventKind::Warning(_) => (kind, Some(WarningCode::Other)),
            EventKind::ScriptError { .. } => (kind, Some(WarningCode::ScriptError)),
            _ => (kind, None),
        };
        Self { tick, agent, kind, warning_code }
    }
}

/// Identifies one of an agent's requests. Different agents use the same ids.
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

/// What an agent asks the game to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RequestKind {
    /// Set an animation trigger.
    Trigger,
    /// Play an animation. The agent may wait for an [`Input::Answer`](crate::Input::Answer).
    Animation,
    /// Play a sound.
    Sound,
    /// Do one of the game's own tasks. The agent waits for an [`Input::Answer`](crate::Input::Answer).
    Task,
    /// Animate the agent opening the door with this name. If the game answers requests, the door stays shut until the
    /// [`Input::Answer`](crate::Input::Answer), but for at most 3 s longer than its `open_time`. With `false` it stays shut.
    OpenDoor,
    /// Animate the agent shutting the door with this name. Nothing waits for an answer.
    ShutDoor,
}

/// What happened to an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum EventKind {
    /// The agent entered the world.
    Spawned,
    /// The agent left the world.
    Despawned,
    /// The agent is a spawner, and has spawned this entity.
    SpawnerSpawned(EntityId),
    /// The agent is a spawner, and the last entity that it will ever spawn has left the world.
    SpawnerFinished,
    /// The agent is a tension director, and moved to this phase.
    TensionChanged(TensionPhase),
    /// The agent's lost-target tracker changed to this state.
    TrackerChanged(TrackerState),
    /// The agent heard this noise.
    NoiseHeard(Noise),
    /// The agent took damage.
    Damaged {
        /// The attacker, if there is one and it is still in the world.
        attacker: Option<EntityId>,
        /// The amount of damage.
        amount: f32,
    },
    /// The agent's brain changed state or behavior.
    Brain(Signal),
    /// This entity became a target.
    TargetPerceived(EntityId),
    /// This target was forgotten, or left the world.
    TargetLost(EntityId),
    /// A move order ended, or the agent entered or left an off-mesh link.
    Nav(NavEvent),
    /// The agent asks the game for the animation, trigger, sound or task with this name.
    Request(RequestId, RequestKind, Arc<str>),
    /// The node that waited for this request was aborted. An answer would be ignored.
    RequestCancelled(RequestId),
    /// The agent sent a message, which the receiver's script gets in the next tick.
    Message {
        /// The receiver.
        to: EntityId,
        /// The message's name.
        name: Arc<str>,
        /// The message's value.
        value: Option<Value>,
    },
    /// The agent's script had an error. Each error is reported once for each agent.
    ScriptError {
        /// The script.
        file: AssetPath,
        /// The line, counting from 1, if it is known.
        line: Option<usize>,
        /// The cause.
        message: String,
    },
    /// The agent has told its squad of this target, by radio or by a shout.
    Reported(EntityId),
    /// The agent has begun a shared action with this entity.
    MeetingStarted(EntityId),
    /// The agent's shared action with this entity has ended.
    MeetingEnded(EntityId),
    /// The agent has opened the door with this name, which is now half open. If the game opened it, the agent is
    /// [`EntityId::NONE`].
    DoorOpened(Arc<str>),
    /// The agent has shut the door with this name, which is now less than half open. If the game or the door's own timer
    /// shut it, the agent is [`EntityId::NONE`].
    DoorClosed(Arc<str>),
    /// The agent has noticed this thing, such as a body.
    Noticed(EntityId),
    /// The agent has noticed that the door with this name stands open, and should not.
    NoticedDoor(Arc<str>),
    /// An input named something that does not exist, or the agent lacks something that its logic needs. This is the
    /// message. [`Event::warning_code`] gives the cause.
    Warning(String),
    /// A warning in an agent's outbox. It becomes a `Warning` when the world collects it, so no game ever sees one.
    #[doc(hidden)]
    UnsentWarning { code: WarningCode, message: String },
}
