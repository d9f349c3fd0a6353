//! A tree as the editor edits it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::brains::utility::Consideration;
use crate::logic::{Call, FormatVersion, Param};

/// What any node may hold in a file, and so what no parameter can be called.
pub const RESERVED_NAMES: [&str; 7] = ["id", "note", "disabled", "quiet", "odds", "considerations", "children"];

/// Names a node for as long as it exists, wherever it is moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct NodeId(#[doc(hidden)] pub u32);

/// As files have it: eight hexadecimal digits.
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
            .map_err(|_| "An id is up to eight hexadecimal digits. Leave a node's out to have one made")
    }
}

impl NodeId {
    /// A node that has yet to be given an id.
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

/// A node and everything under it.
// Its hidden fields make users write `..Default::default()`, so it can gain more.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// Unique within the tree.
    #[doc(hidden)]
    pub id: NodeId,
    /// Its kind and parameters.
    pub call: Call,
    /// A designer's remark.
    pub note: String,
    /// The tree runs as if it were not there, nor anything under it.
    pub disabled: bool,
    /// The checker gives no warning about it.
    #[doc(hidden)]
    pub quiet: bool,
    /// Its weight under a Random Selector. `None` is 1.
    pub odds: Option<f32>,
    /// What scores it under a Utility Selector.
    #[doc(hidden)]
    pub considerations: Vec<Consideration>,
    /// They run from first to last.
    pub children: Vec<Node>,
}

impl Node {
    /// A node with no id yet.
    pub fn new(call: Call, children: Vec<Node>) -> Self {
        Self { call, children, ..Self::default() }
    }

    /// Whether the tree runs without it: it is disabled, or has children and all of them are left out.
    #[doc(hidden)]
    pub fn is_left_out(&self) -> bool {
        self.disabled || (!self.children.is_empty() && self.children.iter().all(Self::is_left_out))
    }

    /// This node and all under it, each before its children.
    #[doc(hidden)]
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|node| pending.extend(node.children.iter().rev())))
    }

    /// Calls `visit` on this node and all under it, each before its children.
    #[doc(hidden)]
    pub fn for_each_mut(&mut self, visit: &mut impl FnMut(&mut Node)) {
        visit(self);
        self.children.iter_mut().for_each(|child| child.for_each_mut(visit));
    }
}

/// A `.tree.ron` file.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tree {
    /// The format version.
    pub version: FormatVersion,
    /// The keys that a BehaviorTree.CPP model says its callers map. They are kept for export, and change no run.
    pub ports: Vec<Param>,
    /// The top node. A tree with none fails.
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

    /// The node that a place is in.
    pub fn node_at(&self, place: &[crate::logic::Step]) -> Option<&Node> {
        use crate::logic::Step::{Field, Item};
        let (mut node, mut rest) = (self.root.as_ref()?, place.get(1..)?);
        while let [Field("children"), Item(index), deeper @ ..] = rest {
            (node, rest) = (node.children.get(*index)?, deeper);
        }
        Some(node)
    }

    /// Gives an id to each node that has none or has an earlier node's. The same tree always gets the same ids.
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
