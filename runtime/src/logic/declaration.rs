//! How a kind of node or input describes itself. Loading, checking and the editor all work from this.

use super::{Arg, Call, Value, ValueType};

/// Where a kind can stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Role {
    /// A tree node with any number of children.
    Composite,
    /// A tree node that gates one child, or alone is a check.
    Condition,
    /// A tree node with no children.
    Task,
    /// What a utility consideration reads.
    Input,
}

impl Role {
    /// The most children that a node of this role can have.
    pub fn max_children(self) -> usize {
        match self {
            Self::Composite => usize::MAX,
            Self::Condition => 1,
            Self::Task | Self::Input => 0,
        }
    }
}

/// One of the words that a parameter offers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Choice {
    /// As files have it.
    pub name: String,
    /// As the editor shows it.
    pub label: String,
}

/// What a parameter takes.
#[derive(Clone, Debug, PartialEq)]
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

/// One parameter of a kind.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Param {
    /// As files have it.
    pub name: String,
    /// What it takes.
    pub kind: ParamKind,
    /// What it is when a file leaves it out.
    pub default: Option<Arg>,
    /// It may be left with no value at all.
    pub optional: bool,
    /// It may be bound to a key in place of a literal.
    pub bindable: bool,
    /// Such as `m` or `s`. May be empty.
    pub unit: String,
    /// One or two sentences for a designer.
    pub description: String,
    /// A choice parameter, and those of its choices with which this one has no meaning.
    pub unused_when: Option<(String, Vec<String>)>,
}

impl Param {
    fn new(name: &str, kind: ParamKind, default: Option<Arg>, description: &str) -> Self {
        let bindable = matches!(kind, ParamKind::Flag | ParamKind::Number { .. } | ParamKind::ValueFor(_));
        let (name, description) = (name.to_owned(), description.to_owned());
        Self { name, kind, default, optional: false, bindable, unit: String::new(), description, unused_when: None }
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

    /// An argument in words, with its unit.
    pub fn describe(&self, arg: &Arg) -> String {
        match (arg, &self.kind) {
            (Arg::Choice(name), ParamKind::Choice(choices)) => {
                choices.iter().find(|choice| choice.name == *name).map_or(name, |choice| &choice.label).clone()
            }
            (Arg::Literal(value), _) => format!("{value} {}", self.unit).trim_end().to_owned(),
            (Arg::Key(text) | Arg::Choice(text) | Arg::Other(text), _) => text.clone(),
        }
    }
}

/// A kind of node or input.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Declaration {
    /// As files have it, such as `MoveTo`.
    pub name: String,
    /// Where it can stand. The registry sets this.
    pub role: Role,
    /// The heading that the editor lists it under.
    pub group: String,
    /// The name of a Phosphor icon, such as `footprints`.
    pub icon: String,
    /// One or two sentences for a designer.
    pub description: String,
    /// Its parameters, in the order in which the editor shows them.
    pub params: Vec<Param>,
    /// An input that is read once for each perceived target.
    pub needs_target: bool,
    /// An input's unit, and the range that a new consideration starts with.
    pub measure: (String, f32, f32),
    summary: String,
}

impl Declaration {
    /// A kind with no parameters yet.
    pub fn new(name: &str, description: &str) -> Self {
        Self {
            name: name.to_owned(),
            role: Role::Task,
            group: "Game".to_owned(),
            icon: "puzzle-piece".to_owned(),
            description: description.to_owned(),
            params: Vec::new(),
            needs_target: false,
            measure: (String::new(), 0.0, 1.0),
            summary: words(name),
        }
    }

    /// Sets its heading and its icon.
    pub fn listed_under(self, group: &str, icon: &str) -> Self {
        Self { group: group.to_owned(), icon: icon.to_owned(), ..self }
    }

    /// Sets how a row reads. `{name}` stands for a parameter. Text in `[…]` shows only when the parameters in it are
    /// in use and not at their defaults, and there `{name?}` counts as a parameter but shows nothing.
    pub fn summary(self, template: &str) -> Self {
        Self { summary: template.to_owned(), ..self }
    }

    /// Adds a parameter.
    pub fn param(mut self, param: Param) -> Self {
        self.params.push(param);
        self
    }

    /// Marks an input as being about one target.
    pub fn for_each_target(self) -> Self {
        Self { needs_target: true, ..self }
    }

    /// Sets an input's unit and its usual range.
    pub fn measured_in(self, unit: &str, min: f32, max: f32) -> Self {
        Self { measure: (unit.to_owned(), min, max), ..self }
    }

    /// Its name in words, such as "Move To".
    pub fn title(&self) -> String {
        words(&self.name)
    }

    /// What a call gives for a parameter, or else the default.
    pub fn arg<'a>(&'a self, call: &'a Call, param: &str) -> Option<&'a Arg> {
        call.args.get(param).or_else(|| self.params.iter().find(|p| p.name == param)?.default.as_ref())
    }

    /// Whether a parameter has any meaning, given the call's other parameters.
    pub fn uses(&self, call: &Call, param: &Param) -> bool {
        param.unused_when.as_ref().is_none_or(
            |(other, choices)| !matches!(self.arg(call, other), Some(Arg::Choice(chosen)) if choices.contains(chosen)),
        )
    }

    /// A call in words, such as "Move to target, within 1.5 m".
    pub fn summarize(&self, call: &Call) -> String {
        let parts = self.summary.split(['[', ']']).enumerate();
        parts.filter_map(|(index, part)| self.fill(part, call, index % 2 == 1)).collect()
    }

    fn fill(&self, template: &str, call: &Call, only_if_set: bool) -> Option<String> {
        let pieces = template.split(['{', '}']).enumerate().map(|(index, piece)| {
            let Some(param) = self.params.iter().find(|p| index % 2 == 1 && p.name == piece.trim_end_matches('?'))
            else {
                return Some(piece.to_owned());
            };
            let arg = self.arg(call, &param.name);
            let as_number =
                |arg: Option<&Arg>| if let Some(Arg::Literal(value)) = arg { Value::as_number(value) } else { None };
            let is_default = arg == param.default.as_ref()
                || as_number(arg).is_some_and(|number| Some(number) == as_number(param.default.as_ref()));
            if only_if_set && (is_default || !self.uses(call, param)) {
                return None;
            }
            Some(if piece.ends_with('?') {
                String::new()
            } else {
                arg.map_or("…".to_owned(), |arg| param.describe(arg))
            })
        });
        pieces.collect()
    }
}

/// A name from a file as a label: `MoveTo` becomes "Move To", and `min_time` becomes "Min time".
pub fn words(name: &str) -> String {
    let mut label = String::new();
    for letter in name.chars() {
        if label.is_empty() {
            label.extend(letter.to_uppercase());
            continue;
        }
        if letter.is_uppercase() && label.ends_with(char::is_lowercase) {
            label.push(' ');
        }
        label.push(if letter == '_' { ' ' } else { letter });
    }
    label
}
