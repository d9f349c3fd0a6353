//! What an entity that is no agent is there for.

use prowl_core::project::Entity;
use prowl_core::world::EntityRef;
use serde::{Deserialize, Serialize};

/// What an entity that is no agent is there for, and so is drawn as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Part {
    /// It spawns others.
    Spawner,
    /// It is a tension director.
    Director,
    /// Agents use it.
    SmartObject,
    /// Agents hide at it.
    Cover,
    /// It only runs a script, and has no tag that anyone could see it by.
    Script,
}

impl Part {
    /// The first that an entity has, unless it is an agent.
    pub fn of(entity: &Entity) -> Option<Self> {
        let Entity { spawner, director, smart_object, cover, script, tags, .. } = entity;
        let only_runs = script.is_some() && tags.is_empty();
        Self::first([spawner.is_some(), director.is_some(), smart_object.is_some(), cover.is_some(), only_runs])
            .filter(|_| !entity.is_agent())
    }

    pub(super) fn of_living(entity: EntityRef) -> Option<Self> {
        let (spawns, directs) = (entity.spawner().is_some(), entity.tension().is_some());
        let only_runs = entity.has_script() && entity.tags().next().is_none();
        Self::first([spawns, directs, entity.smart_object().is_some(), entity.cover().is_some(), only_runs])
            .filter(|_| !entity.is_agent())
    }

    fn first(has: [bool; 5]) -> Option<Self> {
        let all = [Self::Spawner, Self::Director, Self::SmartObject, Self::Cover, Self::Script];
        all.into_iter().zip(has).find_map(|(part, has)| has.then_some(part))
    }
}
