//! Subtrees, scripts, a game's own nodes and the checker, in the editor and on the command line.

use std::fs;

use eframe::egui::{Key, Modifiers};
use prowl_runtime::logic::{Arg, Registry, Role};
use tempfile::TempDir;

use crate::driver::{Driver, asset};
use crate::program::{json, number, refusal};

/// A project with these files, and an agent named Ann with these fields.
fn project(agent: &str, files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let level = format!(
        r#"(geometry: [(name: "Floor", shape: Box(30, 1, 30), position: (0, -0.5, 0))], entities: [(name: "Ann", {agent}),
        (name: "Bob", position: (0, 0, -5), tags: ["player"])])"#
    );
    for (name, text) in [("prowl.ron", "()"), ("yard.level.ron", &level)].iter().chain(files) {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

const RUNS_MAIN: &str = r#"brain: (logic: "main.tree.ron"), movement: ()"#;

#[test]
fn every_kind_of_node_can_be_added_and_shows_its_fields() {
    let folder = project(RUNS_MAIN, &[("main.tree.ron", "(root: Parallel())")]);
    let mut editor = Driver::open(folder.path());
    for kind in Registry::standard().declarations().filter(|kind| kind.role != Role::Input) {
        editor.click("Parallel, needs all").click("Add node").enter(&kind.title());
        assert_eq!(
            editor.assets().tree(&asset("main.tree.ron")).unwrap().root.as_ref().unwrap().children[0].call.kind,
            kind.name
        );
        assert!(editor.shows(&kind.description), "{}", kind.name);
        editor.press(Modifiers::COMMAND, Key::Z);
    }
}

#[test]
fn a_subtree_is_picked_mapped_lit_and_followed_through_a_rename() {
    let pause = r#"(root: Wait(seconds: Key("time")))"#;
    let folder = project(
        RUNS_MAIN,
        &[
            ("main.tree.ron", "()"),
            ("pause.tree.ron", pause),
            ("prowl.ron", r#"(keys: [(name: "time", holds: Float)])"#),
        ],
    );
    let mut editor = Driver::open(folder.path());
    editor.click("main tree").click("Add node").enter("Subtree").pick("Tree", "pause").pick("Map a key", "time");
    editor.click("Bind time").fill("    time", "2.5");
    assert!(editor.shows("Run pause, with time = 2.5") && editor.shows("Problems tab"));
    editor.click("Play").play_for(1.0);
    assert!(editor.status_of("Run pause, with time = 2.5").contains("Running"));
    assert!(editor.click("pause tree").status_of("Wait time").contains("Running"));

    editor
        .click("Stop")
        .right_click("pause tree")
        .click_containing("Rename")
        .press(Modifiers::COMMAND, Key::A)
        .enter("rest");
    let call = &editor.assets().tree(&asset("main.tree.ron")).unwrap().root.as_ref().unwrap().call;
    assert_eq!(call.args["tree"], Arg::from("rest.tree.ron"));
}

#[test]
fn a_script_is_written_attached_mended_while_playing_and_saved() {
    let folder = project(RUNS_MAIN, &[("main.tree.ron", "()")]);
    let mut editor = Driver::open(folder.path());
    editor.pick("New asset", "New script…").enter("ann").write_script("let word = \"one\";\nfn speak( {");
    assert!(editor.shows("Line 2: "));
    editor.write_script("let word = \"one\";\nfn speak() {\n    print(word);\n}");
    editor.click("main tree").click("Add node").enter("Script Task").pick("Function", "speak in ann");
    assert!(editor.shows("Ann has no script"));
    editor.click("Ann").pick("Script", "ann script").fill("    word", "two").click("Play").play_for(0.2);
    assert!(editor.click("ann script").shows("Line 3: There is no variable “word”"));

    let mended = "let word = \"one\";\nfn speak() {\n    print(this.word); // Kept.\n}";
    assert!(!editor.write_script(mended).play_for(0.2).shows("Line 3"));
    assert!(editor.shows("logs: two"));
    editor
        .press(Modifiers::COMMAND, Key::S)
        .write_script(&mended.replace("Kept", "Still kept"))
        .press(Modifiers::COMMAND, Key::S);
    assert!(fs::read_to_string(folder.path().join("ann.rhai")).unwrap().contains("// Still kept."));
}

#[test]
fn a_designer_declares_a_game_node_and_a_state_runs_its_stand_in() {
    let machine = r#"(states: [(name: "Work"), (name: "Rest")], transitions: [(from: States(["Work"]), to: "Rest", body: Succeeded)])"#;
    let folder = project(r#"brain: (logic: "main.machine.ron")"#, &[("main.machine.ron", machine)]);
    let mut editor = Driver::open(folder.path());
    editor.pick("New asset", "New list of game nodes…").enter("game").click("Add kind").fill("Name", "DigHole");
    editor.pick("Stand-in", "Runs for a time").fill("Seconds", "2").click("Add parameter").fill("Parameter", "depth");
    editor.click("main machine").click("Work does nothing").click("Add task").enter("Dig Hole").fill("Depth", "3");
    assert!(editor.shows("Work Dig Hole, depth 3"));
    assert!(!editor.click("Play").play_for(1.5).shows("enters Rest") && editor.play_for(1.0).shows("enters Rest"));
    editor.press(Modifiers::COMMAND, Key::S);
    json(folder.path(), &["check", ".", "--deny-warnings"], 0);
}

#[test]
fn a_click_on_a_warning_goes_to_its_node_where_it_can_be_silenced() {
    let folder = project(RUNS_MAIN, &[("main.tree.ron", "(root: Selector(children: [Wait(), Flee()]))")]);
    let mut editor = Driver::open(folder.path());
    assert!(editor.click_containing("This branch can never run").shows("Moves away from an entity"));
    assert!(!editor.click("No warnings").shows("This branch can never run"));
}

#[test]
fn a_tree_at_the_nesting_limit_runs_and_opens_and_a_deeper_one_is_refused() {
    let kinds = ["Sequence", "Inverter", "Parallel", "KeepFocus", "Uninterruptible", "RandomSelector"];
    let nested = |depth: usize| {
        let opening: String = kinds.iter().cycle().take(depth - 2).map(|kind| format!("{kind}(children: [")).collect();
        format!("(root: Selector(children: [{opening}Wait(seconds: 0.2){})", "])".repeat(depth - 1))
    };
    let folder = project(RUNS_MAIN, &[("main.tree.ron", &nested(256))]);
    assert_eq!(json(folder.path(), &["run", ".", "--seconds", "1"], 0)["ticks"], 60);
    let mut editor = Driver::open(folder.path());
    editor.click("Play").play_for(0.1).click("Selector").fill("Note", "Deep.").press(Modifiers::COMMAND, Key::S);
    assert!(
        editor.status_of("Inverter").contains("Running")
            && fs::read_to_string(folder.path().join("main.tree.ron")).unwrap().contains("Deep.")
    );
    json(folder.path(), &["check", "."], 0);

    fs::write(folder.path().join("main.tree.ron"), nested(257)).unwrap();
    assert!(refusal(folder.path(), &["run", "."], 1).contains("deeper than 256"));
}

#[test]
fn the_command_line_the_preview_and_a_running_agent_give_one_score() {
    // Bob is 5 m away, which is the middle of both ranges.
    let consideration = "(input: TargetDistance(), max: 10, curve: Points([(x: 0, y: 0.72), (x: 1, y: 0)]))";
    let behavior = format!("(considerations: [{consideration}, {consideration}])");
    let files = [
        ("near.behavior.ron", behavior.as_str()),
        ("main.archetype.ron", r#"(behaviors: [(behavior: "near.behavior.ron")])"#),
    ];
    let folder = project(r#"brain: (logic: "main.archetype.ron"), sight: ()"#, &files);
    let score = json(folder.path(), &["score", "near.behavior.ron"], 0);
    assert_eq!(format!("{:.4} {:.3}", number(&score["product"]), number(&score["utility"])), "0.1296 0.186");

    let mut editor = Driver::open(folder.path());
    assert!(editor.click("near behavior").shows("Utility 0.186"));
    assert!(
        editor.click("Play").play_for(0.5).click("near behavior").shows("Live: Ann") && editor.shows("Utility 0.186")
    );
    assert_eq!(editor.status_of("near for Bob"), "0.19");
}

#[test]
fn no_sample_has_any_finding_and_the_gatekeeper_lets_the_courier_in() {
    let folder = tempfile::tempdir().unwrap();
    for sample in prowl_samples::ALL {
        json(folder.path(), &["check", "--sample", sample.name, "--deny-warnings"], 0);
    }
    json(folder.path(), &["run", "--sample", "gatehouse", "--trace", "trace.jsonl"], 0);
    let trace = fs::read_to_string(folder.path().join("trace.jsonl")).unwrap();
    assert!(
        trace.contains("Courier rings: visit 2")
            && trace.matches("Delivered").count() >= 2
            && !trace.contains("script_error")
    );
}
