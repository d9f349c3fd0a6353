//! What a game's node can access in Prowl's world, and the events that a world reports.
//!
//! A node gets a [`Context`](crate::logic::Context) of [`Sim`], whose `agent` is an [`Agent`].

pub use prowl_core::sim::{
    AddedGeometry, Agent, CoverFilter, EntitySnapshot, Event, EventKind, PendingRequest, QueryResult, RayCast,
    RequestId, RequestKind, Sim, Stage, WarningCode, Waypoint,
};
