//! Adds and removes geometry by name.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;
use prowl_nav::{BakeError, Geometry, MeshError, TilePosition, Transform, TriangleMesh};

use super::edits::Edit;
use super::profile_tiles::{MAX_EDITED, ProfileTiles};
use super::queue::Urgency;
use crate::sim::{AddedGeometry, TileMaker, Warning, WarningCode};
use crate::world::World;

/// The name of the geometry that `Input::Bake` sets.
pub(super) const BAKE_NAME: &str = "the script's triangles";

pub(super) fn geometry_of_triangles(vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<AddedGeometry, MeshError> {
    let mut geometry = Geometry::default();
    geometry.add_mesh(BAKE_NAME, &TriangleMesh::new(vertices, triangles)?, &Transform::default());
    Ok(AddedGeometry::new(geometry))
}

pub(super) fn too_many_tiles(name: &str) -> BakeError {
    BakeError::TooLarge(format!(
        "The geometry `{name}` covers more than {MAX_EDITED} tiles, which is the limit for a change at run time."
    ))
}

pub(super) fn bake_failed(error: impl std::fmt::Display) -> Warning {
    Warning::new(WarningCode::BakeFailed, format!("The bake failed. {error}"))
}

/// What an edit does to one profile.
struct Effect {
    maker: TileMaker,
    /// The tiles that the pieces with its name touch, before the edit and after it.
    changed: BTreeSet<TilePosition>,
    /// The tiles that the edit, and the one that it replaces, keep from being the level's own.
    touched: BTreeSet<TilePosition>,
    touched_before: BTreeSet<TilePosition>,
}

impl Effect {
    fn of(name: &str, tiles: &ProfileTiles, before: &Geometry, after: &Geometry) -> Result<Self, BakeError> {
        let within_limit = |touched: Option<_>| touched.ok_or_else(|| too_many_tiles(name));
        let mut changed: BTreeSet<_> = within_limit(tiles.touched_by(before, name))?;
        changed.append(&mut within_limit(tiles.touched_by(after, name))?);
        Ok(Self {
            maker: tiles.level_maker.edited(after)?,
            changed,
            touched: within_limit(tiles.touched_by_edit(after, name))?,
            touched_before: within_limit(tiles.touched_by_edit(before, name))?,
        })
    }
}

impl World {
    pub(in crate::world) fn set_geometry(
        &mut self,
        name: String,
        geometry: Option<AddedGeometry>,
    ) -> Result<(), Warning> {
        if geometry.is_none() && !self.stage().geometry().contains(&name) {
            return Err(
                Warning::new(WarningCode::UnknownGeometry, format!("There is no geometry `{name}`.")).about(name)
            );
        }
        self.edit_geometry(name, geometry, Urgency::Edit).map_err(bake_failed)
    }

    pub(in crate::world) fn bake_with(&mut self, vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<(), Warning> {
        let geometry = geometry_of_triangles(vertices, triangles).map_err(bake_failed)?;
        self.edit_geometry(BAKE_NAME.to_owned(), Some(geometry), Urgency::NextTick).map_err(bake_failed)
    }

    /// After an error, nothing has changed.
    fn edit_geometry(&mut self, name: String, added: Option<AddedGeometry>, urgency: Urgency) -> Result<(), BakeError> {
        let replaced = self.tiles.edits.present.get(&name).cloned();
        if replaced.as_ref().is_some_and(|replaced| replaced.geometry == added) {
            return Ok(());
        }
        let edit = Edit { name, geometry: added, version: self.tiles.edits.version + 1 };
        let before = self.stage().geometry().clone();
        let mut after = Geometry::clone(&before);
        edit.apply_to(&mut after);

        let mut first_edit = None;
        if self.tiles.profiles.is_empty() {
            let stage = self.editable_stage()?;
            first_edit = Some((self.profiles_on(&stage)?, stage));
        }
        let profiles = first_edit.as_ref().map_or(&self.tiles.profiles, |(profiles, _)| profiles);
        let effects = profiles.iter().map(|tiles| Effect::of(&edit.name, tiles, &before, &after));
        let effects: Vec<Effect> = effects.collect::<Result<_, _>>()?;
        if let Some((profiles, stage)) = first_edit {
            self.start_from(stage, false);
            self.tiles.profiles = profiles;
        }

        self.tiles.edits.push(edit.clone(), self.nav_overrides.original.geometry());
        let stays = self.tiles.edits.present.contains_key(&edit.name);
        for (tiles, effect) in self.tiles.profiles.iter_mut().zip(effects) {
            let versions = Vec::from_iter(effect.changed.iter().map(|&position| tiles.version_of(position)));
            if let Some(replaced) = &replaced {
                tiles.uncount_edit(replaced, &effect.touched_before);
            }
            if stays {
                tiles.count_edit(&edit, &effect.touched);
            }
            tiles.edited_maker = Arc::new(effect.maker);
            tiles.version = edit.version;
            for (position, version) in effect.changed.into_iter().zip(versions) {
                tiles.refresh(position, version, urgency, self.clock.tick);
            }
        }
        Arc::make_mut(&mut self.view).stage.set_geometry(Arc::new(after));
        Ok(())
    }
}
