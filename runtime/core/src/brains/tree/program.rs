//! A compiled tree, and the layout of an agent's state in it.

use std::sync::Arc;

use bytemuck::pod_read_unaligned;
use smallvec::SmallVec;

use super::NodeId;
use crate::brains::utility::Scorer;
use crate::logic::{ConditionFn, ErasedComposite, ErasedTask, Host, Key, LogicId, Scope, Status, Test, Value};

/// A Selector or a Sequence keeps a cursor: the index of its running child.
pub(super) const CURSOR_SIZE: usize = size_of::<u32>();
/// This bit is set in a cursor whose child was removed by an edit. The parent keeps running, and next starts the node
/// that the other bits point to.
pub(super) const TO_ENTER: u32 = 1 << 31;
/// A blackboard's revision, or the hash of a value.
pub(super) const STAMP_SIZE: usize = size_of::<u64>();

pub(super) enum Guard<H: Host> {
    Test(Test),
    /// With a key, the result is cached: the state is a hash of that key's value, and then the result for that value.
    Custom(ConditionFn<H>, Option<Key>),
}

pub(super) enum Op<H: Host> {
    /// A Selector or a Sequence.
    Chain {
        /// The result of a child that makes it continue with the next child.
        continue_on: Status,
        reactive: bool,
        /// For a Sequence, the tests that are its first children. They can be evaluated without starting the Sequence.
        leading_tests: Box<[Test]>,
        watched: Box<[WatchedBranch]>,
        /// If set, the cursor is followed by the blackboard revision at which no watched branch could take over.
        watches_only_keys: bool,
    },
    /// A condition with no child.
    Check(Guard<H>),
    /// A condition that guards a child. If it `keeps_watching`, it aborts the child when it stops holding.
    Gate {
        guard: Guard<H>,
        keeps_watching: bool,
    },
    Task(Box<dyn ErasedTask<H>>),
    /// Its state is a byte that says whether it is running.
    Uninterruptible,
    /// The values are written on entry. The other tree's nodes follow as its child.
    Subtree(Box<[(Key, Value)]>),
    /// Its state is a byte for each child, and then its own.
    Custom(Box<dyn ErasedComposite<H>>, Box<[Branch<H>]>),
}

/// A child of a decorator, a service, or a composite other than Selector and Sequence.
pub(super) struct Branch<H: Host> {
    pub node: u32,
    pub odds: f32,
    pub scorer: Scorer<H>,
}

/// A child of a Selector that can abort the later children and take over.
pub(super) struct WatchedBranch {
    pub node: u32,
    /// The offset of a byte that says whether all of `watched` held last time. The branch takes over only when they
    /// turn true. Otherwise a branch that fails while its conditions hold would abort the next branch forever.
    pub state: u32,
    /// The conditions at the start of the branch: those that abort lower priorities, and the others.
    pub watched: Box<[u32]>,
    pub others: Box<[u32]>,
}

pub(super) struct ProgramNode<H: Host> {
    pub op: Op<H>,
    /// The first node that is not under this one: its next sibling, if it has one.
    pub end: u32,
    /// Where its bytes start in an agent's state.
    pub state: u32,
    /// Claims that are taken under this node last until it ends.
    pub is_scope: bool,
}

/// Where a node of a program came from.
pub struct Origin {
    /// The tree that defines the node. Inside a subtree, this is the subtree.
    pub tree: LogicId,
    /// The node's id in that tree.
    pub id: NodeId,
    /// The name of its kind in words, such as "Move To".
    pub title: Arc<str>,
    /// A hash of the name of its kind.
    pub kind: u32,
    /// The version of the state that its kind keeps.
    pub state_version: u32,
    /// Identifies the node among all nodes of all programs, and is the same after a reload.
    pub scope: Scope,
    /// The index of its parent in the program.
    pub parent: Option<u32>,
    /// The keys that it uses, each with whether it writes the key.
    pub keys: SmallVec<[(Key, bool); 2]>,
    /// Whether its result depends on what the agent senses.
    pub perceives: bool,
}

/// A compiled tree, with its subtrees copied in, which all agents share. Each node comes right before its first child.
pub struct TreeProgram<H: Host> {
    pub(super) id: LogicId,
    pub(super) nodes: Vec<ProgramNode<H>>,
    pub(super) state_size: usize,
    /// The Uninterruptible nodes, in order.
    pub(super) uninterruptible_nodes: Vec<u32>,
    /// The scope of the claims that are in no branch, if there can be any.
    pub(super) scope: Option<Scope>,
    /// If set, those claims outlast the end of the tree, and are released only when it is aborted.
    pub(super) is_task_list: bool,
    /// Where each node came from, by its index.
    pub origins: Vec<Origin>,
}

/// One agent's progress in a tree.
#[derive(Clone, Debug)]
pub struct TreeState {
    pub(super) running: bool,
    pub(super) bytes: Box<[u8]>,
}

impl TreeState {
    /// Whether the tree has started and not ended.
    pub fn is_running(&self) -> bool {
        self.running
    }

    #[inline]
    pub(crate) fn prefetch(&self) {
        prowl_base::prefetch::prefetch_part(&*self.bytes, 0..self.bytes.len().min(256));
    }

    pub(crate) fn size(&self) -> usize {
        size_of::<Self>() + self.bytes.len()
    }
}

/// The meaning of the byte that a custom composite keeps for each child.
pub(super) const CHILD_STATUSES: [Option<Status>; 4] =
    [None, Some(Status::Running), Some(Status::Succeeded), Some(Status::Failed)];
pub(super) const CHILD_RUNNING: u8 = 1;

impl<H: Host> TreeProgram<H> {
    pub(crate) fn new_state(&self) -> TreeState {
        TreeState { running: false, bytes: vec![0; self.state_size].into() }
    }

    /// Each running node, before its children.
    pub fn running_nodes(&self, state: &TreeState) -> Vec<u32> {
        let mut found = Vec::new();
        let mut pending = if state.running { vec![0] } else { Vec::new() };
        while let Some(index) = pending.pop() {
            let node = &self.nodes[index as usize];
            if let Op::Custom(_, branches) = &node.op {
                let statuses = branches.iter().zip(&state.bytes[node.state as usize..]);
                pending
                    .extend(statuses.filter(|(_, byte)| **byte == CHILD_RUNNING).map(|(branch, _)| branch.node).rev());
            }
            pending.extend(self.only_running_child(index, &state.bytes));
            found.push(index);
        }
        found
    }

    /// The indices of a node's children.
    pub fn children(&self, index: u32) -> impl Iterator<Item = u32> + '_ {
        let within = move |child: u32| (child < self.nodes[index as usize].end).then_some(child);
        std::iter::successors(within(index + 1), move |&child| within(self.nodes[child as usize].end))
    }

    pub(super) fn cursor(&self, chain: u32, bytes: &[u8]) -> u32 {
        pod_read_unaligned(&bytes[self.nodes[chain as usize].state as usize..][..CURSOR_SIZE])
    }

    /// Only for a node that is running, and cannot have several children running.
    #[inline]
    pub(super) fn only_running_child(&self, index: u32, bytes: &[u8]) -> Option<u32> {
        match self.nodes[index as usize].op {
            Op::Chain { .. } => Some(self.cursor(index, bytes)).filter(|cursor| cursor & TO_ENTER == 0),
            Op::Gate { .. } | Op::Uninterruptible | Op::Subtree(_) => Some(index + 1),
            Op::Check(_) | Op::Task(_) | Op::Custom(..) => None,
        }
    }

    /// Whether an Uninterruptible is running at a node or under it.
    pub(super) fn has_running_uninterruptible(&self, index: u32, bytes: &[u8]) -> bool {
        let from_here = &self.uninterruptible_nodes[self.uninterruptible_nodes.partition_point(|&node| node < index)..];
        let mut under = from_here.iter().take_while(|&&node| node < self.nodes[index as usize].end);
        under.any(|&node| bytes[self.nodes[node as usize].state as usize] != 0)
    }
}
