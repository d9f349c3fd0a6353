//! Running a tree while someone watches, and what such a one can ask of its nodes.

use std::time::Instant;

use super::TreeProgram;
use super::program::{Guard, Op};
use crate::logic::{Context, Ending, Host, NodeInputs, Status, Test, Traced};

/// How a node treats its children.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Selector,
    Sequence,
    Condition,
    /// It gives what its one child gives.
    Passage,
    Task,
    /// A decorator, a service, or a composite that is no chain.
    Other,
}

impl<H: Host> TreeProgram<H> {
    #[cold]
    pub(super) fn run_traced(&self, index: u32, resume: bool, bytes: &mut [u8], cx: &mut Context<H>) -> Status {
        // Taken first, for a node may change the keys that it read.
        let evidence = self.evidence(index, cx);
        if !resume {
            cx.thought.note(|| Traced::Node((self.id, index), None, evidence.clone()));
        }
        let began = cx.thought.trace.as_ref().filter(|trace| trace.scrutiny.of_time).map(|_| Instant::now());
        let status = self.run_unwatched::<false>(index, resume, bytes, cx);
        if let Some(began) = began {
            cx.thought.note(|| Traced::Cost((self.id, index), began.elapsed()));
        }
        if let Some(ending) = status.ending() {
            cx.thought.note(|| Traced::Node((self.id, index), Some(ending), evidence));
        }
        status
    }

    pub(super) fn trace_abort(&self, index: u32, cx: &mut Context<H>) {
        cx.thought.note(|| Traced::Node((self.id, index), Some(Ending::Aborted), None));
    }

    fn evidence(&self, index: u32, cx: &Context<H>) -> Option<Box<NodeInputs>> {
        cx.thought.notes_values().then(|| {
            let read = self.origins[index as usize].keys.iter().filter(|(_, is_written)| !is_written);
            let keys = read.map(|&(key, _)| (key, cx.blackboard.value(key).cloned()));
            Box::new(NodeInputs { test: self.test(index).map(|test| test.read_in(cx)), keys: keys.collect() })
        })
    }

    /// What a Condition node tests.
    pub fn test(&self, index: u32) -> Option<&Test> {
        match &self.nodes[index as usize].op {
            Op::Check(Guard::Test(test)) | Op::Gate { guard: Guard::Test(test), .. } => Some(test),
            _ => None,
        }
    }

    pub fn form(&self, index: u32) -> Form {
        match self.nodes[index as usize].op {
            Op::Chain { go_on: Status::Failed, .. } => Form::Selector,
            Op::Chain { .. } => Form::Sequence,
            Op::Check(_) | Op::Gate { .. } => Form::Condition,
            Op::Subtree(_) | Op::Uninterruptible => Form::Passage,
            Op::Task(_) => Form::Task,
            Op::Custom(..) => Form::Other,
        }
    }

    /// Whether a child of a Selector can take over from the later ones.
    pub fn can_take_over(&self, selector: u32, child: u32) -> bool {
        matches!(&self.nodes[selector as usize].op, Op::Chain { reactive, watched, .. } if *reactive || watched.iter().any(|branch| branch.node == child))
    }
}
