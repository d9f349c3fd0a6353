//! Behaviour trees: as files define them, compiled to a flat program, and run on a few bytes for each agent.

mod branches;
mod closures;
mod compile;
mod definition;
mod flow;
mod program;
mod run;
mod saved;
mod subtree;
mod syntax;
mod traced;

pub(crate) use compile::Sources;
pub use definition::{Node, NodeId, RESERVED_NAMES, Tree};
pub(crate) use flow::register;
pub(crate) use program::TreeState;
pub use program::{Origin, TreeProgram};
pub(crate) use saved::SavedTree;
pub use traced::Form;
