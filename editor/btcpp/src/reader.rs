//! The elements of a tree as nodes. A Subtree node is left holding the ID of its tree, for [`link`](super::link).

use std::collections::{BTreeMap, BTreeSet};

use prowl_core::brains::tree::Node;
use prowl_core::logic::{Arg, Call, Declaration, Param, Registry, Role, StandIn};
use prowl_core::project::Finding;
use prowl_core::sim::Sim;

use super::catalog::Catalog;
use super::document::{TreeSource, Version};
use super::library::{self, CONDITIONS, CONDITIONS_KIND, Ports, SHARING};
use super::names::{displaced_key, key_from_xml, port_of};
use super::notes::{self, DESCRIPTION, EXTRAS, NOTE_PREFIX, Note};
use super::{BUILT_IN_PREFIX, GATE, model, ports};
use crate::xml::Element;

pub struct Reader<'a> {
    pub registry: &'a Registry<Sim>,
    pub catalog: &'a mut Catalog,
    /// The ports that the models give each subtree, by its ID.
    pub subtree_ports: &'a BTreeMap<String, Vec<Param>>,
    /// The trees that an element may call by having their ID as its tag.
    pub callable: BTreeSet<&'a str>,
    pub warnings: &'a mut Vec<Finding>,
    /// The warnings that are given once for the whole import.
    pub said: BTreeSet<String>,
    /// The node that is being read is disabled or under one that is, and so may be unfinished.
    pub is_disabled: bool,
}

/// The trees whose IDs can stand as tags. One that holds its own ID as a tag is named after a game's node.
pub fn callable_by_tag(trees: &[TreeSource]) -> BTreeSet<&str> {
    fn holds(element: &Element, tag: &str) -> bool {
        element.children.iter().any(|child| child.tag == tag || holds(child, tag))
    }
    let is_node = |id: &str| library::declaration(id).is_some() || id.starts_with(BUILT_IN_PREFIX);
    let free = trees.iter().filter(|tree| !is_node(&tree.id) && !holds(&tree.element, &tree.id));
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
        // On the node that the top element is, so that pre- and post-conditions stay attributes of that.
        let has_conditions = conditions_of(top).next().is_some();
        let noted = if has_conditions { &mut root.children[0] } else { &mut root };
        let mut note = Note::parse(&noted.note);
        note.describe(element);
        noted.note = note.to_string();
        Ok(Some(root))
    }

    fn say_once(&mut self, at: &Element, message: String) {
        if self.said.insert(message.clone()) {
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
        let node = self.node_around(element, version, children);
        self.is_disabled = is_under_disabled;
        node
    }

    /// Apart from [`node`](Self::node), so that deep trees need little stack.
    fn node_around(&mut self, element: &Element, version: Version, children: Vec<Node>) -> Result<Node, Finding> {
        let extras = notes::extras_of(element).unwrap_or_else(|why| {
            self.warnings.push(element.warning(format!("`{EXTRAS}` cannot be read, and is left out. {why}")));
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
        note.describe(element);
        for (name, value) in &element.attributes {
            match name.as_str() {
                "ID" if value == id => {}
                EXTRAS | DESCRIPTION => {}
                name if library::is_condition(name) || (is_subtree && SHARING.contains(&name)) => {}
                // The last two are what a logged tree has beside its names.
                "name" | "_uid" | "_fullpath" => note.keep(name, value),
                name if name.starts_with(NOTE_PREFIX) => note.keep(&name[NOTE_PREFIX.len()..], value),
                name if name == "ID" || name.starts_with('_') => self.keep_stray(element, (name, value), &mut note),
                name => ports.push((name, value.as_str())),
            }
        }

        let mut node = Node::new(Call::default(), children);
        (node.disabled, node.quiet, node.odds) = (extras.disabled, extras.quiet, extras.odds);
        node.considerations = extras.considerations;
        if is_subtree {
            require_children(element, id, Role::Task, &node, self.is_disabled)?;
            node.call = self.subtree_call(element, (id, version), &ports, &mut note);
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
        self.warn_of_displaced_keys(element, &node.call);
        self.with_conditions(node, element)
    }

    fn subtree_call(
        &mut self,
        element: &Element,
        (id, version): (&str, Version),
        ports: &Ports,
        note: &mut Note,
    ) -> Call {
        let is_shared = SHARING.iter().any(|name| element.get(name).and_then(ports::flag) == Some(true));
        let is_old = version != Version::Four && element.tag != "SubTreePlus";
        let mut mapping = BTreeMap::new();
        for &(port, text) in ports.iter().filter(|(_, text)| !(is_old && text.trim().is_empty())) {
            // Format 3 maps nothing for a subtree that shares. Under its own name, an export would make it count.
            if is_old && is_shared {
                self.keep_stray(element, (&format!("_ignored_{port}"), text), note);
                continue;
            }
            if is_old && version == Version::TakenAsThree && ports::pointer(port, text).is_none() {
                self.say_once(element, format!(
                    "The file names no format, so it is read as 3, where `{port}=\"{text}\"` maps a key. If that is a value, add BTCPP_format=\"4\" to <root>."
                ));
            }
            let key = ports::key(port, text).filter(|_| is_old);
            mapping.insert(key_from_xml(port), key.unwrap_or_else(|| ports::untyped(port, text)));
        }
        for param in self.subtree_ports.get(id).into_iter().flatten().filter(|_| !is_shared) {
            if let Some(default) = &param.default {
                let port = port_of(param);
                mapping.entry(key_from_xml(port)).or_insert_with(|| ports::untyped(port, &ports::write(default)));
            }
        }
        let mut call = Call::new("Subtree").with("tree", id);
        call.args.extend((!mapping.is_empty()).then(|| ("keys".to_owned(), Arg::Map(mapping))));
        if is_shared { call } else { call.with("private", true) }
    }

    fn built_in_call(&mut self, element: &Element, kind: &Declaration, ports: &Ports, note: &mut Note) -> Call {
        let mut call = Call::new(&kind.name);
        for &(port, text) in ports {
            match kind.params.iter().find(|param| port_of(param) == port) {
                Some(param) => call.args.extend(ports::read(param, text).map(|arg| (param.name.clone(), arg))),
                None => self.keep_stray(element, (port, text), note),
            }
        }
        call
    }

    fn keep_stray(&mut self, element: &Element, (port, text): (&str, &str), note: &mut Note) {
        note.keep(port, text);
        let message = format!("`{port}` has no effect on this <{}>, and is kept in the node's note.", element.tag);
        self.warnings.extend((!text.is_empty()).then(|| element.warning(message)));
    }

    fn fill_from_library_or_game(
        &mut self,
        node: &mut Node,
        element: &Element,
        id: &str,
        mut ports: Vec<(&str, &str)>,
        note: &mut Note,
    ) -> Result<(), Finding> {
        let in_library = library::declaration(library::modern_id(id)).filter(|_| !self.catalog.has_model(id));
        let (as_written, id) = (id, if in_library.is_some() { library::modern_id(id) } else { id });
        if in_library.is_some() && id == "Parallel" {
            library::modernize_parallel(&mut ports);
        }
        if let Some(kind) = &in_library
            && let Some(call) = library::built_in(id, &ports, node.children.len())
        {
            require_children(element, id, kind.role, node, self.is_disabled)?;
            let strays = ports.iter().filter(|(port, _)| !kind.params.iter().any(|param| port_of(param) == *port));
            strays.for_each(|&stray| self.keep_stray(element, stray, note));
            library::difference(id, &ports).into_iter().for_each(|difference| self.say_once(element, difference));
            node.call = call;
            if note.text.is_empty() {
                note.text = library::explanation(id).to_owned();
            }
            if id == "Delay" {
                let wait = std::mem::replace(&mut node.call, Call::new("Sequence"));
                node.children.insert(0, Node::new(wait, Vec::new()));
            }
            return Ok(());
        }

        let stated = model::role_of(&element.tag);
        let (call, kind) = self.catalog.call(element, (id, stated), &ports, node.children.len())?;
        require_children(element, id, kind.role, node, self.is_disabled)?;
        let stand_in = if node.children.is_empty() { "succeeds" } else { "runs its children in order" };
        let stand_in = if kind.stand_in == StandIn::Succeed { stand_in } else { "runs" };
        let until = format!("Its stand-in {stand_in} until the game registers `{}`.", kind.name);
        node.call = call;
        match in_library {
            None => self.say_once(element, format!("`{id}` is one of the game's own nodes. {until}")),
            Some(_) if library::runs_script(id) => {
                self.warnings.push(element.warning(format!("The script of this `{id}` is kept, but not run. {until}")))
            }
            Some(kind)
                if library::has_twin_at_times(id)
                    && id != "Parallel"
                    && ports.iter().all(|(port, _)| *port != port_of(&kind.params[0])) =>
            {
                self.warnings
                    .push(element.warning(format!("This `{id}` lacks its `{}`. {until}", port_of(&kind.params[0]))))
            }
            Some(_) => {
                let given = ports.iter().filter(|_| library::has_twin_at_times(id));
                let given = String::from_iter(given.map(|(port, text)| format!(" {port}=\"{text}\"")));
                self.say_once(element, format!("No built-in node means the same as `{as_written}{given}`. {until}"))
            }
        }
        Ok(())
    }

    fn warn_of_displaced_keys(&mut self, element: &Element, call: &Call) {
        for key in super::link::keys_in(call) {
            if let Some(built_in) = displaced_key(key) {
                self.say_once(element, format!(
                    "The key `{built_in}` is named `{key}` here, for Prowl writes a `{built_in}` of its own. Write `@{built_in}` to mean that one."
                ));
            }
        }
    }

    fn with_conditions(&mut self, node: Node, element: &Element) -> Result<Node, Finding> {
        let conditions = Vec::from_iter(conditions_of(element));
        if conditions.is_empty() {
            return Ok(node);
        }
        let names = Vec::from_iter(conditions.iter().map(|(attribute, ..)| format!("`{attribute}`"))).join(", ");
        let message = if self.said.insert(CONDITIONS_KIND.to_owned()) {
            format!(
                "What is in {names} is kept on a node around this one, but not run until the game registers `{CONDITIONS_KIND}`."
            )
        } else {
            format!("What is in {names} is not run either.")
        };
        self.warnings.push(element.warning(message));
        let (call, _) = self.catalog.call(element, (CONDITIONS_KIND, None), &[], 1)?;
        let call = conditions.into_iter().fold(call, |call, (_, param, code)| call.with(param, code));
        Ok(Node::new(call, vec![node]))
    }
}

/// Each pre- or post-condition as its attribute, its parameter and its script.
fn conditions_of(element: &Element) -> impl Iterator<Item = (&'static str, &'static str, &str)> {
    let given =
        CONDITIONS.into_iter().filter_map(|(attribute, param, _)| Some((attribute, param, element.get(attribute)?)));
    given.filter(|(_, _, code)| !code.trim().is_empty())
}

fn require_children(element: &Element, id: &str, role: Role, node: &Node, is_disabled: bool) -> Result<(), Finding> {
    let (count, most) = (node.children.iter().filter(|child| !child.is_left_out()).count(), model::most_children(role));
    match most {
        _ if is_disabled => Ok(()),
        0 if count > 0 => Err(element.error(format!("`{id}` takes no children, but has {count}."))),
        1 if count > 1 => {
            Err(element.error(format!("`{id}` takes one child, but has {count}. Put them in a <Sequence>.")))
        }
        1 if node.children.is_empty() => Err(element.error(format!("`{id}` needs a child. Put a node inside it."))),
        _ => Ok(()),
    }
}

/// Puts back the arguments that a port's text could not tell exactly, unless that port has been edited since.
fn restore_args(call: &mut Call, exact: Call) {
    fn restore(args: &mut BTreeMap<String, Arg>, name: String, exact: Arg) {
        match (args.get_mut(&name), exact) {
            (Some(Arg::Map(mapping)), Arg::Map(exact)) => {
                exact.into_iter().for_each(|(name, arg)| restore(mapping, name, arg))
            }
            (Some(read), exact) if !ports::could_be_read_from(read, &exact) => {}
            (_, exact) => _ = args.insert(name, exact),
        }
    }
    exact.args.into_iter().for_each(|(name, arg)| restore(&mut call.args, name, arg));
}
