//! Finds the line and column of a place in an asset's text.

use std::fmt;

use ron::value::RawValue;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Finding, Storage};
use crate::logic::{Name, Step, ron_options};

/// Finding a place means parsing down to it. After this many bytes, the remaining findings get no line number.
const BUDGET: usize = 32 << 20;

/// Sets the line and the column of each finding, from the current text of its file.
pub(crate) fn add_positions(findings: &mut [Finding], storage: &Storage) {
    let mut budget = BUDGET;
    for in_file in findings.chunk_by_mut(|a, b| a.file == b.file) {
        let Ok(text) = storage.read_text(&in_file[0].file) else { continue };
        for finding in in_file.iter_mut().filter(|finding| !finding.place.is_empty()) {
            let mut part = text.as_str();
            for step in &finding.place {
                let Some(left) = budget.checked_sub(part.len()) else { return };
                budget = left;
                // A value that is left at its default is not in the text. Point to the value that contains it.
                let Some(inner) = step_into(part, *step) else { break };
                part = inner;
            }
            let before = &text[..part.as_ptr().addr() - text.as_ptr().addr()];
            let column = before.chars().rev().take_while(|&letter| letter != '\n').count() + 1;
            finding.line = Some(before.matches('\n').count() + 1);
            finding.column = Some(column);
        }
    }
}

pub(crate) fn step_into(part: &str, step: Step) -> Option<&str> {
    match step {
        Step::Item(index) => items_in(part).get(index).copied(),
        Step::Field(field) => fields_in(part).into_iter().find(|(name, _)| name == field).map(|(_, text)| text),
    }
}

/// The text of each item of a list.
pub(crate) fn items_in(list: &str) -> Vec<&str> {
    ron_options().from_str::<Vec<&RawValue>>(list).into_iter().flatten().map(unwrapped).collect()
}

/// The name and the text of each field of a struct.
pub(crate) fn fields_in(part: &str) -> Vec<(String, &str)> {
    let unnamed = part.trim_start_matches(|letter: char| letter.is_alphanumeric() || "_#.-".contains(letter));
    let fields = ron_options().from_str::<Fields>(unnamed).into_iter().flat_map(|fields| fields.0);
    fields.map(|(name, value)| (name.0, unwrapped(value))).collect()
}

/// An optional value may be written inside `Some(…)`.
fn unwrapped(value: &RawValue) -> &str {
    let text = value.trim().get_ron();
    if text.starts_with("Some")
        && let Ok(Some(inner)) = ron_options().from_str::<Option<&RawValue>>(text)
    {
        return inner.trim().get_ron();
    }
    text
}

struct Fields<'a>(Vec<(Name, &'a RawValue)>);

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("", &[], Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("fields in brackets")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| fields.next_entry().transpose()).collect::<Result<_, _>>().map(Self)
    }
}
