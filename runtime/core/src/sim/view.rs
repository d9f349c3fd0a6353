//! A read-only copy of the world, which agents see during the parallel phases of a tick.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use prowl_base::grid::Grid;
use prowl_base::math::{Pose, ground};

use super::senses::{GRID_CELL_SIZE, MAX_WITHOUT_GRID};
use super::{Body, ClaimTable, Sim, SquadState, Stage, Tag, Warning, WarningCode, WorldObjectParts};
use crate::brains::Library;
use crate::logic::{AssetPath, Blackboard, EntityId, Interner, Key, Names, ProjectNames, Value};
use crate::places::QueryProgram;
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
    /// Its hearing range, if it can hear.
    pub hearing: Option<f32>,
    /// Its current target.
    pub target: Option<EntityId>,
}

impl EntitySnapshot {
    #[inline]
    fn of(body: &Body, previous: Option<Self>) -> Self {
        let senses = body.senses.as_ref();
        Self {
            id: body.id,
            // Reusing the name saves an atomic update of its reference count.
            name: match previous {
                Some(previous) if previous.id == body.id => previous.name,
                _ => body.name.clone(),
            },
            pose: body.feet(),
            velocity: body.nav.as_ref().map_or(Vec3::ZERO, |nav| nav.velocity()),
            team: body.team,
            is_agent: body.is_agent,
            threat: body.threat,
            visibility: body.visibility,
            hearing: senses.and_then(|senses| Some(senses.hearing.as_ref()?.range)),
            target: senses.and_then(|senses| Some(senses.awareness.current()?.entity)),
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

/// The entities that have one tag.
#[derive(Clone, Default)]
struct TagIndex {
    /// Sorted.
    ids: Vec<EntityId>,
    /// Holds indices into `ids`. It is filled only if there are more than [`MAX_WITHOUT_GRID`].
    grid: Grid,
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
    pub ray_cast: Option<RayCast>,
    /// Set during a step that is recorded or replayed, if the game has nodes of its own.
    pub journal: Option<Arc<super::OpenJournal>>,
    pub claim_table: ClaimTable,
    /// Indexed by the squad's number. The list only grows.
    pub squads: Vec<SquadState>,
    /// In the order of their ids.
    pub objects: Vec<WorldObject>,
    pub tags: Interner,
    /// Indexed by slot.
    pub entities: Vec<Option<EntitySnapshot>>,
    /// Indexed by tag.
    tagged: Vec<TagIndex>,
    /// The keys that some logic reads on other entities. Sorted.
    shared_keys: Vec<((EntityId, Key), Value)>,
}

impl View {
    pub fn new(stage: Stage, library: Arc<Library<Sim>>) -> Self {
        Self {
            stage,
            tags: Interner::default(),
            names: library.names.clone(),
            project_names: Arc::default(),
            library,
            queries: Arc::default(),
            ray_cast: None,
            journal: None,
            claim_table: ClaimTable::default(),
            squads: Vec::new(),
            objects: Vec::new(),
            game_answers: false,
            entities: Vec::new(),
            tagged: Vec::new(),
            shared_keys: Vec::new(),
        }
    }

    /// Copies what agents can see of each slot of the world. `picked` is scratch space.
    pub fn copy_bodies<S: Send>(
        &mut self,
        slots: &mut [S],
        picked: &mut Vec<u32>,
        body_in: impl Fn(&S) -> Option<&Body> + Sync + Send,
    ) {
        self.entities.resize(slots.len(), None);
        prowl_base::parallel::pick_with(slots, &mut self.entities, picked, |_, slot, snapshot| {
            let body = body_in(slot);
            *snapshot = body.map(|body| EntitySnapshot::of(body, snapshot.take()));
            body.is_some_and(|body| !body.tags.is_empty() || body.object_parts.is_some() || body.squad.is_some())
        });

        self.objects.clear();
        for index in &mut self.tagged {
            index.ids.clear();
        }
        for squad in &mut self.squads {
            squad.members.clear();
            squad.sightings.clear();
        }
        for body in picked.iter().filter_map(|&slot| body_in(&slots[slot as usize])) {
            if let Some(parts) = body.object_parts.as_deref() {
                self.objects.push(WorldObject { id: body.id, pose: body.feet(), parts: parts.clone() });
            }
            if let Some(squad) = body.squad.and_then(|squad| self.squads.get_mut(squad as usize)) {
                squad.add_member(body);
            }
            for &Tag(tag) in &body.tags {
                self.tagged.resize_with(self.tagged.len().max(tag as usize + 1), TagIndex::default);
                self.tagged[tag as usize].ids.push(body.id);
            }
        }
        for TagIndex { ids, grid } in self.tagged.iter_mut().filter(|index| index.ids.len() > MAX_WITHOUT_GRID) {
            let position_of = |id: &EntityId| Some(ground(self.entities[id.index as usize].as_ref()?.pose.position));
            grid.fill(ids.iter().filter_map(position_of).zip(0..), ids.len(), GRID_CELL_SIZE);
        }
    }

    /// Copies these keys from every blackboard. The keys and the blackboards must be sorted.
    pub fn copy_keys<'a>(&mut self, keys: &[Key], blackboards: impl Iterator<Item = (EntityId, &'a Blackboard)>) {
        self.shared_keys.clear();
        if keys.is_empty() {
            return;
        }
        for (id, blackboard) in blackboards {
            self.shared_keys.extend(keys.iter().filter_map(|&key| Some(((id, key), blackboard.value(key)?.clone()))));
        }
    }

    /// Removes an entity that has left the world since the view was made.
    pub fn forget(&mut self, entity: EntityId) {
        if self.entity(entity).is_some() {
            self.entities[entity.index as usize] = None;
        }
        self.objects.retain(|object| object.id != entity);
        for squad in &mut self.squads {
            squad.blackboard.forget(entity);
        }
    }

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

    pub fn tagged(&self, Tag(tag): Tag) -> &[EntityId] {
        self.tagged.get(tag as usize).map_or(&[], |index| &index.ids)
    }

    /// Adds the entities with a tag that are within a range, and possibly others, in no particular order.
    pub fn add_tagged_near(&self, Tag(tag): Tag, position: Vec3, range: f32, found: &mut impl Extend<EntityId>) {
        let Some(TagIndex { ids, grid }) = self.tagged.get(tag as usize) else { return };
        if ids.len() > MAX_WITHOUT_GRID {
            grid.for_each_within(ground(position), range, |index| found.extend([ids[index as usize]]));
        } else {
            found.extend(ids.iter().copied());
        }
    }

    pub fn with_tag(&self, tag: &str) -> impl Iterator<Item = &EntitySnapshot> + use<'_> {
        let tagged = self.tags.find(tag).map_or(&[][..], |number| self.tagged(Tag(number)));
        tagged.iter().filter_map(|&entity| self.entity(entity))
    }

    pub fn agents(&self) -> impl Iterator<Item = &EntitySnapshot> {
        self.entities.iter().flatten().filter(|entity| entity.is_agent)
    }

    /// The agents of one team, or with `None` of all teams.
    pub fn agents_of(&self, team: Option<u32>) -> impl Iterator<Item = &EntitySnapshot> {
        self.agents().filter(move |agent| team.is_none_or(|team| agent.team == team))
    }

    pub fn named(&self, name: &str) -> Option<&EntitySnapshot> {
        self.entities.iter().flatten().find(|entity| *entity.name == *name)
    }

    pub fn is_clear(&self, from: Vec3, to: Vec3, layers: &[String]) -> bool {
        match &self.ray_cast {
            Some(games_test) => games_test(from, to, layers),
            None => self.stage.rays().is_clear(from, to, layers),
        }
    }

    pub fn spawner(&self, entity: EntityId) -> Option<&SpawnerRun> {
        self.object(entity)?.parts.spawner.as_deref()
    }

    /// The tension director with this name, or with `None` the first one.
    pub fn director(&self, name: Option<&str>) -> Option<(EntityId, &DirectorState)> {
        let mut directors =
            self.objects.iter().filter_map(|object| Some((object.id, object.parts.director.as_deref()?)));
        directors.find(|(id, _)| name.is_none_or(|name| self.entity(*id).is_some_and(|entity| *entity.name == *name)))
    }

    /// The threat score of the agents of other teams. An agent counts as engaged if the subject is its target.
    pub fn threat_to(&self, subject: &EntitySnapshot, range: f32) -> f32 {
        let enemies = self.agents().filter(|other| other.team != subject.team).map(|enemy| Threat {
            weight: enemy.threat,
            distance: enemy.pose.position.distance(subject.pose.position),
            is_engaged: enemy.target == Some(subject.id),
        });
        threat_score(enemies, range)
    }

    pub fn key_of(&self, entity: EntityId, key: Key) -> Option<&Value> {
        let index = self.shared_keys.binary_search_by_key(&(entity, key), |(owner_and_key, _)| *owner_and_key).ok()?;
        Some(&self.shared_keys[index].1)
    }

    /// Whether a value may be written to a key.
    pub(crate) fn check_key_type(&self, name: &str, value: &Value) -> Result<(), Warning> {
        let Some(declared) = self.project_names.conflicting_type(name, value) else { return Ok(()) };
        let message =
            format!("The key `{name}` is of type {declared}, but was given a value of type {}.", value.value_type());
        Err(Warning::new(WarningCode::WrongType, message).about(name))
    }
}
