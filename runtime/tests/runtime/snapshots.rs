//! A world that is restored runs on as if it had never stopped.

use prowl_core::sim::RULES_VERSION;
use prowl_runtime::math::Random;
use prowl_runtime::perception::Noise;
use prowl_runtime::world::SnapshotError;
use prowl_runtime::{Input, NavOrder, Seed, Vec3, World};
use prowl_samples::{ALL, CROWD, GUARD, HUNTERS};

use crate::samples::{edited, start};
use crate::sandbox::{Sandbox, project};

/// Something that a game might do, the same for the same tick and seed.
pub fn meddle(world: &World, seed: u64) -> Option<Input> {
    let mut random = Random::new(seed, world.clock().tick);
    let agents = Vec::from_iter(world.agents().map(|agent| (agent.id(), agent.pose().position)));
    let mut anyone = || agents.get(random.below(agents.len().max(1))).copied();
    let ((one, _), (other, there)) = (anyone()?, anyone()?);
    Some(match random.below(600) {
        0 => Input::Damage { victim: one, attacker: Some(other), amount: 9.0 },
        1 => Input::MakeNoise(Noise { position: there, reach: 15.0, instigator: Some(other), kind: None }),
        2 => Input::Order(one, NavOrder::Warp(there + Vec3::X)),
        3 => Input::RestartBrain(one),
        4 => world.obstacles().next().map(|(name, _, blocks)| Input::EnableObstacle(name.to_owned(), !blocks))?,
        5 => world
            .stage()
            .mesh(None)?
            .links()
            .next()
            .map(|(link, _)| Input::EnableLink(link.name.clone(), !link.enabled))?,
        6 => Input::SetKey(one, "mood".to_owned(), Some(other.into())),
        _ => return None,
    })
}

/// The sample, with the key that `meddle` writes.
fn open(sample: &prowl_samples::Sample) -> prowl_runtime::Project {
    let mut registry = prowl_runtime::logic::Registry::standard();
    registry.key("mood");
    prowl_runtime::Project::from_storage(prowl_runtime::project::Storage::memory(sample.files()), registry).unwrap()
}

fn run_to(world: &mut World, tick: u64, seed: u64) -> u64 {
    while world.clock().tick < tick {
        meddle(world, seed).into_iter().for_each(|input| world.send(input).unwrap());
        world.step();
    }
    world.hash()
}

#[test]
fn every_sample_restored_at_a_random_tick_ends_as_the_unbroken_run_does() {
    for sample in ALL {
        let (project, other) = (open(sample), start(&open(sample), 99));
        let (seeds, stops, last) = match sample.name {
            "crowd" => (1, 2, 130),
            "frontier" => (1, 3, 1200),
            _ => (3, 8, 3300),
        };
        for seed in 0..seeds {
            let (mut unbroken, mut random) = (start(&project, seed), Random::new(seed, 7));
            let mut stops = Vec::from_iter(
                (0..stops).map(|place| if place == 0 { 0 } else { random.below(last as usize * 10 / 11) as u64 }),
            );
            stops.sort_unstable();
            let snapshots =
                Vec::from_iter(stops.iter().map(|&tick| (run_to(&mut unbroken, tick, seed), unbroken.snapshot())));
            let end = run_to(&mut unbroken, last, seed);
            // One world for all, so that it comes to each from another state.
            let mut restored = other.clone();
            for (tick, (hash, snapshot)) in stops.iter().zip(&snapshots).rev() {
                restored.restore(snapshot).unwrap();
                assert_eq!(restored.hash(), *hash, "{} {seed} at {tick}", sample.name);
                assert_eq!(run_to(&mut restored, last, seed), end, "{} {seed} from {tick}", sample.name);
            }
        }
    }
}

/// `.ci/run` runs this in a debug and in a release build. A change to a sample changes its hash. If a hash changes
/// for any other reason, raise `RULES_VERSION`, so that older recordings are not expected to replay exactly.
#[test]
fn golden_hashes_hold_at_any_thread_count() {
    let golden = include_str!("../../../tests/golden-hashes.txt");
    for threads in [1, 2, 8] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let line = |sample: &&prowl_samples::Sample| {
            let ticks = if sample.name == CROWD.name { 130 } else { 1800 };
            format!("{} {:016x}\n", sample.name, run_to(&mut start(&open(sample), 5), ticks, 5))
        };
        let found = format!("rules {RULES_VERSION}\n{}", pool.install(|| String::from_iter(ALL.iter().map(line))));
        assert_eq!(found, golden, "with {threads} threads, the hashes are\n{found}");
    }
}

#[test]
fn a_snapshot_halfway_through_a_wait_in_a_subtree_gives_the_same_trace() {
    let files = [
        ("a.tree.ron", r#"(root: Sequence(children: [Subtree(tree: "b.tree.ron"), Log(text: "after")]))"#),
        ("b.tree.ron", r#"(root: Sequence(children: [Log(text: "before"), Wait(seconds: 1, random: 0.5)]))"#),
    ];
    let new = || Sandbox::new(r#"entities: [(name: "A", brain: (logic: "a.tree.ron"))]"#, &files);
    let (mut unbroken, mut restored) = (new(), new());
    unbroken.run(25);
    restored.0.restore(&unbroken.0.snapshot()).unwrap();
    let ticks = |world: &mut Sandbox| Vec::from_iter((0..200).map(|_| world.log(1)));
    let trace = ticks(&mut unbroken);
    assert_eq!(trace.concat()[..2], ["after", "before"]);
    assert_eq!(ticks(&mut restored), trace);
}

#[test]
fn a_scripts_fields_and_its_bake_are_in_a_snapshot() {
    let script = r#"let seen = []; let ticks = 0;
        fn on_update(dt) { this.ticks += 1; this.seen = [#{ at: [this.ticks] }];
            if this.ticks == 5 { bake([vec3(30, 0, -5), vec3(19, 0, -5), vec3(19, 0, 5), vec3(30, 0, 5)], [0, 1, 2, 0, 2, 3]); } }"#;
    let (mut unbroken, mut restored) = (Sandbox::of("Wander()", "", script), Sandbox::of("Wander()", "", script));
    let is_built = |world: &Sandbox| world.0.stage().mesh(None).unwrap().is_on_mesh(Vec3::X * 25.0, 0.3).unwrap();
    let before = unbroken.0.snapshot();
    unbroken.log(30);
    restored.0.restore(&unbroken.0.snapshot()).unwrap();
    assert!(is_built(&restored));
    assert_eq!((restored.log(200), restored.0.hash()), (unbroken.log(200), unbroken.0.hash()));
    restored.0.restore(&before).unwrap();
    assert!(!is_built(&restored));
}

#[test]
fn a_saved_game_opens_after_its_project_has_changed() {
    let mut world = start(&open(&HUNTERS), 1);
    (0..600).for_each(|_| world.step());
    let mut patched = start(&edited(&HUNTERS, ("hunter.prefab.ron", "range: 35.0", "range: 30.0")), 2);
    patched.restore(&world.snapshot()).unwrap();
    let (before, after) = (world.find("Hunter 2").unwrap(), patched.find("Hunter 2").unwrap());
    assert_eq!((after.report(), after.pose(), after.sight().unwrap().range), (before.report(), before.pose(), 30.0));
    assert_eq!(Vec::from_iter(patched.claims()), Vec::from_iter(world.claims()));
}

#[test]
fn a_bad_snapshot_is_refused_and_changes_nothing() {
    let mut world = start(&open(&GUARD), 1);
    let (snapshot, hash) = (world.snapshot(), (world.step(), world.hash()).1);
    let with = |at: usize, byte: u8| [&snapshot[..at], &[byte], &snapshot[at + 1..]].concat();
    assert_eq!(world.restore(b"hello"), Err(SnapshotError::NotASnapshot));
    assert_eq!(world.restore(&with(8, 9)), Err(SnapshotError::Newer(9)));
    assert_eq!(world.restore(&with(99, !snapshot[99])), Err(SnapshotError::Damaged));
    assert_eq!(world.restore(&snapshot[..snapshot.len() - 1]), Err(SnapshotError::Damaged));
    let elsewhere = World::new(&project("", &[]), "a", Seed(0)).unwrap().snapshot();
    assert!(matches!(world.restore(&elsewhere), Err(SnapshotError::OtherLevel(_))));
    assert_eq!(world.hash(), hash);
}
