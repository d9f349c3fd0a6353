//! How an agent moves.

use prowl_base::sparse::sparse_struct;

use crate::{AreaRule, Filter};

/// The height of a body that has no capsule.
const DEFAULT_HEIGHT: f32 = 1.8;

sparse_struct! {
    /// How an agent moves.
    #[derive(Clone, Debug, PartialEq)]
    #[doc(alias = "dtCrowdAgentParams")]
    pub struct NavSettings {
        /// The top speed, in meters per second.
        pub speed: f32 = 3.5,
        /// The acceleration, in meters per second squared.
        pub acceleration: f32 = 12.0,
        /// The turn rate, in degrees per second.
        pub turn_speed: f32 = 540.0,
        /// The distance from the goal at which the agent has arrived, in meters.
        pub stopping_distance: f32 = 0.1,
        /// The agent's radius, in meters.
        pub radius: f32 = 0.4,
        /// The height of the agent's capsule, for a game whose agent position is the center of a capsule.
        pub capsule_height: Option<f32> = None,
        /// The height of the agent's position above its feet, in meters. `None` means half the capsule's height, or
        /// 0 without a capsule.
        pub feet_offset: Option<f32> = None,
        /// Whether the agent turns to face its direction of movement.
        pub face_movement: bool = true,
        /// Whether the agent avoids other agents. Other agents avoid it either way.
        pub avoidance: bool = true,
        /// When two agents meet, the one with the higher weight gives way less.
        #[doc(alias = "priority")]
        pub avoidance_weight: f32 = 1.0,
        /// The seconds between path searches while the goal is moving.
        pub repath_interval: f32 = 0.25,
        /// In a world, the name of the level's bake profile whose navmesh the agent uses. `None` means the main
        /// navmesh.
        pub profile: Option<String> = None,
        /// Which areas and links the agent's paths prefer or avoid.
        pub filter: Filter = Filter::default(),
    }
}

impl NavSettings {
    /// The height of the agent's position above its feet: `feet_offset` if it is set, or else the automatic value.
    pub fn effective_feet_offset(&self) -> f32 {
        self.feet_offset.or(self.capsule_height.map(|height| height / 2.0)).unwrap_or(0.0)
    }

    /// Restores each number that is not finite to its value in `before`. Returns the name of one restored setting.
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

    /// The agent's height: that of its capsule, or else a default.
    #[doc(hidden)]
    pub fn height(&self) -> f32 {
        self.capsule_height.unwrap_or(DEFAULT_HEIGHT)
    }
}
