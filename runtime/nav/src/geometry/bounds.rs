//! Axis-aligned boxes.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[doc(alias = "aabb")]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// Stands in for the box around points that are not finite.
    pub(super) const EVERYWHERE: Self = Self { min: Vec3::MIN, max: Vec3::MAX };

    /// The smallest box that holds all the points, if there are any.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        Self::union(points.into_iter().map(|point| Self { min: point, max: point }))
    }

    #[inline]
    pub(crate) fn of_triangle([a, b, c]: [Vec3; 3]) -> Self {
        Self { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    pub(crate) fn union(boxes: impl Iterator<Item = Self>) -> Option<Self> {
        boxes.reduce(Self::merged_with)
    }

    #[inline]
    pub(super) fn merged_with(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether two boxes have a point in common.
    #[inline]
    pub(crate) fn touches(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// A distance that is more than any rounding error of the coordinates in this box.
    pub(super) fn rounding_margin(&self) -> f32 {
        1e-3 + 1e-6 * self.min.abs().max(self.max.abs()).max_element()
    }

    /// A slightly larger box, so that rounding cannot make a search miss what is on the surface of this one.
    pub(crate) fn padded(&self) -> Self {
        let margin = self.rounding_margin();
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub(super) fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|bits| {
            Vec3::select(glam::BVec3::new(bits & 1 == 0, bits & 2 == 0, bits & 4 == 0), self.min, self.max)
        })
    }

    /// The length of each side.
    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }

    /// The center of the box.
    pub fn center(&self) -> Vec3 {
        (self.min + self.max) / 2.0
    }
}
