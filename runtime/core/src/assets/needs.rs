//! The files that a level depends on.

use std::collections::BTreeSet;

use super::{Assets, Entity};
use crate::brains::Library;
use crate::logic::{AssetKind, AssetPath, Host};
use crate::places::Waypoint;

#[derive(Default)]
pub(crate) struct Needs {
    pub files: BTreeSet<AssetPath>,
    /// The prefabs that its spawners and nodes can spawn.
    pub spawned: BTreeSet<AssetPath>,
}

impl Assets {
    pub(crate) fn needs_of<H: Host>(&self, level: &AssetPath, library: &Library<H>) -> Needs {
        let mut needs = Needs::default();
        let mut pending = Vec::new();
        for entity in self.level(level).into_iter().flat_map(|level| &level.entities) {
            self.add_needs(entity, library, &mut needs.files, &mut pending);
        }
        for route in self.level(level).into_iter().flat_map(|level| &level.routes) {
            for tree in trees_of(&route.waypoints) {
                add_logic(tree, library, &mut needs.files, &mut pending);
            }
        }
        while let Some(prefab) = pending.pop() {
            if needs.spawned.insert(prefab.clone()) {
                self.add_needs(
                    &Entity { prefab: Some(prefab), ..Entity::default() },
                    library,
                    &mut needs.files,
                    &mut pending,
                );
            }
        }
        needs
    }

    fn add_needs<H: Host>(
        &self,
        entity: &Entity,
        library: &Library<H>,
        files: &mut BTreeSet<AssetPath>,
        spawned: &mut Vec<AssetPath>,
    ) {
        let chain = entity.prefab.iter().flat_map(|prefab| self.inheritance_chain(prefab));
        files.extend(chain.filter_map(|(_, prefab)| prefab.extends.clone()).chain(entity.prefab.clone()));
        let entity = self.resolve_entity(entity);
        files.extend(entity.script.iter().map(|script| script.file.clone()));
        spawned.extend(entity.spawner.iter().filter_map(|spawner| spawner.prefab.clone()));
        for logic in entity.logic().into_iter().chain(entity.slot_trees()).chain(trees_of(&entity.route)) {
            add_logic(logic, library, files, spawned);
        }
    }
}

fn trees_of(waypoints: &[Waypoint]) -> impl Iterator<Item = &AssetPath> {
    waypoints.iter().filter_map(|waypoint| waypoint.tree.as_ref())
}

fn add_logic<H: Host>(
    logic: &AssetPath,
    library: &Library<H>,
    files: &mut BTreeSet<AssetPath>,
    spawned: &mut Vec<AssetPath>,
) {
    if !files.contains(logic) {
        let under = library.files_under(logic);
        spawned.extend(under.iter().filter(|file| file.kind() == Some(AssetKind::Prefab)).map(|&file| file.clone()));
        files.extend(under.into_iter().cloned());
    }
}
