//! The Flee task.

use super::order::{Order, PLACE, pace_param, position_of};
use crate::logic::{Arg, Bound, Context, Declaration, Ending, Key, Param, Registry, Status, Task};
use crate::sim::Sim;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let declaration = Declaration::new(
        "Flee",
        "Moves away from an entity or a position, and passes it only if there is no other way out. \
         Fails if the key is unset, or the agent is cornered.",
    )
    .listed_under("Movement", "person-simple-run")
    .summary("Flee {distance} from {threat}[, at {pace}]")
    .param(Param::key("threat", &PLACE, "What to get away from.").or(Arg::Key("target".to_owned())))
    .param(Param::number("distance", 10.0, "m", "The distance from the threat at which the task succeeds."))
    .param(pace_param());
    registry.add_task(declaration, |args| Flee {
        threat: args.key("threat"),
        distance: args.bound("distance"),
        pace: args.bound("pace"),
    });
}

struct Flee {
    threat: Key,
    distance: Bound<f32>,
    pace: Bound<f32>,
}

impl Task<Sim> for Flee {
    type State = Order;

    fn enter(&self, cx: &mut Context<Sim>) -> Order {
        let distance = self.distance.get(cx.blackboard);
        Order::give_with(position_of(self.threat, cx), &self.pace, cx, |nav, threat| nav.flee(threat, distance))
    }

    fn tick(&self, order: &mut Order, cx: &mut Context<Sim>) -> Status {
        // If the threat is forgotten on the way, the agent keeps fleeing from its last position.
        if let Some((threat, nav)) = position_of(self.threat, cx).zip(order.nav_agent(cx)) {
            nav.move_goal(threat);
        }
        order.status(cx)
    }

    fn exit(&self, order: Order, cx: &mut Context<Sim>, _: Ending) {
        order.withdraw(cx);
    }
}
