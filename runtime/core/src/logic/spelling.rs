//! Valid names, and suggestions for misspelled ones.

/// Whether this is a valid name for a kind or a parameter.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// " Did you mean `x`?", if one of the names is close enough to be a typo.
pub fn did_you_mean<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    Speller::new(known).did_you_mean(name)
}

/// Longer names are compared by their first letters.
const MAX_LETTERS: usize = 100;

fn letters_of(name: &str) -> Vec<char> {
    name.to_lowercase().chars().take(MAX_LETTERS).collect()
}

struct Word {
    letters: Vec<char>,
    name: String,
}

/// Finds hints for many misspelled names among the same known ones, without comparing each with all.
#[doc(hidden)]
pub struct Speller {
    /// Sorted by their letters, so words that begin alike are together, as in a trie.
    words: Vec<Word>,
}

impl Speller {
    pub fn new<'a>(known: impl Iterator<Item = &'a str>) -> Self {
        let mut words = Vec::from_iter(known.map(|name| Word { letters: letters_of(name), name: name.to_owned() }));
        words.sort_unstable_by(|a, b| a.letters.cmp(&b.letters));
        Self { words }
    }

    /// Works like [`did_you_mean`].
    pub fn did_you_mean(&self, name: &str) -> Option<String> {
        let letters = letters_of(name);
        let most = (letters.iter().map(|letter| letter.len_utf8()).sum::<usize>() / 3).clamp(1, 3);
        let nearest = (0..=most).find_map(|edits| self.within(&letters, edits).into_iter().min())?;
        Some(format!(" Did you mean `{nearest}`?"))
    }

    /// The names that differ from these letters by at most this many insertions, deletions, changes and swaps.
    fn within(&self, letters: &[char], edits: usize) -> Vec<&str> {
        let width = letters.len() + 1;
        // Row `n` has the distances from the first `n` letters of the current word to each prefix of `letters`.
        let mut rows = Vec::from_iter(0..width);
        let mut found = Vec::new();
        let mut previous: &[char] = &[];
        let mut rest = &self.words[..];
        while let Some(Word { letters: word, name }) = rest.first() {
            let mut depth = word.iter().zip(previous).take_while(|(a, b)| a == b).count();
            rows.truncate((depth + 1) * width);
            let mut is_hopeless = false;
            while depth < word.len() && !is_hopeless {
                depth += 1;
                push_row(&mut rows, &word[..depth], letters);
                is_hopeless = rows[depth * width..].iter().all(|&distance| distance > edits);
            }
            previous = &word[..depth];
            if is_hopeless {
                rest = &rest[rest.partition_point(|other| other.letters.starts_with(previous))..];
                continue;
            }
            if rows[rows.len() - 1] <= edits {
                found.push(name.as_str());
            }
            rest = &rest[1..];
        }
        found
    }
}

/// Adds the row for the last letter of `prefix` to a table of optimal string alignment distances.
fn push_row(rows: &mut Vec<usize>, prefix: &[char], letters: &[char]) {
    let width = letters.len() + 1;
    let letter = prefix[prefix.len() - 1];
    rows.push(prefix.len());
    for column in 1..width {
        let here = rows.len();
        let changed = rows[here - width - 1] + usize::from(letters[column - 1] != letter);
        let mut distance = changed.min(rows[here - 1] + 1).min(rows[here - width] + 1);
        if column > 1 && prefix.ends_with(&[letters[column - 1], letters[column - 2]]) {
            distance = distance.min(rows[here - 2 * width - 2] + 1);
        }
        rows.push(distance);
    }
}
