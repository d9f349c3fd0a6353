//! The entities around which tiles are loaded.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::logic::EntityId;
use crate::project::Entity;

/// The streaming sources other than players. This is also its saved form.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Sources {
    /// The entities whose definitions make them sources.
    defined: BTreeSet<EntityId>,
    /// What inputs have set. It overrides the definitions, and counts for players too.
    set_by_input: BTreeMap<EntityId, bool>,
}

impl Sources {
    pub fn define(&mut self, id: EntityId, entity: &Entity) {
        if entity.streaming_source {
            self.defined.insert(id);
        } else {
            self.defined.remove(&id);
        }
    }

    pub fn set(&mut self, id: EntityId, is_source: bool) {
        self.set_by_input.insert(id, is_source);
    }

    pub fn forget(&mut self, id: EntityId) {
        self.defined.remove(&id);
        self.set_by_input.remove(&id);
    }

    pub fn contains(&self, id: EntityId, players: &BTreeSet<EntityId>) -> bool {
        let is_defined = || players.contains(&id) || self.defined.contains(&id);
        self.set_by_input.get(&id).copied().unwrap_or_else(is_defined)
    }

    /// An entity can come more than once.
    pub fn ids<'a>(&'a self, players: &'a BTreeSet<EntityId>) -> impl Iterator<Item = EntityId> + 'a {
        let known = players.iter().chain(&self.defined).chain(self.set_by_input.keys());
        known.copied().filter(|&id| self.contains(id, players))
    }
}
