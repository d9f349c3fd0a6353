//! The nearest point of the mesh.

use std::ops::Range;

use glam::Vec3;
use prowl_base::math::ground;

use super::{Location, NotFinite, Query, flat, require_finite};
use crate::NavMesh;
use crate::mesh::Polygon;

impl Query<'_> {
    /// The nearest point within the snapping range that is not in a forbidden area.
    pub fn closest_point(&self, point: Vec3) -> Result<Option<Location>, NotFinite> {
        require_finite(&[point], self.range)?;
        let all = std::iter::once(0..self.mesh.polygons.len() as u32);
        Ok(self.mesh.closest_among(point, self.range, all, |polygon| !self.forbidden.has(polygon.area)))
    }
}

impl NavMesh {
    /// The nearest point of the mesh within `range` metres. Height counts, so it is on the right storey.
    pub fn closest_point(&self, point: Vec3, range: f32) -> Result<Option<Location>, NotFinite> {
        require_finite(&[point], range)?;
        Ok(self.closest(point, range))
    }

    /// Whether the mesh comes within `tolerance` metres of a point.
    pub fn is_on_mesh(&self, point: Vec3, tolerance: f32) -> Result<bool, NotFinite> {
        Ok(self.closest_point(point, tolerance)?.is_some())
    }

    /// Whether two locations are on one island. Links and filters do not count, and this takes no search.
    pub fn are_connected(&self, a: &Location, b: &Location) -> bool {
        self.holds(a) && self.holds(b) && self.polygon(a.polygon).island == self.polygon(b.polygon).island
    }

    pub(crate) fn closest(&self, point: Vec3, range: f32) -> Option<Location> {
        self.closest_among(point, range, std::iter::once(0..self.polygons.len() as u32), |_| true)
    }

    /// `range` may be infinite. `candidates` holds every polygon that `is_wanted`.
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
                    (best, limit) = (Some(found), distance);
                }
            }
            limit
        };

        // Look ever wider, until the best so far is nearer than anything unseen could be.
        let count: usize = candidates.clone().map(|some| some.len()).sum();
        let (mut radius, mut needed) = (0.0, range);
        loop {
            let squares_across = 2.0 * radius / self.index.spacing();
            if squares_across * squares_across >= count as f32 {
                candidates.flatten().for_each(|id| _ = consider(id));
                return best;
            }
            needed =
                self.index.near(ground(point), radius).map(&mut consider).last().map_or(needed, |l| l.sqrt() as f32);
            if needed <= radius {
                return best;
            }
            radius = needed.min((2.0 * radius).max(self.index.spacing()));
        }
    }
}
