//! A small hash set for the bake's inner loops, which gives each key a number.

/// Keys must not be 0, which marks a free slot.
#[derive(Default)]
pub(super) struct KeySet {
    slots: Vec<u64>,
}

impl KeySet {
    /// It must never be given more than `count` keys.
    pub fn with_room_for(count: usize) -> Self {
        Self { slots: vec![0; (2 * count + 1).next_power_of_two()] }
    }

    /// One more than the highest number that a key can have.
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// Returns the key's number.
    #[inline]
    pub fn insert(&mut self, key: u64) -> usize {
        let slot = self.slot_of(key);
        self.slots[slot] = key;
        slot
    }

    #[inline]
    pub fn contains(&self, key: u64) -> bool {
        self.slots[self.slot_of(key)] != 0
    }

    /// The slot that has a key, or else the free one where it belongs.
    #[inline]
    fn slot_of(&self, key: u64) -> usize {
        let last = self.slots.len() - 1;
        let mut slot = ((key ^ key >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 36) as usize & last;
        while (self.slots[slot] != 0) & (self.slots[slot] != key) {
            slot = (slot + 1) & last;
        }
        slot
    }
}
