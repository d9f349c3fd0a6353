//! Pairs the agents that want to do a shared action, starts it for both, and ends it for the one who is left.

use super::meeting_place::{MeetingPlace, may_meet};
use crate::logic::EntityId;
use crate::places::{Claim, ClaimKind};
use crate::sim::squad::{AgentMeeting, MeetingFailure, MeetingStage};
use crate::sim::{Body, EventKind};
use crate::world::{EntityRef, World};

/// The most partners that one agent tries in a think, since each takes a path search.
const MAX_TRIED: usize = 4;
/// The seconds that two have to get together: a fixed time, and more for each meter between them.
const GATHERING_SECONDS: f32 = 15.0;
const GATHERING_SECONDS_PER_METER: f32 = 2.0;
/// An action ends if the two get this many meters farther apart than they began.
const SLACK: f32 = 2.0;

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
            let place = MeetingPlace::of([body, other], own.distance.max(meeting.distance), &self.view)?;
            (place.walk <= own.radius.min(meeting.radius)).then_some((other.id, place))
        })
    }

    fn pair(&mut self, [first, second]: [EntityId; 2], place: &MeetingPlace) {
        let deadline = self.clock.after(GATHERING_SECONDS + GATHERING_SECONDS_PER_METER * place.walk);
        for ((id, partner), spot) in [(first, second), (second, first)].into_iter().zip(place.spots) {
            let Some(data) = self.store.get_mut(id) else { continue };
            data.body.claims.set(ClaimKind::Partner, Some(Claim::Partner(partner)));
            if let Some(meeting) = data.body.meeting_mut() {
                meeting.stage = MeetingStage::Walking;
                meeting.partner = Some(partner);
                meeting.spot = (spot, place.within);
                meeting.deadline = deadline;
            }
        }
    }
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
