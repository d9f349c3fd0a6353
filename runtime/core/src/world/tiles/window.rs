//! Which tiles of a streamed navmesh are loaded, which are wanted, and which can go.

use std::collections::BTreeSet;

use prowl_nav::TilePosition;
use serde::{Deserialize, Serialize};

use crate::assets::Streaming;
use crate::sim::TileReach;

/// The most tiles of one navmesh that are loaded or on their way.
pub(super) const MAX_LOADED: usize = 65_536;
/// While more tiles than this wait to go, they also go in ticks in which others arrive.
const MANY_LEAVING: usize = 64;

/// This is also its saved form.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Window {
    /// The tiles that streaming sources are in.
    centers: BTreeSet<TilePosition>,
    /// The reach within which tiles are loaded, and that within which they are kept, in tiles.
    load_reach: f32,
    keep_reach: f32,
    /// It includes positions at which the level has no tile.
    pub loaded: BTreeSet<TilePosition>,
    /// The loaded tiles that are out of reach.
    leaving: BTreeSet<TilePosition>,
}

/// What a move of the streaming sources has changed.
#[derive(Default)]
pub(super) struct Shift {
    /// Not loaded, and within reach. The nearest come first.
    pub wanted: Vec<TilePosition>,
    /// Whether a tile that is on its way may now be out of reach.
    pub has_shrunk: bool,
}

impl Window {
    /// With every tile within reach of the centers loaded.
    pub fn around(centers: &[TilePosition], settings: &Streaming, tile_width: f32) -> Self {
        let mut window = Self::default();
        for position in window.move_to(centers, settings, tile_width).wanted {
            if window.loaded.len() < MAX_LOADED {
                window.loaded.insert(position);
            }
        }
        window
    }

    pub fn keeps(&self, position: TilePosition) -> bool {
        let reach = TileReach::of_tiles(self.keep_reach);
        let row = |offset: i32, x| TilePosition { z: position.z.saturating_add(offset), x };
        let mut near = self.centers.range(row(-reach.span(), i32::MIN)..=row(reach.span(), i32::MAX));
        near.any(|&center| reach.covers(center, position))
    }

    /// `centers` must be sorted, and have no tile twice. Only the tiles around the centers that come or go cost work.
    pub fn move_to(&mut self, centers: &[TilePosition], settings: &Streaming, tile_width: f32) -> Shift {
        let load = TileReach::new(settings.radius, tile_width);
        // With less than a tile between the two, a source that walks along a border would load and unload all the time.
        let keep = TileReach::new(settings.radius + settings.margin.max(tile_width), tile_width);
        let is_reach_new = load.tiles() != self.load_reach || keep.tiles() != self.keep_reach;
        if !is_reach_new && self.centers.iter().eq(centers) {
            return Shift::default();
        }
        let before = std::mem::replace(&mut self.centers, centers.iter().copied().collect());
        self.load_reach = load.tiles();
        self.keep_reach = keep.tiles();

        let mut doubtful = Vec::new();
        if is_reach_new {
            doubtful.extend(&self.loaded);
        } else {
            for &gone in before.difference(&self.centers) {
                // Most of a center's tiles are kept by the center that took its place, and that test is cheap.
                let successor = nearest(&self.centers, gone);
                let left = keep.around(gone).filter(|&position| successor.is_none_or(|it| !keep.covers(it, position)));
                doubtful.extend(left.filter(|position| self.loaded.contains(position)));
            }
        }
        doubtful.retain(|&position| !self.keeps(position));
        let still_leaving = self.leaving.iter().copied().filter(|&position| !self.keeps(position));
        self.leaving = still_leaving.chain(doubtful).collect();

        let mut wanted = Vec::new();
        for &center in self.centers.iter().filter(|center| is_reach_new || !before.contains(center)) {
            let missing = load.around(center).filter(|position| !self.loaded.contains(position));
            wanted.extend(missing.map(|position| (distance_squared(center, position), position)));
            if wanted.len() > 4 * MAX_LOADED {
                break;
            }
        }
        wanted.sort_unstable();
        let has_shrunk = is_reach_new || !before.is_subset(&self.centers);
        Shift { wanted: wanted.into_iter().map(|(_, position)| position).collect(), has_shrunk }
    }

    /// A pinned tile may be out of reach from the start.
    pub fn load(&mut self, position: TilePosition) {
        self.loaded.insert(position);
        if !self.keeps(position) {
            self.leaving.insert(position);
        }
    }

    /// A tick's share of the tiles that are out of reach and not pinned.
    pub fn next_to_unload(&self, has_arrivals: bool, is_pinned: impl Fn(TilePosition) -> bool) -> Vec<TilePosition> {
        let mut free = Vec::from_iter(self.leaving.iter().copied().filter(|&position| !is_pinned(position)));
        free.truncate(free.len() / MANY_LEAVING + usize::from(!has_arrivals));
        free
    }

    pub fn unload(&mut self, position: TilePosition) {
        self.leaving.remove(&position);
        self.loaded.remove(&position);
    }
}

fn distance_squared(a: TilePosition, b: TilePosition) -> u64 {
    let square = |a: i32, b: i32| u64::from(a.abs_diff(b)).pow(2);
    square(a.x, b.x).saturating_add(square(a.z, b.z))
}

/// The nearest center in the same row or in one beside it.
fn nearest(centers: &BTreeSet<TilePosition>, to: TilePosition) -> Option<TilePosition> {
    let row = |offset: i32, x| TilePosition { z: to.z.saturating_add(offset), x };
    centers.range(row(-1, i32::MIN)..=row(1, i32::MAX)).copied().min_by_key(|&center| distance_squared(center, to))
}
