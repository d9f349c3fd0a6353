//! Finds the view's entities by name, tag, team and position, without looking at all of them.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::group::Group;
use super::{Body, Details, EntitySnapshot, Tag, View};
use crate::logic::EntityId;

/// What is listed here changes only when an entity spawns, leaves, is reloaded, or changes its team or its tags.
#[derive(Clone, Default)]
pub struct Directory {
    pub everyone: Group,
    pub agents: Group,
    /// The agents of each team.
    teams: BTreeMap<u32, Group>,
    /// Indexed by tag.
    tagged: Vec<Group>,
    /// Cover points, smart objects, spawners and tension directors.
    pub objects: Group,
    pub spawners: BTreeSet<EntityId>,
    pub directors: BTreeSet<EntityId>,
    pub players: BTreeSet<EntityId>,
    /// The hash of each name, with the entity's slot.
    names: BTreeSet<(u64, u32)>,
    /// Indexed by slot, and copied when the scripts' phase begins. It is empty if no script asks for details.
    pub(crate) details: Vec<Option<Details>>,
}

fn set_member<T: Ord>(set: &mut BTreeSet<T>, item: T, is_member: bool) {
    if is_member {
        set.insert(item);
    } else {
        set.remove(&item);
    }
}

impl Directory {
    pub fn set_listed(&mut self, body: &Body, is_listed: bool) {
        let id = body.id;
        self.everyone.set_member(id, is_listed);
        set_member(&mut self.names, (xxh3_64(body.name.as_bytes()), id.index), is_listed);
        if body.is_player {
            set_member(&mut self.players, id, is_listed);
        }
        if body.is_agent {
            self.agents.set_member(id, is_listed);
            let team = self.teams.entry(body.team).or_default();
            team.set_member(id, is_listed);
            if team.len() == 0 {
                self.teams.remove(&body.team);
            }
        }
        for &Tag(tag) in &body.tags {
            self.tagged.resize_with(self.tagged.len().max(tag as usize + 1), Group::default);
            self.tagged[tag as usize].set_member(id, is_listed);
        }
        if let Some(parts) = &body.object_parts {
            self.objects.set_member(id, is_listed);
            set_member(&mut self.spawners, id, is_listed && parts.spawner.is_some());
            set_member(&mut self.directors, id, is_listed && parts.director.is_some());
        }
    }

    pub fn forget_positions(&mut self) {
        let groups = [&mut self.everyone, &mut self.agents, &mut self.objects].into_iter();
        for group in groups.chain(self.teams.values_mut()).chain(&mut self.tagged) {
            group.forget_positions();
        }
    }
}

impl View {
    /// The agents of one team, or with `None` of all teams.
    pub fn team(&self, team: Option<u32>) -> Option<&Group> {
        team.map_or(Some(&self.directory.agents), |team| self.directory.teams.get(&team))
    }

    pub fn tagged(&self, Tag(tag): Tag) -> Option<&Group> {
        self.directory.tagged.get(tag as usize)
    }

    pub fn group_of_tag(&self, tag: &str) -> Option<&Group> {
        self.tagged(Tag(self.tags.find(tag)?))
    }

    pub fn has_tag(&self, entity: EntityId, tag: Tag) -> bool {
        self.tagged(tag).is_some_and(|group| group.has_slot_of(entity)) && self.entity(entity).is_some()
    }

    /// In the order of their ids.
    pub fn members<'a>(&'a self, group: Option<&'a Group>) -> impl Iterator<Item = &'a EntitySnapshot> {
        group.into_iter().flat_map(|group| group.members(&self.entities))
    }

    /// The members of a group within a radius, in the order of their ids.
    pub fn members_within<'a>(
        &'a self,
        group: Option<&'a Group>,
        center: Vec3,
        radius: f32,
    ) -> impl Iterator<Item = &'a EntitySnapshot> + use<'a> {
        let mut found = SmallVec::<[&EntitySnapshot; 32]>::new();
        if let Some(group) = group {
            group.for_each_near(&self.entities, center, radius, |member| {
                if member.pose.position.distance(center) <= radius {
                    found.push(member);
                }
            });
        }
        found.sort_unstable_by_key(|member| member.id);
        found.into_iter()
    }

    pub fn with_tag(&self, tag: &str) -> impl Iterator<Item = &EntitySnapshot> + use<'_> {
        self.members(self.group_of_tag(tag))
    }

    pub fn with_tag_within(
        &self,
        tag: &str,
        center: Vec3,
        radius: f32,
    ) -> impl Iterator<Item = &EntitySnapshot> + use<'_> {
        self.members_within(self.group_of_tag(tag), center, radius)
    }

    pub fn count_agents(&self, team: Option<u32>) -> usize {
        self.team(team).map_or(0, Group::len)
    }

    pub fn nearest_agent(&self, team: Option<u32>, point: Vec3, except: EntityId) -> Option<&EntitySnapshot> {
        self.team(team)?.nearest(&self.entities, point, except)
    }

    pub fn nearest_agent_within(
        &self,
        team: Option<u32>,
        point: Vec3,
        range: f32,
        except: EntityId,
    ) -> Option<&EntitySnapshot> {
        if !point.length_squared().is_finite() {
            return None;
        }
        self.nearest_agent(team, point, except).filter(|nearest| nearest.pose.position.distance(point) <= range)
    }

    /// The first entity with this name.
    pub fn named(&self, name: &str) -> Option<&EntitySnapshot> {
        let hash = xxh3_64(name.as_bytes());
        let slots = self.directory.names.range((hash, 0)..=(hash, u32::MAX));
        slots.filter_map(|&(_, slot)| self.entities[slot as usize].as_ref()).find(|entity| *entity.name == *name)
    }
}
