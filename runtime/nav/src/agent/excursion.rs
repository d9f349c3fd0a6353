//! A walk that an idle agent takes by itself: out of a dead end, or back to its place.
//!
//! A stand-in with an ordinary order does the walking. So the agent searches its path within the budget and takes
//! turns like any other, and the game sees no change in its status and gets no events.

use glam::{Vec2, Vec3};
use prowl_base::math::Pose;
use serde::{Deserialize, Serialize};

use super::idle::RETURN_PACE;
use super::intent::Intent;
use super::{NavAgent, NavSettings, Wait, WaitReason};
use crate::avoid::{Body, Homing};
use crate::{Crowd, LinkKind, NavMesh};

/// An agent that leaves claims the way out for this many seconds, in which it finds its path and its bottleneck.
const TIME_TO_CLAIM: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Purpose {
    Leave,
    Return,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Excursion {
    pub stand_in: NavAgent,
    purpose: Purpose,
    seconds: f32,
}

impl NavAgent {
    /// `seniority` is the rank that the agent starts with.
    pub(super) fn start_excursion(&mut self, goal: Vec3, purpose: Purpose, seniority: u32) {
        let mut stand_in = Self {
            feet: self.feet,
            revision: self.revision,
            wall_distance: self.wall_distance,
            velocity: self.velocity,
            speed: self.velocity.length(),
            ..Self::new(self.settings_for_excursion())
        };
        stand_in.go_to(goal, 0.0);
        stand_in.right_of_way.seniority = seniority;
        if purpose == Purpose::Return {
            stand_in.set_pace(RETURN_PACE);
        }
        self.excursion = Some(Box::new(Excursion { stand_in, purpose, seconds: 0.0 }));
    }

    fn settings_for_excursion(&self) -> NavSettings {
        let mut settings = NavSettings { stopping_distance: 0.0, ..self.settings.clone() };
        // A link would need events, and may be a one-way trip.
        settings.filter.forbidden_links = LinkKind::ALL.into();
        settings
    }

    #[inline]
    pub(crate) fn is_on_excursion(&self) -> bool {
        self.excursion.is_some()
    }

    /// The agent that the crowd deals with.
    #[inline]
    pub(crate) fn acting(&self) -> &Self {
        self.excursion.as_ref().map_or(self, |excursion| &excursion.stand_in)
    }

    /// Whether the agent has an order, other than one to go to the place that it has left.
    pub(super) fn is_ordered_away(&self) -> bool {
        let is_repeated = matches!(self.intent, Intent::Reach)
            && self.rest.is_some()
            && self.goal.distance(self.route.planned_for) < self.settings.radius;
        self.destination().is_some() && !is_repeated
    }

    fn end_excursion(&mut self) {
        let Some(excursion) = self.excursion.take() else { return };
        self.speed = excursion.stand_in.speed;
        self.route.has_strayed = true;
    }

    /// The stand-in's body, unless a new order has ended the excursion.
    #[cold]
    pub(crate) fn gather_stand_in(&mut self, number: u32, pose: &Pose) -> Option<Body> {
        if self.is_ordered_away() {
            self.end_excursion();
        }
        let place = self.place?;
        let excursion = self.excursion.as_mut()?;
        let mut body = excursion.stand_in.assign_slot(number, pose);
        body.place = Some(place.feet);
        if excursion.purpose == Purpose::Return {
            body.homing = if place.may_ask_for_room { Homing::Asking } else { Homing::Quietly };
            body.push = Vec2::ZERO;
            body.is_urgent = false;
        }
        Some(body)
    }

    /// Returns the new position of the feet, or `None` if the excursion has ended.
    #[cold]
    pub(super) fn walk_excursion(
        &mut self,
        mesh: Option<&NavMesh>,
        crowd: Option<&Crowd>,
        mut pose: Pose,
        dt: f32,
    ) -> Option<Vec3> {
        if self.destination().is_none() {
            self.resume(dt);
        }
        let may_go_on = self.settings.avoidance && !self.is_ordered_away();
        let (Some(mesh), Some(crowd), Some(place), true) = (mesh, crowd, self.place, may_go_on) else {
            self.end_excursion();
            return None;
        };
        let settings = self.settings_for_excursion();
        let Excursion { stand_in, purpose, seconds } = &mut **self.excursion.as_mut()?;
        stand_in.settings = settings;
        stand_in.mover = self.mover;
        stand_in.keys = self.keys;
        stand_in.crowd_slot.number = self.crowd_slot.number;
        crowd.advance(stand_in, Some(mesh), &mut pose, dt);
        *seconds += dt;
        self.feet = stand_in.feet;
        self.desired = stand_in.desired;
        self.waiting = stand_in.waiting;
        if *purpose == Purpose::Leave {
            if let Some(asker) = place.left_for.filter(|asker| asker.has_yet_to_pass(place.feet, crowd)) {
                self.waiting = Some(Wait::new(asker.number, WaitReason::MakingWay));
            }
            if *seconds < TIME_TO_CLAIM + dt {
                stand_in.queueing.claim_way_out();
            }
        }
        let has_given_up = *purpose == Purpose::Return && stand_in.stuck_detector.has_retried();
        if has_given_up || stand_in.destination().is_none() || stand_in.is_path_partial() {
            self.end_excursion();
        }
        Some(self.feet_of(&pose))
    }
}
