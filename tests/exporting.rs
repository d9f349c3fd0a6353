//! Trees as XML and as SVG.

use prowl_runtime::logic::{Arg, Registry};
use prowl_runtime::project::Assets;
use prowl_runtime::tree::{Node, NodeId};
use quick_xml::events::Event;

use crate::btcpp_files::{TestFolder, assert_has};
use crate::driver::{Driver, asset, guard_project};
use crate::program::{json, refusal};

/// The text of a document and of its attributes, a line each, as a strict reader has them.
fn strictly_read(document: &str) -> String {
    let (mut reader, mut found) = (quick_xml::Reader::from_str(document), String::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) | Event::Empty(tag) => {
                for attribute in tag.attributes().map(Result::unwrap) {
                    assert!(!attribute.value.contains(&b'<'));
                    found += &attribute.normalized_value(quick_xml::XmlVersion::Implicit1_0).unwrap();
                    found += "\n";
                }
            }
            Event::Text(text) => found += &text.decode().unwrap(),
            Event::GeneralRef(name) => {
                found += &quick_xml::escape::unescape(&format!("&{};", name.decode().unwrap())).unwrap()
            }
            Event::Eof => return found,
            _ => {}
        }
    }
}

#[test]
fn names_with_markup_in_them_survive_in_xml_and_svg() {
    let names = ["tree", "sub", "kind", "name", "value", "key"].map(|what| format!("{what} <b> & \"q\" 'a' 名"));
    let [tree, sub, kind, name, value, key] = names.each_ref().map(quick_xml::escape::escape);
    let shop = TestFolder::new();
    let result = shop.import(&format!(
        r#"<root BTCPP_format="4"><BehaviorTree ID="{tree}"><SubTree ID="{sub}" name="{name}"/></BehaviorTree>
        <BehaviorTree ID="{sub}"><Action ID="{kind}" say="{value}" größe="{{{key}}}"/></BehaviorTree></root>"#
    ));
    let xml = shop.round_trip("game", &result);
    json(shop.path(), &["export", &format!("game/{}", result["main"].as_str().unwrap()), "-o", "out.svg"], 0);
    // No tree's ID can have markup in it. The round trip has shown that those two names are kept elsewhere.
    for (document, names) in [(xml, &names[2..]), (shop.read("out.svg"), &names[..])] {
        assert_has(&strictly_read(&document), &Vec::from_iter(names.iter().map(String::as_str)));
        assert!(!document.contains("<b>"));
    }
}

/// A tree with nothing that two equal trees may differ in: ids, defaults that are spelled out, `2` for `2.0`, and the
/// folders of subtrees.
pub fn essence(mut root: Node) -> Node {
    let registry = Registry::standard();
    root.for_each_mut(&mut |node| {
        node.id = NodeId::UNSET;
        for param in registry.declaration(&node.call.kind).into_iter().flat_map(|kind| &kind.params) {
            node.call.args.extend(
                param
                    .default
                    .clone()
                    .map(|default| (param.name.clone(), node.call.args.get(&param.name).cloned().unwrap_or(default))),
            );
        }
        for arg in node.call.args.values_mut() {
            if let Some(path) = arg.as_asset() {
                *arg = path.name().into();
            } else if let Arg::Literal(value) = arg {
                *value = value.as_number().map_or(value.clone(), |number| (number as f32).into());
            }
        }
    });
    root
}

#[test]
fn every_tree_of_every_sample_comes_back_from_xml_as_it_was() {
    let mut count = 0;
    for sample in prowl_samples::ALL {
        let assets = Assets::read(&prowl_runtime::project::Storage::memory(sample.files())).unwrap();
        for (path, tree) in assets.paths().filter_map(|path| Some((path, assets.tree(path)?))) {
            let shop = TestFolder::new();
            json(shop.path(), &["export", "--sample", sample.name, path.as_str(), "-o", "out.xml"], 0);
            json(shop.path(), &["import", "out.xml", "--into", "game"], 0);
            assert_eq!(essence(shop.root("game", path.name())), essence(tree.root.clone().unwrap()), "{path}");
            count += 1;
        }
    }
    assert!(count > 30);
}

#[test]
fn what_the_format_has_no_words_for_comes_back_too() {
    let shop = TestFolder::new();
    shop.write("own/prowl.ron", "()");
    shop.write(
        "own/game.kinds.ron",
        r#"(kinds: [(name: "Sleep", role: Task, stand_in: RunFor(2.0)), (name: "Watch", role: Service),
        (name: "Is", role: Condition, params: [(name: "name", kind: Choice([(name: "Hot", label: "hot")]))])])"#,
    );
    shop.write("own/sub.tree.ron", r#"(root: Log(text: "{a b} and {said}"))"#);
    shop.write(
        "own/all.tree.ron",
        r#"(root: Selector(note: "Two\nlines.", children: [
            r#game.Is(name: Hot, aborts: Both, note: "Gate.", children: [r#game.Sleep()]),
            RandomSelector(children: [Wait(odds: 3.0, random: 0.5), Inverter(disabled: true), Wait(seconds: 0.0005)]),
            UtilitySelector(quiet: true, children: [
                Cooldown(name: "c", considerations: [(input: TargetDistance(), max: 9.0)], children: [Wait()])]),
            r#game.Watch(interval: 2.0, children: [Repeat(times: 2, children: [Wait(seconds: Key("t"))])]),
            Parallel(needs: Any, children: [SetValue(key: Key("p"), value: (1.0, 2.0, 3.0))]),
            SetValue(key: Key("n"), value: "42"), SetValue(key: Key("m"), value: "{no key}"),
            Subtree(tree: "sub.tree.ron", keys: {"a b": Key("n"), "said": "true"}),
        ]))"#,
    );
    let export = json(shop.path(), &["export", "own/all.tree.ron", "-o", "out.xml"], 0);
    assert_has(&export["warnings"].to_string(), &["`Prowl_RandomSelector`", "the key `a b`"]);
    let xml = shop.read("out.xml");
    assert_has(&xml, &["<Game_Sleep/>", r#"<Sleep msec="1000"/>"#, r#"<Action ID="Prowl_Wait">"#]);

    shop.import_file("out.xml", "game");
    let (own, back) = (shop.assets("own"), shop.assets("game"));
    let before = own.tree(&asset("all.tree.ron")).unwrap().root.clone().unwrap();
    assert_eq!(essence(shop.root("game", "all")), essence(before), "{xml}");
    let kinds = &back.kinds(&asset("imported/nodes.kinds.ron")).unwrap().kinds;
    assert!(own.kinds(&asset("game.kinds.ron")).unwrap().kinds.iter().all(|kind| kinds.contains(kind)));

    shop.import_file("out.xml", "own");
    assert!(!shop.path().join("own/imported/nodes.kinds.ron").exists());
}

#[test]
fn a_picture_has_a_box_for_each_node_and_none_overlap() {
    let shop = TestFolder::new();
    let result = json(shop.path(), &["export", "--sample", "arena", "surround", "-o", "out.SVG"], 0);
    let svg = shop.read("out.SVG");
    let number = |line: &str, name: &str| -> f32 {
        line.split(&format!(" {name}=\"")).nth(1).unwrap().split('"').next().unwrap().parse().unwrap()
    };
    let frames = svg.lines().filter(|line| line.contains(" rx="));
    let boxes = Vec::from_iter(frames.map(|line| ["x", "y", "width", "height"].map(|name| number(line, name))));
    assert_eq!(result["nodes"], boxes.len());
    for (index, &[x, y, width, height]) in boxes.iter().enumerate() {
        assert!(x > 0.0 && y > 0.0 && x + width < number(&svg, "width") && y + height < number(&svg, "height"));
        let is_clear = |&[a, b, w, h]: &[f32; 4]| a + w <= x || x + width <= a || b + h <= y || y + height <= b;
        assert!(boxes[..index].iter().all(is_clear));
    }
}

#[test]
fn export_refuses_what_is_no_tree_and_any_other_kind_of_output() {
    let project = guard_project();
    let refused = |tree, file, status| refusal(project.path(), &["export", tree, "-o", file], status);
    assert_has(&refused("sentry.tree.ron", "sentry.tree.ron", 2), &[".xml or .svg"]);
    assert_has(&refused("courtyard.level.ron", "out.xml", 1), &["no such behavior tree", "sentry.tree.ron"]);
    std::fs::write(project.path().join("sentry.tree.ron"), "(root: \n").unwrap();
    assert_has(&refused("sentry.tree.ron", "out.xml", 1), &["sentry.tree.ron:1:"]);
    assert!(!project.path().join("out.xml").exists());
}

#[test]
fn the_editor_exports_the_open_tree_and_asks_before_it_replaces_a_file() {
    let project = guard_project();
    let read = |name: &str| std::fs::read_to_string(project.path().join(name)).unwrap();
    std::fs::write(project.path().join("sentry.svg"), "mine").unwrap();
    let mut editor = Driver::open(project.path());
    editor.command("sentry.tree").command("Export tree as SVG").click("Export file");
    assert!(editor.shows("already exists") && read("sentry.svg") == "mine");
    editor.click("Export file");
    assert_has(&read("sentry.svg"), &["<svg", ">sentry</text>"]);

    assert!(editor.command("Export tree as XML").click("Export file").shows("must register them"));
    assert_has(&read("sentry.xml"), &[r#"<BehaviorTree ID="sentry">"#]);
}
