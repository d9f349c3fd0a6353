//! The Patrol task.

use glam::Vec3;
use prowl_nav::{KeyRing, NavStatus, Path, PathTest, Query};

use super::order::{Order, on_floor, pace_param};
use crate::logic::{Bound, Context, Declaration, Ending, Outcomes, Param, Registry, Status, Task};
use crate::places::{InterruptedLeg, WaypointVisit};
use crate::sim::Sim;

/// An interrupted patrol goes on with its leg if the walk back to that leg is at most this many meters.
const NEAR_LEG: f32 = 4.0;

#[derive(Clone, Copy)]
enum Mode {
    Loop,
    PingPong,
    Forward,
}

pub(super) fn register(registry: &mut Registry<Sim>) {
    let modes = [("Loop", "in a loop"), ("PingPong", "back and forth"), ("Forward", "once")];
    let description = "Walks the agent's route, and does what each waypoint says. Starts at the nearest point. \
                       After an interruption it goes on with its leg, if the agent is still near that. \
                       Skips points behind a locked door. Fails with no route, or at another point that cannot be reached.";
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

    /// The number of the leg that goes on from an interruption, if the agent is still near it.
    fn leg_to_resume(&self, leg: InterruptedLeg, cx: &Context<Sim>) -> Option<u64> {
        let route = cx.agent.body.route(cx.agent.view);
        let from = route.get(leg.from as usize)?.position;
        let to = route.get(leg.to as usize)?.position;
        if !is_near_leg(from, to, leg.left_at, cx) {
            return None;
        }
        let last = route.len() as u64 - 1;
        let point = u64::from(leg.to);
        Some(match self.mode {
            // On the second lap, the leg to the first point has a leg before it too.
            Mode::Loop => last + 1 + point,
            Mode::PingPong if leg.is_backward => 2 * last - point,
            Mode::PingPong | Mode::Forward => point,
        })
    }

    fn interrupted(&self, leg: &Leg, cx: &Context<Sim>) -> Option<InterruptedLeg> {
        let count = cx.agent.body.route(cx.agent.view).len();
        let from = self.point(leg.number.saturating_sub(1), count)? as u32;
        let to = self.point(leg.number, count)? as u32;
        let is_backward = matches!(self.mode, Mode::PingPong) && to < from;
        Some(InterruptedLeg { from, to, is_backward, left_at: cx.agent.pose().position })
    }

    /// The next leg that can be walked, if only a locked door has kept the agent from its waypoint.
    fn leg_past_locked_doors(&self, leg: &Leg, cx: &mut Context<Sim>) -> Option<u64> {
        leg.order.nav_agent(cx).filter(|nav| nav.status() == NavStatus::Failed)?;
        let (route, query) = (cx.agent.body.route(cx.agent.view), cx.agent.query()?);
        let can_walk = |number: u64, query: Query| {
            let goal = self.point(number, route.len()).map(|point| on_floor(route[point].position, cx));
            goal.is_some_and(|goal| query.path_exists(cx.agent.pose().position, goal, PathTest::Exact) == Ok(true))
        };
        if can_walk(leg.number, query) || !can_walk(leg.number, query.with_keys(KeyRing::MASTER)) {
            return None;
        }
        (1..2 * route.len() as u64).map(|ahead| leg.number.saturating_add(ahead)).find(|&next| can_walk(next, query))
    }

    fn start_leg(&self, number: u64, cx: &mut Context<Sim>) -> Leg {
        let route = cx.agent.route();
        let goal = self.point(number, route.len()).map(|point| route[point].position);
        let goal = goal.map(|point| on_floor(point, cx));
        Leg { number, leave_at: 0, order: Order::give(goal, 0.0, &self.pace, cx) }
    }
}

/// Whether it is a short walk to the path between two waypoints, or to where the agent left that path.
fn is_near_leg(from: Vec3, to: Vec3, left_at: Vec3, cx: &Context<Sim>) -> bool {
    let here = cx.agent.pose().position;
    let query = cx.agent.query();
    let is_near = |point: Vec3| {
        let walk = |query: &Query| query.path_length(here, point).ok().flatten();
        here.distance(point) <= NEAR_LEG
            && query.as_ref().is_none_or(|query| walk(query).is_some_and(|length| length <= NEAR_LEG))
    };
    if is_near(left_at) {
        return true;
    }
    let mut path = Path::default();
    let corners = match &query {
        Some(query) if query.find_path(from, to, &mut path).is_ok() => Vec::from_iter(path.corners()),
        _ => vec![from, to],
    };
    corners.windows(2).any(|ends| {
        let line = ends[1] - ends[0];
        let share = (here - ends[0]).dot(line) / line.length_squared().max(f32::EPSILON);
        is_near(ends[0] + line * share.clamp(0.0, 1.0))
    })
}

fn end_visit(cx: &mut Context<Sim>) {
    if let Some(visit) = cx.agent.body.cold.patrol.visit {
        cx.agent.body.cold.patrol.visit = None;
        visit.end(cx);
    }
}

impl Task<Sim> for Patrol {
    type State = Leg;

    fn enter(&self, cx: &mut Context<Sim>) -> Leg {
        cx.agent.body.cold.patrol.is_route_new = false;
        cx.agent.body.cold.patrol.visit = None;
        if let Some(number) = cx.agent.body.cold.interrupted_leg.take().and_then(|leg| self.leg_to_resume(leg, cx)) {
            return self.start_leg(number, cx);
        }
        let here = cx.agent.pose().position;
        let distances = cx.agent.route().iter().map(|point| point.position.distance_squared(here));
        let nearest = distances.zip(0..).min_by(|a, b| a.0.total_cmp(&b.0));
        self.start_leg(nearest.map_or(0, |(_, point)| point), cx)
    }

    fn tick(&self, leg: &mut Leg, cx: &mut Context<Sim>) -> Status {
        if cx.agent.body.cold.patrol.is_route_new {
            end_visit(cx);
            *leg = self.enter(cx);
        }
        let count = cx.agent.body.route(cx.agent.view).len();
        let is_visiting = cx.agent.body.cold.patrol.visit.is_some();
        if leg.leave_at == 0 || is_visiting {
            if !is_visiting {
                let status = leg.order.status(cx);
                if status == Status::Failed
                    && let Some(number) = self.leg_past_locked_doors(leg, cx)
                {
                    *leg = self.start_leg(number, cx);
                    return Status::Running;
                }
                if status != Status::Succeeded {
                    return status;
                }
            }
            let route = cx.agent.body.route(cx.agent.view);
            let waypoint = self.point(leg.number, count).map(|point| route[point].clone()).unwrap_or_default();
            if is_visiting || waypoint.has_more_than_wait() {
                let mut visit = cx.agent.body.cold.patrol.visit.unwrap_or_else(|| WaypointVisit::begin(&waypoint, cx));
                let is_over = visit.advance(&waypoint, cx);
                cx.agent.body.cold.patrol.visit = Some(visit);
                if !is_over {
                    return Status::Running;
                }
                end_visit(cx);
            } else {
                leg.leave_at = cx.clock.tick.saturating_add(cx.clock.ticks_in(waypoint.wait));
            }
        }
        if cx.clock.tick >= leg.leave_at {
            if self.point(leg.number + 1, count).is_none() {
                return Status::Succeeded;
            }
            *leg = self.start_leg(leg.number + 1, cx);
        }
        Status::Running
    }

    fn exit(&self, leg: Leg, cx: &mut Context<Sim>, ending: Ending) {
        end_visit(cx);
        if ending == Ending::Aborted && !cx.agent.body.cold.patrol.is_route_new {
            cx.agent.body.cold.interrupted_leg = self.interrupted(&leg, cx);
        }
        leg.order.withdraw(cx);
    }
}
