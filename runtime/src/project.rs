//! A project: a folder with `prowl.ron` and one file for each asset.

pub use prowl_core::logic::FindingCode;
pub use prowl_core::project::{
    AreaVolume, Assets, Controller, Entity, Finding, Project, ProjectError, ScriptUse, Storage,
};
