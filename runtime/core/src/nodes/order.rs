//! What the movement tasks share: an order to the nav agent that stays theirs only until someone gives another.

use glam::Vec3;
use prowl_nav::{NavAgent, NavStatus, OrderId};

use crate::logic::{Arg, Bound, Context, Declaration, Host, Key, Param, Registry, Status, Value, ValueType};
use crate::sim::Sim;

/// What a key that points somewhere may hold.
pub(super) const PLACE: [ValueType; 2] = [ValueType::Entity, ValueType::Vec3];

pub(super) fn register(registry: &mut Registry<Sim>) {
    let stop =
        Declaration::new("Stop", "Stops the agent, whoever set it moving.").listed_under("Movement", "hand-palm");
    registry.add_simple_task(stop, |_| {
        |cx: &mut Context<Sim>| {
            Sim::stop_moving(&mut cx.agent);
            cx.agent.nav().is_some().into()
        }
    });
}

pub(super) fn pace_param() -> Param {
    Param::number("pace", 1.0, "× speed", "A factor on the agent's speed: 0.5 strolls, and 1.5 hurries.")
}

/// Where a key points: a position, or wherever an entity is.
pub(super) fn position_of(key: Key, cx: &Context<Sim>) -> Option<Vec3> {
    cx.agent.view.position_of(cx.blackboard.value(key)?)
}

/// The same as far as the agent knows: a target that is out of sight is where it was last sensed.
pub(super) fn known_position_of(key: Key, cx: &Context<Sim>) -> Option<Vec3> {
    cx.agent.body.known_position(cx.agent.view, cx.blackboard.value(key)?)
}

/// A key to read, which is the agent's target unless another is picked.
pub(super) fn target_param(name: &str, types: &[ValueType], description: &str) -> Param {
    Param::key(name, types, description).or(Arg::Key("target".to_owned()))
}

/// Writes or unsets an output key that may have been left out.
pub(super) fn put(key: Option<Key>, value: Option<impl Into<Value>>, cx: &mut Context<Sim>) {
    key.map(|key| cx.blackboard.put(key, value));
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
        Self::give_any(goal, pace, cx, |nav, goal| nav.go_to(goal, within))
    }

    pub fn give_any(
        point: Option<Vec3>,
        pace: &Bound<f32>,
        cx: &mut Context<Sim>,
        order: impl FnOnce(&mut NavAgent, Vec3) -> OrderId,
    ) -> Self {
        let pace = pace.get(cx.blackboard);
        let id = cx.agent.nav().zip(point).map(|(nav, point)| {
            let id = order(nav, point);
            nav.set_pace(pace);
            id
        });
        cx.agent.body.driven.take_if(|_| id.is_some());
        Self { id: id.unwrap_or_default(), was_given: id.is_some().into() }
    }

    /// The nav agent, while this is still the order that it follows.
    pub fn follower<'a>(self, cx: &'a mut Context<Sim>) -> Option<&'a mut NavAgent> {
        cx.agent.body.nav.as_mut().filter(|nav| self.was_given != 0 && nav.order() == self.id)
    }

    pub fn status(self, cx: &mut Context<Sim>) -> Status {
        match self.follower(cx).map(|nav| nav.status()) {
            Some(NavStatus::Pending | NavStatus::Moving) => Status::Running,
            Some(NavStatus::Arrived) => Status::Succeeded,
            _ => Status::Failed,
        }
    }

    /// The branch that took over may have given an order already, so this stops only our own.
    pub fn withdraw(self, cx: &mut Context<Sim>) {
        if let Some(nav) = self.follower(cx).filter(|nav| nav.destination().is_some()) {
            nav.stop();
        }
    }
}
