//! The changes that an export makes only for BehaviorTree.CPP, and how an import reverses them.
//!
//! They are recorded in attributes that start with `_prowl_`, which the library ignores. An attribute that someone has
//! edited since the export keeps its edit.

use std::collections::BTreeMap;
use std::io;

use prowl_core::project::Finding;
use serde::{Deserialize, Serialize};

use crate::xml::Element;

/// The XML of the children that the library must not see.
const HIDDEN: &str = "_prowl_hidden";
/// The index of a hidden child among all of its parent's children.
const INDEX: &str = "_prowl_place";
/// Marks an element that was added for the library. An import replaces it with its child.
const ADDED: &str = "_prowl_added";
/// The attributes that were set for the library, as JSON.
const CHANGED: &str = "_prowl_changed";

/// An attribute's exported and original values. These field names are part of the file format.
#[derive(Serialize, Deserialize)]
struct Change {
    now: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    was: Option<String>,
}

/// Marks an element to be moved into an attribute of its parent by [`pack`].
pub fn hide(element: Element) -> Element {
    element.with(INDEX, "")
}

/// Whether the library will not see this element.
pub fn is_hidden(element: &Element) -> bool {
    element.get(INDEX).is_some()
}

/// A leaf that the library runs instead of `original`. `original` is `None` for an empty tree.
pub fn stand_in(tag: &str, original: Option<Element>) -> Element {
    Element::new(tag).with(ADDED, true).with_children(Vec::from_iter(original.map(hide)))
}

/// Wraps a node in a Sequence, which does not change how the node runs.
pub fn wrap(element: Element) -> Element {
    Element::new("Sequence").with(ADDED, true).with_children(vec![element])
}

/// Sets an attribute, and records the old value for an import to restore.
pub fn change(element: &mut Element, name: &str, now: &str) {
    if element.get(name) == Some(now) {
        return;
    }
    let mut changes = take_changes(element);
    let current = element.remove(name);
    let was = changes.remove(name).map_or(current, |earlier| earlier.was);
    changes.insert(name.to_owned(), Change { now: now.to_owned(), was });
    element.add(name, now);
    element.add(CHANGED, serde_json::json!(changes));
}

fn take_changes(element: &mut Element) -> BTreeMap<String, Change> {
    element.remove(CHANGED).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

/// Moves each element that is marked as hidden into an attribute of its parent.
pub fn pack(element: &mut Element) -> io::Result<()> {
    let mut hidden = Vec::new();
    for (index, mut child) in std::mem::take(&mut element.children).into_iter().enumerate() {
        if child.remove(INDEX).is_some() {
            hidden.push(child.with(INDEX, index));
        } else {
            pack(&mut child)?;
            element.children.push(child);
        }
    }
    if !hidden.is_empty() {
        element.add(HIDDEN, Element::new("Hidden").with_children(hidden).to_fragment()?);
    }
    Ok(())
}

/// Reverses the export's changes to an element and its descendants.
pub fn restore(element: &mut Element) -> Result<(), Finding> {
    // Restore the children first, so that unpacked elements are not searched too. That could recurse without limit.
    element.children.iter_mut().try_for_each(restore)?;
    if let Some(text) = element.remove(HIDDEN) {
        let hidden = element.parse_fragment(&text).map_err(|error| {
            element.error(format!("`{HIDDEN}` cannot be read. {} Correct or remove it.", error.message))
        })?;
        for mut child in hidden.children {
            let index = child.remove(INDEX).and_then(|index| index.parse().ok()).unwrap_or(usize::MAX);
            element.children.insert(index.min(element.children.len()), child);
        }
    }
    for (name, Change { now, was }) in take_changes(element) {
        if element.get(&name) == Some(now.as_str()) {
            element.remove(&name);
            if let Some(was) = was {
                element.add(&name, was);
            }
        }
    }
    element.children.retain_mut(remove_wrapper);
    Ok(())
}

/// Replaces an added element with its child, which inherits its attributes. Returns false if it has no child, and so
/// must be removed.
fn remove_wrapper(element: &mut Element) -> bool {
    let was_added = element.remove(ADDED).is_some();
    if !was_added || element.children.len() > 1 {
        return true;
    }
    let Some(mut child) = element.children.pop() else { return false };
    element.attributes.iter().for_each(|(name, value)| child.add(name, value));
    child.comments.append(&mut element.comments);
    *element = child;
    true
}
