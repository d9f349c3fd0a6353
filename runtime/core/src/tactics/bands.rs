//! A tactic for each distance.

use serde::{Deserialize, Serialize};

/// A way to deal with a target. What each means is up to the logic that reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Tactic {
    /// Pay it no heed.
    Ignore,
    /// Close in.
    Approach,
    /// Fight hand to hand.
    Melee,
    /// Move sideways, facing it.
    Strafe,
    /// Attack on the move.
    Kite,
    /// Attack from afar.
    RangedAttack,
    /// Get away.
    Flee,
    /// Stand firm.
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

    /// As keys and scripts have it.
    pub fn name(self) -> &'static str {
        ["Ignore", "Approach", "Melee", "Strafe", "Kite", "RangedAttack", "Flee", "Hold", "Summon"][self as usize]
    }
}

/// A tactic, and how far out it applies.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Band {
    /// Metres, up to and including this.
    pub max_distance: f32,
    /// What to do.
    pub tactic: Tactic,
}

/// The tactic of the narrowest band that covers a distance, in whatever order they come, or else the fallback.
pub fn pick_tactic(bands: impl IntoIterator<Item = Band>, distance: f32, fallback: Tactic) -> Tactic {
    let covering = bands.into_iter().filter(|band| distance <= band.max_distance);
    covering.min_by(|a, b| a.max_distance.total_cmp(&b.max_distance)).map_or(fallback, |band| band.tactic)
}
