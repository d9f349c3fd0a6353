//! The text of a port as an argument, and back.

use prowl_core::logic::{Arg, Param, ParamKind, Value, ValueType};

use super::names::{key_from_xml, key_to_xml, port_of};

/// What a C++ type is here, if it is one that a blackboard holds.
pub fn type_named(cpp: &str) -> Option<ValueType> {
    let name = cpp.trim().trim_start_matches("std::").trim_start_matches("__cxx11::");
    let is_whole = |word: &str| {
        let word = word.trim_end_matches("_t").trim_end_matches(|last: char| last.is_ascii_digit());
        ["int", "uint", "unsigned", "long", "short", "size"].contains(&word)
    };
    match name {
        "bool" => Some(ValueType::Bool),
        "float" | "double" => Some(ValueType::Float),
        _ if name == "string" || name.starts_with("basic_string<char") => Some(ValueType::Text),
        _ => name.split(' ').all(is_whole).then_some(ValueType::Int),
    }
}

/// The one type that a parameter's kind takes, if it takes only one.
pub fn type_taken(kind: &ParamKind) -> Option<ValueType> {
    match kind {
        ParamKind::Flag => Some(ValueType::Bool),
        ParamKind::Number { .. } => Some(ValueType::Float),
        ParamKind::Count => Some(ValueType::Int),
        ParamKind::Value | ParamKind::ValueFor(_) | ParamKind::Key { .. } | ParamKind::Mapping => None,
        _ => Some(ValueType::Text),
    }
}

/// `true`, `True`, `1` and their opposites.
pub fn flag(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

/// The key that `{key}` names, or `{=}`, which is the port's own name.
pub fn pointer(port: &str, text: &str) -> Option<String> {
    let text = text.trim();
    let inside = text.strip_prefix("${").or(text.strip_prefix('{')).and_then(|open| open.strip_suffix('}'));
    let key = inside.or((text == "=").then_some(text))?.trim();
    (!key.is_empty()).then(|| key_from_xml(if key == "=" { port } else { key }))
}

/// The key in a port that can only name one, and so may go without brackets.
pub fn key(port: &str, text: &str) -> Option<Arg> {
    let bare = || Some(text.trim()).filter(|name| !name.is_empty()).map(key_from_xml);
    pointer(port, text).or_else(bare).map(Arg::Key)
}

/// A port with no known type. It is a number or a Bool only if it would be written back the same but for zeros after
/// its last decimal. So `0.30` is a number, and `007` is text.
pub fn untyped(port: &str, text: &str) -> Arg {
    let guesses = [ValueType::Bool, ValueType::Int, ValueType::Float].into_iter();
    let mut literals = guesses.filter_map(|holds| literal(holds, text)).map(Arg::Literal);
    let is_same = |own: &str| match own.contains('.') && !own.contains('e') {
        true => text.strip_prefix(own).is_some_and(|rest| rest.bytes().all(|digit| digit == b'0')),
        false => own == text,
    };
    pointer(port, text)
        .map(Arg::Key)
        .or_else(|| literals.find(|arg| is_same(&write(arg))))
        .unwrap_or_else(|| text.into())
}

fn literal(holds: ValueType, text: &str) -> Option<Value> {
    match holds {
        ValueType::Bool => flag(text).map(Value::Bool),
        ValueType::Int => text.trim().parse().ok().map(Value::Int),
        ValueType::Float => {
            // A Float would round off a latitude, so what it cannot hold stays text.
            let exact: f64 = text.trim().parse().ok()?;
            let number = exact as f32;
            (number.is_finite() && number.to_string().parse() == Ok(exact)).then_some(Value::Float(number))
        }
        _ => Some(text.into()),
    }
}

/// `None` for a port that is left empty, as Groot writes those that are not set.
pub fn read(param: &Param, text: &str) -> Option<Arg> {
    let port = port_of(param);
    match &param.kind {
        ParamKind::Key { .. } => key(port, text),
        ParamKind::Template => Some(text.into()),
        ParamKind::Choice(choices) if choices.iter().any(|it| it.name == text) => Some(Arg::Choice(text.to_owned())),
        kind => match type_taken(kind).or(type_named(&param.xml_type)).filter(|_| pointer(port, text).is_none()) {
            Some(holds) if holds != ValueType::Text && text.trim().is_empty() => None,
            Some(holds) => Some(Arg::Literal(literal(holds, text).unwrap_or_else(|| text.into()))),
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
pub fn are_alike(param: &Param, a: Option<&Arg>, b: Option<&Arg>) -> bool {
    match (&param.kind, a, b) {
        (ParamKind::Number { .. }, Some(Arg::Literal(a)), Some(Arg::Literal(b))) if a.as_number().is_some() => {
            a.as_number() == b.as_number()
        }
        _ => a == b,
    }
}

/// Whether `read` is what comes of the text that is written for `exact`, by one reading or another.
pub fn could_be_read_from(read: &Arg, exact: &Arg) -> bool {
    let text = write(exact);
    // `{=}` is read as the port's name, which is not known here.
    let is_own_name = matches!(read, Arg::Key(_)) && pointer("=", &text).is_some_and(|key| key == "=");
    is_own_name || write(read) == text || *read == untyped("", &text) || Some(read) == key("", &text).as_ref()
}
