//! Stores data that the other format has no field for. A node's note holds its XML `name` and unknown attributes. The
//! XML attribute `_prowl` holds a node's odds, considerations and similar fields.

use std::collections::BTreeMap;
use std::fmt;

use prowl_core::brains::tree::Node;
use prowl_core::logic::AssetPath;
use prowl_core::project::Asset;

use super::library::{self, SHARING};
use crate::xml::{self, Element};

/// BehaviorTree.CPP ignores an unknown attribute that starts with `_`.
pub const EXTRAS: &str = "_prowl";
pub const DESCRIPTION: &str = "_description";
/// The prefix for an attribute from a note that the library would reject or execute.
pub const NOTE_PREFIX: &str = "_prowl_note_";

const NAME_LINE: &str = "Name: ";
const ATTRIBUTE_LINE: &str = "XML ";

/// A parsed note. Its text form has a line for the name, a line for each other attribute, and then free text.
#[derive(Default)]
pub struct Note {
    pub attributes: BTreeMap<String, String>,
    pub text: String,
}

impl Note {
    pub fn parse(mut rest: &str) -> Self {
        let mut attributes = BTreeMap::new();
        loop {
            let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
            let quoted = || {
                let (name, value) = line.strip_prefix(ATTRIBUTE_LINE)?.split_once(": ")?;
                Some((name, serde_json::from_str::<String>(value).ok()?))
            };
            match line.strip_prefix(NAME_LINE).map(|name| ("name", name.to_owned())).or_else(quoted) {
                Some((name, value)) if xml::is_name(name) && !value.is_empty() && !attributes.contains_key(name) => {
                    attributes.insert(name.to_owned(), value);
                    rest = after;
                }
                _ => return Self { attributes, text: rest.to_owned() },
            }
        }
    }

    /// Keeps an attribute, unless it is empty.
    pub fn keep(&mut self, name: &str, value: &str) {
        if !value.is_empty() {
            self.attributes.insert(name.to_owned(), value.to_owned());
        }
    }

    /// Puts an element's comments and description before the text.
    pub fn prepend_description(&mut self, element: &Element) {
        let parts = element.comments.iter().map(String::as_str).chain(element.get(DESCRIPTION));
        let parts = parts.chain([element.text.trim(), &self.text]).filter(|part| !part.is_empty());
        self.text = Vec::from_iter(parts).join("\n");
    }

    /// Adds the note to an element. An attribute that is not harmless gets [`NOTE_PREFIX`].
    pub fn add_to(&self, element: &mut Element, mut is_harmless: impl FnMut(&str, &str) -> bool) {
        for (name, value) in &self.attributes {
            if element.get(name).is_none() && is_harmless(name, value) {
                element.add(name, value);
            } else {
                element.add(&format!("{NOTE_PREFIX}{name}"), value);
            }
        }
        if !self.text.is_empty() {
            element.add(DESCRIPTION, &self.text);
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut lines = Vec::new();
        let one_line_name = self.attributes.get("name").filter(|name| !name.contains('\n'));
        if let Some(name) = one_line_name {
            lines.push(format!("{NAME_LINE}{name}"));
        }
        for (attribute, value) in &self.attributes {
            if attribute != "name" || one_line_name.is_none() {
                lines.push(format!("{ATTRIBUTE_LINE}{attribute}: {}", serde_json::json!(value)));
            }
        }
        if !self.text.is_empty() {
            lines.push(self.text.clone());
        }
        f.write_str(&lines.join("\n"))
    }
}

/// Whether the library or an import acts on an attribute that starts with `_`.
pub fn has_meaning(name: &str) -> bool {
    library::is_condition(name) || SHARING.contains(&name) || name == DESCRIPTION || name.starts_with(EXTRAS)
}

/// Stores the fields and arguments of `extras`, if there are any, in an attribute as one line of RON.
pub fn add_extras(element: &mut Element, mut extras: Node) -> Result<(), ron::Error> {
    if extras != Node::default() {
        extras.call.kind = "With".to_owned();
        let text = Vec::from_iter(extras.to_ron()?.lines().map(str::trim)).join(" ");
        element.add(EXTRAS, text);
    }
    Ok(())
}

/// Whether an element stands for a disabled node.
pub fn is_disabled(element: &Element) -> bool {
    extras_of(element).is_ok_and(|extras| extras.disabled)
}

/// The reverse of [`add_extras`]. The error says why the attribute cannot be read.
pub fn extras_of(element: &Element) -> Result<Node, String> {
    let Some(text) = element.get(EXTRAS) else { return Ok(Node::default()) };
    match Asset::parse(&AssetPath::new("extras.tree.ron"), &format!("(root: {text})")).map_err(|it| it.message)? {
        Asset::Tree(tree) => Ok(tree.root.unwrap_or_default()),
        _ => Ok(Node::default()),
    }
}
