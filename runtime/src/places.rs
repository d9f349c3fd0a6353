//! Places to go: cover, smart objects and environment queries, and the claims by which one agent holds a place.

pub use prowl_core::places::{Claim, ClaimKind, CoverHeight, CoverId, CoverPoint, Slot, SmartObject, Use};
