//! When an agent is near enough to its goal.

use glam::Vec3;

use super::footing::Footing;
use super::intent::Intent;
use super::{NavAgent, NavEvent};

impl NavAgent {
    /// The distance until the agent should stop, in meters.
    pub(super) fn distance_left(&self, footing: Footing) -> f32 {
        let stop_at = self.within.max(self.settings.stopping_distance);
        match footing {
            Footing::Open(here) => (here.distance(self.goal) - stop_at).max(0.0),
            Footing::Mesh(_, feet) if self.route.has_link_ahead() => self.route.remaining(feet.position) + 1.0,
            Footing::Mesh(_, feet) if self.is_path_partial() => self.route.remaining(feet.position),
            Footing::Mesh(_, feet) => (self.route.remaining(feet.position) - stop_at).max(0.0),
        }
    }

    pub(super) fn reach_end(&mut self, feet: Vec3, has_settled: bool) -> Option<NavEvent> {
        // Do not arrive where the goal used to be, and do not give up while a better path may be coming.
        let is_unsure = (self.has_tracked_point_moved() && feet.distance(self.goal) > self.within)
            || (self.is_path_partial() && self.crowd_slot.waited.is_some());
        if !has_settled && is_unsure || matches!(self.intent, Intent::Flee { .. }) {
            self.crowd_slot.request_path();
            return None;
        }
        Some(self.finish(!self.is_path_partial() || feet.distance(self.goal) <= self.within))
    }
}
