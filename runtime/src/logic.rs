//! What behavior trees, state machines and utility AI share: the traits for nodes, the blackboard, and the registry.

pub use prowl_core::logic::{
    Arg, Args, AssetPath, Blackboard, Bound, Branches, Call, Choice, Clock, Composite, Context, Declaration, Ending,
    EntityId, EventHandle, EventId, FromValue, Host, InputContext, Key, KeyHandle, LinkHandle, Names, ObstacleHandle,
    Param, ParamKind, PrefabHandle, Registry, Role, Scope, ScriptCall, Sense, Severity, Signal, StandIn, Status, Step,
    Target, Task, Template, Value, ValueType,
};
