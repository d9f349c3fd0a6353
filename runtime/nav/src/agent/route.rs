//! An agent's place along its path.

use glam::Vec3;
use prowl_base::math::ground;
use serde::{Deserialize, Serialize};

use crate::mesh::AreaSet;
use crate::{Crossing, Location, NavMesh, Path, PathStatus, Query};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Route {
    pub path: Path,
    /// The corner that it heads for.
    next: usize,
    /// Metres from that corner to the end.
    beyond: f32,
    /// What the path was planned for, and the seconds since.
    pub planned_for: Vec3,
    pub age: f32,
    pub forbidden: AreaSet,
    is_even: bool,
    /// Of the tiles that the path crosses.
    version: u64,
    /// It has been pushed off the line, so it must look where it is going.
    pub has_strayed: bool,
}

impl Route {
    pub fn clear(&mut self) {
        self.path.clear();
    }

    pub fn plan(&mut self, mesh: &NavMesh, query: &Query, feet: Location, goal: Vec3) {
        query.path_from(feet, goal, &mut self.path);
        (self.age, self.forbidden, self.is_even, self.has_strayed) = (0.0, query.forbidden, query.is_even(), false);
        self.version = mesh.version_along(self.path.corners());
        self.head_for(1.min(self.path.points.len() - 1));
    }

    /// Whether a changed mesh leaves this path as good as it was.
    pub fn survives(&self, mesh: &NavMesh) -> bool {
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

    /// Whether the rest of the way takes a link, which may cover no ground at all.
    pub fn has_link_ahead(&self) -> bool {
        self.path.crossings().last().is_some_and(|&(corner, _)| corner >= self.next)
    }

    /// The link that is entered at the next corner.
    pub fn link_at_next(&self) -> Option<Crossing> {
        self.path.crossings().iter().find(|(corner, _)| *corner == self.next).map(|&(_, crossing)| crossing)
    }

    /// False at the last corner.
    pub fn pass_corner(&mut self) -> bool {
        let has_more = self.next + 1 < self.path.points.len();
        if has_more {
            self.head_for(self.next + 1);
        }
        has_more
    }

    /// Walks along the path, as far as the next link at most.
    pub fn advance(&mut self, mesh: &NavMesh, mut feet: Location, mut stride: f32) -> Location {
        while let Some(&corner) = self.next_corner() {
            let leg = (corner.position - feet.position).with_y(0.0);
            let length = leg.length();
            if length > stride {
                return mesh.slide(&feet, feet.position + leg * (stride / length), self.forbidden);
            }
            let is_in_line = mesh.holds(&corner) && !self.has_strayed;
            (feet, stride) =
                (if is_in_line { corner } else { mesh.slide(&feet, corner.position, self.forbidden) }, stride - length);
            let is_blocked = ground(corner.position - feet.position).length() > 0.01;
            if is_blocked || self.link_at_next().is_some() || !self.pass_corner() {
                break;
            }
        }
        feet
    }

    /// For one that has strayed: heads for the best corner that it can walk straight to. False if there is none.
    pub fn look_ahead(&mut self, mesh: &NavMesh, feet: &Location, radius: f32) -> bool {
        let sees = |route: &Self, corner: usize| {
            let Some(corner) = route.path.points.get(corner) else { return false };
            mesh.ends_at(&mesh.walk(feet, ground(corner.position).as_dvec2(), route.forbidden, |_, _| {}), corner)
        };
        // A corner that is there to skirt dear floor can be seen past, but must not be cut by much.
        let is_near = self.next_corner().is_some_and(|corner| corner.position.distance(feet.position) < 4.0 * radius);
        if (self.is_even || is_near) && self.link_at_next().is_none() && sees(self, self.next + 1) {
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
