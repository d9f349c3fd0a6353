//! Which tiles are within a distance of a tile.

use prowl_nav::TilePosition;

use crate::assets::Streaming;

/// A distance, measured in tiles between the nearest points of two tiles. So it does not depend on where in its tile an
/// entity stands, and needs a new look only when the entity enters another tile.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TileReach(f32);

impl TileReach {
    pub fn new(meters: f32, tile_width: f32) -> Self {
        Self::of_tiles(meters / tile_width)
    }

    pub fn of_tiles(tiles: f32) -> Self {
        Self(if tiles >= 0.0 { tiles.min(Streaming::MAX_TILES_IN_REACH) } else { 0.0 })
    }

    pub fn tiles(self) -> f32 {
        self.0
    }

    /// The most rows or columns by which two tiles within this reach differ.
    pub fn span(self) -> i32 {
        self.0 as i32 + 1
    }

    pub fn covers(self, center: TilePosition, position: TilePosition) -> bool {
        let gap = |a: i32, b: i32| a.abs_diff(b).saturating_sub(1) as f32;
        let (x, z) = (gap(center.x, position.x), gap(center.z, position.z));
        x * x + z * z <= self.0 * self.0
    }

    /// Sorted.
    pub fn around(self, center: TilePosition) -> impl Iterator<Item = TilePosition> {
        square_around(center, self.span()).filter(move |&position| self.covers(center, position))
    }
}

/// A tile and the rings of tiles around it, sorted.
pub(crate) fn square_around(center: TilePosition, rings: i32) -> impl Iterator<Item = TilePosition> {
    let range = move |middle: i32| middle.saturating_sub(rings)..=middle.saturating_add(rings);
    range(center.z).flat_map(move |z| range(center.x).map(move |x| TilePosition { x, z }))
}
