//! Each finding of the checker about logic and levels, with what sets it off.

use std::sync::Arc;

use prowl_core::project::{Asset, Level};
use prowl_runtime::Project;
use prowl_runtime::logic::Severity::{self, Error, Warning};
use prowl_runtime::logic::{AssetPath, Registry};
use prowl_runtime::project::{Assets, Entity, Storage};

use crate::sandbox::project;

type Files<'a> = &'a [(&'a str, &'a str)];

pub fn findings(level: &str, files: Files) -> Vec<(Severity, String)> {
    let (project, path) = (project(level, files), AssetPath::new("a.level.ron"));
    let on_stage = project.load_stage(&path).map(|(stage, _)| project.assets().check_on_stage(&path, &stage));
    project
        .findings()
        .iter()
        .chain(&on_stage.unwrap_or_default())
        .map(|finding| (finding.severity, finding.to_string()))
        .collect()
}

#[track_caller]
pub fn finds(severity: Severity, words: &str, level: &str, files: Files) {
    let found = findings(level, files);
    assert!(
        matches!(&found[..], [(only, text)] if *only == severity && text.contains(words)),
        "not just `{words}`: {found:#?}"
    );
}

#[test]
fn faults_in_trees() {
    let other = (
        "b.tree.ron",
        r#"(root: Condition(key: Key("has_target"), aborts: LowerPriority, children: [Wait(seconds: Key("time"))]))"#,
    );
    let calls = |keys: &str| format!(r#"Selector(children: [Subtree(tree: "b.tree.ron", keys: {{{keys}}}), Wait()])"#);
    for (severity, words, root) in [
        (Error, "`b` does not use the key `tiem`", calls(r#""time": 1.0, "tiem": 1.0"#)),
        (
            Error,
            "a.tree.ron: Wait needs a key of type Float, but `time` is mapped to something of type Vec3",
            calls(r#""time": Key("home")"#),
        ),
        (Error, "must be mapped to a key or a value", calls(r#""time": Soon"#)),
        (Error, "`time` is mapped to nothing", calls(r#""time": Key("")"#)),
        (Error, "`has_target` is of type Bool, but", calls(r#""time": 1.0, "has_target": "yes""#)),
        (
            Error,
            "a.tree.ron: This Condition cannot abort later branches",
            r#"Subtree(tree: "b.tree.ron", keys: {"time": 1.0})"#.into(),
        ),
        (
            Warning,
            "Subtree reads the key `tiem`, which nothing writes. Did you mean `time`?",
            calls(r#""time": Key("tiem")"#),
        ),
    ] {
        finds(severity, words, "", &[("a.tree.ron", &format!("(root: {root})")), other]);
    }
    for (severity, words, root) in [
        (Error, "The project has no `c.tree.ron`", r#"Subtree(tree: "c.tree.ron")"#),
        (Error, "cycle: a.tree.ron → a.tree.ron", r#"Subtree(tree: "a.tree.ron")"#),
        (
            Error,
            "`x` is written as Int",
            r#"Sequence(children: [SetValue(key: Key("x"), value: 3), Wait(seconds: Key("x"))])"#,
        ),
        (Error, "Inverter needs a child", "Inverter()"),
        (Error, "Wait has no key", r#"Wait(seconds: Key(""))"#),
        (Error, "Keep Focus needs a child", "KeepFocus()"),
        (Error, "Repeat takes one child, but has 2", "Repeat(children: [Stop(), Stop()])"),
        (Error, "“Times” must be a whole number", "Repeat(times: 1.5, children: [Stop()])"),
        (Error, "“Event” is empty", "FireEvent()"),
        (Error, "“Text” must be text in quotes", "Log(text: 3)"),
        (Error, "“Odds” is -1", "RandomSelector(children: [Stop(odds: -1)])"),
        (Error, "Path Exists is set to abort its child, but has none", "PathExists(aborts: Own)"),
        (Error, "cannot abort later branches", "RandomSelector(children: [PathExists(aborts: LowerPriority)])"),
        (Error, "that has one after it", "Selector(children: [PathExists(), PathExists(aborts: LowerPriority)])"),
        (Error, "input range 1 to 1 is empty", "UtilitySelector(children: [Stop(considerations: [(min: 1)])])"),
        (Error, "no kind of node named `game.Fly`", "r#game.Fly()"),
        (Warning, "Log reads the key `hom`, which nothing writes. Did you mean `home`?", r#"Log(text: "at {hom}")"#),
        (
            Warning,
            "never run, because the one before it never fails",
            "Selector(children: [Succeeder(children: [Stop()]), Stop(), Stop()])",
        ),
        (
            Warning,
            "never run, because the one before it never fails",
            "Selector(children: [Sequence(children: [Wait()]), Stop()])",
        ),
        (Warning, "never run, because the one before it never succeeds", "Sequence(children: [Patrol(), Stop()])"),
        (
            Warning,
            "never run, because the one before it never succeeds",
            "Sequence(children: [Repeat(children: [Stop()]), Stop()])",
        ),
        (Warning, "can never be picked", "RandomSelector(children: [Stop(odds: 0)])"),
    ] {
        finds(severity, words, "", &[("a.tree.ron", &format!("(root: {root})"))]);
    }
    finds(
        Error,
        "the limit is 1000",
        "",
        &[("a.tree.ron", &format!("(root: Parallel(children: [{}]))", "Stop(),".repeat(1001)))],
    );
    let ring = [
        ("a.tree.ron", r#"(root: Subtree(tree: "b.tree.ron"))"#),
        ("b.tree.ron", r#"(root: Subtree(tree: "a.tree.ron"))"#),
    ];
    finds(Error, "a.tree.ron → b.tree.ron → a.tree.ron", "", &ring);
}

#[test]
fn faults_in_machines() {
    let machine = |transitions: &str| {
        format!(
            r#"(states: [(name: "A", on_enter: {{"health": 9}}), (name: "B"), (name: "C")], transitions: [{transitions}])"#
        )
    };
    let below = |from: &str, to: &str, limit: u32, more: &str| {
        format!(r#"(from: {from}, to: "{to}", when: [(key: "health", test: Less, value: {limit})], {more}),"#)
    };
    let (a, any) = (r#"States(["A"])"#, "Any");
    for (words, transitions) in [
        ("only a tree or tasks can", below(a, "B", 5, "body: Failed") + below(a, "C", 5, "").as_str()),
        ("`C` cannot be reached", below(a, "B", 5, "")),
        (
            "never fires, because A → B always fires first",
            below(a, "B", 66, "") + below(a, "C", 33, "min_time: 2").as_str(),
        ),
        ("`C` and `B` alternate", below(any, "C", 33, "") + below(any, "B", 66, "").as_str()),
        (
            "waits for the event `hit`, which nothing fires",
            below(a, "B", 5, r#"event: "hit""#) + below(a, "C", 5, "").as_str(),
        ),
    ] {
        finds(Warning, words, "", &[("a.machine.ron", &machine(&transitions))]);
    }
    for sound in [
        below(a, "C", 33, "") + below(a, "B", 66, "").as_str(),
        below(any, "C", 33, "once: true") + below(any, "B", 66, "once: true").as_str(),
    ] {
        assert_eq!(findings("", &[("a.machine.ron", &machine(&sound))]), []);
    }
    finds(
        Error,
        "a.machine.ron: There is no kind of node named `Wiat`",
        "",
        &[("a.machine.ron", r#"(states: [(name: "A", tasks: [Wiat()])])"#)],
    );
    finds(
        Error,
        "both a body and tasks",
        "",
        &[
            ("a.machine.ron", r#"(states: [(name: "A", body: "a.tree.ron", tasks: [Stop()])])"#),
            ("a.tree.ron", "(root: Stop())"),
        ],
    );
}

#[test]
fn faults_in_states_and_transitions() {
    for (words, fields) in [
        ("leads from no state", r#"states: [(name: "A")], transitions: [(from: States([]), to: "A")]"#),
        ("This state has no name", r#"states: [(name: "")]"#),
        ("`has_target` is of type Bool, but", r#"states: [(name: "A", on_enter: {"has_target": "yes"})]"#),
    ] {
        finds(Error, words, "", &[("a.machine.ron", &format!("({fields})"))]);
    }
    let machine =
        [("a.machine.ron", r#"(states: [(name: "A")])"#), ("a.tree.ron", r#"(root: Subtree(tree: "a.machine.ron"))"#)];
    finds(Error, "`a.machine.ron` is the wrong kind of asset here", "", &machine);
}

#[test]
fn faults_in_declared_keys() {
    for (words, key) in [
        ("`home` is a built-in key", r#"(name: "home", holds: Vec3)"#),
        ("The default does not fit", r#"(name: "ammo", holds: Int, default: "full")"#),
    ] {
        finds(Error, words, "", &[("prowl.ron", &format!("(keys: [{key}])"))]);
    }
}

#[test]
fn faults_in_curves() {
    for (words, points) in
        [("lies outside 0 to 1", "(x: 0, y: 0), (x: 1, y: 2)"), ("out of order", "(x: 1, y: 1), (x: 0, y: 0.5)")]
    {
        finds(Error, words, "", &[("a.behavior.ron", &format!("(considerations: [(curve: Points([{points}]))])"))]);
    }
}

#[test]
fn faults_in_behaviors() {
    let listed = r#"(behaviors: [(behavior: "a.behavior.ron"), (behavior: "b.behavior.ron")])"#;
    let pair = |a, b| [("a.archetype.ron", listed), ("a.behavior.ron", a), ("b.behavior.ron", b)];
    finds(
        Warning,
        "b can never win, because a always beats it",
        "",
        &pair("(category: Combat, weight: 0.1)", "(considerations: [()])"),
    );
    finds(Warning, "b can never win", "", &pair("()", "()"));
    assert_eq!(findings("", &pair("(category: Combat, cooldown: 1)", "()")), []);
    finds(Warning, "always vetoed", "", &[("a.behavior.ron", "(weight: 0)")]);
    finds(
        Warning,
        "always vetoed",
        "",
        &[("a.behavior.ron", "(considerations: [(curve: Points([(x: 0, y: 0), (x: 1, y: 0)]))])")],
    );
    finds(
        Warning,
        "its scale is 0",
        "",
        &[("a.archetype.ron", r#"(behaviors: [(behavior: "a.behavior.ron", scale: 0)])"#), ("a.behavior.ron", "()")],
    );
    finds(
        Error,
        "both logic and a task",
        "",
        &[("a.behavior.ron", r#"(logic: "a.tree.ron", task: Stop())"#), ("a.tree.ron", "(root: Stop())")],
    );
}

#[test]
fn faults_in_scripts_and_game_nodes() {
    let files =
        [("a.tree.ron", r#"(root: ScriptTask(function: "atack"))"#), ("a.rhai", "let range = 2.0; fn attack() {}")];
    let entity = |fields: &str| format!(r#"entities: [(name: "A", {fields})]"#);
    for (words, fields) in [
        ("a.tree.ron: Script Task calls `atack`, but A has no script", r#"brain: (logic: "a.tree.ron")"#),
        ("has no such function. Did you mean `attack`?", r#"brain: (logic: "a.tree.ron"), script: (file: "a.rhai")"#),
        ("no field `rang`. Did you mean `range`?", r#"script: (file: "a.rhai", fields: {"rang": 1})"#),
        ("has an initial value of another type than Text", r#"script: (file: "a.rhai", fields: {"range": "far"})"#),
        ("The project has no `other.rhai`", r#"script: (file: "other.rhai")"#),
    ] {
        finds(Error, words, &entity(fields), &files);
    }
    finds(
        Warning,
        "a.rhai:2: No callback is named `on_mesage`",
        "",
        &[("a.rhai", "fn on_hit() {}\nfn on_mesage() {}")],
    );
    finds(Warning, "takes 2 parameters, but is given 1", "", &[("a.rhai", "fn on_update(a, b) {}")]);
    for (words, kinds) in [
        ("Another kind is named `A` too", r#"(name: "A"), (name: "A")"#),
        ("`a b` is not a valid name", r#"(name: "a b")"#),
        ("cannot be used for the role Input", r#"(name: "A", role: Input, stand_in: RunFor(1))"#),
        ("has `children` already", r#"(name: "A", params: [(name: "children")])"#),
        ("has no choices", r#"(name: "A", params: [(name: "b", kind: Choice([]))])"#),
        ("keys of no type", r#"(name: "A", params: [(name: "b", kind: Key(types: [], writes: false))])"#),
        ("The range of `b` is empty", r#"(name: "A", params: [(name: "b", kind: Number(min: 2, max: 1))])"#),
    ] {
        finds(Error, words, "", &[("a.kinds.ron", &format!("(kinds: [{kinds}])"))]);
    }
}

#[test]
fn faults_in_levels() {
    for (severity, words, fields) in [
        (Error, "The max slope is 95", "bake: (max_slope: 95)"),
        (Error, "The cost of `mud` is -1", r#"filter: (areas: {"mud": Cost(-1)})"#),
        (Error, "A volume needs a size above 0", r#"obstacles: [(name: "Crate", volume: (shape: Box(0, 1, 1)))]"#),
        (Error, "This volume needs an area type", r#"areas: [(area: " ")]"#),
        (Warning, "`Wall` has a size of 0 or less", r#"geometry: [(name: "Wall", shape: Box(4, 0, 1))]"#),
    ] {
        finds(severity, words, "", &[("b.level.ron", &format!("({fields})"))]);
    }
    let crowded = Level { entities: vec![Entity::default(); 1_000_001], ..Level::default() };
    let assets = Assets::from_iter([(AssetPath::new("a.level.ron"), Asset::Level(crowded))]);
    let project = Project::from_assets(assets, Storage::folder("nowhere"), Arc::new(Registry::standard()));
    assert!(matches!(project.findings(), [only] if only.message.contains("more than 1,000,000 entities")));
}

#[test]
fn faults_in_mesh_files() {
    let (gltf, corners) = crate::square_gltf::gltf(r#""uri":"corners.bin","#, 5, "[1,1,1]");
    let looping = gltf.replace(r#""children""#, r#""name":"Deck","extras":{"motion":"loop"},"children""#);
    for (words, gltf, piece) in [
        ("The part `Deck` has the motion `loop`", &looping, "scale: (12, 1, 12)"),
        ("`a.gltf` has no part named `Roof`", &gltf, r#"scale: (12, 1, 12), parts: {"Roof": ()}"#),
        ("is probably in centimeters", &gltf, "scale: (1200, 1, 1200)"),
    ] {
        let level = format!(
            r#"(bake: (cell_size: 2, max_slope: 5), geometry: [(name: "Floor", shape: Mesh("a.gltf"), {piece})])"#
        );
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in [
            ("prowl.ron", b"()".as_slice()),
            ("a.level.ron", level.as_bytes()),
            ("a.gltf", gltf.as_bytes()),
            ("corners.bin", &corners),
        ] {
            std::fs::write(folder.path().join(name), bytes).unwrap();
        }
        let found = Project::load(&folder).unwrap().check_stages();
        assert!(
            matches!(&found[..], [only] if only.severity == Warning && only.message.contains(words)),
            "not just `{words}`: {found:#?}"
        );
    }
}

#[test]
fn faults_on_the_navmesh() {
    let walker = |fields: &str| format!(r#"entities: [(name: "A", {fields})]"#);
    let moat = r#"areas: [(area: "water", volume: (shape: Box(2, 1, 50), position: (5, 0, 0)))], filter: (areas: {"water": Forbidden}),"#;
    for (words, level) in [
        ("A is over 2 m from the navmesh", walker("position: (0, 9, 0), movement: ()")),
        ("Waypoint 2 of A is over 2 m", walker("movement: (), route: [(), (position: (50, 0, 0))]")),
        (
            "A cannot get to waypoint 1",
            moat.to_owned() + walker("movement: (), route: [(position: (9, 0, 0))]").as_str(),
        ),
        (
            "A starts inside the obstacle `Crate`",
            format!(r#"obstacles: [(name: "Crate")], {}"#, walker("movement: ()")),
        ),
        ("its navmesh is baked for 0.4 m", walker("movement: (radius: 2)")),
        ("no profile `big`", walker(r#"movement: (profile: "big")"#)),
        ("area type `watre`. Did you mean `water`?", moat.replace(r#"{"water""#, r#"{"watre""#)),
        ("Steep ramps will not be walkable", "bake: (cell_size: 1.0)".to_owned()),
        (
            "The end of the link `L` is over 2 m from the navmesh of `big`",
            r#"profiles: [(name: "big", bake: (agent_radius: 3))], links: [(name: "L", end: (19.5, 0, 0))]"#.to_owned(),
        ),
    ] {
        finds(Warning, words, &level, &[]);
    }
    let family = [
        ("a.archetype.ron", r#"(extends: "b.archetype.ron")"#),
        ("b.archetype.ron", r#"(behaviors: [(behavior: "a.behavior.ron")], movement: (profile: "big"))"#),
        ("a.behavior.ron", "()"),
    ];
    finds(Warning, "no profile `big`", &walker(r#"brain: (logic: "a.archetype.ron")"#), &family);
}

#[test]
fn a_warning_is_silenced_where_it_stands_and_an_error_is_not() {
    let files = [
        ("a.tree.ron", r#"(root: Selector(children: [Wait(), Stop(quiet: true)]))"#),
        (
            "a.machine.ron",
            r#"(states: [(name: "A"), (name: "B", quiet: true)], transitions: [(to: "A", event: "hit", quiet: true)])"#,
        ),
        ("a.behavior.ron", "(weight: 0, quiet: true)"),
        ("b.tree.ron", "(root: Inverter(quiet: true))"),
    ];
    finds(
        Error,
        "b.tree.ron: Inverter needs a child",
        r#"entities: [(name: "A", position: (0, 9, 0), movement: (), quiet: true)]"#,
        &files,
    );
}

#[test]
fn settings_of_senses_places_and_spawners_that_make_no_sense() {
    let imp = ("imp.prefab.ron", "()");
    let spawner = |more: &str| format!(r#"spawner: (prefab: "imp.prefab.ron", {more})"#);
    for (severity, words, parts) in [
        (Error, "“Range” is -1", "hearing: (range: -1)".to_owned()),
        (Error, "“Notice time” is -1", "sight: (notice_time: -1)".into()),
        (Error, "“Stride” is 0", "footsteps: (stride: 0)".into()),
        (Error, "“Scatter” is -2", "scatter: -2".into()),
        (
            Error,
            "The project has no `ipm.prefab.ron`. Did you mean `imp.prefab.ron`?",
            r#"prefab: "ipm.prefab.ron""#.into(),
        ),
        (
            Error,
            "no value `movement.sped` to reset. Did you mean `movement.speed`?",
            r#"resets: ["movement.sped"]"#.into(),
        ),
        (Error, "The project has no squad `pack`", r#"squad: "pack""#.into()),
        (Error, "has no slots", "smart_object: ()".into()),
        (Error, "The animation has no name", r#"smart_object: (slots: [(action: Animation("", 1))])"#.into()),
        (
            Error,
            "The project has no `sit.tree.ron`",
            r#"smart_object: (slots: [(action: Tree("sit.tree.ron"))])"#.into(),
        ),
        (Error, "A has no prefab to spawn", "spawner: ()".into()),
        (Error, "The project has no `no.prefab.ron`", r#"spawner: (prefab: "no.prefab.ron")"#.into()),
        (Error, "“Wave” is 0", spawner("wave: 0")),
        (Error, "“Interval” is -1", spawner("interval: -1")),
        (Error, "the tag is empty", spawner(r#"needs: (tag: "")"#)),
        (Error, "no tension director named `D`", spawner(r#"director: "D""#)),
        (Error, "“Peak at” is 0.1", "director: (tension: (peak_at: 0.1))".into()),
        (Warning, "The spawner A is over 2 m from the navmesh", format!("position: (30, 0, 0), {}", spawner(""))),
        (Warning, "The cover point A is over 2 m", "position: (30, 0, 0), cover: Low".into()),
        (Warning, "Slot 2 of A is over 2 m", "smart_object: (slots: [(), (position: (0, 5, 0))])".into()),
    ] {
        finds(severity, words, &format!(r#"entities: [(name: "A", {parts})]"#), &[imp]);
    }
    finds(Error, "“Spacing” is 0", "cover: (spacing: 0)", &[]);
    finds(Error, "“Sleep distance” is -5", "detail: (sleep_distance: -5)", &[]);
}

#[test]
fn an_empty_route_is_an_error_for_whoever_would_patrol_it() {
    let files = [
        ("a.tree.ron", "(root: Patrol())"),
        ("imp.prefab.ron", r#"(parts: (movement: (), brain: (logic: "a.tree.ron")))"#),
    ];
    let level = |parts: &str| format!(r#"entities: [(name: "A", {parts})]"#);
    let spawns = r#"spawner: (prefab: "imp.prefab.ron")"#;
    finds(
        Error,
        "A has an empty route, but runs Patrol in `a.tree.ron`",
        &level(r#"prefab: "imp.prefab.ron""#),
        &files,
    );
    assert_eq!(findings(&level(r#"prefab: "imp.prefab.ron", quiet: true"#), &files), []);
    finds(Error, "A spawn of A has an empty route", &level(spawns), &files);
    finds(
        Warning,
        "Waypoint 1 of A spawn of A is over",
        &level(&format!("{spawns}, route: [(position: (30, 0, 0))]")),
        &files,
    );
    assert_eq!(findings(&level(&format!("{spawns}, route: [(position: (3, 0, 0))]")), &files), []);
}

#[test]
fn faults_in_prefabs_queries_and_the_settings_for_fights() {
    for (severity, words, file, text) in [
        (Error, "cycle: a.prefab.ron → a.prefab.ron", "a.prefab.ron", r#"(extends: "a.prefab.ron")"#),
        (Error, "Move that to `extends`", "a.prefab.ron", r#"(parts: (prefab: "a.prefab.ron"))"#),
        (
            Error,
            "more spawns of this prefab, without end",
            "a.prefab.ron",
            r#"(parts: (spawner: (prefab: "a.prefab.ron")))"#,
        ),
        (Error, "The project has no `a.rhai`", "a.prefab.ron", r#"(parts: (script: (file: "a.rhai")))"#),
        (Error, "“Radius” is -1", "a.query.ron", "(generator: Cover(radius: -1))"),
        (Error, "“Spacing” is 0", "a.query.ron", "(generator: Grid(radius: 1, spacing: 0))"),
        (Error, "over 10,000 points", "a.query.ron", "(generator: Grid(radius: 100, spacing: 1))"),
        (Error, "“Count” is 0", "a.query.ron", "(generator: Ring(radius: 1, count: 0))"),
        (Error, "The tag is empty", "a.query.ron", r#"(generator: Tagged(tag: "", radius: 1))"#),
        (Error, "“Best of” is 0", "a.query.ron", "(best_of: 0)"),
        (Error, "The range 5 to 5 is empty", "a.query.ron", "(tests: [(min: 5, max: 5)])"),
        (Error, "needs a key of type Vec3 or Entity", "a.query.ron", r#"(around: Key("has_target"))"#),
        (Warning, "The query reads the key `hoem`", "a.query.ron", r#"(around: Key("hoem"))"#),
        (
            Error,
            "The project has no `a.query.ron`",
            "a.tree.ron",
            r#"(root: FindPlace(query: "a.query.ron", key: Key("x")))"#,
        ),
        (Error, "The project has no `a.prefab.ron`", "a.tree.ron", r#"(root: Spawn(prefab: "a.prefab.ron"))"#),
        (Error, "Damage lowers `home`, which holds no number", "prowl.ron", r#"(damage_key: "home")"#),
        (Error, "from 1 to 16 surround rings", "prowl.ron", "(rings: [])"),
        (Error, "“Slots” is 0", "prowl.ron", "(rings: [(radius: 1, slots: 0)])"),
        (Error, "Another squad is named `a`", "prowl.ron", r#"(squads: [(name: "a"), (name: "a")])"#),
    ] {
        finds(severity, words, "", &[(file, text)]);
    }
    let files = [
        ("a.tree.ron", r#"(root: ScriptTask(function: "f"))"#),
        ("imp.prefab.ron", r#"(parts: (brain: (logic: "a.tree.ron")))"#),
    ];
    finds(
        Error,
        "the prefab `imp` has no script",
        r#"entities: [(name: "A", spawner: (prefab: "imp.prefab.ron"))]"#,
        &files,
    );

    let link = |number: usize| (format!("p{number}.prefab.ron"), format!(r#"(extends: "p{}.prefab.ron")"#, number + 1));
    let chain: Vec<_> = (0..256).map(link).chain([("p256.prefab.ron".to_owned(), "()".to_owned())]).collect();
    finds(
        Error,
        "deeper than 256",
        "",
        &Vec::from_iter(chain.iter().map(|(path, text)| (path.as_str(), text.as_str()))),
    );
}

#[test]
fn what_a_node_counts_on_must_be_in_the_project() {
    let level = r#"entities: [(name: "A", brain: (logic: "a.tree.ron")), (name: "Pacer", director: ())]"#;
    let gate = r#"StatGate(stat: Key("target_age"), effect: ForceState, state: "Rage", children: [Wait()])"#;
    for (severity, words, root) in [
        (Warning, "Did you mean `Pacer`?", r#"TensionIs(director: "Paser")"#),
        (Warning, "no level has a spawner of that name", r#"OrderSpawner(spawner: "Pacer")"#),
        (Warning, "no machine has a state of that name", gate),
        (Warning, "always fails for A, who is in no squad", "TakeToken()"),
        (Error, "10000", r#"Spawn(prefab: "a.prefab.ron", count: 10001)"#),
    ] {
        finds(severity, words, level, &[("a.tree.ron", &format!("(root: {root})")), ("a.prefab.ron", "()")]);
    }
    let machine = r#"(states: [(name: "Fight", body: "a.tree.ron"), (name: "Rage")])"#;
    assert_eq!(findings("", &[("a.tree.ron", &format!("(root: {gate})")), ("a.machine.ron", machine)]), []);
}

#[test]
fn a_disabled_node_is_neither_checked_nor_run() {
    let root = r#"Sequence(children: [Log(text: "one"), Subtree(tree: "gone.tree.ron", disabled: true),
        Inverter(children: [Log(text: "two", disabled: true)]),
        Parallel(children: [Log(text: "three", disabled: true), Log(text: "four")]), Wait(seconds: 9)])"#;
    assert_eq!(findings("", &[("a.tree.ron", &format!("(root: {root})"))]), []);
    assert_eq!(crate::sandbox::Sandbox::of(root, "", "").log(5), ["one", "four"]);
    finds(Warning, "Every task of the tree is disabled", "", &[("a.tree.ron", "(root: Wait(disabled: true))")]);
}

#[test]
fn two_behaviors_of_one_name_and_a_prefab_that_only_a_game_spawns() {
    let archetype = ("a.archetype.ron", r#"(behaviors: [(behavior: "a.behavior.ron"), (behavior: "b.behavior.ron")])"#);
    let twin = r#"(name: "Eat", cooldown: 1)"#;
    finds(Error, "is named Eat too", "", &[archetype, ("a.behavior.ron", twin), ("b.behavior.ron", twin)]);
    let prefab = ("a.prefab.ron", r#"(parts: (brain: (logic: "a.tree.ron"), script: (file: "a.rhai")))"#);
    let files = [prefab, ("a.tree.ron", r#"(root: ScriptTask(function: "bight"))"#), ("a.rhai", "fn bite() {}")];
    finds(Error, "the prefab `a`'s script `a.rhai` has no such function", "", &files);
}

#[test]
fn a_route_is_cut_off_if_it_would_be_with_every_link_open() {
    let level = |end: &str| {
        format!(
            r#"links: [(name: "Lift", start: (0, 0, 0), end: {end}, enabled: false)],
            entities: [(name: "A", movement: (), route: [(position: (10, 5, 0))])]"#
        )
    };
    let warnings = |end| {
        let project = crate::sandbox::project_with(
            r#"(name: "Tower", shape: Box(6, 5, 6), position: (10, 2.5, 0))"#,
            &level(end),
            &[],
        );
        project.check_stages().len()
    };
    assert_eq!([warnings("(10, 5, 0)"), warnings("(0, 0, 5)")], [0, 1]);
}

#[test]
fn the_warnings_of_a_level_a_query_and_a_script_can_be_silenced() {
    let count = |quiet: bool| {
        let level = format!(r#"quiet: {quiet}, links: [(name: "Lift", start: (0, 0, 0), end: (0, 50, 0))]"#);
        let query = format!(r#"(quiet: {quiet}, around: Key("nobody"))"#);
        let script = format!("fn on_updat() {{}} {}", if quiet { "// quiet" } else { "" });
        findings(&level, &[("a.query.ron", &query), ("a.rhai", &script)]).len()
    };
    assert_eq!([count(false), count(true)], [3, 0]);
}

#[test]
fn each_of_thousands_of_findings_in_one_file_has_its_line() {
    let conditions = (0..2000).map(|index| format!("  Condition(key: Key(\"mod_{index}\"), children: [Wait()]),\n"));
    let tree = format!("(root: Selector(children: [\n{}]))", String::from_iter(conditions));
    let level = r#"(entities: [(name: "A", brain: (logic: "a.tree.ron"))])"#;
    let texts = [("prowl.ron", "()"), ("a.level.ron", level), ("a.tree.ron", &tree)];
    let files = Storage::memory(texts.map(|(name, text)| (name, text.as_bytes().to_vec())));
    let project = Project::from_storage(files, Registry::standard()).unwrap();
    let unwritten = project.findings().iter().filter(|finding| finding.message.contains("which nothing writes"));
    let mut places = Vec::from_iter(unwritten.map(|finding| (finding.line, finding.column)));
    places.sort_unstable();
    assert!(places.into_iter().eq((2..2002).map(|line| (Some(line), Some(3)))));
}
