//! The tension director component, which measures the pressure on the player.

use prowl_base::sparse::sparse_struct;

use crate::tactics::{TensionDirector, TensionSettings};

sparse_struct! {
    /// The component that makes an entity a tension director. Spawners can use it for pacing.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Director {
        /// The director measures the threat to entities with this tag. If empty, the game or a script sets the threat.
        pub watches: String = "player".to_owned(),
        /// Meters beyond which an enemy is no threat.
        pub range: f32 = 20.0,
        /// The threat score that counts as 1.
        pub expected_max: f32 = 6.0,
        /// The settings for phase changes.
        pub tension: TensionSettings = TensionSettings::default(),
    }
}

#[derive(Clone, Debug)]
pub struct DirectorState {
    pub settings: Director,
    pub tension: TensionDirector,
    /// The most recent threat value.
    pub threat: f32,
}
