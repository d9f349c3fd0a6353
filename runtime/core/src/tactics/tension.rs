//! Pacing: how hard the player is pressed, and when to ease off.

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use super::Stopwatch;

/// One enemy, as it counts toward a [`threat_score`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threat {
    /// The weight of its tier.
    pub weight: f32,
    /// Metres to it.
    pub distance: f32,
    /// It is fighting, and counts half as much again.
    pub is_engaged: bool,
}

/// The sum over enemies of weight × proximity, which is 1 at contact and 0 at `max_range`. Divide it by the most that
/// the scene should give, to feed a [`TensionDirector`].
pub fn threat_score(enemies: impl IntoIterator<Item = Threat>, max_range: f32) -> f32 {
    let in_range = enemies.into_iter().filter(|enemy| enemy.distance < max_range);
    in_range.fold(0.0, |sum, Threat { weight, distance, is_engaged }| {
        sum + weight * (1.0 - distance / max_range).min(1.0) * if is_engaged { 1.5 } else { 1.0 }
    })
}

/// Where a fight is in its arc.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TensionPhase {
    /// Little is happening.
    #[default]
    Rest,
    /// The threat is rising.
    BuildUp,
    /// It is at its height.
    Peak,
    /// A breather after a peak.
    Relax,
}

impl TensionPhase {
    /// Every phase, in order.
    #[doc(hidden)]
    pub const ALL: [Self; 4] = [Self::Rest, Self::BuildUp, Self::Peak, Self::Relax];

    /// As scripts and traces have it.
    pub fn name(self) -> &'static str {
        ["Rest", "BuildUp", "Peak", "Relax"][self as usize]
    }
}

sparse_struct! {
    /// When a [`TensionDirector`] changes phase.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct TensionSettings {
        /// Seconds in which the level covers about two thirds of the way to the threat. With 0 it follows at once.
        pub smoothing: f32 = 2.0,
        /// The level at which a rest ends. A build-up that falls to under half of it is a rest again.
        pub build_up_at: f32 = 0.2,
        /// The level at which a peak begins. It ends below this.
        pub peak_at: f32 = 0.7,
        /// The fewest seconds that a peak lasts.
        pub peak_time: f32 = 4.0,
        /// The seconds of relaxing that follow it.
        pub relax_time: f32 = 8.0,
    }
}

/// Smooths a threat into a level, and moves through the phases by it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TensionDirector {
    /// May be changed at any time.
    pub settings: TensionSettings,
    pub(crate) level: f32,
    pub(crate) phase: TensionPhase,
    pub(crate) in_phase: Stopwatch,
}

impl TensionDirector {
    /// At rest.
    pub fn new(settings: TensionSettings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Lets `dt` seconds pass under a threat, which is clamped to 0..1. It changes phase at most once.
    pub fn update(&mut self, dt: f32, threat: f32) -> TensionPhase {
        let TensionSettings { smoothing, build_up_at, peak_at, peak_time, relax_time, _non_exhaustive: _ } =
            self.settings;
        let kept = if smoothing > 0.0 { libm::expf(-dt.max(0.0) / smoothing) } else { 0.0 };
        let threat = if threat.is_nan() { 0.0 } else { threat.clamp(0.0, 1.0) };
        self.level = threat + (self.level - threat) * kept;
        self.in_phase.add(dt);
        let next = match self.phase {
            TensionPhase::Rest if self.level >= build_up_at => TensionPhase::BuildUp,
            TensionPhase::BuildUp if self.level >= peak_at => TensionPhase::Peak,
            TensionPhase::BuildUp if self.level < build_up_at / 2.0 => TensionPhase::Rest,
            TensionPhase::Peak if self.level < peak_at && self.in_phase.has_reached(peak_time) => TensionPhase::Relax,
            TensionPhase::Relax if self.in_phase.has_reached(relax_time) => TensionPhase::Rest,
            same => return same,
        };
        (self.phase, self.in_phase) = (next, Stopwatch::default());
        next
    }

    /// The phase.
    pub fn phase(&self) -> TensionPhase {
        self.phase
    }

    /// The smoothed threat, from 0 to 1.
    pub fn level(&self) -> f32 {
        self.level
    }

    /// Back to rest, at a level of 0.
    pub fn reset(&mut self) {
        *self = Self::new(self.settings);
    }
}
