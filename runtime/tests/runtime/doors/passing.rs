//! Paths lead through doors, and agents open them on their way.

use prowl_runtime::doors::DoorOrder;
use prowl_runtime::math::Random;
use prowl_runtime::nav::{Mover, NavEvent, NavStatus, Path, PathStatus, PathTest};
use prowl_runtime::sim::RequestKind;
use prowl_runtime::{EventKind, Input, NavOrder, Vec3};

use super::house::{House, Run};
use super::order;
use crate::sandbox::Sandbox;

#[test]
fn an_agent_walks_up_to_a_shut_door_waits_while_it_opens_and_passes() {
    for seed in 0..8 {
        // The longest is longer than an agent takes to give up when it is stuck.
        let open_time = [0.0, 0.5, 2.0, 10.0][seed as usize % 4];
        let x = Random::new(seed, 0).between(-4.0, 4.0);
        let mut run = House::new(seed, &format!("open_time: {open_time}")).with("A", [x, 4.0], "").start();
        if seed >= 4 {
            run.send(Input::SetMover(run.id("A"), Mover::Game));
        }
        run.go("A", -x, -4.0).until(5, |run| run.door().openness() > 0.0);
        assert!(run.place("A").length() < 1.1, "seed {seed}: it opens from {}", run.place("A"));
        let ticks = run.until(12, |run| run.door().openness() == 1.0);
        assert!((ticks as f32 - 60.0 * open_time).abs() <= 1.0, "seed {seed}: {ticks}");
        assert!(run.arrives("A"), "seed {seed}");
        assert_eq!((run.count("A opens D0"), run.door().opened_by()), (1, Some(run.id("A"))));
    }
}

#[test]
fn nobody_opens_a_door_to_walk_past_it_or_to_stand_before_it() {
    for seed in 0..6 {
        let mut house = House::new(seed, "cost: 0");
        house.thickness = 0.02;
        let mut run = house.with("A", [-4.0, 0.45], "").start();
        assert!(run.go("A", 4.0, 0.45).arrives("A") && run.go("A", 0.0, 0.1).arrives("A"), "seed {seed}");
        assert!(run.door().openness() == 0.0 && run.place("A").z > 0.3, "seed {seed}");
    }
}

#[test]
fn a_path_takes_an_open_way_that_is_longer_by_less_than_the_doors_cost() {
    for seed in 0..4 {
        // The way through the open doorway is about 2 m longer.
        for (cost, is_used) in [(0.0, true), (1.0, true), (3.5, false)] {
            let mut house = House::new(seed, &format!("cost: {cost}")).with("A", [0.0, 4.0], "");
            house.doorways.push((2.8, None));
            let mut run = house.start();
            assert!(run.go("A", 0.0, -4.0).arrives("A"));
            assert_eq!(run.door().is_open(), is_used, "seed {seed}, cost {cost}");
        }
    }
}

#[test]
fn a_locked_door_is_a_wall_in_every_query_of_an_agent_without_its_key() {
    for seed in 0..4 {
        let house = House::new(seed, r#"locked: true, key_tags: ["key"], key_teams: [3]"#);
        let house = house.with("None", [2.0, 3.0], "").with("Tag", [0.0, 5.0], r#"tags: ["key"]"#);
        let mut run = house.with("Team", [-2.0, 3.0], "team: 3").start();
        let (here, there) = (run.house.at(0.0, 1.0), run.house.at(0.0, -1.5));
        for (name, has_key) in [("None", false), ("Tag", true), ("Team", true)] {
            let query = run.world.entity(name).nav().unwrap().query(run.world.0.stage().mesh(None).unwrap());
            let mut path = Path::default();
            query.find_path(here, there, &mut path).unwrap();
            let random = &mut Random::new(seed, 0);
            let is_beyond = |point: Vec3| run.house.local(point).z < 0.0;
            let answers = [
                path.status() == PathStatus::Complete,
                query.path_exists(here, there, PathTest::Exact).unwrap(),
                query.path_exists(here, there, PathTest::Straight).unwrap(),
                (0..99).any(|_| is_beyond(query.random_point_near(here, 4.0, random).unwrap().unwrap().position)),
                query.polygons_within_walk(here, 4.0).unwrap().iter().any(|it| is_beyond(it.nearest.position)),
            ];
            assert_eq!(answers, [has_key; 5], "seed {seed}: {name}");
        }
        assert!(!run.go("None", 0.0, -4.0).arrives("None") && run.door().openness() == 0.0);
        run.send(Input::Order(run.id("None"), NavOrder::FleePoint(run.house.at(0.0, 3.0), 9.0))).ticks(200);
        assert!(run.place("None").z > 0.0 && run.go("Tag", 0.0, -4.0).arrives("Tag"), "seed {seed}");
    }
}

#[test]
fn agents_plan_again_when_a_lock_or_their_keys_change_and_no_polygon_changes() {
    for seed in 0..4 {
        let is_by_key = seed % 2 == 0;
        let mut house = House::new(seed, &format!(r#"locked: {is_by_key}, key_tags: ["key"]"#));
        house.doorways.push((9.0, None));
        let mut run = house.with("A", [0.0, 9.0], if is_by_key { r#"tags: ["key"]"# } else { "" }).start();
        let revision = run.world.0.stage().mesh(None).unwrap().revision;
        let heads_for_door = |run: &Run| {
            let mut corners = run.world.entity("A").nav().unwrap().remaining_corners();
            corners.all(|corner| run.house.local(corner).x < 5.0)
        };
        assert!(heads_for_door(run.go("A", 0.0, -4.0).ticks(10)));
        let id = run.id("A");
        run.send(if is_by_key { Input::RemoveTag(id, "key".into()) } else { order(DoorOrder::Lock) });
        assert!(!heads_for_door(run.ticks(10)), "seed {seed}");
        run.send(if is_by_key { Input::AddTag(id, "key".into()) } else { order(DoorOrder::Unlock) });
        assert!(heads_for_door(run.ticks(10)), "seed {seed}");
        assert!(run.arrives("A") && run.door().is_open());
        assert_eq!(run.world.0.stage().mesh(None).unwrap().revision, revision);
    }
}

#[test]
fn doors_are_in_the_navmesh_of_every_profile() {
    let mut house = House::new(9, "locked: true, key_teams: [1], shut_behind: true");
    house.more = r#"profiles: [(name: "Small", bake: (agent_radius: 0.2))],"#.to_owned();
    for (name, x, team) in [("Keyless", 2.0, 0), ("Holder", -2.0, 1)] {
        let (at, movement) = (super::house::text(house.at(x, 3.0)), r#"(profile: "Small", radius: 0.2)"#);
        house.entities += &format!(r#"(name: "{name}", position: {at}, team: {team}, movement: {movement}),"#);
    }
    let mut run = house.start();
    assert!(run.go("Holder", 0.0, -4.0).arrives("Holder") && !run.go("Keyless", 2.0, -4.0).arrives("Keyless"));
    assert_eq!([run.count("Holder opens D0"), run.count("Holder shuts D0")], [1, 1]);
}

#[test]
fn one_leaf_of_a_double_door_can_be_locked_and_the_other_open() {
    for seed in 0..4 {
        let mut house = House::new(seed, "");
        house.width = 2.4;
        house.doorways[0].1 = None;
        for (index, x) in [-0.6, 0.6].into_iter().enumerate() {
            let (at, is_open) = (super::house::text(house.at(x, 0.0)), seed % 2 == index as u64);
            let state = format!("open: {is_open}, locked: true, width: 1.2, yaw: {}", house.yaw);
            house.doors += &format!(r#"(name: "D{index}", position: {at}, {state}),"#);
        }
        let x = if seed % 2 == 0 { 2.0 } else { -2.0 };
        assert!(house.with("A", [x, 3.0], "").start().go("A", x, -3.0).arrives("A"), "seed {seed}");
    }
}

#[test]
fn each_of_hundreds_of_doors_can_have_its_own_key() {
    let place = |index: i32| Vec3::new((index % 18) as f32 * 2.0 - 17.0, 0.0, (index / 18) as f32 * 2.0 - 17.0);
    let door = |index| {
        let at = super::house::text(place(index));
        format!(r#"(name: "D{index}", position: {at}, locked: true, key_tags: ["k{index}"]),"#)
    };
    let tags = String::from_iter((0..324).step_by(3).map(|index| format!(r#""k{index}","#)));
    let doors = String::from_iter((0..324).map(door));
    let run = Sandbox::new(&format!(r#"doors: [{doors}], entities: [(name: "A", movement: (), tags: [{tags}])]"#), &[]);
    let query = run.entity("A").nav().unwrap().query(run.0.stage().mesh(None).unwrap());
    for index in 0..324 {
        let passes = query.path_exists(place(index) - Vec3::Z, place(index) + Vec3::Z, PathTest::Straight).unwrap();
        assert_eq!(passes, index % 3 == 0, "{index}");
    }
}

#[test]
fn a_shut_door_stops_blows_and_nobody_arrives_through_it() {
    for seed in 0..4 {
        let tree =
            r#"Sequence(children: [MoveTo(target: Key("other"), within: 3), Log(text: "near"), Wait(seconds: 99)])"#;
        let mut run = House::new(seed, "").with_tree([0.0, 4.0], "", tree).with("B", [0.0, -1.0], "").start();
        let [here, there] = [0.6, -0.6].map(|z| run.house.at(0.0, z));
        let is_blocked = |run: &Run| run.world.0.stage().mesh(None).unwrap().has_wall_between(here, there);
        assert!(is_blocked(&run));
        run.send(Input::SetKey(run.id("A"), "other".into(), Some(run.id("B").into())));
        run.until(5, |run| run.count("near") > 0);
        assert!(run.door().is_open() && !is_blocked(&run), "seed {seed}");
    }
}

#[test]
fn a_driven_agent_opens_the_door_that_it_walks_into_unless_that_is_locked() {
    for seed in 0..6 {
        let is_locked = seed % 2 == 0;
        let mut run = House::new(seed, &format!("locked: {is_locked}")).with("A", [-2.0, 0.7], "").start();
        run.drive("A", 3.0, -0.3).ticks(80);
        assert_eq!(run.door().openness(), 0.0, "seed {seed}: it only walks along the wall");
        run.warp("A", 0.0, 2.0).drive("A", 0.0, -6.0).ticks(90);
        assert_eq!((run.place("A").z > 0.3, run.door().is_open()), (is_locked, !is_locked), "seed {seed}");
        // One who is put right against the leaf can step back, but not through.
        if is_locked {
            run.warp("A", 0.0, 0.1).drive("A", 0.0, -6.0).ticks(20);
            assert!(run.place("A").z > 0.3 && run.go("A", 0.0, 3.0).arrives("A"), "seed {seed}");
        }
    }
}

#[test]
fn a_crowd_pushes_nobody_through_a_locked_door() {
    for seed in 0..3 {
        let mut house = House::new(seed, "locked: true").with("Idle", [0.0, 0.5], "");
        for index in 0..8 {
            house = house.with(&format!("A{index}"), [index as f32 - 3.5, 3.0], "");
        }
        let mut run = house.start();
        for index in 0..8 {
            run.go(&format!("A{index}"), 0.0, -3.0);
        }
        run.ticks(400);
        assert!(run.world.0.entities().all(|entity| run.place(entity.name()).z > 0.3), "seed {seed}");
    }
}

#[test]
fn opposed_groups_get_through_a_door_with_one_lane() {
    let doors = ["", "shut_behind: true", "shut_after: 0, open_time: 1.5", "shut_behind: true, open_time: 3"];
    for seed in 0..8 {
        let mut house = House::new(seed, doors[seed as usize % 4]);
        let walkers = Vec::from_iter((0..8).map(|index| {
            let side = if index < 4 { 1.0 } else { -1.0 };
            (format!("A{index}"), side * (index % 4) as f32, side)
        }));
        for (name, x, side) in &walkers {
            house = house.with(name, [1.2 * x, 4.0 * side], "");
        }
        let mut run = house.start();
        for (name, x, side) in &walkers {
            run.go(name, 2.0 * x - 3.0 * side, -6.0 * side);
        }
        run.until(40, |run| walkers.iter().all(|(name, ..)| run.status(name) == NavStatus::Arrived));
        assert_eq!(run.ticks(200).door().is_open(), seed % 4 == 0, "seed {seed}: {:?}", run.lines);
    }
}

#[test]
fn a_game_that_answers_ends_the_opening_and_one_that_does_not_only_delays_it() {
    for answer in [Some(true), Some(false), None] {
        let mut run = House::new(1, "").with("A", [0.0, 3.0], "").start();
        run.send(Input::ExpectAnswers(true)).go("A", 0.0, -3.0).ticks(150);
        let requests = Vec::from_iter(run.events.iter().filter_map(|event| match &event.kind {
            EventKind::Request(id, RequestKind::OpenDoor, door) if &**door == "D0" => Some(*id),
            _ => None,
        }));
        assert!(requests.len() == 1 && !run.door().is_open());
        if let Some(answer) = answer {
            run.send(Input::Answer(run.id("A"), requests[0], answer)).ticks(1);
            assert_eq!(run.door().openness(), f32::from(answer));
        }
        assert_eq!(run.arrives("A"), answer != Some(false));
        let has = |kind: EventKind| run.events.iter().any(|event| event.kind == kind);
        assert_eq!(has(EventKind::RequestCancelled(requests[0])), answer.is_none());
        assert_eq!(has(EventKind::Nav(NavEvent::PathFailed)), answer == Some(false));
    }
}

#[test]
fn doors_count_where_no_tile_is_loaded() {
    let level = r#"(bake: (tile_size: 32), streaming: (radius: 10, margin: 8),
        geometry: [
            (name: "West", shape: Box(96, 1, 40), position: (-52, -0.5, 0)),
            (name: "East", shape: Box(40, 1, 40), position: (24, -0.5, 0)),
            (name: "Near", shape: Box(10, 1, 2), position: (0, -0.5, 0)),
            (name: "Far", shape: Box(10, 1, 2), position: (0, -0.5, 15)),
        ],
        doors: [(name: "D0", position: (1, 0, 0), yaw: 90, width: 2, locked: true, key_teams: [1], shut_behind: true)],
        entities: [
            (name: "Player", player: true, position: (-90, 0, 0)),
            (name: "Keyless", position: (-20, 0, 0), movement: (speed: 8)),
            (name: "Holder", position: (-20, 0, 2), movement: (speed: 8), team: 1),
        ])"#;
    let project = crate::open_field::project_with(level, crate::open_field::baked_files(level));
    let house = House { yaw: 0.0, origin: Vec3::ZERO, ..House::new(0, "") };
    let mut run =
        Run { house, world: Sandbox(crate::open_field::start(&project)), events: Vec::new(), lines: Vec::new() };
    for (name, z) in [("Holder", 0.0), ("Keyless", 15.0)] {
        run.go(name, 20.0, 0.0).until(20, |run| run.place(name).x > 1.0);
        assert!((run.place(name).z - z).abs() < 1.0 && run.world.entity(name).nav().unwrap().is_on_coarse_graph());
        assert!(run.arrives(name) && !run.door().is_open());
    }
    assert_eq!(run.count("opens D0"), 1);
}
