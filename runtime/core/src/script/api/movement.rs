//! A script's move orders, steering and navmesh queries.

use glam::Vec3;
use prowl_base::math::{self, Random};
use prowl_nav::{DEFAULT_SNAP_RANGE, NavAgent, NotFinite, OrderId, Path, PathStatus, PathTest, Query};
use rhai::{Dynamic, Map};

use super::{Arguments, CallResult, Function, done, list, maybe, reply, send};
use crate::logic::Value;
use crate::script::call_state::CallState;
use crate::sim::Input;
use crate::steering;

/// In meters. It limits the work of a script's query.
const MAX_QUERY_RANGE: f32 = 100.0;

fn nav(call: &mut CallState) -> Result<&mut NavAgent, String> {
    call.body
        .nav
        .as_mut()
        .ok_or_else(|| "This entity has no movement. Turn on Movement for it in the level.".to_owned())
}

/// Gives a move order whose goal is the first argument. If that is an entity, the goal moves with it.
fn order(call: &mut CallState, args: Arguments, give: impl FnOnce(&mut NavAgent, Vec3) -> OrderId) -> CallResult {
    let point = args.place(0, call)?;
    let id = give(nav(call)?, point);
    call.body.tracking = args.entity(0, call).ok().map(|entity| (id, entity));
    call.body.driven = None;
    done(())
}

fn here(call: &CallState) -> Vec3 {
    call.body.feet().position
}

fn velocity_of(call: &CallState, args: Arguments) -> Vec3 {
    args.entity(0, call).ok().and_then(|entity| call.view.entity(entity)).map_or(Vec3::ZERO, |entity| entity.velocity)
}

/// Runs a query on the entity's navmesh. Returns `None` if there is no navmesh.
fn ask<T>(
    call: &mut CallState,
    question: impl FnOnce(Query, &mut Random) -> Result<Option<T>, NotFinite>,
) -> Result<Option<T>, String> {
    call.spend(1)?;
    let Some(query) = call.body.query(&call.view.stage) else { return Ok(None) };
    question(query, &mut call.random).map_err(|error| error.to_string())
}

fn map<const N: usize>(entries: [(&str, CallResult); N]) -> CallResult {
    entries
        .into_iter()
        .map(|(name, value)| Ok((name.into(), value?)))
        .collect::<Result<Map, _>>()
        .map(Dynamic::from_map)
}

fn nearest_goal(call: &mut CallState, args: Arguments) -> CallResult {
    let from = args.place(0, call)?;
    let places = args.items(1)?;
    let goals: Vec<_> =
        (0..places.len()).map(|index| Arguments(&places).place(index, call)).collect::<Result<_, _>>()?;
    let mut path = Path::default();
    match ask(call, |query, _| query.find_nearest_goal(from, &goals, &mut path))? {
        Some(index) => map([("index", reply(index as i64)), ("corners", list(path.corners()))]),
        None => done(()),
    }
}

fn path_exists(call: &mut CallState, args: Arguments) -> CallResult {
    let test = match args.value(2)? {
        None => PathTest::Exact,
        Some(Value::Int(budget @ 0..)) => PathTest::Within(budget as usize),
        Some(Value::Text(word)) if &*word == "straight" => PathTest::Straight,
        Some(_) => return Err("The test must be \"straight\", or a whole number for a search's budget.".to_owned()),
    };
    let (from, to) = (args.place(0, call)?, args.place(1, call)?);
    reply(ask(call, |query, _| query.path_exists(from, to, test).map(Some))? == Some(true))
}

#[rustfmt::skip]
pub const ORDERS: &[Function] = &[
    ("go_to(place, within?)", "Walks to a position or an entity.", |call, args| {
        let within = args.number_or(1, 0.0)?;
        order(call, args, |nav, goal| nav.go_to(goal, within))
    }),
    ("follow(entity, within?)", "Follows an entity until the next move order.", |call, args| {
        let within = args.number_or(1, 1.5)?;
        order(call, args, |nav, target| nav.follow(target, within))
    }),
    ("flee(place, distance)", "Runs until it is this far from a position or an entity.", |call, args| {
        let distance = args.number(1)?;
        order(call, args, |nav, threat| nav.flee(threat, distance))
    }),
    ("wander(radius, pause?)", "Walks to random points around the current position.", |call, args| {
        let (center, seed) = (here(call), call.random.below(1 << 30) as u64);
        call.body.driven = None;
        done(nav(call)?.wander(center, args.number(0)?, args.number_or(1, 1.0)?, seed))
    }),
    ("stop()", "Stops moving.", |call, _| { nav(call)?.stop(); done(call.body.driven.take()) }),
    ("warp(place)", "Teleports to the nearest point of the navmesh. Returns false if no point is near.", |call, args| {
        let (point, mesh) = (args.place(0, call)?, call.view.stage.mesh(call.body.profile()));
        reply(call.body.nav.as_mut().is_some_and(|nav| nav.warp(mesh, &mut call.body.pose, point)))
    }),
    ("set_pace(factor)", "Multiplies the speed of the current move order by a factor.", |call, args| {
        nav(call)?.set_pace(args.number(0)?.min(100.0));
        done(())
    }),
    ("nav_status()", "Returns `\"Idle\"`, `\"Pending\"`, `\"Moving\"`, `\"Arrived\"` or `\"Failed\"`.", |call, _| {
        reply(format!("{:?}", nav(call)?.status()).as_str())
    }),
    ("destination()", "Returns the goal of the current move order, or `()`.", |call, _| {
        maybe(nav(call)?.destination())
    }),
    ("has_path()", "Returns true if the entity has a path.", |call, _| reply(nav(call)?.has_path())),
    ("is_path_partial()", "Returns true if the path ends before the goal.", |call, _| {
        reply(nav(call)?.is_path_partial())
    }),
    ("is_trapped()", "Returns true if an obstacle covers the entity, and there is no way out.", |call, _| {
        reply(nav(call)?.is_trapped())
    }),
    ("waiting_for()", "Returns the entity that this one is waiting for in a queue, or is making way for, or `()`.", |call, _| {
        nav(call)?;
        maybe(call.body.waiting_for.map(|wait| wait.entity))
    }),
    ("wait_reason()", "Returns `\"Oncoming\"`, `\"Queue\"`, `\"MakingWay\"`, `\"LinkFull\"` or `\"Blocked\"` while the entity waits for another, or `()`.", |call, _| {
        nav(call)?;
        maybe(call.body.waiting_for.map(|wait| format!("{:?}", wait.reason)).as_deref())
    }),
    ("hold_on_link(is_held, entity?)", "With true, holds an entity on the off-mesh link that it is crossing, or on the next one. False releases it.", |call, args| {
        let input = Input::HoldOnLink(args.entity(1, call)?, args.flag(0)?);
        send(call, input)
    }),
    ("is_held_on_link()", "Returns true from `hold_on_link(true)` until the entity is released.", |call, _| {
        reply(nav(call)?.is_held_on_link())
    }),
    ("remaining_distance()", "Returns the remaining length of the path along the ground, in meters.", |call, _| {
        call.body.measure_paths_on(&call.view.stage);
        let feet = here(call);
        reply(nav(call)?.remaining_distance(feet))
    }),
    ("drive(velocity)", "Moves at this velocity and slides along walls, until the next move order or a velocity of zero.", |call, args| {
        nav(call)?;
        let velocity = args.vector(0)?.clamp_length_max(1000.0);
        call.body.driven = if velocity == Vec3::ZERO { None } else { Some(velocity) };
        done(())
    }),
    ("steer_seek(place, speed)", "Returns a velocity straight toward a place.", |call, args| {
        reply(steering::seek(here(call), args.place(0, call)?, args.number(1)?))
    }),
    ("steer_flee(place, speed)", "Returns a velocity straight away from a place.", |call, args| {
        reply(steering::flee(here(call), args.place(0, call)?, args.number(1)?))
    }),
    ("steer_arrive(place, speed, slowing_radius)", "Returns a velocity that slows down and stops at a place.", |call, args| {
        reply(steering::arrive(here(call), args.place(0, call)?, args.number(1)?, args.number(2)?))
    }),
    ("steer_pursue(entity, speed)", "Returns a velocity toward an entity's predicted position.", |call, args| {
        reply(steering::pursue(here(call), args.place(0, call)?, velocity_of(call, args), args.number(1)?))
    }),
    ("steer_evade(entity, speed)", "Returns a velocity away from an entity's predicted position.", |call, args| {
        reply(steering::evade(here(call), args.place(0, call)?, velocity_of(call, args), args.number(1)?))
    }),
    ("steer_wander(speed, drift, dt)", "Returns a velocity whose direction changes randomly, by about `drift` degrees per second.", |call, args| {
        let heading = call.body.cold.wander_heading.get_or_insert(call.body.pose.yaw);
        reply(steering::wander(heading, args.number(0)?, args.number(1)?.to_radians(), args.number(2)?, &mut call.random))
    }),
    ("steer_separation(tag, radius, speed)", "Returns a velocity away from nearby entities with a tag.", |call, args| {
        call.spend(1)?;
        let (feet, tag, radius) = (here(call), args.text(0)?, args.number(1)?);
        let others = call.view.with_tag_within(&tag, feet, radius).map(|other| other.pose.position);
        reply(steering::separation(feet, others, radius, args.number(2)?))
    }),
    ("steer_avoid(velocity, look_ahead)", "Returns the velocity, turned to slide along any geometry ahead.", |call, args| {
        call.spend(1)?;
        let cast = |from, to| call.view.stage.rays().first_hit(from, to, |_| true).map(|hit| (hit.position, hit.normal));
        reply(steering::avoid(here(call) + Vec3::Y * 0.5, args.vector(0)?, args.number(1)?, cast))
    }),
    ("yaw_of(direction, fallback?)", "Returns the yaw of a direction, in degrees.", |_, args| {
        reply(math::yaw_of(args.vector(0)?, args.number_or(1, 0.0)?.to_radians()).to_degrees())
    }),
    ("turn_toward(yaw, goal, step)", "Returns `yaw` turned toward `goal` by at most `step`. All are in degrees.", |_, args| {
        let [yaw, goal, step] = [args.number(0)?, args.number(1)?, args.number(2)?].map(f32::to_radians);
        reply(math::turn_toward(yaw, goal, step).to_degrees())
    }),
];

#[rustfmt::skip]
pub const QUERIES: &[Function] = &[
    ("closest_point(place, range?)", "Returns the nearest point of the navmesh, or `()`. A place in the air gives the floor beneath it.", |call, args| {
        let (point, range) = (args.place(0, call)?, args.number_or(1, DEFAULT_SNAP_RANGE)?);
        maybe(ask(call, |query, _| query.snapping_within(range).closest_point(point))?.map(|found| found.position))
    }),
    ("is_on_mesh(place, tolerance?)", "Returns true if the navmesh is within `tolerance` of a place.", |call, args| {
        let (point, range) = (args.place(0, call)?, args.number_or(1, 0.2)?);
        reply(ask(call, |query, _| query.snapping_within(range).closest_point(point))?.is_some())
    }),
    ("random_point()", "Returns a random point on the navmesh that is not in a forbidden area, or `()`.", |call, _| {
        let query = call.body.query(&call.view.stage);
        maybe(query.and_then(|query| query.random_point(&mut call.random)).map(|found| found.position))
    }),
    ("random_point_near(place, radius)", "Returns a random point that can be reached from a place, or `()`.", |call, args| {
        let (center, radius) = (args.place(0, call)?, args.number(1)?);
        maybe(ask(call, |query, random| query.random_point_near(center, radius, random))?.map(|found| found.position))
    }),
    ("raycast(from, to)", "Tests a straight walk along the navmesh. Returns `#{blocked, end, normal}`, or `()`.", |call, args| {
        let (from, to) = (args.place(0, call)?, args.place(1, call)?);
        ask(call, |query, _| query.raycast(from, to))?.map_or(done(()), |cast| {
            let (end, normal) = (cast.end.position, cast.wall_normal);
            map([("blocked", reply(normal.is_some())), ("end", reply(end)), ("normal", maybe(normal))])
        })
    }),
    ("find_path(from, to)", "Returns a path as `#{corners, partial}`, or `()`.", |call, args| {
        let (from, to, mut path) = (args.place(0, call)?, args.place(1, call)?, Path::default());
        ask(call, |query, _| query.find_path(from, to, &mut path).map(Some))?;
        match path.status() {
            PathStatus::None => done(()),
            status => map([("corners", list(path.corners())), ("partial", reply(status == PathStatus::Partial))]),
        }
    }),
    ("nearest_goal(from, places)", "Returns the place that is cheapest to walk to as `#{index, corners}`, or `()` if none can be reached.", nearest_goal),
    ("path_length(from, to)", "Returns the walking distance along the ground, or `()` if there is no path.", |call, args| {
        let (from, to) = (args.place(0, call)?, args.place(1, call)?);
        maybe(ask(call, |query, _| query.path_length(from, to))?)
    }),
    ("path_cost(from, to)", "Returns the cost of the cheapest path, in meters of plain floor, or `()` if there is no path.", |call, args| {
        let (from, to, mut path) = (args.place(0, call)?, args.place(1, call)?, Path::default());
        maybe(ask(call, |query, _| {
            query.find_path(from, to, &mut path)?;
            Ok(if path.status() == PathStatus::Complete { Some(query.path_cost(&path)) } else { None })
        })?)
    }),
    ("move_along_surface(from, to)", "Returns where a short move ends if it slides along walls, or `()`.", |call, args| {
        let (from, to) = (args.place(0, call)?, args.place(1, call)?);
        maybe(ask(call, |query, _| match query.closest_point(from)? {
            Some(start) => query.move_along_surface(&start, from.move_towards(to, MAX_QUERY_RANGE)),
            None => Ok(None),
        })?.map(|end| end.position))
    }),
    ("nearest_wall(place, range?)", "Returns the nearest edge of the navmesh as `#{position, distance, normal}`, or `()`. The range is 10 m by default, and at most 100 m.", |call, args| {
        let (point, range) = (args.place(0, call)?, args.size_or(1, 10.0)?.min(MAX_QUERY_RANGE));
        ask(call, |query, _| query.nearest_wall(point, range))?.map_or(done(()), |wall| {
            map([("position", reply(wall.nearest)), ("distance", reply(wall.distance)), ("normal", reply(wall.normal))])
        })
    }),
    ("area_at(place)", "Returns the area type of the floor at a place, or `()` for plain floor.", |call, args| {
        let point = args.place(0, call)?;
        call.spend(1)?;
        let mesh = call.view.stage.mesh(call.body.profile());
        maybe(mesh.and_then(|mesh| mesh.area_at(&mesh.closest_point(point, DEFAULT_SNAP_RANGE).ok()??)))
    }),
    ("path_exists(from, to, test?)", "Returns true if there is a path. `test` can be `\"straight\"`, or a whole number that limits the search.", path_exists),
];
