//! One agent's AI state.

use prowl_base::math::Random;

use super::runner::Runner;
use super::tree::Tree;
use super::{Downcast, Library, Run};
use crate::logic::{
    AssetPath, Blackboard, BrainTickState, Children, Clock, Context, EntityId, EventId, Forced, Host, Key, Signal,
    Status,
};

/// One agent's AI state: its blackboard, and its progress in its behavior trees, state machines and archetypes.
///
/// The programs are in the [`Library`] that the brain was made with. Pass that same library to every method.
#[derive(Clone, Debug)]
#[doc(alias = "AIController")]
pub struct Brain {
    /// The agent's keys and their values.
    pub blackboard: Blackboard,
    pub(super) random: Random,
    /// The root logic comes first. Each other program comes after all the programs that can run it.
    pub(super) runs: Vec<Run>,
    pub(super) tick_state: BrainTickState,
    pub(super) last_think: Option<u64>,
}

impl Brain {
    /// A brain that runs `logic`. With no logic it is only a blackboard. Returns `None` if the library cannot run that
    /// asset.
    pub fn new<H: Host>(library: &Library<H>, logic: Option<&AssetPath>, random: Random) -> Option<Self> {
        let mut blackboard = library.defaults.clone();
        // These are the values for no target, so that "nearer than" is also false for an agent that has no senses.
        blackboard.set(Key::TARGET_DISTANCE, f32::MAX);
        blackboard.set(Key::TARGET_AGE, f32::MAX);
        Some(Self {
            blackboard,
            random,
            runs: Run::all_under(library, logic)?,
            tick_state: BrainTickState::default(),
            last_think: None,
        })
    }

    /// Ticks the logic once. A tree returns its result, and after it finishes starts again on the next think. State
    /// machines and archetypes always return [`Status::Running`].
    #[doc(alias = "tick", alias = "update")]
    pub fn think<'a, H: Host>(&'a mut self, library: &Library<H>, agent: H::Agent<'a>, clock: Clock) -> Status {
        self.tick_state.events.begin_think();
        self.tick_state.has_changed_state = false;
        self.tick_state.failed_tree = None;
        let dt = self.last_think.replace(clock.tick).map_or(0.0, |last| clock.seconds_since(last));
        let root = self.runs.first().map(|run| run.logic);
        let (mut runner, mut cx) = self.runner_and_context(library, agent, clock, dt);
        let status = match root {
            Some(root) => runner.tick(root, &mut cx),
            None => Status::Running,
        };
        cx.tick_state.forced = None;
        cx.tick_state.events.end_think();
        status
    }

    /// Aborts whatever is running, innermost first. The next think starts from the beginning.
    #[doc(alias = "halt")]
    pub fn abort<'a, H: Host>(&'a mut self, library: &Library<H>, agent: H::Agent<'a>, clock: Clock) {
        let root = self.runs.first().map(|run| run.logic);
        let (mut runner, mut cx) = self.runner_and_context(library, agent, clock, 0.0);
        if let Some(root) = root {
            runner.abort(root, &mut cx);
        }
    }

    /// Sends an event to the brain's state machines. The event is dropped if no transition waits for it in the next
    /// think. If a transition fires on an event that was sent before it, it is kept for the think after that.
    #[doc(alias = "send_event")]
    pub fn fire(&mut self, event: EventId) {
        self.fire_at(event, self.last_think.map_or(0, |tick| tick + 1));
    }

    pub(crate) fn fire_at(&mut self, event: EventId, tick: u64) {
        self.tick_state.events.fire(event, tick);
    }

    /// Enters the state of this name in the next think, whatever the transitions say, and even if it is active already.
    /// If several running machines have such a state, the outermost one changes.
    pub fn force_state(&mut self, name: &str) {
        self.tick_state.forced = Some(Forced::State(name.into()));
    }

    /// Starts the utility behavior of this name in the next think. It then runs until it ends, whatever the scores are.
    /// `None` lets the scores decide again.
    pub fn force_behavior(&mut self, name: Option<&str>) {
        self.tick_state.forced = Some(Forced::Behavior(name.map(Into::into)));
    }

    /// Aborts what is running and switches to other logic. The blackboard is kept. Returns false, and changes nothing,
    /// if the library cannot run that asset.
    pub fn set_logic<'a, H: Host>(
        &'a mut self,
        library: &Library<H>,
        logic: Option<&AssetPath>,
        agent: H::Agent<'a>,
        clock: Clock,
    ) -> bool {
        let Some(new_runs) = Run::all_under(library, logic) else { return false };
        let mut old_runs = std::mem::replace(&mut self.runs, new_runs);
        let (_, mut cx) = self.runner_and_context(library, agent, clock, 0.0);
        if let Some(root) = old_runs.first().map(|run| run.logic) {
            Runner { library, runs: &mut old_runs }.abort(root, &mut cx);
        }
        cx.tick_state.last_task = None;
        true
    }

    /// Whether the brain has a state or a utility behavior of this name.
    pub(crate) fn can_force<H: Host>(&self, library: &Library<H>, name: &str) -> bool {
        self.runs.iter().filter_map(|run| library.program(run.logic)).any(|program| program.can_force(name))
    }

    /// Clears each reference to an entity that has left the world.
    pub(crate) fn forget(&mut self, has_left: impl Fn(EntityId) -> bool) {
        self.blackboard.forget_all(&has_left);
        for run in &mut self.runs {
            run.state.forget_entities(&has_left);
        }
    }

    /// Starts to load what a think reads first into the CPU's cache.
    #[inline]
    pub(crate) fn prefetch(&self) {
        self.blackboard.prefetch();
        prowl_base::prefetch::prefetch(&self.runs[..self.runs.len().min(1)]);
    }

    /// Starts to load the state of the root, if that is a tree. It reads what [`prefetch`](Self::prefetch) loads.
    #[inline]
    pub(crate) fn prefetch_root(&self) {
        if let Some(state) = self.runs.first().and_then(|run| Tree::state(&run.state)) {
            state.prefetch();
        }
    }

    pub(crate) fn parts_for_script(&mut self) -> (&mut Blackboard, &mut Random) {
        (&mut self.blackboard, &mut self.random)
    }

    /// The asset at the root of the brain.
    pub fn logic<'l, H: Host>(&self, library: &'l Library<H>) -> Option<&'l AssetPath> {
        self.runs.first().map(|run| library.path(run.logic))
    }

    /// The events of the last think or abort, such as the states that were entered.
    #[doc(alias = "events")]
    pub fn signals(&self) -> &[Signal] {
        &self.tick_state.signals
    }

    /// Also clears the signals of the last think.
    #[inline]
    fn runner_and_context<'a, 'l, H: Host>(
        &'a mut self,
        library: &'l Library<H>,
        agent: H::Agent<'a>,
        clock: Clock,
        dt: f32,
    ) -> (Runner<'l, 'a, H>, Context<'a, H>) {
        let Self { blackboard, random, runs, tick_state, .. } = self;
        tick_state.signals.clear();
        (Runner { library, runs }, Context { agent, blackboard, random, clock, dt, tick_state })
    }
}
