//! The triangles and lines of the navmesh overlay, in chunks of tiles. A chunk is made again only if a tile in it changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use prowl_nav::{NavMesh, RayCaster, Surface, TilePosition, Verdict};

/// Islands and sheets cycle through this many colors.
pub const NUMBERED_COLORS: u32 = 8;
/// Each chunk costs a few draw calls, so a large navmesh has larger chunks.
const MAX_CHUNKS: usize = 128;
const SMALLEST_CHUNK: i32 = 4;
/// Each side of a tile's outline follows the ground in this many lines.
const OUTLINE_STEPS: u32 = 4;
/// The coarse graph is drawn this many meters up, because its heights may be a little under the ground.
const COARSE_LIFT: f32 = 1.0;

/// What some triangles or lines stand for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OverlayCategory {
    Floor,
    Area(String),
    Numbered(u32),
    Verdict(Verdict),
    Voxel,
    Portal,
    Wall,
    Outline,
    Tile,
    LoadedTile,
    PendingTile,
    CoarseGraph,
}

#[derive(Default)]
pub struct OverlayShapes {
    /// The corners of triangles.
    pub faces: BTreeMap<OverlayCategory, Vec<Vec3>>,
    pub lines: BTreeMap<OverlayCategory, Vec<[Vec3; 2]>>,
}

impl OverlayShapes {
    pub fn add_face(&mut self, category: OverlayCategory, corners: &[Vec3]) {
        let fan = corners[1..].windows(2).flat_map(|side| [corners[0], side[0], side[1]]);
        self.faces.entry(category).or_default().extend(fan);
    }

    /// Colored by island, or else by area type.
    pub fn of_surface(surface: &Surface, mesh: &NavMesh, shows_islands: bool) -> Self {
        let mut shapes = Self::default();
        let at = |vertex: u32| surface.vertices[vertex as usize];
        for face in &surface.faces {
            let category = match face.area {
                _ if shows_islands => OverlayCategory::Numbered(face.island % NUMBERED_COLORS),
                Some(area) => OverlayCategory::Area(mesh.area_names()[area].clone()),
                None => OverlayCategory::Floor,
            };
            shapes.add_face(category, &face.corners.iter().copied().map(at).collect::<Vec<_>>());
        }
        for (category, lines) in [(OverlayCategory::Wall, &surface.walls), (OverlayCategory::Portal, &surface.portals)]
        {
            shapes.lines.insert(category, lines.iter().map(|ends| ends.map(at)).collect());
        }
        shapes
    }

    /// Outlines tiles on top of the geometry. Where there is none, there is no line.
    pub fn add_outlines(&mut self, category: OverlayCategory, tiles: &[TilePosition], width: f32, rays: &RayCaster) {
        let Some(bounds) = rays.geometry().bounds() else { return };
        let on_top = |at: Vec2| {
            let [above, below] = [bounds.max.y + 1.0, bounds.min.y - 1.0].map(|y| Vec3::new(at.x, y, at.y));
            rays.first_hit(above, below, |_| true).map(|hit| hit.position + Vec3::Y * 0.3)
        };
        // Outlines lie a little inside their tiles, so that those of two categories do not cover each other.
        let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y, Vec2::ZERO].map(|corner| corner * 0.96 + 0.02);
        let mut lines = Vec::new();
        for &tile in tiles {
            let origin = glam::IVec2::from(tile).as_vec2();
            for side in corners.windows(2) {
                let along = (0..=OUTLINE_STEPS).map(|step| side[0].lerp(side[1], step as f32 / OUTLINE_STEPS as f32));
                let points = Vec::from_iter(along.map(|offset| on_top((origin + offset) * width)));
                lines.extend(points.windows(2).filter_map(|ends| Some([ends[0]?, ends[1]?])));
            }
        }
        if !lines.is_empty() {
            self.lines.entry(category).or_default().extend(lines);
        }
    }
}

/// The chunks of the last navmesh, by a hash of their tiles.
#[derive(Default)]
pub struct OverlayChunks(BTreeMap<u64, Arc<OverlayShapes>>);

impl OverlayChunks {
    /// With `streamed`, each tile is outlined on top of that geometry.
    pub fn update(&mut self, mesh: &NavMesh, streamed: Option<&RayCaster>) -> Vec<Arc<OverlayShapes>> {
        let tiles = Vec::from_iter(mesh.tile_revisions());
        let mut side = SMALLEST_CHUNK;
        while tiles.len() > MAX_CHUNKS * (side * side) as usize {
            side *= 2;
        }
        let mut chunks = BTreeMap::<_, Vec<_>>::new();
        for (position, revision) in tiles {
            chunks
                .entry((position.z.div_euclid(side), position.x.div_euclid(side)))
                .or_default()
                .push((position, revision));
        }
        let mut earlier = std::mem::take(&mut self.0);
        for tiles in chunks.into_values() {
            let key = prowl_base::hash::of(&(&tiles, streamed.is_some()));
            let make = || {
                let positions = Vec::from_iter(tiles.iter().map(|&(position, _)| position));
                let mut shapes = OverlayShapes::of_surface(&mesh.surface_of_tiles(&positions), mesh, false);
                if let Some(rays) = streamed {
                    shapes.add_outlines(OverlayCategory::LoadedTile, &positions, mesh.tile_width(), rays);
                }
                Arc::new(shapes)
            };
            self.0.insert(key, earlier.remove(&key).unwrap_or_else(make));
        }
        if let Some(hash) = mesh.coarse_graph_hash() {
            let make = || {
                let lines = mesh.coarse_outlines().into_iter().map(|ends| ends.map(|end| end + Vec3::Y * COARSE_LIFT));
                let lines = BTreeMap::from([(OverlayCategory::CoarseGraph, lines.collect())]);
                Arc::new(OverlayShapes { lines, ..OverlayShapes::default() })
            };
            self.0.insert(hash, earlier.remove(&hash).unwrap_or_else(make));
        }
        self.0.values().cloned().collect()
    }
}
