//! The game's kinds during an import: those that the project has, and those that the file declares or just uses.

use std::collections::{BTreeMap, BTreeSet};

use prowl_base::text::unused_name;
use prowl_core::brains::tree::Node;
use prowl_core::logic::{
    Arg, AssetKind, AssetPath, Call, Declaration, GAME_NAMESPACE, KeyDeclaration, Param, ParamKind, Role, ValueType,
};
use prowl_core::project::{Asset, Assets, Finding};

use super::library::{self, CONDITIONS_KIND, Ports};
use super::model::{self, Direction, accepts_as_many, most_children};
use super::names::{exported_ports, id_of, identifier, port_of};
use super::{BUILT_IN_PREFIX, FOLDER, GROUP, ports};
use crate::xml::Element;

struct Kind {
    declaration: Declaration,
    /// The list that has it already, and how that has it.
    before: Option<(AssetPath, Declaration)>,
    /// Nothing states its role, so that follows from how it is used.
    is_guessed: bool,
}

pub struct Catalog {
    /// By ID: what the file's models say, what the project has, and what the import has settled on.
    models: BTreeMap<String, Declaration>,
    existing: BTreeMap<String, Vec<(AssetPath, Declaration)>>,
    kinds: BTreeMap<String, Kind>,
    taken_names: BTreeSet<String>,
}

impl Catalog {
    /// Declares each of `models`, apart from those of the library's nodes and of the built-in ones.
    pub fn new(assets: &Assets, models: BTreeMap<String, Declaration>, is_built_in: impl Fn(&str) -> bool) -> Self {
        let mut catalog =
            Self { models, existing: BTreeMap::new(), kinds: BTreeMap::new(), taken_names: BTreeSet::new() };
        catalog.models.retain(|id, kind| !library::has(library::modern_id(id), kind));
        catalog.models.retain(|id, _| !id.strip_prefix(BUILT_IN_PREFIX).is_some_and(&is_built_in));
        for (path, list) in assets.paths().filter_map(|path| Some((path, assets.kinds(path)?))) {
            for kind in &list.kinds {
                catalog.taken_names.insert(kind.name.clone());
                let entry = (kind.role != Role::Input).then(|| (path.clone(), kind.clone()));
                catalog.existing.entry(id_of(kind).to_owned()).or_default().extend(entry);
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

    fn kind(&mut self, id: &str, stated: Option<Role>, children: usize) -> &mut Kind {
        let Self { models, existing, kinds, taken_names } = self;
        kinds.entry(id.to_owned()).or_insert_with(|| {
            let known = models.get(id).cloned().or_else(|| library::declaration(id));
            let known = known.or_else(|| (id == CONDITIONS_KIND).then(library::conditions_declaration));
            let is_guessed = known.is_none() && stated.is_none();
            let guess = [Role::Task, Role::Decorator].get(children).copied().unwrap_or(Role::Composite);
            let mut wanted = known.unwrap_or_else(|| model::blank(id, stated.unwrap_or(guess), ""));

            // A kind that travels whole says what it is called, whatever ID it had to go under.
            let id = &id_of(&wanted).to_owned();
            // One that was imported with one child may turn out to take more.
            let serves = |own: &Declaration| match (own.role, wanted.role) {
                (Role::Composite, Role::Decorator) => true,
                (Role::Decorator, Role::Composite) => own.group == GROUP,
                (own, wanted) => accepts_as_many(own, wanted),
            };
            let before = existing.get(id).and_then(|kinds| kinds.iter().find(|(_, own)| serves(own))).cloned();
            let declaration = match &before {
                Some((_, own)) => joined(own.clone(), wanted),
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

    /// A call of the game's kind with this ID, which gains any of these ports that it lacks.
    pub fn call(
        &mut self,
        at: &Element,
        (id, stated): (&str, Option<Role>),
        ports: &Ports,
        children: usize,
    ) -> Result<(Call, &Declaration), Finding> {
        // Only an export's model lists a port under another name than the one that its kind has for it.
        let is_exported = self.has_model(id);
        let Kind { declaration, is_guessed, .. } = self.kind(id, stated, children);
        let is_misfit =
            children > most_children(declaration.role) || (children == 0 && declaration.role == Role::Decorator);
        if *is_guessed && is_misfit {
            declaration.role = Role::Composite;
        }
        let mut call = Call::new(&format!("{GAME_NAMESPACE}{}", declaration.name));
        for (port, text) in ports {
            let place = declaration.params.iter().position(|param| port_of(param) == *port);
            let renamed = || exported_ports(&declaration.params).iter().position(|name| name == port);
            let param = match place.or_else(|| if is_exported { renamed() } else { None }) {
                Some(place) => &declaration.params[place],
                None => {
                    model::require_room(&declaration.params, at)?;
                    &*model::add_port(&mut declaration.params, port, Direction::In, "")
                }
            };
            call.args.extend(ports::read(param, text).map(|arg| (param.name.clone(), arg)));
        }
        // Spelled out, so that it is seen as a key of this tree.
        for param in declaration.params.iter().filter(|_| declaration.group == GROUP) {
            if let Some(key @ Arg::Key(_)) = &param.default {
                call.args.entry(param.name.clone()).or_insert_with(|| key.clone());
            }
        }
        Ok((call, declaration))
    }

    /// Writes the kinds into their lists. `assets` has the imported trees already.
    pub fn finish(mut self, assets: &mut Assets, warnings: &mut Vec<Finding>) {
        self.loosen_types(assets);
        let (home, mut lists, mut changed) = (home_list(assets), BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for Kind { mut declaration, before, .. } in self.kinds.into_values() {
            if declaration.summary.is_empty() && before.is_none() {
                declaration.summary = model::summary_under_id(&declaration);
            }
            let path = before.as_ref().map_or(&home, |(path, _)| path);
            let list = lists.entry(path.clone()).or_insert_with(|| assets.kinds(path).cloned().unwrap_or_default());
            match &before {
                None => list.kinds.push(declaration),
                Some((_, old)) if *old == declaration => {}
                Some((_, old)) => {
                    changed.entry(path.clone()).or_default().push(format!("`{}`", old.name));
                    list.kinds.iter_mut().filter(|kind| *kind == old).for_each(|kind| *kind = declaration.clone());
                }
            }
        }
        for (path, names) in changed {
            let message = format!("These now take the ports and children that the file has: {}.", names.join(", "));
            warnings.push(Finding::warning(&path, message));
        }
        lists.into_iter().for_each(|(path, list)| assets.insert(path, Asset::Kinds(list)));
    }

    /// The format converts text as a port is read, and Prowl converts nothing. So a parameter that is given what its
    /// type does not cover, such as -1 for a count, is made to take any value.
    fn loosen_types(&mut self, assets: &Assets) {
        let calls = || {
            let roots = assets.paths().filter_map(|path| assets.tree(path)?.root.as_ref());
            roots.flat_map(Node::descendants).map(|node| &node.call)
        };
        let held = key_types(assets, calls());
        let loosen = |param: &mut Param, arg: Option<&Arg>| {
            let Some(arg) = arg.or(param.default.as_ref()) else { return };
            let is_other_type = |key: &String| {
                ports::type_taken(&param.kind)
                    .zip(held.get(key))
                    .is_some_and(|(taken, held)| held.iter().any(|holds| *holds != taken))
            };
            if !model::takes(param, arg) || matches!(arg, Arg::Key(key) if is_other_type(key)) {
                param.kind = ParamKind::Value;
            }
        };
        let imported = self.kinds.values_mut().map(|kind| &mut kind.declaration).filter(|kind| kind.group == GROUP);
        let mut by_name: BTreeMap<_, _> = imported.map(|kind| (kind.name.clone(), &mut kind.params)).collect();
        by_name.values_mut().flat_map(|params| params.iter_mut()).for_each(|param| loosen(param, None));
        for call in calls() {
            if let Some(params) = call.kind.strip_prefix(GAME_NAMESPACE).and_then(|name| by_name.get_mut(name)) {
                params.iter_mut().for_each(|param| loosen(param, call.args.get(&param.name)));
            }
        }
    }
}

/// A kind of the project's, with what a file adds to it. Only what an earlier import had to guess is replaced.
fn joined(mut own: Declaration, wanted: Declaration) -> Declaration {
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
        let is_bare = known.xml_type.is_empty() && known.description.is_empty() && known.default.is_none();
        if known.kind == ParamKind::Value && is_bare {
            (param.name, param.xml_name, param.optional) = (known.name.clone(), known.xml_name.clone(), known.optional);
            *known = param;
        }
    }
    own
}

/// The types that each key is known to hold: as declared, as set, and as handed to or from a subtree.
fn key_types<'a>(assets: &Assets, calls: impl Iterator<Item = &'a Call>) -> BTreeMap<String, Vec<ValueType>> {
    let declared = assets.settings().keys.clone().into_iter().chain(KeyDeclaration::built_in());
    let mut pending = Vec::from_iter(declared.map(|key| (key.name, key.holds)));
    let mut twins: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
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
                    twins.entry(key).or_default().push(other);
                    twins.entry(other).or_default().push(key);
                }
                _ => {}
            }
        }
    }
    let mut held: BTreeMap<String, Vec<ValueType>> = BTreeMap::new();
    while let Some((key, holds)) = pending.pop() {
        let others = twins.get(key.as_str()).into_iter().flatten();
        let known = held.entry(key).or_default();
        if !known.contains(&holds) {
            known.push(holds);
            pending.extend(others.map(|other| (other.to_string(), holds)));
        }
    }
    held
}

/// The list that new kinds go in. A file that is in the way, being unreadable or of another letter case, is left be.
fn home_list(assets: &Assets) -> AssetPath {
    let path = |name: &str| AssetPath::new(&format!("{FOLDER}/{name}{}", AssetKind::Kinds.suffix()));
    let is_in_the_way = |wanted: AssetPath| {
        assets.kinds(&wanted).is_none() && assets.paths().any(|it| it.as_str().eq_ignore_ascii_case(wanted.as_str()))
    };
    path(&unused_name("nodes", |name| is_in_the_way(path(name))))
}
