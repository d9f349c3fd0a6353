//! Cover, smart objects and environment queries (EQS), and the claims that reserve a place for one agent.

mod claims;
mod cover;
mod door;
mod doorway;
mod query;
mod route;
mod smart_object;
mod squad;

pub(crate) use claims::HeldClaim;
pub(crate) use claims::{AgentClaims, ClaimRequest};
pub use claims::{Claim, ClaimKind};
pub(crate) use cover::{BODY_HEIGHT, EYE_HEIGHT};
pub use cover::{CoverHeight, CoverId, CoverPoint, CoverSettings};
pub use door::{Door, DoorOrder};
pub use doorway::Doorway;
pub(crate) use query::QueryProgram;
pub use query::{EnvQuery, Generator, Measure, Origin, QueryTest, Rule};
pub(crate) use route::{InterruptedLeg, PatrolState, WaypointVisit};
pub use route::{Route, Waypoint};
pub use smart_object::{Slot, SmartObject, Use};
pub use squad::Squad;
