//! Runs environment queries within the budget of a tick.

use super::{EntityData, World};
use crate::logic::{AssetPath, EntityId, Key};
use crate::sim::{QueryReport, Search};

impl World {
    /// The oldest queries run first.
    pub(super) fn advance_queries(&mut self) {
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
            data.body.tactics().searches = searches;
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
