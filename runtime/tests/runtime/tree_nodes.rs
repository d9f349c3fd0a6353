//! Decorators, subtrees and the control of a brain, with no world.

use prowl_runtime::logic::{Signal, Status, Value};

use crate::probe::Rig;

#[test]
fn a_cooled_down_selector_starts_from_its_first_child_again() {
    let mut rig = Rig::tree(
        r#"Cooldown(seconds: 0.2, children: [Selector(children: [
        Condition(key: Key("go"), children: [Probe(name: "a", ticks: 1)]), Probe(name: "b", ticks: 1)])])"#,
    );
    assert_eq!(rig.think(), "+b b -b");
    assert_eq!(rig.set("go", true).thinks(2), " | +a a -a");
}

#[test]
fn cooldowns_with_one_name_share_a_timer_that_outlives_a_restart() {
    let cooled = |name: &str, probe: &str| {
        format!(r#"Cooldown(seconds: 0.3, name: "{name}", children: [Probe(name: "{probe}")])"#)
    };
    let mut rig =
        Rig::tree(&format!("Selector(children: [{}, {}, {}])", cooled("x", "a"), cooled("x", "b"), cooled("y", "c")));
    assert_eq!([rig.think(), rig.abort(), rig.think(), rig.abort()], ["+a a", "!a", "+c c", "!c"]);
    assert_eq!(rig.thinks(3), " |  | +a a");
}

#[test]
fn a_time_limit_gives_its_full_time_on_each_entry() {
    let mut rig = Rig::tree(r#"TimeLimit(seconds: 0.2, children: [Probe(name: "a")])"#);
    assert_eq!([rig.thinks(3), rig.thinks(3)], ["+a a | a | !a"; 2]);
}

#[test]
fn repeating_or_retrying_for_ever_takes_one_round_a_tick() {
    for (kind, fails) in [("Repeat", false), ("Retry", true)] {
        let mut rig = Rig::tree(&format!(r#"{kind}(children: [Probe(name: "a", ticks: 1, fails: {fails})])"#));
        assert_eq!((rig.thinks(2), rig.status()), ("+a a -a | +a a -a".to_owned(), Status::Running));
    }
}

#[test]
fn a_random_selector_follows_its_odds_and_tries_each_child_once() {
    let mut rig = Rig::tree(
        r#"RandomSelector(children: [Probe(name: "a", ticks: 1, fails: true, odds: 3.0),
        Probe(name: "b", ticks: 1, fails: true), Probe(name: "c", odds: 0.0)])"#,
    );
    let orders: Vec<String> = (0..2000).map(|_| rig.think()).collect();
    let count = |order: &str| orders.iter().filter(|found| *found == order).count();
    let (a_first, b_first) = (count("+a a -a +b b -b"), count("+b b -b +a a -a"));
    assert!(a_first + b_first == 2000 && (1420..1580).contains(&a_first), "{a_first}");
}

#[test]
fn a_utility_selector_goes_from_the_best_score_down() {
    let child = |key: &str| {
        format!(
            r#"Probe(name: "{key}", ticks: 1, fails: true, considerations: [(input: BlackboardValue(key: Key("{key}")))])"#
        )
    };
    let mut rig = Rig::tree(&format!("UtilitySelector(children: [{}, {}, {}])", child("a"), child("b"), child("c")));
    assert_eq!(rig.set("a", 0.2).set("c", 0.7).think(), "+c c -c +a a -a");
}

#[test]
fn a_subtree_reads_and_writes_mapped_keys_and_keeps_its_literals_to_itself() {
    let mut rig = Rig::new(&[
        (
            "a.tree.ron",
            r#"(root: Sequence(children: [SetValue(key: Key("late"), value: 4.0),
            Subtree(tree: "b.tree.ron", keys: {"from": Key("late"), "to": Key("first")}),
            Subtree(tree: "b.tree.ron", keys: {"from": 7.0, "to": Key("second")})]))"#,
        ),
        (
            "b.tree.ron",
            r#"(root: Sequence(children: [ModifyValue(key: Key("from")), Subtree(tree: "c.tree.ron", keys: {"out": Key("to")})]))"#,
        ),
        ("c.tree.ron", r#"(root: SetValue(key: Key("out"), value: Key("from")))"#),
    ]);
    for _ in 0..2 {
        rig.status();
        let values = ["late", "first", "second", "from", "to"].map(|key| rig.get(key));
        assert_eq!(values, [Some(5.0.into()), Some(5.0.into()), Some(8.0.into()), None, None]);
    }
}

#[test]
fn a_copy_of_a_brain_halfway_through_a_wait_in_a_subtree_runs_on_the_same() {
    let files = [
        (
            "a.tree.ron",
            r#"(root: Sequence(children: [Subtree(tree: "b.tree.ron", keys: {"time": 0.5}), Probe(name: "a", ticks: 1)]))"#,
        ),
        ("b.tree.ron", r#"(root: Wait(seconds: Key("time"), random: 0.2))"#),
    ];
    let (mut rig, mut other) = (Rig::new(&files), Rig::new(&files));
    rig.after(2);
    other.after(2);
    other.abort();
    other.brain = rig.brain.clone();
    let trace = rig.thinks(30);
    assert!(trace.contains("+a") && trace == other.thinks(30));
}

#[test]
fn values_are_modified_cleared_and_quoted() {
    let mut rig = Rig::tree(
        r#"Sequence(children: [ModifyValue(key: Key("n"), by: 2.5), ModifyValue(key: Key("n"), change: Multiply, by: -2.0),
        ModifyValue(key: Key("m"), change: Clamp, min: 1.0, max: 3.0), Log(text: "{n} and {m}, {gone}"), ClearValue(key: Key("m"))])"#,
    );
    rig.set("m", 9_i64).status();
    assert_eq!((rig.signals(), rig.get("m")), (&[Signal::Logged("-5 and 3, unset".into())][..], None));
    assert_eq!((rig.set("n", "text").status(), rig.get("n")), (Status::Failed, Some(Value::from("text"))));
}

#[test]
fn a_state_runs_its_tasks_in_order_and_an_event_is_seen_in_the_next_think() {
    let mut rig = Rig::new(&[(
        "a.machine.ron",
        r#"(states: [(name: "A", tasks: [Probe(name: "a", ticks: 1), FireEvent(event: "go")]),
            (name: "B", tasks: [Probe(name: "b", ticks: 2)])],
        transitions: [(from: States(["A"]), to: "B", event: "go"), (from: States(["B"]), to: "A", body: Succeeded)])"#,
    )]);
    assert_eq!(rig.thinks(4), "+a a -a | +b b | b -b | +a a -a");
    assert_eq!(rig.report().last_task.as_deref(), Some("Fire Event"));
}

#[test]
fn a_nested_state_that_fires_an_event_as_it_is_entered_never_sticks() {
    let mut rig = Rig::new(&[
        (
            "a.machine.ron",
            r#"(states: [(name: "Out"), (name: "In", body: "b.machine.ron")], transitions: [
            (from: States(["Out"]), to: "In", event: "enter"), (from: States(["In"]), to: "Out", event: "leave")])"#,
        ),
        ("b.machine.ron", r#"(states: [(name: "Inner", tasks: [FireEvent(event: "leave"), Probe(name: "a")])])"#),
    ]);
    for _ in 0..2 {
        assert_eq!((rig.fire("enter").thinks(3), rig.after(0)), ("+a a | !a | ".to_owned(), "Out".to_owned()));
    }
}

const SHIELDED: (&str, &str) = ("b.tree.ron", r#"(root: Uninterruptible(children: [Probe(name: "b", ticks: 3)]))"#);

#[test]
fn a_transition_and_its_event_wait_for_what_is_uninterruptible_but_a_forced_state_does_not() {
    let machine =
        r#"(states: [(name: "A", body: "b.tree.ron"), (name: "B")], transitions: [(from: Any, to: "B", event: "go")])"#;
    let mut rig = Rig::new(&[("a.machine.ron", machine), SHIELDED]);
    rig.think();
    assert_eq!((rig.fire("go").thinks(3), rig.after(0)), ("b | b -b | ".to_owned(), "B".to_owned()));
    rig.brain.force_state("A");
    rig.think();
    rig.brain.force_state("B");
    assert_eq!((rig.think(), rig.after(0)), ("!b".to_owned(), "B".to_owned()));
}

#[test]
fn a_change_of_behavior_waits_too_and_a_forced_one_holds_until_it_is_let_go() {
    let mut rig = Rig::new(&[
        ("a.archetype.ron", r#"(behaviors: [(behavior: "calm.behavior.ron"), (behavior: "fight.behavior.ron")])"#),
        ("calm.behavior.ron", r#"(logic: "b.tree.ron", looping: true)"#),
        (
            "fight.behavior.ron",
            r#"(category: Combat, task: Probe(name: "f"), considerations: [(input: BlackboardValue(key: Key("go")))])"#,
        ),
        SHIELDED,
    ]);
    rig.think();
    assert_eq!(rig.set("go", true).thinks(3), "b | b -b | +f f");
    rig.brain.force_behavior(Some("calm"));
    assert_eq!(rig.after(9), "calm");
    rig.brain.force_behavior(None);
    assert_eq!(rig.after(1), "fight");
}

#[test]
fn a_warm_brain_thinks_without_allocating() {
    let mut rig = Rig::new(&[
        (
            "a.machine.ron",
            r#"(states: [(name: "A", body: "a.tree.ron"), (name: "B", tasks: [Wait()])],
            transitions: [(from: States(["A"]), to: "B", event: "go"), (from: States(["B"]), to: "A", body: Finished)])"#,
        ),
        (
            "a.tree.ron",
            r#"(root: Parallel(children: [Repeat(times: 3, children: [RandomSelector(children: [
                Cooldown(seconds: 0.3, children: [Wait(seconds: 0.1)]), ModifyValue(key: Key("n"))])]),
            Selector(children: [Condition(key: Key("n"), aborts: LowerPriority, children: [FireEvent(event: "go")]), Wait()])]))"#,
        ),
    ]);
    rig.after(100);
    assert_eq!(allocation_counter::measure(|| (0..500).for_each(|_| _ = rig.status())).count_total, 0);
    assert!(matches!(rig.get("n"), Some(Value::Float(10.0..))));
}
