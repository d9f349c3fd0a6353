//! A world's generated cover points: those of the whole level, and those of the tiles that have come or changed since.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::Vec3;
use prowl_base::grid::Grid;
use prowl_base::math::ground;
use prowl_nav::{Bounds, TilePosition};
use serde::{Deserialize, Serialize};

use super::senses::GRID_CELL_SIZE;
use crate::places::CoverPoint;

/// The id of a tile's own point is this bit, then the tile's number, then the point's index in the tile.
const OF_TILE: u32 = 1 << 31;
const INDEX_BITS: u32 = 14;
const TILE_NUMBERS: u32 = OF_TILE >> INDEX_BITS;

/// Which tile has which number. The points can be made again, but their ids depend on the order in which tiles came.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SavedCoverNumbers {
    tiles: Vec<(TilePosition, u32)>,
    next: u32,
}

#[derive(Clone, Default)]
pub(crate) struct GeneratedCover {
    /// The points of a level that is not streamed. A point's id is its index.
    of_level: Arc<[CoverPoint]>,
    /// Holds indices into `of_level`.
    grid: Option<Arc<Grid>>,
    /// The level's points that are gone, because their tile has changed.
    hidden: BTreeSet<u32>,
    tiles: BTreeMap<TilePosition, Arc<TileCover>>,
    by_number: BTreeMap<u32, Arc<TileCover>>,
    /// Numbers go round, so that the id of a point that is gone is not soon used again.
    next_number: u32,
}

struct TileCover {
    all: Arc<[CoverPoint]>,
    /// The points that the level does not have, with the box around them. It has a number if it has any.
    own: Vec<CoverPoint>,
    bounds: Option<Bounds>,
    number: Option<u32>,
    hidden: Vec<u32>,
}

impl TileCover {
    fn points(&self) -> impl Iterator<Item = (u32, CoverPoint)> + '_ {
        let first = OF_TILE | self.number.unwrap_or_default() << INDEX_BITS;
        self.own.iter().enumerate().map(move |(index, &point)| (first + index as u32, point))
    }
}

impl GeneratedCover {
    /// Replaces the level's points. Each tile's points must be set again afterward.
    pub fn set_level_points(&mut self, points: Vec<CoverPoint>) {
        let mut grid = Grid::default();
        grid.fill(points.iter().map(|point| ground(point.position)).zip(0..), points.len(), GRID_CELL_SIZE);
        self.of_level = points.into();
        self.grid = Some(Arc::new(grid));
    }

    pub fn get(&self, id: u32) -> Option<CoverPoint> {
        if id & OF_TILE != 0 {
            let tile = self.by_number.get(&((id ^ OF_TILE) >> INDEX_BITS))?;
            return tile.own.get((id % (1 << INDEX_BITS)) as usize).copied();
        }
        if self.hidden.contains(&id) { None } else { self.of_level.get(id as usize).copied() }
    }

    /// Sorted. Some may name no point.
    pub fn ids(&self) -> impl Iterator<Item = u32> + '_ {
        (0..self.of_level.len() as u32).chain(self.by_number.values().flat_map(|tile| tile.points().map(|(id, _)| id)))
    }

    /// The sorted ids of the points within a radius, and of some others.
    pub fn ids_near(&self, center: Vec3, radius: f32) -> Vec<u32> {
        let mut ids = Vec::new();
        if let Some(grid) = &self.grid {
            grid.for_each_within(ground(center), radius, |index| ids.push(index));
        }
        ids.sort_unstable();
        let is_near = |bounds: Bounds| center.max(bounds.min).min(bounds.max).distance(center) <= radius;
        for tile in self.by_number.values().filter(|tile| tile.bounds.is_some_and(is_near)) {
            ids.extend(tile.points().map(|(id, _)| id));
        }
        ids
    }

    /// The points that were last set for a tile, unless that changed nothing.
    pub fn of_tile(&self, position: TilePosition) -> Option<Arc<[CoverPoint]>> {
        self.tiles.get(&position).map(|tile| tile.all.clone())
    }

    /// Sets all the points in a tile. With `None`, the level's points hold there again. A point that the level has too
    /// keeps its id. Returns the ids that no longer name the point that they did.
    pub fn set_tile(&mut self, place: TilePlace, points: Option<Arc<[CoverPoint]>>) -> Vec<u32> {
        let before = self.tiles.remove(&place.position);
        if let Some(before) = &before {
            for id in &before.hidden {
                self.hidden.remove(id);
            }
            if let Some(number) = before.number {
                self.by_number.remove(&number);
            }
        }
        let mut changed = Vec::new();
        if let Some(points) = points {
            changed = self.insert(place, points, before.as_ref().and_then(|before| before.number));
        }
        let earlier = before.iter().flat_map(|before| before.points());
        changed.extend(earlier.filter(|&(id, point)| self.get(id) != Some(point)).map(|(id, _)| id));
        changed
    }

    /// Returns the level's points that it hides.
    fn insert(&mut self, place: TilePlace, all: Arc<[CoverPoint]>, number: Option<u32>) -> Vec<u32> {
        let mut in_level = Vec::new();
        if let Some(grid) = &self.grid {
            grid.for_each_within(place.center(), place.width, |index| in_level.push(index));
        }
        in_level.retain(|&index| place.holds(self.of_level[index as usize].position));
        let is_new = |point: &CoverPoint| in_level.iter().all(|&index| self.of_level[index as usize] != *point);
        let mut own = Vec::from_iter(all.iter().copied().filter(is_new).take(1 << INDEX_BITS));
        let hidden =
            Vec::from_iter(in_level.into_iter().filter(|&index| !all.contains(&self.of_level[index as usize])));
        if all.is_empty() && hidden.is_empty() {
            return hidden;
        }
        let number = if own.is_empty() { None } else { number.or_else(|| self.unused_number()) };
        if number.is_none() {
            own.clear();
        }
        let bounds = Bounds::around(own.iter().map(|point| point.position));
        let tile = Arc::new(TileCover { all, own, bounds, number, hidden: hidden.clone() });
        self.hidden.extend(&hidden);
        self.by_number.extend(number.map(|number| (number, tile.clone())));
        self.tiles.insert(place.position, tile);
        hidden
    }

    fn unused_number(&mut self) -> Option<u32> {
        let mut numbers = (0..TILE_NUMBERS).map(|step| (self.next_number + step) % TILE_NUMBERS);
        let number = numbers.find(|number| !self.by_number.contains_key(number))?;
        self.next_number = (number + 1) % TILE_NUMBERS;
        Some(number)
    }

    pub fn saved_numbers(&self) -> SavedCoverNumbers {
        let tiles = self.tiles.iter().filter_map(|(&position, tile)| Some((position, tile.number?)));
        SavedCoverNumbers { tiles: tiles.collect(), next: self.next_number }
    }

    /// Replaces the points of all tiles.
    pub fn restore_tiles(&mut self, mut tiles: Vec<(TilePlace, Arc<[CoverPoint]>)>, saved: &SavedCoverNumbers) {
        self.hidden.clear();
        self.tiles.clear();
        self.by_number.clear();
        self.next_number = saved.next % TILE_NUMBERS;
        let numbers = BTreeMap::from_iter(saved.tiles.iter().copied());
        // A tile that had no number must not take one that a later tile had.
        tiles.sort_by_key(|(place, _)| !numbers.contains_key(&place.position));
        for (place, points) in tiles {
            let number = numbers.get(&place.position).map(|number| number % TILE_NUMBERS);
            self.insert(place, points, number.filter(|number| !self.by_number.contains_key(number)));
        }
    }
}

/// A tile's position, and its width in meters.
#[derive(Clone, Copy)]
pub(crate) struct TilePlace {
    pub position: TilePosition,
    pub width: f32,
}

impl TilePlace {
    fn center(self) -> glam::Vec2 {
        (glam::IVec2::from(self.position).as_vec2() + 0.5) * self.width
    }

    fn holds(self, point: Vec3) -> bool {
        (ground(point).as_dvec2() / f64::from(self.width)).floor().as_ivec2() == self.position.into()
    }
}
