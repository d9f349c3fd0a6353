//! A list of the game's own kinds of node, with their parameters and stand-ins.

use std::mem::discriminant;

use eframe::egui::{CollapsingHeader, Ui};
use prowl_core::logic::{
    Arg, AssetPath, Choice, Declaration, Kinds, Param, ParamKind, Role, StandIn, Value, ValueType, words,
};
use prowl_core::project::Asset;

use crate::session::Session;
use crate::text::unused_name;
use crate::widgets::{FieldResponse, Form, Item, Keys, hint, param_field, scrolling, type_picker};

pub fn show(ui: &mut Ui, session: &mut Session, path: &AssetPath, list: &Kinds) {
    let mut list = list.clone();
    let keys = Keys::of(session);
    scrolling(ui, |ui| {
        hint(
            ui,
            "Nodes that your game implements. Export this list from the game, or declare nodes here before their code \
             exists. You can then use them like built-in nodes.",
        );
        let new = |kinds: &[Declaration]| {
            Declaration::new(&new_name("NewNode", |name| kinds.iter().any(|kind| kind.name == name)), "")
        };
        if let Some(name) =
            Form::show(ui, |form| form.list("kind", &mut list.kinds, |form, kind| kind_fields(form, kind, &keys), new))
        {
            session.docs.set(&name, path, Asset::Kinds(list));
            keys.declare_created(session);
        }
    });
}

fn new_name(base: &str, is_taken: impl Fn(&str) -> bool) -> String {
    unused_name(base, |name| is_taken(&name.replace(' ', ""))).replace(' ', "")
}

fn kind_fields(form: &mut Form, kind: &mut Declaration, keys: &Keys) {
    form.text(
        "Name",
        "The name that the game registers, such as ThrowGrenade. After a rename, Problems lists the old uses.",
        &mut kind.name,
    );
    form.pick(
        "Role",
        "How the node is used. An input is read by utility considerations.",
        &mut kind.role,
        Role::ALL.map(|role| Item::new(role, role)).into(),
        "",
    );
    form.paragraph("Description", "The tooltip in the list of nodes to add.", &mut kind.description);
    if kind.role == Role::Input {
        form.text("Unit", "The unit of the value, such as m or s.", &mut kind.measure.0);
        form.number(
            "Usually from",
            "The start of the default range for a new consideration.",
            &mut kind.measure.1,
            "",
            -1e9..=1e9,
        );
        form.number(
            "Usually to",
            "The end of the default range for a new consideration.",
            &mut kind.measure.2,
            "",
            -1e9..=1e9,
        );
        form.flag("For each target", "The input is read once for each perceived target.", &mut kind.needs_target);
    }
    stand_in_fields(form, kind, keys);
    let header = CollapsingHeader::new(format!("Parameters ({})", kind.params.len()))
        .id_salt("params")
        .default_open(kind.params.is_empty());
    let new = |params: &[Param]| {
        Param::number(&new_name("amount", |name| params.iter().any(|param| param.name == name)), 1.0, "", "")
    };
    form.nested(
        |ui, contents| {
            header.show_unindented(ui, contents);
        },
        |form| form.list("parameter", &mut kind.params, |form, param| param_fields(form, param, keys), new),
    );
}

/// Picks a variant of an enum. The current variant keeps its values.
fn pick_variant<T: Clone + PartialEq>(
    form: &mut Form,
    label: &str,
    tip: &str,
    value: &mut T,
    variants: Vec<(T, &str)>,
) {
    let item = |(fresh, name): (T, &str)| {
        Item::new(if discriminant(&fresh) == discriminant(value) { value.clone() } else { fresh }, name)
    };
    let items = variants.into_iter().map(item).collect();
    form.pick(label, tip, value, items, "Something else");
}

fn stand_in_fields(form: &mut Form, kind: &mut Declaration, keys: &Keys) {
    let mut variants = vec![
        (StandIn::Succeed, "Succeeds"),
        (StandIn::Fail, "Fails"),
        (StandIn::RunFor(1.0), "Runs for a time"),
        (StandIn::Value(Value::Float(1.0)), "Gives a value"),
        (StandIn::Script(kind.name.to_lowercase()), "Calls a script"),
    ];
    variants.retain(|(stand_in, _)| stand_in.suits(kind.role));
    pick_variant(
        form,
        "Stand-in",
        "What the node does in the editor, where the game's code is not available.",
        &mut kind.stand_in,
        variants,
    );
    match &mut kind.stand_in {
        StandIn::RunFor(seconds) => {
            form.number("Seconds", "How long the node runs before it succeeds.", seconds, "s", 0.0..=1e6)
        }
        StandIn::Value(value) => {
            form.row("Value type", "The type of the value.", |ui| {
                let (response, chosen) = type_picker(ui, &value.value_type().to_string(), None);
                FieldResponse::store_choice(response, chosen.flatten(), value)
            });
            form.row("Value", "An input returns this value. A task or a service writes it to its output keys.", |ui| {
                Form::value_field(ui, value)
            });
        }
        StandIn::Script(function) => form.row(
            "Function",
            "A function in the agent's script. It receives a map of the node's parameters.",
            |ui| {
                let (response, chosen) = keys.function_picker(ui, Some(function), None);
                FieldResponse::store_choice(response, chosen.flatten(), function)
            },
        ),
        _ => {}
    }
}

fn choices_of(names: &[String]) -> Vec<Choice> {
    names.iter().map(|name| Choice::new(name.clone(), words(name).to_lowercase())).collect()
}

fn param_fields(form: &mut Form, param: &mut Param, keys: &Keys) {
    form.text("Parameter", "The parameter's name, such as range.", &mut param.name);
    let before = param.kind.clone();
    let variants = vec![
        (ParamKind::Number { min: 0.0, max: 1e6 }, "A number"),
        (ParamKind::Count, "A whole number"),
        (ParamKind::Flag, "On or off"),
        (ParamKind::Text, "Text"),
        (ParamKind::Choice(choices_of(&["First".to_owned(), "Second".to_owned()])), "One of some words"),
        (ParamKind::Key { types: ValueType::ALL.into(), writes: false }, "A key"),
        (ParamKind::Value, "Any value"),
        (ParamKind::Event, "An event"),
    ];
    pick_variant(form, "Takes", "The type of value that the parameter accepts.", &mut param.kind, variants);
    match &mut param.kind {
        ParamKind::Number { min, max } => {
            form.number("At least", "The minimum value.", min, "", -1e9..=1e9);
            form.number("At most", "The maximum value.", max, "", -1e9..=1e9);
            form.text("Unit", "The unit of the value, such as m or s.", &mut param.unit);
        }
        ParamKind::Choice(choices) => {
            let known: Vec<String> = choices.iter().map(|choice| choice.name.clone()).collect();
            let mut names = known.clone();
            form.words("Choices", "The options to choose from.", &mut names);
            if names != known {
                *choices = choices_of(&names);
                param.default = names.first().cloned().map(Arg::Choice);
            }
        }
        ParamKind::Key { types, writes } => {
            let single = ValueType::ALL.map(|holds| Item::new(vec![holds], holds));
            let items = [
                Item::new(ValueType::ALL.into(), "Any"),
                Item::new(vec![ValueType::Entity, ValueType::Vec3], "Entity or Vec3"),
            ]
            .into_iter()
            .chain(single)
            .collect();
            form.pick("Key type", "The types of key that the parameter accepts.", types, items, "Several");
            form.flag("Is an output", "The node writes to this key instead of reading it.", writes);
        }
        _ => {}
    }
    if discriminant(&before) != discriminant(&param.kind) {
        param.default = match &param.kind {
            ParamKind::Number { .. } => Some(1.0.into()),
            ParamKind::Count => Some(1_i64.into()),
            ParamKind::Flag => Some(false.into()),
            ParamKind::Choice(choices) => choices.first().map(|choice| Arg::Choice(choice.name.clone())),
            _ => None,
        };
    }
    form.row("Default", "The value that a new node starts with.", |ui| {
        let (response, chosen) = param_field(ui, &param.clone().fixed().optional(), param.default.as_ref(), None, keys);
        FieldResponse::store_choice(response, chosen, &mut param.default)
    });
    form.flag("Optional", "The parameter can be left empty.", &mut param.optional);
    form.text(
        "Tooltip",
        "The text that appears when the pointer is over the parameter's field.",
        &mut param.description,
    );
}
