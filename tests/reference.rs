//! The reference pages of the manual are made from the program. With `PROWL_UPDATE_DOCS` set, these tests write them.

use std::fmt::Write;
use std::path::Path;

use prowl_core::project::script_functions;
use prowl_runtime::Project;
use prowl_runtime::logic::{Arg, Declaration, Param, ParamKind, Registry, Role};
use prowl_runtime::project::Storage;

const NOTICE: &str =
    "<!-- Made by tests/reference.rs. To update it: PROWL_UPDATE_DOCS=1 cargo test --workspace reference -->";

fn assert_is_current(page: &str, text: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(page);
    if std::env::var_os("PROWL_UPDATE_DOCS").is_some() {
        std::fs::write(&file, text).unwrap();
    }
    assert!(std::fs::read_to_string(file).is_ok_and(|saved| saved == text), "docs/{page} is out of date. {NOTICE}");
}

fn takes(param: &Param) -> String {
    let what = match &param.kind {
        ParamKind::Flag => "true or false".to_owned(),
        ParamKind::Number { .. } if !param.unit.is_empty() => format!("number, {}", param.unit),
        ParamKind::Number { .. } => "number".to_owned(),
        ParamKind::Count => "whole number".to_owned(),
        ParamKind::Text | ParamKind::Template => "text".to_owned(),
        ParamKind::Event => "event".to_owned(),
        ParamKind::Function => "function".to_owned(),
        ParamKind::Asset(kind) => kind.to_string(),
        ParamKind::Mapping => "map".to_owned(),
        ParamKind::Value | ParamKind::ValueFor(_) => "value".to_owned(),
        ParamKind::Choice(choices) => {
            Vec::from_iter(choices.iter().map(|choice| format!("`{}`", choice.name))).join(", ")
        }
        ParamKind::Key { types, .. } if types.len() > 3 => "key".to_owned(),
        ParamKind::Key { types, .. } => {
            format!("{} key", Vec::from_iter(types.iter().map(ToString::to_string)).join(" or "))
        }
        other => panic!("the reference has no words for {other:?}"),
    };
    if param.can_be_bound() { what + " †" } else { what }
}

fn section(kind: &Declaration) -> String {
    let mut text = format!("\n### {}\n\n`{}`. {}\n", kind.title(), kind.name, kind.description);
    if !kind.params.is_empty() {
        text += "\n| Parameter | Type | Default | Meaning |\n| --- | --- | --- | --- |\n";
    }
    for param in &kind.params {
        let default = match &param.default {
            Some(Arg::Literal(value)) => value.to_string(),
            Some(Arg::Key(word) | Arg::Choice(word)) => format!("`{word}`"),
            _ => if param.optional { "none" } else { "required" }.to_owned(),
        };
        writeln!(text, "| `{}` | {} | {default} | {} |", param.name, takes(param), param.description).unwrap();
    }
    text
}

#[test]
fn the_node_reference_is_current() {
    let mut text = format!(
        "{NOTICE}\n\n# Nodes and inputs\n\nEvery built-in behavior tree node and utility input. A † marks a parameter that can be bound to a blackboard key.\nA think is one update of an agent's brain. [Brains](brains.md) has the rules that all nodes share.\n"
    );
    let registry = Registry::standard();
    for role in [Role::Composite, Role::Decorator, Role::Condition, Role::Service, Role::Task, Role::Input] {
        writeln!(text, "\n## {role}s").unwrap();
        text.extend(registry.declarations().filter(|kind| kind.role == role).map(section));
    }
    assert_is_current("nodes.md", &text);
}

#[test]
fn the_script_reference_is_current() {
    let mut text = format!(
        "{NOTICE}\n\n# Script functions\n\nA `?` marks what may be left out; an entity that is left out is the script's own. A place is a vector or an entity.\n[Scripts](scripts.md) has the rest.\n"
    );
    for group in Vec::from_iter(script_functions()).chunk_by(|a, b| a[0] == b[0]) {
        writeln!(text, "\n## {}\n\n| Function | Gives, or does |\n| --- | --- |", group[0][0]).unwrap();
        text.extend(group.iter().map(|[_, signature, description]| format!("| `{signature}` | {description} |\n")));
    }
    assert_is_current("script-functions.md", &text);
}

#[test]
fn the_tree_in_each_recipe_passes_the_checker() {
    for page in ["perception", "tactics", "places"] {
        let text =
            std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../docs/{page}.md"))).unwrap();
        let tree = text.split("```ron").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
        let files =
            [("prowl.ron", "()"), ("recipe.tree.ron", tree)].map(|(path, text)| (path, text.as_bytes().to_vec()));
        let project = Project::open(Storage::memory(files), Registry::standard().into()).unwrap();
        assert_eq!(project.findings(), [], "{page}");
    }
}
