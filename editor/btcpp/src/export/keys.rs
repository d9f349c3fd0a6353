//! Renames the blackboard keys that the library would misread, or would not map, share or keep separate.

use std::collections::{BTreeMap, BTreeSet};

use prowl_core::brains::tree::Node;
use prowl_core::logic::{Arg, Call, Value};
use prowl_core::project::Assets;

use super::Trees;
use super::kinds::Kinds;
use super::usage::{TreeKeys, Usage, enabled_nodes};
use crate::link::keys_used_by;
use crate::names::{clashing_built_in, identifier, is_built_in, is_global, key_to_xml};
use crate::{GROUP, rules};

#[derive(Default)]
pub struct KeyNames {
    /// The new names that apply in the whole file, by original name.
    renamed: BTreeMap<String, String>,
    /// The local name of each global key, for the subtrees where a caller maps that key.
    mapped_globals: BTreeMap<String, String>,
    /// Every name that is in use, without any `@`.
    taken: BTreeSet<String>,
    pub warnings: Vec<String>,
}

impl KeyNames {
    pub fn new(trees: &Trees, usage: &Usage, kinds: &Kinds, assets: &Assets) -> Self {
        let mut names = Self { taken: names_in_use(trees, usage, kinds, assets), ..Self::default() };
        for (key, reason) in reasons_to_rename(trees, usage) {
            let name = names.reserve_name(key);
            let new = if is_global(key) { format!("@{name}") } else { name };
            names.warnings.push(format!(
                "In the file, the key `{key}` is named `{new}`, because {reason}. Programs and scripts must use that name."
            ));
            names.renamed.insert(key.to_owned(), new);
        }
        let mapped = BTreeSet::from_iter(usage.all_calls().flat_map(|call| call.mapping.keys()));
        for key in mapped.into_iter().filter(|key| is_global(key)) {
            let name = names.reserve_name(key);
            names.mapped_globals.insert(key.clone(), name);
        }

        // A key such as `bt_target` is not renamed: it came from an import, and the original file called it `target`.
        let used = usage.all_used();
        for key in trees.iter().take(1).flat_map(|(main, _)| &usage.keys_of(main).used) {
            if let Some(built_in) = clashing_built_in(key)
                && used.contains(built_in)
                && !names.renamed.contains_key(key)
            {
                names.warnings.push(format!(
                    "`{key}` and `{built_in}` are two keys in Prowl, but both are the main tree's `{built_in}` in \
                     BehaviorTree.CPP. Rename `{key}` to keep them apart."
                ));
            }
        }
        names
    }

    /// The new name that a key has in a tree, if it has one.
    pub fn in_tree(&self, tree: &TreeKeys, key: &str) -> Option<String> {
        if tree.mapped_globals.contains(key) { self.in_mapping(key) } else { self.in_file(key) }
    }

    /// The new name of a subtree's key that a call maps, if it has one.
    pub fn in_mapping(&self, key: &str) -> Option<String> {
        self.mapped_globals.get(key).cloned().or_else(|| self.in_file(key))
    }

    /// The new name that a key has where no caller maps it, if it has one.
    pub fn in_file(&self, key: &str) -> Option<String> {
        self.renamed.get(key).cloned()
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.taken.contains(name) || is_built_in(name) || clashing_built_in(name).is_some()
    }

    /// The original name of each renamed key, by its name in the file.
    pub fn originals(&self) -> BTreeMap<String, String> {
        self.renamed.iter().chain(&self.mapped_globals).map(|(key, new)| (new.clone(), key.clone())).collect()
    }

    /// Reserves an unused name that is valid both as a port and in a script.
    fn reserve_name(&mut self, key: &str) -> String {
        let name =
            identifier(key, |name| self.is_taken(name) || !rules::is_port_name(name) || !rules::is_script_name(name));
        self.taken.insert(name.clone());
        name
    }
}

/// The key and value of a Set Value node that must be exported as a script. `SetBlackboard` loses a value that it
/// writes to an untyped entry, and reads text in braces as a key.
pub fn set_by_script<'a>(call: &'a Call, usage: &Usage) -> Option<(&'a str, &'a Value)> {
    let ("SetValue", Some(Arg::Key(key)), Some(Arg::Literal(value))) =
        (call.kind.as_str(), call.args.get("key"), call.args.get("value"))
    else {
        return None;
    };
    let looks_like_key = matches!(value, Value::Text(text) if rules::is_read_as_key(text));
    if looks_like_key || usage.untyped.contains(key) { Some((key, value)) } else { None }
}

fn reasons_to_rename<'a>(trees: &'a Trees, usage: &'a Usage) -> BTreeMap<&'a str, &'static str> {
    let mut reasons = BTreeMap::new();
    let used = usage.all_used();
    for &key in &used {
        let global = key.strip_prefix('@');
        let is_misread = key.trim() != key
            || key.contains(char::is_control)
            || rules::is_read_as_key(key)
            || global.is_some_and(|name| name.is_empty() || name.contains('@'));
        if is_misread {
            reasons.insert(key, "BehaviorTree.CPP would misread it");
        } else if global.is_some_and(is_built_in) {
            reasons.insert(key, "it would be the built-in key of that name");
        }
    }
    for key in trees.iter().take(1).flat_map(|(main, _)| &usage.keys_of(main).used) {
        if !is_global(key) && used.contains(format!("@{key}").as_str()) {
            reasons.insert(key, "BehaviorTree.CPP treats the main tree's `key` and `@key` as one");
        }
    }
    for node in trees.iter().flat_map(|(_, tree)| enabled_nodes(tree)) {
        if let Some((key, _)) = set_by_script(&node.call, usage)
            && !rules::is_script_name(&key_to_xml(key))
        {
            reasons.insert(key, "a script must set it");
        }
    }
    for call in usage.all_calls() {
        if !call.is_private {
            for key in usage.keys_of(&call.path).used.iter().filter(|key| key.starts_with('_')) {
                reasons.insert(key, "`_autoremap` does not share a key that starts with `_`");
            }
        }
        for key in call.mapping.keys().filter(|key| !is_global(key) && !rules::is_port_name(&key_to_xml(key))) {
            reasons.insert(key, "it is mapped, and its name is not valid for a port");
        }
    }
    reasons
}

/// Includes the keys of disabled nodes, so that an import does not mistake them for renamed keys.
fn names_in_use(trees: &Trees, usage: &Usage, kinds: &Kinds, assets: &Assets) -> BTreeSet<String> {
    let mut names = Vec::from_iter(assets.settings().keys.iter().map(|key| key.name.clone()));
    names.extend(usage.all_used().into_iter().map(str::to_owned));
    for node in trees.iter().flat_map(|(_, tree)| &tree.root).flat_map(Node::descendants) {
        names.extend(keys_used_by(node));
        let may_hold_scripts = kinds.of_game(&node.call).is_some_and(|kind| kind.group == GROUP);
        for arg in node.call.args.values() {
            match arg {
                Arg::Map(mapping) => names.extend(mapping.keys().cloned()),
                Arg::Literal(Value::Text(script)) if may_hold_scripts => {
                    let words = script.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
                    names.extend(words.map(str::to_owned));
                }
                _ => {}
            }
        }
    }
    names.iter().map(|name| name.trim_start_matches('@').to_owned()).collect()
}
