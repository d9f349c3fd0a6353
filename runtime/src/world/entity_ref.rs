//! What a game can read of an entity.

use std::sync::Arc;

use glam::Vec3;

use super::World;
use super::entities::Resident;
use crate::brain::{Brain, BrainReport};
use crate::logic::{AssetPath, EntityId, Value};
use crate::math::Pose;
use crate::nav::NavAgent;
use crate::perception::{Awareness, Hearing, Sight};
use crate::places::{Claim, CoverHeight, SmartObject};
use crate::sim::{QueryReport, Tools};
use crate::spawn::SpawnerRun;
use crate::tactics::{AggroTable, LostTargetTracker, TensionDirector};

/// A look at one entity.
#[derive(Clone, Copy)]
pub struct EntityRef<'a> {
    pub(crate) world: &'a World,
    pub(crate) resident: &'a Resident,
}

impl<'a> EntityRef<'a> {
    /// Its id.
    pub fn id(self) -> EntityId {
        self.resident.body.id
    }

    /// Its name.
    pub fn name(self) -> &'a Arc<str> {
        &self.resident.body.name
    }

    /// The prefab that it was spawned from, or that the level places it as.
    pub fn prefab(self) -> Option<&'a AssetPath> {
        let placed = || {
            let level = self.world.assets.level(&self.world.level)?;
            level.entities.iter().find(|placed| *placed.name == **self.name())
        };
        self.resident.origin.as_deref().or_else(placed)?.prefab.as_ref()
    }

    /// Where it is. That is above its feet if its nav agent has a feet offset.
    pub fn pose(self) -> Pose {
        self.resident.body.pose
    }

    /// Where its feet are.
    pub fn feet(self) -> Pose {
        self.resident.body.feet()
    }

    /// Which side it is on.
    pub fn team(self) -> u32 {
        self.resident.body.team
    }

    /// Whether the level marks it as the player.
    pub fn is_player(self) -> bool {
        self.resident.is_player
    }

    /// Whether it has a brain that is enabled.
    pub fn is_thinking(self) -> bool {
        self.resident.mind.as_ref().is_some_and(|mind| mind.enabled)
    }

    /// Its nav agent.
    pub fn nav(self) -> Option<&'a NavAgent> {
        self.resident.body.nav.as_ref()
    }

    /// Whether it has a brain or movement.
    pub fn is_agent(self) -> bool {
        self.resident.body.is_agent
    }

    /// What others find it by.
    pub fn tags(self) -> impl Iterator<Item = &'a str> {
        self.resident.body.tags.iter().map(|tag| self.world.view.tags.name(tag.0))
    }

    pub(crate) fn brain(self) -> Option<&'a Brain> {
        Some(&self.resident.mind.as_ref()?.brain)
    }

    pub(crate) fn has_script(self) -> bool {
        self.resident.body.script.is_some()
    }

    /// The colour that its definition gives it.
    #[cfg_attr(feature = "editor", visibility::make(pub))]
    pub(crate) fn color(self) -> Option<[u8; 3]> {
        self.resident.color
    }

    /// How it sees.
    pub fn sight(self) -> Option<&'a Sight> {
        self.resident.body.senses.as_ref()?.sight.as_ref()
    }

    /// How it hears.
    pub fn hearing(self) -> Option<&'a Hearing> {
        self.resident.body.senses.as_ref()?.hearing.as_ref()
    }

    /// Whom it senses, remembers or suspects.
    pub fn awareness(self) -> Option<&'a Awareness> {
        self.resident.body.senses.as_ref().map(|senses| &senses.awareness)
    }

    /// Whether nothing hides another entity from it right now, whatever the range and the cone of its sight.
    pub fn has_line_of_sight(self, other: EntityRef) -> bool {
        self.resident.body.has_line_of_sight(&self.world.view, other.feet().position)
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
    #[cfg_attr(feature = "editor", visibility::make(pub))]
    pub(crate) fn last_query(self) -> Option<&'a QueryReport> {
        self.tools()?.last_query.as_ref()
    }

    fn tools(self) -> Option<&'a Tools> {
        self.resident.body.tools.as_deref()
    }

    /// What it holds, each with where that is if it is a place.
    #[cfg_attr(feature = "editor", visibility::make(pub))]
    pub(crate) fn claims(self) -> impl Iterator<Item = (Claim, Option<Vec3>)> + 'a {
        let (body, view) = (&self.resident.body, &self.world.view);
        body.holdings
            .list
            .iter()
            .filter_map(|holding| Some((holding.claim?, body.claimed_position(view, holding.kind))))
    }

    /// The name of its squad.
    pub fn squad(self) -> Option<&'a str> {
        Some(&self.world.view.squads.get(self.resident.body.squad? as usize)?.settings.name)
    }

    /// What it is as a spawner.
    pub fn spawner(self) -> Option<&'a SpawnerRun> {
        self.resident.body.fixture.as_ref()?.spawner.as_deref()
    }

    /// What it is as a tension director.
    pub fn tension(self) -> Option<&'a TensionDirector> {
        Some(&self.resident.body.fixture.as_ref()?.director.as_ref()?.tension)
    }

    /// What it is as a smart object.
    pub fn smart_object(self) -> Option<&'a SmartObject> {
        self.resident.body.fixture.as_ref()?.object.as_deref()
    }

    /// What it is as a cover point.
    pub fn cover(self) -> Option<CoverHeight> {
        self.resident.body.fixture.as_ref()?.cover
    }

    /// The value of one of its keys.
    pub fn key(self, name: &str) -> Option<&'a Value> {
        self.resident.mind.as_ref()?.brain.blackboard.value(self.world.view.names.find_key(name)?)
    }

    /// Each of its keys that is set, with its value.
    pub fn keys(self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let values = self.resident.mind.iter().flat_map(|mind| mind.brain.blackboard.iter());
        values.map(|(key, value)| (self.world.view.names.key_name(key), value))
    }

    /// The entity or the position that it looks at.
    pub fn focus(self) -> Option<&'a Value> {
        self.resident.body.focus.as_ref()
    }

    /// The fields of its script that hold plain values.
    #[cfg_attr(feature = "editor", visibility::make(pub))]
    pub(crate) fn fields(self) -> impl Iterator<Item = (&'a str, Value)> {
        let fields = self.resident.body.script.iter().flat_map(|scripted| &scripted.fields);
        fields.filter_map(|(name, field)| Some((&**name, field.to_value()?)))
    }

    /// What its brain is doing: its states and since when, its behaviours, and the task that ran last.
    pub fn report(self) -> BrainReport {
        let mind = self.resident.mind.as_ref();
        let mut report = mind.map(|mind| mind.brain.report(&self.world.logic.library)).unwrap_or_default();
        report.trees.extend(self.tools().iter().flat_map(|tools| &tools.errand).flat_map(|errand| errand.reports()));
        report
    }
}
