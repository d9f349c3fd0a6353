//! A read-only copy of the world, which agents see during the parallel phases of a tick.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_base::memory::grow_gently;
use prowl_base::parallel::for_each_in_parallel;

use super::directory::Directory;
use super::doors::Doors;
use super::senses::{SightTest, Volumes};
use super::shared_keys::SharedKeys;
use super::squad::Teamwork;
use super::{Body, ClaimTable, Sim, SquadState, Stage, Warning, WarningCode, WorldObjectParts};
use crate::brains::Library;
use crate::logic::{AssetPath, Blackboard, EntityId, Interner, Names, ProjectNames, Value};
use crate::perception::Shadow;
use crate::places::{QueryProgram, Waypoint};
use crate::spawn::{DirectorState, SpawnerRun};
use crate::tactics::{Threat, threat_score};

/// A game's own line-of-sight test. It gets two points and the sight layers, and returns true if the line is clear.
#[doc(alias = "raycast", alias = "line_of_sight")]
pub type RayCast = Arc<dyn Fn(Vec3, Vec3, &[String]) -> bool + Send + Sync>;

/// What a node can read of an entity. It shows the entity as it was when the current phase began.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EntitySnapshot {
    /// The entity's id.
    pub id: EntityId,
    /// The entity's name.
    pub name: Arc<str>,
    /// The position of its feet, and its yaw.
    pub pose: Pose,
    /// In meters per second.
    pub velocity: Vec3,
    /// The entity's team.
    pub team: u32,
    /// Whether it has a brain or movement.
    pub is_agent: bool,
    /// Its weight in the threat scores of other teams.
    pub threat: f32,
    /// How quickly others notice it. The default is 1.
    pub visibility: f32,
    /// How tall it is, as a factor of a standing person. It is less while it crouches.
    pub height_scale: f32,
    /// Its hearing range, if it can hear.
    pub hearing: Option<f32>,
    /// Its current target.
    pub target: Option<EntityId>,
}

/// The part of a snapshot that the parallel phases can change.
#[derive(Clone, Copy, Default)]
pub struct Motion {
    pub feet: Pose,
    pub velocity: Vec3,
    pub hearing: Option<f32>,
    pub target: Option<EntityId>,
}

impl Motion {
    pub fn of(body: &Body) -> Self {
        Self {
            feet: body.feet(),
            velocity: body.velocity(),
            hearing: body.senses.as_ref().and_then(|senses| Some(senses.hearing.as_ref()?.range)),
            target: body.target(),
        }
    }
}

impl EntitySnapshot {
    fn of(body: &Body, previous: Option<Self>) -> Self {
        let Motion { feet, velocity, hearing, target } = Motion::of(body);
        Self {
            id: body.id,
            // Reusing the name saves an atomic update of its reference count.
            name: previous.map_or_else(|| body.name.clone(), |previous| previous.name),
            pose: feet,
            velocity,
            team: body.team,
            is_agent: body.is_agent,
            threat: body.threat,
            visibility: body.visibility,
            height_scale: body.height_scale(),
            hearing,
            target,
        }
    }
}

/// A cover point, a smart object, a spawner or a tension director.
#[derive(Clone)]
pub struct WorldObject {
    pub id: EntityId,
    pub pose: Pose,
    pub parts: WorldObjectParts,
}

#[derive(Clone)]
pub struct View {
    /// The library's names, and any that inputs and scripts have added since.
    pub names: Names,
    pub project_names: Arc<ProjectNames>,
    /// Whether the game answers requests.
    pub game_answers: bool,
    pub library: Arc<Library<Sim>>,
    pub queries: Arc<BTreeMap<AssetPath, Arc<QueryProgram>>>,
    pub stage: Stage,
    pub doors: Doors,
    pub ray_cast: Option<SightTest>,
    pub(crate) shadows: Volumes<Shadow>,
    /// The level's shared routes, by name.
    pub routes: Arc<BTreeMap<Arc<str>, Vec<Waypoint>>>,
    /// Set during a step that is recorded or replayed, if the game has nodes of its own.
    pub journal: Option<Arc<super::OpenJournal>>,
    pub claim_table: ClaimTable,
    /// Indexed by the squad's number. The list only grows.
    pub(crate) squads: Vec<SquadState>,
    pub teamwork: Teamwork,
    /// In the order of their ids.
    pub objects: Vec<WorldObject>,
    pub tags: Interner,
    /// Indexed by slot.
    pub entities: Vec<Option<EntitySnapshot>>,
    pub directory: Directory,
    /// No smart object's slot is more meters than this from the object.
    pub(super) farthest_slot: f32,
    /// Indexed by slot. It is empty if no logic reads a key on another entity.
    pub(super) shared_keys: Vec<SharedKeys>,
}

impl View {
    pub fn new(stage: Stage, library: Arc<Library<Sim>>) -> Self {
        Self {
            stage,
            doors: Doors::default(),
            tags: Interner::default(),
            names: library.names.clone(),
            project_names: Arc::default(),
            library,
            queries: Arc::default(),
            ray_cast: None,
            shadows: Volumes::default(),
            routes: Arc::default(),
            journal: None,
            claim_table: ClaimTable::default(),
            squads: Vec::new(),
            teamwork: Teamwork::default(),
            objects: Vec::new(),
            game_answers: false,
            entities: Vec::new(),
            directory: Directory::default(),
            farthest_slot: 0.0,
            shared_keys: Vec::new(),
        }
    }

    pub fn clear_entities(&mut self) {
        self.entities = Vec::new();
        self.objects = Vec::new();
        self.shared_keys = Vec::new();
        self.directory = Directory::default();
        for squad in &mut self.squads {
            squad.members.clear();
        }
    }

    /// Adds an entity, or copies it again.
    pub fn publish(&mut self, body: &Body, blackboard: Option<&Blackboard>) {
        let slot = body.id.index as usize;
        while self.entities.len() <= slot {
            grow_gently(&mut self.entities);
            self.entities.push(None);
        }
        let previous = self.entities[slot].take();
        if previous.is_none() {
            self.set_listed(body, true);
        }
        self.entities[slot] = Some(EntitySnapshot::of(body, previous));
        if let Some(parts) = body.object_parts.as_deref() {
            let slots = parts.object.iter().flat_map(|object| &object.slots);
            self.farthest_slot = slots.map(|slot| slot.position.length()).fold(self.farthest_slot, f32::max);
            let object = WorldObject { id: body.id, pose: body.feet(), parts: parts.clone() };
            match self.objects.binary_search_by_key(&body.id, |object| object.id) {
                Ok(index) => self.objects[index] = object,
                Err(index) => self.objects.insert(index, object),
            }
        }
        if !self.library.shared_keys.is_empty() {
            self.shared_keys.resize_with(self.entities.len(), SharedKeys::default);
            self.shared_keys[slot].copy(blackboard, &self.library);
        }
    }

    fn set_listed(&mut self, body: &Body, is_listed: bool) {
        self.directory.set_listed(body, is_listed);
        if let Some(squad) = body.squad.and_then(|squad| self.squads.get_mut(squad as usize)) {
            squad.set_member(body.id, is_listed);
        }
    }

    /// Copies the motion of the entity in each slot.
    pub fn copy_motion<'a>(&mut self, motion_in: impl Fn(usize) -> &'a Motion + Sync + Send) {
        for_each_in_parallel(&mut self.entities, |slot, snapshot| {
            if let Some(snapshot) = snapshot {
                let motion = motion_in(slot);
                snapshot.pose = motion.feet;
                snapshot.velocity = motion.velocity;
                snapshot.hearing = motion.hearing;
                snapshot.target = motion.target;
            }
        });
        for object in &mut self.objects {
            object.pose = motion_in(object.id.index as usize).feet;
        }
        self.directory.forget_positions();
    }

    /// Copies the shared keys of the blackboard in each slot.
    pub fn copy_keys<'a>(&mut self, blackboard_in: impl Fn(usize) -> Option<&'a Blackboard> + Sync + Send) {
        for_each_in_parallel(&mut self.shared_keys, |slot, keys| keys.copy(blackboard_in(slot), &self.library));
    }

    /// Removes an entity that has left the world.
    pub fn forget(&mut self, body: &Body) {
        if self.entity(body.id).is_some() {
            self.entities[body.id.index as usize] = None;
            self.set_listed(body, false);
        }
        if let Ok(index) = self.objects.binary_search_by_key(&body.id, |object| object.id) {
            self.objects.remove(index);
        }
        self.teamwork.forget(body.id);
        self.doors.forget(body.id);
        for squad in &mut self.squads {
            squad.blackboard.forget(body.id);
        }
    }

    #[inline]
    pub fn entity(&self, id: EntityId) -> Option<&EntitySnapshot> {
        self.entities.get(id.index as usize)?.as_ref().filter(|entity| entity.id == id)
    }

    pub fn object(&self, id: EntityId) -> Option<&WorldObject> {
        let index = self.objects.binary_search_by_key(&id, |object| object.id).ok()?;
        Some(&self.objects[index])
    }

    pub fn pose_of(&self, entity: EntityId) -> Option<Pose> {
        Some(self.entity(entity)?.pose)
    }

    /// The position in a value, or the position of the entity in it.
    pub fn position_of(&self, value: &Value) -> Option<Vec3> {
        match *value {
            Value::Vec3(point) => Some(point),
            Value::Entity(entity) => Some(self.pose_of(entity)?.position),
            _ => None,
        }
    }

    pub fn spawner(&self, entity: EntityId) -> Option<&SpawnerRun> {
        self.object(entity)?.parts.spawner.as_deref()
    }

    /// The tension director with this name, or with `None` the first one.
    pub fn director(&self, name: Option<&str>) -> Option<(EntityId, &DirectorState)> {
        let mut directors =
            self.directory.directors.iter().filter_map(|&id| Some((id, self.object(id)?.parts.director.as_deref()?)));
        directors.find(|(id, _)| name.is_none_or(|name| self.entity(*id).is_some_and(|entity| *entity.name == *name)))
    }

    /// The threat score of the agents of other teams. An agent counts as engaged if the subject is its target.
    pub fn threat_to(&self, subject: &EntitySnapshot, range: f32) -> f32 {
        let near = self.members_within(self.team(None), subject.pose.position, range);
        let enemies = near.filter(|other| other.team != subject.team).map(|enemy| Threat {
            weight: enemy.threat,
            distance: enemy.pose.position.distance(subject.pose.position),
            is_engaged: enemy.target == Some(subject.id),
        });
        threat_score(enemies, range)
    }

    /// Whether a value may be written to a key.
    pub(crate) fn check_key_type(&self, name: &str, value: &Value) -> Result<(), Warning> {
        let Some(declared) = self.project_names.conflicting_type(name, value) else { return Ok(()) };
        let message =
            format!("The key `{name}` is of type {declared}, but was given a value of type {}.", value.value_type());
        Err(Warning::new(WarningCode::WrongType, message).about(name))
    }
}
