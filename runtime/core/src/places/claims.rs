//! Claims: the places and tokens that an agent has reserved or requested.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::CoverId;
use crate::logic::{EntityId, Scope};
use crate::tactics::RingRequest;

/// A place or token that only one agent can reserve at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "Reservation")]
pub enum Claim {
    /// A cover point.
    Cover(CoverId),
    /// A smart object, and the index of one of its slots.
    Slot(EntityId, u32),
    /// A slot of the ring around this target.
    Ring(EntityId),
    /// The index of a squad, and the index of one of its attack tokens.
    Token(u32, u32),
    /// The answer of an environment query: a position in centimeters.
    Point([i32; 3]),
    /// The place that a searcher is on its way to: a position in centimeters.
    SearchPlace([i32; 3]),
    /// The other agent of a meeting.
    Partner(EntityId),
}

/// The kind of a [`Claim`]. An agent holds at most one claim of each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the variant of `Claim` with that name")]
pub enum ClaimKind {
    Cover,
    Slot,
    Ring,
    Token,
    Point,
    SearchPlace,
    Partner,
}

impl Claim {
    /// The kind of this claim.
    pub fn kind(self) -> ClaimKind {
        match self {
            Self::Cover(_) => ClaimKind::Cover,
            Self::Slot(..) => ClaimKind::Slot,
            Self::Ring(_) => ClaimKind::Ring,
            Self::Token(..) => ClaimKind::Token,
            Self::Point(_) => ClaimKind::Point,
            Self::SearchPlace(_) => ClaimKind::SearchPlace,
            Self::Partner(_) => ClaimKind::Partner,
        }
    }

    /// The cover entity, smart object, ring target or partner, if the claim has one.
    pub fn entity(self) -> Option<EntityId> {
        match self {
            Self::Cover(CoverId::Placed(entity))
            | Self::Slot(entity, _)
            | Self::Ring(entity)
            | Self::Partner(entity) => Some(entity),
            _ => None,
        }
    }

    /// The position of a query's answer or of a searcher's place, in meters.
    pub fn point(self) -> Option<Vec3> {
        let (Self::Point(centimeters) | Self::SearchPlace(centimeters)) = self else { return None };
        Some(Vec3::from(centimeters.map(|length| length as f32 / 100.0)))
    }

    pub(crate) fn query_answer(position: Vec3) -> Self {
        Self::Point(centimeters(position))
    }

    pub(crate) fn search_place(position: Vec3) -> Self {
        Self::SearchPlace(centimeters(position))
    }
}

fn centimeters(position: Vec3) -> [i32; 3] {
    position.to_array().map(|meters| libm::roundf(meters * 100.0) as i32)
}

/// A request for a claim. The world answers it after all brains have run.
#[derive(Clone, Debug)]
pub enum ClaimRequest {
    /// The first free claim in the list. Requests with a higher weight are served first.
    FirstOf(Vec<Claim>, f32),
    /// A ring slot around a target, with the target's last known position.
    Ring(EntityId, Vec3, RingRequest),
}

impl ClaimRequest {
    pub fn weight(&self) -> f32 {
        match self {
            Self::FirstOf(_, weight) | Self::Ring(.., RingRequest { weight, .. }) => *weight,
        }
    }
}

/// An agent's claim of one kind. With neither a claim nor a request, the claim was refused or taken away.
#[derive(Clone, Debug)]
pub struct HeldClaim {
    pub kind: ClaimKind,
    /// The scopes that want the claim. It lasts until the last is left, so a branch that fails does not release another
    /// branch's claim.
    pub(crate) scopes: Vec<Scope>,
    pub claim: Option<Claim>,
    pub ask: Option<ClaimRequest>,
}

/// The source of truth for an agent's claims. The world's claim table is rebuilt from these.
#[derive(Clone, Debug, Default)]
pub struct AgentClaims {
    pub list: Vec<HeldClaim>,
    /// Whether the world's claim table is out of date.
    pub has_changed: bool,
}

impl AgentClaims {
    pub fn of(&self, kind: ClaimKind) -> Option<&HeldClaim> {
        self.list.iter().find(|held_claim| held_claim.kind == kind)
    }

    pub fn claim(&self, kind: ClaimKind) -> Option<Claim> {
        self.of(kind)?.claim
    }

    /// Requests a claim. The agent keeps its current claim of that kind until the answer.
    pub fn ask(&mut self, kind: ClaimKind, scope: Scope, ask: ClaimRequest) {
        let before = self.list.extract_if(.., |held_claim| held_claim.kind == kind).next();
        let (claim, scopes) = before.map(|held_claim| (held_claim.claim, held_claim.scopes)).unwrap_or_default();
        self.list.push(HeldClaim { kind, scopes, claim, ask: Some(ask) });
        self.keep_for(kind, scope);
        self.has_changed = true;
    }

    /// Keeps a place in the list for a claim that the world gives with [`set`](Self::set), and not for a request.
    pub fn hold(&mut self, kind: ClaimKind, scope: Scope) {
        if self.of(kind).is_none() {
            self.list.push(HeldClaim { kind, scopes: Vec::new(), claim: None, ask: None });
            self.has_changed = true;
        }
        self.keep_for(kind, scope);
    }

    /// Does nothing unless the kind is [held](Self::hold).
    pub fn set(&mut self, kind: ClaimKind, claim: Option<Claim>) {
        for held_claim in self.list.iter_mut().filter(|held_claim| held_claim.kind == kind && held_claim.claim != claim)
        {
            held_claim.claim = claim;
            self.has_changed = true;
        }
    }

    /// Adds an owner to a claim, such as a branch that takes over and wants the same claim.
    pub fn keep_for(&mut self, kind: ClaimKind, scope: Scope) {
        for held_claim in &mut self.list {
            if held_claim.kind == kind && !held_claim.scopes.contains(&scope) {
                held_claim.scopes.push(scope);
            }
        }
    }

    /// Releases the claims whose scopes have all been left.
    pub fn leave(&mut self, is_left: impl Fn(Scope) -> bool) {
        for held_claim in &mut self.list {
            held_claim.scopes.retain(|&scope| !is_left(scope));
        }
        self.release_where(|held_claim| held_claim.scopes.is_empty());
    }

    /// Like [`leave`](Self::leave), for one kind of claim and one scope.
    pub fn leave_kind(&mut self, kind: ClaimKind, scope: Scope) {
        for held_claim in self.list.iter_mut().filter(|held_claim| held_claim.kind == kind) {
            held_claim.scopes.retain(|&owner| owner != scope);
        }
        self.release_where(|held_claim| held_claim.scopes.is_empty());
    }

    pub fn release(&mut self, kind: ClaimKind) {
        self.release_where(|held_claim| held_claim.kind == kind);
    }

    pub fn release_where(&mut self, ends: impl Fn(&HeldClaim) -> bool) {
        self.has_changed |= self.list.extract_if(.., |held_claim| ends(held_claim)).count() > 0;
    }

    /// Drops the claims and requests that refer to a removed entity.
    pub fn forget(&mut self, has_left: impl Fn(EntityId) -> bool) {
        // The meeting stays held, so that its node learns that it has failed, and does not ask for another.
        if self.claim(ClaimKind::Partner).and_then(Claim::entity).is_some_and(&has_left) {
            self.set(ClaimKind::Partner, None);
        }
        self.release_where(|held_claim| match &held_claim.ask {
            Some(ClaimRequest::Ring(target, ..)) if has_left(*target) => true,
            _ => held_claim.claim.and_then(Claim::entity).is_some_and(&has_left),
        });
    }
}
