//! Formats values for use in sentences.

use glam::Vec3;
use prowl_core::logic::{Clock, Value};
use prowl_core::world::World;

/// A number this large stands for "there is none", such as the distance when there is no target.
pub(crate) const NEAR_INFINITY: f32 = 1e30;

/// A number with few digits: "14.2", "0.35", "12".
pub(crate) fn number(value: f32) -> String {
    let text = format!("{value:.*}", if value.abs() < 10.0 { 2 } else { 1 });
    match text.trim_end_matches('0').trim_end_matches('.') {
        _ if value >= NEAR_INFINITY => "∞".to_owned(),
        "0" | "-0" if value.abs() > 1e-6 => format!("{value:.0e}"),
        "-0" => "0".to_owned(),
        short => short.to_owned(),
    }
}

/// A number rounded to one decimal.
pub(crate) fn tenths(value: f32) -> String {
    number((value * 10.0).round() / 10.0)
}

/// Replaces double quotation marks with single ones, so that the text can be quoted.
pub fn for_quoting(text: &str) -> String {
    text.replace('“', "‘").replace('”', "’")
}

pub(crate) fn point(at: Vec3) -> String {
    let [x, y, z] = at.to_array().map(|part| number((part * 10.0).round() / 10.0));
    format!("({x}, {y}, {z})")
}

/// The time of a tick: "3.25 s".
pub(crate) fn seconds(tick: u64, world: &World) -> String {
    format!("{} s", (Clock { tick, ..world.clock() }.seconds() * 100.0).round() / 100.0)
}

/// A key's value. An entity is shown by its name.
pub(crate) fn shown(value: Option<&Value>, world: &World) -> String {
    match value {
        None => "not set".to_owned(),
        Some(&Value::Float(float)) => number(float),
        Some(&Value::Vec3(at)) => point(at),
        Some(&Value::Entity(id)) => {
            world.name_of(id).map_or("an entity that was removed".to_owned(), |name| name.to_string())
        }
        Some(other) => other.to_string(),
    }
}
