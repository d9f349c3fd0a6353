//! The first stage: rasterizes triangles and colliders into the columns of a tile.
//!
//! All arithmetic uses world cell coordinates, so two tiles compute exactly the same heights for a column that they
//! share.

use glam::{DVec2, DVec3, IVec2, Vec3};

use super::bins::Bin;
use super::columns::{Columns, Fragments, Surface};
use super::settings::VoxelConfig;
use super::source::SelectedGeometry;
use crate::mesh::{Area, NONE};

/// A face that extends less than this fraction into a voxel does not fill it.
const VOXEL_EPSILON: f64 = 2e-3;

/// A face that rises by less than this many meters along a row has the same heights in all its cells.
const FLAT: f64 = 2e-4;

/// Rounds to the nearest integer, which is also returned as a float. The value must fit an `i32`.
///
/// Adding this constant leaves the integer in the low bits. On baseline x86-64, `f64::floor` is a library call and a
/// cast checks its range, and this is the bake's innermost loop.
#[inline]
fn round(value: f64) -> (i32, f64) {
    const SHIFT: f64 = (3_u64 << 51) as f64;
    let shifted = value + SHIFT;
    (shifted.to_bits() as i32, shifted - SHIFT)
}

#[inline]
pub(super) fn floor(value: f64) -> i32 {
    let (integer, rounded) = round(value);
    integer.wrapping_sub(i32::from(rounded > value))
}

#[inline]
fn ceil(value: f64) -> i32 {
    let (integer, rounded) = round(value);
    integer.wrapping_add(i32::from(rounded < value))
}

/// The first and last cell that an interval covers. It always covers at least one.
#[inline]
fn cells(low: f64, high: f64) -> (i32, i32) {
    let first = floor(low + VOXEL_EPSILON);
    (first, (ceil(high - VOXEL_EPSILON) - 1).max(first))
}

/// Heights from `low` to `high`.
#[derive(Clone, Copy)]
struct Extent {
    low: f64,
    high: f64,
}

impl Extent {
    const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    #[inline]
    fn with(self, value: f64) -> Self {
        self.union(Self { low: value, high: value })
    }

    // Comparisons compile to single instructions, where `f64::min` must also handle NaN.
    #[inline]
    fn union(self, other: Self) -> Self {
        Self {
            low: if other.low < self.low { other.low } else { self.low },
            high: if other.high > self.high { other.high } else { self.high },
        }
    }
}

/// The top of the voxel that holds a height, both in cell heights.
#[inline]
pub(super) fn voxel_top(height: f64) -> i32 {
    ceil(height - VOXEL_EPSILON)
}

#[derive(Default)]
pub(super) struct Voxelizer {
    fragments: Fragments,
    triangles: Vec<[DVec3; 3]>,
    rasterizer: Rasterizer,
    /// The heights of the current collider in each column, and the columns that it has touched.
    solid: Vec<Extent>,
    touched: Vec<usize>,
}

impl Voxelizer {
    /// Voxelizes the padded tile whose first cell is `origin`.
    pub fn voxelize<'a>(
        &'a mut self,
        source: &SelectedGeometry,
        bin: &Bin,
        origin: IVec2,
        config: &'a VoxelConfig,
    ) -> Columns<'a> {
        let Self { fragments, triangles, rasterizer, solid, touched } = self;
        let columns = config.width() * config.width();
        fragments.reset(columns);
        triangles.clear();
        rasterizer.set_tile(origin, config);
        let scale = DVec3::new(config.cells(1.0), 1.0, config.cells(1.0));
        let corner = DVec3::new(origin.x.into(), 0.0, origin.y.into());

        let mut has_areas = false;
        for (part, area, of_part) in bin.parts(source) {
            has_areas |= area != Area::PLAIN;
            if part.is_collider {
                solid.resize(columns, Extent::EMPTY);
            }
            for &index in of_part {
                let [a, b, c] = source.geometry.triangle(index as usize).map(Vec3::as_dvec3);
                let normal = (b - a).cross(c - a);
                let Some(surface) = classify(normal, area, config) else { continue };
                let corners = [a * scale, b * scale, c * scale];
                let triangle = triangles.len() as u32;
                triangles.push([corners[0] - corner, corners[1] - corner, corners[2] - corner]);
                if !part.is_collider {
                    rasterizer.triangle(corners, normal, |column, heights| {
                        fragments.add(column, triangle, surface, heights.low as f32, heights.high as f32);
                    });
                    continue;
                }
                rasterizer.triangle(corners, normal, |column, heights| {
                    fragments.add(column, triangle, surface, heights.low as f32, heights.high as f32);
                    if solid[column].low > solid[column].high {
                        touched.push(column);
                    }
                    solid[column] = solid[column].union(heights);
                });
            }
            // A convex solid fills each column from its lowest face to its highest.
            for column in touched.drain(..) {
                let heights = std::mem::replace(&mut solid[column], Extent::EMPTY);
                fragments.add(column, NONE, Surface::Inside, heights.low as f32, heights.high as f32);
            }
        }
        Columns { fragments, triangles, origin, width: config.width(), has_areas, config }
    }
}

/// `None` for a triangle that has no area. The normal may have any length.
#[inline]
fn classify(normal: DVec3, area: Area, config: &VoxelConfig) -> Option<Surface> {
    let length_squared = normal.length_squared();
    let upward = normal.y * normal.y;
    if length_squared == 0.0 {
        None
    } else if upward < 1e-8 * length_squared {
        Some(Surface::Vertical)
    } else if normal.y < 0.0 {
        Some(Surface::Overhang)
    } else if upward >= config.min_normal_y * config.min_normal_y * length_squared {
        Some(Surface::Walkable(area))
    } else {
        Some(Surface::Steep)
    }
}

/// Finds the heights that a triangle has in each column of a tile.
#[derive(Default)]
struct Rasterizer {
    first: IVec2,
    last: IVec2,
    width: usize,
    /// Height ranges in the current row. First come those on the lines between cells, and then those inside cells.
    heights: Vec<Extent>,
}

impl Rasterizer {
    fn set_tile(&mut self, origin: IVec2, config: &VoxelConfig) {
        self.width = config.width();
        self.first = origin;
        self.last = origin + (self.width as i32 - 1);
        self.heights.resize(2 * self.width + 1, Extent::EMPTY);
    }

    /// The corners are in cells, with heights in meters.
    fn triangle(&mut self, [mut a, mut b, mut c]: [DVec3; 3], normal: DVec3, mut emit: impl FnMut(usize, Extent)) {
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
        if first_row == last_row {
            if (self.first.y..=self.last.y).contains(&first_row) {
                self.row(first_row, &[a.truncate(), b.truncate(), c.truncate()], &mut emit);
            }
            return;
        }

        let slope = |from: DVec3, to: DVec3| {
            if to.z > from.z { (to - from).truncate() / (to.z - from.z) } else { DVec2::ZERO }
        };
        let long = slope(a, c);
        let lower = slope(a, b);
        let upper = slope(b, c);
        let section = |z: f64| {
            let short = if z < b.z { a.truncate() + lower * (z - a.z) } else { b.truncate() + upper * (z - b.z) };
            (a.truncate() + long * (z - a.z), short)
        };
        let line = |row: i32| {
            if row == first_row {
                a.z
            } else if row > last_row {
                c.z
            } else {
                f64::from(row)
            }
        };
        let start = first_row.max(self.first.y);
        let mut near = section(line(start));
        for row in start..=last_row.min(self.last.y) {
            let far = section(line(row + 1));
            if b.z > line(row) && b.z < line(row + 1) {
                self.row(row, &[near.0, near.1, b.truncate(), far.1, far.0], &mut emit);
            } else {
                self.row(row, &[near.0, near.1, far.1, far.0], &mut emit);
            }
            near = far;
        }
    }

    /// `outline` is the part of a triangle in one row, seen from the side as (x, height).
    #[inline]
    fn row<const N: usize>(&mut self, row: i32, outline: &[DVec2; N], emit: &mut impl FnMut(usize, Extent)) {
        let across = outline.iter().fold(Extent::EMPTY, |extent, point| extent.with(point.x));
        let (first, last) = cells(across.low, across.high);
        let from = first.max(self.first.x);
        let to = last.min(self.last.x);
        if from > to {
            return;
        }
        let start = (row - self.first.y) as usize * self.width + (from - self.first.x) as usize;
        let count = (to - from + 1) as usize;
        let whole = outline.iter().fold(Extent::EMPTY, |extent, point| extent.with(point.y));
        if first == last || whole.high - whole.low < FLAT {
            for column in start..start + count {
                emit(column, whole);
            }
            return;
        }

        // Two cells are the usual case for a small triangle or a wall, and need only the line between them.
        if count == 2 && last - first == 1 {
            let line = f64::from(last);
            let mut halves = [Extent::EMPTY; 2];
            let mut previous = outline[N - 1];
            for &point in outline {
                let half = &mut halves[usize::from(point.x >= line)];
                *half = half.with(point.y);
                if (previous.x >= line) != (point.x >= line) {
                    let on_line = previous.y + (point.y - previous.y) * (line - previous.x) / (point.x - previous.x);
                    halves = [halves[0].with(on_line), halves[1].with(on_line)];
                }
                previous = point;
            }
            emit(start, halves[0]);
            return emit(start + 1, halves[1]);
        }

        let heights = &mut self.heights[..2 * count + 1];
        heights.fill(Extent::EMPTY);
        let (on_lines, in_cells) = heights.split_at_mut(count + 1);
        let mut previous = outline[outline.len() - 1];
        for &point in outline {
            let cell = floor(point.x).max(first).min(last);
            if (from..=to).contains(&cell) {
                let inside = &mut in_cells[(cell - from) as usize];
                *inside = inside.with(point.y);
            }
            let (left, right) = if previous.x < point.x { (previous, point) } else { (point, previous) };
            previous = point;
            let first_line = ceil(left.x).max(from);
            let last_line = floor(right.x).min(to + 1);
            if first_line <= last_line && right.x > left.x {
                let slope = (right.y - left.y) / (right.x - left.x);
                let crossed = &mut on_lines[(first_line - from) as usize..(last_line - from) as usize + 1];
                for (on_line, line) in crossed.iter_mut().zip(first_line..) {
                    *on_line = on_line.with(left.y + slope * (f64::from(line) - left.x));
                }
            }
        }
        for ((lines, inside), column) in on_lines.windows(2).zip(in_cells).zip(start..) {
            emit(column, lines[0].union(*inside).union(lines[1]));
        }
    }
}
