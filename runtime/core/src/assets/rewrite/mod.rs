//! Saves an edited asset into the text that its file has, so that comments and layout survive.
//!
//! Three texts are compared: the *file* as a person wrote it, and the asset as Prowl would write it *before* and
//! *after* the edit. Only the difference between the last two is applied to the file.

mod merge;
mod pairing;
mod syntax;

use std::collections::BTreeMap;

use super::Asset;
use crate::logic::AssetPath;
use merge::Detail;
use syntax::{Document, comments_in};

impl Asset {
    /// The text to save in place of `file`, which is an earlier text of the asset at `path`. Each comment stays with
    /// the value that it describes, and unchanged values keep their formatting.
    pub fn to_ron_over(&self, path: &AssetPath, file: &str) -> Result<String, ron::Error> {
        let uses_crlf = file.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
        let with_line_endings = |text: String| if uses_crlf { text.replace('\n', "\r\n") } else { text };
        let after = self.to_ron()?;
        if !self.is_ron() {
            return Ok(with_line_endings(after.replace("\r\n", "\n")));
        }
        let as_saved = |text: &str| Asset::parse(path, text).ok()?.to_ron().ok();
        let before = as_saved(file).unwrap_or_default();
        let file = file.replace("\r\n", "\n");
        if file == before {
            return Ok(with_line_endings(after));
        }

        if let [Some(typed), Some(old), Some(new)] = [&file, &before, &after].map(|text| Document::parse(text)) {
            let wanted = as_saved(&after);
            for detail in [Detail::Changes, Detail::ChangesAndIds, Detail::Everything] {
                let merged = merge::merge(&typed, &old, &new, detail).to_string();
                let text = with_line_endings(with_missing_comments(merged, &file));
                // The meaning of an omitted value can depend on the rest of the file, so parse the result to verify it.
                if wanted.is_some() && as_saved(&text) == wanted {
                    return Ok(text);
                }
            }
        }
        Ok(with_line_endings(with_missing_comments(after, &file)))
    }
}

/// Appends each comment of `file` that is missing from `text`.
fn with_missing_comments(mut text: String, file: &str) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for comment in comments_in(&text) {
        *counts.entry(comment).or_default() += 1;
    }
    let mut missing = String::new();
    for comment in comments_in(file) {
        match counts.get_mut(comment) {
            Some(count @ 1..) => *count -= 1,
            _ => missing.extend([comment, "\n"]),
        }
    }
    if !missing.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    text + missing.as_str()
}
