//! The ids of tiles and of their parts.
//!
//! An id is made of a tile's position and an index within that tile. So it does not depend on which other tiles there
//! are, or on the order in which they came.

use std::fmt;

use glam::IVec2;
use serde::{Deserialize, Serialize};

/// The position of a tile, counted in tiles from the world's origin. Positions sort by row and then by column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TilePosition {
    /// The row, along +Z.
    pub z: i32,
    /// The column, along +X.
    pub x: i32,
}

impl TilePosition {
    pub(crate) fn offset(self, by: IVec2) -> Self {
        IVec2::from(self).saturating_add(by).into()
    }

    /// The position beyond one side.
    pub(crate) fn beside(self, side: TileSide) -> Self {
        self.offset([IVec2::NEG_X, IVec2::NEG_Y, IVec2::X, IVec2::Y][side as usize])
    }

    /// This position and the eight around it.
    pub(crate) fn with_neighbors(self) -> impl Iterator<Item = Self> {
        (-1..=1).flat_map(move |z| (-1..=1).map(move |x| self.offset(IVec2::new(x, z))))
    }
}

impl From<IVec2> for TilePosition {
    fn from(at: IVec2) -> Self {
        Self { x: at.x, z: at.y }
    }
}

impl From<TilePosition> for IVec2 {
    fn from(position: TilePosition) -> Self {
        Self::new(position.x, position.z)
    }
}

impl fmt::Display for TilePosition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.z)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TileSide {
    LowX,
    LowZ,
    HighX,
    HighZ,
}

impl TileSide {
    pub const ALL: [Self; 4] = [Self::LowX, Self::LowZ, Self::HighX, Self::HighZ];

    pub fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }
}

/// The low 16 bits of each coordinate of a tile's position. A navmesh spans fewer tiles, so this is unique within it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TileId(pub(super) u32);

impl TileId {
    /// Whether another tile is at most `tiles` away in both directions.
    #[inline]
    pub fn is_within(self, tiles: u16, other: Self) -> bool {
        let distance = |shift: u32| ((self.0 >> shift).wrapping_sub(other.0 >> shift) as i16).unsigned_abs();
        distance(0) <= tiles && distance(16) <= tiles
    }
}

impl From<TilePosition> for TileId {
    fn from(position: TilePosition) -> Self {
        Self((position.z as u32) << 16 | (position.x as u32 & 0xffff))
    }
}

macro_rules! id_within_tile {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(from = "u64", into = "u64")]
        pub(crate) struct $name {
            pub tile: TileId,
            pub index: u32,
        }

        impl From<$name> for u64 {
            #[inline(always)]
            fn from(id: $name) -> Self {
                Self::from(id.tile.0) << 32 | Self::from(id.index)
            }
        }

        impl From<u64> for $name {
            #[inline(always)]
            fn from(bits: u64) -> Self {
                Self { tile: TileId((bits >> 32) as u32), index: bits as u32 }
            }
        }
    };
}

id_within_tile!(PolygonId);
id_within_tile!(EdgeId);
id_within_tile!(CornerId);
id_within_tile!(
    /// A patch: connected polygons of one area type in one tile.
    PatchId
);
id_within_tile!(
    /// The tile is the one that the link edge starts in.
    LinkEdgeId
);
