//! All the state of an entity except its brain.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_nav::{Filter, NavAgent, OrderId, Query};

use super::senses::DEFAULT_LAYERS;
use super::{EventKind, Input, RequestId, Scripted, Senses, Stage, TacticsState, View, WaitingFor};
use crate::logic::{EntityId, Scope, Signal, Target, Value};
use crate::perception::{Footsteps, Noise};
use crate::places::{AgentClaims, BODY_HEIGHT, CoverHeight, EYE_HEIGHT, InterruptedLeg, SmartObject, Waypoint};
use crate::spawn::{DirectorState, SpawnerRun};

/// A tag's number in its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(pub u32);

/// The parts that make an entity a cover point, a smart object, a spawner or a tension director. Cloning is cheap.
#[derive(Clone, Default)]
pub struct WorldObjectParts {
    pub cover: Option<CoverHeight>,
    pub object: Option<Arc<SmartObject>>,
    pub spawner: Option<Arc<SpawnerRun>>,
    pub director: Option<Arc<DirectorState>>,
}

#[derive(Clone)]
pub struct Body {
    pub id: EntityId,
    pub name: Arc<str>,
    pub pose: Pose,
    pub tags: Vec<Tag>,
    pub team: u32,
    /// The entity has a brain or movement.
    pub is_agent: bool,
    /// The squad's number in the world.
    pub squad: Option<u32>,
    pub threat: f32,
    pub visibility: f32,
    /// The visibility that the entity's definition gives.
    pub defined_visibility: f32,
    pub nav: Option<NavAgent>,
    /// With the meters walked since the last footstep.
    pub footsteps: Option<(Footsteps, f32)>,
    pub object_parts: Option<Box<WorldObjectParts>>,
    /// Created on first use.
    pub tactics: Option<Box<TacticsState>>,
    pub claims: AgentClaims,
    /// The velocity from [`Input::Drive`], which replaces path following.
    pub driven: Option<Vec3>,
    /// Whom the agent waited for when it last moved.
    pub waiting_for: Option<WaitingFor>,
    /// The entity that a move order follows or flees from.
    pub tracking: Option<(OrderId, EntityId)>,
    pub senses: Option<Senses>,
    pub route: Vec<Waypoint>,
    /// How far along the route Pick Patrol Point is, in waypoints.
    pub route_progress: Option<f32>,
    pub interrupted_leg: Option<InterruptedLeg>,
    /// The entity or the position that the agent looks at.
    pub focus: Option<Value>,
    /// Overrides the focus while a node turns the agent.
    pub turning_to: Option<Value>,
    /// The yaw of a script's `steer_wander`.
    pub wander_heading: Option<f32>,
    pub requests_made: u64,
    /// The requests that nodes wait for, each with the game's answer.
    pub awaited: Vec<(RequestId, Option<bool>)>,
    /// The tick on which the brain last entered a state. It is kept only for a script to read.
    pub entered_state_at: Option<u64>,
    /// The running utility behavior. It is kept only for a script to read.
    pub behavior: Option<Arc<str>>,
    pub script: Option<Box<Scripted>>,
    /// The inputs that the entity's nodes and script have sent.
    pub commands: Vec<Input>,
    /// A hash of the code and the subject of each warning that the entity has raised.
    pub warnings: Vec<u64>,
    /// The events that the entity has raised. The world collects them at the end of each phase.
    pub outbox: Vec<EventKind>,
}

impl Body {
    pub fn new(id: EntityId, name: Arc<str>, pose: Pose) -> Self {
        Self {
            id,
            name,
            pose,
            tags: Vec::new(),
            team: 0,
            is_agent: false,
            squad: None,
            threat: 1.0,
            visibility: 1.0,
            defined_visibility: 1.0,
            nav: None,
            footsteps: None,
            object_parts: None,
            tactics: None,
            claims: AgentClaims::default(),
            driven: None,
            waiting_for: None,
            tracking: None,
            senses: None,
            route: Vec::new(),
            route_progress: None,
            interrupted_leg: None,
            focus: None,
            turning_to: None,
            wander_heading: None,
            requests_made: 0,
            awaited: Vec::new(),
            entered_state_at: None,
            behavior: None,
            script: None,
            commands: Vec::new(),
            warnings: Vec::new(),
            outbox: Vec::new(),
        }
    }

    /// Whether the entity has events, inputs, claims or queries that the world must handle.
    #[inline]
    pub fn has_output(&self) -> bool {
        !self.outbox.is_empty() || !self.commands.is_empty() || self.claims.has_changed || self.has_running_query()
    }

    pub fn has_running_query(&self) -> bool {
        self.tactics.as_ref().is_some_and(|tactics| tactics.searches.iter().any(|search| !search.is_done))
    }

    /// Passes one of the entity's own events to its script.
    pub fn notify_script(&mut self, event: &EventKind, tick: u64) {
        let Some(script) = &mut self.script else { return };
        match event {
            EventKind::Brain(Signal::StateEntered(_)) => self.entered_state_at = Some(tick),
            EventKind::Brain(Signal::BehaviorStarted(name)) => self.behavior = Some(name.clone()),
            EventKind::Brain(Signal::BehaviorEnded(..)) => self.behavior = None,
            // A message goes to the receiver's script, not to the sender's.
            EventKind::Message { .. } => return,
            _ => {}
        }
        script.queue_callback(self.id, event);
    }

    /// Removes every reference to an entity that has left the world.
    pub fn forget(&mut self, entity: EntityId) {
        for target in [&mut self.focus, &mut self.turning_to] {
            if *target == Some(Value::Entity(entity)) {
                *target = None;
            }
        }
        if let Some(senses) = &mut self.senses {
            let was_target = senses.awareness.forget(entity);
            if was_target {
                self.outbox.push(EventKind::TargetLost(entity));
            }
        }
        if self.waiting_for.is_some_and(|wait| wait.entity == entity) {
            self.waiting_for = None;
        }
        self.claims.forget(entity);
        if let Some(tactics) = &mut self.tactics {
            tactics.forget(entity);
        }
        if let Some(spawner) = self.spawner_mut() {
            spawner.forget(entity);
        }
    }

    /// Ends what these nodes started, because they no longer exist and cannot end it themselves.
    pub fn abandon_work_of(&mut self, nodes: &[Scope]) {
        if let Some(nav) = &mut self.nav {
            nav.stop();
        }
        self.turning_to = None;
        self.cancel_requests();
        if let Some(tactics) = &mut self.tactics {
            for node in nodes {
                tactics.set_gate(node.0, None);
            }
            tactics.end_requested_tree();
        }
    }

    /// Tells the game that no node waits for its requests any more.
    pub fn cancel_requests(&mut self) {
        for (request, answer) in std::mem::take(&mut self.awaited) {
            if answer.is_none() {
                self.outbox.push(EventKind::RequestCancelled(request));
            }
        }
    }

    pub fn tactics(&mut self) -> &mut TacticsState {
        self.tactics.get_or_insert_default()
    }

    pub fn targets(&self) -> &[Target] {
        self.senses.as_ref().map_or(&[], |senses| senses.awareness.targets())
    }

    pub fn spawner_mut(&mut self) -> Option<&mut SpawnerRun> {
        self.object_parts.as_mut()?.spawner.as_mut().map(Arc::make_mut)
    }

    pub fn director_mut(&mut self) -> Option<&mut DirectorState> {
        self.object_parts.as_mut()?.director.as_mut().map(Arc::make_mut)
    }

    pub fn make_noise(&mut self, position: Vec3, reach: f32, kind: Option<Arc<str>>) {
        self.commands.push(Input::MakeNoise(Noise { position, reach, instigator: Some(self.id), kind }));
    }

    /// The pose without the nav agent's feet offset. Brains and senses use only this pose.
    pub fn feet(&self) -> Pose {
        Pose { position: self.nav.as_ref().map_or(self.pose.position, |nav| nav.feet_of(&self.pose)), ..self.pose }
    }

    pub fn profile(&self) -> Option<&str> {
        self.nav.as_ref()?.settings.profile.as_deref()
    }

    /// Tells the nav agent which navmesh to measure its remaining distance on. A saved nav agent has none.
    pub fn measure_paths_on(&mut self, stage: &Stage) {
        if let Some((mesh, nav)) = stage.mesh(self.profile()).zip(self.nav.as_mut()) {
            nav.measure_on(mesh);
        }
    }

    /// Whether a wall, a floor or an obstacle hides the whole of a character at `feet` from the entity. Unlike sight,
    /// this counts glass and closed doors.
    pub fn has_wall_before(&self, view: &View, feet: Vec3) -> bool {
        let here = self.feet().position;
        let mesh = view.stage.mesh(self.profile());
        let is_blocked = |raised: f32| {
            let point = feet + Vec3::Y * raised;
            let is_seen =
                || view.is_clear(here + Vec3::Y * EYE_HEIGHT, point + Vec3::Y * BODY_HEIGHT, &*DEFAULT_LAYERS);
            match mesh {
                Some(mesh) => mesh.has_wall_between(here, point) || (view.ray_cast.is_some() && !is_seen()),
                None => !is_seen(),
            }
        };
        is_blocked(0.0) && is_blocked(EYE_HEIGHT - BODY_HEIGHT)
    }

    /// Navmesh queries, with the entity's profile and filter.
    pub fn query<'a>(&self, stage: &'a Stage) -> Option<Query<'a>> {
        let mesh = stage.mesh(self.profile())?;
        Some(mesh.query(self.nav.as_ref().map_or(&Filter::default(), |nav| &nav.settings.filter)))
    }
}
