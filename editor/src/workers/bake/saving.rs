//! Saves a navmesh beside its level, unless that would overwrite or create an unrelated file.

use std::path::Path;

use prowl_core::project::Storage;

use super::BakeGoal;
use crate::files::outputs::OutputKind;
use crate::files::write_atomically;

/// Refuses a broken symbolic link that points outside the project. Writing would create a file that the user never
/// named.
pub fn check_link_target(file: &Path, storage: &Storage) -> Result<(), &'static str> {
    if file.is_symlink() && !file.exists() && !storage.holds(file) {
        return Err("This is a link to a missing file outside the project. Remove the link, and bake again.");
    }
    Ok(())
}

/// The error says why the file was left as it is.
pub(super) fn save_navmesh(file: &Path, bytes: &[u8], storage: &Storage, goal: BakeGoal) -> Result<(), String> {
    if goal != BakeGoal::Bake && !storage.holds(file) {
        return Err(
            "The navmesh was not saved, because a link leads out of the project. Press Bake to save it.".to_owned()
        );
    }
    check_link_target(file, storage)?;
    if !OutputKind::NavMesh.may_replace(file) {
        return Err(
            "The navmesh was not saved, because this is another kind of file. Move it, and bake again.".to_owned()
        );
    }
    write_atomically(file, bytes).map_err(|error| error.to_string())
}
