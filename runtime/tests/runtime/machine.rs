use prowl_runtime::logic::{Signal, Value};

use crate::probe::Rig;

const ENDLESS: (&str, &str) = ("endless.tree.ron", r#"(root: Probe(name: "e"))"#);
const BRIEF: (&str, &str) = ("brief.tree.ron", r#"(root: Probe(name: "b", ticks: 3))"#);

fn plain(transitions: &str) -> Rig {
    Rig::new(&[(
        "m.machine.ron",
        &format!(r#"(states: [(name: "A"), (name: "B"), (name: "C")], transitions: [{transitions}])"#),
    )])
}

#[test]
fn a_change_aborts_the_old_body_before_the_new_enters() {
    let machine = r#"(states: [(name: "A", body: "endless.tree.ron", on_exit: {"left": true}), (name: "B", body: "brief.tree.ron", on_enter: {"came": 3})],
        transitions: [(from: States(["A"]), to: "B", when: [(key: "go")])])"#;
    let mut rig = Rig::new(&[("m.machine.ron", machine), ENDLESS, BRIEF]);
    assert_eq!([rig.think(), rig.set("go", true).think()], ["+e e", "!e +b b"]);
    assert_eq!(
        rig.signals(),
        [Signal::StateExited("A".into()), Signal::StateEntered("B".into()), Signal::StateUpdated("B".into())]
    );
    assert_eq!(["state", "left", "came"].map(|key| rig.get(key).unwrap()), ["B".into(), true.into(), Value::Int(3)]);
}

#[test]
fn the_first_transition_that_holds_fires_and_only_one_a_think() {
    let mut rig = plain(r#"(from: States(["A", "C"]), to: "B"), (from: States(["A", "B"]), to: "C")"#);
    assert_eq!([(); 3].map(|()| rig.after(1)), ["B", "C", "B"]);
}

#[test]
fn a_transition_waits_for_its_minimum_time() {
    let mut rig = plain(r#"(from: States(["A"]), to: "B", min_time: 0.5)"#);
    assert_eq!([rig.after(5), rig.after(1)], ["A", "B"]);
}

#[test]
fn an_event_that_nobody_waited_for_is_forgotten() {
    let mut rig = plain(r#"(from: States(["A"]), to: "B", event: "ring", when: [(key: "home_now")])"#);
    assert_eq!(
        [rig.fire("ring").after(1), rig.set("home_now", true).after(3), rig.fire("ring").after(1)],
        ["A", "A", "B"]
    );
}

#[test]
fn any_state_never_enters_the_active_state_again() {
    let mut rig = plain(r#"(from: Any, to: "C", event: "hit")"#);
    assert_eq!(rig.fire("hit").after(1), "C");
    rig.fire("hit").after(1);
    assert_eq!(rig.signals(), [Signal::StateUpdated("C".into())]);
}

#[test]
fn phases_that_fire_only_once_do_not_alternate() {
    let phase = |to: &str, below: u32| {
        format!(r#"(from: Any, to: "{to}", once: true, when: [(key: "health", test: Less, value: {below})])"#)
    };
    let mut rig = plain(&format!("{}, {}", phase("C", 33), phase("B", 66)));
    assert_eq!(
        [
            rig.set("health", 90.0).after(2),
            rig.set("health", 50.0).after(2),
            rig.set("health", 10.0).after(1),
            rig.after(1)
        ],
        ["A", "B", "C", "C"]
    );
}

#[test]
fn a_body_result_belongs_to_its_own_state_and_holds_until_it_is_left() {
    let machine = r#"(states: [(name: "A", body: "now.tree.ron"), (name: "B", body: "brief.tree.ron", result_key: "result")],
        transitions: [(from: States(["A"]), to: "B", event: "go"), (from: States(["B"]), to: "A", body: Failed),
                      (from: States(["B"]), to: "A", body: Succeeded, when: [(key: "hold", test: IsNotSet)])])"#;
    let mut rig = Rig::new(&[("m.machine.ron", machine), ("now.tree.ron", "(root: Sequence())"), BRIEF]);
    rig.after(1);
    assert_eq!([rig.fire("go").after(1), rig.after(1)], ["B", "B"]);
    assert_eq!(rig.get("result"), Some(Value::Int(0)));
    assert_eq!((rig.set("hold", true).after(2), rig.get("result")), ("B".to_owned(), Some(Value::Int(1))));
    assert_eq!(rig.set("hold", false).think(), "!b", "the tree had started again, and its last result still counted");
}

#[test]
fn nested_machines_change_outermost_first_and_leave_innermost_first() {
    let outer = r#"(states: [(name: "In", body: "inner.machine.ron"), (name: "Out")],
        transitions: [(from: States(["In"]), to: "Out", event: "leave"), (from: States(["Out"]), to: "In", event: "next")])"#;
    let inner = r#"(states: [(name: "X"), (name: "Y", body: "endless.tree.ron")], transitions: [(from: States(["X"]), to: "Y", event: "next")])"#;
    let mut rig = Rig::new(&[("outer.machine.ron", outer), ("inner.machine.ron", inner), ENDLESS]);
    assert_eq!([rig.after(1), rig.fire("next").after(1)], ["In › X", "In › Y"]);
    assert_eq!(rig.fire("leave").think(), "!e");
    assert_eq!(
        rig.signals()[..3],
        [Signal::StateExited("Y".into()), Signal::StateExited("In".into()), Signal::StateEntered("Out".into())]
    );
    assert_eq!(rig.fire("next").after(1), "In › X", "it starts afresh, and the outer change was this think's one");
}
