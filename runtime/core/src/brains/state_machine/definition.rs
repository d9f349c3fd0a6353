//! The definition of a state machine, as its file has it.

use std::collections::BTreeMap;
use std::fmt;

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use crate::logic::{AssetPath, Call, Condition, FormatVersion, Value};

sparse_struct! {
    /// A `.machine.ron` file.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Machine {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// The name of the state to start in. With `None` it starts in the first state.
        pub start: Option<String> = None,
        /// The states.
        pub states: Vec<State> = Vec::new(),
        /// The transitions, tried from first to last. At most one fires in each think.
        pub transitions: Vec<Transition> = Vec::new(),
    }
}

sparse_struct! {
    /// One state of a machine.
    #[derive(Clone, Debug, PartialEq)]
    pub struct State {
        /// Its name, which is unique within the machine.
        pub name: String = String::new() => always,
        /// A comment for designers.
        pub note: String = String::new(),
        /// The behavior tree, state machine or archetype that runs while the state is active.
        pub body: Option<AssetPath> = None,
        /// Tasks that run in order, in place of `body`.
        pub tasks: Vec<Call> = Vec::new(),
        /// Keys to write on entry.
        pub on_enter: BTreeMap<String, Value> = BTreeMap::new(),
        /// Keys to write on exit.
        pub on_exit: BTreeMap<String, Value> = BTreeMap::new(),
        /// An Int key that the body reports to: 0 running, 1 succeeded, 2 failed.
        pub result_key: Option<String> = None,
        /// When the body finishes, end the utility behavior that runs this machine.
        pub ends_behavior: bool = false,
        /// Silences the checker's warnings about it.
        pub quiet: bool = false,
    }
}

/// The states that a transition leads from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Source {
    /// Every state except the transition's destination.
    Any,
    /// These states.
    States(Vec<String>),
}

/// How a state's body must have ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BodyResult {
    /// Its last run succeeded.
    Succeeded,
    /// Its last run failed.
    Failed,
    /// Its last run succeeded or failed.
    Finished,
}

sparse_struct! {
    /// A change of state, which fires when all its requirements hold.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Transition {
        /// The states that it leads from.
        pub from: Source = Source::Any => always,
        /// The name of the state that it leads to.
        pub to: String = String::new() => always,
        /// Conditions that must all hold.
        pub when: Vec<Condition> = Vec::new(),
        /// An event that must have been fired since the last think.
        pub event: Option<String> = None,
        /// Seconds that the state must have lasted.
        pub min_time: f32 = 0.0,
        /// How the state's body must have ended.
        pub body: Option<BodyResult> = None,
        /// It fires at most once, until the machine is restarted.
        pub once: bool = false,
        /// Silences the checker's warnings about it.
        pub quiet: bool = false,
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Any => f.write_str("Any State"),
            Self::States(names) if names.is_empty() => f.write_str("…"),
            Self::States(names) => f.write_str(&names.join(" or ")),
        }
    }
}

impl fmt::Display for BodyResult {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Succeeded => "has succeeded",
            Self::Failed => "has failed",
            Self::Finished => "has finished",
        })
    }
}

impl Transition {
    /// Its requirements in words: "when has_target is set, after 2 s".
    pub fn trigger(&self) -> String {
        let body = self.body.map(|result| format!("the body {result}"));
        let facts: Vec<String> = self.when.iter().map(Condition::to_string).chain(body).collect();
        let mut clauses = Vec::new();
        if let Some(event) = &self.event {
            clauses.push(format!("on {event}"));
        }
        if !facts.is_empty() {
            clauses.push(format!("when {}", facts.join(" and ")));
        }
        if self.min_time > 0.0 {
            clauses.push(format!("after {} s", self.min_time));
        }
        let trigger = if clauses.is_empty() { "at once".to_owned() } else { clauses.join(", ") };
        if self.once { trigger + ", only once" } else { trigger }
    }
}
