//! Cuts obstacles and areas into the polygons of one tile.
//!
//! Polygons are split along a volume's sides, without voxels. So this needs no level geometry, and does not change
//! polygons that no volume touches.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DVec2, Vec3};
use prowl_base::math::{ground, sides_of};

use super::faces::{FaceCorner, Faces};
use super::{AgentDimensions, Area, Grid, NONE, Side, Tile};
use crate::Volume;

/// A corner within this many meters of a cut counts as lying on it. That avoids slivers too thin for an `f32`.
pub(super) const CUT_TOLERANCE: f64 = 2e-3;

/// A line, with the volume on its left.
#[derive(Clone, Copy, Debug)]
struct Cut {
    through: DVec2,
    direction: DVec2,
}

impl Cut {
    /// How far a point is on the side away from the volume.
    fn clearance(self, point: DVec2) -> f64 {
        (point - self.through).perp_dot(self.direction)
    }
}

/// The floor that a volume covers.
#[derive(Clone, Debug)]
pub(crate) struct Cutter {
    cuts: Vec<Cut>,
    heights: Range<f32>,
    /// The box around it, as seen from above.
    pub min: DVec2,
    pub max: DVec2,
}

impl Cutter {
    pub fn for_obstacle(volume: &Volume, agent: AgentDimensions) -> Self {
        // A floor that is flush with the top of a door is not blocked by it.
        let bottom = volume.position.y;
        let top = bottom + (volume.size().y - agent.step).max(agent.step);
        Self::new(&volume.footprint(agent.radius), bottom - agent.height..top)
    }

    pub fn for_area(volume: &Volume, agent: AgentDimensions) -> Self {
        // As in the bake, a volume on a slope still covers the floor at its base.
        let bottom = volume.position.y;
        Self::new(&volume.footprint(0.0), bottom - agent.step..bottom + volume.size().y)
    }

    /// Whether a straight walk passes through the covered floor. Its heights may be off by `error` meters.
    pub fn crosses(&self, from: Vec3, to: Vec3, error: f32) -> bool {
        let mut enters = 0.0_f64;
        let mut leaves = 1.0_f64;
        for cut in &self.cuts {
            let [first, last] = [from, to].map(|point| cut.clearance(ground(point).as_dvec2()) + CUT_TOLERANCE);
            match (first < 0.0, last < 0.0) {
                (false, false) => return false,
                (false, true) => enters = enters.max(first / (first - last)),
                (true, false) => leaves = leaves.min(first / (first - last)),
                (true, true) => {}
            }
        }
        enters < leaves && from.y.min(to.y) < self.heights.end + error && self.heights.start - error < from.y.max(to.y)
    }

    /// The same cutter, reaching this many meters farther down and up.
    pub fn taller(&self, down: f32, up: f32) -> Self {
        Self { heights: self.heights.start - down..self.heights.end + up, ..self.clone() }
    }

    fn new(footprint: &[DVec2], heights: Range<f32>) -> Self {
        let cut = |(&a, &b): (&DVec2, &DVec2)| Some(Cut { through: a, direction: (b - a).try_normalize()? });
        Self {
            cuts: sides_of(footprint).filter_map(cut).collect(),
            heights,
            min: footprint.iter().copied().fold(DVec2::INFINITY, DVec2::min),
            max: footprint.iter().copied().fold(DVec2::NEG_INFINITY, DVec2::max),
        }
    }
}

/// A corner of a piece, and the side that starts at it.
#[derive(Clone, Copy)]
struct LinkedCorner {
    corner: FaceCorner,
    next: u32,
}

/// What is left of a polygon, or a part of that.
#[derive(Clone, Copy)]
struct Piece {
    /// Any one of its sides.
    side: u32,
    area: Area,
}

pub(crate) struct Carver<'a> {
    base: &'a Faces,
    tile: Option<&'a Tile>,
    grid: Grid,
    /// The box around each polygon of `base`.
    boxes: Vec<[DVec2; 2]>,
    /// The base's sides, followed by new ones.
    sides: Vec<LinkedCorner>,
    /// For each polygon that was cut.
    remains: BTreeMap<usize, Vec<Piece>>,
    result: Faces,
    clipped: [Vec<DVec2>; 2],
}

impl<'a> Carver<'a> {
    pub fn new(base: &'a Faces, tile: Option<&'a Tile>, grid: Grid) -> Self {
        let mut sides = Vec::with_capacity(base.corners.len() + 64);
        for polygon in &base.polygons {
            let linked = |index: u32| LinkedCorner { corner: base.corners[index as usize], next: polygon.next(index) };
            sides.extend(polygon.corners.clone().map(linked));
        }
        let box_of = |polygon: usize| {
            let grow = |[min, max]: [DVec2; 2], corner: &FaceCorner| [min.min(corner.at), max.max(corner.at)];
            base.ring(polygon).iter().fold([DVec2::INFINITY, DVec2::NEG_INFINITY], grow)
        };
        Self {
            base,
            tile,
            grid,
            boxes: (0..base.polygons.len()).map(box_of).collect(),
            sides,
            remains: BTreeMap::new(),
            result: Faces { area_names: base.area_names.clone(), ..Faces::default() },
            clipped: Default::default(),
        }
    }

    fn side(&self, side: u32) -> LinkedCorner {
        self.sides[side as usize]
    }

    fn ring(&self, first: u32) -> impl Iterator<Item = u32> + '_ {
        std::iter::successors(Some(first), move |&side| Some(self.side(side).next).filter(|&next| next != first))
    }

    /// Gives the floor under a volume an area type, or with `None` removes that floor.
    pub fn cut(&mut self, cutter: &Cutter, area_type: Option<&str>) {
        for polygon in 0..self.boxes.len() {
            let [min, max] = self.boxes[polygon];
            if min.cmpge(cutter.max).any() || max.cmple(cutter.min).any() {
                continue;
            }
            let whole = &self.base.polygons[polygon];
            let uncut = || vec![Piece { side: whole.corners.start, area: whole.area }];
            let pieces = self.remains.get(&polygon).cloned().unwrap_or_else(uncut);
            let mut left = Vec::new();
            let mut is_cut = false;
            for piece in pieces {
                if !self.is_covered(polygon, piece.side, cutter) {
                    left.push(piece);
                    continue;
                }
                is_cut = true;
                let Some(inside) = self.split_off(piece, &cutter.cuts, &mut left) else { continue };
                match area_type {
                    Some(name) => left.push(Piece { side: inside, area: self.result.area_named(name) }),
                    None => self.wall_off(inside),
                }
            }
            if is_cut {
                self.remains.insert(polygon, left);
            }
        }
    }

    /// Whether a part of a piece is inside all the cuts, and within the heights.
    fn is_covered(&mut self, polygon: usize, piece: u32, cutter: &Cutter) -> bool {
        let [mut inside, mut next] = std::mem::take(&mut self.clipped);
        inside.clear();
        inside.extend(self.ring(piece).map(|side| self.side(side).corner.at));
        for cut in &cutter.cuts {
            next.clear();
            for (&a, &b) in sides_of(&inside) {
                let [from, to] = [a, b].map(|point| cut.clearance(point) + CUT_TOLERANCE);
                if from <= 0.0 {
                    next.push(a);
                }
                if from * to < 0.0 {
                    next.push(a.lerp(b, from / (from - to)));
                }
            }
            std::mem::swap(&mut inside, &mut next);
        }
        // On a hill, the middle can be higher or lower than every corner.
        if !inside.is_empty() {
            inside.push(inside.iter().sum::<DVec2>() / inside.len() as f64);
        }
        let mut low = f32::INFINITY;
        let mut high = f32::NEG_INFINITY;
        let is_covered = inside.iter().any(|&at| {
            let height = self.base.height_at(polygon, at, self.tile, self.grid);
            low = low.min(height);
            high = high.max(height);
            high > cutter.heights.start && low < cutter.heights.end
        });
        self.clipped = [inside, next];
        is_covered
    }

    /// Adds to `left` the parts of a piece that are outside the cuts. Returns a side of the part that is inside.
    fn split_off(&mut self, piece: Piece, cuts: &[Cut], left: &mut Vec<Piece>) -> Option<u32> {
        let mut inside = piece.side;
        let mut ring: Vec<(u32, f64)> = Vec::new();
        for &cut in cuts {
            ring.clear();
            ring.extend(self.ring(inside).map(|side| (side, cut.clearance(self.side(side).corner.at))));
            let Some(deep) = ring.iter().position(|&(_, clearance)| clearance < -CUT_TOLERANCE) else {
                left.push(Piece { side: inside, ..piece });
                return None;
            };
            ring.rotate_left(deep);
            let is_out = |&(_, clearance): &(u32, f64)| clearance > CUT_TOLERANCE;
            let steps = || ring.iter().zip(ring[1..].iter().chain(&ring[..1]));
            let going_out = steps().find(|(_, to)| is_out(to));
            let coming_in = steps().find(|(from, to)| is_out(from) && !is_out(to));
            let Some((going_out, coming_in)) = going_out.zip(coming_in) else { continue };
            let [leaves, returns] = [going_out, coming_in].map(|(&(side, from), &(next, to))| {
                if from.abs() <= CUT_TOLERANCE {
                    side
                } else if to.abs() <= CUT_TOLERANCE {
                    next
                } else {
                    self.split_side(side, from / (from - to))
                }
            });
            self.split_piece(leaves, returns);
            left.push(Piece { side: leaves, ..piece });
            inside = returns;
        }
        Some(inside)
    }

    /// Turns the portals into a piece into walls.
    fn wall_off(&mut self, piece: u32) {
        let mut side = piece;
        loop {
            if let Side::Inner(twin) = self.side(side).corner.side {
                self.sides[twin as usize].corner.side = Side::Wall;
            }
            side = self.side(side).next;
            if side == piece {
                return;
            }
        }
    }

    /// Splits a side and its twin at the fraction `part`. Returns the side that starts at the new corner.
    fn split_side(&mut self, side: u32, part: f64) -> u32 {
        let LinkedCorner { corner: from, next } = self.side(side);
        let to = self.side(next).corner;
        let mut at = from.at.lerp(to.at, part);
        if from.side == Side::Seam {
            at = self.grid.snap_to_seam(at);
        }
        let height = from.height + (to.height - from.height) * part as f32;
        let added = self.sides.len() as u32;
        self.sides.push(LinkedCorner { corner: FaceCorner { at, height, side: from.side }, next });
        self.sides[side as usize].next = added;
        if let Side::Inner(twin) = from.side {
            let corner = FaceCorner { at, height, side: Side::Inner(side) };
            self.sides.push(LinkedCorner { corner, next: self.side(twin).next });
            self.sides[twin as usize].next = added + 1;
            self.sides[twin as usize].corner.side = Side::Inner(added);
            self.sides[side as usize].corner.side = Side::Inner(added + 1);
        }
        added
    }

    /// Splits a piece with a diagonal between the starts of sides `a` and `b`. The two sides end up in different
    /// pieces.
    fn split_piece(&mut self, a: u32, b: u32) {
        let before = [a, b].map(|side| self.ring(side).last().unwrap_or(side));
        let added = self.sides.len() as u32;
        for (start, next, twin) in [(a, b, added + 1), (b, a, added)] {
            let corner = FaceCorner { side: Side::Inner(twin), ..self.side(start).corner };
            self.sides.push(LinkedCorner { corner, next });
        }
        self.sides[before[0] as usize].next = added;
        self.sides[before[1] as usize].next = added + 1;
    }

    /// `None` if nothing was cut.
    pub fn finish(mut self) -> Option<Faces> {
        if self.remains.is_empty() {
            return None;
        }
        let mut result = std::mem::take(&mut self.result);
        result.corners.reserve(self.sides.len());
        let mut moved_to = vec![NONE; self.sides.len()];
        for (index, polygon) in self.base.polygons.iter().enumerate() {
            let uncut = [Piece { side: polygon.corners.start, area: polygon.area }];
            for piece in self.remains.get(&index).map_or(&uncut[..], Vec::as_slice) {
                for side in self.ring(piece.side) {
                    moved_to[side as usize] = result.corners.len() as u32;
                    result.corners.push(self.side(side).corner);
                }
                result.close_polygon(polygon.floor, piece.area);
            }
        }
        result.renumber_twins(&moved_to);
        Some(result)
    }
}
