//! Sample points along a navmesh's boundary.

use glam::Vec3;
use prowl_base::math::from_ground;

use super::{EdgeId, NavMesh};

/// In meters. Shorter walls are the bevels of corners.
const SHORTEST_WALL: f64 = 0.5;

impl NavMesh {
    /// Every wall, tile by tile.
    pub(crate) fn wall_ids(&self) -> impl Iterator<Item = EdgeId> + '_ {
        self.polygon_ids().flat_map(|polygon| self.edge_ids(polygon)).filter(|&edge| self.edge(edge).is_wall())
    }

    /// Points just inside every wall, about `spacing` meters apart, each with the wall's outward unit normal.
    #[doc(hidden)]
    pub fn along_walls(&self, spacing: f32) -> impl Iterator<Item = (Vec3, Vec3)> + '_ {
        self.wall_ids().flat_map(move |wall| {
            let [start, end] = self.ends(wall);
            let side = end - start;
            let outward = -side.perp().normalize_or_zero();
            let count = if side.length() < SHORTEST_WALL { 0.0 } else { (side.length() / f64::from(spacing)).ceil() };
            (0..count as u32).map(move |step| {
                let at = start + side * (f64::from(step) + 0.5) / count - outward * 0.01;
                (self.location(self.polygon_of(wall), at).position, from_ground(outward.as_vec2()))
            })
        })
    }
}
