//! Whether agents can get to a walkable floor, for **Why is this not walkable?**. The overlay's thread works it out.

use std::sync::Arc;

use glam::Vec3;
use prowl_nav::{CutOff, Filter, Geometry, NavMesh, NearMiss, PathTest};

use super::bake::Baked;

/// What the answer depends on, besides the navmesh.
#[derive(Clone, Default, PartialEq)]
pub struct ReachabilityInput {
    /// Where the level's entities start, which decides which floor is the main one.
    pub starts: Vec<Vec3>,
    pub filter: Filter,
    pub near_misses: Option<Arc<[NearMiss]>>,
}

/// Why no path leads from the main floor to a walkable floor.
pub enum Unreachable {
    InTheBake(CutOff),
    /// An obstacle blocks the way, or a link has been turned off in the run.
    Blocked,
    ForbiddenByFilter,
}

impl ReachabilityInput {
    /// `shown` is the baked navmesh with its obstacles carved out, and its links switched.
    pub fn check(&self, baked: &Baked, shown: &NavMesh, geometry: &Geometry, point: Vec3) -> Option<Unreachable> {
        let main = shown.main_floor(&self.starts)?;
        let has_path = |filter: &Filter| shown.query(filter).path_exists(main, point, PathTest::Exact) == Ok(true);
        if has_path(&self.filter) {
            return None;
        }
        if has_path(&Filter::default()) {
            return Some(Unreachable::ForbiddenByFilter);
        }
        let near_misses = self.near_misses.as_deref().unwrap_or_default();
        let cut_off = baked.mesh.cut_off(geometry, &baked.settings, near_misses, main, point);
        Some(cut_off.map_or(Unreachable::Blocked, Unreachable::InTheBake))
    }
}
