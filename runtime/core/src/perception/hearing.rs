//! Noises, and how an agent hears them.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use super::{USUAL_MEMORY, usual_target_tags};
use crate::logic::EntityId;

/// Something that can be heard, for one tick.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Noise {
    /// Where it is made.
    pub position: Vec3,
    /// Metres that it carries.
    pub reach: f32,
    /// Who made it. That one does not hear it, and becomes a target of those who look for its tags.
    pub instigator: Option<EntityId>,
    /// Such as `gunshot`.
    pub kind: Option<Arc<str>>,
}

sparse_struct! {
    /// How an agent hears.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Hearing {
        /// Metres beyond which it hears nothing, however loud.
        pub range: f32 = 15.0,
        /// Seconds for which `heard_noise` and `noise_position` stay set after a noise.
        pub linger: f32 = 3.0,
        /// The kinds of noise that it pays no heed to.
        pub ignores: Vec<String> = Vec::new(),
        /// For an agent with no sight: entities with any of these tags are targets.
        pub target_tags: Vec<String> = usual_target_tags(),
        /// For an agent with no sight: seconds for which a target is remembered.
        pub memory: f32 = USUAL_MEMORY,
    }
}

impl Hearing {
    /// Whether a listener at a position hears a noise, leaving aside who made it.
    pub fn hears(&self, position: Vec3, noise: &Noise) -> bool {
        crate::tactics::is_heard(noise.position, noise.reach, position, self.range)
            && !self.ignores.iter().any(|ignored| Some(ignored.as_str()) == noise.kind.as_deref())
    }
}

sparse_struct! {
    /// The noises that an entity makes as it walks.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Footsteps {
        /// Metres that they carry at its full speed. Slower steps are quieter in proportion.
        pub reach: f32 = 6.0,
        /// Metres from one to the next.
        pub stride: f32 = 1.2,
    }
}

impl Footsteps {
    /// The kind of these noises.
    pub const KIND: &str = "footsteps";
}
