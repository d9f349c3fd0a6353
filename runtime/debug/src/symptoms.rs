//! Detects an agent that oscillates between two choices, keeps failing, or is stuck.

use std::sync::Arc;

use glam::Vec3;
use prowl_core::logic::Clock;
use prowl_core::world::EntityRef;

/// A symptom that lasts is recorded again after this many seconds.
pub(super) const REMINDER: f32 = 1.0;
/// This many failures are a symptom, if at most `MAX_FAILURE_GAP` seconds lie between each and the next.
const MIN_FAILURES: u32 = 5;
const MAX_FAILURE_GAP: f32 = 1.5;
/// An agent that wants to move is stuck if it has not moved this many meters in `STUCK_SECONDS`, and is not
/// waiting for another agent.
const STUCK_DISTANCE: f32 = 0.3;
const STUCK_SECONDS: f32 = 3.0;

/// This many `changes` back and forth are a symptom, if each choice lasts less than `max_seconds`.
pub(super) struct OscillationThreshold {
    changes: u32,
    max_seconds: f32,
}

pub(super) const CHOICE_OSCILLATION: OscillationThreshold = OscillationThreshold { changes: 5, max_seconds: 0.75 };
/// It is normal for a tree to alternate between two short tasks, so this threshold is harder to reach.
pub(super) const TASK_OSCILLATION: OscillationThreshold = OscillationThreshold { changes: 8, max_seconds: 0.25 };

#[derive(Clone, Default)]
pub(super) struct Flapping {
    /// The previous choice and the current one, each as an id and a name.
    recent: [Option<(u64, Arc<str>)>; 2],
    changed_at: u64,
    returns: u32,
}

impl Flapping {
    pub fn note(&mut self, choice: u64, name: &Arc<str>, limit: &OscillationThreshold, clock: Clock) -> Option<String> {
        let is = |known: &Option<(u64, Arc<str>)>| known.as_ref().is_some_and(|(known, _)| *known == choice);
        if name.is_empty() || is(&self.recent[1]) {
            return None;
        }
        let is_return = is(&self.recent[0]) && !clock.has_passed(limit.max_seconds, self.changed_at);
        self.returns = if is_return { self.returns + 1 } else { 0 };
        self.changed_at = clock.tick;
        self.recent = [self.recent[1].take(), Some((choice, name.clone()))];
        if self.returns + 1 < limit.changes {
            return None;
        }
        let (_, other) = self.recent[0].as_ref()?;
        Some(format!("flaps between {} and {}", name.min(other), name.max(other)))
    }
}

#[derive(Clone, Default)]
pub(super) struct Failing {
    failed_at: u64,
    count: u32,
}

impl Failing {
    /// Records a failure, and returns whether the agent keeps failing.
    pub fn note(&mut self, clock: Clock) -> bool {
        if self.failed_at != clock.tick {
            self.count = if clock.has_passed(MAX_FAILURE_GAP, self.failed_at) { 1 } else { self.count + 1 };
            self.failed_at = clock.tick;
        }
        self.count >= MIN_FAILURES
    }
}

/// The position and the tick at which the agent last made progress.
#[derive(Clone, Default)]
pub(super) struct Progress(Option<(Vec3, u64)>);

impl Progress {
    pub fn is_stuck(&mut self, agent: EntityRef, clock: Clock) -> bool {
        let here = agent.pose().position;
        // A slower agent could look stuck while it walks.
        let min_speed = STUCK_DISTANCE / STUCK_SECONDS * 2.0;
        let is_trying = agent
            .nav()
            .is_some_and(|nav| nav.destination().is_some() && nav.crossing().is_none() && nav.top_speed() > min_speed);
        if !is_trying || agent.waiting_for().is_some() {
            self.0 = None;
            return false;
        }
        if self.0.is_some_and(|(anchor, _)| anchor.distance(here) > STUCK_DISTANCE) {
            self.0 = None;
        }
        let (_, since) = *self.0.get_or_insert((here, clock.tick));
        clock.has_passed(STUCK_SECONDS, since)
    }
}
