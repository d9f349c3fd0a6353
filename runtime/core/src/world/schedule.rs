//! One tick, phase by phase.
//!
//! Inputs and scripts' callbacks change the world one by one. In the other phases an agent reads a frozen view and writes only its own slot
//! and outbox, and outboxes are merged in the order of ids, so any number of threads gives one result.

use std::sync::Arc;

use prowl_base::math::{turn_toward, yaw_of};
use prowl_nav::{Crowd, NavSettings};

use super::entities::{EntityData, Slot, is_turn_of};
use super::{Input, Phase, World};
use crate::logic::{Clock, Sense};
use crate::perception::Footsteps;
use crate::sim::{Body, Command, Event, EventKind, NoiseIndex, Sim, View};

/// Which of the merges have anything to do, so that the others need not look at every entity.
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
        self.sightings.begin(&self.watch);
        self.departed.clear();
        self.promised = 0;
        let inputs = self.inputs.remove(&self.clock.tick).unwrap_or_default();
        // The view is from the middle of the last tick, and no snapshot holds that.
        if !inputs.iter().all(|input| matches!(input, Input::Place(..) | Input::Drive(..) | Input::SetKey(..))) {
            self.freeze();
            self.freeze_keys();
        }
        self.are_outboxes_empty &= inputs.is_empty();
        for input in inputs {
            self.apply(input);
        }
        if !self.are_outboxes_empty {
            self.collect_outboxes();
        }
        self.sightings.lap(Phase::Inputs);
        self.run_callbacks();
        self.sightings.lap(Phase::Scripts);
        self.freeze();
        self.settle_claims();

        let noises = NoiseIndex::of(self.deliver_stimuli());
        self.in_parallel(|data, view, clock| {
            perceive(data, &noises, view, clock);
            true
        });
        self.stimuli.heard = noises.all;

        self.sightings.lap(Phase::Perception);
        self.think();
        self.share_squad_keys();
        self.sightings.lap(Phase::Brains);
        self.apply_commands();
        self.settle_claims();
        self.advance_queries();
        self.sightings.lap(Phase::Requests);
        self.run_directors();
        self.run_spawners();
        self.sightings.lap(Phase::Spawners);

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
        self.sightings.lap(Phase::Movement);
        self.are_outboxes_empty = !self.pending.commands;
        self.apply_commands();
        self.sightings.lap(Phase::Requests);
        self.collect_traces();
        self.clock.tick += 1;
    }

    fn think(&mut self) {
        let (logic, detail, viewer) = (self.logic.clone(), self.think_settings.detail, self.viewer());
        self.freeze_keys();
        if !self.think_settings.is_frozen {
            self.in_parallel(|data, view, clock| {
                let Some(mind) = data.mind.as_mut().filter(|mind| mind.enabled) else { return false };
                let distance = viewer.map_or(0.0, |viewer| viewer.distance(data.body.pose.position));
                let Some(least) = detail.interval_at(distance) else { return false };
                let interval = if least > 0.0 { mind.interval.max(clock.ticks_in(least)) } else { mind.interval };
                let is_its_turn = std::mem::take(&mut mind.is_new) || is_turn_of(data.body.id, interval, clock);
                if is_its_turn {
                    data.with_brain(view, |brain, agent| _ = brain.think::<Sim>(&logic.library, agent, clock));
                    data.heed_gates();
                }
                is_its_turn
            });
        }
    }

    /// Brings the view of the level and of all bodies up to date.
    pub(super) fn freeze(&mut self) {
        if std::mem::take(&mut self.nav_overrides.needs_cover) {
            self.generate_cover();
        }
        self.nav_overrides.apply_to(&mut Arc::make_mut(&mut self.view).stage);
        self.freeze_bodies();
    }

    pub(crate) fn freeze_bodies(&mut self) {
        Arc::make_mut(&mut self.view).freeze_bodies(&mut self.slots, &mut self.picked, Slot::body);
    }

    pub(super) fn freeze_keys(&mut self) {
        let residents = self.slots.iter().filter_map(|slot| slot.data.as_ref());
        let blackboards = residents.filter_map(|data| Some((data.body.id, &data.mind.as_ref()?.brain.blackboard)));
        Arc::make_mut(&mut self.view).freeze_keys(&self.logic.library.shared_keys, blackboards);
    }

    /// `phase` says whether it did anything. If not, the outbox need not be fetched from memory.
    fn in_parallel(&mut self, phase: impl Fn(&mut EntityData, &Arc<View>, Clock) -> bool + Sync + Send) {
        let (view, clock) = (&self.view, self.clock);
        let mut picked = std::mem::take(&mut self.picked);
        prowl_base::parallel::pick(&mut self.slots, &mut picked, |slot| {
            slot.data.as_mut().is_some_and(|data| phase(data, view, clock) && data.body.has_mail())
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
            self.events.extend(body.outbox.drain(..).map(|kind| Event { tick, agent: body.id, kind }));
            self.pending.commands |= !body.commands.is_empty();
            self.pending.claims |= body.holdings.has_changed;
            self.pending.queries |= body.is_searching();
        }
        for Event { agent, kind, .. } in &self.events[first..] {
            if let Some(data) = Self::data_mut(&mut self.slots, *agent) {
                data.body.note(kind, tick);
            }
            if let EventKind::Message { to, .. } = kind
                && let Some(script) = Self::data_mut(&mut self.slots, *to).and_then(|data| data.body.script.as_mut())
            {
                script.hear(*agent, kind);
            }
        }
    }
}

impl EntityData {
    /// Only once it has thought are all its stat gates known, and whether one that forces a state wins.
    fn heed_gates(&mut self) {
        let Some(state) = self.body.tools.as_mut().and_then(|tools| tools.newly_forced_state()) else { return };
        let present =
            self.mind.as_ref().and_then(|mind| mind.brain.blackboard.get::<Arc<str>>(crate::logic::Key::STATE));
        if present.as_ref() != Some(&state) {
            self.body.commands.push(Command::ForceState(self.body.id, state.to_string()));
        }
    }
}

fn perceive(EntityData { body, mind, .. }: &mut EntityData, noises: &NoiseIndex, view: &View, clock: Clock) {
    body.age_tools(clock);
    let (id, feet) = (body.id, body.feet());
    let Some(senses) = &mut body.senses else { return };
    let interval = senses.sight.as_ref().map_or(1, |sight| clock.ticks_in(sight.interval).max(1));
    if is_turn_of(id, interval, clock) {
        senses.look((id, feet), interval as f32 / clock.rate as f32, view, clock, &mut body.outbox);
    }
    senses.listen((id, feet), noises, view, clock, &mut body.outbox);
    let sightings =
        body.squad.and_then(|squad| view.squads.get(squad as usize)).into_iter().flat_map(|it| &it.sightings);
    for &(other, position, tick) in sightings.filter(|(other, ..)| *other != id) {
        // Its own sighting comes back to it too, and must not count as news once it has lost sight.
        let is_news = senses.awareness.of(other).is_none_or(|known| known.sensed_at < tick);
        let is_remembered = !clock.has_passed(senses.memory(), tick);
        if is_news && is_remembered && senses.awareness.sense(other, position, Sense::Squad, tick) {
            body.outbox.push(EventKind::TargetPerceived(other));
        }
    }
    let memory = senses.memory();
    senses.awareness.update(&feet, memory, clock, |lost| body.outbox.push(EventKind::TargetLost(lost)));
    if let Some(mind) = mind {
        senses.keep_keys_written(&mut mind.brain.blackboard, clock);
    }
}

fn tread(body: &mut Body, dt: f32) {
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
    super::orders::track(body, view);
    let (mesh, dt) = (view.stage.mesh(body.profile()), 1.0 / clock.rate as f32);
    let yaw = body.pose.yaw;
    match (&mut body.nav, body.driven) {
        (Some(nav), Some(velocity)) => nav.drive(mesh, &mut body.pose, velocity, dt),
        (Some(nav), None) => body.outbox.extend(crowd.advance(nav, mesh, &mut body.pose, dt).map(EventKind::Nav)),
        (None, _) => {}
    }
    tread(body, dt);
    if let Some(point) = body.turning_to.as_ref().or(body.focus.as_ref()).and_then(|wanted| view.position_of(wanted)) {
        let speed = body.nav.as_ref().map_or(NavSettings::default().turn_speed, |nav| nav.settings.turn_speed);
        body.pose.yaw = turn_toward(yaw, yaw_of(point - body.pose.position, yaw), speed.to_radians() * dt);
    }
}
