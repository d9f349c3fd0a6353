//! Behaviour trees: as files define them, compiled to a flat program, and run on a few bytes for each agent.

mod compile;
mod definition;
mod flow;
mod program;
mod syntax;

pub use definition::{Node, NodeId, Tree};
pub(crate) use flow::register;
pub(crate) use program::{TreeProgram, TreeState};
