//! What a script can know of other entities, and do to the world.

use glam::Vec3;
use prowl_nav::{Bounds, Volume, VolumeShape};
use rhai::Dynamic;

use super::{Function, Given, Reply, command, done, list, maybe, reply};
use crate::script::visit::Visit;
use crate::sim::{Command, RequestKind};

/// Metres. It bounds the work of a bake that a script asks for.
const WIDEST_BAKE: f32 = 500.0;

fn ask(visit: &mut Visit, given: Given, kind: RequestKind) -> Reply {
    visit.spend(1)?;
    done(visit.body.request(kind, given.text(0)?.into()))
}

fn bake(visit: &mut Visit, given: Given) -> Reply {
    visit.spend(200)?;
    let (vertices, indices) = (given.items(0)?, given.items(1)?);
    let vertices = (0..vertices.len()).map(|place| Given(&vertices).vector(place)).collect::<Result<Vec<Vec3>, _>>()?;
    let index = |value: &Dynamic| {
        value.as_int().ok().filter(|&index| (0..vertices.len() as i64).contains(&index)).map(|index| index as u32)
    };
    let indices: Vec<u32> =
        indices.iter().map(index).collect::<Option<_>>().ok_or("Each index must be the place of a vertex, from 0.")?;
    let (triangles, []) = indices.as_chunks() else {
        return Err("There must be three indices for each triangle.".to_owned());
    };
    if Bounds::around(vertices.iter().copied()).is_some_and(|bounds| bounds.size().max_element() > WIDEST_BAKE) {
        return Err(format!("The triangles must lie within {WIDEST_BAKE} m of each other."));
    }
    command(visit, Command::Bake(vertices, triangles.to_vec()))
}

#[rustfmt::skip]
pub const ENTITIES: &[Function] = &[
    ("me()", "The script's own entity.", |v, _| reply(v.body.id)),
    ("find(name)", "The first entity with this name, or `()`.", |v, a| {
        let name = a.text(0)?;
        v.spend(1)?;
        maybe(v.view.named(&name).map(|member| member.id))
    }),
    ("tagged(tag)", "The entities with this tag.", |v, a| {
        v.spend(1)?;
        list(v.agent().tagged(&a.text(0)?).map(|(entity, _)| entity))
    }),
    ("exists(entity)", "Whether it is still in the world.", |v, a| {
        reply(a.entity(0, v).is_ok_and(|entity| v.view.member(entity).is_some()))
    }),
    ("name(entity?)", "Its name.", |v, a| maybe(v.view.member(a.entity(0, v)?).map(|it| it.name.clone()))),
    ("team(entity?)", "Its team.", |v, a| maybe(v.view.member(a.entity(0, v)?).map(|it| i64::from(it.team)))),
    ("position(entity?)", "Where its feet are.", |v, a| {
        let entity = a.entity(0, v)?;
        maybe(if entity == v.body.id { Some(v.body.feet()) } else { v.view.pose_of(entity) }.map(|pose| pose.position))
    }),
    ("forward(entity?)", "The way it faces.", |v, a| maybe(v.view.pose_of(a.entity(0, v)?).map(|it| it.forward()))),
    ("velocity(entity?)", "Its velocity.", |v, a| maybe(v.view.member(a.entity(0, v)?).map(|it| it.velocity))),
    ("distance(place, other?)", "Metres in a straight line, by default from the script's own entity.", |v, a| {
        reply(a.place(0, v)?.distance(a.0.get(1).map_or(Ok(v.body.feet().position), |_| a.place(1, v))?))
    }),
];

#[rustfmt::skip]
pub const WORLD: &[Function] = &[
    ("time()", "Seconds since the world began.", |v, _| Ok(v.clock.seconds().into())),
    ("random(low?, high?)", "A number from 0 to 1, or from low to high, from the entity's own generator.", |v, a| {
        reply(v.random.between(a.number_or(0, 0.0)?, a.number_or(1, 1.0)?))
    }),
    ("play_animation(name)", "Asks the game to play an animation.", |v, a| ask(v, a, RequestKind::Animation)),
    ("animation_trigger(name)", "Asks the game to set a trigger.", |v, a| ask(v, a, RequestKind::Trigger)),
    ("play_sound(name)", "Asks the game to play a sound.", |v, a| ask(v, a, RequestKind::Sound)),
    ("despawn(entity?)", "Takes an entity out of the world.", |v, a| command(v, Command::Despawn(a.entity(0, v)?))),
    ("enable_obstacle(name, on)", "Shuts a door, or opens it.", |v, a| {
        command(v, Command::EnableObstacle(a.text(0)?, a.flag(1)?))
    }),
    ("set_obstacle(name, position, size, yaw?)", "Adds or moves a box that blocks the way.", |v, a| {
        let (size, position) = (a.vector(2)?, a.place(1, v)?);
        let volume = Volume { shape: VolumeShape::Box(size.x, size.y, size.z), position, yaw: a.number_or(3, 0.0)?, ..Default::default() };
        let sound = Some(volume).filter(Volume::is_valid).ok_or("An obstacle needs a size above 0.")?;
        command(v, Command::SetObstacle(a.text(0)?, Some(sound)))
    }),
    ("remove_obstacle(name)", "Removes one.", |v, a| command(v, Command::SetObstacle(a.text(0)?, None))),
    ("enable_link(name, on)", "Switches a link.", |v, a| command(v, Command::EnableLink(a.text(0)?, a.flag(1)?))),
    ("bake(vertices, indices)", "Bakes the level again with these triangles, in place of any given before.", bake),
];
