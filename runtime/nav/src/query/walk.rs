//! Straight movement along the navmesh: the raycast, and an agent's step.

use std::cell::RefCell;

use glam::{DVec2, Vec3};
use prowl_base::math::from_ground;

use super::frontier::Frontier;
use super::{Filter, Location, NotFinite, Query, flat, is_far_from_line, nearest_on_segment, require_finite};
use crate::NavMesh;
use crate::mesh::{Barriers, Edge, PolygonId};

/// A walk that ends less than this many meters beyond a wall counts as arriving, because positions are only `f32`.
const WALL_TOLERANCE: f64 = 1e-3;

/// The result of a navmesh raycast.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Raycast {
    /// The point on the navmesh above or below the target, or the point where the ray hit a wall.
    pub end: Location,
    /// If the ray was blocked: the wall's unit normal, which points into the navmesh.
    pub wall_normal: Option<Vec3>,
}

thread_local! {
    static FLOOD: RefCell<Frontier<PolygonId>> = RefCell::default();
}

impl Query<'_> {
    /// Casts a ray along the navmesh surface from `from` toward `to`, as seen from above. The border of a forbidden
    /// area counts as a wall. `None` if `from` is not near the navmesh.
    pub fn raycast(&self, from: Vec3, to: Vec3) -> Result<Option<Raycast>, NotFinite> {
        require_finite(&[from, to], self.range)?;
        if self.mesh.is_unloaded(from) || self.mesh.is_unloaded(to) {
            return Ok(self.coarse_raycast(from, to));
        }
        Ok(self.mesh.snap(from, self.range).map(|start| self.mesh.walk(&start, flat(to), self.forbidden, |_, _| {})))
    }
}

impl NavMesh {
    /// [`Query::raycast`] with no filter.
    pub fn raycast(&self, from: Vec3, to: Vec3) -> Result<Option<Raycast>, NotFinite> {
        self.query(&Filter::default()).raycast(from, to)
    }

    /// Whether a raycast reached a location, on the same story.
    pub(crate) fn ends_at(&self, walk: &Raycast, goal: &Location) -> bool {
        walk.wall_normal.is_none()
            && (walk.end.position.y - goal.position.y).abs()
                < self.agent_dimensions().height.midpoint(self.agent_dimensions().step)
    }

    /// Walks in a straight line. Calls `cross` with each polygon on the way, and the fraction of the line that lies
    /// in it.
    #[inline]
    pub(crate) fn walk(
        &self,
        start: &Location,
        goal: DVec2,
        forbidden: Barriers,
        mut cross: impl FnMut(PolygonId, f64),
    ) -> Raycast {
        let from = self.strictly_inside(start);
        let mut polygon = start.polygon;
        let mut done = 0.0;
        let ray = goal - from;
        for _ in 0..self.polygon_count() {
            let leaves_by =
                |&(a, b, _): &(DVec2, DVec2, &Edge)| ray.perp_dot(a - from) <= 0.0 && ray.perp_dot(b - from) > 0.0;
            let Some((a, b, edge)) = self.sides(polygon).find(leaves_by) else { break };
            let inward = (b - a).perp();
            let goal_side = inward.dot(goal - a);
            let start_side = inward.dot(from - a);
            if goal_side >= 0.0 {
                break;
            }
            let share = start_side / (start_side - goal_side);
            if let Some(beyond) = edge.open_beyond(self, forbidden) {
                cross(polygon, share - done);
                polygon = beyond;
                done = share;
                continue;
            }
            if self.clamp_into(polygon, goal).distance(goal) < WALL_TOLERANCE {
                break;
            }
            let hit = nearest_on_segment(a, b, from + ray * share);
            let normal = inward.normalize().as_vec2();
            return Raycast { end: self.location(polygon, hit), wall_normal: Some(from_ground(normal)) };
        }
        cross(polygon, 1.0 - done);
        Raycast { end: self.location(polygon, self.clamp_into(polygon, goal)), wall_normal: None }
    }

    /// A short step that slides along walls and stays on the same story, like Detour's `moveAlongSurface`.
    pub(crate) fn slide(&self, from: &Location, to: Vec3, forbidden: Barriers) -> Location {
        let start = flat(from.position);
        let goal = flat(to);
        if self.contains(from.polygon, goal) || self.clamp_into(from.polygon, goal) == goal {
            return self.location(from.polygon, goal);
        }
        self.flood(
            from.polygon,
            start.midpoint(goal),
            start.distance(goal) / 2.0 + WALL_TOLERANCE,
            forbidden,
            |polygons| {
                let nearest = polygons.iter().map(|&polygon| (polygon, self.clamp_into(polygon, goal)));
                let best = nearest.min_by(|a, b| a.1.distance_squared(goal).total_cmp(&b.1.distance_squared(goal)));
                best.map_or(*from, |(polygon, at)| self.location(polygon, at))
            },
        )
    }

    /// Reports each wall that faces a location from within `reach`, as its inward unit normal and its distance.
    pub(crate) fn walls_facing(
        &self,
        location: &Location,
        reach: f64,
        forbidden: Barriers,
        mut report: impl FnMut(DVec2, f64),
    ) {
        let point = flat(location.position);
        let is_near = |&(a, b, _): &(DVec2, DVec2, &Edge)| {
            let inside = (b - a).perp_dot(point - a);
            inside * inside <= reach * reach * a.distance_squared(b)
        };
        if !self.sides(location.polygon).any(|side| is_near(&side)) {
            return;
        }
        self.flood(location.polygon, point, reach, forbidden, |polygons| {
            for (a, b, edge) in polygons.iter().flat_map(|&polygon| self.sides(polygon)).filter(is_near) {
                let length = a.distance(b);
                let along = (b - a).normalize();
                let is_alongside = (WALL_TOLERANCE..length - WALL_TOLERANCE).contains(&along.dot(point - a));
                if is_alongside
                    && along.perp_dot(point - a) > -WALL_TOLERANCE
                    && edge.open_twin(self, forbidden).is_none()
                {
                    report(along.perp(), along.perp_dot(point - a).max(0.0));
                }
            }
        });
    }

    /// Calls `read` with the polygons that can be reached from `start` through portals that touch a circle.
    pub(super) fn flood<T>(
        &self,
        start: PolygonId,
        center: DVec2,
        radius: f64,
        forbidden: Barriers,
        read: impl FnOnce(&[PolygonId]) -> T,
    ) -> T {
        FLOOD.with_borrow_mut(|polygons| {
            polygons.restart(start);
            while let Some(polygon) = polygons.next() {
                for (a, b, edge) in self.sides(polygon) {
                    let Some(beyond) = edge.open_beyond(self, forbidden) else {
                        continue;
                    };
                    if !is_far_from_line(a, b, center, radius)
                        && !polygons.has(beyond)
                        && nearest_on_segment(a, b, center).distance_squared(center) <= radius * radius
                    {
                        polygons.add(beyond);
                    }
                }
            }
            read(polygons.reached())
        })
    }
}
