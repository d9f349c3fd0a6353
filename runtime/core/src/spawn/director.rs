//! The part that measures how hard the player is pressed.

use prowl_base::sparse::sparse_struct;

use crate::tactics::{TensionDirector, TensionSettings};

sparse_struct! {
    /// The part that makes an entity a tension director, which spawners can follow.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Director {
        /// The tag of those whose threat it measures. Left empty, the game or a script gives it the threat.
        pub watches: String = "player".to_owned(),
        /// Metres beyond which an enemy is no threat.
        pub range: f32 = 20.0,
        /// The threat score that counts as 1.
        pub expected_max: f32 = 6.0,
        /// When it changes phase.
        pub tension: TensionSettings = TensionSettings::default(),
    }
}

#[derive(Clone, Debug)]
pub struct Directing {
    pub settings: Director,
    pub tension: TensionDirector,
    /// What it was last fed.
    pub threat: f32,
}
