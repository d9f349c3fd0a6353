//! Sight, hearing, and the memory of what was sensed.

mod attention;
mod awareness;
mod check;
mod hearing;
mod sense_records;
mod shadow;
mod sight;

pub(crate) use attention::Attention;
pub use awareness::{Awareness, Suspicion};
pub(crate) use check::{check_body, check_filter};
pub use hearing::{Footsteps, Hearing, Noise};
pub use sense_records::{HeardNoise, MuffledNoise, Noticed, NoticedThing, SenseRecords};
pub use shadow::Shadow;
pub use sight::{Look, Sight, SightZone};

/// Seconds for which a target is remembered, unless an agent's senses say otherwise.
pub(crate) const DEFAULT_MEMORY: f32 = 4.0;

fn default_target_tags() -> Vec<String> {
    vec!["player".to_owned()]
}
