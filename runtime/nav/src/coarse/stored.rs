//! The coarse graph as a file stores it. A tile of level, open ground takes seven bytes.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec2, UVec2};
use serde::{Deserialize, Serialize};

use super::CoarseGraph;
use super::relief::Relief;
use super::shape::Shape;
use super::simplify::{Outline, OutlineCell, OutlineCorner};
use super::triangles::Vertex;
use crate::mesh::{Area, FaceCorner, Faces, Grid, NONE, Placed, Rectangle, Side, TileRange, UNITS_PER_CELL, is_convex};
use crate::{DEFAULT_SNAP_RANGE, Link, LinkId, NavMesh, TilePosition};

/// Heights are whole numbers of this many meters. Each is stored as its rise over the one before it.
const HEIGHT_STEP: f32 = 0.25;

#[derive(Default, Serialize, Deserialize)]
struct StoredGraph {
    rows: Vec<Row>,
    links: Vec<(TilePosition, Vec<Link>)>,
}

/// Tiles that follow each other along +X.
#[derive(Serialize, Deserialize)]
struct Row {
    first: TilePosition,
    tiles: Vec<StoredTile>,
}

#[derive(Serialize, Deserialize)]
enum StoredTile {
    /// One cell with no walls.
    Open {
        area: Area,
        rises: [i32; 4],
        relief: Vec<i32>,
    },
    Shaped {
        vertices: Vec<StoredVertex>,
        cells: Vec<StoredCell>,
        has_stories: bool,
    },
}

#[derive(Serialize, Deserialize)]
struct StoredVertex {
    at: UVec2,
    rise: i32,
}

#[derive(Serialize, Deserialize)]
struct StoredCell {
    area: Area,
    /// Twice the index of each vertex, plus 1 if a wall starts there.
    corners: Vec<u32>,
    relief: Vec<i32>,
}

fn tile_corners(grid: Grid) -> [IVec2; 4] {
    [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y].map(|corner| corner * grid.tile_size * UNITS_PER_CELL)
}

/// Collects simplified tiles. They take the least room if they come row by row.
#[derive(Default)]
pub(crate) struct GraphWriter {
    graph: StoredGraph,
    height: i32,
}

impl GraphWriter {
    pub fn add(&mut self, position: TilePosition, outline: &Outline, links: &[Link], grid: Grid) {
        let tile = self.pack(outline, grid);
        match self.graph.rows.last_mut() {
            Some(row) if row.first.offset(IVec2::X * row.tiles.len() as i32) == position => row.tiles.push(tile),
            _ => self.graph.rows.push(Row { first: position, tiles: vec![tile] }),
        }
        if !links.is_empty() {
            self.graph.links.push((position, links.to_vec()));
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        prowl_base::hash::bytes_of(&self.graph)
    }

    fn pack(&mut self, outline: &Outline, grid: Grid) -> StoredTile {
        let mut rise_to = |height: f32| {
            let height = (height / HEIGHT_STEP).round() as i32;
            height.wrapping_sub(std::mem::replace(&mut self.height, height))
        };
        if let [cell] = &outline.cells[..]
            && cell.corners.len() == 4
            && cell.corners.iter().all(|corner| !corner.is_wall)
            && let [Some(a), Some(b), Some(c), Some(d)] =
                tile_corners(grid).map(|at| outline.vertices.iter().find(|vertex| vertex.at == at))
        {
            let rises = [a, b, c, d].map(|vertex| rise_to(vertex.height));
            let relief = cell.relief.iter().copied().map(rise_to).collect();
            return StoredTile::Open { area: cell.area, rises, relief };
        }
        let vertices =
            outline.vertices.iter().map(|it| StoredVertex { at: it.at.as_uvec2(), rise: rise_to(it.height) });
        let vertices = vertices.collect();
        let cells = outline.cells.iter().map(|cell| StoredCell {
            area: cell.area,
            corners: cell.corners.iter().map(|corner| 2 * corner.vertex + u32::from(corner.is_wall)).collect(),
            relief: cell.relief.iter().copied().map(&mut rise_to).collect(),
        });
        StoredTile::Shaped { vertices, cells: cells.collect(), has_stories: outline.has_stories }
    }
}

/// `None` if the bytes are not a valid graph for the navmesh.
pub(super) fn read(bytes: Vec<u8>, mesh: &NavMesh) -> Option<CoarseGraph> {
    let stored: StoredGraph = postcard::from_bytes(&bytes).ok()?;
    let grid = mesh.info.grid;
    let mut graph =
        CoarseGraph { shapes: Vec::new(), blocks: BTreeMap::new(), range: None, links: Placed::default(), bytes };
    let mut height = 0;
    for row in stored.rows {
        for (tile, column) in row.tiles.into_iter().zip(0..) {
            let position = row.first.offset(IVec2::X * column);
            let outline = unpack(tile, grid, &mut height);
            if !(grid.reaches(position) && is_valid(&outline, grid, mesh.area_types.declared().len())) {
                return None;
            }
            graph.insert(position, outline.to_shape(position, grid));
        }
    }
    for (position, links) in stored.links {
        for link in links {
            if !(link.is_valid() && link.name.is_empty()) {
                return None;
            }
            let place = Rectangle::around(&[link.start, link.end], DEFAULT_SNAP_RANGE);
            graph.links.insert(LinkId::of(&link), (position, link), vec![place]);
        }
    }
    if graph.range.is_none_or(TileRange::is_within_limits) { Some(graph) } else { None }
}

fn unpack(tile: StoredTile, grid: Grid, height: &mut i32) -> Outline {
    let mut height_after = |rise: i32| {
        *height = height.wrapping_add(rise);
        *height as f32 * HEIGHT_STEP
    };
    let (vertices, cells, has_stories) = match tile {
        StoredTile::Open { area, rises, relief } => {
            let corners = tile_corners(grid).into_iter().zip(rises);
            let vertices = corners.map(|(at, rise)| StoredVertex { at: at.as_uvec2(), rise }).collect();
            (vertices, vec![StoredCell { area, corners: vec![0, 2, 4, 6], relief }], false)
        }
        StoredTile::Shaped { vertices, cells, has_stories } => (vertices, cells, has_stories),
    };
    let vertices =
        vertices.into_iter().map(|it| Vertex { at: it.at.as_ivec2(), height: height_after(it.rise) }).collect();
    let cells = cells.into_iter().map(|cell| OutlineCell {
        area: cell.area,
        corners: cell.corners.iter().map(|bits| OutlineCorner { vertex: bits / 2, is_wall: bits % 2 == 1 }).collect(),
        relief: cell.relief.into_iter().map(&mut height_after).collect(),
    });
    Outline { vertices, cells: cells.collect(), has_stories }
}

fn is_valid(outline: &Outline, grid: Grid, area_types: usize) -> bool {
    let size = IVec2::splat(grid.tile_size * UNITS_PER_CELL);
    let is_valid_cell = |OutlineCell { area, corners, .. }: &OutlineCell| {
        let at = |index: usize| outline.vertices[corners[index % corners.len()].vertex as usize].at;
        usize::from(area.0) <= area_types
            && corners.len() >= 3
            && corners.iter().all(|corner| (corner.vertex as usize) < outline.vertices.len())
            && (0..corners.len()).all(|index| is_convex(at(index), at(index + 1), at(index + 2)))
    };
    outline.vertices.iter().all(|vertex| vertex.at.clamp(IVec2::ZERO, size) == vertex.at)
        && outline.cells.iter().all(is_valid_cell)
}

impl Outline {
    pub(super) fn to_shape(&self, position: TilePosition, grid: Grid) -> Shape {
        let faces = to_faces(self, position, grid);
        let [min, max] = grid.tile_corners(position);
        let height_of = |_, corner: usize| faces.corners[corner].height;
        let mut shape = Shape::new(&faces, Rectangle { min, max }, self.has_stories, |area| area, height_of);
        for (index, cell) in self.cells.iter().enumerate() {
            shape.cells[index].relief = Relief::new(&shape, index as u32, &cell.relief).map(Arc::new);
        }
        shape
    }
}

/// Two open sides between the same vertices are twins. Any other open side on the tile's border is a seam.
fn to_faces(outline: &Outline, position: TilePosition, grid: Grid) -> Faces {
    let size = grid.tile_size * UNITS_PER_CELL;
    let mut faces = Faces::default();
    let mut unjoined = BTreeMap::new();
    for cell in &outline.cells {
        for (start, end) in prowl_base::math::sides_of(&cell.corners) {
            let [from, to] = [start, end].map(|corner| outline.vertices[corner.vertex as usize]);
            let is_on_border = (0..2).any(|axis| from.at[axis] == to.at[axis] && from.at[axis] % size == 0);
            let side = if is_on_border && !start.is_wall { Side::Seam } else { Side::Wall };
            let index = faces.corners.len() as u32;
            let at = grid.corner_position(position.into(), from.at);
            faces.corners.push(FaceCorner { at, height: from.height, side });
            if start.is_wall || is_on_border {
                continue;
            }
            if let Some(twin) = unjoined.remove(&[end.vertex, start.vertex]) {
                faces.join(index, twin);
            } else {
                unjoined.insert([start.vertex, end.vertex], index);
            }
        }
        faces.close_polygon(NONE, cell.area);
    }
    faces
}
