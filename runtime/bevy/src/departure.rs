//! Unpairs entities that leave, whichever side removed them.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::lifecycle::Discard;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use prowl_runtime::Input;

use crate::components::{Origin, Refused};
use crate::{DesiredVelocity, ProwlEntity, ProwlId, ProwlWorld};

/// This is an observer, because a fixed-timestep system would miss removals in frames that have no tick.
pub(crate) fn leave_with_component(
    discard: On<Discard, ProwlEntity>,
    world: Option<ResMut<ProwlWorld>>,
    mut velocities: Query<&mut DesiredVelocity>,
    mut commands: Commands,
) {
    if let Some(mut world) = world
        && let Some(id) = world.ids.remove(&discard.entity)
    {
        world.send_or_log(Input::Despawn(id));
    }
    if let Ok(mut velocity) = velocities.get_mut(discard.entity) {
        velocity.set_if_neq(DesiredVelocity::default());
    }
    commands.entity(discard.entity).try_remove::<(ProwlId, Refused)>();
}

/// Despawns the entities that have left the world. Observers of their last events have already run, and may have kept
/// an entity by removing its [`ProwlEntity`].
pub(crate) fn despawn_departed(mut world: ResMut<ProwlWorld>, mut commands: Commands) {
    let departed: Vec<_> = world.entities.keys().copied().filter(|&id| world.entity(id).is_none()).collect();
    for id in departed {
        if let Some(entity) = world.entity_of(id) {
            world.ids.remove(&entity);
            commands.entity(entity).try_despawn();
        }
        world.entities.remove(&id);
    }
}

/// Ends the world. The entities that the game spawned stay, and join the next world.
pub(crate) fn end_world(ecs: &mut World) {
    ecs.remove_resource::<ProwlWorld>();
    let mut all = ecs.query_filtered::<(Entity, &ProwlEntity), Allow<Disabled>>();
    let all: Vec<_> = all.iter(ecs).map(|(entity, it)| (entity, matches!(it.0, Origin::World))).collect();
    for (entity, is_proxy) in all {
        // It may have been despawned with its parent.
        let Ok(mut entity) = ecs.get_entity_mut(entity) else { continue };
        if is_proxy {
            entity.despawn();
        } else {
            entity.insert(DesiredVelocity::default()).remove::<(ProwlId, Refused)>();
        }
    }
}
