//! Remembers which corners each corner can see. Searches fill it in lazily.
//!
//! Copies of a navmesh share the cache of a tile, although their other tiles may differ. So an entry names the tiles
//! that it was computed from, and is checked before a changed navmesh uses it. A change far away costs it nothing more.

use std::sync::{OnceLock, PoisonError, RwLock};

use glam::Vec2;

use super::{CornerId, NavMesh, TileId};

/// An edge of the visibility graph: a straight line between two corners at which a shortest path can turn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sightline {
    pub corner: CornerId,
    /// The offset to that corner, so that a search does not have to load the corner. `f32` halves the memory that a
    /// search reads.
    pub offset: Vec2,
    pub length: f32,
}

/// The lines from one corner after one kind of turn, and every tile that was looked into to find them.
#[derive(Debug, Default)]
pub(crate) struct Sightlines {
    pub lines: Box<[Sightline]>,
    pub tiles: Box<[TileId]>,
}

#[derive(Debug)]
struct Entry {
    found: Sightlines,
    tiles_hash: u64,
    /// The hash of all edges of the last navmesh that the entry was right for.
    checked_for: u64,
}

/// Two entries for each corner of a tile.
#[derive(Debug, Default)]
pub(crate) struct SightlineCache(OnceLock<Box<[RwLock<Option<Entry>>]>>);

impl NavMesh {
    /// Calls `read` with the lines of a corner, for turn 0 or 1. `find` computes them if they are not known.
    #[inline(always)]
    pub(crate) fn with_cached_sightlines<T>(
        &self,
        corner: CornerId,
        turn: usize,
        find: impl FnOnce() -> Sightlines,
        read: impl FnOnce(&[Sightline]) -> T,
    ) -> T {
        let tile = self.tile(corner.tile);
        let entries =
            tile.sightlines.0.get_or_init(|| (0..2 * tile.corners.len()).map(|_| RwLock::default()).collect());
        let lock = &entries[2 * corner.index as usize + turn];
        let guard = lock.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(entry) = &*guard
            && entry.checked_for == self.tiles.totals.edges_hash
        {
            return read(&entry.found.lines);
        }
        drop(guard);
        let mut guard = lock.write().unwrap_or_else(PoisonError::into_inner);
        read(&self.refresh(&mut guard, find).found.lines)
    }

    #[inline(never)]
    fn refresh<'a>(&self, entry: &'a mut Option<Entry>, find: impl FnOnce() -> Sightlines) -> &'a Entry {
        entry.take_if(|entry| entry.tiles_hash != self.hash_of_tiles(&entry.found.tiles));
        let entry = entry.get_or_insert_with(|| {
            let found = find();
            Entry { tiles_hash: self.hash_of_tiles(&found.tiles), found, checked_for: 0 }
        });
        entry.checked_for = self.tiles.totals.edges_hash;
        entry
    }

    fn hash_of_tiles(&self, tiles: &[TileId]) -> u64 {
        let present = tiles.iter().filter_map(|&id| self.tiles.get(id));
        present.fold(0, |sum, tile| sum.wrapping_add(tile.edges_hash))
    }
}
