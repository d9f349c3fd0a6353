//! State machines: states that each run some logic, and one ordered list of transitions.

mod definition;
mod kind;
mod lint;
mod program;
mod saved;
mod verdicts;

pub use definition::{BodyResult, Machine, Source, State, Transition};
pub use kind::MachineReport;
pub use program::{MachineProgram, MachineState};

pub(crate) use saved::SavedMachine;
