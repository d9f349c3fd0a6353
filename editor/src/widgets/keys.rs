//! The names that fields offer: keys, events, script functions and assets.

use std::cell::RefCell;
use std::collections::BTreeSet;

use eframe::egui::{Response, Ui};
use prowl_core::Project;
use prowl_core::brains::tree::Node;
use prowl_core::logic::{Arg, AssetKind, AssetPath, KeyDeclaration, ValueType};

use super::{Item, picker};
use crate::session::{ModelTable, NameKind, Session};
use crate::theme::icon;

/// The keys that fields offer, and the keys that the user has just created in a field.
pub struct Keys {
    project: Project,
    models: ModelTable,
    known: Vec<KeyDeclaration>,
    created: RefCell<Vec<KeyDeclaration>>,
}

impl Keys {
    pub fn of(session: &Session) -> Self {
        Self {
            project: session.project.clone(),
            models: session.models,
            known: session.keys(),
            created: RefCell::default(),
        }
    }

    /// Declares the new keys in the project, as part of the edit that used them.
    pub fn declare_created(self, session: &mut Session) {
        for key in self.created.into_inner() {
            session.declare_key(key);
        }
    }

    pub(super) fn type_of(&self, name: &str) -> Option<ValueType> {
        self.known.iter().chain(&*self.created.borrow()).find(|key| key.name == name).map(|key| key.holds)
    }

    /// Offers the keys of these types. If `none` is given, it labels the choice of no key, which is the inner `None`.
    pub(super) fn picker(
        &self,
        ui: &mut Ui,
        current: Option<&str>,
        types: &[ValueType],
        none: Option<&str>,
    ) -> (Response, Option<Option<String>>) {
        let items = || {
            let keys = self.known.iter().filter(|key| types.contains(&key.holds)).map(|key| Item {
                icon: icon::KEY,
                detail: key.holds.to_string(),
                description: key.description.clone(),
                ..Item::new(Some((key.name.clone(), key.holds)), &key.name)
            });
            none.map(|label| Item::new(None, label)).into_iter().chain(keys).collect()
        };
        let create = |name: &str| {
            let item = |&holds| Item {
                icon: icon::PLUS,
                ..Item::new(Some((name.to_owned(), holds)), format!("New {holds} key “{name}”"))
            };
            if self.type_of(name).is_some() { Vec::new() } else { types.iter().map(item).collect() }
        };
        let (response, chosen) = picker(ui, current.or(none).unwrap_or("Pick a key"), items, Some(&create));
        if let Some(Some((name, holds))) = chosen.clone()
            && self.type_of(&name).is_none()
        {
            self.created.borrow_mut().push(KeyDeclaration { name, holds, ..KeyDeclaration::default() });
        }
        (response, chosen.map(|key| key.map(|(name, _)| name)))
    }
}

/// The inner `None` is the choice of `none`.
type Picked = (Response, Option<Option<String>>);

/// Offers a list of names, and also accepts any name that the user types.
pub fn name_picker(
    ui: &mut Ui,
    current: Option<&str>,
    none: Option<&str>,
    names: impl FnOnce() -> Vec<Item<Option<String>>>,
) -> Picked {
    let create =
        |name: &str| vec![Item { icon: icon::PLUS, ..Item::new(Some(name.to_owned()), format!("Use “{name}”")) }];
    let items = || none.map(|none| Item::new(None, none)).into_iter().chain(names()).collect();
    picker(ui, current.or(none).unwrap_or("Pick one"), items, Some(&create))
}

impl Keys {
    /// The events that the project declares, and those that its machines wait for.
    pub fn event_picker(&self, ui: &mut Ui, current: Option<&str>, none: Option<&str>) -> Picked {
        name_picker(ui, current, none, || {
            let assets = self.project.assets();
            let settings = self.project.assets().settings();
            let transitions =
                assets.paths().filter_map(|path| assets.machine(path)).flat_map(|machine| &machine.transitions);
            let names: BTreeSet<&String> = transitions
                .flat_map(|transition| &transition.event)
                .chain(settings.events.iter().map(|event| &event.name))
                .collect();
            let item = |name: &String| Item {
                description: settings
                    .events
                    .iter()
                    .find(|event| event.name == *name)
                    .map(|event| event.description.clone())
                    .unwrap_or_default(),
                ..Item::new(Some(name.clone()), name)
            };
            names.into_iter().map(item).collect()
        })
    }

    /// The doors or the routes of all levels.
    pub(super) fn level_name_picker(
        &self,
        ui: &mut Ui,
        kind: NameKind,
        current: Option<&str>,
        none: Option<&str>,
    ) -> Picked {
        name_picker(ui, current, none, || {
            let assets = self.project.assets();
            let names = assets.paths().filter_map(|path| kind.declared_in(assets.level(path)?)).flatten();
            BTreeSet::from_iter(names).into_iter().map(|name| Item::new(Some(name.to_owned()), name)).collect()
        })
    }

    pub fn function_picker(&self, ui: &mut Ui, current: Option<&str>, none: Option<&str>) -> Picked {
        name_picker(ui, current, none, || {
            let scripts = self.project.assets().paths().filter_map(|path| Some((path, self.project.script(path)?)));
            let items = scripts.flat_map(|(path, script)| {
                script
                    .functions
                    .into_iter()
                    .map(|name| Item { detail: format!("in {}", path.name()), ..Item::new(Some(name.clone()), name) })
            });
            items.collect()
        })
    }

    pub(super) fn asset_picker(&self, ui: &mut Ui, current: Option<&str>, kind: AssetKind) -> Picked {
        let paths = self.project.assets().paths().filter(|path| path.kind() == Some(kind));
        let items = || {
            paths
                .map(|path| Item {
                    icon: (self.models)(kind).info().icon,
                    ..Item::new(Some(path.to_string()), path.stem())
                })
                .collect()
        };
        picker(
            ui,
            &current.map_or(format!("Pick a {kind}"), |path| AssetPath::new(path).stem().to_owned()),
            items,
            None,
        )
    }

    /// The keys that a tree's nodes use, explicitly or as a parameter's default.
    pub(super) fn used_in(&self, tree: &AssetPath) -> BTreeSet<&str> {
        let nodes =
            self.project.assets().tree(tree).into_iter().flat_map(|tree| &tree.root).flat_map(Node::descendants);
        let args = nodes.flat_map(|node| {
            let kind = self.project.registry().declaration(&node.call.kind);
            kind.into_iter().flat_map(|kind| kind.params.iter().filter_map(|param| kind.arg(&node.call, &param.name)))
        });
        let flat =
            args.flat_map(|arg| if let Arg::Map(entries) = arg { entries.values().collect() } else { vec![arg] });
        flat.filter_map(|arg| if let Arg::Key(name) = arg { Some(name.as_str()) } else { None }).collect()
    }
}
