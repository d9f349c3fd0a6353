//! The area volumes of a level, indexed by position.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec2;

use super::spatial_index::{self, Placed, SpatialIndex};
use super::{Bounds, Volume};

/// A volume that gives an area type to the floor inside it.
pub(crate) struct PlacedArea {
    /// Volumes that were added later have higher ids.
    id: u64,
    pub name: String,
    pub volume: Volume,
    /// Counter-clockwise in (x, z).
    pub footprint: Vec<DVec2>,
    /// The box around the volume's base.
    pub base: Bounds,
}

impl Placed for PlacedArea {
    fn id(&self) -> u64 {
        self.id
    }

    fn extent(&self) -> Bounds {
        self.base.padded()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Areas {
    count: u64,
    by_position: SpatialIndex<PlacedArea>,
    pub names: Arc<BTreeSet<String>>,
    /// The area type of the first volume that is not valid.
    pub first_invalid: Option<Arc<str>>,
}

impl Areas {
    pub(super) fn add(&mut self, name: &str, volume: Volume) {
        if !self.names.contains(name) {
            Arc::make_mut(&mut self.names).insert(name.to_owned());
        }
        if !volume.is_valid() && self.first_invalid.is_none() {
            self.first_invalid = Some(name.into());
        }
        let base = Bounds::around(volume.base()).unwrap_or(Bounds::EVERYWHERE);
        let area = PlacedArea { id: self.count, name: name.to_owned(), volume, footprint: volume.footprint(0.0), base };
        self.count += 1;
        self.by_position.insert(spatial_index::key_of(&area), Arc::new(area));
    }

    /// The volumes whose bases may touch a box, in the order in which they were added.
    pub fn near(&self, bounds: &Bounds) -> Vec<&PlacedArea> {
        self.by_position.touching(bounds)
    }

    /// All volumes, in the order in which they were added.
    pub fn all(&self) -> Vec<&PlacedArea> {
        let mut all: Vec<&PlacedArea> = self.by_position.values().map(|area| &**area).collect();
        all.sort_unstable_by_key(|area| area.id);
        all
    }
}

impl PartialEq for Areas {
    fn eq(&self, other: &Self) -> bool {
        self.count == other.count
            && self
                .all()
                .iter()
                .zip(other.all())
                .all(|(own, other)| own.name == other.name && own.volume == other.volume)
    }
}
