//! The obstacles and areas that a navmesh was given at run time.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::carve::{Carver, Cutter};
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

impl Cutter {
    pub(super) fn rectangle(&self) -> Rectangle {
        Rectangle { min: self.min, max: self.max }
    }
}

impl NavMesh {
    /// The obstacles whose footprints, grown by the agent's radius, may touch a rectangle.
    pub(crate) fn obstacles_near(&self, place: Rectangle) -> impl Iterator<Item = &Volume> + Clone {
        self.obstacles.touching(place).into_iter().map(|(_, obstacle)| &obstacle.volume)
    }

    /// A tile's kept faces with the areas cut in.
    pub(super) fn mark_areas(&self, position: TilePosition, source: &TileSource) -> Arc<Faces> {
        let mut areas = self.areas.touching(self.tile_rectangle(position));
        if areas.is_empty() {
            return source.kept.clone();
        }
        // The smallest is cut last, and so it counts where they overlap.
        let size = |area: &AddedArea| area.definition.volume.size().x * area.definition.volume.size().z;
        areas.sort_by(|a, b| size(b.1).total_cmp(&size(a.1)));
        let mut carver = Carver::new(&source.kept, source.baked_tile(), self.info.grid);
        for (_, area) in areas {
            carver.cut(&area.cutter, Some(&area.definition.area_type));
        }
        carver.finish().map_or_else(|| source.kept.clone(), Arc::new)
    }

    /// A tile's marked faces with the obstacles cut out.
    pub(super) fn cut_obstacles(&self, position: TilePosition, source: &TileSource) -> Arc<Faces> {
        let mut obstacles = self.obstacles.touching(self.tile_rectangle(position));
        if obstacles.is_empty() {
            return source.marked.clone();
        }
        obstacles.sort_by_key(|(_, obstacle)| obstacle.hash);
        let mut carver = Carver::new(&source.marked, source.baked_tile(), self.info.grid);
        for (_, obstacle) in obstacles {
            carver.cut(&obstacle.cutter, None);
        }
        carver.finish().map_or_else(|| source.marked.clone(), Arc::new)
    }
}
