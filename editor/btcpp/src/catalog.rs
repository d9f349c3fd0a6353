//! The game's node kinds during an import: those in the project, and those that the file declares or uses.

use std::collections::{BTreeMap, BTreeSet};

use prowl_base::text::unused_name;
use prowl_core::brains::tree::Node;
use prowl_core::logic::{
    Arg, AssetKind, AssetPath, Call, Declaration, GAME_NAMESPACE, KeyDeclaration, Param, ParamKind, Role, ValueType,
};
use prowl_core::project::{Asset, Assets, Finding};

use super::library::{self, CONDITIONS_KIND, Ports};
use super::model::{self, Direction, allow_same_children, max_children};
use super::names::{exported_ports, id_of, identifier, port_of};
use super::{BUILT_IN_PREFIX, FOLDER, GROUP, ports};
use crate::xml::Element;

/// A kind that the project already has.
#[derive(Clone)]
struct ExistingKind {
    path: AssetPath,
    declaration: Declaration,
}

struct Kind {
    declaration: Declaration,
    /// The kind as it was in the project before the import.
    before: Option<ExistingKind>,
    /// No model or tag gives its role, so the role is inferred from its number of children.
    is_guessed: bool,
}

pub struct Catalog {
    /// The kinds that the file's models declare, by ID.
    models: BTreeMap<String, Declaration>,
    /// The project's kinds, by ID.
    existing: BTreeMap<String, Vec<ExistingKind>>,
    /// The result of the import, by ID.
    kinds: BTreeMap<String, Kind>,
    taken_names: BTreeSet<String>,
}

impl Catalog {
    /// Declares a kind for each model, except the models of library nodes and built-in nodes.
    pub fn new(assets: &Assets, models: BTreeMap<String, Declaration>, is_built_in: impl Fn(&str) -> bool) -> Self {
        let mut catalog =
            Self { models, existing: BTreeMap::new(), kinds: BTreeMap::new(), taken_names: BTreeSet::new() };
        catalog.models.retain(|id, kind| !library::is_library_node(library::format_4_id(id), kind));
        catalog.models.retain(|id, _| !id.strip_prefix(BUILT_IN_PREFIX).is_some_and(&is_built_in));
        for (path, list) in assets.paths().filter_map(|path| Some((path, assets.kinds(path)?))) {
            for kind in &list.kinds {
                catalog.taken_names.insert(kind.name.clone());
                if kind.role != Role::Input {
                    let existing = ExistingKind { path: path.clone(), declaration: kind.clone() };
                    catalog.existing.entry(id_of(kind).to_owned()).or_default().push(existing);
                }
            }
        }
        for id in Vec::from_iter(catalog.models.keys().cloned()) {
            catalog.kind(&id, None, 0);
        }
        catalog
    }

    /// How many kinds the file declares or uses.
    pub fn count(&self) -> usize {
        self.kinds.len()
    }

    /// Whether the file has a model of its own for this ID.
    pub fn has_model(&self, id: &str) -> bool {
        self.models.contains_key(id)
    }

    fn kind(&mut self, id: &str, stated_role: Option<Role>, children: usize) -> &mut Kind {
        let Self { models, existing, kinds, taken_names } = self;
        kinds.entry(id.to_owned()).or_insert_with(|| {
            let mut known = models.get(id).cloned().or_else(|| library::declaration(id));
            if known.is_none() && id == CONDITIONS_KIND {
                known = Some(library::conditions_declaration());
            }
            let is_guessed = known.is_none() && stated_role.is_none();
            let guess = match children {
                0 => Role::Task,
                1 => Role::Decorator,
                _ => Role::Composite,
            };
            let mut wanted = known.unwrap_or_else(|| model::new_kind(id, stated_role.unwrap_or(guess), ""));

            // A declaration from the `_prowl` attribute has its original ID, even if the export renamed it.
            let id = &id_of(&wanted).to_owned();
            // A kind that was first imported with one child may turn out to be a composite.
            let is_compatible = |own: &Declaration| match (own.role, wanted.role) {
                (Role::Composite, Role::Decorator) => true,
                (Role::Decorator, Role::Composite) => own.group == GROUP,
                (own, wanted) => allow_same_children(own, wanted),
            };
            let before =
                existing.get(id).and_then(|kinds| kinds.iter().find(|kind| is_compatible(&kind.declaration))).cloned();
            let declaration = match &before {
                Some(existing) => merge(existing.declaration.clone(), wanted),
                None => {
                    wanted.name = identifier(&wanted.name, |name| taken_names.contains(name));
                    wanted.xml_name = if wanted.name == *id { String::new() } else { id.to_owned() };
                    taken_names.insert(wanted.name.clone());
                    wanted
                }
            };
            Kind { is_guessed: is_guessed && declaration.group == GROUP, declaration, before }
        })
    }

    /// Builds a call of the game's kind with this ID. Ports that the kind does not have yet are added to it.
    pub fn call(
        &mut self,
        at: &Element,
        id: &str,
        stated_role: Option<Role>,
        ports: &Ports,
        children: usize,
    ) -> Result<(Call, &Declaration), Finding> {
        // An export may have renamed a port. Such a file always has a model for the kind.
        let is_exported = self.has_model(id);
        let Kind { declaration, is_guessed, .. } = self.kind(id, stated_role, children);
        let has_wrong_child_count =
            children > max_children(declaration.role) || (children == 0 && declaration.role == Role::Decorator);
        if *is_guessed && has_wrong_child_count {
            declaration.role = Role::Composite;
        }
        let mut call = Call::new(&format!("{GAME_NAMESPACE}{}", declaration.name));
        for (port, text) in ports {
            let place = declaration.params.iter().position(|param| port_of(param) == *port);
            let renamed = || exported_ports(&declaration.params).iter().position(|name| name == port);
            let param = match place.or_else(|| if is_exported { renamed() } else { None }) {
                Some(place) => &declaration.params[place],
                None => {
                    model::check_port_limit(&declaration.params, at)?;
                    &*model::add_port(&mut declaration.params, port, Direction::In, "")
                }
            };
            call.args.extend(ports::read(param, text).map(|arg| (param.name.clone(), arg)));
        }
        // Default keys are written out, so that the linker sees them as keys of this tree.
        if declaration.group == GROUP {
            for param in &declaration.params {
                if let Some(key @ Arg::Key(_)) = &param.default {
                    call.args.entry(param.name.clone()).or_insert_with(|| key.clone());
                }
            }
        }
        Ok((call, declaration))
    }

    /// Writes the kinds to their `.kinds.ron` assets. `assets` must already contain the imported trees.
    pub fn finish(mut self, assets: &mut Assets, warnings: &mut Vec<Finding>) {
        self.widen_types(assets);
        let default_path = path_for_new_kinds(assets);
        let mut lists = BTreeMap::new();
        let mut changed: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for Kind { mut declaration, before, .. } in self.kinds.into_values() {
            if declaration.summary.is_empty() && before.is_none() {
                declaration.summary = model::summary_with_xml_id(&declaration);
            }
            let path = before.as_ref().map_or(&default_path, |existing| &existing.path);
            let list = lists.entry(path.clone()).or_insert_with(|| assets.kinds(path).cloned().unwrap_or_default());
            match &before {
                None => list.kinds.push(declaration),
                Some(ExistingKind { declaration: old, .. }) if *old == declaration => {}
                Some(ExistingKind { declaration: old, .. }) => {
                    changed.entry(path.clone()).or_default().push(format!("`{}`", old.name));
                    for kind in list.kinds.iter_mut().filter(|kind| *kind == old) {
                        *kind = declaration.clone();
                    }
                }
            }
        }
        for (path, names) in changed {
            let message = format!(
                "These node kinds were updated to match the ports and children in the file: {}.",
                names.join(", ")
            );
            warnings.push(Finding::warning(&path, message));
        }
        lists.into_iter().for_each(|(path, list)| assets.insert(path, Asset::Kinds(list)));
    }

    /// The library converts a value when a port is read, but Prowl does not. So if a parameter is given a value outside
    /// its type, such as -1 for a count, it is changed to accept any value.
    fn widen_types(&mut self, assets: &Assets) {
        let calls = || {
            let roots = assets.paths().filter_map(|path| assets.tree(path)?.root.as_ref());
            roots.flat_map(Node::descendants).map(|node| &node.call)
        };
        let held = key_types(assets, calls());
        let widen = |param: &mut Param, arg: Option<&Arg>| {
            let Some(arg) = arg.or(param.default.as_ref()) else { return };
            let is_other_type = |key: &String| {
                ports::accepted_type(&param.kind)
                    .zip(held.get(key))
                    .is_some_and(|(taken, held)| held.iter().any(|holds| *holds != taken))
            };
            if !model::accepts(param, arg) || matches!(arg, Arg::Key(key) if is_other_type(key)) {
                param.kind = ParamKind::Value;
            }
        };
        let imported = self.kinds.values_mut().map(|kind| &mut kind.declaration).filter(|kind| kind.group == GROUP);
        let mut by_name: BTreeMap<_, _> = imported.map(|kind| (kind.name.clone(), &mut kind.params)).collect();
        by_name.values_mut().flat_map(|params| params.iter_mut()).for_each(|param| widen(param, None));
        for call in calls() {
            if let Some(params) = call.kind.strip_prefix(GAME_NAMESPACE).and_then(|name| by_name.get_mut(name)) {
                params.iter_mut().for_each(|param| widen(param, call.args.get(&param.name)));
            }
        }
    }
}

/// Adds the file's declaration to a kind that the project has. It replaces only what an earlier import had to guess.
fn merge(mut own: Declaration, wanted: Declaration) -> Declaration {
    let is_imported = own.group == GROUP;
    if is_imported && matches!(wanted.role, Role::Condition | Role::Composite) {
        own.role = wanted.role;
    }
    if is_imported && own.description.is_empty() {
        own.description = wanted.description;
    }
    for mut param in wanted.params {
        let place = own.params.iter().position(|known| port_of(known) == port_of(&param));
        let place = place.unwrap_or_else(|| {
            model::add_port(&mut own.params, port_of(&param), Direction::In, "");
            own.params.len() - 1
        });
        let known = &mut own.params[place];
        let is_undescribed = known.xml_type.is_empty() && known.description.is_empty() && known.default.is_none();
        if known.kind == ParamKind::Value && is_undescribed {
            param.name = known.name.clone();
            param.xml_name = known.xml_name.clone();
            param.optional = known.optional;
            *known = param;
        }
    }
    own
}

/// The known types of each key, from key declarations, Set Value nodes and subtree mappings.
fn key_types<'a>(assets: &Assets, calls: impl Iterator<Item = &'a Call>) -> BTreeMap<String, Vec<ValueType>> {
    let declared = assets.settings().keys.clone().into_iter().chain(KeyDeclaration::built_in());
    let mut pending = Vec::from_iter(declared.map(|key| (key.name, key.holds)));
    let mut aliases: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for call in calls {
        let set = match (call.kind.as_str(), call.args.get("key")) {
            ("SetValue", Some(Arg::Key(key))) => call.args.get("value").map(|value| (key, value)),
            _ => None,
        };
        let mapped = if let Some(Arg::Map(mapping)) = call.args.get("keys") { Some(mapping) } else { None };
        for (key, arg) in mapped.into_iter().flatten().chain(set) {
            match arg {
                Arg::Literal(value) => pending.push((key.clone(), value.value_type())),
                Arg::Key(other) => {
                    aliases.entry(key).or_default().push(other);
                    aliases.entry(other).or_default().push(key);
                }
                _ => {}
            }
        }
    }
    let mut held: BTreeMap<String, Vec<ValueType>> = BTreeMap::new();
    while let Some((key, holds)) = pending.pop() {
        let others = aliases.get(key.as_str()).into_iter().flatten();
        let known = held.entry(key).or_default();
        if !known.contains(&holds) {
            known.push(holds);
            pending.extend(others.map(|other| (other.to_string(), holds)));
        }
    }
    held
}

/// The asset that new kinds are added to. It avoids a file that is unreadable, or whose name differs only in letter
/// case.
fn path_for_new_kinds(assets: &Assets) -> AssetPath {
    let path = |name: &str| AssetPath::new(&format!("{FOLDER}/{name}{}", AssetKind::Kinds.suffix()));
    let is_blocked = |wanted: AssetPath| {
        assets.kinds(&wanted).is_none() && assets.paths().any(|it| it.as_str().eq_ignore_ascii_case(wanted.as_str()))
    };
    path(&unused_name("nodes", |name| is_blocked(path(name))))
}
