//! What keeps a world of many agents, or of many keys, as cheap for each agent as a small one.

use std::collections::BTreeMap;
use std::sync::Arc;

use prowl_runtime::debug::Recording;
use prowl_runtime::logic::{Blackboard, EntityId, Key, Registry, Value};
use prowl_runtime::math::{Pose, Random};
use prowl_runtime::world::EntityRef;
use prowl_runtime::{Input, Seed, Vec3, World};

use crate::sandbox::{Sandbox, project};

/// Enough agents for the world to sort its rows. They see, remember, name and follow each other.
fn busy_world() -> World {
    let level = r#"entities: [(name: "Nest", spawner: (prefab: "ant.prefab.ron", wave: 550, max_alive: 550, radius: 19, interval: 0.1))]"#;
    let ant = r#"(parts: (tags: ["ant"], brain: (logic: "a.tree.ron"), movement: (radius: 0.15),
        sight: (target_tags: ["ant"], range: 2, angle: 360, blocked_by: [])))"#;
    let files = [
        ("prowl.ron", r#"(path_budget: 0, keys: [(name: "friend", holds: Entity, from_game: true)])"#),
        ("ant.prefab.ron", ant),
        ("a.tree.ron", r#"(root: Selector(children: [MoveTo(target: Key("friend")), Wait(seconds: 0.1)]))"#),
    ];
    Sandbox::new(level, &files).0
}

fn churn(world: &mut World) {
    let mut random = Random::new(world.clock().tick, 0);
    let agents = Vec::from_iter(world.agents().map(EntityRef::id));
    if agents.is_empty() {
        return;
    }
    let mut any = || agents[random.below(agents.len())];
    for _ in 0..40 {
        world.send(Input::SetKey(any(), "friend".into(), Some(Value::Entity(any())))).unwrap();
    }
    for _ in 0..world.clock().tick % 3 * 4 {
        world.send(Input::Despawn(any())).unwrap();
    }
}

#[test]
fn by_the_end_of_the_step_in_which_an_entity_leaves_nothing_names_it() {
    let mut world = busy_world();
    let mut named = 0;
    for _ in 0..30 {
        churn(&mut world);
        world.step();
        for entity in world.entities() {
            let keys = ["friend", "target"].map(|key| entity.key(key));
            let keys = keys.into_iter().filter_map(|key| if let Value::Entity(id) = key? { Some(*id) } else { None });
            let targets = entity.awareness().into_iter().flat_map(|known| known.targets()).map(|target| target.entity);
            let spawns = entity.spawner().into_iter().flat_map(|spawner| spawner.living()).copied();
            for other in keys.chain(targets).chain(spawns) {
                assert!(world.entity(other).is_some(), "{} names an entity that has left", entity.name());
                named += 1;
            }
        }
    }
    assert!(named > 50_000);
}

#[test]
fn a_large_world_goes_on_alike_after_a_restore_has_laid_it_out_afresh() {
    let mut world = busy_world();
    let mut restored = busy_world();
    for tick in 0..24 {
        if tick % 8 == 5 {
            restored.restore(&world.snapshot()).unwrap();
        }
        for world in [&mut world, &mut restored] {
            churn(world);
            world.step();
        }
        assert_eq!(world.events(), restored.events(), "in tick {tick}");
    }
    assert_eq!(world.hash(), restored.hash());
}

#[test]
fn searches_by_position_team_and_name_match_a_brute_force_search() {
    let script = r#"fn on_update(dt) {
        set("nearest", nearest_agent(1));
        set("seen", nearest_visible("unit", 30.0, 360.0));
    }"#;
    // The teams are mixed, apart, and so far apart that the grid wraps around.
    for (seed, spread, apart) in [(0, 30.0, 0.0), (1, 60.0, 500.0), (2, 3000.0, 9000.0)] {
        let mut random = Random::new(seed, 0);
        let entities = (0..150).map(|number| {
            let [x, y, z] = [spread, 5.0, spread].map(|half| random.between(-half, half).round());
            let (team, x) = (number % 2, x + apart * (number % 2) as f32);
            format!(r#"(name: "{number}", position: ({x}, {}, {z}), team: {team}, tags: ["unit"], brain: (), script: (file: "a.rhai")),"#, y + 10.0)
        });
        let mut world = Sandbox::new(&format!("entities: [{}]", String::from_iter(entities)), &[("a.rhai", script)]).0;
        for round in 0..3 {
            let ids = Vec::from_iter(world.agents().map(EntityRef::id));
            for &id in ids.iter().skip(round).step_by(11) {
                world.send(Input::Despawn(id)).unwrap();
            }
            for &id in ids.iter().step_by(7) {
                let position = world.entity(id).unwrap().pose().position + random.in_disc(40.0);
                world.send(Input::Place(id, Pose { position, yaw: 0.0 })).unwrap();
            }
            world.step();

            assert_eq!(world.count_team(1), world.agents().filter(|agent| agent.team() == 1).count());
            for agent in world.agents() {
                let distance = |other: &EntityRef| other.feet().position.distance_squared(agent.feet().position);
                let nearest = |is_wanted: &dyn Fn(&EntityRef) -> bool| {
                    let others = world.agents().filter(|other| other.id() != agent.id() && is_wanted(other));
                    others.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(EntityRef::id)
                };
                assert_eq!(world.nearest_agent(agent.id(), None).map(EntityRef::id), nearest(&|_| true));
                assert_eq!(agent.key("nearest").cloned(), nearest(&|other| other.team() == 1).map(Value::Entity));
                assert_eq!(agent.key("seen").cloned(), nearest(&|other| distance(other) <= 900.0).map(Value::Entity));
                assert_eq!(world.find(agent.name()).map(EntityRef::id), Some(agent.id()));
            }
        }
    }
}

#[test]
fn a_blackboard_behaves_like_a_map_whatever_the_numbers_of_its_keys() {
    let mut random = Random::new(0, 0);
    let mut blackboard = Blackboard::default();
    let mut model = BTreeMap::new();
    for step in 0..5000 {
        let mut any_key = || Key::from_bits(1 + random.below(1 + step / 8) as u64 * 8).unwrap();
        let [written, removed, read] = [any_key(), any_key(), any_key()];
        blackboard.set(written, step as i64);
        model.insert(written, Value::Int(step as i64));
        assert_eq!(blackboard.remove(removed), model.remove(&removed));
        assert_eq!(blackboard.value(read), model.get(&read));
    }
    assert!(model.len() > 255 && blackboard.iter().eq(model.iter().map(|(key, value)| (*key, value))));
}

fn project_with_keys(count: usize, default: f32) -> prowl_runtime::Project {
    let keys = (0..count).map(|number| format!(r#"(name: "key_{number}", holds: Float, default: {default:?}),"#));
    let entities = (0..200).map(|number| format!(r#"(name: "{number}", brain: ()),"#));
    let settings = format!("(keys: [{}])", String::from_iter(keys));
    project(&format!("entities: [{}]", String::from_iter(entities)), &[("prowl.ron", &settings)])
}

#[test]
fn a_saved_game_holds_the_defaults_of_keys_once_and_not_for_each_agent() {
    let size = |count| World::new(&project_with_keys(count, 1.0), "a", Seed(0)).unwrap().snapshot().len();
    assert!(size(1000) < size(10) + 1000 * 20);
}

#[test]
fn an_agent_keeps_its_values_when_the_defaults_are_edited() {
    let mut world = World::new(&project_with_keys(3, 1.0), "a", Seed(0)).unwrap();
    let id = world.find("7").unwrap().id();
    world.send(Input::SetKey(id, "key_0".into(), Some(Value::Float(5.0)))).unwrap();
    world.send(Input::SetKey(id, "key_1".into(), None)).unwrap();
    world.step();

    let edited = project_with_keys(4, 2.0);
    let mut patched = World::new(&edited, "a", Seed(0)).unwrap();
    patched.restore(&world.snapshot()).unwrap();
    world.reload(&edited);
    world.step();
    let mut restored = world.clone();
    restored.restore(&world.snapshot()).unwrap();
    for world in [world, patched, restored] {
        let values = ["key_0", "key_1", "key_2", "key_3"].map(|key| world.entity(id).unwrap().key(key).cloned());
        assert_eq!(values, [Some(Value::Float(5.0)), None, Some(Value::Float(1.0)), None]);
    }
}

/// Each entity walks on a circle. Some are skipped, some jump, and other inputs come between.
fn send_moves(world: &mut World, ids: &[EntityId]) {
    let tick = world.clock().tick;
    let mut random = Random::new(tick, 1);
    for (&id, number) in ids.iter().zip(0..) {
        let yaw = number as f32 + tick as f32 * 0.005;
        let position = Pose { position: Vec3::ZERO, yaw }.forward() * 5.0 + Vec3::new(number as f32, 0.0, 90.0);
        match random.below(400) {
            0 => continue,
            1 => world.send(Input::SetVisibility(id, random.unit())).unwrap(),
            2 => world.send(Input::Place(id, Pose { position: random.in_disc(1e6), yaw: -0.0 })).unwrap(),
            3 => world.send(Input::Drive(id, random.in_disc(1e-30))).unwrap(),
            _ => {}
        }
        world.send(Input::Place(id, Pose { position, yaw })).unwrap();
    }
}

#[test]
fn a_recording_holds_each_move_of_the_game_exactly_in_a_few_bytes() {
    let entities = String::from_iter((0..200).map(|number| format!(r#"(name: "{number}"),"#)));
    let mut world = Sandbox::new(&format!("entities: [{entities}]"), &[]).0;
    let ids = Vec::from_iter(world.entities().map(EntityRef::id));
    let mut recording = Recording::new(&world);
    let size_before = recording.size();
    let mut hashes = BTreeMap::new();
    for tick in 1..=150 {
        send_moves(&mut world, &ids);
        recording.step(&mut world);
        if tick % 29 == 0 {
            hashes.insert(tick, world.hash());
        }
    }
    let bytes = recording.to_bytes().unwrap();
    assert!((recording.size() - size_before).max(bytes.len()) < 150 * 200 * 7);

    let (opened, _) = Recording::from_bytes(&bytes, &Arc::new(Registry::standard())).unwrap();
    for recording in [recording, opened] {
        assert_eq!(recording.verify().unwrap().hash(), world.hash());
        for (&tick, &hash) in hashes.iter().rev() {
            assert_eq!(recording.world_at(tick).unwrap().hash(), hash);
        }
    }
}
