//! The one scoring function, shared by running agents, the editor's preview and `prowl score`.

use super::curve::unit_range;
use super::{Behavior, Consideration};

/// A behavior's score, step by step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// The considerations' outputs, multiplied.
    pub product: f32,
    /// The product with the compensation factor applied, so that a behavior is not penalized for having many
    /// considerations.
    pub compensated: f32,
    /// The final score, with weight and scale applied, from 0 to 1. At 0 the behavior cannot run.
    pub utility: f32,
}

impl Consideration {
    /// Where a raw input lies in the range, from 0 to 1.
    pub fn normalize(&self, raw: f32) -> f32 {
        unit_range((raw - self.min) / (self.max - self.min))
    }

    /// The output for a raw input.
    pub fn output(&self, raw: f32) -> f32 {
        let x = self.normalize(raw);
        self.curve.as_ref().map_or(x, |curve| curve.at(x))
    }

    /// The raw input that previews start with.
    pub fn middle(&self) -> f32 {
        self.min.midpoint(self.max)
    }
}

impl Behavior {
    /// The score, given one raw input for each consideration and the archetype's scale.
    pub fn score(&self, raw_inputs: impl IntoIterator<Item = f32>, scale: f32) -> Score {
        Score::of(&self.considerations, raw_inputs, self.weight, scale)
    }
}

impl Score {
    /// The score of some considerations, for one raw input each.
    pub fn of(
        considerations: &[Consideration],
        raw_inputs: impl IntoIterator<Item = f32>,
        weight: f32,
        scale: f32,
    ) -> Self {
        let product: f32 = considerations.iter().zip(raw_inputs).map(|(c, raw)| c.output(raw)).product();
        let count = considerations.len().max(1) as f32;
        let compensated = product + (1.0 - product) * (1.0 - 1.0 / count) * product;
        Self { product, compensated, utility: unit_range(compensated * weight * scale) }
    }
}
