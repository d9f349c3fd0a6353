//! Entering and crossing an off-mesh link.

use glam::{Vec2, Vec3};
use prowl_base::math::{from_ground, ground};

use super::doors::shut_door_on;
use super::footing::Footing;
use super::probe::directions_around;
use super::{Mover, NavAgent, NavEvent, NavStatus, Wait, WaitReason};
use crate::avoid::{Body, MIN_SEPARATION, Motion};
use crate::traffic::{Gate, Lane, LinkPlace, LinkUse};
use crate::{Crossing, Crowd, DEFAULT_SNAP_RANGE, LinkKind, NavMesh};

/// An agent asks for a place on a link from this many radii before its start, and waits there if it gets none.
const BOARDING_DISTANCE: f32 = 2.5;
/// The seconds that an agent waits for the far end to be clear. Then it lands beside whoever is there.
const LANDING_PATIENCE: f32 = 1.0;
/// The seconds that an agent pauses on a link for someone who is not on that link.
const LONGEST_PAUSE: f32 = 3.0;
/// An agent that the game has put on a floor this many meters from its link has left the link.
const STRAYED_FROM_LINK: f32 = 2.0;

pub(super) enum Boarding {
    /// The agent is not at a link.
    NotYet,
    Waiting(Wait),
    Entered(Crossing),
}

impl NavAgent {
    /// Holds the agent on the off-mesh link that it is crossing, or on the next one, until this is called with `false`.
    /// Use it for a lift. The game may move a held agent. The agent then leaves the link where it is released.
    #[doc(alias("elevator", "lift"))]
    pub fn hold_on_link(&mut self, is_held: bool) {
        self.is_held_on_link = is_held;
    }

    /// Whether the game has asked to [hold the agent on a link](Self::hold_on_link).
    pub fn is_held_on_link(&self) -> bool {
        self.is_held_on_link
    }

    /// Enters the link at the next corner, if the agent has reached it and there is room.
    #[inline]
    pub(super) fn board(&mut self, mesh: &NavMesh, here: Vec3, crowd: Option<&Crowd>, dt: f32) -> Boarding {
        self.queueing.link = None;
        let Some(mut crossing) = self.route.link_at_next() else { return Boarding::NotYet };
        if mesh.doors.stops_bodies() && shut_door_on(mesh, &crossing).is_some() {
            return Boarding::NotYet;
        }
        let distance = crossing.from.distance(here);
        if let Some(crowd) = crowd {
            if distance > BOARDING_DISTANCE * self.settings.radius + self.speed * dt || !self.queueing.has_turn() {
                return Boarding::NotYet;
            }
            let key = Gate::at_link(mesh, &crossing, 0.0).key;
            self.queueing.link = Some(LinkUse { key, place: LinkPlace::Before(distance) });
            let is_held_at_start = |&(user, rider): &(LinkUse, u32)| {
                matches!(user.place, LinkPlace::Held)
                    && crowd.bodies[rider as usize].feet().distance(crossing.from) < 2.0 * self.settings.radius
            };
            // In a lift, the riders stand side by side.
            if crowd.turns.users_of_link(key).iter().any(is_held_at_start) {
                let offset = ground(here - crossing.from);
                let end = mesh.closest(crossing.to, DEFAULT_SNAP_RANGE).map(|end| Footing::Mesh(mesh, end));
                let beside = |offset: Vec2| end?.reach(ground(crossing.to) + offset, self.route.barriers());
                let landing = [offset, -offset, offset.perp(), -offset.perp()].into_iter().find_map(beside);
                crossing.to = landing.map_or(crossing.to, |landing| landing.position());
                crossing.from = here;
            }
            match self.find_room(mesh, crowd, &crossing, key, dt) {
                Ok(Some(landing)) => crossing.to = landing,
                Ok(None) => return Boarding::NotYet,
                Err(wait) => return Boarding::Waiting(wait),
            }
        }
        // With a game's character controller, or with others in the way, an agent never reaches the exact point.
        let is_inexact = self.mover == Mover::Game || self.stuck_detector.is_impeded();
        let reach = if is_inexact { self.settings.radius.max(0.1) } else { (self.speed * dt).max(0.02) };
        if crossing.from.distance(here) > reach {
            return Boarding::NotYet;
        }
        self.route.pass_corner();
        self.crossing = Some(Box::new((crossing, 0.0)));
        self.queueing.link_delay = 0.0;
        if crowd.is_some() {
            self.queueing.hold_link(mesh, &crossing, LinkPlace::On(0.0));
        }
        Boarding::Entered(crossing)
    }

    /// Where the agent can land, or `None` if it is not the next to enter.
    fn find_room(
        &mut self,
        mesh: &NavMesh,
        crowd: &Crowd,
        crossing: &Crossing,
        key: u64,
        dt: f32,
    ) -> Result<Option<Vec3>, Wait> {
        let number = self.crowd_slot.number;
        let users = crowd.turns.users_of_link(key);
        let (riders, boarders) = users.split_at(users.partition_point(|(user, _)| user.is_on_link()));
        let at_start = Body { at: ground(crossing.from), floor: crossing.from.y, ..crowd.bodies[number as usize] };
        let capacity = mesh.link(crossing.link).and_then(|link| link.capacity).unwrap_or(u32::MAX);
        let is_full = riders.len() >= capacity as usize;
        if let Some(&(_, rider)) =
            riders.iter().find(|(_, rider)| is_full || at_start.overlaps(&crowd.bodies[*rider as usize], 0.9))
        {
            return Err(Wait::new(rider, WaitReason::LinkFull));
        }
        if let Some(&(LinkUse { place: LinkPlace::On(lead), .. }, rider)) = riders.last()
            && self.mover == Mover::Itself
            && would_meet(crossing, lead, &at_start)
        {
            return Err(Wait::new(rider, WaitReason::LinkFull));
        }
        if boarders.first().is_none_or(|&(_, first)| first != number) {
            return Ok(None);
        }

        let Some(occupant) = crowd.overlapping(number, crossing.to, 1.0) else { return Ok(Some(crossing.to)) };
        let is_passing = matches!(crowd.bodies[occupant as usize].motion, Motion::Walking | Motion::OnLink);
        if is_passing && crossing.kind != LinkKind::Teleport {
            return Ok(Some(crossing.to));
        }
        self.queueing.link_delay += dt;
        let beside =
            if self.queueing.link_delay > LANDING_PATIENCE { self.landing_beside(mesh, crowd, crossing) } else { None };
        beside.map(Some).ok_or(Wait::new(occupant, WaitReason::Blocked))
    }

    /// A free place near the far end, on the side that the agent comes from if possible.
    fn landing_beside(&self, mesh: &NavMesh, crowd: &Crowd, crossing: &Crossing) -> Option<Vec3> {
        let end = Footing::Mesh(mesh, mesh.closest(crossing.to, DEFAULT_SNAP_RANGE)?);
        directions_around(12)
            .filter_map(|direction| {
                end.reach(ground(crossing.to) + direction * 2.5 * self.settings.radius, self.route.barriers())
            })
            .map(|footing| footing.position())
            .filter(|&point| crowd.overlapping(self.crowd_slot.number, point, 1.0).is_none())
            .min_by(|a, b| a.distance(crossing.from).total_cmp(&b.distance(crossing.from)))
    }

    /// Advances the crossing. Returns the new position of the feet, and an event if the crossing ended.
    pub(super) fn cross(
        &mut self,
        (crossing, seconds): (Crossing, f32),
        mesh: Option<&NavMesh>,
        crowd: Option<&Crowd>,
        here: Vec3,
        was_moved: bool,
        dt: f32,
    ) -> (Vec3, Option<NavEvent>) {
        let Crossing { kind, from, to, .. } = crossing;
        let speed = (self.settings.speed * self.pace).max(0.5);
        let duration = match kind {
            LinkKind::Teleport => 0.0,
            LinkKind::Ladder => 2.0 * ((to - from).with_y(0.0).length() + (to.y - from.y).abs()) / speed,
            LinkKind::Jump | LinkKind::Drop => from.distance(to) / speed,
        };
        if let (Some(mesh), Some(_)) = (mesh, crowd) {
            let share = match self.mover {
                Mover::Itself => seconds / duration.max(dt),
                Mover::Game => here.distance(from) / (here.distance(from) + here.distance(to)).max(1e-3),
            };
            self.queueing.hold_link(
                mesh,
                &crossing,
                if self.is_held_on_link { LinkPlace::Held } else { LinkPlace::On(share) },
            );
        }
        let was_warped = self.position.is_none();
        if self.is_held_on_link && !was_warped {
            self.was_moved_on_link |= was_moved;
            self.desired = Vec3::ZERO;
            return (here, None);
        }
        let is_due = seconds + dt >= duration;
        let (feet, is_over) = match self.mover {
            Mover::Itself if was_moved || self.was_moved_on_link => (here, true),
            Mover::Itself if is_due => (to, true),
            Mover::Itself => (kind.point_along(from, to, (seconds + dt) / duration), false),
            Mover::Game => (here, was_warped || self.has_left_link(mesh, &crossing, here, was_moved)),
        };
        let desired = if is_over { Vec3::ZERO } else { ((to - here) / dt).clamp_length_max(speed) };
        let next = if self.mover == Mover::Game { here + desired * dt } else { feet };
        self.right_of_way.lane = None;
        if let Some(crowd) = crowd
            && self.must_pause(crowd, here, next, dt)
        {
            self.ask_for_room(crossing, here);
            self.desired = Vec3::ZERO;
            return (here, None);
        }
        self.desired = desired;
        if !is_over {
            if let Some(on_link) = &mut self.crossing {
                **on_link = (crossing, seconds + dt);
            }
            return (feet, None);
        }
        self.crossing = None;
        self.was_moved_on_link = false;
        self.queueing.link = None;
        self.queueing.link_delay = 0.0;
        self.feet = None;
        let planned_landing = self.route.next_corner().map_or(to, |corner| corner.position);
        if feet.distance(planned_landing) > self.settings.radius.max(0.1) && self.status == NavStatus::Moving {
            self.route.clear();
            self.crowd_slot.request_path();
        }
        (feet, Some(NavEvent::LinkLeft(crossing)))
    }

    /// Asks those who stand at the nearer end of the link to step away from it.
    fn ask_for_room(&mut self, Crossing { from, to, .. }: Crossing, here: Vec3) {
        let end = if here.distance(from) < here.distance(to) { from } else { to };
        let onward = ground(to - from).normalize_or(Vec2::X) * self.settings.radius / 4.0;
        let points = vec![end, end + from_ground(onward)];
        self.set_lane(Lane { is_urgent: true, takes_link: true, ..Lane::new(points, self.rank()) });
    }

    /// Whether the game has brought the agent to the far end, or has put it on a floor somewhere else.
    fn has_left_link(&self, mesh: Option<&NavMesh>, crossing: &Crossing, here: Vec3, was_moved: bool) -> bool {
        if here.distance(crossing.to) <= self.settings.radius.max(0.1) {
            return true;
        }
        if !was_moved {
            return false;
        }
        let along = crossing.to - crossing.from;
        let share = ((here - crossing.from).dot(along) / along.length_squared().max(1e-6)).clamp(0.0, 1.0);
        let is_far = here.distance(crossing.from + along * share) > STRAYED_FROM_LINK;
        is_far && mesh.is_some_and(|mesh| mesh.closest(here, self.settings.radius.max(0.1)).is_some())
    }

    /// Whether the next move along the link would run into someone.
    fn must_pause(&mut self, crowd: &Crowd, here: Vec3, next: Vec3, dt: f32) -> bool {
        let Some(other) = crowd.overlapping(self.crowd_slot.number, next, MIN_SEPARATION) else { return false };
        let other_feet = crowd.bodies[other as usize].feet();
        if next.distance(other_feet) >= here.distance(other_feet) {
            return false;
        }
        let riders = self.queueing.link.map_or(&[][..], |link| crowd.turns.users_of_link(link.key));
        let place_of = |agent: u32| riders.iter().position(|(user, rider)| *rider == agent && user.is_on_link());
        match place_of(other) {
            Some(theirs) if Some(theirs) > place_of(self.crowd_slot.number) => return false,
            Some(_) => {}
            None => self.queueing.link_delay += dt,
        }
        if self.queueing.link_delay > LONGEST_PAUSE {
            return false;
        }
        self.waiting = Some(Wait::new(other, WaitReason::Blocked));
        true
    }
}

/// Whether an agent that enters a link would run into one that is `lead` of the way ahead and as fast. That can
/// happen far from the start, as at the top of a jump.
fn would_meet(crossing: &Crossing, lead: f32, body: &Body) -> bool {
    const SAMPLES: u32 = 16;
    let body_at = |share: f32| {
        let feet = crossing.kind.point_along(crossing.from, crossing.to, share);
        Body { at: ground(feet), floor: feet.y, ..*body }
    };
    let mut shares = (0..=SAMPLES).map(|sample| (1.0 - lead).max(0.0) * sample as f32 / SAMPLES as f32);
    shares.any(|share| body_at(share).overlaps(&body_at(share + lead), 1.0))
}
