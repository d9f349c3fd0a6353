//! A project: a folder with `prowl.ron` and one RON file an asset.

pub use prowl_core::project::{Assets, Controller, Entity, Finding, Project, ProjectError, ScriptUse, Storage};
