//! Measures where in a cell the floor ends: the parts of its triangles' edges that have no floor beyond them.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::clip::Interval;
use super::columns::Columns;
use super::compact_heightfield::Cell;
use super::fast_math::floor;

/// How far beyond an edge to look for more floor, in cells. Voxels bridge any crack that is narrower than a cell.
const PROBE_DISTANCES: [f64; 3] = [0.005, 0.25, 0.9];
/// In cells. Shorter ledges are the rounding errors between triangles.
const SHORTEST_LEDGE: f64 = 0.02;

pub(super) struct LedgeFinder {
    /// For each triangle, a bit for each edge that another walkable triangle is known to share.
    shared_edges: Vec<u8>,
    /// For each triangle, the number of the last edge that it was tested against.
    tested_for: Vec<u32>,
    edge_number: u32,
    /// The walkable triangles in the current column.
    floors: Vec<usize>,
    /// The parts of the current edge that no floor has been found beyond.
    open: Vec<Interval>,
}

impl LedgeFinder {
    pub fn new(columns: &Columns) -> Self {
        let count = columns.triangles.len();
        Self {
            shared_edges: vec![0; count],
            tested_for: vec![0; count],
            edge_number: 0,
            floors: Vec::new(),
            open: Vec::new(),
        }
    }

    /// Reports the ledges in a column that are at the height of `cell`, in cells from the column's corner.
    pub fn find(&mut self, columns: &Columns, cell: &Cell, at: IVec2, mut report: impl FnMut([DVec2; 2])) {
        let step = columns.config.step;
        let mut floors = std::mem::take(&mut self.floors);
        floors.clear();
        for part in columns.fragments(at) {
            if part.is_walkable() & (part.high >= cell.floor - step) & (part.low <= cell.top + step) {
                floors.push(part.triangle as usize);
            }
        }
        for &own in &floors {
            let corners = &columns.triangles[own];
            let mut unknown = !self.shared_edges[own] & 0b111;
            while unknown != 0 {
                let index = unknown.trailing_zeros() as usize;
                unknown &= unknown - 1;
                let [start, end] = [corners[index], corners[(index + 1) % 3]];
                let Some(inside) = Interval::in_cell(start.xz() - at.as_dvec2(), end.xz() - at.as_dvec2()) else {
                    continue;
                };
                if floors.iter().any(|&other| self.note_if_shared(columns, own, index, other)) {
                    continue;
                }
                let edge = [start + (end - start) * inside.from, start + (end - start) * inside.to];
                self.edge_number += 1;
                self.tested_for[own] = self.edge_number;
                self.find_open_parts(columns, cell, own, index, edge);
                let [from, along] = [edge[0].xz() - at.as_dvec2(), (edge[1] - edge[0]).xz()];
                for open in &self.open {
                    report([from + along * open.from, from + along * open.to]);
                }
            }
        }
        self.floors = floors;
    }

    /// Whether the walkable triangle `other` has side `side` of the triangle `own` too.
    #[inline(always)]
    fn note_if_shared(&mut self, columns: &Columns, own: usize, side: usize, other: usize) -> bool {
        let corners = &columns.triangles[own];
        let [start, end] = [&corners[side], &corners[(side + 1) % 3]];
        let others = &columns.triangles[other];
        // Nearly every triangle fails this test, which has no branches.
        let key = |corner: &DVec3| corner.x.to_bits() ^ corner.z.to_bits().rotate_left(32);
        let [a, b, c] = [key(&others[0]), key(&others[1]), key(&others[2])];
        let is_reverse = |from: u64, to: u64| (from == key(end)) & (to == key(start));
        if !(is_reverse(a, b) | is_reverse(b, c) | is_reverse(c, a)) {
            return false;
        }
        let found = (0..3).find(|&corner| others[corner] == *end && others[(corner + 1) % 3] == *start);
        if let Some(other_side) = found {
            self.shared_edges[own] |= 1 << side;
            self.shared_edges[other] |= 1 << other_side;
        }
        found.is_some()
    }

    /// `edge` is a part of side `side` of the walkable triangle `own`. Those are clockwise in (x, z).
    fn find_open_parts(&mut self, columns: &Columns, cell: &Cell, own: usize, side: usize, edge: [DVec3; 2]) {
        let config = columns.config;
        let along = (edge[1] - edge[0]).xz();
        let length = along.length();
        self.open.clear();
        if length < SHORTEST_LEDGE {
            return;
        }
        self.open.push(Interval::WHOLE);
        let outward = along.perp() / length;
        let probe = |distance: f64| {
            let offset = DVec3::new(outward.x * distance, -f64::from(config.step), outward.y * distance);
            [edge[0] + offset, edge[1] + offset]
        };
        // The ends are left out, since they are just inside the next cells.
        let ends = [edge[0].xz() + along * (SHORTEST_LEDGE / length), edge[1].xz() - along * (SHORTEST_LEDGE / length)];
        let [near, _, far] = PROBE_DISTANCES.map(|distance| outward * distance);
        let column = |at: DVec2| IVec2::new(floor(at.x), floor(at.y));
        let first = column(ends[0].min(ends[1]) + near.min(far)).max(IVec2::ZERO);
        let last = column(ends[0].max(ends[1]) + near.max(far)).min(IVec2::splat(config.width() as i32 - 1));
        let lowest = edge[0].y.min(edge[1].y);
        for z in first.y..last.y + 1 {
            for x in first.x..last.x + 1 {
                if f64::from(columns.highest_floor(IVec2::new(x, z)) + config.step) < lowest {
                    continue;
                }
                for part in columns.fragments(IVec2::new(x, z)) {
                    let is_near = (f64::from(part.high + config.step) >= lowest) & (part.low <= cell.top + config.step);
                    let is_new = self.tested_for.get(part.triangle as usize) != Some(&self.edge_number);
                    if !(part.is_walkable() & is_near & is_new) {
                        continue;
                    }
                    self.tested_for[part.triangle as usize] = self.edge_number;
                    if self.note_if_shared(columns, own, side, part.triangle as usize) {
                        return self.open.clear();
                    }
                    let triangle = &columns.triangles[part.triangle as usize];
                    let [a, b, c] = [0, 1, 2].map(|corner| outward.dot(triangle[corner].xz() - edge[0].xz()));
                    // Most triangles are behind the edge, or beyond an end of it.
                    let ahead = [0, 1, 2].map(|corner| along.dot(triangle[corner].xz() - edge[0].xz()));
                    let is_behind = (a < PROBE_DISTANCES[0]) & (b < PROBE_DISTANCES[0]) & (c < PROBE_DISTANCES[0]);
                    let is_before = ahead.iter().fold(true, |all, &at| all & (at <= 0.0));
                    let is_after = ahead.iter().fold(true, |all, &at| all & (at >= length * length));
                    if is_behind | is_before | is_after {
                        continue;
                    }
                    for distance in PROBE_DISTANCES {
                        let straddles = (a < distance) != (b < distance) || (a < distance) != (c < distance);
                        if straddles && let Some(covered) = part_under(triangle, probe(distance)) {
                            subtract(&mut self.open, covered, SHORTEST_LEDGE / length);
                            if self.open.is_empty() {
                                return;
                            }
                        }
                    }
                }
            }
        }
    }
}

/// The part of a segment that lies under a walkable triangle.
#[inline]
fn part_under(&[a, b, c]: &[DVec3; 3], segment: [DVec3; 2]) -> Option<Interval> {
    let mut part = Interval::WHOLE;
    let mut height_above = [0.0; 2];
    for [from, to, opposite] in [[a, b, c], [b, c, a], [c, a, b]] {
        // These are the barycentric weights of the opposite corner, times the triangle's area.
        let weights = segment.map(|end| (end - from).xz().perp_dot((to - from).xz()));
        part = part.keep(weights[0], weights[1])?;
        height_above = [0, 1].map(|end| height_above[end] + weights[end] * (opposite.y - segment[end].y));
    }
    part.keep(height_above[0], height_above[1])
}

/// Removes one interval from a list, and then any that are left shorter than `shortest`.
fn subtract(intervals: &mut Vec<Interval>, removed: Interval, shortest: f64) {
    for index in 0..intervals.len() {
        let Interval { from, to } = intervals[index];
        intervals[index].to = to.min(removed.from);
        intervals.push(Interval { from: from.max(removed.to), to });
    }
    intervals.retain(|interval| interval.to - interval.from >= shortest);
}
