//! Measures where in a column the things stand that block an agent's body.

use glam::{DVec2, IVec2};
use prowl_base::math::sides_of;

use super::clip::{CELL_MARGIN, ClippedTriangle, sides_touched};
use super::columns::Columns;
use super::compact_heightfield::Cell;

/// A point within this many cells of a side of the convex hull does not bend it.
const HULL_TOLERANCE: f64 = 2e-3;

#[derive(Default)]
pub(super) struct WallFinder {
    points: Vec<DVec2>,
    /// The convex hull of `points`, counter-clockwise.
    hull: Vec<DVec2>,
}

impl WallFinder {
    /// Reports the faces that block an agent who walks from `cell`, in the column `at`, into the column `at + toward`.
    /// They are in cells from the corner of `at`.
    pub fn find(
        &mut self,
        columns: &Columns,
        cell: &Cell,
        at: IVec2,
        toward: IVec2,
        mut report: impl FnMut([DVec2; 2]),
    ) {
        self.gather_points(columns, cell, at + toward);
        self.wrap_points();
        let viewer = 0.5 - toward.as_dvec2();
        let is_diagonal = toward.x != 0 && toward.y != 0;
        for (&a, &b) in sides_of(&self.hull) {
            // A side along the column's border is a cut through the obstacle. Its surface is in a nearer column.
            let is_cut = sides_touched(a).into_iter().zip(sides_touched(b)).any(|(a, b)| a && b);
            if (b - a).perp_dot(viewer - a) <= 0.0 && !(is_diagonal && is_cut) {
                report([a, b].map(|end| end + toward.as_dvec2()));
            }
        }
    }

    /// Finds the corners of everything in a column that is between the agent's knees and the top of its head.
    fn gather_points(&mut self, columns: &Columns, cell: &Cell, at: IVec2) {
        let config = columns.config;
        let highest_tread = columns.climb(at, cell.floor);
        let knees = f64::from(cell.floor + config.step);
        self.points.clear();
        // If nothing is in the way at the agent's own height, then the ceiling is too low over the treads ahead.
        for head in [cell.top, highest_tread].map(|feet| feet + config.height) {
            for fragment in columns.fragments(at) {
                if fragment.high > highest_tread + config.step && fragment.low < head {
                    let mut part = ClippedTriangle::in_cell(columns.triangle(fragment.triangle, at), CELL_MARGIN);
                    part.keep(|corner| corner.y - knees);
                    part.keep(|corner| f64::from(head) - corner.y);
                    self.points.extend(part.outline());
                }
            }
            if !self.points.is_empty() || highest_tread <= cell.top {
                break;
            }
        }
    }

    /// Quickhull, which needs no sorting and ends at once for the usual case of a flat wall.
    fn wrap_points(&mut self) {
        self.hull.clear();
        let Some(&any) = self.points.first() else { return };
        let first = self.farthest(|point| point.distance_squared(any));
        let second = self.farthest(|point| point.distance_squared(first));
        self.wrap_side(first, second);
        self.wrap_side(second, first);
    }

    /// Adds the hull's corners from `start` up to, but not including, `end`.
    fn wrap_side(&mut self, start: DVec2, end: DVec2) {
        let outside = |point: DVec2| (point - start).perp_dot(end - start);
        let corner = self.farthest(outside);
        if outside(corner) > HULL_TOLERANCE * start.distance(end).max(HULL_TOLERANCE) {
            self.wrap_side(start, corner);
            self.wrap_side(corner, end);
        } else {
            self.hull.push(start);
        }
    }

    #[inline]
    fn farthest(&self, distance: impl Fn(DVec2) -> f64) -> DVec2 {
        let mut best = self.points[0];
        let mut greatest = distance(best);
        for &point in &self.points[1..] {
            if distance(point) > greatest {
                greatest = distance(point);
                best = point;
            }
        }
        best
    }
}
