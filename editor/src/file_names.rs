//! The names that a file can have on every system, so that a project can be checked out anywhere.

/// In bytes, on the common file systems.
const MAX_LENGTH: usize = 255;

/// Whether Windows takes this name for a device, as it does `con` and `NUL.tree.ron`.
pub fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let number = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    let is_one_digit = |number: &str| number.chars().count() == 1 && "0123456789¹²³".contains(number);
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str()) || number.is_some_and(is_one_digit)
}

/// Says why a file or a folder of a project cannot have this name.
pub fn check_name(name: &str) -> Result<(), String> {
    if name.is_empty() || name.starts_with('.') || name.contains(|c: char| c.is_control() || "<>:\"|?*".contains(c)) {
        Err("Give a name such as chase, or guard/chase to put it in a folder. It cannot start with a dot, \
             or hold any of < > : \" | ? *"
            .to_owned())
    } else if is_windows_device(name) {
        Err(format!("Windows keeps the name {} for a device. Pick another.", name.split('.').next().unwrap_or(name)))
    } else if name.ends_with(['.', ' ']) {
        Err("On Windows, the name of a folder cannot end with a dot or a space.".to_owned())
    } else if name.len() > MAX_LENGTH {
        Err(format!("The name is too long. A file's name can have {MAX_LENGTH} bytes."))
    } else {
        Ok(())
    }
}
