//! Fields for keys and values, and the fields that are generated from a node's or an input's declaration.

use std::collections::BTreeMap;

use eframe::egui::{Align, DragValue, Layout, TextEdit, Ui};
use prowl_core::logic::{Arg, Call, Declaration, Param, ParamKind, Value, ValueType, words};

use super::{FieldResponse, Form, Item, Keys, button, drag_number, icon_button, param_field, picker};
use crate::theme::icon;

impl Form<'_> {
    /// A field for a value of any type.
    pub fn value_field(ui: &mut Ui, value: &mut Value) -> FieldResponse {
        match value {
            Value::Bool(flag) => {
                let (response, chosen) =
                    picker(ui, &flag.to_string(), || [true, false].map(|flag| Item::new(flag, flag)).into(), None);
                FieldResponse::store_choice(response, chosen, flag)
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
            Value::Entity(_) => FieldResponse::unchanged(ui.weak("an entity")),
            other => FieldResponse::unchanged(ui.weak(other.to_string())),
        }
    }

    /// A picker for an optional key of one of these types.
    pub fn key(&mut self, label: &str, tip: &str, value: &mut Option<String>, types: &[ValueType], keys: &Keys) {
        self.row(label, tip, |ui| {
            let (response, chosen) = keys.picker(ui, value.as_deref(), types, Some("None"));
            FieldResponse::store_choice(response, chosen, value)
        });
    }

    /// A list of keys, each with the value to write to it.
    pub fn assignments(&mut self, label: &str, tip: &str, values: &mut BTreeMap<String, Value>, keys: &Keys) {
        self.row(label, tip, |ui| {
            let (response, chosen) = keys.picker(ui, Some("Add a key"), &ValueType::ALL[..5], None);
            let mut changed = false;
            if let Some(name) = chosen.flatten()
                && let Some(zero) = keys.type_of(&name).and_then(|holds| holds.zero())
            {
                values.entry(name).or_insert(zero);
                changed = true;
            }
            FieldResponse { response, changed }
        });
        let mut removed = None;
        let fields = |form: &mut Form| {
            for (name, value) in values.iter_mut() {
                form.row(&format!("    {name}"), tip, |ui| {
                    beside(
                        ui,
                        |ui| {
                            if icon_button(ui, icon::X, &format!("Remove {name}")).clicked() {
                                removed = Some(name.clone());
                            }
                        },
                        |ui| Self::value_field(ui, value),
                    )
                });
            }
        };
        self.nested(|ui, contents| ui.push_id(label, contents).inner, fields);
        if let Some(name) = removed {
            values.remove(&name);
            self.record_edit("Remove value");
        }
    }

    /// A field for each parameter of a call. A parameter that has its default value is not stored.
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
                if mapping != before {
                    chosen = Some(if mapping.is_empty() { None } else { Some(Arg::Map(mapping)) });
                }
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
                    FieldResponse { response, changed: chosen.is_some() }
                });
            }
            if let Some(arg) = chosen {
                call.args.remove(&param.name);
                if let Some(arg) = arg
                    && Some(&arg) != param.default.as_ref()
                {
                    call.args.insert(param.name.clone(), arg);
                }
                fix_value_types(declaration, call, keys);
            }
        }
        let unknown: Vec<_> =
            call.args.keys().filter(|name| !declaration.params.iter().any(|p| p.name == **name)).cloned().collect();
        for name in unknown {
            self.row(&name, "This kind of node has no parameter with this name.", |ui| {
                let response = button(ui, icon::TRASH, "Remove");
                let changed = response.clicked();
                if changed {
                    call.args.remove(&name);
                }
                FieldResponse { response, changed }
            });
        }
    }
}

/// Puts a small button at the right of a row, and a field in the remaining space.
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

/// Resets each value whose type no longer matches its key's type, and removes parameters that are no longer used.
fn fix_value_types(declaration: &Declaration, call: &mut Call, keys: &Keys) {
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
