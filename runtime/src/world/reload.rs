//! Takes edited assets into a running world.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::World;
use crate::logic::{AssetKind, Severity};
use crate::project::{Assets, Entity, check};
use crate::sim::Sim;

impl World {
    /// Entities are matched to the level's by name, and take their new parts and settings but stay where they are.
    /// Geometry comes with a new stage.
    /// The tick rate, and entities added to or removed from the level wait for a new world.
    pub(super) fn reload(&mut self, assets: Assets) {
        let fresh = Arc::new(check(&assets, &self.registry, self.view.names.clone()));
        let Some(level) = assets.level(&self.level) else { return };
        let definitions: BTreeMap<&str, &Entity> =
            level.entities.iter().map(|entity| (entity.name.as_str(), entity)).collect();
        let entities_before = self.assets.level(&self.level).into_iter().flat_map(|level| &level.entities);
        let logic_before: BTreeMap<&str, _> =
            entities_before.map(|entity| (entity.name.as_str(), entity.logic())).collect();
        let logic_of = |resident: &super::entities::Resident| {
            let running = resident.mind.as_ref().and_then(|mind| mind.brain.logic(&self.logic.library)).cloned();
            // Logic that was swapped in at run time stays, unless the level now says something new.
            let edited = definitions
                .get(&*resident.body.name)
                .filter(|entity| logic_before.get(entity.name.as_str()) != Some(&entity.logic()));
            edited.map_or(running, |entity| entity.logic().cloned())
        };
        let wanted: Vec<_> = self.slots.iter().map(|slot| slot.resident.as_ref().and_then(logic_of)).collect();
        let mut errors = fresh.findings.iter().filter(|finding| finding.severity == Severity::Error);
        if errors.any(|error| {
            error.file == self.level || matches!(error.file.kind(), Some(AssetKind::Settings | AssetKind::Kinds))
        }) || level
            .entities
            .iter()
            .filter_map(|entity| entity.script.as_ref())
            .any(|used| !fresh.scripts.contains_key(&used.file))
            || wanted.iter().flatten().any(|logic| fresh.library.runnable(logic).is_none())
        {
            return;
        }

        self.terrain.follow_edit(self.assets.level(&self.level).unwrap_or(level), level);
        if assets.settings().path_budget != self.assets.settings().path_budget {
            self.crowd.path_budget = assets.settings().path_budget as usize;
        }
        let old = std::mem::replace(&mut self.logic, fresh.clone());
        (self.assets, Arc::make_mut(&mut self.view).names) = (assets.clone(), fresh.library.names.clone());
        let compiler = self.compiler();
        for (index, logic) in wanted.into_iter().enumerate() {
            let Some(mut resident) = self.slots[index].resident.take() else { continue };
            resident.with_brain(&self.view, |brain, agent| {
                brain.reload::<Sim>((&old.library, &fresh.library), logic.as_ref(), agent, self.clock);
            });
            if let Some(entity) = definitions.get(&*resident.body.name) {
                self.equip(&mut resident, entity);
                // A fault that was meant to be mended is worth hearing of again.
                resident.body.warnings.clear();
                match &mut resident.mind {
                    Some(mind) => mind.interval = self.think_interval(entity),
                    None => resident.mind = self.new_mind(&resident.body, entity, &compiler),
                }
            }
            self.slots[index].resident = Some(resident);
        }
    }
}
