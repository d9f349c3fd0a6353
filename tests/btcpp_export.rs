//! An export loads in BehaviorTree.CPP 4.10 and behaves the same there, or warns about the difference.

use prowl_runtime::math::Random;

use crate::btcpp_files::{TestFolder, assert_has, file_of};
use crate::btcpp_loader::LibraryElement;
use crate::btcpp_meaning::run_tree;
use crate::driver::asset;
use crate::exporting::essence;
use crate::program::{json, refusal};

const PROBE: &str = r#"(name: "P", role: Task, params: [(name: "tag", kind: Text),
    (name: "plan", kind: Text, optional: true), (name: "see", kind: Value, optional: true)])"#;

/// The project `own`, and the export of its first tree.
struct Exported {
    folder: TestFolder,
    paths: Vec<String>,
    xml: String,
    warnings: String,
}

/// Each tree is its name and its root, where `P(` is short for a probe.
fn export(trees: &[(&str, &str)]) -> Exported {
    export_with_kinds("", trees)
}

fn export_with_kinds(kinds: &str, trees: &[(&str, &str)]) -> Exported {
    let folder = TestFolder::new();
    folder.write("own/prowl.ron", "()");
    folder.write("own/game.kinds.ron", format!("(kinds: [{PROBE}, {kinds}])"));
    let paths = Vec::from_iter(trees.iter().map(|(name, _)| format!("{name}.tree.ron")));
    for (path, (_, root)) in paths.iter().zip(trees) {
        let text = if root.is_empty() { "()".to_owned() } else { format!("(root: {root})") };
        folder.write(&format!("own/{path}"), text.replace("P(", "r#game.P("));
    }
    let result = json(folder.path(), &["export", &format!("own/{}", paths[0]), "-o", "out.xml"], 0);
    let messages = result["warnings"].as_array().unwrap().iter().map(|it| it["message"].as_str().unwrap());
    Exported { xml: folder.read("out.xml"), warnings: Vec::from_iter(messages).join("\n"), folder, paths }
}

impl Exported {
    fn loaded(&self) -> LibraryElement {
        LibraryElement::load(&self.xml)
    }

    /// The top node of a tree of the file, as the library sees it.
    fn top(&self, place: usize) -> String {
        self.loaded().children[place].children[0].to_xml().replace("&apos;", "'")
    }

    /// Imports the file without its `_prowl` attributes, and asserts that it runs like the original. Returns the run's
    /// log.
    fn assert_same_run(&self) -> String {
        self.folder.write("seen.xml", self.loaded().to_xml());
        let import = json(self.folder.path(), &["import", "seen.xml", "--into", "seen"], 0);
        // This warning marks the only case where an import shares more keys than the library does.
        assert!(!import["warnings"].to_string().contains("keeps it private"), "{}", self.xml);
        let run = run_tree(&self.folder.assets("own"), &asset(&self.paths[0]));
        assert_eq!(
            run_tree(&self.folder.assets("seen"), &asset(import["main"].as_str().unwrap())),
            run,
            "{}",
            self.xml
        );
        run
    }

    /// Asserts that importing the file gives the original trees.
    fn assert_round_trip(&self) {
        let import = json(self.folder.path(), &["import", "out.xml", "--into", "back"], 0);
        let (own, back) = (self.folder.assets("own"), self.folder.assets("back"));
        assert_eq!(import["main"], format!("imported/{}", self.paths[0]));
        for path in import["trees"].as_array().unwrap().iter().map(|path| path.as_str().unwrap()) {
            let before = own.tree(&asset(&path["imported/".len()..])).unwrap().root.clone();
            let after = back.tree(&asset(path)).unwrap().root.clone();
            assert_eq!(after.map(essence), before.map(essence), "{}", self.xml);
        }
    }
}

fn call(tree: &str, rest: &str) -> String {
    format!("Subtree(tree: \"{tree}.tree.ron\", {rest})")
}

fn sequence(children: &[&str]) -> String {
    format!("Sequence(children: [{}])", children.join(", "))
}

fn set(key: &str, text: &str) -> String {
    format!("SetValue(key: Key({key:?}), value: {text:?})")
}

fn see(key: &str) -> String {
    format!("P(tag: \"_\", see: Key({key:?}))")
}

#[test]
fn a_disabled_node_is_absent_under_every_parent() {
    let off = r#"P(tag: "off", disabled: true)"#;
    for (root, expected) in [
        (format!(r#"Parallel(needs: Any, children: [P(tag: "a", plan: "F"), {off}])"#), "aF -> Failed"),
        (format!(r#"Sequence(children: [Repeat(children: [{off}]), P(tag: "a")])"#), "aS -> Succeeded"),
        (format!(r#"Inverter(children: [{off}, P(tag: "a"), {off}])"#), "aS -> Failed"),
        (format!(r#"Selector(children: [Sequence(children: [{off}]), P(tag: "a")])"#), "aS -> Succeeded"),
        (format!("Succeeder(children: [{off}])"), " -> Failed"),
        (off.to_owned(), " -> Failed"),
    ] {
        let exported = export(&[("main", &root)]);
        assert!(!exported.top(0).contains("off") && exported.warnings.is_empty(), "{}", exported.xml);
        assert_eq!(exported.assert_same_run(), expected);
        exported.assert_round_trip();
    }
}

#[test]
fn a_disabled_node_needs_no_registering_and_causes_no_warning() {
    let off = r#"Uninterruptible(disabled: true, children: [Wait(random: 0.5), Inverter(), Log(text: "{a}")])"#;
    let exported = export(&[("main", &sequence(&[off, "Wait(disabled: true)", &see("k")]))]);
    assert_eq!(exported.top(0), r#"<Sequence><P see="{k}" tag="_"/></Sequence>"#);
    assert_eq!(exported.warnings, "");
    exported.assert_round_trip();
}

#[test]
fn a_file_with_timers_warns_once_that_they_count_real_time() {
    let limit = r#"TimeLimit(seconds: 2.0, children: [P(tag: "a")])"#;
    for root in ["Wait()", limit, &sequence(&["Wait()", limit, "Wait(seconds: 3.0)"])] {
        let exported = export(&[("main", root)]);
        assert_eq!(exported.warnings.matches("count real time").count(), 1, "{root}");
        exported.assert_round_trip();
    }
}

#[test]
fn an_empty_composite_or_tree_is_a_leaf_with_its_result() {
    let empty =
        ["Parallel()", "Sequence(reactive: true)", "Parallel(needs: Any)", "RandomSelector()", &call("none", "")];
    let exported = export(&[("main", &sequence(&empty)), ("none", "")]);
    assert_has(&exported.top(0), &["<Sequence><AlwaysSuccess/><AlwaysSuccess/><AlwaysFailure/><AlwaysFailure/><Sub"]);
    assert_eq!(exported.top(1), "<AlwaysFailure/>");
    assert_eq!(exported.warnings, "`none` is empty, so it is written as a tree that always fails.");
    exported.assert_round_trip();
}

#[test]
fn every_tree_gets_an_id_of_its_own_that_the_library_accepts() {
    let names = ["take cover", "take_cover", "take.cover", "root", "a&b", "Sleep", "SubTree", "P", "Prowl_Log", "né"];
    let calls = names.map(|name| call(name, ""));
    let main = sequence(&calls.each_ref().map(String::as_str)).replace("[", r#"[Log(text: "x"), "#);
    let roots: [String; 10] = std::array::from_fn(|place| format!("P(tag: \"{place}\")"));
    let mut trees = vec![("my main", main.as_str())];
    trees.extend(names.into_iter().zip(roots.iter().map(String::as_str)));
    let exported = export(&trees);
    assert_eq!(exported.assert_same_run(), "0S 1S 2S 3S 4S 5S 6S 7S 8S 9S -> Succeeded");
    assert_has(&exported.xml, &[r#"<BehaviorTree ID="né">"#, r#"main_tree_to_execute="my_main""#]);
    assert_has(&exported.warnings, &["take cover.tree.ron has the ID `take_cover_2`", "`Sleep_2` in the file"]);
    assert!(!exported.warnings.contains("take_cover.tree.ron"));
    exported.assert_round_trip();
}

#[test]
fn trees_of_one_name_in_two_folders_stay_apart() {
    let main = sequence(&[&call("guard/chase", ""), &call("watch/chase", ""), &call("chase_2", "")]);
    let [a, b, c] = ["a", "b", "c"].map(|tag| format!("P(tag: {tag:?})"));
    let exported = export(&[("main", &main), ("guard/chase", &a), ("watch/chase", &b), ("chase_2", &c)]);
    assert_eq!(exported.assert_same_run(), "aS bS cS -> Succeeded");
}

#[test]
fn every_kind_gets_an_id_and_ports_that_the_library_accepts() {
    let kinds = r#"(name: "Sleep", role: Task), (name: "Game_Sleep", role: Task), (name: "SubTree", role: Task),
        (name: "Prowl_Log", role: Task), (name: "root", role: Task), (name: "Dot", role: Task, xml_name: "a.b"),
        (name: "Twin", role: Task, xml_name: "P"), (name: "Ports", role: Task, params: [(name: "name", kind: Text),
        (name: "name_", kind: Text), (name: "x", kind: Text, xml_name: "goal.x")])"#;
    let root = r#"Sequence(reactive: true, children: [r#game.Sleep(), r#game.Game_Sleep(), r#game.SubTree(),
        r#game.Prowl_Log(), Log(text: "x"), r#game.root(), r#game.Dot(), r#game.Twin(), P(tag: "a"),
        r#game.Ports(name: "1", name_: "2", x: "3")])"#;
    let exported = export_with_kinds(kinds, &[("main", root)]);
    assert_has(
        &exported.top(0),
        &[
            r#"<Game_Sleep_/><Game_Sleep/><Game_SubTree/><Game_Prowl_Log/><Prowl_Log text="x"/>"#,
            r#"<Sequence><Action ID="a.b"/></Sequence><Game_P/>"#,
            r#"<Ports name_="1" name__="2" x="3"/>"#,
        ],
    );
    assert_has(&exported.warnings, &["the game's `Sleep` as `Game_Sleep_`", "the port `goal.x`"]);
    exported.assert_round_trip();
}

#[test]
fn a_note_is_never_a_port_a_script_or_a_name_that_is_refused() {
    let noted = |note: &str| call("sub", &format!("note: {note:?}"));
    let notes = ["Name: twice", "Name: twice", "Name: a\u{7f}", "XML k: \"other\"", "XML _skipIf: \"true\""].map(noted);
    let mut children = vec![r#"Wait(seconds: 0.0, note: "XML ID: \"x\"\nXML color: \"red\"")"#];
    children.extend(notes.iter().map(String::as_str));
    let exported = export(&[("main", &sequence(&children)), ("sub", &see("k"))]);
    let plain = r#"<SubTree ID="sub" _autoremap="true"/>"#.repeat(4);
    let named = r#"<SubTree ID="sub" _autoremap="true" name="twice"/>"#;
    assert_eq!(exported.top(0), format!(r#"<Sequence><Sleep msec="0"/>{named}{plain}</Sequence>"#));
    exported.assert_round_trip();
}

#[test]
fn a_mapped_key_of_any_name_reaches_the_subtree() {
    for key in ["enemy.hp", "_n", "name", "ID", "2nd", "a b", "名", "@g", "state"] {
        let mapped = call("sub", &format!("keys: {{{key:?}: Key(\"from\")}}"));
        let main = sequence(&[&set("from", "yes"), &set("enemy_hp", "no"), &set("n", "no"), &mapped]);
        let exported =
            export(&[("main", &main), ("sub", &sequence(&[&see(key), &call("inner", "")])), ("inner", &see(key))]);
        assert_eq!(exported.assert_same_run(), "_S=yes _S=yes -> Succeeded", "{key}");
        exported.assert_round_trip();
    }
}

#[test]
fn a_global_key_that_one_call_maps_is_still_global_in_other_calls() {
    let mapped = call("sub", r#"keys: {"@g": "mapped"}"#);
    let main = sequence(&[&set("@g", "global"), &mapped, &call("sub", ""), &call("sub", "private: true")]);
    let exported = export(&[("main", &main), ("sub", &see("@g"))]);
    assert_eq!(exported.assert_same_run(), "_S=mapped _S=global _S=global -> Succeeded");
    assert_eq!(exported.warnings, "");
    exported.assert_round_trip();
}

#[test]
fn a_key_that_starts_with_an_underscore_is_renamed_only_if_it_is_shared() {
    let trees =
        |rest: &str| export(&[("main", &sequence(&[&set("_n", "1"), &call("sub", rest)])), ("sub", &see("_n"))]);
    let (shared, private) = (trees(""), trees("private: true"));
    assert_eq!(shared.assert_same_run(), "_S=1 -> Succeeded");
    assert_has(&shared.warnings, &["the key `_n` is named `n`"]);
    shared.assert_round_trip();
    assert_eq!((private.assert_same_run().as_str(), private.warnings.as_str()), ("_S -> Succeeded", ""));
}

#[test]
fn a_key_and_the_global_key_of_its_name_stay_apart() {
    let exported = export(&[("main", &sequence(&[&set("k", "own"), &set("@k", "global"), &see("k"), &see("@k")]))]);
    assert_eq!(exported.assert_same_run(), "_S=own _S=global -> Succeeded");
    exported.assert_round_trip();
}

#[test]
fn a_renamed_key_is_renamed_in_defaults_and_text_templates_too() {
    let kind = r#"(name: "Aim", role: Task, params: [(name: "at", kind: Value, default: Key("_spot"))])"#;
    let sub = sequence(&["r#game.Aim()", r#"Log(text: "at {_spot}, { target }")"#]);
    let exported = export_with_kinds(kind, &[("main", &call("sub", "")), ("sub", &sub)]);
    assert_eq!(exported.top(1), r#"<Sequence><Aim at="{spot}"/><Prowl_Log text="at {spot}, {@target}"/></Sequence>"#);
    exported.assert_round_trip();
}

#[test]
fn text_that_the_library_would_misread_is_set_by_a_script() {
    let mapped = |text: &str| call("sub", &format!("private: true, keys: {{\"k\": {text:?}}}"));
    let through = |text: &str| format!(r#"_failureIf="_value_1 := '{text}'; false""#);
    for (root, expected) in [
        (r#"P(tag: " {x} ")"#.to_owned(), format!(r#"<P {} tag="{{_value_1}}"/>"#, through(" {x} "))),
        (r#"P(tag: "=")"#.to_owned(), format!(r#"<P {} tag="{{_value_1}}"/>"#, through("="))),
        (r#"P(tag: "{x} y")"#.to_owned(), r#"<P tag="{x} y"/>"#.to_owned()),
        (r#"Log(text: "{a}, {b}")"#.to_owned(), format!(r#"<Prowl_Log {} text="{{_value_1}}"/>"#, through("{a}, {b}"))),
        (mapped("007"), format!(r#"<SubTree ID="sub" {} k="{{_value_1}}"/>"#, through("007"))),
        (mapped("{x}"), format!(r#"<SubTree ID="sub" {} k="{{_value_1}}"/>"#, through("{x}"))),
        (set("k", "{x}"), r#"<SetBlackboard _successIf="k := '{x}'; true" output_key="k" value=""/>"#.to_owned()),
    ] {
        let exported = export(&[("main", &root), ("sub", &see("k"))]);
        assert_eq!(exported.top(0), expected);
        exported.assert_round_trip();
    }
}

#[test]
fn a_mapped_value_that_the_subtree_changes_is_reset_on_each_start() {
    let exported =
        export(&[("main", &call("sub", r#"keys: {"k": 3}"#)), ("sub", "SetValue(key: Key(\"k\"), value: 4)")]);
    assert_has(&exported.top(0), &[r#"_failureIf="_value_1 := 3; false" k="{_value_1}""#]);
    exported.assert_round_trip();
}

#[test]
fn a_script_sets_a_key_that_a_port_with_no_type_reads() {
    let root = sequence(&[&set("a.b", "x"), &see("a.b"), &set("typed", "y"), r#"P(tag: Key("typed"))"#]);
    assert_has(
        &export(&[("main", &root)]).top(0),
        &[r#"_successIf="a_b := 'x'; true""#, r#"see="{a_b}""#, r#"<SetBlackboard output_key="typed" value="y"/>"#],
    );
}

#[test]
fn the_main_tree_writes_and_clears_global_keys_without_their_at_sign() {
    let main = sequence(&[&call("sub", r#"keys: {"k": Key("@g")}"#), r#"ClearValue(key: Key("@g"))"#]);
    let exported = export(&[("main", &main), ("sub", &set("k", "x"))]);
    assert_has(&exported.top(0), &[r#" k="{g}""#, r#"<UnsetBlackboard key="g"/>"#]);
    assert_eq!(exported.warnings, "");
    exported.assert_round_trip();
}

#[test]
fn a_subtrees_model_and_a_nodes_own_scripts_survive_what_the_export_adds() {
    let folder = TestFolder::new();
    let result = folder.import(
        r#"<root BTCPP_format="4"><BehaviorTree ID="Main"><SubTree ID="Sub" a="1" _failureIf="late"/></BehaviorTree>
        <BehaviorTree ID="Sub"><SetBlackboard output_key="a" value="2"/></BehaviorTree><TreeNodesModel>
        <SubTree ID="Sub"><input_port name="left_out"/><input_port name="a"/><input_port name="b.c"/></SubTree>
        </TreeNodesModel></root>"#,
    );
    assert_has(
        &LibraryElement::load(&folder.round_trip("game", &result)).to_xml(),
        &[
            r#"<Sequence _failureIf="late"><SubTree ID="Sub" _failureIf="_value_1 := 1; false""#,
            r#"<SubTree ID="Sub"><input_port name="a"/></SubTree>"#,
        ],
    );
}

#[test]
fn each_difference_in_behavior_gives_a_warning() {
    let kinds =
        r#"(name: "Pick", role: Composite), (name: "Script", role: Task, params: [(name: "code", kind: Text)])"#;
    let watching = r#"Selector(children: [Condition(key: Key("k"), aborts: LowerPriority), Wait()])"#;
    let numbers = r#"Repeat(times: Key("n"), children: [Wait(seconds: Key("n"))])"#;
    for (root, expected) in [
        (watching, "cannot abort lower-priority branches"),
        ("Uninterruptible(children: [Wait()])", "Uninterruptible has no effect"),
        ("RandomSelector(children: [Wait(odds: 2.0)])", "Odds and considerations"),
        (r#"SetValue(key: Key("a"), value: Key("b"))"#, "copies `b` to `a`"),
        (&call("clear", ""), "clear.tree.ron clears `k`"),
        (&call("middle", ""), "`write` writes `k`, which is mapped to `@g`"),
        (r#"P(tag: "{it's}")"#, "reads the text `{it's}` as a key"),
        (&set("k", "{it's}"), "cannot set the key `k`"),
        (&call("write", r#"keys: {"k": "it's"}"#), "sets it only once"),
        (r#"r#game.Script(code: "hello")"#, "runs the scripts of `Script`"),
        ("r#game.Pick()", "refuses a `Pick` that has too few children"),
        ("Inverter(children: [Wait(), Wait()])", "too many children"),
        ("Retry(attempts: 3000000000, children: [Wait()])", "too large for the `int` port `attempts`"),
        (numbers, "both read the key `n`"),
        (&call("gone", ""), "no tree gone.tree.ron"),
        (&call("main", ""), "in a cycle"),
        (&sequence(&[&see("target"), &see("bt_target")]), "`bt_target` and `target` are two keys"),
    ] {
        let (middle, write) = (call("write", r#"keys: {"k": Key("@g")}"#), set("k", "x"));
        let trees = [("main", root), ("clear", r#"ClearValue(key: Key("k"))"#), ("middle", &middle), ("write", &write)];
        assert_has(&export_with_kinds(kinds, &trees).warnings, &[expected]);
    }
    let private = export(&[("main", &call("clear", "private: true")), ("clear", r#"ClearValue(key: Key("k"))"#)]);
    assert_eq!(private.warnings, "");
}

#[test]
fn an_edit_of_the_exported_file_is_not_undone() {
    let main = sequence(&[&set("k", "{x}"), &call("my sub", r#"keys: {"a.b": Key("k")}"#)]);
    let Exported { folder, xml, .. } = export(&[("main", &main), ("my sub", &see("a.b"))]);
    let more = r#"<SubTree ID="my_sub" a_b="new"/></Sequence>"#;
    folder.import(&xml.replace(r#"value="""#, r#"value="edited""#).replace("</Sequence>", more));
    assert_eq!(run_tree(&folder.assets("game"), &asset("imported/main.tree.ron")), "_S=edited _S=new -> Succeeded");
}

#[test]
fn damaged_prowl_attributes_are_refused_with_their_line() {
    let folder = TestFolder::new();
    for (text, expected) in [
        (file_of("<Sequence _prowl_hidden='&lt;a'><A/></Sequence>"), "in.xml:3: `_prowl_hidden` cannot be read"),
        (file_of("<A/>").replace("<root", "<root _prowl_names='[1]'"), "in.xml:1: `_prowl_names` cannot be read"),
    ] {
        folder.write("in.xml", text);
        assert_has(&refusal(folder.path(), &["import", "in.xml", "--into", "game"], 1), &[expected]);
    }
}

/// Generates trees of nodes that have library equivalents. Each tree calls only later trees, so there is no cycle.
struct Generator {
    random: Random,
    probes: usize,
}

const TREES: [&str; 4] = ["root", "take cover", "Sleep", "take.cover"];
const KEYS: [&str; 7] = ["k", "@k", "_k", "a.b", "a_b", "name", "state"];

impl Generator {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.below(choices.len())]
    }

    fn node(&mut self, tree: usize, depth: usize) -> String {
        let mut text = if depth == 0 { self.leaf(tree) } else { self.parent(tree, depth) };
        if self.random.below(6) == 0 {
            text = text.replacen('(', "(disabled: true, ", 1);
        }
        text
    }

    fn parent(&mut self, tree: usize, depth: usize) -> String {
        let composites = ["Sequence(", "Sequence(reactive: true, ", "Selector(", "Parallel(", "Parallel(needs: Any, "];
        let decorators = ["Inverter(", "Succeeder(", "Retry(attempts: 2, ", "Repeat(stop_on_failure: true, "];
        let (start, count) = match self.random.below(4) {
            0 => (self.pick(&decorators), 1),
            _ => (self.pick(&composites), 1 + self.random.below(4)),
        };
        let children = Vec::from_iter((0..count).map(|_| self.node(tree, depth - 1)));
        format!("{start}children: [{}])", children.join(", "))
    }

    fn leaf(&mut self, tree: usize) -> String {
        self.probes += 1;
        let (tag, key) = (format!("p{}", self.probes), self.pick(&KEYS));
        match self.random.below(3) {
            0 if key != "state" => set(key, &tag),
            1 if tree + 1 < TREES.len() => {
                let (callee, outer) = (self.pick(&TREES[tree + 1..]), self.pick(&KEYS[..6]));
                call(callee, &format!("{}keys: {{{key:?}: Key({outer:?})}}", self.pick(&["", "private: true, "])))
            }
            _ => format!("P(tag: {tag:?}, plan: {:?}, see: Key({key:?}))", self.pick(&["S", "S", "F", "RS", "RF"])),
        }
    }
}

#[test]
fn random_trees_with_disabled_nodes_and_awkward_names_load_run_the_same_and_come_back() {
    for seed in 0..20 {
        let mut generator = Generator { random: Random::new(seed, 0), probes: 0 };
        // Each tree ends by showing every key, so that any of them can be mapped.
        let shown = KEYS.map(see).join(", ");
        let roots: [String; 4] = std::array::from_fn(|tree| {
            sequence(&[&format!("Succeeder(children: [{}])", generator.node(tree, 2)), &generator.leaf(tree), &shown])
        });
        let exported = export(&Vec::from_iter(TREES.into_iter().zip(roots.iter().map(String::as_str))));
        exported.assert_same_run();
        exported.assert_round_trip();
    }
}
