//! The polygons and walls around a point.

use glam::{DVec2, Vec3};
use prowl_base::math::from_ground;

use super::{Location, NotFinite, Query, flat, nearest_on_segment, require_finite};
use crate::NavMesh;
use crate::mesh::{EdgeId, PolygonId};

/// The search for the nearest wall starts within this many meters, and then doubles its radius.
const FIRST_RADIUS: f32 = 2.0;
/// The meters behind a wall at which to look for more floor.
const BEHIND_WALL: f32 = 0.01;

/// A straight piece of the navmesh's edge, or of the border of a forbidden area. It is the agent's radius away from
/// the level's wall.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wall {
    /// One end.
    pub start: Vec3,
    /// The other end.
    pub end: Vec3,
    /// The point of the wall that `distance` is measured to.
    pub nearest: Vec3,
    /// The unit normal, which points into the navmesh.
    pub normal: Vec3,
    /// The meters from the query's point, as seen from above.
    pub distance: f32,
}

/// A polygon that a query has found around a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NearPolygon {
    /// The point of the polygon that `distance` is measured to. [`Location::polygon`] gives the polygon.
    pub nearest: Location,
    /// The meters from the query's point, as seen from above.
    pub distance: f32,
}

impl NavMesh {
    pub(super) fn wall(&self, edge: EdgeId, nearest: DVec2, distance: f64) -> Wall {
        let polygon = self.polygon_of(edge);
        let [start, end] = self.ends(edge);
        Wall {
            start: self.with_height(polygon, start),
            end: self.with_height(polygon, end),
            nearest: self.with_height(polygon, nearest),
            normal: from_ground((end - start).perp().normalize_or_zero().as_vec2()),
            distance: distance as f32,
        }
    }

    /// Whether the floor goes on behind what looks like a wall, in a tile that is not loaded.
    pub(super) fn is_end_of_loaded_tiles(&self, wall: &Wall) -> bool {
        let behind = wall.start.midpoint(wall.end) - wall.normal * BEHIND_WALL;
        self.is_unloaded(behind) && self.coarse_snap(behind, 0.0).is_some()
    }
}

impl Query<'_> {
    /// Moves from a location toward a point, and slides along walls. It is meant for a short move, such as one frame
    /// of a player: the result is the nearest point to `to` that can be reached within the circle through both points.
    ///
    /// A location that is no longer valid is first snapped to the navmesh again. `None` if that fails.
    #[doc(alias = "moveAlongSurface")]
    pub fn move_along_surface(&self, from: &Location, to: Vec3) -> Result<Option<Location>, NotFinite> {
        require_finite(&[from.position, to], self.range)?;
        if self.mesh.is_unloaded(from.position) || self.mesh.is_unloaded(to) {
            return Ok(self.coarse_slide(from, to));
        }
        let start = if self.mesh.is_valid(from) { Some(*from) } else { self.mesh.snap(from.position, self.range) };
        let Some(start) = start else { return Ok(None) };
        let walk = self.mesh.walk(&start, flat(to), self.forbidden, |_, _| {});
        Ok(match walk.wall_normal {
            None => Some(walk.end),
            Some(_) if self.mesh.is_unloaded(walk.end.position.move_towards(to, BEHIND_WALL)) => {
                self.coarse_slide(&start, to)
            }
            Some(_) => Some(self.mesh.slide(&start, to, self.forbidden)),
        })
    }

    /// The nearest wall on a point's own story. `None` if there is none within `range` meters, or if the point is not
    /// near the navmesh.
    #[doc(alias("findDistanceToWall", "FindClosestEdge"))]
    pub fn nearest_wall(&self, point: Vec3, range: f32) -> Result<Option<Wall>, NotFinite> {
        require_finite(&[point], range)?;
        let Some(start) = self.start_at(point)? else { return Ok(None) };
        let mut radius = FIRST_RADIUS.min(range);
        loop {
            let nearest = self.walls_around(&start, radius).first().copied();
            if nearest.is_some() || radius >= range {
                return Ok(nearest);
            }
            radius = range.min(2.0 * radius);
        }
    }

    /// The polygons that touch a circle, and that can be reached from its center without leaving it. The nearest
    /// comes first. The list is empty if the center is not near the navmesh.
    #[doc(alias("findPolysAroundCircle", "findLocalNeighbourhood"))]
    pub fn polygons_in_circle(&self, center: Vec3, radius: f32) -> Result<Vec<NearPolygon>, NotFinite> {
        require_finite(&[], radius)?;
        let Some(start) = self.start_at(center)? else { return Ok(Vec::new()) };
        let center = flat(start.position);
        let describe = |&polygon: &PolygonId| {
            let nearest = self.mesh.clamp_into(polygon, center);
            NearPolygon { nearest: self.mesh.location(polygon, nearest), distance: nearest.distance(center) as f32 }
        };
        let mut found: Vec<NearPolygon> = self.flood_around(&start, radius, |all| all.iter().map(describe).collect());
        found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        Ok(found)
    }

    /// The walls of [`polygons_in_circle`](Self::polygons_in_circle) that touch the circle. The nearest comes first.
    #[doc(alias("getPolyWallSegments", "dtLocalBoundary"))]
    pub fn walls_in_circle(&self, center: Vec3, radius: f32) -> Result<Vec<Wall>, NotFinite> {
        require_finite(&[], radius)?;
        Ok(self.start_at(center)?.map(|start| self.walls_around(&start, radius)).unwrap_or_default())
    }

    pub(super) fn start_at(&self, point: Vec3) -> Result<Option<Location>, NotFinite> {
        require_finite(&[point], self.range)?;
        Ok(self.mesh.snap(point, self.range))
    }

    fn flood_around<T>(&self, start: &Location, radius: f32, read: impl FnOnce(&[PolygonId]) -> T) -> T {
        self.mesh.flood(start.polygon, flat(start.position), radius.max(0.0).into(), self.forbidden, read)
    }

    fn walls_around(&self, start: &Location, radius: f32) -> Vec<Wall> {
        let mesh = self.mesh;
        let center = flat(start.position);
        let mut walls = Vec::new();
        self.flood_around(start, radius, |polygons| {
            for edge in polygons.iter().flat_map(|&polygon| mesh.edge_ids(polygon)) {
                let [from, to] = mesh.ends(edge);
                let nearest = nearest_on_segment(from, to, center);
                let distance = nearest.distance(center);
                if mesh.edge(edge).open_twin(mesh, self.forbidden).is_none() && distance <= radius.into() {
                    walls.push(mesh.wall(edge, nearest, distance));
                }
            }
        });
        walls.retain(|wall| !mesh.is_end_of_loaded_tiles(wall));
        walls.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        walls
    }
}
