//! What a game can read of an entity.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_nav::NavAgent;

use super::World;
use super::entities::EntityData;
use crate::brains::{Brain, BrainReport};
use crate::logic::{AssetPath, EntityId, Value};
use crate::perception::{Awareness, Hearing, Sight};
use crate::places::{Claim, CoverHeight, SmartObject};
use crate::sim::{QueryReport, TacticsState, WaitingFor};
use crate::spawn::SpawnerRun;
use crate::tactics::{AggroTable, LostTargetTracker, TensionDirector};

/// Read-only access to one entity.
#[derive(Clone, Copy)]
pub struct EntityRef<'a> {
    #[doc(hidden)]
    pub world: &'a World,
    #[doc(hidden)]
    pub data: &'a EntityData,
}

impl<'a> EntityRef<'a> {
    /// The entity's id.
    pub fn id(self) -> EntityId {
        self.data.body.id
    }

    /// The entity's name.
    pub fn name(self) -> &'a Arc<str> {
        &self.data.body.name
    }

    /// The prefab that the entity is an instance of.
    pub fn prefab(self) -> Option<&'a AssetPath> {
        let placed = || {
            let level = self.world.assets.level(&self.world.level)?;
            level.entities.get(*self.world.placed.get(self.name())?)
        };
        self.data.spawned_as.as_deref().or_else(placed)?.prefab.as_ref()
    }

    /// The entity's position and yaw. If its nav agent has a feet offset, the position is above its feet.
    #[doc(alias = "transform", alias = "position")]
    pub fn pose(self) -> Pose {
        self.data.body.pose
    }

    /// The position of the entity's feet, and its yaw.
    pub fn feet(self) -> Pose {
        self.data.body.feet()
    }

    /// The entity's team.
    pub fn team(self) -> u32 {
        self.data.body.team
    }

    /// Whether the level marks the entity as the player.
    pub fn is_player(self) -> bool {
        self.data.body.is_player
    }

    /// Whether the entity has a brain that is enabled.
    pub fn is_thinking(self) -> bool {
        self.data.controller.as_ref().is_some_and(|controller| controller.enabled)
    }

    /// The entity's nav agent.
    pub fn nav(self) -> Option<&'a NavAgent> {
        self.data.body.nav.as_ref()
    }

    /// The entity that this one is waiting for in a queue, or is making way for. An agent that waits is not stuck.
    #[doc(alias("queue", "blocked"))]
    pub fn waiting_for(self) -> Option<WaitingFor> {
        self.data.body.waiting_for
    }

    /// Whether the entity has a brain or movement.
    pub fn is_agent(self) -> bool {
        self.data.body.is_agent
    }

    /// The entity's tags.
    pub fn tags(self) -> impl Iterator<Item = &'a str> {
        self.data.body.tags.iter().map(|tag| self.world.view.tags.name(tag.0))
    }

    /// Whether the entity has a tag.
    pub fn has_tag(self, tag: &str) -> bool {
        self.tags().any(|own| own == tag)
    }

    /// The seconds between the entity's thinks, if it has a brain or a script.
    pub fn think_interval(self) -> Option<f32> {
        Some(self.data.controller.as_ref()?.interval as f32 / self.world.clock.rate as f32)
    }

    /// In meters per second. For an entity that flies, it has a vertical part.
    pub fn velocity(self) -> Vec3 {
        self.data.body.velocity()
    }

    /// The entity's brain.
    #[doc(hidden)]
    pub fn brain(self) -> Option<&'a Brain> {
        Some(&self.data.controller.as_ref()?.brain)
    }

    /// Whether the entity has a script.
    #[doc(hidden)]
    pub fn has_script(self) -> bool {
        self.data.body.script.is_some()
    }

    /// The color in the entity's definition.
    #[doc(hidden)]
    pub fn color(self) -> Option<[u8; 3]> {
        self.data.color
    }

    /// The entity's patrol route: the shared one that it follows, or else its own.
    pub fn route(self) -> &'a [crate::places::Waypoint] {
        self.data.body.route(&self.world.view)
    }

    /// The name of the shared route that the entity follows.
    pub fn route_name(self) -> Option<&'a str> {
        self.data.body.route_name(&self.world.view).map(|name| &**name)
    }

    /// Whether the entity is crouching.
    pub fn is_crouching(self) -> bool {
        self.data.body.is_crouching
    }

    /// The entity's sight settings, unless its sight is turned off.
    pub fn sight(self) -> Option<&'a Sight> {
        self.data.body.sight()
    }

    /// The entity's hearing settings, unless its hearing is turned off.
    pub fn hearing(self) -> Option<&'a Hearing> {
        self.data.body.senses.as_ref()?.hearing.as_deref()
    }

    /// The entity's targets and suspicions.
    pub fn awareness(self) -> Option<&'a Awareness> {
        self.data.body.senses.as_ref().map(|senses| &senses.awareness)
    }

    /// Whether nothing blocks the line from this entity's eyes to another entity. The range and the cone are ignored.
    pub fn has_line_of_sight(self, other: EntityRef) -> bool {
        self.data.body.has_line_of_sight_to(&self.world.view, &other.id().into())
    }

    /// The entity's lost-target tracker, once it has been engaged.
    pub fn tracker(self) -> Option<&'a LostTargetTracker> {
        self.tactics().filter(|tactics| tactics.has_hunted).map(|tactics| &tactics.tracker)
    }

    /// The entity's aggro table, unless it is empty.
    pub fn aggro(self) -> Option<&'a AggroTable<EntityId>> {
        self.tactics().map(|tactics| &tactics.aggro).filter(|table| !table.is_empty())
    }

    /// The point that the entity should investigate.
    pub fn alert(self) -> Option<Vec3> {
        self.tactics()?.alert.point()
    }

    /// The entity's last attacker, for as long as it remembers.
    pub fn last_attacker(self) -> Option<EntityId> {
        self.tactics()?.pain.attacker()
    }

    /// What the entity's latest environment query found.
    #[doc(hidden)]
    pub fn last_query(self) -> Option<&'a QueryReport> {
        self.tactics()?.last_query.as_ref()
    }

    fn tactics(self) -> Option<&'a TacticsState> {
        self.data.body.tactics.as_deref()
    }

    /// The entity's claims. All but tokens have a position.
    #[doc(hidden)]
    pub fn claims(self) -> impl Iterator<Item = (Claim, Option<Vec3>)> + 'a {
        let (body, view) = (&self.data.body, &self.world.view);
        body.claims
            .list
            .iter()
            .filter_map(|held_claim| Some((held_claim.claim?, body.claimed_position(view, held_claim.kind))))
    }

    /// The name of the entity's squad.
    pub fn squad(self) -> Option<&'a str> {
        Some(&self.world.view.squads.get(self.data.body.squad? as usize)?.settings.name)
    }

    /// The entity's state as a spawner, if it is one.
    pub fn spawner(self) -> Option<&'a SpawnerRun> {
        self.data.body.object_parts.as_ref()?.spawner.as_deref()
    }

    /// The entity's state as a tension director, if it is one.
    pub fn tension(self) -> Option<&'a TensionDirector> {
        Some(&self.data.body.object_parts.as_ref()?.director.as_ref()?.tension)
    }

    /// The entity's slots, if it is a smart object.
    pub fn smart_object(self) -> Option<&'a SmartObject> {
        self.data.body.object_parts.as_ref()?.object.as_deref()
    }

    /// The height of the cover, if the entity is a cover point.
    pub fn cover(self) -> Option<CoverHeight> {
        self.data.body.object_parts.as_ref()?.cover
    }

    /// The value of one of the entity's blackboard keys.
    pub fn key(self, name: &str) -> Option<&'a Value> {
        self.data.controller.as_ref()?.brain.blackboard.value(self.world.view.names.find_key(name)?)
    }

    /// The name and the value of each key that is set.
    pub fn keys(self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let values = self.data.controller.iter().flat_map(|controller| controller.brain.blackboard.iter());
        values.map(|(key, value)| (self.world.view.names.key_name(key), value))
    }

    /// The other entity or the position that this entity looks at.
    pub fn focus(self) -> Option<&'a Value> {
        self.data.body.focus.as_ref()
    }

    /// The fields of the entity's script that hold plain values.
    #[doc(hidden)]
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Value)> {
        let fields = self.data.body.script.iter().flat_map(|scripted| &scripted.fields);
        fields.filter_map(|(name, field)| Some((&**name, field.to_value()?)))
    }

    /// What the entity's brain is doing: its current states and behaviors, and the task that ran last.
    pub fn report(self) -> BrainReport {
        let controller = self.data.controller.as_ref();
        let mut report =
            controller.map(|controller| controller.brain.report(&self.world.logic.library)).unwrap_or_default();
        report.trees.extend(
            self.tactics()
                .iter()
                .flat_map(|tactics| &tactics.dynamic_subtree)
                .flat_map(|dynamic_subtree| dynamic_subtree.reports()),
        );
        report
    }
}
