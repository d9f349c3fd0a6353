//! What a low or a high stat makes an agent do, or keeps it from doing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Band, Tactic, pick_tactic};

/// The side of a number on which a gate has its effect. The number itself is on neither.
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
    /// It must flee.
    ForceFlee,
    /// It must go to this state.
    ForceState(Arc<str>),
    /// It may not fight hand to hand.
    BlockMelee,
    /// It may not attack from afar, standing or kiting.
    BlockRanged,
    /// It may not summon.
    BlockSummon,
}

/// An effect that depends on one stat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatGate {
    /// When.
    pub threshold: Threshold,
    /// What.
    pub effect: GateEffect,
}

impl StatGate {
    /// Its effect, if the stat is past the threshold.
    pub fn check(&self, stat: f32) -> Option<&GateEffect> {
        let is_past = match self.threshold {
            Threshold::Below(limit) => stat < limit,
            Threshold::Above(limit) => stat > limit,
        };
        is_past.then_some(&self.effect)
    }
}

/// The effects of several gates together. Collect them into one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GateVerdict {
    /// Fleeing wins over everything.
    pub must_flee: bool,
    /// The first state that was forced, unless it must flee.
    pub state: Option<Arc<str>>,
    /// Melee is ruled out.
    pub blocks_melee: bool,
    /// Ranged attacks and kiting are.
    pub blocks_ranged: bool,
    /// Summoning is.
    pub blocks_summon: bool,
}

impl<'a> FromIterator<&'a GateEffect> for GateVerdict {
    fn from_iter<I: IntoIterator<Item = &'a GateEffect>>(effects: I) -> Self {
        let mut verdict = Self::default();
        for effect in effects {
            match effect {
                GateEffect::ForceFlee => verdict.must_flee = true,
                GateEffect::ForceState(state) => _ = verdict.state.get_or_insert_with(|| state.clone()),
                GateEffect::BlockMelee => verdict.blocks_melee = true,
                GateEffect::BlockRanged => verdict.blocks_ranged = true,
                GateEffect::BlockSummon => verdict.blocks_summon = true,
            }
        }
        verdict.state.take_if(|_| verdict.must_flee);
        verdict
    }
}

impl GateVerdict {
    /// Whether no gate rules a tactic out.
    pub fn allows(&self, tactic: Tactic) -> bool {
        match tactic {
            Tactic::Melee => !self.blocks_melee,
            Tactic::RangedAttack | Tactic::Kite => !self.blocks_ranged,
            Tactic::Summon => !self.blocks_summon,
            _ => true,
        }
    }

    /// [`pick_tactic`] among what is allowed. It flees if it must, and holds if its fallback is ruled out.
    pub fn pick_tactic(&self, bands: impl IntoIterator<Item = Band>, distance: f32, fallback: Tactic) -> Tactic {
        if self.must_flee {
            return Tactic::Flee;
        }
        let fallback = if self.allows(fallback) { fallback } else { Tactic::Hold };
        pick_tactic(bands.into_iter().filter(|band| self.allows(band.tactic)), distance, fallback)
    }
}
