//! Runs scenarios.

pub mod suite;
