//! State machines: states that each run some logic, and one ordered list of transitions.

mod definition;
mod lint;
mod program;
mod saved;
mod verdicts;

pub use definition::{BodyResult, Machine, Source, State, Transition};
pub(crate) use lint::warn_of_unreached_states;
pub use program::{MachineProgram, MachineState};

pub(crate) use saved::SavedMachine;
