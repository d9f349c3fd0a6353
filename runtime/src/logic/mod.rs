//! What trees, machines and utility share: the contract that they run by, the blackboard, and the registry.

mod args;
mod asset_path;
mod blackboard;
mod call;
mod compiler;
mod condition;
mod contract;
mod declaration;
mod names;
mod registry;
mod value;
mod version;

pub use args::{Args, Bound};
pub use asset_path::{AssetKind, AssetPath};
pub use blackboard::Blackboard;
pub use call::{Arg, Call};
pub(crate) use call::{CallReader, Name};
pub(crate) use compiler::{Compiler, KeyUse, Problem, did_you_mean};
pub use compiler::{MAX_NESTING, Place, Severity, Step};
pub(crate) use condition::Test;
pub use condition::{Comparison, Condition};
pub(crate) use contract::{Children, LogicId, NodeTrace, Thought};
pub use contract::{Clock, Context, Ending, Host, InputContext, Signal, Status, Target, Task};
pub use declaration::{Choice, Declaration, Param, ParamKind, Role, words};
pub(crate) use names::Interner;
pub use names::{EventDeclaration, EventId, Key, KeyDeclaration, Names};
pub use registry::Registry;
pub(crate) use registry::{Builder, ErasedTask, Flow, InputFn};
pub use value::{EntityId, FromValue, Value, ValueType};
pub use version::FormatVersion;
