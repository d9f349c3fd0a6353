//! Which names BehaviorTree.CPP 4.10 accepts, and which text it reads as something other than text.

use prowl_core::logic::Value;

use crate::xml;

/// The deepest that nodes can be nested in one tree.
pub const MAX_DEPTH: usize = 256;

/// Whether the library refuses this character in a tree's ID, in a tag and in a port's name.
pub fn is_forbidden(letter: char) -> bool {
    letter.is_ascii_control() || " <>&\"'/\\:*?|.".contains(letter)
}

/// Whether this can be a tree's ID or a node's tag.
pub fn is_model_name(name: &str) -> bool {
    !matches!(name, "" | "root" | "Root") && !name.contains(is_forbidden)
}

/// Whether an attribute with this name is a port. The library silently ignores any other attribute.
pub fn is_port_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && !name.contains(is_forbidden)
        && !matches!(name, "name" | "ID")
        && xml::is_name(name)
}

/// Whether a port with this text reads a key. The format has no escape for it.
pub fn is_read_as_key(text: &str) -> bool {
    let bare = text.trim_matches(' ');
    text == "=" || (bare.len() >= 3 && bare.starts_with('{') && bare.ends_with('}'))
}

/// Whether the library converts this mapped text to a number, so that `007` becomes 7.
pub fn is_mapped_as_number(text: &str) -> bool {
    !text.starts_with('+') && text.parse::<f64>().is_ok()
}

/// Whether a script can name this key.
pub fn is_script_name(key: &str) -> bool {
    let name = key.strip_prefix('@').unwrap_or(key);
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !matches!(key, "true" | "false")
}

/// A value in the script language. `None` for text with an apostrophe, which its strings cannot hold.
pub fn script_literal(value: &Value) -> Option<String> {
    let text = super::ports::write(&value.clone().into());
    match value {
        Value::Bool(_) | Value::Int(_) => Some(text),
        Value::Float(number) if number.is_finite() => Some(text),
        _ if text.contains('\'') => None,
        _ => Some(format!("'{text}'")),
    }
}
