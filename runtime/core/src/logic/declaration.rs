//! The description of a kind of node or input. The loader, the checker and the editor all use it.

use prowl_base::sparse::sparse_struct;
use serde::{Deserialize, Serialize};

use super::{Arg, Call, FormatVersion, Param, Value};

/// The prefix that files put before the name of a game's own kind of node or input.
pub const GAME_NAMESPACE: &str = "game.";

/// The category of a kind: where it can be used, and how many children it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "NodeType")]
pub enum Role {
    /// A tree node with any number of children.
    Composite,
    /// A tree node with one child.
    Decorator,
    /// A tree node with one child. It runs at an interval while the child runs.
    Service,
    /// A tree node that tests something. If it has a child, the child runs only if the test passes.
    Condition,
    /// A tree node with no children.
    Task,
    /// A value that a utility consideration reads.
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

/// What a game's own node or input does when the game's code is not available, as in the editor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("Stub", "Mock", "Placeholder"))]
pub enum StandIn {
    /// A task succeeds, a condition is true, an input returns its maximum, and a node with children runs them in order.
    Succeed,
    /// A node fails at once. An input returns its minimum.
    Fail,
    /// A task succeeds after this many seconds.
    RunFor(f32),
    /// A task or a service writes this value to its output keys. An input returns it.
    Value(Value),
    /// The node calls this function of the agent's script, with a map of its parameters. A node with children runs them
    /// while the function succeeds.
    Script(String),
}

impl StandIn {
    /// Whether a kind with this role can use this stand-in.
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
    /// A `.kinds.ron` file: a game's own kinds of node and input. They are exported from the game's code, or declared
    /// by a designer before the code exists.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Kinds {
        /// The format version.
        pub version: FormatVersion = FormatVersion => always,
        /// The declarations. Their names have no `game.` prefix.
        pub kinds: Vec<Declaration> = Vec::new(),
    }
}

sparse_struct! {
    /// Describes a kind of node or utility input: its name, its parameters and how the editor shows it.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Declaration {
        /// The name in files, such as `MoveTo`.
        pub name: String = String::new() => always,
        /// The category. The registry sets this.
        pub role: Role = Role::Task => always,
        /// One or two sentences for a designer.
        pub description: String = String::new(),
        /// The heading that the editor lists it under.
        pub group: String = "Game".to_owned(),
        /// The name of a Phosphor icon, such as `footprints`.
        pub icon: String = "puzzle-piece".to_owned(),
        /// The template for the node's row in the editor: see [`summary`](Self::summary()). If empty, the row shows the
        /// name and the parameters.
        pub summary: String = String::new(),
        /// The parameters, in the order in which the editor shows them.
        pub params: Vec<Param> = Vec::new(),
        /// For an input: whether it is read once for each perceived target.
        pub needs_target: bool = false,
        /// For an input: its unit, and the minimum and maximum that a new consideration starts with.
        pub measure: (String, f32, f32) = (String::new(), 0.0, 1.0),
        /// What it does when the game's code is not available.
        pub stand_in: StandIn = StandIn::Succeed,
        /// The version of the state that its nodes keep: see [`state_version`](Self::state_version()).
        pub state_version: u32 = 0,
        /// The ID in BehaviorTree.CPP files, if that is not a valid name in Prowl.
        #[doc(hidden)]
        pub xml_name: String = String::new(),
    }
}

impl Declaration {
    /// Creates a declaration with no parameters.
    pub fn new(name: &str, description: &str) -> Self {
        Self { name: name.to_owned(), description: description.to_owned(), ..Self::default() }
    }

    /// Sets the heading and the icon in the editor's add menu.
    pub fn listed_under(self, group: &str, icon: &str) -> Self {
        Self { group: group.to_owned(), icon: icon.to_owned(), ..self }
    }

    /// Sets the template for the node's row in the editor.
    ///
    /// `{name}` is replaced by that parameter's value. Text in `[…]` is shown only if its parameters are in use and
    /// differ from their defaults. Inside brackets, `{name?}` tests the parameter but prints nothing, and `{name!}` is
    /// shown even at its default.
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

    /// Marks an input as read once for each target.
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

    /// The argument that a call gives for a parameter, or else the default.
    #[doc(hidden)]
    pub fn arg<'a>(&'a self, call: &'a Call, param: &str) -> Option<&'a Arg> {
        call.args.get(param).or_else(|| self.params.iter().find(|p| p.name == param)?.default.as_ref())
    }

    /// Whether a parameter applies, given the call's other arguments.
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
