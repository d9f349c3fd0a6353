//! Noises, and how an agent hears them.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use super::{DEFAULT_MEMORY, default_target_tags};
use crate::logic::EntityId;

/// A sound that agents can hear. It lasts one tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(alias("Stimulus", "Sound"))]
pub struct Noise {
    /// Where it is made.
    pub position: Vec3,
    /// How far away it can be heard, in meters.
    pub reach: f32,
    /// The entity that made the noise. It does not hear the noise itself. If it has one of a listener's target tags, it
    /// becomes that listener's target.
    pub instigator: Option<EntityId>,
    /// The kind of noise, such as `gunshot`.
    pub kind: Option<Arc<str>>,
}

impl Noise {
    /// How many meters farther than a position the noise carries, in a straight line. For the noise in an
    /// [`EventKind::NoiseHeard`](crate::EventKind::NoiseHeard) and the listener's feet, it is how loud that was.
    pub fn loudness_at(&self, position: Vec3) -> f32 {
        (self.reach - self.position.distance(position)).max(0.0)
    }
}

sparse_struct! {
    /// How an agent hears.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Hearing {
        /// The maximum hearing distance in meters, however loud the noise is.
        pub range: f32 = 15.0,
        /// The factor for the reach of a noise that comes through a wall, a floor or a shut door, from 0 to 1.
        pub through_walls: f32 = 0.25,
        /// Seconds for which `heard_noise` and `noise_position` stay set after a noise.
        pub linger: f32 = 3.0,
        /// The kinds of noise that the agent ignores.
        pub ignores: Vec<String> = Vec::new(),
        /// For an agent with no sight: entities with any of these tags are targets.
        pub target_tags: Vec<String> = default_target_tags(),
        /// For an agent with no sight: seconds for which a target is remembered.
        pub memory: f32 = DEFAULT_MEMORY,
    }
}

impl Hearing {
    /// Whether a listener at `position` hears a noise in open space. Does not check the instigator.
    pub fn hears(&self, position: Vec3, noise: &Noise) -> bool {
        crate::tactics::is_heard(noise.position, noise.reach, position, self.range)
            && !self.ignores.iter().any(|ignored| Some(ignored.as_str()) == noise.kind.as_deref())
    }
}

sparse_struct! {
    /// The noises that an entity makes as it walks.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Footsteps {
        /// How far away a step can be heard at full speed, in meters. Slower steps are quieter in proportion.
        pub reach: f32 = 6.0,
        /// Meters between steps.
        pub stride: f32 = 1.2,
    }
}

impl Footsteps {
    /// The kind of these noises.
    pub const KIND: &str = "footsteps";
}
