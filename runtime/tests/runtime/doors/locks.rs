//! A locked door is a wall to cover, to environment queries, to long searches and to searchers.

use prowl_core::sim::CandidateStatus;
use prowl_runtime::logic::{AssetPath, Value};
use prowl_runtime::nav::{Path, PathStatus};
use prowl_runtime::perception::Noise;
use prowl_runtime::{Input, Vec3};

use super::house::{House, text};

const VAULT: &str = "locked: true, key_teams: [1]";

#[test]
fn only_a_key_holder_picks_cover_behind_a_locked_door() {
    for (seed, team) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
        let root = r#"Sequence(children: [PickCover(key: Key("cover")), Wait(seconds: 99)])"#;
        let mut house =
            House::new(seed, VAULT).with_tree([0.0, 2.0], &format!("team: {team}"), root).with("T", [3.0, 8.0], "");
        let place = house.at(3.0, -1.0);
        house.entities +=
            &format!(r#"(name: "Nook", position: {}, yaw: {}, cover: High),"#, text(place), house.yaw + 180.0);
        let mut run = house.start();
        run.world.hurt("A", "T", 0.0).run(10);
        assert_eq!(matches!(run.world.key("cover"), Some(Value::Vec3(_))), team == 1, "seed {seed}");
    }
}

#[test]
fn only_a_key_holder_gets_an_answer_to_a_query_from_behind_a_locked_door() {
    let test = "(measure: Reachable, rule: Require)";
    for seed in 0..2 {
        let mut house = House::new(seed, VAULT).with("Keyless", [0.0, 1.5], "").with("Holder", [1.0, 1.5], "team: 1");
        house.files.push(("a.query.ron", format!("(generator: Grid(radius: 5, spacing: 1), tests: [{test}])")));
        let mut run = house.start();
        run.ticks(1);
        for (name, has_key) in [("Keyless", false), ("Holder", true)] {
            let report = run.world.0.try_query(run.id(name), &AssetPath::new("a.query.ron"), None).unwrap();
            let mut kept =
                report.candidates.iter().filter(|candidate| matches!(candidate.status, CandidateStatus::Scored(_)));
            assert_eq!(
                kept.any(|candidate| run.house.local(candidate.position).z < 0.0),
                has_key,
                "seed {seed}: {name}"
            );
        }
    }
}

#[test]
fn a_search_in_slices_keeps_the_keys_that_it_began_with() {
    let run = House::new(2, VAULT).with("Keyless", [0.0, 1.5], "").with("Holder", [1.0, 1.5], "team: 1").start();
    let mesh = run.world.0.stage().mesh(None).unwrap();
    for (name, status) in [("Keyless", PathStatus::Partial), ("Holder", PathStatus::Complete)] {
        let query = run.world.entity(name).nav().unwrap().query(mesh);
        let mut search = query.begin_search(run.house.at(9.0, 9.0), run.house.at(9.0, -9.0)).unwrap();
        assert!((0..10_000).any(|_| search.advance(1)));
        let mut path = Path::default();
        search.write_path(&mut path);
        assert_eq!(path.status(), status, "{name}");
    }
}

#[test]
fn a_searcher_walks_up_to_the_locked_door_that_a_noise_came_from_behind() {
    for seed in 0..4 {
        let root = r#"Selector(children: [
            CanSearch(aborts: LowerPriority, children: [Search()]), Sequence(children: [Log(text: "idle"), Wait(seconds: 999)])])"#;
        let mut run = House::new(seed, "locked: true").with_tree([7.0, 4.0], "hearing: (range: 50)", root).start();
        let position: Vec3 = run.house.at(6.0, -2.0);
        run.ticks(5).send(Input::MakeNoise(Noise { position, reach: 40.0, instigator: None, kind: None }));
        run.until(30, |run| run.count("logs: idle") == 2);
        assert!(run.place("A").length() < 1.8 && run.place("A").z > 0.0, "seed {seed}: {}", run.place("A"));
        assert_eq!(run.ticks(120).count("logs: idle"), 2);
    }
}
