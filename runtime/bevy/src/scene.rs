//! Finds the scene's meshes that are to be baked, and notices when they change.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_asset::{AssetEvent, AssetId, AssetServer, Assets};
use bevy_ecs::prelude::*;
use bevy_math::{Affine3A, Vec3};
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};
use bevy_transform::prelude::*;
use prowl_runtime::nav::{Geometry, Traits, TriangleMesh};

use crate::extras::{MeshTraits, NodeTraits};
use crate::staging::Staging;

/// Adds the [`Mesh3d`] of this entity and of its descendants to the level's geometry. The meshes are baked into the
/// navmeshes, and block sight.
///
/// The [`Traits`] give the meshes an area type, tags or sight layers. A mesh uses the nearest `NavGeometry` above it,
/// and the `extras` of the glTF nodes and meshes below that.
///
/// When a mesh is added, moved, edited or removed, the tiles that it touches are baked again in the background. For
/// something that moves often, such as a door, send [`Input::SetObstacle`](prowl_runtime::Input::SetObstacle) instead.
///
/// A mesh must be a list or a strip of triangles, and be kept in the main world, as it is by default.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform)]
pub struct NavGeometry(pub Traits);

/// One mesh instance in the scene.
#[derive(Clone, PartialEq)]
pub(crate) struct Instance {
    pub entity: Entity,
    mesh: AssetId<Mesh>,
    availability: Availability,
    placement: Affine3A,
    traits: Traits,
}

#[derive(Clone, Copy, PartialEq)]
enum Availability {
    Present,
    Loading,
    Missing,
}

/// A copy of a mesh's vertices and triangles for another thread, or why there is none.
pub(crate) type Shape = Result<Arc<(Vec<Vec3>, Vec<[u32; 3]>)>, String>;

impl Instance {
    pub fn is_loading(&self) -> bool {
        self.availability == Availability::Loading
    }

    pub fn add_to(&self, geometry: &mut Geometry, shape: &Shape) -> Result<(), String> {
        let (vertices, triangles) = &**shape.as_ref()?;
        // Transform the vertices here, because the runtime's transform cannot hold the shear that a hierarchy can
        // cause.
        let vertices = vertices.iter().map(|&vertex| self.placement.transform_point3(vertex)).collect();
        // A mirror reverses the winding, which would turn floors into ceilings.
        let is_mirrored = self.placement.matrix3.determinant() < 0.0;
        let triangles = triangles.iter().map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] }).collect();
        let mesh = TriangleMesh::new(vertices, triangles).map_err(|error| error.to_string())?;
        let name = format!("the mesh of entity {}", self.entity);
        geometry.add_mesh_with(&name, &mesh, &Default::default(), &self.traits, &BTreeMap::new());
        Ok(())
    }
}

/// Each instance with its shape. A mesh is copied once, however often it is used.
pub(crate) fn copy(instances: &[Instance], meshes: Option<&Assets<Mesh>>) -> Vec<(Instance, Shape)> {
    let mut shapes = BTreeMap::new();
    let shape_of_id = |id| shape_of(meshes.and_then(|meshes| meshes.get(id)).ok_or("It is not loaded.")?);
    let with_shape =
        |it: &Instance| (it.clone(), shapes.entry(it.mesh).or_insert_with(|| shape_of_id(it.mesh)).clone());
    instances.iter().map(with_shape).collect()
}

fn shape_of(mesh: &Mesh) -> Shape {
    let is_gone = |_| "It is only on the GPU. Give it RenderAssetUsages::MAIN_WORLD.";
    let positions = mesh.try_attribute_option(Mesh::ATTRIBUTE_POSITION).map_err(is_gone)?;
    let positions = positions.and_then(|values| values.as_float3()).ok_or("It has no positions.")?;
    let corners: Vec<u32> = match mesh.try_indices_option().map_err(is_gone)? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..positions.len() as u32).collect(),
    };
    let triangles = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => corners.as_chunks().0.to_vec(),
        PrimitiveTopology::TriangleStrip => {
            // The highest index that the format can hold begins a new strip.
            let restart = match mesh.try_indices_option() {
                Ok(Some(bevy_mesh::Indices::U16(_))) => u32::from(u16::MAX),
                _ => u32::MAX,
            };
            let runs = corners.split(|&corner| corner == restart).flat_map(|strip| strip.array_windows().enumerate());
            runs.map(|(number, &[a, b, c])| if number % 2 == 0 { [a, b, c] } else { [b, a, c] }).collect()
        }
        _ => return Err("It is made of points or lines, not of triangles.".to_owned()),
    };
    Ok(Arc::new((positions.iter().copied().map(Vec3::from).collect(), triangles)))
}

/// Compares values and not change ticks, so that it sees reparenting and removal, and a write of the same transform
/// costs no bake.
pub(crate) fn watch(
    marked: Query<(Entity, &NavGeometry)>,
    unmarked: Query<(), Without<NavGeometry>>,
    nodes: Query<(Option<(&Mesh3d, &GlobalTransform)>, Option<&Children>, Option<&NodeTraits>, Option<&MeshTraits>)>,
    meshes: Option<Res<Assets<Mesh>>>,
    server: Res<AssetServer>,
    mut edits: MessageReader<AssetEvent<Mesh>>,
    mut staging: ResMut<Staging>,
) {
    let availability_of = |mesh| match meshes.as_ref().is_some_and(|meshes| meshes.contains(mesh)) {
        true => Availability::Present,
        false if server.load_state(mesh).is_loading() => Availability::Loading,
        false => Availability::Missing,
    };
    let (mut instances, mut pending) = (Vec::with_capacity(staging.scene.len()), Vec::new());
    for (root, NavGeometry(marked_traits)) in &marked {
        pending.push((root, marked_traits.clone(), None));
        while let Some((entity, mut traits, parent_extras)) = pending.pop() {
            let Ok((placed, children, node_extras, mesh_extras)) = nodes.get(entity) else { continue };
            // A mesh's extras override those that its node inherits. The node's own extras override both.
            if let Some(MeshTraits(of_mesh)) = mesh_extras {
                traits = of_mesh.inside(&traits);
                traits =
                    parent_extras.map_or(traits.clone(), |NodeTraits(of_node): &NodeTraits| of_node.inside(&traits));
            }
            if let Some(NodeTraits(own)) = node_extras {
                traits = if entity == root { traits.inside(own) } else { own.inside(&traits) };
            }
            let children = children.into_iter().flatten().filter(|&&child| unmarked.contains(child));
            pending.extend(children.map(|&child| (child, traits.clone(), node_extras)));
            instances.extend(placed.map(|(mesh, global)| Instance {
                entity,
                mesh: mesh.id(),
                availability: availability_of(mesh.id()),
                placement: global.affine(),
                traits,
            }));
        }
    }
    // A query's order changes whenever a component is added.
    instances.sort_unstable_by_key(|instance| instance.entity);

    let is_used = |id: &AssetId<Mesh>| instances.iter().any(|instance| instance.mesh == *id);
    let edited = edits.read().filter(|edit| matches!(edit, AssetEvent::Modified { id } if is_used(id))).count();
    if edited > 0 || instances != staging.scene {
        staging.scene = instances;
        staging.is_stale = true;
    }
}
