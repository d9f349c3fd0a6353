//! What trees, machines and utility share: the contract that they run by, the blackboard, and the registry.

mod args;
mod asset_path;
mod blackboard;
mod call;
mod compiler;
mod composite;
mod condition;
mod contract;
mod declaration;
mod erased;
mod game_code;
mod names;
mod param;
mod registry;
mod stand_in;
mod trace;
mod value;
mod version;

pub use args::{Args, Bound, Template};
pub use asset_path::{AssetKind, AssetPath};
pub use blackboard::Blackboard;
pub use call::{Arg, Call};
pub(crate) use call::{CallReader, Name};
pub(crate) use compiler::{Compiler, Expected, Problem, did_you_mean};
pub use compiler::{MAX_NESTING, Place, Severity, Step};
pub use composite::{Branches, Composite};
pub(crate) use condition::Test;
pub use condition::{Comparison, Condition};
pub(crate) use contract::{Children, Forced, LogicId, Thought};
pub use contract::{
    Clock, Context, Ending, Host, InputContext, Scope, ScriptCall, Sense, Signal, Status, Target, Task,
};
pub use declaration::{Declaration, GAME_NAMESPACE, Kinds, Role, StandIn, words};
pub(crate) use erased::{ErasedComposite, ErasedTask};
pub(crate) use game_code::{GameCode, GameState, Witness};
pub(crate) use names::Interner;
pub use names::{EventDeclaration, EventId, Key, KeyDeclaration, Names};
pub use param::{Choice, Param, ParamKind};
pub use registry::Registry;
pub(crate) use registry::{Builder, ConditionFn, Entry, Flow, InputFn, Outcomes};
pub(crate) use trace::{Decision, Demand, Evidence, NodeRef, Outcome, Reading, Scrutiny, Trace, Traced, Verdict};
pub use value::{EntityId, FromValue, Value, ValueType};
pub use version::FormatVersion;
