//! Fields for keys and values, and for any kind of node or input, made from its declaration.

use std::collections::BTreeMap;

use eframe::egui::{Align, DragValue, Layout, Response, TextEdit, Ui};
use prowl_core::logic::{Arg, Call, Declaration, Param, ParamKind, Value, ValueType, words};

use super::{Form, Item, Keys, button, drag_number, icon_button, param_field, picker};
use crate::theme::icon;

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
            Value::Text(text) => {
                let mut typed = text.to_string();
                let result = Self::fill(ui, TextEdit::singleline(&mut typed));
                *text = typed.into();
                result
            }
            Value::Entity(_) => (ui.weak("an entity"), false),
            other => (ui.weak(other.to_string()), false),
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
            if param.kind == ParamKind::Mapping {
                let before = if let Some(Arg::Map(mapping)) = call.args.get(&param.name) {
                    mapping.clone()
                } else {
                    BTreeMap::new()
                };
                let mut mapping = before.clone();
                self.mapping(&param.description, &mut mapping, &call.references().next().unwrap_or_default(), keys);
                chosen = (mapping != before).then(|| (!mapping.is_empty()).then_some(Arg::Map(mapping)));
            } else if declaration.uses(call, param) {
                self.row(&words(&param.name), &param.description, |ui| {
                    let (response, arg) = param_field(
                        ui,
                        param,
                        declaration.arg(call, &param.name),
                        partner_type(declaration, call, param, keys),
                        keys,
                    );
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
pub fn beside<T>(ui: &mut Ui, small: impl FnOnce(&mut Ui), field: impl FnOnce(&mut Ui) -> T) -> T {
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
