//! Fields for keys and values, and for any kind of node or input, made from its declaration.

use std::cell::RefCell;
use std::collections::BTreeMap;

use eframe::egui::{Align, Button, DragValue, Layout, Response, TextEdit, Ui};
use prowl_runtime::logic::{Arg, Call, Declaration, KeyDeclaration, Param, ParamKind, Value, ValueType, words};
use prowl_runtime::project::Asset;

use super::{Form, Item, button, drag_number, icon_button, named, picker};
use crate::session::Session;
use crate::theme::icon;

/// The keys that fields offer, and any that the user has just made with one.
pub struct Keys {
    known: Vec<KeyDeclaration>,
    created: RefCell<Vec<KeyDeclaration>>,
}

impl Keys {
    pub fn of(session: &Session) -> Self {
        Self { known: session.keys(), created: RefCell::default() }
    }

    /// Declares the new keys in the project, as part of the edit that used them.
    pub fn declare_created(self, session: &mut Session) {
        for key in self.created.into_inner() {
            let (path, mut settings) =
                (session.docs.assets().settings_path(), session.docs.assets().settings().into_owned());
            // In order, so that two people who each add a key seldom touch the same lines.
            settings.keys.insert(settings.keys.partition_point(|other| other.name < key.name), key);
            session.docs.set("Add key", &path, Asset::Settings(settings));
        }
    }

    fn type_of(&self, name: &str) -> Option<ValueType> {
        self.known.iter().chain(&*self.created.borrow()).find(|key| key.name == name).map(|key| key.holds)
    }

    /// Offers the keys of these types, and `none` if there may be none. The inner `None` is that choice.
    fn picker(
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
            types.iter().filter(|_| self.type_of(name).is_none()).map(item).collect()
        };
        let (response, chosen) = picker(ui, current.or(none).unwrap_or("Pick a key"), items, Some(&create));
        if let Some(Some((name, holds))) =
            chosen.clone().filter(|key| key.as_ref().is_some_and(|key| self.type_of(&key.0).is_none()))
        {
            self.created.borrow_mut().push(KeyDeclaration { name, holds, ..KeyDeclaration::default() });
        }
        (response, chosen.map(|key| key.map(|(name, _)| name)))
    }
}

impl Form<'_> {
    /// A field for a value of whatever type it has.
    pub fn value_field(ui: &mut Ui, value: &mut Value) -> (Response, bool) {
        match value {
            Value::Bool(flag) => {
                let (response, chosen) =
                    picker(ui, &flag.to_string(), || [true, false].map(|flag| Item::new(flag, flag)).into(), None);
                (response, chosen.map(|chosen| *flag = chosen).is_some())
            }
            Value::Int(number) => Self::fill(ui, DragValue::new(number).speed(0.1)),
            Value::Float(number) => Self::fill(ui, drag_number(number, "", -1e9..=1e9)),
            Value::Vec3(point) => Self::xyz(ui, point, "m"),
            Value::Entity(_) => (ui.weak("an entity"), false),
            Value::Text(text) => {
                let mut typed = text.to_string();
                let result = Self::fill(ui, TextEdit::singleline(&mut typed));
                *text = typed.into();
                result
            }
        }
    }

    /// A key of one of these types, or none.
    pub fn key(&mut self, label: &str, tip: &str, value: &mut Option<String>, types: &[ValueType], keys: &Keys) {
        self.row(label, tip, |ui| {
            let (response, chosen) = keys.picker(ui, value.as_deref(), types, Some("None"));
            (response, chosen.map(|chosen| *value = chosen).is_some())
        });
    }

    /// Keys, each with a value to write to it.
    pub fn assignments(&mut self, label: &str, tip: &str, values: &mut BTreeMap<String, Value>, keys: &Keys) {
        self.row(label, tip, |ui| {
            let (response, chosen) = keys.picker(ui, Some("Add a key"), &ValueType::ALL[..5], None);
            let added = chosen.flatten().and_then(|name| Some((keys.type_of(&name)?.zero()?, name)));
            (response, added.map(|(zero, name)| _ = values.entry(name).or_insert(zero)).is_some())
        });
        let mut removed = None;
        let fields = |form: &mut Form| {
            for (name, value) in values.iter_mut() {
                form.row(&format!("    {name}"), tip, |ui| {
                    beside(
                        ui,
                        |ui| {
                            removed = icon_button(ui, icon::X, &format!("Remove {name}"))
                                .clicked()
                                .then(|| name.clone())
                                .or(removed.take())
                        },
                        |ui| Self::value_field(ui, value),
                    )
                });
            }
        };
        self.nested(|ui, contents| ui.push_id(label, contents).inner, fields);
        if removed.and_then(|name| values.remove(&name)).is_some() {
            self.did("Remove value");
        }
    }

    /// A field for each parameter of a call. What is left at its default stays out of the file.
    pub fn call(&mut self, declaration: &Declaration, call: &mut Call, keys: &Keys) {
        for param in &declaration.params {
            let mut chosen = None;
            if declaration.uses(call, param) {
                self.row(&words(&param.name), &param.description, |ui| {
                    let (response, arg) = param_field(ui, declaration, call, param, keys);
                    chosen = arg;
                    (response, chosen.is_some())
                });
            }
            if let Some(arg) = chosen {
                call.args.remove(&param.name);
                call.args
                    .extend(arg.filter(|arg| Some(arg) != param.default.as_ref()).map(|arg| (param.name.clone(), arg)));
                refit_values(declaration, call, keys);
            }
        }
        let unknown: Vec<_> =
            call.args.keys().filter(|name| !declaration.params.iter().any(|p| p.name == **name)).cloned().collect();
        for name in unknown {
            self.row(&name, "This kind has no such parameter.", |ui| {
                let response = button(ui, icon::TRASH, "Remove");
                (response.clone(), response.clicked() && call.args.remove(&name).is_some())
            });
        }
    }
}

/// Puts a small button at the right of a row, and a field in what is left.
fn beside<T>(ui: &mut Ui, small: impl FnOnce(&mut Ui), field: impl FnOnce(&mut Ui) -> T) -> T {
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        small(ui);
        ui.with_layout(Layout::left_to_right(Align::Center), field).inner
    })
    .inner
}

fn partner_type(declaration: &Declaration, call: &Call, param: &Param, keys: &Keys) -> Option<ValueType> {
    let ParamKind::ValueFor(other) = &param.kind else { return None };
    if let Arg::Key(key) = declaration.arg(call, other)? { keys.type_of(key) } else { None }
}

/// Keeps each value of the type of the key that it goes with, and drops those that are no longer used.
fn refit_values(declaration: &Declaration, call: &mut Call, keys: &Keys) {
    for param in &declaration.params {
        let wanted = partner_type(declaration, call, param, keys);
        if !declaration.uses(call, param) {
            call.args.remove(&param.name);
        } else if let Some(wanted) = wanted {
            let fits = match call.args.get(&param.name) {
                Some(Arg::Literal(value)) => {
                    value.value_type() == wanted || (wanted == ValueType::Float && value.as_number().is_some())
                }
                other => other.is_some(),
            };
            if !fits {
                call.args.insert(param.name.clone(), wanted.zero().map_or(Arg::Key(String::new()), Arg::Literal));
            }
        }
    }
}

/// The outer `Some` is a change, and the inner `None` leaves the parameter out.
fn param_field(
    ui: &mut Ui,
    declaration: &Declaration,
    call: &Call,
    param: &Param,
    keys: &Keys,
) -> (Response, Option<Option<Arg>>) {
    let arg = declaration.arg(call, &param.name);
    let bound = if let Some(Arg::Key(name)) = arg { Some(name.as_str()) } else { None };
    let key_field = |ui: &mut Ui, types: &[ValueType]| {
        let (response, chosen) =
            keys.picker(ui, bound.filter(|name| !name.is_empty()), types, param.optional.then_some("None"));
        (response, chosen.map(|name| name.map(Arg::Key)))
    };
    let holds = match &param.kind {
        ParamKind::Key { types, .. } => return key_field(ui, types),
        ParamKind::Choice(choices) => {
            let items = || {
                choices.iter().map(|choice| Item::new(Some(Arg::Choice(choice.name.clone())), &choice.label)).collect()
            };
            return picker(ui, &arg.map(|arg| param.describe(arg)).unwrap_or_default(), items, None);
        }
        ParamKind::Flag => ValueType::Bool,
        ParamKind::Number { .. } => ValueType::Float,
        ParamKind::ValueFor(_) => {
            let written = if let Some(Arg::Literal(value)) = arg { Some(value.value_type()) } else { None };
            partner_type(declaration, call, param, keys).or(written).unwrap_or(ValueType::Float)
        }
    };

    let mut switched = None;
    let switch = |ui: &mut Ui| {
        if param.bindable {
            let toggle = ui.add(Button::selectable(bound.is_some(), icon::KEY));
            if named(toggle, &format!("Bind {}", param.name))
                .on_hover_text("Read this from a blackboard key.")
                .clicked()
            {
                let literal = param.default.clone().or(holds.zero().map(Arg::Literal));
                switched = Some(if bound.is_some() { literal } else { Some(Arg::Key(String::new())) });
            }
        }
    };
    let (response, changed) = beside(ui, switch, |ui| {
        let written = match arg {
            Some(Arg::Literal(Value::Int(whole))) if holds == ValueType::Float => Some(Value::Float(*whole as f32)),
            Some(Arg::Literal(value)) if value.value_type() == holds => Some(value.clone()),
            _ => holds.zero(),
        };
        let Some(mut value) = written.filter(|_| bound.is_none()) else { return key_field(ui, &[holds]) };
        let (response, changed) = match (&param.kind, &mut value) {
            (&ParamKind::Number { min, max }, Value::Float(number)) => {
                Form::fill(ui, drag_number(number, &param.unit, min..=max))
            }
            (ParamKind::Flag, Value::Bool(flag)) => {
                let response = ui.add(eframe::egui::Checkbox::without_text(flag));
                (response.clone(), response.changed())
            }
            (_, value) => Form::value_field(ui, value),
        };
        (response, changed.then_some(Some(Arg::Literal(value))))
    });
    (response, changed.or(switched))
}
