//! The `.navmesh` file: a signature, a format version, a checksum, the length of the index, the index, and the tiles.
//!
//! The index ends with the coarse graph, if there is one. The checksum covers the index. Each tile has its own, so that one tile can be read, or be damaged, alone.

use std::io::{Cursor, Read, Seek, SeekFrom};
use std::ops::Range;

use glam::Vec3;
use prowl_base::file_header::{FileHeader, HeaderError};
use serde::{Deserialize, Serialize};

use super::from_polygons::ReadyPolygons;
use super::volumes::AreaVolume;
use super::{BakeInfo, MAX_AREAS, NavMesh, NavTile, TilePosition, TileRange, format1};
use crate::Link;

pub(super) const VERSION: u32 = 2;
const HEADER: FileHeader = FileHeader { signature: b"PROWLNAV", version: VERSION };
/// The bytes before the index: those of the header, and the index's length.
const PREFIX_SIZE: u64 = 28;

/// Why a `.navmesh` file, or a tile of one, cannot be used.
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
    /// One tile is missing or corrupt. The other tiles can still be read.
    #[error("Tile {position} of this navmesh, around x = {x} and z = {z}, is cut short or corrupt. Bake it again.")]
    DamagedTile {
        /// Which tile it is.
        position: TilePosition,
        /// The x of its center, in meters.
        x: i64,
        /// The z of its center, in meters.
        z: i64,
    },
    /// Reading failed for this reason.
    #[error("This navmesh cannot be read: {0}.")]
    Unreadable(std::io::ErrorKind),
}

impl From<HeaderError> for NavMeshError {
    fn from(error: HeaderError) -> Self {
        match error {
            HeaderError::Foreign => Self::NotANavMesh,
            HeaderError::Newer(version) => Self::Newer(version),
            HeaderError::Damaged => Self::Damaged,
        }
    }
}

fn unreadable(error: std::io::Error) -> NavMeshError {
    NavMeshError::Unreadable(error.kind())
}

/// Everything but the baked tiles.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Index {
    pub info: BakeInfo,
    pub area_names: Vec<String>,
    pub links: Vec<Link>,
    /// The areas that were added at run time, by name.
    pub areas: Vec<(String, AreaVolume)>,
    pub ready_polygons: Option<ReadyPolygons>,
    /// Sorted by position, which is also the order of the tiles in the file.
    pub tiles: Vec<IndexEntry>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct IndexEntry {
    position: TilePosition,
    size: u32,
}

impl Index {
    fn is_valid(&self) -> bool {
        let range = self.tiles.iter().map(|entry| TileRange::of(entry.position)).reduce(TileRange::union);
        self.info.is_valid()
            && self.area_names.len() < MAX_AREAS
            && self.area_names.is_sorted_by(|a, b| a < b)
            && self.links.iter().all(Link::is_valid)
            && self.tiles.is_sorted_by(|a, b| a.position < b.position)
            && range.is_none_or(TileRange::is_within_limits)
    }

    /// Fills in the list of tiles, and returns their bytes.
    pub fn add_tiles<'a>(&mut self, tiles: impl Iterator<Item = &'a NavTile>) -> Vec<u8> {
        let mut tiles = Vec::from_iter(tiles);
        tiles.sort_by_key(|tile| tile.position());
        let mut bytes = Vec::new();
        for tile in tiles {
            let own = tile.to_bytes();
            self.tiles.push(IndexEntry { position: tile.position(), size: own.len() as u32 });
            bytes.extend(own);
        }
        bytes
    }
}

/// A `.navmesh` file whose tiles are read one at a time, for a world that is too large to load whole.
pub struct NavMeshFile<R> {
    reader: R,
    /// The navmesh without any baked tile.
    empty: NavMesh,
    /// Sorted by position, each with its bytes in the file.
    tiles: Vec<(TilePosition, Range<u64>)>,
    /// A file of format 1 has no index. Its tiles are converted at once, and read from here.
    converted: Option<Cursor<Vec<u8>>>,
}

fn read_up_to(reader: &mut impl Read, size: u64, bytes: &mut Vec<u8>) -> Result<(), NavMeshError> {
    reader.take(size).read_to_end(bytes).map_err(unreadable)?;
    Ok(())
}

impl<R: Read + Seek> NavMeshFile<R> {
    /// Reads and checks the file's index. The file starts at the reader's present position.
    pub fn open(mut reader: R) -> Result<Self, NavMeshError> {
        let mut bytes = Vec::new();
        read_up_to(&mut reader, PREFIX_SIZE, &mut bytes)?;
        let (version, rest) = HEADER.read_version(&bytes)?;
        if version == 1 {
            read_up_to(&mut reader, u64::MAX, &mut bytes)?;
            let (index, tiles) = format1::read(HEADER.open(&bytes)?.1).ok_or(NavMeshError::Damaged)?;
            return Ok(Self { converted: Some(Cursor::new(tiles)), ..Self::new(reader, index, 0)? });
        }
        let size = u64::from_le_bytes(*rest.last_chunk().ok_or(NavMeshError::Damaged)?);
        read_up_to(&mut reader, size, &mut bytes)?;
        let body = HEADER.open(&bytes)?.1.get(size_of::<u64>()..);
        let (index, graph) = body.and_then(|body| postcard::take_from_bytes(body).ok()).ok_or(NavMeshError::Damaged)?;
        let first_tile = reader.stream_position().map_err(unreadable)?;
        let mut file = Self::new(reader, index, first_tile)?;
        if graph.is_empty() || file.empty.load_coarse_graph(graph.to_vec()) {
            Ok(file)
        } else {
            Err(NavMeshError::Damaged)
        }
    }

    fn new(reader: R, index: Index, mut offset: u64) -> Result<Self, NavMeshError> {
        if !index.is_valid() {
            return Err(NavMeshError::Damaged);
        }
        let mut tiles = Vec::with_capacity(index.tiles.len());
        for entry in index.tiles {
            let end = offset + u64::from(entry.size);
            tiles.push((entry.position, offset..end));
            offset = end;
        }
        let mut empty = match index.ready_polygons {
            Some(polygons) => {
                NavMesh::from_ready_polygons(&polygons, index.links).map_err(|_| NavMeshError::Damaged)?
            }
            None => NavMesh::without_tiles(index.info, index.area_names, index.links),
        };
        let added = empty.change(|changes| {
            index.areas.iter().try_for_each(|(name, area)| changes.set_area(name, &area.area_type, area.volume))
        });
        added.map_err(|_| NavMeshError::Damaged)?;
        Ok(Self { reader, empty, tiles, converted: None })
    }

    /// The navmesh with its settings, area types, links and coarse graph, but with no tiles. Add tiles with [`NavMesh::change`].
    pub fn empty_mesh(&self) -> NavMesh {
        self.empty.clone()
    }

    /// The positions of the file's tiles, sorted.
    pub fn tile_positions(&self) -> impl ExactSizeIterator<Item = TilePosition> + '_ {
        self.tiles.iter().map(|&(position, _)| position)
    }

    /// Reads and checks one tile. `None` if the level has no tile at this position.
    pub fn read_tile(&mut self, position: TilePosition) -> Result<Option<NavTile>, NavMeshError> {
        let Ok(place) = self.tiles.binary_search_by_key(&position, |&(position, _)| position) else { return Ok(None) };
        let range = self.tiles[place].1.clone();
        let bytes = match &mut self.converted {
            Some(converted) => read_range(converted, range)?,
            None => read_range(&mut self.reader, range)?,
        };
        let info = self.empty.info;
        match NavTile::from_bytes(&bytes) {
            Ok(tile) if tile.position() == position && tile.grid == info.grid && tile.agent == info.agent => {
                Ok(Some(tile))
            }
            _ => Err(self.damaged(position)),
        }
    }

    fn damaged(&self, position: TilePosition) -> NavMeshError {
        let [min, max] = self.empty.info.grid.tile_corners(position);
        let center = min.midpoint(max).round().as_i64vec2();
        NavMeshError::DamagedTile { position, x: center.x, z: center.y }
    }

    /// The navmesh with every tile that can be read, and an error for each tile that cannot.
    pub fn read_all(&mut self) -> (NavMesh, Vec<NavMeshError>) {
        let mut mesh = self.empty_mesh();
        let mut errors = Vec::new();
        mesh.change(|changes| {
            for position in Vec::from_iter(self.tile_positions()) {
                match self.read_tile(position) {
                    Ok(Some(tile)) => errors.extend(changes.add_tile(tile).err().map(|_| self.damaged(position))),
                    Ok(None) => {}
                    Err(error) => errors.push(error),
                }
            }
        });
        (mesh, errors)
    }
}

fn read_range(reader: &mut (impl Read + Seek), range: Range<u64>) -> Result<Vec<u8>, NavMeshError> {
    reader.seek(SeekFrom::Start(range.start)).map_err(unreadable)?;
    let mut bytes = Vec::new();
    read_up_to(reader, range.end - range.start, &mut bytes)?;
    Ok(bytes)
}

impl NavMesh {
    /// The contents of a `.navmesh` file, with the navmesh's tiles, areas and links. Obstacles are not saved. `None`
    /// for the default navmesh, which holds nothing.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        self.file_bytes(true)
    }

    pub(crate) fn file_bytes(&self, has_tiles: bool) -> Option<Vec<u8>> {
        let mut index = Index {
            info: self.info,
            area_names: self.area_types.declared().to_vec(),
            links: self.links.placed().cloned().collect(),
            areas: self.areas.iter().map(|(name, area)| (name.to_string(), area.definition.clone())).collect(),
            ..Index::default()
        };
        if !self.is_baked() {
            index.ready_polygons = Some(ReadyPolygons::of(&self.tiles.at(self.tile_position(Vec3::ZERO))?.source.kept));
        }
        let tiles = if has_tiles { index.add_tiles(self.tiles()) } else { Vec::new() };
        let mut index = prowl_base::hash::bytes_of(&index);
        index.extend(self.coarse.iter().flat_map(|graph| &graph.bytes));
        let mut bytes = HEADER.around(&[&(index.len() as u64).to_le_bytes(), &index[..]].concat());
        bytes.extend(tiles);
        Some(bytes)
    }

    /// Reads and checks the contents of a `.navmesh` file. To go on without a damaged tile, use [`NavMeshFile`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, NavMeshError> {
        let (mesh, errors) = NavMeshFile::open(Cursor::new(bytes))?.read_all();
        errors.first().map_or(Ok(mesh), |&error| Err(error))
    }
}
