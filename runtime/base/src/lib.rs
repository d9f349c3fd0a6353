//! The small tools that all of Prowl's crates share. Games use `prowl-runtime`, whose API is stable; this one is not.

pub mod file_header;
pub mod files;
pub mod grid;
pub mod hash;
pub mod math;
pub mod parallel;
pub mod sparse;
pub mod text;
