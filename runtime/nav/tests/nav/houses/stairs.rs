//! A flight of stairs with a landing at each end.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::Vec2;

use super::solids::{Solid, SolidKind, direction_at};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StairKind {
    /// Straight, with treads that reach down to the lower floor.
    Solid { run: f32 },
    /// Straight, with thin treads and no risers.
    Open { run: f32 },
    /// One full turn around a pole.
    Spiral { pole_radius: f32 },
}

#[derive(Clone, Copy, Debug)]
pub struct Flight {
    pub kind: StairKind,
    pub steps: usize,
    pub rise: f32,
    pub width: f32,
    pub has_side_walls: bool,
}

impl Flight {
    /// The flight stands beside the line z = 0, on the side of +z. The lower landing is at height 0 and reaches to
    /// x = `-reach`. The upper landing reaches to x = `reach`.
    pub fn solids(&self, reach: f32) -> Vec<Solid> {
        let top = self.steps as f32 * self.rise;
        let (mut solids, half_length, depth) = match self.kind {
            StairKind::Solid { run } | StairKind::Open { run } => {
                (self.straight(run), self.steps as f32 * run / 2.0, self.width + 1.2)
            }
            StairKind::Spiral { pole_radius } => (self.spiral(pole_radius), 0.0, self.width + pole_radius + 0.6),
        };
        solids.push(Solid::slab(SolidKind::Floor, [-reach, -half_length], [-0.2, 0.0], [0.0, depth]));
        solids.push(Solid::slab(SolidKind::Floor, [half_length, reach], [top - 0.2, top], [0.0, depth]));
        solids
    }

    fn straight(&self, run: f32) -> Vec<Solid> {
        let start = -(self.steps as f32) * run / 2.0;
        let [near, far] = [0.6, 0.6 + self.width];
        let tread = |step: usize| {
            let top = (step + 1) as f32 * self.rise;
            let bottom = if matches!(self.kind, StairKind::Solid { .. }) { -0.2 } else { top - 0.05 };
            let x = [step, step + 1].map(|edge| start + edge as f32 * run);
            Solid::slab(SolidKind::Tread, x, [bottom, top], [near, far])
        };
        let mut solids: Vec<Solid> = (0..self.steps).map(tread).collect();
        if self.has_side_walls {
            let heights = [-0.2, self.steps as f32 * self.rise + 1.1];
            solids.extend(
                [[near - 0.1, near], [far, far + 0.1]]
                    .map(|z| Solid::slab(SolidKind::Wall, [start, -start], heights, z)),
            );
        }
        solids
    }

    fn spiral(&self, pole_radius: f32) -> Vec<Solid> {
        let center = Vec2::new(0.0, self.width + pole_radius + 0.6);
        let turn = TAU / self.steps as f32;
        let at = |edge: usize, radius: f32| center + direction_at(edge as f32 * turn - FRAC_PI_2) * radius;
        // The middle of a tread's outer side is nearer to the pole than its corners are.
        let outer = (pole_radius + self.width) / libm::cosf(turn / 2.0);
        let mut solids = vec![Solid {
            kind: SolidKind::Wall,
            footprint: (0..self.steps).map(|edge| at(edge, pole_radius)).collect(),
            bottom: -0.2,
            top: self.steps as f32 * self.rise + 2.0,
        }];
        for step in 0..self.steps {
            let top = (step + 1) as f32 * self.rise;
            let sector = |from: f32, to: f32| vec![at(step, from), at(step, to), at(step + 1, to), at(step + 1, from)];
            solids.push(Solid {
                kind: SolidKind::Tread,
                footprint: sector(pole_radius, outer),
                bottom: top - 0.08,
                top,
            });
            if self.has_side_walls {
                let footprint = sector(outer, outer + 0.08);
                solids.push(Solid { kind: SolidKind::Wall, footprint, bottom: top - 0.08, top: top + 1.1 });
            }
        }
        solids
    }
}
