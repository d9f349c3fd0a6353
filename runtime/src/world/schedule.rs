//! One tick, phase by phase.
//!
//! Inputs and scripts' callbacks change the world one by one. In the other phases an agent reads a frozen view and writes only its own slot
//! and outbox, and outboxes are merged in the order of ids, so any number of threads gives one result.

use std::sync::Arc;

use super::World;
use super::entities::{Resident, Slot, is_turn_of};
use crate::logic::Clock;
use crate::math::{turn_toward, yaw_of};
use crate::nav::{Crowd, NavSettings};
use crate::sim::{Body, Event, EventKind, Sim, View};

impl World {
    /// Runs one tick: inputs, scripts, perception, brains, movement. An order given in a tick is acted on in that tick.
    pub fn step(&mut self) {
        self.events.clear();
        self.node_changes.clear();
        for input in self.inputs.remove(&self.clock.tick).unwrap_or_default() {
            self.apply(input);
        }
        self.collect_outboxes();
        self.run_callbacks();
        self.freeze();
        self.in_parallel(perceive);

        let logic = self.logic.clone();
        self.freeze_keys();
        self.in_parallel(|resident, view, clock| {
            let Some(mind) = resident.mind.as_mut().filter(|mind| mind.enabled) else { return };
            if std::mem::take(&mut mind.is_new) || is_turn_of(resident.body.id, mind.interval, clock) {
                resident.with_brain(view, |brain, agent| _ = brain.think::<Sim>(&logic.library, agent, clock));
            }
        });
        for &id in &self.watched {
            if let Some(mind) = Self::resident_mut(&mut self.slots, id).and_then(|resident| resident.mind.as_mut()) {
                self.node_changes
                    .extend(mind.brain.take_node_changes(&logic.library).into_iter().map(|change| (id, change)));
            }
        }

        self.obey_scripts();

        let mut crowd = std::mem::take(&mut self.crowd);
        let bodies = self.slots.iter_mut().filter_map(|slot| Some(&mut slot.resident.as_mut()?.body));
        crowd.gather(bodies.filter_map(|body| Some((body.nav.as_mut()?, &body.pose))));
        self.in_parallel(|resident, view, clock| walk(&mut resident.body, &crowd, view, clock));
        self.crowd = crowd;
        self.clock.tick += 1;
    }

    /// Brings the view of the level and of all bodies up to date.
    pub(super) fn freeze(&mut self) {
        let view = Arc::make_mut(&mut self.view);
        self.terrain.apply_to(&mut view.stage);
        view.freeze_bodies(self.slots.iter().map(|slot| Some(&slot.resident.as_ref()?.body)));
    }

    pub(super) fn freeze_keys(&mut self) {
        let residents = self.slots.iter().filter_map(|slot| slot.resident.as_ref());
        let blackboards =
            residents.filter_map(|resident| Some((resident.body.id, &resident.mind.as_ref()?.brain.blackboard)));
        Arc::make_mut(&mut self.view).freeze_keys(&self.logic.library.shared_keys, blackboards);
    }

    fn in_parallel(&mut self, phase: impl Fn(&mut Resident, &Arc<View>, Clock) + Sync + Send) {
        let (view, clock) = (&self.view, self.clock);
        crate::parallel::for_each(&mut self.slots, |slot: &mut Slot| {
            if let Some(resident) = &mut slot.resident {
                phase(resident, view, clock);
            }
        });
        self.collect_outboxes();
    }

    pub(super) fn collect_outboxes(&mut self) {
        let (first, tick) = (self.events.len(), self.clock.tick);
        for body in self.slots.iter_mut().filter_map(|slot| Some(&mut slot.resident.as_mut()?.body)) {
            self.events.extend(body.outbox.drain(..).map(|kind| Event { tick, agent: body.id, kind }));
        }
        for Event { agent, kind, .. } in &self.events[first..] {
            if let Some(resident) = Self::resident_mut(&mut self.slots, *agent) {
                resident.body.note(kind, tick);
            }
            if let EventKind::Message { to, .. } = kind
                && let Some(script) =
                    Self::resident_mut(&mut self.slots, *to).and_then(|resident| resident.body.script.as_mut())
            {
                script.hear(*agent, kind);
            }
        }
    }
}

fn perceive(Resident { body, mind, .. }: &mut Resident, view: &Arc<View>, clock: Clock) {
    let feet = body.feet();
    let Some(eyes) = &mut body.eyes else { return };
    if is_turn_of(body.id, clock.ticks_in(eyes.sight.interval), clock) {
        // One that has lost its tag is checked by nobody below, and must not stay visible for ever.
        let is_wanted = |entity| eyes.target_tags.iter().any(|&tag| view.tagged(tag).binary_search(&entity).is_ok());
        while let Some(untagged) = eyes.awareness.targets().iter().find(|t| t.visible && !is_wanted(t.entity)) {
            eyes.awareness.observe(untagged.entity, None, clock);
        }
        for &other in eyes.target_tags.iter().flat_map(|&tag| view.tagged(tag)).filter(|&&other| other != body.id) {
            let seen_before = eyes.awareness.of(other).is_some_and(|target| target.visible);
            let is_clear = |from, to| view.stage.rays().is_clear(from, to, &eyes.sight.blocked_by);
            let position = view.pose_of(other).map(|pose| pose.position);
            let seen_at = position.filter(|&position| eyes.sight.sees(&feet, position, seen_before, is_clear));
            if eyes.awareness.observe(other, seen_at, clock) {
                body.outbox.push(EventKind::TargetPerceived(other));
            }
        }
    }
    eyes.awareness.update(&feet, eyes.sight.memory, clock, |lost| body.outbox.push(EventKind::TargetLost(lost)));
    if let Some(mind) = mind {
        eyes.awareness.write_keys(&mut mind.brain.blackboard, clock);
    }
}

fn walk(body: &mut Body, crowd: &Crowd, view: &View, clock: Clock) {
    super::orders::track(body, view);
    let (mesh, dt) = (view.stage.mesh(body.profile()), 1.0 / clock.rate as f32);
    let yaw = body.pose.yaw;
    match (&mut body.nav, body.driven) {
        (Some(nav), Some(velocity)) => nav.drive(mesh, &mut body.pose, velocity, dt),
        (Some(nav), None) => body.outbox.extend(crowd.advance(nav, mesh, &mut body.pose, dt).map(EventKind::Nav)),
        (None, _) => {}
    }
    if let Some(point) = body.turning_to.as_ref().or(body.focus.as_ref()).and_then(|wanted| view.position_of(wanted)) {
        let speed = body.nav.as_ref().map_or(NavSettings::default().turn_speed, |nav| nav.settings.turn_speed);
        body.pose.yaw = turn_toward(yaw, yaw_of(point - body.pose.position, yaw), speed.to_radians() * dt);
    }
}
