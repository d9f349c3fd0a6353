use std::sync::Arc;

use prowl_core::logic::AssetKind;
use prowl_core::project::Asset;
use prowl_runtime::Project;
use prowl_runtime::logic::{AssetPath, Registry};
use prowl_runtime::project::Storage;

fn parse(name: &str, text: &str) -> Result<Asset, String> {
    Asset::parse(&AssetPath::new(name), text).map_err(|finding| finding.to_string())
}

fn findings(files: &[(&str, &str)]) -> Vec<String> {
    let storage = Storage::memory(files.iter().map(|(path, text)| (*path, text.as_bytes().to_vec())));
    Project::open(storage, Arc::new(Registry::standard())).unwrap().findings().iter().map(ToString::to_string).collect()
}

#[test]
fn every_sample_is_sound_and_saves_back_byte_for_byte() {
    for sample in prowl_samples::ALL {
        let project = Project::open(Storage::memory(sample.files()), Arc::new(Registry::standard())).unwrap();
        assert_eq!(project.findings(), []);
        for (path, bytes) in sample.files().into_iter().filter(|(path, _)| AssetPath::new(path).kind().is_some()) {
            assert_eq!(
                project.assets().get(&AssetPath::new(path)).unwrap().to_ron().unwrap().as_bytes(),
                bytes,
                "{path}"
            );
        }
    }
}

#[test]
fn what_is_unknown_and_any_text_survive_a_save() {
    let text = r#"(root: r#game.Bark(note: "say \"hi\"\n// 犬 \\", loud: Very(3, [1]), mode: Soft, at: (1, 2, 3), to: Key("a\"b"), children: [Wait(extra: "x")]))"#;
    let asset = parse("a.tree.ron", text).unwrap();
    let saved = asset.to_ron().unwrap();
    assert_eq!(parse("a.tree.ron", &saved).unwrap(), asset);
    assert!(
        ["r#game.Bark(", "loud: Very(3, [1])", "mode: Soft", "extra: \"x\""].iter().all(|part| saved.contains(part)),
        "{saved}"
    );
}

#[test]
fn missing_and_repeated_ids_are_repaired_the_same_way_each_time() {
    let text = r#"(root: Sequence(id: "a", children: [Wait(id: "a"), Wait(), Wait(), Wait(id: "b")]))"#;
    let Ok(Asset::Tree(tree)) = parse("a.tree.ron", text) else { panic!("it is a tree") };
    let ids: Vec<u32> = tree.root.as_ref().unwrap().descendants().map(|node| node.id.0).collect();
    assert_eq!((ids[0], ids[4], ids.iter().collect::<std::collections::BTreeSet<_>>().len()), (10, 11, 5));
    assert_eq!(parse("a.tree.ron", text), Ok(Asset::Tree(tree)));
}

#[test]
fn an_error_says_where_what_and_what_to_do() {
    let tree = "(\n  root: Some(Sequence(children: [\n    Wait(),\n    // a comment\n    MoveTo(target: Key(\"traget\")),\n  ])),\n)";
    assert_eq!(
        findings(&[("guard/chase.tree.ron", tree)]),
        ["guard/chase.tree.ron:5:5: Move To reads the key `traget`, which nothing writes. Did you mean `target`?"]
    );
}

#[test]
fn each_kind_of_fault_is_found() {
    for (name, text, expected) in [
        ("a.tree.ron", "(root: Wiat())", "Did you mean `Wait`?"),
        ("a.tree.ron", "(root: Wait(secnds: 1))", "Did you mean `seconds`?"),
        ("a.tree.ron", "(root: Wait(seconds: -1))", "must be a number from 0"),
        ("a.tree.ron", "(root: Wait(seconds: NaN))", "must be a number from 0"),
        ("a.tree.ron", "(root: Wait(children: [Wait()]))", "takes no children"),
        ("a.tree.ron", r#"(root: MoveTo(target: Key("has_target")))"#, "is of type Bool"),
        ("a.tree.ron", r#"(root: Condition(key: Key("home"), aborts: Own))"#, "but has none"),
        (
            "a.tree.ron",
            r#"(root: Selector(children: [Sequence(children: [Wait(), Condition(key: Key("home"), aborts: LowerPriority)])]))"#,
            "does not lead a branch",
        ),
        ("a.tree.ron", "(root: Wait(", "a.tree.ron:1:"),
        ("a.tree.ron", "(\n<<<<<<< ours\n", "a.tree.ron:2: The file has merge conflict markers"),
        ("a.tree.ron", "(leaves: [], version: 7)", "format version 7"),
        ("a.machine.ron", r#"(states: [(name: "A")], transitions: [(to: "a")])"#, "Did you mean `A`?"),
        ("a.machine.ron", r#"(states: [(name: "A"), (name: "A")])"#, "named `A` too"),
        ("a.machine.ron", r#"(states: [(name: "A", body: "b.tree.ron")])"#, "has no `b.tree.ron`"),
        ("a.machine.ron", r#"(states: [(name: "A", body: "a.machine.ron")])"#, "a.machine.ron → a.machine.ron"),
        ("a.behavior.ron", "(considerations: [(min: 1)])", "is empty"),
        ("a.level.ron", r#"(entities: [(name: "A", sight: (rnage: 1))])"#, "Did you mean `range`?"),
        ("a.level.ron", r#"(entities: [(name: "A", sight: (range: -1))])"#, "“Range” is -1"),
    ] {
        let found = findings(&[(name, text)]);
        assert!(found.len() == 1 && found[0].contains(expected), "{text}: {found:?}");
    }
}

#[test]
fn nesting_works_up_to_its_limit_and_is_refused_past_it() {
    let nested =
        |depth: usize| format!("(root: {}Wait(){})", "Sequence(children: [".repeat(depth - 1), "])".repeat(depth - 1));
    assert_eq!(findings(&[("a.tree.ron", &nested(256))]), [""; 0]);
    let deepest = parse("a.tree.ron", &nested(256)).unwrap();
    assert_eq!(parse("a.tree.ron", &deepest.to_ron().unwrap()).unwrap(), deepest);
    for text in [nested(257), nested(20_000), format!("(root: Wait(seconds: {}))", "[".repeat(100_000))] {
        assert!(parse("a.tree.ron", &text).unwrap_err().contains("256"));
    }
}

#[test]
fn a_new_asset_of_every_kind_is_known_by_its_suffix_and_reads_back() {
    for kind in AssetKind::ALL {
        let stem = if kind == AssetKind::Settings { "" } else { "new" };
        let name = format!("{stem}{}", kind.suffix());
        assert_eq!(AssetKind::of_file(&name), Some(kind));
        let asset = Asset::empty(kind);
        assert_eq!(parse(&name, &asset.to_ron().unwrap()), Ok(asset));
    }
}
