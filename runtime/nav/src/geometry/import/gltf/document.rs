//! The parts of a glTF file's JSON that decide where its triangles are.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use serde::{Deserialize, Deserializer, de};
use serde_json::value::RawValue;

use super::damaged;
use crate::MeshError;

/// A count, an offset or an index. glTF allows it to be written as `100.0` or `1e2`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Index(pub usize);

impl<'de> Deserialize<'de> for Index {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        if number < 0.0 || number.fract() != 0.0 {
            return Err(de::Error::custom(format!("{number} is not a whole number of 0 or more")));
        }
        Ok(Self(number as usize))
    }
}

/// An object that the file keeps a list of.
pub(super) trait Listed {
    /// The name that error messages use.
    const NAME: &'static str;
}

macro_rules! listed {
    ($($type:ty: $name:literal),*) => {$(
        impl Listed for $type {
            const NAME: &'static str = $name;
        }
    )*};
}

listed!(Scene: "scene", Node<'_>: "node", Mesh<'_>: "mesh", Skin: "skin", Material: "material");
listed!(Accessor: "accessor", BufferView: "buffer view", Buffer: "buffer");

/// A list whose items are parsed when they are asked for.
#[derive(Deserialize)]
#[serde(transparent, bound = "")]
pub(super) struct List<'a, T> {
    #[serde(borrow, bound(deserialize = "'de: 'a"))]
    pub items: Option<Vec<&'a RawValue>>,
    #[serde(skip)]
    kind: PhantomData<T>,
}

impl<T> Default for List<'_, T> {
    fn default() -> Self {
        Self { items: None, kind: PhantomData }
    }
}

impl<'a, T: Listed + Deserialize<'a>> List<'a, T> {
    pub fn json(&self) -> &[&'a RawValue] {
        self.items.as_deref().unwrap_or_default()
    }

    pub fn get(&self, Index(index): Index) -> Result<T, MeshError> {
        let json = self.json().get(index).ok_or_else(|| damaged(format!("{} {index} is not there", T::NAME)))?;
        serde_json::from_str(json.get()).map_err(|error| {
            // Its line and column would count from the start of the item.
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            damaged(format!("in {} {index}, {cause}", T::NAME))
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Document<'a> {
    pub asset: Option<&'a RawValue>,
    pub extensions_required: Option<Vec<String>>,
    pub extensions_used: Option<&'a RawValue>,
    pub scene: Option<Index>,
    pub scenes: List<'a, Scene>,
    pub nodes: List<'a, Node<'a>>,
    pub meshes: List<'a, Mesh<'a>>,
    pub skins: List<'a, Skin>,
    pub materials: List<'a, Material>,
    pub accessors: List<'a, Accessor>,
    pub buffer_views: List<'a, BufferView>,
    pub buffers: List<'a, Buffer>,
    // These are only searched for the names of extensions.
    pub textures: Option<&'a RawValue>,
    pub images: Option<&'a RawValue>,
    pub samplers: Option<&'a RawValue>,
    pub animations: Option<&'a RawValue>,
    pub cameras: Option<&'a RawValue>,
}

impl<'a> Document<'a> {
    pub fn parse(json: &'a str) -> Result<Self, MeshError> {
        #[derive(Deserialize)]
        struct Header {
            asset: Asset,
        }
        #[derive(Deserialize)]
        struct Asset {
            version: String,
        }
        serde_json::from_str(json).map_err(|error| match serde_json::from_str::<Header>(json) {
            // Version 1 has maps where version 2 has lists.
            Ok(Header { asset }) if !asset.version.starts_with('2') => {
                MeshError::new(format!("This is glTF version {}. Export it as version 2.", asset.version))
            }
            _ => damaged(error),
        })
    }
}

/// Reads a name. A value that is not a string gives an empty name.
pub(super) fn text_of(json: Option<&RawValue>) -> String {
    json.and_then(|json| serde_json::from_str(json.get()).ok()).unwrap_or_default()
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    pub nodes: Vec<Index>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Node<'a> {
    pub name: Option<&'a RawValue>,
    pub extras: Option<&'a RawValue>,
    pub children: Vec<Index>,
    pub mesh: Option<Index>,
    pub skin: Option<Index>,
    pub weights: Option<Vec<f32>>,
    pub matrix: Option<[f32; 16]>,
    pub translation: Option<[f32; 3]>,
    pub rotation: Option<[f32; 4]>,
    pub scale: Option<[f32; 3]>,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: Option<Visibility>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    pub attributes: InstanceAttributes,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct InstanceAttributes {
    pub translation: Option<Index>,
    pub rotation: Option<Index>,
    pub scale: Option<Index>,
}

#[derive(Deserialize)]
pub(super) struct Visibility {
    pub visible: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Mesh<'a> {
    pub name: Option<&'a RawValue>,
    pub extras: Option<&'a RawValue>,
    pub primitives: Vec<Primitive<'a>>,
    pub weights: Vec<f32>,
}

impl Mesh<'_> {
    pub fn is_skinned(&self) -> bool {
        self.primitives.iter().any(|primitive| primitive.attributes.has("JOINTS_0"))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Primitive<'a> {
    pub attributes: Attributes<'a>,
    pub indices: Option<Index>,
    pub mode: Option<Index>,
    pub material: Option<&'a RawValue>,
    pub targets: Vec<Attributes<'a>>,
    pub extensions: PrimitiveExtensions<'a>,
}

/// The number of an accessor, or of a Draco attribute, for each name such as `POSITION`.
#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub(super) struct Attributes<'a>(BTreeMap<String, &'a RawValue>);

impl Attributes<'_> {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn get(&self, name: &str) -> Result<Option<Index>, MeshError> {
        let number = self.0.get(name).map(|json| serde_json::from_str(json.get()));
        number.transpose().map_err(|_| damaged(format!("the attribute {name} is not a number")))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct PrimitiveExtensions<'a> {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<Draco<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Draco<'a> {
    pub buffer_view: Index,
    pub attributes: Attributes<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    pub joints: Vec<Index>,
    pub inverse_bind_matrices: Option<Index>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Material {
    pub double_sided: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<Index>,
    #[serde(default)]
    pub byte_offset: Index,
    pub component_type: Index,
    #[serde(default)]
    pub normalized: bool,
    pub count: Index,
    #[serde(rename = "type")]
    pub shape: Shape,
    pub sparse: Option<Sparse>,
}

/// What one element of an accessor is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Shape {
    Scalar = 1,
    Vec3 = 3,
    Vec4 = 4,
    Mat4 = 16,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: Index,
    pub indices: SparseList,
    pub values: SparseList,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparseList {
    pub buffer_view: Index,
    #[serde(default)]
    pub byte_offset: Index,
    /// Only the list of indices has one.
    #[serde(default)]
    pub component_type: Index,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BufferView {
    pub buffer: Index,
    #[serde(default)]
    pub byte_offset: Index,
    pub byte_length: Index,
    #[serde(default)]
    pub byte_stride: Index,
    #[cfg(feature = "meshopt")]
    #[serde(default)]
    pub extensions: super::meshopt::BufferViewExtensions,
}

#[derive(Deserialize)]
pub(super) struct Buffer {
    pub uri: Option<String>,
}
