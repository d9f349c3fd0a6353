//! A spatial hash grid that finds the numbered points near a position, as seen from above.

use glam::{IVec2, Vec2, Vec4};

/// A search tests this many points at once, without a branch for each.
const CHUNK: usize = 8;
const CHUNKS_AT_ONCE: usize = u64::BITS as usize / CHUNK;

/// A uniform grid that wraps around, so its size depends only on the number of points.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    squares_per_meter: f32,
    squares_across: i32,
    starts: Vec<u32>,
    /// The points, sorted by square. A spare chunk follows the last.
    xs: Vec<f32>,
    ys: Vec<f32>,
    numbers: Vec<u32>,
    /// Each point as it was given, with its square.
    unsorted: Vec<(Vec2, u32, u32)>,
}

impl Grid {
    /// Replaces all points. `count` is about how many there are, and `side` is the width of a square in meters.
    pub fn fill(&mut self, points: impl Iterator<Item = (Vec2, u32)>, count: usize, side: f32) {
        self.squares_per_meter = side.recip();
        self.squares_across = (2 * count).isqrt().next_power_of_two().max(4) as i32;
        let mut unsorted = std::mem::take(&mut self.unsorted);
        unsorted.clear();
        unsorted.reserve(count);
        unsorted.extend(points.map(|(at, number)| (at, number, self.place_of(at) as u32)));

        self.starts.clear();
        self.starts.resize(self.squares_across.pow(2) as usize + 1, 0);
        for &(.., place) in unsorted.iter() {
            self.starts[place as usize] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.xs.resize(unsorted.len() + CHUNK, 0.0);
        self.ys.resize(unsorted.len() + CHUNK, 0.0);
        self.numbers.resize(unsorted.len(), 0);
        for &(at, number, place) in unsorted.iter().rev() {
            let start = &mut self.starts[place as usize];
            *start -= 1;
            self.xs[*start as usize] = at.x;
            self.ys[*start as usize] = at.y;
            self.numbers[*start as usize] = number;
        }
        self.unsorted = unsorted;
    }

    #[inline]
    fn square_of(&self, at: Vec2) -> IVec2 {
        // The offset keeps ordinary positions positive, where truncation equals `floor` and is faster.
        ((at * self.squares_per_meter).as_dvec2() + f64::from(1 << 28)).as_ivec2()
    }

    #[inline]
    fn place_of(&self, at: Vec2) -> usize {
        let square = self.square_of(at) & (self.squares_across - 1);
        (square.y * self.squares_across + square.x) as usize
    }

    /// Calls `visit` with the number of each point within `range` of a position, square by square. Within a square, they
    /// come in the order in which they were given.
    #[inline(always)]
    pub fn visit_within(&self, at: Vec2, range: f32, visit: impl FnMut(u32)) {
        self.visit_within_rectangle(at, range, [at - range, at + range], visit);
    }

    /// Works like [`visit_within`](Self::visit_within), but may leave out the points that are not between two corners.
    #[inline(always)]
    pub fn visit_within_rectangle(&self, at: Vec2, range: f32, [min, max]: [Vec2; 2], mut visit: impl FnMut(u32)) {
        let across = self.squares_across as usize;
        let first = self.square_of(min);
        let count =
            (self.square_of(max).saturating_sub(first).min(IVec2::splat(self.squares_across - 1)) + 1).max(IVec2::ZERO);
        let first = first & (self.squares_across - 1);
        let first_column = first.x as usize;
        let end_column = first_column + count.x as usize;

        // The hits of several chunks are visited in one loop, so the CPU mispredicts only its end.
        let mut chunk_starts = [0; CHUNKS_AT_ONCE];
        let mut chunk_count = 0;
        let mut hits = 0;
        for row in first.y as usize..(first.y + count.y) as usize {
            let starts = &self.starts[(row & (across - 1)) * across..][..=across];
            let mut next = starts[first_column];
            let mut end = starts[end_column.min(across)];
            let mut wraps_around = end_column > across;
            loop {
                if chunk_count >= CHUNKS_AT_ONCE {
                    self.visit_hits(std::mem::take(&mut hits), &chunk_starts, &mut visit);
                    chunk_count = 0;
                }
                let in_run = !(u32::MAX << (end - next).min(CHUNK as u32));
                hits |= u64::from(self.in_range(next as usize, at, range) & in_run) << (chunk_count * CHUNK);
                chunk_starts[chunk_count] = next;
                chunk_count += 1;
                next += CHUNK as u32;
                if next >= end {
                    if !std::mem::take(&mut wraps_around) {
                        break;
                    }
                    next = starts[0];
                    end = starts[end_column - across];
                }
            }
        }
        self.visit_hits(hits, &chunk_starts, &mut visit);
    }

    /// `hits` has one bit for each point of the chunks.
    #[inline(always)]
    fn visit_hits(&self, mut hits: u64, chunk_starts: &[u32; CHUNKS_AT_ONCE], visit: &mut impl FnMut(u32)) {
        while hits != 0 {
            let bit = hits.trailing_zeros() as usize;
            hits &= hits - 1;
            visit(self.numbers[chunk_starts[bit / CHUNK] as usize + bit % CHUNK]);
        }
    }

    /// One bit for each point of the chunk that begins at `start`.
    #[inline(always)]
    fn in_range(&self, start: usize, at: Vec2, range: f32) -> u32 {
        let (xs, ys) = (&self.xs[start..start + CHUNK], &self.ys[start..start + CHUNK]);
        let of_four = |from: usize| {
            let (x, y) = (Vec4::from_slice(&xs[from..]) - at.x, Vec4::from_slice(&ys[from..]) - at.y);
            (x * x + y * y).cmple(Vec4::splat(range * range)).bitmask()
        };
        of_four(0) | of_four(4) << 4
    }

    /// Calls `visit` with the number of each point within `range` of a position, and of some just outside it.
    #[inline]
    pub fn for_each_within(&self, at: Vec2, range: f32, visit: impl FnMut(u32)) {
        // Callers do their own distance test, and must not miss a point because of rounding.
        self.visit_within(at, range * 1.001 + 0.001, visit);
    }
}
