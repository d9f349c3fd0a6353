//! What an agent remembers of its turn at one bottleneck.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::traffic::{RefusalReason, Verdict};

/// The seconds for which one direction may keep the turn while the other waits. A long bottleneck takes long to
/// empty, so the time to walk through it is added, up to [`LONGEST_TURN`].
const SHORTEST_TURN: f32 = 8.0;
const LONGEST_TURN: f32 = 11.0;
/// An agent that has waited keeps its claim for this many seconds of its turn, which is enough to reach the entry.
pub(super) const TIME_TO_START: f32 = 3.0;
/// The time to walk through the bottleneck is added to that, up to this many seconds.
const LONGEST_START: f32 = 5.0;
/// Those who have waited this many seconds set out together, within [`NEW_TURN`] seconds after the first of them.
const LONG_WAIT: f32 = 3.0;
const NEW_TURN: f32 = 0.5;
/// The seconds for which a cornered agent outranks those who have the turn.
const TIME_TO_ESCAPE: f32 = 6.0;
/// An agent counts as stalled after this many seconds without progress.
const STALLED_AFTER: f32 = 0.3;
/// An agent lets others go first until the way has been free for this many seconds, because they may be unable to get past it.
const LONGEST_DEFERENCE: f32 = 5.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum TurnState {
    #[default]
    TooFar,
    Granted,
    Refused,
    /// Its direction has the turn, but it lets another go first.
    Deferring,
}

/// How the agent stands to its bottleneck in this frame.
#[derive(Clone, Copy)]
pub(super) struct Situation {
    /// It is near enough to need the turn.
    pub is_near: bool,
    pub is_well_inside: bool,
    /// Nobody is before the agent that it waits for.
    pub is_bottleneck_free: bool,
    pub time_to_walk_through: f32,
}

/// Times are in seconds.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Turn {
    state: TurnState,
    /// How long the other direction has had the turn, and how long this agent has.
    waited: f32,
    held_for: f32,
    /// The time since the agent joined the queue.
    queued_for: f32,
    /// How long it has let those go first who have queued longer.
    deferred_for: f32,
    cornered_for: f32,
    /// The meters that the agent has walked inside. After a new path, the entry is wherever the agent stands.
    depth: f32,
    /// Where it last made progress in the bottleneck, and the time since then.
    progress_mark: Vec2,
    without_progress: f32,
}

impl Turn {
    pub fn granted() -> Self {
        Self { state: TurnState::Granted, ..Self::default() }
    }

    pub fn is_granted(&self) -> bool {
        self.state == TurnState::Granted
    }

    pub fn is_refused(&self) -> bool {
        matches!(self.state, TurnState::Refused | TurnState::Deferring)
    }

    pub fn waited(&self) -> f32 {
        self.waited
    }

    pub fn has_waited_long(&self) -> bool {
        self.waited > LONG_WAIT
    }

    pub fn is_starting(&self) -> bool {
        matches!(self.state, TurnState::Granted | TurnState::Deferring) && self.has_waited_long()
    }

    pub fn is_new(&self) -> bool {
        self.is_granted() && self.has_waited_long() && self.held_for < NEW_TURN
    }

    pub fn is_overdue(&self, time_to_walk_through: f32) -> bool {
        self.waited > (SHORTEST_TURN + time_to_walk_through).min(LONGEST_TURN)
    }

    pub fn queued_for(&self) -> f32 {
        self.queued_for
    }

    pub fn may_defer(&self) -> bool {
        self.deferred_for < LONGEST_DEFERENCE
    }

    /// Negative while the agent makes progress.
    pub fn stalled_for(&self) -> f32 {
        self.without_progress - STALLED_AFTER
    }

    pub fn excuse_halt(&mut self) {
        self.without_progress = 0.0;
    }

    pub fn claim_way_out(&mut self) {
        self.cornered_for = TIME_TO_ESCAPE;
    }

    pub fn is_cornered(&self) -> bool {
        self.cornered_for > 0.0
    }

    pub fn has_just_claimed(&self) -> bool {
        self.cornered_for > TIME_TO_ESCAPE - 1.0
    }

    /// The time that is left to get out.
    pub fn cornered_for(&self) -> f32 {
        self.cornered_for
    }

    pub fn depth(&self) -> f32 {
        self.depth
    }

    pub fn track_depth(&mut self, to_entry: f32, advance: f32, radius: f32) {
        self.depth = if to_entry < radius { (self.depth + advance).max(0.0) } else { 0.0 };
    }

    /// The distance left is no measure of progress, because the goal may be moving too.
    pub fn track_progress(&mut self, here: Vec2, heading: Vec2, radius: f32, must_move: bool, dt: f32) {
        let moved = here - self.progress_mark;
        self.without_progress += dt;
        if !must_move || moved.dot(heading) > radius || self.state == TurnState::TooFar {
            self.without_progress = 0.0;
            self.progress_mark = here;
        } else if moved.length() > 2.0 * radius {
            self.progress_mark = here;
        }
    }

    pub fn update(&mut self, verdict: &Verdict, at: Situation, dt: f32) {
        self.cornered_for = (self.cornered_for - dt).max(0.0);
        if at.is_near || verdict.ahead.is_some() {
            self.queued_for += dt;
        }
        if !at.is_near {
            self.state = TurnState::TooFar;
            return;
        }
        let Some(refusal) = verdict.refusal else {
            if self.is_refused() {
                self.without_progress = 0.0;
            }
            self.state = TurnState::Granted;
            self.held_for += dt;
            // A long bottleneck is idle for long whenever the turn changes, so a turn must let more in.
            if self.held_for > TIME_TO_START + at.time_to_walk_through.min(LONGEST_START) || at.is_well_inside {
                self.waited = 0.0;
            }
            return;
        };
        self.state = if refusal.reason == RefusalReason::Deference { TurnState::Deferring } else { TurnState::Refused };
        match refusal.reason {
            RefusalReason::Oncoming => {
                self.held_for = 0.0;
                self.waited += dt;
            }
            // Where many ways cross, the turn may go from one to another for a long time.
            RefusalReason::Reserved if self.held_for == 0.0 => self.waited += dt,
            RefusalReason::Deference if at.is_bottleneck_free => self.deferred_for += dt,
            RefusalReason::Reserved | RefusalReason::NoRoom | RefusalReason::Deference => {}
        }
    }
}
