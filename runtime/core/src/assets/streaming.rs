//! The settings of a level that loads only some of its tiles.

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

/// Where a streamed level's tiles come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TileOrigin {
    /// They are read from the level's navmesh file.
    File,
    /// They are baked as they are needed. The navmesh file has no tiles, so it is small.
    Bake,
}

sparse_struct! {
    /// How a level streams its navmeshes: it loads only the tiles near its players and other streaming sources.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Streaming {
        /// Every tile within this many meters of a streaming source is loaded.
        pub radius: f32 = 100.0,
        /// A loaded tile stays until it is this many meters beyond the radius.
        pub margin: f32 = 30.0,
        /// Where the tiles come from.
        pub tiles: TileOrigin = TileOrigin::File,
    }
}

impl Streaming {
    /// The radius and the margin together span at most this many tiles.
    pub const MAX_TILES_IN_REACH: f32 = 64.0;
}
