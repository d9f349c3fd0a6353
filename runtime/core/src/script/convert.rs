//! Converts between Rhai's values and Prowl's.

use glam::Vec3;
use rhai::Dynamic;

use super::engine::ENGINE;
use crate::logic::{EntityId, Value};
use crate::sim::{Field, Fields};

/// How deeply a field's lists and maps may nest.
const MAX_DEPTH: usize = 16;

/// "Expected a number, but got …".
pub fn unexpected(wanted: &str, got: &Dynamic) -> String {
    let got = if got.is_unit() {
        "nothing".to_owned()
    } else {
        format!("a value of type {}", ENGINE.map_type_name(got.type_name()))
    };
    format!("Expected {wanted}, but got {got}.")
}

/// Accepts an integer too.
pub fn number(value: &Dynamic) -> Result<f64, String> {
    let number =
        value.as_float().or(value.as_int().map(|whole| whole as f64)).map_err(|_| unexpected("a number", value))?;
    if (number as f32).is_finite() { Ok(number) } else { Err(format!("{number} is not a finite number.")) }
}

pub fn from_value(value: &Value) -> Dynamic {
    match value {
        &Value::Bool(flag) => flag.into(),
        &Value::Int(whole) => whole.into(),
        &Value::Float(number) => f64::from(number).into(),
        Value::Text(text) => (&**text).into(),
        &Value::Vec3(point) => Dynamic::from(point),
        &Value::Entity(entity) => Dynamic::from(entity),
    }
}

pub fn to_value(value: &Dynamic) -> Result<Value, String> {
    let converted = if let Ok(flag) = value.as_bool() {
        Value::Bool(flag)
    } else if let Ok(whole) = value.as_int() {
        Value::Int(whole)
    } else if let Ok(number) = value.as_float() {
        Value::Float(number as f32)
    } else if value.is_string() || value.is_char() {
        value.to_string().as_str().into()
    } else if let Some(point) = value.read_lock::<Vec3>() {
        Value::Vec3(*point)
    } else if let Some(entity) = value.read_lock::<EntityId>() {
        Value::Entity(*entity)
    } else {
        return Err(unexpected("true, false, a number, text, a vector or an entity", value));
    };
    if converted.is_finite() { Ok(converted) } else { Err(format!("{converted} is not finite.")) }
}

pub fn to_dynamic(field: &Field) -> Dynamic {
    match field {
        Field::Nothing => Dynamic::UNIT,
        &Field::Number(number) => number.into(),
        Field::Value(value) => from_value(value),
        Field::List(items) => Dynamic::from_array(items.iter().map(to_dynamic).collect()),
        Field::Map(fields) => map_of(fields),
    }
}

pub fn map_of(fields: &Fields) -> Dynamic {
    Dynamic::from_map(fields.iter().map(|(name, field)| ((&**name).into(), to_dynamic(field))).collect())
}

pub fn to_field(value: &Dynamic, depth: usize) -> Result<Field, String> {
    if depth > MAX_DEPTH {
        Err(format!("Its lists and maps are nested over {MAX_DEPTH} deep."))
    } else if value.is_unit() {
        Ok(Field::Nothing)
    } else if value.is_float() {
        number(value).map(Field::Number)
    } else if let Ok(items) = value.as_array_ref() {
        items.iter().map(|item| to_field(item, depth + 1)).collect::<Result<_, _>>().map(Field::List)
    } else if let Ok(entries) = value.as_map_ref() {
        fields_of(entries.iter().map(|(name, value)| (name.as_str(), value)), depth).map(Field::Map)
    } else {
        to_value(value).map(Field::Value)
    }
}

pub fn fields_of<'a>(entries: impl Iterator<Item = (&'a str, &'a Dynamic)>, depth: usize) -> Result<Fields, String> {
    let explain = |name, fault| if depth == 0 { format!("The field `{name}` cannot be kept. {fault}") } else { fault };
    entries
        .map(|(name, value)| Ok((name.into(), to_field(value, depth + 1).map_err(|fault| explain(name, fault))?)))
        .collect()
}
