//! `prowl run --record`, `replay`, `why` and `test`.

use std::fs;

use crate::driver::{Driver, guard_project, project_of};
use crate::program::{json, refusal, run};

#[test]
fn a_recording_replays_to_the_hash_of_its_run_after_its_project_is_gone() {
    let (project, folder) = (guard_project(), tempfile::tempdir().unwrap());
    let (here, path) = (folder.path(), project.path().to_str().unwrap());
    let plain = json(here, &["run", path, "--seconds", "12.5"], 0);
    assert_eq!(
        json(here, &["run", path, "--seconds", "12.5", "--record", "a run.recording"], 0)["hash"],
        plain["hash"]
    );
    drop(project);
    let replay = json(here, &["replay", "a run.recording"], 0);
    assert_eq!((&replay["ticks"], &replay["hash"]), (&750.into(), &plain["hash"]));

    let why = json(here, &["why", "a run.recording", "patrol -> chase", "--agent", "guard", "--at", "1"], 0);
    assert!(why["answers"][0]["answer"].as_str().unwrap().ends_with("m away and sight range is 10 m."), "{why}");
    assert!(refusal(here, &["why", "a run.recording", "Chase"], 1).contains("Guard, Sentry, Dog"));
    assert!(
        refusal(here, &["why", "a run.recording", "Chase", "--agent", "Guard", "--at", "99"], 1).contains("to 12.50 s")
    );

    let mut bytes = fs::read(here.join("a run.recording")).unwrap();
    bytes.truncate(bytes.len() * 2 / 3);
    fs::write(here.join("cut.recording"), &bytes).unwrap();
    assert!(refusal(here, &["replay", "cut.recording"], 1).starts_with("cut.recording: This recording is cut short"));
    // As a crash leaves it, with no length in its header.
    bytes[12..20].fill(0);
    fs::write(here.join("crashed.recording"), &bytes).unwrap();
    let crashed = json(here, &["replay", "crashed.recording"], 0);
    let seconds = (crashed["ticks"].as_f64().unwrap() / 60.0 - 0.001).to_string();
    assert_eq!(crashed["hash"], json(here, &["run", "--sample", "guard", "--seconds", &seconds], 0)["hash"]);
}

#[test]
fn breaking_a_samples_logic_fails_its_tests_with_a_message_a_recording_and_junit() {
    let project = guard_project();
    let (here, machine) = (project.path(), project.path().join("guard/guard.machine.ron"));
    let whole = json(here, &["test", "."], 0);
    assert!(whole["failed"] == 0 && whole["coverage"].as_f64().unwrap() >= 0.9, "{whole}");
    fs::write(&machine, fs::read_to_string(&machine).unwrap().replace("\"target_visible\"", "\"heard_noise\""))
        .unwrap();
    let output = run(here, &["test", ".", "--filter", "CHASE", "--junit", "out.xml"], 1);
    let (text, xml) = (String::from_utf8(output.stdout).unwrap(), fs::read_to_string(here.join("out.xml")).unwrap());
    assert!(text.contains("Expected that at some time from 1 s to 2 s, Guard is in Chase and `alarmed` of Guard is set. Instead, at 2 s, Guard is in Patrol."), "{text}");
    assert!(
        xml.contains(r#"<testsuites tests="3" failures="3""#) && xml.contains("<failure message=\"Expected"),
        "{xml}"
    );
    let why = json(here, &["why", "failures/scenarios/chase-seed-0.recording", "Chase"], 0);
    assert_eq!(
        (&why["tick"], &why["answers"][0]["answer"]),
        (&120.into(), &"Chase did not start: `heard_noise` is not set. Guard has no hearing.".into())
    );
}

#[test]
fn shards_share_out_the_seeds_and_nothing_to_run_is_a_failure() {
    let here = std::env::temp_dir();
    let passed = |more: &[&str]| {
        json(&here, &[&["test", "--sample", "guard", "--filter", "chase"], more].concat(), 0)["passed"]
            .as_u64()
            .unwrap()
    };
    assert_eq!([passed(&[]), passed(&["--seeds", "3..9"])], [3, 7]);
    assert_eq!(["1/3", "2/3", "3/3"].map(|shard| passed(&["--seeds", "3..9", "--shard", shard])), [3, 2, 2]);
    assert!(refusal(&here, &["test", "--sample", "guard", "--filter", "nothing"], 1).contains("No scenario"));
    for wrong in [["--shard", "0/2"], ["--shard", "3/2"], ["--seeds", "9..3"], ["--seeds", "0..99999999999"]] {
        refusal(&here, &[&["test", "--sample", "guard"], &wrong[..]].concat(), 2);
    }
}

#[test]
fn names_stay_text_in_junit() {
    let scenario =
        r#"(expect: [(rule: Never, that: [Far(who: "<A> & \"B\"\u{1}", spot: Point((9, 0, 0)), metres: 1)])])"#;
    let project =
        project_of(&[("a.level.ron", r#"(entities: [(name: "<A> & \"B\"\u{1}")])"#), ("a&b.scenario.ron", scenario)]);
    refusal(project.path(), &["test", ".", "--junit", "out.xml"], 1);
    let xml = fs::read_to_string(project.path().join("out.xml")).unwrap();
    assert!(
        xml.contains("name=\"a&amp;b, seed 0\"") && xml.contains("&lt;A&gt; &amp; &quot;B&quot;\u{fffd} is 9.0 m"),
        "{xml}"
    );
}

#[test]
fn coverage_is_unknown_while_any_logic_cannot_be_read() {
    for broken in ["a.tree.ron", "a.machine.ron", "a.behavior.ron"] {
        let scenario =
            r#"(seconds: 0.1, expect: [(rule: Always, that: [Near(who: "A", spot: Point((0, 0, 0)), metres: 1)])])"#;
        let level = r#"(entities: [(name: "A")])"#;
        let project = project_of(&[("a.level.ron", level), ("a.scenario.ron", scenario), (broken, "(root: ")]);
        let text = String::from_utf8(run(project.path(), &["test", "."], 0).stdout).unwrap();
        assert!(text.contains(&format!("cannot be read: {broken}")) && text.ends_with("coverage unknown\n"), "{text}");
        let report = json(project.path(), &["test", "."], 0);
        assert!(report["coverage"] == 0.0 && report["unreadable"][0] == broken, "{report}");

        let mut editor = Driver::open(project.path());
        editor.command("Run all scenarios").wait_until(|editor| editor.shows("Coverage"));
        assert!(editor.shows("Coverage unknown"));
    }
}
