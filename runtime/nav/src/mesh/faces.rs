//! The polygons of one tile before it is joined to its neighbors. Areas and obstacles are cut into this form.

use std::ops::Range;

use glam::DVec2;

use super::seams::{self, Overlap, SeamSide};
use super::{Area, BakeInfo, Grid, NONE, Side, Sill, Tile, UNITS_PER_CELL, Zone};

/// Convex polygons, counter-clockwise in (x, z).
#[derive(Clone, Debug, Default)]
pub(crate) struct Faces {
    pub polygons: Vec<FacePolygon>,
    pub corners: Vec<FaceCorner>,
    /// The names of the area types that the polygons have, from `Area(1)` on.
    pub area_names: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct FacePolygon {
    pub corners: Range<u32>,
    /// An index into the baked tile's floors, or [`NONE`] if the heights are those of the corners.
    pub floor: u32,
    pub area: Area,
    pub sill: Sill,
    /// The lowest and the highest that its floor can be, in meters, if it has a floor.
    pub heights: [f32; 2],
}

/// A corner, and the side that starts at it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FaceCorner {
    pub at: DVec2,
    /// Used if the polygon has no floor.
    pub height: f32,
    pub side: Side,
}

impl Faces {
    /// A baked tile's polygons, with its layers joined to each other. Only the seams on its border are left open.
    pub fn of_tile(tile: &Tile, info: &BakeInfo) -> Self {
        let grid = info.grid;
        let polygons = tile.rings().map(|(polygon, ring)| {
            let cells =
                tile.corners[ring.clone()].iter().map(|corner| corner.at.as_dvec2() / f64::from(UNITS_PER_CELL));
            let min = cells.clone().fold(DVec2::INFINITY, DVec2::min);
            let range = tile.floors[polygon.floor as usize].range_within(min, cells.fold(min, DVec2::max));
            FacePolygon {
                corners: ring.start as u32..ring.end as u32,
                floor: polygon.floor,
                area: polygon.area,
                sill: Sill::NONE,
                heights: [*range.start(), *range.end()].map(|height| height as f32 * grid.cell_height),
            }
        });
        let corners = tile.corners.iter().map(|corner| FaceCorner {
            at: grid.corner_position(tile.at, corner.at),
            height: 0.0,
            side: corner.side,
        });
        let layers =
            Self { polygons: polygons.collect(), corners: corners.collect(), area_names: tile.area_names.clone() };
        let mut inner = seams::list(&layers, grid);
        inner.retain(|seam| seam.border_of(tile.at.into(), grid).is_none());
        if inner.is_empty() {
            return layers;
        }

        let overlaps = seams::overlaps(&[SeamSide { tile, seams: &inner }], info);
        let halves: Vec<Overlap> = overlaps.iter().flatten().copied().collect();
        let (mut joined, sides) = layers.split_at(&halves);
        for pair in sides.chunks_exact(2) {
            joined.join(pair[0], pair[1]);
        }
        for seam in seams::list(&joined, grid) {
            if seam.border_of(tile.at.into(), grid).is_none() {
                joined.corners[seam.corner as usize].side = Side::Wall;
            }
        }
        joined
    }

    pub fn ring(&self, polygon: usize) -> &[FaceCorner] {
        let corners = &self.polygons[polygon].corners;
        &self.corners[corners.start as usize..corners.end as usize]
    }

    /// In square meters, as seen from above.
    pub fn area_of(&self, polygon: usize) -> f64 {
        let ring = self.ring(polygon);
        ring.windows(2).map(|side| (side[0].at - ring[0].at).perp_dot(side[1].at - ring[0].at) / 2.0).sum()
    }

    /// Makes two sides each other's twin.
    pub fn join(&mut self, side: u32, other: u32) {
        self.corners[side as usize].side = Side::Inner(other);
        self.corners[other as usize].side = Side::Inner(side);
    }

    /// Appends a polygon whose corners have just been added, and have heights.
    pub fn close_polygon(&mut self, floor: u32, area: Area) {
        let whole = FacePolygon { corners: 0..0, floor, area, sill: Sill::NONE, heights: [0.0; 2] };
        self.close_part_of(&whole, whole.zone());
    }

    /// Appends a polygon whose corners have just been added, and that is on the floor of another.
    pub fn close_part_of(&mut self, whole: &FacePolygon, Zone { area, sill }: Zone) {
        let start = self.polygons.last().map_or(0, |last| last.corners.end);
        self.polygons.push(FacePolygon { corners: start..self.corners.len() as u32, area, sill, ..*whole });
    }

    /// The number of an area type, which is added if it is new. The empty name is plain floor.
    pub fn area_named(&mut self, name: &str) -> Area {
        if name.is_empty() {
            return Area::PLAIN;
        }
        let known = self.area_names.iter().position(|known| known == name);
        let index = known.unwrap_or_else(|| {
            self.area_names.push(name.to_owned());
            self.area_names.len() - 1
        });
        Area(index as u8 + 1)
    }

    /// The polygon of each corner.
    pub fn owners(&self) -> Vec<u32> {
        let mut owners = Vec::with_capacity(self.corners.len());
        for (polygon, index) in self.polygons.iter().zip(0..) {
            owners.resize(polygon.corners.end as usize, index);
        }
        owners
    }

    /// Numbers the groups of polygons that are connected through the portals that `joins` accepts. Returns the group
    /// of each polygon. Groups are numbered in the order of their first polygons. `owners` is from [`Self::owners`].
    pub fn components(&self, owners: &[u32], joins: impl Fn(&FacePolygon, &FacePolygon) -> bool) -> Vec<u32> {
        let mut groups = vec![NONE; self.polygons.len()];
        let mut pending = Vec::with_capacity(self.polygons.len());
        let mut count = 0;
        for first in 0..self.polygons.len() {
            if groups[first] != NONE {
                continue;
            }
            groups[first] = count;
            pending.push(first);
            while let Some(polygon) = pending.pop() {
                for corner in self.ring(polygon) {
                    let Side::Inner(twin) = corner.side else { continue };
                    let other = owners[twin as usize] as usize;
                    if groups[other] == NONE && joins(&self.polygons[polygon], &self.polygons[other]) {
                        groups[other] = count;
                        pending.push(other);
                    }
                }
            }
            count += 1;
        }
        groups
    }

    /// These polygons, in this order. No portal may lead from them to one that is left out.
    pub fn select(&self, polygons: impl Iterator<Item = usize>) -> Self {
        let mut selected = Self { area_names: self.area_names.clone(), ..Self::default() };
        let mut moved_to = vec![NONE; self.corners.len()];
        for polygon in polygons.map(|index| &self.polygons[index]) {
            for corner in polygon.corners.clone() {
                moved_to[corner as usize] = selected.corners.len() as u32;
                selected.corners.push(self.corners[corner as usize]);
            }
            selected.close_part_of(polygon, polygon.zone());
        }
        selected.renumber_twins(&moved_to);
        selected
    }

    pub fn renumber_twins(&mut self, moved_to: &[u32]) {
        for corner in &mut self.corners {
            if let Side::Inner(twin) = &mut corner.side {
                *twin = moved_to[*twin as usize];
            }
        }
    }

    /// Adds corners so that each overlap is a whole side, which leaves no T-junction. Also returns the side of each
    /// overlap.
    pub fn split_at(&self, overlaps: &[Overlap]) -> (Self, Vec<u32>) {
        let mut order: Vec<usize> = (0..overlaps.len()).collect();
        order.sort_unstable_by_key(|&index| (overlaps[index].corner, overlaps[index].order));
        let mut pending = order.into_iter().peekable();

        let mut split = Self {
            polygons: Vec::with_capacity(self.polygons.len()),
            corners: Vec::with_capacity(self.corners.len() + overlaps.len()),
            area_names: self.area_names.clone(),
        };
        let mut sides = vec![NONE; overlaps.len()];
        let mut moved_to = Vec::with_capacity(self.corners.len());
        for polygon in &self.polygons {
            for index in polygon.corners.clone() {
                let corner = self.corners[index as usize];
                moved_to.push(split.corners.len() as u32);
                let mut reached = corner.at;
                let mut is_split = false;
                while let Some(next) = pending.next_if(|&next| overlaps[next].corner == index) {
                    let [from, to] = overlaps[next].ends;
                    if from != reached {
                        split.corners.push(FaceCorner { at: reached, ..corner });
                    }
                    sides[next] = split.corners.len() as u32;
                    split.corners.push(FaceCorner { at: from, ..corner });
                    reached = to;
                    is_split = true;
                }
                if !is_split || reached != self.corners[polygon.next(index) as usize].at {
                    split.corners.push(FaceCorner { at: reached, ..corner });
                }
            }
            split.close_part_of(polygon, polygon.zone());
        }
        split.renumber_twins(&moved_to);
        (split, sides)
    }

    /// The height of a point of a polygon.
    pub fn height_at(&self, polygon: usize, at: DVec2, tile: Option<&Tile>, grid: Grid) -> f32 {
        match tile {
            Some(tile) => tile.height_at(self.polygons[polygon].floor, at, grid),
            None => height_between(self.ring(polygon), at),
        }
    }

    /// A hash of the polygons. It has the names of area types, and not their numbers.
    pub fn hash(&self, seed: u64) -> u64 {
        let names: Vec<u64> = self.area_names.iter().map(prowl_base::hash::of).collect();
        let mut words = Vec::with_capacity(2 * self.polygons.len() + 3 * self.corners.len());
        for polygon in &self.polygons {
            words.push(u64::from(polygon.corners.end) << 32 | u64::from(polygon.floor));
            words.push(polygon.area.name_index().map_or(0, |index| names[index]) ^ u64::from(polygon.sill.bits()));
        }
        for corner in &self.corners {
            words.extend([corner.at.x.to_bits(), corner.at.y.to_bits(), corner.height.to_bits().into()]);
        }
        xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::cast_slice(&words), seed)
    }
}

impl FacePolygon {
    pub fn zone(&self) -> Zone {
        Zone { area: self.area, sill: self.sill }
    }

    /// The corner after one of its corners.
    pub fn next(&self, corner: u32) -> u32 {
        if corner + 1 == self.corners.end { self.corners.start } else { corner + 1 }
    }
}

/// The height of a point of a polygon, interpolated between the polygon's corners.
pub(super) fn height_between(ring: &[FaceCorner], at: DVec2) -> f32 {
    let height = |corner: &FaceCorner| f64::from(corner.height);
    let mut blended = height(&ring[0]);
    for side in ring[1..].windows(2) {
        let [b, c, point] = [side[0].at, side[1].at, at].map(|point| point - ring[0].at);
        let area = b.perp_dot(c);
        if area > 0.0 {
            let to_b = point.perp_dot(c) / area;
            let to_c = b.perp_dot(point) / area;
            blended = height(&ring[0]) * (1.0 - to_b - to_c) + height(&side[0]) * to_b + height(&side[1]) * to_c;
            if to_b >= 0.0 {
                break;
            }
        }
    }
    blended as f32
}
