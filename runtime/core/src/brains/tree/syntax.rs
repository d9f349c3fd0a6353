//! A node in RON: a call that may also hold its id, its children and the other reserved names.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Node, NodeId, Tree};
use crate::logic::{CallReader, FormatVersion, MAX_NESTING, MAX_NODES, Name};

/// Writes a line a value, so that a diff shows just what changed and edits to neighbouring nodes merge.
fn write(node: &Node, depth: usize, text: &mut String) -> Result<(), ron::Error> {
    let indent = |depth: usize| "    ".repeat(depth);
    let id = (node.id != NodeId::UNSET).then(|| format!("id: \"{}\"", String::from(node.id)));
    let note = if node.note.is_empty() { None } else { Some(format!("note: {}", ron::to_string(&node.note)?)) };
    *text += &format!("{}(\n", node.call.head());
    let quiet = node.quiet.then(|| "quiet: true".to_owned());
    let odds = node.odds.map(|odds| format!("odds: {odds:?}"));
    let considerations = (!node.considerations.is_empty()).then(|| {
        let list = ron::ser::to_string_pretty(&node.considerations, ron::ser::PrettyConfig::new().new_line("\n"));
        list.map(|list| format!("considerations: {}", list.replace('\n', &format!("\n{}", indent(depth + 1)))))
    });
    let own = [id, note, node.disabled.then(|| "disabled: true".to_owned()), quiet, odds].into_iter().flatten();
    for field in own.chain(node.call.fields()?).chain(considerations.transpose()?) {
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
    /// It and all under it, as a file has them.
    pub fn to_ron(&self) -> Result<String, ron::Error> {
        let mut text = String::new();
        write(self, 0, &mut text).map(|()| text)
    }
}

impl Tree {
    /// The text of its file. The RON writer would check nested text against a depth limit far below ours.
    pub(crate) fn to_ron(&self) -> Result<String, ron::Error> {
        let mut text = format!("(\n    version: {},\n", FormatVersion::CURRENT);
        if !self.ports.is_empty() {
            let ports = ron::ser::to_string_pretty(&self.ports, ron::ser::PrettyConfig::new().new_line("\n"))?;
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
        NodeAt { depth: 1, count: &Cell::new(0) }.deserialize(deserializer)
    }
}

#[derive(Clone, Copy)]
struct NodeAt<'a> {
    depth: usize,
    /// The nodes that have been read so far.
    count: &'a Cell<usize>,
}

impl<'de> DeserializeSeed<'de> for NodeAt<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        if self.count.replace(self.count.get() + 1) == MAX_NODES {
            return Err(de::Error::custom("The tree has more than 1,000,000 nodes, which is the limit"));
        }
        let fields = |call| Fields { node: Node::new(call, Vec::new()), at: self };
        deserializer.deserialize_enum("Node", &[], CallReader(fields))
    }
}

struct Fields<'a> {
    node: Node,
    at: NodeAt<'a>,
}

impl<'de> Visitor<'de> for Fields<'_> {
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
                    node.children = fields.next_value_seed(Children(NodeAt { depth: at.depth + 1, ..at }))?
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

struct Children<'a>(NodeAt<'a>);

impl<'de> DeserializeSeed<'de> for Children<'_> {
    type Value = Vec<Node>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<Node>, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Children<'_> {
    type Value = Vec<Node>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of nodes")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<Node>, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self.0).transpose()).collect()
    }
}
