//! What stands where the navmesh has no floor. The polygons alone cannot tell a wall from a crate or a pit.

use std::sync::{Arc, OnceLock};

use glam::Vec3;

use super::{NavMesh, Rectangle};
use crate::geometry::DEFAULT_IGNORE_TAG;
use crate::{Motion, RayCaster, RayHit, Volume};

/// The farthest side of a solid that is looked for from a point inside it, in meters.
const LARGEST_SOLID: f32 = 30.0;
/// A ray that goes on from a surface starts this many meters beyond it.
const SURFACE_GAP: f32 = 0.01;

/// The level's geometry, if the navmesh knows it.
#[derive(Clone, Default)]
pub(crate) struct LevelGeometry(pub Option<Arc<RayCaster>>);

impl std::fmt::Debug for LevelGeometry {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("LevelGeometry")
    }
}

impl RayCaster {
    /// The first surface on a line that an agent could not pass. Glass counts, and what a bake skips does not.
    #[doc(hidden)]
    pub fn first_solid_hit(&self, from: Vec3, to: Vec3) -> Option<RayHit> {
        self.geometry().first_hit(from, to, |part| {
            let traits = &part.traits;
            traits.motion.unwrap_or_default() == Motion::Static && !traits.has_tag(DEFAULT_IGNORE_TAG)
        })
    }
}

impl NavMesh {
    fn first_hit(&self, from: Vec3, to: Vec3) -> Option<RayHit> {
        self.level_geometry()?.first_solid_hit(from, to)
    }

    /// Whether no geometry is on a line.
    pub(crate) fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        from == to || self.first_hit(from, to).is_none()
    }

    /// Whether a wall, an obstacle or a shut door is between a point and a target. A solid that holds the target does not count,
    /// so an agent can walk up to a statue.
    pub(crate) fn has_solid_between(&self, from: Vec3, target: Vec3) -> bool {
        let blocks = |obstacle: &Volume| obstacle.bars(from, target, 0.0) && !obstacle.bars(target, target, 0.0);
        if self.obstacles_near(Rectangle::around(&[from, target], 0.0)).any(blocks)
            || self.has_shut_door_between(from, target)
        {
            return true;
        }
        let Some(outward) = (from - target).try_normalize() else { return false };
        let Some(hit) = self.first_hit(target, from) else { return false };
        let is_inside_solid = hit.normal.dot(outward) > 0.0
            && self
                .first_hit(target, target - outward * LARGEST_SOLID)
                .is_some_and(|behind| behind.normal.dot(outward) < 0.0);
        !is_inside_solid || !self.is_clear(hit.position + outward * SURFACE_GAP, from)
    }

    /// A copy of this navmesh that knows the level's geometry. The copy shares the polygons, so it is cheap.
    ///
    /// For a point that is off the navmesh, queries and agents then test for walls and floors with rays. Without
    /// the geometry, they judge from the polygons alone. A `Stage` does this for each of its navmeshes.
    pub fn with_geometry(&self, geometry: Arc<RayCaster>) -> Self {
        let mut mesh = self.clone();
        mesh.geometry = LevelGeometry(Some(geometry));
        mesh.derived = Arc::default();
        mesh.shared = OnceLock::new();
        mesh
    }
}
