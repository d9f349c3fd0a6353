//! A long level of many small tiles, and checks of a world's tiles against a bake of the whole level.

use std::sync::{Arc, Mutex};

use prowl_runtime::logic::{AssetPath, Registry};
use prowl_runtime::math::{Pose, Random};
use prowl_runtime::nav::{NavMesh, TilePosition};
use prowl_runtime::project::Storage;
use prowl_runtime::sim::WarningCode;
use prowl_runtime::world::{BackgroundJob, Threads, TileTiming};
use prowl_runtime::{EventKind, Input, Project, Seed, Vec3, World};

pub const TILE_WIDTH: f32 = 6.4;
pub const STREAMED: &str = "streaming: (radius: 10, margin: 8),";
pub const START: Vec3 = Vec3::new(-90.0, 0.0, 0.0);

/// A floor of 200 × 40 m with platforms and walls beside its middle line, a player at its west end, and some wanderers.
/// It generates links and cover, and has a second profile.
pub fn level(more: &str) -> String {
    let mut random = Random::new(5, 0);
    let mut pieces = String::new();
    for index in 0..60 {
        let x = random.between(-95.0, 95.0);
        let z = random.between(6.0, 17.0) * if index % 2 == 0 { 1.0 } else { -1.0 };
        let shape = if index % 3 == 0 { "Box(4, 2.4, 3)" } else { "Box(3, 4, 0.4)" };
        let yaw = random.between(0.0, 90.0);
        pieces +=
            &format!(r#"(name: "Piece {index}", shape: {shape}, position: ({x}, 0, {z}), rotation: (0, {yaw}, 0)),"#);
    }
    let wanderer = |index| {
        format!(
            r#"(name: "W{index}", position: ({}, 0, 2), movement: (), brain: (logic: "a.tree.ron")),"#,
            index * 9 - 92
        )
    };
    let wanderers: String = (0..5).map(wanderer).collect();
    format!(
        r#"(bake: (tile_size: 32, max_drop: 2, max_jump: 1), cover: (), {more}
        profiles: [(name: "large", bake: (agent_radius: 0.8, tile_size: 32))],
        geometry: [(name: "Floor", shape: Box(200, 1, 40), position: (0, -0.5, 0)), {pieces}],
        entities: [(name: "Player", player: true, position: (-90, 0, 0)), {wanderers}])"#
    )
}

pub fn project_with(level: &str, files: Vec<(String, Vec<u8>)>) -> Project {
    let texts = [("prowl.ron", "()"), ("a.tree.ron", "(root: Wander())"), ("a.level.ron", level)];
    let texts = texts.map(|(path, text)| (path.to_owned(), text.as_bytes().to_vec()));
    Project::from_storage(Storage::memory(texts.into_iter().chain(files)), Registry::standard()).unwrap()
}

/// The level's navmesh files, as `prowl bake` writes them.
pub fn baked_files(level: &str) -> Vec<(String, Vec<u8>)> {
    let project = project_with(level, Vec::new());
    let path = AssetPath::new("a.level.ron");
    let level = project.assets().level(&path).unwrap();
    let geometry = level.load_geometry(project.storage()).unwrap();
    let file_of = |(profile, settings)| {
        let bytes = level
            .navmesh_bytes(&NavMesh::bake(&geometry, settings).unwrap(), &geometry, settings, &Default::default())
            .unwrap();
        (prowl_core::project::Level::navmesh_path(&path, profile).to_string(), bytes)
    };
    level.bakes().map(file_of).collect()
}

pub fn baked_project(more: &str) -> Project {
    project_with(&level(more), baked_files(&level(more)))
}

/// A world whose runs are all equal.
pub fn start(project: &Project) -> World {
    let mut world = World::new(project, "a", Seed(3)).unwrap();
    world.set_tile_timing(TileTiming::Fixed);
    world
}

pub fn move_player(world: &World, position: Vec3) -> Input {
    Input::Place(world.find("Player").unwrap().id(), Pose { position, yaw: 0.0 })
}

/// Steps until no tile is on its way, and then for long enough that the tiles out of reach have gone.
pub fn settle(world: &mut World) {
    world.step();
    while [None, Some("large")].iter().any(|&profile| world.pending_tiles(profile).next().is_some()) {
        world.step();
    }
    for _ in 0..80 {
        world.step();
    }
}

pub fn loaded(world: &World) -> Vec<TilePosition> {
    let mut positions = Vec::from_iter(world.stage().mesh(None).unwrap().tiles().map(|tile| tile.position()));
    positions.sort();
    positions
}

pub fn tile_warnings(world: &World) -> Vec<String> {
    let warnings = world.events().iter().filter(|event| event.warning_code == Some(WarningCode::TileProblem));
    warnings
        .filter_map(|event| if let EventKind::Warning(text) = &event.kind { Some(text.clone()) } else { None })
        .collect()
}

/// Every loaded tile, with its links, must be that of a bake of the world's whole geometry. Cover is compared too.
pub fn assert_tiles_are_those_of_a_whole_bake(world: &World) {
    let stage = world.stage();
    let level = world.assets.level(&world.level).unwrap();
    for (profile, settings) in level.bakes() {
        let whole = NavMesh::bake(stage.geometry(), settings).unwrap();
        let mesh = stage.mesh(profile).unwrap();
        for tile in mesh.tiles() {
            let blank = mesh.blank_tile(tile.position());
            let expected = whole.tile_at(tile.position()).or(blank.as_ref()).map(|tile| tile.to_bytes());
            assert!(Some(tile.to_bytes()) == expected, "tile {} of {profile:?}", tile.position());
        }
        if !stage.is_streamed() {
            assert_eq!(mesh.revision, whole.revision);
        }
        if profile.is_none() {
            let mut expected = level.cover.as_ref().unwrap().generate(&whole, stage.rays());
            expected.retain(|point| world.is_loaded_at(point.position, None));
            let points = Vec::from_iter(world.cover_points().map(|(_, point)| point));
            assert!(points.len() == expected.len() && expected.iter().all(|point| points.contains(point)));
        }
    }
}

/// A game's pool that runs jobs only when it is told to.
#[derive(Clone, Default)]
pub struct ManualPool(Arc<Mutex<Vec<BackgroundJob>>>);

impl ManualPool {
    pub fn threads(&self) -> Threads {
        let jobs = self.0.clone();
        Threads::default().with_background_pool(move |job| jobs.lock().unwrap().push(job))
    }

    pub fn run_one(&self, random: &mut Random) {
        let mut jobs = self.0.lock().unwrap();
        if !jobs.is_empty() {
            let index = random.below(jobs.len());
            jobs.swap_remove(index)();
        }
    }
}
