//! The Pick Patrol Point task.

use glam::Vec3;

use crate::logic::{Context, Declaration, Key, Param, Registry, ValueType};
use crate::sim::{Sim, Waypoint};

/// How many random points are tried for one that is far enough.
const TRIES: usize = 32;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let modes = [
        ("Waypoint", "the next waypoint"),
        ("Random", "a point near home"),
        ("Spline", "the next point on the curve"),
        ("Distant", "a distant point"),
    ];
    let declaration = Declaration::new(
        "PickPatrolPoint",
        "Writes the next patrol destination. Starts at the nearest waypoint, and loops around the route.",
    )
    .listed_under("Movement", "map-pin-plus")
    .summary("Pick {mode} as {key}")
    .param(Param::output("key", &[ValueType::Vec3], "The key to write."))
    .param(Param::choice("mode", &modes, "The curve is a smooth loop through the agent's route."))
    .param(
        Param::number("radius", 6.0, "m", "The maximum distance: from home, or from the agent for a distant point.")
            .unused_when("mode", &["Waypoint", "Spline"]),
    )
    .param(
        Param::number("step", 2.0, "m", "The approximate distance between points along the curve.")
            .unused_when("mode", &["Waypoint", "Random", "Distant"]),
    )
    .param(
        Param::number("at_least", 30.0, "m", "The minimum distance from the agent.")
            .unused_when("mode", &["Waypoint", "Random", "Spline"]),
    );
    registry.add_simple_task(declaration, |args| {
        let (key, mode, radius, step) =
            (args.key("key"), args.choice("mode"), args.bound("radius"), args.bound("step"));
        let at_least = args.bound("at_least");
        move |cx: &mut Context<Sim>| {
            let point = match mode {
                0 => along_route(None, cx),
                1 => point_near(Key::HOME, radius.get(cx.blackboard), cx),
                2 => along_route(Some(step.get(cx.blackboard)), cx),
                _ => distant_point(at_least.get(cx.blackboard), radius.get(cx.blackboard), cx),
            };
            point.is_some_and(|point| cx.blackboard.set(key, point)).into()
        }
    });
    registry.latest().check = |args, compiler| {
        if matches!(args.choice("mode"), 0 | 2) {
            compiler.walks_route("Pick Patrol Point");
        }
    };
}

/// A random reachable point near the location in a key, or near the agent if the key is unset.
pub(super) fn point_near(key: Key, radius: f32, cx: &mut Context<Sim>) -> Option<Vec3> {
    let center = super::order::known_position_of(key, cx).unwrap_or(cx.agent.pose().position);
    match cx.agent.query() {
        Some(query) => query.random_point_near(center, radius, cx.random).ok().flatten().map(|found| found.position),
        None => Some(center + cx.random.in_disc(radius)),
    }
}

fn distant_point(at_least: f32, radius: f32, cx: &mut Context<Sim>) -> Option<Vec3> {
    let here = cx.agent.pose().position;
    (0..TRIES).map_while(|_| point_near(Key::SELF, radius, cx)).find(|point| point.distance(here) >= at_least)
}

/// Advances along the route by `step` meters, or to the next waypoint if `step` is `None`.
fn along_route(step: Option<f32>, cx: &mut Context<Sim>) -> Option<Vec3> {
    let (here, before) = (cx.agent.pose().position, cx.agent.body.cold.route_progress);
    let route = cx.agent.route();
    let distances = route.iter().map(|point| point.position.distance_squared(here));
    let (_, nearest) = distances.zip(0..).min_by(|a, b| a.0.total_cmp(&b.0))?;
    let progress = match (before, step) {
        (None, _) => nearest as f32,
        (Some(before), None) => before.floor() + 1.0,
        (Some(before), Some(step)) => {
            let leg = on_curve(route, before.floor()).distance(on_curve(route, before.floor() + 1.0));
            before + (step / leg).clamp(0.0, 1.0).max(1e-3)
        }
    } % route.len() as f32;
    let point = on_curve(route, progress);
    cx.agent.body.cold.route_progress = Some(progress);
    Some(cx.agent.query().and_then(|query| query.closest_point(point).ok()?).map_or(point, |on_mesh| on_mesh.position))
}

/// A closed Catmull-Rom spline. A whole-number `progress` gives the waypoint with that index.
fn on_curve(route: &[Waypoint], progress: f32) -> Vec3 {
    let [a, b, c, d] =
        [0, 1, 2, 3].map(|offset| route[(progress as usize + route.len() + offset - 1) % route.len()].position);
    let t = progress.fract();
    b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
}
