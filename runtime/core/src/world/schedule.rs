//! One tick, phase by phase.
//!
//! Inputs and script callbacks change the world one at a time. In the other phases, an agent reads the view, and writes only
//! its own slot and outbox. Outboxes are merged in the order of ids, so any number of threads gives the same result.

use std::sync::Arc;

use prowl_base::math::{turn_toward, yaw_of};
use prowl_nav::{Crowd, NavSettings};

use super::apply::Sender;
use super::entities::{EntityData, Slot, is_turn_of};
use super::{Input, Phase, World};
use crate::logic::{Clock, Sense};
use crate::perception::Footsteps;
use crate::sim::{Body, Event, EventKind, NoiseIndex, Sighting, Sim, View, WaitingFor};

/// Which merges have work to do. The others skip their loop over all entities.
#[derive(Clone, Copy, Default)]
pub(crate) struct PendingMerges {
    pub commands: bool,
    pub claims: bool,
    pub queries: bool,
}

impl World {
    /// Runs one tick: inputs and scripts, noises and hits, perception, brains, spawners, movement. An order given in a
    /// tick is acted on in that tick.
    pub fn step(&mut self) {
        prowl_base::parallel::among_threads(self.slots.len(), || self.run_phases());
    }

    fn run_phases(&mut self) {
        self.events.clear();
        self.step_trace.begin(&self.watch);
        self.departed.clear();
        self.promised = 0;
        let inputs = self.inputs.remove(&self.clock.tick).unwrap_or_default();
        // The view dates from the middle of the last tick, which a snapshot cannot restore. So an input that may read the
        // view needs a new one.
        if !inputs.iter().all(|input| matches!(input, Input::Place(..) | Input::Drive(..) | Input::SetKey(..))) {
            self.update_view();
            self.update_view_of_keys();
        }
        self.are_outboxes_empty &= inputs.is_empty();
        for input in inputs {
            self.apply(input, Sender::Game);
        }
        if !self.are_outboxes_empty {
            self.collect_outboxes();
        }
        self.step_trace.lap(Phase::Inputs);
        self.run_callbacks();
        self.step_trace.lap(Phase::Scripts);
        self.update_view();
        self.settle_claims();

        let noises = NoiseIndex::of(self.deliver_stimuli());
        self.in_parallel(|data, view, clock| {
            perceive(data, &noises, view, clock);
            true
        });
        self.stimuli.heard = noises.all;

        self.step_trace.lap(Phase::Perception);
        self.think();
        self.share_squad_keys();
        self.step_trace.lap(Phase::Brains);
        self.apply_commands();
        self.settle_claims();
        self.advance_queries();
        self.step_trace.lap(Phase::Requests);
        self.run_directors();
        self.run_spawners();
        self.step_trace.lap(Phase::Spawners);

        let mut crowd = std::mem::take(&mut self.crowd);
        crowd.gather_from(&mut self.slots, |slot| {
            let body = &mut slot.data.as_mut()?.body;
            Some((body.nav.as_mut()?, &body.pose))
        });
        self.in_parallel(|data, view, clock| {
            walk(&mut data.body, &crowd, view, clock);
            true
        });
        self.crowd = crowd;
        self.step_trace.lap(Phase::Movement);
        self.are_outboxes_empty = !self.pending.commands;
        self.apply_commands();
        self.step_trace.lap(Phase::Requests);
        self.collect_traces();
        self.clock.tick += 1;
    }

    fn think(&mut self) {
        let logic = self.logic.clone();
        let detail = self.think_settings.detail;
        let viewer = self.viewer();
        self.update_view_of_keys();
        if !self.think_settings.is_frozen {
            self.in_parallel(|data, view, clock| {
                let Some(controller) = data.controller.as_mut().filter(|controller| controller.enabled) else {
                    return false;
                };
                let distance = viewer.map_or(0.0, |viewer| viewer.distance(data.body.pose.position));
                let Some(lod_interval) = detail.interval_at(distance) else { return false };
                let interval = if lod_interval > 0.0 {
                    controller.interval.max(clock.ticks_in(lod_interval))
                } else {
                    controller.interval
                };
                let is_its_turn = std::mem::take(&mut controller.is_new) || is_turn_of(data.body.id, interval, clock);
                if is_its_turn {
                    data.with_brain(view, |brain, agent| {
                        brain.think::<Sim>(&logic.library, agent, clock);
                    });
                    data.apply_stat_gates();
                }
                is_its_turn
            });
        }
    }

    /// Updates the view of the level and of all entities.
    pub(super) fn update_view(&mut self) {
        if std::mem::take(&mut self.nav_overrides.needs_cover) {
            self.generate_cover();
        }
        self.nav_overrides.apply_to(&mut Arc::make_mut(&mut self.view).stage);
        self.update_view_of_bodies();
    }

    pub(crate) fn update_view_of_bodies(&mut self) {
        Arc::make_mut(&mut self.view).copy_bodies(&mut self.slots, &mut self.picked, Slot::body);
    }

    pub(super) fn update_view_of_keys(&mut self) {
        let entities = self.slots.iter().filter_map(|slot| slot.data.as_ref());
        let blackboards = entities.filter_map(|data| Some((data.body.id, &data.controller.as_ref()?.brain.blackboard)));
        Arc::make_mut(&mut self.view).copy_keys(&self.logic.library.shared_keys, blackboards);
    }

    /// `phase` returns whether it did anything. If not, the entity's outbox is not read, which saves a cache miss.
    fn in_parallel(&mut self, phase: impl Fn(&mut EntityData, &Arc<View>, Clock) -> bool + Sync + Send) {
        let (view, clock) = (&self.view, self.clock);
        let mut picked = std::mem::take(&mut self.picked);
        prowl_base::parallel::pick(&mut self.slots, &mut picked, |slot| {
            slot.data.as_mut().is_some_and(|data| phase(data, view, clock) && data.body.has_output())
        });
        self.collect_outboxes_of(picked.iter().map(|&slot| slot as usize));
        self.picked = picked;
    }

    pub(super) fn collect_outboxes(&mut self) {
        self.collect_outboxes_of(0..self.slots.len());
    }

    fn collect_outboxes_of(&mut self, slots: impl Iterator<Item = usize>) {
        let (first, tick) = (self.events.len(), self.clock.tick);
        for slot in slots {
            let Some(EntityData { body, .. }) = &mut self.slots[slot].data else { continue };
            self.events.extend(body.outbox.drain(..).map(|kind| Event::new(tick, body.id, kind)));
            self.pending.commands |= !body.commands.is_empty();
            self.pending.claims |= body.claims.has_changed;
            self.pending.queries |= body.has_running_query();
        }
        for Event { agent, kind, .. } in &self.events[first..] {
            if let Some(data) = Self::data_mut(&mut self.slots, *agent) {
                data.body.notify_script(kind, tick);
            }
            if let EventKind::Message { to, .. } = kind
                && let Some(script) = Self::data_mut(&mut self.slots, *to).and_then(|data| data.body.script.as_mut())
            {
                script.queue_callback(*agent, kind);
            }
        }
    }
}

impl EntityData {
    /// Forces the state that the stat gates ask for. Which gate wins is known only after the think.
    fn apply_stat_gates(&mut self) {
        let Some(state) = self.body.tactics.as_mut().and_then(|tactics| tactics.newly_forced_state()) else { return };
        let current = self
            .controller
            .as_ref()
            .and_then(|controller| controller.brain.blackboard.get::<Arc<str>>(crate::logic::Key::STATE));
        if current.as_ref() != Some(&state) {
            self.body.commands.push(Input::ForceState(self.body.id, state.to_string()));
        }
    }
}

fn perceive(EntityData { body, controller, .. }: &mut EntityData, noises: &NoiseIndex, view: &View, clock: Clock) {
    body.update_tactics(clock);
    let (id, feet) = (body.id, body.feet());
    let Some(senses) = &mut body.senses else { return };
    let interval = senses.sight.as_ref().map_or(1, |sight| clock.ticks_in(sight.interval).max(1));
    if is_turn_of(id, interval, clock) {
        senses.look(id, feet, interval as f32 / clock.rate as f32, view, clock, &mut body.outbox);
    }
    senses.listen(id, feet, noises, view, clock, &mut body.outbox);
    let sightings =
        body.squad.and_then(|squad| view.squads.get(squad as usize)).into_iter().flat_map(|squad| &squad.sightings);
    for &Sighting { entity: other, position, tick } in sightings.filter(|sighting| sighting.entity != id) {
        // The squad also reports the agent's own sighting, which must not count as new after it has lost sight.
        let is_news = senses.awareness.of(other).is_none_or(|known| known.sensed_at < tick);
        let is_remembered = !clock.has_passed(senses.memory(), tick);
        if is_news && is_remembered && senses.awareness.sense(other, position, Sense::Squad, tick) {
            body.outbox.push(EventKind::TargetPerceived(other));
        }
    }
    let memory = senses.memory();
    senses.awareness.update(&feet, memory, clock, |lost| body.outbox.push(EventKind::TargetLost(lost)));
    if let Some(controller) = controller {
        senses.keep_keys_written(&mut controller.brain.blackboard, clock);
    }
}

fn make_footsteps(body: &mut Body, dt: f32) {
    let Some(((steps, walked), nav)) = body.footsteps.as_mut().zip(body.nav.as_ref()) else { return };
    let speed = nav.velocity().length();
    *walked += speed * dt;
    if *walked >= steps.stride {
        let reach = steps.reach * (speed / nav.settings.speed).min(1.0);
        *walked = 0.0;
        body.make_noise(body.feet().position, reach, Some(Footsteps::KIND.into()));
    }
}

fn walk(body: &mut Body, crowd: &Crowd, view: &View, clock: Clock) {
    super::orders::update_tracked_goal(body, view);
    let (mesh, dt) = (view.stage.mesh(body.profile()), 1.0 / clock.rate as f32);
    let yaw = body.pose.yaw;
    body.waiting_for = None;
    match (&mut body.nav, body.driven) {
        (Some(nav), Some(velocity)) => {
            nav.drive(mesh, &mut body.pose, velocity, dt);
            body.outbox.extend(nav.report_trap().map(EventKind::Nav));
        }
        (Some(nav), None) => {
            body.outbox.extend(crowd.advance(nav, mesh, &mut body.pose, dt).map(EventKind::Nav));
            body.waiting_for = nav.waiting_for().and_then(|wait| WaitingFor::of(wait, view));
        }
        (None, _) => {}
    }
    make_footsteps(body, dt);
    if let Some(point) = body.turning_to.as_ref().or(body.focus.as_ref()).and_then(|wanted| view.position_of(wanted)) {
        let speed = body.nav.as_ref().map_or(NavSettings::default().turn_speed, |nav| nav.settings.turn_speed);
        body.pose.yaw = turn_toward(yaw, yaw_of(point - body.pose.position, yaw), speed.to_radians() * dt);
    }
}
