//! A game's reference to one polygon.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Location;
use crate::NavMesh;
use crate::mesh::PolygonId;

/// Refers to one polygon of a navmesh. Like a [`Location`], it stays valid until the polygons of its own tile change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[doc(alias = "dtPolyRef")]
pub struct PolygonRef {
    id: PolygonId,
    generation: u32,
}

impl Location {
    /// The polygon that the location is in.
    pub fn polygon(&self) -> PolygonRef {
        PolygonRef { id: self.polygon, generation: self.generation }
    }
}

impl NavMesh {
    pub(super) fn polygon_ref(&self, id: PolygonId) -> PolygonRef {
        PolygonRef { id, generation: self.tile(id.tile).generation }
    }

    fn id_of(&self, PolygonRef { id, generation }: PolygonRef) -> Option<PolygonId> {
        if self.is_valid(&Location { position: Vec3::ZERO, polygon: id, generation }) { Some(id) } else { None }
    }

    /// The corners of a polygon, counter-clockwise from above. `None` if the reference is no longer valid.
    #[doc(alias = "getTileAndPolyByRef")]
    pub fn polygon_corners(&self, polygon: PolygonRef) -> Option<Vec<Vec3>> {
        let id = self.id_of(polygon)?;
        Some(self.ring(id).iter().rev().map(|edge| self.with_height(id, edge.at)).collect())
    }

    /// The polygons that share a side with a polygon. `None` if the reference is no longer valid.
    pub fn polygon_neighbors(&self, polygon: PolygonRef) -> Option<Vec<PolygonRef>> {
        let beyond = self.ring(self.id_of(polygon)?).iter().filter_map(|edge| edge.beyond());
        let mut neighbors = Vec::from_iter(beyond.map(|id| self.polygon_ref(id)));
        neighbors.sort_unstable();
        neighbors.dedup();
        Some(neighbors)
    }

    /// The point of a polygon that is nearest to a point as seen from above, at the height of the floor. `None` if the
    /// reference is no longer valid, or if the point is not finite.
    #[doc(alias("closestPointOnPoly", "getPolyHeight"))]
    pub fn closest_point_in(&self, polygon: PolygonRef, point: Vec3) -> Option<Location> {
        let id = self.id_of(polygon)?;
        if point.is_finite() { Some(self.location(id, self.clamp_into(id, super::flat(point)))) } else { None }
    }
}
