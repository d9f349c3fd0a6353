//! Navigation: level geometry, the bake, the mesh, its queries, and an agent that walks it.
//!
//! ```
//! use prowl_runtime::Vec3;
//! use prowl_runtime::nav::{BakeSettings, Geometry, NavMesh, Path, PathStatus, Transform};
//!
//! let mut level = Geometry::default();
//! level.add_box("floor", Vec3::new(20.0, 1.0, 20.0), &Transform::at(Vec3::new(0.0, -0.5, 0.0)));
//! level.add_box("wall", Vec3::new(1.0, 6.0, 8.0), &Transform::default());
//! let mesh = NavMesh::bake(&level, &BakeSettings::default())?;
//!
//! let mut path = Path::default();
//! mesh.find_path(Vec3::new(-5.0, 0.0, 0.0), Vec3::new(5.0, 0.0, 0.0), &mut path)?;
//! assert_eq!(path.status(), PathStatus::Complete);
//! assert!(path.length() > 12.0, "it goes round the wall");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod agent;
mod avoid;
mod bake;
mod crowd;
pub(crate) mod geometry;
mod mesh;
mod query;

pub use agent::{Mover, NavAgent, NavEvent, NavSettings, NavStatus, OrderId};
pub use bake::{BakeError, BakeProgress, BakeSettings, BakeSource};
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use bake::{BakeStages, FloorPatch, Verdict};
pub use crowd::Crowd;
#[cfg(feature = "import")]
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use geometry::MeshFormat;
pub use geometry::{
    Bounds, Collider, DEFAULT_SIGHT_LAYER, Geometry, Link, LinkKind, MeshError, Motion, RayCaster, RayHit, Traits,
    Transform, TriangleMesh, Volume, VolumeShape,
};
pub use mesh::{Face, LinkId, NavMesh, NavMeshError, Surface};
pub use query::{
    AreaRule, Crossing, DEFAULT_SNAP_RANGE, Filter, Location, NotFinite, Path, PathStatus, PathTest, Query, Raycast,
};
