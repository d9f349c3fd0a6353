//! Hot reloads edited assets into a running world.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use prowl_base::hash::ByName;

use super::World;
use super::entities::EntityData;
use crate::logic::{AssetPath, Context, DefaultsChange, Scope};
use crate::places::Claim;
use crate::project::{Assets, Entity, Level, check};
use crate::sim::{GameData, Sim};

impl World {
    /// Each entity is matched to the level's entity of the same name, or to its prefab. It gets its new parts and
    /// settings, but stays where it is.
    ///
    /// New geometry needs `Input::SetStage`. A new tick rate, and entities that were added to or removed from the level,
    /// need a new world.
    pub(super) fn apply_reload(&mut self, assets: Assets, lent: GameData) {
        let fresh = Arc::new(check(&assets, &self.registry, self.view.names.clone()));
        let Some(level) = assets.level(&self.level) else { return };
        let (after, before) = (by_name(Some(level)), by_name(self.assets.level(&self.level)));
        let logic_of = |data: &EntityData| {
            let running =
                data.controller.as_ref().and_then(|controller| controller.brain.logic(&self.logic.library)).cloned();
            let logic_in =
                |assets: &Assets, placed| data.definition(assets, placed).map(|entity| entity.logic().cloned());
            // Logic that was swapped in at run time stays, unless the entity's definition now names other logic.
            logic_in(&assets, &after)
                .filter(|new| logic_in(&self.assets, &before).as_ref() != Some(new))
                .unwrap_or(running)
        };
        let wanted: Vec<_> = self.store.iter().map(logic_of).collect();
        let mut needed = assets.needs_of(&self.level, &fresh.library).files;
        needed.extend(self.store.iter().filter_map(|data| data.spawned_as.as_ref()?.prefab.clone()));
        needed.extend(assets.paths().filter(|path| path.is_project_wide()).cloned());
        if fresh.has_errors(&self.level)
            || needed.iter().any(|file| fresh.blocks_reload(&assets, file))
            || wanted.iter().flatten().any(|logic| fresh.library.runnable(logic).is_none())
        {
            return;
        }

        if self.assets.level(&self.level).is_some_and(|before| before.detail != level.detail) {
            self.think_settings.detail = level.detail;
        }
        let have_rings_changed = assets.settings().rings != self.assets.settings().rings;
        self.nav_overrides.apply_edit(self.assets.level(&self.level).unwrap_or(level), level);
        if assets.settings().path_budget != self.assets.settings().path_budget {
            self.crowd.path_budget = assets.settings().path_budget as usize;
        }
        let old = std::mem::replace(&mut self.logic, fresh.clone());
        self.assets = assets.clone();
        Arc::make_mut(&mut self.view).names = fresh.library.names.clone();
        self.publish_logic();
        if have_rings_changed {
            Arc::make_mut(&mut self.view).claim_table.rings.clear();
        }
        self.revoke(|claim| have_rings_changed && matches!(claim, Claim::Ring(_)));
        let defaults = DefaultsChange::between(&old.library.defaults, &fresh.library.defaults);
        for (id, logic) in self.store.ids().into_iter().zip(wanted) {
            let Some(mut data) = self.store.take(id) else { continue };
            let reload_subtree = |cx: &mut Context<Sim>| {
                if let Some(dynamic_subtree) =
                    cx.agent.body.tactics.as_mut().and_then(|tactics| tactics.dynamic_subtree.take())
                {
                    cx.agent.body.tactics().dynamic_subtree = dynamic_subtree.reload(&fresh.library, cx);
                }
            };
            data.run_brain(&self.view, lent, |brain, agent| {
                defaults.apply(&mut brain.blackboard);
                brain.reload::<Sim>((&old.library, &fresh.library), logic.as_ref(), agent, self.clock, reload_subtree);
            });
            let is_unedited =
                |query: &AssetPath| old.queries.get(query).map(|program| &program.definition) == assets.query(query);
            if let Some(tactics) = &mut data.body.tactics {
                tactics.searches.retain(|search| is_unedited(&search.report.query));
            }
            self.reapply_definition(&mut data, &after);
            self.store.put(data);
        }
        // Tags, teams and squads may all have changed.
        Arc::make_mut(&mut self.view).clear_entities();
        self.update_view_of_changes();
    }

    /// Gives an entity the parts that its definition now has.
    pub(crate) fn reapply_definition(&mut self, data: &mut EntityData, placed: &BTreeMap<&str, &Entity>) {
        let open: Vec<Scope> =
            data.trees(self.library()).flat_map(|(_, tree, state)| tree.open_scopes(state)).collect();
        data.body.claims.leave(|scope| scope != Scope::default() && !open.contains(&scope));
        let Some(entity) = &data.definition(&self.assets, placed).map(Cow::into_owned) else { return };
        self.apply_definition(data, entity);
        // The edit may have been meant to fix a warning, so it is raised again if it still applies.
        if !data.body.cold.warnings.is_empty() {
            data.body.cold.warnings.clear();
        }
        if data.controller.is_none() {
            data.controller = self.new_brain_component(&data.body, entity);
        }
    }

    /// Puts the compiled logic into the view, where agents can access it.
    pub(super) fn publish_logic(&mut self) {
        let view = Arc::make_mut(&mut self.view);
        view.library = self.logic.library.clone();
        view.queries = self.logic.queries.clone();
        view.project_names = self.logic.names.clone();
        if let Some(level) = self.assets.level(&self.level) {
            view.routes =
                Arc::new(level.routes.iter().map(|it| (it.name.as_str().into(), it.waypoints.clone())).collect());
            view.shadows = Default::default();
            for shadow in &level.shadows {
                view.shadows.set(&shadow.name, Some((shadow.volume, shadow.clone())));
            }
        }
        self.declare_squads();

        let mut placed = ByName::default();
        let entities = self.assets.level(&self.level).map_or(&[][..], |level| &level.entities);
        for (index, entity) in entities.iter().enumerate().rev() {
            placed.insert(entity.name.as_str(), index);
        }
        self.placed = Arc::new(placed);
    }
}

pub(crate) fn by_name(level: Option<&Level>) -> BTreeMap<&str, &Entity> {
    level.into_iter().flat_map(|level| &level.entities).map(|entity| (entity.name.as_str(), entity)).collect()
}

impl EntityData {
    /// The definition that the entity was spawned from, or else the level's entity with its name. Prefabs are resolved.
    pub(crate) fn definition<'a>(
        &'a self,
        assets: &Assets,
        placed: &BTreeMap<&str, &'a Entity>,
    ) -> Option<Cow<'a, Entity>> {
        self.spawned_as
            .as_deref()
            .or_else(|| placed.get(&*self.body.name).copied())
            .map(|entity| assets.resolve_entity(entity))
    }
}
