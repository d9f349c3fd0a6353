//! Utility: behaviors that score themselves through curves, and archetypes that pick among them.

mod curve;
mod definition;
mod inputs;
mod kind;
mod program;
mod report;
mod saved;
mod score;
mod scorer;
mod selector;

pub use curve::{Curve, CurvePoint, Family, Segment};
pub use definition::{Archetype, Behavior, Category, Consideration, Listed};
pub(crate) use inputs::register;
pub use program::{ArchetypeProgram, BehaviorProgram};
pub use report::{ArchetypeReport, BehaviorReport};
pub(crate) use saved::SavedArchetype;
pub use score::Score;
pub(crate) use scorer::{Scorer, check_curve};
pub use selector::ArchetypeState;
