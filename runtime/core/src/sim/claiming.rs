//! How an agent asks for cover, slots and tokens. Nodes and scripts ask again on each think, until it is answered.

use glam::Vec3;
use prowl_base::math::Pose;
use prowl_nav::PathTest;

use super::{Agent, Body, Stage};
use crate::logic::{EntityId, Scope, Status};
use crate::places::{Ask, Claim, ClaimKind, CoverPoint, Use};
use crate::tactics::{RingRequest, RingSlot};

/// A request names this many choices, so that of several who ask in one tick each can get one.
const CHOICES: usize = 6;
/// The most candidates that are given the dear tests.
const MOST_TRIED: usize = 48;
/// Metres from its cover point within which an agent is in cover.
const AT_COVER: f32 = 0.6;

/// What cover will do.
#[derive(Clone, Copy)]
pub(crate) struct CoverFilter {
    pub threat: Vec3,
    pub radius: f32,
    /// Metres that it must be from the threat.
    pub keep_away: f32,
    pub must_peek: bool,
}

impl Body {
    /// Where a ring slot is on the floor, unless it is off the mesh or walled off from the target.
    pub fn ring_position(&self, stage: &Stage, target: Vec3, slot: &RingSlot) -> Option<Vec3> {
        let Some(mesh) = self.query(stage) else { return Some(slot.position(target)) };
        let walk = mesh.raycast(target, slot.position(target)).ok()??;
        walk.wall_normal.is_none().then_some(walk.end.position)
    }
}

impl Agent<'_> {
    /// Keeps what it holds of a kind if that `will_do`, and otherwise asks.
    fn claim(
        &mut self,
        (kind, scope): (ClaimKind, Scope),
        will_do: impl FnOnce(&Self, Claim) -> bool,
        ask: impl FnOnce(&Self) -> Option<Ask>,
    ) -> Status {
        let held = self.body.holdings.of(kind).map(|holding| (holding.ask.is_some(), holding.claim));
        let status = match held {
            Some((true, _)) => Status::Running,
            Some((_, Some(claim))) if will_do(self, claim) => Status::Succeeded,
            // Others may have taken all its choices of cover or slot, and left further ones.
            Some((_, None)) if matches!(kind, ClaimKind::Ring | ClaimKind::Token) => Status::Failed,
            _ => ask(self).map_or(Status::Failed, |ask| {
                self.body.holdings.ask(kind, scope, ask);
                Status::Running
            }),
        };
        match status {
            Status::Failed => self.body.holdings.release(kind),
            _ => self.body.holdings.keep_for(kind, scope),
        }
        status
    }

    /// A request for the nearest few that it can get to and that `suit`.
    fn nearest_of(
        &self,
        all: impl Iterator<Item = (Claim, Vec3)>,
        weight: f32,
        suits: impl Fn(Claim) -> bool,
    ) -> Option<Ask> {
        let (here, mesh) = (self.pose().position, self.query());
        let mut all: Vec<_> = all.collect();
        all.sort_by(|a, b| a.1.distance_squared(here).total_cmp(&b.1.distance_squared(here)));
        let is_reachable =
            |at| mesh.as_ref().is_none_or(|mesh| mesh.path_exists(here, at, PathTest::Exact) == Ok(true));
        let good =
            all.into_iter().filter(|(claim, _)| suits(*claim)).take(MOST_TRIED).filter(|(_, at)| is_reachable(*at));
        let choices: Vec<_> = good.map(|(claim, _)| claim).take(CHOICES).collect();
        (!choices.is_empty()).then_some(Ask::FirstOf(choices, weight))
    }

    pub(crate) fn pick_cover(&mut self, wish: CoverFilter, weight: f32, scope: Scope) -> Status {
        let suits = |agent: &Self, claim: Claim| {
            let Claim::Cover(id) = claim else { return false };
            agent.view.cover(id).is_some_and(|point| {
                point.position.distance(wish.threat) >= wish.keep_away
                    && point.shields_from(wish.threat, |from, to| agent.body.is_clear(agent.view, from, to))
                    && (!wish.must_peek || agent.peek_from(&point, wish.threat).is_some())
            })
        };
        self.claim((ClaimKind::Cover, scope), suits, |agent| {
            let free = agent.view.free_cover(agent.id(), agent.pose().position, wish.radius);
            agent.nearest_of(free.map(|(id, point)| (Claim::Cover(id), point.position)), weight, |claim| {
                suits(agent, claim)
            })
        })
    }

    /// Where the slot that it holds is, and what is done there.
    pub(crate) fn held_use(&self) -> Option<(Pose, Use)> {
        let (object, number) = self.held_slot()?;
        self.view.slot(object, number).map(|(pose, slot)| (pose, slot.action.clone()))
    }

    pub(crate) fn held_cover(&self) -> Option<CoverPoint> {
        if let Claim::Cover(id) = self.body.holdings.claim(ClaimKind::Cover)? { self.view.cover(id) } else { None }
    }

    pub(crate) fn peek_from(&self, cover: &CoverPoint, threat: Vec3) -> Option<Vec3> {
        cover.peek_at(threat, self.query().as_ref(), |from, to| self.body.is_clear(self.view, from, to))
    }

    /// Whether it stands at the cover that it holds, and that shields it from the threat if there is one.
    pub(crate) fn is_in_cover(&self, threat: Option<Vec3>) -> bool {
        self.held_cover().is_some_and(|point| {
            let uninterruptible_count =
                |threat| point.shields_from(threat, |from, to| self.body.is_clear(self.view, from, to));
            point.position.distance(self.pose().position) <= AT_COVER && threat.is_none_or(uninterruptible_count)
        })
    }

    pub(crate) fn pick_slot(&mut self, tag: &str, radius: f32, weight: f32, scope: Scope) -> Status {
        let (id, here) = (self.id(), self.pose().position);
        self.claim(
            (ClaimKind::Slot, scope),
            |agent, held| agent.view.free_slots(id, tag, here, f32::MAX).any(|(claim, _)| claim == held),
            |agent| agent.nearest_of(agent.view.free_slots(id, tag, here, radius), weight, |_| true),
        )
    }

    /// The object, and the number of the slot.
    pub(crate) fn held_slot(&self) -> Option<(EntityId, u32)> {
        if let Claim::Slot(object, number) = self.body.holdings.claim(ClaimKind::Slot)? {
            Some((object, number))
        } else {
            None
        }
    }

    /// The attack tokens of its squad that nobody else holds.
    pub(crate) fn free_tokens(&self) -> impl Iterator<Item = Claim> + '_ {
        let squad =
            self.body.squad.and_then(|squad| Some((squad, self.view.squads.get(squad as usize)?.settings.tokens)));
        let all =
            squad.into_iter().flat_map(|(squad, count)| (0..count).map(move |number| Claim::Token(squad, number)));
        all.filter(|&token| self.view.is_free_for(token, self.id()))
    }

    pub(crate) fn take_token(&mut self, weight: f32, scope: Scope) -> Status {
        if self.body.squad.is_none() {
            self.warn_once("It was told to take an attack token, but is in no squad. Give it one in the level.");
        }
        let ask = |agent: &Self| {
            let free: Vec<_> = agent.free_tokens().collect();
            (!free.is_empty()).then_some(Ask::FirstOf(free, weight))
        };
        self.claim((ClaimKind::Token, scope), |_, _| true, ask)
    }

    /// Asks again when its slot has left the mesh, or it is on standby and there is room further in. It wants the
    /// bearing that it now has from the target.
    pub(crate) fn hold_ring_slot(
        &mut self,
        target: EntityId,
        (weight, range, melee): (f32, f32, bool),
        scope: Scope,
    ) -> Status {
        let Some(centre) = self.body.known_position(self.view, &target.into()) else {
            self.body.holdings.release(ClaimKind::Ring);
            return Status::Failed;
        };
        let way = self.pose().position - centre;
        let request = RingRequest { weight, range, melee, bearing: libm::atan2f(way.z, way.x) };
        let will_do = |agent: &Self, held: Claim| {
            let usable = |slot: &RingSlot| agent.body.ring_position(&agent.view.stage, centre, slot).is_some();
            agent.view.claim_table.rings.get(&target).filter(|_| held == Claim::Ring(target)).is_some_and(|ring| {
                ring.is_as_asked(agent.id(), &request)
                    && ring.slot_of(agent.id()).is_some_and(|slot| usable(&slot))
                    && !ring.has_room_further_in(agent.id(), request, usable)
            })
        };
        self.claim((ClaimKind::Ring, scope), will_do, |_| Some(Ask::Ring(target, centre, request)))
    }
}

impl Body {
    /// The ring slot that it holds, and where that is by what it knows of the target.
    pub fn held_ring_slot(&self, view: &super::View) -> Option<(RingSlot, Vec3)> {
        let Claim::Ring(target) = self.holdings.claim(ClaimKind::Ring)? else { return None };
        let (slot, centre) =
            (view.claim_table.rings.get(&target)?.slot_of(self.id)?, self.known_position(view, &target.into())?);
        Some((slot, self.ring_position(&view.stage, centre, &slot)?))
    }

    /// Where what it holds of a kind is.
    pub fn claimed_position(&self, view: &super::View, kind: ClaimKind) -> Option<Vec3> {
        match self.holdings.claim(kind)? {
            Claim::Cover(id) => view.cover(id).map(|point| point.position),
            Claim::Slot(object, number) => view.slot(object, number).map(|(pose, _)| pose.position),
            Claim::Ring(_) => self.held_ring_slot(view).map(|(_, position)| position),
            Claim::Token(..) => None,
        }
    }
}
