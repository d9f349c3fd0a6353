//! A brain: one agent's blackboard, and its run of a tree, a machine or an archetype, however they nest.

mod compile;
mod dispatch;
mod dynamic_subtree;
mod library;
mod report;
mod saved;
pub mod state_machine;
pub mod tree;
pub mod utility;

use prowl_base::math::Random;

use crate::logic::{
    AssetPath, Blackboard, BrainTickState, Children, Clock, Context, EntityId, EventId, Forced, Host, Key, Signal,
    Status,
};
pub(crate) use compile::Definition;
pub(crate) use dispatch::Run;
pub use dispatch::RunState;
use dispatch::Runner;
pub(crate) use dynamic_subtree::DynamicSubtree;
pub use library::{Library, Program};
pub use report::{ArchetypeReport, BehaviorReport, BrainReport, MachineReport, NodeChange, TreeReport};
pub(crate) use saved::SavedBrain;

/// One agent's mind. It holds only state: the programs are in the [`Library`] that it was made with, and every call
/// must be given that same library.
#[derive(Clone, Debug)]
pub struct Brain {
    /// What it knows.
    pub blackboard: Blackboard,
    random: Random,
    /// Its logic first, and then all that can run under it, each after everything that can run it.
    runs: Vec<Run>,
    thought: BrainTickState,
    last_think: Option<u64>,
}

impl Brain {
    /// A brain that runs `logic`, or with none is only a blackboard. `None` if the library cannot run that asset.
    pub fn new<H: Host>(library: &Library<H>, logic: Option<&AssetPath>, random: Random) -> Option<Self> {
        let mut blackboard = Blackboard::with_room(library.names.key_count());
        // As with no target, so that "nearer than" is false for an agent that cannot see, too.
        blackboard.set(Key::TARGET_DISTANCE, f32::MAX);
        blackboard.set(Key::TARGET_AGE, f32::MAX);
        library.defaults.iter().for_each(|(key, value)| _ = blackboard.set(*key, value.clone()));
        Some(Self {
            blackboard,
            random,
            runs: Run::all_under(library, logic)?,
            thought: BrainTickState::default(),
            last_think: None,
        })
    }

    /// Thinks once. A tree gives its result, and starts again next time; machines and archetypes always run on.
    pub fn think<'a, H: Host>(&'a mut self, library: &Library<H>, agent: H::Agent<'a>, clock: Clock) -> Status {
        if !(self.thought.events.is_empty() && self.thought.fired.is_empty()) {
            self.thought.events = std::mem::take(&mut self.thought.fired);
        }
        (self.thought.has_changed_state, self.thought.failed_tree) = (false, None);
        let dt = self.last_think.replace(clock.tick).map_or(0.0, |last| clock.seconds_since(last));
        let root = self.runs.first().map(|run| run.logic);
        let (mut runner, mut cx) = self.split(library, agent, clock, dt);
        let status = root.map_or(Status::Running, |root| runner.tick(root, &mut cx));
        cx.thought.forced = None;
        status
    }

    /// Aborts whatever is running, innermost first. The next think starts from the beginning.
    pub fn abort<'a, H: Host>(&'a mut self, library: &Library<H>, agent: H::Agent<'a>, clock: Clock) {
        let root = self.runs.first().map(|run| run.logic);
        let (mut runner, mut cx) = self.split(library, agent, clock, 0.0);
        root.inspect(|&root| runner.abort(root, &mut cx));
    }

    /// Fires an event for its state machines. If none is waiting for it in the next think, it is forgotten.
    pub fn fire(&mut self, event: EventId) {
        self.thought.fire(event);
    }

    /// Makes the outermost running machine that has a state of this name change to it in the next think, whatever its
    /// transitions say, and even if it is in that state already.
    pub fn force_state(&mut self, name: &str) {
        self.thought.forced = Some(Forced::State(name.into()));
    }

    /// Makes the behaviour of this name start in the next think, and stay whatever the scores until it ends. `None` lets
    /// the scores decide again.
    pub fn force_behavior(&mut self, name: Option<&str>) {
        self.thought.forced = Some(Forced::Behavior(name.map(Into::into)));
    }

    /// Aborts what is running and moves to other logic, keeping the blackboard. False, and nothing changes, if the library
    /// cannot run that asset.
    pub fn set_logic<'a, H: Host>(
        &'a mut self,
        library: &Library<H>,
        logic: Option<&AssetPath>,
        agent: H::Agent<'a>,
        clock: Clock,
    ) -> bool {
        let Some(fresh) = Run::all_under(library, logic) else { return false };
        let mut ended = std::mem::replace(&mut self.runs, fresh);
        let root = ended.first().map(|run| run.logic);
        let (_, mut cx) = self.split(library, agent, clock, 0.0);
        root.inspect(|&root| Runner { library, runs: &mut ended }.abort(root, &mut cx));
        cx.thought.last_task = None;
        true
    }

    /// The bytes of state that it keeps for its trees.
    #[doc(hidden)]
    pub fn tree_state_size(&self) -> usize {
        self.runs.iter().map(|run| if let RunState::Tree(state) = &run.state { state.size() } else { 0 }).sum()
    }

    /// Whether any of its machines has a state of this name, or any of its archetypes such a behaviour.
    pub(crate) fn knows<H: Host>(&self, library: &Library<H>, name: &str) -> bool {
        self.runs.iter().any(|run| match library.program(run.logic) {
            Some(Program::Machine(machine)) => machine.bodies().any(|(state, _)| **state == *name),
            Some(Program::Archetype(archetype)) => {
                archetype.behaviors.iter().any(|(behavior, _)| *behavior.name == *name)
            }
            _ => false,
        })
    }

    /// Drops all that it holds of an entity which has left the world.
    pub(crate) fn forget(&mut self, entity: EntityId) {
        self.blackboard.forget(entity);
        for run in &mut self.runs {
            if let RunState::Archetype(state) = &mut run.state {
                state.forget(entity);
            }
        }
    }

    pub(crate) fn parts_for_script(&mut self) -> (&mut Blackboard, &mut Random) {
        (&mut self.blackboard, &mut self.random)
    }

    /// The asset that it runs.
    pub fn logic<'l, H: Host>(&self, library: &'l Library<H>) -> Option<&'l AssetPath> {
        self.runs.first().map(|run| library.path(run.logic))
    }

    /// What it did in its last think or abort.
    pub fn signals(&self) -> &[Signal] {
        &self.thought.signals
    }

    #[inline]
    fn split<'a, 'l, H: Host>(
        &'a mut self,
        library: &'l Library<H>,
        agent: H::Agent<'a>,
        clock: Clock,
        dt: f32,
    ) -> (Runner<'l, 'a, H>, Context<'a, H>) {
        let Self { blackboard, random, runs, thought, .. } = self;
        thought.signals.clear();
        (Runner { library, runs }, Context { agent, blackboard, random, clock, dt, thought })
    }
}
