//! Pairs the agents that want to do a shared action, starts it for both, and ends it for the one who is left.

use glam::Vec3;
use prowl_nav::{Path, PathStatus, PathTest, Query};

use crate::logic::EntityId;
use crate::places::{Claim, ClaimKind};
use crate::sim::squad::{AgentMeeting, MeetingFailure, MeetingStage};
use crate::sim::{Body, EventKind, View};
use crate::world::{EntityRef, World};

/// The most partners that one agent tries in a think, since each takes a path search.
const MAX_TRIED: usize = 4;
/// The seconds that two have to get together: a fixed time, and more for each meter between them.
const GATHERING_SECONDS: f32 = 15.0;
const GATHERING_SECONDS_PER_METER: f32 = 2.0;
/// An action ends if the two get this many meters farther apart than they began.
const SLACK: f32 = 2.0;
/// Two meet where the navmesh is at least this many meters wide, for this many meters along their path to each side.
const ROOM_WIDTH: f32 = 1.0;
const ROOM_LENGTH: f32 = 1.5;
/// Such a place is looked for in steps of this many meters, and up to this many from the middle of the path.
const ROOM_STEP: f32 = 0.25;
const ROOM_STEPS: i32 = 24;

/// Where two agents meet.
struct MeetingPlace {
    spot: Vec3,
    /// Meters of walking between the two.
    walk: f32,
}

impl World {
    /// `agents` are those that want a meeting, are in one, or have just left one, in the order of their ids.
    pub(in crate::world) fn settle_meetings(&mut self, agents: &[EntityId]) {
        for &id in agents {
            // The branch or the state that held the meeting was left.
            if self.body(id).is_some_and(|body| body.claims.of(ClaimKind::Partner).is_none())
                && let Some(data) = self.store.get_mut(id)
            {
                data.body.end_meeting(false);
            }
        }
        for &id in agents {
            self.follow_partner(id);
        }
        let mut asking = Vec::new();
        for &id in agents {
            let Some(data) = self.store.get_quietly(id) else { continue };
            data.body.teamwork_mut().completed_with = None;
            if let Some(meeting) = data.body.meeting_mut()
                && std::mem::take(&mut meeting.is_asking)
            {
                asking.push((meeting.waiting_since, id));
            }
        }
        asking.sort_unstable();
        for (_, id) in asking {
            if let Some((partner, place)) = self.find_partner(id) {
                self.pair([id, partner], &place);
            }
        }
    }

    fn body(&self, id: EntityId) -> Option<&Body> {
        Some(&self.store.get(id)?.body)
    }

    /// Starts the action when both are ready, and ends the meeting if the partner has.
    fn follow_partner(&mut self, id: EntityId) {
        let Some(body) = self.body(id) else { return };
        let Some(&AgentMeeting { partner: Some(partner), stage, .. }) = body.meeting() else { return };
        let other = self.body(partner);
        let apart = other.map_or(0.0, |other| other.feet().position.distance(body.feet().position));
        let has_completed = other.and_then(Body::teamwork).is_some_and(|other| other.completed_with == Some(id));
        match other.and_then(Body::meeting).filter(|other| other.partner == Some(id)).map(|other| other.stage) {
            Some(MeetingStage::Ready) if stage == MeetingStage::Ready => {
                for (id, partner) in [(id, partner), (partner, id)] {
                    let Some(data) = self.store.get_mut(id) else { continue };
                    data.body.outbox.push(EventKind::MeetingStarted(partner));
                    if let Some(meeting) = data.body.meeting_mut() {
                        meeting.stage = MeetingStage::Acting;
                        meeting.max_distance = apart + SLACK;
                    }
                }
            }
            Some(_) => {}
            None => {
                let left = MeetingStage::Failed(MeetingFailure::PartnerLeft);
                if let Some(data) = self.store.get_mut(id) {
                    data.body.part(if has_completed { MeetingStage::Completed } else { left });
                }
            }
        }
    }

    /// The agent that has waited longest, and of several the nearest.
    fn find_partner(&self, id: EntityId) -> Option<(EntityId, MeetingPlace)> {
        let waiting = |id: EntityId| {
            let body = self.body(id)?;
            Some((body, body.meeting().filter(|meeting| meeting.stage == MeetingStage::Waiting)?))
        };
        let (body, own) = waiting(id)?;
        let here = body.feet().position;
        let near = self.view.members_within(self.view.team(None), here, own.radius);
        let mut willing = Vec::from_iter(near.filter(|other| other.id != id).filter_map(|other| waiting(other.id)));
        let gap = |other: &Body| other.feet().position.distance(here);
        willing.retain(|(other, meeting)| meeting.action == own.action && gap(other) <= meeting.radius);
        willing.sort_by(|a, b| a.1.waiting_since.cmp(&b.1.waiting_since).then(gap(a.0).total_cmp(&gap(b.0))));
        let mut places = willing.into_iter().filter(|(other, _)| may_meet(body, other, &self.view)).take(MAX_TRIED);
        places.find_map(|(other, meeting)| {
            let place = meeting_place(body, other, &self.view)?;
            (place.walk <= own.radius.min(meeting.radius)).then_some((other.id, place))
        })
    }

    fn pair(&mut self, [first, second]: [EntityId; 2], place: &MeetingPlace) {
        let bodies = [first, second].map(|id| self.body(id));
        let distance = bodies.iter().filter_map(|&body| Some(body?.meeting()?.distance)).fold(0.0, f32::max);
        let walkers = bodies.iter().flatten().filter(|body| body.nav.is_some()).count().max(1);
        let deadline = self.clock.after(GATHERING_SECONDS + GATHERING_SECONDS_PER_METER * place.walk);
        for (id, partner) in [(first, second), (second, first)] {
            let Some(data) = self.store.get_mut(id) else { continue };
            data.body.claims.set(ClaimKind::Partner, Some(Claim::Partner(partner)));
            if let Some(meeting) = data.body.meeting_mut() {
                meeting.stage = MeetingStage::Walking;
                meeting.partner = Some(partner);
                meeting.spot = (place.spot, distance / walkers as f32);
                meeting.deadline = deadline;
            }
        }
    }
}

/// The one who can walk comes first.
fn by_movement<'a>(a: &'a Body, b: &'a Body) -> (&'a Body, &'a Body) {
    if a.nav.is_some() { (a, b) } else { (b, a) }
}

/// A quick test, with no path search.
fn may_meet(a: &Body, b: &Body, view: &View) -> bool {
    let (walker, other) = by_movement(a, b);
    let (from, to) = (walker.feet().position, other.feet().position);
    match walker.query(&view.stage) {
        Some(query) if walker.nav.is_some() => query.path_exists(from, to, PathTest::Exact) == Ok(true),
        _ => !walker.has_wall_before(view, to),
    }
}

/// Near the middle of the path between the two, or at the one who cannot walk there.
fn meeting_place(a: &Body, b: &Body, view: &View) -> Option<MeetingPlace> {
    let (walker, other) = by_movement(a, b);
    let (from, to) = (walker.feet().position, other.feet().position);
    let (Some(query), Some(_)) = (walker.query(&view.stage), &walker.nav) else {
        return Some(MeetingPlace { spot: from.midpoint(to), walk: from.distance(to) });
    };
    let mut path = Path::default();
    query.find_path(from, to, &mut path).ok()?;
    if path.status() != PathStatus::Complete {
        return None;
    }
    let can_come = |spot: &Vec3| {
        other.nav.is_some()
            && other.query(&view.stage).is_some_and(|query| query.path_exists(to, *spot, PathTest::Exact) == Ok(true))
    };
    Some(MeetingPlace { spot: roomy_place(&path, &query, view).filter(can_come).unwrap_or(to), walk: path.length() })
}

/// The place nearest to the middle of a path at which two who stand there block no doorway. Without one, the middle.
fn roomy_place(path: &Path, query: &Query, view: &View) -> Option<Vec3> {
    let length: f32 = path.corners().zip(path.corners().skip(1)).map(|(from, to)| from.distance(to)).sum();
    let meters_at = |step: i32| length / 2.0 + step as f32 * ROOM_STEP;
    let is_narrow = |step: i32| {
        let Some((point, heading)) = point_along(path, meters_at(step), query) else { return false };
        let aside = heading.with_y(0.0).normalize_or_zero().cross(Vec3::Y) * ROOM_WIDTH;
        let free = |aside: Vec3| {
            query.raycast(point, point + aside).ok().flatten().map_or(0.0, |ray| ray.end.position.distance(point))
        };
        free(aside) + free(-aside) < ROOM_WIDTH || view.doors.near(point, ROOM_STEP).next().is_some()
    };
    let margin = (ROOM_LENGTH / ROOM_STEP) as i32;
    let narrow = Vec::from_iter((-ROOM_STEPS - margin..=ROOM_STEPS + margin).filter(|&step| is_narrow(step)));
    let has_room = |&step: &i32| {
        (0.0..=length).contains(&meters_at(step)) && narrow.iter().all(|narrow| (narrow - step).abs() > margin)
    };
    let step = (0..=ROOM_STEPS).flat_map(|step| [step, -step]).find(has_room);
    Some(point_along(path, meters_at(step.unwrap_or(0)), query)?.0)
}

/// The point at this many meters along a path, and the direction there. On a link, it is the link's end.
fn point_along(path: &Path, mut meters: f32, query: &Query) -> Option<(Vec3, Vec3)> {
    if meters < 0.0 {
        return None;
    }
    for (index, (from, to)) in path.corners().zip(path.corners().skip(1)).enumerate() {
        if meters > from.distance(to) {
            meters -= from.distance(to);
        } else if path.crossings().iter().any(|&(entered_at, _)| entered_at == index) {
            return Some((to, to - from));
        } else {
            // A ray follows the floor, which a straight line between two corners does not on stairs.
            return Some((query.raycast(from, from.move_towards(to, meters)).ok()??.end.position, to - from));
        }
    }
    None
}

impl<'a> EntityRef<'a> {
    /// The agent that the entity is meeting, from when the two are paired until the meeting ends.
    pub fn meeting_partner(self) -> Option<EntityId> {
        self.meeting()?.partner.filter(|&partner| self.world.entity(partner).is_some())
    }

    /// The entity's wish to meet, or its part in a meeting.
    #[doc(hidden)]
    pub fn meeting(self) -> Option<&'a AgentMeeting> {
        self.data.body.meeting()
    }

    /// The entity's meeting, if that failed in the last step.
    #[doc(hidden)]
    pub fn failed_meeting(self) -> Option<&'a AgentMeeting> {
        let (tick, meeting) = self.data.body.teamwork()?.failed_meeting.as_ref()?;
        (tick.saturating_add(1) == self.world.clock.tick).then_some(meeting)
    }
}
