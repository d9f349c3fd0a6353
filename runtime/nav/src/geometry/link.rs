//! Off-mesh links: connections between two points that an agent does not cross by walking.

use std::fmt;

use glam::Vec3;
use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

/// How an agent crosses an off-mesh link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum LinkKind {
    /// The agent moves in an arc.
    Jump,
    /// The agent steps out from the upper end, and falls.
    Drop,
    /// The agent climbs vertically at the lower end, at half speed.
    Ladder,
    /// The agent crosses instantly. The distance costs nothing.
    Teleport,
}

impl LinkKind {
    /// Every kind.
    #[doc(hidden)]
    pub const ALL: [Self; 4] = [Self::Jump, Self::Drop, Self::Ladder, Self::Teleport];

    /// The way of an agent's knees during a crossing, in straight pieces. A teleport has none.
    #[doc(hidden)]
    pub fn way_of_knees(self, from: Vec3, to: Vec3) -> impl Iterator<Item = [Vec3; 2]> {
        const KNEE_HEIGHT: f32 = 0.5;
        let count = if self == Self::Teleport { 0 } else { 8 };
        let knees = move |piece: u32| self.point_along(from, to, piece as f32 / count as f32) + Vec3::Y * KNEE_HEIGHT;
        (0..count).map(move |piece| [knees(piece), knees(piece + 1)])
    }

    /// The position of an agent's feet when the fraction `share` of a crossing is done, from 0 to 1.
    pub fn point_along(self, from: Vec3, to: Vec3, share: f32) -> Vec3 {
        let (low, high, climbed) = if from.y < to.y { (from, to, share) } else { (to, from, 1.0 - share) };
        let rise = high.y - low.y;
        let run = (high - low).with_y(0.0).length();
        match self {
            Self::Teleport => from.lerp(to, share),
            Self::Jump => from.lerp(to, share) + Vec3::Y * ((run + 2.0 * rise) * share * (1.0 - share)),
            Self::Drop => {
                low.lerp(high, climbed).with_y(high.y - rise * (1.0 - climbed) * (1.0 - climbed) * (1.0 - climbed))
            }
            Self::Ladder => {
                let top = low.with_y(high.y);
                let gone = climbed * (rise + run);
                if gone < rise { low + Vec3::Y * gone } else { top.move_towards(high, gone - rise) }
            }
        }
    }
}

/// Writes the name in lowercase.
impl fmt::Display for LinkKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(["jump", "drop", "ladder", "teleport"][*self as usize])
    }
}

sparse_struct! {
    /// An off-mesh link. Each end is snapped to the navmesh within
    /// [`DEFAULT_SNAP_RANGE`](crate::DEFAULT_SNAP_RANGE).
    #[derive(Clone, Debug, PartialEq)]
    #[doc(alias("off-mesh link", "dtOffMeshConnection", "NavLink"))]
    pub struct Link {
        /// The name by which the link is enabled and disabled. It is empty for a link that the bake generated.
        pub name: String = String::new() => always,
        /// How the link is crossed.
        pub kind: LinkKind = LinkKind::Jump => always,
        /// Where the link is entered.
        pub start: Vec3 = Vec3::ZERO => always,
        /// Where the link is left.
        pub end: Vec3 = Vec3::ZERO => always,
        /// Whether the link can also be crossed from `end` to `start`.
        #[doc(alias = "bidirectional")]
        pub two_way: bool = true,
        /// The extra cost of a crossing, in meters of walking. It is added to the link's length.
        pub cost: f32 = 1.0,
        /// Whether paths may use the link.
        pub enabled: bool = true,
        /// How many agents may be on the link at once. `None` means as many as fit.
        pub capacity: Option<u32> = None,
    }
}

impl Link {
    /// Whether its numbers make sense.
    #[doc(hidden)]
    pub fn is_valid(&self) -> bool {
        self.start.is_finite() && self.end.is_finite() && (0.0..=1e7).contains(&self.cost) && self.capacity != Some(0)
    }
}
