//! Places to go: cover, smart objects and environment queries, and the claims by which one agent holds a place.

mod claims;
mod cover;
mod query;
mod smart_object;
mod squad;

pub(crate) use claims::{Ask, Holdings};
pub use claims::{Claim, ClaimKind};
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use cover::CoverSettings;
pub(crate) use cover::{BODY_HEIGHT, EYE_HEIGHT};
pub use cover::{CoverHeight, CoverId, CoverPoint};
pub(crate) use query::QueryProgram;
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use query::{EnvQuery, Generator, Measure, Origin, QueryTest, Rule};
pub use smart_object::{Slot, SmartObject, Use};
#[cfg_attr(feature = "editor", visibility::make(pub))]
pub(crate) use squad::Squad;
