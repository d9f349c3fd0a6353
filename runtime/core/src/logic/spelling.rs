//! Valid names, and suggestions for misspelled ones.

/// Whether this is a valid name for a kind or a parameter.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// " Did you mean `x`?", if one of the names is close enough to be a typo.
pub fn did_you_mean<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    let name: String = name.to_lowercase().chars().take(100).collect();
    let (most, letters) = ((name.len() / 3).clamp(1, 3), name.chars().count());
    // Paths often share a long prefix and suffix. Skipping those gives the same distance faster.
    let distance = |other: &str| {
        let (own, other) = (Vec::from_iter(name.chars()), Vec::from_iter(other.to_lowercase().chars()));
        let start = own.iter().zip(&other).take_while(|(a, b)| a == b).count();
        let end = own[start..].iter().rev().zip(other[start..].iter().rev()).take_while(|(a, b)| a == b).count();
        let middle = |letters: &[char]| String::from_iter(&letters[start..letters.len() - end]);
        strsim::osa_distance(&middle(&own), &middle(&other))
    };
    let distances =
        known.filter(|other| other.chars().count().abs_diff(letters) <= most).map(|other| (distance(other), other));
    let (_, nearest) = distances.filter(|(distance, _)| *distance <= most).min()?;
    Some(format!(" Did you mean `{nearest}`?"))
}
