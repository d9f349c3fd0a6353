//! Keeps Bevy transforms and Prowl poses in sync, whichever side moves the entity.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_transform::prelude::*;
use prowl_runtime::Input;
use prowl_runtime::math::{Pose, yaw_of};
use prowl_runtime::nav::{Mover, NavAgent};

use crate::error::Errors;
use crate::{DesiredVelocity, MovedByGame, ProwlEntity, ProwlId, ProwlWorld};

/// Computed from the ancestors, because a `GlobalTransform` is one frame old on the fixed timestep.
pub(crate) fn pose_of(entity: Entity, transforms: &TransformHelper) -> Result<Pose, String> {
    let global = transforms.compute_global_transform(entity).map_err(|error| error.to_string())?.affine();
    if !global.is_finite() {
        return Err("Its transform holds a number that is not finite.".to_owned());
    }
    Ok(Pose { position: global.translation.into(), yaw: yaw_of(global.transform_vector3(Vec3::NEG_Z), 0.0) })
}

pub(crate) fn transform_of(pose: Pose) -> Transform {
    Transform::from_translation(pose.position).with_rotation(Quat::from_rotation_y(pose.yaw))
}

/// Tells the world which entities the game moves, and where they are.
pub(crate) fn read_transforms(
    entities: Query<(Entity, Has<MovedByGame>), With<ProwlEntity>>,
    transforms: TransformHelper,
    mut world: ResMut<ProwlWorld>,
    mut errors: Errors,
    mut reported: Local<EntityHashSet>,
) {
    let mut faulty = EntityHashSet::new();
    for (entity, is_moved_by_game) in &entities {
        let Some(id) = world.id_of(entity) else { continue };
        // An entity that does not exist yet is spawned in this tick, and moves itself by default.
        let (mover, pose) = match world.entity(id) {
            Some(known) => (known.nav().map(|nav| nav.mover), Some(known.pose())),
            None => (Some(Mover::Itself), None),
        };
        let wanted = if is_moved_by_game { Mover::Game } else { Mover::Itself };
        if mover.is_some_and(|mover| mover != wanted) {
            world.send_or_log(Input::SetMover(id, wanted));
        }
        match is_moved_by_game.then(|| pose_of(entity, &transforms)) {
            Some(Ok(now)) if pose != Some(now) => world.send_or_log(Input::Place(id, now)),
            Some(Err(cause)) => {
                faulty.insert(entity);
                if !reported.contains(&entity) {
                    errors.report_entity(entity, cause);
                }
            }
            _ => {}
        }
    }
    *reported = faulty;
}

/// Writes each agent's desired velocity, and the transforms of the entities that Prowl moves. Scale is not changed.
pub(crate) fn write_transforms(
    mut entities: Query<(Entity, &ProwlId, &mut DesiredVelocity, Option<&ChildOf>, Has<MovedByGame>)>,
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform>)>,
    world: Res<ProwlWorld>,
) {
    for (entity, id, mut velocity, child_of, is_moved_by_game) in &mut entities {
        let Some(known) = world.entity(**id) else { continue };
        velocity.set_if_neq(DesiredVelocity(known.nav().map_or(Vec3::ZERO, NavAgent::desired_velocity)));
        if is_moved_by_game {
            continue;
        }
        let mut wanted = transform_of(known.pose());
        if let Some(parent) = child_of.and_then(|it| transforms.p0().compute_global_transform(it.parent()).ok()) {
            wanted.translation = parent.affine().inverse().transform_point3(wanted.translation);
            wanted.rotation = parent.rotation().inverse() * wanted.rotation;
        }
        // Under a parent with zero scale, no local transform gives the wanted position.
        if !wanted.is_finite() {
            continue;
        }
        if let Ok(mut transform) = transforms.p1().get_mut(entity) {
            let scale = transform.scale;
            transform.set_if_neq(wanted.with_scale(scale));
        }
    }
}
