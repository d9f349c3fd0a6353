//! Runs a compiled tree.

use super::NodeId;
use crate::logic::{Context, Ending, ErasedTask, Host, LogicId, NodeTrace, Status, Test};

/// A composite remembers which child is running.
pub(super) const CURSOR_SIZE: usize = size_of::<u32>();

pub(super) enum Op<H: Host> {
    Selector {
        reactive: bool,
        watched: Box<[WatchedBranch]>,
    },
    Sequence {
        reactive: bool,
    },
    /// A condition with no child.
    Check(Test),
    Gate {
        test: Test,
        keeps_watching: bool,
    },
    Task(Box<dyn ErasedTask<H>>),
}

/// A child of a Selector that can take over from the later ones.
pub(super) struct WatchedBranch {
    pub node: u32,
    /// A byte that says whether `watched` all held when last looked at. Only their turning true takes over, or a
    /// branch that fails with its conditions true would abort the next one for ever.
    pub state: u32,
    pub watched: Box<[Test]>,
    pub others: Box<[Test]>,
}

pub(super) struct ProgramNode<H: Host> {
    pub op: Op<H>,
    /// The first node that is not under this one: its next sibling, if it has one.
    pub end: u32,
    /// Where its bytes start in an agent's state.
    pub state: u32,
}

/// A tree that all its agents share. Each node comes right before its first child.
pub(crate) struct TreeProgram<H: Host> {
    pub(super) id: LogicId,
    pub(super) nodes: Vec<ProgramNode<H>>,
    pub(super) state_size: usize,
    pub node_ids: Vec<NodeId>,
    /// The same for two programs if one's state fits the other.
    pub shape: u64,
}

/// One agent's run of a tree.
#[derive(Clone, Debug)]
pub(crate) struct TreeState {
    running: bool,
    bytes: Box<[u8]>,
}

impl<H: Host> TreeProgram<H> {
    pub fn new_state(&self) -> TreeState {
        TreeState { running: false, bytes: vec![0; self.state_size].into() }
    }

    pub fn tick(&self, state: &mut TreeState, cx: &mut Context<H>) -> Status {
        let status =
            if self.nodes.is_empty() { Status::Failed } else { self.run(0, state.running, &mut state.bytes, cx) };
        state.running = status == Status::Running;
        status
    }

    pub fn abort(&self, state: &mut TreeState, cx: &mut Context<H>) {
        if std::mem::take(&mut state.running) {
            self.abort_node(0, &state.bytes, cx);
        }
    }

    /// Each running node from the root down, with what it remembers: a task its state, a Selector what it has seen.
    pub fn running_nodes(&self, state: &TreeState) -> Vec<(NodeId, Vec<u8>)> {
        let path = std::iter::successors(state.running.then_some(0), |&node| self.running_child(node, &state.bytes));
        let describe = |index: u32| {
            let node = &self.nodes[index as usize];
            let memory = match &node.op {
                Op::Task(task) => state.bytes[node.state as usize..][..task.state_size()].to_vec(),
                Op::Selector { watched, .. } => {
                    watched.iter().map(|branch| state.bytes[branch.state as usize]).collect()
                }
                _ => Vec::new(),
            };
            (self.node_ids[index as usize], memory)
        };
        path.map(describe).collect()
    }

    /// Only for a node that is running.
    #[inline]
    fn running_child(&self, index: u32, bytes: &[u8]) -> Option<u32> {
        let node = &self.nodes[index as usize];
        match node.op {
            Op::Selector { .. } | Op::Sequence { .. } => {
                Some(bytemuck::pod_read_unaligned(&bytes[node.state as usize..][..CURSOR_SIZE]))
            }
            Op::Gate { .. } => Some(index + 1),
            Op::Check(_) | Op::Task(_) => None,
        }
    }

    #[inline]
    fn trace(&self, node: u32, ending: Option<Ending>, cx: &mut Context<H>) {
        if let Some(trace) = &mut cx.thought.trace {
            trace.push(NodeTrace { tree: self.id, node, ending });
        }
    }

    /// Enters a node unless it is to `resume`, and ticks it.
    fn run(&self, index: u32, resume: bool, bytes: &mut [u8], cx: &mut Context<H>) -> Status {
        if !resume {
            self.trace(index, None, cx);
        }
        let node = &self.nodes[index as usize];
        let status = match &node.op {
            Op::Check(test) if test.holds(cx) => Status::Succeeded,
            Op::Check(_) => Status::Failed,
            Op::Gate { test, keeps_watching } if (resume && !keeps_watching) || test.holds(cx) => {
                self.run(index + 1, resume, bytes, cx)
            }
            Op::Gate { .. } => {
                if resume {
                    self.abort_node(index + 1, bytes, cx);
                }
                Status::Failed
            }
            Op::Task(task) => task.run(&mut bytes[node.state as usize..], resume, cx),
            Op::Selector { .. } | Op::Sequence { .. } => self.run_children(index, resume, bytes, cx),
        };
        if let Some(ending) = status.ending() {
            self.trace(index, Some(ending), cx);
        }
        status
    }

    fn run_children(&self, index: u32, resume: bool, bytes: &mut [u8], cx: &mut Context<H>) -> Status {
        let node = &self.nodes[index as usize];
        let (go_on, reactive, mut watched) = match &node.op {
            Op::Selector { reactive, watched } => (Status::Failed, *reactive, &watched[..]),
            op => (Status::Succeeded, matches!(op, Op::Sequence { reactive: true }), &[][..]),
        };
        let mut running = if resume { self.running_child(index, bytes) } else { None };
        let mut child = running.filter(|_| !reactive).unwrap_or(index + 1);
        if let Some(later) = running
            && let Some(earlier) = Self::takeover(watched, later, bytes, cx)
        {
            self.abort_node(later, bytes, cx);
            (running, child) = (None, child.min(earlier));
        }

        while child < node.end {
            let status = self.run(child, running.take_if(|running| *running == child).is_some(), bytes, cx);
            if status != go_on {
                if let Some(overtaken) = running {
                    self.abort_node(overtaken, bytes, cx);
                }
                bytes[node.state as usize..][..CURSOR_SIZE].copy_from_slice(&child.to_ne_bytes());
                return status;
            }
            while let Some((branch, later)) = watched.split_first().filter(|(branch, _)| branch.node <= child) {
                if branch.node == child {
                    bytes[branch.state as usize] = branch.watched.iter().all(|test| test.holds(cx)).into();
                }
                watched = later;
            }
            child = self.nodes[child as usize].end;
        }
        go_on
    }

    /// The first branch before `running` whose watched conditions have just turned true.
    fn takeover(branches: &[WatchedBranch], running: u32, bytes: &mut [u8], cx: &Context<H>) -> Option<u32> {
        let mut earlier = branches.iter().take_while(|branch| branch.node < running);
        let opened = earlier.find(|branch| {
            let holds = branch.watched.iter().all(|test| test.holds(cx));
            let held = std::mem::replace(&mut bytes[branch.state as usize], holds.into()) != 0;
            holds && !held && branch.others.iter().all(|test| test.holds(cx))
        });
        opened.map(|branch| branch.node)
    }

    fn abort_node(&self, index: u32, bytes: &[u8], cx: &mut Context<H>) {
        if let Some(child) = self.running_child(index, bytes) {
            self.abort_node(child, bytes, cx);
        }
        let node = &self.nodes[index as usize];
        if let Op::Task(task) = &node.op {
            task.abort(&bytes[node.state as usize..], cx);
        }
        self.trace(index, Some(Ending::Aborted), cx);
    }
}
