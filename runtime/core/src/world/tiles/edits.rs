//! The geometry that has been added and removed while the world runs.
//!
//! Each change makes a new version of the geometry. Tiles are baked again one by one, so for a while they are of
//! different versions. A change is remembered until no tile needs it, so that a saved game can bake the same tiles.

use std::collections::{BTreeMap, BTreeSet};

use prowl_nav::Geometry;

use crate::sim::AddedGeometry;

/// Counts the changes to a world's geometry.
pub(super) type Version = u64;

/// The level's own geometry. A tile that no change touches has this version.
pub(super) const LEVEL: Version = 0;

/// Removes the pieces with a name, and adds others under that name.
#[derive(Clone)]
pub(super) struct Edit {
    pub name: String,
    pub geometry: Option<AddedGeometry>,
    /// The version that it made.
    pub version: Version,
}

#[derive(Clone, Default)]
pub(super) struct Edits {
    pub version: Version,
    /// The edits that make the present version, by name.
    pub present: BTreeMap<String, Edit>,
    /// Each with the version that replaced it.
    pub replaced: Vec<(Edit, Version)>,
}

impl Edit {
    pub fn hash(&self) -> u64 {
        prowl_base::hash::of(&(&self.name, self.geometry.as_ref().map(AddedGeometry::hash), self.version))
    }

    pub fn apply_to(&self, geometry: &mut Geometry) {
        geometry.remove(&self.name);
        if let Some(added) = &self.geometry {
            geometry.add_pieces(&self.name, added.geometry());
        }
    }
}

impl Edits {
    /// The edit must have the next version. Removing what the level does not have leaves no edit behind.
    pub fn push(&mut self, edit: Edit, level: &Geometry) {
        self.version = edit.version;
        if let Some(before) = self.present.remove(&edit.name) {
            self.replaced.push((before, edit.version));
        }
        if edit.geometry.is_some() || level.contains(&edit.name) {
            self.present.insert(edit.name.clone(), edit);
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Edit> {
        self.present.values().chain(self.replaced.iter().map(|(edit, _)| edit))
    }

    /// Forgets the replaced edits that none of these versions has.
    pub fn keep_only_for(&mut self, versions: &BTreeSet<Version>) {
        self.replaced.retain(|(edit, replaced_by)| versions.range(edit.version..*replaced_by).next().is_some());
    }

    /// The geometry of each of these versions. They share their pieces.
    pub fn geometries(&self, versions: &BTreeSet<Version>, level: &Geometry) -> BTreeMap<Version, Geometry> {
        let removals = self.replaced.iter().map(|(edit, replaced_by)| Edit {
            name: edit.name.clone(),
            geometry: None,
            version: *replaced_by,
        });
        // The sort is stable, so an edit comes after the removal of the one that it replaced.
        let mut steps = Vec::from_iter(removals.chain(self.all().cloned()));
        steps.sort_by_key(|edit| edit.version);
        let mut steps = steps.into_iter().peekable();
        let mut geometry = level.clone();
        let mut geometries = BTreeMap::new();
        for &version in versions {
            while let Some(edit) = steps.next_if(|edit| edit.version <= version) {
                edit.apply_to(&mut geometry);
            }
            geometries.insert(version, geometry.clone());
        }
        geometries
    }
}
