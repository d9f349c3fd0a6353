//! Finds those of many numbered points that are near a place, as seen from above.

use glam::{IVec2, Vec2};

/// It wraps round, so its size depends only on how many points there are.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    squares_per_metre: f32,
    squares_across: i32,
    starts: Vec<u32>,
    /// Square after square.
    sorted: Vec<(Vec2, u32)>,
    /// Each point as it was given, with its square.
    unsorted: Vec<(Vec2, u32, u32)>,
}

impl Grid {
    /// Replaces the points, of which there are about `count`. `side` is that of a square, in metres.
    pub fn fill(&mut self, points: impl Iterator<Item = (Vec2, u32)>, count: usize, side: f32) {
        self.squares_per_metre = side.recip();
        self.squares_across = (2 * count).isqrt().next_power_of_two().max(4) as i32;
        let mut unsorted = std::mem::take(&mut self.unsorted);
        unsorted.clear();
        unsorted.extend(points.map(|(at, number)| (at, number, self.place_of(at) as u32)));

        self.starts.clear();
        self.starts.resize(self.squares_across.pow(2) as usize + 1, 0);
        unsorted.iter().for_each(|&(.., place)| self.starts[place as usize] += 1);
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.sorted.resize(unsorted.len(), Default::default());
        for &(at, number, place) in unsorted.iter().rev() {
            let start = &mut self.starts[place as usize];
            *start -= 1;
            self.sorted[*start as usize] = (at, number);
        }
        self.unsorted = unsorted;
    }

    #[inline]
    fn square_of(&self, at: Vec2) -> IVec2 {
        // The shift keeps ordinary positions positive, where truncating is the same as the slower rounding down.
        ((at * self.squares_per_metre).as_dvec2() + f64::from(1 << 28)).as_ivec2()
    }

    #[inline]
    fn place_of(&self, at: Vec2) -> usize {
        let square = self.square_of(at) & (self.squares_across - 1);
        (square.y * self.squares_across + square.x) as usize
    }

    /// How many points share a square with a place.
    #[inline]
    pub fn count_at(&self, at: Vec2) -> u32 {
        let place = self.place_of(at);
        self.starts[place + 1] - self.starts[place]
    }

    /// Hands over lists that between them hold, once, every point within `range` of a place.
    #[inline]
    pub fn visit_near(&self, at: Vec2, range: f32, mut visit: impl FnMut(&[(Vec2, u32)])) {
        let (across, first) = (self.squares_across, self.square_of(at - range));
        let count = self.square_of(at + range).saturating_sub(first).min(IVec2::splat(across - 1)) + 1;
        let first = first & (across - 1);
        for row in (0..count.y).map(|row| ((first.y + row) & (across - 1)) * across) {
            let mut squares = |from: i32, to: i32| {
                visit(
                    &self.sorted
                        [self.starts[(row + from) as usize] as usize..self.starts[(row + to) as usize] as usize],
                );
            };
            squares(first.x, (first.x + count.x).min(across));
            if first.x + count.x > across {
                squares(0, first.x + count.x - across);
            }
        }
    }

    /// The number of each point within `range` of a place, and of some just beyond, in no order.
    pub fn for_each_within(&self, at: Vec2, range: f32, mut visit: impl FnMut(u32)) {
        // Callers measure in their own way, and must not lose one to rounding.
        let range = range * 1.001 + 0.001;
        self.visit_near(at, range, |near| {
            near.iter().filter(|(point, _)| point.distance_squared(at) <= range * range).for_each(|it| visit(it.1));
        });
    }
}
