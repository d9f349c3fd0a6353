//! What an export hides from BehaviorTree.CPP, or adds for it, and how an import undoes that.
//!
//! All of it is kept in attributes that start with `_prowl_`, which the library ignores. What has been edited since
//! the export is not undone.

use std::collections::BTreeMap;
use std::io;

use prowl_core::project::Finding;
use serde::{Deserialize, Serialize};

use crate::xml::Element;

/// The XML of the children that the library must not see.
const HIDDEN: &str = "_prowl_hidden";
/// On each of those children, its place among all of its parent's.
const PLACE: &str = "_prowl_place";
/// Marks an element that is there only for the library. An import puts its child in its place.
const ADDED: &str = "_prowl_added";
/// The attributes that were set for the library, as JSON.
const CHANGED: &str = "_prowl_changed";

#[derive(Serialize, Deserialize)]
struct Change {
    now: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    was: Option<String>,
}

/// Marks an element to be moved into an attribute of its parent by [`pack`].
pub fn hide(element: Element) -> Element {
    element.with(PLACE, "")
}

/// Whether the library will not see this element.
pub fn is_hidden(element: &Element) -> bool {
    element.get(PLACE).is_some()
}

/// A leaf that the library runs in place of `original`, or of no node at all.
pub fn stand_in(tag: &str, original: Option<Element>) -> Element {
    Element::new(tag).with(ADDED, true).with_children(Vec::from_iter(original.map(hide)))
}

/// A Sequence around one node, which runs just as the node does.
pub fn wrap(element: Element) -> Element {
    Element::new("Sequence").with(ADDED, true).with_children(vec![element])
}

/// Sets an attribute for the library alone.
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
    for (place, mut child) in std::mem::take(&mut element.children).into_iter().enumerate() {
        if child.remove(PLACE).is_some() {
            hidden.push(child.with(PLACE, place));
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

/// Undoes all that an export did to an element and to those in it.
pub fn restore(element: &mut Element) -> Result<(), Finding> {
    // Children come first, so that hidden ones are not searched in turn, which could nest without end.
    element.children.iter_mut().try_for_each(restore)?;
    if let Some(text) = element.remove(HIDDEN) {
        let hidden = element.parse_fragment(&text).map_err(|error| {
            element.error(format!("`{HIDDEN}` cannot be read. {} Correct or remove it.", error.message))
        })?;
        for mut child in hidden.children {
            let place = child.remove(PLACE).and_then(|place| place.parse().ok()).unwrap_or(usize::MAX);
            element.children.insert(place.min(element.children.len()), child);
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
    element.children.retain_mut(unwrap);
    Ok(())
}

/// Replaces an added element with its child, which gets its attributes. Returns whether any element is left.
fn unwrap(element: &mut Element) -> bool {
    if element.remove(ADDED).is_none() || element.children.len() > 1 {
        return true;
    }
    let Some(mut child) = element.children.pop() else { return false };
    element.attributes.iter().for_each(|(name, value)| child.add(name, value));
    child.comments.append(&mut element.comments);
    *element = child;
    true
}
