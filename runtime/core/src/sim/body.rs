//! All the state of an entity except its brain.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_nav::{Filter, NavAgent, NavMesh, OrderId, Presence, Query};
use smallvec::SmallVec;

use super::cold::Cold;
use super::senses::{DEFAULT_LAYERS, SightRay};
use super::{EventKind, Input, Scripted, Senses, Stage, TacticsState, View, WaitingFor};
use crate::logic::{EntityId, Scope, Signal, Target, Value};
use crate::perception::{Footsteps, Noise};
use crate::places::{AgentClaims, BODY_HEIGHT, CoverHeight, EYE_HEIGHT, SmartObject};
use crate::spawn::{DirectorState, SpawnerRun};

/// A tag's number in its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(pub u32);

pub type Tags = SmallVec<[Tag; 2]>;

/// The parts that make an entity a cover point, a smart object, a spawner or a tension director. Cloning is cheap.
#[derive(Clone, Default)]
pub struct WorldObjectParts {
    pub cover: Option<CoverHeight>,
    pub object: Option<Arc<SmartObject>>,
    pub spawner: Option<Arc<SpawnerRun>>,
    pub director: Option<Arc<DirectorState>>,
}

/// The fields are in a fixed order, by the phases that read them.
#[derive(Clone)]
#[repr(C)]
pub struct Body {
    // Perception.
    pub senses: Option<Senses>,

    // Every phase.
    pub id: EntityId,
    /// The squad's number in the world.
    pub squad: Option<u32>,
    /// The events that the entity has raised. The world collects them at the end of each phase.
    pub outbox: Vec<EventKind>,
    /// The inputs that the entity's nodes and script have sent.
    pub commands: Vec<Input>,
    pub claims: AgentClaims,
    /// Created on first use.
    pub tactics: Option<Box<TacticsState>>,
    pub object_parts: Option<Box<WorldObjectParts>>,
    /// How many entities had left the world when this one last removed its references to them.
    pub departures_seen: u32,
    pub is_crouching: bool,

    // Movement.
    /// The velocity from [`Input::Drive`], which replaces path following.
    pub driven: Option<Vec3>,
    pub pose: Pose,
    /// Whom the agent waited for when it last moved.
    pub waiting_for: Option<WaitingFor>,
    /// The entity that a move order follows or flees from.
    pub tracking: Option<(OrderId, EntityId)>,
    /// With the meters walked since the last footstep.
    pub footsteps: Option<(Footsteps, f32)>,
    /// The entity or the position that the agent looks at.
    pub focus: Option<Value>,
    /// Overrides the focus while a node turns the agent.
    pub turning_to: Option<Value>,
    /// The velocity of an entity that flies. `None` for one that walks.
    pub flight: Option<Vec3>,
    pub nav: Option<NavAgent>,

    // No phase reads these for every entity.
    pub name: Arc<str>,
    pub tags: Tags,
    pub script: Option<Box<Scripted>>,
    pub cold: Cold,
    pub team: u32,
    pub threat: f32,
    pub visibility: f32,
    /// The visibility that the entity's definition gives.
    pub defined_visibility: f32,
    /// The entity has a brain or movement.
    pub is_agent: bool,
    pub is_player: bool,
    /// It is no agent, but the game has moved it, so it is a character or a prop and not a marker.
    pub is_moved_by_game: bool,
}

impl Body {
    pub fn new(id: EntityId, name: Arc<str>, pose: Pose) -> Self {
        Self {
            senses: None,
            id,
            squad: None,
            outbox: Vec::new(),
            commands: Vec::new(),
            claims: AgentClaims::default(),
            tactics: None,
            object_parts: None,
            departures_seen: 0,
            driven: None,
            pose,
            waiting_for: None,
            tracking: None,
            footsteps: None,
            focus: None,
            turning_to: None,
            flight: None,
            nav: None,
            name,
            tags: Tags::new(),
            script: None,
            cold: Cold::default(),
            team: 0,
            threat: 1.0,
            visibility: 1.0,
            defined_visibility: 1.0,
            is_agent: false,
            is_moved_by_game: false,
            is_player: false,
            is_crouching: false,
        }
    }

    /// Whether the entity has events, inputs, claims or queries that the world must handle.
    #[inline]
    pub fn has_output(&self) -> bool {
        !self.outbox.is_empty() || !self.commands.is_empty() || self.claims.has_changed || self.has_running_query()
    }

    #[inline]
    pub fn has_running_query(&self) -> bool {
        self.tactics.as_ref().is_some_and(|tactics| tactics.searches.iter().any(|search| !search.is_done))
    }

    /// Passes one of the entity's own events to its script.
    pub fn notify_script(&mut self, event: &EventKind, tick: u64) {
        if self.script.is_none() {
            return;
        }
        let feet = self.feet().position;
        match (event, &mut self.script) {
            (EventKind::Brain(signal), _) => self.note_signal(signal, tick),
            (EventKind::NoiseHeard(noise), Some(script)) => script.queue_noise(noise, feet),
            // A message goes to the receiver's script, not to the sender's.
            (EventKind::Message { .. }, _) | (_, None) => {}
            (_, Some(script)) => script.queue_callback(self.id, event),
        }
    }

    /// Keeps what a script can ask about its brain.
    pub fn note_signal(&mut self, signal: &Signal, tick: u64) {
        match signal {
            Signal::StateEntered(_) => self.cold.entered_state_at = Some(tick),
            Signal::BehaviorStarted(name) => self.cold.behavior = Some(name.clone()),
            Signal::BehaviorEnded(..) => self.cold.behavior = None,
            _ => {}
        }
    }

    /// Removes every reference to the entities that have left the world. Returns true if its senses knew of one.
    pub fn forget(&mut self, has_left: impl Fn(EntityId) -> bool + Copy) -> bool {
        for target in [&mut self.focus, &mut self.turning_to] {
            if matches!(*target, Some(Value::Entity(entity)) if has_left(entity)) {
                *target = None;
            }
        }
        let mut has_lost_track = false;
        if let Some(senses) = &mut self.senses {
            loop {
                let Some(entity) = senses.awareness.entities().find(|&entity| has_left(entity)) else { break };
                has_lost_track = true;
                let was_target = senses.awareness.forget(entity);
                if was_target {
                    self.outbox.push(EventKind::TargetLost(entity));
                }
            }
        }
        if self.waiting_for.is_some_and(|wait| has_left(wait.entity)) {
            self.waiting_for = None;
        }
        self.claims.forget(has_left);
        if let Some(tactics) = &mut self.tactics {
            tactics.forget(has_left);
        }
        if let Some(spawner) = self.spawner_mut() {
            spawner.forget(has_left);
        }
        has_lost_track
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
        for (request, answer) in std::mem::take(&mut self.cold.awaited) {
            if answer.is_none() {
                self.outbox.push(EventKind::RequestCancelled(request));
            }
        }
    }

    pub fn tactics(&mut self) -> &mut TacticsState {
        self.tactics.get_or_insert_default()
    }

    #[inline]
    pub fn targets(&self) -> &[Target] {
        self.senses.as_ref().map_or(&[], |senses| senses.awareness.targets())
    }

    /// The current target.
    #[inline]
    pub fn target(&self) -> Option<EntityId> {
        Some(self.senses.as_ref()?.awareness.current()?.entity)
    }

    #[inline]
    pub fn velocity(&self) -> Vec3 {
        self.flight.unwrap_or_else(|| self.nav.as_ref().map_or(Vec3::ZERO, NavAgent::velocity))
    }

    /// What the entity shows to the crowd.
    #[inline]
    pub fn presence(&mut self) -> Presence {
        self.nav.as_mut().map_or(Presence::ABSENT, |nav| nav.presence(self.id.index, &self.pose))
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
    #[inline]
    pub fn feet(&self) -> Pose {
        Pose { position: self.nav.as_ref().map_or(self.pose.position, |nav| nav.feet_of(&self.pose)), ..self.pose }
    }

    pub fn profile(&self) -> Option<&str> {
        self.nav.as_ref()?.settings.profile.as_deref()
    }

    /// The navmesh that the entity moves on. One that flies has none.
    pub fn mesh<'a>(&self, stage: &'a Stage) -> Option<&'a NavMesh> {
        if self.flight.is_some() { None } else { stage.mesh(self.profile()) }
    }

    /// Teleports the entity to its navmesh near a point. Returns false if there is none, or the entity has no movement.
    pub fn warp(&mut self, stage: &Stage, point: Vec3) -> bool {
        let mesh = self.mesh(stage);
        let has_warped = self.nav.as_mut().is_some_and(|nav| nav.warp(mesh, &mut self.pose, point));
        if has_warped && let Some(velocity) = &mut self.flight {
            *velocity = Vec3::ZERO;
        }
        has_warped
    }

    /// Tells the nav agent which navmesh to measure its remaining distance on. A saved nav agent has none.
    pub fn measure_paths_on(&mut self, stage: &Stage) {
        if let Some((mesh, nav)) = self.mesh(stage).zip(self.nav.as_mut()) {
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
            let (from, to) = (here + Vec3::Y * EYE_HEIGHT, point + Vec3::Y * BODY_HEIGHT);
            let is_seen =
                || view.is_clear(&SightRay { from, to, layers: &*DEFAULT_LAYERS, looker: self.id, target: None });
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
        Some(self.nav.as_ref().map_or_else(|| mesh.query(&Filter::default()), |nav| nav.query(mesh)))
    }
}
