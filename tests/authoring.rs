//! Trees and machines, edited in their lists and their graphs.

use eframe::egui::{Key, Modifiers, Pos2, Rect, vec2};

use crate::driver::{Driver, asset, empty_project, guard_project, project_of};

const TREE: &str = "a.tree.ron";
const NONE: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;

fn with_tree(root: &str) -> (tempfile::TempDir, Driver) {
    let folder = project_of(&[(TREE, &format!("(root: {root})"))]);
    let mut editor = Driver::open(folder.path());
    editor.click("a tree");
    (folder, editor)
}

const THREE: &str =
    r#"Selector(children: [Sequence(children: [Wait(seconds: 1), Wait(seconds: 2)]), Wander(), Log(text: "hi")])"#;

/// The dot at a card's right.
fn output(card: Rect) -> Pos2 {
    card.right_top() + vec2(6.0, 26.0) * card.height() / 58.0
}

#[test]
fn a_tree_is_written_and_rearranged_with_the_keyboard_alone() {
    let folder = empty_project();
    let mut editor = Driver::open(folder.path());
    editor.command("new behavior tree").enter("a").enter("selector").enter("wait").press(NONE, Key::Enter);
    editor.press(CTRL, Key::A).enter("4").enter("wander").enter("face");
    assert!(editor.shape(TREE) == "Selector[Wait Wander Face]" && editor.shows("Wait 4 s"));

    editor.press(Modifiers::SHIFT, Key::ArrowUp).press(CTRL, Key::G).enter("inverter");
    assert_eq!(editor.shape(TREE), "Selector[Wait Inverter[Sequence[Wander Face]]]");
    editor.press(CTRL, Key::K).enter("succeeder").press(Modifiers::ALT, Key::ArrowUp).press(CTRL, Key::E);
    assert_eq!(editor.shape(TREE), "Selector[-Succeeder[Sequence[Wander Face]] Wait]");
    editor.press(CTRL | Modifiers::SHIFT, Key::G).press(NONE, Key::ArrowLeft);
    assert!(editor.shows("Sequence +2") && !editor.shows("Face"));

    editor.press(NONE, Key::ArrowDown).press(Modifiers::ALT, Key::ArrowRight);
    assert!(editor.shape(TREE) == "Selector[Sequence[Wander Face Wait]]" && editor.shows("Wait 4 s"), "it unfolds");
    editor.press(NONE, Key::ArrowUp).press(Modifiers::ALT, Key::ArrowLeft).press(CTRL, Key::D);
    assert_eq!(editor.shape(TREE), "Selector[Sequence[Wander Wait] Face Face]");

    editor.press(Modifiers::SHIFT, Key::ArrowUp).press(CTRL | Modifiers::SHIFT, Key::E).enter("look");
    assert_eq!(
        [editor.shape(TREE), editor.shape("look.tree.ron")],
        ["Selector[Sequence[Wander Wait] Subtree]", "Sequence[Face Face]"]
    );
    editor.press(CTRL, Key::Enter).press(CTRL, Key::A).press(NONE, Key::Delete);
    assert_eq!(editor.shape("look.tree.ron"), "");
    editor.press(CTRL, Key::Z).press(CTRL, Key::Z);
    assert!(editor.assets().tree(&asset("look.tree.ron")).is_none(), "extracting was one step");
}

#[test]
fn several_nodes_are_picked_and_dragged_with_the_mouse() {
    let (_folder, mut editor) = with_tree(THREE);
    editor.click("Wait 1 s").holding(CTRL, |editor| editor.click_containing("Log"));
    editor.drag(editor.rect_of("Wait 1 s").center(), editor.rect_of("Sequence").center_top() + vec2(0.0, 2.0));
    assert_eq!(editor.shape(TREE), "Selector[Wait Log Sequence[Wait] Wander]");
    editor.right_click("Sequence").click("Change kind…").enter("parallel").right_click("Wait 1 s").click("Disable");
    assert_eq!(editor.shape(TREE), "Selector[-Wait Log Parallel[Wait] Wander]");
    editor
        .click("Wait 1 s disabled")
        .holding(Modifiers::SHIFT, |editor| editor.click("Wait 2 s"))
        .press(NONE, Key::Delete);
    assert_eq!(editor.shape(TREE), "Selector[Wander]");
}

#[test]
fn nodes_go_to_another_project_as_text_with_the_keys_that_they_use() {
    let folder = project_of(&[
        ("prowl.ron", r#"(keys: [(name: "nap", holds: Float, default: 3.0), (name: "other", holds: Bool)])"#),
        (TREE, r#"(root: Sequence(children: [Wait(seconds: Key("nap"), note: "zzz"), Wander()]))"#),
    ]);
    let mut first = Driver::open(folder.path());
    first.click("a tree").click_containing("Wait nap").press(CTRL, Key::X);
    assert_eq!(first.shape(TREE), "Sequence[Wander]");

    let (_folder, mut second) = with_tree("Selector()");
    second.paste(&first.clipboard()).paste(&first.clipboard()).paste(r#"Log(text: "from a file"),"#);
    let root = second.assets().tree(&asset(TREE)).unwrap().root.clone().unwrap();
    assert_eq!(second.shape(TREE), "Selector[Wait Wait Log]");
    assert!(root.children[0].id != root.children[1].id && root.children[1].note == "zzz");
    assert_eq!(Vec::from_iter(second.assets().settings().keys.iter().map(|key| &*key.name)), ["nap"]);

    assert!(second.paste("Dear diary").shows("nothing that Prowl can paste"));
    assert_eq!(second.shape(TREE), "Selector[Wait Wait Log]");

    let (_folder, mut third) = with_tree("Repeat(children: [Selector()])");
    third.click("Selector").paste(&("Inverter(children: [".repeat(255) + "])".repeat(255).as_str()));
    assert!(third.shows("deeper than 256") && third.shape(TREE) == "Repeat[Selector]");
}

#[test]
fn the_graph_keeps_in_step_with_the_outline_and_its_wires_edit_the_tree() {
    let (_folder, mut editor) = with_tree(THREE);
    editor.press(CTRL, Key::M).click("View as both");
    let card = |editor: &Driver, title: &str| editor.rect_of(&format!("Card {title}"));
    let [selector, sequence, wander, log] = ["Selector", "Sequence", "Wander", "Log"].map(|title| card(&editor, title));
    assert!(selector.right() < sequence.left() && sequence.bottom() < wander.top() && wander.bottom() < log.top());

    editor.drag(output(sequence), log.center());
    assert_eq!(editor.shape(TREE), "Selector[Sequence[Wait Wait Log] Wander]");
    editor.drag(output(card(&editor, "Sequence")), card(&editor, "Selector").center());
    assert!(editor.shows("cannot go under itself"));
    editor.drag(card(&editor, "Wander").center(), card(&editor, "Sequence").center_top() + vec2(0.0, 3.0));
    editor
        .drag(output(card(&editor, "Selector")), editor.rect_of("Graph").left_bottom() + vec2(30.0, -30.0))
        .enter("face");
    assert_eq!(editor.shape(TREE), "Selector[Wander Sequence[Wait Wait Log] Face]");

    editor.click("Card Wander").press(NONE, Key::Delete).click("Wait 1 s").press(CTRL, Key::K).enter("patrol");
    assert!(editor.shows("Card Patrol") && !editor.shows("Wander"));
    editor.click("Fold card");
    assert!(editor.shows("Sequence +3") && !editor.shows("Card Patrol"), "a fold shows in both");

    let (graph, before) = (editor.rect_of("Graph"), card(&editor, "Face"));
    editor.drag(graph.left_top() + vec2(9.0, 9.0), graph.left_top() + vec2(49.0, 9.0));
    assert!((card(&editor, "Face").left() - before.left() - 40.0).abs() < 1.0);
    assert!(card(editor.scroll(graph.center(), -100.0), "Face").width() < before.width() * 0.9);
    assert!((card(editor.click("Fit the graph"), "Face").width() - before.width()).abs() < 1.0);
}

#[test]
fn dragging_from_state_to_state_adds_a_transition() {
    let folder = empty_project();
    let mut editor = Driver::open(folder.path());
    editor.command("new state machine").enter("m").click("View as both");
    ["Idle", "Walk", "Run"].into_iter().for_each(|name| _ = editor.click("Add state").fill("Name", name));
    let card = |editor: &Driver, name: &str| editor.rect_of(&format!("Card {name}"));
    editor.drag(card(&editor, "Idle").center(), card(&editor, "Run").center()).fill("Minimum time", "2");
    editor.drag(output(card(&editor, "Run")), card(&editor, "Walk").center());
    assert!(editor.shows("Idle → Run after 2 s") && editor.shows("Run → Walk at once"));

    let (machine, from) = (editor.assets().clone(), card(&editor, "Idle").center());
    editor.drag(from, from + vec2(140.0, 0.0));
    assert!(card(&editor, "Idle").center().x > from.x + 100.0 && editor.assets() == &machine, "layout is no edit");
    editor.click("Arrow 2").press(Modifiers::ALT, Key::ArrowUp).click("Card Idle").press(NONE, Key::Delete);
    assert!(editor.shows("were also removed: Idle → Run"));
    assert_eq!(editor.assets().machine(&asset("m.machine.ron")).unwrap().transitions[0].to, "Walk");
}

#[test]
fn ten_subtrees_are_a_row_each_with_its_status_and_the_view_follows_a_change() {
    let calls = Vec::from_iter((0..10).map(|at| format!(r#"Subtree(tree: "s{at}.tree.ron")"#))).join(",");
    let level =
        r#"(geometry: [(name: "F", shape: Box(9, 1, 9))], entities: [(name: "A", brain: (logic: "a.tree.ron"))])"#;
    let folder = project_of(&[(TREE, &format!("(root: Sequence(children: [{calls}]))")), ("l.level.ron", level)]);
    for at in 0..10 {
        std::fs::write(folder.path().join(format!("s{at}.tree.ron")), "(root: Sequence(children: [Wait(seconds: 1)]))")
            .unwrap();
    }
    let mut editor = Driver::open(folder.path());
    editor.click("Play").click("a tree").play_for(3.6);
    let statuses = |editor: &Driver| {
        [2, 3, 4].map(|at| editor.status_of(&format!("Run s{at}")).rsplit(' ').next().unwrap().to_owned())
    };
    assert_eq!(statuses(&editor), ["Succeeded", "Running", ""]);

    editor.click("Sequence").click("Add node").enter("wait").fill("Seconds", "50").click("Wait 50 s");
    (0..10).for_each(|_| _ = editor.press(Modifiers::ALT, Key::ArrowUp));
    assert_eq!(statuses(editor.play_for(0.1)), ["Succeeded", "Running", ""]);
    assert!(editor.play_for(8.0).status_of("Wait 50 s").contains("Running"));
}

#[test]
fn a_parameter_that_the_game_has_dropped_is_listed_at_each_node_and_kept() {
    let folder = project_of(&[
        ("game.kinds.ron", r#"(kinds: [(name: "Bark", role: Task)])"#),
        (TREE, "(root: Sequence(children: [r#game.Bark(loud: true), r#game.Bark(loud: false), Wait(seconds: 1)]))"),
    ]);
    let mut editor = Driver::open(folder.path());
    assert_eq!(
        editor.controls().iter().filter(|(_, name, _)| name.contains("“loud”") && name.contains(TREE)).count(),
        2
    );
    editor.click("a tree").click("Wait 1 s").fill("Seconds", "2").press(CTRL, Key::S);
    assert_eq!(std::fs::read_to_string(folder.path().join(TREE)).unwrap().matches("loud:").count(), 2);
}

#[test]
fn the_graph_lights_up_what_runs() {
    let folder = guard_project();
    let mut editor = Driver::open(folder.path());
    editor.click("View as a graph").click("Play").play_for(1.0).click("guard machine");
    assert!(editor.status_of("Card Patrol").contains("Active") && editor.status_of("Card Chase").is_empty());
    assert!(editor.click("patrol tree").click("View as a graph").status_of("Card Patrol").contains("Running"));
}
