//! A point that runs ahead of an agent along its path.

use glam::Vec2;
use prowl_base::math::{from_ground, ground};
use serde::{Deserialize, Serialize};

use crate::mesh::Barriers;
use crate::{Crossing, Location, NavMesh, Path};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct PathCursor {
    pub at: Location,
    /// The direction of the last move.
    pub heading: Vec2,
    /// The meters from here to the end of the path, as seen from above.
    pub left: f32,
    /// The index of the next corner.
    next: usize,
    /// The meters to that corner. They are counted and not measured, so that a wall cannot stall the cursor.
    to_corner: f32,
}

pub(crate) enum CursorMove {
    Walked,
    Crossed(Crossing),
    Ended,
}

impl PathCursor {
    /// A cursor at an agent's feet. The agent is heading for the corner `next`.
    pub fn new(path: &Path, next: usize, at: Location, left: f32) -> Self {
        let leg = path.points.get(next).map_or(Vec2::ZERO, |corner| ground(corner.position - at.position));
        Self { at, heading: leg.normalize_or_zero(), left, next, to_corner: leg.length() }
    }

    /// Moves up to `step` meters, but not past a corner. A link is crossed in one move.
    pub fn advance(&mut self, mesh: &NavMesh, path: &Path, forbidden: Barriers, step: f32) -> CursorMove {
        while self.to_corner <= 0.0 {
            let (Some(corner), Some(following)) = (path.points.get(self.next), path.points.get(self.next + 1)) else {
                return CursorMove::Ended;
            };
            let leg = ground(following.position - corner.position);
            let link = path.crossings().iter().find(|(corner, _)| *corner == self.next);
            self.next += 1;
            self.heading = leg.try_normalize().unwrap_or(self.heading);
            if let Some(&(_, crossing)) = link {
                let Some(landing) = current(mesh, following) else { return CursorMove::Ended };
                self.at = landing;
                self.left -= leg.length();
                return CursorMove::Crossed(crossing);
            }
            self.to_corner = leg.length();
        }
        let Some(corner) = path.points.get(self.next) else { return CursorMove::Ended };
        let step = step.min(self.to_corner);
        self.to_corner -= step;
        self.left -= step;
        self.at = if self.to_corner <= 0.0 && mesh.is_valid(corner) {
            *corner
        } else {
            mesh.slide(&self.at, corner.position - from_ground(self.heading * self.to_corner), forbidden)
        };
        CursorMove::Walked
    }
}

/// A path outlives changes to the navmesh that do not touch it, but its locations may not.
fn current(mesh: &NavMesh, location: &Location) -> Option<Location> {
    if mesh.is_valid(location) { Some(*location) } else { mesh.closest(location.position, crate::DEFAULT_SNAP_RANGE) }
}
