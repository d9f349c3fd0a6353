//! Copies a subtree into its caller's program, with its mapped keys renamed. So mapping costs nothing at run time.

use std::collections::BTreeMap;

use super::Node;
use super::compile::{Facts, Flattener, Spot};
use crate::logic::{Arg, Compiler, Host, Key, Value, ValueType};

impl<H: Host> Flattener<'_, '_, H> {
    /// Returns the values to write on entry.
    pub fn add_subtree(&mut self, node: &Node, spot: Spot, compiler: &mut Compiler) -> (Vec<(Key, Value)>, Facts) {
        let none = BTreeMap::new();
        let mapping = if let Some(Arg::Map(mapping)) = node.call.args.get("keys") { mapping } else { &none };
        let path = node.call.args.get("tree").and_then(Arg::as_asset).unwrap_or_default();
        let Some((tree, found)) = self.sources.subtrees.and_then(|find| find(&path)) else {
            check_mapping(mapping, compiler);
            return (Vec::new(), Facts::UNKNOWN);
        };

        self.subtrees_so_far += 1;
        let (mut values, mut mapped) = (Vec::new(), BTreeMap::new());
        for (name, arg) in mapping {
            let outer = match arg {
                Arg::Literal(value) => {
                    // A key of this call's own, so that the subtree may write to it too.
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
        compiler.aliases.extend(mapped);
        let inside = Spot { tree, identity: crate::hash::of(&(spot.identity, node.id)), depth: spot.depth + 1, ..spot };
        let root = found.root.as_ref().filter(|root| !root.is_left_out());
        let facts = compiler.pinned(&[], |compiler| root.map(|root| self.add(root, inside, compiler)));

        for (name, (_, is_used)) in std::mem::take(&mut compiler.aliases) {
            if !mapping.contains_key(&name) {
                inherited.entry(name).and_modify(|alias| alias.1 |= is_used);
            } else if !is_used && !found.root.iter().flat_map(Node::descendants).any(|node| node.disabled) {
                compiler.error(format!("`{}` does not use the key `{name}`. Take it out of the mapping.", path.stem()));
            }
        }
        compiler.aliases = inherited;
        (values, facts.unwrap_or(Facts::UNKNOWN))
    }
}

fn check_mapping(mapping: &BTreeMap<String, Arg>, compiler: &mut Compiler) {
    for (name, arg) in mapping {
        compiler.write_key("Subtree", name, &ValueType::ALL);
        match arg {
            Arg::Key(outer) if outer.is_empty() => {
                compiler.error(format!("The subtree's key `{name}` is mapped to nothing. Pick a key or a value."))
            }
            Arg::Key(outer) => _ = compiler.read_key("Subtree", outer, &ValueType::ALL),
            Arg::Literal(value) => _ = compiler.value_for(name, value).map_err(|fault| compiler.error(fault)),
            _ => compiler.error(format!("The subtree's key `{name}` must be mapped to a key or a value.")),
        }
    }
}
