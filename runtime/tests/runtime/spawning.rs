//! Spawners, directors and the manager.

use prowl_runtime::logic::AssetPath;
use prowl_runtime::spawn::{LevelOfDetail, SpawnerOrder};
use prowl_runtime::tactics::TensionPhase;
use prowl_runtime::{Input, Vec3};

use crate::sandbox::Sandbox;

const FILES: [(&str, &str); 5] = [
    ("imp.prefab.ron", r#"(parts: (name: "Imp", team: 1, movement: (capsule_height: 2), script: (file: "imp.rhai")))"#),
    ("bat.prefab.ron", "(parts: (movement: ()))"),
    ("imp.rhai", r#"fn on_message(name) { print(`${me()} is told ${name}`) }"#),
    (
        "nest.rhai",
        r#"fn on_spawned(imp) { send(imp, "hello") } fn on_spawner_finished() { print(`all ${total_spawned()} gone`) }"#,
    ),
    ("a.tree.ron", r#"(root: ModifyValue(key: Key("thinks")))"#),
];

fn nest(spawner: &str, others: &str) -> Sandbox {
    let level = format!(
        r#"entities: [(name: "Nest", position: (18, 1, 0), script: (file: "nest.rhai"), spawner: (prefab: "imp.prefab.ron", {spawner})),
        (name: "Player", position: (-15, 0, 0), tags: ["player"], player: true), {others}]"#
    );
    Sandbox::new(&level, &FILES)
}

/// The tick of each spawn, counted from now.
fn spawn_ticks(world: &mut Sandbox, ticks: u32) -> Vec<u32> {
    let spawns = |tick| Vec::from_iter(world.run(1).iter().filter(|line| line.starts_with("spawns")).map(|_| tick));
    (0..ticks).flat_map(spawns).collect()
}

fn order(world: &mut Sandbox, order: SpawnerOrder) -> &mut Sandbox {
    world.send(Input::OrderSpawner(world.id("Nest"), order))
}

fn cull(world: &mut Sandbox) -> &mut Sandbox {
    world
        .entity("Nest")
        .spawner()
        .unwrap()
        .living()
        .to_vec()
        .into_iter()
        .for_each(|imp| _ = world.send(Input::Despawn(imp)));
    world
}

#[test]
fn waves_keep_to_their_times_and_limits_and_finish_once_when_the_last_is_gone() {
    let mut world = nest("wave: 2, interval: 1, first_delay: 0.5, max_alive: 3, total: 6", "");
    assert_eq!(spawn_ticks(&mut world, 300), [30, 30, 90]);
    assert_eq!(spawn_ticks(cull(&mut world), 300), [0, 0, 60]);
    let state = |world: &Sandbox| {
        world.entity("Nest").spawner().map(|run| (run.is_running(), run.is_finished(), run.total(), run.living().len()))
    };
    assert_eq!(state(&world), Some((false, false, 6, 3)));
    assert_eq!(cull(&mut world).run(200)[3..], ["has finished spawning", "logs: all 6 gone"]);
    assert_eq!(state(&world), Some((false, true, 6, 0)));
    assert_eq!(spawn_ticks(order(&mut world, SpawnerOrder::Restart), 31), [30, 30]);
    assert_eq!(state(&world), Some((true, false, 2, 2)));
}

#[test]
fn spawns_stand_on_the_mesh_with_their_script_ready_and_the_stamped_team() {
    let mut world = nest("wave: 12, max_alive: 0, radius: 4, team: 0", "");
    assert_eq!(world.log(3).first().unwrap(), "Imp 1 is told hello");
    assert_eq!((world.0.agents().count(), world.0.count_team(0)), (12, 12));
    for imp in world.0.agents() {
        let feet = imp.feet().position;
        assert!(
            world.0.stage().mesh(None).unwrap().is_on_mesh(feet, 0.01).unwrap()
                && feet.distance(Vec3::X * 18.0) <= 4.01
        );
        assert!(feet.y.abs() < 0.1 && (imp.pose().position.y - feet.y - 1.0).abs() < 1e-4);
    }
    let lines = nest("", "").put("Nest", 30.0, 0.0).run(600);
    assert_eq!(lines, ["warns: It cannot spawn there, because that is off the navmesh."]);
}

#[test]
fn a_spawner_waits_for_someone_near_and_takes_orders() {
    let mut world = nest(r#"interval: 1, max_alive: 2, needs: (tag: "player", within: 10)"#, "");
    assert!(spawn_ticks(&mut world, 200).is_empty());
    assert_eq!(spawn_ticks(world.put("Player", 9.0, 0.0), 30), [0]);
    assert!(spawn_ticks(order(&mut world, SpawnerOrder::Stop), 200).is_empty());
    assert_eq!(spawn_ticks(order(&mut world, SpawnerOrder::Start), 200), [30]);
    order(&mut world, SpawnerOrder::SetPrefab(AssetPath::new("bat.prefab.ron")));
    assert_eq!(order(&mut world, SpawnerOrder::SpawnNow(2)).run(1), ["spawns bat 1", "spawns bat 2"]);
    assert!(
        world
            .0
            .send(Input::OrderSpawner(world.id("Nest"), SpawnerOrder::SetPrefab(AssetPath::new("no.prefab.ron"))))
            .is_err()
    );
}

#[test]
fn a_director_pushes_at_rest_and_holds_back_at_the_peak() {
    let director = r#"(name: "D", director: (watches: "", tension: (smoothing: 0, peak_time: 1, relax_time: 99)))"#;
    let mut world = nest(r#"interval: 1, max_alive: 0, director: "D""#, director);
    let paces = [0.0, 0.5, 1.0, 0.0].map(|threat| {
        world.send(Input::SetThreat(world.id("D"), threat)).run(5);
        (world.entity("D").tension().unwrap().phase(), spawn_ticks(&mut world, 480).len())
    });
    assert_eq!(
        paces,
        [(TensionPhase::Rest, 16), (TensionPhase::BuildUp, 8), (TensionPhase::Peak, 0), (TensionPhase::Relax, 4)]
    );
    assert!(world.send(Input::ResetTension(world.id("D"))).run(1).contains(&"moves to Rest".to_owned()));
}

#[test]
fn a_director_measures_the_enemies_around_whom_it_watches() {
    let others = r#"(name: "D", director: (range: 20, expected_max: 10, tension: (smoothing: 0))), (name: "Friend", position: (-15, 0, 1), movement: ()),
        (name: "Boss", position: (-5, 0, 0), team: 1, threat: 4, brain: ()), (name: "Far", position: (9, 0, 0), team: 1, brain: ())"#;
    let mut world = nest("running: false", others);
    let level = |world: &mut Sandbox| (world.run(2), world.entity("D").tension().unwrap().level()).1;
    assert_eq!((level(&mut world), level(world.hurt("Boss", "Player", 1.0))), (0.2, 0.3));
}

#[test]
fn trees_and_scripts_spawn_and_reach_the_manager() {
    let tree = r#"(root: Sequence(children: [TensionIs(), Spawn(prefab: "imp.prefab.ron", count: 2, own_team: true),
        OrderSpawner(spawner: "Nest", order: SpawnNow), Wait(seconds: 0.2), ScriptTask(function: "count"), Wait(seconds: 99)]))"#;
    let script = r#"fn count() {
        let nest = find("Nest");
        print(`${agent_count()} ${agents(5).len()} ${nearest_agent(1)} ${nearest_agent() != me()} ${living_spawns(nest)} ${is_spawner_running(nest)} ${tension_phase()}`);
        start_spawner(nest); set_threat(1); spawn_prefab("bat.prefab.ron", nest); spawn_prefab("no.prefab.ron", nest);
    }"#;
    let level = r#"entities: [(name: "A", team: 5, brain: (logic: "b.tree.ron"), script: (file: "b.rhai")), (name: "D", director: (watches: "")),
        (name: "Nest", position: (9, 0, 0), spawner: (prefab: "imp.prefab.ron", running: false))]"#;
    let mut world = Sandbox::new(level, &[&FILES[..], &[("b.tree.ron", tree), ("b.rhai", script)]].concat());
    let lines = world.run(90);
    assert_eq!(lines[..2], ["spawns Imp 3", "logs: 4 3 Imp 3 true [Imp 3] false Rest"]);
    assert!(
        lines.iter().any(|line| line.contains("`no.prefab.ron` is missing"))
            && lines.contains(&"moves to Build Up".to_owned())
    );
    assert!(world.0.find("bat 1").is_some() && world.0.find("Imp 4").is_some());
    let nearest = |team| world.0.nearest_agent(world.id("A"), team).map(|agent| agent.team());
    assert_eq!([None, Some(1), Some(7)].map(nearest), [Some(5), Some(1), None]);
}

#[test]
fn far_brains_think_less_sleeping_and_frozen_ones_not_at_all() {
    let thinker = |x| {
        format!(r#"(name: "{x}", position: ({x}, 0, 0), brain: (logic: "a.tree.ron", blackboard: {{"thinks": 0.0}})),"#)
    };
    let mut world = nest("running: false", &[-5, -4, 15, 16].map(thinker).concat());
    let mut thinks_after = |input: Input| {
        let counts = |world: &Sandbox| {
            Vec::from_iter(world.0.agents().map(|agent| agent.key("thinks").unwrap().as_number().unwrap() as u32))
        };
        world.send(input).run(1);
        let (before, _, after) = (counts(&world), world.run(120), counts(&world));
        Vec::from_iter(after.iter().zip(before).map(|(after, before)| after - before))
    };
    let detail = |far_distance, sleep_distance| {
        Input::SetLevelOfDetail(LevelOfDetail { far_distance, far_interval: 0.5, sleep_distance, ..Default::default() })
    };
    assert_eq!(thinks_after(detail(0.0, 0.0)), [20; 4]);
    assert_eq!(thinks_after(detail(10.0, 30.0)), [20, 4, 4, 0]);
    assert_eq!(thinks_after(Input::SetViewer(Some((Vec3::X * 16.0).into()))), [4, 4, 20, 20]);
    assert_eq!(thinks_after(Input::FreezeBrains(true)), [0; 4]);
    assert_eq!(thinks_after(Input::FreezeBrains(false)), [4, 4, 20, 20]);
}
