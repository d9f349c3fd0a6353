//! Remembers the tiles that were baked last, so that a rewind, or a neighbor's cover, need not bake them again.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use prowl_nav::NavTile;

const CAPACITY: usize = 1024;

/// A key is a hash of all that a tile is baked from, so no result depends on what the cache holds.
#[derive(Default)]
pub(crate) struct TileCache(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    tiles: BTreeMap<u64, NavTile>,
    /// The keys, oldest first.
    order: VecDeque<u64>,
}

impl TileCache {
    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, key: u64) -> Option<NavTile> {
        self.entries().tiles.get(&key).cloned()
    }

    pub fn insert(&self, key: u64, tile: NavTile) {
        let mut entries = self.entries();
        if entries.tiles.insert(key, tile).is_none() {
            entries.order.push_back(key);
        }
        if entries.order.len() > CAPACITY
            && let Some(oldest) = entries.order.pop_front()
        {
            entries.tiles.remove(&oldest);
        }
    }
}
