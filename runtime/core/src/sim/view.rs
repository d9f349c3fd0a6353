//! The world as it stood when a tick's parallel phases began.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use prowl_base::grid::Grid;
use prowl_base::math::{Pose, ground};

use super::senses::{A_FEW, SENSE_SQUARE};
use super::{Body, ClaimTable, Sim, SquadState, Stage, Tag, WorldObjectParts};
use crate::brains::Library;
use crate::logic::{AssetPath, Blackboard, EntityId, Interner, Key, Names, Value};
use crate::places::QueryProgram;
use crate::spawn::{Directing, SpawnerRun};
use crate::tactics::{Threat, threat_score};

/// A game's own test of whether nothing on some sight layers lies between two points.
pub type RayCast = Arc<dyn Fn(Vec3, Vec3, &[String]) -> bool + Send + Sync>;

/// What can be known of an entity from outside.
#[derive(Clone)]
#[cfg_attr(not(feature = "scripts"), expect(dead_code, reason = "only a script reads some of these"))]
pub struct EntitySnapshot {
    pub id: EntityId,
    pub name: Arc<str>,
    pub pose: Pose,
    pub velocity: Vec3,
    pub team: u32,
    pub is_agent: bool,
    pub threat: f32,
    pub visibility: f32,
    /// The range of its hearing.
    pub hearing: Option<f32>,
    pub target: Option<EntityId>,
}

impl EntitySnapshot {
    #[inline]
    fn of(body: &Body, before: Option<Self>) -> Self {
        // Keeping the name spares a count of its references.
        let name = before.filter(|known| known.id == body.id).map_or_else(|| body.name.clone(), |known| known.name);
        let velocity = body.nav.as_ref().map_or(Vec3::ZERO, |nav| nav.velocity());
        let (&Body { id, team, is_agent, threat, visibility, .. }, senses) = (body, body.senses.as_ref());
        let hearing = senses.and_then(|senses| Some(senses.hearing.as_ref()?.range));
        let target = senses.and_then(|senses| Some(senses.awareness.current()?.entity));
        Self { id, name, pose: body.feet(), velocity, team, is_agent, threat, visibility, hearing, target }
    }
}

/// Those who have one tag.
#[derive(Clone, Default)]
struct TagIndex {
    /// In order.
    ids: Vec<EntityId>,
    /// By their places in that list. It is filled only if they are more than a few.
    grid: Grid,
}

#[derive(Clone)]
pub struct View {
    /// The library's names, and any that inputs and scripts have brought since.
    pub names: Names,
    /// Whether a game answers requests.
    pub game_answers: bool,
    pub library: Arc<Library<Sim>>,
    pub queries: Arc<BTreeMap<AssetPath, Arc<QueryProgram>>>,
    pub stage: Stage,
    pub ray_cast: Option<RayCast>,
    /// During a step that is recorded or replayed, if the game has nodes of its own.
    pub journal: Option<Arc<super::OpenJournal>>,
    pub claim_table: ClaimTable,
    /// By number. The list only grows.
    pub squads: Vec<SquadState>,
    /// In the order of their ids.
    pub fixtures: Vec<(EntityId, Pose, WorldObjectParts)>,
    pub tags: Interner,
    /// By slot.
    pub members: Vec<Option<EntitySnapshot>>,
    /// By tag.
    tagged: Vec<TagIndex>,
    /// Only the keys that some logic reads on others, sorted.
    shared: Vec<((EntityId, Key), Value)>,
}

impl View {
    pub fn new(stage: Stage, library: Arc<Library<Sim>>) -> Self {
        Self {
            stage,
            tags: Interner::default(),
            names: library.names.clone(),
            library,
            queries: Arc::default(),
            ray_cast: None,
            journal: None,
            claim_table: ClaimTable::default(),
            squads: Vec::new(),
            fixtures: Vec::new(),
            game_answers: false,
            members: Vec::new(),
            tagged: Vec::new(),
            shared: Vec::new(),
        }
    }

    /// Takes in every slot of the world, in order.
    pub fn freeze_bodies<S: Send>(
        &mut self,
        slots: &mut [S],
        picked: &mut Vec<u32>,
        body_in: impl Fn(&S) -> Option<&Body> + Sync + Send,
    ) {
        self.members.resize(slots.len(), None);
        prowl_base::parallel::pick_with(slots, &mut self.members, picked, |_, slot, member| {
            let body = body_in(slot);
            *member = body.map(|body| EntitySnapshot::of(body, member.take()));
            body.is_some_and(|body| !body.tags.is_empty() || body.fixture.is_some() || body.squad.is_some())
        });

        self.tagged.iter_mut().for_each(|bearers| bearers.ids.clear());
        self.fixtures.clear();
        self.squads.iter_mut().for_each(|squad| _ = (squad.members.clear(), squad.sightings.clear()));
        for body in picked.iter().filter_map(|&slot| body_in(&slots[slot as usize])) {
            self.fixtures.extend(body.fixture.as_deref().map(|fixture| (body.id, body.feet(), fixture.clone())));
            if let Some(squad) = body.squad.and_then(|squad| self.squads.get_mut(squad as usize)) {
                squad.enlist(body);
            }
            for &Tag(tag) in &body.tags {
                self.tagged.resize_with(self.tagged.len().max(tag as usize + 1), TagIndex::default);
                self.tagged[tag as usize].ids.push(body.id);
            }
        }
        for TagIndex { ids, grid } in self.tagged.iter_mut().filter(|bearers| bearers.ids.len() > A_FEW) {
            let place_of = |id: &EntityId| self.members[id.index as usize].as_ref().map(|it| ground(it.pose.position));
            grid.fill(ids.iter().filter_map(place_of).zip(0..), ids.len(), SENSE_SQUARE);
        }
    }

    /// Takes in these keys, which are sorted, from every blackboard, in the order of ids.
    pub fn freeze_keys<'a>(&mut self, keys: &[Key], blackboards: impl Iterator<Item = (EntityId, &'a Blackboard)>) {
        self.shared.clear();
        for (id, blackboard) in blackboards.take_while(|_| !keys.is_empty()) {
            self.shared.extend(keys.iter().filter_map(|&key| Some(((id, key), blackboard.value(key)?.clone()))));
        }
    }

    /// Drops an entity that has left since the view was frozen.
    pub fn forget(&mut self, entity: EntityId) {
        self.members.get_mut(entity.index as usize).and_then(|member| member.take_if(|member| member.id == entity));
        self.fixtures.retain(|(id, ..)| *id != entity);
        self.squads.iter_mut().for_each(|squad| squad.blackboard.forget(entity));
    }

    pub fn pose_of(&self, entity: EntityId) -> Option<Pose> {
        Some(self.member(entity)?.pose)
    }

    pub fn member(&self, entity: EntityId) -> Option<&EntitySnapshot> {
        self.members.get(entity.index as usize)?.as_ref().filter(|member| member.id == entity)
    }

    /// Where a value points: a position, or wherever an entity is.
    pub fn position_of(&self, value: &Value) -> Option<Vec3> {
        match *value {
            Value::Vec3(point) => Some(point),
            Value::Entity(entity) => Some(self.pose_of(entity)?.position),
            _ => None,
        }
    }

    pub fn tagged(&self, Tag(tag): Tag) -> &[EntityId] {
        self.tagged.get(tag as usize).map_or(&[], |bearers| &bearers.ids)
    }

    /// Adds those with a tag who are within a range, and maybe others, in no order.
    pub fn add_tagged_near(&self, Tag(tag): Tag, position: Vec3, range: f32, found: &mut impl Extend<EntityId>) {
        match self.tagged.get(tag as usize) {
            Some(TagIndex { ids, grid }) if ids.len() > A_FEW => {
                grid.for_each_within(ground(position), range, |place| found.extend([ids[place as usize]]));
            }
            few => found.extend(few.into_iter().flat_map(|bearers| bearers.ids.iter().copied())),
        }
    }

    pub fn with_tag(&self, tag: &str) -> impl Iterator<Item = &EntitySnapshot> + use<'_> {
        let tagged = self.tags.find(tag).map_or(&[][..], |number| self.tagged(Tag(number)));
        tagged.iter().filter_map(|&entity| self.member(entity))
    }

    pub fn agents(&self) -> impl Iterator<Item = &EntitySnapshot> {
        self.members.iter().flatten().filter(|member| member.is_agent)
    }

    /// Of one team, or with `None` of all.
    pub fn agents_of(&self, team: Option<u32>) -> impl Iterator<Item = &EntitySnapshot> {
        self.agents().filter(move |agent| team.is_none_or(|team| agent.team == team))
    }

    pub fn named(&self, name: &str) -> Option<&EntitySnapshot> {
        self.members.iter().flatten().find(|member| *member.name == *name)
    }

    pub fn is_clear(&self, from: Vec3, to: Vec3, layers: &[String]) -> bool {
        self.ray_cast
            .as_ref()
            .map_or_else(|| self.stage.rays().is_clear(from, to, layers), |cast| cast(from, to, layers))
    }

    pub fn spawner(&self, entity: EntityId) -> Option<&SpawnerRun> {
        self.fixture(entity)?.2.spawner.as_deref()
    }

    /// The director with this name, or with none the first.
    pub fn director(&self, name: Option<&str>) -> Option<(EntityId, &Directing)> {
        let is_wanted = |id| name.is_none_or(|name| self.member(id).is_some_and(|member| *member.name == *name));
        self.fixtures
            .iter()
            .find_map(|(id, _, fixture)| Some((*id, fixture.director.as_deref().filter(|_| is_wanted(*id))?)))
    }

    /// The threat score of the agents of other teams. Those whose target it is are engaged.
    pub fn threat_to(&self, subject: &EntitySnapshot, range: f32) -> f32 {
        let enemies = self.agents().filter(|other| other.team != subject.team).map(|enemy| Threat {
            weight: enemy.threat,
            distance: enemy.pose.position.distance(subject.pose.position),
            is_engaged: enemy.target == Some(subject.id),
        });
        threat_score(enemies, range)
    }

    pub fn key_of(&self, entity: EntityId, key: Key) -> Option<&Value> {
        let found = self.shared.binary_search_by_key(&(entity, key), |(place, _)| *place).ok()?;
        Some(&self.shared[found].1)
    }
}
