//! Whom an agent is waiting for, as an entity.

use prowl_nav::{Wait, WaitReason};
use serde::{Deserialize, Serialize};

use super::View;
use crate::logic::EntityId;

/// The entity that an agent is waiting for, or is making way for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WaitingFor {
    /// The other entity. It is always in the world.
    pub entity: EntityId,
    /// Why the agent waits for it.
    pub reason: WaitReason,
}

impl WaitingFor {
    /// A nav agent names the other by its slot, which a later entity may reuse. So this must be called in the phase in
    /// which the agent moved.
    pub(crate) fn of(wait: Wait, view: &View) -> Option<Self> {
        let other = view.entities.get(wait.agent)?.as_ref()?;
        Some(Self { entity: other.id, reason: wait.reason })
    }
}
