//! Inputs that name nothing, and inputs that take handles.

use prowl_runtime::debug::Recording;
use prowl_runtime::logic::{
    AssetPath, EntityId, EventHandle, KeyHandle, ObstacleHandle, PrefabHandle, Registry, Value,
};
use prowl_runtime::nav::Volume;
use prowl_runtime::project::Storage;
use prowl_runtime::sim::WarningCode;
use prowl_runtime::spawn::SpawnerOrder;
use prowl_runtime::world::{InputError, SpawnBatch};
use prowl_runtime::{EventKind, Input, NavOrder, Project, Seed, Vec3, World};

const SETTINGS: &str =
    r#"(keys: [(name: "ammo", holds: Int), (name: "fear", holds: Float)], events: [(name: "spare")])"#;
const MACHINE: &str = r#"(start: "Calm", states: [(name: "Calm"), (name: "Tense", tasks: [SetValue(key: Key("mood"), value: 1)])],
    transitions: [(from: States(["Calm"]), to: "Tense", event: "alarm")])"#;
const LEVEL: &str = r#"(geometry: [(name: "Floor", shape: Box(40, 1, 40), position: (0, -0.5, 0))],
    obstacles: [(name: "Door", volume: (position: (5, 0, 5)))], links: [(name: "Jump", start: (0, 0, 9), end: (4, 0, 9))],
    entities: [(name: "A", brain: (logic: "a.machine.ron"), movement: (), script: (file: "a.rhai")), (name: "Rock", position: (3, 0, 0))])"#;

fn project_with(settings: &str, script: &str) -> Project {
    let files = [
        ("prowl.ron", settings),
        ("a.machine.ron", MACHINE),
        ("a.level.ron", LEVEL),
        ("a.rhai", script),
        ("rat.prefab.ron", "(parts: (movement: ()))"),
    ];
    let mut registry = Registry::standard();
    registry.key("from_code");
    Project::from_storage(Storage::memory(files.map(|(path, text)| (path, text.as_bytes().to_vec()))), registry)
        .unwrap()
}

/// A world that has run one tick, and the ids of A and Rock.
fn world_with(script: &str) -> (World, EntityId, EntityId) {
    let mut world = World::new(&project_with(SETTINGS, script), "a", Seed(1)).unwrap();
    world.step();
    let [agent, rock] = ["A", "Rock"].map(|name| world.find(name).unwrap().id());
    (world, agent, rock)
}

fn warnings_in(world: &mut World, ticks: u32) -> Vec<(WarningCode, EntityId)> {
    let mut warnings = Vec::new();
    for _ in 0..ticks {
        world.step();
        for event in world.events() {
            assert_eq!(matches!(event.kind, EventKind::Warning(_)), event.warning_code.is_some(), "{event:?}");
            warnings.extend(event.warning_code.map(|code| (code, event.agent)));
        }
    }
    warnings
}

fn set_key(entity: EntityId, name: &str, value: impl Into<Value>) -> Input {
    Input::SetKey(entity, name.to_owned(), Some(value.into()))
}

#[test]
fn an_input_that_names_nothing_warns_and_changes_nothing() {
    use WarningCode::*;
    let (world, agent, rock) = world_with("");
    let (nobody, typo) = (EntityId::NONE, || "typo".to_owned());
    let cases = [
        (set_key(agent, "amo", 1_i64), UnknownKey, agent),
        (Input::SetKey(agent, typo(), None), UnknownKey, agent),
        (set_key(agent, "ammo", 1.5_f32), WrongType, agent),
        (set_key(agent, "home", true), WrongType, agent),
        (Input::FireEvent(agent, typo()), UnknownEvent, agent),
        (Input::ForceState(agent, typo()), UnknownState, agent),
        (Input::ForceBehavior(agent, Some(typo())), UnknownBehavior, agent),
        (Input::SetLogic(agent, Some(AssetPath::new("typo.tree.ron"))), UnknownLogic, agent),
        (Input::Message(agent, typo(), None), NoMessageReceiver, agent),
        (Input::EnableObstacle(typo(), false), UnknownObstacle, nobody),
        (Input::SetObstacle(typo(), None), UnknownObstacle, nobody),
        (Input::EnableLink(typo(), false), UnknownLink, nobody),
        (Input::Despawn(EntityId::new(99, 0)), UnknownEntity, nobody),
        (Input::Order(agent, NavOrder::Warp(Vec3::splat(500.0))), OffNavMesh, agent),
        (Input::SpawnBatch(SpawnBatch::new(AssetPath::new("rat.prefab.ron"), Vec3::splat(500.0))), OffNavMesh, nobody),
        (set_key(rock, "ammo", 1_i64), NoBrain, rock),
        (Input::Order(rock, NavOrder::Stop), NoMovement, rock),
        (Input::OrderSpawner(rock, SpawnerOrder::Start), NotASpawner, rock),
        (Input::ResetTension(rock), NotADirector, rock),
    ];
    let mut untouched = world.clone();
    assert_eq!(warnings_in(&mut untouched, 2), []);
    for (input, code, blamed) in cases {
        let mut world = world.clone();
        for _ in 0..2 {
            world.send(input.clone()).unwrap();
            assert_eq!(warnings_in(&mut world, 1), [(code, blamed)], "{input:?}");
        }
        assert_eq!(world.hash(), untouched.hash(), "{input:?}");
    }
}

#[test]
fn a_warning_is_in_the_trace_with_a_suggestion() {
    let (mut world, agent, _) = world_with("");
    world.send(set_key(agent, "amo", 1_i64)).unwrap();
    world.send(Input::EnableObstacle("Dor".to_owned(), false)).unwrap();
    let mut recording = Recording::new(&world);
    recording.step(&mut world);
    assert_eq!(recording.lines_before(2).count(), 2);
    let lines = Vec::from_iter(world.trace().map(|line| format!("{} {line}", line.agent)));
    assert_eq!(
        lines,
        [
            "A warns: There is no key `amo`. Did you mean `ammo`?",
            "World warns: There is no obstacle `Dor`. Did you mean `Door`?"
        ]
    );
}

#[test]
fn a_key_needs_no_declaration_if_logic_a_script_or_the_games_code_uses_it() {
    let (mut world, agent, _) = world_with(r#"fn on_update() { get("read_by_script"); }"#);
    for name in ["mood", "read_by_script", "from_code", "health", "fear"] {
        world.send(set_key(agent, name, 2_i64)).unwrap();
        assert_eq!(warnings_in(&mut world, 1), []);
        assert_eq!(world.entity(agent).unwrap().key(name).and_then(Value::as_number), Some(2.0));
    }

    let (mut world, agent, _) = world_with(r#"fn on_update() { for slot in 0..3 { get(`slot${slot}`); } }"#);
    world.send(set_key(agent, "slot1", true)).unwrap();
    assert_eq!(warnings_in(&mut world, 1), []);
}

#[test]
fn inputs_that_are_late_or_have_nothing_to_do_are_silent() {
    let (mut world, agent, rock) = world_with("");
    let inputs = [
        Input::FireEvent(agent, "spare".to_owned()),
        Input::EnableBrain(rock, false),
        Input::SetObstacle("Crate".to_owned(), Some(Volume::default())),
        Input::EnableObstacle("Crate".to_owned(), false),
        Input::Despawn(agent),
        set_key(agent, "ammo", 1_i64),
    ];
    for input in inputs {
        world.send(input).unwrap();
    }
    assert_eq!(warnings_in(&mut world, 1), []);
}

#[test]
fn a_scripts_inputs_pass_the_same_check_and_warn_once_for_each_name() {
    use WarningCode::*;
    let script = r#"fn on_update() { if time() > 0.0 {
        set("ammo", 1.5); enable_link("one", true); enable_link("two", true); force_state("Typo");
        set_key_of(find("Rock"), "ammo", 1); spawn_prefab("typo.prefab.ron", position()); } }"#;
    let (mut world, agent, _) = world_with(script);
    let expected = [WrongType, UnknownLink, UnknownLink, UnknownState, NoBrain, CannotSpawn];
    assert_eq!(warnings_in(&mut world, 5), expected.map(|code| (code, agent)));
    assert_eq!(world.entity(agent).unwrap().key("ammo"), None);
}

#[test]
fn a_key_that_a_reload_removes_is_unknown_in_the_run_and_in_its_replay() {
    let (mut world, agent, _) = world_with("");
    let mut recording = Recording::new(&world);
    world.reload(&project_with("()", ""));
    recording.step(&mut world);
    world.send(set_key(agent, "fear", 1.0_f32)).unwrap();
    recording.step(&mut world);
    assert_eq!(world.events()[0].warning_code, Some(WarningCode::UnknownKey));
    assert_eq!(recording.verify().unwrap().hash(), world.hash());
}

#[test]
fn a_key_that_only_the_games_code_knows_replays_without_that_code() {
    let (mut world, agent, _) = world_with("");
    let mut recording = Recording::new(&world);
    world.send(set_key(agent, "from_code", true)).unwrap();
    recording.step(&mut world);
    let (read, _) = Recording::from_bytes(&recording.to_bytes().unwrap(), &Registry::standard().into()).unwrap();
    assert_eq!(read.world_at(2).unwrap().entity(agent).unwrap().key("from_code"), Some(&Value::Bool(true)));
}

#[test]
fn handles_do_what_names_do_and_replay() {
    let (mut by_name, agent, _) = world_with("");
    let mut world = by_name.clone();
    let mut recording = Recording::new(&world);
    let ammo = world.key_handle("ammo").unwrap();
    world.set_key(agent, ammo, Some(6_i64.into())).unwrap();
    world.fire_event(agent, world.event_handle("alarm").unwrap()).unwrap();
    let door = world.obstacle_handle("Door").unwrap();
    world.set_obstacle(door, Some(Volume::default())).unwrap();
    world.enable_obstacle(door, false).unwrap();
    world.enable_link(world.link_handle("Jump").unwrap(), false).unwrap();
    let rat = world.spawn_prefab(world.prefab_handle("rat").unwrap(), Vec3::X).unwrap();

    by_name.send(set_key(agent, "ammo", 6_i64)).unwrap();
    by_name.send(Input::FireEvent(agent, "alarm".to_owned())).unwrap();
    by_name.send(Input::SetObstacle("Door".to_owned(), Some(Volume::default()))).unwrap();
    by_name.send(Input::EnableObstacle("Door".to_owned(), false)).unwrap();
    by_name.send(Input::EnableLink("Jump".to_owned(), false)).unwrap();
    assert_eq!(by_name.spawn("rat", Vec3::X), Ok(rat));

    assert_eq!(warnings_in(&mut by_name, 30), []);
    for _ in 0..30 {
        recording.step(&mut world);
    }
    assert_eq!([world.hash(), recording.verify().unwrap().hash()], [by_name.hash(); 2]);
    let read = |name| world.entity(agent).unwrap().key_by_handle(world.key_handle(name).unwrap()).cloned();
    assert_eq!([read("ammo"), read("mood"), read("fear")], [Some(Value::Int(6)), Some(Value::Int(1)), None]);
}

#[test]
fn a_handle_keeps_its_meaning_in_a_world_with_other_keys_and_after_a_restore() {
    let (mut world, agent, _) = world_with("");
    let ammo = world.key_handle("ammo").unwrap();
    world.set_key(agent, ammo, Some(6_i64.into())).unwrap();
    world.step();

    let settings = r#"(keys: [(name: "a", holds: Float), (name: "ammo", holds: Int, default: 1)])"#;
    let mut other = World::new(&project_with(settings, ""), "a", Seed(1)).unwrap();
    other.restore(&world.snapshot()).unwrap();
    world.reload(&project_with(settings, ""));
    world.step();
    for world in [&world, &other] {
        assert_eq!(world.entity(agent).unwrap().key_by_handle(ammo), Some(&Value::Int(6)));
    }
}

#[test]
fn a_stale_or_made_up_handle_is_an_error() {
    let (mut world, agent, _) = world_with("");
    let (fear, door) = (world.key_handle("fear").unwrap(), world.obstacle_handle("Door").unwrap());
    world.set_obstacle(door, None).unwrap();
    world.reload(&project_with("()", ""));
    world.step();
    let key_bits = world.key_handle("mood").unwrap().to_bits();
    let results = [
        world.set_key(agent, fear, None),
        world.enable_obstacle(door, true),
        world.set_key(agent, KeyHandle::from_bits(1).unwrap(), None),
        world.fire_event(agent, EventHandle::from_bits(key_bits).unwrap()),
        world.set_obstacle(ObstacleHandle::from_bits(key_bits).unwrap(), None),
        world.spawn_prefab(PrefabHandle::from_bits(key_bits).unwrap(), Vec3::ZERO).map(drop),
    ];
    assert_eq!(results, [const { Err(InputError::UnknownHandle) }; 6]);
    assert_eq!(world.entity(agent).unwrap().key_by_handle(fear), None);
    assert_eq!((world.key_handle("typo"), world.link_handle("typo")), (None, None));
}
