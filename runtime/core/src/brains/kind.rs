//! The two traits that each kind of logic implements: one to compile it, and one to run it.
//!
//! No method has a default, so that a new kind cannot forget to save its state or to report it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::sync::Arc;

use super::{BrainReport, Definition, Library};
use crate::logic::{AssetPath, Children, Compiler, Context, EntityId, Host, LogicId, Registry, Status};

/// An asset that compiles to a program, which all agents share.
pub trait LogicAsset {
    /// The compiled form.
    type Program<H: Host>;

    /// Assets compile in rising order of this number. One that embeds the programs of others needs a higher number.
    const COMPILE_PASS: u8;

    /// Compiles the asset, and reports what is wrong with it to `compiler`. The program is dropped if there is an error.
    ///
    /// Call `compiler.refer_to` for each asset that it runs, or `compiler.run_tasks` for a list of tasks.
    fn compile<H: Host>(&self, cx: &CompileContext<H>, compiler: &mut Compiler) -> Option<Self::Program<H>>;

    /// Reports warnings that can be found only after all logic has been compiled.
    fn lint<H: Host>(&self, path: &AssetPath, library: &Library<H>, compiler: &mut Compiler);

    /// The names of its states, which scripts, scenarios and nodes may refer to.
    fn state_names(&self) -> Vec<&str>;
}

/// What an asset can see of the project while it is compiled.
pub struct CompileContext<'a, H: Host> {
    pub(super) id: LogicId,
    pub(super) path: &'a AssetPath,
    pub(super) registry: &'a Registry<H>,
    pub(super) definitions: &'a BTreeMap<AssetPath, Definition<'a>>,
    /// It has the programs of the earlier passes.
    pub(super) library: &'a Library<H>,
    /// The assets that a node of some tree refers to.
    pub(super) used_by_trees: &'a BTreeSet<LogicId>,
}

/// A kind of logic that an agent can run, by itself or as the body of a state.
pub trait BrainKind: LogicAsset {
    /// One agent's progress in the program.
    type State: Clone + Debug;

    /// The state as a saved game or a reload keeps it. It must not hold an index that an edit of the asset can change.
    type Saved;

    /// Whether `tick` can return success or failure, so that a transition can wait for it.
    const CAN_FINISH: bool;

    /// The state of an agent that has not started. Allocate here, so that `tick` does not have to.
    fn new_state<H: Host>(program: &Self::Program<H>) -> Self::State;

    /// Thinks once. `children` runs the body of a choice.
    ///
    /// When the choice changes, abort the old body, push a `Signal` for scripts and breakpoints, and trace
    /// `Traced::Started` for coverage. Do not change it while an Uninterruptible node runs. A kind with named states also
    /// writes `Key::STATE`. `state_machine/program.rs` does all this.
    fn tick<H: Host>(
        program: &Self::Program<H>,
        state: &mut Self::State,
        cx: &mut Context<H>,
        children: &mut impl Children<H>,
    ) -> Status;

    /// Stops whatever is running, innermost first. It may be called when nothing is running.
    fn abort<H: Host>(
        program: &Self::Program<H>,
        state: &mut Self::State,
        cx: &mut Context<H>,
        children: &mut impl Children<H>,
    );

    /// Everything that the program chooses among. A body must be listed here, or the agent gets no state for it.
    fn choices<H: Host>(program: &Self::Program<H>) -> impl Iterator<Item = Alternative<'_>>;

    /// The choice that is running.
    fn active_choice<'p, H: Host>(program: &'p Self::Program<H>, state: &Self::State) -> Option<Alternative<'p>>;

    /// The name to show in the timeline's state lane. A scenario's `State` fact tests the same name.
    fn active_state<'p, H: Host>(program: &'p Self::Program<H>, state: &Self::State) -> Option<&'p Arc<str>>;

    /// Whether it has a state or a behavior of this name that a game can force.
    fn can_force<H: Host>(program: &Self::Program<H>, name: &str) -> bool;

    /// Clears each reference to an entity that has left the world.
    fn forget_entities(state: &mut Self::State, has_left: &dyn Fn(EntityId) -> bool);

    /// Adds what it is doing to the report that games and the debugger read.
    fn report<H: Host>(
        program: &Self::Program<H>,
        state: &Self::State,
        id: LogicId,
        library: &Library<H>,
        report: &mut BrainReport,
    );

    /// Returns `None` if the state equals a new one.
    fn save<H: Host>(program: &Self::Program<H>, state: &Self::State) -> Option<Self::Saved>;

    /// The reverse of `save`, for a program that may have been edited since. `None` gives the agent a new state.
    ///
    /// If `may_run` is false, its parent is not running it, and the result must not be running either.
    fn restore<H: Host>(program: &Self::Program<H>, saved: &Self::Saved, may_run: bool) -> Option<Self::State>;

    /// Before a reload, aborts the running parts that `edited` no longer has. The caller handles the active choice.
    fn abort_removed<H: Host>(
        program: &Self::Program<H>,
        state: &mut Self::State,
        edited: &Self::Program<H>,
        cx: &mut Context<H>,
    );
}

/// One of the things that a brain chooses among, such as a state or a utility behavior.
#[derive(Clone, Copy, Debug)]
pub struct Alternative<'a> {
    /// Identifies it across a reload: the name of a state, or the path of a behavior.
    pub name: &'a str,
    /// The logic that runs while it is chosen.
    pub body: Option<LogicId>,
}
