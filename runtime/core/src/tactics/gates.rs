//! Stat gates: a low or high stat, such as health, forces or blocks tactics.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Band, Tactic, pick_tactic};

/// The values for which a gate is active. A value equal to the threshold never activates it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Threshold {
    /// Less than this.
    Below(f32),
    /// More than this.
    Above(f32),
}

/// What a gate does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GateEffect {
    /// The agent must flee.
    ForceFlee,
    /// The agent must change to this state.
    ForceState(Arc<str>),
    /// The agent cannot use melee attacks.
    BlockMelee,
    /// The agent cannot use ranged attacks or kite.
    BlockRanged,
    /// The agent cannot summon.
    BlockSummon,
}

/// An effect that depends on one stat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatGate {
    /// When the gate is active.
    pub threshold: Threshold,
    /// What the gate does while it is active.
    pub effect: GateEffect,
}

impl StatGate {
    /// Returns the effect, if the stat is past the threshold.
    pub fn check(&self, stat: f32) -> Option<&GateEffect> {
        let is_past = match self.threshold {
            Threshold::Below(limit) => stat < limit,
            Threshold::Above(limit) => stat > limit,
        };
        is_past.then_some(&self.effect)
    }
}

/// The combined effects of several gates. Make one with `collect()` on an iterator of effects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GateVerdict {
    /// Whether the agent must flee. This overrides all other effects.
    pub must_flee: bool,
    /// The first forced state. `None` if the agent must flee.
    pub state: Option<Arc<str>>,
    /// Whether melee attacks are blocked.
    pub blocks_melee: bool,
    /// Whether ranged attacks and kiting are blocked.
    pub blocks_ranged: bool,
    /// Whether summoning is blocked.
    pub blocks_summon: bool,
}

impl<'a> FromIterator<&'a GateEffect> for GateVerdict {
    fn from_iter<I: IntoIterator<Item = &'a GateEffect>>(effects: I) -> Self {
        let mut verdict = Self::default();
        for effect in effects {
            match effect {
                GateEffect::ForceFlee => verdict.must_flee = true,
                GateEffect::ForceState(state) if verdict.state.is_none() => verdict.state = Some(state.clone()),
                GateEffect::ForceState(_) => {}
                GateEffect::BlockMelee => verdict.blocks_melee = true,
                GateEffect::BlockRanged => verdict.blocks_ranged = true,
                GateEffect::BlockSummon => verdict.blocks_summon = true,
            }
        }
        if verdict.must_flee {
            verdict.state = None;
        }
        verdict
    }
}

impl GateVerdict {
    /// Whether no gate blocks this tactic.
    pub fn allows(&self, tactic: Tactic) -> bool {
        match tactic {
            Tactic::Melee => !self.blocks_melee,
            Tactic::RangedAttack | Tactic::Kite => !self.blocks_ranged,
            Tactic::Summon => !self.blocks_summon,
            _ => true,
        }
    }

    /// Like [`pick_tactic`], but skips blocked tactics. Returns `Flee` if the agent must flee. A blocked `fallback`
    /// becomes `Hold`.
    pub fn pick_tactic(&self, bands: impl IntoIterator<Item = Band>, distance: f32, fallback: Tactic) -> Tactic {
        if self.must_flee {
            return Tactic::Flee;
        }
        let fallback = if self.allows(fallback) { fallback } else { Tactic::Hold };
        pick_tactic(bands.into_iter().filter(|band| self.allows(band.tactic)), distance, fallback)
    }
}
