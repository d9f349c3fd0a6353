//! An agent on its way from one world to another.

use std::collections::BTreeMap;
use std::sync::Arc;

use prowl_nav::{Mover, NavSettings};
use serde::{Deserialize, Serialize};

use super::Fields;
use crate::assets::Entity;
use crate::logic::{AssetPath, EntityId, Value};
use crate::perception::{Hearing, Sight};

/// An agent that was [taken](crate::World::take_agent) from a world, and can be [put](crate::World::put_agent) into any
/// world of its project.
// Saved games and recordings store the fields by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[doc(alias("transfer", "migrate", "travel"))]
pub struct TakenAgent {
    /// Its prefab is not resolved, so that the agent follows later edits.
    pub(crate) definition: Entity,
    pub(crate) level: AssetPath,
    /// The id that it had there.
    pub(crate) id: Option<EntityId>,
    /// The ticks per second of all times below.
    pub(crate) tick_rate: u32,
    pub(crate) settings: SavedSettings,
    /// What its definition gave it.
    pub(crate) defined: SavedSettings,
    pub(crate) is_sight_off: bool,
    pub(crate) is_hearing_off: bool,
    /// Only if an input has set it.
    pub(crate) visibility: Option<f32>,
    pub(crate) mover: Mover,
    pub(crate) is_crouching: bool,
    /// The shared route that it was switched to.
    pub(crate) route: Option<Arc<str>>,
    /// Its script has had its `on_start`.
    pub(crate) has_started: bool,
    pub(crate) is_brain_off: bool,
    /// An input has given it `logic`, in place of the logic in its definition.
    pub(crate) is_logic_swapped: bool,
    pub(crate) logic: Option<AssetPath>,
    pub(crate) keys: BTreeMap<String, Value>,
    /// The keys that it would start with, but that are unset.
    pub(crate) unset_keys: Vec<String>,
    /// The id of each cooldown, and the ticks that are left of it.
    pub(crate) cooldowns: Vec<(u64, u64)>,
    pub(crate) initial_fields: Fields,
    pub(crate) fields: Fields,
}

/// The settings that both a definition and an input can change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SavedSettings {
    pub team: u32,
    pub tags: Vec<String>,
    pub movement: Option<NavSettings>,
    pub sight: Option<Arc<Sight>>,
    pub hearing: Option<Hearing>,
    /// In ticks.
    pub think_interval: u64,
}

impl TakenAgent {
    /// The agent's name.
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// The prefab that the agent is an instance of.
    pub fn prefab(&self) -> Option<&AssetPath> {
        self.definition.prefab.as_ref()
    }

    /// The value of one of the agent's blackboard keys.
    pub fn key(&self, name: &str) -> Option<&Value> {
        self.keys.get(name)
    }
}
