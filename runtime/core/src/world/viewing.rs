//! Keeps the view up to date. Between steps it shows the world as it is, so an input costs only what it changes.

use std::sync::Arc;

use super::World;
use super::doors::stale_keys;

impl World {
    /// Updates the view of the level, and of the entities that have changed outside the parallel phases.
    pub(super) fn update_view(&mut self) {
        self.follow_edited_doors();
        if std::mem::take(&mut self.nav_overrides.needs_cover) {
            self.generate_cover();
        }
        self.nav_overrides.apply_to(&mut Arc::make_mut(&mut self.view).stage);
        self.update_view_of_changes();
    }

    pub(crate) fn update_view_of_changes(&mut self) {
        let view = Arc::make_mut(&mut self.view);
        if !self.departed.is_empty() {
            // The view lists each spawner's living spawns.
            for &spawner in &view.directory.spawners {
                self.store.get_quietly(spawner);
            }
        }
        let mut has_changed = false;
        let mut rings = Vec::new();
        self.store.take_changes_for_view(|data| {
            view.publish(&data.body, data.blackboard());
            rings.extend(stale_keys(&data.body, view, &mut self.nav_overrides.doors));
            has_changed = true;
        });
        if has_changed {
            view.directory.forget_positions();
        }
        self.hand_out_keys(rings);
        self.unseen_spawns = Vec::new();
    }

    /// Shows what the parallel phases of this tick have done.
    pub(super) fn update_view_of_motion(&mut self) {
        let store = &self.store;
        Arc::make_mut(&mut self.view).copy_motion(|slot| store.motion_in_slot(slot));
        self.update_view_of_keys();
    }

    pub(super) fn update_view_of_keys(&mut self) {
        let store = &self.store;
        Arc::make_mut(&mut self.view).copy_keys(|slot| store.in_slot(slot as u32)?.blackboard());
    }
}
