//! The threads that keep slow work out of the frame. Each takes requests, and gives its latest result.

pub mod audit;
pub mod background;
pub mod bake;
pub mod derived;
pub mod overlay;
pub mod overlay_shapes;
pub mod preview;
pub mod reachability;
pub mod route_legs;
pub mod scenarios;
pub mod simulation;
