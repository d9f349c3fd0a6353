//! Follows a stair through one column. A column can hold many treads of a steep stair, but has only one cell for them.

use glam::{DVec2, IVec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::clip::ClippedTriangle;
use super::columns::{Columns, Fragment, List};
use crate::mesh::MIN_TREAD_DEPTH;
use crate::query::nearest_on_segment;

/// Toward the pole of a spiral stair, a tread narrows to any depth. It counts down to this many meters.
const MIN_WEDGE_DEPTH: f64 = 0.005;
/// Such a tread must widen to the usual depth within this many meters.
const WEDGE_REACH: f64 = 0.3;
/// Two unit vectors count as parallel if their dot product is beyond this.
const PARALLEL: f64 = 0.9;

/// A walkable triangle as seen from above. It is clockwise in (x, z).
type Footprint = [DVec2; 3];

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
            for tread in self.within(at, List::Floors, before.next_up()..=f32::MAX) {
                if !((tread.high > reached) & (tread.low <= reached + self.config.step)) {
                    continue;
                }
                // Treads that turn back within one column wind around a pole, which must remain a wall.
                if has_turned_back && tread.low > from + self.config.max_rise {
                    continue;
                }
                match self.exposure(&tread, at) {
                    Exposure::Covered => continue,
                    Exposure::Tread(direction) => {
                        has_turned_back |= first_direction.get_or_insert(direction).dot(direction) < -PARALLEL;
                    }
                    Exposure::Top => {}
                }
                reached = tread.high;
            }
            if reached == before || reached == self.highest_floor(at) {
                return reached;
            }
        }
    }

    fn exposure(&self, tread: &Fragment, at: IVec2) -> Exposure {
        if tread.high == self.highest_floor(at) {
            return Exposure::Top;
        }
        let covers: SmallVec<[Footprint; 8]> = self.covers(tread, at, at).collect();
        if covers.is_empty() {
            return Exposure::Top;
        }
        let min_depth = self.config.cells(MIN_TREAD_DEPTH);
        let mut depth = self.config.cells(MIN_WEDGE_DEPTH);
        let mut direction = None;
        // The column may hold only a sliver of a deep tread, so look a little beyond it.
        for corner in ClippedTriangle::in_cell(self.triangle(tread.triangle, at), 1.2 * min_depth).outline() {
            if let Some(offset) = offset_from_nearest(covers.iter().copied(), corner, depth) {
                depth = offset.length();
                direction = Some(offset / depth);
            }
        }
        match direction {
            Some(direction) if depth >= min_depth || self.widens(tread, at, &covers, direction) => {
                Exposure::Tread(direction)
            }
            _ => Exposure::Covered,
        }
    }

    /// Whether a tread that is too shallow in one column is deep enough nearby, in the same direction.
    fn widens(&self, tread: &Fragment, at: IVec2, covers: &[Footprint], direction: DVec2) -> bool {
        let nearby = ClippedTriangle::in_cell(self.triangle(tread.triangle, at), self.config.cells(WEDGE_REACH));
        nearby.outline().any(|corner| {
            // That far away, the tread can be under a triangle that does not reach this column.
            let column = (at + corner.floor().as_ivec2()).clamp(IVec2::ZERO, IVec2::splat(self.width as i32 - 1));
            let covers = covers.iter().copied().chain(self.covers(tread, column, at));
            let offset = offset_from_nearest(covers, corner, self.config.cells(MIN_TREAD_DEPTH));
            offset.is_some_and(|offset| offset.normalize().dot(direction) > PARALLEL)
        })
    }

    /// The walkable triangles in a column that leave no headroom over a tread, in cells from the corner of `at`.
    fn covers(&self, tread: &Fragment, column: IVec2, at: IVec2) -> impl Iterator<Item = Footprint> {
        let above = tread.high + self.config.grid.cell_height / 2.0..tread.high + self.config.height;
        let covers = self.within(column, List::Floors, above.start..=above.end);
        let covers = covers.filter(move |cover| above.contains(&cover.low));
        covers.map(move |cover| self.triangle(cover.triangle, at).map(|corner| corner.xz()))
    }
}

/// The offset to a point from the nearest of some triangles. `None` if it is shorter than `least`.
fn offset_from_nearest(triangles: impl Iterator<Item = Footprint>, point: DVec2, least: f64) -> Option<DVec2> {
    let mut nearest = DVec2::INFINITY;
    for [a, b, c] in triangles {
        let mut is_inside = true;
        for [from, to] in [[a, b], [b, c], [c, a]] {
            if (to - from).perp_dot(point - from) > 0.0 {
                is_inside = false;
                let offset = point - nearest_on_segment(from, to, point);
                if offset.length_squared() < nearest.length_squared() {
                    nearest = offset;
                }
            }
        }
        if is_inside || nearest.length_squared() < least * least {
            return None;
        }
    }
    Some(nearest)
}
