//! The tiles that a search has looked into.

use crate::mesh::TileId;

/// A tile can be listed more than once.
#[derive(Default)]
pub(super) struct Footprint(Vec<TileId>);

impl Footprint {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn add(&mut self, tile: TileId) {
        if self.0.last() != Some(&tile) {
            self.0.push(tile);
        }
    }

    pub fn tiles(&self) -> impl Iterator<Item = TileId> {
        self.0.iter().copied()
    }
}
