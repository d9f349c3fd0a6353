//! What a script can know of other entities, and do to the world.

use glam::Vec3;
use prowl_nav::{Bounds, Geometry, Link, LinkKind, Transform, TriangleMesh, Volume, VolumeShape};
use rhai::Dynamic;

use super::{Arguments, CallResult, Function, done, list, maybe, reply, send};
use crate::assets::AreaVolume;
use crate::script::call_state::CallState;
use crate::sim::Input;
use crate::sim::RequestKind;

/// In meters. It limits the work of a script's bake.
const MAX_BAKE_SIZE: f32 = 500.0;

fn ask(call: &mut CallState, args: Arguments, kind: RequestKind) -> CallResult {
    call.spend(1)?;
    done(call.body.request(kind, args.text(0)?.into()))
}

/// A box from the arguments `position, size, yaw?`, which start at the index `first`.
fn box_from(call: &CallState, args: Arguments, first: usize) -> Result<Volume, String> {
    let size = args.vector(first + 1)?;
    Ok(Volume {
        shape: VolumeShape::Box(size.x, size.y, size.z),
        position: args.place(first, call)?,
        yaw: args.number_or(first + 2, 0.0)?,
        ..Default::default()
    })
}

fn set_link(call: &mut CallState, args: Arguments) -> CallResult {
    let mut link =
        Link { name: args.text(0)?, start: args.place(1, call)?, end: args.place(2, call)?, ..Link::default() };
    if args.optional(3).is_some() {
        let names = LinkKind::ALL.map(|kind| kind.to_string());
        link.kind = args.one_of(3, &Vec::from_iter(names.iter().map(String::as_str).zip(LinkKind::ALL)))?;
    }
    if args.optional(4).is_some() {
        link.two_way = args.flag(4)?;
    }
    link.cost = args.size_or(5, link.cost)?;
    send(call, Input::SetLink(Box::new(link)))
}

/// Reads a list of vertices and a list of indices.
fn triangles_in(args: &Arguments, first: usize) -> Result<(Vec<Vec3>, Vec<[u32; 3]>), String> {
    let (vertices, indices) = (args.items(first)?, args.items(first + 1)?);
    let vertices =
        (0..vertices.len()).map(|place| Arguments(&vertices).vector(place)).collect::<Result<Vec<Vec3>, _>>()?;
    let index = |value: &Dynamic| {
        value.as_int().ok().filter(|&index| (0..vertices.len() as i64).contains(&index)).map(|index| index as u32)
    };
    let indices: Vec<u32> = indices
        .iter()
        .map(index)
        .collect::<Option<_>>()
        .ok_or("Each index must refer to a vertex, counting from 0.")?;
    let (triangles, []) = indices.as_chunks() else {
        return Err("There must be three indices for each triangle.".to_owned());
    };
    if Bounds::around(vertices.iter().copied()).is_some_and(|bounds| bounds.size().max_element() > MAX_BAKE_SIZE) {
        return Err(format!("The triangles must lie within {MAX_BAKE_SIZE} m of each other."));
    }
    Ok((vertices, triangles.to_vec()))
}

fn bake(call: &mut CallState, args: Arguments) -> CallResult {
    call.spend(200)?;
    let (vertices, triangles) = triangles_in(&args, 0)?;
    send(call, Input::Bake { vertices, triangles })
}

fn set_geometry_mesh(call: &mut CallState, args: Arguments) -> CallResult {
    call.spend(20)?;
    let name = args.text(0)?;
    let (vertices, triangles) = triangles_in(&args, 1)?;
    let mesh = TriangleMesh::new(vertices, triangles).map_err(|error| error.to_string())?;
    let mut geometry = Geometry::default();
    geometry.add_mesh(&name, &mesh, &Transform::default());
    send(call, Input::SetGeometry(name, Some(geometry.into())))
}

fn set_geometry_box(call: &mut CallState, args: Arguments) -> CallResult {
    call.spend(20)?;
    let name = args.text(0)?;
    let size = args.vector(2)?;
    if size.min_element() <= 0.0 || size.max_element() > MAX_BAKE_SIZE {
        return Err(format!("A box needs a size above 0, and of at most {MAX_BAKE_SIZE} m."));
    }
    let transform = Transform { rotation: Vec3::Y * args.number_or(3, 0.0)?, ..Transform::at(args.place(1, call)?) };
    let mut geometry = Geometry::default();
    geometry.add_box(&name, size, &transform);
    send(call, Input::SetGeometry(name, Some(geometry.into())))
}

#[rustfmt::skip]
pub const ENTITIES: &[Function] = &[
    ("me()", "Returns the script's own entity.", |call, _| reply(call.body.id)),
    ("find(name)", "Returns the first entity with this name, or `()`.", |call, args| {
        let name = args.text(0)?;
        call.spend(1)?;
        maybe(call.view.named(&name).map(|entity| entity.id))
    }),
    ("tagged(tag)", "Returns the entities with this tag.", |call, args| {
        call.spend(1)?;
        list(call.agent().tagged(&args.text(0)?).map(|(entity, _)| entity))
    }),
    ("exists(entity)", "Returns true if the entity is still in the world.", |call, args| {
        reply(args.entity(0, call).is_ok_and(|entity| call.view.entity(entity).is_some()))
    }),
    ("name(entity?)", "Returns an entity's name.", |call, args| {
        maybe(call.view.entity(args.entity(0, call)?).map(|other| other.name.clone()))
    }),
    ("team(entity?)", "Returns an entity's team.", |call, args| {
        maybe(call.view.entity(args.entity(0, call)?).map(|it| i64::from(it.team)))
    }),
    ("position(entity?)", "Returns the position of an entity's feet.", |call, args| {
        let entity = args.entity(0, call)?;
        maybe(if entity == call.body.id { Some(call.body.feet()) } else { call.view.pose_of(entity) }.map(|pose| pose.position))
    }),
    ("forward(entity?)", "Returns the direction that an entity faces.", |call, args| {
        maybe(call.view.pose_of(args.entity(0, call)?).map(|other| other.forward()))
    }),
    ("velocity(entity?)", "Returns an entity's velocity.", |call, args| {
        maybe(call.view.entity(args.entity(0, call)?).map(|other| other.velocity))
    }),
    ("distance(place, other?)", "Returns the straight-line distance between two places, in meters. `other` defaults to the script's own entity.", |call, args| {
        reply(args.place(0, call)?.distance(args.0.get(1).map_or(Ok(call.body.feet().position), |_| args.place(1, call))?))
    }),
];

#[rustfmt::skip]
pub const WORLD: &[Function] = &[
    ("time()", "Returns the seconds since the world started.", |call, _| Ok(call.clock.seconds().into())),
    ("dt()", "Returns the seconds since the last think. In a callback that runs between thinks, it is the length of a tick.", |call, _| reply(call.dt)),
    ("random(low?, high?)", "Returns a random number from 0 to 1, or from `low` to `high`. Each entity has its own generator.", |call, args| {
        reply(call.random.between(args.number_or(0, 0.0)?, args.number_or(1, 1.0)?))
    }),
    ("play_animation(name)", "Asks the game to play an animation.", |call, args| {
        ask(call, args, RequestKind::Animation)
    }),
    ("animation_trigger(name)", "Asks the game to set an animation trigger.", |call, args| {
        ask(call, args, RequestKind::Trigger)
    }),
    ("play_sound(name)", "Asks the game to play a sound.", |call, args| ask(call, args, RequestKind::Sound)),
    ("despawn(entity?)", "Removes an entity from the world.", |call, args| {
        send(call, Input::Despawn(args.entity(0, call)?))
    }),
    ("enable_obstacle(name, on)", "Turns an obstacle on or off, such as to close or open a door.", |call, args| {
        send(call, Input::EnableObstacle(args.text(0)?, args.flag(1)?))
    }),
    ("set_obstacle(name, position, size, yaw?)", "Adds or moves a box-shaped obstacle.", |call, args| {
        let volume = box_from(call, args, 1)?;
        if !volume.is_valid() {
            return Err("An obstacle needs a size above 0.".to_owned());
        }
        send(call, Input::SetObstacle(args.text(0)?, Some(volume)))
    }),
    ("remove_obstacle(name)", "Removes an obstacle.", |call, args| send(call, Input::SetObstacle(args.text(0)?, None))),
    ("enable_link(name, on)", "Turns an off-mesh link on or off.", |call, args| {
        send(call, Input::EnableLink(args.text(0)?, args.flag(1)?))
    }),
    ("set_link(name, from, to, kind?, two_way?, cost?)", "Adds or moves an off-mesh link. `kind` is `\"jump\"` (the default), `\"drop\"`, `\"ladder\"` or `\"teleport\"`.", set_link),
    ("remove_link(name)", "Removes an off-mesh link.", |call, args| send(call, Input::RemoveLink(args.text(0)?))),
    ("set_area(name, area_type, position, size, yaw?)", "Gives an area type to the floor in a box, or moves the area with this name. `\"\"` is plain floor.", |call, args| {
        let area = AreaVolume { area: args.text(1)?, volume: box_from(call, args, 2)?, ..Default::default() };
        send(call, Input::SetArea(args.text(0)?, Some(area)))
    }),
    ("remove_area(name)", "Removes an area that `set_area` has added.", |call, args| send(call, Input::SetArea(args.text(0)?, None))),
    ("set_geometry_box(name, center, size, yaw?)", "Adds or replaces a solid box of level geometry. Its tiles are baked again in the background.", set_geometry_box),
    ("set_geometry_mesh(name, vertices, indices)", "Adds or replaces triangles of level geometry. Their tiles are baked again in the background.", set_geometry_mesh),
    ("remove_geometry(name)", "Removes geometry that was added, or a piece of the level.", |call, args| {
        call.spend(20)?;
        send(call, Input::SetGeometry(args.text(0)?, None))
    }),
    ("set_streaming_source(on, entity?)", "Sets whether a streamed level loads the tiles around an entity.", |call, args| {
        send(call, Input::SetStreamingSource(args.entity(1, call)?, args.flag(0)?))
    }),
    ("is_loaded(place)", "Returns true if the navmesh's tile at a place is loaded. It always is, unless the level is streamed.", |call, args| {
        let point = args.place(0, call)?;
        let stage = &call.view.stage;
        let mesh = stage.mesh(call.body.profile());
        reply(!stage.is_streamed() || mesh.is_some_and(|mesh| mesh.tile_at(mesh.tile_position(point)).is_some()))
    }),
    ("bake(vertices, indices)", "Bakes the navmesh again with these triangles added. They replace any triangles from an earlier call. The next tick waits for the bake.", bake),
];
