//! Answers requests for cover, slots and tokens, and keeps the table of their holders.

use std::sync::Arc;

use super::{EntityData, World};
use crate::logic::EntityId;
use crate::places::{Claim, ClaimKind, ClaimRequest, CoverId, CoverPoint};
use crate::sim::{Body, View};
use crate::tactics::{Ring, RingSlot, SurroundRing};

impl World {
    /// Every cover point, placed or generated.
    pub fn cover_points(&self) -> impl Iterator<Item = (CoverId, CoverPoint)> + '_ {
        self.view.cover_points()
    }

    /// The rings around each target that an agent surrounds.
    #[doc(hidden)]
    pub fn rings(&self) -> impl Iterator<Item = (EntityId, &SurroundRing<EntityId>)> {
        self.view.claim_table.rings.iter().map(|(target, ring)| (*target, ring))
    }

    /// Each cover point, slot and token that is claimed, with its holder.
    pub fn claims(&self) -> impl Iterator<Item = (Claim, EntityId)> + '_ {
        let ring_holders =
            self.rings().flat_map(|(target, ring)| ring.holders().map(move |(id, _)| (Claim::Ring(target), id)));
        self.view.claim_table.holders.iter().map(|(claim, holder)| (*claim, *holder)).chain(ring_holders)
    }

    /// It uses the navmesh without obstacles, so that doors and crates do not renumber the points.
    pub(super) fn generate_cover(&mut self) {
        let stage = &self.nav_overrides.baked;
        let settings = self.assets.level(&self.level).and_then(|level| level.cover.as_ref());
        let points = settings.zip(stage.mesh(None)).map(|(settings, mesh)| settings.generate(mesh, stage.rays()));
        Arc::make_mut(&mut self.view).claim_table.generated_cover.set_level_points(points.unwrap_or_default());
        self.revoke(|claim| matches!(claim, Claim::Cover(CoverId::Generated(_))));
    }

    pub(super) fn revoke(&mut self, should_revoke: impl Fn(Claim) -> bool) {
        for id in self.store.ids() {
            let Some(EntityData { body, .. }) = self.store.get_quietly(id) else { continue };
            body.claims.release_where(|held_claim| match &held_claim.ask {
                Some(ClaimRequest::FirstOf(choices, _)) => choices.iter().copied().any(&should_revoke),
                _ => held_claim.claim.is_some_and(&should_revoke),
            });
        }
        self.pending.claims = true;
    }

    /// Handles releases first. Then it handles requests in the order of their weights, and of ids for equal weights.
    pub(super) fn settle_claims(&mut self) {
        if !std::mem::take(&mut self.pending.claims) {
            return;
        }
        let view = Arc::make_mut(&mut self.view);
        let mut requests = Vec::new();
        let mut ring_holders = Vec::new();
        let mut attending = Vec::new();
        view.claim_table.holders.clear();
        self.rosters.with_claims.retain(|&id| {
            let Some(EntityData { body, .. }) = self.store.get_quietly(id) else { return false };
            body.claims.has_changed = false;
            if let Some(teamwork) = body.teamwork() {
                if teamwork.searcher.is_some() {
                    view.teamwork.search.users.insert(id);
                }
                if teamwork.meeting.is_some() || teamwork.completed_with.is_some() {
                    attending.push(id);
                }
            }
            for held_claim in &mut body.claims.list {
                let is_of_own_squad = |claim| !matches!(claim, Claim::Token(squad, _) if Some(squad) != body.squad);
                held_claim.claim = held_claim.claim.filter(|&claim| match held_claim.ask {
                    Some(ClaimRequest::Ring(target, ..)) => claim == Claim::Ring(target),
                    Some(ClaimRequest::FirstOf(..)) => false,
                    None => view.has_claimable(claim) && is_of_own_squad(claim),
                });
                match held_claim.claim {
                    Some(Claim::Ring(target)) => ring_holders.push((body.id, target)),
                    Some(claim) => {
                        view.claim_table.holders.insert(claim, body.id);
                    }
                    None => {}
                }
                if let Some(ask) = held_claim.ask.take() {
                    requests.push((body.id, held_claim.kind, ask));
                }
            }
            !body.claims.list.is_empty()
        });
        for (&target, ring) in &mut view.claim_table.rings {
            let gone: Vec<_> =
                ring.holders().filter(|(id, _)| ring_holders.binary_search(&(*id, target)).is_err()).collect();
            for (id, _) in gone {
                ring.release(id);
            }
        }

        requests.sort_by(|(.., a), (.., b)| b.weight().total_cmp(&a.weight()));
        let settings = self.assets.settings();
        for (id, kind, ask) in requests {
            let Some(data) = self.store.get_quietly(id) else { continue };
            let granted = grant(&data.body, ask, view, &settings.rings);
            for held_claim in data.body.claims.list.iter_mut().filter(|held_claim| held_claim.kind == kind) {
                held_claim.claim = granted;
            }
        }
        view.claim_table.rings.retain(|_, ring| ring.holders().next().is_some());
        for (id, target) in ring_holders {
            let has_lost_slot = view.claim_table.rings.get(&target).is_none_or(|ring| ring.slot_of(id).is_none());
            if has_lost_slot && let Some(data) = self.store.get_quietly(id) {
                data.body
                    .claims
                    .list
                    .retain(|held_claim| held_claim.kind != ClaimKind::Ring || held_claim.claim.is_none());
            }
        }
        self.settle_meetings(&attending);
    }
}

fn grant(agent: &Body, ask: ClaimRequest, view: &mut View, rings: &[Ring]) -> Option<Claim> {
    match ask {
        ClaimRequest::FirstOf(choices, _) => {
            let free =
                choices.into_iter().find(|&claim| view.has_claimable(claim) && view.is_free_for(claim, agent.id))?;
            view.claim_table.holders.insert(free, agent.id);
            Some(free)
        }
        ClaimRequest::Ring(target, center, request) => {
            view.entity(target)?;
            let usable = |slot: &RingSlot| agent.ring_position(&view.stage, center, slot).is_some();
            let ring = view.claim_table.rings.entry(target).or_insert_with(|| SurroundRing::new(rings));
            if ring.has_room_further_in(agent.id, request, usable) {
                ring.release(agent.id);
            }
            ring.assign_where(agent.id, request, usable).map(|_| Claim::Ring(target))
        }
    }
}
