//! A tree that a game's node runs, chosen at run time.
//!
//! The node only asks for the tree, and the tree is ticked after the node's code has returned. So the journal holds the
//! request and not what the tree did, and a replay runs the tree's nodes again.

use super::{Sim, TacticsState, Warning, WarningCode};
use crate::brains::DynamicSubtree;
use crate::logic::{AssetPath, Context, Scope, Status};

#[derive(Clone)]
pub struct RequestedTree {
    /// The node that asked.
    pub owner: Scope,
    pub tree: AssetPath,
    /// The result, until the node has read it.
    pub status: Status,
}

impl Context<'_, Sim> {
    /// Runs a behavior tree that is chosen at run time, such as that of a smart object. Call it again on each think while
    /// the result is `Running`, and return `Running` meanwhile. The tree is aborted if the node ends first.
    ///
    /// `node` is the [`node_scope`](crate::logic::Args::node_scope) of the calling task, service or composite. An agent
    /// runs one such tree at a time, so a call for a second tree fails with a warning.
    #[doc(alias("dynamic subtree", "RunBehaviorDynamic"))]
    pub fn run_tree(&mut self, node: Scope, tree: &AssetPath) -> Status {
        let tactics = self.agent.body.tactics();
        if let Some(request) = &tactics.requested_tree
            && request.owner == node
            && request.tree == *tree
        {
            let status = request.status;
            if status != Status::Running {
                tactics.end_requested_tree();
            }
            return status;
        }
        if tactics.runs_dynamic_subtree {
            let message =
                format!("A node cannot run `{tree}`, because the agent already runs another tree in that way.");
            self.agent.body.warn_once(Warning::new(WarningCode::NestedObjectTree, message).about(tree));
            return Status::Failed;
        }
        if DynamicSubtree::new(&self.agent.view.library, tree).is_none() {
            let message = format!("`{tree}` is not a tree that can run.");
            self.agent.body.warn_once(Warning::new(WarningCode::UnknownLogic, message).about(tree));
            return Status::Failed;
        }
        tactics.requested_tree = Some(RequestedTree { owner: node, tree: tree.clone(), status: Status::Running });
        tactics.runs_dynamic_subtree = true;
        Status::Running
    }

    /// Ticks the tree that a node has asked for, or aborts it if the node is no longer running.
    pub(super) fn update_requested_tree(&mut self, node: Scope, is_node_running: bool) {
        let Some(tactics) = &mut self.agent.body.tactics else { return };
        // The request is taken out meanwhile, because the tree may contain this very node.
        let Some(mut request) = tactics.requested_tree.take_if(|request| request.owner == node) else { return };
        let subtree = tactics.dynamic_subtree.take();
        if !is_node_running {
            if let Some(mut subtree) = subtree {
                subtree.abort(self);
            }
            self.agent.body.tactics().end_requested_tree();
            return;
        }
        if request.status == Status::Running {
            let mut subtree = subtree.or_else(|| DynamicSubtree::new(&self.agent.view.library, &request.tree));
            request.status = subtree.as_mut().map_or(Status::Failed, |subtree| subtree.tick(self));
            if request.status == Status::Running {
                self.agent.body.tactics().dynamic_subtree = subtree;
            }
        }
        self.agent.body.tactics().requested_tree = Some(request);
    }
}

impl TacticsState {
    pub(super) fn end_requested_tree(&mut self) {
        self.requested_tree = None;
        self.runs_dynamic_subtree = false;
    }
}
