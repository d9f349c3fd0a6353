//! The obstacles, areas, links and doors that make a world's navmeshes differ from the level's.

use std::sync::Arc;

use prowl_nav::{DoorTable, Volume};

use super::World;
use super::mesh_edits::MeshEdits;
use crate::project::{AreaVolume, Level, Obstacle};
use crate::sim::Stage;

#[derive(Clone)]
pub struct NavOverrides {
    /// What the world's navmeshes start from. It is `original`, unless that had to be baked again to take new tiles.
    pub baked: Stage,
    /// The stage as the world was given it.
    pub original: Stage,
    pub edits: MeshEdits,
    /// The generated cover points are out of date.
    pub needs_cover: bool,
    /// The stage that agents walk on must start again from `baked`.
    is_stage_replaced: bool,
    pub(super) doors: DoorTable,
    /// The view's doors are not those of the level any more.
    pub(super) are_doors_edited: bool,
}

impl NavOverrides {
    pub fn new(baked: Stage, level: &Level) -> Self {
        let mut nav_overrides = Self {
            original: baked.clone(),
            baked,
            edits: MeshEdits::default(),
            needs_cover: true,
            is_stage_replaced: true,
            doors: DoorTable::default(),
            are_doors_edited: false,
        };
        nav_overrides.apply_edit(&Level::default(), level);
        nav_overrides
    }

    pub fn replace_stage(&mut self, baked: Stage) {
        self.baked = baked;
        self.is_stage_replaced = true;
        self.needs_cover = true;
    }

    /// The names of the links that the world has now. A name can repeat.
    pub(crate) fn link_names(&self) -> impl Iterator<Item = &str> {
        let edited = self.edits.links();
        let added = edited.values().flatten().map(|link| link.name.as_str());
        added.chain(self.baked.link_names().filter(|&name| !edited.contains_key(name)))
    }

    pub(crate) fn has_link(&self, name: &str) -> bool {
        match self.edits.links().get(name) {
            Some(edit) => edit.is_some(),
            None => self.baked.has_link(name),
        }
    }

    /// Applies the edits to a level's obstacles. The other obstacles stay as the game has set them.
    pub fn apply_edit(&mut self, before: &Level, after: &Level) {
        self.needs_cover |= before.cover != after.cover;
        self.apply_obstacle_edit(&before.obstacles, &after.obstacles);
        self.are_doors_edited |= before.doors != after.doors;
    }

    fn apply_obstacle_edit(&mut self, before: &[Obstacle], after: &[Obstacle]) {
        for gone in before.iter().filter(|obstacle| !after.contains(obstacle)) {
            self.edits.set_obstacle(&gone.name, None);
        }
        for new in after.iter().filter(|obstacle| !before.contains(obstacle)) {
            self.edits.set_obstacle(&new.name, Some((new.volume, new.enabled)));
            self.edits.set_obstacle_layers(&new.name, new.sight_layers.clone());
        }
    }

    /// Updates the stage that agents walk on. Any number of changes cost one update.
    pub fn apply_to(&mut self, stage: &mut Stage) {
        if std::mem::take(&mut self.is_stage_replaced) {
            *stage = self.baked.clone();
            stage.obstacles = Default::default();
            self.edits.mark_all_changed();
        }
        if self.edits.has_changes() {
            self.edits.apply_to_blockers(&mut stage.obstacles);
            self.edits.apply_to(stage.meshes.iter_mut().map(|(_, mesh)| Arc::make_mut(mesh)));
        }
        self.apply_doors_to(stage);
    }

    pub(super) fn apply_doors_to(&self, stage: &mut Stage) {
        for (_, mesh) in stage.meshes.iter_mut().filter(|(_, mesh)| !mesh.has_doors(&self.doors)) {
            Arc::make_mut(mesh).set_doors(&self.doors);
        }
    }
}

impl World {
    /// Applies the changes from a saved game's level, which had these obstacles, to the present level.
    pub(crate) fn follow_patched_obstacles(&mut self, obstacles: Vec<Obstacle>) {
        let Some(level) = self.assets.level(&self.level) else { return };
        if level.obstacles != obstacles {
            self.nav_overrides.apply_obstacle_edit(&obstacles, &level.obstacles);
            self.nav_overrides.apply_to(&mut Arc::make_mut(&mut self.view).stage);
        }
    }

    /// The name and the volume of each obstacle, and whether it is enabled.
    pub fn obstacles(&self) -> impl Iterator<Item = (&str, Volume, bool)> {
        self.nav_overrides.edits.obstacles().iter().map(|(name, &(volume, enabled))| (name.as_str(), volume, enabled))
    }

    /// The areas that [`Input::SetArea`](crate::Input::SetArea) has added, with their names.
    pub fn added_areas(&self) -> impl Iterator<Item = (&str, &AreaVolume)> {
        self.nav_overrides.edits.areas().iter().map(|(name, area)| (name.as_str(), area))
    }
}
