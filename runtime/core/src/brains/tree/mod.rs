//! Behavior trees. A tree is compiled to a flat program, and each agent's state in it is a few bytes.

mod branches;
mod closures;
mod compile;
mod definition;
mod flow;
mod kind;
mod linker;
mod program;
mod report;
mod run;
mod saved;
mod subtree;
mod syntax;
mod traced;

pub use definition::{Node, NodeId, RESERVED_NAMES, Tree};
pub(crate) use flow::register;
pub(super) use linker::{TreeLinker, assets_used_by_trees};
pub use program::{Origin, TreeProgram, TreeState};
pub use report::{NodeChange, TreeReport};
pub(crate) use saved::SavedTree;
pub use traced::NodeFlow;
