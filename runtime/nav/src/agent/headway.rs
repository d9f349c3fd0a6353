//! Notices when an agent is getting nowhere.

use serde::{Deserialize, Serialize};

/// Seconds without getting nearer, after which it plans again.
const PATIENCE: f32 = 2.0;
/// Among others who are on their way it waits this many times as long, for the queue will move.
const IN_A_QUEUE: f32 = 10.0;
/// Seconds without getting nearer, after which it pushes past those who stand about.
const POLITENESS: f32 = 1.0;
const RETRIES: u32 = 3;
/// Seconds over which its recent pace is averaged.
const RECENT: f32 = 0.3;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct StuckDetector {
    /// The least distance that it has had still to go.
    nearest: Option<f32>,
    seconds_without: f32,
    /// The same, with time in a queue counted in full.
    seconds_waited: f32,
    retries: u32,
    /// The share of the wished-for progress that it has lately failed to make.
    shortfall: f32,
}

pub(super) enum Advice {
    GoOn,
    PlanAgain,
    GiveUp,
}

impl StuckDetector {
    pub fn is_held_up(&self) -> bool {
        self.shortfall > 0.7
    }

    pub fn has_retried(&self) -> bool {
        self.retries > 0
    }

    pub fn is_impatient(&self) -> bool {
        self.seconds_waited > POLITENESS
    }

    /// From 0 while it gets on, to 1 when it is held up.
    pub fn frustration(&self) -> f32 {
        (2.0 * self.shortfall - 0.8).clamp(0.0, 1.0)
    }

    /// A goal that moves may never come nearer. Only being held up is then a reason to give up.
    pub fn allow_for_moving_goal(&mut self) {
        if !self.is_held_up() {
            (self.seconds_without, self.seconds_waited, self.retries) = (0.0, 0.0, 0);
        }
    }

    /// A new path may well be longer than the old one.
    pub fn measure_from(&mut self, remaining: f32) {
        self.nearest = Some(remaining);
    }

    /// `made` is the share of the wished-for progress in this step, and `speed` the speed that it was after.
    pub fn note(&mut self, remaining: f32, made: f32, speed: f32, is_queueing: bool, dt: f32) -> Advice {
        self.shortfall += (1.0 - made.clamp(0.0, 1.0) - self.shortfall) * (dt / RECENT).min(1.0);
        if self.nearest.is_none_or(|nearest| remaining <= nearest - 0.1 * PATIENCE * speed) {
            (self.nearest, self.seconds_without, self.retries) = (Some(remaining), 0.0, 0);
            self.seconds_waited = 0.0;
        }
        self.seconds_waited += dt;
        self.seconds_without += if is_queueing { dt / IN_A_QUEUE } else { dt };
        if self.seconds_without < PATIENCE {
            return Advice::GoOn;
        }
        (self.seconds_without, self.retries) = (0.0, self.retries + 1);
        if self.retries > RETRIES { Advice::GiveUp } else { Advice::PlanAgain }
    }
}
