//! The editors of utility behaviors and archetypes.

pub mod archetype;
pub mod behavior;
pub mod considerations;
pub mod decision_map;
pub mod preview;
pub mod score_plot;
