//! The changes that a game's node can make to its agent, as a recording stores them.

use glam::Vec3;
use prowl_base::hash;
use prowl_base::math::{Pose, Random};
use prowl_nav::{NavAgent, OrderId, SavedNavAgent};
use serde::{Deserialize, Serialize};

use super::saved::{SavedClaim, SavedScript, SavedSenses, SavedTactics};
use super::{Body, EventKind, Input, RequestId, SavedPaths, Sim, TacticsState};
use crate::logic::{Blackboard, Context, EntityId, Signal, Value};
use crate::places::AgentClaims;

/// There is a variant for everything that [`Context`] and [`Agent`](super::Agent) let a game's node change.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Change {
    Key(String, Option<Value>),
    Fired(String),
    Signal(Signal),
    /// A script call has moved the brain's signals to the outbox.
    SignalsSent,
    Event(EventKind),
    Command(Input),
    Warned(u64),
    Random(Random),
    Nav {
        agent: Box<SavedNavAgent>,
        #[serde(default)]
        path: SavedPaths,
    },
    Focus(Option<Value>),
    RequestsMade(u64),
    AwaitedRequests(Vec<(RequestId, Option<bool>)>),
    Cooldowns(Vec<(u64, u64)>),
    Motion(Box<AgentMotion>),
    Claims {
        list: Vec<SavedClaim>,
        has_changed: bool,
    },
    Tactics(Box<SavedTactics>),
    Senses(Box<SavedSenses>),
    Script(Box<SavedScript>),
}

/// How an agent moves and turns, apart from its nav agent.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct AgentMotion {
    pose: Pose,
    driven_velocity: Option<Vec3>,
    tracked: Option<(OrderId, EntityId)>,
    turning_to: Option<Value>,
    wander_heading: Option<f32>,
    wander_pitch: Option<f32>,
    flight_velocity: Option<Vec3>,
}

/// The changes that set a whole part of the agent, with the parts as they are now.
fn current_parts(cx: &Context<Sim>) -> [Option<Change>; 11] {
    let body = &*cx.agent.body;
    let motion = AgentMotion {
        pose: body.pose,
        driven_velocity: body.driven,
        tracked: body.tracking,
        turning_to: body.turning_to.clone(),
        wander_heading: body.cold.wander_heading,
        wander_pitch: body.cold.wander_pitch,
        flight_velocity: body.flight,
    };
    let claims = body.claims.list.iter().map(SavedClaim::from).collect();
    [
        Some(Change::Random(cx.random.clone())),
        body.nav.as_ref().map(Change::of_nav),
        Some(Change::Focus(body.focus.clone())),
        Some(Change::RequestsMade(body.cold.requests_made)),
        Some(Change::AwaitedRequests(body.cold.awaited.clone())),
        Some(Change::Cooldowns(cx.tick_state.cooldowns.clone())),
        Some(Change::Motion(Box::new(motion))),
        Some(Change::Claims { list: claims, has_changed: body.claims.has_changed }),
        body.tactics.as_deref().map(|tactics| Change::Tactics(Box::new(tactics.into()))),
        body.senses.as_ref().map(|senses| Change::Senses(Box::new(senses.into()))),
        body.script.as_deref().map(|script| Change::Script(Box::new(SavedScript::of(script)))),
    ]
}

/// An agent's state before a node's code ran.
pub(super) struct Before {
    blackboard: Blackboard,
    part_hashes: [u64; 11],
    signals: Vec<Signal>,
    // The lengths of the lists that a node can only add to.
    fired_count: usize,
    event_count: usize,
    command_count: usize,
    warning_count: usize,
}

impl Before {
    pub fn of(cx: &Context<Sim>) -> Self {
        let body = &cx.agent.body;
        Self {
            blackboard: cx.blackboard.clone(),
            part_hashes: current_parts(cx).map(|part| hash::of(&part)),
            signals: cx.tick_state.signals.clone(),
            fired_count: cx.tick_state.events.waiting().len(),
            event_count: body.outbox.len(),
            command_count: body.commands.len(),
            warning_count: body.cold.warnings.len(),
        }
    }

    /// What has changed since then.
    pub fn changes(&self, cx: &Context<Sim>) -> Vec<Change> {
        let body = &cx.agent.body;
        let names = &cx.agent.view.names;
        let mut changes = Vec::new();
        for (key, value) in cx.blackboard.differences_from(&self.blackboard) {
            changes.push(Change::Key(names.key_name(key).to_owned(), value.cloned()));
        }
        for fired in cx.tick_state.events.waiting().iter().skip(self.fired_count) {
            changes.push(Change::Fired(names.event_name(fired.event).to_owned()));
        }
        let new_signals = cx.tick_state.signals.strip_prefix(&self.signals[..]).unwrap_or_else(|| {
            changes.push(Change::SignalsSent);
            &cx.tick_state.signals
        });
        changes.extend(new_signals.iter().cloned().map(Change::Signal));
        changes.extend(body.outbox.iter().skip(self.event_count).cloned().map(Change::Event));
        changes.extend(body.commands.iter().skip(self.command_count).cloned().map(Change::Command));
        changes.extend(body.cold.warnings.iter().skip(self.warning_count).copied().map(Change::Warned));
        for (part, hash_before) in current_parts(cx).into_iter().zip(self.part_hashes) {
            if hash::of(&part) != hash_before {
                changes.extend(part);
            }
        }
        changes
    }
}

impl Change {
    fn of_nav(nav: &NavAgent) -> Self {
        let (agent, path) = nav.save();
        Self::Nav { agent: Box::new(agent), path: SavedPaths::new(&[path]) }
    }

    /// About how many bytes of memory the change takes.
    pub fn size(&self) -> usize {
        let on_heap = match self {
            Self::Nav { path, .. } => size_of::<SavedNavAgent>() + path.size(),
            Self::Motion(_) => size_of::<AgentMotion>(),
            Self::Claims { list, .. } => size_of_val(&list[..]),
            Self::Tactics(tactics) => size_of::<SavedTactics>() + hash::bytes_of(tactics).len(),
            Self::Senses(senses) => size_of::<SavedSenses>() + hash::bytes_of(senses).len(),
            Self::Script(script) => size_of::<SavedScript>() + hash::bytes_of(script).len(),
            _ => 0,
        };
        size_of::<Self>() + on_heap
    }

    pub fn apply(&self, cx: &mut Context<Sim>) {
        let body: &mut Body = cx.agent.body;
        let names = &cx.agent.view.names;
        match self.clone() {
            Self::Key(name, value) => {
                if let Some(key) = names.find_key(&name) {
                    cx.blackboard.put(key, value);
                }
            }
            Self::Fired(name) => {
                if let Some(event) = names.find_event(&name) {
                    cx.tick_state.events.fire(event, cx.clock.tick);
                }
            }
            Self::Signal(signal) => cx.tick_state.signals.push(signal),
            Self::SignalsSent => cx.tick_state.signals.clear(),
            Self::Event(event) => body.outbox.push(event),
            Self::Command(input) => body.commands.push(input),
            Self::Warned(warning) => body.cold.warnings.push(warning),
            Self::Random(random) => *cx.random = random,
            Self::Nav { agent, path } => {
                body.nav = Some(NavAgent::restore(*agent, path.read().pop()));
                body.measure_paths_on(&cx.agent.view.stage);
            }
            Self::Focus(focus) => body.focus = focus,
            Self::RequestsMade(count) => body.cold.requests_made = count,
            Self::AwaitedRequests(requests) => {
                body.cold.awaited = requests;
                body.note_what_is_awaited();
            }
            Self::Cooldowns(cooldowns) => cx.tick_state.cooldowns = cooldowns,
            Self::Motion(motion) => {
                // A damaged recording must not put an agent nowhere.
                if motion.pose.position.is_finite() {
                    body.pose = motion.pose;
                }
                body.driven = motion.driven_velocity;
                body.tracking = motion.tracked;
                body.turning_to = motion.turning_to;
                body.cold.wander_heading = motion.wander_heading;
                body.cold.wander_pitch = motion.wander_pitch;
                body.flight = motion.flight_velocity.filter(|velocity| velocity.is_finite());
            }
            Self::Claims { list, has_changed } => {
                body.claims = AgentClaims { list: list.into_iter().map(Into::into).collect(), has_changed };
            }
            Self::Tactics(saved) => {
                let dynamic_subtree = body.tactics().dynamic_subtree.take();
                *body.tactics() = TacticsState { dynamic_subtree, ..(*saved).into() };
            }
            Self::Senses(saved) => body.senses = Some((*saved).into()),
            Self::Script(saved) => {
                if let Some(scripted) = &mut body.script {
                    **scripted = saved.load(scripted.script.clone());
                }
            }
        }
    }
}
