//! Converts between a port's text and an argument.

use prowl_core::logic::{Arg, Param, ParamKind, Value, ValueType};

use super::names::{key_from_xml, key_to_xml, port_of};

/// The blackboard value type for a C++ type, if there is one.
pub fn type_from_cpp(cpp: &str) -> Option<ValueType> {
    let name = cpp.trim().trim_start_matches("std::").trim_start_matches("__cxx11::");
    let is_integer = |word: &str| {
        let word = word.trim_end_matches("_t").trim_end_matches(|last: char| last.is_ascii_digit());
        ["int", "uint", "unsigned", "long", "short", "size"].contains(&word)
    };
    match name {
        "bool" => Some(ValueType::Bool),
        "float" | "double" => Some(ValueType::Float),
        _ if name == "string" || name.starts_with("basic_string<char") => Some(ValueType::Text),
        _ if name.split(' ').all(is_integer) => Some(ValueType::Int),
        _ => None,
    }
}

/// The value type that a parameter accepts, if it accepts only one.
pub fn accepted_type(kind: &ParamKind) -> Option<ValueType> {
    match kind {
        ParamKind::Flag => Some(ValueType::Bool),
        ParamKind::Number { .. } => Some(ValueType::Float),
        ParamKind::Count => Some(ValueType::Int),
        ParamKind::Value | ParamKind::ValueFor(_) | ParamKind::Key { .. } | ParamKind::Mapping => None,
        _ => Some(ValueType::Text),
    }
}

/// Parses `true`, `false`, `1` or `0`, in any letter case.
pub fn flag(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

/// The key that a port's text refers to, if the text is `{key}`. `{=}` means the key with the port's name.
pub fn key_reference(port: &str, text: &str) -> Option<String> {
    let text = text.trim();
    let inside = text.strip_prefix("${").or(text.strip_prefix('{')).and_then(|open| open.strip_suffix('}'));
    let key = if text == "=" { text } else { inside?.trim() };
    match key {
        "" => None,
        "=" => Some(key_from_xml(port)),
        _ => Some(key_from_xml(key)),
    }
}

/// Reads a port that always value_type a key, so the braces are optional.
pub fn key(port: &str, text: &str) -> Option<Arg> {
    let bare = || Some(text.trim()).filter(|name| !name.is_empty()).map(key_from_xml);
    key_reference(port, text).or_else(bare).map(Arg::Key)
}

/// Reads a port that has no known type. It is a number or a Bool only if writing it gives the same text, apart from
/// trailing zeros after the decimal point. So `0.30` is a number, and `007` is text.
pub fn untyped(port: &str, text: &str) -> Arg {
    if let Some(key) = key_reference(port, text) {
        return Arg::Key(key);
    }
    let matches_text = |written: &str| {
        if written.contains('.') && !written.contains('e') {
            text.strip_prefix(written).is_some_and(|rest| rest.bytes().all(|digit| digit == b'0'))
        } else {
            written == text
        }
    };
    let guesses = [ValueType::Bool, ValueType::Int, ValueType::Float].into_iter();
    let mut literals = guesses.filter_map(|value_type| literal(value_type, text)).map(Arg::Literal);
    literals.find(|arg| matches_text(&write(arg))).unwrap_or_else(|| text.into())
}

fn literal(value_type: ValueType, text: &str) -> Option<Value> {
    match value_type {
        ValueType::Bool => flag(text).map(Value::Bool),
        ValueType::Int => text.trim().parse().ok().map(Value::Int),
        ValueType::Float => {
            // A number that a Float would round, such as a latitude, stays text.
            let exact: f64 = text.trim().parse().ok()?;
            let number = exact as f32;
            if number.is_finite() && number.to_string().parse() == Ok(exact) {
                Some(Value::Float(number))
            } else {
                None
            }
        }
        _ => Some(text.into()),
    }
}

/// Reads a port as an argument for `param`. `None` for an empty port, which is how Groot writes one that is not set.
pub fn read(param: &Param, text: &str) -> Option<Arg> {
    let port = port_of(param);
    match &param.kind {
        ParamKind::Key { .. } => key(port, text),
        ParamKind::Template => Some(text.into()),
        ParamKind::Choice(choices) if choices.iter().any(|it| it.name == text) => Some(Arg::Choice(text.to_owned())),
        _ if key_reference(port, text).is_some() => Some(untyped(port, text)),
        kind => match accepted_type(kind).or(type_from_cpp(&param.xml_type)) {
            Some(value_type) if value_type != ValueType::Text && text.trim().is_empty() => None,
            Some(value_type) => Some(Arg::Literal(literal(value_type, text).unwrap_or_else(|| text.into()))),
            None => Some(untyped(port, text)),
        },
    }
}

/// The text of a port that is given this argument.
pub fn write(arg: &Arg) -> String {
    match arg {
        Arg::Key(key) => format!("{{{}}}", key_to_xml(key)),
        Arg::Literal(Value::Text(text)) => text.to_string(),
        Arg::Literal(Value::Float(number)) => format!("{number:?}"),
        Arg::Literal(Value::Vec3(point)) => format!("{};{};{}", point.x, point.y, point.z),
        Arg::Literal(value) => value.to_string(),
        Arg::Choice(text) | Arg::Other(text) => text.clone(),
        _ => String::new(),
    }
}

/// Whether two arguments mean the same to a parameter: a number may be written `2` or `2.0`.
pub fn are_equivalent(param: &Param, a: Option<&Arg>, b: Option<&Arg>) -> bool {
    match (&param.kind, a, b) {
        (ParamKind::Number { .. }, Some(Arg::Literal(a)), Some(Arg::Literal(b))) if a.as_number().is_some() => {
            a.as_number() == b.as_number()
        }
        _ => a == b,
    }
}

/// Whether the text that an export writes for `exact` could be imported as `read`. If not, the port has been edited.
pub fn could_be_read_from(read: &Arg, exact: &Arg) -> bool {
    let text = write(exact);
    // `{=}` is read as the port's name, which is not known here.
    let is_own_name = matches!(read, Arg::Key(_)) && key_reference("=", &text).is_some_and(|key| key == "=");
    is_own_name || write(read) == text || *read == untyped("", &text) || Some(read) == key("", &text).as_ref()
}
