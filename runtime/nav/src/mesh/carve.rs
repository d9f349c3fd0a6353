//! Cuts obstacles and areas into the polygons of one tile.
//!
//! Polygons are clipped against a volume's sides, without voxels. So this needs no level geometry, and does not change
//! polygons that no volume touches. A side of a polygon is split only where the volume crosses it, so that a
//! neighboring tile is seldom affected.

use glam::DVec2;

use super::cutter::{CUT_TOLERANCE, Cut, Cutter};
use super::faces::{FaceCorner, Faces};
use super::pockets::{LinkedCorner, Sides};
use super::{Grid, NONE, Side, Sill, Tile, Zone};

/// What a volume makes of the floor under it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Marking<'a> {
    Hole,
    Area(&'a str),
    Sill(Sill),
}

/// What is left of a polygon, or a part of that.
#[derive(Clone, Copy)]
struct Piece {
    /// Any one of its sides.
    side: u32,
    /// The polygon of the base that it is part of.
    polygon: u32,
    zone: Zone,
    min: DVec2,
    max: DVec2,
}

/// A corner of the part of a piece that is inside the cuts.
#[derive(Clone, Copy)]
struct ClippedCorner {
    at: DVec2,
    height: f32,
    /// The side of the piece that it is on, or [`NONE`].
    on_side: u32,
    /// Whether the side that starts here runs along a cut, and not along a side of the piece.
    starts_cut: bool,
}

pub(crate) struct Carver<'a> {
    base: &'a Faces,
    tile: Option<&'a Tile>,
    grid: Grid,
    /// The base's sides, followed by new ones.
    sides: Sides,
    pieces: Vec<Piece>,
    is_cut: bool,
    result: Faces,
    clipped: Vec<ClippedCorner>,
    spare: Vec<ClippedCorner>,
}

impl<'a> Carver<'a> {
    pub fn new(base: &'a Faces, tile: Option<&'a Tile>, grid: Grid) -> Self {
        let mut sides = Vec::with_capacity(base.corners.len() + 96);
        for polygon in &base.polygons {
            let linked = |index: u32| LinkedCorner { corner: base.corners[index as usize], next: polygon.next(index) };
            sides.extend(polygon.corners.clone().map(linked));
        }
        let mut carver = Self {
            base,
            tile,
            grid,
            sides: Sides(sides),
            pieces: Vec::with_capacity(base.polygons.len() + 24),
            is_cut: false,
            result: Faces { area_names: base.area_names.clone(), ..Faces::default() },
            clipped: Vec::with_capacity(32),
            spare: Vec::with_capacity(32),
        };
        for (polygon, index) in base.polygons.iter().zip(0..) {
            carver.add_piece(polygon.corners.start, index, polygon.zone());
        }
        carver
    }

    fn add_piece(&mut self, side: u32, polygon: u32, zone: Zone) {
        let mut piece = Piece { side, polygon, zone, min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };
        for at in self.sides.ring(side).map(|side| self.sides.at(side)) {
            piece.min = piece.min.min(at);
            piece.max = piece.max.max(at);
        }
        self.pieces.push(piece);
    }

    pub fn cut(&mut self, cutter: &Cutter, marking: Marking) {
        let mut outside = Vec::new();
        for index in (0..self.pieces.len()).rev() {
            let piece = self.pieces[index];
            let is_near = piece.min.cmplt(cutter.max).all() && piece.max.cmpgt(cutter.min).all();
            if marking == Marking::Sill(piece.zone.sill) {
                continue;
            }
            if !(is_near && self.clip(piece.side, &cutter.cuts) && self.is_within_heights(piece.polygon, cutter)) {
                continue;
            }
            self.is_cut = true;
            self.pieces.swap_remove(index);
            let inside = self.split_off_clipped(piece.side, &mut outside);
            for side in outside.drain(..) {
                self.add_piece(side, piece.polygon, piece.zone);
            }
            match marking {
                Marking::Area(name) => {
                    let area = self.result.area_named(name);
                    self.add_piece(inside, piece.polygon, Zone { area, ..piece.zone });
                }
                Marking::Sill(sill) => self.add_piece(inside, piece.polygon, Zone { sill, ..piece.zone }),
                Marking::Hole => self.sides.wall_off(inside),
            }
        }
    }

    /// Sets `clipped` to the part of a piece that is inside all the cuts. Returns false if there is no such part.
    fn clip(&mut self, piece: u32, cuts: &[Cut]) -> bool {
        self.clipped.clear();
        self.clipped.extend(self.sides.ring(piece).map(|side| {
            let FaceCorner { at, height, .. } = self.sides.0[side as usize].corner;
            ClippedCorner { at, height, on_side: side, starts_cut: false }
        }));
        cuts.iter().all(|&cut| self.clip_by(cut))
    }

    fn clip_by(&mut self, cut: Cut) -> bool {
        let ring = &mut self.clipped;
        let clearance = |corner: &ClippedCorner| cut.clearance(corner.at);
        let Some(deep) = ring.iter().position(|corner| clearance(corner) < -CUT_TOLERANCE) else { return false };
        let is_out = |corner: &ClippedCorner| clearance(corner) > CUT_TOLERANCE;
        if !ring.iter().any(is_out) {
            return true;
        }
        ring.rotate_left(deep);
        let first_out = ring.iter().position(is_out).unwrap_or(0);
        let last_out = ring.iter().rposition(is_out).unwrap_or(0);
        // `None` if the end that is not out is on the cut.
        let crossing = |from: &ClippedCorner, to: &ClippedCorner| {
            let [first, second] = [from, to].map(clearance);
            if first.abs().min(second.abs()) <= CUT_TOLERANCE {
                return None;
            }
            let part = first / (first - second);
            Some(ClippedCorner {
                at: from.at.lerp(to.at, part),
                height: from.height + (to.height - from.height) * part as f32,
                on_side: if from.starts_cut { NONE } else { from.on_side },
                starts_cut: from.starts_cut,
            })
        };
        let kept = &mut self.spare;
        kept.clear();
        kept.extend_from_slice(&ring[..first_out]);
        kept.extend(crossing(&ring[first_out - 1], &ring[first_out]));
        if let Some(leaves) = kept.last_mut() {
            leaves.starts_cut = true;
        }
        kept.extend(crossing(&ring[last_out], &ring[(last_out + 1) % ring.len()]));
        kept.extend_from_slice(&ring[last_out + 1..]);
        std::mem::swap(ring, kept);
        ring.len() >= 3
    }

    fn is_within_heights(&self, polygon: u32, cutter: &Cutter) -> bool {
        let corners = self.clipped.iter().map(|corner| corner.at);
        // On a hill, the middle can be higher or lower than every corner.
        let middle = corners.clone().sum::<DVec2>() / self.clipped.len() as f64;
        let mut low = f32::INFINITY;
        let mut high = f32::NEG_INFINITY;
        std::iter::once(middle).chain(corners).any(|at| {
            let height = self.base.height_at(polygon as usize, at, self.tile, self.grid);
            low = low.min(height);
            high = high.max(height);
            high > cutter.heights.start && low < cutter.heights.end
        })
    }

    /// Makes `clipped` a piece, and returns one of its sides. Adds to `outside` a side of each piece around it.
    fn split_off_clipped(&mut self, piece: u32, outside: &mut Vec<u32>) -> u32 {
        // For each corner that is on the piece's boundary, the side of the piece that starts there.
        let mut boundary = vec![NONE; self.clipped.len()];
        // Where a side has two of the corners, the farther one goes first. The side then still holds the nearer one.
        let mut order = Vec::from_iter((0..boundary.len()).filter(|&index| self.clipped[index].on_side != NONE));
        let along =
            |&index: &usize| self.clipped[index].at.distance_squared(self.sides.at(self.clipped[index].on_side));
        order.sort_by(|a, b| along(b).total_cmp(&along(a)));
        for index in order {
            let ClippedCorner { mut at, height, on_side, .. } = self.clipped[index];
            if at == self.sides.at(on_side) {
                boundary[index] = on_side;
                continue;
            }
            if self.sides.0[on_side as usize].corner.side == Side::Seam {
                at = self.grid.snap_to_seam(at);
            }
            boundary[index] = self.sides.split(on_side, at, height);
        }

        let mut inside = boundary.clone();
        for (corner, side) in self.clipped.iter().zip(&mut inside).filter(|(corner, _)| corner.starts_cut) {
            let start = self.sides.0.get(*side as usize).map(|start| start.corner);
            *side =
                self.sides.add(start.unwrap_or(FaceCorner { at: corner.at, height: corner.height, side: Side::Wall }));
        }
        self.sides.fill_pockets(piece, &inside, &boundary, outside);
        inside[0]
    }

    /// `None` if nothing was cut.
    pub fn finish(mut self) -> Option<Faces> {
        if !self.is_cut {
            return None;
        }
        let mut result = self.result;
        result.corners.reserve(self.sides.0.len());
        result.polygons.reserve(self.pieces.len());
        let mut moved_to = vec![NONE; self.sides.0.len()];
        self.pieces.sort_by_key(|piece| piece.polygon);
        for piece in &self.pieces {
            for side in self.sides.ring(piece.side) {
                moved_to[side as usize] = result.corners.len() as u32;
                result.corners.push(self.sides.0[side as usize].corner);
            }
            result.close_part_of(&self.base.polygons[piece.polygon as usize], piece.zone);
        }
        result.renumber_twins(&moved_to);
        Some(result)
    }
}
