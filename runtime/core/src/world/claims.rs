//! Answers requests for cover, slots and tokens, and keeps the ledger of who holds which.

use std::sync::Arc;

use super::World;
use super::entities::Slot;
use crate::logic::EntityId;
use crate::places::{Ask, Claim, ClaimKind, CoverId, CoverPoint};
use crate::sim::{Body, View};
use crate::tactics::{Ring, RingSlot, SurroundRing};

fn bodies(slots: &mut [Slot]) -> impl Iterator<Item = &mut Body> {
    slots.iter_mut().filter_map(|slot| Some(&mut slot.data.as_mut()?.body))
}

impl World {
    /// Every cover point, placed or generated.
    pub fn cover_points(&self) -> impl Iterator<Item = (CoverId, CoverPoint)> + '_ {
        self.view.cover_points()
    }

    /// The rings around each target that anyone surrounds.
    #[doc(hidden)]
    pub fn rings(&self) -> impl Iterator<Item = (EntityId, &SurroundRing<EntityId>)> {
        self.view.claim_table.rings.iter().map(|(target, ring)| (*target, ring))
    }

    /// Each cover point, slot and token that is taken, with its holder.
    pub fn claims(&self) -> impl Iterator<Item = (Claim, EntityId)> + '_ {
        let ringed =
            self.rings().flat_map(|(target, ring)| ring.holders().map(move |(id, _)| (Claim::Ring(target), id)));
        self.view.claim_table.holders.iter().map(|(claim, holder)| (*claim, *holder)).chain(ringed)
    }

    /// From the baked mesh, so that doors and crates do not renumber the points.
    pub(super) fn generate_cover(&mut self) {
        let (stage, settings) =
            (&self.nav_overrides.baked, self.assets.level(&self.level).and_then(|level| level.cover.as_ref()));
        let points = settings.zip(stage.mesh(None)).map(|(settings, mesh)| settings.generate(mesh, stage.rays()));
        Arc::make_mut(&mut self.view).claim_table.generated_cover = points.unwrap_or_default().into();
        self.revoke(|claim| matches!(claim, Claim::Cover(CoverId::Generated(_))));
    }

    pub(super) fn revoke(&mut self, ends: impl Fn(Claim) -> bool) {
        for body in bodies(&mut self.slots) {
            body.holdings.release_where(|holding| match &holding.ask {
                Some(Ask::FirstOf(choices, _)) => choices.iter().copied().any(&ends),
                _ => holding.claim.is_some_and(&ends),
            });
        }
        self.pending.claims = true;
    }

    /// Releases come first, and then requests by weight and then by id.
    pub(super) fn settle_claims(&mut self) {
        if !std::mem::take(&mut self.pending.claims) {
            return;
        }
        let view = Arc::make_mut(&mut self.view);
        let (mut asks, mut ringed) = (Vec::new(), Vec::new());
        view.claim_table.holders.clear();
        for body in bodies(&mut self.slots) {
            body.holdings.has_changed = false;
            for holding in &mut body.holdings.list {
                let is_of_own_squad = |claim| !matches!(claim, Claim::Token(squad, _) if Some(squad) != body.squad);
                holding.claim = holding.claim.filter(|&claim| match holding.ask {
                    Some(Ask::Ring(target, ..)) => claim == Claim::Ring(target),
                    Some(Ask::FirstOf(..)) => false,
                    None => view.offers(claim) && is_of_own_squad(claim),
                });
                match holding.claim {
                    Some(Claim::Ring(target)) => ringed.push((body.id, target)),
                    Some(claim) => _ = view.claim_table.holders.insert(claim, body.id),
                    None => {}
                }
                asks.extend(holding.ask.take().map(|ask| (body.id, holding.kind, ask)));
            }
        }
        for (&target, ring) in &mut view.claim_table.rings {
            let gone: Vec<_> = ring.holders().filter(|(id, _)| ringed.binary_search(&(*id, target)).is_err()).collect();
            gone.into_iter().for_each(|(id, _)| _ = ring.release(id));
        }

        asks.sort_by(|a, b| b.2.weight().total_cmp(&a.2.weight()));
        let settings = self.assets.settings();
        for (id, kind, ask) in asks {
            let Some(data) = Self::data_mut(&mut self.slots, id) else { continue };
            let granted = grant(&data.body, ask, view, &settings.rings);
            data.body.holdings.list.iter_mut().filter(|it| it.kind == kind).for_each(|holding| holding.claim = granted);
        }
        view.claim_table.rings.retain(|_, ring| ring.holders().next().is_some());
        for (id, target) in ringed {
            let is_ousted = view.claim_table.rings.get(&target).is_none_or(|ring| ring.slot_of(id).is_none());
            if let Some(data) = Self::data_mut(&mut self.slots, id).filter(|_| is_ousted) {
                data.body.holdings.list.retain(|holding| holding.kind != ClaimKind::Ring || holding.claim.is_none());
            }
        }
    }
}

fn grant(asker: &Body, ask: Ask, view: &mut View, rings: &[Ring]) -> Option<Claim> {
    match ask {
        Ask::FirstOf(choices, _) => {
            let free = choices.into_iter().find(|&claim| view.offers(claim) && view.is_free_for(claim, asker.id))?;
            view.claim_table.holders.insert(free, asker.id);
            Some(free)
        }
        Ask::Ring(target, centre, request) => {
            view.member(target)?;
            let usable = |slot: &RingSlot| asker.ring_position(&view.stage, centre, slot).is_some();
            let ring = view.claim_table.rings.entry(target).or_insert_with(|| SurroundRing::new(rings));
            if ring.has_room_further_in(asker.id, request, usable) {
                ring.release(asker.id);
            }
            ring.assign_where(asker.id, request, usable).map(|_| Claim::Ring(target))
        }
    }
}
