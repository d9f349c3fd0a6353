//! How an agent moves.

use prowl_base::sparse::sparse_struct;

use crate::{AreaRule, Filter};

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

    /// Gives each number that is not finite its value in `before`. Returns what one of them is called.
    #[doc(hidden)]
    pub fn undo_non_finite(&mut self, before: &Self) -> Option<&'static str> {
        // No `..`, so that a new field cannot be forgotten.
        let Self {
            speed,
            acceleration,
            turn_speed,
            stopping_distance,
            radius,
            capsule_height,
            feet_offset,
            face_movement: _,
            avoidance: _,
            avoidance_weight,
            repath_interval,
            profile: _,
            filter,
            _non_exhaustive: _,
        } = self;
        let mut undone = None;
        for (name, number, old) in [
            ("`speed`", speed, before.speed),
            ("`acceleration`", acceleration, before.acceleration),
            ("`turn_speed`", turn_speed, before.turn_speed),
            ("`stopping_distance`", stopping_distance, before.stopping_distance),
            ("`radius`", radius, before.radius),
            ("`avoidance_weight`", avoidance_weight, before.avoidance_weight),
            ("`repath_interval`", repath_interval, before.repath_interval),
        ] {
            if !number.is_finite() {
                *number = old;
                undone = Some(name);
            }
        }
        for (name, number, old) in [
            ("`capsule_height`", capsule_height, before.capsule_height),
            ("`feet_offset`", feet_offset, before.feet_offset),
        ] {
            if number.is_some_and(|number| !number.is_finite()) {
                *number = old;
                undone = Some(name);
            }
        }
        filter.areas.retain(|area, rule| {
            if !matches!(rule, AreaRule::Cost(cost) if !cost.is_finite()) {
                return true;
            }
            undone = Some("an area's cost");
            let Some(&old) = before.filter.areas.get(area) else { return false };
            *rule = old;
            true
        });
        undone
    }

    #[doc(hidden)]
    pub fn height(&self) -> f32 {
        self.capsule_height.unwrap_or(USUAL_HEIGHT)
    }
}
