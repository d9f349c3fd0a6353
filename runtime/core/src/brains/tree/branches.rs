//! Gives a custom composite access to its children, and makes sure that each child that starts is also ended.

use smallvec::SmallVec;

use super::program::{Branch, CHILD_RUNNING, CHILD_STATUSES, TreeProgram};
use crate::logic::{Branches, Context, Ending, ErasedComposite, Host, Status};

pub(super) struct CompositeChildren<'a, H: Host> {
    pub tree: &'a TreeProgram<H>,
    pub branches: &'a [Branch<H>],
    /// Where the parent's bytes start.
    pub state: usize,
    pub bytes: &'a mut [u8],
}

impl<H: Host> CompositeChildren<'_, H> {
    fn own_bytes(&mut self, parent: &dyn ErasedComposite<H>) -> &mut [u8] {
        &mut self.bytes[self.state + self.branches.len()..][..parent.state_size()]
    }

    pub fn run(mut self, parent: &dyn ErasedComposite<H>, resume: bool, cx: &mut Context<H>) -> Status {
        if !resume {
            self.bytes[self.state..][..self.branches.len()].fill(0);
        }
        // Work on a copy of the parent's bytes, because its children borrow the same buffer.
        let mut own = SmallVec::<[u8; 64]>::from_slice(self.own_bytes(parent));
        let status = parent.run(&mut own, resume, &mut self, cx);
        self.own_bytes(parent).copy_from_slice(&own);
        if let Some(ending) = status.ending() {
            self.end(parent, ending, cx);
        }
        status
    }

    pub fn end(mut self, parent: &dyn ErasedComposite<H>, ending: Ending, cx: &mut Context<H>) {
        for child in 0..self.count() {
            self.abort(child, cx);
        }
        parent.end(self.own_bytes(parent), ending, cx);
    }
}

impl<H: Host> Branches<H> for CompositeChildren<'_, H> {
    fn count(&self) -> usize {
        self.branches.len()
    }

    fn tick(&mut self, child: usize, cx: &mut Context<H>) -> Status {
        let Some(branch) = self.branches.get(child) else { return Status::Failed };
        let status = self.tree.run(branch.node, self.bytes[self.state + child] == CHILD_RUNNING, self.bytes, cx);
        self.bytes[self.state + child] = 1 + status as u8;
        status
    }

    fn abort(&mut self, child: usize, cx: &mut Context<H>) {
        if self.last(child) == Some(Status::Running) {
            self.bytes[self.state + child] = 0;
            self.tree.abort_node(self.branches[child].node, self.bytes, cx);
        }
    }

    fn last(&self, child: usize) -> Option<Status> {
        self.branches.get(child).and_then(|_| CHILD_STATUSES[usize::from(self.bytes[self.state + child])])
    }

    fn is_uninterruptible(&self, child: usize) -> bool {
        self.branches.get(child).is_some_and(|branch| self.tree.has_running_uninterruptible(branch.node, self.bytes))
    }

    fn odds(&self, child: usize) -> f32 {
        self.branches.get(child).map_or(0.0, |branch| branch.odds)
    }

    fn utility(&self, child: usize, cx: &Context<H>) -> f32 {
        self.branches.get(child).map_or(0.0, |branch| branch.scorer.for_current_target(cx))
    }
}
