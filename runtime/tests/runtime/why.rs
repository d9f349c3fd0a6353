//! "Why" names the true cause of faults that are planted in the samples.

use prowl_runtime::debug::Recording;
use prowl_runtime::{Input, Project, World};
use prowl_samples::{ARENA, CROSSINGS, GATEHOUSE, GUARD, HUNTERS, VILLAGE};

use crate::samples::{edited, open, start};
use crate::sandbox::Sandbox;

struct Run(World, Recording);

impl Run {
    fn of(world: World) -> Self {
        Self(world.clone(), Recording::new(&world))
    }

    fn new(project: &Project) -> Self {
        Self::of(start(project, 0))
    }

    fn to(&mut self, tick: u64) -> &mut Self {
        (self.0.clock().tick..tick).for_each(|_| self.1.step(&mut self.0));
        self
    }

    /// Until someone whose name starts so does something.
    fn until(&mut self, agent: &str, deed: &str) -> &mut Self {
        let is_it = |world: &World| world.trace().any(|line| line.agent.starts_with(agent) && line.to_string() == deed);
        (0..9000).find(|_| (self.1.step(&mut self.0), is_it(&self.0)).1).unwrap();
        self
    }

    /// About the first part of its logic whose label starts so.
    fn why(&self, agent: &str, label: &str) -> String {
        let agent = self.0.find(agent).unwrap();
        let (subject, _) = prowl_debug::subjects_of(agent).into_iter().find(|(_, own)| own.starts_with(label)).unwrap();
        self.1.why(self.0.clock().tick, agent.id(), &subject).unwrap()
    }
}

#[track_caller]
fn assert_says(answer: String, parts: &[&str]) {
    assert!(parts.iter().all(|part| answer.contains(part)), "{answer}");
}

/// The tick on which the guard gives chase when nothing is wrong.
fn chase_tick() -> u64 {
    Run::new(&open(&GUARD)).until("Guard", "enters Chase").0.clock().tick
}

#[test]
fn a_sight_range_that_is_too_short() {
    let mut run = Run::new(&edited(
        &GUARD,
        (
            "courtyard.level.ron",
            "range: 10.0,\n                lose_range: 13.0",
            "range: 2.0,\n                lose_range: 13.0",
        ),
    ));
    run.to(chase_tick());
    let distance = run.0.find("Guard").unwrap().pose().position.distance(run.0.find("Player").unwrap().pose().position);
    let expected = format!(
        "Chase did not start: `target_visible` is not set. Player is {} m away and sight range is 2 m.",
        (distance * 10.0).round() / 10.0
    );
    assert_eq!([run.why("Guard", "Patrol → Chase"), run.why("Guard", "Chase")], [expected.clone(), expected]);
    assert_says(run.why("Guard", "Move to target,"), &["runs only in Chase", "sight range is 2 m"]);
}

#[test]
fn a_mistyped_key() {
    let mut run = Run::new(&edited(&GUARD, ("guard/guard.machine.ron", "\"target_visible\"", "\"target_visble\"")));
    assert_says(
        run.to(chase_tick()).why("Guard", "Chase"),
        &["`target_visble` is not set", "No logic writes `target_visble`. Did you mean `target_visible`?"],
    );
    let mut run = Run::new(&edited(&HUNTERS, ("hunter.tree.ron", "state: Key(\"hunt\")", "state: Key(\"hnut\")")));
    assert_says(
        run.to(300).why("Hunter 1", "Hold"),
        &["did not start", "No logic writes `hunt`. Did you mean `hnut`?"],
    );
}

#[test]
fn transitions_in_the_wrong_order() {
    let mut assets = open(&ARENA).assets().clone();
    let path = prowl_runtime::logic::AssetPath::new("enemy.machine.ron");
    let mut machine = assets.machine(&path).unwrap().clone();
    machine.transitions.swap(0, 1);
    assets.insert(path, prowl_core::project::Asset::Machine(machine));
    let mut run = Run::new(&open(&ARENA));
    run.0.send(Input::Reload(assets)).unwrap();
    let tick = run.until("Archer 1", "enters Surround").0.clock().tick;
    assert_says(
        run.to(tick + 90).why("Archer 1", "Shoot"),
        &["When it was last in Roam", "Roam → Surround comes earlier in the list and fired first"],
    );
}

#[test]
fn an_accidental_veto() {
    let mut run = Run::new(&edited(&VILLAGE, ("villager/eat.behavior.ron", "max: 80.0", "max: 0.5")));
    assert_says(
        run.to(120).why("Ada", "Eat"),
        &["Eat is not running", "table", "which gives 0, and any 0 is a veto", "range of 0 to 0.5"],
    );
}

#[test]
fn a_goal_off_the_mesh() {
    let mut run = Run::new(&edited(&GATEHOUSE, ("prowl.ron", "(-9.0, 0.0, -7.0)", "(-60.0, 0.0, -7.0)")));
    let tick = run.until("Smith", "finds no way to its goal").0.clock().tick;
    assert_says(run.to(tick + 7).why("Smith", "Hammer"), &["Its goal (-60, 0, -7) is off the navmesh"]);
}

#[test]
fn what_hides_a_target_and_what_blocks_a_way_are_named() {
    assert_says(Run::new(&open(&HUNTERS)).to(12).why("Hunter 1", "Hold"), &["Track Target writes that", "behind “"]);
    let mut run = Run::new(&open(&GATEHOUSE));
    assert_says(run.until("Keeper", "enters Open").why("Courier", "If "), &["The obstacle “Gate” blocks the way"]);
    assert_says(run.why("Keeper", "Open"), &["Open started at", "the event `bell` was fired"]);
}

#[test]
fn a_branch_that_cannot_take_over_is_told_so() {
    let tree = r#"Selector(children: [Condition(key: Key("go"), children: [Log(text: "gone")]), Wait(seconds: 99)])"#;
    let mut run = Run::of(Sandbox::of(tree, "", "").0);
    let agent = run.to(30).0.find("A").unwrap().id();
    run.0.send(Input::SetKey(agent, "go".to_owned(), Some(true.into()))).unwrap();
    assert_says(
        run.to(200).why("A", "Log"),
        &["`go` is not set", "hold now, but none of them aborts later branches", "Wait 99 s"],
    );
}

#[test]
fn every_part_of_every_sample_has_an_answer_in_whole_sentences() {
    for sample in crate::samples::small().filter(|sample| sample.name != CROSSINGS.name) {
        let mut run = Run::new(&open(sample));
        run.to(620);
        for agent in run.0.agents().step_by(3) {
            for (subject, label) in prowl_debug::subjects_of(agent) {
                let answer = run.1.why(620, agent.id(), &subject).unwrap();
                println!("{} / {label}: {answer}", agent.name());
                let is_raw =
                    ["Some(", "NodeId", "entity ", "..", " ,", "not part of"].iter().any(|raw| answer.contains(raw));
                assert!(answer.ends_with(['.', '?']) && !is_raw, "{label}: {answer}");
            }
        }
    }
}

#[test]
fn an_obstacle_that_traps_the_agent() {
    let tree = r#"Sequence(children: [MoveTo(target: Key("goal")), Wait(seconds: 99)])"#;
    let mut sandbox = Sandbox::of(tree, "", r#"fn on_start() { set("goal", vec3(0.0, 0.0, 15.0)); }"#);
    let lid = crate::levels::volume(prowl_runtime::Vec3::ZERO, crate::levels::at(50.0, 2.0, 50.0), 0.0);
    sandbox.run(5);
    sandbox.send(Input::SetObstacle("Lid".to_owned(), Some(lid))).run(1);
    assert_says(Run::of(sandbox.0).to(30).why("A", "Wait"), &["A is trapped", "“Lid”"]);
}

#[test]
fn an_added_area_that_the_filter_forbids() {
    let level = r#"added_area_types: ["fire"], filter: (areas: {"fire": Forbidden}),
        entities: [(name: "A", movement: (), brain: (logic: "a.tree.ron"), script: (file: "a.rhai"))]"#;
    let script = r#"fn on_start() {
        set_area("Blaze", "fire", vec3(0.0, 0.0, 2.0), vec3(500.0, 1.0, 2.0));
        set("goal", vec3(0.0, 0.0, 15.0));
    }"#;
    let tree = r#"(root: Selector(children: [MoveTo(target: Key("goal")), Wait(seconds: 99)]))"#;
    let mut run = Run::of(Sandbox::new(level, &[("a.tree.ron", tree), ("a.rhai", script)]).0);
    assert_says(run.to(120).why("A", "Move"), &["The area “Blaze”", "forbids fire"]);
}

#[test]
fn a_wall_that_stops_a_blow() {
    let wall = r#"(name: "Wall", shape: Box(6, 3, 0.1), position: (0, 1.5, 0))"#;
    let level = r#"entities: [(name: "A", position: (0, 0, 1), brain: (logic: "a.tree.ron"), script: (file: "a.rhai")),
        (name: "B", position: (0, 0, -1))]"#;
    let files = [
        (
            "a.tree.ron",
            r#"(root: Sequence(children: [DealDamage(target: Key("other"), within: 3), Wait(seconds: 99)]))"#,
        ),
        ("a.rhai", r#"fn on_start() { set("other", find("B")); }"#),
    ];
    let mut run = Run::of(Sandbox::with(wall, level, &files).0);
    assert_says(run.to(30).why("A", "Wait"), &["A wall or an obstacle is between A and B."]);
}
