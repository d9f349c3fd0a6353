//! Tells whether the part of a navmesh that a path crosses has changed.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2, Vec3};
use prowl_base::math::ground;

use super::NavMesh;

impl NavMesh {
    /// The width of a tile, in meters. A navmesh that was not baked is one infinite tile.
    fn tile_side(&self) -> f32 {
        self.tiles().map_or(f32::INFINITY, |set| set.grid.cell_size * set.grid.tile_size as f32)
    }

    fn tile_at(&self, point: Vec2) -> [i32; 2] {
        (point / self.tile_side()).floor().as_ivec2().into()
    }

    /// For each tile, a hash of the polygons that it now has.
    pub(super) fn version_tiles(&self) -> Vec<([i32; 2], u64)> {
        let mut versions = BTreeMap::new();
        for polygon in self.polygons.iter() {
            let version: &mut u64 = versions.entry(self.tile_at(ground(polygon.bounds.center()))).or_default();
            *version = version.wrapping_add(polygon.generation.into());
        }
        versions.into_iter().collect()
    }

    /// A hash of the tiles that a line through these points crosses.
    pub(crate) fn version_along(&self, points: impl Iterator<Item = Vec3> + Clone) -> u64 {
        let mut sum = 0u64;
        for (from, to) in points.clone().map(ground).zip(points.skip(1).map(ground)) {
            // Split the line into pieces shorter than a tile. Their bounding boxes cover the line and little else.
            let pieces = (2.0 * from.distance(to) / self.tile_side()) as u32 + 1;
            for piece in 0..pieces {
                let [a, b] =
                    [piece, piece + 1].map(|end| IVec2::from(self.tile_at(from.lerp(to, end as f32 / pieces as f32))));
                for tile in
                    (a.x.min(b.x)..=a.x.max(b.x)).flat_map(|x| (a.y.min(b.y)..=a.y.max(b.y)).map(move |z| [x, z]))
                {
                    let found = self.tile_versions.binary_search_by_key(&tile, |(at, _)| *at);
                    sum = sum.wrapping_add(found.map_or(0, |place| self.tile_versions[place].1));
                }
            }
        }
        sum
    }

    /// The corners of each tile that has polygons, at the height of its lowest floor.
    #[doc(hidden)]
    pub fn tile_outlines(&self) -> impl Iterator<Item = [Vec3; 4]> + '_ {
        self.tiles().into_iter().flat_map(|set| {
            set.tiles.iter().filter_map(|tile| {
                let height = tile.floors.iter().map(|floor| floor.low).min()? as f32 * set.grid.cell_height;
                let corners = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y]
                    .map(|corner| (tile.at + corner).as_vec2() * self.tile_side());
                Some(corners.map(|corner| Vec3::new(corner.x, height, corner.y)))
            })
        })
    }
}
