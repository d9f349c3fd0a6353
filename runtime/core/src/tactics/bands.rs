//! Picks a combat tactic by distance.

use serde::{Deserialize, Serialize};

/// A way to deal with a target. The logic that reads the tactic decides what it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Tactic {
    /// Ignore the target.
    Ignore,
    /// Move toward the target.
    Approach,
    /// Fight hand to hand.
    Melee,
    /// Move sideways while facing the target.
    Strafe,
    /// Attack while moving.
    Kite,
    /// Attack from a distance.
    RangedAttack,
    /// Run away.
    Flee,
    /// Hold position.
    Hold,
    /// Call for help.
    Summon,
}

impl Tactic {
    /// Every tactic.
    #[doc(hidden)]
    pub const ALL: [Self; 9] = [
        Self::Ignore,
        Self::Approach,
        Self::Melee,
        Self::Strafe,
        Self::Kite,
        Self::RangedAttack,
        Self::Flee,
        Self::Hold,
        Self::Summon,
    ];

    /// The name that blackboard keys and scripts use.
    pub fn name(self) -> &'static str {
        ["Ignore", "Approach", "Melee", "Strafe", "Kite", "RangedAttack", "Flee", "Hold", "Summon"][self as usize]
    }
}

/// A tactic, and the maximum distance at which it applies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[doc(alias = "RangeBand")]
pub struct Band {
    /// The maximum distance in meters, inclusive.
    pub max_distance: f32,
    /// The tactic to use.
    pub tactic: Tactic,
}

/// Returns the tactic of the shortest band that covers `distance`, or else `fallback`. The bands can be in any order.
pub fn pick_tactic(bands: impl IntoIterator<Item = Band>, distance: f32, fallback: Tactic) -> Tactic {
    let covering = bands.into_iter().filter(|band| distance <= band.max_distance);
    covering.min_by(|a, b| a.max_distance.total_cmp(&b.max_distance)).map_or(fallback, |band| band.tactic)
}
