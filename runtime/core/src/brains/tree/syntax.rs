//! A node in RON: a call that may also hold its id, its children and the other reserved names.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Node, NodeId, Tree};
use crate::logic::{CallReader, FormatVersion, MAX_NESTING, MAX_NODES, Name, ron_style};

/// Writes one value on each line, so that a diff shows only what changed and edits to neighboring nodes merge.
fn write(node: &Node, depth: usize, text: &mut String) -> Result<(), ron::Error> {
    let indent = |depth: usize| "    ".repeat(depth);
    let mut fields = Vec::new();
    if node.id != NodeId::UNSET {
        fields.push(format!("id: \"{}\"", String::from(node.id)));
    }
    if !node.note.is_empty() {
        fields.push(format!("note: {}", ron::to_string(&node.note)?));
    }
    if node.disabled {
        fields.push("disabled: true".to_owned());
    }
    if node.quiet {
        fields.push("quiet: true".to_owned());
    }
    if let Some(odds) = node.odds {
        fields.push(format!("odds: {odds:?}"));
    }
    fields.extend(node.call.fields()?);
    if !node.considerations.is_empty() {
        let list = ron::ser::to_string_pretty(&node.considerations, ron_style())?;
        fields.push(format!("considerations: {}", list.replace('\n', &format!("\n{}", indent(depth + 1)))));
    }

    *text += &format!("{}(\n", node.call.head());
    for field in fields {
        *text += &format!("{}{field},\n", indent(depth + 1));
    }
    if !node.children.is_empty() {
        *text += &format!("{}children: [\n", indent(depth + 1));
        for child in &node.children {
            *text += &indent(depth + 2);
            write(child, depth + 2, text)?;
            *text += ",\n";
        }
        *text += &format!("{}],\n", indent(depth + 1));
    }
    *text += &format!("{})", indent(depth));
    Ok(())
}

impl Node {
    /// The node and its children as RON text.
    pub fn to_ron(&self) -> Result<String, ron::Error> {
        let mut text = String::new();
        write(self, 0, &mut text).map(|()| text)
    }
}

impl Tree {
    /// The text of its file. It is written by hand, because the RON writer's depth limit is far below `MAX_NESTING`.
    pub(crate) fn to_ron(&self) -> Result<String, ron::Error> {
        let mut text = format!("(\n    version: {},\n", FormatVersion::CURRENT);
        if !self.ports.is_empty() {
            let ports = ron::ser::to_string_pretty(&self.ports, ron_style())?;
            text += &format!("    ports: {},\n", ports.replace('\n', "\n    "));
        }
        if let Some(root) = &self.root {
            text += "    root: ";
            write(root, 1, &mut text)?;
            text += ",\n";
        }
        Ok(text + ")")
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        NodeReader { depth: 1, count: &Cell::new(0) }.deserialize(deserializer)
    }
}

#[derive(Clone, Copy)]
struct NodeReader<'a> {
    depth: usize,
    /// The nodes that have been read so far.
    count: &'a Cell<usize>,
}

impl<'de> DeserializeSeed<'de> for NodeReader<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        if self.count.replace(self.count.get() + 1) == MAX_NODES {
            return Err(de::Error::custom("The tree has more than 1,000,000 nodes, which is the limit"));
        }
        let fields = |call| FieldsReader { node: Node::new(call, Vec::new()), at: self };
        deserializer.deserialize_enum("Node", &[], CallReader(fields))
    }
}

struct FieldsReader<'a> {
    node: Node,
    at: NodeReader<'a>,
}

impl<'de> Visitor<'de> for FieldsReader<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a node's parameters in brackets")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Node, A::Error> {
        let Self { mut node, at } = self;
        if at.depth > MAX_NESTING {
            return Err(de::Error::custom(format!("Nodes are nested deeper than {MAX_NESTING}, which is the limit")));
        }
        while let Some(Name(name)) = fields.next_key()? {
            match name.as_str() {
                "id" => node.id = fields.next_value()?,
                "note" if node.note.is_empty() => node.note = fields.next_value()?,
                "children" if node.children.is_empty() => {
                    node.children = fields.next_value_seed(ChildrenReader(NodeReader { depth: at.depth + 1, ..at }))?
                }
                "disabled" => node.disabled = fields.next_value()?,
                "quiet" => node.quiet = fields.next_value()?,
                "odds" if node.odds.is_none() => node.odds = fields.next_value()?,
                "considerations" if node.considerations.is_empty() => node.considerations = fields.next_value()?,
                "note" | "children" | "odds" | "considerations" => {
                    return Err(de::Error::custom(format!("`{name}` is given twice. Remove one")));
                }
                _ => node.call.read_arg(name, &mut fields)?,
            }
        }
        Ok(node)
    }
}

struct ChildrenReader<'a>(NodeReader<'a>);

impl<'de> DeserializeSeed<'de> for ChildrenReader<'_> {
    type Value = Vec<Node>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<Node>, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for ChildrenReader<'_> {
    type Value = Vec<Node>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of nodes")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<Node>, A::Error> {
        let mut children = Vec::new();
        while let Some(child) = items.next_element_seed(self.0)? {
            children.push(child);
        }
        Ok(children)
    }
}
