//! `prowl path` in levels, and with files of pairs.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use crate::driver::project_of;
use crate::program::{json, number, refusal};

const ACROSS: [&str; 4] = ["--from", "-8,0,0", "--to", "8,0,0"];
const SHUT_DOOR: &str = r#"obstacles: [(name: "Door", volume: (shape: Box(1, 3, 6), position: (0, 1, 0)))]"#;

/// A floor 24 m square, cut in two by a wall with a doorway 2 m wide. The level has these further fields.
fn yard(fields: &str) -> TempDir {
    let level = format!(
        r#"(geometry: [(name: "Floor", shape: Box(24, 1, 24), position: (0, -0.5, 0)),
            (name: "North", shape: Box(1, 3, 11), position: (0, 1.5, -6.5)),
            (name: "South", shape: Box(1, 3, 11), position: (0, 1.5, 6.5))], {fields})"#
    );
    project_of(&[("yard.level.ron", &level)])
}

fn path_across(folder: &TempDir, words: &[&str]) -> Value {
    json(folder.path(), &[&["path"], words, &ACROSS].concat(), 0)["paths"][0].clone()
}

#[test]
fn a_levels_enabled_obstacles_block_a_path_and_its_navmesh_file_knows_of_none() {
    let shut = yard(SHUT_DOOR);
    assert_eq!(path_across(&shut, &["."])["status"], "partial");
    json(shut.path(), &["bake", "."], 0);
    assert_eq!(path_across(&shut, &["yard.level.ron"])["status"], "partial");
    assert_eq!(path_across(&shut, &["yard.navmesh"])["status"], "complete");
    let open = yard(&SHUT_DOOR.replace("name:", "enabled: false, name:"));
    assert_eq!(path_across(&open, &["."])["status"], "complete");
}

#[test]
fn a_path_takes_only_the_links_that_are_enabled_and_that_the_levels_filter_allows() {
    let path = |enabled: bool, forbidden: &str| {
        let link = format!(r#"(name: "Vault", kind: Jump, start: (-2, 0, 5), end: (2, 0, 5), enabled: {enabled})"#);
        path_across(&yard(&format!("{SHUT_DOOR}, links: [{link}], filter: (forbidden_links: [{forbidden}])")), &["."])
    };
    assert_eq!(path(true, "")["links"][0]["kind"], "jump");
    assert!(path(false, "")["status"] == "partial" && path(true, "Jump")["status"] == "partial");
}

#[test]
fn a_levels_area_rules_count_unless_a_flag_overrides_them() {
    let folder = yard(
        r#"areas: [(area: "mud", volume: (shape: Box(2, 1, 8), position: (-5, 0, 0)))], filter: (areas: {"mud": Forbidden})"#,
    );
    assert!(number(&path_across(&folder, &["."])["length"]) > 19.0);
    assert_eq!(number(&path_across(&folder, &[".", "--cost", "mud=1"])["length"]), 16.0);
}

#[test]
fn a_profile_picks_its_own_navmesh_and_must_exist() {
    let folder = yard(r#"profiles: [(name: "Ogre", bake: (agent_radius: 1.5))]"#);
    assert_eq!(path_across(&folder, &["."])["status"], "complete");
    assert_eq!(path_across(&folder, &[".", "--profile", "Ogre"])["status"], "partial");
    let refused =
        |input, status| refusal(folder.path(), &[&["path", input, "--profile", "Orge"][..], &ACROSS].concat(), status);
    assert!(refused(".", 1).contains("There is no profile `Orge`. The level has `Ogre`."));
    assert!(refused("yard.navmesh", 2).contains("--profile is for levels"));
}

#[test]
fn a_path_needs_geometry_but_not_sound_logic() {
    let folder = yard(r#"entities: [(name: "A", brain: (logic: "missing.tree.ron"))]"#);
    assert_eq!(path_across(&folder, &["."])["status"], "complete");
    assert_ne!(path_across(&folder, &["--sample", "guard"])["status"], "none");
    fs::write(folder.path().join("yard.level.ron"), "()").unwrap();
    assert!(refusal(folder.path(), &[&["path", "."][..], &ACROSS].concat(), 1).contains("has no geometry"));
}

const WITH_PAIRS: [&str; 4] = ["path", "floor.obj", "--pairs", "pairs.csv"];

/// In the text, `|` stands for a tab.
fn pairs(text: &str) -> TempDir {
    let floor = "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n";
    project_of(&[("floor.obj", floor), ("pairs.csv", &text.replace('|', "\t"))])
}

#[test]
fn the_header_shows_the_separator_and_semicolons_or_tabs_allow_decimal_commas() {
    for text in [
        "sx,sy,sz,gx,gy,gz\n-1.125,0,0,2.5,0,0",
        "sx,sy,sz,gx,gy,gz\n\"-1,125\",0,0,\"2,5\",0,0",
        "sx;sy;sz;gx;gy;gz\n-1.125;0;0;2.5;0;0",
        "sx;sy;sz;gx;gy;gz\n-1,125;0;0;2,500;0;0",
        "sx|sy|sz|gx|gy|gz\n-1.125|0|0|2.500|0|0",
        "sx|sy|sz|gx|gy|gz\n−1,125|0|0|2,5|0|0",
        "name, if, any;sx;sy;sz;gx;gy;gz\r\na, b;-1,125;0;0;2,5;0;0\r\n",
        "Routes, north; draft\n\n\"sx\";\"sy\";\"sz\";\"gx\";\"gy\";\"gz\"\n\"-1,125\";0;0;2,5;0;0",
    ] {
        let report = json(pairs(text).path(), &WITH_PAIRS, 0);
        assert_eq!(report["paths"][0]["corners"], serde_json::json!([[-1.125, 0.0, 0.0], [2.5, 0.0, 0.0]]), "{text}");
    }
}

#[test]
fn pairs_that_could_be_read_in_two_ways_are_refused_with_the_line_and_the_cause() {
    for (text, expected) in [
        ("sx|sy|sz|gx|gy|gz\n0|0|0|1|0|0\n1,234|0|0|1|0|0", ":3: In column `sx`, `1,234` could mean 1.234 or 1234."),
        ("sx;sy;sz;gx;gy;gz\r0,5;0;0;1;0;0\r0;0;0;1.234;0;0", ":3: In column `gx`, `1.234` could mean"),
        ("sx;sy;sz;gx;gy;gz\n0.5;0;0;1,234;0;0", ":2: In column `gx`, `1,234` could mean"),
        (
            "sx;sy;sz;gx;gy;gz\n1.234,5;0;0;1;0;0",
            ":2: In column `sx`, `1.234,5` is not a finite number. Write it without",
        ),
        ("sx,sy,sz,gx,gy,gz\n\"1,500\",0,0,1,0,0", ":2: In column `sx`, `1,500` could mean"),
        ("sx,sy,sz,gx,gy,gz\n1,,0,1,0,0", ":2: In column `sy`, the cell is empty."),
        ("name,sx,sy,sz,gx,gy,gz\na,1,0,0,2,0,0\nTotal,1,0,0,2,0,0", ":3: This row looks like a row of totals."),
        ("sx,sy,sz,gx,gy,gz\n1,5,0,0,1,0,0", ":2: This row has more cells than the header."),
        ("sx;sy;sz;gx;gy;gz\n1,0,0,1,0,0", ":2: This row has only one cell."),
        ("0,0,0,1,0,0\nsx,sy,sz,gx,gy,gz\n0,0,0,1,0,0", ":1: This row of numbers is above the header."),
        ("\nsx;sy;sz;gx;gz\n0;0;0;1;0", ":2: There is no column `gy`."),
    ] {
        let message = refusal(pairs(text).path(), &WITH_PAIRS, 1);
        assert!(message.starts_with(&format!("pairs.csv{expected}")), "{text}: {message}");
    }
}
