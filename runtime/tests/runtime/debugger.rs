//! Breakpoints, rewinding, what-ifs, symptoms and the profiler.

use prowl_core::world::Phase;
use prowl_debug::{Breakpoint, Debugger, Lane, Moment, Subject, Trigger};
use prowl_runtime::logic::AssetPath;
use prowl_runtime::tactics::TrackerState;
use prowl_runtime::tree::NodeId;
use prowl_runtime::{Input, NavOrder, Vec3};
use prowl_samples::{GUARD, HUNTERS, Sample};

use crate::samples::{edited, open, start};
use crate::sandbox::Sandbox;

fn debug(sample: &Sample) -> Debugger {
    Debugger::new(start(&open(sample), 0))
}

fn run(debugger: &mut Debugger, ticks: u64) {
    (0..ticks).for_each(|_| _ = debugger.step());
}

#[test]
fn no_way_of_watching_changes_a_run_and_no_sample_shows_a_symptom() {
    for sample in crate::samples::small() {
        let (mut plain, mut debugger) = (start(&open(sample), 0), debug(sample));
        // In some samples, a spawner makes all the agents that have a brain.
        let mut first_tick = plain.clone();
        first_tick.step();
        let agent = first_tick.agents().find(|agent| agent.is_thinking()).unwrap();
        let (id, subjects) = (agent.id(), prowl_debug::subjects_of(agent));
        debugger.set_profiling(true);
        debugger.set_breakpoints(vec![Breakpoint {
            trigger: Trigger::Logic(subjects[0].0.clone(), Moment::Entry),
            agent: None,
        }]);
        for round in 1..=4 {
            run(&mut debugger, 700);
            debugger.watch(Some(id).filter(|_| round % 2 == 1));
            debugger.seek(round * 700 - 130).unwrap();
            subjects.iter().step_by(7).for_each(|(it, _)| _ = debugger.recording().why(round * 600, id, it).unwrap());
            run(&mut debugger, 130);
        }
        (0..2800).for_each(|_| plain.step());
        assert_eq!(debugger.world().hash(), plain.hash(), "{}", sample.name);
        assert_eq!(*debugger.frame().timeline.symptoms, [], "{}", sample.name);
    }
}

#[test]
fn each_kind_of_breakpoint_stops_on_its_tick_for_one_agent_or_all() {
    let path = AssetPath::new;
    let first = |trigger: Trigger, agent: Option<&str>| {
        let mut debugger = debug(&GUARD);
        debugger.set_breakpoints(vec![Breakpoint { trigger, agent: agent.map(str::to_owned) }]);
        (0..3600).find_map(|_| debugger.step().map(|hit| (debugger.world().clock().tick, hit.message)))
    };
    let mut world = start(&open(&GUARD), 0);
    let chased = (1..).find(|_| (world.step(), world.trace().any(|line| line.name == "Chase")).1).unwrap();
    let logic = |subject, moment| first(Trigger::Logic(subject, moment), None).unwrap();
    let machine = || path("guard/guard.machine.ron");
    assert_eq!(
        logic(Subject::State(machine(), "Chase".to_owned()), Moment::Entry),
        (chased, "Guard entered “Chase”.".to_owned())
    );
    assert_eq!(logic(Subject::State(machine(), "Patrol".to_owned()), Moment::Exit).0, chased);
    assert_eq!(logic(Subject::Transition(machine(), 0), Moment::Entry).0, chased);
    assert_eq!(logic(Subject::Node(path("guard/chase.tree.ron"), NodeId(0x91c4e7b3)), Moment::Entry).0, chased);
    assert_eq!(
        logic(Subject::Node(path("guard/patrol.tree.ron"), NodeId(0xc83b7e15)), Moment::Exit).1,
        "Guard finished “Wait 0.5 s”."
    );
    assert!(logic(Subject::Node(path("guard/chase.tree.ron"), NodeId(0x4a07d2f8)), Moment::Failure).0 > chased);
    assert_eq!(logic(Subject::Behavior(path("dog/greet.behavior.ron")), Moment::Entry).1, "Dog started “Greet”.");
    let alarm = |agent| first(Trigger::Key("alarmed".to_owned()), Some(agent));
    assert_eq!(alarm("Guard"), Some((chased, "Guard had `alarmed` change from false to true.".to_owned())));
    assert_eq!(alarm("Sentry"), None);
}

#[test]
fn a_frame_of_the_past_is_the_frame_that_was_seen_then() {
    let mut debugger = debug(&GUARD);
    debugger.watch(debugger.world().find("Dog").map(|dog| dog.id()));
    run(&mut debugger, 777);
    let then = debugger.frame();
    run(&mut debugger, 900);
    debugger.seek(777).unwrap();
    let now = debugger.frame();
    let (was, is) = (then.detail.unwrap(), now.detail.unwrap());
    assert_eq!((then.agents, was.brain, &was.scores), (now.agents, is.brain, &is.scores));
    assert!(is.scores.len() > 10 && now.timeline.end == 1677);
    let lanes =
        [Lane::Behavior, Lane::Task, Lane::Event].map(|lane| now.timeline.marks.iter().any(|it| it.lane == lane));
    assert_eq!(lanes, [true; 3]);
}

#[test]
fn a_longer_search_parts_from_the_old_run_when_that_gave_up_and_keeps_its_inputs() {
    let mut debugger = debug(&HUNTERS);
    let quarry = debugger.world().find("Quarry").unwrap().id();
    let mut until = |state| {
        let is_any = |debugger: &Debugger| {
            debugger.world().agents().any(|it| it.tracker().is_some_and(|it| it.state() == state))
        };
        (0..3000).find_map(|_| (debugger.step(), is_any(&debugger).then(|| debugger.world().clock().tick)).1).unwrap()
    };
    let (lost, gave_up) = (until(TrackerState::Searching), until(TrackerState::GaveUp));
    debugger.send(Input::SetKey(quarry, "health".to_owned(), Some(true.into()))).unwrap();
    run(&mut debugger, 60);
    debugger.seek(lost).unwrap();
    let longer = edited(&HUNTERS, ("hunter.tree.ron", "search_time: 9.0", "search_time: 30.0"));
    debugger.send(Input::Reload(longer.assets().clone())).unwrap();
    run(&mut debugger, gave_up - lost + 400);
    let frame = debugger.frame();
    let what_if = frame.timeline.what_if.unwrap();
    assert_eq!((what_if.since, what_if.first_difference.unwrap().0), (lost, gave_up));
    assert_eq!(
        (frame.agents[0].tracker, frame.ghosts[0].tracker),
        (Some(TrackerState::Searching), Some(TrackerState::GaveUp))
    );
    assert!(debugger.world().entity(quarry).unwrap().key("health").is_some());
    debugger.seek(lost + 10).unwrap();
    assert!(debugger.frame().agents.iter().zip(&debugger.frame().ghosts).all(|(new, old)| new.pose == old.pose));
    debugger.keep_what_if();
    assert_eq!(debugger.frame().ghosts, []);
}

fn symptom_of(Sandbox(world): Sandbox, seconds: u64) -> Option<String> {
    let mut debugger = Debugger::new(world);
    run(&mut debugger, seconds * 60);
    debugger.frame().agents[0].symptom.as_deref().map(str::to_owned)
}

#[test]
fn flapping_failing_and_being_stuck_are_flagged() {
    let machine =
        r#"(states: [(name: "Up"), (name: "Down")], transitions: [(from: Any, to: "Up"), (from: Any, to: "Down")])"#;
    let flapper =
        Sandbox::new(r#"entities: [(name: "A", brain: (logic: "a.machine.ron"))]"#, &[("a.machine.ron", machine)]);
    assert_eq!(symptom_of(flapper, 2).as_deref(), Some("flaps between Down and Up"));
    assert_eq!(symptom_of(Sandbox::of("MoveTo()", "", ""), 2).as_deref(), Some("keeps failing at a"));
    let mut stuck = Sandbox::of("Wait(seconds: 99)", "", "");
    let agent = stuck.id("A");
    stuck
        .send(Input::SetMover(agent, prowl_runtime::nav::Mover::Game))
        .send(Input::Order(agent, NavOrder::GoTo(Vec3::X * 9.0)));
    assert_eq!(symptom_of(stuck, 4).as_deref(), Some("is stuck"));
    assert_eq!(symptom_of(Sandbox::of("Wander()", "", ""), 9), None);
}

#[test]
fn the_profile_has_every_phase_and_counts_each_nodes_calls() {
    let mut debugger = debug(&HUNTERS);
    assert_eq!(debugger.frame().profile, None);
    debugger.set_profiling(true);
    run(&mut debugger, 250);
    let profile = debugger.frame().profile.unwrap();
    let root = &profile.nodes[&AssetPath::new("hunter.tree.ron")][&NodeId(0x8dea9010)];
    assert_eq!((profile.phases.len(), root.calls, root.title.as_str()), (7, 40.0, "Track Target"));
    assert!(root.own < root.total && root.total < profile.phases[&Phase::Brains]);
}
