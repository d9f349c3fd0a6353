//! An agent's tactics state: aggro, alerts, stat gates and queries. Its nodes and its script share this state.

use std::sync::Arc;

use glam::Vec3;

use super::squad::AgentTeamwork;
use super::{Agent, Body, EventKind, QueryReport, RequestedTree, Search, Sim};
use crate::brains::DynamicSubtree;
use crate::logic::{Clock, Context, EntityId, Scope};
use crate::places::{BODY_HEIGHT, EYE_HEIGHT};
use crate::tactics::{
    AggroTable, AlertMemory, GateEffect, GateVerdict, LostTargetTracker, PainMemory, TrackerState, Viewpoint,
    in_field_of_view, nearest_visible,
};

/// A stat gate whose effect applies.
#[derive(Clone)]
pub struct ActiveGate {
    /// The identity of its node.
    pub owner: u64,
    pub effect: GateEffect,
    /// The gate no longer limits tactics, but can still force a state at the end of this think.
    pub has_ended: bool,
}

#[derive(Clone, Default)]
pub struct TacticsState {
    pub tracker: LostTargetTracker,
    /// Whether the tracker has ever been engaged.
    pub has_hunted: bool,
    /// The target's position at the last contact. It is kept after the target is forgotten.
    pub last_contact: Option<Vec3>,
    pub aggro: AggroTable<EntityId>,
    /// The tick on which aggro stops choosing the target, unless a service renews that.
    pub aggro_lapses_at: Option<u64>,
    /// The tick on which a service last updated the tracker.
    pub tracked_at: Option<u64>,
    /// The tick on which a service last updated the aggro table.
    pub decayed_at: Option<u64>,
    pub alert: AlertMemory,
    pub pain: PainMemory<EntityId>,
    /// In the order in which they became active.
    pub gates: Vec<ActiveGate>,
    /// The states that the gates forced at the end of the last think.
    pub forced_states: Vec<Arc<str>>,
    pub searches: Vec<Search>,
    pub last_query: Option<QueryReport>,
    /// The running tree of a smart object. It is saved with the brain.
    pub dynamic_subtree: Option<DynamicSubtree<Sim>>,
    /// It runs such a tree, or a tree that a game's node has asked for.
    pub runs_dynamic_subtree: bool,
    pub requested_tree: Option<RequestedTree>,
    /// Created when the agent first searches or meets.
    pub(crate) teamwork: Option<Box<AgentTeamwork>>,
}

impl TacticsState {
    pub fn set_gate(&mut self, owner: u64, effect: Option<GateEffect>) {
        let index = self.gates.iter().position(|gate| gate.owner == owner);
        match (index, effect.map(|effect| ActiveGate { owner, effect, has_ended: false })) {
            (Some(index), Some(gate)) => self.gates[index] = gate,
            (Some(index), None) => drop(self.gates.remove(index)),
            (None, Some(gate)) => self.gates.push(gate),
            (None, None) => {}
        }
    }

    pub fn end_gate(&mut self, owner: u64) {
        for gate in self.gates.iter_mut().filter(|gate| gate.owner == owner) {
            gate.has_ended = true;
        }
    }

    pub fn verdict(&self) -> GateVerdict {
        self.gates.iter().filter(|gate| !gate.has_ended).map(|gate| &gate.effect).collect()
    }

    /// The state that the gates began to force in the think that has just ended.
    pub fn newly_forced_state(&mut self) -> Option<Arc<str>> {
        let forced_before = std::mem::take(&mut self.forced_states);
        if GateVerdict::from_iter(self.gates.iter().map(|gate| &gate.effect)).state.is_some() {
            for gate in &self.gates {
                if let GateEffect::ForceState(state) = &gate.effect {
                    self.forced_states.push(state.clone());
                }
            }
        }
        self.gates.retain(|gate| !gate.has_ended);
        self.forced_states.iter().find(|state| !forced_before.contains(state)).cloned()
    }

    pub fn forget(&mut self, has_left: impl Fn(EntityId) -> bool + Copy) {
        self.aggro.retain(|source, _| !has_left(source));
        if self.pain.attacker().is_some_and(has_left) {
            self.pain.clear();
        }
        for report in self.searches.iter_mut().map(|search| &mut search.report).chain(&mut self.last_query) {
            report.forget(has_left);
        }
    }
}

impl Body {
    /// Advances the timers of the tactics state by one tick.
    pub(crate) fn update_tactics(&mut self, clock: Clock) {
        let Some(tactics) = &mut self.tactics else { return };
        tactics.alert.update(1.0 / clock.rate as f32);
        tactics.pain.update(1.0 / clock.rate as f32);
        if tactics.aggro_lapses_at.is_some_and(|tick| clock.tick > tick) {
            tactics.aggro_lapses_at = None;
            if let Some(senses) = &mut self.senses {
                senses.awareness.preferred = None;
            }
        }
    }

    /// Changes the lost-target tracker, and raises an event if its state changes.
    pub(crate) fn track(&mut self, change: impl FnOnce(&mut LostTargetTracker)) -> TrackerState {
        let tactics = self.tactics();
        let before = tactics.tracker.state();
        change(&mut tactics.tracker);
        let after = tactics.tracker.state();
        if after != before {
            tactics.has_hunted = true;
            self.outbox.push(EventKind::TrackerChanged(after));
        }
        after
    }
}

/// Tactics. Built-in nodes and the agent's script use the same state. A getter returns `None` until that state is first
/// used.
impl Agent<'_> {
    /// The aggro table.
    pub fn aggro(&self) -> Option<&AggroTable<EntityId>> {
        Some(&self.body.tactics.as_ref()?.aggro)
    }

    /// The aggro table, for changing.
    pub fn aggro_mut(&mut self) -> &mut AggroTable<EntityId> {
        &mut self.body.tactics().aggro
    }

    /// The point that the agent should investigate.
    pub fn alert(&self) -> Option<&AlertMemory> {
        Some(&self.body.tactics.as_ref()?.alert)
    }

    /// The point that the agent should investigate, for changing. The world advances its timer.
    pub fn alert_mut(&mut self) -> &mut AlertMemory {
        &mut self.body.tactics().alert
    }

    /// The memory of the last attacker.
    pub fn pain(&self) -> Option<&PainMemory<EntityId>> {
        Some(&self.body.tactics.as_ref()?.pain)
    }

    /// The memory of the last attacker, for changing. The world advances its timer.
    pub fn pain_mut(&mut self) -> &mut PainMemory<EntityId> {
        &mut self.body.tactics().pain
    }

    /// The lost-target tracker.
    pub fn tracker(&self) -> Option<&LostTargetTracker> {
        Some(&self.body.tactics.as_ref()?.tracker)
    }

    /// Changes the lost-target tracker, and returns its state. A new state raises [`EventKind::TrackerChanged`].
    pub fn update_tracker(&mut self, change: impl FnOnce(&mut LostTargetTracker)) -> TrackerState {
        self.body.track(change)
    }

    /// The combined effect of the agent's active stat gates.
    pub fn stat_gates(&self) -> GateVerdict {
        self.body.tactics.as_ref().map(|tactics| tactics.verdict()).unwrap_or_default()
    }

    /// Applies the effect of a stat gate, until the same node sets another effect or `None`. `node` is its
    /// [`node_scope`](crate::logic::Args::node_scope).
    pub fn set_stat_gate(&mut self, node: Scope, effect: Option<GateEffect>) {
        match effect {
            Some(effect) => self.body.tactics().set_gate(node.0, Some(effect)),
            None => self.body.tactics().end_gate(node.0),
        }
    }

    /// How much the agents of other teams within a range threaten this agent.
    pub fn threat_score(&self, range: f32) -> f32 {
        self.entity(self.id()).map_or(0.0, |own| self.view.threat_to(own, range))
    }

    /// Whether a point is in a cone around the agent's facing, as seen from above. `degrees` is the cone's full angle.
    #[doc(alias = "in_field_of_view")]
    pub fn faces(&self, point: Vec3, degrees: f32) -> bool {
        let pose = self.pose();
        in_field_of_view(pose.position, pose.forward(), point.with_y(pose.position.y), degrees)
    }

    /// The nearest other entity with a tag that is in range, in the cone and not hidden.
    pub fn nearest_visible(&self, tag: &str, range: f32, degrees: f32) -> Option<EntityId> {
        let pose = self.pose();
        let others = self.view.with_tag_within(tag, pose.position, range).filter(|other| other.id != self.id());
        let candidates = others.map(|other| (other.id, other.pose.position));
        let from = Viewpoint { eye: pose.position, forward: pose.forward(), range, angle: 360.0 };
        nearest_visible(from, candidates, |id, feet| {
            self.faces(feet, degrees) && self.body.has_line_of_sight_to(self.view, &id.into())
        })
    }

    /// Whether an enemy that stands at this position could see the agent.
    pub fn is_exposed_to(&self, threat: Vec3) -> bool {
        let eye = threat + Vec3::Y * EYE_HEIGHT;
        !self.is_in_cover(Some(threat)) && self.is_line_clear(eye, self.pose().position + Vec3::Y * BODY_HEIGHT)
    }
}

impl Context<'_, Sim> {
    /// Makes a target that the agent knows of its current target, in place of the nearest one. `None` ends that.
    pub fn prefer_target(&mut self, target: Option<EntityId>) {
        let awareness = &mut self.agent.body.senses.get_or_insert_default().awareness;
        awareness.preferred = target;
        awareness.write_keys(self.blackboard, self.clock);
        if let Some(tactics) = &mut self.agent.body.tactics {
            tactics.aggro_lapses_at = None;
        }
    }
}
