//! Numbers, lists and names for messages.

/// "1 file", "12 files", "1,200 files".
pub fn count(number: usize, noun: &str) -> String {
    let mut digits = number.to_string();
    for index in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(index, ',');
    }
    format!("{digits} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A list of the valid names, for an error message: "`mud`, `water`", or "none".
pub fn choices<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let quoted: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    if quoted.is_empty() { "none".to_owned() } else { quoted.join(", ") }
}

/// The first name that is not taken, out of `base`, `base 2`, `base 3` and so on.
pub fn unused_name(base: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{base} {number}"));
    std::iter::once(base.to_owned()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}
