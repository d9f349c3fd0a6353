//! Measures where in a column the things stand that block an agent's body.

use std::ops::Range;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::clip::{CELL_MARGIN, Interval, sides_touched};
use super::columns::{Columns, Fragment, List, Surface};
use super::compact_heightfield::{Cell, SIDE_STARTS};
use super::fast_math::{higher, lower};
use crate::mesh::NONE;

/// A point within this many cells of a side of the convex hull does not bend it.
const HULL_TOLERANCE: f64 = 2e-3;

/// The part of a triangle that is between two heights, as seen from above.
struct Slice {
    /// The heights that were asked for, limited to those of the triangle.
    heights: [f64; 2],
    /// The triangle's lowest and highest point.
    limits: [f64; 2],
    /// A convex polygon, or the two ends of a vertical triangle's slice.
    corners: [DVec2; 6],
    count: usize,
    /// Then the polygon is clockwise in (x, z).
    faces_up: bool,
}

impl Slice {
    fn new(&[a, b, c]: &[DVec3; 3], surface: Surface, heights: [f32; 2]) -> Self {
        let limits = [a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y)];
        let heights @ [low, high] = limited(heights, limits);
        let mut corners = [DVec2::ZERO; 6];
        let mut count = 0;
        for [from, to] in [[c, a], [a, b], [b, c]] {
            if (from.y < low && to.y < low) || (from.y > high && to.y > high) || low > high {
                continue;
            }
            let at_height = |y: f64| from.xz() + (to - from).xz() * ((y - from.y) / (to.y - from.y));
            if !(low..=high).contains(&from.y) {
                corners[count] = at_height(from.y.clamp(low, high));
                count += 1;
            }
            corners[count] = if (low..=high).contains(&to.y) { to.xz() } else { at_height(to.y.clamp(low, high)) };
            count += 1;
        }
        if surface == Surface::Vertical
            && let Some(ends) = far_apart(&corners[..count])
        {
            corners[..2].copy_from_slice(&ends);
            count = 2;
        }
        Self { heights, limits, corners, count, faces_up: surface != Surface::Overhang }
    }

    /// Adds the corners of the part that is in a column, in cells from the column's corner.
    #[inline]
    fn add_part_in(&self, column: DVec2, points: &mut Vec<DVec2>) {
        let mut add_side = |start: DVec2, end: DVec2| {
            if let Some(Interval { from, to }) = Interval::in_cell(start, end) {
                points.extend([start + (end - start) * from, start + (end - start) * to]);
            }
        };
        let corners = &self.corners[..self.count];
        let &[first, .., last] = corners else { return };
        if corners.len() == 2 {
            return add_side(first - column, last - column);
        }
        // A corner of the column is inside the polygon if it is on the same side of every edge.
        let cell = SIDE_STARTS.map(|corner| corner.as_dvec2() * (1.0 + 2.0 * CELL_MARGIN) - CELL_MARGIN);
        let inside = if self.faces_up { 0 } else { corners.len() };
        let mut on_the_left = [0; 4];
        let mut start = last - column;
        for end in corners.iter().map(|&corner| corner - column) {
            add_side(start, end);
            for (count, corner) in on_the_left.iter_mut().zip(cell) {
                *count += usize::from((end - start).perp_dot(corner - start) > 0.0);
            }
            start = end;
        }
        for (count, corner) in on_the_left.into_iter().zip(cell) {
            if count == inside {
                points.push(corner);
            }
        }
    }
}

#[inline]
fn limited([low, high]: [f32; 2], [lowest, highest]: [f64; 2]) -> [f64; 2] {
    let [low, high] = [low, high].map(f64::from);
    [if low > lowest { low } else { lowest }, if high < highest { high } else { highest }]
}

/// What blocks an agent who comes to one column from a floor at one height.
#[derive(Clone)]
struct Obstacle {
    at: IVec2,
    /// The `floor` and the `top` of the cell that the agent comes from.
    from: [f32; 2],
    passable_below: f32,
    /// Its convex hull in [`WallFinder::hulls`], counter-clockwise.
    hull: Range<usize>,
}

pub(super) struct WallFinder {
    /// The latest obstacles, by their position. Up to eight cells ask about the same column.
    recent: Vec<Option<Obstacle>>,
    /// For each triangle, an index into `slices`. Along a level floor, every cell needs the same slice of a wall.
    latest_slice: Vec<u32>,
    slices: Vec<Slice>,
    /// The fragments of the current column that may be in the way.
    blocking: Vec<Fragment>,
    points: Vec<DVec2>,
    hulls: Vec<DVec2>,
}

impl WallFinder {
    pub fn new(columns: &Columns) -> Self {
        Self {
            latest_slice: vec![NONE; columns.triangles.len()],
            slices: Vec::with_capacity(256),
            blocking: Vec::new(),
            points: Vec::new(),
            hulls: Vec::with_capacity(1024),
            recent: vec![None; 3 * columns.width],
        }
    }

    /// Reports the faces that block an agent who walks from `cell`, in the column `at`, into the column `at + toward`.
    /// They are in cells from the corner of `at`.
    ///
    /// Returns the height of floor up to which an agent passes under them.
    pub fn find(
        &mut self,
        columns: &Columns,
        cell: &Cell,
        at: IVec2,
        toward: IVec2,
        mut report: impl FnMut([DVec2; 2]),
    ) -> f32 {
        let column = at + toward;
        let slot = column.y as usize % 3 * columns.width + column.x as usize;
        let from = [cell.floor, cell.top];
        let Obstacle { passable_below, hull, .. } = match &self.recent[slot] {
            Some(known) if known.at == column && known.from == from => known.clone(),
            _ => {
                let passable_below = self.gather_points(columns, cell, column);
                let first = self.hulls.len();
                self.wrap_points();
                let found = Obstacle { at: column, from, passable_below, hull: first..self.hulls.len() };
                self.recent[slot].insert(found).clone()
            }
        };
        let hull = &self.hulls[hull];
        let viewer = 0.5 - toward.as_dvec2();
        let is_diagonal = toward.x != 0 && toward.y != 0;
        let Some(mut a) = hull.last().copied() else { return passable_below };
        for &b in hull {
            // A side along the column's border is a cut through the obstacle. Its surface is in a nearer column.
            let is_cut = || sides_touched(a).into_iter().zip(sides_touched(b)).any(|(a, b)| a && b);
            if (b - a).perp_dot(viewer - a) <= 0.0 && !(is_diagonal && is_cut()) {
                report([a, b].map(|end| end + toward.as_dvec2()));
            }
            a = b;
        }
        passable_below
    }

    /// Finds the corners of what is in a column between the agent's knees and the top of its head. Returns the height
    /// of floor up to which an agent passes under it.
    ///
    /// On stairs the head has several heights, and the lowest that hits anything is used. So a landing does not close
    /// the spiral stair under it only because it is low over a few treads beside the pole.
    fn gather_points(&mut self, columns: &Columns, cell: &Cell, at: IVec2) -> f32 {
        let config = columns.config;
        // Only a floor that is less than the agent's height below its knees counts as a tread.
        let knees = cell.floor + config.step;
        let deepest_tread = knees + config.grid.cell_height - config.height;
        self.blocking.clear();
        columns.collect(at, List::Floors, lower(deepest_tread, cell.floor)..=f32::MAX, &mut self.blocking);
        let mut lowest_tread = cell.top;
        let mut can_climb = false;
        for part in &self.blocking {
            lowest_tread = lower(lowest_tread, if part.high > deepest_tread { part.high } else { f32::INFINITY });
            can_climb |= (part.high > cell.floor) & (part.low <= knees);
        }
        let highest_tread = if can_climb { columns.climb(at, cell.floor) } else { cell.floor };
        let bottom = (highest_tread + config.step).next_up();
        let top = (higher(cell.top, highest_tread) + config.height).next_down();
        self.blocking.retain(|part| (part.high >= bottom) & (part.low <= top));
        columns.collect(at, List::Others, bottom..=top, &mut self.blocking);
        self.points.clear();
        let underside = self.blocking.iter().fold(f32::INFINITY, |lowest, part| lower(lowest, part.low));
        let heads = [lowest_tread, cell.top, highest_tread].map(|feet| feet + config.height);
        let Some(head) = heads.into_iter().find(|&head| underside < head) else { return f32::NEG_INFINITY };
        let heights = [knees, head];
        for part in self.blocking.iter().filter(|part| part.low < head) {
            let latest = &mut self.latest_slice[part.triangle as usize];
            if self.slices.get(*latest as usize).is_none_or(|slice| slice.heights != limited(heights, slice.limits)) {
                *latest = self.slices.len() as u32;
                self.slices.push(Slice::new(&columns.triangles[part.triangle as usize], part.surface, heights));
            }
            self.slices[*latest as usize].add_part_in(at.as_dvec2(), &mut self.points);
        }
        // If the column has headroom of its own, only an agent that comes from higher up hits its ceiling.
        let has_headroom = lowest_tread < cell.top && underside >= heads[0] && underside < heads[1];
        if has_headroom { underside - config.height } else { f32::NEG_INFINITY }
    }

    /// Quickhull, which needs no sorting and ends at once for the usual case of a flat wall.
    fn wrap_points(&mut self) {
        if let [first, second] = self.points[..] {
            return self.hulls.extend([first, second]);
        }
        let Some([first, second]) = far_apart(&self.points) else { return };
        let thickness = HULL_TOLERANCE * first.distance(second);
        if self.points.iter().all(|&point| (point - first).perp_dot(second - first).abs() <= thickness) {
            return self.hulls.extend([first, second]);
        }
        self.wrap_side(first, second);
        self.wrap_side(second, first);
    }

    /// Adds the hull's corners from `start` up to, but not including, `end`.
    fn wrap_side(&mut self, start: DVec2, end: DVec2) {
        let outside = |point: DVec2| (point - start).perp_dot(end - start);
        let corner = farthest(&self.points, outside);
        if outside(corner) > HULL_TOLERANCE * start.distance(end).max(HULL_TOLERANCE) {
            self.wrap_side(start, corner);
            self.wrap_side(corner, end);
        } else {
            self.hulls.push(start);
        }
    }
}

/// Two corners of the points' convex hull. If the points are on one line, these are its ends.
#[inline]
fn far_apart(points: &[DVec2]) -> Option<[DVec2; 2]> {
    let any = *points.first()?;
    let first = farthest(points, |point| point.distance_squared(any));
    Some([first, farthest(points, |point| point.distance_squared(first))])
}

#[inline]
fn farthest(points: &[DVec2], distance: impl Fn(DVec2) -> f64) -> DVec2 {
    let mut best = 0;
    let mut greatest = f64::NEG_INFINITY;
    for (index, &point) in points.iter().enumerate() {
        let distance = distance(point);
        best = std::hint::select_unpredictable(distance > greatest, index, best);
        greatest = if distance > greatest { distance } else { greatest };
    }
    points[best]
}
