//! What a world tells its game.

use serde::{Deserialize, Serialize};

use crate::logic::{EntityId, Signal};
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
    /// It lacks something that its logic needs.
    Warning(String),
}
