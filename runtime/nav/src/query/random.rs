//! Random points, uniform by area.

use glam::{DVec2, Vec3};
use prowl_base::math::Random;

use super::{Filter, Location, NotFinite, Query, flat, require_finite};
use crate::NavMesh;
use crate::mesh::AreaSet;

/// Only a sliver of mesh inside the radius can use up this many tries.
const TRIES: usize = 256;

impl Query<'_> {
    /// A point within `radius` of `centre` as seen from above, uniform by area, that can be walked to from `centre`
    /// without leaving that circle's polygons. `None` if `centre` is not near the mesh.
    pub fn random_point_near(
        &self,
        centre: Vec3,
        radius: f32,
        random: &mut Random,
    ) -> Result<Option<Location>, NotFinite> {
        require_finite(&[], radius)?;
        Ok(self
            .closest_point(centre)?
            .and_then(|start| self.mesh.point_around(start, centre, radius, self.forbidden, random)))
    }
}

impl NavMesh {
    /// A point anywhere on the mesh, uniform by area.
    pub fn random_point(&self, random: &mut Random) -> Option<Location> {
        let pick = f64::from(random.unit()) * self.area();
        let polygon = self.polygons.partition_point(|polygon| polygon.area_up_to <= pick);
        (polygon < self.polygons.len()).then(|| self.location(polygon as u32, self.point_in(polygon as u32, random)))
    }

    /// [`Query::random_point_near`] with no filter.
    pub fn random_point_near(
        &self,
        centre: Vec3,
        radius: f32,
        random: &mut Random,
    ) -> Result<Option<Location>, NotFinite> {
        self.query(&Filter::default()).random_point_near(centre, radius, random)
    }

    fn point_around(
        &self,
        start: Location,
        centre: Vec3,
        radius: f32,
        forbidden: AreaSet,
        random: &mut Random,
    ) -> Option<Location> {
        let (middle, radius) = (flat(centre), f64::from(radius));
        if flat(start.position).distance(middle) > radius {
            return None;
        }

        // Each polygon offers the smaller of two shapes that cover its part of the circle: itself, or the circle.
        // Picking by their areas and rejecting misses is uniform, and quick whichever is larger.
        let disc = std::f64::consts::PI * radius * radius;
        let offered = |polygon: u32| self.area_of(polygon).min(disc);
        Some(self.flood(start.polygon, middle, radius, forbidden, |polygons| {
            let total: f64 = polygons.iter().map(|&polygon| offered(polygon)).sum();
            let attempt = |_| {
                let polygon = pick_weighted(polygons.iter().map(|&p| (p, offered(p))), total, random)?;
                let at = if offered(polygon) < disc {
                    self.point_in(polygon, random)
                } else {
                    middle + flat(random.in_disc(radius as f32))
                };
                (at.distance(middle) <= radius && self.clamp_into(polygon, at) == at)
                    .then(|| self.location(polygon, at))
            };
            (0..TRIES).find_map(attempt).unwrap_or(start)
        }))
    }

    fn area_of(&self, polygon: u32) -> f64 {
        self.polygon(polygon).area_up_to - polygon.checked_sub(1).map_or(0.0, |before| self.polygon(before).area_up_to)
    }

    fn point_in(&self, polygon: u32, random: &mut Random) -> DVec2 {
        let ring = self.ring(polygon);
        let fan = ring[1..].windows(2).map(|side| [side[0].at - ring[0].at, side[1].at - ring[0].at]);
        let weighted = fan.map(|[b, c]| ([b, c], b.perp_dot(c) / 2.0));
        let [b, c] = pick_weighted(weighted, self.area_of(polygon), random).unwrap_or_default();
        let (u, v) = (f64::from(random.unit()), f64::from(random.unit()));
        ring[0].at + if u + v > 1.0 { b * (1.0 - u) + c * (1.0 - v) } else { b * u + c * v }
    }
}

fn pick_weighted<T>(mut items: impl Iterator<Item = (T, f64)>, total: f64, random: &mut Random) -> Option<T> {
    let mut left = f64::from(random.unit()) * total;
    items.find_map(|(item, weight)| {
        left -= weight;
        (left < 0.0).then_some(item)
    })
}
