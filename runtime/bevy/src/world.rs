//! The running world, and which Bevy entity stands for each of its own.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::{Entity, ResMut, Resource};
use prowl_runtime::logic::EntityId;
use prowl_runtime::world::EntityRef;
use prowl_runtime::{Input, Project, World};

use crate::LevelEvent;

/// The level that is playing. It dereferences to the runtime's [`World`], to read it and to [`send`](World::send) it
/// inputs. Leave stepping it to the plugin.
///
/// It is there only from when the level has loaded, so take it as an `Option`, or run a system only if
/// `resource_exists::<ProwlWorld>`.
#[derive(Resource)]
pub struct ProwlWorld {
    world: World,
    /// One that the game has despawned stays here until the world has let it go, for the sake of its last events.
    pub(crate) entities: BTreeMap<EntityId, Entity>,
    pub(crate) ids: EntityHashMap<EntityId>,
    /// Sent, and to be taken in the next step.
    pub(crate) reloading: Option<Project>,
    /// What to announce after the next step.
    pub(crate) news: Vec<LevelEvent>,
}

impl ProwlWorld {
    pub(crate) fn new(world: World) -> Self {
        let (entities, ids) = Default::default();
        Self { world, entities, ids, reloading: None, news: vec![LevelEvent::Started] }
    }

    /// A look at a Bevy entity in the world: its keys, its targets, its path, its prefab.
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

    /// Sends an input that holds nothing of the game's for the world to refuse.
    pub(crate) fn tell(&mut self, input: Input) {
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
