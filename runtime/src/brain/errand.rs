//! A run of a tree that is picked at run time, as a smart object's is.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::library::Program;
use super::{Library, TreeReport};
use crate::logic::{AssetPath, Context, Host, LogicId, Status};
use crate::tree::{TreeProgram, TreeState};

/// It keeps the library that it began with, so a reload never pulls its program from under it.
#[derive(Clone)]
pub(crate) struct Errand<H: Host> {
    library: Arc<Library<H>>,
    logic: LogicId,
    state: TreeState,
}

fn tree_of<H: Host>(library: &Library<H>, logic: LogicId) -> Option<&TreeProgram<H>> {
    if let Program::Tree(tree) = library.program(logic)? { Some(tree) } else { None }
}

impl<H: Host> Errand<H> {
    /// `None` unless that is a tree that can run.
    pub fn new(library: &Arc<Library<H>>, tree: &AssetPath) -> Option<Self> {
        let logic = library.runnable(tree)?;
        Some(Self { state: tree_of(library, logic)?.new_state(), library: library.clone(), logic })
    }

    pub fn tick(&mut self, cx: &mut Context<H>) -> Status {
        tree_of(&self.library, self.logic).map_or(Status::Failed, |tree| tree.tick(&mut self.state, cx))
    }

    pub fn abort(&mut self, cx: &mut Context<H>) {
        tree_of(&self.library, self.logic).inspect(|tree| tree.abort(&mut self.state, cx));
    }

    pub fn reports(&self) -> Vec<TreeReport> {
        self.library.tree_reports(self.logic, &self.state)
    }
}

impl<H: Host> Serialize for Errand<H> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let running = tree_of(&self.library, self.logic).into_iter().flat_map(|tree| tree.running_nodes(&self.state));
        let running: Vec<_> = running.map(|(origin, memory)| (origin.id, memory)).collect();
        (self.library.path(self.logic), running).serialize(serializer)
    }
}
