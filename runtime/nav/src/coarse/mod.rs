//! The coarse graph: a small model of the whole level, which stands in for the tiles that are not loaded.
//!
//! [`simplify`] turns each baked tile into a few convex cells that connect as its polygons do. [`stored`] packs them
//! for the file. A query looks at the level through a [`view`], in which a loaded tile has its own polygons, and any
//! other has its cells with the obstacles and areas cut in. [`search`] finds a route through that view, [`smooth`]
//! shortens it, and [`draft`] makes a path of it. [`sliced`] runs those three, and can stop after any amount of [`work`].
//!
//! Nothing is remembered between queries, so a result depends only on what the navmesh holds.

mod draft;
mod enclosure;
mod label;
mod links;
mod paths;
mod points;
mod portals;
mod records;
mod relief;
mod search;
mod shape;
mod simplify;
mod sliced;
mod smooth;
mod stored;
mod triangles;
mod view;
mod walk;
mod watch;
mod work;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec2, Vec3};

use crate::mesh::{NONE, Placed, TileRange};
use crate::{Link, LinkId, NavMesh, TilePosition};
pub(crate) use draft::{Draft, Refine};
use shape::{Beyond, Shape};
pub(crate) use simplify::simplify;
pub(crate) use sliced::CoarseSearch;
pub(crate) use stored::GraphWriter;

/// An agent's path is made exact for up to this many tile widths ahead.
const HORIZON: f32 = 8.0;
/// Tiles are listed in square blocks of this many tiles on each side.
const BLOCK_SIDE: i32 = 8;
const BLOCK_TILES: usize = (BLOCK_SIDE * BLOCK_SIDE) as usize;

/// The block of a tile, and the tile's index in that block.
fn block_of(position: TilePosition) -> (TilePosition, usize) {
    let at = IVec2::from(position);
    let inside = at.rem_euclid(IVec2::splat(BLOCK_SIDE));
    (at.div_euclid(IVec2::splat(BLOCK_SIDE)).into(), (inside.y * BLOCK_SIDE + inside.x) as usize)
}

pub(crate) struct CoarseGraph {
    shapes: Vec<Shape>,
    /// The index of each tile's shape, or [`NONE`].
    blocks: BTreeMap<TilePosition, [u32; BLOCK_TILES]>,
    range: Option<TileRange>,
    /// The links that the bake generated, each with the tile that carries it.
    links: Placed<LinkId, (TilePosition, Link)>,
    /// The graph as the file stores it.
    pub bytes: Vec<u8>,
}

impl std::fmt::Debug for CoarseGraph {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "CoarseGraph({} tiles)", self.shapes.len())
    }
}

impl CoarseGraph {
    fn shape_at(&self, position: TilePosition) -> Option<&Shape> {
        let (block, index) = block_of(position);
        self.shapes.get(self.blocks.get(&block)?[index] as usize)
    }

    pub fn has_tile(&self, position: TilePosition) -> bool {
        self.shape_at(position).is_some()
    }

    fn insert(&mut self, position: TilePosition, shape: Shape) {
        let (block, index) = block_of(position);
        self.blocks.entry(block).or_insert([NONE; BLOCK_TILES])[index] = self.shapes.len() as u32;
        self.shapes.push(shape);
        let alone = TileRange::of(position);
        self.range = Some(self.range.map_or(alone, |range| range.union(alone)));
    }
}

impl NavMesh {
    /// Whether the navmesh has a coarse graph of its whole level. Paths and agents then go on where tiles are not
    /// loaded. See [`with_coarse_graph`](Self::with_coarse_graph).
    pub fn has_coarse_graph(&self) -> bool {
        self.coarse.is_some()
    }

    /// Whether a point is in a tile that the level has, but that is not loaded. It is always false without a coarse
    /// graph.
    pub fn is_unloaded(&self, point: Vec3) -> bool {
        self.coarse.is_some() && self.stand_in_at(self.tile_position(point)).is_some()
    }

    /// The shape that stands in for a tile, if that tile is not loaded.
    fn stand_in_at(&self, position: TilePosition) -> Option<&Shape> {
        let graph = self.coarse.as_deref()?;
        if self.tiles.at(position).is_some() { None } else { graph.shape_at(position) }
    }

    /// The height of the coarse floor at feet that have just moved by `stride` meters, in a tile that is not loaded. `None`
    /// if the nearest floor is another story, as where a route along a bridge's edge touches a tile with only the ground.
    pub(crate) fn coarse_height(&self, feet: Vec3, stride: f32) -> Option<f32> {
        let shape = self.stand_in_at(self.tile_position(feet))?;
        let height = shape.nearest(feet, |_| true)?.position.y;
        if (height - feet.y).abs() <= shape.height_error() + stride { Some(height) } else { None }
    }

    /// Reads a graph for this navmesh's level. Returns false if the bytes are not valid.
    pub(crate) fn load_coarse_graph(&mut self, bytes: Vec<u8>) -> bool {
        let graph = if self.is_baked() { stored::read(bytes, self) } else { None };
        self.coarse = graph.map(Arc::new);
        // This forgets all that was derived from the navmesh without its graph.
        self.change(|_| {});
        self.coarse.is_some()
    }

    /// Takes the coarse graph of an earlier bake of this level, if the two have the same grid and area types. This
    /// navmesh must have no tiles yet.
    #[doc(hidden)]
    pub fn keep_coarse_graph_of(&mut self, earlier: &Self) {
        if self.info.grid == earlier.info.grid && self.area_types.declared() == earlier.area_types.declared() {
            self.coarse = earlier.coarse.clone();
            self.change(|_| {});
        }
    }

    /// It changes whenever the coarse graph does. `None` without one.
    #[doc(hidden)]
    pub fn coarse_graph_hash(&self) -> Option<u64> {
        self.coarse.as_ref().map(|graph| xxhash_rust::xxh3::xxh3_64(&graph.bytes))
    }

    /// The walls of the coarse graph, and its borders between area types.
    #[doc(hidden)]
    pub fn coarse_outlines(&self) -> Vec<[Vec3; 2]> {
        let mut lines = Vec::new();
        for shape in self.coarse.iter().flat_map(|graph| &graph.shapes) {
            for corner in &shape.corners {
                let area_of = |cell: u32| shape.cells[cell as usize].area;
                let is_outline = match corner.beyond {
                    Beyond::Wall => true,
                    Beyond::Seam(_) => false,
                    Beyond::Corner(twin) => area_of(corner.cell) > area_of(shape.corners[twin as usize].cell),
                };
                if is_outline {
                    lines.push([corner.at, shape.corners[corner.next as usize].at]);
                }
            }
        }
        lines
    }
}
