//! The saved form of claims and of surround rings.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::logic::{EntityId, Scope};
use crate::places::{Claim, ClaimKind, ClaimRequest, HeldClaim};
use crate::tactics::{Holder, Ring, RingRequest, SurroundRing};

/// Something that an agent holds, or has asked for.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SavedClaim {
    kind: ClaimKind,
    scopes: Vec<Scope>,
    claim: Option<Claim>,
    request: Option<SavedClaimRequest>,
}

#[derive(Clone, Serialize, Deserialize)]
enum SavedClaimRequest {
    FirstOf { claims: Vec<Claim>, weight: f32 },
    Ring { target: EntityId, position: Vec3, request: RingRequest },
}

/// The rings around one target.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SavedRings {
    rings: Vec<Ring>,
    holders: Vec<SavedRingHolder>,
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedRingHolder {
    id: EntityId,
    weight: f32,
    wanted_ring: usize,
    ring: usize,
    slot: u32,
}

impl From<&HeldClaim> for SavedClaim {
    fn from(held_claim: &HeldClaim) -> Self {
        let HeldClaim { kind, scopes, claim, ask } = held_claim.clone();
        let request = ask.map(|ask| match ask {
            ClaimRequest::FirstOf(claims, weight) => SavedClaimRequest::FirstOf { claims, weight },
            ClaimRequest::Ring(target, position, request) => SavedClaimRequest::Ring { target, position, request },
        });
        Self { kind, scopes, claim, request }
    }
}

impl From<SavedClaim> for HeldClaim {
    fn from(SavedClaim { kind, scopes, claim, request }: SavedClaim) -> Self {
        let ask = request.map(|request| match request {
            SavedClaimRequest::FirstOf { claims, weight } => ClaimRequest::FirstOf(claims, weight),
            SavedClaimRequest::Ring { target, position, request } => ClaimRequest::Ring(target, position, request),
        });
        Self { kind, scopes, claim, ask }
    }
}

impl From<&SurroundRing<EntityId>> for SavedRings {
    fn from(SurroundRing { rings, holders }: &SurroundRing<EntityId>) -> Self {
        let holders = holders.iter().map(|&Holder { id, weight, wanted_ring, ring, slot }| SavedRingHolder {
            id,
            weight,
            wanted_ring,
            ring,
            slot,
        });
        Self { rings: rings.clone(), holders: holders.collect() }
    }
}

impl From<SavedRings> for SurroundRing<EntityId> {
    fn from(SavedRings { rings, holders }: SavedRings) -> Self {
        let holders = holders.into_iter().map(|SavedRingHolder { id, weight, wanted_ring, ring, slot }| Holder {
            id,
            weight,
            wanted_ring,
            ring,
            slot,
        });
        Self { rings, holders: holders.collect() }
    }
}
