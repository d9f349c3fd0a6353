//! Follows a stair through one column. A column can hold many treads of a steep stair, but has only one cell for them.

use glam::{DVec2, IVec2, Vec3Swizzles};
use prowl_base::math::sides_of;

use super::clip::ClippedTriangle;
use super::columns::{Columns, Fragment};
use super::segment::Segment;
use crate::mesh::MIN_TREAD_DEPTH;

/// Toward the pole of a spiral stair, a tread narrows to any depth. It counts down to this many meters.
const MIN_WEDGE_DEPTH: f64 = 0.005;
/// Such a tread must widen to the usual depth within this many meters.
const WEDGE_REACH: f64 = 0.3;
/// Two unit vectors count as parallel if their dot product is beyond this.
const PARALLEL: f64 = 0.9;

/// How far a walkable surface sticks out from under the surfaces above it.
enum Exposure {
    /// Not far enough to step on.
    Covered,
    /// Far enough, in this direction, which leads down the stair.
    Tread(DVec2),
    /// The column has nothing above it.
    Top,
}

impl Columns<'_> {
    /// The greatest height that an agent reaches from the height `from` by stepping up the treads in one column.
    #[inline]
    pub fn climb(&self, at: IVec2, from: f32) -> f32 {
        if self.highest_floor(at) <= from { from } else { self.climb_treads(at, from) }
    }

    #[inline(never)]
    fn climb_treads(&self, at: IVec2, from: f32) -> f32 {
        let mut reached = from;
        let mut first_direction: Option<DVec2> = None;
        let mut has_turned_back = false;
        loop {
            let before = reached;
            for tread in self.fragments(at) {
                if !(tread.is_walkable() & (tread.high > reached) & (tread.low <= reached + self.config.step)) {
                    continue;
                }
                // Treads that turn back within one column wind around a pole, which must remain a wall.
                if has_turned_back && tread.low > from + self.config.max_rise {
                    continue;
                }
                match self.exposure(tread, at) {
                    Exposure::Covered => continue,
                    Exposure::Tread(direction) => {
                        has_turned_back |= first_direction.get_or_insert(direction).dot(direction) < -PARALLEL;
                    }
                    Exposure::Top => {}
                }
                reached = tread.high;
            }
            if reached == before {
                return reached;
            }
        }
    }

    fn exposure(&self, tread: &Fragment, at: IVec2) -> Exposure {
        if self.covers(tread, at).next().is_none() {
            return Exposure::Top;
        }
        let min_depth = self.config.cells(MIN_TREAD_DEPTH);
        // The column may hold only a sliver of a deep tread, so look a little beyond it.
        let depth = self.deepest(tread, at, 1.2 * min_depth, |point| self.offset_from_covers(tread, at, at, point));
        let is_tread = depth.length() >= min_depth
            || (depth.length() >= self.config.cells(MIN_WEDGE_DEPTH) && self.widens(tread, at, depth.normalize()));
        if is_tread { Exposure::Tread(depth.normalize()) } else { Exposure::Covered }
    }

    /// Whether a tread that is too shallow in one column is deep enough nearby, in the same direction.
    fn widens(&self, tread: &Fragment, at: IVec2, direction: DVec2) -> bool {
        let last = IVec2::splat(self.width as i32 - 1);
        let depth = self.deepest(tread, at, self.config.cells(WEDGE_REACH), |point| {
            // That far away, the tread can be under a triangle that does not reach this column.
            let column = (at + point.floor().as_ivec2()).clamp(IVec2::ZERO, last);
            shorter(self.offset_from_covers(tread, at, at, point), self.offset_from_covers(tread, column, at, point))
        });
        depth.length() >= self.config.cells(MIN_TREAD_DEPTH) && depth.normalize().dot(direction) > PARALLEL
    }

    /// The longest offset among the corners of a tread's part that is within `margin` cells of a column.
    fn deepest(&self, tread: &Fragment, at: IVec2, margin: f64, offset: impl Fn(DVec2) -> DVec2) -> DVec2 {
        let part = ClippedTriangle::in_cell(self.triangle(tread.triangle, at), margin);
        let offsets = part.outline().map(offset);
        offsets.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
    }

    /// The walkable surfaces in a column that leave no headroom over a tread.
    fn covers(&self, tread: &Fragment, column: IVec2) -> impl Iterator<Item = &Fragment> {
        let above = tread.high + self.config.grid.cell_height / 2.0..tread.high + self.config.height;
        self.fragments(column).filter(move |cover| cover.is_walkable() && above.contains(&cover.low))
    }

    /// From the nearest of a tread's covers in `column` to a point, which is in cells from the corner of `at`.
    fn offset_from_covers(&self, tread: &Fragment, column: IVec2, at: IVec2, point: DVec2) -> DVec2 {
        let triangles = self.covers(tread, column).map(|cover| self.triangle(cover.triangle, at));
        triangles.map(|corners| offset_from(corners.map(|corner| corner.xz()), point)).fold(DVec2::INFINITY, shorter)
    }
}

/// From the nearest point of a walkable triangle, which is clockwise in (x, z), to `point`.
fn offset_from(triangle: [DVec2; 3], point: DVec2) -> DVec2 {
    if sides_of(&triangle).all(|(&a, &b)| (b - a).perp_dot(point - a) <= 0.0) {
        return DVec2::ZERO;
    }
    sides_of(&triangle).map(|(&a, &b)| Segment::new(a, b).offset_to(point)).fold(DVec2::INFINITY, shorter)
}

fn shorter(a: DVec2, b: DVec2) -> DVec2 {
    if a.length_squared() <= b.length_squared() { a } else { b }
}
