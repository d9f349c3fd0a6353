//! A save keeps the comments and the layout that people gave a file.

use std::collections::BTreeSet;
use std::path::Path;

use prowl_core::logic::AssetKind;
use prowl_core::project::{Asset, Piece};
use prowl_runtime::logic::{AssetPath, Call, Declaration, Registry};
use prowl_runtime::math::Random;
use prowl_runtime::project::Storage;
use prowl_runtime::tree::{Node, NodeId};

use crate::comments::{commented, tokens};

/// Every RON asset of the samples, as Prowl writes them, and of the frozen projects, as people do.
fn files() -> Vec<(AssetPath, String)> {
    let formats = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/formats");
    let frozen = ["v1", "v1-editing", "v1-fights", "v1-runs"].map(|name| Storage::folder(formats.join(name)));
    let samples = prowl_samples::ALL.iter().map(|sample| Storage::memory(sample.files()));
    let mut files = Vec::new();
    for storage in frozen.into_iter().chain(samples) {
        for path in storage.list().unwrap().into_iter().filter(|path| path.kind() != Some(AssetKind::Script)) {
            let text = storage.read_text(&path).unwrap();
            let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            files.push((path, lines.map(|line| format!("{line}\n")).collect()));
        }
    }
    files
}

fn random_for(round: u64) -> Random {
    Random::new(std::env::var("PROWL_SEED").map_or(0, |seed| seed.parse().unwrap()), round)
}

/// Saves `asset` over `file`, and checks that it loads again, with each comment once.
fn saved(asset: &Asset, path: &AssetPath, file: &str, comments: &[String]) -> String {
    let text = asset.to_ron_over(path, file).unwrap();
    let loaded = Asset::parse(path, &text).unwrap_or_else(|fault| panic!("{fault}\n{text}"));
    assert_eq!(loaded.to_ron(), asset.to_ron(), "{path}\n{text}");
    for comment in comments {
        assert_eq!(text.matches(comment.as_str()).count(), 1, "{comment} of\n{file}\nin\n{text}");
    }
    text
}

#[test]
fn in_every_kind_of_asset_one_changed_value_changes_one_line_and_keeps_all_comments() {
    let mut kinds = BTreeSet::new();
    for ((path, plain), round) in files().iter().flat_map(|file| [file; 6]).zip(0..) {
        let mut random = random_for(round);
        let is_value = |token: &std::ops::Range<usize>| {
            let is_number = plain[token.clone()].parse::<f32>().is_ok() && !plain[..token.start].ends_with("version: ");
            is_number || plain[..token.start].ends_with("description: ")
        };
        let values = Vec::from_iter(tokens(plain).into_iter().filter(is_value));
        let Some(value) = values.get(random.below(values.len().max(1))).cloned() else { continue };
        let old = &plain[value.clone()];
        let new = if old.contains('"') {
            "\"Other.\""
        } else if old.contains('.') {
            "37.5"
        } else {
            "37"
        };
        let Ok(edited) = Asset::parse(path, &[&plain[..value.start], new, &plain[value.end..]].concat()) else {
            continue;
        };
        if old == new {
            continue;
        }

        let (file, comments) = commented(plain, 1 + random.below(30), &mut random);
        let untouched = Asset::parse(path, &file).unwrap_or_else(|fault| panic!("{fault}\n{file}"));
        assert_eq!(untouched.to_ron(), Asset::parse(path, plain).unwrap().to_ron(), "comments mean nothing:\n{file}");
        assert_eq!(saved(&untouched, path, &file, &comments), file);

        let text = saved(&edited, path, &file, &comments);
        let changed = file.lines().zip(text.lines()).filter(|(before, after)| before != after).count();
        assert!(changed == 1 && file.lines().count() == text.lines().count(), "{old} in\n{file}\nbecame\n{text}");
        kinds.insert(path.kind().unwrap());
    }
    assert!(kinds.len() >= 10, "the samples have ten kinds of RON asset, but only these were edited: {kinds:?}");
}

#[test]
fn any_asset_can_be_saved_over_any_other_of_its_kind_and_keeps_all_comments() {
    let files = files();
    for ((path, plain), round) in files.iter().flat_map(|file| [file; 4]).zip(0..) {
        let mut random = random_for(round);
        let others = Vec::from_iter(files.iter().filter(|(other, _)| other.kind() == path.kind()));
        let other = Asset::parse(path, &others[random.below(others.len())].1).unwrap();
        let (file, comments) = commented(plain, 20, &mut random);
        saved(&other, path, &file, &comments);
    }
}

/// Moves, wraps, adds or deletes one node.
fn edit_tree(root: &mut Node, random: &mut Random) {
    let with_random_node = |root: &mut Node, random: &mut Random, edit: &mut dyn FnMut(&mut Node)| {
        let ids = Vec::from_iter(root.descendants().map(|node| node.id));
        let mut chosen = Some(ids[random.below(ids.len())]);
        root.for_each_mut(&mut |node| {
            if chosen.take_if(|chosen| *chosen == node.id).is_some() {
                edit(node);
            }
        });
    };
    let mut new = Node::new(Call::new("Sequence"), Vec::new());
    new.id = NodeId(1 + random.below(1 << 30) as u32);
    let place = random.below(1000);
    let choice = random.below(4);
    if choice == 0 {
        return with_random_node(root, random, &mut |node| {
            *node = Node { children: vec![node.clone()], ..new.clone() }
        });
    }
    let mut moved = Some(new);
    if choice >= 2 {
        with_random_node(root, random, &mut |node| {
            moved = (!node.children.is_empty()).then(|| node.children.remove(place % node.children.len()));
        });
    }
    if let Some(moved) = moved.filter(|_| choice != 3) {
        with_random_node(root, random, &mut |node| {
            node.children.insert(place % (node.children.len() + 1), moved.clone())
        });
    }
}

#[test]
fn a_comment_stays_with_its_node_wherever_that_moves() {
    let trees = files().into_iter().filter(|(path, _)| path.kind() == Some(AssetKind::Tree));
    for ((path, plain), round) in Vec::from_iter(trees).iter().flat_map(|file| [file; 6]).zip(0..) {
        let Ok(Asset::Tree(mut tree)) = Asset::parse(path, plain) else { panic!("{path}") };
        // Each node but the root gets a comment that names it.
        let written = Asset::Tree(tree.clone()).to_ron().unwrap();
        let lines = Vec::from_iter(written.lines());
        let (mut file, mut comments) = (String::new(), Vec::new());
        for (line, next) in lines.iter().zip(lines.iter().skip(1).chain([&""])) {
            if let Some(id) = next.trim().strip_prefix("id: ").filter(|_| !line.contains("root: ")) {
                comments.push(format!("// about {}", id.trim_matches(['"', ','])));
                file += &format!("{}{}\n", &line[..line.len() - line.trim_start().len()], comments.last().unwrap());
            }
            file += &format!("{line}\n");
        }

        let mut random = random_for(round);
        (0..3).for_each(|_| edit_tree(tree.root.as_mut().unwrap(), &mut random));
        let edited = Asset::Tree(tree.clone());
        let text = saved(&edited, path, &file, &comments);
        let lines = Vec::from_iter(text.lines().map(str::trim));
        for id in tree.root.iter().flat_map(Node::descendants).map(|node| String::from(node.id)) {
            if let Some(at) = lines.iter().position(|line| *line == format!("// about {id}")) {
                assert_eq!(lines[at + 2], format!("id: \"{id}\","), "{text}");
            }
        }
        {
            let plain: String =
                text.lines().filter(|it| !it.contains("// about")).map(|it| format!("{it}\n")).collect();
            assert_eq!(plain, edited.to_ron().unwrap(), "a file in Prowl's layout stays in it");
        }
    }
}

#[test]
fn a_typed_level_keeps_its_layout_and_line_endings_as_pieces_and_fields_come_and_go() {
    let path = AssetPath::new("a.level.ron");
    let file = "// Hall\n(\n  bake_on_load: true, // as usual\n  geometry: [\n    // North\n    (name: \"a\", shape: Box(1, 2, 3)),\n    \
                // South\n    (name: \"b\", shape: Box(1, 2, 3), /* turned */ rotation: (0, 90, 0)), // tall\n    \
                // Old\n    (name: \"c\", shape: Sphere(1)),\n  ],\n)\n";
    let expected = "// Hall\n(\n  bake_on_load: true, // as usual\n  geometry: [\n    // South\n    \
                    (name: \"b\", shape: Box(1, 2, 3) /* turned */), // tall\n    // North\n    \
                    (name: \"north\", shape: Box(1, 2, 3), double_sided: true),\n    // Old\n  ],\n)\n";
    let Ok(Asset::Level(mut level)) = Asset::parse(&path, file) else { panic!() };
    level.geometry = vec![
        Piece { rotation: Default::default(), ..level.geometry[1].clone() },
        Piece { name: "north".to_owned(), double_sided: true, ..level.geometry[0].clone() },
    ];
    let level = Asset::Level(level);
    assert_eq!(level.to_ron_over(&path, file).unwrap(), expected);
    assert_eq!(level.to_ron_over(&path, &file.replace('\n', "\r\n")).unwrap(), expected.replace('\n', "\r\n"));
}

#[test]
fn an_export_of_a_games_nodes_keeps_the_comments_in_the_list() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("game.kinds.ron");
    let typed = "(\n    kinds: [\n        // Not in the game yet.\n        (name: \"Planned\"),\n    ],\n)\n";
    std::fs::write(&file, typed).unwrap();
    let mut registry = Registry::standard();
    registry.add_simple_task(Declaration::new("Refill", "Fills the magazine."), |_| {
        |_: &mut prowl_runtime::logic::Context<_>| true.into()
    });
    registry.export_to(&file).unwrap();
    let text = std::fs::read_to_string(&file).unwrap();
    assert!(
        text.contains("// Not in the game yet.\n        (name: \"Planned\"),") && text.contains("Refill"),
        "{text}"
    );
}
