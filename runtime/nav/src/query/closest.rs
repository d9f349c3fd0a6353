//! Finds the nearest point on the navmesh.

use glam::Vec3;
use prowl_base::math::ground;

use super::{Location, NotFinite, Query, flat, require_finite};
use crate::mesh::{MeshTile, Polygon, PolygonId, Rectangle};
use crate::{Bounds, Filter, KeyRing, LinkKind, NavMesh, PathTest};

/// If no polygon is right at a point, the search goes on within this many meters, and then doubles its radius.
const FIRST_RADIUS: f32 = 1.0;

impl Query<'_> {
    /// Like [`NavMesh::closest_point`] with the snap range, but the point is not in a forbidden area.
    #[doc(alias("findNearestPoly", "snap"))]
    pub fn closest_point(&self, point: Vec3) -> Result<Option<Location>, NotFinite> {
        require_finite(&[point], self.range)?;
        if self.mesh.is_unloaded(point) {
            return Ok(self.coarse_closest(point));
        }
        let snapped = self.mesh.snap(point, self.range);
        if snapped.is_none_or(|snapped| !self.forbids(self.mesh.polygon(snapped.polygon).zone())) {
            return Ok(snapped);
        }
        Ok(self.mesh.closest_among(point, self.range, |_| true, |_, polygon| !self.forbids(polygon.zone())))
    }
}

impl NavMesh {
    /// The nearest point on the navmesh, if any navmesh is within `range` meters. Walls and floors count: a point in
    /// the air gives the floor beneath it, even if a ledge is nearer, and a point beside a wall gives its own side.
    ///
    /// Where the tile is [not loaded](Self::is_unloaded), the location is [coarse](Location::is_coarse).
    #[doc(alias("findNearestPoly", "snap", "SamplePosition"))]
    pub fn closest_point(&self, point: Vec3, range: f32) -> Result<Option<Location>, NotFinite> {
        require_finite(&[point], range)?;
        Ok(if self.is_unloaded(point) { self.coarse_snap(point, range) } else { self.snap(point, range) })
    }

    /// Whether the navmesh comes within `tolerance` meters of a point.
    pub fn is_on_mesh(&self, point: Vec3, tolerance: f32) -> Result<bool, NotFinite> {
        require_finite(&[point], tolerance)?;
        if self.is_unloaded(point) {
            return Ok(self.coarse_snap(point, tolerance).is_some());
        }
        Ok(self.closest(point, tolerance).is_some())
    }

    /// Whether two locations are on the same island. This ignores off-mesh links and filters. It is false if a location is
    /// neither [valid](Self::is_valid) nor [coarse](Location::is_coarse).
    ///
    /// It needs no search, unless the navmesh has a coarse graph and the loaded tiles do not connect the two.
    pub fn are_connected(&self, a: &Location, b: &Location) -> bool {
        if self.are_connected_in_tiles(a, b) {
            return true;
        }
        if !(self.has_coarse_graph() && [a, b].iter().all(|end| end.is_coarse() || self.is_valid(end))) {
            return false;
        }
        let on_foot = Filter { forbidden_links: LinkKind::ALL.to_vec(), ..Filter::default() };
        self.query(&on_foot).with_keys(KeyRing::MASTER).coarse_path_exists(a.position, b.position, PathTest::Exact)
    }

    pub(crate) fn are_connected_in_tiles(&self, a: &Location, b: &Location) -> bool {
        if !(self.is_valid(a) && self.is_valid(b)) {
            return false;
        }
        self.region_of(a.polygon) == self.region_of(b.polygon) || self.island_of(a.polygon) == self.island_of(b.polygon)
    }

    pub(crate) fn closest(&self, point: Vec3, range: f32) -> Option<Location> {
        self.closest_among(point, range, |_| true, |_, _| true)
    }

    /// `range` may be infinite. `may_have` must accept every tile that has a polygon that `is_wanted` accepts.
    pub(super) fn closest_among(
        &self,
        point: Vec3,
        range: f32,
        may_have: impl Fn(&MeshTile) -> bool,
        is_wanted: impl Fn(&MeshTile, &Polygon) -> bool,
    ) -> Option<Location> {
        let mut nearest =
            Nearest { mesh: self, point, best: None, limit: f64::from(range.max(0.0)) * f64::from(range) };

        // Widen the search until the best point so far is nearer than any unchecked polygon can be.
        let mut radius = 0.0;
        loop {
            let mut has_checked_all = true;
            for tile in self.tiles_near(ground(point), radius) {
                if !tile.bounds.is_some_and(|bounds| nearest.may_be_in(bounds)) || !may_have(tile) {
                    continue;
                }
                let squares_across = 2.0 * radius / tile.index.spacing();
                let consider = |index| nearest.consider(tile, index, &is_wanted);
                if squares_across * squares_across >= tile.polygons.len() as f32 {
                    (0..tile.polygons.len() as u32).for_each(consider);
                } else {
                    tile.index.near(ground(point), radius).for_each(consider);
                    has_checked_all &= tile.index.spacing().is_infinite();
                }
            }
            let needed = nearest.limit.sqrt() as f32;
            if needed <= radius
                || (has_checked_all && self.tile_range(Rectangle::around(&[point], radius)).contains(self.extent()))
            {
                return nearest.best;
            }
            radius = needed.min((2.0 * radius).max(FIRST_RADIUS));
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
    fn may_be_in(&self, bounds: Bounds) -> bool {
        self.distance_squared(self.point.clamp(bounds.min, bounds.max)) <= self.limit
    }

    #[inline(always)]
    fn consider(&mut self, tile: &MeshTile, index: u32, is_wanted: &impl Fn(&MeshTile, &Polygon) -> bool) {
        let polygon = &tile.polygons[index as usize];
        if self.may_be_in(polygon.bounds) && is_wanted(tile, polygon) {
            self.measure(tile.polygon_id(index));
        }
    }

    #[inline(never)]
    fn measure(&mut self, id: PolygonId) {
        let found = self.mesh.location(id, self.mesh.clamp_into(id, flat(self.point)));
        let distance = self.distance_squared(found.position);
        if distance < self.limit || (distance == self.limit && self.best.is_none_or(|best| id < best.polygon)) {
            self.best = Some(found);
            self.limit = distance;
        }
    }

    #[inline]
    fn distance_squared(&self, other: Vec3) -> f64 {
        other.as_dvec3().distance_squared(self.point.as_dvec3())
    }
}
