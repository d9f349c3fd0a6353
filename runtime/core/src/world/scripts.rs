//! The scripts' phase of a tick.

use std::sync::Arc;

use super::World;
use crate::logic::Scope;
use crate::sim::{Agent, Details, DetailsNeeded, Field, GameData, ScriptContext, Scripted};

impl World {
    /// Calls each script's callbacks and then its `on_update`, one entity after another in the order of their ids. One
    /// entity's inputs are applied before the next entity's callbacks run.
    pub(super) fn run_scripts(&mut self, lent: GameData) {
        if self.logic.scripts.is_empty() {
            return;
        }
        let scripted = Vec::from_iter(self.rosters.with_scripts.iter().copied());
        if !self.departed.is_empty() {
            // A script hears in this tick that its target has left.
            for &id in &scripted {
                self.store.get_quietly(id);
            }
            self.collect_outboxes();
        }
        self.update_view();
        self.copy_details();
        let dt = 1.0 / f64::from(self.clock.rate);
        for id in scripted {
            let has_work = |scripted: &Scripted| !scripted.inbox.is_empty() || scripted.has("on_update");
            if !self.store.get(id).and_then(|data| data.body.script.as_deref()).is_some_and(has_work) {
                continue;
            }
            let Some(data) = self.store.get_mut(id) else { continue };
            let Some(controller) = &mut data.controller else { continue };
            let last_task = controller.brain.tick_state().last_task;
            let (blackboard, random) = controller.brain.parts_for_script();
            let mut context = ScriptContext {
                agent: &mut Agent { body: &mut data.body, view: &self.view, lent },
                blackboard,
                random,
                clock: self.clock,
                dt: dt as f32,
                scope: Scope::default(),
                last_task,
            };
            context.run_callbacks();
            context.call("on_update", &[Field::Number(dt)]);
            self.apply_commands_of(id, lent);
        }
        self.collect_outboxes();
    }

    /// Copies what scripts can ask about other entities into the view.
    fn copy_details(&mut self) {
        let details_needed = self.logic.scripts.values().map(|script| script.details_needed()).max();
        let view = Arc::make_mut(&mut self.view);
        view.directory.details.clear();
        let Some(details_needed) = details_needed.filter(|&details_needed| details_needed > DetailsNeeded::Snapshots)
        else {
            return;
        };
        view.directory.details.resize(self.store.slot_count(), None);
        for id in self.store.ids() {
            // This also makes the entity forget those that have left.
            let Some(data) = self.store.get_quietly(id) else { continue };
            if details_needed == DetailsNeeded::PathLengths {
                data.body.measure_paths_on(&view.stage);
            }
            view.directory.details[id.index as usize] = Some(Details::of(&data.body, view, details_needed));
        }
    }
}
