//! What the movement tasks share: an order to the nav agent that stays theirs only until someone gives another.

use glam::Vec3;

use crate::logic::{Bound, Context, Key, Param, Status, Value};
use crate::nav::{NavStatus, OrderId};
use crate::sim::Sim;

pub(super) fn pace_param() -> Param {
    Param::number("pace", 1.0, "× speed", "A factor on the agent's speed: 0.5 strolls, and 1.5 hurries.")
}

/// Where a key points: a position, or wherever an entity is.
pub(super) fn position_of(key: Key, cx: &Context<Sim>) -> Option<Vec3> {
    match *cx.blackboard.value(key)? {
        Value::Vec3(point) => Some(point),
        Value::Entity(entity) => Some(cx.agent.pose_of(entity)?.position),
        _ => None,
    }
}

/// An order that was given, or could not be.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Order {
    id: OrderId,
    was_given: u32,
}

impl Order {
    pub fn give(goal: Option<Vec3>, within: f32, pace: &Bound<f32>, cx: &mut Context<Sim>) -> Self {
        let pace = pace.get(cx.blackboard);
        let id = cx.agent.nav().zip(goal).map(|(nav, goal)| {
            let id = nav.go_to(goal, within);
            nav.set_pace(pace);
            id
        });
        Self { id: id.unwrap_or_default(), was_given: id.is_some().into() }
    }

    /// The nav agent, while this is still the order that it follows.
    pub fn follower<'a>(self, cx: &'a mut Context<Sim>) -> Option<&'a mut crate::nav::NavAgent> {
        cx.agent.body.nav.as_mut().filter(|nav| self.was_given != 0 && nav.order() == self.id)
    }

    pub fn status(self, cx: &mut Context<Sim>) -> Status {
        match self.follower(cx).map(|nav| nav.status()) {
            Some(NavStatus::Pending | NavStatus::Moving) => Status::Running,
            Some(NavStatus::Arrived) => Status::Succeeded,
            Some(NavStatus::Failed | NavStatus::Idle) | None => Status::Failed,
        }
    }

    /// The branch that took over may have given an order already, so this stops only our own.
    pub fn withdraw(self, cx: &mut Context<Sim>) {
        if let Some(nav) = self.follower(cx).filter(|nav| nav.destination().is_some()) {
            nav.stop();
        }
    }
}
