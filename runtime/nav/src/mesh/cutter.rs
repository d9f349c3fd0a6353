//! The floor that an obstacle or an area covers, as half-planes and a range of heights.

use std::ops::Range;

use glam::{DVec2, Vec3};
use prowl_base::math::{ground, sides_of};

use super::AgentDimensions;
use crate::Volume;

/// A corner within this many meters of a cut counts as lying on it. That avoids slivers too thin for an `f32`.
pub(super) const CUT_TOLERANCE: f64 = 2e-3;

/// A line, with the volume on its left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cut {
    pub through: DVec2,
    pub direction: DVec2,
}

impl Cut {
    /// How far a point is on the side away from the volume.
    pub fn clearance(self, point: DVec2) -> f64 {
        (point - self.through).perp_dot(self.direction)
    }
}

/// The floor that a volume covers.
#[derive(Clone, Debug)]
pub(crate) struct Cutter {
    pub(super) cuts: Vec<Cut>,
    pub(super) heights: Range<f32>,
    /// The box around it, as seen from above.
    pub min: DVec2,
    pub max: DVec2,
}

impl Cutter {
    pub fn for_obstacle(volume: &Volume, agent: AgentDimensions) -> Self {
        // A floor that is flush with the top of a door is not blocked by it.
        let bottom = volume.position.y;
        let top = bottom + (volume.size().y - agent.step).max(agent.step);
        Self::new(&volume.footprint(agent.radius), bottom - agent.height..top)
    }

    pub fn for_area(volume: &Volume, agent: AgentDimensions) -> Self {
        // As in the bake, a volume on a slope still covers the floor at its base.
        let bottom = volume.position.y;
        Self::new(&volume.footprint(0.0), bottom - agent.step..bottom + volume.size().y)
    }

    /// Whether a straight walk passes through the covered floor. Its heights may be off by `error` meters.
    pub fn crosses(&self, from: Vec3, to: Vec3, error: f32) -> bool {
        let mut enters = 0.0_f64;
        let mut leaves = 1.0_f64;
        for cut in &self.cuts {
            let [first, last] = [from, to].map(|point| cut.clearance(ground(point).as_dvec2()) + CUT_TOLERANCE);
            match (first < 0.0, last < 0.0) {
                (false, false) => return false,
                (false, true) => enters = enters.max(first / (first - last)),
                (true, false) => leaves = leaves.min(first / (first - last)),
                (true, true) => {}
            }
        }
        enters < leaves && from.y.min(to.y) < self.heights.end + error && self.heights.start - error < from.y.max(to.y)
    }

    /// The same cutter, reaching this many meters farther down and up.
    pub fn taller(&self, down: f32, up: f32) -> Self {
        Self { heights: self.heights.start - down..self.heights.end + up, ..self.clone() }
    }

    pub(super) fn new(footprint: &[DVec2], heights: Range<f32>) -> Self {
        let cut = |(&a, &b): (&DVec2, &DVec2)| Some(Cut { through: a, direction: (b - a).try_normalize()? });
        Self {
            cuts: sides_of(footprint).filter_map(cut).collect(),
            heights,
            min: footprint.iter().copied().fold(DVec2::INFINITY, DVec2::min),
            max: footprint.iter().copied().fold(DVec2::NEG_INFINITY, DVec2::max),
        }
    }
}
