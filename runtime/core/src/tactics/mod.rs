//! Building blocks for combat and stealth AI. Each is a plain type or function that needs no world. The types that
//! track entities are generic over the id.

mod aggro;
mod bands;
mod gates;
mod memory;
mod noise_bus;
mod ring;
mod tension;
mod tracker;
mod vision;

pub use aggro::AggroTable;
pub use bands::{Band, Tactic, pick_tactic};
pub use gates::{GateEffect, GateVerdict, StatGate, Threshold};
pub(crate) use memory::Held;
pub use memory::{AlertMemory, PainMemory};
pub use noise_bus::{NoiseBus, is_heard};
pub(crate) use ring::Holder;
pub use ring::{Ring, RingBearing, RingRequest, RingSlot, SurroundRing};
pub use tension::{TensionDirector, TensionPhase, TensionSettings, Threat, threat_score};
pub use tracker::{GiveUp, LostTargetTracker, TrackerState};
pub use vision::{Viewpoint, in_field_of_view, nearest_visible};

/// How far from a target to stop, so that it is just within reach: `max(0, attack range − body radius − 0.2)`.
pub fn stop_distance(attack_range: f32, body_radius: f32) -> f32 {
    (attack_range - body_radius - 0.2).max(0.0)
}

/// Elapsed seconds, summed from time steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Stopwatch(pub f64);

impl Stopwatch {
    pub fn add(&mut self, dt: f32) {
        self.0 += f64::from(dt.max(0.0));
    }

    pub fn seconds(self) -> f32 {
        self.0 as f32
    }

    /// Allows for rounding, so that 60 steps of 1/60 s reach one second.
    pub fn has_reached(self, seconds: f32) -> bool {
        self.0 >= f64::from(seconds) * (1.0 - 1e-6)
    }
}
