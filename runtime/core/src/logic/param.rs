//! One parameter of a kind of node or input.

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use super::{Arg, AssetKind, Value, ValueType};

/// One option of a choice parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Choice {
    /// The name in files.
    pub name: String,
    /// The text in the editor.
    pub label: String,
}

impl Choice {
    #[doc(hidden)]
    pub fn new(name: String, label: String) -> Self {
        Self { name, label }
    }
}

/// The type of a parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum ParamKind {
    /// True or false.
    Flag,
    /// A number from `min` to `max`.
    Number {
        /// The minimum.
        min: f32,
        /// The maximum.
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
    /// Maps keys of a subtree to the caller's keys or to values.
    Mapping,
    /// A value of any type.
    Value,
    /// One of a list of options.
    Choice(Vec<Choice>),
    /// A blackboard key itself, not its value.
    Key {
        /// The types that the key may hold.
        types: Vec<ValueType>,
        /// True if the node writes the key, false if it only reads it.
        writes: bool,
    },
    /// A value with the same type as the key in the named parameter.
    ValueFor(String),
}

impl ParamKind {
    /// The type of the parameter's value, if that is fixed.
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
        /// The name in files.
        pub name: String = String::new() => always,
        /// The type.
        pub kind: ParamKind = ParamKind::Flag => always,
        /// The value to use when a file leaves the parameter out.
        pub default: Option<Arg> = None,
        /// Whether the parameter may have no value.
        pub optional: bool = false,
        /// Whether the parameter may be bound to a key instead of a literal, if its type allows that.
        pub bindable: bool = true,
        /// Such as `m` or `s`. May be empty.
        pub unit: String = String::new(),
        /// One or two sentences for a designer.
        pub description: String = String::new(),
        /// The name of a choice parameter, and the options for which this parameter does not apply.
        pub unused_when: Option<(String, Vec<String>)> = None,
        /// The port name in BehaviorTree.CPP files, if that is not a valid name in Prowl.
        #[doc(hidden)]
        pub xml_name: String = String::new(),
        /// The C++ type of that port, if it was imported with one.
        #[doc(hidden)]
        pub xml_type: String = String::new(),
        /// Whether that port is both an input and an output.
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

    /// A required text parameter.
    pub fn text(name: &str, description: &str) -> Self {
        Self::new(name, ParamKind::Text, None, description)
    }

    /// Makes this a number parameter with a range from `min` to `max`.
    pub fn between(self, min: f32, max: f32) -> Self {
        Self { kind: ParamKind::Number { min, max }, ..self }
    }

    /// The path of an environment query. Read it with [`Args::asset`](super::Args::asset).
    pub fn query(name: &str, description: &str) -> Self {
        Self::new(name, ParamKind::Asset(AssetKind::Query), None, description)
    }

    /// The path of a prefab. Read it with [`Args::asset`](super::Args::asset).
    pub fn prefab(name: &str, description: &str) -> Self {
        Self::new(name, ParamKind::Asset(AssetKind::Prefab), None, description)
    }

    /// A true or false parameter.
    pub fn flag(name: &str, default: bool, description: &str) -> Self {
        Self::new(name, ParamKind::Flag, Some(Arg::Literal(default.into())), description)
    }

    /// A number that cannot be negative, with its unit.
    pub fn number(name: &str, default: f32, unit: &str, description: &str) -> Self {
        let kind = ParamKind::Number { min: 0.0, max: 1e6 };
        Self { unit: unit.to_owned(), ..Self::new(name, kind, Some(Arg::Literal(default.into())), description) }
    }

    /// A choice between `(name, label)` options. The first is the default.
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

    /// Sets the default.
    pub fn or(self, default: Arg) -> Self {
        Self { default: Some(default), ..self }
    }

    /// Allows the parameter to have no value.
    pub fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    /// Forbids binding the parameter to a key.
    pub fn fixed(self) -> Self {
        Self { bindable: false, ..self }
    }

    /// Hides the parameter while the choice parameter `param` is one of `choices`.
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
