//! Types comments into RON text at random places.

use prowl_runtime::math::Random;

/// The start and the end of each word, number, string and mark, in text that has no comments or raw strings.
pub fn tokens(text: &str) -> Vec<std::ops::Range<usize>> {
    let mut tokens = Vec::new();
    let mut letters = text.char_indices().peekable();
    while let Some((start, letter)) = letters.next() {
        if letter == '"' {
            while let Some((_, inner)) = letters.next().filter(|(_, inner)| *inner != '"') {
                if inner == '\\' {
                    letters.next();
                }
            }
        } else if letter.is_whitespace() {
            continue;
        } else if !"()[]{},:".contains(letter) {
            while letters.next_if(|(_, next)| !next.is_whitespace() && !"()[]{},:".contains(*next)).is_some() {}
        }
        tokens.push(start..letters.peek().map_or(text.len(), |(end, _)| *end));
    }
    tokens
}

/// The text with comments before and after some of its tokens, and those comments. Each differs from all others.
pub fn commented(text: &str, count: usize, random: &mut Random) -> (String, Vec<String>) {
    let tokens = tokens(text);
    let mut places: Vec<usize> = (0..count)
        .map(|_| &tokens[random.below(tokens.len())])
        .enumerate()
        .map(|(number, token)| if number % 2 == 0 { token.start } else { token.end })
        .collect();
    places.sort_unstable();
    let mut text = text.to_owned();
    let mut comments = Vec::new();
    for (number, place) in places.into_iter().enumerate().rev() {
        let (comment, typed) = match random.below(4) {
            0 => (format!("/* block {number}, \"with\" (marks] */"), " @ "),
            1 => (format!("/* two\n  lines /* nested {number} */ */"), "@"),
            2 => (format!("// line {number}: 名前 \" /*"), " @\n"),
            _ => (format!("// Wait(seconds: {number}),"), "\n    @\n    "),
        };
        text.insert_str(place, &typed.replace('@', &comment));
        comments.push(comment);
    }
    (text, comments)
}
