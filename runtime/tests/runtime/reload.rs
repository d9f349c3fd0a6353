//! Logic that is edited while it runs goes on where it was.

use prowl_runtime::Input;
use prowl_runtime::logic::Ending;
use prowl_runtime::tree::NodeId;

use crate::sandbox::{Sandbox, project};

fn level(logic: &str) -> String {
    format!(r#"entities: [(name: "A", brain: (logic: "{logic}", think_interval: 0), movement: ())]"#)
}

/// Runs some files for half a second, and then gives the world others: by a reload, and by restoring it into a new one.
fn after_edit(before: &[(&str, &str)], after: &[(&str, &str)]) -> [Sandbox; 2] {
    let (mut reloaded, mut restored) =
        (Sandbox::new(&level(before[0].0), before), Sandbox::new(&level(after[0].0), after));
    reloaded.run(30);
    restored.0.restore(&reloaded.0.snapshot()).unwrap();
    reloaded.send(Input::Reload(project(&level(after[0].0), after).assets().clone()));
    [reloaded, restored]
}

/// What is logged in the two seconds after the edit, each with its tick.
fn logs_after(before: &[(&str, &str)], after: &[(&str, &str)]) -> Vec<(u64, String)> {
    let logs = |mut world: Sandbox| {
        Vec::from_iter((30..150).flat_map(|tick| world.log(1).into_iter().map(move |it| (tick, it))))
    };
    let [reloaded, restored] = after_edit(before, after).map(logs);
    assert_eq!(reloaded, restored);
    reloaded
}

fn first_log(before: &str, after: &str) -> (u64, String) {
    let (before, after) = (format!("(root: {before})"), format!("(root: {after})"));
    logs_after(&[("a.tree.ron", &before)], &[("a.tree.ron", &after)]).remove(0)
}

fn sequence(children: &str) -> String {
    format!(r#"Sequence(id: "1", children: [{children}])"#)
}

const START: &str = r#"Log(id: "2", text: "start")"#;
const WAIT: &str = r#"Wait(id: "3", seconds: 1)"#;
const END: &str = r#"Log(id: "4", text: "end")"#;

#[test]
fn a_running_node_keeps_its_timer_when_others_come_and_go() {
    let before = sequence(&format!("{START}, {WAIT}, {END}"));
    let after = sequence(&format!(r#"Log(id: "7", text: "new"), Wait(id: "8"), {WAIT}, Log(id: "9", text: "next")"#));
    assert_eq!(first_log(&before, &after), (60, "next".to_owned()));
}

#[test]
fn a_node_that_is_removed_moved_or_changed_in_kind_is_aborted_and_its_parent_goes_on() {
    let before = sequence(&format!("{START}, {WAIT}, {END}"));
    let first = |middle: &str| first_log(&before, &sequence(&format!("{START}, {middle} {END}")));
    assert_eq!(first(""), (30, "end".to_owned()));
    assert_eq!(first(r#"Log(id: "3", text: "other"),"#), (30, "other".to_owned()));
    assert_eq!(first(&format!(r#"Succeeder(id: "5", children: [{WAIT}]),"#)), (90, "end".to_owned()));
}

#[test]
fn what_is_above_and_beside_an_aborted_node_runs_on() {
    let tree = |task: &str| {
        let beside = format!(r#"Parallel(id: "6", children: [{task}, {}])"#, sequence(&format!("{WAIT}, {END}")));
        format!(r#"(root: {beside})"#)
    };
    let (before, after) = (tree(r#"Wander(id: "7")"#), tree(r#"Wait(id: "8", seconds: 9)"#));
    for mut world in after_edit(&[("a.tree.ron", &before)], &[("a.tree.ron", &after)]) {
        world.0.watch(&[world.id("A")]);
        world.run(1);
        assert_eq!(world.entity("A").nav().unwrap().destination(), None);
        assert_eq!(
            Vec::from_iter(world.0.node_changes().map(|(_, it)| (it.node, it.ending))),
            [(NodeId(8), None::<Ending>)]
        );
        assert_eq!(world.log(30), ["end"]);
    }
}

#[test]
fn a_cooldown_outlasts_an_edit_that_restarts_the_tree() {
    let cooldown = format!(r#"Cooldown(id: "5", seconds: 1, children: [{START}])"#);
    assert_eq!(first_log(&cooldown, &sequence(&cooldown)), (60, "start".to_owned()));
}

#[test]
fn a_machine_stays_in_its_state_by_name_and_starts_again_if_that_is_gone() {
    let busy = r#"(name: "Busy", tasks: [Wait(seconds: 1), Log(text: "done")])"#;
    let idle = r#"(name: "Idle", tasks: [Log(text: "idle"), Wait(seconds: 9)])"#;
    let before = format!("(states: [{busy}])");
    let first = |states: String| {
        logs_after(&[("a.machine.ron", &before)], &[("a.machine.ron", &format!("(states: [{states}])"))]).remove(0)
    };
    assert_eq!(first(format!("{idle}, {busy}")), (60, "done".to_owned()));
    assert_eq!(first(idle.to_owned()), (30, "idle".to_owned()));
}

#[test]
fn a_behavior_runs_on_when_another_is_listed_before_it() {
    let files = |list| {
        [
            ("a.archetype.ron", list),
            ("busy.behavior.ron", r#"(logic: "busy.tree.ron")"#),
            ("new.behavior.ron", "(weight: 0.5)"),
            ("busy.tree.ron", r#"(root: Sequence(children: [Wait(seconds: 1), Log(text: "done")]))"#),
        ]
    };
    let before = files(r#"(behaviors: [(behavior: "busy.behavior.ron")])"#);
    let after = files(r#"(behaviors: [(behavior: "new.behavior.ron"), (behavior: "busy.behavior.ron")])"#);
    assert_eq!(logs_after(&before, &after)[0], (60, "done".to_owned()));
}
