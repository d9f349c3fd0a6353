//! The level's entities with what they inherit, and prefabs made from them.

use std::borrow::Cow;

use prowl_core::logic::{AssetKind, AssetPath};
use prowl_core::project::{Asset, Controller, Entity, Prefab, ScriptUse};

use super::{Selection, Session};
use crate::text::unused_name;

impl Session {
    /// The entities that the level starts with, each with all that its prefab and its archetype give it.
    pub fn resolved_entities(&self) -> impl Iterator<Item = Cow<'_, Entity>> {
        self.entities().iter().map(|entity| self.docs.assets().equipped(entity))
    }

    /// The entity whose logic is most worth showing, with that logic: the first that is not the player, if any is not.
    pub fn first_agent_with_brain(&self) -> Option<(usize, AssetPath)> {
        let with_brains = self
            .resolved_entities()
            .enumerate()
            .filter_map(|(index, it)| Some((it.player, index, it.logic()?.clone())));
        with_brains.min().map(|(_, index, logic)| (index, logic))
    }

    /// Makes the agent with this name the one that panels show live, whether the level has it or it was spawned.
    pub fn watch(&mut self, name: &str) {
        let placed = self.entities().iter().position(|entity| entity.name == name);
        self.select(placed.map_or(Selection::Nothing, Selection::Entity));
        self.agent = Some(name.to_owned());
    }

    /// Whether an asset can be given to an entity, as its brain or its script.
    pub fn can_assign(asset: &AssetPath) -> bool {
        asset.kind().is_some_and(|kind| kind == AssetKind::Script || AssetKind::RUNNABLE.contains(&kind))
    }

    /// Makes such an asset the brain or the script of the entity at this place.
    pub fn assign(&mut self, index: usize, asset: &AssetPath) -> Option<()> {
        let (own, assets) = (self.entities().get(index)?, self.docs.assets());
        let (mut whole, is_script) = (assets.resolve_entity(own).into_owned(), asset.kind() == Some(AssetKind::Script));
        if is_script {
            whole.script = Some(ScriptUse { file: asset.clone(), ..ScriptUse::default() });
        } else {
            whole.brain.get_or_insert_with(Controller::default).logic = Some(asset.clone());
        }
        let base = own.prefab.as_ref().and_then(|prefab| assets.resolve_prefab(prefab));
        let entity = base.map_or(whole.clone(), |base| whole.less(&base));
        let part = if is_script { "script" } else { "brain" };
        self.tell(format!("The {part} of {} is now {}.", entity.name, asset.name()));
        self.edit_level(&format!("Assign {part}"), |level| level.entities[index] = entity);
        self.select(Selection::Entity(index));
        Some(())
    }

    /// Moves an entity's parts to a new prefab, of which it is then an instance. Gives the prefab's path.
    pub fn make_prefab(&mut self, index: usize) -> Option<AssetPath> {
        let entity = self.entities().get(index)?.clone();
        let wanted = entity.name.to_lowercase();
        let base =
            if self.docs.path_for(&format!("{wanted} 0"), AssetKind::Prefab).is_ok() { &wanted } else { "prefab" };
        let name = unused_name(base, |name| self.docs.path_for(name, AssetKind::Prefab).is_err());
        let path = self.docs.path_for(&name, AssetKind::Prefab).ok()?;

        let Entity { position, yaw, quiet, .. } = entity;
        let instance = Entity { name: entity.name.clone(), yaw, quiet, ..Entity::of_prefab(path.as_str(), position) };
        let extends = entity.prefab.clone();
        let parts = Entity { prefab: None, position: glam::Vec3::ZERO, yaw: 0.0, quiet: false, ..entity };
        self.docs.set("Save as prefab", &path, Asset::Prefab(Box::new(Prefab { extends, parts, ..Prefab::default() })));
        self.edit_level("Save as prefab", |level| level.entities[index] = instance);
        Some(path)
    }
}
