//! Where two agents stand for a shared action: near the middle of the way between them, but in nobody's way.

use std::f32::consts::FRAC_PI_4;

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_nav::{Path, PathStatus, PathTest, Query};

use crate::sim::{Body, View};

/// The navmesh is narrow where it is less than this many meters wide.
const NARROW: f32 = 1.0;
/// Nobody stands within this many meters of a narrow place or of a door.
const CLEARANCE: f32 = 1.2;
/// Places are tried in steps of this many meters, and up to this many from the middle of the path.
const STEP: f32 = 0.25;
const STEPS: i32 = 24;
/// Places beside the path are tried at every third step. The number is odd, so that they lie on both sides of the middle.
const STEPS_BETWEEN_SIDE_STEPS: usize = 3;
/// An agent stops within this many meters of its spot.
const TOLERANCE: f32 = 0.1;

pub(super) struct MeetingPlace {
    /// Where each of the two walks to.
    pub spots: [Vec3; 2],
    /// The meters from its spot at which each stops.
    pub within: f32,
    /// Meters of walking between the two.
    pub walk: f32,
}

/// A quick test, with no path search.
pub(super) fn may_meet(a: &Body, b: &Body, view: &View) -> bool {
    let (walker, other) = if a.nav.is_some() { (a, b) } else { (b, a) };
    let (from, to) = (walker.feet().position, other.feet().position);
    match walker.query(&view.stage) {
        Some(query) if walker.nav.is_some() => query.path_exists(from, to, PathTest::Exact) == Ok(true),
        _ => !walker.has_wall_before(view, to),
    }
}

impl MeetingPlace {
    /// The two stand `distance` apart. If one of them cannot come, the other goes to it.
    pub fn of([a, b]: [&Body; 2], distance: f32, view: &View) -> Option<Self> {
        let (walker, other) = if a.nav.is_some() { (a, b) } else { (b, a) };
        let (from, to) = (walker.feet().position, other.feet().position);
        let (Some(query), Some(_)) = (walker.query(&view.stage), &walker.nav) else {
            let (spot, within) = if other.nav.is_some() { (from.midpoint(to), distance / 2.0) } else { (to, distance) };
            return Some(Self { spots: [spot; 2], within, walk: from.distance(to) });
        };
        let mut path = Path::default();
        query.find_path(from, to, &mut path).ok()?;
        if path.status() != PathStatus::Complete {
            return None;
        }
        let walk = path.length();
        let can_come = |[_, spot]: &[Vec3; 2]| {
            other.query(&view.stage).is_some_and(|query| query.path_exists(to, *spot, PathTest::Exact) == Ok(true))
        };
        let spots = if other.nav.is_some() { Way::new(&path, query, view).spots(distance) } else { None };
        Some(match spots.filter(can_come) {
            Some(spots) => Self { spots, within: TOLERANCE, walk },
            None => Self { spots: [to; 2], within: distance, walk },
        })
    }
}

/// The path from one agent to the other.
struct Way<'a> {
    path: &'a Path,
    query: Query<'a>,
    view: &'a View,
    length: f32,
    /// The points around the middle of the path at which it is narrow.
    narrow: Vec<Vec3>,
}

impl<'a> Way<'a> {
    fn new(path: &'a Path, query: Query<'a>, view: &'a View) -> Self {
        let length = path.corners().zip(path.corners().skip(1)).map(|(from, to)| from.distance(to)).sum();
        let mut way = Self { path, query, view, length, narrow: Vec::new() };
        let points = (-2 * STEPS..=2 * STEPS).filter_map(|step| way.point_at(length / 2.0 + step as f32 * STEP));
        way.narrow = points.filter(|&point| way.is_narrow(point)).collect();
        way
    }

    /// The nearest to the middle that have room, on the path or beside it. In a long corridor it is the middle after all.
    fn spots(&self, distance: f32) -> Option<[Vec3; 2]> {
        let half = distance.min(self.length) / 2.0;
        let middles = (0..=STEPS).flat_map(|step| [step, -step]).map(|step| self.length / 2.0 + step as f32 * STEP);
        let on_path = |middle: f32| Some([self.point_at(middle - half)?, self.point_at(middle + half)?]);
        let with_room = |(index, middle): (usize, f32)| {
            let directions = if index % STEPS_BETWEEN_SIDE_STEPS == 0 { 8 } else { 0 };
            let beside = (0..directions).filter_map(|eighths| self.beside(middle, eighths, distance));
            let spread_out = on_path(middle).filter(|_| self.length >= distance);
            spread_out.into_iter().chain(beside).find(|spots| self.has_room(spots))
        };
        let mut in_view = middles.clone().filter_map(on_path).filter(|&[a, b]| self.straight(a, b).is_some());
        let stays = on_path(self.length / 2.0).filter(|spots| self.has_room(spots));
        stays.or_else(|| middles.enumerate().find_map(with_room)).or_else(|| in_view.next())
    }

    /// Spots in one direction from a point of the path. Who gets there first takes the farther one.
    fn beside(&self, meters: f32, eighths: u32, distance: f32) -> Option<[Vec3; 2]> {
        let position = self.point_at(meters)?;
        let direction = Pose { position, yaw: eighths as f32 * FRAC_PI_4 }.forward();
        let near = self.straight(position, position + direction * CLEARANCE)?;
        let far = self.straight(position, position + direction * (CLEARANCE + distance))?;
        Some(if meters <= self.length / 2.0 { [far, near] } else { [near, far] })
    }

    fn has_room(&self, &[first, second]: &[Vec3; 2]) -> bool {
        let is_clear = |point: Vec3| {
            self.narrow.iter().all(|narrow| narrow.distance(point) > CLEARANCE)
                && self.view.doors.near(point, CLEARANCE).next().is_none()
                && !self.is_narrow(point)
        };
        [first, first.midpoint(second), second].into_iter().all(is_clear) && self.straight(first, second).is_some()
    }

    /// The end of a straight walk, if no wall stops it.
    fn straight(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        let ray = self.query.raycast(from, to).ok()??;
        ray.wall_normal.is_none().then_some(ray.end.position)
    }

    fn is_narrow(&self, point: Vec3) -> bool {
        let free = |way: Vec3| {
            self.query.raycast(point, point + way).ok().flatten().map_or(0.0, |ray| ray.end.position.distance(point))
        };
        let mut ways =
            (0..4).map(|eighths| Pose { position: point, yaw: eighths as f32 * FRAC_PI_4 }.forward() * 2.0 * NARROW);
        ways.any(|way| free(way) + free(-way) < NARROW)
    }

    /// The point at this many meters along the path. `None` beyond its ends, and on a link.
    fn point_at(&self, mut meters: f32) -> Option<Vec3> {
        if meters < 0.0 {
            return None;
        }
        for (index, (from, to)) in self.path.corners().zip(self.path.corners().skip(1)).enumerate() {
            if meters > from.distance(to) + 1e-3 {
                meters -= from.distance(to);
            } else if self.path.crossings().iter().any(|&(entered_at, _)| entered_at == index) {
                return None;
            } else {
                // A ray follows the floor, which a straight line between two corners does not on stairs.
                return Some(self.query.raycast(from, from.move_towards(to, meters)).ok()??.end.position);
            }
        }
        None
    }
}
