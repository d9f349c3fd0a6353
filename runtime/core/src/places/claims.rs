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
}

impl Claim {
    /// The kind of this claim.
    pub fn kind(self) -> ClaimKind {
        match self {
            Self::Cover(_) => ClaimKind::Cover,
            Self::Slot(..) => ClaimKind::Slot,
            Self::Ring(_) => ClaimKind::Ring,
            Self::Token(..) => ClaimKind::Token,
        }
    }

    /// The cover entity, smart object or ring target, if the claim has one.
    pub fn entity(self) -> Option<EntityId> {
        match self {
            Self::Cover(CoverId::Placed(entity)) | Self::Slot(entity, _) | Self::Ring(entity) => Some(entity),
            _ => None,
        }
    }
}

/// A request for a claim. The world answers it after all brains have run.
#[derive(Clone, Debug)]
pub enum Ask {
    /// The first free claim in the list. Requests with a higher weight are served first.
    FirstOf(Vec<Claim>, f32),
    /// A ring slot around a target, with the target's last known position.
    Ring(EntityId, Vec3, RingRequest),
}

impl Ask {
    pub fn weight(&self) -> f32 {
        match self {
            Self::FirstOf(_, weight) | Self::Ring(.., RingRequest { weight, .. }) => *weight,
        }
    }
}

/// An agent's claim of one kind. With neither a claim nor a request, the claim was refused or taken away.
#[derive(Clone, Debug)]
pub struct Holding {
    pub kind: ClaimKind,
    /// The scopes that want the claim. It lasts until the last is left, so a branch that fails does not release another
    /// branch's claim.
    pub(crate) scopes: Vec<Scope>,
    pub claim: Option<Claim>,
    pub ask: Option<Ask>,
}

/// The source of truth for an agent's claims. The world's claim table is rebuilt from these.
#[derive(Clone, Debug, Default)]
pub struct AgentClaims {
    pub list: Vec<Holding>,
    /// Whether the world's claim table is out of date.
    pub has_changed: bool,
}

impl AgentClaims {
    pub fn of(&self, kind: ClaimKind) -> Option<&Holding> {
        self.list.iter().find(|holding| holding.kind == kind)
    }

    pub fn claim(&self, kind: ClaimKind) -> Option<Claim> {
        self.of(kind)?.claim
    }

    /// Requests a claim. The agent keeps its current claim of that kind until the answer.
    pub fn ask(&mut self, kind: ClaimKind, scope: Scope, ask: Ask) {
        let before = self.list.extract_if(.., |holding| holding.kind == kind).next();
        let (claim, scopes) = before.map(|holding| (holding.claim, holding.scopes)).unwrap_or_default();
        self.list.push(Holding { kind, scopes, claim, ask: Some(ask) });
        self.keep_for(kind, scope);
        self.has_changed = true;
    }

    /// Adds an owner to a claim, such as a branch that takes over and wants the same claim.
    pub fn keep_for(&mut self, kind: ClaimKind, scope: Scope) {
        for holding in &mut self.list {
            if holding.kind == kind && !holding.scopes.contains(&scope) {
                holding.scopes.push(scope);
            }
        }
    }

    /// Releases the claims whose scopes have all been left.
    pub fn leave(&mut self, is_left: impl Fn(Scope) -> bool) {
        for holding in &mut self.list {
            holding.scopes.retain(|&scope| !is_left(scope));
        }
        self.release_where(|holding| holding.scopes.is_empty());
    }

    pub fn release(&mut self, kind: ClaimKind) {
        self.release_where(|holding| holding.kind == kind);
    }

    pub fn release_where(&mut self, ends: impl Fn(&Holding) -> bool) {
        self.has_changed |= self.list.extract_if(.., |holding| ends(holding)).count() > 0;
    }

    /// Drops the claims and requests that refer to a removed entity.
    pub fn forget(&mut self, entity: EntityId) {
        self.release_where(|holding| match &holding.ask {
            Some(Ask::Ring(target, ..)) if *target == entity => true,
            _ => holding.claim.and_then(Claim::entity) == Some(entity),
        });
    }
}
