//! Shares out the budget for environment queries.

use super::World;
use crate::logic::{AssetPath, EntityId, Key};
use crate::sim::{QueryReport, Search};

impl World {
    /// Those that were asked first go first.
    pub(super) fn advance_queries(&mut self) {
        if !std::mem::take(&mut self.owed.queries) {
            return;
        }
        let mut waiting = Vec::new();
        for body in self.slots.iter().filter_map(|slot| Some(&slot.resident.as_ref()?.body)) {
            let searches = body.tools.iter().flat_map(|tools| &tools.searches).enumerate();
            waiting.extend(searches.filter(|(_, it)| !it.is_done).map(|(place, it)| (it.asked_at, body.id, place)));
        }
        waiting.sort_unstable();
        let mut budget =
            Some(self.assets.settings().query_budget).filter(|&budget| budget > 0).map_or(u64::MAX, u64::from);
        for (_, id, place) in waiting {
            let Some(resident) = Self::resident_mut(&mut self.slots, id).filter(|_| budget > 0) else { return };
            let mut searches = std::mem::take(&mut resident.body.tools().searches);
            searches[place].advance(&resident.body, &self.view, &mut budget);
            resident.body.tools().searches = searches;
        }
    }

    /// Runs a query for an agent at once, and changes nothing. `stand_in` is taken for its target if it has none.
    ///
    /// `None` if there is no such agent, the query has errors, or a key that it starts from is unset.
    #[cfg_attr(feature = "editor", visibility::make(pub))]
    pub(crate) fn try_query(
        &self,
        agent: EntityId,
        query: &AssetPath,
        stand_in: Option<EntityId>,
    ) -> Option<QueryReport> {
        let resident = self.entity(agent)?.resident;
        let key = |key: Key| {
            let own = resident.mind.as_ref().and_then(|mind| mind.brain.blackboard.value(key).cloned());
            own.or(stand_in.filter(|_| key == Key::TARGET).map(Into::into))
        };
        let mut search = Search::new(self.view.queries.get(query)?, (&resident.body, &self.view), key, 0.0)?;
        search.advance(&resident.body, &self.view, &mut { u64::MAX });
        Some(search.report)
    }
}
