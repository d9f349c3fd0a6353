//! What a traced brain records for the debugger. Tracing never changes what the brain does.

use std::sync::Arc;
use std::time::Duration;

use super::{AssetPath, Comparison, Ending, EventId, Key, LogicId, Status, Value};

/// What to record in addition to the start and end of nodes, transitions and behaviors.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TraceOptions {
    /// Record the values that nodes and transitions read.
    pub records_values: bool,
    /// Record the time that each node takes.
    pub records_time: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub trace_options: TraceOptions,
    pub entries: Vec<Traced>,
}

/// A compiled tree, and the index of a node in it.
pub type NodeRef = (LogicId, u32);

/// One entry of a trace.
#[derive(Clone, Debug)]
pub enum Traced {
    /// A node was entered, or ended.
    Node(NodeRef, Option<Ending>, Option<Box<NodeInputs>>),
    /// The time that one tick of a node took, including its children.
    Cost(NodeRef, Duration),
    /// A part of a brain other than a node started, such as a transition or a behavior. Coverage counts these. Holds the
    /// file, and the index of the part in that file.
    Started(AssetPath, usize),
    /// A state machine tested its transitions.
    Decision(Box<Decision>),
}

/// The values that a node read.
#[derive(Clone, Debug)]
pub struct NodeInputs {
    /// The node's test, if the node is a Condition.
    pub test: Option<Reading>,
    /// The keys that the node reads, with their values.
    pub keys: Vec<(Key, Option<Value>)>,
}

/// One evaluation of a condition, with the values that it read.
#[derive(Clone, Debug)]
pub struct Reading {
    /// The tested key.
    pub key: Key,
    /// The key that says whose blackboard is read, with its value.
    pub of: Option<(Key, Option<Value>)>,
    /// The value of the tested key.
    pub value: Option<Value>,
    /// How the key was tested.
    pub comparison: Comparison,
    /// The second value, and the key that it came from.
    pub operand: (Option<Value>, Option<Key>),
    /// Whether the test passed.
    pub holds: bool,
}

/// One update of a state machine.
#[derive(Clone, Debug)]
pub struct Decision {
    /// The state machine's file.
    pub machine: AssetPath,
    /// The state that the machine was in.
    pub state: Arc<str>,
    /// One for each transition out of that state.
    pub verdicts: Vec<Verdict>,
    /// What decided the result.
    pub outcome: Outcome,
}

/// Which requirements of one transition were met.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The transition's identity.
    pub transition: u64,
    /// The state that the transition leads to.
    pub to: Arc<str>,
    /// Each requirement, and whether it was met.
    pub requirements: Vec<(TransitionRequirement, bool)>,
}

/// One requirement of a transition.
#[derive(Clone, Debug)]
pub enum TransitionRequirement {
    /// A condition on a key.
    Test(Reading),
    /// An event must have been fired.
    Event(EventId),
    /// Holds the last status of the state's body.
    Body(Option<Status>),
    /// The seconds spent in the state, and the seconds required.
    Time(f32, f32),
    /// A transition that fires only once has not fired yet.
    NotYetFired,
    /// No transition may fire on an event from an earlier tick. This holds that event.
    NoEarlierEvent(EventId),
}

/// What decided the result of a state machine's update.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// The first transition whose requirements were all met fired, if there was one.
    ByOrder,
    /// A state was forced, whatever the transitions said.
    Forced,
    /// Another state machine of the agent had already changed state in this update.
    Preempted,
    /// An Uninterruptible node was running.
    Uninterruptible,
}
