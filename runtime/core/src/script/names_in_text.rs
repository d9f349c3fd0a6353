//! Finds the keys, events, tags and teams that a script names. It reads the text, because the logic is compiled while the
//! scripts are.

use super::Rhai;
use crate::logic::{Compiler, ValueType};

impl Rhai {
    /// Registers the names with the compiler.
    pub fn note_names(text: &str, compiler: &mut Compiler) {
        for key in names_given_to(text, "set(").chain(names_given_to(text, "set_key_of(")) {
            compiler.write_key("A script", key, &ValueType::ALL);
        }
        for key in names_given_to(text, "key_of(") {
            compiler.shared_keys.push(compiler.names.key(key));
        }
        for event in names_given_to(text, "fire(") {
            compiler.fires(event);
        }
        for arguments in calls_of(text, "add_tag(") {
            compiler.grants.add_tag(split(arguments).first().and_then(|first| literal(first)));
        }
        for arguments in calls_of(text, "set_tags(") {
            let Some(items) = arguments.trim_start().strip_prefix('[') else {
                compiler.grants.add_tag(None);
                continue;
            };
            for item in split(items) {
                compiler.grants.add_tag(literal(item));
            }
        }
        for arguments in calls_of(text, "set_team(") {
            compiler.grants.add_team(split(arguments).first().and_then(|first| first.parse().ok()));
        }
    }
}

/// For each call of a function, the text from its first argument on.
fn calls_of<'a>(text: &'a str, call: &'a str) -> impl Iterator<Item = &'a str> {
    let starts_a_word =
        move |&(at, _): &(usize, &str)| !text[..at].ends_with(|letter: char| letter.is_alphanumeric() || letter == '_');
    text.match_indices(call).filter(starts_a_word).map(move |(at, _)| &text[at + call.len()..])
}

/// For each call of a function, its first argument that is a string literal, or else the first one in the same statement.
fn names_given_to<'a>(text: &'a str, call: &'a str) -> impl Iterator<Item = &'a str> {
    calls_of(text, call).filter_map(|arguments| {
        let in_statement = || arguments.split(['\n', ';']).next()?.split('"').nth(1);
        split(arguments).into_iter().find_map(literal).or_else(in_statement).filter(|name| !name.is_empty())
    })
}

/// The items between commas, up to the bracket that closes the list.
fn split(list: &str) -> Vec<&str> {
    /// It keeps the time linear in the script's length, even if no bracket ever closes.
    const MAX_LETTERS: usize = 1024;
    let mut items = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    let mut is_quoted = false;
    for (at, letter) in list.char_indices().take(MAX_LETTERS) {
        match letter {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth > 0 => depth -= 1,
            ',' | ')' | ']' | '}' if depth == 0 => {
                items.push(list[start..at].trim());
                start = at + 1;
                if letter != ',' {
                    break;
                }
            }
            _ => {}
        }
    }
    items.retain(|item| !item.is_empty());
    items
}

fn literal(item: &str) -> Option<&str> {
    item.strip_prefix('"')?.strip_suffix('"').filter(|text| !text.contains('"'))
}
