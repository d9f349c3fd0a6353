//! The Wander task.

use super::order::{Order, PLACE, pace_param};
use crate::logic::{Arg, Bound, Context, Declaration, Ending, Key, Param, Registry, Status, Task};
use crate::sim::Sim;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let declaration =
        Declaration::new("Wander", "Walks to a random reachable point near the agent's home, or near another key.")
            .listed_under("Movement", "shuffle")
            .summary("Wander within {radius} of {around}[, at {pace}]")
            .param(Param::number("radius", 6.0, "m", "The maximum distance from the center."))
            .param(Param::key("around", &PLACE, "The center of the area.").or(Arg::Key("home".to_owned())))
            .param(pace_param());
    registry.add_task(declaration, |args| Wander {
        around: args.key("around"),
        radius: args.bound("radius"),
        pace: args.bound("pace"),
    });
}

struct Wander {
    around: Key,
    radius: Bound<f32>,
    pace: Bound<f32>,
}

impl Task<Sim> for Wander {
    type State = Order;

    fn enter(&self, cx: &mut Context<Sim>) -> Order {
        let goal = super::patrol_point::point_near(self.around, self.radius.get(cx.blackboard), cx);
        Order::give(goal, 0.0, &self.pace, cx)
    }

    fn tick(&self, order: &mut Order, cx: &mut Context<Sim>) -> Status {
        order.status(cx)
    }

    fn exit(&self, order: Order, cx: &mut Context<Sim>, _: Ending) {
        order.withdraw(cx);
    }
}
