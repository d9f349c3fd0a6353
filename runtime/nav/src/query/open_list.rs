//! The priority queue of an A* search.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Sorts after every real key.
const NO_KEY: u64 = u64::MAX;

/// Each key has an estimate's bits in its high half, and an entry in its low half. So keys sort as plain integers.
pub(super) struct OpenList {
    heap: BinaryHeap<Reverse<u64>>,
    /// The least key that was pushed since the last pop. It is often the next to be popped, and then skips the heap.
    held: u64,
}

impl Default for OpenList {
    fn default() -> Self {
        Self { heap: BinaryHeap::new(), held: NO_KEY }
    }
}

impl OpenList {
    pub fn clear(&mut self) {
        self.heap.clear();
        self.held = NO_KEY;
    }

    /// The estimate must not be negative.
    #[inline(always)]
    pub fn push(&mut self, estimate: f32, entry: u32) {
        let key = u64::from(estimate.to_bits()) << 32 | u64::from(entry);
        let greater = key.max(self.held);
        self.held = key.min(self.held);
        if greater != NO_KEY {
            self.heap.push(Reverse(greater));
        }
    }

    /// Removes the entry with the least estimate, and returns it if that estimate is below `limit`.
    #[inline(always)]
    pub fn pop_below(&mut self, limit: f32) -> Option<u32> {
        let mut key = std::mem::replace(&mut self.held, NO_KEY);
        if key == NO_KEY {
            key = self.heap.pop()?.0;
        } else if let Some(mut least) = self.heap.peek_mut()
            && least.0 < key
        {
            key = std::mem::replace(&mut least.0, key);
        }
        if f32::from_bits((key >> 32) as u32) < limit { Some(key as u32) } else { None }
    }
}
