//! What a node can reach in Prowl's own world: its agent's body, a frozen view of everyone else, and an outbox.

mod body;
mod claim_table;
mod claiming;
mod command;
mod event;
mod field;
mod finite;
mod journal;
mod node_recorder;
mod rules;
mod scripted;
mod search;
mod senses;
mod squad;
mod stage;
mod tools;
mod view;

use std::sync::Arc;

pub use body::Waypoint;
pub(crate) use body::{Body, Tag, WorldObjectParts};
use claim_table::ClaimTable;
pub(crate) use claiming::CoverFilter;
pub(crate) use command::{Command, SpawnBatch};
pub use event::{Event, EventKind, RequestId, RequestKind, TraceEvent};
pub(crate) use field::{Field, Fields};
pub use journal::{Journal, OpenJournal};
pub(crate) use node_recorder::witnessed;
pub use rules::RULES_VERSION;
pub(crate) use rules::SavedPaths;
pub(crate) use scripted::{Expect, Script, ScriptContext, Scripted};
pub(crate) use search::Search;
pub use search::{Candidate, CandidateStatus, QueryReport};
pub(crate) use senses::{NoiseIndex, Senses, is_in_contact};
pub(crate) use squad::SquadState;
pub use stage::Stage;
pub(crate) use tools::ActiveGate;
pub(crate) use tools::TacticsState;
pub use view::RayCast;
pub(crate) use view::{EntitySnapshot, View};

use crate::logic::{Context, EntityId, Host, Key, Scope, ScriptCall, Status, Target, Value};
use prowl_base::math::Pose;
use prowl_nav::{NavAgent, Query, RayCaster};

/// The [`Host`] that a [`World`](crate::World) gives to its logic.
#[derive(Clone, Copy, Debug)]
pub struct Sim;

/// One agent during the brains phase. It can change only itself, so agents can think in any order or all at once.
///
/// NaN or infinity that a node gives it is refused, with a warning event.
pub struct Agent<'a> {
    pub(crate) body: &'a mut Body,
    pub(crate) view: &'a Arc<View>,
}

impl Agent<'_> {
    /// Which entity it is.
    pub fn id(&self) -> EntityId {
        self.body.id
    }

    /// Where it stands.
    pub fn pose(&self) -> Pose {
        self.body.feet()
    }

    /// Where another entity stood when this phase began.
    pub fn pose_of(&self, entity: EntityId) -> Option<Pose> {
        self.view.pose_of(entity)
    }

    /// Each entity with a tag, and where it stood when this phase began.
    pub fn tagged(&self, tag: &str) -> impl Iterator<Item = (EntityId, Pose)> + '_ {
        self.view.with_tag(tag).map(|member| (member.id, member.pose))
    }

    /// Ray casts against the level.
    pub fn rays(&self) -> &RayCaster {
        self.view.stage.rays()
    }

    /// The navmesh of its profile, as seen through its filter.
    pub fn query(&self) -> Option<Query<'_>> {
        self.body.query(&self.view.stage)
    }

    /// Its nav agent. If it has none, that is reported once as a warning event.
    pub fn nav(&mut self) -> Option<&mut NavAgent> {
        if self.body.nav.is_none() {
            self.warn_once("It was told to move, but has no movement. Turn on Movement for it in the level.");
        }
        self.body.nav.as_mut()
    }

    /// Its route. If it has none, that is reported once as a warning event.
    pub fn route(&mut self) -> &[Waypoint] {
        if self.body.route.is_empty() {
            self.warn_once("It was told to patrol, but has no route. Add waypoints for it in the level.");
        }
        &self.body.route
    }

    /// Raises a warning event, unless this agent has raised the same one before.
    pub fn warn_once(&mut self, message: &str) {
        self.body.report_once(message, || EventKind::Warning(message.to_owned()));
    }

    /// Asks the game for something, with no wait for an answer.
    pub fn request(&mut self, kind: RequestKind, name: &str) {
        self.body.request(kind, name.into());
    }

    /// The entity or the position that it looks at.
    pub fn focus(&mut self) -> &mut Option<Value> {
        &mut self.body.focus
    }
}

impl Host for Sim {
    type Agent<'a> = Agent<'a>;

    fn stop_moving(agent: &mut Agent) {
        agent.body.driven = None;
        if let Some(nav) = &mut agent.body.nav {
            nav.stop();
        }
    }

    fn targets<'b>(agent: &'b Agent) -> &'b [Target] {
        agent.targets()
    }

    fn leave_scope(agent: &mut Agent, scope: Scope) {
        agent.body.holdings.leave(|held_for| held_for == scope);
    }

    fn choose_target(cx: &mut Context<Self>, target: Option<EntityId>) {
        if let Some(senses) = &mut cx.agent.body.senses {
            senses.awareness.choose(target);
            senses.awareness.write_keys(cx.blackboard, cx.clock);
        }
    }

    fn key_of<'b>(agent: &'b Agent, entity: EntityId, key: Key) -> Option<&'b Value> {
        agent.view.key_of(entity, key)
    }

    fn name_of(agent: &Agent, entity: EntityId) -> Option<Arc<str>> {
        Some(agent.view.member(entity)?.name.clone())
    }

    fn call_script(cx: &mut Context<Self>, call: ScriptCall) -> Status {
        let Some(script) = cx.agent.body.script.as_ref().and_then(|scripted| scripted.script.clone()) else {
            cx.agent.warn_once("Its logic calls a script function, but it has no script. Give it one in the level.");
            return Status::Failed;
        };
        let params = call.params.map(|params| {
            Field::Map(params.iter().map(|(name, value)| (name.clone(), value.clone().into())).collect::<Fields>())
        });
        let arguments: Vec<Field> = params.into_iter().chain([Field::Number(cx.dt.into())]).collect();
        // What the brain has done so far is told before what the script does.
        cx.agent.body.outbox.extend(cx.thought.signals.drain(..).map(EventKind::Brain));
        let loan = ScriptContext {
            agent: &mut cx.agent,
            blackboard: cx.blackboard,
            random: cx.random,
            clock: cx.clock,
            scope: call.scope,
            last_task: cx.thought.last_task,
        };
        script.call(loan, call.function, &arguments, if call.is_condition { Expect::Bool } else { Expect::Status })
    }
}
