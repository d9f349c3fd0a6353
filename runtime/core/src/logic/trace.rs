//! What a traced brain records for the debugger. Tracing never changes what the brain does.

use std::sync::Arc;
use std::time::Duration;

use super::{AssetPath, Comparison, Ending, EventId, Key, LogicId, Status, Value};

/// What to record in addition to the start and end of nodes, transitions and behaviors.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TraceOptions {
    pub records_values: bool,
    pub records_time: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub trace_options: TraceOptions,
    pub entries: Vec<Traced>,
}

/// A compiled tree, and the index of a node in it.
pub type NodeRef = (LogicId, u32);

#[derive(Clone, Debug)]
pub enum Traced {
    /// A node was entered, or ended.
    Node(NodeRef, Option<Ending>, Option<Box<NodeInputs>>),
    /// The time that one tick of a node took, including its children.
    Cost(NodeRef, Duration),
    /// The part with this index of the asset in this file started: a machine's transition, or a whole behavior.
    Started(AssetPath, usize),
    Decision(Box<Decision>),
}

/// The values that a node read.
#[derive(Clone, Debug)]
pub struct NodeInputs {
    pub test: Option<Reading>,
    pub keys: Vec<(Key, Option<Value>)>,
}

/// One evaluation of a condition, with the values that it read.
#[derive(Clone, Debug)]
pub struct Reading {
    pub key: Key,
    /// The key that says whose blackboard is read, with its value.
    pub of: Option<(Key, Option<Value>)>,
    pub value: Option<Value>,
    pub comparison: Comparison,
    /// The second value, and the key that it came from.
    pub operand: (Option<Value>, Option<Key>),
    pub holds: bool,
}

/// One update of a state machine.
#[derive(Clone, Debug)]
pub struct Decision {
    pub machine: AssetPath,
    /// The state that the machine was in.
    pub state: Arc<str>,
    /// One for each transition out of that state.
    pub verdicts: Vec<Verdict>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    /// The transition's identity.
    pub transition: u64,
    pub to: Arc<str>,
    pub requirements: Vec<(TransitionRequirement, bool)>,
}

/// One thing that a transition asks for.
#[derive(Clone, Debug)]
pub enum TransitionRequirement {
    Test(Reading),
    Event(EventId),
    /// Holds the last status of the state's body.
    Body(Option<Status>),
    /// The seconds spent in the state, and the seconds required.
    Time(f32, f32),
    /// A transition that fires only once has not fired yet.
    NotYetFired,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// The first transition whose requirements were all met fired, if there was one.
    ByOrder,
    Forced,
    /// Another state machine of the agent had already changed state in this update.
    Preempted,
    /// An Uninterruptible node was running.
    Uninterruptible,
}
