//! A linear program: finds the velocity nearest to the preferred one that a set of half-planes allows.

use glam::Vec2;

const MAX_HALF_PLANES: usize = 24;

/// Allows the velocities `v` with `v · normal >= offset`. The normal has unit length.
#[derive(Clone, Copy, Default)]
pub(super) struct HalfPlane {
    pub normal: Vec2,
    pub offset: f32,
}

impl HalfPlane {
    #[inline]
    pub fn allows(&self, velocity: Vec2) -> bool {
        velocity.dot(self.normal) >= self.offset - 1e-5
    }
}

/// Takes half-planes in order of importance, and drops any that conflicts with the earlier ones.
pub(super) struct Solver {
    preferred_velocity: Vec2,
    top_speed: f32,
    pub best: Vec2,
    half_planes: [HalfPlane; MAX_HALF_PLANES],
    count: usize,
}

impl Solver {
    pub fn new(preferred_velocity: Vec2, top_speed: f32) -> Self {
        Self {
            preferred_velocity,
            top_speed,
            best: preferred_velocity,
            half_planes: [HalfPlane::default(); MAX_HALF_PLANES],
            count: 0,
        }
    }

    /// Returns false if the half-plane was dropped.
    #[inline]
    pub fn add(&mut self, half_plane: HalfPlane) -> bool {
        if !half_plane.allows(self.best) {
            let Some(best) = self.best_on(half_plane) else { return false };
            self.best = best;
        }
        if self.count < MAX_HALF_PLANES {
            self.half_planes[self.count] = half_plane;
            self.count += 1;
        }
        true
    }

    /// The best velocity on a half-plane's boundary. If a half-plane excludes the current best velocity, the new
    /// best lies there.
    fn best_on(&self, half_plane: HalfPlane) -> Option<Vec2> {
        let foot = half_plane.normal * half_plane.offset;
        let along = half_plane.normal.perp();
        let half_chord = (self.top_speed * self.top_speed - half_plane.offset * half_plane.offset).sqrt();
        let mut low = -half_chord;
        let mut high = half_chord;
        for earlier in &self.half_planes[..self.count] {
            let slope = along.dot(earlier.normal);
            let deficit = earlier.offset - foot.dot(earlier.normal);
            if slope > 1e-5 {
                low = low.max(deficit / slope);
            } else if slope < -1e-5 {
                high = high.min(deficit / slope);
            } else if deficit > 1e-5 {
                return None;
            }
        }
        if half_chord >= 0.0 && low <= high + 1e-4 {
            Some(foot + along * self.preferred_velocity.dot(along).max(low).min(high))
        } else {
            None
        }
    }
}
