//! The first stage: rasterizes triangles and colliders into spans of voxels.
//!
//! All arithmetic uses world cell coordinates, with heights in meters, so two tiles compute exactly the same spans for a cell that they
//! share.

use glam::{DVec2, DVec3, IVec2, Vec3};

use super::bins::Bin;
use super::columns::{Columns, Fragments};
use super::settings::VoxelConfig;
use super::source::SelectedGeometry;
use super::spans::{RankedArea, Span, Spans};
use crate::mesh::Area;

/// A face that extends less than this fraction into a voxel does not fill it.
const VOXEL_EPSILON: f64 = 2e-3;

/// A face that rises by less than this many meters along a row has the same span in all its cells.
const FLAT: f64 = 2e-4;

/// `f64::floor` is a library call on baseline x86-64, and this is the bake's innermost loop.
#[inline]
pub(super) fn floor(value: f64) -> i32 {
    let truncated = value as i32;
    truncated - i32::from(f64::from(truncated) > value)
}

#[inline]
fn ceil(value: f64) -> i32 {
    -floor(-value)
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

    #[inline]
    fn span(self, walkable: Option<Area>, voxels_per_meter: f64) -> Span {
        let solid = Span { bottom: self.low as f32, top: self.high as f32, ..Span::EMPTY };
        let Some(area) = walkable else { return solid };
        Span { floor: solid.top, area: RankedArea::new(voxel_top(self.high * voxels_per_meter), area), ..solid }
    }
}

/// The top of the voxel that holds a height, both in cell heights.
#[inline]
pub(super) fn voxel_top(height: f64) -> i32 {
    ceil(height - VOXEL_EPSILON)
}

#[derive(Default)]
pub(super) struct Voxelizer {
    spans: Spans,
    fragments: Fragments,
    rasterizer: Rasterizer,
    /// The spans of the current collider, one per column, and the columns that it has touched.
    solid: Vec<Span>,
    touched: Vec<usize>,
}

impl Voxelizer {
    /// Voxelizes the padded tile whose first cell is `origin`.
    pub fn voxelize<'a>(
        &'a mut self,
        source: &'a SelectedGeometry,
        bin: &Bin,
        origin: IVec2,
        config: &'a VoxelConfig,
    ) -> Columns<'a> {
        let Self { spans, fragments, rasterizer, solid, touched } = self;
        let columns = config.width() * config.width();
        spans.reset(columns, config.grid.cell_height);
        fragments.reset(columns);
        rasterizer.set_tile(origin, config);

        for (part, area, of_part) in bin.parts(source) {
            let triangles = of_part.iter().map(|&triangle| (triangle, source.geometry.triangle(triangle as usize)));
            if !part.is_collider {
                for (triangle, corners) in triangles {
                    rasterizer.triangle(corners, area, config, |column, span| {
                        fragments.add(column, triangle, span);
                        spans.add(column, span);
                    });
                }
                continue;
            }
            // A convex solid fills each column from its lowest face to its highest.
            solid.resize(columns, Span::EMPTY);
            for (triangle, corners) in triangles {
                rasterizer.triangle(corners, area, config, |column, span| {
                    fragments.add(column, triangle, span);
                    if solid[column].top == Span::EMPTY.top {
                        touched.push(column);
                    }
                    solid[column] = solid[column].union(span);
                });
            }
            for column in touched.drain(..) {
                spans.add(column, std::mem::replace(&mut solid[column], Span::EMPTY));
            }
        }
        Columns { spans, fragments, geometry: source.geometry, origin, config }
    }
}

/// Finds the span that a triangle has in each column of a tile.
#[derive(Default)]
struct Rasterizer {
    first: IVec2,
    last: IVec2,
    width: usize,
    voxels_per_meter: DVec3,
    /// Height ranges in the current row. Even entries are on the lines between cells, and odd entries are inside
    /// cells.
    heights: Vec<Extent>,
}

impl Rasterizer {
    fn set_tile(&mut self, origin: IVec2, config: &VoxelConfig) {
        self.width = config.width();
        self.first = origin;
        self.last = origin + (self.width as i32 - 1);
        let grid = config.grid;
        self.voxels_per_meter = Vec3::new(grid.cell_size, grid.cell_height, grid.cell_size).as_dvec3().recip();
        self.heights.resize(2 * self.width + 1, Extent::EMPTY);
    }

    fn triangle(
        &mut self,
        corners: [Vec3; 3],
        area_type: Area,
        config: &VoxelConfig,
        mut emit: impl FnMut(usize, Span),
    ) {
        let corners = corners.map(|corner| corner.as_dvec3());
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let area = normal.length();
        if area == 0.0 {
            return;
        }
        let walkable = (normal.y >= area * config.min_normal_y).then_some(area_type);
        let [mut a, mut b, mut c] = corners.map(|corner| corner * self.voxels_per_meter.with_y(1.0));
        // A wall that lies exactly between two cells belongs to the one behind it.
        for axis in [0, 2] {
            if normal[axis].abs() > 0.99 * area {
                let line = f64::from(floor(a[axis] + 0.5));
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
                self.row(first_row, &[a.truncate(), b.truncate(), c.truncate()], walkable, &mut emit);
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
                self.row(row, &[near.0, near.1, b.truncate(), far.1, far.0], walkable, &mut emit);
            } else {
                self.row(row, &[near.0, near.1, far.1, far.0], walkable, &mut emit);
            }
            near = far;
        }
    }

    /// `outline` is the part of a triangle in one row, seen from the side as (x, height).
    #[inline]
    fn row(&mut self, row: i32, outline: &[DVec2], walkable: Option<Area>, emit: &mut impl FnMut(usize, Span)) {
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
            let span = whole.span(walkable, self.voxels_per_meter.y);
            for column in start..start + count {
                emit(column, span);
            }
            return;
        }

        let heights = &mut self.heights[..2 * count + 1];
        heights.fill(Extent::EMPTY);
        let mut previous = outline[outline.len() - 1];
        for &point in outline {
            let cell = floor(point.x).clamp(first, last);
            if (from..=to).contains(&cell) {
                let inside = &mut heights[2 * (cell - from) as usize + 1];
                *inside = inside.with(point.y);
            }
            let (left, right) = if previous.x < point.x { (previous, point) } else { (point, previous) };
            previous = point;
            let first_line = ceil(left.x).max(from);
            let last_line = floor(right.x).min(to + 1);
            if first_line <= last_line && right.x > left.x {
                let slope = (right.y - left.y) / (right.x - left.x);
                for line in first_line..=last_line {
                    let on_line = &mut heights[2 * (line - from) as usize];
                    *on_line = on_line.with(left.y + slope * (f64::from(line) - left.x));
                }
            }
        }
        for (cell, three) in heights.windows(3).step_by(2).enumerate() {
            emit(start + cell, three[0].union(three[1]).union(three[2]).span(walkable, self.voxels_per_meter.y));
        }
    }
}
