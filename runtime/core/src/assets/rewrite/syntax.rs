//! A lossless syntax tree of RON text. It keeps every space and comment, so it prints exactly as it was read.

use std::fmt::{self, Display};

use crate::logic::MAX_NESTING;

/// The same limit as the asset parser has.
const MAX_DEPTH: usize = 6 * MAX_NESTING + 64;

/// Spaces and comments.
pub(super) type Trivia = String;

pub(super) struct Document {
    /// The trivia before the value, and any `#![enable(…)]` lines.
    pub before: Trivia,
    pub value: Value,
    pub after: Trivia,
}

/// A number, a word or a string; or brackets, with the word before them if there is one.
#[derive(Clone, Default)]
pub(super) struct Value {
    pub head: String,
    pub group: Option<Box<Group>>,
    /// A hash of the value without its trivia, as it was read. Edits do not update it.
    pub hash: u64,
}

#[derive(Clone, Default)]
pub(super) struct Group {
    pub before_bracket: Trivia,
    pub bracket: char,
    /// Comments that end the line of the opening bracket.
    pub line_end: Trivia,
    pub items: Vec<Item>,
    /// The trivia before the closing bracket.
    pub tail: Trivia,
}

/// A field, an entry of a map, or an item of a list.
#[derive(Clone, Default)]
pub(super) struct Item {
    pub lead: Trivia,
    pub key: Option<Key>,
    pub value: Value,
    pub before_comma: Trivia,
    pub has_comma: bool,
    /// Comments that end its last line.
    pub line_end: Trivia,
}

#[derive(Clone)]
pub(super) struct Key {
    pub name: Value,
    pub before_colon: Trivia,
    pub after_colon: Trivia,
}

impl Value {
    pub fn items(&self) -> &[Item] {
        self.group.as_ref().map_or(&[], |group| &group.items)
    }

    pub fn bracket(&self) -> Option<char> {
        self.group.as_ref().map(|group| group.bracket)
    }

    pub fn field(&self, name: &str) -> Option<&Value> {
        self.items().iter().find(|item| item.name() == Some(name)).map(|item| &item.value)
    }

    /// The inner value, if this is `Some(…)`.
    pub fn inside_some(&self) -> Option<&Value> {
        match self.items() {
            [only] if self.head == "Some" && only.key.is_none() => Some(&only.value),
            _ => None,
        }
    }

    pub fn without_some(&self) -> &Value {
        self.inside_some().unwrap_or(self)
    }

    /// Calls `visit` on all the trivia inside it, in order.
    pub fn for_each_trivia(&mut self, visit: &mut impl FnMut(&mut Trivia)) {
        if let Some(group) = &mut self.group {
            visit(&mut group.before_bracket);
            visit(&mut group.line_end);
            for item in &mut group.items {
                item.for_each_trivia(visit);
            }
            visit(&mut group.tail);
        }
    }
}

impl Item {
    pub fn name(&self) -> Option<&str> {
        self.key.as_ref().map(|key| key.name.head.trim_start_matches("r#"))
    }

    pub fn for_each_trivia(&mut self, visit: &mut impl FnMut(&mut Trivia)) {
        visit(&mut self.lead);
        if let Some(key) = &mut self.key {
            visit(&mut key.before_colon);
            visit(&mut key.after_colon);
        }
        self.value.for_each_trivia(visit);
        visit(&mut self.before_comma);
        visit(&mut self.line_end);
    }
}

fn closing(bracket: char) -> char {
    match bracket {
        '(' => ')',
        '[' => ']',
        _ => '}',
    }
}

impl Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}{}", self.before, self.value, self.after)
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.head)?;
        let Some(group) = &self.group else { return Ok(()) };
        write!(f, "{}{}", group.before_bracket, group.bracket)?;
        let mut line_end = &group.line_end;
        for item in &group.items {
            write_line_end(f, line_end, &item.lead)?;
            if let Some(key) = &item.key {
                write!(f, "{}{}:{}", key.name, key.before_colon, key.after_colon)?;
            }
            write!(f, "{}{}{}", item.value, item.before_comma, if item.has_comma { "," } else { "" })?;
            line_end = &item.line_end;
        }
        write_line_end(f, line_end, &group.tail)?;
        write!(f, "{}", closing(group.bracket))
    }
}

/// What comes after a `//` comment must start a new line, wherever an edit has put the two.
fn write_line_end(f: &mut fmt::Formatter, line_end: &str, next: &str) -> fmt::Result {
    let needs_break = !next.starts_with('\n') && comments_in(line_end).any(|comment| comment.starts_with("//"));
    write!(f, "{line_end}{}{next}", if needs_break { "\n" } else { "" })
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token {
    Space,
    Comment,
    /// A bracket, a comma or a colon.
    Punctuation,
    /// A number, a word or a string.
    Word,
}

/// Splits any text into tokens. Invalid RON is rejected later, by the parser.
pub(super) fn tokens(mut text: &str) -> impl Iterator<Item = (Token, &str)> {
    std::iter::from_fn(move || {
        let (token, length) = first_token(text)?;
        let (own, rest) = text.split_at(length);
        text = rest;
        Some((token, own))
    })
}

pub(super) fn comments_in(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).filter(|(token, _)| *token == Token::Comment).map(|(_, comment)| comment)
}

fn first_token(text: &str) -> Option<(Token, usize)> {
    const PUNCTUATION: &str = "()[]{},:";
    let until = |is_end: &dyn Fn(char) -> bool| text.find(is_end).unwrap_or(text.len());
    let first = text.chars().next()?;
    Some(if first.is_whitespace() {
        (Token::Space, until(&|letter| !letter.is_whitespace()))
    } else if text.starts_with("//") {
        (Token::Comment, until(&|letter| letter == '\n'))
    } else if text.starts_with("/*") {
        (Token::Comment, block_comment_length(text))
    } else if PUNCTUATION.contains(first) {
        (Token::Punctuation, 1)
    } else if let Some(length) = quoted_length(text) {
        (Token::Word, length)
    } else {
        let length = until(&|letter| letter.is_whitespace() || letter == '/' || PUNCTUATION.contains(letter));
        (Token::Word, length.max(1))
    })
}

/// Block comments nest.
fn block_comment_length(text: &str) -> usize {
    let mut depth = 0;
    let mut at = 0;
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        match pair {
            b"/*" => depth += 1,
            b"*/" if depth == 1 => return at + 2,
            b"*/" => depth -= 1,
            _ => {
                at += 1;
                continue;
            }
        }
        at += 2;
    }
    text.len()
}

/// The length of the string, raw string or character that the text starts with, if it starts with one.
fn quoted_length(text: &str) -> Option<usize> {
    let literal = text.strip_prefix('b').unwrap_or(text);
    if let Some(raw) = literal.strip_prefix('r') {
        let after_hashes = raw.trim_start_matches('#');
        let end = format!("\"{}", &raw[..raw.len() - after_hashes.len()]);
        let inside = after_hashes.strip_prefix('"')?;
        return Some(text.len() - inside.len() + inside.find(&end)? + end.len());
    }
    let mut letters = literal.chars();
    let quote = letters.next().filter(|quote| matches!(quote, '"' | '\''))?;
    loop {
        match letters.next()? {
            '\\' => {
                // Skip the escaped character.
                letters.next();
            }
            letter if letter == quote => return Some(text.len() - letters.as_str().len()),
            _ => {}
        }
    }
}

impl Document {
    pub fn parse(text: &str) -> Option<Self> {
        let mut parser = Parser { rest: text };
        parser.trivia();
        while parser.rest.starts_with('#') {
            while parser.next()? != (Token::Punctuation, "]") {}
            parser.trivia();
        }
        let before = text[..text.len() - parser.rest.len()].to_owned();
        let value = parser.value(0)?;
        let after = parser.trivia().to_owned();
        parser.rest.is_empty().then_some(Self { before, value, after })
    }
}

#[derive(Clone, Copy)]
struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<(Token, &'a str)> {
        let (token, text) = tokens(self.rest).next()?;
        self.rest = &self.rest[text.len()..];
        Some((token, text))
    }

    fn trivia(&mut self) -> &'a str {
        let trivia = tokens(self.rest).take_while(|(token, _)| matches!(token, Token::Space | Token::Comment));
        let (trivia, rest) = self.rest.split_at(trivia.map(|(_, text)| text.len()).sum());
        self.rest = rest;
        trivia
    }

    /// If one of these marks comes next, takes it and returns it with the trivia before it.
    fn take_mark(&mut self, marks: &[char]) -> Option<(Trivia, char)> {
        let mut ahead = *self;
        let trivia = ahead.trivia();
        let mark = ahead.rest.chars().next().filter(|mark| marks.contains(mark))?;
        self.rest = &ahead.rest[1..];
        Some((trivia.to_owned(), mark))
    }

    /// The comments from here to the end of the line, unless something else is on it.
    fn line_end(&mut self) -> Trivia {
        let mut length = 0;
        for (token, text) in tokens(self.rest) {
            match (token, text.find('\n')) {
                (Token::Space, Some(newline)) => {
                    let (line_end, rest) = self.rest.split_at(length + newline);
                    self.rest = rest;
                    return line_end.to_owned();
                }
                (Token::Space | Token::Comment, _) => length += text.len(),
                _ => break,
            }
        }
        Trivia::new()
    }

    fn value(&mut self, depth: usize) -> Option<Value> {
        let mut head = "";
        if first_token(self.rest)?.0 == Token::Word {
            head = self.next()?.1;
        }
        let brackets: &[char] = if head.is_empty() { &['(', '[', '{'] } else { &['('] };
        let group = match self.take_mark(brackets) {
            Some((before_bracket, bracket)) if depth < MAX_DEPTH => {
                Some(Box::new(Group { before_bracket, ..self.group(bracket, depth)? }))
            }
            None if !head.is_empty() => None,
            _ => return None,
        };
        let items = group.iter().flat_map(|group| &group.items);
        let hashes = Vec::from_iter(items.map(|item| (item.key.as_ref().map(|key| key.name.hash), item.value.hash)));
        let hash = prowl_base::hash::of(&(head, group.as_ref().map(|group| group.bracket), hashes));
        Some(Value { head: head.to_owned(), group, hash })
    }

    fn group(&mut self, bracket: char, depth: usize) -> Option<Group> {
        let mut group = Group { bracket, line_end: self.line_end(), ..Group::default() };
        loop {
            if let Some((tail, _)) = self.take_mark(&[closing(bracket)]) {
                return Some(Group { tail, ..group });
            }
            let mut item = Item { lead: self.trivia().to_owned(), value: self.value(depth + 1)?, ..Item::default() };
            if let Some((before_colon, _)) = self.take_mark(&[':']) {
                item.key = Some(Key { name: item.value, before_colon, after_colon: self.trivia().to_owned() });
                item.value = self.value(depth + 1)?;
            }
            if let Some((before_comma, _)) = self.take_mark(&[',']) {
                item.before_comma = before_comma;
                item.has_comma = true;
            }
            item.line_end = self.line_end();
            group.items.push(item);
        }
    }
}
