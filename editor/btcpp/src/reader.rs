//! Converts a tree's XML elements to nodes. A Subtree node contains_tag its tree's ID until [`link`](super::link) resolves it.

use std::collections::{BTreeMap, BTreeSet};

use prowl_core::brains::tree::Node;
use prowl_core::logic::{Arg, Call, Declaration, Param, Registry, Role, StandIn};
use prowl_core::project::Finding;
use prowl_core::sim::Sim;

use super::catalog::Catalog;
use super::document::{TreeSource, Version};
use super::library::{self, CONDITIONS, CONDITIONS_KIND, Ports, PrePostCondition, SHARING};
use super::names::{clashing_built_in, key_from_xml, port_of};
use super::notes::{self, DESCRIPTION, EXTRAS, NOTE_PREFIX, Note};
use super::{BUILT_IN_PREFIX, GATE, model, ports};
use crate::xml::Element;

pub struct Reader<'a> {
    pub registry: &'a Registry<Sim>,
    pub catalog: &'a mut Catalog,
    /// The ports in each subtree's model, by the subtree's ID.
    pub subtree_ports: &'a BTreeMap<String, Vec<Param>>,
    /// The IDs of the trees that can be called with the compact syntax, `<Id/>`.
    pub callable: BTreeSet<&'a str>,
    pub warnings: &'a mut Vec<Finding>,
    /// The warnings so far that must appear only once in an import.
    pub reported: BTreeSet<String>,
    /// The current node or one of its ancestors is disabled, so the node may be incomplete.
    pub is_disabled: bool,
}

/// The IDs of the trees that can be called as `<Id/>`. If a tree contains its own ID as a tag, that tag is a game's
/// node with the same name.
pub fn trees_callable_by_tag(trees: &[TreeSource]) -> BTreeSet<&str> {
    fn contains_tag(element: &Element, tag: &str) -> bool {
        element.children.iter().any(|child| child.tag == tag || contains_tag(child, tag))
    }
    let is_node = |id: &str| library::declaration(id).is_some() || id.starts_with(BUILT_IN_PREFIX);
    let free = trees.iter().filter(|tree| !is_node(&tree.id) && !contains_tag(&tree.element, &tree.id));
    free.map(|tree| tree.id.as_str()).collect()
}

impl Reader<'_> {
    /// The top node of a tree, unless it is empty.
    pub fn root(&mut self, TreeSource { id, element, version, .. }: &TreeSource) -> Result<Option<Node>, Finding> {
        let top = match &element.children[..] {
            [] => return Ok(None),
            [top] => top,
            [_, second, ..] => {
                return Err(second.error(format!("`{id}` has more than one top node. Put them in a <Sequence>.")));
            }
        };
        let mut root = self.node(top, *version)?;
        // Put the tree's comments under any decorator for pre- and post-conditions. An export can turn that decorator
        // back into attributes only if it has no note.
        let has_conditions = conditions_of(top).next().is_some();
        let described = if has_conditions { &mut root.children[0] } else { &mut root };
        let mut note = Note::parse(&described.note);
        note.prepend_description(element);
        described.note = note.to_string();
        Ok(Some(root))
    }

    fn warn_once(&mut self, at: &Element, message: String) {
        if self.reported.insert(message.clone()) {
            self.warnings.push(at.warning(message));
        }
    }

    fn node(&mut self, element: &Element, version: Version) -> Result<Node, Finding> {
        let is_under_disabled = self.is_disabled;
        self.is_disabled |= notes::is_disabled(element);
        let mut children = Vec::new();
        for child in &element.children {
            children.push(self.node(child, version)?);
        }
        let node = self.node_with_children(element, version, children);
        self.is_disabled = is_under_disabled;
        node
    }

    /// Separate from [`node`](Self::node) to keep the recursive stack frame small.
    fn node_with_children(
        &mut self,
        element: &Element,
        version: Version,
        children: Vec<Node>,
    ) -> Result<Node, Finding> {
        let extras = notes::extras_of(element).unwrap_or_else(|reason| {
            self.warnings.push(element.warning(format!("`{EXTRAS}` cannot be read, and is ignored. {reason}")));
            Node::default()
        });
        let is_explicit = model::role_of(&element.tag).is_some() || library::is_subtree_tag(&element.tag);
        let id = match element.get("ID").filter(|id| !id.is_empty()) {
            Some(id) if is_explicit => id,
            None if is_explicit => return Err(element.error(format!("This <{}> has no `ID`.", element.tag))),
            _ => &element.tag,
        };
        let is_subtree = library::is_subtree_tag(&element.tag)
            || (!is_explicit && children.is_empty() && self.callable.contains(id) && !self.catalog.has_model(id));

        let (mut note, mut ports) = (Note::default(), Vec::new());
        note.prepend_description(element);
        for (name, value) in &element.attributes {
            match name.as_str() {
                "ID" if value == id => {}
                EXTRAS | DESCRIPTION => {}
                name if library::is_condition(name) || (is_subtree && SHARING.contains(&name)) => {}
                // The library adds `_uid` and `_fullpath` when it logs a tree.
                "name" | "_uid" | "_fullpath" => note.keep(name, value),
                name if name.starts_with(NOTE_PREFIX) => note.keep(&name[NOTE_PREFIX.len()..], value),
                name if name == "ID" || name.starts_with('_') => {
                    self.keep_unused_attribute(element, name, value, &mut note)
                }
                name => ports.push((name, value.as_str())),
            }
        }

        let mut node = Node::new(Call::default(), children);
        node.disabled = extras.disabled;
        node.quiet = extras.quiet;
        node.odds = extras.odds;
        node.considerations = extras.considerations;
        if is_subtree {
            check_child_count(element, id, Role::Task, &node, self.is_disabled)?;
            node.call = self.subtree_call(element, id, version, &ports, &mut note);
        } else if id == GATE && node.children.first().is_some_and(|test| test.children.is_empty()) {
            let test = node.children.remove(0);
            node.call = test.call;
            note.text = Vec::from_iter([note.text, test.note].into_iter().filter(|it| !it.is_empty())).join("\n");
        } else if let Some(kind) = id.strip_prefix(BUILT_IN_PREFIX).and_then(|name| self.registry.declaration(name)) {
            node.call = self.built_in_call(element, kind, &ports, &mut note);
        } else {
            self.fill_from_library_or_game(&mut node, element, id, ports, &mut note)?;
        }
        restore_args(&mut node.call, extras.call);
        node.note = note.to_string();
        self.warn_about_renamed_keys(element, &node.call);
        self.with_conditions(node, element)
    }

    fn subtree_call(&mut self, element: &Element, id: &str, version: Version, ports: &Ports, note: &mut Note) -> Call {
        let is_shared = SHARING.iter().any(|name| element.get(name).and_then(ports::flag) == Some(true));
        let is_format_3 = version != Version::Four && element.tag != "SubTreePlus";
        let mut mapping = BTreeMap::new();
        for &(port, text) in ports.iter().filter(|(_, text)| !(is_format_3 && text.trim().is_empty())) {
            // Format 3 ignores the mappings of a sharing subtree. The prefix keeps them ignored after an export.
            if is_format_3 && is_shared {
                self.keep_unused_attribute(element, &format!("_ignored_{port}"), text, note);
                continue;
            }
            if is_format_3 && version == Version::AssumedThree && ports::key_reference(port, text).is_none() {
                self.warn_once(element, format!(
                    "The file declares no format, so it is read as format 3, where `{port}=\"{text}\"` maps a key. If that is a value, add BTCPP_format=\"4\" to <root>."
                ));
            }
            let key = if is_format_3 { ports::key(port, text) } else { None };
            mapping.insert(key_from_xml(port), key.unwrap_or_else(|| ports::untyped(port, text)));
        }
        if !is_shared && let Some(params) = self.subtree_ports.get(id) {
            for param in params {
                if let Some(default) = &param.default {
                    let port = port_of(param);
                    mapping.entry(key_from_xml(port)).or_insert_with(|| ports::untyped(port, &ports::write(default)));
                }
            }
        }
        let mut call = Call::new("Subtree").with("tree", id);
        if !mapping.is_empty() {
            call.args.insert("keys".to_owned(), Arg::Map(mapping));
        }
        if is_shared { call } else { call.with("private", true) }
    }

    fn built_in_call(&mut self, element: &Element, kind: &Declaration, ports: &Ports, note: &mut Note) -> Call {
        let mut call = Call::new(&kind.name);
        for &(port, text) in ports {
            match kind.params.iter().find(|param| port_of(param) == port) {
                Some(param) => call.args.extend(ports::read(param, text).map(|arg| (param.name.clone(), arg))),
                None => self.keep_unused_attribute(element, port, text, note),
            }
        }
        call
    }

    fn keep_unused_attribute(&mut self, element: &Element, port: &str, text: &str, note: &mut Note) {
        if text.is_empty() {
            return;
        }
        note.keep(port, text);
        let message = format!("`{port}` has no effect on this <{}>, and is kept in the node's note.", element.tag);
        self.warnings.push(element.warning(message));
    }

    fn fill_from_library_or_game(
        &mut self,
        node: &mut Node,
        element: &Element,
        id: &str,
        mut ports: Vec<(&str, &str)>,
        note: &mut Note,
    ) -> Result<(), Finding> {
        let as_written = id;
        let in_library = if self.catalog.has_model(id) { None } else { library::declaration(library::format_4_id(id)) };
        let id = if in_library.is_some() { library::format_4_id(id) } else { id };
        if in_library.is_some() && id == "Parallel" {
            library::modernize_parallel(&mut ports);
        }
        if let Some(kind) = &in_library
            && let Some(call) = library::to_built_in(id, &ports, node.children.len())
        {
            check_child_count(element, id, kind.role, node, self.is_disabled)?;
            for &(port, text) in &ports {
                if !kind.params.iter().any(|param| port_of(param) == port) {
                    self.keep_unused_attribute(element, port, text, note);
                }
            }
            if let Some(difference) = library::difference(id, &ports) {
                self.warn_once(element, difference);
            }
            node.call = call;
            if note.text.is_empty() {
                note.text = library::default_note(id).to_owned();
            }
            if id == "Delay" {
                let wait = std::mem::replace(&mut node.call, Call::new("Sequence"));
                node.children.insert(0, Node::new(wait, Vec::new()));
            }
            return Ok(());
        }

        let stated_role = model::role_of(&element.tag);
        let (call, kind) = self.catalog.call(element, id, stated_role, &ports, node.children.len())?;
        check_child_count(element, id, kind.role, node, self.is_disabled)?;
        let stand_in = if kind.stand_in != StandIn::Succeed {
            "runs"
        } else if node.children.is_empty() {
            "succeeds"
        } else {
            "runs its children in order"
        };
        let until = format!("Its stand-in {stand_in} until the game registers `{}`.", kind.name);
        node.call = call;
        match in_library {
            None => self.warn_once(element, format!("`{id}` is one of the game's own nodes. {until}")),
            Some(_) if library::runs_script(id) => {
                self.warnings.push(element.warning(format!("The script of this `{id}` is kept, but not run. {until}")))
            }
            Some(kind)
                if library::equivalent_depends_on_ports(id)
                    && id != "Parallel"
                    && ports.iter().all(|(port, _)| *port != port_of(&kind.params[0])) =>
            {
                self.warnings
                    .push(element.warning(format!("This `{id}` has no `{}`. {until}", port_of(&kind.params[0]))))
            }
            Some(_) => {
                let given = if library::equivalent_depends_on_ports(id) {
                    String::from_iter(ports.iter().map(|(port, text)| format!(" {port}=\"{text}\"")))
                } else {
                    String::new()
                };
                self.warn_once(element, format!("No built-in node is equivalent to `{as_written}{given}`. {until}"))
            }
        }
        Ok(())
    }

    fn warn_about_renamed_keys(&mut self, element: &Element, call: &Call) {
        for key in super::link::keys_in(call) {
            if let Some(built_in) = clashing_built_in(key) {
                self.warn_once(element, format!(
                    "The key `{built_in}` is renamed to `{key}`, because Prowl has a built-in key with that name. To use the built-in key, write `@{built_in}`."
                ));
            }
        }
    }

    fn with_conditions(&mut self, node: Node, element: &Element) -> Result<Node, Finding> {
        let conditions = Vec::from_iter(conditions_of(element));
        if conditions.is_empty() {
            return Ok(node);
        }
        let names =
            Vec::from_iter(conditions.iter().map(|(condition, _)| format!("`{}`", condition.attribute))).join(", ");
        let message = if self.reported.insert(CONDITIONS_KIND.to_owned()) {
            format!(
                "The scripts in {names} are kept in a decorator above this node. They do not run until the game registers `{CONDITIONS_KIND}`."
            )
        } else {
            format!("The scripts in {names} do not run either.")
        };
        self.warnings.push(element.warning(message));
        let (mut call, _) = self.catalog.call(element, CONDITIONS_KIND, None, &[], 1)?;
        for (condition, code) in conditions {
            call = call.with(condition.param, code);
        }
        Ok(Node::new(call, vec![node]))
    }
}

/// The pre- and post-conditions that an element has, each with its script.
fn conditions_of(element: &Element) -> impl Iterator<Item = (&'static PrePostCondition, &str)> {
    let given = CONDITIONS.iter().filter_map(|condition| Some((condition, element.get(condition.attribute)?)));
    given.filter(|(_, code)| !code.trim().is_empty())
}

fn check_child_count(element: &Element, id: &str, role: Role, node: &Node, is_disabled: bool) -> Result<(), Finding> {
    if is_disabled {
        return Ok(());
    }
    let count = node.children.iter().filter(|child| !child.is_left_out()).count();
    match model::max_children(role) {
        0 if count > 0 => Err(element.error(format!("`{id}` takes no children, but has {count}."))),
        1 if count > 1 => {
            Err(element.error(format!("`{id}` takes one child, but has {count}. Put them in a <Sequence>.")))
        }
        1 if node.children.is_empty() => Err(element.error(format!("`{id}` needs a child. Put a node inside it."))),
        _ => Ok(()),
    }
}

/// Restores the arguments that a port's text could not express exactly, unless the port has been edited since.
fn restore_args(call: &mut Call, exact: Call) {
    fn restore(args: &mut BTreeMap<String, Arg>, name: String, exact: Arg) {
        match (args.get_mut(&name), exact) {
            (Some(Arg::Map(mapping)), Arg::Map(exact)) => {
                exact.into_iter().for_each(|(name, arg)| restore(mapping, name, arg))
            }
            (Some(read), exact) if !ports::could_be_read_from(read, &exact) => {}
            (_, exact) => {
                args.insert(name, exact);
            }
        }
    }
    exact.args.into_iter().for_each(|(name, arg)| restore(&mut call.args, name, arg));
}
