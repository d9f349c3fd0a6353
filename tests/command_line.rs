use std::fs;

use serde_json::Value;
use tempfile::tempdir;

use crate::program::{json, number, refusal, run};

const FLOOR: &str = "v -10 0 -10\nv -10 0 10\nv 10 0 10\nv 10 0 -10\nf 1 2 3 4\n";

#[test]
fn the_guard_patrols_chases_and_patrols_again_with_one_hash() {
    let folder = tempdir().unwrap();
    let run =
        |more: &[&str]| json(folder.path(), &[&["run", "--sample", "guard", "--seconds", "60"], more].concat(), 0);
    let report = run(&["--trace", "trace.jsonl"]);
    assert!(report["ticks"] == 3600 && report["agents"] == 4);
    assert!(report["hash"] == run(&["--threads", "1"])["hash"] && report["hash"] != run(&["--seed", "5"])["hash"]);

    let trace = fs::read_to_string(folder.path().join("trace.jsonl")).unwrap();
    let lines: Vec<Value> = trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let names = |agent: &str, event: &str| -> Vec<&str> {
        lines
            .iter()
            .filter(|line| line["agent"] == agent && line["event"] == event)
            .map(|line| line["name"].as_str().unwrap())
            .collect()
    };
    assert_eq!(names("Guard", "state")[..3], ["Patrol", "Chase", "Patrol"]);
    assert!(["Greet", "Sniff", "Rest"].iter().all(|name| names("Dog", "behavior").contains(name)));
    assert!(!names("Sentry", "target_lost").is_empty());
    assert!(lines.iter().all(|line| line["event"] != "path_failed" && line["event"] != "warning"));
}

#[test]
fn a_crowd_and_its_bake_are_the_same_at_any_thread_count() {
    let folder = tempdir().unwrap();
    json(folder.path(), &["new", ".", "--sample", "guard"], 0);
    let dog = |n: u32| {
        format!(
            r#"(name: "Dog {n}", position: ({}, 0, {}), tags: ["player"], brain: (logic: "dog/dog.archetype.ron")),"#,
            f64::from(n % 20) - 12.0,
            3 + n / 20
        )
    };
    let level = folder.path().join("courtyard.level.ron");
    let crowded = fs::read_to_string(&level)
        .unwrap()
        .replace("entities: [", &format!("entities: [{}", (0..160).map(dog).collect::<String>()));
    fs::write(level, crowded).unwrap();
    let results = ["1", "3"].map(|threads| {
        json(folder.path(), &["bake", ".", "--tile-size", "16", "-o", "out.navmesh", "--threads", threads], 0);
        let hash = json(folder.path(), &["run", ".", "--seconds", "1.5", "--threads", threads], 0)["hash"].clone();
        (fs::read(folder.path().join("out.navmesh")).unwrap(), hash)
    });
    assert!(results[0] == results[1]);
}

#[test]
fn a_new_project_checks_bakes_and_runs_and_is_never_overwritten() {
    let folder = tempdir().unwrap();
    json(folder.path(), &["new", "my gäme"], 0);
    assert!(refusal(folder.path(), &["new", "my gäme"], 1).contains("already holds files"));
    assert_eq!(json(folder.path(), &["bake", "my gäme"], 0)["islands"], 1);
    json(folder.path(), &["check", "my gäme", "--deny-warnings"], 0);
    assert_eq!(json(folder.path(), &["run", "my gäme/main.level.ron", "--seconds", "1"], 0)["agents"], 2);

    let level = folder.path().join("my gäme/main.level.ron");
    fs::write(&level, format!("\u{feff}{}", fs::read_to_string(&level).unwrap().replace('\n', "\r\n"))).unwrap();
    json(folder.path(), &["check", "my gäme", "--deny-warnings"], 0);
    fs::write(&level, fs::read_to_string(&level).unwrap().replace("32.0", "34.0")).unwrap();
    assert_eq!(json(folder.path(), &["check", "my gäme", "--deny-warnings"], 1)["warnings"][0]["file"], "main.navmesh");
}

#[test]
fn a_mesh_bakes_and_gives_paths_for_points_and_for_pairs() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("floor.obj"), FLOOR).unwrap();
    let z_up_centimetres = "v -1000 -1000 0\nv 1000 -1000 0\nv 1000 1000 0\nv -1000 1000 0\nf 1 2 3 4\n";
    fs::write(folder.path().join("other.obj"), z_up_centimetres).unwrap();
    let area = number(&json(folder.path(), &["bake", "floor.obj"], 0)["area"]);
    assert!((area - 19.2 * 19.2).abs() < 0.01);
    assert_eq!(
        number(&json(folder.path(), &["bake", "other.obj", "--scale", "0.01", "--z-up", "-o", "out.obj"], 0)["area"]),
        area
    );

    for mesh in ["floor.navmesh", "out.obj"] {
        let path = &json(folder.path(), &["path", mesh, "--from", "-3,0,0", "--to", "0,0,-4"], 0)["paths"][0];
        assert!(
            path["status"] == "complete"
                && number(&path["length"]) == 5.0
                && path["corners"][0] == serde_json::json!([-3.0, 0.0, 0.0])
        );
    }
    let pairs = "\u{feff}note, GX,gy,gz,sx,sy,sz\r\n\r\n\"a, b\",1,0,0,0,0,0\r\nfar,99,0,0,0,0,0\r\n,,,,,,\r\nlost,0,0,0,0,9,0\r\n";
    fs::write(folder.path().join("pairs.csv"), pairs).unwrap();
    let report = json(folder.path(), &["path", "floor.navmesh", "--pairs", "pairs.csv"], 0);
    assert_eq!(
        report["paths"].as_array().unwrap().iter().map(|path| path["status"].as_str().unwrap()).collect::<Vec<_>>(),
        ["complete", "partial", "none"]
    );
}

#[test]
fn score_takes_an_input_for_each_consideration_or_the_middle_of_its_range() {
    let folder = tempdir().unwrap();
    let behavior = "(weight: 0.5, considerations: [(input: TargetDistance(), max: 20, curve: Formula(family: Linear, falling: true)), (input: TargetConfidence())])";
    fs::write(folder.path().join("a.behavior.ron"), behavior).unwrap();
    let score = json(folder.path(), &["score", "a.behavior.ron", "--input", "5"], 0);
    assert_eq!(score["outputs"], serde_json::json!([0.75, 0.5]));
    assert!(
        (number(&score["product"]) - 0.375).abs()
            + (number(&score["compensated"]) - 0.4921875).abs()
            + (number(&score["utility"]) - 0.24609375).abs()
            < 1e-6
    );
}

#[test]
fn bad_input_gets_one_message_that_names_the_file_and_the_cause() {
    let folder = tempdir().unwrap();
    json(folder.path(), &["new", "p"], 0);
    for (name, text) in [
        ("p/wander.tree.ron", "(\n    root: Wait(seconds 1),\n)"),
        ("bad.obj", "v 0 0 0\nv 1 x 0\n"),
        ("bad.glb", "glTF and then nothing of use"),
        ("flipped.obj", &FLOOR.replace("1 2 3 4", "4 3 2 1")),
        ("floor.obj", FLOOR),
        ("bad.csv", "sx,sy,sz,gx,gy,gz\r\n\r\n0,0,0,1,oops,1\r\n"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    for (arguments, expected) in [
        ("run p", "wander.tree.ron:2:"),
        ("run nowhere", "nowhere: There is no such file"),
        ("check .", "no prowl.ron"),
        ("bake missing.obj", "missing.obj: Cannot read the file"),
        ("bake bad.obj", "bad.obj:2: Cannot read `v 1 x 0`"),
        ("bake bad.glb", "bad.glb: This is not a whole, valid glTF"),
        ("bake flipped.obj", "flipped.obj: Nothing is walkable. The floors face down"),
        ("bake floor.obj -o floor.obj", "would overwrite"),
        ("bake p -o p/main.level.ron", "would overwrite"),
        ("run p --trace p/prowl.ron", "would overwrite"),
        ("run p/wander.tree.ron", "wander.tree.ron: This is a behavior tree"),
        ("bad.glb --screenshot a.png", "bad.glb: This is not a whole"),
        ("path bad.glb --from 0,0,0 --to 1,0,1", "not a Prowl navmesh"),
        ("path floor.obj --pairs bad.csv", "bad.csv:3: In column `gy`, `oops`"),
        ("--sample guard", "These commands work without"),
    ] {
        let message = refusal(folder.path(), &arguments.split(' ').collect::<Vec<_>>(), 1);
        assert!(message.contains(expected) && message.lines().count() == 1, "prowl {arguments}: {message}");
    }
    let errors = &json(folder.path(), &["check", "p"], 1)["errors"];
    assert!(errors.as_array().unwrap().len() == 1 && errors[0]["file"] == "wander.tree.ron" && errors[0]["line"] == 2);
    assert!(
        refusal(folder.path(), &["path", "floor.obj", "--from", "0,0", "--to", "1,0,1"], 2).contains("three numbers")
    );
}

#[test]
fn it_names_its_version_and_completes_its_commands() {
    let printed = |arguments| String::from_utf8(run(std::path::Path::new("."), arguments, 0).stdout).unwrap();
    assert_eq!(printed(&["--version"]).trim(), concat!("prowl ", env!("CARGO_PKG_VERSION")));
    let script = printed(&["completions", "Bash"]);
    assert!(["attach", "--deny-warnings", "hunters"].iter().all(|word| script.contains(word)));
}
