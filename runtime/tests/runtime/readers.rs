//! Each reader of users' bytes, with sound examples, for the mutation test and the fuzzer in `tests/fuzz`.
//!
//! What a reader accepts is then used, since that is where a nonsense value would strike. Binary inputs are given
//! before compression and checksums, which would turn nearly every change away at the door.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use prowl_core::project::Asset;
use prowl_core::save::encoding;
use prowl_debug::Debugger;
use prowl_runtime::debug::Recording;
use prowl_runtime::logic::{AssetPath, EntityId, Registry};
use prowl_runtime::math::{Pose, Random};
use prowl_runtime::nav;
use prowl_runtime::nav::{Geometry, NavAgent, NavMesh, Transform, TriangleMesh, Volume};
use prowl_runtime::perception::Noise;
use prowl_runtime::project::{Entity, Storage};
use prowl_runtime::spawn::SpawnerOrder;
use prowl_runtime::{Input, NavOrder, Project, Seed, Vec3, World};
use xxhash_rust::xxh3::xxh3_64;

pub struct Reader {
    pub name: &'static str,
    pub examples: fn() -> Vec<Vec<u8>>,
    /// `None` if it refuses them.
    pub read: fn(&[u8]) -> Option<()>,
}

pub const ASSET: Reader = Reader { name: "asset", examples: assets, read: read_asset };
pub const OBJ: Reader = Reader { name: "obj", examples: || vec![FLOOR.into()], read: |it| read_mesh("a.obj", it) };
pub const GLTF: Reader = Reader { name: "gltf", examples: scenes, read: |it| read_mesh("a.glb", it) };
pub const FBX: Reader = Reader { name: "fbx", examples: fbx_files, read: |it| read_mesh("a.fbx", it) };
pub const HEIGHTMAP: Reader = Reader { name: "heightmap", examples: heightmaps, read: read_heightmap };
pub const NAVMESH: Reader = Reader { name: "navmesh", examples: navmeshes, read: read_navmesh };
pub const SNAPSHOT: Reader = Reader { name: "snapshot", examples: snapshots, read: |bytes| read_snapshot(2, bytes) };
pub const SNAPSHOT_1: Reader =
    Reader { name: "snapshot-1", examples: format_1_snapshots, read: |bytes| read_snapshot(1, bytes) };
/// The debug link sends the editor the same chunks.
pub const RECORDING: Reader =
    Reader { name: "recording", examples: recordings, read: |bytes| read_recording(2, bytes) };
pub const RECORDING_1: Reader = Reader {
    name: "recording-1",
    examples: || vec![RECORDING_1_PARTS.1.clone()],
    read: |steps| read_recording(1, &[&RECORDING_1_PARTS.0, steps].concat()),
};
/// What the debug link sends the game.
pub const INPUT: Reader = Reader { name: "input", examples: inputs, read: read_input };

const FLOOR: &str = "o floor\nv 2 0 1\nv 2 0 0\nv 0 0 0\nv 0 0 2\nv 1 0 2\nv 1 0 1\nvt 0 0\nvn 0 1 0\ng a\n\
                     f 1 2 3 4 5 6\nf -1/1/1 -2//1 -3\n";
/// A signature, a version and a checksum.
const HEADER_SIZE: usize = 20;

fn frozen_examples() -> PathBuf {
    let mut folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().map(|it| it.join("tests/formats"));
    folders.find(|folder| folder.is_dir()).unwrap()
}

/// Projects that between them use everything, each with a world that is under way. A first byte picks one.
static WORLDS: LazyLock<Vec<(Project, World)>> = LazyLock::new(|| {
    let frozen = ["v1", "v1-fights", "v1-runs"].map(|name| Storage::folder(frozen_examples().join(name)));
    let samples = [&prowl_samples::HUNTERS, &prowl_samples::ARENA, &prowl_samples::VILLAGE, &prowl_samples::CROSSINGS];
    let start = |files| {
        let project = Project::from_storage(files, Registry::standard()).unwrap();
        let mut world = World::new(&project, project.find_level(None).unwrap().as_str(), Seed(1)).unwrap();
        (0..400).for_each(|_| world.step());
        (project, world)
    };
    frozen.into_iter().chain(samples.map(|sample| Storage::memory(sample.files()))).map(start).collect()
});

fn picked<'a, 'b, T>(list: &'a [T], bytes: &'b [u8]) -> Option<(&'a T, &'b [u8])> {
    bytes.split_first().map(|(pick, rest)| (&list[usize::from(*pick) % list.len()], rest))
}

fn numbered<T>(list: &[T], bytes_of: impl Fn(&T) -> Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    let each = |(item, pick): (&T, u8)| bytes_of(item).into_iter().map(move |bytes| [vec![pick], bytes].concat());
    list.iter().zip(0..).flat_map(each).collect()
}

fn with_header(signature: &[u8], version: u32, body: &[u8]) -> Vec<u8> {
    [signature, &version.to_le_bytes(), &xxh3_64(body).to_le_bytes(), body].concat()
}

fn play(mut world: World) -> Option<()> {
    (0..8).for_each(|_| world.step());
    let first = world.agents().next().map(|agent| agent.id());
    let mut debugger = Debugger::new(world);
    debugger.watch(first);
    debugger.step();
    debugger.frame();
    Some(())
}

/// Every text asset of the frozen projects, by its world's place.
static FILES: LazyLock<Vec<(usize, AssetPath)>> = LazyLock::new(|| {
    (0..3).flat_map(|world| WORLDS[world].0.assets().paths().map(move |path| (world, path.clone()))).collect()
});

fn assets() -> Vec<Vec<u8>> {
    numbered(&FILES, |(world, path)| vec![WORLDS[*world].0.storage().read(path).unwrap().into_owned()])
}

fn read_asset(bytes: &[u8]) -> Option<()> {
    let ((world, path), text) = picked(&FILES, bytes)?;
    let ((project, world), asset) = (&WORLDS[*world], Asset::parse(path, str::from_utf8(text).ok()?).ok()?);
    let saved = asset.to_ron().expect("what was read can be saved");
    Asset::parse(path, &saved).expect("what was saved can be read");
    let over_it = project.assets().get(path)?.to_ron_over(path, str::from_utf8(text).ok()?);
    Asset::parse(path, &over_it.expect("an asset can be saved over any text")).expect("that can be read too");

    let mut assets = project.assets().clone();
    assets.insert(path.clone(), asset);
    let edited = Project::from_assets(assets, project.storage().clone(), project.registry().clone());
    let mut running = world.clone();
    running.reload(&edited);
    play(running);
    let level = edited.find_level(None).ok()?;
    World::on_stage(&edited, &level, world.stage().clone(), Seed(0)).into_iter().try_for_each(play)
}

fn scenes() -> Vec<Vec<u8>> {
    let scene = |buffer: &str| {
        format!(
            r#"{{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],
            "nodes":[{{"children":[1],"rotation":[0,0,0,1],"extras":{{"tags":"a,b"}}}},{{"mesh":0,"scale":[1,1,-1]}}],
            "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}},"indices":1}},{{"attributes":{{"POSITION":0}},"mode":5}}]}}],
            "accessors":[{{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3","min":[0,0,0],"max":[0,0,0],
                "sparse":{{"count":1,"indices":{{"bufferView":1,"componentType":5121}},"values":{{"bufferView":0}}}}}},
                {{"bufferView":1,"byteOffset":0,"componentType":5121,"count":3,"type":"SCALAR"}}],
            "bufferViews":[{{"buffer":0,"byteLength":36,"byteStride":12}},{{"buffer":0,"byteOffset":36,"byteLength":3}}],
            "buffers":[{{"byteLength":39{buffer}}}]}}"#
        )
    };
    let chunk = |kind: &[u8], body: &[u8]| [&(body.len() as u32).to_le_bytes(), kind, body].concat();
    let chunks = [chunk(b"JSON", scene("").as_bytes()), chunk(b"BIN\0", &[&[0; 36][..], &[0, 1, 2, 0]].concat())];
    let length = (12 + chunks.concat().len() as u32).to_le_bytes();
    let embedded = format!(r#","uri":"data:application/octet-stream;base64,{}AAEC""#, "A".repeat(48));
    let deformed = scene(&embedded)
        .replace(r#""mode":5}]"#, r#""mode":5,"targets":[{"POSITION":0}],"material":0}],"weights":[0.5]"#)
        .replace(r#""POSITION":0},"indices""#, r#""POSITION":0,"JOINTS_0":2,"WEIGHTS_0":2},"indices""#)
        .replace(r#""SCALAR"}"#, r#""SCALAR"},{"bufferView":0,"componentType":5121,"count":3,"type":"VEC4"}"#)
        .replace(r#""scale":[1,1,-1]}]"#, r#""skin":0}],"skins":[{"joints":[0]}],"materials":[{"doubleSided":true}]"#);
    let glb = [&b"glTF\x02\0\0\0"[..], &length, &chunks.concat()].concat();
    let exported = ["house-draco.glb", "house-meshopt.glb", "house-meshopt-instanced.glb"].map(export);
    [scene(&embedded).into(), deformed.into(), glb].into_iter().chain(exported).collect()
}

fn fbx_files() -> Vec<Vec<u8>> {
    vec![export("text.fbx"), export("house.fbx")]
}

fn export(name: &str) -> Vec<u8> {
    let mut files = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().map(|it| it.join("tests/meshes").join(name));
    files.find_map(|file| std::fs::read(file).ok()).unwrap()
}

fn read_mesh(name: &str, bytes: &[u8]) -> Option<()> {
    let (mesh, mut level) = (TriangleMesh::decode(Path::new(name), bytes).ok()?, Geometry::default());
    level.add_mesh(name, &mesh.double_sided(), &Transform::default());
    nav::RayCaster::new(level.into()).first_hit(Vec3::ONE, Vec3::NEG_Y, |_| true);
    Some(())
}

fn heightmaps() -> Vec<Vec<u8>> {
    vec![export("hill.png"), (0..50).collect()]
}

fn read_heightmap(bytes: &[u8]) -> Option<()> {
    let heightmap =
        ["a.png", "a.raw"].iter().find_map(|name| nav::Heightmap::decode(Path::new(name), bytes, None).ok())?;
    let mut level = Geometry::default();
    level.add_heightmap("a", &heightmap, Vec3::splat(4.0), &Transform::default(), &Default::default());
    nav::RayCaster::new(level.into()).first_hit(Vec3::splat(5.0), Vec3::NEG_Y, |_| true);
    Some(())
}

/// A file has a checksum for its index and one for each tile, so an example is one of these parts.
fn navmeshes() -> Vec<Vec<u8>> {
    let format_1 = std::fs::read(frozen_examples().join("v1-samples/crossings/river.navmesh")).unwrap();
    let mut parts = vec![format_1];
    for mesh in WORLDS.iter().filter_map(|(_, world)| world.stage().mesh(None)) {
        let mut file = mesh.to_bytes().unwrap();
        file.truncate(file.len() - mesh.tiles().map(|tile| tile.to_bytes().len()).sum::<usize>());
        parts.push(file);
        parts.extend(mesh.tiles().map(nav::NavTile::to_bytes).max_by_key(Vec::len));
    }
    parts.iter().map(|part| part[HEADER_SIZE..].to_vec()).collect()
}

fn with_tile(bytes: &[u8]) -> Option<NavMesh> {
    let tile = nav::NavTile::from_bytes(&with_header(b"PROWLTIL", 2, bytes)).ok()?;
    let mut meshes = WORLDS.iter().filter_map(|(_, world)| world.stage().mesh(None).cloned());
    meshes.find_map(|mut mesh| {
        mesh.change(|changes| changes.add_tile(tile.clone())).ok()?;
        Some(mesh)
    })
}

fn read_navmesh(bytes: &[u8]) -> Option<()> {
    let open = |version| nav::NavMeshFile::open(std::io::Cursor::new(with_header(b"PROWLNAV", version, bytes))).ok();
    let mesh = with_tile(bytes).or_else(|| Some(open(2).or_else(|| open(1))?.read_all().0))?;
    if mesh.polygon_count() == 0 {
        return Some(());
    }
    let (mut random, mut path) = (Random::new(0, 0), nav::Path::default());
    for _ in 0..3 {
        let [from, to] = [mesh.random_point(&mut random)?.position, mesh.random_point(&mut random)?.position];
        let (mut agent, mut pose) = (NavAgent::default(), Pose { position: from, yaw: 0.0 });
        agent.go_to(to, 0.0);
        (0..3).for_each(|_| _ = agent.update(Some(&mesh), &mut pose, 0.5));
        _ = (mesh.raycast(from, to), mesh.random_point_near(from, 5.0, &mut random));
        _ = mesh.carve([Volume { position: from.midpoint(to), ..Volume::default() }]).find_path(from, to, &mut path);
    }
    Some(())
}

fn snapshots() -> Vec<Vec<u8>> {
    numbered(&WORLDS, |(_, world)| vec![encoding::decompress(&world.snapshot()[HEADER_SIZE..]).unwrap()])
}

fn format_1_snapshots() -> Vec<Vec<u8>> {
    // In the order of `WORLDS`, from its third.
    let files = [
        "v1-runs/awake",
        "v1-samples/hunters/game",
        "v1-samples/arena/game",
        "v1-samples/village/game",
        "v1-samples/crossings/game",
    ];
    let example = |(name, pick): (&str, u8)| {
        let file = std::fs::read(frozen_examples().join(name).with_extension("snapshot")).unwrap();
        [vec![pick], encoding::decompress(&file[HEADER_SIZE..]).unwrap()].concat()
    };
    files.into_iter().zip(2..).map(example).collect()
}

fn read_snapshot(version: u32, bytes: &[u8]) -> Option<()> {
    let ((_, world), plain) = picked(&WORLDS, bytes)?;
    let mut world = world.clone();
    world.restore(&with_header(b"PROWLSAV", version, &encoding::compress(plain))).ok()?;
    play(world)
}

/// What comes between the chunks of a recording, so that one can grow or shrink.
const CHUNK_END: &[u8] = b"<end>";

fn plain_chunks(file: &[u8]) -> Vec<u8> {
    let mut chunks = Vec::new();
    let mut rest = &file[HEADER_SIZE..];
    while let Some((length, after)) = rest.split_first_chunk() {
        let (body, after) = after[4..].split_at(u32::from_le_bytes(*length) as usize);
        chunks.push(encoding::decompress(body).unwrap());
        rest = after;
    }
    chunks.join(CHUNK_END)
}

/// A format 1 recording: the chunks that open it, and then its steps. Only the steps are mutated, since nearly every
/// change to the assets in the first chunk is refused before any step is read.
static RECORDING_1_PARTS: LazyLock<(Vec<u8>, Vec<u8>)> = LazyLock::new(|| {
    let mut opening = plain_chunks(&std::fs::read(frozen_examples().join("v1-runs/every.recording")).unwrap());
    let mut chunk_ends = (0..opening.len()).filter(|&at| opening[..at].ends_with(CHUNK_END));
    let steps = opening.split_off(chunk_ends.nth(1).unwrap());
    (opening, steps)
});

fn recordings() -> Vec<Vec<u8>> {
    let record = |(_, world): &(Project, World), bytes: &[Vec<u8>]| {
        let (mut world, mut recording) = (world.clone(), Recording::new(world));
        for input in bytes.iter().step_by(3) {
            world.send(encoding::decode(&input[1..]).unwrap()).ok();
            recording.step(&mut world);
        }
        plain_chunks(&recording.to_bytes().unwrap())
    };
    let inputs = inputs();
    WORLDS[..3].iter().map(|world| record(world, &inputs[..18])).collect()
}

fn read_recording(version: u8, mut bytes: &[u8]) -> Option<()> {
    let mut file = [&b"PROWLREC"[..], &[version], &[0; 11]].concat();
    while !bytes.is_empty() {
        let end = bytes.windows(CHUNK_END.len()).position(|it| it == CHUNK_END).unwrap_or(bytes.len());
        let body = encoding::compress(&bytes[..end]);
        file.extend([&(body.len() as u32).to_le_bytes()[..], &(xxh3_64(&body) as u32).to_le_bytes(), &body].concat());
        bytes = bytes.get(end + CHUNK_END.len()..).unwrap_or_default();
    }
    let (recording, _) = Recording::from_bytes(&file, &Arc::new(Registry::standard())).ok()?;
    let mut debugger = Debugger::open(recording).ok()?;
    let agent = debugger.world().agents().next().map(|agent| (agent.id(), prowl_debug::subjects_of(agent)));
    debugger.watch(agent.as_ref().map(|(id, _)| *id));
    debugger.seek(u64::MAX).ok()?;
    let tick = debugger.frame().clock.tick;
    let (agent, subjects) = agent?;
    subjects.iter().take(2).try_for_each(|(it, _)| debugger.recording().why(tick, agent, it).ok().map(drop))
}

fn inputs() -> Vec<Vec<u8>> {
    numbered(&WORLDS[..5], |(project, world)| {
        let ids: Vec<EntityId> = world.agents().map(|agent| agent.id()).collect();
        let (one, other, at) = (ids[0], ids[ids.len() - 1], Vec3::new(1.0, 0.0, 2.0));
        let mut all = vec![
            Input::Place(one, Pose { position: at, yaw: 1.0 }),
            Input::Order(one, NavOrder::Follow(other, 1.0)),
            Input::Order(one, NavOrder::Wander { radius: 3.0, pause: 1.0 }),
            Input::Order(one, NavOrder::FleePoint(at, 4.0)),
            Input::SetPace(one, 0.5),
            Input::HoldOnLink(one, true),
            Input::Drive(other, at),
            Input::SetKey(one, "target_position".into(), Some(at.into())),
            Input::MakeNoise(Noise { position: at, reach: 9.0, instigator: Some(other), kind: Some("bang".into()) }),
            Input::Damage { victim: one, attacker: Some(other), amount: 2.0 },
            Input::SetObstacle("crate".into(), Some(Volume { position: at, ..Volume::default() })),
            Input::OrderSpawner(other, SpawnerOrder::SpawnNow(2)),
            Input::Spawn(Box::new(Entity {
                movement: Some(Default::default()),
                sight: Some(Default::default()),
                hearing: Some(Default::default()),
                footsteps: Some(Default::default()),
                ..Entity::default()
            })),
            Input::ForceState(one, "Asleep".into()),
            Input::Despawn(other),
        ];
        all.extend([Input::Reload(project.assets().clone()), Input::SetStage(world.stage().clone())]);
        all.iter().map(|input| encoding::decompress(&encoding::pack(input).unwrap()).unwrap()).collect()
    })
}

fn read_input(bytes: &[u8]) -> Option<()> {
    let ((_, world), plain) = picked(&WORLDS[..5], bytes)?;
    let mut world = world.clone();
    world.send(encoding::decode(plain)?).ok()?;
    play(world)
}
