//! Finds surfaces that would be floors if they did not face down.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::{BakeError, BakeProgress, BakeSettings};
use crate::geometry::PieceShape;
use crate::{Bounds, DEFAULT_SNAP_RANGE, Geometry, NavMesh, RayCaster};

/// How far a navmesh may be from the floor that it was baked on.
const HEIGHT_ERROR: f32 = 0.3;
/// A triangle is sampled about once per square meter, and at most this many times along a side.
const MAX_SAMPLES_PER_SIDE: u32 = 24;

/// One connected surface that a bake dropped only because it faces down.
pub struct DownwardFloor {
    pub piece: usize,
    /// A point on the surface.
    pub position: Vec3,
    /// In square meters.
    pub area: f32,
    bounds: Bounds,
}

impl NavMesh {
    /// Finds the floors that this navmesh lacks because they face down. Ceilings are not reported.
    ///
    /// This navmesh must have been baked from the geometry of `rays`. It is compared with a bake of `flipped`, which
    /// has the same triangles with every possible floor flipped to face up.
    #[doc(hidden)]
    pub fn downward_floors(
        &self,
        rays: &RayCaster,
        flipped: &Geometry,
        settings: &BakeSettings,
        progress: &BakeProgress,
    ) -> Result<Vec<DownwardFloor>, BakeError> {
        let mut triangles = Vec::new();
        for (piece, (own, other)) in rays.geometry().pieces.iter().zip(flipped.pieces.iter()).enumerate() {
            if let (PieceShape::Mesh(own), PieceShape::Mesh(other)) = (&own.shape, &other.shape) {
                let is_flipped = |&index: &usize| own.indices.get(index) != Some(&other.indices[index]);
                triangles
                    .extend((0..other.indices.len()).filter(is_flipped).map(|index| (piece, other.triangle(index))));
            }
        }
        if triangles.is_empty() {
            return Ok(Vec::new());
        }
        let flipped_mesh = self.rebake(flipped, settings, progress)?;
        let islands = flipped_mesh.number_islands();
        let island_at =
            |point| flipped_mesh.closest(point, HEIGHT_ERROR).map(|at| islands[&flipped_mesh.island_of(at.polygon)]);

        let surface = self.surface();
        let centers = surface.faces.iter().map(|face| {
            face.corners.iter().map(|&corner| surface.vertices[corner as usize]).sum::<Vec3>()
                / face.corners.len() as f32
        });
        let mut walked_islands: BTreeSet<u32> = centers.filter_map(island_at).collect();
        let island_near = |point| {
            flipped_mesh.closest(point, DEFAULT_SNAP_RANGE).map(|at| islands[&flipped_mesh.island_of(at.polygon)])
        };
        let links =
            flipped_mesh.links().filter_map(|(link, _)| Some([island_near(link.start)?, island_near(link.end)?]));
        let linked: Vec<_> = links.filter(|ends| ends.iter().any(|end| walked_islands.contains(end))).collect();
        walked_islands.extend(linked.into_iter().flatten());
        // A point with the back of a floor above it is underground, unless a path leads there.
        let top = flipped.bounds().map_or(0.0, |level| level.max.y) + 1.0;
        let is_buried = |point: Vec3| {
            let above = rays.first_hit(point + Vec3::Y * HEIGHT_ERROR, point.with_y(top), |_| true);
            above.is_some_and(|hit| hit.normal.y > 0.0)
        };

        let mut floors: BTreeMap<(usize, u32), DownwardFloor> = BTreeMap::new();
        for (piece, corners @ [a, b, c]) in triangles {
            let area = (b - a).cross(c - a).length() / 2.0;
            let bounds = Bounds::of_triangle(corners);
            let points = samples(corners, area);
            for &position in &points {
                let Some(island) = island_at(position) else { continue };
                let is_missing = self.closest(position, 1.5 * HEIGHT_ERROR).is_none();
                if is_missing && (walked_islands.contains(&island) || !is_buried(position)) {
                    let floor =
                        floors.entry((piece, island)).or_insert(DownwardFloor { piece, position, area: 0.0, bounds });
                    floor.area += area / points.len() as f32;
                    floor.bounds =
                        Bounds { min: floor.bounds.min.min(bounds.min), max: floor.bounds.max.max(bounds.max) };
                    if position.distance(floor.bounds.center()) < floor.position.distance(floor.bounds.center()) {
                        floor.position = position;
                    }
                }
            }
        }

        floors.retain(|(_, island), floor| walked_islands.contains(island) || !floor.is_ceiling(rays, settings));
        Ok(floors.into_values().collect())
    }
}

impl DownwardFloor {
    /// Whether the surface is a ceiling: it has a floor well below it, and rests on walls.
    fn is_ceiling(&self, rays: &RayCaster, settings: &BakeSettings) -> bool {
        let below = self.position - Vec3::Y * HEIGHT_ERROR;
        let lowest = rays.geometry().bounds().map_or(below.y, |level| level.min.y) - 1.0;
        let floor = rays.first_hit(below, below.with_y(lowest), |_| true);
        let has_floor = floor.is_some_and(|floor| self.position.y - floor.position.y >= settings.agent_height);

        let reach = self.bounds.size().length() + 1.0;
        let directions = (-1..=1).flat_map(|x| (-1..=1).map(move |z| Vec3::new(x as f32, 0.0, z as f32)));
        let walls = directions
            .filter(|direction| *direction != Vec3::ZERO)
            .filter_map(|direction| rays.first_hit(below, below + direction * reach, |_| true))
            .filter(|wall| wall.position.distance(wall.position.clamp(self.bounds.min, self.bounds.max)) < 1.0);
        has_floor && walls.count() >= 4
    }
}

/// Points spread evenly over a triangle.
fn samples([a, b, c]: [Vec3; 3], area: f32) -> Vec<Vec3> {
    let steps = ((2.0 * area).sqrt().ceil() as u32).clamp(1, MAX_SAMPLES_PER_SIDE);
    let share = |step: u32| (step as f32 + 1.0 / 3.0) / steps as f32;
    let rows = (0..steps).flat_map(|u| (0..steps - u).map(move |v| a + (b - a) * share(u) + (c - a) * share(v)));
    rows.collect()
}
