//! Applies the move orders that inputs give.

use prowl_nav::NavEvent;

use super::{NavOrder, World};
use crate::logic::EntityId;
use crate::sim::{Body, EventKind, View, Warning, WarningCode};

impl World {
    pub(super) fn give_order(&mut self, id: EntityId, order: NavOrder) -> Result<(), Warning> {
        let Some(data) = self.store.get_mut(id) else { return Ok(()) };
        let body = &mut data.body;
        let here = body.feet().position;
        let Some(nav) = &mut body.nav else { return Ok(()) };
        let mut tracking = None;
        match order {
            // `update_tracked_goal` puts in the other entity's position before the agent next moves.
            NavOrder::Follow(other, within) => tracking = Some((nav.follow(here, within), other)),
            NavOrder::Flee(other, distance) => tracking = Some((nav.flee(here, distance), other)),
            NavOrder::GoTo(goal) => {
                nav.go_to(goal, 0.0);
            }
            NavOrder::GoNear(goal, within) => {
                nav.go_to(goal, within);
            }
            NavOrder::GoToEntity(other, within) => {
                let goal = self.view.pose_of(other).map_or(here, |pose| pose.position);
                tracking = Some((nav.go_to(goal, within), other));
            }
            NavOrder::Wander { radius, pause } => {
                nav.wander(here, radius, pause, prowl_base::hash::of(&(self.seed.0, id, self.clock.tick)));
            }
            NavOrder::FleePoint(threat, distance) => {
                nav.flee(threat, distance);
            }
            NavOrder::Stop => nav.stop(),
            NavOrder::Warp(point) => {
                let has_warped = body.warp(&self.view.stage, point);
                if !has_warped {
                    let message = "It cannot warp there, because that is off the navmesh.";
                    return Err(Warning::new(WarningCode::OffNavMesh, message).about("warp"));
                }
            }
        }
        body.tracking = tracking;
        body.driven = None;
        Ok(())
    }
}

/// Moves a nav agent's goal to the entity that it follows or flees from. If that entity has left the world, the order ends.
pub(super) fn update_tracked_goal(body: &mut Body, view: &View) {
    let (Some(nav), Some((order, other))) = (&mut body.nav, body.tracking) else { return };
    if nav.order() != order {
        body.tracking = None;
    } else if let Some(pose) = view.pose_of(other) {
        nav.move_goal(pose.position);
    } else {
        if nav.destination().is_some() {
            body.outbox.push(EventKind::Nav(NavEvent::PathFailed));
        }
        nav.stop();
    }
}
