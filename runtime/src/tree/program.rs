//! A compiled tree, and what can be read of an agent's run of it.

use std::sync::Arc;

use bytemuck::pod_read_unaligned;

use super::NodeId;
use crate::logic::{ConditionFn, ErasedComposite, ErasedTask, Host, Key, LogicId, Scope, Status, Test, Value};
use crate::utility::Scorer;

/// A Selector or a Sequence remembers which child is running.
pub(super) const CURSOR_SIZE: usize = size_of::<u32>();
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
pub(crate) struct Origin {
    /// Inside a subtree, that tree.
    pub tree: LogicId,
    pub id: NodeId,
    pub title: Arc<str>,
    pub scope: Scope,
}

/// A tree that all its agents share, with its subtrees copied in. Each node comes right before its first child.
pub(crate) struct TreeProgram<H: Host> {
    pub(super) id: LogicId,
    pub(super) nodes: Vec<ProgramNode<H>>,
    pub(super) state_size: usize,
    /// The Uninterruptible nodes, in order.
    pub(super) shields: Vec<u32>,
    /// Of the claims that are in no branch, if there can be any.
    pub(super) scope: Option<Scope>,
    /// Then those outlast its finishing, and end only when it is aborted.
    pub(super) is_task_list: bool,
    pub origins: Vec<Origin>,
    /// The same for two programs if one's state fits the other.
    pub shape: u64,
}

/// One agent's run of a tree.
#[derive(Clone, Debug)]
pub(crate) struct TreeState {
    pub(super) running: bool,
    pub(super) bytes: Box<[u8]>,
}

impl TreeState {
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

    /// Each running node, before its children, with what it remembers.
    pub fn running_nodes(&self, state: &TreeState) -> Vec<(&Origin, Vec<u8>)> {
        let (mut found, mut pending) = (Vec::new(), Vec::from_iter(state.running.then_some(0)));
        while let Some(index) = pending.pop() {
            let node = &self.nodes[index as usize];
            let own = &state.bytes[node.state as usize..];
            let memory = match &node.op {
                Op::Task(task) => own[..task.state_size()].to_vec(),
                Op::Chain { watched, .. } => watched.iter().map(|branch| state.bytes[branch.state as usize]).collect(),
                Op::Custom(composite, branches) => {
                    let running = branches.iter().zip(own).filter(|(_, byte)| **byte == CHILD_RUNNING);
                    pending.extend(running.map(|(branch, _)| branch.node).rev());
                    own[..branches.len() + composite.state_size()].to_vec()
                }
                _ => Vec::new(),
            };
            pending.extend(self.only_running_child(index, &state.bytes));
            found.push((&self.origins[index as usize], memory));
        }
        found
    }

    /// What the conditions that are not asked afresh remember, which outlasts their runs.
    pub fn remembered_answers<'a>(&self, state: &'a TreeState) -> Vec<&'a [u8]> {
        let remembering = self.nodes.iter().filter(|node| {
            matches!(node.op, Op::Check(Guard::Custom(_, Some(_))) | Op::Gate { guard: Guard::Custom(_, Some(_)), .. })
        });
        remembering.map(|node| &state.bytes[node.state as usize..][..=STAMP_SIZE]).collect()
    }

    /// Only for a node that is running, and cannot have several children running.
    #[inline]
    pub(super) fn only_running_child(&self, index: u32, bytes: &[u8]) -> Option<u32> {
        let node = &self.nodes[index as usize];
        match node.op {
            Op::Chain { .. } => Some(pod_read_unaligned(&bytes[node.state as usize..][..CURSOR_SIZE])),
            Op::Gate { .. } | Op::Uninterruptible | Op::Subtree(_) => Some(index + 1),
            Op::Check(_) | Op::Task(_) | Op::Custom(..) => None,
        }
    }

    /// Whether an Uninterruptible is running at a node or under it.
    pub(super) fn is_shielded(&self, index: u32, bytes: &[u8]) -> bool {
        let from_here = &self.shields[self.shields.partition_point(|&shield| shield < index)..];
        let mut under = from_here.iter().take_while(|&&shield| shield < self.nodes[index as usize].end);
        under.any(|&shield| bytes[self.nodes[shield as usize].state as usize] != 0)
    }
}
