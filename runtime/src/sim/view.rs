//! The world as it stood when a tick's parallel phases began.

use std::sync::Arc;

use glam::Vec3;

use super::{Body, Stage, Tag};
use crate::logic::{Blackboard, EntityId, Interner, Key, Names, Value};
use crate::math::Pose;

/// What can be known of an entity from outside.
#[derive(Clone)]
#[cfg_attr(not(feature = "scripts"), expect(dead_code, reason = "only a script reads some of these"))]
pub(crate) struct Member {
    pub id: EntityId,
    pub name: Arc<str>,
    pub pose: Pose,
    pub velocity: Vec3,
    pub team: u32,
}

#[derive(Clone)]
pub(crate) struct View {
    /// The library's names, and any that inputs and scripts have brought since.
    pub names: Names,
    /// Whether a game answers requests.
    pub game_answers: bool,
    pub stage: Stage,
    pub tags: Interner,
    /// By slot.
    pub members: Vec<Option<Member>>,
    /// By tag, each in the order of ids.
    tagged: Vec<Vec<EntityId>>,
    /// Only the keys that some logic reads on others, sorted.
    shared: Vec<((EntityId, Key), Value)>,
}

impl View {
    pub fn new(stage: Stage, names: Names) -> Self {
        Self {
            stage,
            tags: Interner::default(),
            names,
            game_answers: false,
            members: Vec::new(),
            tagged: Vec::new(),
            shared: Vec::new(),
        }
    }

    /// Takes in every slot of the world, in order.
    pub fn freeze_bodies<'a>(&mut self, slots: impl ExactSizeIterator<Item = Option<&'a Body>>) {
        self.members.resize(slots.len(), None);
        self.tagged.iter_mut().for_each(Vec::clear);
        for (body, member) in slots.zip(&mut self.members) {
            *member = body.map(|body| {
                // Keeping the name spares a count of its references that all threads would contend for.
                let name = member
                    .take()
                    .filter(|known| known.id == body.id)
                    .map_or_else(|| body.name.clone(), |known| known.name);
                let velocity = body.nav.as_ref().map_or(Vec3::ZERO, |nav| nav.velocity());
                Member { id: body.id, name, pose: body.feet(), velocity, team: body.team }
            });
            for (id, &Tag(tag)) in body.into_iter().flat_map(|body| body.tags.iter().map(|tag| (body.id, tag))) {
                self.tagged.resize_with(self.tagged.len().max(tag as usize + 1), Vec::new);
                self.tagged[tag as usize].push(id);
            }
        }
    }

    /// Takes in these keys, which are sorted, from every blackboard, in the order of ids.
    pub fn freeze_keys<'a>(&mut self, keys: &[Key], blackboards: impl Iterator<Item = (EntityId, &'a Blackboard)>) {
        self.shared.clear();
        for (id, blackboard) in blackboards.take_while(|_| !keys.is_empty()) {
            self.shared.extend(keys.iter().filter_map(|&key| Some(((id, key), blackboard.value(key)?.clone()))));
        }
    }

    pub fn pose_of(&self, entity: EntityId) -> Option<Pose> {
        Some(self.member(entity)?.pose)
    }

    pub fn member(&self, entity: EntityId) -> Option<&Member> {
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
        self.tagged.get(tag as usize).map_or(&[], Vec::as_slice)
    }

    pub fn key_of(&self, entity: EntityId, key: Key) -> Option<&Value> {
        let found = self.shared.binary_search_by_key(&(entity, key), |(place, _)| *place).ok()?;
        Some(&self.shared[found].1)
    }
}
