//! Pacing: measures the pressure on the player, and decides when to ease off.

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use super::Stopwatch;

/// One enemy, as it counts toward a [`threat_score`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Threat {
    /// How dangerous this type of enemy is.
    pub weight: f32,
    /// The distance to the enemy, in meters.
    pub distance: f32,
    /// Whether the enemy is fighting. If so, it counts 1.5 times.
    pub is_engaged: bool,
}

/// The sum of weight × proximity over all enemies. Proximity is 1 at distance 0, and 0 at `max_range`.
///
/// Divide the score by its expected maximum before you pass it to a [`TensionDirector`].
pub fn threat_score(enemies: impl IntoIterator<Item = Threat>, max_range: f32) -> f32 {
    let in_range = enemies.into_iter().filter(|enemy| enemy.distance < max_range);
    in_range.fold(0.0, |sum, Threat { weight, distance, is_engaged }| {
        sum + weight * (1.0 - distance / max_range).min(1.0) * if is_engaged { 1.5 } else { 1.0 }
    })
}

/// A phase of the pacing cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TensionPhase {
    /// Little is happening.
    #[default]
    Rest,
    /// The threat is rising.
    BuildUp,
    /// The threat is at its highest.
    Peak,
    /// A break after a peak.
    Relax,
}

impl TensionPhase {
    /// Every phase, in order.
    #[doc(hidden)]
    pub const ALL: [Self; 4] = [Self::Rest, Self::BuildUp, Self::Peak, Self::Relax];

    /// The name that scripts and traces use.
    pub fn name(self) -> &'static str {
        ["Rest", "BuildUp", "Peak", "Relax"][self as usize]
    }
}

sparse_struct! {
    /// When a [`TensionDirector`] changes phase.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct TensionSettings {
        /// Seconds that the level takes to move about two thirds of the way to the threat. With 0, it follows at once.
        pub smoothing: f32 = 2.0,
        /// The level at which Rest changes to BuildUp. BuildUp returns to Rest below half of this.
        pub build_up_at: f32 = 0.2,
        /// The level at which Peak begins. Peak can end only below this level.
        pub peak_at: f32 = 0.7,
        /// The minimum length of Peak, in seconds.
        pub peak_time: f32 = 4.0,
        /// The length of Relax, in seconds.
        pub relax_time: f32 = 8.0,
    }
}

/// Controls pacing. It smooths the threat into a tension level, and the level drives the phases.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[doc(alias("AiDirector", "Pacing"))]
pub struct TensionDirector {
    /// The settings. They can be changed at any time.
    pub settings: TensionSettings,
    pub(crate) level: f32,
    pub(crate) phase: TensionPhase,
    pub(crate) in_phase: Stopwatch,
}

impl TensionDirector {
    /// Creates a director in the Rest phase.
    pub fn new(settings: TensionSettings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Advances by `dt` seconds, and returns the phase. `threat` is clamped to 0..1. The phase changes at most once per
    /// call.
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
        self.phase = next;
        self.in_phase = Stopwatch::default();
        next
    }

    /// The current phase.
    pub fn phase(&self) -> TensionPhase {
        self.phase
    }

    /// The smoothed threat, from 0 to 1.
    pub fn level(&self) -> f32 {
        self.level
    }

    /// Returns to Rest, with a level of 0.
    pub fn reset(&mut self) {
        *self = Self::new(self.settings);
    }
}
