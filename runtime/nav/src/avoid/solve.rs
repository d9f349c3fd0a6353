//! The velocity nearest to a wish, among those that some half-planes allow.

use glam::Vec2;

const MOST: usize = 24;

/// Allows the velocities `v` with `v · normal >= offset`. The normal has unit length.
#[derive(Clone, Copy, Default)]
pub(super) struct Limit {
    pub normal: Vec2,
    pub offset: f32,
}

impl Limit {
    #[inline]
    pub fn allows(&self, velocity: Vec2) -> bool {
        velocity.dot(self.normal) >= self.offset - 1e-5
    }
}

/// Takes limits from the most important to the least, and drops any that cannot be met along with those before it.
pub(super) struct Solver {
    wish: Vec2,
    top_speed: f32,
    pub best: Vec2,
    limits: [Limit; MOST],
    count: usize,
}

impl Solver {
    pub fn new(wish: Vec2, top_speed: f32) -> Self {
        Self { wish, top_speed, best: wish, limits: [Limit::default(); MOST], count: 0 }
    }

    /// False if the limit was dropped.
    #[inline]
    pub fn add(&mut self, limit: Limit) -> bool {
        if !limit.allows(self.best) {
            let Some(best) = self.best_on(limit) else { return false };
            self.best = best;
        }
        if self.count < MOST {
            self.limits[self.count] = limit;
            self.count += 1;
        }
        true
    }

    /// Once a limit rules out the best so far, the new best lies on its edge.
    fn best_on(&self, limit: Limit) -> Option<Vec2> {
        let (foot, along) = (limit.normal * limit.offset, limit.normal.perp());
        let half_chord = (self.top_speed * self.top_speed - limit.offset * limit.offset).sqrt();
        let (mut low, mut high) = (-half_chord, half_chord);
        for earlier in &self.limits[..self.count] {
            let (slope, lack) = (along.dot(earlier.normal), earlier.offset - foot.dot(earlier.normal));
            if slope > 1e-5 {
                low = low.max(lack / slope);
            } else if slope < -1e-5 {
                high = high.min(lack / slope);
            } else if lack > 1e-5 {
                return None;
            }
        }
        (half_chord >= 0.0 && low <= high + 1e-4).then(|| foot + along * self.wish.dot(along).max(low).min(high))
    }
}
