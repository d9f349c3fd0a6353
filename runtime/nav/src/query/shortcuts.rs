//! Decides whether area costs or links can give a cheaper path than the shortest one. Most paths are far from both, and
//! need no second search.

use glam::DVec2;

use super::estimate::{Direction, StraightBound};
use super::{Location, Query, flat};
use crate::Bounds;
use crate::mesh::{Area, AreaSet, LinkEdge, MeshTile, Rectangle, TileRange};

/// The shortest path is kept unless another can cost less than this share of it.
pub(super) const WORTH_A_SEARCH: f64 = 0.997;
/// With more tiles in question, a look at each would cost more than the patch search.
const MAX_TILES: i64 = 400;

/// Cheap floor is looked for up to this many tiles away. In a tile of more polygons, it counts as being everywhere.
const CLEARANCE_TILES: f64 = 12.0;
const MAX_POLYGONS: usize = 200;

/// The shortest path on foot.
#[derive(Clone, Copy, Default)]
pub(super) struct Walk {
    /// Both are infinite if there is no such path. The cost is also infinite if it enters a forbidden area.
    pub length: f64,
    pub cost: f64,
}

/// What is known of floor that is cheaper than plain floor.
#[derive(Clone, Copy)]
pub(super) struct CheapFloor {
    /// The lowest cost per meter that a way can meet.
    pub rate: f64,
    /// Every way walks at least this far from the start, and to the goal, at no less than the cost of plain floor.
    pub clearances: [f64; 2],
}

impl CheapFloor {
    const NONE: Self = Self { rate: 1.0, clearances: [0.0; 2] };

    pub fn anywhere(query: &Query) -> Self {
        Self { rate: query.min_cost.into(), clearances: [0.0; 2] }
    }
}

impl Query<'_> {
    /// `None` if there can be no cheaper way than `walk`.
    pub(super) fn cheaper_way(
        &self,
        ends: [&Location; 2],
        walk: Walk,
        bound: &mut StraightBound,
    ) -> Option<CheapFloor> {
        let [start, goal] = ends.map(|end| flat(end.position));
        let limit = WORTH_A_SEARCH * walk.cost;
        if self.min_cost < 1.0 {
            if self.teleport_count() > 0 {
                return Some(CheapFloor::anywhere(self));
            }
            let rate = f64::from(self.min_cost);
            let clearances = [start, goal].map(|end| self.distance_to_cheap_floor(end, limit));
            let plain = clearances[0] + clearances[1];
            if plain + rate * (start.distance(goal) - plain).max(0.0) < limit {
                return Some(CheapFloor { rate, clearances });
            }
        }
        if !walk.cost.is_finite() || walk.length < limit {
            return Some(CheapFloor::NONE);
        }
        if self.mesh.links.is_empty() {
            return None;
        }
        bound.aim(self, std::slice::from_ref(ends[1]), CheapFloor::NONE, Direction::Forward);
        if bound.from(start) < limit && (bound.may_teleport(start, limit) || self.may_use_link(start, goal, limit)) {
            return Some(CheapFloor::NONE);
        }
        None
    }

    /// A lower bound, which need not be above `limit`.
    fn distance_to_cheap_floor(&self, point: DVec2, limit: f64) -> f64 {
        let mut cheap = AreaSet::EMPTY;
        for area in (1..=self.mesh.area_names().len() as u8).map(Area).filter(|&area| self.cost_of_area(area) < 1.0) {
            cheap |= AreaSet::of(area);
        }
        let distance_to = |bounds: Bounds| point.distance(point.clamp(flat(bounds.min), flat(bounds.max)));
        let width = f64::from(self.mesh.tile_width());
        let limit = limit.min(CLEARANCE_TILES * width).min(f32::MAX.into());
        let mut radius = limit.min(CLEARANCE_TILES / 4.0 * width);
        loop {
            let mut nearest = radius;
            let range = self.mesh.tile_range(Rectangle { min: point - radius, max: point + radius });
            for tile in self.mesh.tiles.within(range).filter(|tile| tile.areas.overlaps(cheap)) {
                let to_tile = tile.bounds.map_or(radius, distance_to);
                if to_tile < nearest && tile.polygons.len() <= MAX_POLYGONS {
                    let polygons = tile.polygons.iter().filter(|polygon| cheap.has(polygon.area));
                    nearest = polygons.map(|polygon| distance_to(polygon.bounds)).fold(nearest, f64::min);
                } else {
                    nearest = nearest.min(to_tile);
                }
            }
            if nearest < radius || radius >= limit {
                return nearest;
            }
            radius = limit.min(2.0 * radius);
        }
    }

    fn may_use_link(&self, start: DVec2, goal: DVec2, limit: f64) -> bool {
        let is_short_enough = |edge: &LinkEdge| {
            start.distance(flat(edge.from.position)) + edge.cost + goal.distance(flat(edge.to.position)) < limit
        };
        // The box around the ellipse that such a way stays in.
        let across = (goal - start).perp();
        let half_size = (limit * limit - across * across).max(DVec2::ZERO).map(f64::sqrt) / 2.0;
        let center = start.midpoint(goal);
        self.any_tile_in(Rectangle { min: center - half_size, max: center + half_size }, |tile| {
            tile.link_edges.iter().any(|edge| is_short_enough(edge) && self.allows_link(edge))
        })
    }

    /// Also true if the rectangle is too large to look through.
    fn any_tile_in(&self, place: Rectangle, is_wanted: impl Fn(&MeshTile) -> bool) -> bool {
        if !(place.max - place.min).is_finite() {
            return true;
        }
        let range @ TileRange { first, last } = self.mesh.tile_range(place);
        let size = (last.as_i64vec2() - first.as_i64vec2() + 1).min(glam::I64Vec2::splat(MAX_TILES + 1));
        size.element_product() > MAX_TILES || self.mesh.tiles.within(range).any(is_wanted)
    }
}
