//! Short straight walks from where an agent stands, to find out what is in reach.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use prowl_base::math::{from_ground, ground};

use super::footing::Footing;
use crate::mesh::Barriers;

/// Paths run along walls and through corners, which a straight walk may just touch. This is by how many meters.
const GRAZING: f32 = 0.03;

/// Unit vectors at even steps around a circle.
pub(super) fn directions_around(count: u32) -> impl Iterator<Item = Vec2> {
    (0..count).map(move |index| Vec2::from(libm::sincosf(TAU * index as f32 / count as f32)))
}

impl Footing<'_> {
    /// Where a straight walk toward a point ends, and whether it got there.
    fn walk_toward(self, point: Vec2, forbidden: Barriers) -> (Self, bool) {
        match self {
            Self::Open(here) => (Self::Open(from_ground(point).with_y(here.y)), true),
            Self::Mesh(mesh, feet) => {
                let walk = mesh.walk(&feet, point.as_dvec2(), forbidden, |_, _| {});
                (Self::Mesh(mesh, walk.end), walk.wall_normal.is_none())
            }
        }
    }

    /// The footing at a point, if no wall is in between.
    pub fn reach(self, point: Vec2, forbidden: Barriers) -> Option<Self> {
        let (end, has_arrived) = self.walk_toward(point, forbidden);
        if has_arrived {
            return Some(end);
        }
        let Self::Mesh(mesh, feet) = self else { return None };
        if ground(feet.position).distance(point) > 2.0 * mesh.agent_dimensions().radius {
            return None;
        }
        let slid = mesh.slide(&feet, from_ground(point), forbidden);
        (ground(slid.position).distance(point) < GRAZING).then_some(Self::Mesh(mesh, slid))
    }

    /// The footing at a point, if it is on this story and no wall is in between.
    pub fn reach_on_story(self, point: Vec3, forbidden: Barriers) -> Option<Self> {
        let tolerance = match self {
            Self::Mesh(mesh, _) => mesh.agent_dimensions().height / 2.0,
            Self::Open(_) => 1.0,
        };
        self.reach(ground(point), forbidden).filter(|end| (end.position().y - point.y).abs() < tolerance)
    }

    /// Like [`reach_on_story`](Self::reach_on_story), for a point that may be `margin` meters off this navmesh.
    pub fn reach_beside(self, point: Vec3, margin: f32, forbidden: Barriers) -> Option<Self> {
        let exactly = self.reach_on_story(point, forbidden);
        if exactly.is_some() || margin <= 0.0 {
            return exactly;
        }
        let nearest = self.after_step(ground(point - self.position()), forbidden);
        // The margin is wider across the corner of a room.
        if nearest.position().distance(point) < 1.5 * margin + GRAZING { Some(nearest) } else { None }
    }

    pub fn sees(self, point: Vec3, forbidden: Barriers) -> bool {
        self.reach_on_story(point, forbidden).is_some()
    }

    /// The share of a short step that is made in its direction, if the step slides along walls.
    pub fn advance_along(self, direction: Vec2, step: f32, forbidden: Barriers) -> f32 {
        ground(self.after_step(direction * step, forbidden).position() - self.position()).dot(direction) / step
    }

    /// The meters to the nearest wall that is roughly in a direction, up to `limit`.
    pub fn gap_to_wall(self, direction: Vec2, limit: f32, forbidden: Barriers) -> f32 {
        let mut gap = limit;
        if let Self::Mesh(mesh, feet) = self {
            mesh.walls_near(&feet, limit, forbidden, |wall| {
                if wall.away.dot(direction) < -0.7 {
                    gap = gap.min(wall.distance);
                }
            });
        }
        gap
    }

    /// The meters to the wall in a direction, up to `limit`.
    pub fn room(self, direction: Vec2, limit: f32, forbidden: Barriers) -> f32 {
        let here = ground(self.position());
        ground(self.walk_toward(here + direction * limit, forbidden).0.position()).distance(here)
    }
}
