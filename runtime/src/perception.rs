//! Sight, hearing, and the memory of targets.

pub use prowl_core::perception::{
    Awareness, Footsteps, HeardNoise, Hearing, Noise, Noticed, NoticedThing, Sight, SightZone, Suspicion,
};
pub use prowl_core::sim::senses::{SightRay, SightTest};
