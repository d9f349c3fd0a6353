//! Sight, hearing, and the memory of targets.

pub use prowl_core::perception::{Awareness, Footsteps, Hearing, Noise, Sight, Suspicion};
