//! What a brain must not forget: a patrol's leg, a second event, and the current target.

use prowl_runtime::math::Random;
use prowl_runtime::{Input, NavOrder, Vec3};

use crate::levels::at;
use crate::sandbox::Sandbox;

/// Replaces the world with one that is loaded from its saved game.
fn save_and_load(run: &mut Sandbox, fresh: Sandbox) {
    let saved = run.0.snapshot();
    let hash = run.0.hash();
    *run = fresh;
    run.0.restore(&saved).unwrap();
    assert_eq!(run.0.hash(), hash);
}

const ROUTE: [Vec3; 4] =
    [Vec3::new(-8.0, 0.0, -8.0), Vec3::new(7.0, 0.0, -6.0), Vec3::new(8.0, 0.0, 7.0), Vec3::new(-6.0, 0.0, 8.0)];

fn patrolling(mode: &str) -> Sandbox {
    let tree = format!(
        r#"Selector(children: [Condition(key: Key("talk"), aborts: Both, children: [Wait(seconds: 99)]), Patrol(mode: {mode})])"#
    );
    let route = ROUTE.map(|point| format!("(position: ({}, 0, {}))", point.x, point.z)).join(", ");
    Sandbox::of(&tree, &format!("route: [{route}]"), r#"fn on_start() { set("talk", false); }"#)
}

fn set_talking(run: &mut Sandbox, is_talking: bool) {
    run.send(Input::SetKey(run.id("A"), "talk".to_owned(), Some(is_talking.into()))).run(3);
}

/// The next few waypoints that the agent heads for.
fn next_goals(run: &mut Sandbox) -> Vec<Vec3> {
    let mut goals = Vec::new();
    for _ in 0..1500 {
        run.0.step();
        goals.extend(run.entity("A").nav().unwrap().destination());
    }
    goals.dedup();
    goals.truncate(3);
    goals
}

#[test]
fn an_interrupted_patrol_goes_on_with_its_leg_and_its_direction() {
    for seed in 0..12 {
        let mode = ["Loop", "PingPong"][seed as usize % 2];
        let mut run = patrolling(mode);
        run.run(30 + Random::new(seed, 0).below(1600) as u32);
        while run.entity("A").nav().unwrap().remaining_distance(run.entity("A").feet().position) < 1.0 {
            run.run(1);
        }
        let expected = next_goals(&mut Sandbox(run.0.clone()));
        set_talking(&mut run, true);
        save_and_load(&mut run, patrolling(mode));
        set_talking(&mut run, false);
        assert_eq!(next_goals(&mut run), expected, "seed {seed}");
    }
}

#[test]
fn a_patrol_that_was_led_away_starts_from_the_nearest_point() {
    let mut run = patrolling("Loop");
    run.run(400);
    set_talking(&mut run, true);
    run.send(Input::Order(run.id("A"), NavOrder::Warp(at(-12.0, 0.0, 12.0)))).run(1);
    set_talking(&mut run, false);
    assert_eq!(next_goals(&mut run), [ROUTE[3], ROUTE[0], ROUTE[1]]);
}

#[test]
fn the_result_of_events_does_not_depend_on_when_thinks_fall() {
    const EVENTS: [&str; 3] = ["a", "b", "c"];
    for seed in 0..60 {
        // Each of four states has a transition for each event, so the reference is a walk through a table.
        let mut random = Random::new(seed, 1);
        let table: [[usize; 3]; 4] = std::array::from_fn(|from| [(); 3].map(|()| (from + 1 + random.below(3)) % 4));
        let transitions = Vec::from_iter((0..12).map(|index| {
            let (from, event) = (index / 3, index % 3);
            format!(r#"(from: States(["S{from}"]), to: "S{}", event: "{}")"#, table[from][event], EVENTS[event])
        }));
        let machine = format!(
            r#"(states: [(name: "S0"), (name: "S1"), (name: "S2"), (name: "S3")], transitions: [{}])"#,
            transitions.join(", ")
        );
        let interval = [0.0, 0.1, 0.3][seed as usize % 3];
        let level = format!(r#"entities: [(name: "A", brain: (logic: "a.machine.ron", think_interval: {interval}))]"#);
        let new = || Sandbox::new(&level, &[("a.machine.ron", &machine)]);
        let mut run = new();
        let mut state = 0;
        for _ in 0..5 {
            let event = random.below(3);
            state = table[state][event];
            run.send(Input::FireEvent(run.id("A"), EVENTS[event].to_owned())).run(1 + random.below(6) as u32);
        }
        save_and_load(&mut run, new());
        run.run(120);
        assert_eq!(run.key("state"), Some(format!("S{state}").as_str().into()), "seed {seed}");
    }
}

#[test]
fn the_current_target_changes_only_for_one_that_is_clearly_nearer_for_a_moment() {
    for seed in 0..8 {
        let level = r#"entities: [(name: "A", brain: (), sight: (angle: 360)),
            (name: "P", position: (-3, 0, 0), tags: ["player"]), (name: "Q", position: (30, 0, 0), tags: ["player"])]"#;
        let mut run = Sandbox::new(level, &[]);
        let mut random = Random::new(seed, 2);
        let distance = random.between(3.0, 9.0);
        let target = |run: &Sandbox| run.entity("A").awareness().unwrap().current().unwrap().entity;
        run.put("P", -distance, 0.0).run(120);
        for _ in 0..20 {
            run.put("Q", distance + random.between(-0.4, 0.4), 0.0).run(40);
            assert_eq!(target(&run), run.id("P"), "seed {seed}");
        }
        run.put("Q", distance / 2.0, 0.0).run(10);
        run.put("Q", distance, 0.0).run(40);
        save_and_load(&mut run, Sandbox::new(level, &[]));
        assert_eq!(target(&run), run.id("P"), "seed {seed}");
        run.put("Q", distance / 2.0, 0.0).run(45);
        assert_eq!(target(&run), run.id("Q"), "seed {seed}");
    }
}
