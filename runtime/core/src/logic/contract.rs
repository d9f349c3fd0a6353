//! The one contract for everything that runs: enter, tick until it succeeds or fails, exit.
//!
//! Whatever is interrupted is aborted exactly once, innermost first, and starts from its beginning next time.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::Random;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Blackboard, EntityId, EventId, Key, NodeRef, Trace, Traced, Value};

/// What a tick gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    /// It wants another tick.
    Running,
    /// It is done.
    Succeeded,
    /// It cannot be done.
    Failed,
}

/// Why something stopped running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// It succeeded.
    Succeeded,
    /// It failed.
    Failed,
    /// It was interrupted.
    Aborted,
}

/// True is success, and false is failure.
impl From<bool> for Status {
    fn from(has_succeeded: bool) -> Self {
        if has_succeeded { Self::Succeeded } else { Self::Failed }
    }
}

impl Status {
    #[inline]
    pub(crate) fn ending(self) -> Option<Ending> {
        match self {
            Self::Running => None,
            Self::Succeeded => Some(Ending::Succeeded),
            Self::Failed => Some(Ending::Failed),
        }
    }
}

/// Time, as a whole number of ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clock {
    /// The present tick, from 0.
    pub tick: u64,
    /// Ticks a second.
    pub rate: u32,
}

impl Clock {
    /// The fewest ticks that last this many seconds.
    pub fn ticks_in(&self, seconds: f32) -> u64 {
        // 0.1 as an `f32` is a little over a tenth, and must still be 6 ticks at 60 a second.
        (f64::from(seconds) * f64::from(self.rate) * (1.0 - 1e-7)).ceil() as u64
    }

    /// The first tick by which this many more seconds have passed.
    pub fn after(&self, seconds: f32) -> u64 {
        self.tick.saturating_add(self.ticks_in(seconds))
    }

    /// Seconds since an earlier tick.
    #[inline]
    pub fn seconds_since(&self, tick: u64) -> f32 {
        (self.tick.saturating_sub(tick) as f64 / f64::from(self.rate)) as f32
    }

    /// Whether at least this many seconds have passed since an earlier tick.
    pub fn has_passed(&self, seconds: f32, since: u64) -> bool {
        self.tick.saturating_sub(since) >= self.ticks_in(seconds)
    }

    /// Seconds since tick 0.
    pub fn seconds(&self) -> f64 {
        self.tick as f64 / f64::from(self.rate)
    }
}

/// How an agent came to know where a target is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Sense {
    /// It saw it.
    Sight,
    /// It heard it.
    Hearing,
    /// It was hurt by it.
    Damage,
    /// One of its squad saw it.
    Squad,
}

/// Someone whom an agent senses or remembers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Target {
    /// Who it is.
    pub entity: EntityId,
    /// Where it was last sensed.
    pub position: Vec3,
    /// Whether it is in sight.
    pub visible: bool,
    /// The tick on which it was last sensed.
    pub sensed_at: u64,
    /// How.
    pub sense: Sense,
    /// Metres from the agent to `position`.
    pub distance: f32,
    /// Degrees between the agent's facing and `position`, 0 to 180.
    pub angle: f32,
    /// 1 while it is sensed, falling to 0 as it is forgotten.
    pub confidence: f32,
}

impl Target {
    /// A target that is in sight, with its distance and angle still to be filled in.
    pub fn seen(entity: EntityId, position: Vec3, tick: u64) -> Self {
        let (distance, angle) = (0.0, 0.0);
        Self { entity, position, visible: true, sensed_at: tick, sense: Sense::Sight, distance, angle, confidence: 1.0 }
    }
}

/// Names a branch, a state or a behaviour, for as long as which a claim lasts. The default is none of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope(pub(crate) u64);

impl Scope {
    /// The id as 64 bits, for other languages. The default scope gives 0.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The reverse of [`to_bits`](Self::to_bits). Returns `None` for 0.
    pub fn from_bits(bits: u64) -> Option<Self> {
        if bits == 0 { None } else { Some(Self(bits)) }
    }
}

/// What logic runs inside: Prowl's world, or a game's own. `()` is a host with nothing to offer.
pub trait Host: Sized + 'static {
    /// What a node is lent of the agent that it runs on.
    type Agent<'a>;

    /// Called when a state machine changes state.
    fn stop_moving(_agent: &mut Self::Agent<'_>) {}

    /// Called when a branch, state or behaviour in which something may have been claimed is left.
    fn leave_scope(_agent: &mut Self::Agent<'_>, _scope: Scope) {}

    /// Those whom utility behaviours are scored against.
    fn targets<'b>(_agent: &'b Self::Agent<'_>) -> &'b [Target] {
        &[]
    }

    /// Called when a utility behaviour picks a target or lets it go, so that the target keys can follow.
    fn choose_target(_cx: &mut Context<Self>, _target: Option<EntityId>) {}

    /// A key on another entity's blackboard.
    fn key_of<'b>(_agent: &'b Self::Agent<'_>, _entity: EntityId, _key: Key) -> Option<&'b Value> {
        None
    }

    /// What an entity is called in a log.
    fn name_of(_agent: &Self::Agent<'_>, _entity: EntityId) -> Option<Arc<str>> {
        None
    }

    /// Calls a function of the agent's script.
    fn call_script(_cx: &mut Context<Self>, _call: ScriptCall) -> Status {
        Status::Failed
    }
}

/// A node's call of a script function.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ScriptCall<'a> {
    /// The function's name.
    pub function: &'a str,
    /// It must give true or false.
    pub is_condition: bool,
    /// For a function that stands in for one of the game's nodes: that node's parameters.
    pub params: Option<&'a [(Arc<str>, Value)]>,
    /// What it claims lasts until this is left.
    pub scope: Scope,
}

impl<'a> ScriptCall<'a> {
    /// A call of a function that returns what a Script Task's function does.
    pub fn new(function: &'a str, scope: Scope) -> Self {
        Self { function, is_condition: false, params: None, scope }
    }
}

impl Host for () {
    type Agent<'a> = ();
}

/// Something that a brain did, for its host to hear of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Signal {
    /// A state machine entered this state.
    StateEntered(Arc<str>),
    /// A state machine thought in this state.
    StateUpdated(Arc<str>),
    /// A state machine left this state.
    StateExited(Arc<str>),
    /// This utility behaviour started.
    BehaviorStarted(Arc<str>),
    /// This utility behaviour ended.
    BehaviorEnded(Arc<str>, Ending),
    /// Logic wrote this to the log.
    Logged(Arc<str>),
}

/// A compiled asset's place in its library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LogicId(pub u32);

/// What the next think is told to do, whatever the logic says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Forced {
    State(Arc<str>),
    /// `None` lets the archetype choose again.
    Behavior(Option<Arc<str>>),
}

/// What all levels of a brain share during a think.
#[derive(Clone, Debug, Default)]
pub struct BrainTickState {
    /// Fired before this think began.
    pub events: SmallVec<[EventId; 4]>,
    /// Fired since, and so for the next one.
    pub fired: SmallVec<[EventId; 4]>,
    pub has_changed_state: bool,
    pub forced: Option<Forced>,
    /// How many Uninterruptible nodes are running.
    pub uninterruptible_count: u32,
    /// Each cooldown that has been started, with the tick on which it is over.
    pub cooldowns: Vec<(u64, u64)>,
    pub last_task: Option<NodeRef>,
    /// A tree failed as a whole in this think.
    pub failed_tree: Option<LogicId>,
    pub signals: Vec<Signal>,
    pub trace: Option<Box<Trace>>,
}

impl BrainTickState {
    #[inline]
    pub fn note(&mut self, entry: impl FnOnce() -> Traced) {
        if let Some(trace) = &mut self.trace {
            trace.entries.push(entry());
        }
    }

    pub fn notes_values(&self) -> bool {
        self.trace.as_ref().is_some_and(|trace| trace.scrutiny.of_values)
    }

    pub fn fire(&mut self, event: EventId) {
        if !self.fired.contains(&event) {
            self.fired.push(event);
        }
    }
}

/// All that a running node can reach.
pub struct Context<'a, H: Host> {
    /// What the host lends of the agent.
    pub agent: H::Agent<'a>,
    /// The agent's blackboard.
    pub blackboard: &'a mut Blackboard,
    /// The agent's own generator.
    pub random: &'a mut Random,
    /// The world's clock. Timers should use this.
    pub clock: Clock,
    /// Seconds since the agent last thought.
    pub dt: f32,
    pub(crate) thought: &'a mut BrainTickState,
}

impl<H: Host> Context<'_, H> {
    /// Fires an event, which every state machine of this agent sees in the next think.
    pub fn fire(&mut self, event: EventId) {
        self.thought.fire(event);
    }

    /// Writes a line to the log.
    pub fn log(&mut self, text: &str) {
        self.thought.signals.push(Signal::Logged(text.into()));
    }
}

/// A leaf of a tree. One value serves every agent, so what differs between them goes in `State`.
pub trait Task<H: Host>: Send + Sync + 'static {
    /// What it remembers between ticks.
    type State: bytemuck::Pod;

    /// Starts a run. A tick follows at once.
    fn enter(&self, _cx: &mut Context<H>) -> Self::State {
        bytemuck::Zeroable::zeroed()
    }

    /// Does some work.
    fn tick(&self, state: &mut Self::State, cx: &mut Context<H>) -> Status;

    /// Ends a run. Every `enter` is followed by exactly one of these.
    fn exit(&self, _state: Self::State, _cx: &mut Context<H>, _ending: Ending) {}
}

/// All that a utility input can read.
#[non_exhaustive]
pub struct InputContext<'a, 'b, H: Host> {
    /// The agent.
    pub cx: &'a Context<'b, H>,
    /// The target that the behaviour is being scored against, if it needs one.
    pub target: Option<&'a Target>,
    /// The tick on which the behaviour last started.
    pub activated_at: Option<u64>,
    /// The tick on which it last ended.
    pub deactivated_at: Option<u64>,
}

/// Runs the logic that a state or a behaviour holds, which they know only by its handle.
pub trait Children<H: Host> {
    fn tick(&mut self, child: LogicId, cx: &mut Context<H>) -> Status;

    /// Does nothing if the child is not running.
    fn abort(&mut self, child: LogicId, cx: &mut Context<H>);

    /// Whether a behaviour of an archetype is running somewhere among them.
    fn run_a_behavior(&self) -> bool;
}
