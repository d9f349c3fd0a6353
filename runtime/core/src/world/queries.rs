//! Shares out the budget for environment queries.

use super::World;
use crate::logic::{AssetPath, EntityId, Key};
use crate::sim::{QueryReport, Search};

impl World {
    /// Those that were asked first go first.
    pub(super) fn advance_queries(&mut self) {
        if !std::mem::take(&mut self.pending.queries) {
            return;
        }
        let mut waiting = Vec::new();
        for body in self.slots.iter().filter_map(|slot| Some(&slot.data.as_ref()?.body)) {
            let searches = body.tools.iter().flat_map(|tools| &tools.searches).enumerate();
            waiting.extend(searches.filter(|(_, it)| !it.is_done).map(|(place, it)| (it.asked_at, body.id, place)));
        }
        waiting.sort_unstable();
        let mut budget =
            Some(self.assets.settings().query_budget).filter(|&budget| budget > 0).map_or(u64::MAX, u64::from);
        for (_, id, place) in waiting {
            let Some(data) = Self::data_mut(&mut self.slots, id).filter(|_| budget > 0) else { return };
            let mut searches = std::mem::take(&mut data.body.tools().searches);
            searches[place].advance(&data.body, &self.view, &mut budget);
            data.body.tools().searches = searches;
        }
    }

    /// Runs a query for an agent at once, and changes nothing. `stand_in` is taken for its target if it has none.
    ///
    /// `None` if there is no such agent, the query has errors, or a key that it starts from is unset.
    #[doc(hidden)]
    pub fn try_query(&self, agent: EntityId, query: &AssetPath, stand_in: Option<EntityId>) -> Option<QueryReport> {
        let data = self.entity(agent)?.data;
        let key = |key: Key| {
            let own = data.mind.as_ref().and_then(|mind| mind.brain.blackboard.value(key).cloned());
            own.or(stand_in.filter(|_| key == Key::TARGET).map(Into::into))
        };
        let mut search = Search::new(self.view.queries.get(query)?, (&data.body, &self.view), key, 0.0)?;
        search.advance(&data.body, &self.view, &mut { u64::MAX });
        Some(search.report)
    }
}
