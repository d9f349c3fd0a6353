//! Finds the nearest point on the navmesh.

use std::ops::Range;

use glam::Vec3;
use prowl_base::math::ground;

use super::{Location, NotFinite, Query, flat, require_finite};
use crate::NavMesh;
use crate::mesh::Polygon;

impl Query<'_> {
    /// Like [`NavMesh::closest_point`] with the snap range, but the point is not in a forbidden area.
    #[doc(alias("findNearestPoly", "snap"))]
    pub fn closest_point(&self, point: Vec3) -> Result<Option<Location>, NotFinite> {
        require_finite(&[point], self.range)?;
        let snapped = self.mesh.snap(point, self.range);
        if snapped.is_none_or(|snapped| !self.forbidden.has(self.mesh.polygon(snapped.polygon).area)) {
            return Ok(snapped);
        }
        let all = std::iter::once(0..self.mesh.polygons.len() as u32);
        Ok(self.mesh.closest_among(point, self.range, all, |polygon| !self.forbidden.has(polygon.area)))
    }
}

impl NavMesh {
    /// The nearest point on the navmesh, if any navmesh is within `range` meters. Walls and floors count: a point in
    /// the air gives the floor beneath it, even if a ledge is nearer, and a point beside a wall gives its own side.
    #[doc(alias("findNearestPoly", "snap", "SamplePosition"))]
    pub fn closest_point(&self, point: Vec3, range: f32) -> Result<Option<Location>, NotFinite> {
        require_finite(&[point], range)?;
        Ok(self.snap(point, range))
    }

    /// Whether the navmesh comes within `tolerance` meters of a point.
    pub fn is_on_mesh(&self, point: Vec3, tolerance: f32) -> Result<bool, NotFinite> {
        require_finite(&[point], tolerance)?;
        Ok(self.closest(point, tolerance).is_some())
    }

    /// Whether two locations are on the same island. This needs no search, and ignores off-mesh links and filters.
    pub fn are_connected(&self, a: &Location, b: &Location) -> bool {
        self.is_current(a) && self.is_current(b) && self.polygon(a.polygon).island == self.polygon(b.polygon).island
    }

    pub(crate) fn closest(&self, point: Vec3, range: f32) -> Option<Location> {
        self.closest_among(point, range, std::iter::once(0..self.polygons.len() as u32), |_| true)
    }

    /// `range` may be infinite. `candidates` must contain every polygon that `is_wanted` accepts.
    pub(super) fn closest_among(
        &self,
        point: Vec3,
        range: f32,
        candidates: impl Iterator<Item = Range<u32>> + Clone,
        is_wanted: impl Fn(&Polygon) -> bool,
    ) -> Option<Location> {
        let mut nearest =
            Nearest { mesh: self, point, best: None, limit: f64::from(range.max(0.0)) * f64::from(range) };

        // Widen the search until the best point so far is nearer than any unchecked polygon can be.
        let count: usize = candidates.clone().map(|some| some.len()).sum();
        let mut radius = 0.0;
        loop {
            let squares_across = 2.0 * radius / self.index.spacing();
            if squares_across * squares_across >= count as f32 {
                candidates.flatten().for_each(|id| nearest.consider(id, &is_wanted));
                return nearest.best;
            }
            self.index.near(ground(point), radius).for_each(|id| nearest.consider(id, &is_wanted));
            let needed = nearest.limit.sqrt() as f32;
            if needed <= radius {
                return nearest.best;
            }
            radius = needed.min((2.0 * radius).max(self.index.spacing()));
        }
    }
}

/// The nearest point of the polygons that have been considered so far.
struct Nearest<'a> {
    mesh: &'a NavMesh,
    point: Vec3,
    best: Option<Location>,
    /// The squared distance to `best`, or the squared range. In `f64`, so that it is finite for any finite point.
    limit: f64,
}

impl Nearest<'_> {
    #[inline(always)]
    fn consider(&mut self, id: u32, is_wanted: &impl Fn(&Polygon) -> bool) {
        let polygon = self.mesh.polygon(id);
        let in_bounds = self.point.clamp(polygon.bounds.min, polygon.bounds.max);
        if is_wanted(polygon) && self.distance_squared(in_bounds) <= self.limit {
            self.measure(id);
        }
    }

    #[inline(never)]
    fn measure(&mut self, id: u32) {
        let found = self.mesh.location(id, self.mesh.clamp_into(id, flat(self.point)));
        let distance = self.distance_squared(found.position);
        if distance < self.limit || (distance == self.limit && self.best.is_none()) {
            self.best = Some(found);
            self.limit = distance;
        }
    }

    #[inline]
    fn distance_squared(&self, other: Vec3) -> f64 {
        other.as_dvec3().distance_squared(self.point.as_dvec3())
    }
}
