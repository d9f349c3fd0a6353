//! The priority queue of an A* search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Sorts after every real key.
const NO_KEY: u64 = u64::MAX;

pub(super) const ENTRY_BITS: u32 = 26;
/// Adding this to an estimate leaves it in the low bits of the sum, in steps of about a millionth.
const FIXED_POINT: f64 = (1u64 << 32) as f64;
/// Greater estimates all count as this one.
const MAX_ESTIMATE: f64 = ((1u64 << (64 - ENTRY_BITS - 20)) - 1) as f64;

/// Each key has an estimate in its high bits, and an entry in its low bits. So keys sort as plain integers.
pub(super) struct OpenList {
    heap: BinaryHeap<Reverse<u64>>,
    /// The least key that was pushed since the last pop. It is often the next to be popped, and then skips the heap.
    held: u64,
    /// What an estimate is multiplied by.
    scale: f64,
}

impl Default for OpenList {
    fn default() -> Self {
        Self { heap: BinaryHeap::new(), held: NO_KEY, scale: 1.0 }
    }
}

impl OpenList {
    /// Empties the list. Estimates are told apart to a millionth of `unit`, up to 262,000 times `unit`.
    pub fn restart(&mut self, unit: f64) {
        self.clear();
        self.scale = unit.recip();
    }

    fn clear(&mut self) {
        self.heap.clear();
        self.held = NO_KEY;
    }

    #[inline(always)]
    fn key(&self, estimate: f64) -> u64 {
        let scaled = estimate * self.scale;
        // Unlike `min`, this is one instruction.
        let limited = if scaled < MAX_ESTIMATE { scaled } else { MAX_ESTIMATE };
        (limited + FIXED_POINT).to_bits() << ENTRY_BITS
    }

    /// The estimate must not be negative, and the entry must fit in [`ENTRY_BITS`].
    #[inline(always)]
    pub fn push(&mut self, estimate: f64, entry: u32) {
        let key = self.key(estimate) | u64::from(entry);
        let greater = key.max(self.held);
        self.held = key.min(self.held);
        if greater != NO_KEY {
            self.heap.push(Reverse(greater));
        }
    }

    /// Removes the entry with the least estimate, and returns it unless that estimate is above `limit`.
    #[inline(always)]
    pub fn pop_up_to(&mut self, limit: f64) -> Option<u32> {
        let mut key = std::mem::replace(&mut self.held, NO_KEY);
        if key == NO_KEY {
            key = self.heap.pop()?.0;
        } else if let Some(mut least) = self.heap.peek_mut()
            && least.0 < key
        {
            key = std::mem::replace(&mut least.0, key);
        }
        let entry = entry_of(key);
        if key - u64::from(entry) <= self.key(limit) { Some(entry) } else { None }
    }

    /// Removes all entries, in no particular order.
    pub fn drain(&mut self) -> impl Iterator<Item = u32> {
        let held = std::mem::replace(&mut self.held, NO_KEY);
        self.heap.drain().map(|key| key.0).chain([held]).filter(|&key| key != NO_KEY).map(entry_of)
    }
}

#[inline(always)]
fn entry_of(key: u64) -> u32 {
    key as u32 & ((1 << ENTRY_BITS) - 1)
}
