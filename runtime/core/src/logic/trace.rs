//! What a watched brain notes as it thinks. Nothing that it does depends on any of it.

use std::sync::Arc;
use std::time::Duration;

use super::{AssetPath, Comparison, Ending, EventId, Key, LogicId, Status, Value};

/// What is noted beyond the nodes, transitions and behaviours that start and end.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TraceOptions {
    pub of_values: bool,
    pub of_time: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub scrutiny: TraceOptions,
    pub entries: Vec<Traced>,
}

/// A tree's program, and a node's place in it.
pub type NodeRef = (LogicId, u32);

#[derive(Clone, Debug)]
pub enum Traced {
    /// A node was entered, or ended.
    Node(NodeRef, Option<Ending>, Option<Box<NodeInputs>>),
    /// One tick of a node, with all that is under it.
    Cost(NodeRef, Duration),
    /// The part with this index of the asset in this file started: a machine's transition, or a whole behavior.
    Started(AssetPath, usize),
    Decision(Box<Decision>),
}

/// What a node had before it.
#[derive(Clone, Debug)]
pub struct NodeInputs {
    pub test: Option<Reading>,
    pub keys: Vec<(Key, Option<Value>)>,
}

/// A test, with the values that it met.
#[derive(Clone, Debug)]
pub struct Reading {
    pub key: Key,
    /// The key that says whose blackboard is read, with its value.
    pub of: Option<(Key, Option<Value>)>,
    pub value: Option<Value>,
    pub comparison: Comparison,
    /// What it was compared with, and the key that this came from.
    pub operand: (Option<Value>, Option<Key>),
    pub holds: bool,
}

/// One think of a machine.
#[derive(Clone, Debug)]
pub struct Decision {
    pub machine: AssetPath,
    /// The state that it was in.
    pub state: Arc<str>,
    /// For each transition that leads from there.
    pub verdicts: Vec<Verdict>,
    pub outcome: Outcome,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    /// The transition's identity.
    pub transition: u64,
    pub to: Arc<str>,
    pub demands: Vec<(TransitionRequirement, bool)>,
}

/// One thing that a transition asks for.
#[derive(Clone, Debug)]
pub enum TransitionRequirement {
    Test(Reading),
    Event(EventId),
    /// With how the body last ended.
    Body(Option<Status>),
    /// The seconds that the state has lasted, and those that it must.
    Time(f32, f32),
    Unspent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    /// The first transition whose demands were all met fired, if there was one.
    ByOrder,
    Forced,
    /// Another machine of the agent had changed state in this think.
    Preempted,
    Shielded,
}
