//! Sight, hearing, and the memory of what was sensed.

pub use prowl_core::perception::{Awareness, Footsteps, Hearing, Noise, Sight, Suspicion};
