//! The shortest walk out from under an obstacle.

use glam::{DVec2, Vec3};
use prowl_base::math::{ground, sides_of};

use super::{Filter, Location, Path, PathStatus, flat, nearest_on_segment};
use crate::mesh::NONE;
use crate::{DEFAULT_SNAP_RANGE, NavMesh, Volume};

/// The meters between the points that are tried along the edge of an obstacle.
const SPACING: f64 = 0.25;
/// The most points that are tried along one edge.
const MAX_POINTS: f64 = 64.0;
/// A point within this many meters of an obstacle's outline is on the outline.
const TOLERANCE: f64 = 0.01;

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
        let Some(carving) = &self.solids.carving else { return WayOut::NotCovered };
        let agent = self.agent_dimensions();
        let reach_of = |obstacle: &Volume| ground(obstacle.size()).length() / 2.0 + 2.0 * agent.radius + 0.5;
        let is_near = |obstacle: &&Volume| ground(obstacle.position - feet).length() <= 1.2 * reach_of(obstacle);
        if !carving.obstacles.iter().any(|obstacle| is_near(&obstacle)) {
            return WayOut::NotCovered;
        }
        let Some(start) = carving.base.snap(feet, DEFAULT_SNAP_RANGE) else { return WayOut::NotCovered };
        if self.closest(start.position, TOLERANCE as f32 / 10.0).is_some() {
            return WayOut::NotCovered;
        }
        let covers = |outline: &Outline| {
            let bottom = outline.obstacle.position.y;
            let heights = bottom - agent.height - agent.step..bottom + outline.obstacle.size().y + agent.step;
            outline.depth(flat(start.position)) > -TOLERANCE && heights.contains(&start.position.y)
        };
        let outline_of = |obstacle| Outline { obstacle, corners: obstacle.footprint(agent.radius) };
        let covering: Vec<Outline> = carving.obstacles.iter().filter(is_near).map(outline_of).filter(covers).collect();
        if covering.is_empty() {
            return WayOut::NotCovered;
        }

        let is_other = |obstacle: &&Volume| !covering.iter().any(|outline| outline.obstacle == *obstacle);
        let is_blocked = |from: Vec3, to: Vec3| {
            let knee = Vec3::Y * agent.step;
            let mut others = carving.obstacles.iter().filter(is_other);
            others.any(|obstacle| obstacle.bars(from + knee, to + knee, agent.height - agent.step))
        };
        let query = carving.base.query(filter);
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

    /// Adds points on the walls that an obstacle has cut.
    fn add_exits(&self, outline: &Outline, reach: f32, start: DVec2, exits: &mut Vec<Location>) {
        let mut polygons: Vec<u32> = self.index.near(ground(outline.obstacle.position), reach).collect();
        polygons.sort_unstable();
        polygons.dedup();
        for polygon in polygons {
            for (a, b, edge) in self.sides(polygon) {
                if edge.twin != NONE || outline.depth(a.midpoint(b)).abs() > TOLERANCE {
                    continue;
                }
                let steps = (a.distance(b) / SPACING).ceil().clamp(1.0, MAX_POINTS);
                let along = (0..=steps as u32).map(|step| a.lerp(b, f64::from(step) / steps));
                exits.extend(along.chain([nearest_on_segment(a, b, start)]).map(|at| self.location(polygon, at)));
            }
        }
    }
}
