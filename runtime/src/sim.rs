//! What a node can reach in Prowl's own world: its agent's body, a frozen view of everyone else, and an outbox.

pub use prowl_core::sim::{Agent, Event, EventKind, RayCast, RequestId, RequestKind, Sim, Stage, Waypoint};
