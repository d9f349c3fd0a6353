//! Trees as a file of format 4, with a model for each node that the library does not have.

use std::collections::{BTreeMap, BTreeSet};

use prowl_runtime::logic::{
    Arg, AssetPath, Call, Declaration, GAME_NAMESPACE, Param, ParamKind, Registry, Role, Value,
};
use prowl_runtime::project::{Assets, Finding};
use prowl_runtime::sim::Sim;
use prowl_runtime::tree::{Node, Tree};

use super::library::{self, CONDITIONS, CONDITIONS_KIND};
use super::names::{id_of, key_from_xml, key_to_xml, port_of, tree_id};
use super::remarks::{self, EXTRAS, Note};
use super::{BUILT_IN_PREFIX, GATE, model, ports};
use crate::text::{choices, unused_name};
use crate::xml::{self, Element};

/// The `<root>` of a file with these trees, of which the first is the main one, and what will not run there as here.
pub fn export(
    trees: &[(AssetPath, &Tree)],
    assets: &Assets,
    registry: &Registry<Sim>,
) -> Result<(Element, Vec<Finding>), ron::Error> {
    let (mut ids, mut taken) = (BTreeMap::new(), BTreeSet::new());
    for (path, _) in trees {
        let id = unused_name(&tree_id(path), |id| taken.contains(id));
        taken.insert(id.clone());
        ids.insert(path, id);
    }
    let lists = assets.paths().filter_map(|path| assets.kinds(path));
    let game = lists.flat_map(|list| &list.kinds).map(|kind| (kind.name.as_str(), kind)).collect();
    let (models, built_in, warnings, said, file) = Default::default();
    let mut writer = Writer { registry, game, ids: &ids, models, built_in, warnings, said, file };

    let (mut root, mut subtree_models) = (Element::new("root").with("BTCPP_format", 4), Vec::new());
    for (path, tree) in trees {
        writer.file = path.clone();
        root.add("main_tree_to_execute", &ids[path]);
        if tree.root.is_none() {
            writer.warn(format!("`{}` is empty. A program that runs the file must get it from another.", ids[path]));
            // BehaviorTree.CPP refuses a whole file for one empty tree.
            if *path != trees[0].0 && tree.ports.is_empty() {
                continue;
            }
        }
        let top = tree.root.as_ref().map(|node| writer.element(node)).transpose()?;
        root.children.push(Element::new("BehaviorTree").with("ID", &ids[path]).around(Vec::from_iter(top)));
        if !tree.ports.is_empty() {
            subtree_models.push(Element::new("SubTree").with("ID", &ids[path]).around(model::write_ports(&tree.ports)));
        }
    }
    if let Some((main, _)) = trees.first().filter(|_| !writer.built_in.is_empty()) {
        let ids = choices(writer.built_in.iter().map(String::as_str));
        let message = format!(
            "BehaviorTree.CPP has no twin of these nodes, so a program that runs the file must register them: {ids}."
        );
        writer.warnings.push(Finding::warning(main, message));
    }
    root.children
        .push(Element::new("TreeNodesModel").around(writer.models.into_values().chain(subtree_models).collect()));
    Ok((root, writer.warnings))
}

struct Writer<'a> {
    registry: &'a Registry<Sim>,
    /// The game's kinds as their lists have them, by name.
    game: BTreeMap<&'a str, &'a Declaration>,
    ids: &'a BTreeMap<&'a AssetPath, String>,
    /// By ID.
    models: BTreeMap<String, Element>,
    /// The IDs of the built-in kinds among those.
    built_in: Vec<String>,
    warnings: Vec<Finding>,
    said: BTreeSet<String>,
    /// Of the tree that is being written.
    file: AssetPath,
}

impl<'a> Writer<'a> {
    fn warn(&mut self, message: String) {
        if self.said.insert(message.clone()) {
            self.warnings.push(Finding::warning(&self.file, message));
        }
    }

    fn game_kind(&self, call: &Call) -> Option<&'a Declaration> {
        self.game.get(call.kind.strip_prefix(GAME_NAMESPACE)?).copied()
    }

    fn element(&mut self, node: &Node) -> Result<Element, ron::Error> {
        let conditions = self.conditions_in(node);
        let node = if conditions.is_empty() { node } else { &node.children[0] };
        let mut children = Vec::new();
        for child in &node.children {
            children.push(self.element(child)?);
        }
        let mut element = self.element_around(node, children)?;
        conditions.into_iter().for_each(|(attribute, code)| element.add(attribute, code));
        Ok(element)
    }

    /// The attributes that a node stands for, if it is nothing but the pre- and post-conditions of its child.
    fn conditions_in(&self, node: &Node) -> Vec<(&'static str, String)> {
        let is_holder = |node: &Node| self.game_kind(&node.call).is_some_and(|kind| id_of(kind) == CONDITIONS_KIND);
        let is_bare = node.note.is_empty() && fields_of(node) == Node::default();
        if !(is_holder(node)
            && is_bare
            && matches!(&node.children[..], [child] if !child.disabled && !is_holder(child)))
        {
            return Vec::new();
        }
        let given = CONDITIONS.iter().filter_map(|(attribute, param, _)| match node.call.args.get(*param)? {
            Arg::Literal(Value::Text(code)) if !code.trim().is_empty() => Some((*attribute, code.to_string())),
            _ => None,
        });
        Some(Vec::from_iter(given)).filter(|given| given.len() == node.call.args.len()).unwrap_or_default()
    }

    fn element_around(&mut self, node: &Node, mut children: Vec<Element>) -> Result<Element, ron::Error> {
        let (mut element, inexact) = self.call(&node.call, children.len());
        let mut extras = fields_of(node);
        let role = self.game_kind(&node.call).or(self.registry.declaration(&node.call.kind)).map(|kind| kind.role);
        if role == Some(Role::Condition) && !children.is_empty() {
            remarks::add_extras(&mut element, Node::new(inexact, Vec::new()))?;
            children.insert(0, std::mem::replace(&mut element, Element::new(GATE)));
            let description = "Runs its second child if its first, a condition, holds.";
            self.declare_built_in(GATE, &model::blank(GATE, Role::Composite, description));
        } else {
            extras.call = inexact;
        }
        let mut note = Note::parse(&node.note);
        if note.text == library::explanation(&element.tag) {
            note.text.clear();
        }
        note.add_to(&mut element);
        if node.disabled {
            element.add("_skipIf", true);
        }
        remarks::add_extras(&mut element, extras)?;
        Ok(element.around(children))
    }

    /// The element of a call, and the arguments that would not be read back from its ports as they are.
    fn call(&mut self, call: &Call, children: usize) -> (Element, Call) {
        if let Some(path) = call.args.get("tree").and_then(Arg::as_asset).filter(|_| call.kind == "Subtree") {
            return self.subtree_call(call, &path);
        }
        for path in call.references() {
            self.warn(format!("{path} is named by a node, but is not in the XML."));
        }
        if let Some(kind) = self.game_kind(call) {
            let id = &format!("{}{}", if library::clashes_with(id_of(kind), kind) { "Game_" } else { "" }, id_of(kind));
            if !library::has(id, kind) && !self.models.contains_key(id) {
                self.models.insert(id.clone(), model::write_for_game(id, kind));
            }
            return self.with_ports(tagged(id, kind.role), &kind.params, call);
        }
        let Some(kind) = self.registry.declaration(&call.kind) else {
            let id = call.kind.strip_prefix(GAME_NAMESPACE).unwrap_or(&call.kind);
            self.warn(format!("There is no kind of node named `{id}`, so it is written with no model."));
            let params = Vec::from_iter(call.args.keys().map(|name| Param::new(name, ParamKind::Value, None, "")));
            return self.with_ports(
                tagged(id, if children == 0 { Role::Task } else { Role::Composite }),
                &params,
                call,
            );
        };
        if let Some((id, ports)) = library::twin(kind, call, children) {
            library::difference(id, &[]).into_iter().for_each(|difference| self.warn(difference));
            let element = ports.into_iter().fold(Element::new(id), |element, (port, text)| element.with(port, text));
            return (element, Call::default());
        }
        let id = format!("{BUILT_IN_PREFIX}{}", kind.name);
        self.declare_built_in(&id, kind);
        self.with_ports(Element::new(&id), &kind.params, call)
    }

    fn declare_built_in(&mut self, id: &str, kind: &Declaration) {
        if !self.models.contains_key(id) {
            self.models.insert(id.to_owned(), model::write(id, kind));
            self.built_in.push(id.to_owned());
        }
    }

    fn with_ports(&mut self, mut element: Element, params: &[Param], call: &Call) -> (Element, Call) {
        let mut inexact = Call::default();
        for (name, arg) in &call.args {
            let (param, text) =
                (params.iter().find(|it| it.name == *name && xml::is_name(port_of(it))), ports::write(arg));
            match param {
                Some(param) => element.add(port_of(param), &text),
                None => self.warn(format!("`{name}` is no port, so it is kept in `{EXTRAS}`, which only Prowl reads.")),
            }
            if !param.is_some_and(|param| ports::are_alike(param, ports::read(param, &text).as_ref(), Some(arg))) {
                inexact.args.insert(name.clone(), arg.clone());
            }
        }
        (element, inexact)
    }

    fn subtree_call(&mut self, call: &Call, path: &AssetPath) -> (Element, Call) {
        let id = self.ids.get(path).cloned().unwrap_or_else(|| {
            self.warn(format!("The project has no tree {path}, so the XML calls it but does not define it."));
            tree_id(path)
        });
        let (mut element, mut inexact) = (Element::new("SubTree").with("ID", id), BTreeMap::new());
        let mapping = if let Some(Arg::Map(mapping)) = call.args.get("keys") { Some(mapping) } else { None };
        for (key, arg) in mapping.into_iter().flatten() {
            let (port, text) = (key_to_xml(key), ports::write(arg));
            let is_port = xml::is_name(&port) && !port.starts_with('_') && port != "name" && port != "ID";
            if is_port {
                element.add(&port, &text);
            } else {
                self.warn(format!(
                    "No port can map the key `{key}`, so that is kept in `{EXTRAS}`, which only Prowl reads."
                ));
            }
            if !(is_port && key_from_xml(&port) == *key && ports::untyped(&port, &text) == *arg) {
                inexact.insert(key.clone(), arg.clone());
            }
        }
        if call.args.get("private") != Some(&true.into()) {
            element.add("_autoremap", true);
        }
        (element, if inexact.is_empty() { Call::default() } else { Call::default().with("keys", Arg::Map(inexact)) })
    }
}

/// What a node holds beside its call, its note and its children.
fn fields_of(node: &Node) -> Node {
    let (Node { disabled, quiet, odds, .. }, considerations) = (node, node.considerations.clone());
    Node { disabled: *disabled, quiet: *quiet, odds: *odds, considerations, ..Node::default() }
}

/// In the compact syntax, unless the ID cannot be a tag.
fn tagged(id: &str, role: Role) -> Element {
    let is_tag = xml::is_name(id) && model::role_of(id).is_none() && !library::is_subtree_tag(id);
    if is_tag { Element::new(id) } else { Element::new(model::tag_of(role)).with("ID", id) }
}
