//! The names of trees, kinds, ports and keys, where the format allows some that Prowl does not, or the reverse.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use percent_encoding::{percent_decode_str, percent_encode_byte};
use prowl_base::files::is_windows_device;
use prowl_core::brains::tree::RESERVED_NAMES;
use prowl_core::logic::{AssetPath, Declaration, KeyDeclaration, Param, is_identifier};

use super::rules;

/// Leaves room for a number and the suffix within the 255 bytes that file systems allow.
const MAX_FILE_NAME: usize = 200;
/// Parts a file's own key from the built-in one of that name.
const OWN_KEY_PREFIX: &str = "bt_";

/// A tree's ID as a file's name that is safe on every system. What is not safe is written as in a URL.
pub fn file_name(id: &str) -> String {
    let is_device = is_windows_device(id);
    let mut name = String::new();
    for (place, letter) in id.char_indices() {
        let is_bad_start = place == 0 && (is_device || ". ".contains(letter));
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

/// The reverse of [`file_name`].
pub fn tree_id(path: &AssetPath) -> String {
    percent_decode_str(path.name()).decode_utf8_lossy().into_owned()
}

/// The nearest name to `wanted` that the checker takes, and that is not taken.
pub fn identifier(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let parts = wanted.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
    let mut name = if is_identifier(wanted) { wanted.to_owned() } else { Vec::from_iter(parts).join("_") };
    if !is_identifier(&name) {
        name.insert(0, 'x');
    }
    if !wanted.is_ascii() {
        // Names in other scripts would all come out alike, and be told apart only by the order in which they are met.
        let digest = wanted.bytes().fold(0_u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
        name += &format!("_{digest:x}");
    }
    let others = [name.clone(), format!("{name}_")].into_iter().chain((2..).map(|number| format!("{name}_{number}")));
    others.into_iter().find(|name| !is_taken(name)).unwrap_or_default()
}

/// What XML calls one of the game's kinds.
pub fn id_of(kind: &Declaration) -> &str {
    if kind.xml_name.is_empty() { &kind.name } else { &kind.xml_name }
}

/// What XML calls a parameter.
pub fn port_of(param: &Param) -> &str {
    match param.name.as_str() {
        _ if !param.xml_name.is_empty() => &param.xml_name,
        // Every element has these two already.
        "name" => "name_",
        "ID" => "ID_",
        name => name.strip_suffix('_').filter(|port| RESERVED_NAMES.contains(port)).unwrap_or(name),
    }
}

/// The port of each of a kind's parameters in an export. It is [`port_of`] the parameter, unless the library would not
/// take that name or an earlier parameter has it.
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

/// The keys that text such as `Saw {target}` quotes.
pub fn keys_in_template(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive('}').filter_map(|piece| Some(piece.strip_suffix('}')?.split_once('{')?.1.trim()))
}

/// The same text with other names for the keys that it quotes.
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

/// Prowl's name for a key of a file. Built-in keys have fixed types, and the runtime writes them, so a file reaches
/// one only by asking for the global key of that name.
pub fn key_from_xml(key: &str) -> String {
    match key.strip_prefix('@') {
        Some(global) if is_built_in(global) => global.to_owned(),
        _ if is_built_in(key) => format!("{OWN_KEY_PREFIX}{key}"),
        _ => key.to_owned(),
    }
}

/// The reverse of [`key_from_xml`].
pub fn key_to_xml(key: &str) -> String {
    if is_built_in(key) { format!("@{key}") } else { displaced_key(key).unwrap_or(key).to_owned() }
}

/// The built-in key that this one was renamed to keep clear of.
pub fn displaced_key(key: &str) -> Option<&str> {
    key.strip_prefix(OWN_KEY_PREFIX).filter(|name| is_built_in(name))
}
