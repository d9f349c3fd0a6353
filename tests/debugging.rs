//! Rewinding, breakpoints, why, what-ifs, recordings and scenarios, in the editor.

use eframe::egui::{Key, Modifiers, pos2};
use prowl_core::project::{Action, Fact, Rule};
use prowl_editor::Source;
use prowl_samples::{HUNTERS, Sample};

use crate::driver::{Driver, asset, guard_project, project_of};

fn sample(sample: &Sample) -> Driver {
    Driver::on(Source::sample(sample), None)
}

/// Drags along the timeline, which is `span` seconds wide, to a time.
fn scrub(editor: &mut Driver, seconds: f32, span: f32) {
    let strip = editor.rect_of("Timeline");
    let at = |seconds: f32| pos2(strip.left() + strip.width() * seconds / span, strip.top() + 5.0);
    editor.drag(at(seconds + 2.0), at(seconds)).play_for(0.0);
}

#[test]
fn every_panel_follows_the_timeline_back_and_the_run_goes_on_the_same() {
    let mut editor = sample(&prowl_samples::GUARD);
    editor.click("Play").play_for(0.0).play_for(10.0);
    assert!(editor.shows("State Chase") && editor.shows("enters Chase"));
    scrub(&mut editor, 3.0, 30.0);
    assert!(editor.shows("3.00 s") && editor.shows("In the past") && editor.shows("Paused"));
    assert!(editor.shows("State Patrol") && !editor.shows("enters Chase"));
    editor.press(Modifiers::SHIFT, Key::F10).play_for(0.0);
    assert!(editor.shows("2.98 s"));
    editor.click("Play").play_for(0.0).play_for(2.0);
    assert!(editor.shows("In the past") && !editor.shows("What if"));
    assert!(editor.shows("State Chase"));
    editor.click("Go to the end").play_for(0.0);
    assert!(editor.shows("10.00 s"));
}

#[test]
fn a_longer_search_in_the_past_parts_from_its_ghosts() {
    let mut editor = sample(&HUNTERS);
    editor.click("Play").play_for(0.0).play_for(40.0);
    scrub(&mut editor, 24.0, 60.0);
    editor.click_containing("Track the target as hunt").fill("Search time", "30").play_for(0.0);
    assert!(editor.shows("What if, from 24.00 s. No difference so far."));
    editor.click("Play").play_for(0.0).play_for(14.0);
    assert!(editor.shows("The runs first differ at") && editor.shows("“Searching”"));
    editor.click("Drop the ghosts").play_for(0.0);
    assert!(!editor.shows("What if"));
}

#[test]
fn a_breakpoint_pauses_on_its_tick_and_why_says_what_led_there() {
    let mut editor = sample(&prowl_samples::GUARD);
    editor.right_click("Chase runs chase").click("Break on entry");
    assert!(editor.shows("“Chase” starts, in guard"));
    editor.click("Play").play_for(0.0).play_for(20.0);
    assert!(editor.shows("Guard entered “Chase”.") && editor.shows("Paused") && editor.shows("4.42 s"));
    editor.press(Modifiers::NONE, Key::F1).play_for(0.0).play_for(0.0);
    assert!(editor.shows("Chase started at 4.4 s, from Patrol: “target_visible” is set. Player is in sight"));
    scrub(&mut editor, 1.0, 30.0);
    assert!(editor.play_for(0.0).shows("m away and sight range is 10 m."));
    editor.click("Remove breakpoint").click("Play").play_for(0.0).play_for(9.0);
    assert!(editor.shows("Playing"));
}

#[test]
fn a_key_is_edited_and_watched_on_the_blackboard() {
    let mut editor = sample(&prowl_samples::GUARD);
    editor
        .click("Play")
        .play_for(0.0)
        .play_for(1.0)
        .click("alarmed is false")
        .click("Break when it changes")
        .click("True");
    editor.play_for(0.0).play_for(1.0);
    assert!(editor.shows("Guard had “alarmed” change from false to true."));
}

#[test]
fn the_table_filters_agents_and_a_symptom_and_a_profile_show() {
    let machine = r#"(states: [(name: "Up", tasks: [Wait()]), (name: "Down")], transitions: [(from: Any, to: "Up"), (from: Any, to: "Down")])"#;
    let level = r#"(entities: [(name: "Calm", movement: ()), (name: "Fickle", brain: (logic: "a.machine.ron"))])"#;
    let folder = project_of(&[("a.level.ron", level), ("a.machine.ron", machine)]);
    let mut editor = Driver::open(folder.path());
    editor.click("Play").play_for(0.0).command("Agents panel").command("Profiler panel").play_for(0.0).play_for(3.0);
    assert!(editor.shows("Fickle flaps between Down and Up") && editor.shows("Calm, 0"));
    assert!(editor.status_of("Brains").ends_with("s") && editor.shows("Wait (5 calls per second)"));
    editor.click("Filter agents").write("flaps");
    assert!(editor.shows("1 of 2 agents") && !editor.shows("Calm, 0"));
}

#[test]
fn a_recording_is_saved_and_opens_with_and_without_its_project() {
    let (project, elsewhere) = (guard_project(), tempfile::tempdir().unwrap());
    let mut editor = Driver::open(project.path());
    editor.click("Play").play_for(0.0).play_for(10.0).click("Save recording…").click("Save it").click("Stop");
    let (saved, moved) = (project.path().join("courtyard.recording"), elsewhere.path().join("a run.recording"));
    editor.drop_file(&saved).play_for(0.0).click("Go to the end").play_for(0.0);
    assert!(editor.shows("10.00 s") && editor.shows("State Chase") && editor.shows("enters Chase"));
    std::fs::copy(saved, &moved).unwrap();
    drop((editor, project));
    let mut alone = Driver::on(Source::at(&moved).unwrap(), None);
    alone.play_for(0.0).click("Go to the end").play_for(0.0);
    assert!(alone.shows("State Chase") && !alone.shows("What if"));
}

/// In a recording of the guard sample, asks why about a state on the tick before the last one.
fn ask_why_between_snapshots(editor: &mut Driver) {
    editor.click("Go to the end").play_for(0.0);
    assert!(!editor.shows("approximate"), "the last tick has a snapshot");
    editor.press(Modifiers::SHIFT, Key::F10).play_for(0.0);
    editor.click("guard machine").click_containing("Patrol runs").press(Modifiers::NONE, Key::F1).play_for(0.0);
    assert!(editor.shows("For Guard, at"));
}

#[test]
fn a_recording_from_other_rules_is_marked_approximate_between_its_snapshots() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("old.recording");
    std::fs::write(&file, include_bytes!("formats/v1-samples/guard/run.recording")).unwrap();
    let mut editor = Driver::on(Source::at(&file).unwrap(), None);
    assert!(editor.shows("Another release of Prowl made this recording"));
    ask_why_between_snapshots(&mut editor);
    assert!(editor.shows("This answer is approximate"));
    assert_eq!(editor.count_of("approximate"), 2, "in the timeline and in the Why panel");
}

#[test]
fn a_recording_from_the_present_rules_is_never_marked_approximate() {
    let project = guard_project();
    let mut editor = Driver::open(project.path());
    editor.click("Play").play_for(0.0).play_for(3.5).click("Save recording…").click("Save it").click("Stop");
    editor.drop_file(&project.path().join("courtyard.recording")).play_for(0.0);
    assert!(!editor.shows("Another release"));
    ask_why_between_snapshots(&mut editor);
    assert!(!editor.shows("approximate"));
}

#[test]
fn a_played_run_is_saved_as_a_scenario_that_passes() {
    let mut editor = sample(&prowl_samples::GUARD);
    editor.click("Play").play_for(0.0).play_for(1.0).hold(Key::A, 2.0).play_for(6.0);
    editor.click("Save this run as a scenario…").enter("played").click("Stop").click("Run it").play_for(0.0);
    let scenario = editor.assets().scenario(&asset("played.scenario.ron")).unwrap();
    assert!(
        scenario.happenings.iter().any(|it| matches!(it.action, Action::Drive { .. })) && !scenario.expect.is_empty()
    );
    assert!(editor.shows("Passed, 1 seed"));
}

#[test]
fn a_scenario_is_written_in_its_editor_fails_opens_at_that_tick_and_tints_the_trees() {
    let mut editor = sample(&prowl_samples::GUARD);
    editor.command("New scenario…").enter("quiet").click("Add expectation").pick("Rule", "Never");
    let scenario = editor.assets().scenario(&asset("quiet.scenario.ron")).unwrap();
    assert_eq!(
        (scenario.expect[0].rule, &scenario.expect[0].that[..]),
        (Rule::Never, &[Fact::State { who: "Guard".to_owned(), name: "Chase".to_owned() }][..])
    );
    editor.reveal("Run it").click("Run it").play_for(0.0);
    assert!(editor.shows("Failed, 1 of 1 seed"));
    editor.click("chase tree");
    assert!(editor.status_of("Wait 2 s").contains("Never ran"));
    editor
        .command("Scenarios panel")
        .click_containing("Expected that at no time, Guard is in Chase.")
        .play_for(0.0)
        .play_for(0.0);
    assert!(editor.shows("4.42 s") && editor.shows("State Chase") && editor.shows("Paused"));
}

#[test]
fn the_project_in_a_recording_is_saved_with_its_mesh() {
    let project = project_of(&[
        ("prowl.ron", "()"),
        ("floor.obj", "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n"),
        (
            "l.level.ron",
            r#"(geometry: [(name: "Floor", shape: Mesh("floor.obj"))], entities: [(name: "A", movement: ())])"#,
        ),
    ]);
    let elsewhere = tempfile::tempdir().unwrap();
    let (file, copy) = (elsewhere.path().join("run.recording"), elsewhere.path().join("copy"));
    crate::program::json(project.path(), &["run", ".", "--seconds", "1", "--record", file.to_str().unwrap()], 0);
    drop(project);
    Driver::on(Source::at(&file).unwrap(), None).play_for(0.0).command("save as").enter(copy.to_str().unwrap());
    assert!(crate::program::number(&crate::program::json(&copy, &["bake", "."], 0)["area"]) > 250.0);
}

#[test]
fn the_palette_sets_the_pace_freezes_brains_and_breaks_on_a_key_that_is_not_yet_set() {
    let mut editor = sample(&prowl_samples::GUARD);
    editor.command("break when a key").enter("target_position").click("Play").play_for(0.0).play_for(20.0);
    assert!(editor.shows("Paused") && !editor.shows("20.00 s"));

    let mut editor = sample(&prowl_samples::GUARD);
    editor.command("play faster").click("Play").play_for(0.0).command("freeze all thinking").play_for(5.0);
    assert!(editor.shows("10.00 s") && !editor.shows("enters Chase"));
}
