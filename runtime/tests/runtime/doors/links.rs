//! Off-mesh links that lead through a door.

use prowl_runtime::Input;
use prowl_runtime::doors::DoorOrder;
use prowl_runtime::logic::AssetPath;
use prowl_runtime::nav::{Mover, PathTest};
use prowl_runtime::perception::Noise;

use super::house::{House, text};
use super::order;

/// A sill blocks the doorway, and a link leads over it.
fn with_hurdle(seed: u64, door: &str) -> House {
    let mut house = House::new(seed, door);
    house.pieces = house.block("Sill", [-house.width / 2.0, house.width / 2.0], [0.0, 0.7], house.thickness);
    let [start, end] = [1.0, -1.0].map(|side| text(house.at(0.0, side * (0.9 + 0.2 * (seed % 4) as f32))));
    house.more = format!(r#"links: [(name: "Hurdle", start: {start}, end: {end})],"#);
    house
}

#[test]
fn an_agent_opens_the_door_before_it_enters_the_link_and_shuts_it_behind() {
    for seed in 0..8 {
        let mut run = with_hurdle(seed, "open_time: 4, shut_behind: true").with("A", [3.0, 4.0], "").start();
        if seed >= 4 {
            run.send(Input::SetMover(run.id("A"), Mover::Game));
        }
        run.go("A", -2.0, -6.0).until(20, |run| run.world.entity("A").nav().unwrap().crossing().is_some());
        assert_eq!(run.door().openness(), 1.0, "seed {seed}");
        assert!(run.arrives("A") && run.ticks(300).door().openness() == 0.0, "seed {seed}");
    }
}

#[test]
fn a_locked_door_closes_the_link_to_those_without_its_key() {
    for seed in 0..4 {
        let house = with_hurdle(seed, "locked: true, key_teams: [1]");
        let mut run = house.with("Keyless", [3.0, 4.0], "").with("Holder", [-3.0, 4.0], "team: 1").start();
        for (name, has_key) in [("Keyless", false), ("Holder", true)] {
            let query = run.world.entity(name).nav().unwrap().query(run.world.0.stage().mesh(None).unwrap());
            assert_eq!(
                query.path_exists(run.house.at(0.0, 4.0), run.house.at(0.0, -4.0), PathTest::Exact),
                Ok(has_key)
            );
            assert_eq!(run.go(name, if has_key { -4.0 } else { 4.0 }, -4.0).arrives(name), has_key, "seed {seed}");
        }
    }
}

#[test]
fn an_agent_on_its_way_to_the_link_goes_around_when_the_door_is_locked() {
    for seed in 0..4 {
        let mut house = with_hurdle(seed, "");
        house.doorways.push((9.0, None));
        let mut run = house.with("A", [0.0, 9.0], "").start();
        run.go("A", 0.0, -4.0).ticks(30).send(order(DoorOrder::Lock));
        assert!(run.arrives("A") && run.door().openness() == 0.0, "seed {seed}");
    }
}

#[test]
fn a_teleport_passes_no_door_and_a_door_that_an_edit_adds_is_on_the_link() {
    let mut house = with_hurdle(1, "locked: true").with("A", [0.0, 3.0], "");
    let with_door = house.project();
    house.doorways[0].1 = None;
    let mut run = house.start();
    assert!(run.go("A", 0.0, -4.0).arrives("A"));
    run.world.0.reload(&with_door);
    assert!(!run.go("A", 0.0, 4.0).arrives("A"));

    let mut link = with_door.assets().level(&AssetPath::new("a.level.ron")).unwrap().links[0].clone();
    link.kind = prowl_runtime::nav::LinkKind::Teleport;
    assert!(run.send(Input::SetLink(link.into())).go("A", 0.0, 4.0).arrives("A"));
}

#[test]
fn every_door_on_a_link_counts() {
    for (seed, is_locked) in [(0, false), (1, true), (2, false), (3, true)] {
        let mut house = with_hurdle(seed, "");
        house.doors = format!(
            r#"(name: "Screen", position: {}, yaw: {}, locked: {is_locked}),"#,
            text(house.at(0.0, 0.1)),
            house.yaw
        );
        if seed >= 2 {
            house.doors = house.doors.replace(&format!("locked: {is_locked}"), "");
            house.doorways[0].1 = Some(format!("locked: {is_locked}"));
        }
        let mut run = house.with("A", [3.0, 4.0], "").start();
        assert_eq!(run.go("A", 0.0, -4.0).arrives("A"), !is_locked, "seed {seed}");
        assert_eq!(run.count("A opens"), if is_locked { 0 } else { 2 }, "seed {seed}");
    }
}

#[test]
fn the_checker_accepts_a_door_that_only_a_link_leads_through() {
    assert_eq!(with_hurdle(0, "").project().check_stages(), []);
}

#[test]
fn a_searcher_goes_to_the_link_whose_door_is_locked() {
    let root = r#"Sequence(children: [Wait(seconds: 0.5), Selector(children: [Search(), Log(text: "none")]), Wait(seconds: 99)])"#;
    let mut run = with_hurdle(3, "locked: true").with_tree([7.0, 4.0], "hearing: ()", root).start();
    let noise = Noise { position: run.house.at(6.0, -2.0), reach: 40.0, instigator: None, kind: None };
    run.send(Input::MakeNoise(noise)).until(30, |run| run.count("logs: none") == 1);
    assert!(run.place("A").length() < 2.5, "{}", run.place("A"));
}
