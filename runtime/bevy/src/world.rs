//! The running world, and the mapping between Prowl ids and Bevy entities.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::{Entity, ResMut, Resource};
use prowl_runtime::logic::EntityId;
use prowl_runtime::world::EntityRef;
use prowl_runtime::{Input, Project, World};

use crate::LevelEvent;

/// The level that is playing. It dereferences to the runtime's [`World`], so you can read it and [`send`](World::send)
/// it inputs. Do not step it: the plugin does that.
///
/// This resource exists only after the level has loaded. Take it as an `Option`, or run your system only if
/// `resource_exists::<ProwlWorld>`.
#[derive(Resource)]
pub struct ProwlWorld {
    world: World,
    /// An entity that the game despawned stays here until the world removes it, so that its last events are delivered.
    pub(crate) entities: BTreeMap<EntityId, Entity>,
    pub(crate) ids: EntityHashMap<EntityId>,
    /// A reload that the next step will apply.
    pub(crate) reloading: Option<Project>,
    /// What to announce after the next step.
    pub(crate) pending_events: Vec<LevelEvent>,
}

impl ProwlWorld {
    pub(crate) fn new(world: World) -> Self {
        let (entities, ids) = Default::default();
        Self { world, entities, ids, reloading: None, pending_events: vec![LevelEvent::Started] }
    }

    /// A read-only view of a Bevy entity's Prowl state: its blackboard, targets, path and prefab.
    pub fn get(&self, entity: Entity) -> Option<EntityRef<'_>> {
        self.world.entity(self.id_of(entity)?)
    }

    /// The id of a Bevy entity, if it has joined the world.
    pub fn id_of(&self, entity: Entity) -> Option<EntityId> {
        self.ids.get(&entity).copied()
    }

    /// The Bevy entity for an id, such as one from a blackboard.
    pub fn entity_of(&self, id: EntityId) -> Option<Entity> {
        self.entities.get(&id).copied().filter(|&entity| self.id_of(entity) == Some(id))
    }

    pub(crate) fn pair(&mut self, entity: Entity, id: EntityId) {
        if let Some(earlier) = self.entity_of(id) {
            self.ids.remove(&earlier);
        }
        self.entities.insert(id, entity);
        self.ids.insert(entity, id);
    }

    /// Sends an input that the plugin built, and that the world should never refuse.
    pub(crate) fn send_or_log(&mut self, input: Input) {
        if let Err(error) = self.world.send(input) {
            tracing::error!("{error}");
        }
    }
}

impl Deref for ProwlWorld {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for ProwlWorld {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}

pub(crate) fn step(mut world: ResMut<ProwlWorld>, #[cfg(feature = "link")] link: Option<ResMut<crate::ProwlLink>>) {
    #[cfg(feature = "link")]
    if let Some(mut link) = link {
        return link.step(&mut world);
    }
    world.step();
}
