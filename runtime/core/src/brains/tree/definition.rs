//! The definition of a behavior tree, as its file has it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::brains::utility::Consideration;
use crate::logic::{Call, FormatVersion, Param};

/// The fields that every node can have in a file. A parameter cannot use these names.
pub const RESERVED_NAMES: [&str; 7] = ["id", "note", "disabled", "quiet", "odds", "considerations", "children"];

/// Identifies a node in its tree. It stays the same when the node is edited or moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct NodeId(#[doc(hidden)] pub u32);

/// The form that files use: eight hexadecimal digits.
impl From<NodeId> for String {
    fn from(id: NodeId) -> Self {
        format!("{:08x}", id.0)
    }
}

impl TryFrom<String> for NodeId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u32::from_str_radix(&text, 16)
            .map(Self)
            .map_err(|_| "An id is up to eight hexadecimal digits. If you leave out a node's id, Prowl makes one")
    }
}

impl NodeId {
    /// The id of a node that has not been given one yet.
    pub const UNSET: Self = Self(0);

    /// The id as 64 bits, for other languages. [`UNSET`](Self::UNSET) gives 0.
    pub fn to_bits(self) -> u64 {
        u64::from(self.0)
    }

    /// The reverse of [`to_bits`](Self::to_bits). Returns `None` for 0, and for bits that no id has.
    pub fn from_bits(bits: u64) -> Option<Self> {
        if bits == 0 { None } else { u32::try_from(bits).ok().map(Self) }
    }
}

/// A node of a behavior tree, with its children.
// Its hidden fields make users write `..Default::default()`, so it can gain more.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// Its id, which is unique within the tree.
    #[doc(hidden)]
    pub id: NodeId,
    /// Its kind and parameters.
    pub call: Call,
    /// A comment for designers.
    pub note: String,
    /// If set, the tree runs as if this node and its children were not there.
    pub disabled: bool,
    /// Silences the checker's warnings about this node.
    #[doc(hidden)]
    pub quiet: bool,
    /// Its weight under a Random Selector. `None` is 1.
    #[doc(alias = "weight")]
    pub odds: Option<f32>,
    /// The considerations that score it under a Utility Selector.
    #[doc(hidden)]
    pub considerations: Vec<Consideration>,
    /// Its children, in order.
    pub children: Vec<Node>,
}

impl Node {
    /// A node with no id yet.
    pub fn new(call: Call, children: Vec<Node>) -> Self {
        Self { call, children, ..Self::default() }
    }

    /// Whether the compiler skips this node: it is disabled, or it has children and all of them are skipped.
    #[doc(hidden)]
    pub fn is_left_out(&self) -> bool {
        self.disabled || (!self.children.is_empty() && self.children.iter().all(Self::is_left_out))
    }

    /// This node and all under it, each before its children.
    #[doc(hidden)]
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.children.iter().rev());
            Some(node)
        })
    }

    /// Calls `visit` on this node and all under it, each before its children.
    #[doc(hidden)]
    pub fn for_each_mut(&mut self, visit: &mut impl FnMut(&mut Node)) {
        visit(self);
        for child in &mut self.children {
            child.for_each_mut(visit);
        }
    }
}

/// A `.tree.ron` file.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tree {
    /// The format version.
    pub version: FormatVersion,
    /// The ports of an imported BehaviorTree.CPP model. They are kept for export, and have no effect at run time.
    pub ports: Vec<Param>,
    /// The root node. A tree without one always fails.
    pub root: Option<Node>,
}

impl Tree {
    /// Every node, each before its children.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.root.iter().flat_map(Node::descendants)
    }

    /// The node with this id.
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.nodes().find(|node| node.id == id)
    }

    /// The node that contains a place in the file.
    pub fn node_at(&self, place: &[crate::logic::Step]) -> Option<&Node> {
        use crate::logic::Step::{Field, Item};
        let mut node = self.root.as_ref()?;
        let mut rest = place.get(1..)?;
        while let [Field("children"), Item(index), deeper @ ..] = rest {
            node = node.children.get(*index)?;
            rest = deeper;
        }
        Some(node)
    }

    /// Gives a new id to each node that has no id or a duplicate one. The same tree always gets the same ids.
    pub fn repair_ids(&mut self) {
        let Some(root) = &mut self.root else { return };
        let mut taken: BTreeSet<NodeId> = root.descendants().map(|node| node.id).chain([NodeId::UNSET]).collect();
        let mut seen = BTreeSet::from([NodeId::UNSET]);
        let mut attempt = 0_u64;
        root.for_each_mut(&mut |node| {
            while !seen.insert(node.id) {
                attempt += 1;
                let fresh = NodeId(prowl_base::hash::of(&(attempt, &node.call.kind)) as u32);
                node.id = if taken.insert(fresh) { fresh } else { NodeId::UNSET };
            }
        });
    }
}
