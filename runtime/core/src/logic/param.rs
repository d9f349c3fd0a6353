//! One parameter of a kind of node or input.

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use super::{Arg, AssetKind, Value, ValueType};

/// One of the words that a parameter offers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Choice {
    /// As files have it.
    pub name: String,
    /// As the editor shows it.
    pub label: String,
}

impl Choice {
    #[doc(hidden)]
    pub fn new(name: String, label: String) -> Self {
        Self { name, label }
    }
}

/// What a parameter takes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum ParamKind {
    /// On or off.
    Flag,
    /// A number from `min` to `max`.
    Number {
        /// The least.
        min: f32,
        /// The most.
        max: f32,
    },
    /// A whole number that is not negative.
    Count,
    /// Text.
    Text,
    /// Text in which `{name}` stands for the value of a key.
    Template,
    /// The name of a state machine event that the node fires.
    Event,
    /// The name of a function in the agent's script.
    Function,
    /// The path of an asset.
    Asset(AssetKind),
    /// For some keys of a subtree, the caller's key or a value.
    Mapping,
    /// A value of any type.
    Value,
    /// One of a few words.
    Choice(Vec<Choice>),
    /// A blackboard key itself, not its value.
    Key {
        /// The types that the key may hold.
        types: Vec<ValueType>,
        /// The node writes the key, where others read it.
        writes: bool,
    },
    /// A value to go with the key in another parameter, and so of that key's type.
    ValueFor(String),
}

impl ParamKind {
    /// The type of its value, if that is always the same.
    pub(super) fn value_type(&self) -> Option<ValueType> {
        match self {
            Self::Flag => Some(ValueType::Bool),
            Self::Number { .. } => Some(ValueType::Float),
            Self::Count => Some(ValueType::Int),
            Self::Text | Self::Template | Self::Event | Self::Function | Self::Asset(_) | Self::Choice(_) => {
                Some(ValueType::Text)
            }
            Self::Mapping | Self::Value | Self::Key { .. } | Self::ValueFor(_) => None,
        }
    }
}

sparse_struct! {
    /// One parameter of a kind.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Param {
        /// As files have it.
        pub name: String = String::new() => always,
        /// What it takes.
        pub kind: ParamKind = ParamKind::Flag => always,
        /// What it is when a file leaves it out.
        pub default: Option<Arg> = None,
        /// It may be left with no value at all.
        pub optional: bool = false,
        /// It may be bound to a key in place of a literal, if its kind allows.
        pub bindable: bool = true,
        /// Such as `m` or `s`. May be empty.
        pub unit: String = String::new(),
        /// One or two sentences for a designer.
        pub description: String = String::new(),
        /// A choice parameter, and those of its choices with which this one has no meaning.
        pub unused_when: Option<(String, Vec<String>)> = None,
        /// Its port in BehaviorTree.CPP files, where that would not do as its name.
        #[doc(hidden)]
        pub xml_name: String = String::new(),
        /// The C++ type of that port, if it was imported with one.
        #[doc(hidden)]
        pub xml_type: String = String::new(),
        /// That port is read as well as written.
        #[doc(hidden)]
        pub xml_inout: bool = false,
    }
}

impl Param {
    /// A parameter of any kind.
    pub fn new(name: &str, kind: ParamKind, default: Option<Arg>, description: &str) -> Self {
        Self { name: name.to_owned(), kind, default, description: description.to_owned(), ..Self::default() }
    }

    /// Whether a file may bind it to a key.
    #[doc(hidden)]
    pub fn can_be_bound(&self) -> bool {
        use ParamKind::*;
        self.bindable && matches!(self.kind, Flag | Number { .. } | Count | Text | Value | ValueFor(_))
    }

    /// A whole number that cannot be negative.
    pub fn count(name: &str, default: u32, description: &str) -> Self {
        Self::new(name, ParamKind::Count, Some(i64::from(default).into()), description)
    }

    /// Text, which must be given.
    pub fn text(name: &str, description: &str) -> Self {
        Self::new(name, ParamKind::Text, None, description)
    }

    /// Lets a number be from `min` to `max`.
    pub fn between(self, min: f32, max: f32) -> Self {
        Self { kind: ParamKind::Number { min, max }, ..self }
    }

    /// A switch.
    pub fn flag(name: &str, default: bool, description: &str) -> Self {
        Self::new(name, ParamKind::Flag, Some(Arg::Literal(default.into())), description)
    }

    /// A number that cannot be negative, with its unit.
    pub fn number(name: &str, default: f32, unit: &str, description: &str) -> Self {
        let kind = ParamKind::Number { min: 0.0, max: 1e6 };
        Self { unit: unit.to_owned(), ..Self::new(name, kind, Some(Arg::Literal(default.into())), description) }
    }

    /// One of some `(name, label)` pairs. The first is the default.
    pub fn choice(name: &str, choices: &[(&str, &str)], description: &str) -> Self {
        let default = choices.first().map(|(name, _)| Arg::Choice((*name).to_owned()));
        let choices = choices.iter().map(|&(name, label)| Choice { name: name.to_owned(), label: label.to_owned() });
        Self::new(name, ParamKind::Choice(choices.collect()), default, description)
    }

    /// A key to read.
    pub fn key(name: &str, types: &[ValueType], description: &str) -> Self {
        Self::new(name, ParamKind::Key { types: types.to_vec(), writes: false }, None, description)
    }

    /// A key to write.
    pub fn output(name: &str, types: &[ValueType], description: &str) -> Self {
        Self::new(name, ParamKind::Key { types: types.to_vec(), writes: true }, None, description)
    }

    /// A value of the type of the key in the parameter `key_param`.
    pub fn value_for(name: &str, key_param: &str, description: &str) -> Self {
        Self::new(name, ParamKind::ValueFor(key_param.to_owned()), None, description)
    }

    /// Gives it a default.
    pub fn or(self, default: Arg) -> Self {
        Self { default: Some(default), ..self }
    }

    /// Lets it be left with no value.
    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    /// Forbids binding it to a key.
    pub fn fixed(self) -> Self {
        Self { bindable: false, ..self }
    }

    /// Hides it while the choice parameter `param` is one of `choices`.
    pub fn unused_when(self, param: &str, choices: &[&str]) -> Self {
        Self { unused_when: Some((param.to_owned(), choices.iter().map(|&name| name.to_owned()).collect())), ..self }
    }

    /// An argument in words, with its unit, on one line.
    #[doc(hidden)]
    pub fn describe(&self, arg: &Arg) -> String {
        match (arg, &self.kind) {
            (Arg::Choice(name), ParamKind::Choice(choices)) => {
                choices.iter().find(|choice| choice.name == *name).map_or(name, |choice| &choice.label).clone()
            }
            (Arg::Literal(Value::Text(name)), ParamKind::Event | ParamKind::Function) => name.to_string(),
            (Arg::Literal(Value::Text(path)), ParamKind::Asset(_)) => super::AssetPath::new(path).stem().to_owned(),
            (Arg::Map(entries), _) => entries
                .iter()
                .map(|(name, arg)| format!("{name} = {}", self.describe(arg)))
                .collect::<Vec<_>>()
                .join(", "),
            (Arg::Literal(value), _) => format!("{value} {}", self.unit).trim_end().replace('\n', " "),
            (Arg::Key(text) | Arg::Choice(text) | Arg::Other(text), _) => text.clone(),
        }
    }
}
