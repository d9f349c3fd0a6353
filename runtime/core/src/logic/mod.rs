//! What behavior trees, state machines and utility AI share: the node traits, the blackboard and the registry.

mod args;
mod asset_kind;
mod asset_path;
mod blackboard;
mod call;
mod compiler;
mod composite;
mod condition;
mod contract;
mod cooldowns;
mod declaration;
mod erased;
mod events;
mod finding_code;
mod game_code;
mod handles;
mod names;
mod param;
mod project_names;
mod registry;
mod sense_keys;
mod spelling;
mod stand_in;
mod trace;
mod value;
mod version;

pub use args::{Args, Bound, Template};
pub use asset_kind::AssetKind;
pub(crate) use asset_kind::{AssetFormat, Needed, read_ron, ron_options, ron_style, write_ron};
pub use asset_path::AssetPath;
pub use blackboard::Blackboard;
pub(crate) use blackboard::DefaultsChange;
pub use call::{Arg, Call};
pub(crate) use call::{CallReader, Name};
pub(crate) use compiler::{Compiler, Expected, Problem};
pub use compiler::{MAX_NESTING, MAX_NODES, Place, Severity, Step};
pub use composite::{Branches, Composite};
pub(crate) use condition::Test;
pub use condition::{Comparison, Condition};
pub(crate) use contract::{BrainTickState, Children, Forced};
pub use contract::{
    Clock, Context, Ending, Host, InputContext, LogicId, Scope, ScriptCall, Sense, Signal, Status, Target, Task,
};
pub use declaration::{Declaration, GAME_NAMESPACE, Kinds, Role, StandIn, words};
pub(crate) use erased::{ErasedComposite, ErasedTask};
pub(crate) use events::EventQueue;
pub use finding_code::FindingCode;
pub use game_code::GameCode;
pub(crate) use game_code::{GameState, RecorderWrapper};
pub use handles::{EventHandle, KeyHandle, LinkHandle, ObstacleHandle, PrefabHandle};
pub(crate) use names::Interner;
pub use names::{EventDeclaration, EventId, Key, KeyDeclaration, Names};
pub use param::{Choice, Param, ParamKind};
pub(crate) use project_names::ProjectNames;
pub use registry::Registry;
pub(crate) use registry::{Builder, ConditionFn, Entry, Flow, InputFn, Outcomes};
pub use sense_keys::{SenseKey, SenseKeys};
pub use spelling::{Speller, did_you_mean, is_identifier};
pub(crate) use trace::Trace;
pub use trace::{
    Decision, NodeInputs, NodeRef, Outcome, Reading, TraceOptions, Traced, TransitionRequirement, Verdict,
};
pub use value::{EntityId, FromValue, Value, ValueType};
pub use version::FormatVersion;
