//! What an agent asks of a bottleneck, and the answer.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Why an agent should get the turn. The strongest claim comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Claim {
    /// It is on a link, and cannot turn back.
    OnLink,
    /// It was asked to back out, and has nowhere to go.
    Cornered,
    /// It has the turn, and is in the bottleneck or about to enter.
    Committed,
    /// It is in the bottleneck without the turn, for example because it has just got a new order.
    Inside,
    /// It has just got the turn after a long wait, and is on its way to the entry.
    Starting,
    /// It has waited long enough.
    Overdue,
    /// It has the turn, but can still wait.
    Granted,
    Arriving,
    /// It stands still in the bottleneck, because there is no room beyond. The other direction may have room to go.
    Stalled,
    /// It is too far away to hold anyone up, and only asks whether it must queue.
    Distant,
    /// The place has room for both directions, so it needs no turn. It only asks whether a crowd comes the other way.
    Sharing,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub agent: u32,
    pub claim: Claim,
    /// Orders equal claims. The lowest comes first.
    pub tiebreak: f32,
    /// The meters to the entry. Negative inside.
    pub to_entry: f32,
    /// The direction into the mouth.
    pub inward: Vec2,
    /// The direction from the mouth to the agent.
    pub bearing: Vec2,
    /// How many of the request's gates are at the mouth.
    pub gates_at_mouth: usize,
    pub had_turn: bool,
    pub has_waited_long: bool,
    /// It has got the turn only a moment ago, after a long wait.
    pub has_new_turn: bool,
    /// It waits or makes way, for whatever reason.
    pub is_held_up: bool,
    /// It stands still in the bottleneck.
    pub is_stalled: bool,
    /// The seconds for which others have had the turn.
    pub waited: f32,
    /// The seconds since it came near the bottleneck.
    pub queued_for: f32,
    /// It can let another go first.
    pub may_defer: bool,
    /// How many can wait between this bottleneck and the next.
    pub room_beyond: f32,
}

impl Request {
    /// Whether the agent is outside the bottleneck, and can wait there.
    pub fn can_wait(&self) -> bool {
        self.to_entry > 0.0 && matches!(self.claim, Claim::Starting | Claim::Overdue | Claim::Granted | Claim::Arriving)
    }
}

/// An agent that is on a link, or about to enter it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct LinkUse {
    pub key: u64,
    pub place: LinkPlace,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum LinkPlace {
    /// The fraction of the crossing that is done.
    On(f32),
    /// The game holds the agent on the link.
    Held,
    /// The meters to the link's start.
    Before(f32),
}

impl LinkUse {
    pub fn is_on_link(&self) -> bool {
        matches!(self.place, LinkPlace::On(_) | LinkPlace::Held)
    }

    /// Lower for an agent that is farther ahead.
    pub fn order(&self) -> f32 {
        match self.place {
            LinkPlace::On(share) => -1.0 - share,
            LinkPlace::Held => -0.5,
            LinkPlace::Before(distance) => distance,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RefusalReason {
    /// The other direction has the turn.
    Oncoming,
    /// The other direction will have it as soon as the bottleneck is empty.
    Reserved,
    /// There is no room to wait beyond the bottleneck.
    NoRoom,
    /// Another has queued much longer.
    Deference,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Refusal {
    pub reason: RefusalReason,
    /// The agent that is the cause.
    pub agent: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Verdict {
    /// `None` if the agent has the turn.
    pub refusal: Option<Refusal>,
    /// The agent is past the exit, and the other direction has the turn. It may go on, but must make way.
    pub is_late: bool,
    /// A crowd is using a wider place in the opposite direction.
    pub is_shared: bool,
    /// The agent before it in the queue.
    pub ahead: Option<u32>,
}
