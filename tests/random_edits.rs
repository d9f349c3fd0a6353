//! Random clicks, drags and keys in every kind of document. Whatever they do, undo, redo, saving and loading agree, and
//! the comments in the file survive.

use std::collections::BTreeMap;
use std::path::Path;

use eframe::egui::accesskit::Role;
use eframe::egui::{Key, Modifiers, Rect, pos2, vec2};
use fastrand::Rng;
use prowl_runtime::math::Random;
use prowl_runtime::project::Storage;

use crate::comments::commented;
use crate::driver::{Driver, asset};
use crate::program::json;

const GESTURES: usize = 36;
const TEXTS: [&str; 8] = ["0", "2.5", "-1", "1e30", "", "a \"b\" \\ // c", "名前", "{target} <&>"];
/// These leave the document, and would spend the gestures elsewhere.
const AVOIDED: [&str; 6] = ["Open", "Find usages", "Import", "View as", "Fit", "Place in"];

/// A project with little but doors, routes and shadows, so that the gestures reach them.
const STEALTH_FILES: [(&str, &str); 3] = [
    ("prowl.ron", "(version: 1)"),
    (
        "house.level.ron",
        r#"(
    version: 1,
    doors: [(name: "Vault", width: 1.2, locked: true), (name: "Hall", position: (3, 0, 0), width: 1, leaf: "Floor")],
    routes: [(name: "Round", waypoints: [(position: (1, 0, 2), sweep: 90), (position: (1, 0, -2), facing: 0)])],
    shadows: [(name: "Corner", volume: ())],
    geometry: [(name: "Floor", shape: Box(9, 1, 9), position: (0, -0.5, 0))],
    entities: [(name: "Ann", shared_route: "Round")],
)"#,
    ),
    (
        "doors.scenario.ron",
        r#"(
    version: 1,
    happenings: [(action: Door(name: "Vault", order: Open)), (action: Route(who: "Ann", name: "Round"))],
    expect: [(that: [Door(name: "Vault", is: Open)])],
)"#,
    ),
];

fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let paths = Storage::folder(folder).list().unwrap();
    paths.iter().map(|path| (path.to_string(), std::fs::read(folder.join(path.as_str())).unwrap())).collect()
}

fn gesture(editor: &mut Driver, rng: &mut Rng, areas: &[Rect]) {
    let is_usable = |(role, name, rect): &(Role, String, Rect)| {
        !matches!(
            role,
            Role::Label | Role::TextRun | Role::GenericContainer | Role::ScrollBar | Role::Window | Role::Splitter
        ) && (*role != Role::Unknown || !name.is_empty())
            && areas.iter().any(|area| area.contains(rect.center()))
            && !AVOIDED.iter().any(|start| name.starts_with(start))
    };
    let controls = Vec::from_iter(editor.controls().into_iter().filter(is_usable));
    let (role, _, rect) = controls[rng.usize(..controls.len())].clone();
    let (ctrl, alt) = (Modifiers::COMMAND, Modifiers::ALT);
    match (role, rng.u32(..6)) {
        (Role::TextInput | Role::MultilineTextInput | Role::SpinButton, _) => editor
            .click_at(rect.center())
            .press(ctrl, Key::A)
            .paste(rng.choice(TEXTS).unwrap())
            .press(Modifiers::NONE, Key::Tab),
        (_, 0) => editor
            .drag(rect.center(), controls[rng.usize(..controls.len())].2.center() + vec2(0.0, rng.f32() * 16.0 - 8.0)),
        (Role::Button, 1..=2) => {
            let keys = [Key::D, Key::E, Key::G, Key::K, Key::X].map(|key| (ctrl, key));
            let moves = [Key::ArrowUp, Key::ArrowDown, Key::ArrowLeft, Key::ArrowRight].map(|key| (alt, key));
            let (modifiers, key) = rng.choice(Vec::from_iter(keys.into_iter().chain(moves))).unwrap();
            editor.click_at(rect.center()).press(modifiers, key)
        }
        (Role::Button, 3) if !editor.clipboard().is_empty() => editor.paste(&editor.clipboard()),
        _ => editor.click_at(rect.center()),
    };
    let is_asking = |editor: &Driver| {
        editor.context().any_popup_open() || editor.context().memory(|it| it.top_modal_layer().is_some())
    };
    if is_asking(editor) {
        (0..rng.u32(..4)).for_each(|_| _ = editor.press(Modifiers::NONE, Key::ArrowDown));
        editor.press(Modifiers::NONE, Key::Enter);
    }
    editor.press(Modifiers::NONE, Key::Escape);
}

/// Repeats an undo or a redo until there is none left.
fn all_the_way(editor: &mut Driver, name: &str) {
    while editor.controls().iter().any(|(_, other, _)| other == name) {
        editor.click(name);
    }
}

fn edit_at_random(sample: &str, row: &str, file: &str, seed: u64) {
    let folder = tempfile::tempdir().unwrap();
    if sample == "stealth" {
        for (file, text) in STEALTH_FILES {
            std::fs::write(folder.path().join(file), text).unwrap();
        }
    } else {
        json(folder.path(), &["new", ".", "--sample", sample], 0);
    }
    let mut comments = Vec::new();
    if file.ends_with(".ron") {
        let plain = std::fs::read_to_string(folder.path().join(file)).unwrap();
        let text;
        (text, comments) = commented(&plain, 15, &mut Random::new(seed, 0));
        std::fs::write(folder.path().join(file), text).unwrap();
    }
    // New nodes take their ids from this thread's generator.
    fastrand::seed(seed);
    let (mut editor, mut rng, first) = (Driver::open(folder.path()), Rng::with_seed(seed), files(folder.path()));
    let (original, view) = (editor.reveal(row).click(row).assets().clone(), editor.rect_of("3D view"));
    let (left, rows) = (editor.rect_of("New asset").left() + 240.0, view.y_range());
    let own = match row.ends_with("level") {
        true => Rect::from_min_max(pos2(0.0, editor.rect_of("Level settings").top()), pos2(left - 20.0, 1090.0)),
        false => Rect::from_x_y_ranges(left - 8.0..=view.left() - 4.0, rows),
    };
    let inspector =
        Rect::from_x_y_ranges(view.right() + 4.0..=1600.0, rows.min..=editor.rect_of("Agent tab").top() - 12.0);
    let mut has_changed = false;
    for _ in 0..GESTURES {
        gesture(&mut editor, &mut rng, &[own, inspector]);
        has_changed |= editor.assets().get(&asset(file)) != original.get(&asset(file));
    }
    assert!(has_changed, "no gesture edited {file}");

    let saved = |editor: &mut Driver| (editor.click("Save"), files(folder.path())).1;
    let last = saved(&mut editor);
    assert!(last != first && Driver::open(folder.path()).assets() == editor.assets(), "{file} loads as it was saved");
    let text = String::from_utf8_lossy(&last[file]);
    assert!(comments.iter().all(|comment| text.matches(comment.as_str()).count() == 1), "{text}");
    all_the_way(&mut editor, "Undo");
    assert!(saved(&mut editor) == first, "undoing all gives the first bytes");
    all_the_way(&mut editor, "Redo");
    assert!(saved(&mut editor) == last, "redoing all gives the last bytes");
}

/// `PROWL_SEED` tries other gestures.
macro_rules! in_each_kind {
    ($($name:ident: $sample:literal, $row:literal, $file:literal;)*) => {$(
        #[test]
        fn $name() {
            edit_at_random($sample, $row, $file, std::env::var("PROWL_SEED").map_or(1, |seed| seed.parse().unwrap()));
        }
    )*};
}

in_each_kind! {
    in_a_tree: "guard", "chase tree", "guard/chase.tree.ron";
    in_a_machine: "guard", "guard machine", "guard/guard.machine.ron";
    in_a_behavior: "guard", "greet behavior", "dog/greet.behavior.ron";
    in_an_archetype: "guard", "dog archetype", "dog/dog.archetype.ron";
    in_a_level: "guard", "courtyard level", "courtyard.level.ron";
    among_doors_routes_and_shadows: "stealth", "house level", "house.level.ron";
    in_a_scenario_of_doors_and_routes: "stealth", "doors scenario", "doors.scenario.ron";
    in_the_settings: "guard", "Project settings", "prowl.ron";
    in_a_prefab: "hunters", "hunter prefab", "hunter.prefab.ron";
    in_a_query: "arena", "hideout query", "queries/hideout.query.ron";
    in_a_scenario: "guard", "chase scenario", "scenarios/chase.scenario.ron";
    in_a_script: "gatehouse", "keeper script", "keeper.rhai";
    in_a_list_of_game_nodes: "gatehouse", "game game nodes", "game.kinds.ron";
}
