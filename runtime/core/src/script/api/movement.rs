//! A script's navmesh queries.

use prowl_base::math::Random;
use prowl_nav::{DEFAULT_SNAP_RANGE, NotFinite, Path, PathStatus, PathTest, Query};
use rhai::{Dynamic, Map};

use super::{Arguments, CallResult, Function, done, list, maybe, reply};
use crate::logic::Value;
use crate::script::call_state::CallState;

/// In meters. It limits the work of a script's query.
const MAX_QUERY_RANGE: f32 = 100.0;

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
