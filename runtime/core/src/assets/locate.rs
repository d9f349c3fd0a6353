//! Finds the line and column of a place in an asset's text.

use std::collections::BTreeMap;
use std::fmt;

use ron::value::RawValue;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{Finding, Storage};
use crate::logic::{Name, Step, ron_options};

/// Sets the line and the column of each finding, from the current text of its file.
pub(crate) fn add_positions(findings: &mut [Finding], storage: &Storage) {
    for in_file in findings.chunk_by_mut(|a, b| a.file == b.file) {
        let Ok(text) = storage.read_text(&in_file[0].file) else { continue };
        let line_starts = Vec::from_iter([0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)));
        let mut parts = Parts::default();
        for finding in in_file.iter_mut().filter(|finding| !finding.place.is_empty()) {
            let mut part = text.as_str();
            for step in &finding.place {
                // A value that is left at its default is not in the text. Point to the value that contains it.
                let Some(inner) = parts.step_into(part, *step) else { break };
                part = inner;
            }
            let offset = part.as_ptr().addr() - text.as_ptr().addr();
            let line = line_starts.partition_point(|&start| start <= offset);
            finding.line = Some(line);
            finding.column = Some(text[line_starts[line - 1]..offset].chars().count() + 1);
        }
    }
}

/// The lists and structs of one text, by the address at which they start. Each is parsed once, however many findings
/// are inside it.
#[derive(Default)]
struct Parts<'a> {
    items: BTreeMap<usize, Vec<&'a str>>,
    fields: BTreeMap<usize, Vec<(String, &'a str)>>,
}

impl<'a> Parts<'a> {
    fn step_into(&mut self, part: &'a str, step: Step) -> Option<&'a str> {
        let address = part.as_ptr().addr();
        match step {
            Step::Item(index) => self.items.entry(address).or_insert_with(|| items_in(part)).get(index).copied(),
            Step::Field(field) => {
                let fields = self.fields.entry(address).or_insert_with(|| fields_in(part));
                fields.iter().find(|(name, _)| name == field).map(|&(_, text)| text)
            }
        }
    }
}

pub(crate) fn step_into(part: &str, step: Step) -> Option<&str> {
    Parts::default().step_into(part, step)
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
