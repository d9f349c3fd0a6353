//! A list of the game's own kinds of node: their parameters, and what stands in for each in the editor.

use std::mem::discriminant;

use eframe::egui::{CollapsingHeader, Ui};
use prowl_core::logic::{
    Arg, AssetPath, Choice, Declaration, Kinds, Param, ParamKind, Role, StandIn, Value, ValueType, words,
};
use prowl_core::project::Asset;

use crate::session::Session;
use crate::text::unused_name;
use crate::widgets::{Form, Item, Keys, hint, param_field, scrolling, type_picker};

pub fn show(ui: &mut Ui, session: &mut Session, path: &AssetPath, list: &Kinds) {
    let (mut list, keys) = (list.clone(), Keys::of(session));
    scrolling(ui, |ui| {
        hint(
            ui,
            "Nodes that the game implements. It can export this list, or you can declare one here before any code exists. Each is then offered like a built-in node.",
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
        "What the game registers it as, such as ThrowGrenade. Nodes that use an old name are listed under Problems.",
        &mut kind.name,
    );
    form.pick(
        "Role",
        "Where it can stand. An input is read by utility considerations.",
        &mut kind.role,
        Role::ALL.map(|role| Item::new(role, role)).into(),
        "",
    );
    form.paragraph("Description", "Shown where it is picked.", &mut kind.description);
    if kind.role == Role::Input {
        form.text("Unit", "Such as m or s.", &mut kind.measure.0);
        form.number(
            "Usually from",
            "The range that a new consideration starts with.",
            &mut kind.measure.1,
            "",
            -1e9..=1e9,
        );
        form.number(
            "Usually to",
            "The range that a new consideration starts with.",
            &mut kind.measure.2,
            "",
            -1e9..=1e9,
        );
        form.flag("For each target", "It is read once for each perceived target.", &mut kind.needs_target);
    }
    stand_in_fields(form, kind, keys);
    let header = CollapsingHeader::new(format!("Parameters ({})", kind.params.len()))
        .id_salt("params")
        .default_open(kind.params.is_empty());
    let new = |params: &[Param]| {
        Param::number(&new_name("amount", |name| params.iter().any(|param| param.name == name)), 1.0, "", "")
    };
    form.nested(
        |ui, contents| drop(header.show_unindented(ui, contents)),
        |form| form.list("parameter", &mut kind.params, |form, param| param_fields(form, param, keys), new),
    );
}

/// Picks among variants. The one that is chosen already keeps what it holds.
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
        "What it does here, where the game's code is missing.",
        &mut kind.stand_in,
        variants,
    );
    match &mut kind.stand_in {
        StandIn::RunFor(seconds) => {
            form.number("Seconds", "How long it runs before it succeeds.", seconds, "s", 0.0..=1e6)
        }
        StandIn::Value(value) => {
            form.row("Value type", "The type of the value.", |ui| {
                let (response, chosen) = type_picker(ui, &value.value_type().to_string(), None);
                (response, chosen.flatten().map(|chosen| *value = chosen).is_some())
            });
            form.row("Value", "An input gives it. A task or a service writes it to its output keys.", |ui| {
                Form::value_field(ui, value)
            });
        }
        StandIn::Script(function) => form.row(
            "Function",
            "A function of the agent's script. It is given a map of the node's parameters.",
            |ui| {
                let (response, chosen) = keys.function_picker(ui, Some(function), None);
                (response, chosen.flatten().map(|chosen| *function = chosen).is_some())
            },
        ),
        _ => {}
    }
}

fn choices_of(names: &[String]) -> Vec<Choice> {
    names.iter().map(|name| Choice::new(name.clone(), words(name).to_lowercase())).collect()
}

fn param_fields(form: &mut Form, param: &mut Param, keys: &Keys) {
    form.text("Parameter", "Its name, such as range.", &mut param.name);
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
    pick_variant(form, "Takes", "What a designer gives for it.", &mut param.kind, variants);
    match &mut param.kind {
        ParamKind::Number { min, max } => {
            form.number("At least", "The least that it may be.", min, "", -1e9..=1e9);
            form.number("At most", "The most that it may be.", max, "", -1e9..=1e9);
            form.text("Unit", "Such as m or s.", &mut param.unit);
        }
        ParamKind::Choice(choices) => {
            let known: Vec<String> = choices.iter().map(|choice| choice.name.clone()).collect();
            let mut names = known.clone();
            form.words("Choices", "The words to choose from.", &mut names);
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
            form.pick("Key type", "What the key may hold.", types, items, "Several");
            form.flag("Is an output", "The node writes the key, where others read it.", writes);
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
    form.row("Default", "What it is until a designer changes it.", |ui| {
        let (response, chosen) = param_field(ui, &param.clone().fixed().optional(), param.default.as_ref(), None, keys);
        (response, chosen.map(|chosen| param.default = chosen).is_some())
    });
    form.flag("Optional", "It may be left with no value at all.", &mut param.optional);
    form.text("Tooltip", "Shown beside its field.", &mut param.description);
}
