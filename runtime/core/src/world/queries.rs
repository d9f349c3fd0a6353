//! Runs environment queries within the budget of a tick.

use std::sync::Arc;

use super::{EntityData, World};
use crate::logic::{AssetPath, EntityId, Key, Scope};
use crate::places::{Claim, ClaimKind};
use crate::sim::{QueryReport, Search};

impl World {
    /// The search maps come first, since queries read them. Then the oldest queries run first.
    pub(super) fn advance_queries(&mut self) {
        self.advance_searches();
        if !std::mem::take(&mut self.pending.queries) {
            return;
        }
        let mut waiting = Vec::new();
        self.rosters.with_queries.sort_unstable();
        self.rosters.with_queries.dedup();
        for id in self.rosters.with_queries.drain(..) {
            let Some(EntityData { body, .. }) = self.store.get_quietly(id) else { continue };
            let searches = body.tactics.iter().flat_map(|tactics| &tactics.searches).enumerate();
            waiting.extend(
                searches.filter(|(_, search)| !search.is_done).map(|(index, search)| (search.asked_at, body.id, index)),
            );
        }
        waiting.sort_unstable();
        let mut budget = match self.assets.settings().query_budget {
            0 => u64::MAX,
            limit => u64::from(limit),
        };
        for (_, id, index) in waiting {
            if budget == 0 {
                return;
            }
            let Some(data) = self.store.get_quietly(id) else { return };
            let mut searches = std::mem::take(&mut data.body.tactics().searches);
            searches[index].advance(&data.body, &self.view, &mut budget);
            let search = &searches[index];
            let uses_map =
                self.view.queries.get(&search.report.query).is_some_and(|it| it.definition.uses_search_map());
            let answer = search.report.answer().map(|answer| Claim::query_answer(answer.position));
            let claim_scope = if search.is_done { search.claim_scope } else { None };
            data.body.tactics().searches = searches;
            if uses_map {
                self.note_query_of_map(id);
            }
            if let Some(scope) = claim_scope {
                self.claim_answer(id, answer, scope);
            }
        }
    }

    /// The table gets the claim at once, so that the next query of this tick avoids it.
    fn claim_answer(&mut self, id: EntityId, answer: Option<Claim>, scope: Scope) {
        let Some(EntityData { body, .. }) = self.store.get_mut(id) else { return };
        let holders = &mut Arc::make_mut(&mut self.view).claim_table.holders;
        if let Some(before) = body.claims.claim(ClaimKind::Point) {
            holders.remove(&before);
        }
        match answer {
            Some(claim) => {
                holders.insert(claim, id);
                body.claims.hold(ClaimKind::Point, scope);
                body.claims.set(ClaimKind::Point, answer);
            }
            None => body.claims.release(ClaimKind::Point),
        }
    }

    /// Runs a query for an agent at once, and changes nothing. `stand_in` is used as its target if it has none.
    ///
    /// `None` if there is no such agent, the query has errors, or a key that it starts from is unset.
    #[doc(hidden)]
    pub fn try_query(&self, agent: EntityId, query: &AssetPath, stand_in: Option<EntityId>) -> Option<QueryReport> {
        let data = self.entity(agent)?.data;
        let key = |key: Key| {
            let own = data.controller.as_ref().and_then(|controller| controller.brain.blackboard.value(key).cloned());
            if key == Key::TARGET { own.or(stand_in.map(Into::into)) } else { own }
        };
        let mut search = Search::new(self.view.queries.get(query)?, &data.body, &self.view, key, 0.0)?;
        search.advance(&data.body, &self.view, &mut { u64::MAX });
        Some(search.report)
    }
}
