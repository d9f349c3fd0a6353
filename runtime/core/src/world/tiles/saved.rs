//! The saved form of a world's tiles and of its added geometry. It names both, and holds neither.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::edits::{Edit, Edits, LEVEL, Version};
use super::geometry::{BAKE_NAME, geometry_of_triangles};
use super::queue::Request;
use super::sources::Sources;
use super::window::{MAX_LOADED, Window};
use crate::sim::{AddedGeometry, SavedCoverNumbers};
use crate::world::World;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SavedTiles {
    sources: Sources,
    geometry_version: Version,
    edits: Vec<SavedEdit>,
    pub(super) profiles: Vec<SavedProfile>,
    pub(super) cover: SavedCoverNumbers,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedEdit {
    name: String,
    /// `None` if the edit only removes.
    hash: Option<u64>,
    is_saved: bool,
    version: Version,
    replaced_by: Option<Version>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct SavedProfile {
    pub profile: Option<String>,
    pub tile_width: f32,
    pub window: Option<Window>,
    /// In the order of the queue.
    pub requests: Vec<Request>,
}

/// Finds geometry by its name and its hash, or says why it cannot.
pub(crate) type FindGeometry<'a, E> = &'a mut dyn FnMut(&str, u64) -> Result<AddedGeometry, E>;

impl SavedEdit {
    fn of(edit: &Edit, replaced_by: Option<Version>) -> Self {
        let Edit { name, geometry, version } = edit;
        Self {
            name: name.clone(),
            hash: geometry.as_ref().map(AddedGeometry::hash),
            is_saved: geometry.as_ref().is_some_and(AddedGeometry::is_saved),
            version: *version,
            replaced_by,
        }
    }
}

impl SavedTiles {
    pub fn of(world: &World) -> Self {
        let Edits { version, present, replaced } = &world.tiles.edits;
        let replaced = replaced.iter().map(|(edit, replaced_by)| SavedEdit::of(edit, Some(*replaced_by)));
        let profiles = world.tiles.profiles.iter().map(|tiles| SavedProfile {
            profile: tiles.profile.clone(),
            tile_width: tiles.tile_width(),
            window: tiles.window.clone(),
            requests: tiles.queue.requests().copied().collect(),
        });
        Self {
            sources: world.tiles.sources.clone(),
            geometry_version: *version,
            edits: present.values().map(|edit| SavedEdit::of(edit, None)).chain(replaced).collect(),
            profiles: profiles.collect(),
            cover: world.view.claim_table.generated_cover.saved_numbers(),
        }
    }

    /// For a saved game from before geometry had names, which holds the triangles of its last `Input::Bake`. Returns
    /// their geometry, or `None` if they are not a mesh.
    pub fn set_baked_triangles(&mut self, vertices: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Option<AddedGeometry> {
        let geometry = geometry_of_triangles(vertices, triangles).ok()?;
        let edit = Edit { name: BAKE_NAME.to_owned(), geometry: Some(geometry.clone()), version: LEVEL + 1 };
        self.geometry_version = edit.version;
        self.edits = vec![SavedEdit::of(&edit, None)];
        Some(geometry)
    }

    pub fn is_valid(&self) -> bool {
        let is_known = |version: Version| version <= self.geometry_version;
        let is_valid_edit = |edit: &SavedEdit| {
            edit.version != LEVEL
                && is_known(edit.version)
                && edit.replaced_by.is_none_or(|later| later > edit.version && is_known(later))
        };
        let is_valid_profile = |profile: &SavedProfile| {
            profile.window.as_ref().is_none_or(|window| window.loaded.len() <= MAX_LOADED)
                && profile
                    .requests
                    .iter()
                    .all(|request| is_known(request.version) && request.present.is_none_or(is_known))
        };
        self.geometry_version < 1 << 53
            && self.edits.iter().all(is_valid_edit)
            && self.profiles.iter().all(is_valid_profile)
    }

    /// Gives a world these tiles. The inner error says why the geometry cannot be baked.
    pub fn load_into<E>(self, world: &mut World, find: FindGeometry<E>) -> Result<Result<(), String>, E> {
        let mut edits = Edits { version: self.geometry_version, ..Edits::default() };
        for saved in &self.edits {
            let geometry = saved.hash.map(|hash| find(&saved.name, hash)).transpose()?;
            let geometry = geometry.map(|geometry| geometry.with_saving(saved.is_saved));
            let edit = Edit { name: saved.name.clone(), geometry, version: saved.version };
            match saved.replaced_by {
                Some(version) => edits.replaced.push((edit, version)),
                None => _ = edits.present.insert(edit.name.clone(), edit),
            }
        }
        let result = world.load_tiles(&self, edits, &[], false);
        world.tiles.sources = self.sources;
        world.tiles.are_arrivals_sent = false;
        Ok(result.map_err(|error| error.to_string()))
    }
}
