//! The obstacles and areas that a navmesh was given at run time.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::carve::{Carver, Marking};
use super::cutter::Cutter;
use super::faces::Faces;
use super::source::TileSource;
use super::{NavMesh, Rectangle, TilePosition};
use crate::Volume;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ObstacleKey {
    Named(Arc<str>),
    /// One of [`NavMesh::carve`], by the hash of its volume.
    Unnamed(u64),
}

#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    pub volume: Volume,
    /// Obstacles are cut in this order, so that their names do not matter.
    pub(super) hash: u64,
    pub(super) cutter: Arc<Cutter>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct AreaVolume {
    pub area_type: String,
    pub volume: Volume,
}

#[derive(Clone, Debug)]
pub(crate) struct AddedArea {
    pub definition: AreaVolume,
    pub(super) cutter: Arc<Cutter>,
}

/// An obstacle, an area, or a part of a door's sill.
#[derive(Clone, Copy)]
pub(crate) struct PlacedVolume<'a> {
    pub cutter: &'a Cutter,
    volume: &'a Volume,
    pub marking: Marking<'a>,
}

impl PlacedVolume<'_> {
    pub fn hash(&self) -> u64 {
        match self.marking {
            Marking::Hole => prowl_base::hash::of(&(self.volume, None::<&str>)),
            Marking::Area(area_type) => prowl_base::hash::of(&(self.volume, Some(area_type))),
            Marking::Sill(_) => prowl_base::hash::of(self.volume),
        }
    }
}

impl Cutter {
    pub fn rectangle(&self) -> Rectangle {
        Rectangle { min: self.min, max: self.max }
    }
}

impl NavMesh {
    /// The obstacles whose footprints, grown by the agent's radius, may touch a rectangle.
    pub(crate) fn obstacles_near(&self, place: Rectangle) -> impl Iterator<Item = &Volume> + Clone {
        self.obstacles.touching(place).into_iter().map(|(_, obstacle)| &obstacle.volume)
    }

    /// The areas that may touch a rectangle. The smallest is last, and so it counts where they overlap.
    fn areas_in_order(&self, place: Rectangle) -> impl Iterator<Item = PlacedVolume<'_>> {
        let mut areas = self.areas.touching(place);
        let size = |area: &AddedArea| area.definition.volume.size().x * area.definition.volume.size().z;
        areas.sort_by(|a, b| size(b.1).total_cmp(&size(a.1)));
        areas.into_iter().map(|(_, AddedArea { definition, cutter })| PlacedVolume {
            cutter,
            volume: &definition.volume,
            marking: Marking::Area(&definition.area_type),
        })
    }

    /// The areas, and then the sills, which keep the area types under them.
    fn markings_in_order(&self, place: Rectangle) -> impl Iterator<Item = PlacedVolume<'_>> {
        let mut sills = self.sills.touching(place);
        sills.sort_by_key(|&(&key, _)| key);
        let sills = sills.into_iter().map(|(_, part)| PlacedVolume {
            cutter: &part.cutter,
            volume: &part.volume,
            marking: Marking::Sill(part.sill),
        });
        self.areas_in_order(place).chain(sills)
    }

    fn obstacles_in_order(&self, place: Rectangle) -> impl Iterator<Item = PlacedVolume<'_>> {
        let mut obstacles = self.obstacles.touching(place);
        obstacles.sort_by_key(|(_, obstacle)| obstacle.hash);
        obstacles.into_iter().map(|(_, it)| PlacedVolume {
            cutter: &it.cutter,
            volume: &it.volume,
            marking: Marking::Hole,
        })
    }

    /// The areas, the sills and the obstacles that may touch a rectangle, in the order in which they are cut.
    pub(crate) fn volumes_touching(&self, place: Rectangle) -> impl Iterator<Item = PlacedVolume<'_>> {
        self.markings_in_order(place).chain(self.obstacles_in_order(place))
    }

    /// A tile's kept faces with the areas and the sills cut in.
    pub(super) fn mark_areas(&self, position: TilePosition, source: &TileSource) -> Arc<Faces> {
        self.cut_into(&source.kept, source, self.markings_in_order(self.tile_rectangle(position)))
    }

    /// A tile's marked faces with the obstacles cut out.
    pub(super) fn cut_obstacles(&self, position: TilePosition, source: &TileSource) -> Arc<Faces> {
        self.cut_into(&source.marked, source, self.obstacles_in_order(self.tile_rectangle(position)))
    }

    fn cut_into<'a>(
        &self,
        faces: &Arc<Faces>,
        source: &TileSource,
        volumes: impl Iterator<Item = PlacedVolume<'a>>,
    ) -> Arc<Faces> {
        let mut carver = None;
        for volume in volumes {
            let carver = carver.get_or_insert_with(|| Carver::new(faces, source.baked_tile(), self.info.grid));
            carver.cut(volume.cutter, volume.marking);
        }
        carver.and_then(Carver::finish).map_or_else(|| faces.clone(), Arc::new)
    }
}
