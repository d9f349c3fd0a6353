//! A spatial hash grid that finds the numbered points near a position, as seen from above.

use glam::{IVec2, Vec2};

/// A uniform grid that wraps around, so its size depends only on the number of points.
#[derive(Clone, Debug, Default)]
pub struct Grid {
    squares_per_meter: f32,
    squares_across: i32,
    starts: Vec<u32>,
    /// The points, sorted by square.
    sorted: Vec<(Vec2, u32)>,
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
        // The offset keeps ordinary positions positive, where truncation equals `floor` and is faster.
        ((at * self.squares_per_meter).as_dvec2() + f64::from(1 << 28)).as_ivec2()
    }

    #[inline]
    fn place_of(&self, at: Vec2) -> usize {
        let square = self.square_of(at) & (self.squares_across - 1);
        (square.y * self.squares_across + square.x) as usize
    }

    /// Calls `visit` with slices that together contain every point within `range` of a position, each once. The
    /// slices also contain points that are farther away.
    #[inline]
    pub fn visit_near(&self, at: Vec2, range: f32, visit: impl FnMut(&[(Vec2, u32)])) {
        self.visit_rectangle(at - range, at + range, visit);
    }

    /// Works like [`visit_near`](Self::visit_near), for the points between two corners.
    #[inline]
    pub fn visit_rectangle(&self, min: Vec2, max: Vec2, mut visit: impl FnMut(&[(Vec2, u32)])) {
        let across = self.squares_across;
        let first = self.square_of(min);
        let count = self.square_of(max).saturating_sub(first).min(IVec2::splat(across - 1)) + 1;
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

    /// Calls `visit` with the number of each point within `range` of a position, and of some just outside it, in no
    /// particular order.
    pub fn for_each_within(&self, at: Vec2, range: f32, mut visit: impl FnMut(u32)) {
        // Callers do their own distance test, and must not miss a point because of rounding.
        let range = range * 1.001 + 0.001;
        self.visit_near(at, range, |near| {
            for &(point, number) in near {
                if point.distance_squared(at) <= range * range {
                    visit(number);
                }
            }
        });
    }
}
