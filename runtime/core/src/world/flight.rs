//! Moves the entities that fly.

use super::orders::update_tracked_goal;
use crate::logic::Clock;
use crate::sim::{Body, EventKind, View};

/// One tick of movement, for an entity that flies.
pub(super) fn fly(body: &mut Body, view: &View, clock: Clock) {
    update_tracked_goal(body, view);
    if let Some(nav) = &mut body.nav {
        body.outbox.extend(nav.update(None, &mut body.pose, 1.0 / clock.rate as f32).map(EventKind::Nav));
    }
}
