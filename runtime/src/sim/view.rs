//! The world as it stood when a tick's parallel phases began.

use super::{Body, Stage, Tag};
use crate::logic::{Blackboard, EntityId, Interner, Key, Value};
use crate::math::Pose;

pub(crate) struct View {
    pub stage: Stage,
    pub tags: Interner,
    /// By slot.
    poses: Vec<Option<(EntityId, Pose)>>,
    /// By tag, each in the order of ids.
    tagged: Vec<Vec<EntityId>>,
    /// Only the keys that some logic reads on others, sorted.
    shared: Vec<((EntityId, Key), Value)>,
}

impl View {
    pub fn new(stage: Stage) -> Self {
        Self { stage, tags: Interner::default(), poses: Vec::new(), tagged: Vec::new(), shared: Vec::new() }
    }

    /// Takes in every slot of the world, in order.
    pub fn freeze_bodies<'a>(&mut self, slots: impl Iterator<Item = Option<&'a Body>>) {
        self.poses.clear();
        self.tagged.iter_mut().for_each(Vec::clear);
        for body in slots {
            self.poses.push(body.map(|body| (body.id, body.feet())));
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
        self.poses.get(entity.index as usize)?.filter(|(id, _)| *id == entity).map(|(_, pose)| pose)
    }

    pub fn tagged(&self, Tag(tag): Tag) -> &[EntityId] {
        self.tagged.get(tag as usize).map_or(&[], Vec::as_slice)
    }

    pub fn key_of(&self, entity: EntityId, key: Key) -> Option<&Value> {
        let found = self.shared.binary_search_by_key(&(entity, key), |(place, _)| *place).ok()?;
        Some(&self.shared[found].1)
    }
}
