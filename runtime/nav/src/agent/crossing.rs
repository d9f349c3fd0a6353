//! Crossing an off-mesh link.

use glam::Vec3;

use super::{Mover, NavAgent, NavEvent, NavStatus};
use crate::{Crossing, LinkKind};

/// The extra time that a game gets to move an agent across a link, in seconds.
const EXTRA_CROSSING_TIME: f32 = 10.0;

impl NavAgent {
    /// Enters the link at the next corner, if the agent has reached it.
    pub(super) fn enter_link(&mut self, here: Vec3) -> Option<NavEvent> {
        // In a dense crowd, or with a game's character controller, an agent never reaches the exact point.
        let reach = if self.route.has_strayed { self.settings.radius.max(0.1) } else { 0.02 };
        let crossing = self.route.link_at_next()?;
        let has_reached_link = crossing.from.distance(here) <= reach;
        if !has_reached_link {
            return None;
        }
        self.route.pass_corner();
        self.crossing = Some((crossing, 0.0));
        Some(NavEvent::LinkEntered(crossing))
    }

    /// Advances the crossing. Returns the new position of the feet, and an event if the crossing ended.
    pub(super) fn cross(
        &mut self,
        (crossing, seconds): (Crossing, f32),
        here: Vec3,
        was_moved: bool,
        dt: f32,
    ) -> (Vec3, Option<NavEvent>) {
        let Crossing { kind, from, to, .. } = crossing;
        let speed = (self.settings.speed * self.pace).max(0.5);
        let duration = match kind {
            LinkKind::Teleport => 0.0,
            LinkKind::Ladder => 2.0 * ((to - from).with_y(0.0).length() + (to.y - from.y).abs()) / speed,
            LinkKind::Jump | LinkKind::Drop => from.distance(to) / speed,
        };
        let seconds = seconds + dt;
        let (feet, is_over) = match self.mover {
            Mover::Itself if was_moved => (here, true),
            Mover::Itself if seconds >= duration => (to, true),
            Mover::Itself => (kind.point_along(from, to, seconds / duration), false),
            Mover::Game => {
                let has_landed = here.distance(to) <= self.settings.radius.max(0.1);
                (here, has_landed || self.position.is_none() || seconds > duration + EXTRA_CROSSING_TIME)
            }
        };
        self.desired = if is_over { Vec3::ZERO } else { ((to - here) / dt).clamp_length_max(speed) };
        self.crossing = (!is_over).then_some((crossing, seconds));
        if is_over {
            self.feet = None;
            if feet.distance(to) > self.settings.radius.max(0.1) && self.status == NavStatus::Moving {
                self.route.clear();
                self.crowd_slot.request_path();
            }
        }
        (feet, is_over.then_some(NavEvent::LinkLeft(crossing)))
    }
}
