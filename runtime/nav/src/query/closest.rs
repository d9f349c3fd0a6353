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
        let mut best: Option<Location> = None;
        // In `f64`, so that the square of a distance to any finite point is finite too.
        let mut limit = f64::from(range.max(0.0)) * f64::from(range);
        let distance_squared = |other: Vec3| other.as_dvec3().distance_squared(point.as_dvec3());
        let mut consider = |id: u32| {
            let polygon = self.polygon(id);
            if is_wanted(polygon) && distance_squared(point.clamp(polygon.bounds.min, polygon.bounds.max)) <= limit {
                let found = self.location(id, self.clamp_into(id, flat(point)));
                let distance = distance_squared(found.position);
                if distance < limit || (distance == limit && best.is_none()) {
                    best = Some(found);
                    limit = distance;
                }
            }
            limit
        };

        // Widen the search until the best point so far is nearer than any unchecked polygon can be.
        let count: usize = candidates.clone().map(|some| some.len()).sum();
        let mut radius = 0.0;
        let mut needed = range;
        loop {
            let squares_across = 2.0 * radius / self.index.spacing();
            if squares_across * squares_across >= count as f32 {
                for id in candidates.flatten() {
                    consider(id);
                }
                return best;
            }
            let mut latest_limit = None;
            self.index.near(ground(point), radius).for_each(|id| latest_limit = Some(consider(id)));
            if let Some(limit) = latest_limit {
                needed = limit.sqrt() as f32;
            }
            if needed <= radius {
                return best;
            }
            radius = needed.min((2.0 * radius).max(self.index.spacing()));
        }
    }
}
