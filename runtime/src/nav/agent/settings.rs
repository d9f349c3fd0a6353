//! How an agent moves.

use crate::nav::Filter;
use crate::sparse::sparse_struct;

/// The height of a body that has no capsule.
const USUAL_HEIGHT: f32 = 1.8;

sparse_struct! {
    /// How an agent moves.
    #[derive(Clone, Debug, PartialEq)]
    pub struct NavSettings {
        /// Metres a second.
        pub speed: f32 = 3.5,
        /// Metres a second, each second.
        pub acceleration: f32 = 12.0,
        /// Degrees a second.
        pub turn_speed: f32 = 540.0,
        /// Metres from the goal at which it has arrived.
        pub stopping_distance: f32 = 0.1,
        /// The radius of its body, in metres.
        pub radius: f32 = 0.4,
        /// The height of a capsule that is centred on its position, for a game that moves it by one.
        pub capsule_height: Option<f32> = None,
        /// Metres from its feet up to its position. `None` is half its capsule, or else 0.
        pub feet_offset: Option<f32> = None,
        /// Whether it turns to face the way it walks.
        pub face_movement: bool = true,
        /// Whether it steps round others. They step round it either way.
        pub avoidance: bool = true,
        /// Of two that meet, the heavier gives way less.
        pub avoidance_weight: f32 = 1.0,
        /// Seconds between plans while it follows something that moves.
        pub repath_interval: f32 = 0.25,
        /// In a world, the level's profile whose mesh it walks. `None` is the main one.
        pub profile: Option<String> = None,
        /// Which areas and links its paths prefer or avoid.
        pub filter: Filter = Filter::default(),
    }
}

impl NavSettings {
    /// Metres from its feet up to its position, chosen or derived.
    pub fn effective_feet_offset(&self) -> f32 {
        self.feet_offset.or(self.capsule_height.map(|height| height / 2.0)).unwrap_or(0.0)
    }

    pub(crate) fn height(&self) -> f32 {
        self.capsule_height.unwrap_or(USUAL_HEIGHT)
    }
}
