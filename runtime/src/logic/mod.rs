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
mod spelling;
mod stand_in;
mod trace;
mod value;
mod version;

pub use args::{Args, Bound, Template};
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use asset_path::AssetKind;
pub use asset_path::AssetPath;
pub use blackboard::Blackboard;
pub use call::{Arg, Call};
pub(crate) use call::{CallReader, Name};
pub use compiler::Severity;
pub(crate) use compiler::{Compiler, Expected, Problem};
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use compiler::{MAX_NESTING, MAX_NODES, Place, Step};
pub use composite::{Branches, Composite};
pub(crate) use condition::Test;
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use condition::{Comparison, Condition};
pub(crate) use contract::{Children, Forced, LogicId, Thought};
pub use contract::{
    Clock, Context, Ending, Host, InputContext, Scope, ScriptCall, Sense, Signal, Status, Target, Task,
};
pub use declaration::{Declaration, Role, StandIn};
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use declaration::{GAME_NAMESPACE, Kinds, words};
pub(crate) use erased::{ErasedComposite, ErasedTask};
pub(crate) use game_code::{GameCode, GameState, Witness};
pub(crate) use names::Interner;
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use names::{EventDeclaration, KeyDeclaration};
pub use names::{EventId, Key, Names};
pub use param::{Choice, Param, ParamKind};
pub use registry::Registry;
pub(crate) use registry::{Builder, ConditionFn, Entry, Flow, InputFn, Outcomes};
pub(crate) use spelling::did_you_mean;
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use spelling::is_identifier;
pub(crate) use trace::{Decision, Demand, Evidence, NodeRef, Outcome, Reading, Scrutiny, Trace, Traced, Verdict};
pub use value::{EntityId, FromValue, Value, ValueType};
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use version::FormatVersion;
