//! Agents that wait for each other, and links that hold them, as a game and the debugger see them.

use prowl_debug::Debugger;
use prowl_runtime::debug::Recording;
use prowl_runtime::logic::EntityId;
use prowl_runtime::math::Pose;
use prowl_runtime::nav::{Mover, NavEvent, NavStatus, WaitReason};
use prowl_runtime::project::Entity;
use prowl_runtime::{Event, EventKind, Input, NavOrder, Project, Seed, Vec3, World};
use prowl_samples::DOORWAYS;

use crate::samples::{open, start};
use crate::sandbox::{Sandbox, project_with};

const RIDERS: [&str; 3] = ["A", "B", "C"];
const LIFT_TOP: Vec3 = Vec3::new(0.0, 6.0, -5.0);

/// Three agents before a lift to the top of a tower. Each runs a tree that walks to the top, and has a script.
fn lift_project(capacity: u32, script: &str) -> Project {
    let riders = RIDERS.iter().zip(0..).map(|(name, place)| {
        format!(
            r#"(name: "{name}", position: (0, 0, {}), movement: (), script: (file: "a.rhai"),
                brain: (logic: "a.tree.ron", blackboard: {{"goal": ({}, 6, -12)}})),"#,
            2 * place,
            3 * place - 3,
        )
    });
    let level = format!(
        r#"links: [(name: "Lift", kind: Ladder, start: (0, 0, -3), end: (0, 6, -5), capacity: {capacity})],
        entities: [{}]"#,
        String::from_iter(riders)
    );
    let tree = r#"(root: Sequence(children: [MoveTo(target: Key("goal")), Wait(seconds: 999)]))"#;
    let tower = r#"(name: "Tower", shape: Box(12, 6, 12), position: (0, 3, -10))"#;
    project_with(tower, &level, &[("a.tree.ron", tree), ("a.rhai", script)])
}

struct Lift {
    project: Project,
    world: World,
    recording: Recording,
    /// Each agent that has left the link.
    left: Vec<EntityId>,
}

impl Lift {
    fn new(capacity: u32, script: &str) -> Self {
        let project = lift_project(capacity, script);
        let world = World::new(&project, "a", Seed(1)).unwrap();
        Self { recording: Recording::new(&world), project, world, left: Vec::new() }
    }

    /// A and B are held in a lift for two, and C waits below.
    fn full() -> Self {
        let mut lift = Self::new(2, "");
        // B must climb clear of the start, so that only the capacity keeps C off the link.
        lift.run_until(|world| world.find("B").unwrap().feet().position.y > 2.0);
        lift.hold(&["A", "B"], true);
        lift.run(3.0);
        lift
    }

    fn id(&self, name: &str) -> EntityId {
        self.world.find(name).unwrap().id()
    }

    fn hold(&mut self, names: &[&str], is_held: bool) {
        for name in names {
            self.world.send(Input::HoldOnLink(self.id(name), is_held)).unwrap();
        }
    }

    fn step(&mut self) {
        self.recording.step(&mut self.world);
        for event in self.world.events() {
            match &event.kind {
                EventKind::Nav(NavEvent::LinkLeft(_)) => self.left.push(event.agent),
                EventKind::Nav(NavEvent::PathFailed) | EventKind::Warning(_) | EventKind::ScriptError { .. } => {
                    panic!("{event:?}")
                }
                _ => {}
            }
        }
    }

    fn run(&mut self, seconds: f32) {
        for _ in 0..(seconds * 60.0) as u32 {
            self.step();
        }
    }

    fn run_until(&mut self, has_happened: impl Fn(&World) -> bool) {
        while !has_happened(&self.world) {
            assert!(self.world.clock().seconds() < 200.0, "it never happened");
            self.step();
        }
    }

    fn why_not_moving(&self, name: &str) -> String {
        self.recording.why_not_moving(self.world.clock().tick, self.id(name)).unwrap()
    }
}

fn have_all_arrived(world: &World) -> bool {
    world.agents().all(|agent| agent.nav().unwrap().status() == NavStatus::Arrived && agent.feet().position.y > 5.9)
}

#[test]
fn a_lift_for_two_holds_its_riders_for_a_minute_while_a_third_waits() {
    let mut lift = Lift::full();
    let riders = [lift.id("A"), lift.id("B")];
    let places = |world: &World| riders.map(|id| world.entity(id).unwrap().pose().position);
    let held_at = places(&lift.world);
    for _ in 0..60 * 60 {
        lift.step();
        let third = lift.world.find("C").unwrap();
        let wait = third.waiting_for().unwrap();
        assert!(wait.reason == WaitReason::LinkFull && riders.contains(&wait.entity), "{wait:?}");
        assert_eq!((third.nav().unwrap().crossing(), places(&lift.world)), (None, held_at));
    }
    assert_eq!(lift.left, []);

    lift.hold(&["A", "B"], false);
    lift.run_until(have_all_arrived);
    assert_eq!(lift.left, RIDERS.map(|name| lift.id(name)));
}

#[test]
fn a_hold_and_a_wait_are_saved_and_recorded() {
    let mut lift = Lift::full();
    let mut loaded = World::new(&lift.project, "a", Seed(2)).unwrap();
    loaded.restore(&lift.world.snapshot()).unwrap();
    let replayed = lift.recording.world_at(lift.world.clock().tick).unwrap();
    for world in [&loaded, &replayed] {
        assert!(world.find("A").unwrap().nav().unwrap().is_held_on_link());
        assert_eq!(world.find("C").unwrap().waiting_for(), lift.world.find("C").unwrap().waiting_for());
    }
    for _ in 0..120 {
        lift.step();
        loaded.step();
    }
    assert_eq!(loaded.hash(), lift.world.hash());
}

#[test]
fn the_game_can_carry_a_held_rider_up_and_release_it_there() {
    let mut lift = Lift::new(1, "");
    let rider = lift.id("A");
    lift.hold(&["A"], true);
    lift.run_until(|world| world.entity(rider).unwrap().nav().unwrap().crossing().is_some());
    let bottom = lift.world.entity(rider).unwrap().pose().position;
    for tick in 1..=600 {
        let position = bottom.lerp(LIFT_TOP, tick as f32 / 600.0);
        lift.world.send(Input::Place(rider, Pose { position, yaw: 0.0 })).unwrap();
        lift.step();
    }
    assert_eq!(lift.left, []);
    lift.hold(&["A"], false);
    lift.step();
    assert_eq!(lift.left, [rider]);
    lift.run_until(have_all_arrived);
}

#[test]
fn an_agent_that_the_game_moves_stays_on_a_link_with_no_time_limit() {
    let mut lift = Lift::new(1, "");
    let rider = lift.id("A");
    lift.run_until(|world| world.entity(rider).unwrap().nav().unwrap().crossing().is_some());
    lift.world.send(Input::SetMover(rider, Mover::Game)).unwrap();
    lift.run(60.0);
    assert_eq!(lift.left, []);
    assert!(lift.why_not_moving("A").contains("until the game moves it off"));
    lift.world.send(Input::Place(rider, Pose { position: LIFT_TOP, yaw: 0.0 })).unwrap();
    lift.step();
    assert_eq!(lift.left, [rider]);
}

#[test]
fn an_agent_never_waits_for_a_new_entity_in_the_slot_of_a_removed_one() {
    let script = r#"fn on_update(dt) { if waiting_for() != () && waiting_for() == find("New") { print("stale"); } }"#;
    let mut lift = Lift::new(1, script);
    lift.hold(&["A"], true);
    lift.run(5.0);
    let removed = lift.id("A");
    assert!(lift.world.agents().any(|agent| agent.waiting_for().is_some_and(|wait| wait.entity == removed)));
    let newcomer = Entity { name: "New".into(), position: Vec3::X * 15.0, ..Entity::default() };
    lift.world.send(Input::Despawn(removed)).unwrap();
    lift.world.send(Input::Spawn(Box::new(newcomer))).unwrap();
    lift.step();
    assert_eq!(lift.id("New").index, removed.index);
    assert!(lift.world.trace().all(|line| !line.to_string().contains("stale")));
    assert!(lift.world.agents().all(|agent| agent.waiting_for().is_none_or(|wait| wait.entity.index != removed.index)));
}

#[test]
fn a_script_holds_its_agent_and_reads_whom_it_waits_for() {
    let script = r#"fn on_start() { hold_on_link(true); }
        fn on_update(dt) { if is_held_on_link() && waiting_for() == find("A") { print(wait_reason()); } }"#;
    let mut run = Sandbox(World::new(&lift_project(1, script), "a", Seed(1)).unwrap());
    assert_eq!(run.log(2), [""; 0]);
    run.run(600);
    assert!(run.log(1).contains(&"LinkFull".to_owned()));
}

#[test]
fn holding_an_entity_without_movement_raises_a_warning() {
    let mut run = Sandbox::of("Wait()", "", "");
    let lines = run.send(Input::HoldOnLink(run.id("B"), true)).run(1);
    assert!(lines.iter().any(|line| line.contains("B has no movement")), "{lines:?}");
}

#[test]
fn a_capacity_of_zero_is_an_error_that_says_what_to_do() {
    let findings = Vec::from_iter(lift_project(0, "").findings().iter().map(ToString::to_string));
    assert!(findings.iter().any(|it| it.contains("`Lift` has a capacity of 0") && it.contains("Use 1 or more")));
    assert!(World::new(&lift_project(0, ""), "a", Seed(1)).is_err());
}

#[test]
fn why_says_whom_an_agent_waits_for_and_what_holds_that_one() {
    let lift = Lift::full();
    let third = lift.world.find("C").unwrap();
    let other = lift.world.name_of(third.waiting_for().unwrap().entity).unwrap();
    let expected = format!(
        "C is waiting for {other}, which is on a link that has no room for more. \
         {other} is held on the link “Lift” until the game or a script releases it."
    );
    assert_eq!(lift.why_not_moving("C"), expected);
    let subjects = prowl_debug::subjects_of(third);
    let (move_to, _) = subjects.iter().find(|(_, label)| label.starts_with("Move to")).unwrap();
    let answer = lift.recording.why(lift.world.clock().tick, third.id(), move_to).unwrap();
    assert!(answer.ends_with(&expected), "{answer}");
}

#[test]
fn a_guard_that_comes_out_of_a_dead_end_is_explained_and_saved() {
    let walls = r#"(name: "Left", shape: Box(1, 3, 8), position: (-1.1, 1.5, -4)),
        (name: "Right", shape: Box(1, 3, 8), position: (1.1, 1.5, -4)),
        (name: "End", shape: Box(3, 3, 1), position: (0, 1.5, -8))"#;
    let level = r#"entities: [(name: "Guard", position: (0, 0, -3), movement: ()),
        (name: "Clerk", position: (2, 0, 6), movement: (), brain: (logic: "a.tree.ron", blackboard: {"goal": (0, 0, -6.5)}))]"#;
    let tree = r#"(root: Sequence(children: [MoveTo(target: Key("goal"), within: 0.1), Wait(seconds: 999)]))"#;
    let project = project_with(walls, level, &[("a.tree.ron", tree)]);
    let mut world = World::new(&project, "a", Seed(1)).unwrap();
    let mut loaded = World::new(&project, "a", Seed(2)).unwrap();
    let mut recording = Recording::new(&world);
    let guard = world.find("Guard").unwrap().id();
    let mut answers = Vec::new();
    for _ in 0..60 {
        loaded.restore(&world.snapshot()).unwrap();
        for _ in 0..15 {
            recording.step(&mut world);
            loaded.step();
            let is_guards = |event: &Event| event.agent == guard && matches!(event.kind, EventKind::Nav(_));
            assert!(!world.events().iter().any(is_guards), "{:?}", world.events());
        }
        assert_eq!(loaded.hash(), world.hash());
        answers.push(recording.why_not_moving(world.clock().tick, guard).unwrap());
    }
    assert!(answers.iter().any(|answer| answer.starts_with("Guard is making way for Clerk.")), "{answers:?}");
    for (name, z) in [("Guard", -3.0), ("Clerk", -6.5)] {
        assert!(world.find(name).unwrap().feet().position.distance(Vec3::Z * z) < 0.2, "{name}");
    }
}

#[test]
fn why_explains_an_agent_that_waits_for_nobody() {
    let mut lift = Lift::new(1, "");
    lift.run(0.2);
    assert!(lift.why_not_moving("A").starts_with("A is walking to (-3, 6, -12), with "));
    lift.world.send(Input::SetPace(lift.id("A"), 0.0)).unwrap();
    lift.world.send(Input::EnableBrain(lift.id("C"), false)).unwrap();
    lift.world.send(Input::Order(lift.id("C"), NavOrder::Stop)).unwrap();
    lift.step();
    assert!(lift.why_not_moving("A").ends_with("the pace of its order is 0."));
    assert_eq!(lift.why_not_moving("C"), "C has no move order.");
}

#[test]
fn the_debugger_calls_nobody_in_a_queue_stuck() {
    for world in [Lift::full().world, start(&open(&DOORWAYS), 0)] {
        let mut debugger = Debugger::new(world);
        let mut waits = 0;
        for _ in 0..60 {
            for _ in 0..30 {
                debugger.step();
            }
            for agent in debugger.frame().agents {
                assert_eq!(agent.symptom, None, "{}", agent.name);
                waits += usize::from(agent.waiting_for.is_some());
            }
        }
        assert!(waits >= 60, "{waits}");
    }
}
