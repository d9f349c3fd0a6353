//! How a kind of node or input describes itself. Loading, checking and the editor all work from this.

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use super::{Arg, Call, FormatVersion, Param, Value};

/// What the name of each of a game's own kinds starts with, where a tree or a consideration uses it.
pub const GAME_NAMESPACE: &str = "game.";

/// Where a kind can stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Role {
    /// A tree node with any number of children.
    Composite,
    /// A tree node with one child.
    Decorator,
    /// A tree node with one child, that works at an interval while that child runs.
    Service,
    /// A tree node that gates one child, or alone is a check.
    Condition,
    /// A tree node with no children.
    Task,
    /// What a utility consideration reads.
    Input,
}

impl Role {
    /// Every role.
    pub const ALL: [Self; 6] =
        [Self::Task, Self::Condition, Self::Decorator, Self::Composite, Self::Service, Self::Input];

    /// The most children that a node of this role can have.
    #[doc(hidden)]
    pub fn max_children(self) -> usize {
        match self {
            Self::Composite => usize::MAX,
            Self::Decorator | Self::Service | Self::Condition => 1,
            Self::Task | Self::Input => 0,
        }
    }
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Debug::fmt(self, f)
    }
}

/// What one of a game's own kinds does where the game's code is not there, as in the editor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum StandIn {
    /// A task succeeds, a condition holds, an input gives its maximum, and a node with children runs them in order.
    Succeed,
    /// It fails at once. An input gives its minimum.
    Fail,
    /// A task succeeds after this many seconds.
    RunFor(f32),
    /// A task or a service writes this to its output keys, and an input gives it.
    Value(Value),
    /// A node calls this function of the agent's script, with a map of its parameters. One with children runs them
    /// while it succeeds.
    Script(String),
}

impl StandIn {
    /// Whether it has a meaning for a kind in this role.
    #[doc(hidden)]
    pub fn suits(&self, role: Role) -> bool {
        match self {
            Self::Succeed | Self::Fail => true,
            Self::RunFor(_) => role == Role::Task,
            Self::Value(value) => {
                matches!(role, Role::Task | Role::Service) || (role == Role::Input && value.as_number().is_some())
            }
            Self::Script(_) => role != Role::Input,
        }
    }
}

sparse_struct! {
    /// A `.kinds.ron` file: a game's own kinds, exported from its code or declared by a designer ahead of it.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Kinds {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// Each by its name within the game's namespace.
        pub kinds: Vec<Declaration> = Vec::new(),
    }
}

sparse_struct! {
    /// A kind of node or input.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Declaration {
        /// As files have it, such as `MoveTo`.
        pub name: String = String::new() => always,
        /// Where it can stand. The registry sets this.
        pub role: Role = Role::Task => always,
        /// One or two sentences for a designer.
        pub description: String = String::new(),
        /// The heading that the editor lists it under.
        pub group: String = "Game".to_owned(),
        /// The name of a Phosphor icon, such as `footprints`.
        pub icon: String = "puzzle-piece".to_owned(),
        /// How a row reads: see [`summary`](Self::summary()). Left empty, it is its name and its parameters.
        pub summary: String = String::new(),
        /// Its parameters, in the order in which the editor shows them.
        pub params: Vec<Param> = Vec::new(),
        /// An input that is read once for each perceived target.
        pub needs_target: bool = false,
        /// An input's unit, and the range that a new consideration starts with.
        pub measure: (String, f32, f32) = (String::new(), 0.0, 1.0),
        /// What it does where the game's code is not there.
        pub stand_in: StandIn = StandIn::Succeed,
        /// The version of the state that its nodes keep: see [`state_version`](Self::state_version()).
        pub state_version: u32 = 0,
        /// Its ID in BehaviorTree.CPP files, where that would not do as its name.
        #[doc(hidden)]
        pub xml_name: String = String::new(),
    }
}

impl Declaration {
    /// A kind with no parameters yet.
    pub fn new(name: &str, description: &str) -> Self {
        Self { name: name.to_owned(), description: description.to_owned(), ..Self::default() }
    }

    /// Sets its heading and its icon.
    pub fn listed_under(self, group: &str, icon: &str) -> Self {
        Self { group: group.to_owned(), icon: icon.to_owned(), ..self }
    }

    /// Sets how a row reads. `{name}` stands for a parameter. Text in `[…]` shows only when the parameters in it are
    /// in use and not at their defaults, and there `{name?}` counts as a parameter but shows nothing, and `{name!}` shows even at its default.
    pub fn summary(self, template: &str) -> Self {
        Self { summary: template.to_owned(), ..self }
    }

    /// Adds a parameter.
    pub fn param(mut self, param: Param) -> Self {
        self.params.push(param);
        self
    }

    /// Sets the version of the node's `State`. Raise it whenever you change what the state's bytes mean.
    ///
    /// A saved game holds the state of each running node. If the saved version differs from this one, the node starts
    /// again, and does not misread the old bytes.
    pub fn state_version(self, version: u32) -> Self {
        Self { state_version: version, ..self }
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
    #[doc(hidden)]
    pub fn title(&self) -> String {
        words(self.name.strip_prefix(GAME_NAMESPACE).unwrap_or(&self.name))
    }

    pub(super) fn summary_or_title(&self) -> String {
        if !self.summary.is_empty() {
            return self.summary.clone();
        }
        let params = self.params.iter().map(|param| format!("[, {} {{{}}}]", param.name.replace('_', " "), param.name));
        std::iter::once(self.title()).chain(params).collect()
    }

    /// What a call gives for a parameter, or else the default.
    #[doc(hidden)]
    pub fn arg<'a>(&'a self, call: &'a Call, param: &str) -> Option<&'a Arg> {
        call.args.get(param).or_else(|| self.params.iter().find(|p| p.name == param)?.default.as_ref())
    }

    /// Whether a parameter has any meaning, given the call's other parameters.
    #[doc(hidden)]
    pub fn uses(&self, call: &Call, param: &Param) -> bool {
        param.unused_when.as_ref().is_none_or(
            |(other, choices)| !matches!(self.arg(call, other), Some(Arg::Choice(chosen)) if choices.contains(chosen)),
        )
    }

    /// A call in words, such as "Move to target, within 1.5 m".
    #[doc(hidden)]
    pub fn summarize(&self, call: &Call) -> String {
        let parts = self.summary.split(['[', ']']).enumerate();
        parts.filter_map(|(index, part)| self.fill(part, call, index % 2 == 1)).collect()
    }

    fn fill(&self, template: &str, call: &Call, only_if_set: bool) -> Option<String> {
        let pieces = template.split(['{', '}']).enumerate().map(|(index, piece)| {
            let Some(param) =
                self.params.iter().find(|p| index % 2 == 1 && p.name == piece.trim_end_matches(['?', '!']))
            else {
                return Some(piece.to_owned());
            };
            let arg = self.arg(call, &param.name);
            let as_number =
                |arg: Option<&Arg>| if let Some(Arg::Literal(value)) = arg { Value::as_number(value) } else { None };
            let is_default = arg == param.default.as_ref()
                || as_number(arg).is_some_and(|number| Some(number) == as_number(param.default.as_ref()));
            if only_if_set && ((is_default && !piece.ends_with('!')) || !self.uses(call, param)) {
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
    let mut label = String::with_capacity(name.len() + 4);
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
