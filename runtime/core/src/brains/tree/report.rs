//! What a running tree reports to a game or a debugger.

use serde::{Deserialize, Serialize};

use super::{NodeId, TreeProgram, TreeState};
use crate::brains::Library;
use crate::logic::{AssetPath, Ending, Host, Traced};

/// The progress of one behavior tree of a brain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TreeReport {
    /// The tree's file.
    pub asset: AssetPath,
    /// The running nodes, each before its children. It is empty if the tree is not running.
    pub running: Vec<NodeId>,
}

/// A node of a watched brain started or ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeChange {
    /// The tree's file.
    pub tree: AssetPath,
    /// The node.
    pub node: NodeId,
    /// How the node ended, or `None` if it started.
    pub ending: Option<Ending>,
}

impl<H: Host> TreeProgram<H> {
    /// One report for the tree, and one for each of its subtrees.
    pub(in crate::brains) fn reports(&self, state: &TreeState, library: &Library<H>) -> Vec<TreeReport> {
        let running = self.running_nodes(state);
        let trees = library.reachable_from(self.id, true).into_iter().filter(|&id| library.tree(id).is_some());
        let report = |tree| {
            let origins = running.iter().map(|&index| &self.origins[index as usize]);
            let own_nodes = origins.filter(|origin| origin.tree == tree).map(|origin| origin.id);
            TreeReport { asset: library.path(tree).clone(), running: own_nodes.collect() }
        };
        trees.map(report).collect()
    }
}

impl<H: Host> Library<H> {
    /// The change that an entry of a trace records, if the entry is about a node.
    #[doc(hidden)]
    pub fn node_change(&self, entry: &Traced) -> Option<NodeChange> {
        let &Traced::Node(node, ending, _) = entry else { return None };
        self.origin(node).map(|(tree, origin)| NodeChange { tree: tree.clone(), node: origin.id, ending })
    }
}
