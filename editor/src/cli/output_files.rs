//! Prevents a command's output files from overwriting other files.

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

/// An output with one of these extensions would be mistaken for a source asset.
const SOURCE_EXTENSIONS: [&str; 5] = ["ron", "rhai", "gltf", "glb", "fbx"];

#[derive(Args, Clone, Copy)]
pub(super) struct Force {
    /// Overwrite an existing file even if it is not an earlier output of the same kind
    #[arg(long)]
    force: bool,
}

impl Force {
    /// `inputs` are the mesh files that the command reads. Not even `--force` overwrites them.
    pub fn outputs(self, inputs: impl IntoIterator<Item = PathBuf>) -> OutputFiles {
        let inputs = inputs.into_iter().filter_map(|input| input.canonicalize().ok()).collect();
        OutputFiles { force: self.force, inputs, claimed: BTreeMap::new() }
    }
}

/// Every mesh and heightmap file that a project's levels link.
pub(super) fn linked_meshes(project: &Project) -> impl Iterator<Item = PathBuf> {
    let levels = project.assets().paths().filter_map(|path| project.assets().level(path));
    levels.flat_map(Level::linked_files).filter_map(|mesh| project.storage().disk_path(mesh))
}

/// The files that one command will write.
pub(super) struct OutputFiles {
    force: bool,
    inputs: BTreeSet<PathBuf>,
    /// Each file's path as the user gave it, by its real path.
    claimed: BTreeMap<PathBuf, PathBuf>,
}

impl OutputFiles {
    /// Reserves a file, or fails if the command must not write it. Call it before the work, so that no work is wasted.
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
                 Name another file, or use --force."
            )
            .into());
        }
        let is_source =
            |extension: &OsStr| SOURCE_EXTENSIONS.iter().any(|source| extension.eq_ignore_ascii_case(source));
        if !self.force && real.extension().is_some_and(is_source) {
            return Err(format!(
                "{name}: The output has the extension of a source asset. Name another file, or use --force."
            )
            .into());
        }
        // Names that differ only in letter case are one file on these systems.
        let key =
            if cfg!(any(windows, target_os = "macos")) { real.to_string_lossy().to_lowercase().into() } else { real };
        match self.claimed.insert(key, file.to_owned()) {
            Some(first) => Err(DuplicateOutput { first, second: file.to_owned() }.into()),
            None => Ok(()),
        }
    }
}

/// Two outputs name the same file. The exit status is 2.
#[derive(Debug, thiserror::Error)]
#[error("{} and {} are the same file. Give each output its own file.", .first.display(), .second.display())]
pub(super) struct DuplicateOutput {
    first: PathBuf,
    second: PathBuf,
}
