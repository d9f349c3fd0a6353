//! Paths: snapping their ends, and what to do when the goal cannot be reached.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{DEFAULT_SNAP_RANGE, Location, NotFinite, flat, require_finite, search};
use crate::nav::NavMesh;

/// Whether a path gets there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PathStatus {
    /// The start is not near the mesh, so there are no corners.
    #[default]
    None,
    /// The goal is off the mesh or cannot be reached. The path ends at the closest point that can.
    Partial,
    /// The path ends at the goal.
    Complete,
}

/// The shortest way between two points as seen from above. Reuse one, and searches allocate nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Path {
    status: PathStatus,
    pub(crate) points: Vec<Location>,
}

impl Path {
    /// Whether the path gets there.
    pub fn status(&self) -> PathStatus {
        self.status
    }

    /// The start, each turn, and the end.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = Vec3> + Clone + '_ {
        self.points.iter().map(|point| point.position)
    }

    /// The sum of the distances between the corners.
    pub fn length(&self) -> f32 {
        self.points.windows(2).fold(0.0, |sum, leg| sum + leg[0].position.distance(leg[1].position))
    }

    pub(crate) fn clear(&mut self) {
        self.status = PathStatus::None;
        self.points.clear();
    }
}

impl NavMesh {
    /// Finds the shortest path, snapping both ends to the mesh within [`DEFAULT_SNAP_RANGE`].
    pub fn find_path(&self, start: Vec3, goal: Vec3, path: &mut Path) -> Result<(), NotFinite> {
        self.find_path_within(start, goal, DEFAULT_SNAP_RANGE, path)
    }

    /// Finds the shortest path, snapping both ends to the mesh within `range` metres.
    pub fn find_path_within(&self, start: Vec3, goal: Vec3, range: f32, path: &mut Path) -> Result<(), NotFinite> {
        path.clear();
        require_finite(&[start, goal], range)?;
        if let Some(start) = self.closest(start, range, None) {
            self.path_from(start, goal, range, path);
        }
        Ok(())
    }

    pub(crate) fn path_from(&self, start: Location, goal: Vec3, range: f32, path: &mut Path) {
        path.clear();
        let reachable = self.closest(goal, range, None).filter(|end| self.are_connected(&start, end));
        let island = self.polygon(start.polygon).island;
        let end = reachable.or_else(|| self.closest(goal, f32::INFINITY, Some(island))).unwrap_or(start);

        // The search hands over the turns from the last to the first.
        let points = &mut path.points;
        points.push(end);
        let found = search::shortest_path(self, &start, &end, |vertex| {
            let polygon = self.edge(vertex.wall_out).polygon;
            push_turn(
                points,
                Location { position: vertex.position(), polygon, generation: self.polygon(polygon).generation },
            );
        });
        if !found {
            points.clear();
        }
        push_turn(points, start);
        points.reverse();
        path.status = if found && reachable.is_some() { PathStatus::Complete } else { PathStatus::Partial };
    }
}

/// Adds a corner, dropping the one before if the path merely brushes it without turning.
fn push_turn(points: &mut Vec<Location>, added: Location) {
    if let [.., before, middle] = points[..] {
        let (first, second) =
            (flat(middle.position) - flat(before.position), flat(added.position) - flat(middle.position));
        if first.perp_dot(second).abs() <= 1e-6 * (first + second).length() {
            points.pop();
        }
    }
    points.push(added);
}
