//! Records the trees and keys that an export renamed, so that an import can restore their names.

use std::collections::BTreeMap;

use prowl_core::logic::{Arg, Call};
use prowl_core::project::Finding;
use serde::{Deserialize, Serialize};

use super::library;
use crate::xml::Element;

/// The attribute of `<root>` that holds the original names, as JSON.
const NAMES: &str = "_prowl_names";

/// From the name in the file to the name in the project.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Renames {
    pub trees: BTreeMap<String, String>,
    pub keys: BTreeMap<String, String>,
}

impl Renames {
    /// Records the names on a file's `<root>`, if there are any.
    pub fn add_to(&self, root: &mut Element) {
        if !self.trees.is_empty() || !self.keys.is_empty() {
            root.add(NAMES, serde_json::json!(self));
        }
    }

    /// The reverse of [`add_to`](Self::add_to).
    pub fn read(root: &Element) -> Result<Self, Finding> {
        serde_json::from_str(root.get(NAMES).unwrap_or("{}"))
            .map_err(|error| root.error(format!("`{NAMES}` cannot be read: {error}. Correct or remove it.")))
    }

    /// Restores the original ID in every tree, subtree call and subtree model under `element`.
    pub fn restore_tree_ids(&self, element: &mut Element) {
        let names_a_tree = element.tag == "BehaviorTree" || library::is_subtree_tag(&element.tag);
        for (name, value) in &mut element.attributes {
            let is_tree_id =
                (names_a_tree && name == "ID") || (element.tag == "root" && name == "main_tree_to_execute");
            if is_tree_id && let Some(original) = self.trees.get(value) {
                value.clone_from(original);
            }
        }
        element.children.iter_mut().for_each(|child| self.restore_tree_ids(child));
    }
}

/// Renames the keys in a call's arguments. `own` gives the new name of one of the calling tree's keys, and `inner` of
/// a subtree's key in a mapping. `None` keeps the name.
pub fn rename_keys(call: &mut Call, own: impl Fn(&str) -> Option<String>, inner: impl Fn(&str) -> Option<String>) {
    let rename = |arg: &mut Arg| {
        if let Arg::Key(key) = arg
            && let Some(new) = own(key)
        {
            *key = new;
        }
    };
    for arg in call.args.values_mut() {
        rename(arg);
        if let Arg::Map(mapping) = arg {
            mapping.values_mut().for_each(rename);
            let mut renamed = Vec::new();
            mapping.retain(|key, arg| match inner(key) {
                Some(new) => {
                    renamed.push((new, arg.clone()));
                    false
                }
                None => true,
            });
            // Insert these last, to replace a default of the same name from the subtree's model.
            mapping.extend(renamed);
        }
    }
}
