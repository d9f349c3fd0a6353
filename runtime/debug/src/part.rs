//! The role of an entity that is not an agent.

use prowl_core::project::Entity;
use prowl_core::world::EntityRef;

/// The role of an entity that is not an agent. It decides the entity's icon and color.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// A spawner.
    Spawner,
    /// A tension director.
    Director,
    /// A smart object.
    SmartObject,
    /// A cover point.
    Cover,
    /// An entity that only runs a script, and has no tag by which an agent could see it.
    Script,
}

impl Part {
    /// The first role that a definition has. `None` for an agent.
    pub fn of(entity: &Entity) -> Option<Self> {
        if entity.is_agent() {
            return None;
        }
        Self::first_present([
            (Self::Spawner, entity.spawner.is_some()),
            (Self::Director, entity.director.is_some()),
            (Self::SmartObject, entity.smart_object.is_some()),
            (Self::Cover, entity.cover.is_some()),
            (Self::Script, entity.script.is_some() && entity.tags.is_empty()),
        ])
    }

    pub(super) fn of_entity_in_world(entity: EntityRef) -> Option<Self> {
        if entity.is_agent() {
            return None;
        }
        Self::first_present([
            (Self::Spawner, entity.spawner().is_some()),
            (Self::Director, entity.tension().is_some()),
            (Self::SmartObject, entity.smart_object().is_some()),
            (Self::Cover, entity.cover().is_some()),
            (Self::Script, entity.has_script() && entity.tags().next().is_none()),
        ])
    }

    fn first_present(roles: [(Self, bool); 5]) -> Option<Self> {
        roles.into_iter().find(|(_, is_present)| *is_present).map(|(role, _)| role)
    }
}
