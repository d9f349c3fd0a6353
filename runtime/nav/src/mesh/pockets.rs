//! Polygons as linked sides, and how the rest of a convex polygon is divided when a convex part is taken out of it.
//!
//! The rest is one pocket for each run of the part's sides that lies inside the polygon, or one ring if the part touches
//! no side. Each side of the part gets one convex piece, which reaches to corners that the polygon already has.

use glam::DVec2;

use super::cutter::{CUT_TOLERANCE, Cut};
use super::faces::FaceCorner;
use super::{NONE, Side};

/// A piece starts at a corner that is at least this many meters from its side of the part, if there is such a corner.
/// A triangle fills the gap before it. That avoids slivers.
const MIN_THICKNESS: f64 = 0.05;

/// A corner of a piece, and the side that starts at it.
#[derive(Clone, Copy)]
pub(super) struct LinkedCorner {
    pub corner: FaceCorner,
    pub next: u32,
}

pub(super) struct Sides(pub Vec<LinkedCorner>);

/// A pocket that is being filled.
struct Pocket {
    /// The polygon's sides around the pocket, and last the side that starts where they end.
    outer: Vec<u32>,
    /// How many of them are in pieces.
    done: usize,
    /// The side from the part's present corner to the polygon's. `None` where the two are the same corner.
    diagonal: Option<u32>,
    /// The sides of the next piece.
    piece: Vec<u32>,
}

impl Sides {
    pub fn at(&self, side: u32) -> DVec2 {
        self.0[side as usize].corner.at
    }

    pub fn ring(&self, first: u32) -> impl Iterator<Item = u32> + '_ {
        std::iter::successors(Some(first), move |&side| Some(self.0[side as usize].next).filter(|&next| next != first))
    }

    /// Adds a side that is not in a ring yet.
    pub fn add(&mut self, corner: FaceCorner) -> u32 {
        self.0.push(LinkedCorner { corner, next: NONE });
        self.0.len() as u32 - 1
    }

    /// Adds the twin of a side. It starts where the side `start` does.
    fn add_twin(&mut self, side: u32, start: u32) -> u32 {
        let twin = self.add(FaceCorner { side: Side::Inner(side), ..self.0[start as usize].corner });
        self.0[side as usize].corner.side = Side::Inner(twin);
        twin
    }

    /// Adds a side from the start of one side to the start of another, and its twin.
    fn add_diagonal(&mut self, from: u32, to: u32) -> [u32; 2] {
        let side = self.add(self.0[from as usize].corner);
        [side, self.add_twin(side, to)]
    }

    fn link(&mut self, ring: &[u32]) {
        for (&side, &next) in prowl_base::math::sides_of(ring) {
            self.0[side as usize].next = next;
        }
    }

    /// Turns the portals into a piece into walls.
    pub fn wall_off(&mut self, piece: u32) {
        let mut side = piece;
        loop {
            if let Side::Inner(twin) = self.0[side as usize].corner.side {
                self.0[twin as usize].corner.side = Side::Wall;
            }
            side = self.0[side as usize].next;
            if side == piece {
                return;
            }
        }
    }

    /// Splits a side and its twin at a point. Returns the side that starts there.
    pub fn split(&mut self, side: u32, at: DVec2, height: f32) -> u32 {
        let LinkedCorner { corner: FaceCorner { side: beyond, .. }, next } = self.0[side as usize];
        let added = self.0.len() as u32;
        self.0.push(LinkedCorner { corner: FaceCorner { at, height, side: beyond }, next });
        self.0[side as usize].next = added;
        if let Side::Inner(twin) = beyond {
            let corner = FaceCorner { at, height, side: Side::Inner(side) };
            self.0.push(LinkedCorner { corner, next: self.0[twin as usize].next });
            self.0[twin as usize].next = added + 1;
            self.0[twin as usize].corner.side = Side::Inner(added);
            self.0[side as usize].corner.side = Side::Inner(added + 1);
        }
        added
    }

    /// Links the sides of a part of a polygon, and divides the rest. Adds a side of each new piece to `pieces`.
    ///
    /// For each side of the part, `boundary` has the polygon's side that starts at the same corner, or [`NONE`].
    pub fn fill_pockets(&mut self, polygon: u32, part: &[u32], boundary: &[u32], pieces: &mut Vec<u32>) {
        let outline = Vec::from_iter(self.ring(polygon));
        let around_from = |side: u32| outline.iter().copied().cycle().skip_while(move |&other| other != side);
        let mut pocket = Pocket { outer: Vec::new(), done: 0, diagonal: None, piece: Vec::new() };
        let count = part.len();
        if boundary.iter().all(|&side| side == NONE) {
            let line = self.line_along(part[0], part[1]);
            let clearance = |&side: &u32| line.clearance(self.at(side));
            let start = outline.iter().copied().max_by(|a, b| clearance(a).total_cmp(&clearance(b))).unwrap_or(polygon);
            pocket.outer.extend(around_from(start).take(outline.len() + 1));
            let [outward, inward] = self.add_diagonal(part[0], start);
            pocket.diagonal = Some(outward);
            self.fill(&mut pocket, &[part, &part[..1]].concat(), Some(inward), pieces);
        }
        for first in (0..count).filter(|&index| boundary[index] != NONE && boundary[index] != part[index]) {
            let length = (1..=count).find(|step| boundary[(first + step) % count] != NONE).unwrap_or(count);
            let end = boundary[(first + length) % count];
            pocket.outer.clear();
            pocket.outer.push(boundary[first]);
            pocket.outer.extend(around_from(boundary[first]).skip(1).take_while(|&side| side != end).chain([end]));
            pocket.done = 0;
            pocket.diagonal = None;
            self.fill(&mut pocket, &Vec::from_iter((first..=first + length).map(|at| part[at % count])), None, pieces);
        }
        self.link(part);
    }

    fn line_along(&self, side: u32, next: u32) -> Cut {
        Cut { through: self.at(side), direction: (self.at(next) - self.at(side)).normalize_or_zero() }
    }

    /// `inner` has the part's sides along the pocket, and last the side that starts where they end. `closing` is the side
    /// back to the part's first corner, if the pocket is a ring.
    fn fill(&mut self, pocket: &mut Pocket, inner: &[u32], closing: Option<u32>, pieces: &mut Vec<u32>) {
        let end = pocket.outer.len() - 1;
        for (index, pair) in inner.windows(2).enumerate() {
            let is_last = index + 2 == inner.len();
            let line = self.line_along(pair[0], pair[1]);
            // A pocket ends in a corner of the part, which only the last piece can reach.
            let limit = if closing.is_some() { end } else { end - 1 };
            let clearance = |sides: &Self, pocket: &Pocket, at: usize| line.clearance(sides.at(pocket.outer[at]));
            if pocket.diagonal.is_some() {
                let farthest = (pocket.done..=limit).map(|at| clearance(self, pocket, at)).fold(0.0, f64::max);
                while pocket.done < limit && clearance(self, pocket, pocket.done) < MIN_THICKNESS.min(farthest / 2.0) {
                    self.add_piece(pocket, pocket.done + 1, pair[0], None, pieces);
                }
            }
            let mut reached = pocket.done;
            while reached < limit {
                let [here, next] = [reached, reached + 1].map(|at| clearance(self, pocket, at));
                let must_leave_part = reached == 0 && closing.is_none();
                if !(must_leave_part || next > CUT_TOLERANCE || next >= here) {
                    break;
                }
                reached += 1;
            }
            let back = Some(self.add_twin(pair[0], pair[1]));
            match closing {
                None if is_last => self.close_piece(pocket, end, [None, back], pieces),
                Some(_) if is_last && reached == end => self.close_piece(pocket, end, [closing, back], pieces),
                Some(_) if is_last => {
                    self.add_piece(pocket, reached, pair[1], back, pieces);
                    while pocket.done + 1 < end {
                        self.add_piece(pocket, pocket.done + 1, pair[1], None, pieces);
                    }
                    self.close_piece(pocket, end, [closing, None], pieces);
                }
                _ => self.add_piece(pocket, reached, pair[1], back, pieces),
            }
        }
    }

    /// Adds the piece that ends with a diagonal from the polygon's corner `reached` to the start of the part's side
    /// `corner`. `back` is the twin of the part's side that the piece lies along, if there is one.
    fn add_piece(
        &mut self,
        pocket: &mut Pocket,
        reached: usize,
        corner: u32,
        back: Option<u32>,
        pieces: &mut Vec<u32>,
    ) {
        let [inward, outward] = self.add_diagonal(pocket.outer[reached], corner);
        self.close_piece(pocket, reached, [Some(inward), back], pieces);
        pocket.diagonal = Some(outward);
    }

    fn close_piece(&mut self, pocket: &mut Pocket, reached: usize, way_back: [Option<u32>; 2], pieces: &mut Vec<u32>) {
        pocket.piece.clear();
        pocket.piece.extend(pocket.diagonal);
        pocket.piece.extend(&pocket.outer[pocket.done..reached]);
        pocket.piece.extend(way_back.into_iter().flatten());
        pocket.done = reached;
        self.link(&pocket.piece);
        pieces.push(pocket.piece[0]);
    }
}
