//! Writes arguments as ports. Where the library would misread a port's text, a script passes the value through a key.

use prowl_core::logic::{Arg, Call, Param, ParamKind, Value};

use super::keys::set_by_script;
use super::writer::{Writer, Written};
use crate::names::{exported_ports, key_to_xml, rename_in_template};
use crate::notes::EXTRAS;
use crate::xml::Element;
use crate::{hidden, model, ports, rules};

/// The pre-condition that holds assignments. The library runs it each time that the node starts.
const ASSIGNMENTS: &str = "_failureIf";

impl Writer<'_> {
    /// Adds a port to an element for each argument of a call. The call's keys must already have their names in the
    /// file.
    pub fn with_ports(&mut self, mut element: Element, params: &[Param], call: &Call) -> Written {
        let mut inexact = Call::default();
        let port_names = exported_ports(params);
        for (name, arg) in &call.args {
            let Some((param, port)) = params.iter().zip(&port_names).find(|(param, _)| param.name == *name) else {
                self.warn(format!("`{name}` is not a port, so it is kept in `{EXTRAS}`, which only Prowl reads."));
                inexact.args.insert(name.clone(), arg.clone());
                continue;
            };
            let text = ports::write(arg);
            element.add(port, &text);
            if !ports::are_equivalent(param, ports::read(param, &text).as_ref(), Some(arg)) {
                inexact.args.insert(name.clone(), arg.clone());
            }
        }
        if !self.tree.is_hidden {
            for (param, port) in params.iter().zip(&port_names) {
                self.adapt_port(&mut element, port, param, call.args.get(&param.name));
            }
        }
        Written { element, inexact }
    }

    fn adapt_port(&mut self, element: &mut Element, port: &str, param: &Param, given: Option<&Arg>) {
        let tree_keys = self.usage.keys_of(&self.tree.path);
        match given.or(param.default.as_ref()) {
            Some(Arg::Key(key)) => {
                // The model's default has the key's old name.
                if given.is_none()
                    && let Some(new) = self.keys.in_tree(tree_keys, key)
                {
                    hidden::change(element, port, &ports::write(&Arg::Key(new)));
                }
                self.check_type(key, model::cpp_type(param));
            }
            Some(Arg::Literal(Value::Text(original))) => {
                let mut text = original.to_string();
                if param.kind == ParamKind::Template {
                    let in_file = |key: &str| key_to_xml(&self.keys.in_tree(tree_keys, key).unwrap_or(key.to_owned()));
                    text = rename_in_template(original, in_file);
                }
                if rules::is_read_as_key(&text) {
                    if !self.pass_through_key(element, port, &text.as_str().into()) {
                        self.warn(format!("BehaviorTree.CPP reads the text `{text}` as a key. {REMOVE_APOSTROPHE}"));
                    }
                } else if text != **original {
                    hidden::change(element, port, &text);
                }
            }
            Some(Arg::Literal(Value::Int(count)))
                if model::cpp_type(param) == "int" && i32::try_from(*count).is_err() =>
            {
                self.warn(format!("{count} is too large for the `int` port `{port}`, so BehaviorTree.CPP refuses it."));
            }
            _ => {}
        }
    }

    /// Prowl can read an Int as a Float, but a blackboard entry in the library has only one type.
    fn check_type(&mut self, key: &str, cpp_type: &str) {
        if !matches!(cpp_type, "bool" | "int" | "double") {
            return;
        }
        let first = self.key_types.entry(key.to_owned()).or_insert_with(|| cpp_type.to_owned()).clone();
        if first != cpp_type {
            self.warn(format!(
                "Ports of type `{first}` and `{cpp_type}` both read the key `{key}`. BehaviorTree.CPP refuses that \
                 on one blackboard. Use two keys."
            ));
        }
    }

    /// Binds a port to a generated key, which a script sets to `value` each time that the node starts. Returns false if
    /// a script cannot contain the value.
    pub fn pass_through_key(&mut self, element: &mut Element, port: &str, value: &Value) -> bool {
        let Some(literal) = rules::script_literal(value) else { return false };
        // The `_` keeps the key out of the blackboards of other trees.
        let key = loop {
            self.tree.value_keys += 1;
            let key = format!("_value_{}", self.tree.value_keys);
            if !self.keys.is_taken(&key) {
                break key;
            }
        };
        let script = format!("{key} := {literal}; {}", element.get(ASSIGNMENTS).unwrap_or("false"));
        hidden::change(element, port, &format!("{{{key}}}"));
        hidden::change(element, ASSIGNMENTS, &script);
        true
    }

    /// Writes a Set Value node whose text an import would misread, such as `42` or `{x}`. `None` for any other call.
    pub fn set_value_with_inexact_text(&mut self, call: &Call, original: &Call) -> Option<Written> {
        let ("SetValue", Some(Arg::Key(key)), Some(value @ Arg::Literal(Value::Text(text))), 2) =
            (call.kind.as_str(), call.args.get("key"), call.args.get("value"), call.args.len())
        else {
            return None;
        };
        let output_key = key_to_xml(key);
        if ports::key("output_key", &output_key).as_ref() != call.args.get("key") {
            return None;
        }
        let mut element = Element::new("SetBlackboard").with("output_key", output_key).with("value", text);
        self.adapt_blackboard_node(&mut element, original);
        Some(Written { element, inexact: Call::default().with("value", value.clone()) })
    }

    /// Makes a `SetBlackboard` or `UnsetBlackboard` element behave like the Prowl node `original`.
    pub fn adapt_blackboard_node(&mut self, element: &mut Element, original: &Call) {
        if self.tree.is_hidden {
            return;
        }
        // `UnsetBlackboard` looks only in its own tree's blackboard, and treats `@` as part of the name.
        if element.tag == "UnsetBlackboard"
            && self.tree.path == *self.main
            && let Some(bare) = element.get("key").and_then(|key| key.strip_prefix('@')).map(str::to_owned)
        {
            hidden::change(element, "key", &bare);
        }
        let Some((key, value)) = set_by_script(original, self.usage) else { return };
        let Some(literal) = rules::script_literal(value) else {
            let text = ports::write(&value.clone().into());
            self.warn(format!("`SetBlackboard` cannot set the key `{key}` to `{text}`. {REMOVE_APOSTROPHE}"));
            return;
        };
        // The node succeeds without being ticked.
        let script = format!("{} := {literal}; true", element.get("output_key").unwrap_or(key));
        hidden::change(element, "_successIf", &script);
        if element.get("value").is_some_and(rules::is_read_as_key) {
            hidden::change(element, "value", "");
        }
    }
}

/// The advice for text that needs a script but contains an apostrophe.
pub const REMOVE_APOSTROPHE: &str = "Remove the apostrophe, so that a script can set the text.";
