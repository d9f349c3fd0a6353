//! A small XML tree. It reads as leniently as BehaviorTree.CPP, and writes strictly. The editor's SVG export uses it
//! too.

use std::borrow::Cow;
use std::io;

use prowl_core::logic::{AssetPath, MAX_NESTING};
use prowl_core::project::Finding;
use quick_xml::escape::{escape, unescape};
use quick_xml::events::{BytesDecl, BytesStart, BytesText, Event};
use quick_xml::{Reader, Writer};

/// The comment on the second line of each export. A later export may overwrite only a file that has it.
pub const EXPORT_COMMENT: &str = " Exported by Prowl. The next export replaces this file. ";

/// The limit for one element. Attribute lookup is a linear search.
pub(crate) const MAX_ATTRIBUTES: usize = 1000;
/// The elements around a tree's nodes: `<root>` and `<BehaviorTree>`.
const OUTER_DEPTH: usize = 2;

/// An XML element and its descendants.
#[derive(Clone, Debug, Default)]
pub struct Element {
    pub(crate) tag: String,
    pub(crate) attributes: Vec<(String, String)>,
    pub(crate) children: Vec<Element>,
    pub(crate) text: String,
    /// The comments before it or on its line. The last child of an element also gets the comments after it.
    pub(crate) comments: Vec<String>,
    file: AssetPath,
    line: usize,
}

impl Element {
    /// An empty element.
    pub fn new(tag: &str) -> Self {
        Self { tag: tag.to_owned(), ..Self::default() }
    }

    /// The value of an attribute.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// Adds an attribute, unless it has one of that name.
    pub fn add(&mut self, name: &str, value: impl ToString) {
        if self.get(name).is_none() {
            self.attributes.push((name.to_owned(), value.to_string()));
        }
    }

    /// Removes an attribute, and returns its value.
    pub(crate) fn remove(&mut self, name: &str) -> Option<String> {
        let index = self.attributes.iter().position(|(known, _)| known == name)?;
        Some(self.attributes.remove(index).1)
    }

    /// Adds an attribute, like [`add`](Self::add), and returns the element.
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.add(name, value);
        self
    }

    /// Sets the element's text.
    pub fn with_text(self, text: &str) -> Self {
        Self { text: text.to_owned(), ..self }
    }

    /// Sets the element's children.
    pub fn with_children(self, children: Vec<Element>) -> Self {
        Self { children, ..self }
    }

    /// An error at the element's file and line.
    pub(crate) fn error(&self, message: impl std::fmt::Display) -> Finding {
        Finding::error(&self.file, message).on_line(Some(self.line))
    }

    /// A warning at the element's file and line.
    pub(crate) fn warning(&self, message: impl std::fmt::Display) -> Finding {
        Finding::warning(&self.file, message).on_line(Some(self.line))
    }

    /// Parses a file's text, and returns its root element.
    pub(crate) fn parse(file: &AssetPath, text: &str) -> Result<Self, Finding> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let mut reader = Reader::from_str(&text);
        let config = reader.config_mut();
        config.allow_dangling_amp = true;
        config.expand_empty_elements = true;
        let lines_in = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'\n').count();
        let error_at = |line, message: String| Finding::error(file, message).on_line(Some(line));

        let mut parent = Self::default();
        let mut ancestors = Vec::new();
        let mut comments = Vec::new();
        let mut line = 1;
        let mut counted = 0;
        loop {
            let position = (reader.buffer_position() as usize).clamp(counted, text.len());
            line += lines_in(&text.as_bytes()[counted..position]);
            counted = position;
            match reader.read_event().map_err(|error| error_at(line, format!("This is not valid XML: {error}.")))? {
                Event::Start(_) if ancestors.len() == MAX_NESTING + OUTER_DEPTH => {
                    return Err(error_at(
                        line,
                        format!("Nodes are nested deeper than {MAX_NESTING}, which is the limit."),
                    ));
                }
                Event::Start(start) => {
                    let element = Self::from_start_tag(&start).map_err(|reason| error_at(line, reason))?;
                    let element = Self { file: file.clone(), line, comments: std::mem::take(&mut comments), ..element };
                    ancestors.push(std::mem::replace(&mut parent, element));
                }
                Event::End(_) => {
                    match parent.children.last_mut() {
                        Some(last) => last.comments.append(&mut comments),
                        None => parent.comments.append(&mut comments),
                    }
                    let closed = std::mem::replace(&mut parent, ancestors.pop().unwrap_or_default());
                    parent.children.push(closed);
                }
                Event::Comment(comment) if *comment == *EXPORT_COMMENT.as_bytes() => {}
                Event::Comment(comment) => {
                    let comment = String::from_utf8_lossy(&comment);
                    let comment = Vec::from_iter(comment.trim().lines().map(str::trim)).join("\n");
                    match parent.children.last_mut().filter(|last| last.line == line) {
                        Some(last) => last.comments.push(comment),
                        None => comments.push(comment),
                    }
                }
                Event::Text(text) => parent.text += &String::from_utf8_lossy(&text),
                Event::CData(text) => parent.text += &String::from_utf8_lossy(&text),
                Event::GeneralRef(name) => parent.text += &unescaped(&format!("&{};", String::from_utf8_lossy(&name))),
                Event::DocType(rules) if String::from_utf8_lossy(&rules).contains("<!ENTITY") => {
                    return Err(error_at(
                        line,
                        "XML entities cannot be declared. Replace each use with its text.".into(),
                    ));
                }
                Event::Eof => break,
                _ => {}
            }
        }
        if !ancestors.is_empty() {
            return Err(parent.error(format!("The file ends before this <{}> is closed.", parent.tag)));
        }
        let mut top_trees = parent.children.into_iter();
        match (top_trees.next(), top_trees.next()) {
            (Some(top), None) => Ok(top),
            (_, Some(second)) => Err(second.error("XML allows only one root element. Move this one inside the first.")),
            (None, _) => Err(Finding::error(file, "There is no XML in this file.")),
        }
    }

    /// Parses XML that is stored in an attribute of this element. Every parsed element gets this element's line number.
    pub(crate) fn parse_fragment(&self, text: &str) -> Result<Self, Finding> {
        let mut top = Self::parse(&self.file, text)?;
        let mut pending = vec![&mut top];
        while let Some(element) = pending.pop() {
            element.line = self.line;
            pending.extend(&mut element.children);
        }
        Ok(top)
    }

    fn from_start_tag(start: &BytesStart) -> Result<Self, String> {
        let mut element = Self::new(&String::from_utf8_lossy(start.name().as_ref()));
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.map_err(|_| {
                format!("An attribute of <{}> is not written as name=\"value\". Check its quotes.", element.tag)
            })?;
            let name = String::from_utf8_lossy(attribute.key.as_ref());
            if element.get(&name).is_some() {
                return Err(format!("`{name}` is given twice. Remove one."));
            } else if element.attributes.len() == MAX_ATTRIBUTES {
                return Err(format!(
                    "<{}> has more than {MAX_ATTRIBUTES} attributes, which is the limit.",
                    element.tag
                ));
            }
            element.add(&name, unescaped(&String::from_utf8_lossy(&attribute.value)));
        }
        Ok(element)
    }

    /// The text of an XML file with this root element. Characters that XML forbids become U+FFFD.
    pub fn to_document(&self) -> io::Result<String> {
        let mut writer = Writer::new_with_indent(Vec::new(), b' ', 2);
        writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        writer.write_event(Event::Comment(BytesText::new(EXPORT_COMMENT)))?;
        self.write(&mut writer)?;
        Ok(String::from_utf8_lossy(&writer.into_inner()).replace(is_forbidden, "\u{fffd}") + "\n")
    }

    /// This element as XML with no declaration and no indents, for an attribute of another to hold.
    pub(crate) fn to_fragment(&self) -> io::Result<String> {
        let mut writer = Writer::new(Vec::new());
        self.write(&mut writer)?;
        Ok(String::from_utf8_lossy(&writer.into_inner()).into_owned())
    }

    fn write(&self, writer: &mut Writer<Vec<u8>>) -> io::Result<()> {
        let mut start = BytesStart::new(&self.tag);
        for (name, value) in &self.attributes {
            // A strict reader turns these into spaces unless they are escaped.
            let value = escaped(value).replace('\n', "&#10;").replace('\t', "&#9;");
            start.push_attribute((name.as_bytes(), value.as_bytes()));
        }
        if self.children.is_empty() && self.text.is_empty() {
            return writer.write_event(Event::Empty(start));
        }
        writer.write_event(Event::Start(start.borrow()))?;
        if !self.text.is_empty() {
            writer.write_event(Event::Text(BytesText::from_escaped(escaped(&self.text))))?;
        }
        self.children.iter().try_for_each(|child| child.write(writer))?;
        writer.write_event(Event::End(start.to_end()))
    }

    /// Whether it contains a character that XML forbids, which [`to_document`](Self::to_document) would replace.
    pub fn has_forbidden_characters(&self) -> bool {
        self.attributes.iter().map(|(_, value)| value).chain([&self.text]).any(|text| text.contains(is_forbidden))
            || self.children.iter().any(Self::has_forbidden_characters)
    }
}

/// Whether this can be a tag or an attribute's name in any reader.
pub(crate) fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_' || is_non_ascii_letter(first))
        && name.chars().all(|it| it.is_ascii_alphanumeric() || "_-.".contains(it) || is_non_ascii_letter(it))
}

fn is_non_ascii_letter(letter: char) -> bool {
    letter >= 'À' && letter.is_alphabetic()
}

fn is_forbidden(letter: char) -> bool {
    (letter < ' ' && !"\t\n\r".contains(letter)) || matches!(letter, '\u{fffe}' | '\u{ffff}')
}

fn escaped(text: &str) -> String {
    escape(text).replace('\r', "&#13;")
}

/// Decodes entities. An `&` that starts no known entity is kept, because scripts often contain an unescaped `&&`.
fn unescaped(raw: &str) -> String {
    let (mut text, mut rest) = (String::with_capacity(raw.len()), raw);
    while !rest.is_empty() {
        let end = rest.bytes().skip(1).position(|byte| byte == b'&').map_or(rest.len(), |index| index + 1);
        let (piece, after) = rest.split_at(end);
        text += &unescape(piece).unwrap_or(Cow::Borrowed(piece));
        rest = after;
    }
    text
}
