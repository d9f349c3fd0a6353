//! Doors, which paths lead through and agents open.

pub use prowl_core::places::{Door, DoorOrder};
