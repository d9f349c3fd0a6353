//! Finds the nearest agents around one agent.

use glam::{Vec4, Vec4Swizzles};

use super::{Bodies, Body};

/// How many of the nearest neighbors are avoided. At most six agents of the same size can touch an agent.
pub(super) const NEIGHBORS: usize = 8;

/// A power of two.
const CANDIDATES: usize = 32;
const SLOT_BITS: u32 = CANDIDATES as u32 - 1;

/// Selects the nearest agents without a branch for each one, which the CPU could not predict.
pub(super) struct Nearest {
    /// Rows of [`Bodies`].
    candidates: [u32; CANDIDATES],
    /// In rising order. A key is a gap, with an index into `candidates` in its lowest bits. Unused keys are infinite.
    pub keys: [Vec4; NEIGHBORS / 4],
}

impl Nearest {
    /// The nearest agents within `range` on the same story. `likely_range` is a distance within which there are probably
    /// enough of them.
    #[inline]
    pub fn find(bodies: &Bodies, own: &Body, range: f32, likely_range: f32) -> Self {
        let own_row = bodies.row_of(own.number);
        bodies.prefetch_after(own_row);
        let mut nearest = Self { candidates: [0; CANDIDATES], keys: [Vec4::INFINITY; 2] };
        // Searching the full range is most expensive in a dense crowd, where a small range finds enough neighbors.
        let mut searched = if likely_range > 0.0 { likely_range.min(range) } else { range };
        loop {
            nearest.search(bodies, own, own_row, searched);
            let may_find_more = !nearest.keys[1].w.is_finite() && searched < range;
            if !may_find_more {
                return nearest;
            }
            searched = (1.5 * searched).max(2.0 * own.radius).max(range / 4.0).min(range);
        }
    }

    #[inline(always)]
    fn search(&mut self, bodies: &Bodies, own: &Body, own_row: u32, range: f32) {
        let mut keys = [Vec4::INFINITY; 2];
        let mut count = 0;
        bodies.grid.visit_within(
            own.at,
            range,
            #[inline(always)]
            |row| {
                self.candidates[count % CANDIDATES] = row;
                keys = with_key(keys, key_of(bodies, own, row, row != own_row, count));
                count += usize::from(row != own_row);
                if count == CANDIDATES {
                    self.keys = keys;
                    count = self.keep_only_nearest();
                    keys = self.keys;
                }
            },
        );
        self.keys = keys;
    }

    /// Makes room for more candidates, and returns how many are left.
    #[cold]
    fn keep_only_nearest(&mut self) -> usize {
        let rows = self.rows();
        self.candidates[..NEIGHBORS].copy_from_slice(&rows);
        let count = self.found().count_ones() as usize;
        let keys: &mut [u32; NEIGHBORS] = bytemuck::cast_mut(&mut self.keys);
        for (key, slot) in keys[..count].iter_mut().zip(0..) {
            *key = *key & !SLOT_BITS | slot;
        }
        count
    }

    /// One bit for each of [`rows`](Self::rows) that is a neighbor. Those come first.
    #[inline]
    pub fn found(&self) -> u32 {
        let [low, high] = self.keys.map(|keys| keys.cmplt(Vec4::INFINITY).bitmask());
        low | high << 4
    }

    /// Nearest first.
    #[inline]
    pub fn rows(&self) -> [u32; NEIGHBORS] {
        let keys: [u32; NEIGHBORS] = bytemuck::cast(self.keys);
        keys.map(|key| self.candidates[(key & SLOT_BITS) as usize])
    }
}

#[inline]
fn key_of(bodies: &Bodies, own: &Body, row: u32, is_other: bool, slot: usize) -> f32 {
    let body = &bodies.rows[row as usize].0;
    // The offset keeps a key from being subnormal, which some games tell the CPU to treat as zero.
    let gap = body.at.distance(own.at) + (bodies.largest_radius - body.radius) + 1.0;
    let is_neighbor = is_other & own.is_level_with(body) & (gap < f32::MAX);
    let key = gap.to_bits() & !SLOT_BITS | slot as u32;
    f32::from_bits(std::hint::select_unpredictable(is_neighbor, key, f32::INFINITY.to_bits()))
}

/// Each place takes the key, the key before it, or keeps its own, whichever is in the middle.
#[inline]
fn with_key([low, high]: [Vec4; 2], key: f32) -> [Vec4; 2] {
    let key = Vec4::splat(key);
    [low.min(key.max(low.wxyz().with_x(0.0))), high.min(key.max(high.wxyz().with_x(low.w)))]
}
