//! Everything about an entity but its brain.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_base::sparse::sparse_struct;
use prowl_nav::{Filter, NavAgent, OrderId, Query};

use super::{Command, EventKind, RequestId, RequestKind, Scripted, Senses, Stage, TacticsState};
use crate::logic::{EntityId, Scope, Signal, Target, Value};
use crate::perception::{Footsteps, Noise};
use crate::places::{AgentClaims, CoverHeight, SmartObject};
use crate::spawn::{Directing, SpawnerRun};

sparse_struct! {
    /// One point of a route.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Waypoint {
        /// Where it is.
        pub position: Vec3 = Vec3::ZERO => always,
        /// Seconds to stand there.
        pub wait: f32 = 0.0,
    }
}

/// A script can make up new faults for ever.
const MAX_WARNINGS: usize = 100;

/// A tag's number in its world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(pub u32);

/// The parts that make an entity a place, a spawner or a director. Cloning one is cheap.
#[derive(Clone, Default)]
pub struct WorldObjectParts {
    pub cover: Option<CoverHeight>,
    pub object: Option<Arc<SmartObject>>,
    pub spawner: Option<Arc<SpawnerRun>>,
    pub director: Option<Arc<Directing>>,
}

#[derive(Clone)]
pub struct Body {
    pub id: EntityId,
    pub name: Arc<str>,
    pub pose: Pose,
    pub tags: Vec<Tag>,
    pub team: u32,
    /// It has a brain or movement.
    pub is_agent: bool,
    /// By its number in the world.
    pub squad: Option<u32>,
    pub threat: f32,
    pub visibility: f32,
    /// What its definition gives for that.
    pub usual_visibility: f32,
    pub nav: Option<NavAgent>,
    /// With the metres walked since the last.
    pub footsteps: Option<(Footsteps, f32)>,
    pub fixture: Option<Box<WorldObjectParts>>,
    /// Made on first use.
    pub tools: Option<Box<TacticsState>>,
    pub holdings: AgentClaims,
    /// The velocity that it is being driven at by hand, in place of following paths.
    pub driven: Option<Vec3>,
    /// The entity that an order follows or flees.
    pub tracking: Option<(OrderId, EntityId)>,
    pub senses: Option<Senses>,
    pub route: Vec<Waypoint>,
    /// How far round its route Pick Patrol Point has got, in waypoints.
    pub route_progress: Option<f32>,
    /// The entity or the position that it looks at, and the one that it turns to for now in spite of that.
    pub focus: Option<Value>,
    pub turning_to: Option<Value>,
    /// The yaw that a script's wandering has drifted to.
    pub wander_heading: Option<f32>,
    pub requests_made: u64,
    /// The requests that nodes wait for, each with the game's answer.
    pub awaited: Vec<(RequestId, Option<bool>)>,
    /// What its brain last signalled, for its script to read.
    pub entered_state_at: Option<u64>,
    pub behavior: Option<Arc<str>>,
    pub script: Option<Box<Scripted>>,
    /// What its nodes and its script want changed outside it.
    pub commands: Vec<Command>,
    /// A hash of each fault that it has reported.
    pub warnings: Vec<u64>,
    /// What it has to tell the world. Emptied at the end of each phase.
    pub outbox: Vec<EventKind>,
}

impl Body {
    pub fn new(id: EntityId, name: Arc<str>, pose: Pose) -> Self {
        let (tags, route, awaited, commands, warnings, outbox, squad, footsteps, fixture, tools, holdings) =
            Default::default();
        let (nav, driven, tracking, senses, route_progress, focus, turning_to, entered_state_at, behavior, script) =
            Default::default();
        Self {
            id,
            name,
            pose,
            tags,
            team: 0,
            is_agent: false,
            squad,
            threat: 1.0,
            visibility: 1.0,
            usual_visibility: 1.0,
            footsteps,
            fixture,
            tools,
            holdings,
            nav,
            driven,
            tracking,
            senses,
            route,
            route_progress,
            focus,
            turning_to,
            wander_heading: None,
            requests_made: 0,
            awaited,
            entered_state_at,
            behavior,
            script,
            commands,
            warnings,
            outbox,
        }
    }

    /// Whether it has anything to tell or to ask of the world.
    #[inline]
    pub fn has_mail(&self) -> bool {
        !self.outbox.is_empty() || !self.commands.is_empty() || self.holdings.has_changed || self.is_searching()
    }

    pub fn is_searching(&self) -> bool {
        self.tools.as_ref().is_some_and(|tools| tools.searches.iter().any(|it| !it.is_done))
    }

    /// Takes note of one of its own events.
    pub fn note(&mut self, event: &EventKind, tick: u64) {
        let Some(script) = &mut self.script else { return };
        match event {
            EventKind::Brain(Signal::StateEntered(_)) => self.entered_state_at = Some(tick),
            EventKind::Brain(Signal::BehaviorStarted(name)) => self.behavior = Some(name.clone()),
            EventKind::Brain(Signal::BehaviorEnded(..)) => self.behavior = None,
            // That is for its receiver.
            EventKind::Message { .. } => return,
            _ => {}
        }
        script.hear(self.id, event);
    }

    pub fn request(&mut self, kind: RequestKind, name: Arc<str>) -> RequestId {
        self.requests_made += 1;
        self.outbox.push(EventKind::Request(RequestId(self.requests_made), kind, name));
        RequestId(self.requests_made)
    }

    /// Raises an event, unless it has already done so for the fault that `about` stands for.
    pub fn report_once(&mut self, about: &str, event: impl FnOnce() -> EventKind) {
        let fault = xxhash_rust::xxh3::xxh3_64(about.as_bytes());
        if !self.warnings.contains(&fault) && self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(fault);
            self.outbox.push(event());
        }
    }

    /// Drops all that it holds of an entity which has left the world.
    pub fn forget(&mut self, entity: EntityId) {
        for held in [&mut self.focus, &mut self.turning_to] {
            held.take_if(|value| *value == Value::Entity(entity));
        }
        if self.senses.as_mut().is_some_and(|senses| senses.awareness.forget(entity)) {
            self.outbox.push(EventKind::TargetLost(entity));
        }
        self.holdings.forget(entity);
        self.tools.iter_mut().for_each(|tools| tools.forget(entity));
        if let Some(spawner) = self.spawner_mut() {
            spawner.forget(entity);
        }
    }

    /// Ends what these nodes began, for they are gone and cannot end it themselves.
    pub fn abandon_work_of(&mut self, nodes: &[Scope]) {
        self.nav.iter_mut().for_each(NavAgent::stop);
        (self.turning_to, self.awaited) = (None, Vec::new());
        if let Some(tools) = &mut self.tools {
            nodes.iter().for_each(|node| tools.set_gate(node.0, None));
            tools.is_using_object = false;
        }
    }

    pub fn tools(&mut self) -> &mut TacticsState {
        self.tools.get_or_insert_default()
    }

    pub fn targets(&self) -> &[Target] {
        self.senses.as_ref().map_or(&[], |senses| senses.awareness.targets())
    }

    pub fn spawner_mut(&mut self) -> Option<&mut SpawnerRun> {
        self.fixture.as_mut()?.spawner.as_mut().map(Arc::make_mut)
    }

    pub fn director_mut(&mut self) -> Option<&mut Directing> {
        self.fixture.as_mut()?.director.as_mut().map(Arc::make_mut)
    }

    pub fn make_noise(&mut self, position: Vec3, reach: f32, kind: Option<Arc<str>>) {
        self.commands.push(Command::MakeNoise(Noise { position, reach, instigator: Some(self.id), kind }));
    }

    /// Its pose, less any feet offset. Brains and senses know no other.
    pub fn feet(&self) -> Pose {
        Pose { position: self.nav.as_ref().map_or(self.pose.position, |nav| nav.feet_of(&self.pose)), ..self.pose }
    }

    pub fn profile(&self) -> Option<&str> {
        self.nav.as_ref()?.settings.profile.as_deref()
    }

    /// The navmesh of its profile, as seen through its filter.
    pub fn query<'a>(&self, stage: &'a Stage) -> Option<Query<'a>> {
        let mesh = stage.mesh(self.profile())?;
        Some(mesh.query(self.nav.as_ref().map_or(&Filter::default(), |nav| &nav.settings.filter)))
    }
}
