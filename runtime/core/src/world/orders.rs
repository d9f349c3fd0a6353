//! Orders that a game gives to a nav agent.

use glam::Vec3;
use prowl_nav::NavEvent;
use serde::{Deserialize, Serialize};

use super::World;
use crate::logic::EntityId;
use crate::sim::{Body, EventKind, View};

/// What a nav agent can be told. Each replaces the one before, and distances are in metres.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum NavOrder {
    /// Walk to a point.
    GoTo(Vec3),
    /// Keep within a distance of an entity.
    Follow(EntityId, f32),
    /// Stroll around the spot where it now is.
    Wander {
        /// How far from that spot.
        radius: f32,
        /// The mean seconds to stand at each point.
        pause: f32,
    },
    /// Get this far from an entity.
    Flee(EntityId, f32),
    /// Get this far from a point.
    FleePoint(Vec3, f32),
    /// Stand still.
    Stop,
    /// Stand on the mesh near a point, at once.
    Warp(Vec3),
}

impl NavOrder {
    pub(super) fn is_finite(&self) -> bool {
        match *self {
            Self::GoTo(point) | Self::Warp(point) => point.length_squared().is_finite(),
            Self::Follow(_, distance) | Self::Flee(_, distance) => distance.is_finite(),
            Self::Wander { radius, pause } => (radius + pause).is_finite(),
            Self::FleePoint(point, distance) => (point.length_squared() + distance).is_finite(),
            Self::Stop => true,
        }
    }
}

impl World {
    pub(super) fn give_order(&mut self, id: EntityId, order: NavOrder) -> Option<()> {
        let body = &mut Self::data_mut(&mut self.slots, id)?.body;
        let (here, nav) = (body.feet().position, body.nav.as_mut()?);
        // Where the other entity is gets filled in before the agent next moves.
        body.tracking = match order {
            NavOrder::Follow(other, within) => Some((nav.follow(here, within), other)),
            NavOrder::Flee(other, distance) => Some((nav.flee(here, distance), other)),
            _ => None,
        };
        match order {
            NavOrder::GoTo(goal) => _ = nav.go_to(goal, 0.0),
            NavOrder::Wander { radius, pause } => {
                _ = nav.wander(here, radius, pause, prowl_base::hash::of(&(self.seed.0, id, self.clock.tick)))
            }
            NavOrder::FleePoint(threat, distance) => _ = nav.flee(threat, distance),
            NavOrder::Stop => nav.stop(),
            NavOrder::Warp(point) => {
                let mesh = self.view.stage.mesh(nav.settings.profile.as_deref());
                if !nav.warp(mesh, &mut body.pose, point) {
                    body.outbox
                        .push(EventKind::Warning("It cannot warp there, for that is off the navmesh.".to_owned()));
                }
            }
            NavOrder::Follow(..) | NavOrder::Flee(..) => {}
        }
        body.driven = None;
        Some(())
    }
}

/// Tells a nav agent where the entity that it follows or flees now is. If that has left the world, the order ends.
pub(super) fn track(body: &mut Body, view: &View) {
    let Some((nav, (order, other))) = body.nav.as_mut().zip(body.tracking) else { return };
    match view.pose_of(other) {
        _ if nav.order() != order => body.tracking = None,
        Some(pose) => nav.move_goal(pose.position),
        None => {
            body.outbox.extend(nav.destination().map(|_| EventKind::Nav(NavEvent::PathFailed)));
            nav.stop();
        }
    }
}
