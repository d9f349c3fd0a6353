#![doc = include_str!("../README.md")]

mod agent;
mod avoid;
mod bake;
mod coarse;
mod crowd;
mod error_codes;
mod geometry;
mod mesh;
mod path_queue;
mod query;
mod traffic;

pub use agent::{Mover, NavAgent, NavEvent, NavSettings, NavStatus, OrderId, Wait, WaitReason};
#[doc(hidden)]
pub use agent::{PathState, SavedNavAgent};
#[doc(hidden)]
pub use avoid::Presence;
pub use bake::{BakeError, BakeProgress, BakeSettings, BakeSource, NearMiss, NearMissKind, TileBaker};
#[doc(hidden)]
pub use bake::{BakeStages, Barrier, CutOff, FloorPatch, Verdict};
pub use crowd::Crowd;
#[cfg(feature = "import")]
#[doc(hidden)]
pub use geometry::MeshFormat;
pub use geometry::{
    Bounds, Collider, DEFAULT_SIGHT_LAYER, Geometry, Heightmap, Link, LinkKind, MeshError, Motion, RayCaster, RayHit,
    Traits, Transform, TriangleMesh, Volume, VolumeShape,
};
#[doc(hidden)]
pub use geometry::{HeightmapFormat, MAX_TRIANGLES, Terrain};
pub use glam::Vec3;
#[doc(hidden)]
pub use mesh::{Aperture, DoorKey, DoorStatus, DoorTable, KeyRing, MAX_AREA_TYPES, MAX_DOORS, NavDoor};
pub use mesh::{
    ChangeError, Changes, Face, LinkId, NavMesh, NavMeshError, NavMeshFile, NavTile, Surface, TilePosition,
};
#[doc(hidden)]
pub use path_queue::Detours;
pub use prowl_base::math::{Pose, Random};
pub use query::{
    AreaCrossing, AreaRule, Crossing, DEFAULT_SNAP_RANGE, Filter, Location, NearPolygon, NotFinite, Path, PathSearch,
    PathStatus, PathTest, PolygonRef, Query, Raycast, Wall,
};
