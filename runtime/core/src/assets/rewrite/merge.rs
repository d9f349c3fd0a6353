//! A three-way merge: it applies the difference between two texts that Prowl wrote to a third text that a person wrote.

use std::collections::{BTreeMap, BTreeSet};

use super::pairing::pair_items;
use super::syntax::{Document, Group, Item, Token, Trivia, Value, comments_in, tokens};

const INDENT: usize = 4;

/// How much of what Prowl would write is put into the file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    /// Only what the edit changed.
    Changes,
    /// Also the ids that the file leaves out. They are generated from the order of the nodes, so an edit can change
    /// them.
    ChangesAndIds,
    /// Every field, and no other.
    Everything,
}

pub(super) fn merge(file: &Document, before: &Document, after: &Document, detail: Detail) -> Document {
    let mut merger = Merger { detail, nodes: BTreeMap::new(), surviving: BTreeSet::new() };
    merger.find_nodes(&file.value, &before.value, 0);
    merger.find_surviving(&after.value);
    let value = merger.value(&file.value, Some(&before.value), &after.value, Indents { file: 0, after: 0 });
    Document { before: file.before.clone(), value, after: file.after.clone() }
}

/// The indent of the line that a value starts on: in the file, and in the text that Prowl would write.
#[derive(Clone, Copy)]
struct Indents {
    file: usize,
    after: usize,
}

impl Indents {
    fn of_items(self, file_lead: &str, after_lead: &str) -> Self {
        Self { file: indent_of(file_lead).unwrap_or(self.file), after: indent_of(after_lead).unwrap_or(self.after) }
    }
}

/// A node of a behavior tree as the file has it. An edit can move it anywhere in the tree.
#[derive(Clone, Copy)]
struct FileNode<'a> {
    item: &'a Item,
    before: &'a Value,
    indent: usize,
}

struct Merger<'a> {
    detail: Detail,
    /// The nodes of the file, by id.
    nodes: BTreeMap<&'a str, FileNode<'a>>,
    /// The ids of the nodes that are there after the edit.
    surviving: BTreeSet<&'a str>,
}

fn node_id(value: &Value) -> Option<&str> {
    // A node always has a kind before its brackets.
    if value.head.is_empty() { None } else { Some(&value.field("id")?.head) }
}

/// The item of `before` that an item of the file was read as.
fn counterpart<'a>(file: &Value, index: usize, before: &'a Value) -> Option<&'a Value> {
    match file.items()[index].name() {
        Some(name) => before.field(name),
        None if file.items().len() == before.items().len() => Some(&before.items()[index].value),
        None => None,
    }
}

impl<'a> Merger<'a> {
    fn find_nodes(&mut self, file: &'a Value, before: &'a Value, indent: usize) {
        let file = file.without_some();
        let before = before.without_some();
        for (index, item) in file.items().iter().enumerate() {
            let Some(before) = counterpart(file, index, before) else { continue };
            let indent = indent_of(&item.lead).unwrap_or(indent);
            if let Some(id) = node_id(before) {
                self.nodes.insert(id, FileNode { item, before, indent });
            }
            self.find_nodes(&item.value, before, indent);
        }
    }

    fn find_surviving(&mut self, after: &'a Value) {
        self.surviving.extend(node_id(after));
        for item in after.items() {
            self.find_surviving(&item.value);
        }
    }

    /// `before` is `None` for a value that the file spells out, though it is the default.
    fn value(&self, file: &Value, before: Option<&Value>, after: &Value, indents: Indents) -> Value {
        if self.detail == Detail::Changes && before.is_some_and(|before| before.hash == after.hash) {
            return file.clone();
        }
        // `Some(…)` may be left out, and either side may have done so.
        let before = before.map(Value::without_some);
        if let Some(inner) = file.inside_some()
            && after.head != "None"
        {
            let mut merged = file.clone();
            if let Some(group) = &mut merged.group {
                group.items[0].value = self.value(inner, before, after.without_some(), indents);
            }
            return merged;
        }
        let after = after.without_some();
        let is_unchanged = self.detail != Detail::Everything && before.is_some_and(|before| before.hash == after.hash);
        let (Some(group), true) = (&file.group, file.bracket() == after.bracket()) else {
            return if is_unchanged { file.clone() } else { self.new_value(after, indents) };
        };
        // An empty list has no layout to copy.
        if group.bracket == '[' && group.items.is_empty() && comments_in(&file.to_string()).next().is_none() {
            return self.new_value(after, indents);
        }

        // A struct's name may be left out too.
        let has_same_head = after.head.is_empty() && before.is_none_or(|before| before.head.is_empty());
        let head = if has_same_head { &file.head } else { &after.head };
        let mut merged = without_items(group);
        let has_keys = |value: &Value| value.items().iter().any(|item| item.key.is_some());
        if has_keys(after) || has_keys(file) && after.items().is_empty() {
            self.merge_fields(&mut merged, file, before, after, indents);
        } else {
            self.merge_list(&mut merged, file, before, after, indents);
        }
        tidy_separators(&mut merged, group);
        Value { head: head.clone(), group: Some(Box::new(merged)), hash: after.hash }
    }

    fn merge_fields(&self, merged: &mut Group, file: &Value, before: Option<&Value>, after: &Value, indents: Indents) {
        let fields = |value: &'_ Value| -> BTreeMap<String, usize> {
            value
                .items()
                .iter()
                .enumerate()
                .filter_map(|(index, item)| Some((item.name()?.to_owned(), index)))
                .collect()
        };
        let in_file = fields(file);
        let in_after = fields(after);
        let in_before = before.map(fields).unwrap_or_default();
        let old_value = |name: &str| Some(&before?.items()[*in_before.get(name)?].value);

        // Each new field goes after the field of the file that Prowl would write before it.
        let mut additions: BTreeMap<Option<usize>, Vec<&Item>> = BTreeMap::new();
        let mut previous = None;
        for item in after.items() {
            let name = item.name().unwrap_or_default();
            let is_new = old_value(name).is_none_or(|old| old.hash != item.value.hash);
            let is_wanted = self.detail == Detail::Everything || self.detail == Detail::ChangesAndIds && name == "id";
            match in_file.get(name) {
                Some(&index) => previous = Some(index),
                None if is_new || is_wanted => additions.entry(previous).or_default().push(item),
                None => {}
            }
        }
        let add_after = |index: Option<usize>, merged: &mut Group| {
            for item in additions.get(&index).into_iter().flatten() {
                merged.items.push(self.new_item(item, lead_for_new_item(file), indents));
            }
        };

        add_after(None, merged);
        let mut left_behind = Trivia::new();
        for (index, item) in file.items().iter().enumerate() {
            let name = item.name().unwrap_or_default();
            let kept = match in_after.get(name).map(|&index| &after.items()[index]) {
                Some(new) => Some(self.field(item, old_value(name), new, indents)),
                None if item.key.is_some() && old_value(name).is_none() && self.detail != Detail::Everything => {
                    Some(item.clone())
                }
                None => None,
            };
            match kept {
                Some(mut kept) => {
                    kept.lead = joined(&std::mem::take(&mut left_behind), &kept.lead);
                    merged.items.push(kept);
                }
                None => left_behind = joined(&left_behind, &self.comments_left_by(item, old_value(name))),
            }
            add_after(Some(index), merged);
        }
        merged.tail = joined(&left_behind, &merged.tail);
    }

    fn field(&self, file: &Item, before: Option<&Value>, after: &Item, indents: Indents) -> Item {
        let indents = indents.of_items(&file.lead, &after.lead);
        let mut item = without_value(file);
        let old_id = before.and_then(node_id);
        let is_same_shape = file.value.without_some().bracket() == after.value.without_some().bracket();
        if old_id == node_id(&after.value) && (is_same_shape || before.is_some_and(|it| it.hash == after.value.hash)) {
            item.value = self.value(&file.value, before, &after.value, indents);
            return item;
        }
        // Another value has taken its index, such as a new root of a tree.
        let mut comments = Vec::new();
        if !old_id.is_some_and(|id| self.surviving.contains(id)) {
            self.find_comments(&file.value, before, &mut comments);
        }
        if let Some(node) = node_id(&after.value).and_then(|id| self.nodes.get(id)).filter(|it| it.item.key.is_none()) {
            comments.extend(outer_comments(node.item));
        }
        item.lead = joined(&on_lines_like(&file.lead, &comments), &item.lead);
        item.value = self.new_value(&after.value, indents);
        item
    }

    fn merge_list(&self, merged: &mut Group, file: &Value, before: Option<&Value>, after: &Value, indents: Indents) {
        let before = before.filter(|before| before.items().len() == file.items().len());
        let old_items = before.unwrap_or(file).items();
        let origins = match after.bracket() {
            Some('[') => pair_items(old_items, after.items()),
            _ => (0..after.items().len()).map(|index| (index < old_items.len()).then_some(index)).collect(),
        };
        let mut is_kept = vec![false; old_items.len()];
        for (new, origin) in after.items().iter().zip(origins) {
            // A node is found by its id, since it may have come from another list.
            let origin = origin.filter(|&old| node_id(&old_items[old].value) == node_id(&new.value));
            let own = origin.map(|old| (old, &file.items()[old])).filter(|(_, item)| item.key.is_none());
            merged.items.push(match own {
                Some((old, item)) => {
                    is_kept[old] = true;
                    self.field(item, before.map(|before| &before.items()[old].value), new, indents)
                }
                None => self.new_item(new, lead_for_new_item(file), indents),
            });
        }
        // The comments of a deleted item go to the end of the list, so that they do not seem to describe another item.
        let mut left_behind = Trivia::new();
        for (index, item) in file.items().iter().enumerate().filter(|(index, _)| !is_kept[*index]) {
            let old = before.map(|before| &before.items()[index].value);
            if !old.and_then(node_id).is_some_and(|id| self.surviving.contains(id)) {
                left_behind = joined(&left_behind, &self.comments_left_by(item, old));
            }
        }
        merged.tail = joined(&left_behind, &merged.tail);
    }

    /// An item as Prowl writes it. If it is a node that has moved here, it brings its comments along.
    fn new_item(&self, after: &Item, lead: Trivia, indents: Indents) -> Item {
        let indents = indents.of_items(&lead, &after.lead);
        let mut item = Item { lead, value: self.new_value(&after.value, indents), ..without_value(after) };
        let node = node_id(&after.value).and_then(|id| self.nodes.get(id));
        if let Some(node) = node.filter(|node| node.item.key.is_none() && after.key.is_none()) {
            let mut moved = without_value(node.item);
            moved.for_each_trivia(&mut |trivia| shift(trivia, node.indent, indents.file));
            if comments_in(&moved.lead).next().is_some() {
                item.lead = moved.lead;
            }
            item.before_comma = moved.before_comma;
            item.line_end = moved.line_end;
        }
        item
    }

    fn new_value(&self, after: &Value, indents: Indents) -> Value {
        if let Some(node) = node_id(after).and_then(|id| self.nodes.get(id)) {
            let own = node.item.value.without_some();
            let mut value = self.value(own, Some(node.before), after, Indents { file: node.indent, ..indents });
            value.for_each_trivia(&mut |trivia| shift(trivia, node.indent, indents.file));
            return value;
        }
        let group = after.group.as_ref().map(|group| {
            let shifted = |trivia: &Trivia| {
                let mut trivia = trivia.clone();
                shift(&mut trivia, indents.after, indents.file);
                trivia
            };
            let items = group.items.iter().map(|item| self.new_item(item, shifted(&item.lead), indents));
            Box::new(Group { items: items.collect(), tail: shifted(&group.tail), ..without_items(group) })
        });
        Value { head: after.head.clone(), group, hash: after.hash }
    }

    /// The comments of an item that is gone, laid out to stay where it was.
    fn comments_left_by(&self, item: &Item, before: Option<&Value>) -> Trivia {
        let rest = Item { lead: Trivia::new(), ..without_value(item) };
        let mut comments = outer_comments(&rest);
        if !before.and_then(node_id).is_some_and(|id| self.surviving.contains(id)) {
            self.find_comments(&item.value, before, &mut comments);
        }
        item.lead.trim_end().to_owned() + on_lines_like(&item.lead, &comments).as_str()
    }

    /// Collects the comments inside a value, except those of nodes that have moved out of it.
    fn find_comments(&self, file: &Value, before: Option<&Value>, comments: &mut Vec<String>) {
        let Some(group) = &file.group else { return };
        comments.extend(
            [&group.before_bracket, &group.line_end].into_iter().flat_map(|it| comments_in(it)).map(str::to_owned),
        );
        for (index, item) in group.items.iter().enumerate() {
            let old = match file.inside_some() {
                Some(_) => before,
                None => before.and_then(|before| counterpart(file, index, before.without_some())),
            };
            let has_moved =
                file.inside_some().is_none() && old.and_then(node_id).is_some_and(|id| self.surviving.contains(id));
            if !has_moved {
                comments.extend(outer_comments(item));
                self.find_comments(&item.value, old, comments);
            }
        }
        comments.extend(comments_in(&group.tail).map(str::to_owned));
    }
}

/// A group without its items.
fn without_items(group: &Group) -> Group {
    let Group { before_bracket, bracket, line_end, tail, .. } = group;
    Group {
        before_bracket: before_bracket.clone(),
        bracket: *bracket,
        line_end: line_end.clone(),
        items: Vec::new(),
        tail: tail.clone(),
    }
}

/// An item without its value.
fn without_value(item: &Item) -> Item {
    Item {
        lead: item.lead.clone(),
        key: item.key.clone(),
        value: Value::default(),
        before_comma: item.before_comma.clone(),
        has_comma: item.has_comma,
        line_end: item.line_end.clone(),
    }
}

/// The comments around an item's value.
fn outer_comments(item: &Item) -> Vec<String> {
    let mut comments = Vec::new();
    without_value(item).for_each_trivia(&mut |trivia| comments.extend(comments_in(trivia).map(str::to_owned)));
    comments
}

/// Comments, each on a line of its own with the indent of `lead`, if that starts a line.
fn on_lines_like(lead: &str, comments: &[String]) -> Trivia {
    let separator = indent_of(lead).map_or(" ".to_owned(), |indent| format!("\n{:indent$}", ""));
    comments.iter().fold(Trivia::new(), |text, comment| joined(&text, &format!("{separator}{comment}")))
}

/// Joins two pieces of trivia. It adds a line break if the first ends in a `//` comment.
fn joined(first: &str, second: &str) -> Trivia {
    let is_open = tokens(first).last().is_some_and(|(_, last)| last.starts_with("//"));
    format!("{first}{}{second}", if is_open && !second.starts_with('\n') { "\n" } else { "" })
}

/// The indent of the last line that some trivia starts.
fn indent_of(trivia: &str) -> Option<usize> {
    let spaces = tokens(trivia).filter(|(token, _)| *token == Token::Space);
    let line = spaces.filter_map(|(_, space)| space.rsplit_once('\n')).last()?.1;
    Some(line.chars().map(|space| if space == '\t' { INDENT } else { 1 }).sum())
}

/// A new item starts a line if the others do.
fn lead_for_new_item(file: &Value) -> Trivia {
    let tail_indent = file.group.as_ref().and_then(|group| indent_of(&group.tail));
    let indent = match file.items().last() {
        Some(last) => indent_of(&last.lead),
        None => tail_indent.map(|indent| indent + INDENT),
    };
    indent.map_or(" ".to_owned(), |indent| format!("\n{:indent$}", ""))
}

/// Changes the indent of each line that some trivia starts, as for a move from one depth to another.
fn shift(trivia: &mut Trivia, from: usize, to: usize) {
    if from == to || !trivia.contains('\n') {
        return;
    }
    let shifted = tokens(trivia).map(|(token, text)| match (token, text.rsplit_once('\n')) {
        (Token::Space, Some((lines, _))) => {
            let indent = (indent_of(text).unwrap_or(0) + to).saturating_sub(from);
            format!("{lines}\n{:indent$}", "")
        }
        _ => text.to_owned(),
    });
    *trivia = shifted.collect();
}

/// Fixes the commas and spaces between items after some were added, removed or moved.
fn tidy_separators(merged: &mut Group, file: &Group) {
    let ends_with_comma = file.items.last().map_or(file.tail.contains('\n'), |last| last.has_comma);
    let first_lead = file.items.first().map_or("", |first| &first.lead);
    let is_spaced = file.items.get(1).is_none_or(|second| !second.lead.is_empty());
    let count = merged.items.len();
    for (index, item) in merged.items.iter_mut().enumerate() {
        item.has_comma = index + 1 < count || ends_with_comma || !item.before_comma.is_empty();
        if index == 0 && item.lead == " " && first_lead != " " {
            item.lead.clear();
        } else if index > 0 && item.lead.is_empty() && is_spaced {
            item.lead.push(' ');
        }
    }
}
