//! What each thing that a coarse search does counts as, in the units of [`PathSearch`](crate::PathSearch).
//!
//! The weights make a unit take about as long as one on loaded tiles. `prowl-peers coarse` measures it.

/// Reading a block of tiles, a tile, and a link.
pub const BLOCK: u64 = 30;
pub const TILE: u64 = 4;
pub const LINK: u64 = 40;
/// Making one corner of a loaded tile's shape, and one of a shape that volumes are cut into.
pub const LOADED_CORNER: u64 = 2;
pub const CUT_CORNER: u64 = 12;
/// Looking beyond one side of a cell. Across a seam, this many of the neighbor's corners add one unit.
pub const SIDE: u64 = 2;
pub const CORNERS_SCANNED: u64 = 16;
/// Taking an entry from the open list, and adding one.
pub const OPEN_LIST: u64 = 4;
pub const LABEL: u64 = 3;
/// Comparing a label with this many records is one unit.
pub const RECORDS_COMPARED: u64 = 4;
/// Finding the height of a point.
pub const POINT: u64 = 4;
/// Walking through a cell, besides its sides.
pub const WALKED_CELL: u64 = 2;
/// Measuring this many steps of a route is one unit.
pub const STEPS_MEASURED: u64 = 4;
/// Finding the best point on a border between two costs.
pub const REFRACTION: u64 = 15;
