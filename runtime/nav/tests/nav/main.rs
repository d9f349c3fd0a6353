//! Navigation alone, tested through its public interface.

mod areas;
mod bake;
mod crowd;
mod double_sided;
mod errands;
mod exact_bake;
#[cfg(all(feature = "fbx", feature = "meshopt"))]
mod exports;
mod gltf_builder;
mod gltf_files;
mod heightmaps;
mod heights;
mod houses;
mod import;
mod level_pieces;
mod levels;
mod links;
mod making_way;
mod mixed_sizes;
mod narrow_places;
mod nav_agent;
mod navmesh_files;
mod near_misses;
mod pace;
mod pieces;
mod posed;
mod quads;
mod query;
mod shared_goals;
mod shared_links;
mod square_gltf;
mod surroundings;
mod throng;
mod tile_baker;
mod tiles;
mod walls_and_floors;
