//! Finds the heights that a triangle has in each column of a tile.
//!
//! All arithmetic uses world cell coordinates, so two tiles compute exactly the same heights for a column that they
//! share.

use std::ops::Range;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use super::fast_math::{ceil, floor, round};
use super::sections::{Extent, Profile, Row, Rows};
use super::voxels::VOXEL_EPSILON;

/// A face that rises by less than this many meters has the same heights in all its cells.
const FLAT: f64 = 2e-4;

/// The first and last cell that an interval covers. It always covers at least one.
#[inline]
fn cells(low: f64, high: f64) -> (i32, i32) {
    let first = floor(low + VOXEL_EPSILON);
    (first, (ceil(high - VOXEL_EPSILON) - 1).max(first))
}

/// Takes the heights of a triangle in columns that follow each other in a row.
pub(super) trait RowSink {
    fn add_row(&mut self, first_column: usize, heights: impl ExactSizeIterator<Item = Extent>);
    fn add_flat_row(&mut self, columns: Range<usize>, heights: Extent);
}

#[derive(Default)]
pub(super) struct Rasterizer {
    first: IVec2,
    last: IVec2,
    width: usize,
    /// For each x in the tile, the limits that it sets to the current triangle's heights.
    strips: Vec<Strip>,
    /// The first and the last cell of the rectangle that the triangles so far are in.
    covered: [IVec2; 2],
}

/// The cells that have the same x.
#[derive(Clone, Copy)]
struct Strip {
    /// The heights of the triangle's part in the strip.
    heights: Extent,
    /// How much the triangle's plane rises along x, from the triangle's first corner to the strip.
    rise: Extent,
}

impl Rasterizer {
    pub fn set_tile(&mut self, origin: IVec2, width: usize) {
        self.first = origin;
        self.last = origin + (width as i32 - 1);
        self.width = width;
        self.covered = [self.last + 1, origin - 1];
        self.strips.resize(width, Strip { heights: Extent::EMPTY, rise: Extent::EMPTY });
    }

    /// The ranges of x and z, in the padded tile, outside which no triangle has been found.
    pub fn covered(&self) -> [Range<usize>; 2] {
        let [first, last] = self.covered.map(|cell| cell - self.first);
        [0, 1].map(|axis| first[axis] as usize..(last[axis] + 1).max(first[axis]) as usize)
    }

    /// The corners are in cells, with heights in meters.
    #[inline(never)]
    pub fn triangle(&mut self, [mut a, mut b, mut c]: [DVec3; 3], normal: DVec3, sink: &mut impl RowSink) {
        // A wall that lies exactly between two cells belongs to the one behind it.
        for axis in [0, 2] {
            if normal[axis] * normal[axis] > 0.98 * normal.length_squared() {
                let line = round(a[axis]).1;
                if [a, b, c].iter().all(|corner| (corner[axis] - line).abs() <= VOXEL_EPSILON) {
                    for corner in [&mut a, &mut b, &mut c] {
                        corner[axis] = line - 0.5 * normal[axis].signum();
                    }
                }
            }
        }
        if a.z > b.z {
            (a, b) = (b, a);
        }
        if b.z > c.z {
            (b, c) = (c, b);
        }
        if a.z > b.z {
            (a, b) = (b, a);
        }

        let (first_row, last_row) = cells(a.z, c.z);
        let across = Extent::of([a.x, b.x, c.x]);
        let heights = Extent::of([a.y, b.y, c.y]);
        let (first_cell, last_cell) = cells(across.low, across.high);
        let first = IVec2::new(first_cell, first_row).max(self.first);
        let last = IVec2::new(last_cell, last_row).min(self.last);
        if first.cmpgt(last).any() {
            return;
        }
        self.covered = [self.covered[0].min(first), self.covered[1].max(last)];
        if first_cell == last_cell && first_row == last_row {
            let at = first - self.first;
            return sink.add_row(at.y as usize * self.width + at.x as usize, std::iter::once(heights));
        }
        let rows = Rows::new([a, b, c], [first_row, last_row], first.y..last.y + 1);
        let Self { first: origin, width, .. } = *self;
        let column = |x: i32, z: i32| (z - origin.y) as usize * width + (x - origin.x) as usize;
        let cells_of = |row: &Row| {
            let (from, to) = cells(row.across.low, row.across.high);
            from.min(last_cell).max(first.x)..to.max(first_cell).min(last.x) + 1
        };

        if first_cell == last_cell {
            for row in rows {
                sink.add_row(column(first_cell, row.z), std::iter::once(row.heights));
            }
        } else if heights.high - heights.low < FLAT {
            for row in rows {
                let cells = cells_of(&row);
                if !cells.is_empty() {
                    sink.add_flat_row(column(cells.start, row.z)..column(cells.end, row.z), heights);
                }
            }
        } else {
            // The highest point of the triangle in a cell is where two of the lines meet that bound them. So it is
            // the lowest of three: the highest in the row, in the strip, and of the triangle's plane over the cell.
            let normal = (b - a).cross(c - a);
            let is_vertical = normal.y * normal.y < 1e-16 * normal.length_squared();
            let gradient = if is_vertical { DVec2::ZERO } else { normal.xz() / -normal.y };
            let slack = if is_vertical { f64::INFINITY } else { 0.0 };
            // A cell takes what sticks out of it by less than the epsilon, and of a wall that can be a tall part.
            let margin = if is_vertical || gradient.x.abs() > 1.0 { VOXEL_EPSILON } else { 0.0 };
            let strips = &mut self.strips[..(last.x - first.x + 1) as usize];
            let profile = Profile::new([a.truncate(), b.truncate(), c.truncate()]);
            for (strip, x) in strips.iter_mut().zip(first.x..) {
                let [left, right] = [f64::from(x) - margin, f64::from(x) + 1.0 + margin];
                strip.heights = profile.between(left, right);
                strip.rise = Extent::of([gradient.x * (left - a.x), gradient.x * (right - a.x)]);
            }
            for row in rows {
                let cells = cells_of(&row);
                if cells.is_empty() {
                    continue;
                }
                let plane = Extent::of(row.lines.map(|z| a.y + gradient.y * (z - a.z)));
                let plane = Extent { low: plane.low - slack, high: plane.high + slack };
                let strips = &strips[(cells.start - first.x) as usize..(cells.end - first.x) as usize];
                let heights = strips.iter().map(|strip| {
                    let plane = Extent { low: plane.low + strip.rise.low, high: plane.high + strip.rise.high };
                    let Extent { low, high } = plane.intersection(strip.heights).intersection(row.heights);
                    Extent { low: if high < low { high } else { low }, high }
                });
                sink.add_row(column(cells.start, row.z), heights);
            }
        }
    }
}
