//! The doors of a running world.
