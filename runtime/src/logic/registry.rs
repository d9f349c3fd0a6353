//! Every kind of node and input that a host offers.

use super::{Args, Call, Compiler, Context, Declaration, Ending, Host, InputContext, Role, Status, Task, did_you_mean};

/// A task with its state as bytes, so that an agent's whole tree is one small buffer.
pub(crate) trait ErasedTask<H: Host>: Send + Sync {
    fn state_size(&self) -> usize;
    /// `state` starts at the task's own bytes.
    fn run(&self, state: &mut [u8], resume: bool, cx: &mut Context<H>) -> Status;
    fn abort(&self, state: &[u8], cx: &mut Context<H>);
}

impl<H: Host, T: Task<H>> ErasedTask<H> for T {
    fn state_size(&self) -> usize {
        size_of::<T::State>()
    }

    fn run(&self, bytes: &mut [u8], resume: bool, cx: &mut Context<H>) -> Status {
        let bytes = &mut bytes[..size_of::<T::State>()];
        let mut state = if resume { bytemuck::pod_read_unaligned(bytes) } else { self.enter(cx) };
        let status = self.tick(&mut state, cx);
        match status.ending() {
            None => bytes.copy_from_slice(bytemuck::bytes_of(&state)),
            Some(ending) => self.exit(state, cx, ending),
        }
        status
    }

    fn abort(&self, bytes: &[u8], cx: &mut Context<H>) {
        self.exit(bytemuck::pod_read_unaligned(&bytes[..size_of::<T::State>()]), cx, Ending::Aborted);
    }
}

pub(crate) type InputFn<H> = Box<dyn Fn(&InputContext<H>) -> f32 + Send + Sync>;
type Build<T> = Box<dyn Fn(&Args) -> T + Send + Sync>;

/// The nodes that steer a tree, which its interpreter runs itself.
#[derive(Clone, Copy)]
pub(crate) enum Flow {
    Selector,
    Sequence,
    Condition,
}

pub(crate) enum Builder<H: Host> {
    Flow(Flow),
    Task(Build<Box<dyn ErasedTask<H>>>),
    Input(Build<InputFn<H>>),
}

/// The one list of kinds. Files are loaded and checked against it, and the editor's menus and forms are made from it.
pub struct Registry<H: Host> {
    entries: Vec<(Declaration, Builder<H>)>,
}

impl<H: Host> Registry<H> {
    pub(crate) fn empty() -> Self {
        Self { entries: Vec::new() }
    }

    /// Adds a kind of task. `build` runs once for each node of this kind when its tree is compiled.
    pub fn add_task<T: Task<H>>(
        &mut self,
        declaration: Declaration,
        build: impl Fn(&Args) -> T + Send + Sync + 'static,
    ) {
        self.add(declaration, Role::Task, Builder::Task(Box::new(move |args| Box::new(build(args)))));
    }

    /// Adds a kind of utility input. `build` runs once for each consideration that reads it.
    pub fn add_input<F>(&mut self, declaration: Declaration, build: impl Fn(&Args) -> F + Send + Sync + 'static)
    where
        F: Fn(&InputContext<H>) -> f32 + Send + Sync + 'static,
    {
        self.add(declaration, Role::Input, Builder::Input(Box::new(move |args| Box::new(build(args)))));
    }

    /// A kind replaces an earlier one of the same name.
    pub(crate) fn add(&mut self, mut declaration: Declaration, role: Role, builder: Builder<H>) {
        declaration.role = role;
        self.entries.retain(|(earlier, _)| earlier.name != declaration.name);
        self.entries.push((declaration, builder));
    }

    /// Every kind, in the order in which they were added.
    pub fn declarations(&self) -> impl Iterator<Item = &Declaration> {
        self.entries.iter().map(|(declaration, _)| declaration)
    }

    /// The kind with this name.
    pub fn declaration(&self, kind: &str) -> Option<&Declaration> {
        self.declarations().find(|declaration| declaration.name == kind)
    }

    /// The entry for a call that is to be an input, or else a node. Reports it if there is none.
    pub(crate) fn look_up(
        &self,
        call: &Call,
        as_input: bool,
        compiler: &mut Compiler,
    ) -> Option<&(Declaration, Builder<H>)> {
        let fitting = || self.entries.iter().filter(|(declaration, _)| (declaration.role == Role::Input) == as_input);
        let found = fitting().find(|(declaration, _)| declaration.name == call.kind);
        if found.is_none() {
            let hint = did_you_mean(&call.kind, fitting().map(|(declaration, _)| declaration.name.as_str()));
            let hint = hint.unwrap_or_else(|| " Replace it, or register it in the game.".to_owned());
            compiler.error(format!(
                "There is no kind of {} named `{}`.{hint}",
                if as_input { "input" } else { "node" },
                call.kind
            ));
        }
        found
    }
}
