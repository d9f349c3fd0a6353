//! The field for one parameter.

use std::collections::BTreeMap;

use eframe::egui::{Button, Checkbox, DragValue, Response, Ui};
use prowl_core::logic::{Arg, AssetPath, Param, ParamKind, Value, ValueType};

use super::{FieldResponse, Form, Item, Keys, beside, drag_number, icon_button, named, picker};
use crate::session::NameKind;
use crate::theme::icon;

/// Returns `Some` on a change, where an inner `None` removes the parameter. `partner` is the type of the key that the
/// value is compared with or written to.
pub fn param_field(
    ui: &mut Ui,
    param: &Param,
    arg: Option<&Arg>,
    partner: Option<ValueType>,
    keys: &Keys,
) -> (Response, Option<Option<Arg>>) {
    let text = if let Some(Arg::Literal(Value::Text(text))) = arg { Some(&**text) } else { None };
    let as_arg = |(response, chosen): (Response, Option<Option<String>>)| {
        (response, chosen.map(|name| name.map(|name| name.as_str().into())))
    };
    let none = param.optional.then_some("None");
    let bound = if let Some(Arg::Key(name)) = arg { Some(name.as_str()) } else { None };
    let key_field = |ui: &mut Ui, types: &[ValueType]| {
        let (response, chosen) = keys.picker(ui, bound.filter(|name| !name.is_empty()), types, none);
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
        ParamKind::Count => ValueType::Int,
        ParamKind::Text | ParamKind::Template => ValueType::Text,
        ParamKind::Event => return as_arg(keys.event_picker(ui, text, none)),
        ParamKind::Function => return as_arg(keys.function_picker(ui, text, none)),
        &ParamKind::Asset(kind) => return as_arg(keys.asset_picker(ui, text, kind)),
        ParamKind::Value if arg.is_none() => {
            let (response, chosen) = type_picker(ui, "None", None);
            return (response, chosen.map(|value| value.map(Arg::Literal)));
        }
        // A value of any type, or a mapping.
        _ => {
            let written = if let Some(Arg::Literal(value)) = arg { Some(value.value_type()) } else { None };
            partner.or(written).unwrap_or(ValueType::Float)
        }
    };

    let mut switched = None;
    let switch = |ui: &mut Ui| {
        if param.kind == ParamKind::Value && icon_button(ui, icon::X, &format!("Clear {}", param.name)).clicked() {
            switched = Some(None);
        }
        if param.can_be_bound() {
            let toggle = ui.add(Button::selectable(bound.is_some(), icon::KEY));
            if named(toggle, &format!("Bind {}", param.name))
                .on_hover_text("Read this parameter from a blackboard key.")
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
        let (Some(mut value), None) = (written, bound) else {
            let takes_any = matches!(param.kind, ParamKind::Value | ParamKind::ValueFor(_)) && partner.is_none();
            return key_field(ui, if takes_any { &ValueType::ALL } else { std::slice::from_ref(&holds) });
        };
        if let Some(kind) = NameKind::in_level_named_by(param) {
            return as_arg(keys.level_name_picker(ui, kind, text.filter(|name| !name.is_empty()), none));
        }
        let FieldResponse { response, changed } = match (&param.kind, &mut value) {
            (&ParamKind::Number { min, max }, Value::Float(number)) => {
                Form::fill(ui, drag_number(number, &param.unit, min..=max))
            }
            (ParamKind::Count, Value::Int(count)) => {
                Form::fill(ui, DragValue::new(count).range(0..=1_000_000).speed(0.1))
            }
            (ParamKind::Flag, Value::Bool(flag)) => FieldResponse::of(ui.add(Checkbox::without_text(flag))),
            (_, value) => Form::value_field(ui, value),
        };
        (response, changed.then_some(Some(Arg::Literal(value))))
    });
    (response, changed.or(switched))
}

/// Picks a value's type, or no value. The chosen value is that type's zero.
pub fn type_picker(ui: &mut Ui, current: &str, none: Option<&str>) -> (Response, Option<Option<Value>>) {
    let typed = ValueType::ALL.into_iter().filter_map(|holds| Some(Item::new(Some(holds.zero()?), holds)));
    picker(ui, current, || none.map(|none| Item::new(None, none)).into_iter().chain(typed).collect(), None)
}

impl Form<'_> {
    /// A row for each mapped key of a subtree, and a picker to map another key.
    pub(super) fn mapping(&mut self, tip: &str, mapping: &mut BTreeMap<String, Arg>, subtree: &AssetPath, keys: &Keys) {
        self.row("Map a key", tip, |ui| {
            let unmapped = || {
                keys.used_in(subtree)
                    .into_iter()
                    .filter(|&name| !mapping.contains_key(name))
                    .map(|name| Item::new(name, name))
                    .collect()
            };
            let (response, chosen) = picker(ui, "Pick a subtree key", unmapped, None);
            if let Some(name) = chosen {
                mapping.insert(name.to_owned(), Arg::Key(String::new()));
            }
            FieldResponse { response, changed: chosen.is_some() }
        });
        mapping.retain(|name, arg| {
            let param = Param::value_for(name, "", "");
            let mut is_kept = true;
            self.row(&format!("    {name}"), tip, |ui| {
                let remove = |ui: &mut Ui| is_kept = !icon_button(ui, icon::X, &format!("Unmap {name}")).clicked();
                let (response, chosen) =
                    beside(ui, remove, |ui| param_field(ui, &param, Some(arg), keys.type_of(name), keys));
                let mut field = FieldResponse::store_choice(response, chosen.flatten(), arg);
                field.changed |= !is_kept;
                field
            });
            is_kept
        });
    }
}
