//! One agent's part in a shared action. The world pairs the agents, starts the action, and ends it for the one who is left.

use std::sync::Arc;

use glam::Vec3;
use prowl_nav::{NavStatus, OrderId};
use serde::{Deserialize, Serialize};

use crate::logic::{Clock, Context, EntityId, Scope, Value};
use crate::places::ClaimKind;
use crate::sim::{Agent, Body, EventKind, Sim};

/// An agent faces its partner within this many degrees.
const FACING_DEGREES: f32 = 15.0;
/// It is given this many seconds to turn, since a game that moves it may never do that.
const TURN_SECONDS: f32 = 1.5;

/// How an agent looks for a partner, and meets it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeetingOptions {
    /// The longest walk between the two, in meters. Of two radii the smaller counts.
    pub radius: f32,
    /// Seconds that the agent waits for a partner.
    pub wait: f32,
    /// How far apart the two stand, in meters.
    pub distance: f32,
    /// The factor for the agent's speed.
    pub pace: f32,
}

impl Default for MeetingOptions {
    fn default() -> Self {
        Self { radius: 10.0, wait: 2.0, distance: 1.4, pace: 1.0 }
    }
}

/// How far a meeting has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MeetingState {
    /// The agent waits for a partner.
    Waiting,
    /// The two walk together, and turn to each other.
    Gathering,
    /// The two do the action.
    Acting,
    /// The partner has completed the action.
    Completed,
    /// No partner came, the partner left, or the two could not get together.
    Failed,
}

/// Why a meeting failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MeetingFailure {
    /// Nobody came in time.
    NoPartner,
    /// The partner stopped, was moved away, or left the world.
    PartnerLeft,
    /// The two did not get together.
    Unreachable,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum MeetingStage {
    Waiting,
    Walking,
    /// At most until this tick.
    Turning(u64),
    Ready,
    Acting,
    Completed,
    Failed(MeetingFailure),
}

/// An agent's wish to meet, and its part in the meeting. Saved games hold it as it is, so never rename a field.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct AgentMeeting {
    /// The name of the action.
    pub action: Arc<str>,
    /// The longest walk to a partner, in meters.
    pub radius: f32,
    pub(crate) distance: f32,
    pub(crate) stage: MeetingStage,
    pub(crate) waiting_since: u64,
    /// The agent has thought since the world last looked for a partner for it.
    pub(crate) is_asking: bool,
    pub(crate) partner: Option<EntityId>,
    /// Where the agent walks to, and the meters from there at which it stops.
    pub(crate) spot: (Vec3, f32),
    /// The tick by which the action must have started.
    pub(crate) deadline: u64,
    /// The action ends if the two get farther apart than this many meters.
    pub(crate) max_distance: f32,
    order: Option<OrderId>,
}

impl AgentMeeting {
    /// Why the meeting has failed, if it has.
    pub fn failure(&self) -> Option<MeetingFailure> {
        if let MeetingStage::Failed(failure) = self.stage { Some(failure) } else { None }
    }

    /// The partner, from when the two are paired until the meeting ends.
    pub fn partner(&self) -> Option<EntityId> {
        self.partner
    }
}

impl Body {
    pub(crate) fn meeting(&self) -> Option<&AgentMeeting> {
        self.teamwork()?.meeting.as_ref()
    }

    pub(crate) fn meeting_mut(&mut self) -> Option<&mut AgentMeeting> {
        self.tactics.as_mut()?.teamwork.as_mut()?.meeting.as_mut()
    }

    /// Undoes what the meeting made the entity do. The meeting stays, so that its logic can read how it ended.
    pub(crate) fn part(&mut self, ending: MeetingStage) {
        let Some(meeting) = self.meeting_mut() else { return };
        let was_acting = std::mem::replace(&mut meeting.stage, ending) == MeetingStage::Acting;
        let order = meeting.order.take();
        let Some(partner) = meeting.partner.take() else { return };
        self.withdraw_order(order);
        self.stop_facing(Some(Value::Entity(partner)));
        self.claims.set(ClaimKind::Partner, None);
        if was_acting {
            self.outbox.push(EventKind::MeetingEnded(partner));
        }
    }

    pub(crate) fn end_meeting(&mut self, has_completed: bool) {
        self.claims.release(ClaimKind::Partner);
        let Some(&AgentMeeting { stage, partner, .. }) = self.meeting() else { return };
        self.part(MeetingStage::Completed);
        let teamwork = self.teamwork_mut();
        teamwork.meeting = None;
        if has_completed && stage == MeetingStage::Acting {
            teamwork.completed_with = partner;
        }
    }
}

impl Context<'_, Sim> {
    /// Looks for another agent that wants to do the same action, walks to it and faces it, as the Meet task does. Call it
    /// on each think until it returns `Completed` or `Failed`, or until you call [`Agent::end_meeting`].
    ///
    /// The meeting also ends when `scope` is left.
    pub fn meet(&mut self, action: &str, options: MeetingOptions, scope: Scope) -> MeetingState {
        self.agent.meet(action, options, scope, self.clock)
    }
}

/// Shared actions.
impl Agent<'_> {
    /// The agent that this one has been paired with by [`Context::meet`].
    pub fn meeting_partner(&self) -> Option<EntityId> {
        self.body.meeting()?.partner.filter(|&partner| self.entity(partner).is_some())
    }

    /// Ends the agent's meeting for both. If the action has been completed, the partner gets `Completed` and not `Failed`.
    pub fn end_meeting(&mut self, has_completed: bool) {
        self.body.end_meeting(has_completed);
    }

    pub(crate) fn meet(&mut self, action: &str, options: MeetingOptions, scope: Scope, clock: Clock) -> MeetingState {
        let MeetingOptions { radius, wait, distance, pace } = options;
        if !self.require_finite("meet", &[radius, wait, distance, pace]) {
            self.end_meeting(false);
            return MeetingState::Failed;
        }
        let is_held = self.body.claims.of(ClaimKind::Partner).is_some();
        let current = self.body.meeting().filter(|meeting| is_held && *meeting.action == *action).cloned();
        let mut meeting = current.unwrap_or_else(|| {
            self.end_meeting(false);
            AgentMeeting {
                action: action.into(),
                radius: radius.max(0.0),
                distance: distance.max(0.0),
                stage: MeetingStage::Waiting,
                waiting_since: clock.tick,
                is_asking: false,
                partner: None,
                spot: (Vec3::ZERO, 0.0),
                deadline: 0,
                max_distance: 0.0,
                order: None,
            }
        });
        let before = meeting.stage;
        let after = self.next_stage(&mut meeting, options, clock);
        self.body.claims.hold(ClaimKind::Partner, scope);
        self.body.claims.has_changed |= after != before || after == MeetingStage::Waiting;
        let stage = if matches!(after, MeetingStage::Failed(_)) { before } else { after };
        self.body.teamwork_mut().meeting = Some(AgentMeeting { stage, ..meeting.clone() });
        match after {
            MeetingStage::Waiting => MeetingState::Waiting,
            MeetingStage::Walking | MeetingStage::Turning(_) | MeetingStage::Ready => MeetingState::Gathering,
            MeetingStage::Acting => MeetingState::Acting,
            MeetingStage::Completed => {
                self.end_meeting(false);
                MeetingState::Completed
            }
            MeetingStage::Failed(_) => {
                // Ending it in the stage that it was in raises the event of an action that had started.
                self.end_meeting(false);
                let failed = AgentMeeting { stage: after, partner: None, ..meeting };
                self.body.teamwork_mut().failed_meeting = Some((clock.tick, failed));
                MeetingState::Failed
            }
        }
    }

    fn next_stage(&mut self, meeting: &mut AgentMeeting, options: MeetingOptions, clock: Clock) -> MeetingStage {
        let partner = meeting.partner.and_then(|partner| self.entity(partner)).map(|it| (it.id, it.pose.position));
        let (partner, position) = match (meeting.stage, partner) {
            (MeetingStage::Waiting, _) => {
                meeting.is_asking = true;
                let since = meeting.waiting_since;
                let has_waited = clock.tick > since && clock.has_passed(options.wait, since);
                return if has_waited {
                    MeetingStage::Failed(MeetingFailure::NoPartner)
                } else {
                    MeetingStage::Waiting
                };
            }
            (ended @ (MeetingStage::Completed | MeetingStage::Failed(_)), _) => return ended,
            (_, None) => return MeetingStage::Failed(MeetingFailure::PartnerLeft),
            (_, Some(partner)) => partner,
        };
        let feet = self.pose();
        match meeting.stage {
            MeetingStage::Acting if feet.position.distance(position) > meeting.max_distance => {
                MeetingStage::Failed(MeetingFailure::PartnerLeft)
            }
            MeetingStage::Acting => MeetingStage::Acting,
            _ if clock.tick > meeting.deadline => MeetingStage::Failed(MeetingFailure::Unreachable),
            MeetingStage::Walking => match self.walk_to_meeting(meeting, options.pace) {
                NavStatus::Pending | NavStatus::Moving => MeetingStage::Walking,
                NavStatus::Arrived => {
                    self.body.turning_to = Some(partner.into());
                    MeetingStage::Turning(clock.after(TURN_SECONDS))
                }
                _ => MeetingStage::Failed(MeetingFailure::Unreachable),
            },
            MeetingStage::Turning(until) if clock.tick >= until || feet.degrees_to(position) <= FACING_DEGREES => {
                MeetingStage::Ready
            }
            stage => stage,
        }
    }

    /// An agent with no movement, such as one that sits, lets its partner come.
    fn walk_to_meeting(&mut self, meeting: &mut AgentMeeting, pace: f32) -> NavStatus {
        let Some(nav) = &mut self.body.nav else { return NavStatus::Arrived };
        if meeting.order != Some(nav.order()) {
            let (spot, within) = meeting.spot;
            meeting.order = Some(nav.go_to(spot, within));
            nav.set_pace(pace);
            self.body.driven = None;
        }
        nav.status()
    }
}
