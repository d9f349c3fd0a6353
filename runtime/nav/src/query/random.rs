//! Random points on the navmesh, uniformly distributed by area.

use glam::{DVec2, Vec3};
use prowl_base::math::Random;

use super::{Filter, Location, NotFinite, Query, flat, require_finite};
use crate::NavMesh;
use crate::mesh::{Barriers, PolygonId};

/// The limit for rejection sampling. It is reached only if just a sliver of the sampled floor is wanted.
const TRIES: usize = 256;

impl Query<'_> {
    /// A random point on the navmesh that is not in a forbidden area, uniformly distributed by area.
    #[doc(alias = "findRandomPoint")]
    pub fn random_point(&self, random: &mut Random) -> Option<Location> {
        let mesh = self.mesh;
        let is_allowed = |polygon: PolygonId| !self.forbids(mesh.polygon(polygon).zone());
        for _ in 0..TRIES {
            let point = mesh.random_point(random)?;
            if is_allowed(point.polygon) {
                return Some(point);
            }
        }
        // Nearly all of the floor is forbidden.
        let allowed = mesh.polygon_ids().filter(|&id| is_allowed(id)).map(|id| (id, mesh.area_of(id)));
        let polygon = pick_weighted(allowed.clone(), allowed.map(|(_, area)| area).sum(), random)?;
        Some(mesh.location(polygon, mesh.point_in(polygon, random)))
    }

    /// A random point within `radius` of `center` as seen from above, uniformly distributed by area. The point can
    /// be reached from `center` through polygons that touch the circle. `None` if `center` is not near the navmesh.
    #[doc(alias = "findRandomPointAroundCircle")]
    pub fn random_point_near(
        &self,
        center: Vec3,
        radius: f32,
        random: &mut Random,
    ) -> Result<Option<Location>, NotFinite> {
        require_finite(&[], radius)?;
        let Some(start) = self.closest_point(center)? else { return Ok(None) };
        if start.is_coarse() {
            return Ok(self.coarse_point_around(start, center, radius, random));
        }
        Ok(self.mesh.point_around(start, center, radius, self.forbidden, random))
    }
}

impl NavMesh {
    /// A random point anywhere on the navmesh, uniformly distributed by area.
    #[doc(alias = "findRandomPoint")]
    pub fn random_point(&self, random: &mut Random) -> Option<Location> {
        // The sums of areas are rounded, so a pick very near the end can find nothing.
        let pick = f64::from(random.unit()) * self.area();
        let (tile, pick) = self.tiles.tile_at_area(pick).or_else(|| self.tiles.tile_at_area(0.0))?;
        let polygon = tile.polygon_id(tile.polygons.partition_point(|polygon| polygon.area_up_to <= pick) as u32);
        Some(self.location(polygon, self.point_in(polygon, random)))
    }

    /// [`Query::random_point_near`] with no filter.
    pub fn random_point_near(
        &self,
        center: Vec3,
        radius: f32,
        random: &mut Random,
    ) -> Result<Option<Location>, NotFinite> {
        self.query(&Filter::default()).random_point_near(center, radius, random)
    }

    fn point_around(
        &self,
        start: Location,
        center: Vec3,
        radius: f32,
        forbidden: Barriers,
        random: &mut Random,
    ) -> Option<Location> {
        let middle = flat(center);
        let radius = f64::from(radius);
        if flat(start.position).distance(middle) > radius {
            return None;
        }

        // For each polygon, sample the smaller of two shapes that cover its part of the circle: the polygon or the
        // circle. Choosing by their areas and rejecting misses is uniform, and is fast whichever shape is larger.
        let disc = std::f64::consts::PI * radius * radius;
        let offered = |polygon: PolygonId| self.area_of(polygon).min(disc);
        Some(self.flood(start.polygon, middle, radius, forbidden, |polygons| {
            let total: f64 = polygons.iter().map(|&polygon| offered(polygon)).sum();
            let attempt = |_| {
                let polygon = pick_weighted(polygons.iter().map(|&p| (p, offered(p))), total, random)?;
                let at = if offered(polygon) < disc {
                    self.point_in(polygon, random)
                } else {
                    middle + flat(random.in_disc(radius as f32))
                };
                let is_inside = at.distance(middle) <= radius && self.clamp_into(polygon, at) == at;
                if is_inside { Some(self.location(polygon, at)) } else { None }
            };
            (0..TRIES).find_map(attempt).unwrap_or(start)
        }))
    }

    pub(crate) fn area_of(&self, polygon: PolygonId) -> f64 {
        let area_up_to = |index: u32| self.tile(polygon.tile).polygons[index as usize].area_up_to;
        area_up_to(polygon.index) - polygon.index.checked_sub(1).map_or(0.0, area_up_to)
    }

    fn point_in(&self, polygon: PolygonId, random: &mut Random) -> DVec2 {
        let ring = self.ring(polygon);
        let fan = ring[1..].windows(2).map(|side| [side[0].at - ring[0].at, side[1].at - ring[0].at]);
        let weighted = fan.map(|[b, c]| ([b, c], b.perp_dot(c) / 2.0));
        let [b, c] = pick_weighted(weighted, self.area_of(polygon), random).unwrap_or_default();
        let u = f64::from(random.unit());
        let v = f64::from(random.unit());
        ring[0].at + if u + v > 1.0 { b * (1.0 - u) + c * (1.0 - v) } else { b * u + c * v }
    }
}

fn pick_weighted<T>(items: impl Iterator<Item = (T, f64)>, total: f64, random: &mut Random) -> Option<T> {
    let mut left = f64::from(random.unit()) * total;
    for (item, weight) in items {
        left -= weight;
        if left < 0.0 {
            return Some(item);
        }
    }
    None
}
