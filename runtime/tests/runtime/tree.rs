use prowl_runtime::logic::{Status, Value};

use crate::probe::Rig;

#[test]
fn a_sequence_resumes_at_its_running_child_and_aborts_nothing() {
    let mut rig = Rig::tree(
        r#"Sequence(children: [Probe(name: "a", ticks: 2), Probe(name: "b", ticks: 1), Probe(name: "c", ticks: 2)])"#,
    );
    assert_eq!([(); 4].map(|()| rig.think()), ["+a a", "a -a +b b -b +c c", "c -c", "+a a"]);
}

#[test]
fn a_selector_stops_at_the_first_child_that_does_not_fail() {
    let mut rig = Rig::tree(
        r#"Selector(children: [Probe(name: "a", ticks: 1, fails: true), Probe(name: "b", ticks: 2), Probe(name: "c")])"#,
    );
    assert_eq!([(); 2].map(|()| rig.think()), ["+a a -a +b b", "b -b"]);
}

#[test]
fn an_empty_selector_fails_and_an_empty_sequence_succeeds() {
    assert_eq!(
        ["Selector()", "Sequence()", "None"].map(|root| Rig::tree(root).status()),
        [Status::Failed, Status::Succeeded, Status::Failed]
    );
}

#[test]
fn a_reactive_sequence_aborts_its_running_child_once_when_a_condition_fails() {
    let mut rig = Rig::tree(
        r#"Sequence(reactive: true, children: [Condition(key: Key("ok")), Selector(children: [Probe(name: "a")])])"#,
    );
    assert_eq!(
        [rig.set("ok", true).think(), rig.think(), rig.set("ok", false).think(), rig.think()],
        ["+a a", "a", "!a", ""]
    );
}

#[test]
fn in_a_reactive_sequence_the_running_child_can_change_both_ways() {
    let mut rig = Rig::tree(r#"Sequence(reactive: true, children: [Probe(name: "a", ticks: 2), Probe(name: "b")])"#);
    assert_eq!([(); 3].map(|()| rig.think()), ["+a a", "a -a +b b", "+a a !b"]);
}

#[test]
fn an_earlier_branch_that_fails_does_not_disturb_a_wait() {
    let mut rig =
        Rig::tree(r#"Selector(reactive: true, children: [Probe(name: "a", ticks: 1, fails: true), Wait(seconds: 1)])"#);
    assert_eq!((0..20).position(|_| rig.status() == Status::Succeeded), Some(10));
}

#[test]
fn a_gate_aborts_its_child_only_if_asked_to() {
    for (aborts, expected) in [("None", "a"), ("Own", "!a")] {
        let mut rig =
            Rig::tree(&format!(r#"Condition(key: Key("ok"), aborts: {aborts}, children: [Probe(name: "a")])"#));
        assert_eq!([rig.set("ok", true).think(), rig.set("ok", false).think()], ["+a a", expected]);
    }
}

#[test]
fn an_observer_aborts_the_later_branch_before_its_own_enters() {
    let mut rig = Rig::tree(
        r#"Selector(children: [Condition(key: Key("ok"), aborts: Both, children: [Probe(name: "a")]), Probe(name: "b")])"#,
    );
    assert_eq!(
        [rig.think(), rig.set("ok", true).think(), rig.set("ok", false).think()],
        ["+b b", "!b +a a", "!a +b b"]
    );
}

#[test]
fn an_observer_takes_over_when_its_test_turns_true_and_not_while_it_stays_true() {
    let mut rig = Rig::tree(
        r#"Selector(children: [Condition(key: Key("ok"), aborts: LowerPriority, children: [Probe(name: "a", ticks: 1, fails: true)]), Probe(name: "b")])"#,
    );
    assert_eq!([rig.set("ok", true).think(), rig.think(), rig.set("ok", false).think()], ["+a a -a +b b", "b", "b"]);
    assert_eq!(rig.set("ok", true).think(), "!b +a a -a +b b");
}

#[test]
fn an_observer_among_leading_conditions_waits_for_the_others() {
    let mut rig = Rig::tree(
        r#"Selector(children: [
            Sequence(children: [Condition(key: Key("x"), aborts: LowerPriority), Condition(key: Key("y"), aborts: LowerPriority), Probe(name: "a")]),
            Probe(name: "b")])"#,
    );
    assert_eq!([rig.think(), rig.set("y", true).think(), rig.set("x", true).think()], ["+b b", "b", "!b +a a"]);
}

#[test]
fn conditions_compare_as_the_manual_says() {
    let holds = |test: &str, value: Option<Value>| {
        let mut rig = Rig::tree(&format!(r#"Condition(key: Key("k"), test: {test})"#));
        value.into_iter().for_each(|value| _ = rig.set("k", value));
        rig.status() == Status::Succeeded
    };
    assert!(holds("Equal, value: 2.0", Some(Value::Int(2))) && holds("Less, value: 3", Some(2.5.into())));
    assert!(
        holds("AtLeast, value: 2", Some(2.0.into()))
            && holds("AtMost, value: 2", Some(2.0.into()))
            && !holds("Greater, value: 2", Some(2.0.into()))
    );
    assert!(holds("Equal, value: 0", None) && holds("Less, value: 1", None) && holds("Equal, value: false", None));
    assert!(holds("IsNotSet", Some(false.into())) && holds("IsSet", Some(Value::Int(0))) && !holds("IsSet", None));
    assert!(
        holds(r#"Equal, value: "a""#, Some("a".into()))
            && holds("NotEqual, value: 1", Some("1".into()))
            && !holds("Less, value: 5", Some("1".into()))
    );
    assert!(holds(r#"Greater, value: Key("other")"#, Some(1.0.into())));
    assert_eq!(Rig::tree(r#"Condition(key: Key("target_distance"), test: Less, value: 2)"#).status(), Status::Failed);
}

#[test]
fn a_bound_parameter_reads_its_key_and_otherwise_its_default() {
    for (value, ticks) in [(Value::Float(0.3), 3), (Value::Int(5), 10)] {
        let mut rig = Rig::tree(r#"Wait(seconds: Key("pause"))"#);
        rig.set("pause", value);
        assert_eq!((0..99).position(|_| rig.status() == Status::Succeeded), Some(ticks));
    }
}

#[test]
fn a_random_wait_varies_within_its_spread() {
    let mut rig = Rig::tree("Wait(seconds: 1, random: 0.5)");
    let lengths: std::collections::BTreeSet<_> =
        (0..60).map(|_| (0..99).position(|_| rig.status() == Status::Succeeded).unwrap()).collect();
    assert!(lengths.len() > 5 && lengths.iter().all(|ticks| (5..=15).contains(ticks)), "{lengths:?}");
}

#[test]
fn set_value_writes_the_type_of_its_key_and_copies_keys() {
    let tree = r#"(root: Sequence(children: [SetValue(key: Key("speed"), value: 2), SetValue(key: Key("copy"), value: Key("speed")), SetValue(key: Key("copy"), value: Key("unset"))]))"#;
    let mut rig = Rig::new(&[("a.tree.ron", tree), ("prowl.ron", r#"(keys: [(name: "speed", holds: Float)])"#)]);
    assert_eq!((rig.status(), rig.get("copy")), (Status::Failed, Some(Value::Float(2.0))));
}
