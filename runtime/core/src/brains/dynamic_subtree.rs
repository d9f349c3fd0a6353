//! A tree that is picked at run time, such as the tree of a smart object.

use std::sync::Arc;

use super::{Library, TreeReport};
use crate::brains::tree::{SavedTree, TreeProgram, TreeState};
use crate::logic::{AssetPath, Context, Host, LogicId, Status};

/// It holds its own reference to the library, so that it can still be aborted in the middle of a reload.
#[derive(Clone)]
pub struct DynamicSubtree<H: Host> {
    library: Arc<Library<H>>,
    logic: LogicId,
    state: TreeState,
}

impl<H: Host> DynamicSubtree<H> {
    /// Returns `None` unless the asset is a tree that can run.
    pub fn new(library: &Arc<Library<H>>, tree: &AssetPath) -> Option<Self> {
        let logic = library.runnable(tree)?;
        Some(Self { state: library.tree(logic)?.new_state(), library: library.clone(), logic })
    }

    pub fn tick(&mut self, cx: &mut Context<H>) -> Status {
        self.library.tree(self.logic).map_or(Status::Failed, |tree| tree.tick(&mut self.state, cx))
    }

    pub fn abort(&mut self, cx: &mut Context<H>) {
        if let Some(tree) = self.library.tree(self.logic) {
            tree.abort(&mut self.state, cx);
        }
    }

    pub fn run(&self) -> Option<(LogicId, &TreeProgram<H>, &TreeState)> {
        Some((self.logic, self.library.tree(self.logic)?, &self.state))
    }

    pub fn save(&self) -> Option<(AssetPath, SavedTree)> {
        Some((self.library.path(self.logic).clone(), self.library.tree(self.logic)?.save(&self.state)))
    }

    pub fn restore(library: &Arc<Library<H>>, (tree, saved): &(AssetPath, SavedTree)) -> Option<Self> {
        let dynamic_subtree = Self::new(library, tree)?;
        Some(Self { state: library.tree(dynamic_subtree.logic)?.restore(saved, true), ..dynamic_subtree })
    }

    /// Continues in a newer library. If that library cannot run the tree, this aborts it and returns `None`.
    pub fn reload(mut self, library: &Arc<Library<H>>, cx: &mut Context<H>) -> Option<Self> {
        let Some(edited) = library.runnable(self.library.path(self.logic)).and_then(|logic| library.tree(logic)) else {
            self.abort(cx);
            return None;
        };
        self.library.tree(self.logic)?.abort_removed(&mut self.state, edited, cx);
        Self::restore(library, &self.save()?)
    }

    pub fn reports(&self) -> Vec<TreeReport> {
        self.library.tree(self.logic).map_or(Vec::new(), |tree| tree.reports(&self.state, &self.library))
    }
}
