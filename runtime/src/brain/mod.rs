//! A brain: one agent's blackboard, and its run of a tree, a machine or an archetype, however they nest.
//!
//! A brain needs no world:
//!
//! ```
//! use prowl_runtime::brain::{Brain, Library};
//! use prowl_runtime::logic::{AssetPath, Clock, Registry};
//! use prowl_runtime::math::Random;
//! use prowl_runtime::project::{Asset, Assets};
//!
//! let path = AssetPath::new("alarm.tree.ron");
//! let tree = r#"(root: Sequence(children: [Wait(seconds: 1), SetValue(key: Key("awake"), value: true)]))"#;
//! let assets = Assets::from_iter([(path.clone(), Asset::parse(&path, tree)?)]);
//! let library: Library<()> = assets.compile(&Registry::without_world())?;
//!
//! let mut brain = Brain::new(&library, Some(&path), Random::new(7, 0)).unwrap();
//! let awake = library.names().find_key("awake").unwrap();
//! brain.think(&library, (), Clock { tick: 0, rate: 60 });
//! assert!(!brain.blackboard.has(awake));
//! brain.think(&library, (), Clock { tick: 60, rate: 60 });
//! assert!(brain.blackboard.get_or(awake, false));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod dispatch;
mod library;
mod report;

use crate::logic::{AssetPath, Blackboard, Children, Clock, Context, EventId, Host, Key, Signal, Status, Thought};
use crate::math::Random;
use dispatch::{Run, Runner};
pub(crate) use library::Definition;
pub use library::Library;
pub use report::{ArchetypeReport, BehaviorReport, BrainReport, MachineReport, NodeChange, TreeReport};

/// One agent's mind. It holds only state: the programs are in the [`Library`] that it was made with, and every call
/// must be given that same library.
#[derive(Clone, Debug)]
pub struct Brain {
    /// What it knows.
    pub blackboard: Blackboard,
    random: Random,
    /// Its logic first, and then all that can run under it, each after everything that can run it.
    runs: Vec<Run>,
    thought: Thought,
    last_think: Option<u64>,
}

impl Brain {
    /// A brain that runs `logic`, or with none is only a blackboard. `None` if the library cannot run that asset.
    pub fn new<H: Host>(library: &Library<H>, logic: Option<&AssetPath>, random: Random) -> Option<Self> {
        let mut blackboard = Blackboard::default();
        // As with no target, so that "nearer than" is false for an agent that cannot see, too.
        blackboard.set(Key::TARGET_DISTANCE, f32::MAX);
        blackboard.set(Key::TARGET_AGE, f32::MAX);
        library.defaults.iter().for_each(|(key, value)| _ = blackboard.set(*key, value.clone()));
        Some(Self {
            blackboard,
            random,
            runs: Run::all_under(library, logic)?,
            thought: Thought::default(),
            last_think: None,
        })
    }

    /// Thinks once. A tree gives its result, and starts again next time; machines and archetypes always run on.
    pub fn think<'a, H: Host>(&'a mut self, library: &Library<H>, agent: H::Agent<'a>, clock: Clock) -> Status {
        self.thought.events.clear();
        std::mem::swap(&mut self.thought.events, &mut self.thought.fired);
        self.thought.has_changed_state = false;
        let dt = self.last_think.replace(clock.tick).map_or(0.0, |last| clock.seconds_since(last));
        let root = self.runs.first().map(|run| run.logic);
        let (mut runner, mut cx) = self.split(library, agent, clock, dt);
        root.map_or(Status::Running, |root| runner.tick(root, &mut cx))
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

    /// The asset that it runs.
    pub fn logic<'l, H: Host>(&self, library: &'l Library<H>) -> Option<&'l AssetPath> {
        self.runs.first().map(|run| library.path(run.logic))
    }

    /// What it did in its last think or abort.
    pub fn signals(&self) -> &[Signal] {
        &self.thought.signals
    }

    /// Moves to other logic, or to a newer library, and keeps the blackboard. If only parameters have changed, it
    /// carries on where it is. `new` must be able to run that asset.
    pub(crate) fn reload<'a, H: Host>(
        &'a mut self,
        (old, new): (&Library<H>, &Library<H>),
        logic: Option<&AssetPath>,
        agent: H::Agent<'a>,
        clock: Clock,
    ) {
        let fresh = Run::all_under(new, logic).unwrap_or_default();
        let layout = |library: &Library<H>, run: &Run| (library.path(run.logic).clone(), library.shape(run.logic));
        let fits = self.runs.iter().map(|run| layout(old, run)).eq(fresh.iter().map(|run| layout(new, run)));
        if fits {
            self.thought.signals.clear();
            self.runs.iter_mut().zip(fresh).for_each(|(run, fresh)| run.logic = fresh.logic);
        } else {
            let mut ended = std::mem::replace(&mut self.runs, fresh);
            let root = ended.first().map(|run| run.logic);
            // These nodes are numbered as the old library has them, so they are not traced.
            let was_watched = self.thought.trace.is_some();
            let (_, mut cx) = self.split(old, agent, clock, 0.0);
            root.inspect(|&root| Runner { library: old, runs: &mut ended }.abort(root, &mut cx));
            cx.thought.trace = was_watched.then(Vec::new);
        }
    }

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
