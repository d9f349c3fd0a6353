//! Reads version 1 of the `.navmesh` file. Its types are frozen copies: never change them.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec2, U16Vec2, Vec3};
use serde::Deserialize;

use super::file::Index;
use super::{NavTile, TilePosition, tile as live};

#[derive(Deserialize)]
struct File {
    inputs: u64,
    cell_size: f32,
    cell_height: f32,
    tile_size: i32,
    step_in_cells: i32,
    agent_radius: f32,
    agent_height: f32,
    agent_step: f32,
    min_island: f32,
    tiles: Vec<Tile>,
    area_names: Vec<String>,
    links: Vec<Link>,
}

#[derive(Deserialize)]
struct Tile {
    at: [i32; 2],
    inputs: u64,
    polygons: Vec<Polygon>,
    corners: Vec<Corner>,
    floors: Vec<Floor>,
}

#[derive(Deserialize)]
struct Polygon {
    corners: u32,
    floor: u32,
    area: u8,
}

#[derive(Deserialize)]
struct Corner {
    cell: [u16; 2],
    side: Side,
}

#[derive(Deserialize)]
enum Side {
    Wall,
    Seam,
    Inner(u32),
}

#[derive(Deserialize)]
struct Floor {
    low: i32,
    high: i32,
    origin: [i32; 2],
    width: i32,
    grid: Vec<u16>,
}

#[derive(Deserialize)]
struct Link {
    name: String,
    kind: LinkKind,
    start: [f32; 3],
    end: [f32; 3],
    two_way: bool,
    cost: f32,
    enabled: bool,
}

#[derive(Deserialize)]
enum LinkKind {
    Jump,
    Drop,
    Ladder,
    Teleport,
}

/// Converts the body of a file to an index and the bytes of its tiles. The caller must still validate the result.
pub(super) fn read(body: &[u8]) -> Option<(Index, Vec<u8>)> {
    let file: File = postcard::from_bytes(body).ok()?;
    let info = live::BakeInfo {
        method: live::BakeMethod::WholeCells,
        inputs: file.inputs,
        tile_inputs: live::BakeInfo::sum_of_inputs(file.tiles.iter().map(|tile| tile.inputs)),
        grid: live::Grid {
            cell_size: file.cell_size,
            cell_height: file.cell_height,
            tile_size: file.tile_size,
            step: file.step_in_cells,
        },
        agent: live::AgentDimensions { radius: file.agent_radius, height: file.agent_height, step: file.agent_step },
        min_island: file.min_island,
    };
    let mut tiles = BTreeMap::<TilePosition, NavTile>::new();
    for tile in file.tiles {
        let tile = NavTile::new(Arc::new(convert_tile(tile)?.with_area_names(&file.area_names)?), &info);
        tiles.insert(tile.position(), tile);
    }
    // The generated links stay in the list, because saved games and recordings refer to links by their index.
    let links = file.links.into_iter().map(convert_link).collect();
    let mut index = Index { info, area_names: file.area_names, links, ..Index::default() };
    let bytes = index.add_tiles(tiles.values());
    Some((index, bytes))
}

fn convert_tile(tile: Tile) -> Option<live::Tile> {
    let polygon = |Polygon { corners, floor, area }| live::TilePolygon { corners, floor, area: super::Area(area) };
    let corner = |Corner { cell, side }| live::TileCorner {
        at: U16Vec2::from(cell).as_ivec2() * live::UNITS_PER_CELL,
        side: match side {
            Side::Wall => live::Side::Wall,
            Side::Seam => live::Side::Seam,
            Side::Inner(twin) => live::Side::Inner(twin),
        },
    };
    Some(live::Tile {
        at: IVec2::from(tile.at),
        inputs: tile.inputs,
        polygons: tile.polygons.into_iter().map(polygon).collect(),
        corners: tile.corners.into_iter().map(corner).collect(),
        area_names: Vec::new(),
        floors: tile.floors.into_iter().map(convert_floor).collect::<Option<_>>()?,
    })
}

/// The grid has one more than each cell's height above `low`, and 0 for a cell outside the layer.
fn convert_floor(Floor { low, high, origin, width, grid }: Floor) -> Option<super::Floor> {
    if low > high {
        return None;
    }
    if grid.is_empty() {
        return Some(super::Floor::flat(low));
    }
    let heights: Vec<f32> = grid.iter().map(|stored| stored.checked_sub(1).map_or(f32::NAN, f32::from)).collect();
    super::Floor::from_grid(origin.into(), width.try_into().ok()?, low, &heights)
}

fn convert_link(Link { name, kind, start, end, two_way, cost, enabled }: Link) -> crate::Link {
    let kind = match kind {
        LinkKind::Jump => crate::LinkKind::Jump,
        LinkKind::Drop => crate::LinkKind::Drop,
        LinkKind::Ladder => crate::LinkKind::Ladder,
        LinkKind::Teleport => crate::LinkKind::Teleport,
    };
    let [start, end] = [start, end].map(Vec3::from);
    crate::Link { name, kind, start, end, two_way, cost, enabled, ..Default::default() }
}
