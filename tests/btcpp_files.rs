//! Imports of realistic BehaviorTree.CPP files, valid and invalid, and their effect on a project.

use std::fs;
use std::path::{Path, PathBuf};

use eframe::egui::{Key, Modifiers};
use prowl_runtime::logic::{Arg, Declaration, ParamKind, Role};
use prowl_runtime::project::{Assets, Storage};
use prowl_runtime::tree::Node;
use serde_json::Value;

use crate::driver::{Driver, asset, empty_project};
use crate::program::{json, refusal};

/// A temporary folder. Imports go to its project `game`.
pub struct TestFolder(tempfile::TempDir);

/// A file whose one tree, `Main`, is this node.
pub fn file_of(node: &str) -> String {
    format!("<root BTCPP_format=\"4\">\n<BehaviorTree ID=\"Main\">\n{node}\n</BehaviorTree>\n</root>")
}

fn warnings(result: &Value) -> String {
    let lines = result["warnings"].as_array().unwrap().iter();
    lines.map(|it| format!("{}: {}\n", it["line"], it["message"].as_str().unwrap())).collect()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part} in:\n{text}"));
}

impl TestFolder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let file = self.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, contents).unwrap();
        file
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn assets(&self, project: &str) -> Assets {
        Assets::read(&Storage::folder(self.path().join(project))).unwrap()
    }

    pub fn root(&self, project: &str, tree: &str) -> Node {
        self.assets(project).tree(&asset(&format!("imported/{tree}.tree.ron"))).unwrap().root.clone().unwrap()
    }

    fn kind(&self, name: &str) -> Declaration {
        let assets = self.assets("game");
        let mut kinds = assets.paths().filter_map(|path| assets.kinds(path)).flat_map(|list| &list.kinds);
        kinds.find(|kind| kind.name == name).unwrap_or_else(|| panic!("no kind {name}")).clone()
    }

    /// Imports a file, and requires that the project then has no errors.
    pub fn import_file(&self, file: &str, project: &str) -> Value {
        let result = json(self.path(), &["import", file, "--into", project], 0);
        let check = crate::program::command(self.path(), &["check", project]).output().unwrap();
        assert!(check.status.success(), "{file}: {}", String::from_utf8_lossy(&check.stdout));
        result
    }

    pub fn import(&self, text: &str) -> Value {
        self.write("in.xml", text);
        self.import_file("in.xml", "game")
    }

    /// Asserts that exporting and importing each tree leaves it unchanged. Returns the main tree's XML.
    pub fn round_trip(&self, project: &str, import: &Value) -> String {
        let (before, mut main) = (self.assets(project), String::new());
        for path in import["trees"].as_array().unwrap().iter().map(|path| path.as_str().unwrap()) {
            let other = Self::new();
            json(other.path(), &["export", self.path().join(project).join(path).to_str().unwrap(), "-o", "out.xml"], 0);
            let (again, after) = (other.import_file("out.xml", "game"), other.assets("game"));
            assert_eq!(again["main"], path);
            for path in again["trees"].as_array().unwrap().iter().map(|path| asset(path.as_str().unwrap())) {
                assert_eq!(after.tree(&path).unwrap(), before.tree(&path).unwrap(), "{}", other.read("out.xml"));
            }
            if import["main"] == path {
                main = other.read("out.xml");
            }
        }
        main
    }

    fn refusal(&self, text: impl AsRef<[u8]>) -> String {
        self.write("in.xml", text);
        let message = refusal(self.path(), &["import", "in.xml", "--into", "game"], 1);
        assert!(!self.path().join("game").exists(), "a refused file left a project behind");
        message
    }
}

const MISSION: &str = r#"<?xml version="1.0"?>
<!-- Fetches things. -->
<root BTCPP_format="4" main_tree_to_execute="Main">
  <BehaviorTree ID="Main">
    <Retrying tries="3" name="Outer" _skipIf="done && n < 2">
      <SequenceWithMemory _description="In order.">
        <Script code="n := 1;&#10;done := false"/> <!-- Start afresh. -->
        <Wait wait_duration="5" id="007" spent="{t}" log=""/>
        <Condition ID="IsNear" range="-1" where="47.123456789"/>
        <SubTree ID="Grab" item="{=}" _onFailure="done = true" _post="n += 1"/>
        <SubTree ID="Grab" _autoremap="true" spare="{x}"/>
      </SequenceWithMemory>
      <Sequence color="red"><AlwaysFailure/></Sequence>
    </Retrying>
  </BehaviorTree>
  <BehaviorTree ID="Grab"><Action ID="Close" on="{item}"/></BehaviorTree>
  <TreeNodesModel>
    <Action ID="Wait">
      <input_port name="wait_duration" type="double" default="1.0">Seconds &amp; more.</input_port>
      <output_port name="spent" type="std::chrono::seconds"/>
      <inout_port name="log"/>
    </Action>
    <Condition ID="IsNear"><input_port name="range" type="int"/><input_port name="where" type="double"/></Condition>
    <Control ID="Unused"/>
    <SubTree ID="Grab"><input_port name="item">What to grab.</input_port></SubTree>
  </TreeNodesModel>
</root>"#;

#[test]
fn other_nodes_become_the_games_kinds_with_their_ports() {
    let folder = TestFolder::new();
    let result = folder.import(MISSION);
    assert_eq!(result["trees"], serde_json::json!(["imported/Grab.tree.ron", "imported/Main.tree.ron"]));
    assert_eq!((&result["main"], &result["nodes"]), (&"imported/Main.tree.ron".into(), &12.into()));
    let roles = ["Retrying", "SequenceWithMemory", "Wait", "IsNear", "Close", "Unused"].map(|it| folder.kind(it).role);
    assert_eq!(roles, [Role::Composite, Role::Composite, Role::Task, Role::Condition, Role::Task, Role::Composite]);

    let [duration, spent, ..] = &folder.kind("Wait").params[..] else { panic!("ports are missing") };
    assert!(matches!(duration.kind, ParamKind::Number { .. }) && duration.description == "Seconds & more.");
    assert!(matches!(spent.kind, ParamKind::Key { writes: true, .. }) && duration.default == Some(1.0.into()));
    let root = folder.root("game", "Main");
    let wait = &root.descendants().find(|node| node.call.kind == "game.Wait").unwrap().call;
    let expected = [("id_", "007".into()), ("spent", Arg::Key("t".into())), ("wait_duration", 5.0.into())];
    assert_eq!(wait.args, expected.map(|(name, arg)| (name.to_owned(), arg)).into());
}

#[test]
fn unsupported_content_gives_a_warning_with_its_line_and_is_exported_again() {
    let folder = TestFolder::new();
    let result = folder.import(MISSION);
    assert_has(
        &warnings(&result),
        &[
            "5: `Retrying` is one of the game's own",
            "5: The scripts in `_skipIf` do not run",
            "6: No built-in node is equivalent to `SequenceWithMemory`",
            "7: The script of this `Script` is kept, but not run",
            "10: The scripts in `_onFailure`, `_post` are kept",
            "uses the key `spare`",
            "13: `color` has no effect",
        ],
    );
    assert_has(
        &folder.round_trip("game", &result),
        &[
            r#"<Retrying tries="3" name="Outer" _description="Fetches things." _skipIf="done &amp;&amp; n &lt; 2">"#,
            r#"<Script code="n := 1;&#10;done := false" _description="Start afresh."/>"#,
            r#"<Wait id="007" spent="{t}" wait_duration="5.0"/>"#,
            r#"<IsNear range="-1" where="47.123456789"/>"#,
            r#"<SubTree ID="Grab" item="{item}" _onFailure="done = true" _post="n += 1"/>"#,
            r#"<SubTree ID="Grab" _autoremap="true" spare="{x}"/>"#,
            r#"<Sequence _prowl_note_color="red">"#,
            r#"<AlwaysFailure/>"#,
            r#"<output_port name="spent" type="std::chrono::seconds"/>"#,
            r#"<inout_port name="log"/>"#,
            r#"<input_port name="item">What to grab.</input_port>"#,
        ],
    );
}

#[test]
fn a_library_node_with_no_exact_equivalent_becomes_a_custom_kind() {
    let nodes = [
        ("Parallel", r#"success_count="1" failure_count="1"><A/><A/>"#),
        ("Parallel", r#"success_count="2"><A/><A/><A/>"#),
        ("Repeat", r#"num_cycles="0"><A/>"#),
        ("RetryUntilSuccessful", r#"num_attempts="{n}"><A/>"#),
        ("Timeout", r#"msec="0"><A/>"#),
        ("Sleep", r#"msec="{pause}">"#),
        ("SequenceStar", "><A/>"),
        ("Switch2", r#"variable="{v}" case_1="1" case_2="b"><A/><A/><A/>"#),
        ("LoopInt", r#"queue="1;2" value="{v}"><A/>"#),
    ];
    let folder = TestFolder::new();
    let all = String::from_iter(nodes.map(|(id, rest)| format!("<{id} {rest}</{id}>")));
    let result = folder.import(&file_of(&format!("<Sequence>{all}</Sequence>")));
    assert!(folder.root("game", "Main").children.iter().all(|node| node.call.kind.starts_with("game.")));
    assert_eq!(warnings(&result).matches("No built-in node is equivalent").count(), nodes.len());
    let xml = folder.round_trip("game", &result);
    assert!(xml.contains("<SequenceWithMemory>") && xml.matches(" ID=").count() == 2, "{xml}");
}

#[test]
fn keys_of_any_type_and_of_built_in_names_pass_the_checker() {
    let folder = TestFolder::new();
    let result = folder.import(
        r#"<root BTCPP_format="4"><BehaviorTree ID="Main"><Sequence>
        <SetBlackboard output_key="target" value="1;2;3"/><SetBlackboard output_key="n" value="4"/>
        <Go to="{target}" speed="{n}"/><SubTree ID="Sub" s="fast"/></Sequence></BehaviorTree>
        <BehaviorTree ID="Sub"><Go to="{@target}" pace="{s}"/></BehaviorTree><TreeNodesModel><Action ID="Go">
        <input_port name="speed" type="double"/><input_port name="pace" type="float"/></Action></TreeNodesModel></root>"#,
    );
    assert_has(&warnings(&result), &["The key `target` is renamed to `bt_target`"]);
    assert_eq!(folder.root("game", "Sub").call.args["to"], Arg::Key("target".into()));
    assert_has(
        &folder.round_trip("game", &result),
        &[r#"output_key="target""#, r#"to="{target}""#, r#"to="{@target}""#],
    );
}

#[test]
fn a_mapping_that_format_3_ignored_is_still_ignored_after_an_export() {
    let folder = TestFolder::new();
    let result = folder.import(
        r#"<root><BehaviorTree ID="Main"><SubTree ID="Sub" __shared_blackboard="true" x="y"/></BehaviorTree>
        <BehaviorTree ID="Sub"><A on="{x}"/></BehaviorTree></root>"#,
    );
    assert_has(&folder.round_trip("game", &result), &[r#"<SubTree ID="Sub" _autoremap="true" _ignored_x="y"/>"#]);
}

#[test]
fn a_groot_project_brings_in_each_file_once_and_finds_ros_packages_nearby() {
    let (folder, tree) =
        (TestFolder::new(), |id: &str, node: &str| format!("<BehaviorTree ID='{id}'>{node}</BehaviorTree>"));
    let includes = r#"<include path="trees\a.xml"/><include path="trees/b.xml"/>
        <include ros_pkg="arm" path="c.xml"/><include ros_pkg="absent" path="d.xml"/>"#;
    folder.write("src/app/all.btproj", format!("<root BTCPP_format='4' project_name='All'>{includes}</root>"));
    let top = tree("A", "<Sequence><B/><SubTree ID='C'/><SubTree ID='D'/></Sequence>");
    folder.write("src/app/trees/a.xml", format!("<root><include path='./b.xml'/>{top}</root>"));
    folder.write("src/app/trees/b.xml", format!("<root>{}</root>", tree("B", "<AlwaysSuccess/>")));
    folder.write("src/arm/c.xml", format!("<root>{}</root>", tree("C", "<C/>")));
    let result = folder.import_file("src/app/all.btproj", "game");
    assert_eq!((&result["main"], result["trees"].as_array().unwrap().len()), (&"imported/A.tree.ron".into(), 4));
    assert_has(&warnings(&result), &["2: `d.xml` is not imported", "`D` is called but not defined"]);
    assert_eq!(folder.root("game", "A").children[0].call.args["tree"], "imported/B.tree.ron".into());
    assert_eq!(folder.root("game", "C").call.kind, "game.C");

    folder.import(&format!("<root>{}</root>", tree("D", "<AlwaysFailure/>")));
    assert_eq!(folder.root("game", "D").call.kind, "Selector");
}

#[test]
fn every_id_gets_a_safe_file_of_its_own() {
    let (folder, long) = (TestFolder::new(), "é".repeat(300));
    let ids = ["../../up", "/etc/x", "c:\\d", ".hidden", "CON", "50%20", "Same", "same", "Twice", "Twice", &long];
    let trees = ids.iter().enumerate().map(|(n, id)| format!("<BehaviorTree ID='{id}'><A n='{n}'/></BehaviorTree>"));
    let result = folder.import(&format!("<root>{}</root>", String::from_iter(trees)));
    assert_eq!(fs::read_dir(folder.path().join("game/imported")).unwrap().count(), ids.len() + 1);
    assert_eq!(folder.assets("game").paths().count(), ids.len() + 2);
    assert_has(&result["trees"].to_string(), &["%2E.%2F..%2Fup.", "%43ON.", "Same.", "same 2.", "Twice 2."]);
    assert_has(&warnings(&result), &["`same` is imported as", "also has the ID `Twice`", "name is too long"]);
    assert_eq!(folder.root("game", "Twice").call.args["n"], 9_i64.into());
    folder.round_trip("game", &result);
}

#[test]
fn byte_order_marks_and_line_endings_make_no_difference() {
    let (folder, windows) = (TestFolder::new(), format!("\u{feff}{}", MISSION.replace('\n', "\r\n")));
    let plain = folder.import(MISSION);
    folder.write("8.xml", &windows);
    folder.write("16.xml", Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes)));
    for (file, project) in [("8.xml", "a"), ("16.xml", "b")] {
        assert_eq!(warnings(&folder.import_file(file, project)), warnings(&plain));
        assert_eq!(folder.assets(project), folder.assets("game"));
    }
}

#[test]
fn importing_again_changes_nothing_and_replaces_an_edited_tree_only_when_asked() {
    let folder = TestFolder::new();
    folder.import(MISSION);
    let first = folder.assets("game");
    folder.import(MISSION);
    assert_eq!(folder.assets("game"), first);

    let edited = "(root: Wait()) // Mine.";
    folder.write("game/imported/Grab.tree.ron", edited);
    assert_has(&warnings(&folder.import(MISSION)), &["`Grab` is imported as imported/Grab 2.tree.ron"]);
    assert_eq!(folder.read("game/imported/Grab.tree.ron"), edited);
    assert_has(&folder.read("game/imported/Main 2.tree.ron"), &["imported/Grab 2.tree.ron"]);
    json(folder.path(), &["import", "in.xml", "--into", "game", "--replace"], 0);
    assert_eq!(folder.root("game", "Grab").call.kind, "game.Close");
}

#[test]
fn a_later_model_completes_a_guessed_kind_and_the_projects_own_kinds_are_kept() {
    let folder = TestFolder::new();
    folder.write("game/prowl.ron", "()");
    folder.write("game/own.kinds.ron", r#"(kinds: [(name: "Hold", role: Task, stand_in: Fail)])"#);
    folder.import(&file_of(r#"<Hold><Look found="{it}" far="true"/></Hold>"#));
    assert_eq!((folder.kind("Hold").role, folder.kind("Hold_").role), (Role::Task, Role::Decorator));
    let model = r#"<root><TreeNodesModel><Condition ID="Look"><output_port name="found"/>
        <input_port name="far" type="bool"/></Condition></TreeNodesModel></root>"#;
    folder.write("game/imported/nodes.kinds.ron", folder.read("game/imported/nodes.kinds.ron") + "// Precious.");
    assert_has(&warnings(&folder.import(model)), &["children in the file: `Look`"]);
    assert!(folder.read("game/imported/nodes.kinds.ron").ends_with("// Precious."));
    let look = folder.kind("Look");
    assert_eq!((look.role, &look.params[1].kind), (Role::Condition, &ParamKind::Flag));
    assert!(matches!(look.params[0].kind, ParamKind::Key { writes: true, .. }));
}

#[test]
fn a_bad_file_is_refused_with_its_line_and_the_reason() {
    let folder = TestFolder::new();
    folder.write("other.xml", "<root>\n<include path='in.xml'/></root>");
    let calls = |id: &str, inner: &str| format!("<BehaviorTree ID='{id}'><SubTree ID='{inner}'/></BehaviorTree>");
    for (text, expected) in [
        (String::new(), "in.xml: There is no XML"),
        ("<svg/>".into(), "in.xml:1: A BehaviorTree.CPP file starts with <root>"),
        ("<root/>".into(), "nothing to import"),
        ("<root BTCPP_format='5'/>".into(), "The format is `5`"),
        ("<root>\n<BehaviorTree>".into(), "in.xml:2: The file ends before"),
        (file_of("<Sequence></Fallback>"), "in.xml:3: This is not valid XML"),
        (file_of("<A b=c/>"), "in.xml:3: An attribute of <A>"),
        (file_of("<A b='1' b='2'/>"), "in.xml:3: `b` is given twice"),
        (file_of("<A/>\n<B/>"), "in.xml:4: `Main` has more than one top node"),
        (file_of("<Inverter><A/><B/></Inverter>"), "in.xml:3: `Inverter` takes one child, but has 2"),
        (file_of("<Inverter/>"), "`Inverter` needs a child"),
        (file_of("<Action ID='A'><B/></Action>"), "`A` takes no children"),
        (file_of("<SubTree/>"), "in.xml:3: This <SubTree> has no `ID`"),
        ("<root>\n<include path='gone.xml'/></root>".into(), "in.xml:2: There is no file gone.xml"),
        ("<root><include path='other.xml'/></root>".into(), "cycle: in.xml → other.xml → in.xml"),
        (format!("<root>{}{}</root>", calls("A", "B"), calls("B", "A")), "cycle: A → B → A"),
        ("<!DOCTYPE root [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]><root>&b;</root>".into(), "entities cannot"),
    ] {
        assert_has(&folder.refusal(&text), &[expected]);
    }
    assert_has(&folder.refusal(b"<root name='\xe9'/>"), &["in.xml:1: This is not UTF-8"]);
    folder.write("in.xml", MISSION);
    assert_has(&refusal(folder.path(), &["import", "in.xml", "--into", "."], 1), &["already holds files"]);
}

#[test]
fn nesting_and_size_past_the_limits_are_refused_by_name() {
    let folder = TestFolder::new();
    let nested =
        |open: &str, depth: usize| file_of(&format!("{}<A/>{}", open.repeat(depth), "</Inverter>".repeat(depth)));
    assert_has(&folder.refusal(nested("<Inverter>", 100_000)), &["deeper than 256"]);
    assert_has(&folder.refusal(nested("<Inverter _while='x'>", 200)), &["deeper than 256"]);
    let doubling = |trees: usize| {
        let tree = |n| format!("<BehaviorTree ID='T{n}'><Sequence><T{0}/><T{0}/></Sequence></BehaviorTree>", n + 1);
        format!("<root>{}</root>", String::from_iter((0..trees).map(tree)))
    };
    assert_has(&folder.refusal(doubling(80)), &["more than 1,000,000 nodes"]);
    assert_has(&folder.refusal(doubling(5000)), &["deeper than 256"]);

    assert_eq!(folder.import(&nested("<Inverter>", 255))["nodes"], 256);
    for file in ["deep.xml", "deep.svg"] {
        assert_eq!(json(folder.path(), &["export", "game/imported/Main.tree.ron", "-o", file], 0)["nodes"], 256);
    }
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link_out_of_the_project() {
    let folder = TestFolder::new();
    folder.write("game/prowl.ron", "()");
    folder.write("elsewhere/in.xml", MISSION);
    std::os::unix::fs::symlink("../elsewhere", folder.path().join("game/imported")).unwrap();
    assert_has(&refusal(folder.path(), &["import", "elsewhere/in.xml", "--into", "game"], 1), &["it is a link"]);
    assert_eq!(fs::read_dir(folder.path().join("elsewhere")).unwrap().count(), 1);
}

#[test]
fn the_editor_imports_in_one_undo_step_shows_the_warnings_and_opens_the_main_tree() {
    let (folder, project) = (TestFolder::new(), empty_project());
    let mut editor = Driver::open(project.path());
    let before = editor.assets().clone();
    editor.command("Import BehaviorTree").enter(folder.write("mission.xml", MISSION).to_str().unwrap());
    assert!(editor.shows("Imported 2 trees with 12 nodes") && editor.shows("mission.xml:7"));
    assert!(editor.click("OK").shows("Retrying, tries 3"));
    assert_eq!(editor.press(Modifiers::COMMAND, Key::Z).assets(), &before);

    editor.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z).press(Modifiers::COMMAND, Key::S);
    folder.import(MISSION);
    assert_eq!(
        fs::read_to_string(project.path().join("imported/Main.tree.ron")).unwrap(),
        folder.read("game/imported/Main.tree.ron")
    );
}

#[test]
fn a_dropped_file_is_imported_or_says_why_not() {
    let (folder, project) = (TestFolder::new(), empty_project());
    let mut editor = Driver::open(project.path());
    assert!(editor.drop_file(&folder.write("bad.xml", "<root>\n<a>")).shows("bad.xml:2: The file ends"));
    folder.write("a.xml", file_of("<Fallback><Sleep msec='10'/></Fallback>"));
    editor.click("OK").drop_file(&folder.write("All.BTPROJ", "<root><include path='a.xml'/></root>"));
    assert_eq!(editor.shape("imported/Main.tree.ron"), "Selector[Wait]");
}

#[test]
fn a_number_with_no_type_may_end_in_zeros_but_not_start_with_them() {
    let folder = TestFolder::new();
    folder.import(&file_of(r#"<Heal amount="0.30" whole="2.00" code="007"/>"#));
    let args = folder.root("game", "Main").call.args;
    assert_eq!([&args["amount"], &args["whole"], &args["code"]], [&0.3_f32.into(), &2.0_f32.into(), &"007".into()]);
}
