//! The shortest walk out from under an obstacle.

use glam::{DVec2, Vec3};
use prowl_base::math::{from_ground, ground, sides_of};

use super::{Filter, Location, Path, PathStatus, flat, nearest_on_segment};
use crate::mesh::Rectangle;
use crate::{DEFAULT_SNAP_RANGE, NavMesh, Volume};

/// The meters between the points that are tried along the edge of an obstacle.
const SPACING: f64 = 0.25;
/// The most points that are tried along one edge.
const MAX_POINTS: f64 = 64.0;
/// A point within this many meters of an obstacle's outline is on the outline.
const TOLERANCE: f64 = 0.01;

/// An agent can be covered only by an obstacle whose outline comes within this many meters.
const NEAR: f32 = 1.0;
/// A way out is looked for within this many meters.
const MAX_REACH: f32 = 200.0;

pub(crate) enum WayOut {
    /// No obstacle covers the point.
    NotCovered,
    Exit(Location),
    Trapped,
}

/// The floor that an obstacle takes.
struct Outline<'a> {
    obstacle: &'a Volume,
    corners: Vec<DVec2>,
}

impl Outline<'_> {
    /// How far inside a point is, as seen from above. It is negative outside.
    fn depth(&self, point: DVec2) -> f64 {
        let depths = sides_of(&self.corners).filter_map(|(&a, &b)| Some((b - a).try_normalize()?.perp_dot(point - a)));
        depths.fold(f64::INFINITY, f64::min)
    }
}

impl NavMesh {
    /// Finds the nearest free floor for an agent that may be under an obstacle. The walk there is on the floor as it
    /// would be without the obstacles that cover the agent. So walls, ledges and other obstacles all block it.
    pub(crate) fn way_out(&self, feet: Vec3, filter: &Filter) -> WayOut {
        let agent = self.agent_dimensions();
        let near = self.obstacles_near(Rectangle::around(&[feet], NEAR));
        if near.clone().next().is_none() {
            return WayOut::NotCovered;
        }
        if self.floor_at_feet(feet, DEFAULT_SNAP_RANGE).is_some() {
            return WayOut::NotCovered;
        }
        let reach_of = |obstacle: &Volume| ground(obstacle.size()).length() / 2.0 + 2.0 * agent.radius + 0.5;
        // This holds all that the obstacles cover, and room for a walk around a wall.
        let reach = near.clone().map(|it| ground(it.position - feet).length() + 2.0 * reach_of(it)).fold(0.0, f32::max);
        let uncarved = self.uncarved_around(Rectangle::around(&[feet], reach.min(MAX_REACH)));
        let Some(start) = uncarved.snap(feet, DEFAULT_SNAP_RANGE) else { return WayOut::NotCovered };
        if self.closest(start.position, TOLERANCE as f32 / 10.0).is_some() {
            return WayOut::NotCovered;
        }
        let covering = self.outlines_covering(start.position, near);
        if covering.is_empty() {
            return WayOut::NotCovered;
        }

        let is_blocked = |from: Vec3, to: Vec3| self.is_barred_by_others(from, to, &covering);
        let query = uncarved.query(filter);
        let mut exits: Vec<Location> = Vec::new();
        for outline in &covering {
            self.add_exits(outline, 1.2 * reach_of(outline.obstacle), flat(start.position), &mut exits);
        }
        let straight = |exit: &Location| exit.position.distance(start.position);
        exits.sort_by(|a, b| straight(a).total_cmp(&straight(b)));
        let mut path = Path::default();
        let mut best = WayOut::Trapped;
        let mut shortest = f32::INFINITY;
        for exit in exits {
            if straight(&exit) >= shortest {
                break;
            }
            query.path_from(start, exit.position, &mut path);
            let legs = || path.corners().zip(path.corners().skip(1));
            let length: f32 = legs().map(|(from, to)| from.distance(to)).sum();
            if path.status() == PathStatus::Complete && length < shortest && !legs().any(|(a, b)| is_blocked(a, b)) {
                best = WayOut::Exit(exit);
                shortest = length;
            }
        }
        best
    }

    /// Like [`way_out`](Self::way_out), where the tile is not loaded. There the walk is straight.
    pub(crate) fn coarse_way_out(&self, feet: Vec3) -> WayOut {
        let covering = self.outlines_covering(feet, self.obstacles_near(Rectangle::around(&[feet], NEAR)));
        if covering.is_empty() || self.coarse_snap(feet, TOLERANCE as f32).is_some() {
            return WayOut::NotCovered;
        }
        let start = flat(feet);
        let sides = covering.iter().flat_map(|outline| sides_of(&outline.corners));
        let mut exits = Vec::from_iter(sides.flat_map(|(&a, &b)| points_along(a, b, start)));
        exits.sort_by(|a, b| a.distance(start).total_cmp(&b.distance(start)));
        let uncarved = self.only_coarse_graph();
        let query = uncarved.query(&Filter::default());
        let walk_to = |exit: DVec2| {
            let walk = query.coarse_raycast(feet, from_ground(exit.as_vec2()))?;
            if walk.wall_normal.is_some() || self.is_barred_by_others(feet, walk.end.position, &covering) {
                return None;
            }
            self.coarse_snap(walk.end.position, TOLERANCE as f32)
        };
        exits.into_iter().find_map(walk_to).map_or(WayOut::Trapped, WayOut::Exit)
    }

    fn outlines_covering<'a>(&self, feet: Vec3, obstacles: impl Iterator<Item = &'a Volume>) -> Vec<Outline<'a>> {
        let agent = self.agent_dimensions();
        let covers = |outline: &Outline| {
            let bottom = outline.obstacle.position.y;
            let heights = bottom - agent.height - agent.step..bottom + outline.obstacle.size().y + agent.step;
            outline.depth(flat(feet)) > -TOLERANCE && heights.contains(&feet.y)
        };
        let outline_of = |obstacle| Outline { obstacle, corners: obstacle.footprint(agent.radius) };
        obstacles.map(outline_of).filter(covers).collect()
    }

    /// Whether a shut door, or an obstacle that does not cover the agent, is in the way of a straight walk.
    fn is_barred_by_others(&self, from: Vec3, to: Vec3, covering: &[Outline]) -> bool {
        let agent = self.agent_dimensions();
        let knee = Vec3::Y * agent.step;
        let is_other = |obstacle: &&Volume| !covering.iter().any(|outline| outline.obstacle == *obstacle);
        let mut others = self.obstacles_near(Rectangle::around(&[from, to], 0.0)).filter(is_other);
        others.any(|obstacle| obstacle.bars(from + knee, to + knee, agent.height - agent.step))
            || self.has_shut_door_between(from + knee, to + knee)
    }

    /// Adds points on the walls that an obstacle has cut.
    fn add_exits(&self, outline: &Outline, reach: f32, start: DVec2, exits: &mut Vec<Location>) {
        let mut polygons = Vec::from_iter(self.polygons_near(ground(outline.obstacle.position), reach));
        polygons.sort_unstable();
        polygons.dedup();
        for polygon in polygons {
            for (a, b, edge) in self.sides(polygon) {
                if !edge.is_wall() || outline.depth(a.midpoint(b)).abs() > TOLERANCE {
                    continue;
                }
                exits.extend(points_along(a, b, start).map(|at| self.location(polygon, at)));
            }
        }
    }
}

/// The points of an edge that are tried as exits. One of them is the nearest to `start`.
fn points_along(a: DVec2, b: DVec2, start: DVec2) -> impl Iterator<Item = DVec2> {
    let steps = (a.distance(b) / SPACING).ceil().clamp(1.0, MAX_POINTS);
    (0..=steps as u32).map(move |step| a.lerp(b, f64::from(step) / steps)).chain([nearest_on_segment(a, b, start)])
}
