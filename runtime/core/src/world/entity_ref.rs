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
use crate::sim::{QueryReport, TacticsState};
use crate::spawn::SpawnerRun;
use crate::tactics::{AggroTable, LostTargetTracker, TensionDirector};

/// A look at one entity.
#[derive(Clone, Copy)]
pub struct EntityRef<'a> {
    #[doc(hidden)]
    pub world: &'a World,
    #[doc(hidden)]
    pub data: &'a EntityData,
}

impl<'a> EntityRef<'a> {
    /// Its id.
    pub fn id(self) -> EntityId {
        self.data.body.id
    }

    /// Its name.
    pub fn name(self) -> &'a Arc<str> {
        &self.data.body.name
    }

    /// The prefab that it was spawned from, or that the level places it as.
    pub fn prefab(self) -> Option<&'a AssetPath> {
        let placed = || {
            let level = self.world.assets.level(&self.world.level)?;
            level.entities.iter().find(|placed| *placed.name == **self.name())
        };
        self.data.origin.as_deref().or_else(placed)?.prefab.as_ref()
    }

    /// Where it is. That is above its feet if its nav agent has a feet offset.
    pub fn pose(self) -> Pose {
        self.data.body.pose
    }

    /// Where its feet are.
    pub fn feet(self) -> Pose {
        self.data.body.feet()
    }

    /// Which side it is on.
    pub fn team(self) -> u32 {
        self.data.body.team
    }

    /// Whether the level marks it as the player.
    pub fn is_player(self) -> bool {
        self.data.is_player
    }

    /// Whether it has a brain that is enabled.
    pub fn is_thinking(self) -> bool {
        self.data.mind.as_ref().is_some_and(|mind| mind.enabled)
    }

    /// Its nav agent.
    pub fn nav(self) -> Option<&'a NavAgent> {
        self.data.body.nav.as_ref()
    }

    /// Whether it has a brain or movement.
    pub fn is_agent(self) -> bool {
        self.data.body.is_agent
    }

    /// What others find it by.
    pub fn tags(self) -> impl Iterator<Item = &'a str> {
        self.data.body.tags.iter().map(|tag| self.world.view.tags.name(tag.0))
    }

    #[doc(hidden)]
    pub fn brain(self) -> Option<&'a Brain> {
        Some(&self.data.mind.as_ref()?.brain)
    }

    #[doc(hidden)]
    pub fn has_script(self) -> bool {
        self.data.body.script.is_some()
    }

    /// The colour that its definition gives it.
    #[doc(hidden)]
    pub fn color(self) -> Option<[u8; 3]> {
        self.data.color
    }

    /// How it sees.
    pub fn sight(self) -> Option<&'a Sight> {
        self.data.body.senses.as_ref()?.sight.as_ref()
    }

    /// How it hears.
    pub fn hearing(self) -> Option<&'a Hearing> {
        self.data.body.senses.as_ref()?.hearing.as_ref()
    }

    /// Whom it senses, remembers or suspects.
    pub fn awareness(self) -> Option<&'a Awareness> {
        self.data.body.senses.as_ref().map(|senses| &senses.awareness)
    }

    /// Whether nothing hides another entity from it right now, whatever the range and the cone of its sight.
    pub fn has_line_of_sight(self, other: EntityRef) -> bool {
        self.data.body.has_line_of_sight(&self.world.view, other.feet().position)
    }

    /// Its lost-target tracker, once that has been engaged.
    pub fn tracker(self) -> Option<&'a LostTargetTracker> {
        self.tools().filter(|tools| tools.has_hunted).map(|tools| &tools.tracker)
    }

    /// Its aggro table, unless that is empty.
    pub fn aggro(self) -> Option<&'a AggroTable<EntityId>> {
        self.tools().map(|tools| &tools.aggro).filter(|table| !table.is_empty())
    }

    /// The point that it has to investigate.
    pub fn alert(self) -> Option<Vec3> {
        self.tools()?.alert.point()
    }

    /// Who hurt it last, for as long as it remembers.
    pub fn last_attacker(self) -> Option<EntityId> {
        self.tools()?.pain.attacker()
    }

    /// What its latest environment query found.
    #[doc(hidden)]
    pub fn last_query(self) -> Option<&'a QueryReport> {
        self.tools()?.last_query.as_ref()
    }

    fn tools(self) -> Option<&'a TacticsState> {
        self.data.body.tools.as_deref()
    }

    /// What it holds, each with where that is if it is a place.
    #[doc(hidden)]
    pub fn claims(self) -> impl Iterator<Item = (Claim, Option<Vec3>)> + 'a {
        let (body, view) = (&self.data.body, &self.world.view);
        body.holdings
            .list
            .iter()
            .filter_map(|holding| Some((holding.claim?, body.claimed_position(view, holding.kind))))
    }

    /// The name of its squad.
    pub fn squad(self) -> Option<&'a str> {
        Some(&self.world.view.squads.get(self.data.body.squad? as usize)?.settings.name)
    }

    /// What it is as a spawner.
    pub fn spawner(self) -> Option<&'a SpawnerRun> {
        self.data.body.fixture.as_ref()?.spawner.as_deref()
    }

    /// What it is as a tension director.
    pub fn tension(self) -> Option<&'a TensionDirector> {
        Some(&self.data.body.fixture.as_ref()?.director.as_ref()?.tension)
    }

    /// What it is as a smart object.
    pub fn smart_object(self) -> Option<&'a SmartObject> {
        self.data.body.fixture.as_ref()?.object.as_deref()
    }

    /// What it is as a cover point.
    pub fn cover(self) -> Option<CoverHeight> {
        self.data.body.fixture.as_ref()?.cover
    }

    /// The value of one of its keys.
    pub fn key(self, name: &str) -> Option<&'a Value> {
        self.data.mind.as_ref()?.brain.blackboard.value(self.world.view.names.find_key(name)?)
    }

    /// Each of its keys that is set, with its value.
    pub fn keys(self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let values = self.data.mind.iter().flat_map(|mind| mind.brain.blackboard.iter());
        values.map(|(key, value)| (self.world.view.names.key_name(key), value))
    }

    /// The entity or the position that it looks at.
    pub fn focus(self) -> Option<&'a Value> {
        self.data.body.focus.as_ref()
    }

    /// The fields of its script that hold plain values.
    #[doc(hidden)]
    pub fn fields(self) -> impl Iterator<Item = (&'a str, Value)> {
        let fields = self.data.body.script.iter().flat_map(|scripted| &scripted.fields);
        fields.filter_map(|(name, field)| Some((&**name, field.to_value()?)))
    }

    /// What its brain is doing: its states and since when, its behaviours, and the task that ran last.
    pub fn report(self) -> BrainReport {
        let mind = self.data.mind.as_ref();
        let mut report = mind.map(|mind| mind.brain.report(&self.world.logic.library)).unwrap_or_default();
        report.trees.extend(
            self.tools()
                .iter()
                .flat_map(|tools| &tools.dynamic_subtree)
                .flat_map(|dynamic_subtree| dynamic_subtree.reports()),
        );
        report
    }
}
