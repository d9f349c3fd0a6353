//! Geometry that a game adds to a running world.

use std::sync::Arc;

use prowl_nav::Geometry;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// The meshes, colliders and heightmaps of an [`Input::SetGeometry`](super::Input::SetGeometry). Cloning it is cheap.
///
/// Making one reads every triangle, so make a large one on a thread of your own.
#[derive(Clone, Debug)]
pub struct AddedGeometry {
    geometry: Arc<Geometry>,
    hash: u64,
    is_saved: bool,
}

impl AddedGeometry {
    /// Geometry that saved games hold in full.
    pub fn new(geometry: Geometry) -> Self {
        Self { hash: geometry.content_hash(), geometry: Arc::new(geometry), is_saved: true }
    }

    /// Geometry that is too large to save. A saved game holds only its hash, and the game gives the geometry back
    /// with [`World::restore_with`](crate::World::restore_with).
    pub fn unsaved(geometry: Geometry) -> Self {
        Self { is_saved: false, ..Self::new(geometry) }
    }

    /// The geometry itself.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// A hash of its triangles and their traits.
    pub fn hash(&self) -> u64 {
        self.hash
    }

    pub(crate) fn is_saved(&self) -> bool {
        self.is_saved
    }

    pub(crate) fn with_saving(&self, is_saved: bool) -> Self {
        Self { is_saved, ..self.clone() }
    }
}

impl From<Geometry> for AddedGeometry {
    fn from(geometry: Geometry) -> Self {
        Self::new(geometry)
    }
}

impl PartialEq for AddedGeometry {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash && self.is_saved == other.is_saved
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "AddedGeometry")]
struct Stored<G> {
    geometry: G,
    is_saved: bool,
}

impl Serialize for AddedGeometry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored { geometry: self.geometry.saved(), is_saved: self.is_saved }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for AddedGeometry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { geometry, is_saved } = Stored::deserialize(deserializer)?;
        Ok(Self { is_saved, ..Self::new(Geometry::restore(geometry).map_err(de::Error::custom)?) })
    }
}
