//! An agent's path, and its progress along it.

use glam::Vec3;
use prowl_base::math::ground;
use serde::{Deserialize, Serialize};

use crate::mesh::AreaSet;
use crate::{Crossing, Location, NavMesh, Path, PathStatus, Query};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Route {
    pub path: Path,
    /// The index of the corner that the agent is heading for.
    next: usize,
    /// Meters from that corner to the end.
    beyond: f32,
    /// The goal or threat position that the path was planned for, and the seconds since then.
    pub planned_for: Vec3,
    pub age: f32,
    pub forbidden: AreaSet,
    #[serde(rename = "is_even")]
    has_uniform_cost: bool,
    /// A hash of the tiles that the path crosses.
    version: u64,
    /// The agent has been pushed off the path, so it must check that the next corner is still visible.
    pub has_strayed: bool,
}

impl Route {
    pub fn clear(&mut self) {
        self.path.clear();
    }

    pub fn plan(&mut self, mesh: &NavMesh, query: &Query, feet: Location, goal: Vec3) {
        query.path_from(feet, goal, &mut self.path);
        self.age = 0.0;
        self.forbidden = query.forbidden;
        self.has_uniform_cost = query.has_uniform_cost();
        self.has_strayed = false;
        self.version = mesh.version_along(self.path.corners());
        self.head_for(1.min(self.path.points.len() - 1));
    }

    /// Whether this path is still valid on a navmesh that has changed.
    pub fn is_still_valid(&self, mesh: &NavMesh) -> bool {
        self.path.status() == PathStatus::Complete
            && self.path.crossings().is_empty()
            && mesh.version_along(self.path.corners()) == self.version
    }

    fn head_for(&mut self, corner: usize) {
        self.next = corner;
        self.beyond =
            self.path.points[corner..].windows(2).map(|leg| ground(leg[1].position - leg[0].position).length()).sum();
    }

    pub fn corners_ahead(&self) -> impl Iterator<Item = Vec3> + Clone + '_ {
        self.path.corners().skip(self.next)
    }

    pub fn next_corner(&self) -> Option<&Location> {
        self.path.points.get(self.next)
    }

    pub fn remaining(&self, position: Vec3) -> f32 {
        self.next_corner().map_or(0.0, |corner| ground(corner.position - position).length() + self.beyond)
    }

    /// Whether the rest of the path uses a link. A link may cover no horizontal distance at all.
    pub fn has_link_ahead(&self) -> bool {
        self.path.crossings().last().is_some_and(|&(corner, _)| corner >= self.next)
    }

    /// The link that is entered at the next corner.
    pub fn link_at_next(&self) -> Option<Crossing> {
        self.path.crossings().iter().find(|(corner, _)| *corner == self.next).map(|&(_, crossing)| crossing)
    }

    /// Heads for the following corner. Returns false at the last corner.
    pub fn pass_corner(&mut self) -> bool {
        let has_more = self.next + 1 < self.path.points.len();
        if has_more {
            self.head_for(self.next + 1);
        }
        has_more
    }

    /// Moves `stride` meters along the path, but not past the next link.
    pub fn advance(&mut self, mesh: &NavMesh, mut feet: Location, mut stride: f32) -> Location {
        while let Some(&corner) = self.next_corner() {
            let leg = (corner.position - feet.position).with_y(0.0);
            let length = leg.length();
            if length > stride {
                return mesh.slide(&feet, feet.position + leg * (stride / length), self.forbidden);
            }
            let is_in_line = mesh.is_current(&corner) && !self.has_strayed;
            feet = if is_in_line { corner } else { mesh.slide(&feet, corner.position, self.forbidden) };
            stride -= length;
            let is_blocked = ground(corner.position - feet.position).length() > 0.01;
            if is_blocked || self.link_at_next().is_some() {
                break;
            }
            let has_more_corners = self.pass_corner();
            if !has_more_corners {
                break;
            }
        }
        feet
    }

    /// For an agent that is off its path: heads for the best corner that it can reach in a straight line. Returns
    /// false if there is none.
    pub fn look_ahead(&mut self, mesh: &NavMesh, feet: &Location, radius: f32) -> bool {
        let sees = |route: &Self, corner: usize| {
            let Some(corner) = route.path.points.get(corner) else { return false };
            mesh.ends_at(&mesh.walk(feet, ground(corner.position).as_dvec2(), route.forbidden, |_, _| {}), corner)
        };
        // A corner that leads around an expensive area does not block the view, but must not be cut by much.
        let is_near = self.next_corner().is_some_and(|corner| corner.position.distance(feet.position) < 4.0 * radius);
        if (self.has_uniform_cost || is_near) && self.link_at_next().is_none() && sees(self, self.next + 1) {
            return self.pass_corner();
        }
        if sees(self, self.next) {
            return true;
        }
        let came_by_link = self.path.crossings().iter().any(|(corner, _)| corner + 1 == self.next);
        let can_go_back = self.next > 1 && !came_by_link && sees(self, self.next - 1);
        if can_go_back {
            self.head_for(self.next - 1);
        }
        can_go_back
    }
}
