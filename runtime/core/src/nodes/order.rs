//! What the movement tasks share: an order to the nav agent, which is valid until another order replaces it.

use glam::Vec3;
use prowl_nav::{DEFAULT_SNAP_RANGE, NavAgent, NavStatus, OrderId};

use crate::logic::{Arg, Bound, Context, Declaration, Host, Key, Param, Registry, Status, Value, ValueType};
use crate::sim::Sim;

/// The types of key that give a location.
pub(super) const PLACE: [ValueType; 2] = [ValueType::Entity, ValueType::Vec3];

pub(super) fn register(registry: &mut Registry<Sim>) {
    let stop = Declaration::new("Stop", "Stops the agent, whatever started its movement.")
        .listed_under("Movement", "hand-palm");
    registry.add_simple_task(stop, |_| {
        |cx: &mut Context<Sim>| {
            Sim::stop_moving(&mut cx.agent);
            cx.agent.nav().is_some().into()
        }
    });
}

pub(super) fn pace_param() -> Param {
    Param::number("pace", 1.0, "× speed", "Multiplies the agent's speed: 0.5 is half speed.")
}

/// The position in a key, or the true position of the entity in it.
pub(super) fn position_of(key: Key, cx: &Context<Sim>) -> Option<Vec3> {
    cx.agent.view.position_of(cx.blackboard.value(key)?)
}

/// Like [`position_of`], but a target that is out of sight is at its last known position.
pub(super) fn known_position_of(key: Key, cx: &Context<Sim>) -> Option<Vec3> {
    cx.agent.body.known_position(cx.agent.view, cx.blackboard.value(key)?)
}

/// The nearest point of the navmesh to a point that a designer has placed, which may be in a bench or under a crate.
/// For an agent that flies, it is the point itself.
pub(super) fn on_floor(point: Vec3, cx: &Context<Sim>) -> Vec3 {
    let on_mesh = cx.agent.body.mesh(&cx.agent.view.stage).map(|mesh| mesh.closest_point(point, DEFAULT_SNAP_RANGE));
    if let Some(Ok(Some(found))) = on_mesh { found.position } else { point }
}

/// A key parameter whose default is `target`.
pub(super) fn target_param(name: &str, types: &[ValueType], description: &str) -> Param {
    Param::key(name, types, description).or(Arg::Key("target".to_owned()))
}

/// Writes or unsets an output key that may have been left out.
pub(super) fn put(key: Option<Key>, value: Option<impl Into<Value>>, cx: &mut Context<Sim>) {
    if let Some(key) = key {
        cx.blackboard.put(key, value);
    }
}

/// A movement order. `was_given` is 0 if there was no goal or no nav agent.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Order {
    id: OrderId,
    was_given: u32,
}

impl Order {
    pub fn give(goal: Option<Vec3>, within: f32, pace: &Bound<f32>, cx: &mut Context<Sim>) -> Self {
        Self::give_with(goal, pace, cx, |nav, goal| nav.go_to(goal, within))
    }

    pub fn give_with(
        point: Option<Vec3>,
        pace: &Bound<f32>,
        cx: &mut Context<Sim>,
        order: impl FnOnce(&mut NavAgent, Vec3) -> OrderId,
    ) -> Self {
        let pace = pace.get(cx.blackboard);
        let (Some(nav), Some(point)) = (cx.agent.nav(), point) else {
            return Self { id: OrderId::default(), was_given: 0 };
        };
        let id = order(nav, point);
        nav.set_pace(pace);
        cx.agent.body.driven = None;
        Self { id, was_given: 1 }
    }

    /// The nav agent, if it is still following this order.
    pub fn nav_agent<'a>(self, cx: &'a mut Context<Sim>) -> Option<&'a mut NavAgent> {
        cx.agent.body.nav.as_mut().filter(|nav| self.was_given != 0 && nav.order() == self.id)
    }

    pub fn status(self, cx: &mut Context<Sim>) -> Status {
        match self.nav_agent(cx).map(|nav| nav.status()) {
            Some(NavStatus::Pending | NavStatus::Moving) => Status::Running,
            Some(NavStatus::Arrived) => Status::Succeeded,
            _ => Status::Failed,
        }
    }

    /// Stops the agent only if it still follows this order. The branch that took over may already have given a new one.
    /// An agent that has arrived at a moving goal walks on for a moment, in case the order is repeated.
    pub fn withdraw(self, cx: &mut Context<Sim>) {
        if let Some(nav) = self.nav_agent(cx)
            && matches!(nav.status(), NavStatus::Pending | NavStatus::Moving)
        {
            nav.stop();
        }
    }
}
