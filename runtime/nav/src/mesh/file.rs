//! The `.navmesh` file: a signature, a format version, a checksum, the tiles, the area types and the links.

use glam::IVec2;
use prowl_base::file_header::{FileHeader, HeaderError};

use super::tile::{Side, Tile, TileSet, UNITS_PER_CELL, is_convex};
use super::{MAX_AREAS, NavMesh, format1};
use crate::Link;

const VERSION: u32 = 2;
const HEADER: FileHeader = FileHeader { signature: b"PROWLNAV", version: VERSION };

/// Why a `.navmesh` file cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NavMeshError {
    /// The file is not a navmesh.
    #[error("This is not a Prowl navmesh. Make one with `prowl bake`.")]
    NotANavMesh,
    /// The file has this format version, which is newer than this release reads.
    #[error(
        "This navmesh has format version {0}, but this Prowl reads version {VERSION}. Update Prowl, or bake again."
    )]
    Newer(u32),
    /// The file is truncated or corrupt.
    #[error("This navmesh is cut short or corrupt. Bake it again.")]
    Damaged,
}

impl NavMesh {
    /// The contents of a `.navmesh` file, or `None` for a navmesh that was made from polygons instead of baked.
    /// Carved obstacles are not saved.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        let links: Vec<&Link> = self.links().map(|(link, _)| link).collect();
        Some(HEADER.around(&prowl_base::hash::bytes_of(&(self.tiles()?, &self.area_names, links))))
    }

    /// Reads and checks the contents of a `.navmesh` file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, NavMeshError> {
        let (version, body) = HEADER.open(bytes).map_err(|error| match error {
            HeaderError::Foreign => NavMeshError::NotANavMesh,
            HeaderError::Newer(version) => NavMeshError::Newer(version),
            HeaderError::Damaged => NavMeshError::Damaged,
        })?;
        let contents = if version == 1 { format1::read(body) } else { postcard::from_bytes::<Contents>(body).ok() };
        let (tiles, area_names, links) = contents.filter(is_valid).ok_or(NavMeshError::Damaged)?;
        let mut mesh = Self { area_names, ..Self::from_tiles(tiles) };
        mesh.attach_links(links);
        Ok(mesh)
    }
}

pub(super) type Contents = (TileSet, Vec<String>, Vec<Link>);

/// Checks every invariant that queries rely on.
fn is_valid((set, area_names, links): &Contents) -> bool {
    let grid = set.grid;
    [grid.cell_size, grid.cell_height].iter().all(|size| (0.001..=1000.0).contains(size))
        && [set.agent.radius, set.agent.height, set.agent.step].iter().all(|size| (0.0..=1000.0).contains(size))
        && area_names.len() < MAX_AREAS
        && area_names.is_sorted()
        && links.iter().all(Link::is_valid)
        && set
            .tiles
            .iter()
            .flat_map(|tile| &tile.polygons)
            .all(|polygon| usize::from(polygon.area.0) <= area_names.len())
        && (8..=1024).contains(&grid.tile_size)
        && set.tiles.iter().all(|tile| is_valid_tile(tile, grid.tile_size))
}

fn is_valid_tile(tile: &Tile, size: i32) -> bool {
    let reach = (1 << 24) / size;
    let in_range = tile.at.cmpge(IVec2::splat(-reach)).all()
        && tile.at.cmple(IVec2::splat(reach)).all()
        && tile.floors.iter().all(|floor| floor.is_valid())
        && tile
            .corners
            .iter()
            .all(|corner| corner.at.min_element() >= 0 && corner.at.max_element() <= size * UNITS_PER_CELL)
        && tile.polygons.iter().all(|polygon| polygon.corners >= 3 && (polygon.floor as usize) < tile.floors.len())
        && tile.polygons.iter().map(|polygon| u64::from(polygon.corners)).sum::<u64>() == tile.corners.len() as u64;
    if !in_range {
        return false;
    }

    let next: Vec<usize> = tile.rings().flat_map(|(_, ring)| (ring.start + 1..ring.end).chain([ring.start])).collect();
    let at = |corner: usize| tile.corners[corner].at;
    (0..tile.corners.len()).all(|corner| {
        let side = at(next[corner]) - at(corner);
        is_convex(at(corner), at(next[corner]), at(next[next[corner]]))
            && match tile.corners[corner].side {
                Side::Wall => true,
                Side::Seam => side.x == 0 || side.y == 0,
                Side::Inner(twin) => {
                    tile.corners.get(twin as usize).is_some_and(|other| other.side == Side::Inner(corner as u32))
                        && at(twin as usize) == at(next[corner])
                }
            }
    })
}
