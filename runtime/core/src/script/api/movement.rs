//! A script's orders to its nav agent, and its questions to the navmesh.

use glam::Vec3;
use prowl_base::math::{self, Random};
use prowl_nav::{DEFAULT_SNAP_RANGE, NavAgent, NotFinite, OrderId, Path, PathStatus, PathTest, Query};
use rhai::{Dynamic, Map};

use super::{Function, Given, Reply, done, list, maybe, reply};
use crate::logic::Value;
use crate::script::visit::Visit;
use crate::steering;

fn nav(visit: &mut Visit) -> Result<&mut NavAgent, String> {
    visit
        .body
        .nav
        .as_mut()
        .ok_or_else(|| "This entity has no movement. Turn on Movement for it in the level.".to_owned())
}

/// Gives an order about the first argument, and keeps it up to date if that is an entity.
fn order(visit: &mut Visit, given: Given, give: impl FnOnce(&mut NavAgent, Vec3) -> OrderId) -> Reply {
    let point = given.place(0, visit)?;
    let id = give(nav(visit)?, point);
    (visit.body.tracking, visit.body.driven) = (given.entity(0, visit).ok().map(|entity| (id, entity)), None);
    done(())
}

fn here(visit: &Visit) -> Vec3 {
    visit.body.feet().position
}

fn velocity_of(visit: &Visit, given: Given) -> Vec3 {
    given
        .entity(0, visit)
        .ok()
        .and_then(|entity| visit.view.member(entity))
        .map_or(Vec3::ZERO, |member| member.velocity)
}

/// Asks the entity's own navmesh. With none, the answer is `None`.
fn ask<T>(
    visit: &mut Visit,
    question: impl FnOnce(Query, &mut Random) -> Result<Option<T>, NotFinite>,
) -> Result<Option<T>, String> {
    visit.spend(1)?;
    let Some(query) = visit.body.query(&visit.view.stage) else { return Ok(None) };
    question(query, &mut visit.random).map_err(|fault| fault.to_string())
}

fn map<const N: usize>(entries: [(&str, Reply); N]) -> Reply {
    entries
        .into_iter()
        .map(|(name, value)| Ok((name.into(), value?)))
        .collect::<Result<Map, _>>()
        .map(Dynamic::from_map)
}

fn path_exists(visit: &mut Visit, given: Given) -> Reply {
    let test = match given.value(2)? {
        None => PathTest::Exact,
        Some(Value::Int(budget @ 0..)) => PathTest::Within(budget as usize),
        Some(Value::Text(word)) if &*word == "straight" => PathTest::Straight,
        Some(_) => return Err("The test must be \"straight\", or a whole number for a search's budget.".to_owned()),
    };
    let (from, to) = (given.place(0, visit)?, given.place(1, visit)?);
    reply(ask(visit, |query, _| query.path_exists(from, to, test).map(Some))? == Some(true))
}

#[rustfmt::skip]
pub const ORDERS: &[Function] = &[
    ("go_to(place, within?)", "Walks to a position or an entity.", |v, a| {
        let within = a.number_or(1, 0.0)?;
        order(v, a, |nav, goal| nav.go_to(goal, within))
    }),
    ("follow(entity, within?)", "Keeps after an entity until told otherwise.", |v, a| {
        let within = a.number_or(1, 1.5)?;
        order(v, a, |nav, target| nav.follow(target, within))
    }),
    ("flee(place, distance)", "Gets this far from a position or an entity.", |v, a| {
        let distance = a.number(1)?;
        order(v, a, |nav, threat| nav.flee(threat, distance))
    }),
    ("wander(radius, pause?)", "Strolls around where it now is.", |v, a| {
        let (centre, seed) = (here(v), v.random.below(1 << 30) as u64);
        v.body.driven = None;
        done(nav(v)?.wander(centre, a.number(0)?, a.number_or(1, 1.0)?, seed))
    }),
    ("stop()", "Stands still.", |v, _| { nav(v)?.stop(); done(v.body.driven.take()) }),
    ("warp(place)", "Stands on the navmesh near a point, at once. False if there is none.", |v, a| {
        let (point, mesh) = (a.place(0, v)?, v.view.stage.mesh(v.body.profile()));
        reply(v.body.nav.as_mut().is_some_and(|nav| nav.warp(mesh, &mut v.body.pose, point)))
    }),
    ("set_pace(factor)", "Makes the present order slower or faster.", |v, a| {
        nav(v)?.set_pace(a.number(0)?.min(100.0));
        done(())
    }),
    ("nav_status()", "`\"Idle\"`, `\"Pending\"`, `\"Moving\"`, `\"Arrived\"` or `\"Failed\"`.", |v, _| {
        reply(format!("{:?}", nav(v)?.status()).as_str())
    }),
    ("destination()", "Where it is going, or `()`.", |v, _| maybe(nav(v)?.destination())),
    ("has_path()", "Whether it has a path.", |v, _| reply(nav(v)?.has_path())),
    ("is_path_partial()", "Whether that ends short of the goal.", |v, _| reply(nav(v)?.is_path_partial())),
    ("remaining_distance()", "Metres along its path.", |v, _| {
        let feet = here(v);
        reply(nav(v)?.remaining_distance(feet))
    }),
    ("drive(velocity)", "Moves at this velocity, sliding along walls, until it is given zero or an order.", |v, a| {
        nav(v)?;
        v.body.driven = Some(a.vector(0)?.clamp_length_max(1000.0)).filter(|velocity| *velocity != Vec3::ZERO);
        done(())
    }),
    ("steer_seek(place, speed)", "A velocity straight at it.", |v, a| {
        reply(steering::seek(here(v), a.place(0, v)?, a.number(1)?))
    }),
    ("steer_flee(place, speed)", "A velocity straight away from it.", |v, a| {
        reply(steering::flee(here(v), a.place(0, v)?, a.number(1)?))
    }),
    ("steer_arrive(place, speed, slowing_radius)", "A velocity that slows to a stop at it.", |v, a| {
        reply(steering::arrive(here(v), a.place(0, v)?, a.number(1)?, a.number(2)?))
    }),
    ("steer_pursue(entity, speed)", "A velocity at where it will be.", |v, a| {
        reply(steering::pursue(here(v), a.place(0, v)?, velocity_of(v, a), a.number(1)?))
    }),
    ("steer_evade(entity, speed)", "A velocity away from where it will be.", |v, a| {
        reply(steering::evade(here(v), a.place(0, v)?, velocity_of(v, a), a.number(1)?))
    }),
    ("steer_wander(speed, drift, dt)", "A velocity whose heading drifts by about so many degrees a second.", |v, a| {
        let heading = v.body.wander_heading.get_or_insert(v.body.pose.yaw);
        reply(steering::wander(heading, a.number(0)?, a.number(1)?.to_radians(), a.number(2)?, &mut v.random))
    }),
    ("steer_separation(tag, radius, speed)", "A velocity away from those near it that have a tag.", |v, a| {
        v.spend(1)?;
        let (feet, agent) = (here(v), v.agent());
        let others = agent.tagged(&a.text(0)?).map(|(_, pose)| pose.position);
        reply(steering::separation(feet, others, a.number(1)?, a.number(2)?))
    }),
    ("steer_avoid(velocity, look_ahead)", "That velocity, turned along any geometry ahead.", |v, a| {
        v.spend(1)?;
        let cast = |from, to| v.view.stage.rays().first_hit(from, to, |_| true).map(|hit| (hit.position, hit.normal));
        reply(steering::avoid(here(v) + Vec3::Y * 0.5, a.vector(0)?, a.number(1)?, cast))
    }),
    ("yaw_of(direction, fallback?)", "The yaw in degrees that faces this way.", |_, a| {
        reply(math::yaw_of(a.vector(0)?, a.number_or(1, 0.0)?.to_radians()).to_degrees())
    }),
    ("turn_toward(yaw, goal, step)", "A yaw turned toward another by at most a step, in degrees.", |_, a| {
        let [yaw, goal, step] = [a.number(0)?, a.number(1)?, a.number(2)?].map(f32::to_radians);
        reply(math::turn_toward(yaw, goal, step).to_degrees())
    }),
];

#[rustfmt::skip]
pub const QUERIES: &[Function] = &[
    ("closest_point(place, range?)", "The nearest point of the navmesh, or `()`.", |v, a| {
        let (point, range) = (a.place(0, v)?, a.number_or(1, DEFAULT_SNAP_RANGE)?);
        maybe(ask(v, |query, _| query.snapping_within(range).closest_point(point))?.map(|found| found.position))
    }),
    ("is_on_mesh(place, tolerance?)", "Whether the navmesh comes this near.", |v, a| {
        let (point, range) = (a.place(0, v)?, a.number_or(1, 0.2)?);
        reply(ask(v, |query, _| query.snapping_within(range).closest_point(point))?.is_some())
    }),
    ("random_point()", "A point anywhere on the navmesh, or `()`.", |v, _| {
        let mesh = v.view.stage.mesh(v.body.profile());
        maybe(mesh.and_then(|mesh| mesh.random_point(&mut v.random)).map(|found| found.position))
    }),
    ("random_point_near(place, radius)", "A point that can be reached from there, or `()`.", |v, a| {
        let (centre, radius) = (a.place(0, v)?, a.number(1)?);
        maybe(ask(v, |query, random| query.random_point_near(centre, radius, random))?.map(|found| found.position))
    }),
    ("raycast(from, to)", "A straight walk, as `#{blocked, end, normal}`, or `()`.", |v, a| {
        let (from, to) = (a.place(0, v)?, a.place(1, v)?);
        ask(v, |query, _| query.raycast(from, to))?.map_or(done(()), |cast| {
            let (end, normal) = (cast.end.position, cast.wall_normal);
            map([("blocked", reply(normal.is_some())), ("end", reply(end)), ("normal", maybe(normal))])
        })
    }),
    ("find_path(from, to)", "A path, as `#{corners, partial}`, or `()`.", |v, a| {
        let (from, to, mut path) = (a.place(0, v)?, a.place(1, v)?, Path::default());
        ask(v, |query, _| query.find_path(from, to, &mut path).map(Some))?;
        match path.status() {
            PathStatus::None => done(()),
            status => map([("corners", list(path.corners())), ("partial", reply(status == PathStatus::Partial))]),
        }
    }),
    ("path_length(from, to)", "The walking distance, or `()` if there is no way.", |v, a| {
        let (from, to) = (a.place(0, v)?, a.place(1, v)?);
        maybe(ask(v, |query, _| query.path_length(from, to))?)
    }),
    ("path_exists(from, to, test?)", "Exactly, or by the test `\"straight\"`, or within a search's budget.", path_exists),
];
