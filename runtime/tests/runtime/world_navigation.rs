use std::sync::Arc;

use prowl_runtime::logic::{EntityId, Registry};
use prowl_runtime::math::Pose;
use prowl_runtime::nav::{BakeSettings, Mover, NavMesh, NavStatus, Volume};
use prowl_runtime::project::Storage;
use prowl_runtime::sim::Stage;
use prowl_runtime::world::InputError;
use prowl_runtime::{Input, NavOrder, Project, Seed, Vec3, World};

use crate::levels::{add, at, floor, volume};
use crate::probe::assets;
use crate::sandbox::Sandbox;

const EAST: Vec3 = Vec3::new(8.0, 0.0, 0.0);

/// A wall along x = 0 with a doorway 2 m wide, and two agents west of it.
fn project(extra: &str, movement: &str) -> Project {
    let level = format!(
        r#"(geometry: [
            (name: "Floor", shape: Box(24, 1, 24), position: (0, -0.5, 0)),
            (name: "North", shape: Box(1, 6, 11), position: (0, 0, -6.5)),
            (name: "South", shape: Box(1, 6, 11), position: (0, 0, 6.5))],
        entities: [(name: "A", position: (-8, 0, 0), movement: ({movement})), (name: "B", position: (-8, 0, 8), movement: ())],
        {extra})"#
    );
    Project::from_assets(assets(&[("a.level.ron", &level)]), Storage::folder("nowhere"), Arc::new(Registry::standard()))
}

fn start(extra: &str, movement: &str) -> (World, [EntityId; 2]) {
    let world = World::new(&project(extra, movement), "a", Seed(1)).unwrap();
    let ids = ["A", "B"].map(|name| world.find(name).unwrap().id());
    (world, ids)
}

/// Sends inputs, runs on, and returns what A did.
fn run(world: &mut World, inputs: impl IntoIterator<Item = Input>, seconds: f32) -> Vec<String> {
    inputs.into_iter().for_each(|input| world.send(input).unwrap());
    let step = |_| {
        world.step();
        world.trace().filter(|line| line.agent == "A").map(|line| line.to_string()).collect::<Vec<_>>()
    };
    (0..(seconds * 60.0) as u32).flat_map(step).collect()
}

fn position(world: &World, id: EntityId) -> Vec3 {
    world.entity(id).unwrap().pose().position
}

const DOOR: &str = r#"obstacles: [(name: "Door", volume: (shape: Box(0.2, 3, 2), position: (0, 0, 0)))],"#;
const PORTAL: &str = r#"links: [(name: "Portal", kind: Teleport, start: (-9, 0, -9), end: (9, 0, -9))],"#;

#[test]
fn a_door_that_opens_or_shuts_changes_the_way_of_one_who_walks() {
    let (mut world, [a, _]) = start(DOOR, "");
    let door = |is_shut| Input::EnableObstacle("Door".to_owned(), is_shut);
    assert!(run(&mut world, [Input::Order(a, NavOrder::GoTo(EAST))], 1.0).is_empty());
    assert!(world.entity(a).unwrap().nav().unwrap().is_path_partial());
    assert_eq!(run(&mut world, [door(false)], 6.0), ["arrives"]);
    run(&mut world, [Input::Order(a, NavOrder::GoTo(-EAST))], 1.0);
    assert_eq!(run(&mut world, [door(true)], 6.0), ["finds no way to its goal"]);
    assert!((0.4..0.6).contains(&position(&world, a).x));
    let flat = Volume { shape: prowl_runtime::nav::VolumeShape::Box(0.0, 1.0, 1.0), ..Volume::default() };
    assert_eq!(world.send(Input::SetObstacle("Crate".to_owned(), Some(flat))), Err(InputError::UnsoundObstacle));
}

#[test]
fn a_link_that_is_switched_off_is_not_taken() {
    let (mut world, [a, _]) = start(&format!("{DOOR}{PORTAL}"), "");
    assert_eq!(
        run(&mut world, [Input::Order(a, NavOrder::GoTo(EAST))], 8.0),
        ["takes Portal", "is across Portal", "arrives"]
    );
    run(&mut world, [Input::Order(a, NavOrder::GoTo(-EAST))], 1.0);
    let changes = [Input::EnableLink("Portal".to_owned(), false), Input::SetObstacle("Door".to_owned(), None)];
    assert_eq!(run(&mut world, changes, 8.0), ["arrives"]);
}

#[test]
fn each_profile_has_its_own_mesh() {
    let large = r#"profiles: [(name: "Large", bake: (agent_radius: 1.2))],"#;
    for (movement, expected) in [("", "arrives"), (r#"profile: "Large""#, "finds no way to its goal")] {
        let (mut world, [a, _]) = start(large, movement);
        assert_eq!(run(&mut world, [Input::Order(a, NavOrder::GoTo(EAST))], 8.0), [expected]);
    }
    assert!(project(large, r#"profile: "large""#).findings()[0].message.contains("Did you mean `Large`?"));
    assert!(project(&large.replace("Large", "../x"), "").findings()[0].message.contains("file name"));
}

#[test]
fn an_agents_filter_goes_over_the_levels() {
    let flooded = r#"areas: [(area: "water", volume: (shape: Box(3, 1, 3), position: (0, 0, 0)))], filter: (areas: {"water": Forbidden}),"#;
    for (movement, expected) in
        [("", "finds no way to its goal"), (r#"filter: (areas: {"water": Cost(2)})"#, "arrives")]
    {
        let (mut world, [a, _]) = start(flooded, movement);
        assert_eq!(run(&mut world, [Input::Order(a, NavOrder::GoTo(EAST))], 8.0), [expected]);
    }
}

#[test]
fn a_follower_sets_off_again_and_one_that_flees_keeps_its_distance() {
    let (mut world, [a, b]) = start("", "");
    let gap = |world: &World| position(world, a).distance(position(world, b));
    assert_eq!(run(&mut world, [Input::Order(a, NavOrder::Follow(b, 2.0))], 4.0), ["arrives"]);
    run(&mut world, [Input::Order(b, NavOrder::GoTo(EAST))], 10.0);
    assert!(position(&world, b).distance(EAST) < 0.2 && (1.0..2.4).contains(&gap(&world)));
    assert_eq!(run(&mut world, [Input::Order(a, NavOrder::Flee(b, 7.0))], 5.0), ["arrives"]);
    assert!((7.0..7.2).contains(&gap(&world)));
    run(&mut world, [Input::Order(a, NavOrder::Follow(b, 1.0))], 0.2);
    assert_eq!(run(&mut world, [Input::Despawn(b)], 1.0), ["finds no way to its goal"]);
}

#[test]
fn a_bake_at_run_time_is_an_input_that_can_be_logged() {
    let mut level = floor(24.0);
    add(&mut level, at(1.0, 6.0, 12.0), Vec3::ZERO, Vec3::ZERO);
    level.add_area("mud", volume(EAST, Vec3::ONE, 0.0));
    let mesh = NavMesh::bake(&level, &BakeSettings::default()).unwrap();
    let input = Input::SetStage(Stage::new(level).with_mesh(None, Arc::new(mesh)));
    let logged: Input = ron::from_str(&ron::to_string(&input).unwrap()).unwrap();
    assert_eq!(logged, input);

    let (mut world, [a, _]) = start("", "");
    run(&mut world, [Input::Order(a, NavOrder::GoTo(EAST))], 1.0);
    assert!(run(&mut world, [logged], 2.0).is_empty() && position(&world, a).z.abs() > 4.0);
    assert_eq!(run(&mut world, [], 6.0), ["arrives"]);
}

#[test]
fn a_game_that_moves_an_entity_reads_its_velocity_and_places_it() {
    let (mut world, [a, _]) = start("", "capsule_height: 2");
    run(&mut world, [Input::SetMover(a, Mover::Game), Input::Order(a, NavOrder::GoTo(EAST))], 0.5);
    assert_eq!(position(&world, a), at(-8.0, 1.0, 0.0));
    for _ in 0..400 {
        let position = position(&world, a) + world.entity(a).unwrap().nav().unwrap().desired_velocity() / 60.0;
        run(&mut world, [Input::Place(a, Pose { position, yaw: 0.0 })], 0.02);
    }
    let agent = world.entity(a).unwrap();
    assert!(agent.nav().unwrap().status() == NavStatus::Arrived && agent.feet().position.distance(EAST) < 0.2);
}

#[test]
fn two_who_swap_places_at_the_end_of_a_wall_both_get_there() {
    let wall = r#"(name: "Wall", shape: Box(0.5, 2, 2.5), position: (-11.5, 1, 6))"#;
    let level = r#"entities: [(name: "A", movement: (radius: 0.35)), (name: "B", movement: (radius: 0.35))]"#;
    for (delay, goal) in (0..30).flat_map(|delay| [6.4, 6.8, 7.2].map(|goal| (2 * delay, goal))) {
        let mut world = Sandbox::with(wall, level, &[]);
        let go = |world: &Sandbox, name, z| Input::Order(world.id(name), NavOrder::GoTo(Vec3::new(-12.21, 0.0, z)));
        world.put("A", -13.5, 8.3).put("B", -12.21, 4.9);
        let mut lines = world.send(go(&world, "A", 5.2)).run(delay);
        lines.extend(world.send(go(&world, "B", goal)).run(360));
        assert_eq!(lines, ["arrives"; 2], "B sets off for {goal} after {delay} ticks");
    }
}
