//! Converts the names of trees, kinds, ports and keys. The library and Prowl each allow names that the other does not.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use percent_encoding::{percent_decode_str, percent_encode_byte};
use prowl_base::files::is_windows_device;
use prowl_core::brains::tree::RESERVED_NAMES;
use prowl_core::logic::{AssetPath, Declaration, KeyDeclaration, Param, is_identifier};

use super::rules;

/// Leaves room for a number and the suffix within the 255 bytes that file systems allow.
const MAX_FILE_NAME: usize = 200;
/// Added to a key of the file that has the same name as a built-in key.
const CLASH_PREFIX: &str = "bt_";

/// A file name for a tree's ID that is valid on every system. Unsafe characters are percent-encoded, as in a URL.
pub fn file_name(id: &str) -> String {
    let is_device = is_windows_device(id);
    let mut name = String::new();
    for (index, letter) in id.char_indices() {
        let is_bad_start = index == 0 && (is_device || ". ".contains(letter));
        if name.len() >= MAX_FILE_NAME {
            break;
        } else if is_bad_start || letter.is_control() || "<>:\"/\\|?*%".contains(letter) {
            name.extend(letter.to_string().bytes().map(percent_encode_byte));
        } else {
            name.push(letter);
        }
    }
    name
}

/// The XML ID for the tree at `path`: its name, with the percent-encoding of an import decoded.
pub fn tree_id(path: &AssetPath) -> String {
    percent_decode_str(path.name()).decode_utf8_lossy().into_owned()
}

/// The valid identifier that is closest to `wanted` and is not taken.
pub fn identifier(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let parts = wanted.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
    let mut name = if is_identifier(wanted) { wanted.to_owned() } else { Vec::from_iter(parts).join("_") };
    if !is_identifier(&name) {
        name.insert(0, 'x');
    }
    if !wanted.is_ascii() {
        // Without a hash, non-Latin names would all become `x`, and be numbered by their order in the file.
        let hash = wanted.bytes().fold(0_u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
        name += &format!("_{hash:x}");
    }
    let candidates =
        [name.clone(), format!("{name}_")].into_iter().chain((2..).map(|number| format!("{name}_{number}")));
    candidates.into_iter().find(|name| !is_taken(name)).unwrap_or_default()
}

/// The XML ID of a game's kind.
pub fn id_of(kind: &Declaration) -> &str {
    if kind.xml_name.is_empty() { &kind.name } else { &kind.xml_name }
}

/// The XML port name of a parameter.
pub fn port_of(param: &Param) -> &str {
    match param.name.as_str() {
        _ if !param.xml_name.is_empty() => &param.xml_name,
        // These two attribute names are reserved.
        "name" => "name_",
        "ID" => "ID_",
        name => name.strip_suffix('_').filter(|port| RESERVED_NAMES.contains(port)).unwrap_or(name),
    }
}

/// The exported port name of each parameter. It is [`port_of`] the parameter, unless the library rejects that name or
/// an earlier parameter has it.
pub fn exported_ports(params: &[Param]) -> Vec<String> {
    let wanted = BTreeSet::from_iter(params.iter().map(port_of));
    let mut taken = BTreeSet::new();
    let name = |param: &Param| {
        let mut port = port_of(param).to_owned();
        if !rules::is_port_name(&port) || taken.contains(&port) {
            let is_free = |name: &str| rules::is_port_name(name) && !wanted.contains(name) && !taken.contains(name);
            port = identifier(&param.name, |name| !is_free(name));
        }
        taken.insert(port.clone());
        port
    };
    params.iter().map(name).collect()
}

/// The keys in a text template such as `Saw {target}`.
pub fn keys_in_template(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive('}').filter_map(|piece| Some(piece.strip_suffix('}')?.split_once('{')?.1.trim()))
}

/// Renames the keys in a text template.
pub fn rename_in_template(text: &str, rename: impl Fn(&str) -> String) -> String {
    let write = |piece: &str| match piece.strip_suffix('}').and_then(|open| open.split_once('{')) {
        Some((before, key)) => format!("{before}{{{}}}", rename(key.trim())),
        None => piece.to_owned(),
    };
    text.split_inclusive('}').map(write).collect()
}

/// Whether private subtrees share this key.
pub fn is_global(key: &str) -> bool {
    key.starts_with('@') || is_built_in(key)
}

/// Whether every project has this key.
pub fn is_built_in(key: &str) -> bool {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| KeyDeclaration::built_in().map(|key| key.name).collect());
    NAMES.iter().any(|name| name == key)
}

/// Prowl's name for a key in a file. Built-in keys have fixed types and the runtime writes them, so only `@name` refers
/// to a built-in key. A plain `name` gets a prefix.
pub fn key_from_xml(key: &str) -> String {
    match key.strip_prefix('@') {
        Some(global) if is_built_in(global) => global.to_owned(),
        _ if is_built_in(key) => format!("{CLASH_PREFIX}{key}"),
        _ => key.to_owned(),
    }
}

/// The reverse of [`key_from_xml`].
pub fn key_to_xml(key: &str) -> String {
    if is_built_in(key) { format!("@{key}") } else { clashing_built_in(key).unwrap_or(key).to_owned() }
}

/// For a key such as `bt_target`, the built-in key that it would have clashed with.
pub fn clashing_built_in(key: &str) -> Option<&str> {
    key.strip_prefix(CLASH_PREFIX).filter(|name| is_built_in(name))
}
