//! Doors, which paths lead through and agents open.

#[doc(hidden)]
pub use prowl_core::places::Doorway;
pub use prowl_core::places::{Door, DoorOrder};
pub use prowl_core::sim::doors::DoorState;
