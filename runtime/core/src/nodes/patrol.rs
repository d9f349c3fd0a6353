//! The Patrol task.

use super::order::{Order, pace_param};
use crate::logic::{Bound, Context, Declaration, Ending, Outcomes, Param, Registry, Status, Task};
use crate::sim::Sim;

#[derive(Clone, Copy)]
enum Mode {
    Loop,
    PingPong,
    Forward,
}

pub(super) fn register(registry: &mut Registry<Sim>) {
    let modes = [("Loop", "in a loop"), ("PingPong", "back and forth"), ("Forward", "once")];
    let description = "Walks the route that the level gives this agent, starting at the nearest point. Fails with no \
                       route, or at a point that cannot be reached.";
    let declaration = Declaration::new("Patrol", description)
        .listed_under("Movement", "path")
        .summary("Patrol the route {mode}[, at {pace}]")
        .param(Param::choice(
            "mode",
            &modes,
            "With once, it succeeds at the last point. Other modes run until aborted.",
        ))
        .param(pace_param());
    registry.add_task(declaration, |args| Patrol {
        mode: [Mode::Loop, Mode::PingPong, Mode::Forward][args.choice("mode")],
        pace: args.bound("pace"),
    });
    registry.latest().check = |_, compiler| compiler.walks_route("Patrol");
    registry.latest().possible_outcomes =
        |args, _| Outcomes { can_succeed: args.choice("mode") == Mode::Forward as usize, can_fail: true };
}

struct Patrol {
    mode: Mode,
    pace: Bound<f32>,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Leg {
    /// Keeps counting past the last point, so that ping-pong needs no direction flag.
    number: u64,
    /// The tick on which the wait at the waypoint ends, or 0 before arrival.
    leave_at: u64,
    order: Order,
}

impl Patrol {
    /// The point that a leg leads to. `None` past the end.
    fn point(&self, leg: u64, count: usize) -> Option<usize> {
        let (leg, last) = (leg as usize, count.checked_sub(1)?);
        match self.mode {
            Mode::Loop => Some(leg % count),
            Mode::PingPong => Some(last - (leg % (2 * last).max(1)).abs_diff(last)),
            Mode::Forward => (leg < count).then_some(leg),
        }
    }

    fn start_leg(&self, number: u64, cx: &mut Context<Sim>) -> Leg {
        let route = cx.agent.route();
        let goal = self.point(number, route.len()).map(|point| route[point].position);
        Leg { number, leave_at: 0, order: Order::give(goal, 0.0, &self.pace, cx) }
    }
}

impl Task<Sim> for Patrol {
    type State = Leg;

    fn enter(&self, cx: &mut Context<Sim>) -> Leg {
        let here = cx.agent.pose().position;
        let distances = cx.agent.route().iter().map(|point| point.position.distance_squared(here));
        let nearest = distances.zip(0..).min_by(|a, b| a.0.total_cmp(&b.0));
        self.start_leg(nearest.map_or(0, |(_, point)| point), cx)
    }

    fn tick(&self, leg: &mut Leg, cx: &mut Context<Sim>) -> Status {
        let count = cx.agent.body.route.len();
        if leg.leave_at == 0 {
            let status = leg.order.status(cx);
            if status != Status::Succeeded {
                return status;
            }
            let wait = self.point(leg.number, count).map_or(0.0, |point| cx.agent.body.route[point].wait);
            leg.leave_at = cx.clock.tick.saturating_add(cx.clock.ticks_in(wait));
        }
        if cx.clock.tick >= leg.leave_at {
            if self.point(leg.number + 1, count).is_none() {
                return Status::Succeeded;
            }
            *leg = self.start_leg(leg.number + 1, cx);
        }
        Status::Running
    }

    fn exit(&self, leg: Leg, cx: &mut Context<Sim>, _: Ending) {
        leg.order.withdraw(cx);
    }
}
