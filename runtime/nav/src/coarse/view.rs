//! The whole level as one query sees it: loaded tiles as they are, and the coarse graph everywhere else.
//!
//! A view reads tiles as the query comes to them, so it costs what the query visits.

use std::collections::BTreeMap;

use glam::{DVec2, IVec2, Vec3};

use super::links::LinkStep;
use super::shape::Shape;
use super::{BLOCK_SIDE, BLOCK_TILES, CoarseGraph, block_of, work};
use crate::mesh::{Carver, Marking, MeshTile, NONE, PolygonId, Rectangle, TileSide, Zone, flat};
use crate::{DEFAULT_SNAP_RANGE, Location, NavMesh, Query, TilePosition};

/// A point may be this many meters outside its cell, because it is only `f32`.
const ROUNDING: f32 = 1e-3;
/// The search for the nearest cell goes at most this many tiles from a point.
const WIDEST_SEARCH: f32 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct CellId {
    /// An index into the view's tiles.
    pub tile: u32,
    pub index: u32,
}

/// A point in a cell.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub cell: CellId,
    pub position: Vec3,
}

enum TileShape {
    /// An index into the graph's shapes.
    Stored(u32),
    Loaded(Box<Shape>),
    /// A stored shape with volumes cut in, or an empty one.
    Cut(Box<Shape>),
}

pub(super) struct ViewTile {
    shape: TileShape,
    pub position: TilePosition,
    /// The number of cells in the tiles before it.
    first_cell: u32,
    /// The links that start or end here. `None` until they are needed.
    pub links: Option<Vec<LinkStep>>,
    block: u32,
    /// By [`TileSide`], or [`NONE`] until it is needed.
    neighbors: [u32; 4],
}

struct Block {
    position: TilePosition,
    /// Indices into the graph's shapes, or [`NONE`].
    shapes: [u32; BLOCK_TILES],
    /// Indices into the view's tiles, or [`NONE`].
    tiles: [u32; BLOCK_TILES],
    /// A bit for each tile that a volume may touch, and for each that a link may start or end in.
    has_volumes: u64,
    has_links: u64,
}

/// What a view has read. A paused search keeps this, and borrows nothing.
#[derive(Default)]
pub(super) struct Reading {
    pub tiles: Vec<ViewTile>,
    pub cell_count: u32,
    /// The [`work`] of all that was done through the view.
    pub work: u64,
    blocks: Vec<Block>,
    block_at: BTreeMap<TilePosition, u32>,
}

pub(super) struct View<'a> {
    pub query: &'a Query<'a>,
    pub mesh: &'a NavMesh,
    pub read: Reading,
    graph: &'a CoarseGraph,
}

impl<'a> View<'a> {
    /// `None` if the navmesh has no coarse graph.
    pub fn new(query: &'a Query<'a>) -> Option<Self> {
        Self::resume(query, Reading::default())
    }

    /// The reading must be of the same query on the same navmesh.
    pub fn resume(query: &'a Query<'a>, read: Reading) -> Option<Self> {
        Some(Self { query, mesh: query.mesh, read, graph: query.mesh.coarse.as_deref()? })
    }

    #[inline]
    pub fn shape_of_tile(&self, tile: u32) -> &Shape {
        match &self.read.tiles[tile as usize].shape {
            TileShape::Stored(index) => &self.graph.shapes[*index as usize],
            TileShape::Loaded(shape) | TileShape::Cut(shape) => shape,
        }
    }

    #[inline]
    pub fn shape(&self, cell: CellId) -> &Shape {
        self.shape_of_tile(cell.tile)
    }

    /// The view numbers the cells from 0, in the order in which it reads their tiles.
    #[inline]
    pub fn number_of(&self, cell: CellId) -> usize {
        (self.read.tiles[cell.tile as usize].first_cell + cell.index) as usize
    }

    #[inline]
    pub fn zone(&self, cell: CellId) -> Zone {
        self.shape(cell).cells[cell.index as usize].zone()
    }

    #[inline]
    pub fn center(&self, cell: CellId) -> DVec2 {
        self.shape(cell).cells[cell.index as usize].center.as_dvec2()
    }

    /// The cost per meter.
    #[inline]
    pub fn rate(&self, cell: CellId) -> f64 {
        self.query.cost_in(self.zone(cell))
    }

    #[inline]
    pub fn allows_step(&self, from: CellId, to: CellId) -> bool {
        self.query.allows_step(self.zone(from), self.zone(to))
    }

    pub fn is_loaded(&self, cell: CellId) -> bool {
        matches!(self.read.tiles[cell.tile as usize].shape, TileShape::Loaded(_))
    }

    /// The location is coarse unless the cell is a polygon of a loaded tile.
    pub fn location(&self, cell: CellId, at: DVec2) -> Location {
        if !self.is_loaded(cell) {
            return Location::coarse(self.shape(cell).with_height(cell.index, at));
        }
        let tile = self.read.tiles[cell.tile as usize].position.into();
        self.mesh.location(PolygonId { tile, index: cell.index }, at)
    }

    /// Where a location is. One that is not valid is looked for within `range` meters.
    pub fn spot_of(&mut self, location: &Location, range: f32) -> Option<Spot> {
        if !self.mesh.is_valid(location) {
            return self.locate(location.position, range, |_| true);
        }
        let tile = self.tile_at(self.mesh.tile(location.polygon.tile).position);
        Some(Spot { cell: CellId { tile, index: location.polygon.index }, position: location.position })
    }

    /// The cell that best stands for a point, among those within `range` meters as seen from above.
    pub fn locate(&mut self, point: Vec3, range: f32, is_wanted: impl Fn(Zone) -> bool) -> Option<Spot> {
        let range = range.min(DEFAULT_SNAP_RANGE.max(WIDEST_SEARCH * self.mesh.tile_width())).max(ROUNDING);
        let own = self.mesh.tile_position(point);
        let reach = (range / self.mesh.tile_width()).ceil().min(16.0) as i32;
        let around = (-reach..=reach).flat_map(|z| (-reach..=reach).map(move |x| own.offset(IVec2::new(x, z))));
        let mut best = None;
        let mut least = f32::INFINITY;
        for position in [own].into_iter().chain(around.filter(|&position| position != own)) {
            let Rectangle { min, max } = self.mesh.tile_rectangle(position);
            if flat(point).clamp(min, max).distance(flat(point)) as f32 > range.min(least) {
                continue;
            }
            let tile = self.tile_at(position);
            let Some(nearest) = self.shape_of_tile(tile).nearest(point, &is_wanted) else { continue };
            if nearest.distance < least && flat(nearest.position).distance(flat(point)) as f32 <= range {
                least = nearest.distance;
                let cell = CellId { tile, index: nearest.cell };
                best = Some(Spot { cell, position: self.location(cell, flat(nearest.position)).position });
            }
        }
        best
    }

    #[inline]
    pub fn neighbor(&mut self, tile: u32, side: TileSide) -> u32 {
        let ViewTile { position, block, neighbors, .. } = self.read.tiles[tile as usize];
        if neighbors[side as usize] != NONE {
            return neighbors[side as usize];
        }
        let position = position.beside(side);
        let is_in_block = block_of(position).0 == self.read.blocks[block as usize].position;
        let neighbor = if is_in_block { self.tile_in(block, position) } else { self.tile_at(position) };
        self.read.tiles[tile as usize].neighbors[side as usize] = neighbor;
        self.read.tiles[neighbor as usize].neighbors[side.opposite() as usize] = tile;
        neighbor
    }

    /// A position with no tile gets an empty shape.
    pub fn tile_at(&mut self, position: TilePosition) -> u32 {
        let (at, _) = block_of(position);
        let block = self.read.block_at.get(&at).copied().unwrap_or_else(|| self.read_block(at));
        self.tile_in(block, position)
    }

    fn read_block(&mut self, position: TilePosition) -> u32 {
        let mesh = self.mesh;
        let first = IVec2::from(position) * BLOCK_SIDE;
        let last = first + (BLOCK_SIDE - 1);
        let place = Rectangle { min: mesh.tile_rectangle(first.into()).min, max: mesh.tile_rectangle(last.into()).max };
        let bits_under = |place: Rectangle| {
            let range = mesh.tile_range(place);
            let from = range.first.max(first);
            let to = range.last.min(last);
            let tiles = (from.y..=to.y).flat_map(|z| (from.x..=to.x).map(move |x| TilePosition { x, z }));
            tiles.fold(0u64, |bits, tile| bits | 1 << block_of(tile).1)
        };
        let link_ends = mesh.links_of_level(place).flat_map(|it| [it.link.start, it.link.end]);
        self.read.blocks.push(Block {
            position,
            shapes: self.graph.blocks.get(&position).copied().unwrap_or([NONE; BLOCK_TILES]),
            tiles: [NONE; BLOCK_TILES],
            has_volumes: mesh.volumes_touching(place).fold(0, |bits, it| bits | bits_under(it.cutter.rectangle())),
            has_links: link_ends.fold(0, |bits, end| bits | bits_under(Rectangle::around(&[end], DEFAULT_SNAP_RANGE))),
        });
        let index = self.read.blocks.len() as u32 - 1;
        self.read.block_at.insert(position, index);
        self.read.work += work::BLOCK;
        index
    }

    fn tile_in(&mut self, block: u32, position: TilePosition) -> u32 {
        let (_, index) = block_of(position);
        let Block { ref shapes, ref tiles, has_volumes, has_links, .. } = self.read.blocks[block as usize];
        if tiles[index] != NONE {
            return tiles[index];
        }
        let stored = shapes[index];
        let shape = match (self.mesh.tiles.at(position), self.graph.shapes.get(stored as usize)) {
            (Some(tile), _) => {
                let shape = self.shape_of_loaded(tile);
                self.read.work += work::LOADED_CORNER * shape.corners.len() as u64;
                TileShape::Loaded(Box::new(shape))
            }
            (None, Some(shape)) if has_volumes >> index & 1 == 1 => {
                let shape = self.with_volumes(shape, position);
                self.read.work += work::CUT_CORNER * shape.corners.len() as u64;
                TileShape::Cut(Box::new(shape))
            }
            (None, Some(_)) => TileShape::Stored(stored),
            (None, None) => TileShape::Cut(Box::default()),
        };
        let links = if has_links >> index & 1 == 1 { None } else { Some(Vec::new()) };
        let first_cell = self.read.cell_count;
        let tile = self.read.tiles.len() as u32;
        self.read.tiles.push(ViewTile { shape, position, first_cell, links, block, neighbors: [NONE; 4] });
        self.read.cell_count += self.shape_of_tile(tile).cells.len() as u32;
        self.read.work += work::TILE;
        self.read.blocks[block as usize].tiles[index] = tile;
        tile
    }

    fn shape_of_loaded(&self, tile: &MeshTile) -> Shape {
        let faces = &*tile.source.carved;
        let height_of = |polygon, corner: usize| tile.height_at(polygon, faces.corners[corner].at, self.mesh.info.grid);
        let areas = self.mesh.area_types.numbers_for(&faces.area_names);
        Shape::new(faces, self.mesh.tile_rectangle(tile.position), true, |area| areas[usize::from(area.0)], height_of)
    }

    fn with_volumes(&self, shape: &Shape, position: TilePosition) -> Shape {
        let tile = self.mesh.tile_rectangle(position);
        let whole = shape.to_faces(self.mesh.area_types.declared());
        let mut carver = Carver::new(&whole, None, self.mesh.info.grid);
        for volume in self.mesh.volumes_touching(tile) {
            // The carver knows only the heights of the corners, so the volume moves by what a relief adds to them.
            let Rectangle { min, max } = volume.cutter.rectangle();
            let [min, max] = [min, max].map(|corner| corner.clamp(tile.min, tile.max));
            let mut down = 0.0f32;
            let mut up = 0.0f32;
            for (_, cell) in shape.cells.iter().zip(0..).filter(|(cell, _)| cell.relief.is_some()) {
                for at in [min, max, min.with_x(max.x), max.with_x(min.x), min.midpoint(max)] {
                    let at = shape.clamp_into(cell, at);
                    if at.clamp(min, max).distance(at) < 1.0 {
                        let rise = shape.with_height(cell, at).y
                            - whole.height_at(cell as usize, at, None, self.mesh.info.grid);
                        down = down.max(rise);
                        up = up.max(-rise);
                    }
                }
            }
            // An obstacle reaches down by the agent's height already. A raised gate must not reach the floor.
            if matches!(volume.marking, Marking::Area(_)) {
                down += shape.height_error();
            }
            carver.cut(&volume.cutter.taller(down, up + shape.height_error()), volume.marking);
        }
        let Some(faces) = carver.finish() else { return shape.clone() };
        let height_of = |_, corner: usize| faces.corners[corner].height;
        let areas = self.mesh.area_types.numbers_for(&faces.area_names);
        let mut cut = Shape::new(&faces, tile, shape.has_stories, |area| areas[usize::from(area.0)], height_of);
        for (cell, polygon) in cut.cells.iter_mut().zip(&faces.polygons) {
            cell.relief = shape.cells[polygon.floor as usize].relief.clone();
        }
        cut
    }
}
