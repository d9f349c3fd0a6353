//! The names that a file can have on every system, so that a project can be checked out anywhere.

use prowl_base::files::is_windows_device;

/// In bytes, on the common file systems.
const MAX_LENGTH: usize = 255;

/// Says why a file or a folder of a project cannot have this name.
pub fn check_name(name: &str) -> Result<(), String> {
    if name.is_empty() || name.starts_with('.') || name.contains(|c: char| c.is_control() || "<>:\"|?*".contains(c)) {
        Err("Give a name such as chase, or guard/chase to put it in a folder. It cannot start with a dot, \
             or hold any of < > : \" | ? *"
            .to_owned())
    } else if is_windows_device(name) {
        Err(format!(
            "Windows reserves the name {} for a device. Pick another name.",
            name.split('.').next().unwrap_or(name)
        ))
    } else if name.ends_with(['.', ' ']) {
        Err("On Windows, the name of a folder cannot end with a dot or a space.".to_owned())
    } else if name.len() > MAX_LENGTH {
        Err(format!("The name is too long. A file's name can have {MAX_LENGTH} bytes."))
    } else {
        Ok(())
    }
}
