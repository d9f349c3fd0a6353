//! Navmesh queries. All take `&self`, and can run on many threads at once.

mod closest;
mod cones;
mod escape;
mod estimate;
mod filter;
mod fine;
mod floor_cells;
mod frontier;
mod landmarks;
mod length;
mod level_search;
mod onlookers;
mod open_list;
mod patches;
mod path;
mod place;
mod planner;
mod polygon_ref;
mod random;
mod reach;
mod search;
mod shortcuts;
mod sightlines;
mod sliced;
mod straighten;
mod surroundings;
mod trace;
mod walk;
mod walking_range;
mod walls_near;
mod wave;
mod wavefront;
mod way_out;

use glam::{DVec2, Vec3};
use serde::{Deserialize, Serialize};

use super::NavMesh;
use super::mesh::{Edge, NONE, PolygonId, flat};
pub(crate) use escape::straight_away;
pub use filter::{AreaRule, Filter, Query};
pub(crate) use landmarks::LandmarkCache;
pub(crate) use length::length_through;
pub(crate) use level_search::{Ending, LevelSearch};
pub(crate) use onlookers::Onlooker;
pub(crate) use patches::Gate;
pub(crate) use path::Trip;
pub use path::{Crossing, Path, PathStatus};
pub(crate) use place::GoalPlace;
pub use polygon_ref::PolygonRef;
pub use reach::PathTest;
pub(crate) use sightlines::Sightlines;
pub use sliced::PathSearch;
pub use surroundings::{NearPolygon, Wall};
pub use trace::AreaCrossing;
pub use walk::Raycast;
pub(crate) use walls_near::NearWall;
pub(crate) use way_out::WayOut;

/// How far the ends of a path or a raycast may be snapped to the navmesh, in meters.
pub const DEFAULT_SNAP_RANGE: f32 = 2.0;

/// A query was given NaN or an infinite number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("A position or a distance is not a finite number.")]
pub struct NotFinite;

fn require_finite(points: &[Vec3], distance: f32) -> Result<(), NotFinite> {
    if distance.is_finite() && points.iter().all(|point| point.is_finite()) { Ok(()) } else { Err(NotFinite) }
}

/// A point on the navmesh together with its polygon, so that overlapping stories can be told apart.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[repr(C)]
pub struct Location {
    pub(crate) polygon: PolygonId,
    generation: u32,
    // It is last, or the compiler would load an integer along with it, on which arithmetic can be very slow.
    /// The point, at the height of the floor.
    pub position: Vec3,
}

impl Location {
    /// Whether the point is on the navmesh's coarse graph, and not on a loaded tile. It is then approximate, and is
    /// never [valid](NavMesh::is_valid).
    #[inline]
    pub fn is_coarse(&self) -> bool {
        self.polygon.index == NONE
    }

    pub(crate) fn coarse(position: Vec3) -> Self {
        Self { position, polygon: PolygonId { index: NONE, ..PolygonId::default() }, generation: 0 }
    }
}

/// The point of a segment that is nearest to `point`.
#[inline]
pub(crate) fn nearest_on_segment(from: DVec2, to: DVec2, point: DVec2) -> DVec2 {
    let side = to - from;
    from + side * ((point - from).dot(side) / side.length_squared()).clamp(0.0, 1.0)
}

/// Whether a point is certainly farther than `distance` from the line through two others. It needs no division.
#[inline]
fn is_far_from_line(from: DVec2, to: DVec2, point: DVec2, distance: f64) -> bool {
    let area = (to - from).perp_dot(point - from);
    area * area > (distance * distance + 1e-6) * from.distance_squared(to)
}

impl NavMesh {
    #[inline]
    pub(crate) fn location(&self, polygon: PolygonId, at: DVec2) -> Location {
        Location { position: self.with_height(polygon, at), polygon, generation: self.tile(polygon.tile).generation }
    }

    /// Whether a location is on this navmesh as it is now. A location stays valid until the polygons of its own tile
    /// change. Use [`closest_point`](Self::closest_point) to get a new one then.
    #[doc(alias = "isValidPolyRef")]
    #[inline]
    pub fn is_valid(&self, location: &Location) -> bool {
        let Some(tile) = self.tiles.get(location.polygon.tile) else { return false };
        tile.generation == location.generation && (location.polygon.index as usize) < tile.polygons.len()
    }

    /// The two ends of each side of a polygon, with the edge.
    #[inline]
    fn sides(&self, polygon: PolygonId) -> impl Iterator<Item = (DVec2, DVec2, &Edge)> + '_ {
        let tile = self.tile(polygon.tile);
        tile.ring(polygon.index).iter().map(|edge| (edge.at, tile.edges[edge.next as usize].at, edge))
    }

    /// Whether a point is in a polygon or on its boundary, as seen from above.
    #[inline]
    fn contains(&self, polygon: PolygonId, point: DVec2) -> bool {
        let ring = self.ring(polygon);
        let Some(mut from) = ring.last().map(|edge| edge.at) else { return false };
        for to in ring.iter().map(|edge| edge.at) {
            if (to - from).perp_dot(point - from) < 0.0 {
                return false;
            }
            from = to;
        }
        true
    }

    /// The point of a polygon that is nearest to `point`, as seen from above.
    fn clamp_into(&self, polygon: PolygonId, point: DVec2) -> DVec2 {
        let mut best = (f64::INFINITY, point);
        for (from, to, _) in self.sides(polygon).filter(|&(from, to, _)| (to - from).perp_dot(point - from) < 0.0) {
            let nearest = nearest_on_segment(from, to, point);
            if nearest.distance_squared(point) < best.0 {
                best = (nearest.distance_squared(point), nearest);
            }
        }
        best.1
    }

    /// A location moved slightly into its polygon, so that it is not on an edge or collinear with two vertices.
    fn strictly_inside(&self, location: &Location) -> DVec2 {
        let Location { polygon, position, .. } = *location;
        let at = flat(position);
        self.nudge_into(polygon, if self.contains(polygon, at) { at } else { self.clamp_into(polygon, at) })
    }

    fn nudge_into(&self, polygon: PolygonId, at: DVec2) -> DVec2 {
        // The weights are uneven, so that the nudge does not follow the symmetry of a blockout level.
        let mut pull = DVec2::ZERO;
        let mut weight = 1.0;
        let ring = self.ring(polygon);
        for edge in ring {
            pull += (edge.at - at) * weight;
            weight = 0.4 + (weight * 0.737);
        }
        at + pull * (1e-7 / ring.len() as f64)
    }
}
