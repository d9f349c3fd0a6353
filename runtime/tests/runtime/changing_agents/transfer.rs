//! An agent goes from one world to another.

use std::sync::Arc;

use prowl_core::save::encoding;
use prowl_runtime::debug::Recording;
use prowl_runtime::logic::{AssetPath, Registry, Value};
use prowl_runtime::math::{Pose, Random};
use prowl_runtime::nav::AreaRule;
use prowl_runtime::project::{Controller, Entity, Storage};
use prowl_runtime::world::TakenAgent;
use prowl_runtime::{ErrorCode, EventKind, Input, Project, Seed, Vec3, World};

use super::{has_event, replay};
use crate::mutate::mutated;
use crate::probe::assets;
use crate::sandbox::Sandbox;

const THERE: Pose = Pose { position: Vec3::new(3.0, 0.0, 4.0), yaw: 1.0 };

const SCRIPT: &str = r#"let coins = 0; let friends = [];
    fn on_start() { this.coins = 5; this.friends = [me(), find("B")]; set("friend", find("B")); set("myself", me()); set("ammo", 9); }
    fn on_message(name) { this.coins += 1; set("ammo", 2); print(`${this.coins} ${this.friends[0]} ${this.friends[1] == ()}`); }"#;

/// Both kinds of logic log once, and then cool down for two seconds.
fn project(logic: &str, tick_rate: u32, range: u32) -> Project {
    let floor = r#"geometry: [(name: "Floor", shape: Box(20, 1, 20), position: (0, -0.5, 0))]"#;
    let home = format!(
        r#"({floor}, filter: (areas: {{"mud": Cost(2)}}), entities: [(name: "A", prefab: "a.prefab.ron", route: [(position: (1, 0, 1))]),
        (name: "B", position: (0, 0, -4), tags: ["player"])])"#
    );
    let away =
        format!(r#"({floor}, filter: (areas: {{"ice": Cost(3)}}), entities: [(name: "X"), (name: "Y"), (name: "Z")])"#);
    let prefab = format!(
        r#"(parts: (brain: (logic: "{logic}", think_interval: 0), script: (file: "a.rhai"), movement: (), sight: (range: {range}, interval: 0), hearing: ()))"#
    );
    let files = [
        ("home.level.ron", &*home),
        ("away.level.ron", &away),
        ("a.prefab.ron", &prefab),
        ("prowl.ron", &format!("(tick_rate: {tick_rate})")),
        ("a.rhai", SCRIPT),
        ("a.tree.ron", r#"(root: Cooldown(seconds: 2, children: [Log(text: "acts")]))"#),
        ("a.archetype.ron", r#"(behaviors: [(behavior: "a.behavior.ron")])"#),
        ("a.behavior.ron", r#"(cooldown: 2, task: Log(text: "acts"))"#),
    ];
    Project::from_assets(assets(&files), Storage::folder("nowhere"), Arc::new(Registry::standard()))
}

fn world(project: &Project, level: &str) -> Sandbox {
    Sandbox(World::new(project, level, Seed(1)).unwrap())
}

#[test]
fn an_agent_brings_its_keys_fields_and_changes_but_nothing_that_names_the_old_world() {
    let project = project("a.tree.ron", 60, 12);
    let (mut home, mut away) = (world(&project, "home"), world(&project, "away"));
    let id = home.id("A");
    home.send(Input::SetTeam(id, 7)).send(Input::AddTag(id, "key".into())).send(Input::SetSpeed(id, 6.0));
    home.send(Input::EnableHearing(id, false)).send(Input::Message(id, "pay".into(), None)).run(10);
    assert_eq!(home.key("has_target"), Some(true.into()));
    let bytes = home.0.take_agent(id).unwrap().to_bytes();
    home.run(1);
    assert!(home.0.find("A").is_none());

    let id = away.0.put_agent(TakenAgent::from_bytes(&bytes).unwrap(), THERE).unwrap();
    away.send(Input::SetStoppingDistance(id, 1.0));
    // The id stays valid through a saved game.
    let saved = away.0.snapshot();
    away.0.restore(&saved).unwrap();
    away.run(1);
    assert!(away.0.events().iter().any(|event| event.agent == id && event.kind == EventKind::Spawned));
    let agent = away.0.entity(id).unwrap();
    let nav = &agent.nav().unwrap().settings;
    assert_eq!((&**agent.name(), agent.team(), agent.has_tag("key"), agent.hearing()), ("A", 7, true, None));
    assert_eq!((nav.speed, nav.stopping_distance), (6.0, 1.0));
    assert_eq!(nav.filter.areas, [("ice".into(), AreaRule::Cost(3.0))].into());
    assert!(agent.feet().position.distance(THERE.position) < 0.1 && agent.feet().yaw == THERE.yaw);
    assert_eq!(away.key("home"), Some(agent.feet().position.into()));
    let expected = [Some(Value::Int(2)), None, None, Some(false.into()), Some(id.into()), Some(id.into())];
    assert_eq!(["ammo", "friend", "target", "has_target", "myself", "self"].map(|key| away.key(key)), expected);
    assert_eq!(away.send(Input::Message(id, "pay".into(), None)).log(1), ["7 A true"]);

    // It follows edits of its prefab, also after a save.
    let mut patched = world(&self::project("a.tree.ron", 60, 30), "away");
    patched.0.restore(&away.0.snapshot()).unwrap();
    assert_eq!((patched.entity("A").sight().unwrap().range, patched.entity("A").team()), (30.0, 7));
}

#[test]
fn a_cooldown_has_the_same_seconds_left_at_any_clock_and_tick_rate() {
    for logic in ["a.tree.ron", "a.archetype.ron"] {
        for (rate, age) in [(60, 0), (20, 7), (100, 300)] {
            let (mut home, mut away) =
                (world(&project(logic, 60, 12), "home"), world(&project(logic, rate, 12), "away"));
            assert_eq!(home.log(30), ["acts"]);
            away.run(age);
            let agent = home.0.take_agent(home.id("A")).unwrap();
            away.0.put_agent(agent, THERE).unwrap();
            let waited = (0..300).position(|_| !away.log(1).is_empty()).unwrap() as f32 / rate as f32;
            assert!((waited - 1.5).abs() < 0.06, "{logic} waits {waited} s at {rate}");
        }
    }
}

#[test]
fn a_recording_replays_the_arrival_of_an_agent_that_has_no_prefab() {
    let project = project("a.tree.ron", 60, 12);
    let (mut home, mut away) = (world(&project, "home"), world(&project, "away"));
    let brain = Some(Controller { logic: Some(AssetPath::new("a.tree.ron")), ..Controller::default() });
    let id =
        home.0.spawn_entity(Entity { name: "Own".into(), brain, team: 2, flies: true, ..Entity::default() }).unwrap();
    home.send(Input::SetKey(id, "ammo".into(), Some(Value::Int(4)))).run(5);
    let mut recording = Recording::new(&away.0);
    recording.step(&mut away.0);
    away.0.put_agent(home.0.take_agent(id).unwrap(), Pose { position: Vec3::Y * 3.0, yaw: 0.0 }).unwrap();
    recording.step(&mut away.0);
    assert!(has_event(&away.0, |event| *event == EventKind::Spawned));
    (0..5).for_each(|_| recording.step(&mut away.0));
    let replayed = replay(&recording);
    assert_eq!(replayed.hash(), away.0.hash());
    let agent = replayed.find("Own").unwrap();
    assert_eq!((agent.team(), agent.key("ammo"), agent.feet().position.y), (2, Some(&Value::Int(4)), 3.0));
}

#[test]
fn an_agent_that_does_not_fit_is_refused() {
    let mut home = world(&project("a.tree.ron", 60, 12), "home");
    let agent = home.0.take_agent(home.id("A")).unwrap();
    let bytes = agent.to_bytes();
    assert_eq!(TakenAgent::from_bytes(&bytes[..bytes.len() - 1]).unwrap_err().code(), ErrorCode::SnapshotDamaged);
    assert_eq!(TakenAgent::from_bytes(&home.0.snapshot()).unwrap_err().code(), ErrorCode::NotASnapshot);
    let nowhere = Pose { position: Vec3::NAN, yaw: 0.0 };
    assert_eq!(home.0.put_agent(agent.clone(), nowhere).unwrap_err().code(), ErrorCode::NotFinite);
    assert_eq!(Sandbox::new("", &[]).0.put_agent(agent, THERE).unwrap_err().code(), ErrorCode::CannotSpawn);
}

#[test]
fn a_damaged_agent_is_refused_or_works() {
    let mut home = world(&project("a.tree.ron", 60, 12), "home");
    home.run(5);
    let agent = home.0.take_agent(home.id("A")).unwrap();
    // Without the checksum and the compression, so that the damage reaches the fields.
    let fields = encoding::decompress(&encoding::pack(&agent).unwrap()).unwrap();
    let mut accepted = 0;
    for round in 0..1500 {
        let Some(damaged) = encoding::decode(&mutated(&fields, &mut Random::new(0, round))) else { continue };
        let mut world = home.0.clone();
        if world.put_agent(damaged, THERE).is_ok() {
            accepted += 1;
            (0..3).for_each(|_| world.step());
            world.restore(&world.snapshot()).unwrap();
        }
    }
    assert!(accepted > 15, "{accepted}");
}
