//! The life cycle that all logic follows: enter, tick until it succeeds or fails, exit.
//!
//! Interrupted logic is aborted exactly once, innermost first. It starts from the beginning the next time it runs.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::Random;
use serde::{Deserialize, Serialize};

use super::{Blackboard, EntityId, EventId, Key, NodeRef, Trace, Traced, Value};

/// The result of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[doc(alias = "NodeStatus")]
pub enum Status {
    /// The node has not finished, and needs another tick.
    Running,
    /// The node finished successfully.
    Succeeded,
    /// The node failed.
    Failed,
}

/// Why a node or a behavior stopped running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[doc(alias = "ExitReason")]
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
    /// The current tick, counted from 0.
    pub tick: u64,
    /// Ticks per second.
    pub rate: u32,
}

impl Clock {
    /// Converts seconds to ticks, rounding up.
    pub fn ticks_in(&self, seconds: f32) -> u64 {
        // 0.1 as an `f32` is a little over a tenth, and must still be 6 ticks at 60 a second.
        (f64::from(seconds) * f64::from(self.rate) * (1.0 - 1e-7)).ceil() as u64
    }

    /// The first tick that is at least this many seconds from now.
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

/// How an agent learned where a target is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Sense {
    /// The agent saw the target.
    Sight,
    /// The agent heard the target.
    Hearing,
    /// The target damaged the agent.
    Damage,
    /// A member of the agent's squad saw the target.
    Squad,
}

/// An entity that an agent senses or remembers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Target {
    /// The target entity.
    pub entity: EntityId,
    /// The last known position.
    pub position: Vec3,
    /// Whether the target is in sight.
    pub visible: bool,
    /// The tick on which the target was last sensed.
    pub sensed_at: u64,
    /// How the target was last sensed.
    pub sense: Sense,
    /// Meters from the agent to `position`.
    pub distance: f32,
    /// Degrees between the agent's facing and `position`, 0 to 180.
    pub angle: f32,
    /// 1 while the target is sensed. Falls to 0 as the agent forgets it.
    pub confidence: f32,
}

impl Target {
    /// Creates a visible target. Its `distance` and `angle` are 0.
    pub fn seen(entity: EntityId, position: Vec3, tick: u64) -> Self {
        let (distance, angle) = (0.0, 0.0);
        Self { entity, position, visible: true, sensed_at: tick, sense: Sense::Sight, distance, angle, confidence: 1.0 }
    }
}

/// Identifies the branch, state or behavior that owns a claim. The claim is released when its owner is left. The
/// default scope belongs to no branch, state or behavior.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[doc(alias("ClaimOwner", "Lifetime"))]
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

/// Connects brains to the world that they run in: Prowl's world, or a game's own. Use `()` to run brains with no world.
#[doc(alias("Environment", "Backend"))]
pub trait Host: Sized + 'static {
    /// The agent data that a node can access while it runs.
    type Agent<'a>;

    /// Called when a state machine changes state.
    fn stop_moving(_agent: &mut Self::Agent<'_>) {}

    /// Called when a branch, state or behavior that may own claims is left.
    fn leave_scope(_agent: &mut Self::Agent<'_>, _scope: Scope) {}

    /// The targets that utility behaviors are scored against.
    fn targets<'b>(_agent: &'b Self::Agent<'_>) -> &'b [Target] {
        &[]
    }

    /// Called when a utility behavior picks or drops a target, so that the host can update the target keys.
    fn choose_target(_cx: &mut Context<Self>, _target: Option<EntityId>) {}

    /// Reads a key on another entity's blackboard.
    fn key_of<'b>(_agent: &'b Self::Agent<'_>, _entity: EntityId, _key: Key) -> Option<&'b Value> {
        None
    }

    /// An entity's name, for the log.
    fn name_of(_agent: &Self::Agent<'_>, _entity: EntityId) -> Option<Arc<str>> {
        None
    }

    /// Called when a state machine has entered, updated or left a state. That is the last of the brain's signals.
    #[doc(hidden)]
    fn after_state_signal(_cx: &mut Context<Self>) {}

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
    /// Whether the function must return true or false.
    pub is_condition: bool,
    /// If the function is a stand-in for one of the game's nodes: that node's parameters.
    pub params: Option<&'a [(Arc<str>, Value)]>,
    /// The owner of anything that the function claims.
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

/// A notification from a brain to its host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("BrainEvent", "Notification"))]
pub enum Signal {
    /// A state machine entered this state.
    StateEntered(Arc<str>),
    /// A state machine was updated in this state.
    StateUpdated(Arc<str>),
    /// A state machine left this state.
    StateExited(Arc<str>),
    /// This utility behavior started.
    BehaviorStarted(Arc<str>),
    /// This utility behavior ended.
    BehaviorEnded(Arc<str>, Ending),
    /// Logic wrote this to the log.
    Logged(Arc<str>),
}

/// The index of a compiled asset in its library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LogicId(pub u32);

/// An override for the brain's next update.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Forced {
    State(Arc<str>),
    /// `None` lets the archetype choose again.
    Behavior(Option<Arc<str>>),
}

/// The state that all nested logic of a brain shares during one update.
#[derive(Clone, Debug, Default)]
pub struct BrainTickState {
    pub events: super::EventQueue,
    pub has_changed_state: bool,
    pub forced: Option<Forced>,
    /// How many Uninterruptible nodes are running.
    pub uninterruptible_count: u32,
    /// The id of each running cooldown, and the tick on which it ends.
    pub cooldowns: Vec<(u64, u64)>,
    pub last_task: Option<NodeRef>,
    /// The tree whose root failed in this update.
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

    pub fn records_values(&self) -> bool {
        self.trace.as_ref().is_some_and(|trace| trace.trace_options.records_values)
    }
}

/// Everything that a node can access while it runs.
pub struct Context<'a, H: Host> {
    /// The agent data that the host provides.
    pub agent: H::Agent<'a>,
    /// The agent's blackboard.
    pub blackboard: &'a mut Blackboard,
    /// The agent's own seeded random number generator.
    pub random: &'a mut Random,
    /// The world's clock. Timers should use this.
    pub clock: Clock,
    /// Seconds since the brain's last update.
    pub dt: f32,
    pub(crate) tick_state: &'a mut BrainTickState,
}

impl<H: Host> Context<'_, H> {
    /// Fires an event. Every state machine of this agent sees it in the brain's next update.
    pub fn fire(&mut self, event: EventId) {
        self.tick_state.events.fire(event, self.clock.tick);
    }

    /// Writes a line to the log.
    pub fn log(&mut self, text: &str) {
        self.tick_state.signals.push(Signal::Logged(text.into()));
    }
}

/// A leaf node of a behavior tree. All agents share one instance, so per-agent data goes in `State`.
#[doc(alias("Action", "Leaf"))]
pub trait Task<H: Host>: Send + Sync + 'static {
    /// The per-agent data that the task keeps between ticks.
    type State: bytemuck::Pod;

    /// Called when the task starts. `tick` is called right after it.
    fn enter(&self, _cx: &mut Context<H>) -> Self::State {
        bytemuck::Zeroable::zeroed()
    }

    /// Runs the task for one tick.
    fn tick(&self, state: &mut Self::State, cx: &mut Context<H>) -> Status;

    /// Called when the task ends or is aborted. It is called exactly once for each `enter`.
    fn exit(&self, _state: Self::State, _cx: &mut Context<H>, _ending: Ending) {}
}

/// Everything that a utility input can read.
#[non_exhaustive]
pub struct InputContext<'a, 'b, H: Host> {
    /// The agent, its blackboard and the clock.
    pub cx: &'a Context<'b, H>,
    /// The target that the behavior is being scored against, if it needs one.
    pub target: Option<&'a Target>,
    /// The tick on which the behavior last started.
    pub activated_at: Option<u64>,
    /// The tick on which the behavior last ended.
    pub deactivated_at: Option<u64>,
}

/// Runs the nested logic of a state or a behavior, by its id.
pub trait Children<H: Host> {
    fn tick(&mut self, child: LogicId, cx: &mut Context<H>) -> Status;

    /// Does nothing if the child is not running.
    fn abort(&mut self, child: LogicId, cx: &mut Context<H>);

    /// Whether a utility behavior is running anywhere in the nested logic.
    fn is_running_a_behavior(&self) -> bool;
}
