//! Finds the islands that are too small to keep. An island can lie across tiles, so a tile's neighbors can change
//! the result.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::faces::Faces;
use super::seams::{self, Border, SeamSide};
use super::source::TileSource;
use super::{BakeInfo, Grid, TilePosition, TileSide, UNITS_PER_CELL};
use crate::coarse::CoarseGraph;

/// A baked tile's polygons in connected groups.
#[derive(Debug, Default)]
pub(crate) struct Fragments {
    pub faces: Arc<Faces>,
    pub border: Arc<Border>,
    /// The fragment of each polygon.
    of_polygon: Vec<u32>,
    /// In whole [`area_unit`]s, so that a sum does not depend on its order.
    areas: Vec<u64>,
}

/// Half the square of the unit of a baked corner, in square meters.
fn area_unit(grid: Grid) -> f64 {
    let unit = f64::from(grid.cell_size) / f64::from(UNITS_PER_CELL);
    unit * unit / 2.0
}

impl Fragments {
    pub fn new(faces: Faces, position: TilePosition, grid: Grid) -> Self {
        let of_polygon = faces.components(&faces.owners(), |_, _| true);
        let mut areas = vec![0; of_polygon.iter().max().map_or(0, |&last| last as usize + 1)];
        for (polygon, &fragment) in of_polygon.iter().enumerate() {
            areas[fragment as usize] += (faces.area_of(polygon) / area_unit(grid)).round() as u64;
        }
        Self { border: Arc::new(Border::of(&faces, position, grid)), faces: Arc::new(faces), of_polygon, areas }
    }

    /// Polygons of which none is ever dropped.
    pub fn whole(faces: Faces) -> Self {
        Self { faces: Arc::new(faces), ..Self::default() }
    }

    pub fn count(&self) -> usize {
        self.areas.len()
    }

    pub fn without(&self, is_dropped: &[bool]) -> Arc<Faces> {
        if !is_dropped.contains(&true) {
            return self.faces.clone();
        }
        let kept = (0..self.of_polygon.len()).filter(|&polygon| !is_dropped[self.of_polygon[polygon] as usize]);
        Arc::new(self.faces.select(kept))
    }

    fn has_seam(&self, fragment: u32, side: TileSide) -> bool {
        self.border.on(side).iter().any(|seam| self.at_corner(seam.corner) == fragment)
    }

    fn at_corner(&self, corner: u32) -> u32 {
        self.of_polygon[self.faces.polygons.partition_point(|polygon| polygon.corners.end <= corner)]
    }
}

/// Remembers its verdicts, so the tiles must not change while it is in use.
pub(super) struct IslandJudge<'g> {
    info: BakeInfo,
    coarse: Option<&'g CoarseGraph>,
    min_area: f64,
    is_small: BTreeMap<(TilePosition, u32), bool>,
}

impl<'g> IslandJudge<'g> {
    pub fn new(info: BakeInfo, coarse: Option<&'g CoarseGraph>) -> Self {
        Self { info, coarse, min_area: f64::from(info.min_island) / area_unit(info.grid), is_small: BTreeMap::new() }
    }

    /// For each fragment of a tile, whether its island is too small.
    pub fn judge<'a>(
        &mut self,
        position: TilePosition,
        source_at: impl Fn(TilePosition) -> Option<&'a TileSource>,
    ) -> Vec<bool> {
        let areas = source_at(position).map_or(&[][..], |source| &source.fragments.areas);
        let is_small = |(&area, fragment): (&u64, u32)| {
            (area as f64) < self.min_area && self.is_on_small_island(position, fragment, &source_at)
        };
        areas.iter().zip(0..).map(is_small).collect()
    }

    fn is_on_small_island<'a>(
        &mut self,
        position: TilePosition,
        fragment: u32,
        source_at: &impl Fn(TilePosition) -> Option<&'a TileSource>,
    ) -> bool {
        if let Some(&known) = self.is_small.get(&(position, fragment)) {
            return known;
        }
        // A fragment counts as small until the island turns out to be large.
        let mut reached = vec![(position, fragment)];
        self.is_small.insert((position, fragment), true);
        let mut area = 0u64;
        let mut is_small = true;
        let mut done = 0;
        while is_small && let Some(&(position, fragment)) = reached.get(done) {
            done += 1;
            let Some(source) = source_at(position) else { continue };
            area = area.saturating_add(source.fragments.areas[fragment as usize]);
            if area as f64 >= self.min_area {
                is_small = false;
                break;
            }
            for side in TileSide::ALL {
                let beside = position.beside(side);
                let Some(neighbor) = source_at(beside) else {
                    // Floor that goes on into a tile that is not loaded may be the only bridge.
                    let is_unloaded = self.coarse.is_some_and(|graph| graph.has_tile(beside));
                    is_small &= !(is_unloaded && source.fragments.has_seam(fragment, side));
                    continue;
                };
                for other in self.fragments_beyond(source, fragment, side, neighbor) {
                    match self.is_small.get(&(beside, other)) {
                        Some(&known) => is_small &= known,
                        None => {
                            self.is_small.insert((beside, other), true);
                            reached.push((beside, other));
                        }
                    }
                }
            }
        }
        for key in reached {
            self.is_small.insert(key, is_small);
        }
        is_small
    }

    fn fragments_beyond(&self, source: &TileSource, fragment: u32, side: TileSide, neighbor: &TileSource) -> Vec<u32> {
        let (Some(own_tile), Some(other_tile)) = (source.baked_tile(), neighbor.baked_tile()) else {
            return Vec::new();
        };
        let own = SeamSide { tile: own_tile, seams: source.fragments.border.on(side) };
        if !source.fragments.has_seam(fragment, side) {
            return Vec::new();
        }
        let other = SeamSide { tile: other_tile, seams: neighbor.fragments.border.on(side.opposite()) };
        let overlaps = seams::across_border(own, other, side, &self.info);
        let touching = overlaps.iter().filter(|[own, _]| source.fragments.at_corner(own.corner) == fragment);
        touching.map(|[_, other]| neighbor.fragments.at_corner(other.corner)).collect()
    }
}
