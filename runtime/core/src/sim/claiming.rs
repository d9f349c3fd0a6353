//! How an agent claims cover, slots and tokens. Nodes and scripts ask again on each think, until there is an answer.

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_nav::PathTest;

use super::{Agent, Body, Stage, View, Warning, WarningCode};
use crate::logic::{EntityId, Scope, Status};
use crate::places::{Claim, ClaimKind, ClaimRequest, CoverId, CoverPoint, Use};
use crate::tactics::{RingBearing, RingRequest, RingSlot};

/// A request lists this many choices, so that several agents that ask in one tick can each get one.
const CHOICES: usize = 6;
/// The most candidates that get a path test, which is expensive.
const MAX_PATH_TESTS: usize = 48;
/// An agent is in cover within this many meters of its cover point.
const AT_COVER: f32 = 0.6;

/// Requirements that a cover point must meet.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CoverFilter {
    /// The position of the feet of the enemy to hide from.
    pub threat: Vec3,
    /// The greatest distance from the agent, in meters.
    pub radius: f32,
    /// The least distance from the threat, in meters.
    pub keep_away: f32,
    /// There must be a place at or beside the cover from which the agent can see the threat.
    pub must_peek: bool,
}

impl CoverFilter {
    /// Cover from a threat, with the defaults of the Pick Cover node.
    pub fn from_threat(threat: Vec3) -> Self {
        Self { threat, radius: 15.0, keep_away: 3.0, must_peek: false }
    }
}

/// Claims. An agent holds at most one of each [`ClaimKind`].
///
/// A method that claims something returns `Running` until the world has answered, so call it again on the next think. Of
/// the agents that ask in one tick, the one with the highest `weight` chooses first. A claim lasts until it is released
/// or its [`Scope`] is left. [`Args::branch_scope`](crate::logic::Args::branch_scope) gives the usual scope.
impl Agent<'_> {
    /// Claims the nearest free cover point that passes the filter and that the agent can reach.
    pub fn pick_cover(&mut self, filter: CoverFilter, weight: f32, scope: Scope) -> Status {
        if !self.require_finite("pick_cover", &[filter.threat.length_squared(), weight]) {
            return Status::Failed;
        }
        let passes = |agent: &Self, claim: Claim| {
            let Claim::Cover(id) = claim else { return false };
            agent.view.cover(id).is_some_and(|point| {
                point.position.distance(filter.threat) >= filter.keep_away
                    && point.shields_from(filter.threat, |from, to| agent.is_line_clear(from, to))
                    && (!filter.must_peek || agent.peek_from(&point, filter.threat).is_some())
            })
        };
        self.keep_or_request(ClaimKind::Cover, scope, passes, |agent| {
            let free = agent.free_cover(filter.radius).map(|(id, point)| (Claim::Cover(id), point.position));
            agent.request_nearest(free, weight, |claim| passes(agent, claim))
        })
    }

    /// Claims the nearest free slot that the agent can reach, of a smart object with this tag. An empty tag matches all.
    pub fn pick_slot(&mut self, tag: &str, radius: f32, weight: f32, scope: Scope) -> Status {
        if !self.require_finite("pick_slot", &[weight]) {
            return Status::Failed;
        }
        self.keep_or_request(
            ClaimKind::Slot,
            scope,
            |agent, held| agent.free_slots(tag, f32::MAX).any(|(claim, _)| claim == held),
            |agent| agent.request_nearest(agent.free_slots(tag, radius), weight, |_| true),
        )
    }

    /// Claims or keeps a slot around a target, on the ring that is nearest to `range`. A range of 0 means melee.
    ///
    /// The agent asks for a new slot when its slot is off the navmesh, or when it is on standby and an inner ring has room.
    pub fn hold_ring_slot(&mut self, target: EntityId, range: f32, weight: f32, scope: Scope) -> Status {
        self.hold_slot_on_side(target, None, range, weight, scope)
    }

    /// Like [`hold_ring_slot`](Self::hold_ring_slot), but takes the slot that is nearest to a bearing, and not to the agent.
    /// The agent changes its slot when a free one is clearly nearer to the bearing, as when the target has turned.
    pub fn hold_ring_slot_at(
        &mut self,
        target: EntityId,
        bearing: RingBearing,
        range: f32,
        weight: f32,
        scope: Scope,
    ) -> Status {
        self.hold_slot_on_side(target, Some(bearing), range, weight, scope)
    }

    fn hold_slot_on_side(
        &mut self,
        target: EntityId,
        side: Option<RingBearing>,
        range: f32,
        weight: f32,
        scope: Scope,
    ) -> Status {
        let wanted = side.map(|side| side.to_radians(self.pose_of(target).map_or(0.0, |pose| pose.yaw)));
        if !self.require_finite("hold_ring_slot", &[range, weight, wanted.unwrap_or(0.0)]) {
            return Status::Failed;
        }
        let Some(center) = self.known_position_of(&target.into()) else {
            self.release(ClaimKind::Ring);
            return Status::Failed;
        };
        let offset = self.pose().position - center;
        let bearing = wanted.unwrap_or_else(|| libm::atan2f(offset.z, offset.x));
        let request = RingRequest { weight, range, melee: range <= 0.0, bearing };

        // An agent cannot tell that a target turns while it is out of sight.
        let is_hidden = self.targets().iter().any(|known| known.entity == target && !known.visible);
        let follows_bearing = side.is_some_and(|side| !is_hidden || matches!(side, RingBearing::World(_)));
        let is_usable = |slot: &RingSlot| self.body.ring_position(&self.view.stage, center, slot).is_some();
        if follows_bearing
            && self.body.claims.of(ClaimKind::Ring).is_some_and(|held| held.ask.is_none())
            && let Some(ring) = self.view.claim_table.rings.get(&target)
            && ring.has_slot_nearer_to(self.id(), bearing, is_usable)
        {
            self.body.claims.set(ClaimKind::Ring, None);
            self.body.claims.ask(ClaimKind::Ring, scope, ClaimRequest::Ring(target, center, request));
        }
        let can_keep = |agent: &Self, held: Claim| {
            let Some(ring) = agent.view.claim_table.rings.get(&target) else { return false };
            let is_usable = |slot: &RingSlot| agent.body.ring_position(&agent.view.stage, center, slot).is_some();
            held == Claim::Ring(target)
                && ring.matches_request(agent.id(), &request)
                && ring.slot_of(agent.id()).is_some_and(|slot| is_usable(&slot))
                && !ring.has_room_further_in(agent.id(), request, is_usable)
        };
        self.keep_or_request(ClaimKind::Ring, scope, can_keep, |_| Some(ClaimRequest::Ring(target, center, request)))
    }

    /// Claims one of the attack tokens of the agent's squad. If it is in no squad, a warning event is raised once.
    pub fn take_token(&mut self, weight: f32, scope: Scope) -> Status {
        if !self.require_finite("take_token", &[weight]) {
            return Status::Failed;
        }
        if self.body.squad.is_none() {
            let message = "It was told to take an attack token, but is in no squad. Give it one in the level.";
            self.body.warn_once(Warning::new(WarningCode::NoSquad, message));
        }
        let request = |agent: &Self| {
            let free = Vec::from_iter(agent.free_tokens());
            if free.is_empty() { None } else { Some(ClaimRequest::FirstOf(free, weight)) }
        };
        self.keep_or_request(ClaimKind::Token, scope, |_, _| true, request)
    }

    /// Releases the claim of this kind, or cancels the request for one.
    pub fn release(&mut self, kind: ClaimKind) {
        self.body.claims.release(kind);
    }

    /// Releases the claims that last only for this scope. Prowl does this for a branch. A node that claims for
    /// [its own scope](crate::logic::Args::node_scope) calls it when it exits.
    pub fn leave_scope(&mut self, scope: Scope) {
        self.body.claims.leave(|held_for| held_for == scope);
    }

    /// The claim of this kind that the agent holds.
    pub fn claim(&self, kind: ClaimKind) -> Option<Claim> {
        self.body.claims.claim(kind)
    }

    /// The position of the cover or the slot that the agent holds.
    pub fn claimed_position(&self, kind: ClaimKind) -> Option<Vec3> {
        self.body.claimed_position(self.view, kind)
    }

    /// The cover point that the agent holds.
    pub fn held_cover(&self) -> Option<CoverPoint> {
        let Claim::Cover(id) = self.claim(ClaimKind::Cover)? else { return None };
        self.view.cover(id)
    }

    /// The smart object whose slot the agent holds, and the slot's index.
    pub fn held_slot(&self) -> Option<(EntityId, u32)> {
        let Claim::Slot(object, index) = self.claim(ClaimKind::Slot)? else { return None };
        Some((object, index))
    }

    /// The pose of the smart object slot that the agent holds, and the slot's action.
    pub fn held_use(&self) -> Option<(Pose, Use)> {
        let (object, index) = self.held_slot()?;
        self.view.slot(object, index).map(|(pose, slot)| (pose, slot.action.clone()))
    }

    /// The ring slot that the agent holds, and its position on the navmesh.
    pub fn held_ring_slot(&self) -> Option<(RingSlot, Vec3)> {
        self.body.held_ring_slot(self.view)
    }

    /// The cover points within a radius that no other agent holds.
    pub fn free_cover(&self, radius: f32) -> impl Iterator<Item = (CoverId, CoverPoint)> + '_ {
        self.view.free_cover(self.id(), self.pose().position, radius)
    }

    /// The smart object slots within a radius that no other agent holds, with their positions. An empty tag matches all.
    pub fn free_slots(&self, tag: &str, radius: f32) -> impl Iterator<Item = (Claim, Vec3)> + '_ {
        self.view.free_slots(self.id(), tag, self.pose().position, radius)
    }

    /// The attack tokens of the agent's squad that no other agent holds.
    pub fn free_tokens(&self) -> impl Iterator<Item = Claim> + '_ {
        let count = self.squad_state().map_or(0, |squad| squad.settings.tokens);
        let tokens = (0..count).filter_map(|index| Some(Claim::Token(self.body.squad?, index)));
        tokens.filter(|&token| self.view.is_free_for(token, self.id()))
    }

    /// Where to stand, at or beside a cover point, to see a threat.
    pub fn peek_from(&self, cover: &CoverPoint, threat: Vec3) -> Option<Vec3> {
        cover.peek_at(threat, self.query().as_ref(), |from, to| self.is_line_clear(from, to))
    }

    /// Whether the agent stands at the cover that it holds. With a threat, the cover must also shield it from that.
    pub fn is_in_cover(&self, threat: Option<Vec3>) -> bool {
        let Some(cover) = self.held_cover() else { return false };
        cover.position.distance(self.pose().position) <= AT_COVER
            && threat.is_none_or(|threat| cover.shields_from(threat, |from, to| self.is_line_clear(from, to)))
    }

    fn keep_or_request(
        &mut self,
        kind: ClaimKind,
        scope: Scope,
        can_keep: impl FnOnce(&Self, Claim) -> bool,
        make_request: impl FnOnce(&Self) -> Option<ClaimRequest>,
    ) -> Status {
        let status = match self.body.claims.of(kind) {
            Some(held) if held.ask.is_some() => Status::Running,
            Some(held) if held.claim.is_some_and(|claim| can_keep(self, claim)) => Status::Succeeded,
            // A refused request for cover or a slot is made again, because farther choices may still be free.
            Some(held) if held.claim.is_none() && matches!(kind, ClaimKind::Ring | ClaimKind::Token) => Status::Failed,
            _ => match make_request(self) {
                Some(request) => {
                    self.body.claims.ask(kind, scope, request);
                    Status::Running
                }
                None => Status::Failed,
            },
        };
        if status == Status::Failed {
            self.release(kind);
        } else {
            self.body.claims.keep_for(kind, scope);
        }
        status
    }

    /// A request for the nearest few candidates that pass the test and that the agent can reach.
    fn request_nearest(
        &self,
        candidates: impl Iterator<Item = (Claim, Vec3)>,
        weight: f32,
        passes: impl Fn(Claim) -> bool,
    ) -> Option<ClaimRequest> {
        let here = self.pose().position;
        let mesh = self.query();
        let is_reachable =
            |goal| mesh.as_ref().is_none_or(|mesh| mesh.path_exists(here, goal, PathTest::Exact) == Ok(true));
        let mut candidates = Vec::from_iter(candidates);
        candidates.sort_by(|(_, a), (_, b)| a.distance_squared(here).total_cmp(&b.distance_squared(here)));
        let passing = candidates.into_iter().filter(|(claim, _)| passes(*claim)).take(MAX_PATH_TESTS);
        let reachable = passing.filter(|(_, position)| is_reachable(*position));
        let choices = Vec::from_iter(reachable.map(|(claim, _)| claim).take(CHOICES));
        if choices.is_empty() { None } else { Some(ClaimRequest::FirstOf(choices, weight)) }
    }
}

impl Body {
    /// The position of a ring slot on the navmesh. `None` if it is off the navmesh, or a wall separates it from the target.
    pub(crate) fn ring_position(&self, stage: &Stage, target: Vec3, slot: &RingSlot) -> Option<Vec3> {
        let Some(mesh) = self.query(stage) else { return Some(slot.position(target)) };
        let cast = mesh.raycast(target, slot.position(target)).ok()??;
        if cast.wall_normal.is_some() { None } else { Some(cast.end.position) }
    }

    /// The ring slot that the agent holds, and its position around the target's last known position.
    pub(crate) fn held_ring_slot(&self, view: &View) -> Option<(RingSlot, Vec3)> {
        let Claim::Ring(target) = self.claims.claim(ClaimKind::Ring)? else { return None };
        let slot = view.claim_table.rings.get(&target)?.slot_of(self.id)?;
        let center = self.known_position(view, &target.into())?;
        Some((slot, self.ring_position(&view.stage, center, &slot)?))
    }

    pub(crate) fn claimed_position(&self, view: &View, kind: ClaimKind) -> Option<Vec3> {
        match self.claims.claim(kind)? {
            Claim::Cover(id) => view.cover(id).map(|point| point.position),
            Claim::Slot(object, index) => view.slot(object, index).map(|(pose, _)| pose.position),
            Claim::Ring(_) => self.held_ring_slot(view).map(|(_, position)| position),
            Claim::Token(..) => None,
            claim @ (Claim::Point(_) | Claim::SearchPlace(_)) => claim.point(),
            Claim::Partner(partner) => view.pose_of(partner).map(|pose| pose.position),
        }
    }
}
