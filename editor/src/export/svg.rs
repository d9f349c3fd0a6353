//! Trees as a picture for a design document: laid out as the editor's graph is, left to right, on white.

use prowl_btcpp::tree_id;
use prowl_btcpp::xml::Element;
use prowl_core::brains::tree::{Node, Tree};
use prowl_core::logic::{Arg, AssetPath, Call, Declaration, GAME_NAMESPACE, Registry, Role, words};
use prowl_core::sim::Sim;

use crate::text::count;

const MARGIN: f32 = 24.0;
const PADDING: f32 = 9.0;
/// Between a card and its children.
const GAP_X: f32 = 40.0;
/// Between the cards in a column.
const GAP_Y: f32 = 10.0;
/// The widest that a line of a card is.
const TEXT_WIDTH: f32 = 300.0;
/// The colored edge of a card.
const STRIPE: f32 = 5.0;
const LINE_COLOR: &str = "#8a93a3";

/// How a line of text looks.
#[derive(Clone, Copy)]
struct Style {
    size: f32,
    color: &'static str,
}

const HEADING: Style = Style { size: 18.0, color: "#1c2129" };
const SUMMARY: Style = Style { size: 13.0, color: "#1c2129" };
const PARAMS: Style = Style { size: 11.0, color: "#27446e" };
const NOTES: Style = Style { size: 11.0, color: "#5b6472" };

impl Style {
    fn height(self) -> f32 {
        (self.size * 1.35).round()
    }

    /// Overestimates the width, because the viewer chooses the font.
    fn width(self, text: &str) -> f32 {
        let ems = |letter: char| match letter {
            ' ' | ',' | '.' | ':' | ';' | '\'' | 'i' | 'j' | 'l' | 't' | 'f' | 'r' => 0.37,
            'm' | 'w' | 'M' | 'W' | '@' | '%' | '\u{1100}'..='\u{1fff}' | '\u{2190}'.. => 1.0,
            'a'..='z' | '0'..='9' | '_' | '“' | '”' => 0.6,
            _ => 0.74,
        };
        text.chars().map(ems).sum::<f32>() * self.size
    }

    /// Breaks text at spaces, and inside a word only if that is longer than a line.
    fn wrap(self, text: &str) -> Vec<(Self, String)> {
        let mut lines = Vec::new();
        for paragraph in text.lines() {
            let mut line = String::new();
            for letter in paragraph.chars() {
                line.push(letter);
                if self.width(line.trim_end()) > TEXT_WIDTH {
                    let place = line.rfind(' ').map_or(line.len() - letter.len_utf8(), |space| space + 1);
                    let rest = line.split_off(place);
                    lines.push(std::mem::replace(&mut line, rest));
                }
            }
            lines.push(line);
        }
        lines.into_iter().map(|line| (self, line.trim().to_owned())).collect()
    }

    fn text(self, text: &str, x: f32, top: f32) -> Element {
        let element = Element::new("text").with("x", x).with("y", top + self.size).with("font-size", self.size);
        element.with("fill", self.color).with_text(text)
    }
}

/// A node's box, with those of its children.
struct Card {
    lines: Vec<(Style, String)>,
    /// All its words unbroken, for a tooltip and for searching.
    title: String,
    color: &'static str,
    is_disabled: bool,
    width: f32,
    height: f32,
    /// The height that it needs with all under it.
    span: f32,
    children: Vec<Card>,
}

impl Card {
    fn of(node: &Node, is_disabled: bool, registry: &Registry<Sim>) -> Self {
        let is_disabled = is_disabled || node.disabled;
        let children = Vec::from_iter(node.children.iter().map(|child| Self::of(child, is_disabled, registry)));
        let kind = registry.declaration(&node.call.kind);
        let (words, params) = words_for(&node.call, kind);
        let notes = [
            node.disabled.then(|| "Disabled".to_owned()),
            node.odds.map(|odds| format!("Odds {odds}")),
            (!node.considerations.is_empty()).then(|| count(node.considerations.len(), "consideration")),
            (!node.note.is_empty()).then(|| node.note.clone()),
        ];
        let note_text = Vec::from_iter(notes.into_iter().flatten()).join("\n");
        let lines = [SUMMARY.wrap(&words), PARAMS.wrap(&params), NOTES.wrap(&note_text)].concat();
        let width = lines.iter().map(|(style, text)| style.width(text)).fold(0.0, f32::max).ceil();
        let height = lines.iter().map(|(style, _)| style.height()).sum::<f32>() + 2.0 * PADDING - 4.0;
        Self {
            lines,
            title: Vec::from_iter([words, params, note_text].into_iter().filter(|it| !it.is_empty())).join("\n"),
            color: match kind.map(|kind| kind.role) {
                Some(Role::Composite) => "#1c62c9",
                Some(Role::Decorator | Role::Service) => "#7a36c9",
                Some(Role::Condition) => "#a06400",
                Some(_) => "#177a43",
                None => "#c22f2f",
            },
            is_disabled,
            width: width + STRIPE + 2.0 * PADDING,
            height,
            span: height.max(span_of(&children)),
            children,
        }
    }

    /// Draws it and all under it in the band that starts at `top`. Returns the height of its middle.
    fn draw(&self, x: f32, top: f32, canvas: &mut Canvas) -> f32 {
        let right = x + self.width;
        let mut child_top = top + (self.span - span_of(&self.children)) / 2.0;
        let slot = canvas.cards.len();
        let mut middles = Vec::new();
        canvas.cards.push(Element::default());
        for child in &self.children {
            middles.push(child.draw(right + GAP_X, child_top, canvas));
            child_top += child.span + GAP_Y;
        }
        let half = self.height / 2.0;
        let between = middles.first().zip(middles.last()).map_or(top, |(first, last)| (first + last) / 2.0);
        let middle = between.min(top + self.span - half).max(top + half);
        for end in middles {
            let path = format!("M{right} {middle}H{}V{end}H{}", right + GAP_X / 2.0, right + GAP_X);
            canvas.edges.push(Element::new("path").with("d", path));
        }
        canvas.cards[slot] = self.shapes(x, middle - half);
        canvas.width = canvas.width.max(right);
        middle
    }

    fn shapes(&self, x: f32, top: f32) -> Element {
        let strip = |width: f32| {
            Element::new("rect").with("x", x).with("y", top).with("width", width).with("height", self.height)
        };
        let mut frame = strip(self.width).with("rx", 3).with("fill", "#f7f8fa").with("stroke", LINE_COLOR);
        if self.is_disabled {
            frame.add("stroke-dasharray", "4 3");
        }
        let stripe = strip(STRIPE).with("fill", if self.is_disabled { LINE_COLOR } else { self.color });
        let mut parts = vec![Element::new("title").with_text(&self.title), frame, stripe];
        let mut y = top + PADDING - 2.0;
        for (style, text) in &self.lines {
            parts.push(style.text(text, x + STRIPE + PADDING, y));
            y += style.height();
        }
        Element::new("g").with_children(parts)
    }
}

/// A node's summary, as in the editor. For a game's node without a summary template, the parameters are returned
/// separately, one per line.
fn words_for(call: &Call, kind: Option<&Declaration>) -> (String, String) {
    let Some(kind) = kind else { return (format!("{} (unknown kind)", call.kind), String::new()) };
    let name = kind.summary.split('[').next().unwrap_or_default();
    if call.kind.starts_with(GAME_NAMESPACE) && !name.contains('{') {
        let lines = kind.params.iter().filter_map(|param| match call.args.get(&param.name)? {
            Arg::Key(key) => Some(format!("{}: {{{key}}}", words(&param.name).trim_end())),
            arg => Some(format!("{}: {}", words(&param.name).trim_end(), param.describe(arg))),
        });
        return (name.to_owned(), Vec::from_iter(lines).join("\n"));
    }
    // A subtree uses the same name as the heading of its picture.
    let subtree = if call.kind == "Subtree" { call.references().next() } else { None };
    let summary = kind.summarize(call);
    (subtree.map_or(summary.clone(), |path| summary.replacen(path.stem(), &tree_id(&path), 1)), String::new())
}

fn span_of(cards: &[Card]) -> f32 {
    (cards.iter().map(|card| card.span + GAP_Y).sum::<f32>() - GAP_Y).max(0.0)
}

#[derive(Default)]
struct Canvas {
    cards: Vec<Element>,
    edges: Vec<Element>,
    width: f32,
}

/// The `<svg>` of these trees, one under another, each with its name above it.
pub fn draw(trees: &[(AssetPath, &Tree)], registry: &Registry<Sim>) -> Element {
    let mut canvas = Canvas::default();
    let mut y = MARGIN;
    for (path, tree) in trees {
        let name = tree_id(path);
        canvas.cards.push(HEADING.text(&name, MARGIN, y));
        canvas.width = canvas.width.max(MARGIN + HEADING.width(&name).ceil());
        y += HEADING.height() + GAP_Y;
        if let Some(root) = &tree.root {
            let card = Card::of(root, false, registry);
            card.draw(MARGIN, y, &mut canvas);
            y += card.span;
        }
        y += MARGIN;
    }
    let width = canvas.width + MARGIN;
    let height = y.ceil();
    let background = Element::new("rect").with("width", width).with("height", height).with("fill", "#ffffff");
    let edges = Element::new("g").with("fill", "none").with("stroke", LINE_COLOR).with("stroke-width", 1.5);
    Element::new("svg")
        .with("xmlns", "http://www.w3.org/2000/svg")
        .with("width", width)
        .with("height", height)
        .with("viewBox", format!("0 0 {width} {height}"))
        .with("font-family", "Inter, Helvetica, Arial, sans-serif")
        .with_children([background, edges.with_children(canvas.edges)].into_iter().chain(canvas.cards).collect())
}
