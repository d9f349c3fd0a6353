//! Writes Subtree nodes as `<SubTree>` elements that map and share the same keys.

use std::collections::BTreeMap;

use prowl_core::logic::{Arg, AssetPath, Call, Param, Value};

use super::usage::SubtreeCall;
use super::values::REMOVE_APOSTROPHE;
use super::writer::{Writer, Written};
use crate::names::{key_from_xml, key_to_xml, port_of};
use crate::xml::Element;
use crate::{hidden, model, ports, rules};

impl Writer<'_> {
    /// `renamed` is the same call as `original`, with the key names that the file uses.
    pub fn subtree_call(&mut self, original: &SubtreeCall, renamed: &SubtreeCall) -> Written {
        let path = &original.path;
        if !self.ids.is_defined(path) {
            self.warn(format!(
                "The project has no tree {path}, so BehaviorTree.CPP refuses the file unless another defines `{}`.",
                self.ids.of_tree(path)
            ));
        }
        let mut element = Element::new("SubTree").with("ID", self.ids.of_tree(path));
        let mut inexact = BTreeMap::new();
        for (key, arg) in renamed.mapping {
            let (port, text) = (key_to_xml(key), ports::write(arg));
            // Only in a disabled node can a mapped key have a name that is not valid as a port.
            let is_port = rules::is_port_name(&port);
            if is_port {
                element.add(&port, &text);
            }
            if !(is_port && key_from_xml(&port) == *key && ports::untyped(&port, &text) == *arg) {
                inexact.insert(key.clone(), arg.clone());
            }
        }
        if !original.is_private {
            element.add("_autoremap", true);
        }
        if !self.tree.is_hidden {
            self.adapt_mapping(&mut element, original);
        }
        let inexact =
            if inexact.is_empty() { Call::default() } else { Call::default().with("keys", Arg::Map(inexact)) };
        Written { element, inexact }
    }

    fn adapt_mapping(&mut self, element: &mut Element, call: &SubtreeCall) {
        let (caller, callee) = (self.usage.keys_of(&self.tree.path), self.usage.keys_of(&call.path));
        for (key, arg) in call.mapping {
            let port = self.port_for(key);
            let is_written = callee.written.contains(key);
            match arg {
                Arg::Key(outer) => {
                    let outer = self.keys.in_tree(caller, outer).unwrap_or(outer.clone());
                    self.map_to_key(element, &port, &outer, is_written);
                }
                Arg::Literal(value) => self.map_to_value(element, &port, value, is_written),
                _ => {}
            }
        }
        // Another call maps these global keys, so the subtree uses local names for them. This call must map them too.
        for key in callee.mapped_globals.intersection(&callee.used) {
            let is_shared = !call.is_private && caller.mapped_globals.contains(key);
            if !is_shared && !call.mapping.contains_key(key) {
                let (port, global) = (self.port_for(key), self.keys.in_file(key).unwrap_or(key.clone()));
                self.map_to_key(element, &port, &global, callee.written.contains(key));
            }
        }
    }

    fn port_for(&self, key: &str) -> String {
        key_to_xml(&self.keys.in_mapping(key).unwrap_or(key.to_owned()))
    }

    /// The library can read an `@` key through a mapping, but not write it. The main tree needs no `@`.
    fn map_to_key(&mut self, element: &mut Element, port: &str, outer: &str, is_written: bool) {
        let mut outer = key_to_xml(outer);
        if is_written && outer.starts_with('@') {
            if self.tree.path == *self.main {
                outer.remove(0);
            } else {
                self.warn(format!(
                    "`{}` writes `{port}`, which is mapped to `{outer}`. BehaviorTree.CPP loses a write through a \
                     mapping to an `@` key. Map it to a key without `@`.",
                    element.get("ID").unwrap_or_default()
                ));
            }
        }
        hidden::change(element, port, &format!("{{{outer}}}"));
    }

    /// The library sets a mapped value once, when it loads the file. Prowl sets it each time that the subtree starts.
    fn map_to_value(&mut self, element: &mut Element, port: &str, value: &Value, is_written: bool) {
        let text = ports::write(&value.clone().into());
        let problem = match value {
            Value::Text(_) if rules::is_read_as_key(&text) => "reads it as a key",
            Value::Text(_) if rules::is_mapped_as_number(&text) => "reads it as a number",
            _ if is_written => "sets it only once, and the subtree changes it",
            _ => return,
        };
        if !self.pass_through_key(element, port, value) {
            self.warn(format!("`{port}` is mapped to `{text}`, but BehaviorTree.CPP {problem}. {REMOVE_APOSTROPHE}"));
        }
    }

    /// Reserves a `name` for a Subtree node, and returns whether that was possible. The library builds a path from
    /// these names, and each path must be unique.
    pub fn claim_subtree_name(&mut self, name: &str) -> bool {
        if self.tree.is_hidden {
            return true;
        }
        if name.contains('/') || name.contains("::") {
            return false;
        }
        self.tree.subtree_names.insert(name.to_owned())
    }

    /// Whether an attribute maps a key that none of the subtree's nodes use, though its scripts may.
    pub fn is_unused_port(&self, call: &SubtreeCall, name: &str) -> bool {
        let mut keys = self.usage.keys_of(&call.path).used.iter().chain(call.mapping.keys());
        !call.is_private && rules::is_port_name(name) && keys.all(|key| self.port_for(key) != name)
    }

    /// The model of a tree's ports. They have no effect in Prowl, but the library rejects a call that omits a port, or
    /// maps the port's default. So the library sees only the ports that every call maps.
    pub fn subtree_model(&self, path: &AssetPath, params: &[Param]) -> Element {
        let write = |param: &Param| {
            let (port, key) = (port_of(param), key_from_xml(port_of(param)));
            let mut calls = self.usage.calls_of(path).iter().filter(|call| call.is_private);
            let is_always_mapped = self.port_for(&key) == port && calls.all(|call| call.mapping.contains_key(&key));
            let element = model::write_port(param, port);
            if is_always_mapped && rules::is_port_name(port) { element } else { hidden::hide(element) }
        };
        Element::new("SubTree").with("ID", self.ids.of_tree(path)).with_children(params.iter().map(write).collect())
    }
}
