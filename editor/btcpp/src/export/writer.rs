//! Writes nodes as XML elements, with a model for each node that the library does not have.

use std::collections::{BTreeMap, BTreeSet};

use prowl_core::brains::tree::{Node, Tree};
use prowl_core::logic::{Arg, AssetPath, Call, Declaration, GAME_NAMESPACE, Param, ParamKind, Role, Value};
use prowl_core::project::Finding;

use super::differences;
use super::ids::Ids;
use super::keys::KeyNames;
use super::kinds::Kinds;
use super::usage::{SubtreeCall, Usage};
use crate::library::{self, CONDITIONS, CONDITIONS_KIND};
use crate::names::{exported_ports, id_of, port_of};
use crate::notes::{self, Note};
use crate::renames::rename_keys;
use crate::xml::{self, Element};
use crate::{BUILT_IN_PREFIX, GATE, hidden, model, rules};

pub struct Writer<'a> {
    pub main: &'a AssetPath,
    pub kinds: &'a Kinds<'a>,
    pub usage: &'a Usage<'a>,
    pub ids: &'a Ids,
    pub keys: &'a KeyNames,
    /// By ID.
    pub models: BTreeMap<String, Element>,
    /// The IDs of the built-in nodes that the C++ program must register.
    pub to_register: BTreeSet<String>,
    /// The C++ type of the first number or Bool port that reads each key.
    pub key_types: BTreeMap<String, String>,
    pub warnings: Vec<Finding>,
    reported: BTreeSet<String>,
    pub tree: CurrentTree,
}

/// The writer's state for the tree that it is writing.
#[derive(Default)]
pub struct CurrentTree {
    pub path: AssetPath,
    /// The current node is hidden from the library, so it needs no workarounds and no warnings.
    pub is_hidden: bool,
    /// The `name`s that its Subtree nodes have so far.
    pub subtree_names: BTreeSet<String>,
    /// How many keys have been generated to pass values.
    pub value_keys: usize,
}

/// A call as XML.
pub struct Written {
    pub element: Element,
    /// The arguments that an import could not restore exactly from the ports' text.
    pub inexact: Call,
}

impl<'a> Writer<'a> {
    pub fn new(
        main: &'a AssetPath,
        kinds: &'a Kinds<'a>,
        usage: &'a Usage<'a>,
        ids: &'a Ids,
        keys: &'a KeyNames,
    ) -> Self {
        Self {
            main,
            kinds,
            usage,
            ids,
            keys,
            models: BTreeMap::new(),
            to_register: BTreeSet::new(),
            key_types: BTreeMap::new(),
            warnings: Vec::new(),
            reported: BTreeSet::new(),
            tree: CurrentTree::default(),
        }
    }

    /// Adds a warning, unless it is a duplicate or the current node is hidden.
    pub fn warn(&mut self, message: String) {
        if self.tree.is_hidden {
            return;
        }
        if self.reported.insert(message.clone()) {
            self.warnings.push(Finding::warning(&self.tree.path, message));
        }
    }

    /// A `<BehaviorTree>`.
    pub fn tree(&mut self, path: &AssetPath, tree: &Tree) -> Result<Element, ron::Error> {
        self.tree = CurrentTree { path: path.clone(), ..CurrentTree::default() };
        let id = self.ids.of_tree(path);
        // The library refuses a tree with no node. In Prowl such a tree fails.
        let top = match &tree.root {
            Some(root) if root.is_left_out() => hidden::stand_in("AlwaysFailure", Some(self.hidden_node(root)?)),
            Some(root) => self.node(root)?,
            None => {
                self.warn(format!("`{id}` is empty, so it is written as a tree that always fails."));
                hidden::stand_in("AlwaysFailure", None)
            }
        };
        if depth(&top) > rules::MAX_DEPTH {
            self.warn(format!(
                "`{id}` is nested deeper than {} in XML, so BehaviorTree.CPP refuses it. Move a branch to a subtree.",
                rules::MAX_DEPTH
            ));
        }
        Ok(Element::new("BehaviorTree").with("ID", id).with_children(vec![top]))
    }

    fn hidden_node(&mut self, node: &Node) -> Result<Element, ron::Error> {
        let was_hidden = std::mem::replace(&mut self.tree.is_hidden, true);
        let element = self.node(node);
        self.tree.is_hidden = was_hidden;
        element
    }

    fn node(&mut self, node: &Node) -> Result<Element, ron::Error> {
        let conditions = self.conditions_in(node);
        let node = if conditions.is_empty() { node } else { &node.children[0] };
        let mut children = Vec::new();
        for child in &node.children {
            // A skipped node still counts as a child, so `_skipIf` would not do.
            if !self.tree.is_hidden && child.is_left_out() {
                children.push(hidden::hide(self.hidden_node(child)?));
            } else {
                children.push(self.node(child)?);
            }
        }
        let element = match self.constant_result(node) {
            Some(tag) => hidden::stand_in(tag, Some(self.hidden_node(node)?)),
            None => self.node_with_children(node, children)?,
        };
        Ok(self.with_conditions(element, &conditions))
    }

    /// The library leaf that has the same result as an empty built-in composite. The library rejects an empty control
    /// node.
    fn constant_result(&self, node: &Node) -> Option<&'static str> {
        let kind = self.kinds.registry.declaration(&node.call.kind)?;
        if self.tree.is_hidden
            || !node.children.is_empty()
            || kind.role != Role::Composite
            || self.kinds.of_game(&node.call).is_some()
            || library::from_built_in(kind, &node.call, 0).is_some_and(|(id, _)| id != "Parallel")
        {
            return None;
        }
        let needs_all = kind.arg(&node.call, "needs") == Some(&Arg::Choice("All".to_owned()));
        Some(if needs_all || kind.name == "Sequence" { "AlwaysSuccess" } else { "AlwaysFailure" })
    }

    /// If a node only holds its child's pre- and post-conditions, returns them as attributes. Otherwise the list is
    /// empty.
    fn conditions_in(&self, node: &Node) -> Vec<(&'static str, String)> {
        let holds_conditions =
            |node: &Node| self.kinds.of_game(&node.call).is_some_and(|kind| id_of(kind) == CONDITIONS_KIND);
        let is_bare = node.note.is_empty() && extra_fields(node) == Node::default();
        if !(holds_conditions(node)
            && is_bare
            && matches!(&node.children[..], [child] if !child.disabled && !holds_conditions(child)))
        {
            return Vec::new();
        }
        let given = CONDITIONS.iter().filter_map(|condition| match node.call.args.get(condition.param)? {
            Arg::Literal(Value::Text(code)) if !code.trim().is_empty() => Some((condition.attribute, code.to_string())),
            _ => None,
        });
        let given = Vec::from_iter(given);
        if given.len() == node.call.args.len() { given } else { Vec::new() }
    }

    fn with_conditions(&mut self, mut element: Element, conditions: &[(&str, String)]) -> Element {
        if conditions.is_empty() {
            return element;
        }
        self.warn(differences::of_scripts(CONDITIONS_KIND));
        // The export's own scripts must run after these, and may be in the same attributes.
        if element.attributes.iter().any(|(name, _)| library::is_condition(name)) {
            element = hidden::wrap(element);
        }
        conditions.iter().for_each(|(attribute, code)| element.add(attribute, code));
        element
    }

    /// Separate from [`node`](Self::node) to keep the recursive stack frame small.
    fn node_with_children(&mut self, node: &Node, mut children: Vec<Element>) -> Result<Element, ron::Error> {
        let kind = self.kinds.of(&node.call);
        for difference in differences::of_node(node, kind, &self.tree.path, self.main, self.usage) {
            self.warn(difference);
        }
        let Written { mut element, inexact } = self.call(&node.call, children.len());
        let mut extras = extra_fields(node);
        if kind.is_some_and(|kind| kind.role == Role::Condition) && !children.is_empty() {
            notes::add_extras(&mut element, Node::new(inexact, Vec::new()))?;
            children.insert(0, std::mem::replace(&mut element, Element::new(GATE)));
            let description = "Runs its second child if its first, a condition, holds. If the condition's \
                               `aborts` is Own or Both, it halts that child as soon as the condition fails.";
            self.declare_built_in(GATE, &model::new_kind(GATE, Role::Composite, description));
        } else {
            extras.call = inexact;
        }
        let mut note = Note::parse(&node.note);
        if note.text == library::default_note(&element.tag) {
            note.text.clear();
        }
        note.add_to(&mut element, |name, value| self.is_harmless(&node.call, name, value));
        notes::add_extras(&mut element, extras)?;
        if element.tag == "ReactiveSequence" && !self.tree.is_hidden {
            children = fit_for_reactive_sequence(children);
        }
        Ok(element.with_children(children))
    }

    /// Whether the library accepts an attribute from a node's note, with no effect on how the node runs.
    fn is_harmless(&mut self, call: &Call, name: &str, value: &str) -> bool {
        match SubtreeCall::of(call) {
            _ if name.starts_with('_') => !notes::has_meaning(name),
            _ if name == "name" && value.contains('\u{7f}') => false,
            Some(_) if name == "name" => self.claim_subtree_name(value),
            Some(call) => self.is_unused_port(&call, name),
            None => name == "name",
        }
    }

    fn call(&mut self, original: &Call, children: usize) -> Written {
        let (keys, tree_keys) = (self.keys, self.usage.keys_of(&self.tree.path));
        let mut call = original.clone();
        rename_keys(&mut call, |key| keys.in_tree(tree_keys, key), |key| keys.in_mapping(key));
        if let Some((original, renamed)) = SubtreeCall::of(original).zip(SubtreeCall::of(&call)) {
            return self.subtree_call(&original, &renamed);
        }
        for path in call.references() {
            self.warn(format!("A node refers to {path}, which is not exported."));
        }
        if let Some(kind) = self.kinds.of_game(&call) {
            let id = self.declare_for_game(kind);
            return self.with_ports(element_for(id, kind.role), &kind.params, &call);
        }
        let Some(kind) = self.kinds.registry.declaration(&call.kind) else {
            let id = call.kind.strip_prefix(GAME_NAMESPACE).unwrap_or(&call.kind);
            self.warn(format!("There is no node kind named `{id}`, so it is written with no model."));
            let params = Vec::from_iter(call.args.keys().map(|name| Param::new(name, ParamKind::Value, None, "")));
            let role = if children == 0 { Role::Task } else { Role::Composite };
            return self.with_ports(element_for(id, role), &params, &call);
        };
        if let Some((id, ports)) = library::from_built_in(kind, &call, children) {
            if let Some(difference) = library::difference(id, &[]) {
                self.warn(difference);
            }
            if matches!(id, "Sleep" | "Timeout") {
                self.warn(differences::TIMER_WARNING.to_owned());
            }
            let mut element = Element::new(id);
            for (port, text) in ports {
                element.add(port, text);
            }
            self.adapt_blackboard_node(&mut element, original);
            return Written { element, inexact: Call::default() };
        }
        if let Some(written) = self.set_value_with_inexact_text(&call, original) {
            return written;
        }
        let id = format!("{BUILT_IN_PREFIX}{}", kind.name);
        self.declare_built_in(&id, kind);
        self.with_ports(Element::new(&id), &kind.params, &call)
    }

    fn declare_built_in(&mut self, id: &str, kind: &Declaration) {
        self.models.entry(id.to_owned()).or_insert_with(|| model::write(id, kind));
        if !self.tree.is_hidden {
            self.to_register.insert(id.to_owned());
        }
    }

    /// Returns the kind's ID.
    fn declare_for_game(&mut self, kind: &Declaration) -> &'a str {
        let id = self.ids.of_kind(kind);
        if library::is_library_node(id, kind) {
            self.warn(differences::of_library_node(id));
            return id;
        }
        self.models.entry(id.to_owned()).or_insert_with(|| model::write_for_game(id, kind));
        for (param, port) in kind.params.iter().zip(exported_ports(&kind.params)) {
            if port != port_of(param) {
                self.warn(format!(
                    "`{id}` cannot have the port `{}` in BehaviorTree.CPP, so your C++ program must provide it as `{port}`.",
                    port_of(param)
                ));
            }
        }
        id
    }
}

/// A copy of a node without its call, note and children.
fn extra_fields(node: &Node) -> Node {
    let considerations = node.considerations.clone();
    Node { disabled: node.disabled, quiet: node.quiet, odds: node.odds, considerations, ..Node::default() }
}

/// An element in the compact syntax `<Id/>`, or in the explicit syntax `<Action ID="…"/>` if the ID is not a valid tag.
fn element_for(id: &str, role: Role) -> Element {
    let is_reserved = model::role_of(id).is_some() || library::is_subtree_tag(id) || id == "BehaviorTree";
    if xml::is_name(id) && rules::is_model_name(id) && !is_reserved {
        Element::new(id)
    } else {
        Element::new(model::tag_of(role)).with("ID", id)
    }
}

/// The library rejects the explicit syntax, and a second `AsyncSequence`, directly under a `ReactiveSequence`.
fn fit_for_reactive_sequence(children: Vec<Element>) -> Vec<Element> {
    let mut has_async = false;
    let fit = |child: Element| {
        if hidden::is_hidden(&child) {
            return child;
        }
        let is_async = child.tag == "AsyncSequence";
        let is_second_async = is_async && has_async;
        has_async |= is_async;
        if is_second_async || model::role_of(&child.tag).is_some() { hidden::wrap(child) } else { child }
    };
    children.into_iter().map(fit).collect()
}

/// The nesting depth, without hidden elements.
fn depth(element: &Element) -> usize {
    1 + element.children.iter().filter(|child| !hidden::is_hidden(child)).map(depth).max().unwrap_or(0)
}
