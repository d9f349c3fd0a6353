//! Numbers and lists in words, for the editor and the command line alike.

pub use prowl_base::text::{choices, count, unused_name};
use prowl_nav::WaitReason;

/// A number to at most two decimals. The largest Float stands for "none" and is shown as infinity.
pub fn number(value: f32) -> String {
    if value.abs() >= f32::MAX {
        "∞".to_owned()
    } else {
        ((f64::from(value) * 100.0).round() / 100.0 + 0.0).to_string()
    }
}

/// A number with its unit, if it has one.
pub fn measure(value: f32, unit: &str) -> String {
    format!("{} {unit}", number(value)).trim_end().to_owned()
}

/// A position, to a tenth of a meter.
pub fn point(point: glam::Vec3) -> String {
    let [x, y, z] = point.to_array().map(|part| (part * 10.0).round() / 10.0 + 0.0);
    format!("({x:.1}, {y:.1}, {z:.1})")
}

/// The first letter in upper case.
pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A message for a terminal, with quotation marks in place of its backticks.
pub fn with_quotes(message: &str) -> String {
    let pieces = message.split('`').enumerate();
    pieces.map(|(index, piece)| if index % 2 == 1 { format!("“{piece}”") } else { piece.to_owned() }).collect()
}

/// Shortens a path to `letters` characters, by dropping its start.
pub fn shortened(path: &std::path::Path, letters: usize) -> String {
    let home =
        std::env::home_dir().and_then(|home| Some(std::path::Path::new("~").join(path.strip_prefix(home).ok()?)));
    let text = home.as_deref().unwrap_or(path).to_string_lossy().into_owned();
    match text.chars().count().checked_sub(letters) {
        Some(excess @ 1..) => std::iter::once('…').chain(text.chars().skip(excess + 1)).collect(),
        _ => text,
    }
}

/// "waiting for Guard", or "making way for Guard".
pub fn waiting_words(reason: WaitReason, other: &str) -> String {
    let verb = if reason == WaitReason::MakingWay { "making way" } else { "waiting" };
    format!("{verb} for {other}")
}
