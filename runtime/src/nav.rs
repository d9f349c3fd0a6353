//! Navigation: level geometry, navmesh baking, pathfinding and other queries, and nav agents.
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
//! assert!(path.length() > 12.0, "it goes around the wall");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use prowl_nav::{
    AreaCrossing, AreaRule, BakeError, BakeProgress, BakeSettings, BakeSource, Bounds, ChangeError, Changes, Collider,
    Crossing, Crowd, DEFAULT_SIGHT_LAYER, DEFAULT_SNAP_RANGE, Face, Filter, Geometry, Heightmap, Link, LinkId,
    LinkKind, Location, MeshError, Motion, Mover, NavAgent, NavEvent, NavMesh, NavMeshError, NavMeshFile, NavSettings,
    NavStatus, NavTile, NearMiss, NearMissKind, NearPolygon, NotFinite, OrderId, Path, PathSearch, PathStatus,
    PathTest, PolygonRef, Query, RayCaster, RayHit, Raycast, Surface, TileBaker, TilePosition, Traits, Transform,
    TriangleMesh, Volume, VolumeShape, Wait, WaitReason, Wall,
};
