//! What trees, machines and utility share: the contract that they run by, the blackboard, and the registry.

pub use prowl_core::logic::{
    Arg, Args, AssetPath, Blackboard, Bound, Branches, Call, Choice, Clock, Composite, Context, Declaration, Ending,
    EntityId, EventId, FromValue, Host, InputContext, Key, Names, Param, ParamKind, Registry, Role, Scope, ScriptCall,
    Sense, Severity, Signal, StandIn, Status, Target, Task, Template, Value, ValueType,
};
