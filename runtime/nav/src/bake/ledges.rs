//! Measures where in a cell the floor ends: the parts of its triangles' edges that have no floor beyond them.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::clip::Interval;
use super::columns::Columns;
use super::compact_heightfield::Cell;

/// How far beyond an edge to look for more floor, in cells. Voxels bridge any crack that is narrower than a cell.
const PROBE_DISTANCES: [f64; 3] = [0.005, 0.25, 0.9];
/// In cells. Shorter ledges are the rounding errors between triangles.
const SHORTEST_LEDGE: f64 = 0.02;

#[derive(Default)]
pub(super) struct LedgeFinder {
    indices: Vec<u32>,
    /// The walkable triangles in and around the cell, in the order of `indices`. They are clockwise in (x, z).
    floors: Vec<[DVec3; 3]>,
    /// The parts of the current edge that no floor has been found beyond.
    open: Vec<Interval>,
}

impl LedgeFinder {
    /// Reports the ledges in a cell, in cells from its corner. The cell must have a column on every side.
    pub fn find(&mut self, columns: &Columns, cell: &Cell, at: IVec2, mut report: impl FnMut([DVec2; 2])) {
        self.gather_floors(columns, cell, at);
        let step = columns.config.step;
        for fragment in columns.fragments(at) {
            if !fragment.is_walkable || fragment.high < cell.floor - step || fragment.low > cell.top {
                continue;
            }
            let Ok(own) = self.indices.binary_search(&fragment.triangle) else { continue };
            let [a, b, c] = self.floors[own];
            for [start, end] in [[a, b], [b, c], [c, a]] {
                let Some(inside) = Interval::in_cell(start.xz(), end.xz()) else { continue };
                let is_shared = |&[a, b, c]: &[DVec3; 3]| [[b, a], [c, b], [a, c]].contains(&[start, end]);
                if self.floors.iter().any(is_shared) {
                    continue;
                }
                let edge = [inside.from, inside.to].map(|part| start + (end - start) * part);
                let [from, to] = edge.map(|end| end.xz());
                self.find_open_parts(edge, own, step.into());
                for open in &self.open {
                    report([open.from, open.to].map(|part| from + (to - from) * part));
                }
            }
        }
    }

    fn gather_floors(&mut self, columns: &Columns, cell: &Cell, at: IVec2) {
        let config = columns.config;
        self.indices.clear();
        for z in -1..=1 {
            for x in -1..=1 {
                for fragment in columns.fragments(at + IVec2::new(x, z)) {
                    let is_near = fragment.high > cell.floor - config.height && fragment.low <= cell.top + config.step;
                    if fragment.is_walkable
                        && is_near
                        && !self.indices.iter().rev().take(4).any(|&index| index == fragment.triangle)
                    {
                        self.indices.push(fragment.triangle);
                    }
                }
            }
        }
        self.indices.sort_unstable();
        self.indices.dedup();
        self.floors.clear();
        self.floors.extend(self.indices.iter().map(|&triangle| columns.triangle(triangle, at)));
    }

    /// `own` is the index of the edge's own floor.
    fn find_open_parts(&mut self, edge: [DVec3; 2], own: usize, step: f64) {
        let along = (edge[1] - edge[0]).xz();
        let length = along.length();
        self.open.clear();
        if length < SHORTEST_LEDGE {
            return;
        }
        self.open.push(Interval::WHOLE);
        for distance in PROBE_DISTANCES {
            let outward = along.perp() * (distance / length);
            let probe = edge.map(|end| end + DVec3::new(outward.x, -step, outward.y));
            for (index, floor) in self.floors.iter().enumerate() {
                if index != own
                    && let Some(covered) = part_under(floor, probe)
                {
                    subtract(&mut self.open, covered, SHORTEST_LEDGE / length);
                    if self.open.is_empty() {
                        return;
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
