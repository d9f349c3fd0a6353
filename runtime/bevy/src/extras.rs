//! Reads the traits that an artist gave the nodes and meshes of a glTF scene that Bevy has spawned.
//!
//! The components of `bevy_gltf` are found by reflection, which a scene needs in any case. Depending on that crate
//! would make every game build image decoders, even one that draws nothing.

use bevy_ecs::prelude::*;
use bevy_ecs::reflect::{AppTypeRegistry, ReflectComponent};
use prowl_runtime::nav::Traits;

/// From the `extras` of the glTF node that an entity is.
#[derive(Component)]
pub(crate) struct NodeTraits(pub Traits);

/// From the `extras` of a glTF mesh. Bevy puts them on each primitive, which is a child of the node.
#[derive(Component)]
pub(crate) struct MeshTraits(pub Traits);

/// A scene that is loaded again gets new entities, so each is read once.
pub(crate) fn read(world: &mut World) {
    read_component(world, "GltfExtras", NodeTraits);
    read_component(world, "GltfMeshExtras", MeshTraits);
}

fn read_component<T: Component>(world: &mut World, type_name: &str, wrap: fn(Traits) -> T) -> Option<()> {
    let registry = world.get_resource::<AppTypeRegistry>()?.clone();
    let registry = registry.read();
    let registration = registry.get_with_short_type_path(type_name)?;
    let reflected = registration.data::<ReflectComponent>()?;
    let extras = world.components().get_id(registration.type_id())?;
    let is_read = world.register_component::<T>();

    let unread =
        world.archetypes().iter().filter(|archetype| archetype.contains(extras) && !archetype.contains(is_read));
    let entities: Vec<Entity> = unread.flat_map(|archetype| archetype.entities()).map(|entity| entity.id()).collect();
    for entity in entities {
        let json = || {
            reflected
                .reflect(world.entity(entity))?
                .reflect_ref()
                .as_struct()
                .ok()?
                .field("value")?
                .try_downcast_ref::<String>()
        };
        let traits = json().map(|json| Traits::from_gltf_extras(json)).unwrap_or_default();
        world.entity_mut(entity).insert(wrap(traits));
    }
    Some(())
}
