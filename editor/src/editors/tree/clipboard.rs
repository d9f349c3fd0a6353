//! Copying and pasting nodes.

use std::collections::BTreeSet;

use prowl_core::brains::tree::Node;
use prowl_core::logic::AssetPath;
use prowl_core::project::Asset;

use super::edits::{add_nodes, nodes_in_words, selected_branches};
use super::structure;
use crate::session::clipboard::ron_options;
use crate::session::{AssetPart, NameKind, PasteResult, Session};

/// Copied nodes use the syntax of a tree file. A comment with this prefix follows, and declares their keys.
const KEYS: &str = "// keys: ";

fn read_nodes(text: &str) -> Option<Vec<Node>> {
    let wrapped = format!("(root: Sequence(children: [{text}\n]))");
    let Asset::Tree(tree) = Asset::parse(&AssetPath::new("clipboard.tree.ron"), &wrapped).ok()? else { return None };
    Some(tree.root?.children).filter(|nodes| !nodes.is_empty())
}

pub fn copy_nodes(session: &Session) -> Option<String> {
    let branches = selected_branches(session);
    let mut used_keys = BTreeSet::new();
    for node in branches.iter().flat_map(|branch| branch.descendants()) {
        structure::without_children(node).for_each_name(session.registry(), &mut |kind, name| {
            if kind == NameKind::Key {
                used_keys.insert(name.clone());
            }
        });
    }
    let mut keys = session.docs.assets().settings().keys.clone();
    keys.retain(|key| used_keys.contains(&key.name));
    let texts = branches.iter().map(|node| node.to_ron()).collect::<Result<Vec<_>, _>>().ok()?;
    let keys =
        if keys.is_empty() { String::new() } else { format!("{KEYS}{}\n", ron_options().to_string(&keys).ok()?) };
    Some(format!("{},\n{keys}", texts.join(",\n")))
}

pub fn paste_nodes(session: &mut Session, text: &str, document: Option<&AssetPath>) -> PasteResult {
    let Some(nodes) = read_nodes(text) else { return PasteResult::NotRecognized };
    let Some(file) = document.filter(|file| session.docs.assets().tree(file).is_some()) else {
        return PasteResult::NeedsDocument("a behavior tree");
    };
    let edit = format!("Paste {}", nodes_in_words(nodes.len()));
    if add_nodes(session, &edit, file, structure::copies(nodes)) {
        let keys = text.lines().find_map(|line| ron_options().from_str::<Vec<_>>(line.strip_prefix(KEYS)?).ok());
        for key in keys.unwrap_or_default() {
            session.declare_key(key);
        }
    }
    PasteResult::Handled
}
