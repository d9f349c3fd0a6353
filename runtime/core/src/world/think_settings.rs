//! Queries over all agents, and the settings for how often they think.

use glam::Vec3;

use super::{EntityRef, World};
use crate::logic::{EntityId, Value};
use crate::spawn::LevelOfDetail;

#[derive(Clone, Default)]
pub(crate) struct ThinkSettings {
    pub is_frozen: bool,
    pub detail: LevelOfDetail,
    pub viewer: Option<Value>,
}

impl ThinkSettings {
    pub fn forget(&mut self, entity: EntityId) {
        if self.viewer == Some(Value::Entity(entity)) {
            self.viewer = None;
        }
    }
}

impl World {
    /// The entities that have a brain or movement, in the order of their ids.
    pub fn agents(&self) -> impl Iterator<Item = EntityRef<'_>> {
        self.entities().filter(|entity| entity.is_agent())
    }

    /// How many agents a team has.
    pub fn count_team(&self, team: u32) -> usize {
        self.view.count_agents(Some(team))
    }

    /// The nearest other agent to an entity. With `None` for the team, it can be of any team.
    pub fn nearest_agent(&self, asker: EntityId, team: Option<u32>) -> Option<EntityRef<'_>> {
        let here = self.entity(asker)?.feet().position;
        self.entity(self.view.nearest_agent(team, here, asker)?.id)
    }

    /// The agent that is nearest to a point, if it is within `range`. With `None` for the team, it can be of any team.
    pub fn nearest_agent_to(&self, point: Vec3, range: f32, team: Option<u32>) -> Option<EntityRef<'_>> {
        self.entity(self.view.nearest_agent_within(team, point, range, EntityId::NONE)?.id)
    }

    /// Whether [`Input::FreezeBrains`](super::Input::FreezeBrains) has paused every brain.
    pub fn are_brains_frozen(&self) -> bool {
        self.think_settings.is_frozen
    }

    /// How often brains think, by their distance from the viewer.
    pub fn level_of_detail(&self) -> LevelOfDetail {
        self.think_settings.detail
    }

    /// The position that level of detail is measured from. `None` if level of detail is off, or there is no viewer and no
    /// player.
    pub fn viewer(&self) -> Option<Vec3> {
        let LevelOfDetail { far_distance, sleep_distance, .. } = self.think_settings.detail;
        match &self.think_settings.viewer {
            _ if far_distance == 0.0 && sleep_distance == 0.0 => None,
            Some(viewer) => self.view.position_of(viewer),
            None => Some(self.entity(*self.view.directory.players.first()?)?.feet().position),
        }
    }
}
