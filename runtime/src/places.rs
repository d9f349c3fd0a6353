//! Cover points and smart objects, and the claims that reserve them for one agent.

pub use prowl_core::places::{Claim, ClaimKind, CoverHeight, CoverId, CoverPoint, Slot, SmartObject, Use};
