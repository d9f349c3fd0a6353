//! Small utilities that Prowl's crates share. This API is not stable: games use `prowl-runtime` or `prowl-nav`.

pub mod codes;
pub mod file_header;
pub mod files;
pub mod grid;
pub mod hash;
pub mod math;
pub mod memory;
pub mod parallel;
pub mod pool;
pub mod prefetch;
pub mod sparse;
pub mod text;
