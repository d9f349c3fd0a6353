//! A compiled tree, and what can be read of an agent's run of it.

use std::sync::Arc;

use bytemuck::pod_read_unaligned;
use smallvec::SmallVec;

use super::NodeId;
use crate::brains::utility::Scorer;
use crate::logic::{ConditionFn, ErasedComposite, ErasedTask, Host, Key, LogicId, Scope, Status, Test, Value};

/// A Selector or a Sequence remembers which child is running.
pub(super) const CURSOR_SIZE: usize = size_of::<u32>();
/// Set in a cursor whose child was edited away: the chain runs on, and enters the node that the rest points to.
pub(super) const TO_ENTER: u32 = 1 << 31;
/// A blackboard's revision, or the hash of a value.
pub(super) const STAMP_SIZE: usize = size_of::<u64>();

pub(super) enum Guard<H: Host> {
    Test(Test),
    /// With a key, its state is the hash of that key's value and what it gave for that.
    Custom(ConditionFn<H>, Option<Key>),
}

pub(super) enum Op<H: Host> {
    /// A Selector or a Sequence.
    Chain {
        /// The result on which it goes on to the next child.
        go_on: Status,
        reactive: bool,
        /// Of a Sequence, the tests that are its first children. They can be tried without entering it.
        lead: Box<[Test]>,
        watched: Box<[WatchedBranch]>,
        /// Then its cursor is followed by the revision of the blackboard at which it last found nothing to do.
        watches_only_keys: bool,
    },
    /// A condition with no child.
    Check(Guard<H>),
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

/// A child of a decorator, a service or a composite that is not a chain.
pub(super) struct Branch<H: Host> {
    pub node: u32,
    pub odds: f32,
    pub scorer: Scorer<H>,
}

/// A child of a Selector that can take over from the later ones.
pub(super) struct WatchedBranch {
    pub node: u32,
    /// A byte that says whether `watched` all held when last looked at. Only their turning true takes over, or a
    /// branch that fails with its conditions true would abort the next one for ever.
    pub state: u32,
    /// The conditions that lead it and abort lower priorities, and the others that lead it.
    pub watched: Box<[u32]>,
    pub others: Box<[u32]>,
}

pub(super) struct ProgramNode<H: Host> {
    pub op: Op<H>,
    /// The first node that is not under this one: its next sibling, if it has one.
    pub end: u32,
    /// Where its bytes start in an agent's state.
    pub state: u32,
    /// Something under it may be claimed for as long as it runs.
    pub is_scope: bool,
}

/// Where a node of a program came from.
pub struct Origin {
    /// Inside a subtree, that tree.
    pub tree: LogicId,
    pub id: NodeId,
    pub title: Arc<str>,
    /// A hash of the name of its kind.
    pub kind: u32,
    /// The version of the state that its kind keeps.
    pub state_version: u32,
    /// Tells it from all other nodes of all programs, and is the same after a reload.
    pub scope: Scope,
    pub parent: Option<u32>,
    /// Each with whether it writes it.
    pub keys: SmallVec<[(Key, bool); 2]>,
    /// What it does depends on what the agent senses.
    pub perceives: bool,
}

/// A tree that all its agents share, with its subtrees copied in. Each node comes right before its first child.
pub struct TreeProgram<H: Host> {
    pub(super) id: LogicId,
    pub(super) nodes: Vec<ProgramNode<H>>,
    pub(super) state_size: usize,
    /// The Uninterruptible nodes, in order.
    pub(super) uninterruptible_count: Vec<u32>,
    /// Of the claims that are in no branch, if there can be any.
    pub(super) scope: Option<Scope>,
    /// Then those outlast its finishing, and end only when it is aborted.
    pub(super) is_task_list: bool,
    pub origins: Vec<Origin>,
}

/// One agent's run of a tree.
#[derive(Clone, Debug)]
pub struct TreeState {
    pub(super) running: bool,
    pub(super) bytes: Box<[u8]>,
}

impl TreeState {
    pub fn is_running(&self) -> bool {
        self.running
    }
    pub fn size(&self) -> usize {
        size_of::<Self>() + self.bytes.len()
    }
}

/// What a child's byte holds.
pub(super) const CHILD_STATUSES: [Option<Status>; 4] =
    [None, Some(Status::Running), Some(Status::Succeeded), Some(Status::Failed)];
pub(super) const CHILD_RUNNING: u8 = 1;

impl<H: Host> TreeProgram<H> {
    pub fn new_state(&self) -> TreeState {
        TreeState { running: false, bytes: vec![0; self.state_size].into() }
    }

    /// Each running node, before its children.
    pub fn running_nodes(&self, state: &TreeState) -> Vec<u32> {
        let (mut found, mut pending) = (Vec::new(), Vec::from_iter(state.running.then_some(0)));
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
    pub(super) fn is_shielded(&self, index: u32, bytes: &[u8]) -> bool {
        let from_here =
            &self.uninterruptible_count[self.uninterruptible_count.partition_point(|&shield| shield < index)..];
        let mut under = from_here.iter().take_while(|&&shield| shield < self.nodes[index as usize].end);
        under.any(|&shield| bytes[self.nodes[shield as usize].state as usize] != 0)
    }
}
