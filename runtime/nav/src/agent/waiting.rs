//! Whom an agent is waiting for, and why.

use serde::{Deserialize, Serialize};

/// Why an agent waits for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum WaitReason {
    /// A door, passage, stair or link has room for one lane, and the other agent is coming the opposite way.
    Oncoming,
    /// The other agent is ahead in the queue for such a place.
    Queue,
    /// The agent has stepped aside, or is backing out, to let the other pass.
    MakingWay,
    /// The other agent is on the link ahead, and the link has no room for more.
    LinkFull,
    /// The other agent is in the way.
    Blocked,
}

/// An agent that another one is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Wait {
    /// Its index in the list that was passed to [`Crowd::gather`](crate::Crowd::gather).
    pub agent: usize,
    /// Why it must be waited for.
    pub reason: WaitReason,
}

impl Wait {
    pub(super) fn new(agent: u32, reason: WaitReason) -> Self {
        Self { agent: agent as usize, reason }
    }
}
