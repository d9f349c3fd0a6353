//! Finds the heights that a triangle has in each column of a tile.
//!
//! All arithmetic counts from the triangle's own first cell, so two tiles compute exactly the same heights for a column
//! that they share.

use std::ops::Range;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles, Vec4};

use super::columns::LANES;
use super::fast_math::{higher, lower, round, round_lanes, small_integers};
use super::sections::{Bands, Extents, Profile};
use super::voxels::VOXEL_EPSILON;

/// A face that rises by less than this many meters has the same heights in all its cells.
const FLAT: f32 = 2e-4;

/// How far each column of a group is from the first.
const LANE_OFFSETS: Vec4 = Vec4::new(0.0, 1.0, 2.0, 3.0);

const X: usize = 0;
const Y: usize = 1;
const Z: usize = 2;

#[derive(Default)]
pub(super) struct Rasterizer {
    first: IVec2,
    last: IVec2,
    /// For each group of columns in a row, the limits that their x sets to the current triangle's heights.
    strips: Vec<Strips>,
    /// The first and the last cell of the rectangle that the triangles so far are in.
    covered: [IVec2; 2],
}

/// A strip is the cells that have the same x.
#[derive(Clone, Copy)]
struct Strips {
    /// In the padded tile.
    x: Vec4,
    /// The heights of the triangle's part in each strip.
    heights: Extents,
    /// How much the triangle's plane rises along x, from the triangle's first corner to each strip.
    rise: Extents,
}

/// A triangle that reaches into the tile.
struct Placed {
    /// In cells from the corner of its first cell, with heights in meters.
    corners: [Vec4; 3],
    /// Its first cell, in the padded tile. It can be far outside.
    anchor: IVec2,
    /// Its last cell, from its first.
    span: IVec2,
    /// The first and the last of its cells that are inside the padded tile.
    first: IVec2,
    last: IVec2,
    heights: Extents,
}

impl Rasterizer {
    pub fn set_tile(&mut self, origin: IVec2, width: usize) {
        self.first = origin;
        self.last = origin + (width as i32 - 1);
        self.covered = [IVec2::splat(width as i32), IVec2::NEG_ONE];
        let strips = |x: usize| Strips { x: LANE_OFFSETS + x as f32, heights: Extents::EMPTY, rise: Extents::EMPTY };
        self.strips.clear();
        self.strips.extend((0..width).step_by(LANES).map(strips));
    }

    /// The ranges of x and z, in the padded tile, outside which no triangle has been found.
    pub fn covered(&self) -> [Range<usize>; 2] {
        let [first, last] = self.covered;
        [0, 1].map(|axis| first[axis] as usize..(last[axis] + 1).max(first[axis]) as usize)
    }

    /// Reports each group of columns that the triangle is in, by its index. The corners are in cells, with heights in
    /// meters.
    #[inline(always)]
    pub fn triangle(&mut self, corners: [DVec3; 3], normal: DVec3, mut report: impl FnMut(usize, Extents)) {
        let [a, b, c] = corners;
        let [min, max] = [a.xz().min(b.xz()).min(c.xz()), a.xz().max(b.xz()).max(c.xz())];
        let [first_cell, last_cell] = cells_between(min, max, normal);
        let first = first_cell.max(self.first) - self.first;
        let last = last_cell.min(self.last) - self.first;
        if first.cmpgt(last).any() {
            return;
        }
        self.covered = [self.covered[0].min(first), self.covered[1].max(last)];
        let [low, high] =
            [lower(lower(a.y as f32, b.y as f32), c.y as f32), higher(higher(a.y as f32, b.y as f32), c.y as f32)];
        let heights = Extents::splat(low, high);
        let span = last_cell - first_cell;
        if span == IVec2::ZERO {
            let group = first.x as usize / LANES;
            let heights = heights.only(self.strips[group].x, Extents::splat(first.x as f32, first.x as f32));
            return report(first.y as usize * self.strips.len() + group, heights);
        }
        let anchor = DVec3::new(first_cell.x.into(), 0.0, first_cell.y.into());
        let local = |corner: DVec3| (corner - anchor).as_vec3().extend(0.0);
        let corners = [local(a), local(b), local(c)];
        let placed = Placed { corners, anchor: first_cell - self.first, span, first, last, heights };
        if span.x == 0 {
            self.in_one_strip(&placed, report);
        } else if span.y == 0 {
            self.in_one_row(&placed, report);
        } else if high - low < FLAT {
            self.flat(&placed, report);
        } else {
            let normal = (b - a).cross(c - a);
            let is_vertical = normal.y * normal.y < 1e-16 * normal.length_squared();
            self.sloped(&placed, if is_vertical { None } else { Some(normal.xz() / -normal.y) }, report);
        }
    }

    #[inline(always)]
    fn in_one_strip(&self, placed: &Placed, mut report: impl FnMut(usize, Extents)) {
        let profile = Profile::<Z>::new(placed.corners);
        let group = placed.first.x as usize / LANES;
        let x = self.strips[group].x;
        let across = Extents::splat(placed.first.x as f32, placed.first.x as f32);
        for (z, count) in placed.rows() {
            let heights = profile.extents::<Y>(&placed.row_bands(&profile, z)).intersection(placed.heights);
            let heights = ordered(heights);
            for row in 0..count.min(LANES) {
                report((z + row) * self.strips.len() + group, heights.repeat(row).only(x, across));
            }
        }
    }

    #[inline(always)]
    fn in_one_row(&self, placed: &Placed, mut report: impl FnMut(usize, Extents)) {
        let profile = Profile::<X>::new(placed.corners);
        let across = Extents::splat(placed.first.x as f32, placed.last.x as f32);
        let row = placed.first.y as usize * self.strips.len();
        for group in placed.groups() {
            let x = self.strips[group].x;
            let heights = profile.extents::<Y>(&placed.strip_bands(&profile, x, VOXEL_EPSILON as f32));
            report(row + group, ordered(heights.intersection(placed.heights)).only(x, across));
        }
    }

    #[inline(always)]
    fn flat(&self, placed: &Placed, mut report: impl FnMut(usize, Extents)) {
        let profile = Profile::<Z>::new(placed.corners);
        for (z, count) in placed.rows() {
            let cells = placed.cells(profile.extents::<X>(&placed.row_bands(&profile, z)));
            for row in 0..count.min(LANES) {
                self.fill_row(z + row, &cells, row, |_| placed.heights, &mut report);
            }
        }
    }

    /// The highest point of a triangle in a cell is where two of the lines meet that bound them. So it is the lowest of
    /// three: the highest in the row, in the strip, and of the triangle's plane over the cell.
    #[inline(always)]
    fn sloped(&mut self, placed: &Placed, gradient: Option<DVec2>, mut report: impl FnMut(usize, Extents)) {
        let slack = if gradient.is_some() { 0.0 } else { f32::INFINITY };
        // A cell takes what sticks out of it by less than the epsilon, and of a wall that can be a tall part.
        let margin = if gradient.is_none_or(|gradient| gradient.x.abs() > 1.0) { VOXEL_EPSILON as f32 } else { 0.0 };
        let gradient = gradient.unwrap_or_default().as_vec2();
        let start = placed.corners[0];
        let profile = Profile::<X>::new(placed.corners);
        for strips in &mut self.strips[placed.groups()] {
            let bands = placed.strip_bands(&profile, strips.x, margin);
            strips.heights = profile.extents::<Y>(&bands).intersection(placed.heights);
            strips.rise = profile.rise(&bands, start, gradient.x);
        }
        let profile = Profile::<Z>::new(placed.corners);
        for (z, count) in placed.rows() {
            let bands = placed.row_bands(&profile, z);
            let cells = placed.cells(profile.extents::<X>(&bands));
            let heights = profile.extents::<Y>(&bands);
            let rise = profile.rise(&bands, start, gradient.y);
            let plane = Extents { low: rise.low + (start.y - slack), high: rise.high + (start.y + slack) };
            for row in 0..count.min(LANES) {
                let [heights, plane] = [heights.repeat(row), plane.repeat(row)];
                let heights_in = |strips: &Strips| {
                    let plane = Extents { low: plane.low + strips.rise.low, high: plane.high + strips.rise.high };
                    ordered(plane.intersection(strips.heights).intersection(heights))
                };
                self.fill_row(z + row, &cells, row, heights_in, &mut report);
            }
        }
    }

    /// Reports the groups in one of the four rows of `cells`.
    #[inline(always)]
    fn fill_row(
        &self,
        z: usize,
        cells: &RowCells,
        row: usize,
        heights_in: impl Fn(&Strips) -> Extents,
        report: &mut impl FnMut(usize, Extents),
    ) {
        let [first, last] = [cells.first[row] as usize, cells.last[row] as usize];
        if first > last {
            return;
        }
        let across = cells.across.repeat(row);
        let groups = first / LANES..last / LANES + 1;
        for (strips, group) in self.strips[groups.clone()].iter().zip(z * self.strips.len() + groups.start..) {
            report(group, heights_in(strips).only(strips.x, across));
        }
    }
}

/// The x of the first and the last cell that a triangle covers in four rows of the padded tile.
struct RowCells {
    across: Extents,
    /// The same as integers.
    first: [u32; LANES],
    last: [u32; LANES],
}

impl Placed {
    /// The groups of a row that the triangle may be in.
    #[inline(always)]
    fn groups(&self) -> Range<usize> {
        self.first.x as usize / LANES..self.last.x as usize / LANES + 1
    }

    #[inline(always)]
    fn strip_bands(&self, profile: &Profile<X>, x: Vec4, margin: f32) -> Bands {
        profile.bands(x - self.anchor.x as f32, Vec4::splat(self.span.x as f32), margin)
    }

    /// Every fourth row, with the number of rows that are left.
    #[inline(always)]
    fn rows(&self) -> impl Iterator<Item = (usize, usize)> {
        let [first, count] = [self.first.y as usize, (self.last.y - self.first.y + 1) as usize];
        (0..count.div_ceil(LANES)).map(move |step| (first + step * LANES, count - step * LANES))
    }

    #[inline(always)]
    fn row_bands(&self, profile: &Profile<Z>, z: usize) -> Bands {
        profile.bands(LANE_OFFSETS + (z as i32 - self.anchor.y) as f32, Vec4::splat(self.span.y as f32), 0.0)
    }

    /// The cells that some ranges of x cover. Each covers at least one, which may be outside the tile.
    #[inline(always)]
    fn cells(&self, across: Extents) -> RowCells {
        let first = round_lanes(across.low + (VOXEL_EPSILON as f32 - 0.5));
        let last = round_lanes(across.high - (VOXEL_EPSILON as f32 + 0.5)).max(first);
        let anchor = self.anchor.x as f32;
        let first = first.min(Vec4::splat(self.span.x as f32)) + anchor;
        let last = last.max(Vec4::ZERO) + anchor;
        let [least, most] = [Vec4::splat(self.first.x as f32), Vec4::splat(self.last.x as f32)];
        let is_inside = first.cmple(most) & last.cmpge(least);
        let across =
            Extents { low: Vec4::select(is_inside, first.max(least), most + 1.0), high: last.min(most).max(least) };
        RowCells { across, first: small_integers(across.low), last: small_integers(across.high) }
    }
}

/// Rounding can leave the lowest point of a sliver above its highest.
#[inline(always)]
fn ordered(heights: Extents) -> Extents {
    Extents { low: heights.low.min(heights.high), high: heights.high }
}

/// The first and the last cell of a triangle, given its bounds. It always covers at least one.
#[inline(always)]
fn cells_between(min: DVec2, max: DVec2, normal: DVec3) -> [IVec2; 2] {
    let nearest = |at: DVec2| IVec2::new(round(at.x).0, round(at.y).0);
    let mut first = nearest(min + (VOXEL_EPSILON - 0.5));
    let mut last = nearest(max - (VOXEL_EPSILON + 0.5));
    if last.cmplt(first).any() {
        // A wall that lies exactly between two cells belongs to the one behind it.
        let faces_on = (normal.xz() * normal.xz().abs()).cmpgt(DVec2::splat(0.98 * normal.length_squared()));
        first = IVec2::select(faces_on, first.min(last), first);
        last = last.max(first);
    }
    [first, last]
}
