//! Every kind of node and input that a host offers.

use std::sync::Arc;

use prowl_base::hash::ByName;

use super::erased::{CompositeAdapter, DUE_SIZE, ServiceAdapter};
use super::{
    Args, Call, Compiler, Composite, Context, Declaration, ErasedComposite, ErasedTask, FindingCode, GAME_NAMESPACE,
    GameState, Host, InputContext, Key, Kinds, Names, Param, RecorderWrapper, Role, Task, did_you_mean,
};

pub(crate) type InputFn<H> = Box<dyn Fn(&InputContext<H>) -> f32 + Send + Sync>;
pub(crate) type ConditionFn<H> = Box<dyn Fn(&mut Context<H>) -> bool + Send + Sync>;
type Build<T> = Box<dyn Fn(&Args) -> T + Send + Sync>;

/// The options of every condition's `aborts`. In an option's index, bit 0 aborts the child and bit 1 later branches.
const ABORTS: [(&str, &str); 4] =
    [("None", "nothing"), ("Own", "its child"), ("LowerPriority", "later branches"), ("Both", "both")];

/// The nodes that a tree's interpreter runs itself.
#[derive(Clone, Copy)]
pub(crate) enum Flow {
    Selector,
    Sequence,
    Condition,
    Uninterruptible,
    Subtree,
}

pub(crate) enum Builder<H: Host> {
    Flow(Flow),
    Task(Build<Box<dyn ErasedTask<H>>>),
    Condition(Build<ConditionFn<H>>),
    Composite(Build<Box<dyn ErasedComposite<H>>>),
    Input(Build<InputFn<H>>),
}

/// The ways in which a node can end, for the checker.
#[derive(Clone, Copy)]
pub(crate) struct Outcomes {
    pub can_succeed: bool,
    pub can_fail: bool,
}

impl Outcomes {
    pub const ANY: Self = Self { can_succeed: true, can_fail: true };
}

pub(crate) struct Entry<H: Host> {
    pub declaration: Declaration,
    pub title: Arc<str>,
    pub builder: Builder<H>,
    /// How the node can end, given how its first child can end.
    pub possible_outcomes: fn(&Args, Outcomes) -> Outcomes,
    /// For expensive conditions: evaluate again only when the key in this parameter changes.
    pub depends_on: Option<&'static str>,
    /// The node may take a claim, which must be released when its branch is left.
    pub claims: bool,
    /// The node's results depend on perception, so "why" also explains what the agent sensed.
    pub perceives: bool,
    /// Reports invalid combinations of parameters, and what the node requires of its agent.
    pub check: fn(&Args, &mut Compiler),
    /// As the game declared it. `None` for a built-in kind.
    pub(super) declared: Option<Declaration>,
    /// For a game's kind whose nodes are recorded.
    pub(super) game_state: Option<GameState>,
}

/// All kinds of node and utility input. Files are loaded and checked against the registry, and the editor builds its
/// menus and forms from it.
///
/// A game's own kinds have a namespace, so they cannot clash with future built-in kinds: a kind declared as `Attack` is
/// `game.Attack` in files. In each `add_` method, `build` runs once for each node of that kind when its asset is
/// compiled. A new kind replaces an earlier one with the same name.
#[doc(alias("Factory", "NodeFactory"))]
pub struct Registry<H: Host> {
    pub(super) entries: Vec<Arc<Entry<H>>>,
    /// The index in `entries` of each kind.
    index_by_name: ByName<usize>,
    /// Whether kinds added from now on belong to the game.
    pub(crate) is_open_to_game: bool,
    pub(crate) names: Names,
    /// Wraps the kinds added from now on, to record their calls.
    pub(crate) node_recorder: Option<RecorderWrapper<H>>,
}

impl<H: Host> Clone for Registry<H> {
    fn clone(&self) -> Self {
        Self {
            entries: self.entries.clone(),
            index_by_name: self.index_by_name.clone(),
            is_open_to_game: self.is_open_to_game,
            names: self.names.clone(),
            node_recorder: self.node_recorder,
        }
    }
}

impl<H: Host> Registry<H> {
    pub(crate) fn empty() -> Self {
        Self {
            entries: Vec::new(),
            index_by_name: ByName::default(),
            is_open_to_game: false,
            names: Names::default(),
            node_recorder: None,
        }
    }

    /// Adds a kind of task. It can also be a state's body, or a utility behavior's logic.
    pub fn add_task<T: Task<H>>(
        &mut self,
        declaration: Declaration,
        build: impl Fn(&Args) -> T + Send + Sync + 'static,
    ) {
        let builder = Builder::Task(Box::new(move |args| Box::new(build(args))));
        self.add_code(declaration, Role::Task, builder, size_of::<T::State>());
    }

    /// Adds a kind of condition. It also gets the parameter `aborts`. A condition that can abort is evaluated on every
    /// tick.
    pub fn add_condition<F>(&mut self, declaration: Declaration, build: impl Fn(&Args) -> F + Send + Sync + 'static)
    where
        F: Fn(&mut Context<H>) -> bool + Send + Sync + 'static,
    {
        self.add_code(declaration, Role::Condition, Builder::Condition(Box::new(move |args| Box::new(build(args)))), 0);
    }

    /// Adds a kind of node with exactly one child.
    pub fn add_decorator<T: Composite<H>>(
        &mut self,
        declaration: Declaration,
        build: impl Fn(&Args) -> T + Send + Sync + 'static,
    ) {
        let builder = Builder::Composite(Box::new(move |args| Box::new(CompositeAdapter(build(args)))));
        self.add_code(declaration, Role::Decorator, builder, size_of::<T::State>());
    }

    /// Adds a kind of node with any number of children.
    pub fn add_composite<T: Composite<H>>(
        &mut self,
        declaration: Declaration,
        build: impl Fn(&Args) -> T + Send + Sync + 'static,
    ) {
        let builder = Builder::Composite(Box::new(move |args| Box::new(CompositeAdapter(build(args)))));
        self.add_code(declaration, Role::Composite, builder, size_of::<T::State>());
    }

    /// Adds a kind of service. It also gets the parameter `interval`.
    ///
    /// The task is entered and ticked before the service's child starts, ticked again at each interval, and exited
    /// after the child. The status that the task returns is ignored.
    pub fn add_service<T: Task<H>>(
        &mut self,
        declaration: Declaration,
        build: impl Fn(&Args) -> T + Send + Sync + 'static,
    ) {
        self.add_any_service(declaration, false, build);
    }

    /// Adds a kind of service that waits for an answer, such as for a claim or a query. While its task returns
    /// `Running`, the task is ticked on every think, and the service's child does not start.
    pub fn add_waiting_service<T: Task<H>>(
        &mut self,
        declaration: Declaration,
        build: impl Fn(&Args) -> T + Send + Sync + 'static,
    ) {
        self.add_any_service(declaration, true, build);
    }

    /// With `waits`, a task that returns Running is waiting for an answer. It is ticked on every update until it has
    /// one, and the child does not start before the first answer.
    pub(crate) fn add_any_service<T: Task<H>>(
        &mut self,
        declaration: Declaration,
        waits: bool,
        build: impl Fn(&Args) -> T + Send + Sync + 'static,
    ) {
        let build = move |args: &Args| {
            Box::new(ServiceAdapter { task: build(args), interval: args.bound("interval"), waits }) as _
        };
        self.add_code(
            declaration,
            Role::Service,
            Builder::Composite(Box::new(build)),
            DUE_SIZE + size_of::<T::State>(),
        );
    }

    /// Adds a kind of utility input.
    pub fn add_input<F>(&mut self, declaration: Declaration, build: impl Fn(&Args) -> F + Send + Sync + 'static)
    where
        F: Fn(&InputContext<H>) -> f32 + Send + Sync + 'static,
    {
        self.add_code(declaration, Role::Input, Builder::Input(Box::new(move |args| Box::new(build(args)))), 0);
    }

    /// Returns the key with this name, for the game's own code. All logic compiled with this registry from now on uses
    /// the same key.
    pub fn key(&mut self, name: &str) -> Key {
        self.names.key(name)
    }

    fn add_code(&mut self, declaration: Declaration, role: Role, builder: Builder<H>, state_size: usize) {
        self.add(declaration, role, builder);
        self.record_latest(GameState { size: state_size, has_code: true });
    }

    pub(crate) fn add(&mut self, mut declaration: Declaration, role: Role, builder: Builder<H>) {
        declaration.role = role;
        let declared = if self.is_open_to_game { Some(declaration.clone()) } else { None };
        declaration.summary = declaration.summary_or_title();
        if self.is_open_to_game {
            declaration.name.insert_str(0, GAME_NAMESPACE);
        }
        if role == Role::Condition {
            let tip = "Keeps testing while the tree runs. It can abort its child when the test becomes false, and \
                abort the later branches of the nearest Selector when the test becomes true.";
            declaration.params.push(Param::choice("aborts", &ABORTS, tip));
            declaration.summary += "[, aborts {aborts}]";
        } else if role == Role::Service {
            declaration.params.push(Param::number(
                "interval",
                0.25,
                "s",
                "The time between runs. With 0, it runs on every think.",
            ));
            declaration.summary += ", every {interval}";
        }
        let possible_outcomes: fn(&Args, Outcomes) -> Outcomes =
            if role == Role::Service { |_, child| child } else { |_, _| Outcomes::ANY };
        if let Some(&index) = self.index_by_name.get(&declaration.name) {
            self.entries.remove(index);
            for (index, entry) in self.entries.iter().enumerate() {
                self.index_by_name.insert(&*entry.declaration.name, index);
            }
        }
        self.index_by_name.insert(&*declaration.name, self.entries.len());
        self.entries.push(Arc::new(Entry {
            title: declaration.title().into(),
            declaration,
            builder,
            possible_outcomes,
            depends_on: None,
            claims: false,
            perceives: false,
            check: |_, _| {},
            declared,
            game_state: None,
        }));
    }

    /// The built-in kind that was just added, to set more of its fields.
    pub(crate) fn latest(&mut self) -> &mut Entry<H> {
        self.entries.last_mut().and_then(Arc::get_mut).expect("a kind has just been added")
    }

    /// Tells the checker that the built-in kind that was just added cannot fail.
    pub(crate) fn never_fails(&mut self) {
        self.latest().possible_outcomes = |_, _| Outcomes { can_succeed: true, can_fail: false };
    }

    /// Every kind, in the order in which they were added.
    pub fn declarations(&self) -> impl Iterator<Item = &Declaration> {
        self.entries.iter().map(|entry| &entry.declaration)
    }

    /// The kind with this name.
    pub fn declaration(&self, kind: &str) -> Option<&Declaration> {
        Some(&self.entries[*self.index_by_name.get(kind)?].declaration)
    }

    /// Updates a project's list with the game's kinds. Keeps the list's stand-ins, and kinds that only the list has.
    #[doc(hidden)]
    pub fn export(&self, list: &mut Kinds) {
        for declared in self.entries.iter().filter_map(|entry| entry.declared.clone()) {
            match list.kinds.iter_mut().find(|listed| listed.name == declared.name) {
                Some(listed) => *listed = Declaration { stand_in: listed.stand_in.clone(), ..declared },
                None => list.kinds.push(declared),
            }
        }
    }

    /// Finds the kind of input or node that a call names. Reports an error if there is none.
    pub(crate) fn look_up(&self, call: &Call, as_input: bool, compiler: &mut Compiler) -> Option<&Entry<H>> {
        let fitting = || self.entries.iter().filter(|entry| (entry.declaration.role == Role::Input) == as_input);
        let found = self.index_by_name.get(&call.kind).map(|&index| &self.entries[index]);
        let found = found.filter(|entry| (entry.declaration.role == Role::Input) == as_input);
        if found.is_none() {
            let names = || fitting().map(|entry| entry.declaration.name.as_str());
            let of_game = names().find(|name| name.strip_prefix(GAME_NAMESPACE) == Some(&call.kind));
            let hint = of_game
                .map(|name| format!(" The game's is written `r#{name}`."))
                .or_else(|| did_you_mean(&call.kind, names()));
            let hint = hint.unwrap_or_else(|| " Replace it, or declare it among the game's nodes.".to_owned());
            compiler.error(
                FindingCode::UnknownNodeKind,
                format!("There is no kind of {} named `{}`.{hint}", if as_input { "input" } else { "node" }, call.kind),
            );
        }
        found.map(|entry| &**entry)
    }
}
