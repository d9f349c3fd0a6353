//! Runs a tree with tracing on, and answers a debugger's questions about its nodes.

use std::time::Instant;

use super::TreeProgram;
use super::program::{Guard, Op};
use crate::logic::{Context, Ending, Host, NodeInputs, Status, Test, Traced};

/// How a node treats its children.
#[derive(Clone, Copy, PartialEq)]
pub enum NodeFlow {
    /// It tries its children until one does not fail.
    Selector,
    /// It runs its children until one fails.
    Sequence,
    /// It tests something, and may guard a child.
    Condition,
    /// It returns the result of its only child.
    PassThrough,
    /// A leaf.
    Task,
    /// A decorator, a service, or a composite other than Selector and Sequence.
    Other,
}

impl<H: Host> TreeProgram<H> {
    #[cold]
    pub(super) fn run_traced(&self, index: u32, resume: bool, bytes: &mut [u8], cx: &mut Context<H>) -> Status {
        // Read the inputs first, because the node may change the keys that it reads.
        let inputs = self.inputs(index, cx);
        if !resume {
            cx.tick_state.note(|| Traced::Node((self.id, index), None, inputs.clone()));
        }
        let is_timed = cx.tick_state.trace.as_ref().is_some_and(|trace| trace.trace_options.records_time);
        let start = if is_timed { Some(Instant::now()) } else { None };
        let status = self.run_untraced::<false>(index, resume, bytes, cx);
        if let Some(start) = start {
            cx.tick_state.note(|| Traced::Cost((self.id, index), start.elapsed()));
        }
        if let Some(ending) = status.ending() {
            cx.tick_state.note(|| Traced::Node((self.id, index), Some(ending), inputs));
        }
        status
    }

    pub(super) fn trace_abort(&self, index: u32, cx: &mut Context<H>) {
        cx.tick_state.note(|| Traced::Node((self.id, index), Some(Ending::Aborted), None));
    }

    fn inputs(&self, index: u32, cx: &Context<H>) -> Option<Box<NodeInputs>> {
        if !cx.tick_state.records_values() {
            return None;
        }
        let read = self.origins[index as usize].keys.iter().filter(|(_, is_written)| !is_written);
        let keys = read.map(|&(key, _)| (key, cx.blackboard.value(key).cloned()));
        Some(Box::new(NodeInputs { test: self.test(index).map(|test| test.read_in(cx)), keys: keys.collect() }))
    }

    /// The test of a Condition node.
    pub fn test(&self, index: u32) -> Option<&Test> {
        match &self.nodes[index as usize].op {
            Op::Check(Guard::Test(test)) | Op::Gate { guard: Guard::Test(test), .. } => Some(test),
            _ => None,
        }
    }

    /// How a node treats its children.
    pub fn flow(&self, index: u32) -> NodeFlow {
        match self.nodes[index as usize].op {
            Op::Chain { continue_on: Status::Failed, .. } => NodeFlow::Selector,
            Op::Chain { .. } => NodeFlow::Sequence,
            Op::Check(_) | Op::Gate { .. } => NodeFlow::Condition,
            Op::Subtree(_) | Op::Uninterruptible => NodeFlow::PassThrough,
            Op::Task(_) => NodeFlow::Task,
            Op::Custom(..) => NodeFlow::Other,
        }
    }

    /// Whether a child of a Selector can abort the later children.
    pub fn can_take_over(&self, selector: u32, child: u32) -> bool {
        matches!(&self.nodes[selector as usize].op, Op::Chain { reactive, watched, .. } if *reactive || watched.iter().any(|branch| branch.node == child))
    }
}
