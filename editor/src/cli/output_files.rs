//! Keeps a command's output files from destroying anything else.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::Args;
use prowl_base::files::real_path;
use prowl_core::Project;
use prowl_core::project::Level;

use super::Failure;
use crate::files::WriteError;
use crate::files::outputs::OutputKind;

/// A new file that ends in one of these would be read as someone's work.
const SOURCE_EXTENSIONS: [&str; 5] = ["ron", "rhai", "gltf", "glb", "fbx"];

#[derive(Args, Clone, Copy)]
pub(super) struct Force {
    /// Let an output replace a file that is not an earlier output of its kind
    #[arg(long)]
    force: bool,
}

impl Force {
    /// `inputs` are the mesh files that the command reads, which not even `--force` replaces.
    pub fn outputs(self, inputs: impl IntoIterator<Item = PathBuf>) -> OutputFiles {
        let inputs = inputs.into_iter().filter_map(|input| input.canonicalize().ok()).collect();
        OutputFiles { force: self.force, inputs, claimed: BTreeMap::new() }
    }
}

/// Every mesh file that a project's levels link.
pub(super) fn linked_meshes(project: &Project) -> impl Iterator<Item = PathBuf> {
    let levels = project.assets().paths().filter_map(|path| project.assets().level(path));
    levels.flat_map(Level::mesh_files).filter_map(|mesh| project.storage().disk_path(mesh))
}

/// The files that one command will write.
pub(super) struct OutputFiles {
    force: bool,
    inputs: BTreeSet<PathBuf>,
    /// As each was named, by its real path.
    claimed: BTreeMap<PathBuf, PathBuf>,
}

impl OutputFiles {
    /// Refuses a file that the command must not write. Call it before the work, so that a refusal wastes none.
    pub fn claim(&mut self, file: &Path, kind: OutputKind) -> Result<(), Failure> {
        let real = real_path(file).map_err(|error| WriteError::Io(file.to_owned(), error))?;
        let name = file.display();
        if self.inputs.contains(&real) {
            return Err(format!("{name}: The output would overwrite an input. Name another file.").into());
        }
        if !self.force && !kind.may_replace(&real) {
            let kind = kind.name();
            return Err(format!(
                "{name}: The output would overwrite this file, which is not {kind} that Prowl wrote. \
                 Name another file, or give --force."
            )
            .into());
        }
        let is_source =
            |extension: &OsStr| SOURCE_EXTENSIONS.iter().any(|source| extension.eq_ignore_ascii_case(source));
        if !self.force && real.extension().is_some_and(is_source) {
            return Err(
                format!("{name}: The output would pass for an input. Name another file, or give --force.").into()
            );
        }
        // Names that differ only in letter case are one file on these systems.
        let key =
            if cfg!(any(windows, target_os = "macos")) { real.to_string_lossy().to_lowercase().into() } else { real };
        match self.claimed.insert(key, file.to_owned()) {
            Some(other) => Err(OneFileTwice(other, file.to_owned()).into()),
            None => Ok(()),
        }
    }
}

/// Wrong usage.
#[derive(Debug, thiserror::Error)]
#[error("{} and {} are one file, but two outputs need a file each.", .0.display(), .1.display())]
pub(super) struct OneFileTwice(PathBuf, PathBuf);
