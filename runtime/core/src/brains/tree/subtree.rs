//! Copies a subtree into its caller's program, with its mapped keys renamed. So the mapping costs nothing at run time.

use std::collections::BTreeMap;

use super::compile::{Ancestry, ChildSummary, TreeCompiler};
use super::{Node, Tree};
use crate::logic::{Arg, Call, Compiler, FindingCode, Host, Key, KeyDeclaration, ParamKind, Value, ValueType};

impl<H: Host> TreeCompiler<'_, '_, H> {
    /// Returns the values to write on entry.
    pub fn add_subtree(
        &mut self,
        node: &Node,
        ancestry: Ancestry,
        compiler: &mut Compiler,
    ) -> (Vec<(Key, Value)>, ChildSummary) {
        let none = BTreeMap::new();
        let mapping = if let Some(Arg::Map(mapping)) = node.call.args.get("keys") { mapping } else { &none };
        let path = node.call.args.get("tree").and_then(Arg::as_asset).unwrap_or_default();
        let Some((tree, found)) = self.options.find_subtree.and_then(|find| find(&path)) else {
            check_mapping(mapping, compiler);
            return (Vec::new(), ChildSummary::UNKNOWN);
        };

        self.subtrees_so_far += 1;
        let mut values = Vec::new();
        let mut mapped = BTreeMap::new();
        for (name, arg) in mapping {
            let outer = match arg {
                Arg::Literal(value) => {
                    // A literal gets a key that only this call has, so that the subtree can write to it too.
                    let own = format!("{name} (in {}, call {})", path.name(), self.subtrees_so_far);
                    let value = compiler.value_for(name, value).unwrap_or_else(|_| value.clone());
                    compiler.declare(&own, value.value_type());
                    values.push((compiler.names.key(&own), value));
                    own
                }
                Arg::Key(outer) => compiler.true_name(outer),
                _ => continue,
            };
            mapped.insert(name.clone(), (outer, false));
        }
        let mut inherited = compiler.aliases.clone();
        let is_private = node.call.args.get("private") == Some(&true.into());
        if is_private {
            compiler.aliases.clear();
        }
        compiler.aliases.extend(mapped);
        let private_call = if is_private { Some(self.subtrees_so_far) } else { ancestry.private_call };
        if let Some(call) = private_call {
            self.make_keys_private(found, call, compiler);
        }
        let identity = prowl_base::hash::of(&(ancestry.identity, node.id));
        let inside = Ancestry { tree, identity, depth: ancestry.depth + 1, private_call, ..ancestry };
        let root = found.root.as_ref().filter(|root| !root.is_left_out());
        let summary = compiler.pinned(&[], |compiler| root.map(|root| self.add(root, inside, compiler)));

        // A private call's mapping is its interface, so a key that the subtree does not use yet is not an error.
        let used_inside = if is_private { BTreeMap::new() } else { std::mem::take(&mut compiler.aliases) };
        for (name, (_, is_used)) in used_inside {
            if !mapping.contains_key(&name) {
                inherited.entry(name).and_modify(|alias| alias.1 |= is_used);
            } else if !is_used && !found.nodes().any(|node| node.disabled) {
                compiler.error(
                    FindingCode::InvalidKeyMapping,
                    format!("`{}` does not use the key `{name}`. Take it out of the mapping.", path.stem()),
                );
            }
        }
        compiler.aliases = inherited;
        (values, summary.unwrap_or(ChildSummary::UNKNOWN))
    }

    /// Gives each key of a tree that is not mapped a name that only this call has.
    fn make_keys_private(&self, tree: &Tree, call: usize, compiler: &mut Compiler) {
        let built_in: Vec<String> =
            KeyDeclaration::built_in().chain(KeyDeclaration::of_senses()).map(|key| key.name).collect();
        let calls = tree.nodes().flat_map(|node| node.considerations.iter().map(|it| &it.input).chain([&node.call]));
        for name in calls.flat_map(|call| self.own_keys_in(call)) {
            if name.starts_with('@') || built_in.iter().any(|key| key == name) || compiler.aliases.contains_key(name) {
                continue;
            }
            let own = format!("{name} (private to call {call})");
            if let Some(value_type) = compiler.type_of(name) {
                compiler.declare(&own, value_type);
            }
            compiler.aliases.insert(name.to_owned(), (own, false));
        }
    }

    /// The keys of the agent's own blackboard that a call refers to, including the defaults of its parameters.
    fn own_keys_in<'c>(&'c self, call: &'c Call) -> Vec<&'c str> {
        let Some(declaration) = self.options.registry.declaration(&call.kind) else { return Vec::new() };
        let tests_another_entity = call.kind == "Condition" && call.args.contains_key("of");
        let mut keys = Vec::new();
        for param in declaration.params.iter().filter(|param| !(tests_another_entity && param.name == "key")) {
            match declaration.arg(call, &param.name) {
                Some(Arg::Key(name)) => keys.push(name.as_str()),
                Some(Arg::Map(mapping)) => keys.extend(
                    mapping
                        .values()
                        .filter_map(|arg| if let Arg::Key(name) = arg { Some(name.as_str()) } else { None }),
                ),
                Some(Arg::Literal(Value::Text(text))) if param.kind == ParamKind::Template => {
                    keys.extend(text.split('{').skip(1).filter_map(|open| Some(open.split_once('}')?.0.trim())))
                }
                _ => {}
            }
        }
        keys
    }
}

fn check_mapping(mapping: &BTreeMap<String, Arg>, compiler: &mut Compiler) {
    for (name, arg) in mapping {
        compiler.write_key("Subtree", name, &ValueType::ALL);
        match arg {
            Arg::Key(outer) if outer.is_empty() => compiler.error(
                FindingCode::InvalidKeyMapping,
                format!("The subtree's key `{name}` is mapped to nothing. Pick a key or a value."),
            ),
            Arg::Key(outer) => {
                compiler.read_key("Subtree", outer, &ValueType::ALL);
            }
            Arg::Literal(value) => {
                if let Err(message) = compiler.value_for(name, value) {
                    compiler.error(FindingCode::WrongType, message);
                }
            }
            _ => compiler.error(
                FindingCode::InvalidKeyMapping,
                format!("The subtree's key `{name}` must be mapped to a key or a value."),
            ),
        }
    }
}
