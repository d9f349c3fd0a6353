//! Lengths and slopes along the ground.

use glam::{DVec2, Vec2, Vec3};
use prowl_base::math::{from_ground, ground};

use super::{Location, flat};
use crate::NavMesh;
use crate::mesh::{Barriers, PolygonId};

/// The meters between the heights that a length is measured through. Closer samples would measure the steps of the
/// voxels, and the treads of a stair, instead of the slope.
const SAMPLE_SPACING: f64 = 0.5;
/// A slope is measured from this many meters behind a point to as many ahead, for the same reason.
const SLOPE_REACH: f32 = 0.4;

/// Adds up a length from points along the ground.
struct Odometer {
    total: f64,
    /// The horizontal meters since the last sample.
    run: f64,
    /// The height of the last sample.
    height: f32,
}

impl Odometer {
    fn sample(&mut self, height: f32) {
        self.total += DVec2::new(self.run, f64::from(height - self.height)).length();
        self.run = 0.0;
        self.height = height;
    }

    fn walk(&mut self, mesh: &NavMesh, from: &Location, to: &Location) {
        let start = flat(from.position);
        let length = start.distance(flat(to.position));
        let mut done = 0.0;
        if mesh.is_level_between(from, to) {
            if self.height != from.position.y {
                self.sample(from.position.y);
            }
            self.run += length;
            self.sample(to.position.y);
            return;
        }
        let mut here = *from;
        while done + SAMPLE_SPACING - self.run < length {
            done += SAMPLE_SPACING - self.run;
            let next = start.lerp(flat(to.position), done / length);
            here = mesh.slide(&here, from_ground(next.as_vec2()), Barriers::NONE);
            self.run = SAMPLE_SPACING;
            self.sample(here.position.y);
        }
        self.run += length - done;
    }
}

/// The length along the ground through these corners. `is_link` tells whether a link starts at a corner. A link is
/// measured in a straight line, and so is everything if there is no navmesh.
pub(crate) fn length_through(
    mesh: Option<&NavMesh>,
    corners: impl Iterator<Item = Location> + Clone,
    is_link: impl Fn(usize) -> bool,
) -> f32 {
    let Some(first) = corners.clone().next() else { return 0.0 };
    let mut odometer = Odometer { total: 0.0, run: 0.0, height: first.position.y };
    let mut last = first;
    for (index, to) in corners.skip(1).enumerate() {
        let walked = if is_link(index) || to.is_coarse() { None } else { mesh };
        match walked.and_then(|mesh| Some((mesh, mesh.refreshed(&last)?))) {
            Some((mesh, from)) => odometer.walk(mesh, &from, &to),
            None => {
                odometer.sample(last.position.y);
                odometer.run = flat(last.position).distance(flat(to.position));
                odometer.sample(to.position.y);
            }
        }
        last = to;
    }
    odometer.sample(last.position.y);
    odometer.total as f32
}

impl NavMesh {
    /// The same point on this navmesh, for a location that may be from an older version of it.
    pub(crate) fn refreshed(&self, location: &Location) -> Option<Location> {
        if self.is_valid(location) { Some(*location) } else { self.snap(location.position, 0.5) }
    }

    /// Whether a polygon is level all over.
    #[inline]
    pub(crate) fn is_level(&self, polygon: PolygonId) -> bool {
        let bounds = &self.polygon(polygon).bounds;
        bounds.min.y == bounds.max.y
    }

    fn is_level_between(&self, from: &Location, to: &Location) -> bool {
        let height = from.position.y;
        let mut is_level = height == to.position.y && self.is_level(from.polygon);
        if is_level {
            self.walk(from, flat(to.position), Barriers::NONE, |polygon, _| {
                is_level &= self.is_level(polygon) && self.polygon(polygon).bounds.min.y == height;
            });
        }
        is_level
    }

    /// The horizontal meters in one meter along the ground, at a location and in a direction of unit length.
    pub(crate) fn slope_cosine(&self, location: &Location, direction: Vec2) -> f32 {
        let offset = from_ground(direction * SLOPE_REACH);
        let probe = |offset: Vec3| self.slide(location, location.position + offset, Barriers::NONE).position;
        let chord = probe(offset) - probe(-offset);
        let run = ground(chord).length();
        if run < SLOPE_REACH / 2.0 { 1.0 } else { run / chord.length() }
    }
}
