//! Measures where in a cell the floor ends: the parts of its triangles' edges that have no floor beyond them.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::clip::Interval;
use super::columns::{Columns, LANES, List};
use super::compact_heightfield::Cell;
use super::fast_math::floor;
use super::sections::Extents;
use super::shared_edges::SharedEdges;

/// How far beyond an edge to look for more floor, in cells. Voxels bridge any crack that is narrower than a cell.
const PROBE_DISTANCES: [f64; 3] = [0.005, 0.25, 0.9];
/// In cells. Shorter ledges are the rounding errors between triangles.
const SHORTEST_LEDGE: f64 = 0.02;

pub(super) struct LedgeFinder {
    shared_edges: SharedEdges,
    /// For each triangle, the number of the last edge that it was tested against.
    tested_for: Vec<u32>,
    edge_number: u32,
    /// The parts of the current edge that no floor has been found beyond.
    open: Vec<Interval>,
}

impl LedgeFinder {
    pub fn new(columns: &Columns) -> Self {
        let tested_for = vec![0; columns.triangles.len()];
        Self { shared_edges: SharedEdges::default(), tested_for, edge_number: 0, open: Vec::new() }
    }

    /// Reports the ledges in a column that are at the height of `cell`, in cells from the column's corner.
    pub fn find(&mut self, columns: &Columns, cell: &Cell, at: IVec2, mut report: impl FnMut([DVec2; 2])) {
        let step = columns.config.step;
        for part in columns.within(at, List::Floors, cell.floor - step..=cell.top + step) {
            let own = part.triangle as usize;
            let corners = &columns.triangles[own];
            let mut unknown = self.shared_edges.unshared_sides(own, columns);
            while unknown != 0 {
                let index = unknown.trailing_zeros() as usize;
                unknown &= unknown - 1;
                let [start, end] = [corners[index], corners[(index + 1) % 3]];
                let Some(inside) = Interval::in_cell(start.xz() - at.as_dvec2(), end.xz() - at.as_dvec2()) else {
                    continue;
                };
                let edge = [start + (end - start) * inside.from, start + (end - start) * inside.to];
                self.edge_number += 1;
                self.tested_for[own] = self.edge_number;
                self.find_open_parts(columns, cell, edge);
                let [from, along] = [edge[0].xz() - at.as_dvec2(), (edge[1] - edge[0]).xz()];
                for open in &self.open {
                    report([from + along * open.from, from + along * open.to]);
                }
            }
        }
    }

    /// `edge` is a part of a side of a walkable triangle. Those are clockwise in (x, z).
    fn find_open_parts(&mut self, columns: &Columns, cell: &Cell, edge: [DVec3; 2]) {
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
        let near = Extents::splat(edge[0].y.min(edge[1].y) as f32 - config.step, cell.top + config.step);
        if first.cmpgt(last).any() {
            return;
        }
        let [first, last] = [first, last].map(IVec2::as_usizevec2);
        for z in first.y..last.y + 1 {
            for index in first.x / LANES..last.x / LANES + 1 {
                let group = &columns.row(z)[index];
                let from_first = 0b1111 << first.x.saturating_sub(index * LANES);
                let lanes = from_first & 0b1111 >> ((index + 1) * LANES - 1).saturating_sub(last.x);
                if group.highest(List::Floors).cmpge(near.low).bitmask() & lanes == 0 {
                    continue;
                }
                for parts in columns.list(group, List::Floors) {
                    let tested_for = &mut self.tested_for[parts.triangle as usize];
                    if (parts.heights.overlaps(near) & lanes == 0) | (*tested_for == self.edge_number) {
                        continue;
                    }
                    *tested_for = self.edge_number;
                    let triangle = &columns.triangles[parts.triangle as usize];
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
