//! Renaming across the project, finding usages, and searching.

use eframe::egui::{Key, Modifiers};

use crate::driver::{Driver, asset, project_of};

const CTRL: Modifiers = Modifiers::COMMAND;

/// The key `fear` and the state `Hide`, in every kind of place.
const FILES: [(&str, &str); 10] = [
    (
        "prowl.ron",
        r#"(damage_key: "fear", keys: [(name: "fear", holds: Float, default: 0.0), (name: "fearless", holds: Bool)])"#,
    ),
    (
        "main.tree.ron",
        r#"(root: StatGate(stat: Key("fear"), effect: ForceState, state: "Hide", children: [Sequence(children: [
            Log(text: "fear is { fear }", note: "A Lantern would help"), Subtree(tree: "sub.tree.ron", keys: {"time": Key("fear")})])]))"#,
    ),
    ("sub.tree.ron", r#"(root: Wait(seconds: Key("time")))"#),
    (
        "mind.machine.ron",
        r#"(start: "Hide", states: [(name: "Roam", body: "main.tree.ron", on_enter: {"fear": 1.0}), (name: "Hide")],
            transitions: [(from: States(["Hide"]), to: "Roam", when: [(key: "fear", test: Less, value: 1.0)])])"#,
    ),
    ("other.machine.ron", r#"(states: [(name: "Hide")])"#),
    ("flee.behavior.ron", r#"(logic: "sub.tree.ron", considerations: [(input: BlackboardValue(key: Key("fear")))])"#),
    ("spot.query.ron", r#"(around: Key("fear"))"#),
    ("coward.prefab.ron", r#"(parts: (brain: (logic: "mind.machine.ron", blackboard: {"fear": 5.0})))"#),
    ("l.level.ron", r#"(entities: [(name: "Lantern", brain: (blackboard: {"fear": 2.0}))])"#),
    ("s.rhai", "fn on_start() {\n    set(\"fear\", 2.0);\n    force_state(\"Hide\");\n    spawn(\"coward\");\n}"),
];

/// How often all the files but the script hold a word between quotes.
fn mentions(editor: &Driver, word: &str) -> usize {
    let texts =
        editor.assets().iter().filter(|(path, _)| path.as_str() != "s.rhai").map(|(_, it)| it.to_ron().unwrap());
    texts.map(|text| text.matches(&format!("\"{word}\"")).count()).sum()
}

#[test]
fn renaming_a_key_updates_every_use_in_one_step_and_lists_the_script_lines() {
    let folder = project_of(&FILES);
    let mut editor = Driver::open(folder.path());
    let (before, uses) = (editor.assets().clone(), mentions(&editor, "fear"));
    editor.command("rename a key").enter("fear").enter("fearless");
    assert!(editor.shows("There is already the key “fearless”") && editor.assets() == &before);
    editor.press(CTRL, Key::A).enter("恐怖");
    assert_eq!((mentions(&editor, "fear"), mentions(&editor, "恐怖"), uses), (0, 10, 10));
    assert_eq!(mentions(&editor, "fear is { 恐怖 }"), 1);
    assert_eq!(editor.status_of("set(\"fear\", 2.0);"), "s, line 2");
    assert!(editor.click("set(\"fear\", 2.0);").shows("Script text"));
    assert_eq!(editor.click("Undo").assets(), &before);
}

#[test]
fn a_state_that_is_renamed_by_typing_takes_its_uses_along_and_no_other_machines() {
    let folder = project_of(&FILES);
    let mut editor = Driver::open(folder.path());
    let before = editor.assets().clone();
    editor.click("mind machine").click("Hide does nothing").fill("Name", "Roam far");
    assert_eq!((mentions(&editor, "Roam far"), mentions(&editor, "Hide"), mentions(&editor, "Roam")), (4, 1, 2));
    assert!(editor.shows("Uses of the state “Hide”: 1 place") && editor.shows("force_state"));
    assert_eq!(editor.press(CTRL, Key::Z).assets(), &before);
}

#[test]
fn callers_follow_a_renamed_subtree_with_mapped_keys_and_so_do_their_copies() {
    let folder = project_of(&FILES);
    let mut editor = Driver::open(folder.path());
    editor.click("sub tree").press(Modifiers::NONE, Key::F2).enter("parts/pause");
    editor.click("main tree").click("Run parts/pause, with time = fear").press(CTRL, Key::C);
    editor.paste(&editor.clipboard());
    assert_eq!((mentions(&editor, "parts/pause.tree.ron"), mentions(&editor, "time")), (3, 3));
    editor.click("pause tree").press(Modifiers::NONE, Key::F2).enter("rest");
    assert_eq!((mentions(&editor, "rest.tree.ron"), mentions(&editor, "parts/pause.tree.ron")), (3, 0));

    editor.right_click("coward prefab").click("Rename…").enter("mouse");
    assert_eq!(editor.status_of("spawn(\"coward\");"), "s, line 4");
}

#[test]
fn usages_and_text_are_found_and_lead_to_their_places() {
    let folder = project_of(&FILES);
    let mut editor = Driver::open(folder.path());
    editor.right_click("sub tree").click("Find usages");
    assert!(editor.shows("Uses of “sub”: 2 places") && editor.status_of("flee") == "flee");
    editor.click("Run sub, with time = fear").press(Modifiers::NONE, Key::Delete);
    assert!(editor.shape("main.tree.ron") == "StatGate[Sequence[Log]]" && editor.shows("Uses of “sub”: 1 place"));

    editor.press(CTRL, Key::F).enter("lantern");
    assert!(editor.shows("2 places"), "a note, and an entity");
    assert!(editor.click("Lantern").shows("Save as prefab"));
}

#[test]
fn deleting_something_in_use_says_where_it_is_used() {
    let folder = project_of(&FILES);
    let mut editor = Driver::open(folder.path());
    editor.right_click("sub tree").click("Delete file…");
    assert!(editor.shows("It is used by flee.behavior.ron, main.tree.ron."));
    assert!(editor.click("Delete it").assets().get(&asset("sub.tree.ron")).is_none());

    editor.click("Project settings").reveal("Find usages of fear");
    let first = editor.controls().into_iter().find(|(_, name, _)| name == "Remove key").unwrap().2;
    assert!(editor.click_at(first.center()).shows("where the key “fear” is still used"));
}

#[test]
fn a_name_that_is_taken_leaves_the_old_one_and_no_part_of_itself() {
    let folder = project_of(&FILES);
    let mut editor = Driver::open(folder.path());
    let before = editor.assets().clone();
    editor.click("mind machine").click("Hide does nothing").click("Name").press(CTRL, Key::A).write("Roam");
    assert!(editor.shows("so it stays Hide"));
    assert_eq!(editor.press(Modifiers::NONE, Key::Enter).assets(), &before);
}

#[test]
fn scenarios_follow_a_renamed_entity_obstacle_or_behavior_and_are_named_when_one_is_deleted() {
    let folder = project_of(&[
        ("prowl.ron", "()"),
        ("l.level.ron", r#"(obstacles: [(name: "Gate")], entities: [(name: "Cat")])"#),
        ("nap.behavior.ron", "(task: Wait())"),
        (
            "s.scenario.ron",
            r#"(happenings: [(action: Obstacle(name: "Gate", blocks: false))], expect: [(that: [Behavior(who: "Cat", name: "nap")])])"#,
        ),
    ]);
    let mut editor = Driver::open(folder.path());
    editor.click("Cat").fill("Name", "Tom").click("Gate").fill("Name", "Door");
    editor.click("nap behavior").press(Modifiers::NONE, Key::F2).press(CTRL, Key::A).enter("doze");
    assert_eq!(["Cat", "Tom", "Gate", "Door", "nap", "doze"].map(|word| mentions(&editor, word)), [0, 2, 0, 2, 0, 1]);
    assert!(editor.click("Tom").command("delete").shows("It is still used in 1 scenario: “s”"));
}
