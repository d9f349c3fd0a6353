//! The Wander task.

use super::order::{Order, pace_param};
use crate::logic::{Bound, Context, Declaration, Ending, Param, Registry, Status, Task};
use crate::sim::Sim;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let declaration = Declaration::new("Wander", "Walks to one random reachable point around its home.")
        .listed_under("Movement", "shuffle")
        .summary("Wander within {radius} of home[, at {pace}]")
        .param(Param::number("radius", 6.0, "m", "How far from its home the point may be."))
        .param(pace_param());
    registry.add_task(declaration, |args| Wander { radius: args.bound("radius"), pace: args.bound("pace") });
}

struct Wander {
    radius: Bound<f32>,
    pace: Bound<f32>,
}

impl Task<Sim> for Wander {
    type State = Order;

    fn enter(&self, cx: &mut Context<Sim>) -> Order {
        let goal = super::patrol_point::near_home(self.radius.get(cx.blackboard), cx);
        Order::give(goal, 0.0, &self.pace, cx)
    }

    fn tick(&self, order: &mut Order, cx: &mut Context<Sim>) -> Status {
        order.status(cx)
    }

    fn exit(&self, order: Order, cx: &mut Context<Sim>, _: Ending) {
        order.withdraw(cx);
    }
}
