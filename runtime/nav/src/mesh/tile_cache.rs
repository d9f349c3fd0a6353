//! What searches remember of a tile. They fill it in lazily.
//!
//! All of it is computed from the tile and its eight neighbors. So it is forgotten only when one of those changes, and
//! its size has a bound for each corner, edge and polygon of the tile.

use std::sync::{Arc, OnceLock};

use super::{MeshTile, NavMesh, TilePosition};
use crate::query::{Gate, Onlooker, Sightlines};

type OnlookerEntry = OnceLock<Option<Box<[Onlooker]>>>;

#[derive(Debug, Default)]
pub(crate) struct TileCache {
    /// One entry for each polygon.
    onlookers: OnceLock<Box<[OnlookerEntry]>>,
    /// Two entries for each corner.
    sightlines: OnceLock<Box<[OnceLock<Sightlines>]>>,
    pub gates: OnceLock<Box<[Gate]>>,
}

impl MeshTile {
    #[inline(always)]
    pub fn onlooker_entry(&self, polygon: u32) -> &OnlookerEntry {
        let empty = || self.polygons.iter().map(|_| OnceLock::new()).collect();
        &self.cache.onlookers.get_or_init(empty)[polygon as usize]
    }

    /// The entry of a corner, for turn 0 or 1.
    #[inline(always)]
    pub fn sightline_entry(&self, corner: u32, turn: usize) -> &OnceLock<Sightlines> {
        let empty = || (0..2 * self.corners.len()).map(|_| OnceLock::new()).collect();
        &self.cache.sightlines.get_or_init(empty)[2 * corner as usize + turn]
    }
}

impl NavMesh {
    /// Forgets all that may have been computed from the edges or corners of these tiles. Copies of the navmesh keep
    /// what they know.
    pub(super) fn forget_around(&mut self, changed: &[TilePosition]) {
        let mut near = Vec::from_iter(changed.iter().flat_map(|position| position.with_neighbors()));
        near.sort_unstable();
        near.dedup();
        for position in near {
            if self.tiles.at(position).is_some() {
                self.tiles.get_mut(position.into()).cache = Arc::default();
            }
        }
    }
}
