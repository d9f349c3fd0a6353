//! Warnings that a running world raises.

use std::borrow::Cow;

use prowl_base::codes::codes;
use serde::{Deserialize, Serialize};

use super::{Agent, Body, EventKind};

/// A script can cause new errors without end, so each agent reports only this many.
const MAX_WARNINGS: usize = 100;

codes! {
    /// The cause of a warning event. See [`Event::warning_code`](super::Event::warning_code).
    ///
    /// The numbers are from 2000 to 2999.
    #[derive(Serialize, Deserialize)]
    #[serde(from = "u32", into = "u32")]
    pub enum WarningCode {
        /// The warning was saved by a release that has other codes, or none.
        Other = 2000 "other",
        /// One of the game's own nodes raised the warning.
        FromGameNode = 2001 "from_game_node",
        /// A script had a runtime error.
        ScriptError = 2002 "script_error",
        /// An input names an entity that this world has never had.
        UnknownEntity = 2100 "unknown_entity",
        /// An input names a key that the project does not declare or use.
        UnknownKey = 2101 "unknown_key",
        /// An input names an event that the project does not declare or use.
        UnknownEvent = 2102 "unknown_event",
        /// An input names a state that the entity's brain does not have.
        UnknownState = 2103 "unknown_state",
        /// An input names a behavior that the entity's brain does not have.
        UnknownBehavior = 2104 "unknown_behavior",
        /// An input names an obstacle that the world does not have.
        UnknownObstacle = 2105 "unknown_obstacle",
        /// An input names an off-mesh link that the level does not have.
        UnknownLink = 2106 "unknown_link",
        /// An input names a tree, state machine or archetype that is missing or has errors.
        UnknownLogic = 2107 "unknown_logic",
        /// An environment query is missing or has errors.
        UnknownQuery = 2108 "unknown_query",
        /// A node names a spawner that the world does not have.
        UnknownSpawner = 2109 "unknown_spawner",
        /// An input or a node names a door that the level does not have.
        UnknownDoor = 2110 "unknown_door",
        /// An input or a node names a route that the level does not have.
        UnknownRoute = 2111 "unknown_route",
        /// An input names an area that no input has added.
        UnknownArea = 2150 "unknown_area",
        /// An input names geometry that the world does not have.
        UnknownGeometry = 2151 "unknown_geometry",
        /// A declared key was given a value of a different type.
        WrongType = 2200 "wrong_type",
        /// A node gave NaN or infinity.
        NotFinite = 2201 "not_finite",
        /// A node or a script sent an input that `World::send` would reject, or that only the game can send.
        InvalidInput = 2202 "invalid_input",
        /// The entity has no brain.
        NoBrain = 2300 "no_brain",
        /// The entity has no movement.
        NoMovement = 2301 "no_movement",
        /// The entity has no patrol route.
        NoRoute = 2302 "no_route",
        /// The entity has no script.
        NoScript = 2303 "no_script",
        /// The entity is in no squad.
        NoSquad = 2304 "no_squad",
        /// The entity has no script with an `on_message` function.
        NoMessageReceiver = 2305 "no_message_receiver",
        /// The entity is not a spawner.
        NotASpawner = 2306 "not_a_spawner",
        /// The entity is not a tension director.
        NotADirector = 2307 "not_a_director",
        /// A point to warp to or to spawn at is not on the navmesh.
        OffNavMesh = 2400 "off_navmesh",
        /// A prefab is missing or has errors, or the world is full.
        CannotSpawn = 2401 "cannot_spawn",
        /// A bake at run time failed.
        BakeFailed = 2402 "bake_failed",
        /// A script had too many callbacks in one tick.
        TooManyCallbacks = 2403 "too_many_callbacks",
        /// A smart object's tree, or another tree that was chosen at run time, tried to start a second such tree.
        NestedObjectTree = 2404 "nested_object_tree",
        /// A navmesh file or a tile in it is missing, damaged or out of date, or a tile could not be loaded.
        TileProblem = 2410 "tile_problem",
    }
}

impl From<u32> for WarningCode {
    fn from(number: u32) -> Self {
        Self::from_number(number).unwrap_or(Self::Other)
    }
}

impl From<WarningCode> for u32 {
    fn from(code: WarningCode) -> Self {
        code.number()
    }
}

/// A warning that has not been raised yet.
pub(crate) struct Warning {
    pub code: WarningCode,
    /// A hash of the name that the warning is about, or 0.
    subject: u64,
    pub message: Cow<'static, str>,
}

impl Warning {
    pub fn new(code: WarningCode, message: impl Into<Cow<'static, str>>) -> Self {
        Self { code, subject: 0, message: message.into() }
    }

    /// An agent raises a warning once for each code and subject. The subject is saved and hashed, so it must be a name
    /// or an id, and never a part of the message.
    pub fn about(self, subject: impl Serialize) -> Self {
        Self { subject: prowl_base::hash::of(&subject), ..self }
    }
}

impl Body {
    /// Raises a warning, unless this agent has raised one with the same code and subject.
    pub(crate) fn warn_once(&mut self, warning: Warning) {
        if self.is_new_warning(&warning) {
            self.outbox.push(EventKind::UnsentWarning { code: warning.code, message: warning.message.into_owned() });
        }
    }

    /// Whether a warning should be raised. If so, it is remembered as raised.
    pub(crate) fn is_new_warning(&mut self, warning: &Warning) -> bool {
        let id = prowl_base::hash::of(&(warning.code.number(), warning.subject));
        if self.cold.warnings.contains(&id) || self.cold.warnings.len() >= MAX_WARNINGS {
            return false;
        }
        self.cold.warnings.push(id);
        true
    }
}

impl Agent<'_> {
    /// Raises a warning event, unless this agent has raised one with the same text.
    ///
    /// The world's state remembers a hash of the text. To be free to reword it, use
    /// [`warn_once_about`](Self::warn_once_about).
    pub fn warn_once(&mut self, message: &str) {
        self.warn_once_about(message, message);
    }

    /// Raises a warning event, unless this agent has raised one with the same subject.
    pub fn warn_once_about(&mut self, subject: &str, message: &str) {
        self.body.warn_once(Warning::new(WarningCode::FromGameNode, message.to_owned()).about(subject));
    }

    /// Whether every number is finite. If not, it raises a warning that names the method.
    pub(super) fn require_finite(&mut self, method: &str, numbers: &[f32]) -> bool {
        let are_finite = numbers.iter().all(|number| number.is_finite());
        if !are_finite {
            self.warn_not_finite(method);
        }
        are_finite
    }

    pub(super) fn warn_not_finite(&mut self, method: &str) {
        let message =
            format!("A node gave NaN or infinity to `{method}`, so the call did nothing. Fix the node's code.");
        self.body.warn_once(Warning::new(WarningCode::NotFinite, message).about(method));
    }
}
