//! Giving an entity a brain or a script, and making a prefab from it.

use prowl_core::logic::{AssetKind, AssetPath};
use prowl_core::project::{Asset, Controller, Entity, Prefab, ScriptUse};

use crate::session::{Selection, Session};
use crate::text::unused_name;

/// Whether an asset can be given to an entity, as its brain or its script.
pub fn can_assign(asset: &AssetPath) -> bool {
    asset.kind().is_some_and(|kind| kind == AssetKind::Script || AssetKind::RUNNABLE.contains(&kind))
}

/// Makes an asset the brain or the script of the entity at this index. Returns `None` if there is no such entity.
pub fn assign_to_entity(session: &mut Session, index: usize, asset: &AssetPath) -> Option<()> {
    let own = session.entities().get(index)?;
    let assets = session.docs.assets();
    let mut whole = assets.resolve_entity(own).into_owned();
    let is_script = asset.kind() == Some(AssetKind::Script);
    if is_script {
        whole.script = Some(ScriptUse { file: asset.clone(), ..ScriptUse::default() });
    } else {
        whole.brain.get_or_insert_with(Controller::default).logic = Some(asset.clone());
    }
    let base = own.prefab.as_ref().and_then(|prefab| assets.resolve_prefab(prefab));
    let entity = base.map_or(whole.clone(), |base| whole.without_inherited(&base));
    let part = if is_script { "script" } else { "brain" };
    session.tell(format!("The {part} of {} is now {}.", entity.name, asset.name()));
    session.edit_level(&format!("Assign {part}"), |level| level.entities[index] = entity);
    session.select(Selection::Entity(index));
    Some(())
}

/// Moves an entity's parts to a new prefab, and makes the entity an instance of it. Returns the prefab's path.
pub fn make_prefab(session: &mut Session, index: usize) -> Option<AssetPath> {
    let entity = session.entities().get(index)?.clone();
    let wanted = entity.name.to_lowercase();
    let base =
        if session.docs.path_for(&format!("{wanted} 0"), AssetKind::Prefab).is_ok() { &wanted } else { "prefab" };
    let name = unused_name(base, |name| session.docs.path_for(name, AssetKind::Prefab).is_err());
    let path = session.docs.path_for(&name, AssetKind::Prefab).ok()?;

    let Entity { position, yaw, quiet, .. } = entity;
    let instance = Entity { name: entity.name.clone(), yaw, quiet, ..Entity::of_prefab(path.as_str(), position) };
    let extends = entity.prefab.clone();
    let parts = Entity { prefab: None, position: glam::Vec3::ZERO, yaw: 0.0, quiet: false, ..entity };
    session.docs.set("Save as prefab", &path, Asset::Prefab(Box::new(Prefab { extends, parts, ..Prefab::default() })));
    session.edit_level("Save as prefab", |level| level.entities[index] = instance);
    Some(path)
}
