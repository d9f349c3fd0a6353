//! The three phases in which entities run in parallel: perception, thinking and movement.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::{turn_toward, yaw_of};
use prowl_base::prefetch::{prefetch, prefetch_part};
use prowl_nav::{Crowd, NavSettings};

use super::Input;
use super::columns::{ParallelPhase, Schedule, Visit};
use super::departures::{Departures, EntityFilter};
use super::entities::EntityData;
use crate::brains::Library;
use crate::logic::{Clock, Key};
use crate::perception::Footsteps;
use crate::sim::{Body, EventKind, GameData, Motion, NoiseIndex, Perceiver, Sim, View, WaitingFor};
use crate::spawn::LevelOfDetail;

pub(super) struct Perception<'a> {
    pub noises: &'a NoiseIndex,
    pub view: &'a View,
    pub clock: Clock,
}

impl ParallelPhase for Perception<'_> {
    const LOOK_AHEAD: usize = 4;

    #[inline]
    fn is_due(&self, schedule: &Schedule) -> bool {
        schedule.is_alert
            | (schedule.can_hear & !self.noises.all.is_empty())
            | schedule.has_turn(schedule.look_interval, self.clock)
    }

    #[inline]
    fn prefetch(data: &EntityData) {
        prefetch_part(data, EntityData::READ_BY_PERCEPTION);
    }

    #[inline]
    fn prefetch_indirect(&self, data: &EntityData) {
        prefetch(data.body.targets());
        if let Some(controller) = &data.controller {
            controller.brain.blackboard.prefetch();
        }
    }

    #[inline]
    fn run(&self, Visit { data, schedule, motion, .. }: Visit) {
        self.perceive(data, schedule, motion);
        schedule.is_alert = data.is_alert();
        motion.target = data.body.target();
    }

    /// The keys that perception writes name only what the senses know of.
    #[inline]
    fn references(data: &mut EntityData, before: EntityFilter, departures: Departures) -> EntityFilter {
        let Some(senses) = &data.body.senses else { return before };
        senses.awareness.entities().fold(before, |references, entity| departures.add_reference(references, entity))
    }
}

impl Perception<'_> {
    fn perceive(&self, EntityData { body, controller, .. }: &mut EntityData, schedule: &Schedule, motion: &Motion) {
        let Self { noises, view, clock } = *self;
        body.update_tactics(clock);
        let (id, feet) = (body.id, motion.feet);
        let height_scale = body.eye_height_scale();
        let perceiver = Perceiver { id, feet, height_scale, view, clock };
        let Some(senses) = &mut body.senses else { return };
        let interval = schedule.look_interval.max(1);
        if schedule.has_turn(interval, clock) {
            senses.look(&perceiver, interval as f32 / clock.rate as f32, &mut body.outbox);
        }
        senses.listen(&perceiver, noises, &mut body.outbox);
        body.learn_from_squad(view, clock);
        let Some(senses) = &mut body.senses else { return };
        let memory = senses.memory();
        senses.awareness.update(&feet, memory, clock, |lost| body.outbox.push(EventKind::TargetLost(lost)));
        if let Some(controller) = controller {
            senses.keep_keys_written(&mut controller.brain.blackboard, view, clock);
        }
    }
}

pub(super) struct Thinking<'a> {
    pub library: &'a Library<Sim>,
    pub detail: LevelOfDetail,
    pub viewer: Option<Vec3>,
    pub lent: GameData<'a>,
    pub crowd: &'a Crowd,
    pub view: &'a Arc<View>,
    pub clock: Clock,
}

impl ParallelPhase for Thinking<'_> {
    const LOOK_AHEAD: usize = 2;

    #[inline]
    fn is_due(&self, schedule: &Schedule) -> bool {
        let distance = self.viewer.map_or(0.0, |viewer| viewer.distance(schedule.position));
        let Some(lod_interval) = self.detail.interval_at(distance) else { return false };
        let interval = if lod_interval > 0.0 && schedule.think_interval > 0 {
            schedule.think_interval.max(self.clock.ticks_in(lod_interval))
        } else {
            schedule.think_interval
        };
        schedule.is_new | schedule.has_turn(interval, self.clock)
    }

    #[inline]
    fn prefetch(data: &EntityData) {
        prefetch(data);
    }

    #[inline]
    fn prefetch_indirect(&self, data: &EntityData) {
        data.prefetch_memories();
        if let Some(nav) = &data.body.nav {
            self.crowd.prefetch(nav);
        }
    }

    #[inline]
    fn prefetch_last(data: &EntityData) {
        if let Some(controller) = &data.controller {
            controller.brain.prefetch_root();
        }
    }

    fn run(&self, Visit { data, schedule, motion, presence }: Visit) {
        if let Some(controller) = &mut data.controller {
            controller.is_new = false;
        }
        data.run_brain(self.view, self.lent, |brain, agent| {
            brain.think::<Sim>(self.library, agent, self.clock);
        });
        apply_stat_gates(data);
        *schedule = Schedule::of(data, self.clock);
        *motion = Motion::of(&data.body);
        *presence = data.body.presence();
    }

    #[inline]
    fn references(data: &mut EntityData, _: EntityFilter, departures: Departures) -> EntityFilter {
        data.references(departures)
    }
}

/// Forces the state that the stat gates ask for. Which gate wins is known only after the think.
fn apply_stat_gates(EntityData { body, controller, .. }: &mut EntityData) {
    let Some(state) = body.tactics.as_mut().and_then(|tactics| tactics.newly_forced_state()) else { return };
    let current = controller.as_ref().and_then(|controller| controller.brain.blackboard.get::<Arc<str>>(Key::STATE));
    if current.as_ref() != Some(&state) {
        body.commands.push(Input::ForceState(body.id, state.to_string()));
    }
}

pub(super) struct Movement<'a> {
    pub crowd: &'a Crowd,
    pub view: &'a View,
    pub clock: Clock,
}

impl ParallelPhase for Movement<'_> {
    const LOOK_AHEAD: usize = 1;

    /// Every entity is visited, so this is also where the last of them forget those that have left.
    #[inline]
    fn is_due(&self, _: &Schedule) -> bool {
        true
    }

    #[inline]
    fn prefetch(data: &EntityData) {
        prefetch_part(data, EntityData::READ_BY_MOVEMENT);
    }

    #[inline]
    fn prefetch_indirect(&self, data: &EntityData) {
        if let Some(nav) = &data.body.nav {
            self.crowd.prefetch(nav);
        }
    }

    #[inline]
    fn run(&self, Visit { data, schedule, motion, presence }: Visit) {
        let body = &mut data.body;
        walk(body, self.crowd, self.view, self.clock);
        schedule.position = body.pose.position;
        motion.feet = body.feet();
        motion.velocity = body.velocity();
        *presence = body.presence();
    }

    #[inline]
    fn references(data: &mut EntityData, before: EntityFilter, departures: Departures) -> EntityFilter {
        data.body.waiting_for.map_or(before, |wait| departures.add_reference(before, wait.entity))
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
    if body.flight.is_some() {
        return super::flight::fly(body, view, clock);
    }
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
    body.open_door_at_hand(view);
    make_footsteps(body, dt);
    if let Some(point) = body.turning_to.as_ref().or(body.focus.as_ref()).and_then(|wanted| view.position_of(wanted)) {
        let speed = body.nav.as_ref().map_or(NavSettings::default().turn_speed, |nav| nav.settings.turn_speed);
        body.pose.yaw = turn_toward(yaw, yaw_of(point - body.pose.position, yaw), speed.to_radians() * dt);
    }
}
