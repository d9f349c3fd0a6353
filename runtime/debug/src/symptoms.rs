//! Notices an agent that flaps between two choices, keeps failing, or is stuck.

use std::sync::Arc;

use glam::Vec3;
use prowl_core::logic::Clock;
use prowl_core::world::EntityRef;

/// Seconds between the notes of a symptom that lasts.
pub(super) const REMINDER: f32 = 1.0;
/// This many failures are a symptom, if no more than so many seconds lie between each and the next.
const FAILURES: (u32, f32) = (5, 1.5);
/// One that wants to move is stuck when it has not got so many metres in so many seconds.
const STUCK: (f32, f32) = (0.3, 3.0);

/// So many changes to and fro are a symptom, if none lasts longer than so many seconds.
pub(super) struct OscillationThreshold(u32, f32);
pub(super) const RESTLESS_CHOICE: OscillationThreshold = OscillationThreshold(5, 0.75);
/// A tree may well alternate between two short tasks.
pub(super) const RESTLESS_TASK: OscillationThreshold = OscillationThreshold(8, 0.25);

#[derive(Clone, Default)]
pub(super) struct Flapping {
    /// The choice before the last, and the last, each with its name.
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
        let is_return = is(&self.recent[0]) && !clock.has_passed(limit.1, self.changed_at);
        (self.returns, self.changed_at) = (if is_return { self.returns + 1 } else { 0 }, clock.tick);
        self.recent = [self.recent[1].take(), Some((choice, name.clone()))];
        let (_, other) = self.recent[0].as_ref().filter(|_| self.returns + 1 >= limit.0)?;
        Some(format!("flaps between {} and {}", name.min(other), name.max(other)))
    }
}

#[derive(Clone, Default)]
pub(super) struct Failing {
    failed_at: u64,
    count: u32,
}

impl Failing {
    /// Whether it keeps failing.
    pub fn note(&mut self, clock: Clock) -> bool {
        if self.failed_at != clock.tick {
            self.count = if clock.has_passed(FAILURES.1, self.failed_at) { 1 } else { self.count + 1 };
            self.failed_at = clock.tick;
        }
        self.count >= FAILURES.0
    }
}

/// Where and when it last got anywhere.
#[derive(Clone, Default)]
pub(super) struct Progress(Option<(Vec3, u64)>);

impl Progress {
    pub fn is_stuck(&mut self, agent: EntityRef, clock: Clock) -> bool {
        let (here, least) = (agent.pose().position, STUCK.0 / STUCK.1 * 2.0);
        let is_trying = agent
            .nav()
            .is_some_and(|nav| nav.destination().is_some() && nav.crossing().is_none() && nav.top_speed() > least);
        self.0.take_if(|(anchor, _)| !is_trying || anchor.distance(here) > STUCK.0);
        is_trying && clock.has_passed(STUCK.1, self.0.get_or_insert((here, clock.tick)).1)
    }
}
