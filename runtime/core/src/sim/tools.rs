//! An agent's own small tools, which its nodes and its script share.

use std::sync::Arc;

use glam::Vec3;

use super::{Agent, Body, EventKind, QueryReport, Search, Sim, Tag};
use crate::brains::DynamicSubtree;
use crate::logic::{Clock, EntityId};
use crate::places::BODY_HEIGHT;
use crate::tactics::{
    AggroTable, AlertMemory, GateEffect, GateVerdict, LostTargetTracker, PainMemory, TrackerState, Viewpoint,
    nearest_visible,
};

#[derive(Clone)]
pub(crate) struct ActiveGate {
    /// The identity of its node.
    pub(crate) owner: u64,
    pub(crate) effect: GateEffect,
    /// It no longer limits tactics, but can still force a state as this think ends.
    pub(crate) has_ended: bool,
}

#[derive(Clone, Default)]
pub struct TacticsState {
    pub tracker: LostTargetTracker,
    /// Whether the tracker has ever been engaged.
    pub has_hunted: bool,
    /// Where its target was when it was last in contact. It outlasts the memory of the target.
    pub last_contact: Option<Vec3>,
    pub aggro: AggroTable<EntityId>,
    /// The tick on which aggro stops choosing the target, unless it is kept up.
    pub aggro_lapses_at: Option<u64>,
    /// The ticks on which a service last fed the tracker and the aggro table.
    pub tracked_at: Option<u64>,
    pub decayed_at: Option<u64>,
    pub alert: AlertMemory,
    pub pain: PainMemory<EntityId>,
    /// The stat gates that have their effect, in the order in which they began to.
    pub(crate) gates: Vec<ActiveGate>,
    /// The states that they forced when last asked.
    pub(crate) forced_states: Vec<Arc<str>>,
    pub searches: Vec<Search>,
    pub last_query: Option<QueryReport>,
    /// Its run of a smart object's tree. It is saved with the brain.
    pub dynamic_subtree: Option<DynamicSubtree<Sim>>,
    pub is_using_object: bool,
}

impl TacticsState {
    pub fn set_gate(&mut self, owner: u64, effect: Option<GateEffect>) {
        let place = self.gates.iter().position(|gate| gate.owner == owner).unwrap_or(self.gates.len());
        let replaced = place..(place + 1).min(self.gates.len());
        self.gates.splice(replaced, effect.map(|effect| ActiveGate { owner, effect, has_ended: false }));
    }

    pub fn end_gate(&mut self, owner: u64) {
        self.gates.iter_mut().for_each(|gate| gate.has_ended |= gate.owner == owner);
    }

    pub fn verdict(&self) -> GateVerdict {
        self.gates.iter().filter(|gate| !gate.has_ended).map(|gate| &gate.effect).collect()
    }

    /// The state that its gates have begun to force in the think that has just ended.
    pub fn newly_forced_state(&mut self) -> Option<Arc<str>> {
        let before = std::mem::take(&mut self.forced_states);
        if GateVerdict::from_iter(self.gates.iter().map(|gate| &gate.effect)).state.is_some() {
            let state =
                |gate: &ActiveGate| if let GateEffect::ForceState(it) = &gate.effect { Some(it.clone()) } else { None };
            self.forced_states.extend(self.gates.iter().filter_map(state));
        }
        self.gates.retain(|gate| !gate.has_ended);
        self.forced_states.iter().find(|state| !before.contains(state)).cloned()
    }

    #[cfg(feature = "scripts")]
    pub fn gate_count(&self) -> usize {
        self.gates.len()
    }

    pub fn forget(&mut self, entity: EntityId) {
        self.aggro.remove(entity);
        if self.pain.attacker() == Some(entity) {
            self.pain.clear();
        }
        let reports = self.searches.iter_mut().map(|search| &mut search.report).chain(&mut self.last_query);
        reports.for_each(|report| report.forget(entity));
    }
}

impl Body {
    /// Lets one tick pass for the tools that keep their own time.
    pub fn age_tools(&mut self, clock: Clock) {
        let Some(tools) = &mut self.tools else { return };
        tools.alert.update(1.0 / clock.rate as f32);
        tools.pain.update(1.0 / clock.rate as f32);
        if let Some((senses, _)) = self.senses.as_mut().zip(tools.aggro_lapses_at.take_if(|at| clock.tick > *at)) {
            senses.awareness.preferred = None;
        }
    }

    /// Changes its tracker, and tells the world of a new state.
    pub fn track(&mut self, change: impl FnOnce(&mut LostTargetTracker)) -> TrackerState {
        let tools = self.tools();
        let before = tools.tracker.state();
        change(&mut tools.tracker);
        let after = tools.tracker.state();
        tools.has_hunted |= after != before;
        self.outbox.extend((after != before).then_some(EventKind::TrackerChanged(after)));
        after
    }
}

impl Agent<'_> {
    /// Whether a point is in a cone around its facing, as seen from above.
    pub(crate) fn faces(&self, point: Vec3, degrees: f32) -> bool {
        let pose = self.pose();
        crate::tactics::in_field_of_view(pose.position, pose.forward(), point.with_y(pose.position.y), degrees)
    }

    /// Of the other entities with a tag.
    pub(crate) fn nearest_visible(&self, tag: &str, range: f32, angle: f32) -> Option<EntityId> {
        let (pose, tag) = (self.pose(), Tag(self.view.tags.find(tag)?));
        let others = self.view.tagged(tag).iter().filter(|&&other| other != self.id());
        let candidates = others.filter_map(|&other| Some((other, self.pose_of(other)?.position)));
        let from = Viewpoint { eye: pose.position, forward: pose.forward(), range, angle: 360.0 };
        nearest_visible(from, candidates, |_, feet| self.faces(feet, angle) && self.has_line_of_sight(feet))
    }

    /// Whether someone whose feet are there could see it.
    pub(crate) fn is_exposed_to(&self, threat: Vec3) -> bool {
        let eye = threat + Vec3::Y * crate::places::EYE_HEIGHT;
        !self.is_in_cover(Some(threat))
            && self.body.is_clear(self.view, eye, self.pose().position + Vec3::Y * BODY_HEIGHT)
    }
}
