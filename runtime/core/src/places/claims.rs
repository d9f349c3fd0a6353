//! What an agent holds, or has asked for.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::CoverId;
use crate::logic::{EntityId, Scope};
use crate::tactics::RingRequest;

/// Something that has one holder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Claim {
    /// A cover point.
    Cover(CoverId),
    /// The slot of this smart object with this number.
    Slot(EntityId, u32),
    /// A slot of the ring around this target.
    Ring(EntityId),
    /// Of the squad with this number, the attack token with this one.
    Token(u32, u32),
}

/// An agent holds at most one claim of each kind.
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
    /// Its kind.
    pub fn kind(self) -> ClaimKind {
        match self {
            Self::Cover(_) => ClaimKind::Cover,
            Self::Slot(..) => ClaimKind::Slot,
            Self::Ring(_) => ClaimKind::Ring,
            Self::Token(..) => ClaimKind::Token,
        }
    }

    /// The entity that it is on or around.
    pub fn entity(self) -> Option<EntityId> {
        match self {
            Self::Cover(CoverId::Placed(entity)) | Self::Slot(entity, _) | Self::Ring(entity) => Some(entity),
            _ => None,
        }
    }
}

/// A request, which the world answers when all agents have thought.
#[derive(Clone, Debug)]
pub enum Ask {
    /// The first of these that is free. Those who ask with more weight go first.
    FirstOf(Vec<Claim>, f32),
    /// A slot around a target, which is believed to stand here.
    Ring(EntityId, Vec3, RingRequest),
}

impl Ask {
    pub fn weight(&self) -> f32 {
        match self {
            Self::FirstOf(_, weight) | Self::Ring(.., RingRequest { weight, .. }) => *weight,
        }
    }
}

/// With neither a claim nor a request, it was refused or taken away.
#[derive(Clone, Debug)]
pub struct Holding {
    pub kind: ClaimKind,
    /// All that want it. It lasts until the last is left, so a branch that tries and fails takes it from no other.
    pub(crate) scopes: Vec<Scope>,
    pub claim: Option<Claim>,
    pub ask: Option<Ask>,
}

/// The one record of what an agent holds. The world's ledger is made from these, so it cannot outlive them.
#[derive(Clone, Debug, Default)]
pub struct AgentClaims {
    pub list: Vec<Holding>,
    /// The ledger does not yet show it.
    pub has_changed: bool,
}

impl AgentClaims {
    pub fn of(&self, kind: ClaimKind) -> Option<&Holding> {
        self.list.iter().find(|holding| holding.kind == kind)
    }

    pub fn claim(&self, kind: ClaimKind) -> Option<Claim> {
        self.of(kind)?.claim
    }

    /// What it holds of that kind stays until the answer.
    pub fn ask(&mut self, kind: ClaimKind, scope: Scope, ask: Ask) {
        let before = self.list.extract_if(.., |holding| holding.kind == kind).next();
        let (claim, scopes) = before.map(|holding| (holding.claim, holding.scopes)).unwrap_or_default();
        self.list.push(Holding { kind, scopes, claim, ask: Some(ask) });
        self.keep_for(kind, scope);
        self.has_changed = true;
    }

    /// Makes what it holds last for another scope too, as when a branch that takes over wants it too.
    pub fn keep_for(&mut self, kind: ClaimKind, scope: Scope) {
        let lacks_it = |holding: &&mut Holding| holding.kind == kind && !holding.scopes.contains(&scope);
        self.list.iter_mut().filter(lacks_it).for_each(|holding| holding.scopes.push(scope));
    }

    /// Ends what was held only for scopes that have been left.
    pub fn leave(&mut self, is_left: impl Fn(Scope) -> bool) {
        self.list.iter_mut().for_each(|holding| holding.scopes.retain(|&scope| !is_left(scope)));
        self.release_where(|holding| holding.scopes.is_empty());
    }

    pub fn release(&mut self, kind: ClaimKind) {
        self.release_where(|holding| holding.kind == kind);
    }

    pub fn release_where(&mut self, ends: impl Fn(&Holding) -> bool) {
        self.has_changed |= self.list.extract_if(.., |holding| ends(holding)).count() > 0;
    }

    /// Drops all that it holds of, and asks of, an entity which has left the world.
    pub fn forget(&mut self, entity: EntityId) {
        self.release_where(|holding| match &holding.ask {
            Some(Ask::Ring(target, ..)) if *target == entity => true,
            _ => holding.claim.and_then(Claim::entity) == Some(entity),
        });
    }
}
