//! Ways between two points that are not walked.

use std::fmt;

use glam::Vec3;
use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

/// How a link is crossed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LinkKind {
    /// In an arc.
    Jump,
    /// Out from the upper end, and down.
    Drop,
    /// Straight up or down at the lower end, at half speed.
    Ladder,
    /// At once. Its length costs nothing.
    Teleport,
}

impl LinkKind {
    /// Every kind.
    #[doc(hidden)]
    pub const ALL: [Self; 4] = [Self::Jump, Self::Drop, Self::Ladder, Self::Teleport];

    /// Where feet are when a `share`, from 0 to 1, of a crossing is done.
    pub fn point_along(self, from: Vec3, to: Vec3, share: f32) -> Vec3 {
        let (low, high, climbed) = if from.y < to.y { (from, to, share) } else { (to, from, 1.0 - share) };
        let (rise, run) = (high.y - low.y, (high - low).with_y(0.0).length());
        match self {
            Self::Teleport => from.lerp(to, share),
            Self::Jump => from.lerp(to, share) + Vec3::Y * ((run + 2.0 * rise) * share * (1.0 - share)),
            Self::Drop => {
                low.lerp(high, climbed).with_y(high.y - rise * (1.0 - climbed) * (1.0 - climbed) * (1.0 - climbed))
            }
            Self::Ladder => {
                let (top, gone) = (low.with_y(high.y), climbed * (rise + run));
                if gone < rise { low + Vec3::Y * gone } else { top.move_towards(high, gone - rise) }
            }
        }
    }
}

/// In lower case.
impl fmt::Display for LinkKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["jump", "drop", "ladder", "teleport"][*self as usize])
    }
}

sparse_struct! {
    /// An off-mesh link. Each end is snapped to the mesh within [`DEFAULT_SNAP_RANGE`](crate::DEFAULT_SNAP_RANGE).
    #[derive(Clone, Debug, PartialEq)]
    pub struct Link {
        /// What it is switched by. A link that the bake generated has none.
        pub name: String = String::new() => always,
        /// How it is crossed.
        pub kind: LinkKind = LinkKind::Jump => always,
        /// Where it is entered.
        pub start: Vec3 = Vec3::ZERO => always,
        /// Where it is left.
        pub end: Vec3 = Vec3::ZERO => always,
        /// Whether it can be crossed from its end too.
        pub two_way: bool = true,
        /// Metres of walking that a crossing is worth, on top of its length.
        pub cost: f32 = 1.0,
        /// Whether paths may use it.
        pub enabled: bool = true,
    }
}

impl Link {
    pub(crate) fn is_valid(&self) -> bool {
        self.start.is_finite() && self.end.is_finite() && (0.0..=1e7).contains(&self.cost)
    }
}
