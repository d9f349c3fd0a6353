//! Pairs new Bevy entities with Prowl entities, whichever side created them.

use bevy_ecs::prelude::*;
use bevy_transform::helper::TransformHelper;
use prowl_runtime::EventKind;
use prowl_runtime::logic::EntityId;
use prowl_runtime::math::Pose;
use prowl_runtime::project::Entity as Definition;
use prowl_runtime::world::InputError;

use crate::components::{Origin, Refused};
use crate::error::Errors;
use crate::movement::{pose_of, transform_of};
use crate::{ProwlEntity, ProwlId, ProwlWorld};

type Waiting = (Without<ProwlId>, Without<Refused>);

/// Pairs each [`ProwlEntity::named`] with the level's entity of that name.
pub(crate) fn claim_named(
    waiting: Query<(Entity, &ProwlEntity), Waiting>,
    all: Query<&ProwlEntity>,
    mut world: ResMut<ProwlWorld>,
    mut errors: Errors,
    mut commands: Commands,
) {
    for (entity, ProwlEntity(origin)) in &waiting {
        let Origin::Named(name) = origin else { continue };
        let is_proxy = |holder| matches!(all.get(holder), Ok(ProwlEntity(Origin::World)));
        // A known id with no Bevy entity is being despawned.
        let found = world.find(name).map(|found| (found.id(), world.entity_of(found.id())));
        match found.filter(|(id, holder)| holder.is_some() || !world.entities.contains_key(id)) {
            Some((id, holder)) if holder.is_none_or(|holder| holder == entity || is_proxy(holder)) => {
                world.pair(entity, id);
                if let Some(proxy) = holder.filter(|&holder| holder != entity) {
                    commands.entity(proxy).try_despawn();
                }
                commands.entity(entity).try_insert(ProwlId(id));
                continue;
            }
            Some(_) => errors.report_entity(entity, format!("Another entity already stands for `{name}`.")),
            None => errors.report_entity(entity, format!("The level has no entity named `{name}`.")),
        }
        commands.entity(entity).try_insert(Refused);
    }
}

/// Spawns the entities that the game defined. Each gets its [`ProwlId`] after the world has spawned it.
pub(crate) fn send_spawns(
    waiting: Query<(Entity, &ProwlEntity, Option<&Name>), Waiting>,
    transforms: TransformHelper,
    mut world: ResMut<ProwlWorld>,
    mut errors: Errors,
    mut commands: Commands,
) {
    for (entity, ProwlEntity(origin), name) in &waiting {
        let (Origin::Defined(definition), None) = (origin, world.id_of(entity)) else { continue };
        let spawn = |pose| spawn(&mut world, definition, name, pose).map_err(|error| error.to_string());
        match pose_of(entity, &transforms).and_then(spawn) {
            Ok(id) => world.pair(entity, id),
            Err(cause) => {
                errors.report_entity(entity, cause);
                commands.entity(entity).try_insert(Refused);
            }
        }
    }
}

fn spawn(world: &mut ProwlWorld, parts: &Definition, name: Option<&Name>, pose: Pose) -> Result<EntityId, InputError> {
    let prefab = parts.prefab.as_ref().map(|prefab| world.find_prefab(prefab.as_str()).cloned()).transpose()?;
    let name = name.filter(|_| parts.name.is_empty()).map_or(&*parts.name, Name::as_str).to_owned();
    let mut whole = parts.clone();
    whole.name = name;
    whole.prefab = prefab;
    whole.position = pose.position;
    whole.yaw = pose.yaw.to_degrees();
    world.spawn_entity(whole)
}

/// Adds ids to the entities that the game spawned, and spawns a Bevy entity for each Prowl entity that has none.
pub(crate) fn pair_new_entities(
    waiting: Query<Entity, (With<ProwlEntity>, Waiting)>,
    mut world: ResMut<ProwlWorld>,
    mut commands: Commands,
) {
    for (entity, id) in waiting.iter().filter_map(|entity| Some((entity, world.id_of(entity)?))) {
        commands.entity(entity).try_insert(ProwlId(id));
    }

    // Events cover entities that came and went in one step. The list covers those that a snapshot restored.
    let spawned = world.events().iter().filter(|event| event.kind == EventKind::Spawned).map(|event| event.agent);
    let present = world.entities().map(|entity| entity.id()).filter(|&id| world.entity_of(id).is_none());
    let mut new_ids: Vec<EntityId> = spawned.filter(|id| !world.entities.contains_key(id)).chain(present).collect();
    new_ids.sort();
    new_ids.dedup();
    for id in new_ids {
        let name = Name::new(world.name_of(id).map(|name| name.to_string()).unwrap_or_default());
        let transform = transform_of(world.entity(id).map(|entity| entity.pose()).unwrap_or_default());
        let entity = commands.spawn((ProwlEntity(Origin::World), ProwlId(id), name, transform)).id();
        world.pair(entity, id);
    }
}
