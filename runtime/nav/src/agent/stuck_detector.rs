//! Detects when an agent is stuck.

use serde::{Deserialize, Serialize};

/// After this many seconds without progress, the agent replans. If that does not help a few times, it gives up.
const REPLAN_AFTER: f32 = 2.0;
/// Among other moving agents it takes this many times as long to give up, because they will move on.
const QUEUE_TIME_FACTOR: f32 = 10.0;
/// After this many seconds without progress, the agent asks those who stand in its way to move.
const IMPATIENT_AFTER: f32 = 1.0;
/// After this many, it asks moving agents too.
const DESPERATE_AFTER: f32 = 3.0;
const MAX_RETRIES: u32 = 3;
/// The time over which progress is averaged, in seconds.
const AVERAGING_TIME: f32 = 0.3;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct StuckDetector {
    /// The smallest remaining distance so far.
    nearest: Option<f32>,
    seconds_without: f32,
    /// The time without progress, with time in a queue counted in full.
    seconds_waited: f32,
    retries: u32,
    /// The fraction of its intended progress that the agent has recently failed to make.
    shortfall: f32,
    #[serde(default)]
    seconds_resting: f32,
}

pub(super) enum StuckAction {
    Continue,
    Replan,
    GiveUp,
}

impl StuckDetector {
    pub fn is_blocked(&self) -> bool {
        self.shortfall > 0.7
    }

    pub fn has_retried(&self) -> bool {
        self.retries > 0
    }

    pub fn is_impatient(&self) -> bool {
        self.seconds_waited > IMPATIENT_AFTER
    }

    /// Whether the agent is blocked now, or has made no progress for a while.
    pub fn is_impeded(&self) -> bool {
        self.is_blocked() || self.is_impatient()
    }

    /// Those who stand in the way have had time to move.
    pub fn has_asked_in_vain(&self) -> bool {
        self.seconds_waited > 2.0 * IMPATIENT_AFTER
    }

    pub fn is_desperate(&self) -> bool {
        self.seconds_waited > DESPERATE_AFTER
    }

    /// For an agent that waits or makes way on purpose. What it does next is measured afresh, unless the wait was only a
    /// few frames long.
    pub fn rest(&mut self, dt: f32) {
        self.seconds_resting += dt;
        if self.seconds_resting > AVERAGING_TIME {
            *self = Self { seconds_resting: self.seconds_resting, ..Self::default() };
        }
    }

    /// From 0 while the agent makes progress, to 1 when it is blocked.
    pub fn blockage(&self) -> f32 {
        (2.0 * self.shortfall - 0.8).clamp(0.0, 1.0)
    }

    /// Resets the timers unless the agent is blocked. A moving goal may never get closer, and that is no reason to
    /// give up.
    pub fn allow_for_moving_goal(&mut self) {
        if !self.is_blocked() {
            self.seconds_without = 0.0;
            self.seconds_waited = 0.0;
            self.retries = 0;
        }
    }

    /// Restarts the measurement, because a new path may be longer than the old one.
    pub fn measure_from(&mut self, remaining: f32) {
        self.nearest = Some(remaining);
    }

    /// `progress` is the fraction of the intended progress made in this step, and `speed` is the intended speed.
    pub fn update(&mut self, remaining: f32, progress: f32, speed: f32, is_queueing: bool, dt: f32) -> StuckAction {
        self.seconds_resting = 0.0;
        self.shortfall += (1.0 - progress.clamp(0.0, 1.0) - self.shortfall) * (dt / AVERAGING_TIME).min(1.0);
        if self.nearest.is_none_or(|nearest| remaining <= nearest - 0.1 * REPLAN_AFTER * speed) {
            self.nearest = Some(remaining);
            self.seconds_without = 0.0;
            self.retries = 0;
            self.seconds_waited = 0.0;
        }
        self.seconds_waited += dt;
        self.seconds_without += if is_queueing { dt / QUEUE_TIME_FACTOR } else { dt };
        if self.seconds_without < REPLAN_AFTER {
            // The crowd may have carried the agent to where its path no longer makes sense.
            let is_time_to_replan = self.seconds_waited > REPLAN_AFTER && self.seconds_waited % REPLAN_AFTER < dt;
            return if is_time_to_replan { StuckAction::Replan } else { StuckAction::Continue };
        }
        self.seconds_without = 0.0;
        self.retries += 1;
        if self.retries > MAX_RETRIES { StuckAction::GiveUp } else { StuckAction::Replan }
    }
}
