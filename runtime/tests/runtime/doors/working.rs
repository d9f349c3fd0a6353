//! Doors are opened, shut and locked by inputs, timers, nodes and scripts, and keep their state.

use prowl_runtime::debug::Recording;
use prowl_runtime::doors::DoorOrder;
use prowl_runtime::logic::EntityId;
use prowl_runtime::math::Pose;
use prowl_runtime::{EventKind, Input, Vec3};

use super::house::{House, text};
use super::order;

#[test]
fn a_door_is_shut_behind_the_last_who_passes_and_is_then_locked_again() {
    for seed in 0..4 {
        let house = House::new(seed, "shut_behind: true, locked: true, key_teams: [1]").with("Thief", [6.0, 6.0], "");
        let mut run = house.with("A", [0.0, 2.0], "team: 1").with("B", [0.0, 4.5], "team: 1").start();
        run.go("A", 2.0, -4.0).go("B", -2.0, -4.0).ticks(300);
        let counts = ["A opens D0", "B shuts D0", "D0"].map(|line| run.count(line));
        assert_eq!(counts, [1, 1, 2], "seed {seed}: {:?}", run.lines);
        assert!(run.door().is_locked() && !run.go("Thief", 0.0, -3.0).arrives("Thief"));
    }
}

#[test]
fn a_door_shuts_on_nobody() {
    for (seed, door) in ["open: true", "open: true, shut_after: 0.2"].into_iter().cycle().take(4).enumerate() {
        let mut run = House::new(seed as u64, door).with("A", [0.0, 0.2], "").start();
        if seed % 2 == 0 {
            run.send(order(DoorOrder::Shut));
        }
        assert_eq!(run.ticks(100).door().openness(), 1.0);
        run.warp("A", 0.0, 3.0).ticks(10);
        assert!(run.door().openness() < 1.0);
        assert_eq!(run.warp("A", 0.0, 0.0).ticks(60).door().openness(), 1.0);
        assert_eq!(run.warp("A", 0.0, 3.0).ticks(60).door().openness(), 0.0);
        assert_eq!(run.count("World shuts D0"), 1);
    }
}

#[test]
fn a_door_waits_for_a_games_character_and_for_a_flyer_but_not_for_a_marker() {
    for (fields, height, is_moved, holds_door) in [
        ("", 0.0, true, true),
        ("flies: true", 1.7, false, true),
        ("", 0.0, false, false),
        ("flies: true", 3.2, false, false),
    ] {
        let mut house = House::new(3, "open: true");
        let in_doorway = house.origin + Vec3::Y * height;
        let start = if is_moved { house.at(0.0, 5.0) } else { in_doorway };
        house.entities = format!(r#"(name: "A", position: {}, tags: ["player"], {fields})"#, text(start));
        let mut run = house.start();
        run.send(Input::Place(run.id("A"), Pose { position: in_doorway, yaw: 0.0 })).ticks(1);
        let saved = run.world.0.snapshot();
        let mut run = run.house.start();
        run.world.0.restore(&saved).unwrap();
        assert_eq!(run.send(order(DoorOrder::Shut)).ticks(60).door().is_open(), holds_door, "{fields} at {height}");
    }
}

#[test]
fn a_door_shuts_itself_after_its_time() {
    let mut run = House::new(0, "shut_after: 2, locked: true").start();
    run.send(order(DoorOrder::Open)).until(1, |run| run.door().openness() == 1.0);
    assert_eq!(run.until(3, |run| run.door().openness() < 1.0), 120);
    let opened = run.events.iter().find(|event| matches!(event.kind, EventKind::DoorOpened(_)));
    assert_eq!(opened.unwrap().agent, EntityId::NONE);
}

#[test]
fn use_door_toggles_a_door_within_reach_with_its_key() {
    let mut run = House::new(2, "locked: true, key_teams: [1]").with("A", [0.0, 1.0], "").start();
    let id = run.id("A");
    assert!(!run.send(Input::UseDoor(id)).ticks(40).door().is_open());
    run.send(Input::SetTeam(id, 1)).warp("A", 0.0, 2.5);
    assert!(!run.send(Input::UseDoor(id)).ticks(40).door().is_open());
    assert!(run.warp("A", 0.0, 1.0).send(Input::UseDoor(id)).ticks(40).door().is_open());
    assert!(!run.send(Input::UseDoor(id)).ticks(40).door().is_open());
    assert_eq!(run.send(Input::Despawn(id)).ticks(1).door().opened_by(), None);
}

#[test]
fn nodes_walk_up_to_a_door_and_work_it() {
    let steps = r#"UseDoor(door: "D0", action: Unlock), DoorIs(door: "D0", state: Unlocked), UseDoor(action: Open),
        DoorIs(state: Open), UseDoor(action: Lock), DoorIs(state: Shut), DoorIs(state: Locked), Log(text: "done")"#;
    for seed in 0..4 {
        let has_key = seed > 0;
        let tree = format!("Sequence(children: [{steps}, Wait(seconds: 99)])");
        let z = if seed % 2 == 0 { 4.0 } else { -4.0 };
        let house = House::new(seed, "locked: true, key_teams: [1]");
        let mut run = house.with_tree([3.0, z], &format!("team: {}", u32::from(has_key)), &tree).start();
        run.ticks(240);
        let counts = ["A opens D0", "A shuts D0", "done"].map(|line| run.count(line));
        assert_eq!(counts, [usize::from(has_key); 3], "seed {seed}: {:?}", run.lines);
        assert!(run.place("A").length() < 1.2 && run.place("A").z * z > 0.0 && run.door().is_locked());
    }
}

#[test]
fn an_unknown_door_raises_a_warning_with_a_hint() {
    let mut run = House::new(0, "").with_tree([0.0, 3.0], "", r#"OrderDoor(door: "D00")"#).start();
    run.send(Input::OrderDoor("d0".into(), DoorOrder::Open)).ticks(5);
    assert_eq!(run.count("Did you mean `D0`?"), 2, "{:?}", run.lines);
}

#[test]
fn scripts_work_and_read_doors() {
    let script = r#"fn on_start() { lock_door("D0"); open_door(nearest_door()); }
        fn on_update(dt) {
            if door_openness("D0") == 1.0 {
                print(`${is_door_open("D0")} ${is_door_locked("D0")} ${has_key_to("D0")} ${door_opened_by("D0") != ()}`);
                shut_door("D0");
            }
        }"#;
    let mut house = House::new(0, "").with("A", [0.0, 3.0], r#"script: (file: "a.rhai")"#);
    house.files.push(("a.rhai", script.to_owned()));
    let mut run = house.start();
    run.ticks(90);
    assert_eq!([run.count("true true false true"), run.count("A shuts D0")], [1, 1], "{:?}", run.lines);
}

#[test]
fn a_reload_keeps_the_state_of_the_doors_whose_state_was_not_edited() {
    let mut house = House::new(3, "").with("A", [0.0, 3.0], "");
    house.doorways.extend([(4.0, Some(String::new())), (8.0, None)]);
    let mut run = house.clone().start();
    run.send(order(DoorOrder::Lock)).send(Input::OrderDoor("D1".into(), DoorOrder::Open)).ticks(40);
    house.doorways = vec![(0.0, Some("cost: 2".into())), (4.0, None), (8.0, Some("locked: true".into()))];
    run.send(Input::Reload(house.project().assets().clone())).ticks(1);
    let doors = Vec::from_iter(run.world.0.doors().map(|door| (&**door.name(), door.is_locked())));
    assert_eq!(doors, [("D0", true), ("D2", true)]);
    assert!(run.go("A", 8.0, -3.0).arrives("A") && run.count("opens") == 1);

    house.doorways[1].1 = Some("locked: true".into());
    house.doorways[0].1 = Some(r#"key_teams: [0]"#.into());
    run.send(Input::Reload(house.project().assets().clone()));
    assert!(run.go("A", 4.0, 3.0).arrives("A") && run.count("A opens D0") == 1, "{:?}", run.lines);
}

#[test]
fn a_saved_game_and_a_recording_go_on_bit_for_bit_at_any_moment() {
    let house = House::new(5, r#"shut_behind: true, locked: true, key_tags: ["key"]"#);
    let house = house.with("A", [1.0, 2.0], r#"tags: ["key"]"#).with("B", [0.0, -4.0], r#"tags: ["key"]"#);
    let house = house.with("C", [5.0, 6.0], "");
    let (mut run, mut restored) = (house.clone().start(), house.start().world.0);
    let mut recording = Recording::new(&run.world.0);
    run.go("A", 2.0, -4.0).go("B", -2.0, 4.0).go("C", -5.0, -5.0).send(Input::ExpectAnswers(true));
    for _ in 0..25 {
        restored.restore(&run.world.0.snapshot()).unwrap();
        for _ in 0..23 {
            recording.step(&mut run.world.0);
            restored.step();
            assert_eq!(restored.events(), run.world.0.events());
        }
        assert_eq!(restored.hash(), run.world.0.hash());
    }
    assert!(run.door().opened_by().is_some());
    assert_eq!(recording.verify().unwrap().hash(), run.world.0.hash());
}

#[test]
fn why_names_the_door_and_its_key() {
    let house = House::new(6, r#"locked: true, open_time: 9, key_tags: ["vault"], key_teams: [2]"#);
    let mut run = house.with("A", [3.0, 2.0], "").with("B", [0.0, -2.0], "team: 2").start();
    run.go("A", 4.0, -4.0).go("B", 0.0, 4.0).ticks(120);
    let mut recording = Recording::new(&run.world.0);
    recording.step(&mut run.world.0);
    let why = |name| recording.why_not_moving(run.world.0.clock().tick, run.id(name)).unwrap();
    assert!(why("A").contains("door “D0”") && why("A").contains("the tag `vault` or team 2"), "{}", why("A"));
    assert_eq!(why("B"), "B is waiting for the door “D0” to open.");
}
