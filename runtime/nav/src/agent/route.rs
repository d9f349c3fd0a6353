//! An agent's path, and its progress along it.

use glam::{Vec2, Vec3};
use prowl_base::math::ground;
use serde::{Deserialize, Serialize};

use super::doors::LockWatch;
use super::route_watch::RouteWatch;
use crate::mesh::{AreaSet, Barriers};
use crate::query::{GoalPlace, Trip, length_through, nearest_on_segment};
use crate::{Crossing, Filter, KeyRing, Location, NavMesh, Path, PathStatus, Query};

/// Within this many meters of where it would stop, the end of an agent's path moves with its goal.
const TRACKING_DISTANCE: f32 = 3.0;
/// The end of a path follows a goal that has moved by up to this many meters. Beyond that it waits for a new path.
const MAX_END_MOVE: f32 = 2.0;

/// An agent that is off its path tries to skip at most this many corners in one look.
const MAX_CORNERS_PASSED: usize = 4;
/// The cosine of a turn that an agent can begin early, sliding along the wall.
const GENTLE_TURN: f32 = 0.65;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Route {
    pub path: Path,
    /// The index of the corner that the agent is heading for.
    pub next: usize,
    /// Meters from that corner to the end.
    beyond: f32,
    /// The goal or threat position that the path was planned for, and the seconds since then.
    pub planned_for: Vec3,
    pub age: f32,
    pub forbidden: AreaSet,
    #[serde(rename = "is_even")]
    has_uniform_cost: bool,
    pub watch: RouteWatch,
    pub locks: Option<Box<LockWatch>>,
    /// The agent has been pushed off the path, so it must check that the next corner is still visible.
    pub has_strayed: bool,
    /// The horizontal meters between the goal and its place on the floor.
    pub goal_margin: f32,
    /// If the path does not end at the goal's place on the floor: that place, or the goal if it has none.
    pub unreached_goal: Option<Vec3>,
}

impl Route {
    pub fn clear(&mut self) {
        self.path.clear();
        self.locks = None;
        self.goal_margin = 0.0;
        self.unreached_goal = None;
    }

    /// What stops the agent's steps: its forbidden areas, and every door that is not open.
    #[inline(always)]
    pub fn barriers(&self) -> Barriers {
        Barriers { areas: self.forbidden, keys: KeyRing::STEP }
    }

    /// Begins to follow the path that a search for `goal` has written.
    pub fn begin(&mut self, query: &Query, filter: &Filter, trip: &Trip, goal: Vec3) {
        self.set_goal(goal, trip.place);
        self.start_following(query);
        if !trip.reaches_goal {
            self.watch.expect_shortfall(goal, trip.end.position, filter);
        }
    }

    /// Notes how the end of a new path relates to its goal.
    pub fn set_goal(&mut self, goal: Vec3, place: GoalPlace) {
        self.goal_margin = 0.0;
        self.unreached_goal = None;
        match place {
            GoalPlace::Floor(place) if self.path.status() == PathStatus::Complete => {
                self.goal_margin = ground(place.position - goal).length();
            }
            GoalPlace::Floor(place) => self.unreached_goal = Some(goal.with_y(place.position.y)),
            GoalPlace::Beside(_) | GoalPlace::Nowhere => self.unreached_goal = Some(goal),
        }
    }

    /// Starts at the beginning of a new path.
    pub fn start_following(&mut self, query: &Query) {
        self.age = 0.0;
        self.forbidden = query.forbidden.areas;
        self.has_uniform_cost = query.has_uniform_areas();
        self.has_strayed = false;
        self.watch = RouteWatch::new(query.mesh, &self.path);
        self.locks = LockWatch::new(query, &self.path);
        self.head_for(1.min(self.path.points.len() - 1));
    }

    /// Skips the part of the path that an agent has passed while it waited for it.
    pub fn join_from(&mut self, position: Vec3) {
        let Some(start) = self.path.points.first().filter(|start| start.position != position) else { return };
        self.has_strayed = true;
        let point = ground(position).as_dvec2();
        // The agent has followed another path, which may have been twice as winding.
        let mut reach = 2.0 * f64::from(start.position.distance(position));
        let mut nearest = f64::INFINITY;
        let mut next = self.next;
        for (index, leg) in self.path.points.windows(2).enumerate() {
            if reach < 0.0 || self.path.has_link_at(index) {
                break;
            }
            let [from, to] = [leg[0], leg[1]].map(|corner| ground(corner.position).as_dvec2());
            let distance = nearest_on_segment(from, to, point).distance(point);
            if distance < nearest {
                nearest = distance;
                next = index + 1;
            }
            reach -= from.distance(to);
        }
        self.head_for(next);
    }

    /// Whether the rest of the exact path uses a link that has been disabled, moved or removed.
    pub fn has_closed_link_ahead(&self, mesh: &NavMesh) -> bool {
        self.path.exact_crossings().any(|(corner, crossing)| *corner >= self.next && !crossing.is_open_on(mesh))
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

    /// The length along the ground from a position to the end.
    pub fn remaining_along_ground(&self, mesh: Option<&NavMesh>, position: Vec3, is_on_link: bool) -> f32 {
        let Some(next) = self.next_corner() else { return 0.0 };
        let on_floor =
            if is_on_link { None } else { mesh.and_then(|mesh| mesh.snap(position, crate::DEFAULT_SNAP_RANGE)) };
        let mut start = on_floor.unwrap_or(*next);
        if on_floor.is_none() {
            start.position = position;
        }
        let corners = std::iter::once(start).chain(self.path.points[self.next..].iter().copied());
        length_through(mesh, corners, |index| match index.checked_sub(1) {
            None => on_floor.is_none(),
            Some(ahead) => self.path.has_link_at(self.next + ahead),
        })
    }

    /// Whether the path ends at the goal's place on the floor.
    pub fn ends_at_goal(&self) -> bool {
        self.unreached_goal.is_none()
    }

    /// The last straight part of the way from a position to the end.
    pub fn last_leg(&self, position: Vec3) -> Vec2 {
        match self.path.points.get(self.next..) {
            Some([.., corner, end]) => ground(end.position - corner.position),
            Some([end]) => ground(end.position - position),
            _ => Vec2::ZERO,
        }
    }

    /// The distance to the last corner before the end, given the distance to the end. It is 0 after that corner.
    pub fn to_last_corner(&self, remaining: f32) -> f32 {
        let Some([.., corner, end]) = self.path.points.get(self.next..) else { return 0.0 };
        remaining - ground(end.position - corner.position).length()
    }

    /// Whether the path bends only for the costs of areas, and no wall is between a location and the end.
    pub fn sees_end_across_areas(&self, mesh: &NavMesh, feet: &Location) -> bool {
        !self.has_uniform_cost && self.path.points.last().is_some_and(|end| mesh.has_no_wall_between(feet, end))
    }

    /// Moves the end of the path along the floor to a goal that has moved a little, so that a follower close behind
    /// needs no search for each of the leader's steps.
    pub fn move_end(&mut self, mesh: &NavMesh, feet: &Location, goal: Vec3, within: f32) {
        let Some(&end) = self.path.points.last() else { return };
        let can_move = self.ends_at_goal()
            && self.next > 0
            && self.remaining(feet.position) < within + TRACKING_DISTANCE
            && ground(goal - end.position).length() < MAX_END_MOVE
            && mesh.is_valid(&end);
        if !can_move {
            return;
        }
        let moved = mesh.slide(&end, goal, self.barriers());
        let last = self.path.points.len() - 1;
        self.path.points[last] = moved;
        self.goal_margin = ground(moved.position - goal).length().min(mesh.agent_dimensions().radius);
        self.has_strayed = true;
        self.head_for(self.next);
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

    /// An agent that is steered around others never hits a corner exactly, and must not turn back for it. `reach` is
    /// how near is near enough.
    #[inline]
    pub fn round_corner(&mut self, position: Vec3, reach: f32) {
        let Some([before, corner, after, ..]) = self.path.points.get(self.next.saturating_sub(1)..) else { return };
        let offset = ground(position - corner.position);
        if offset.length_squared() > reach * reach || self.next == 0 || self.path.has_link_at(self.next) {
            return;
        }
        let inward = ground(corner.position - before.position).normalize_or_zero();
        let is_gentle = inward.dot(ground(after.position - corner.position).normalize_or_zero()) > GENTLE_TURN;
        if is_gentle || offset.dot(inward) > 0.0 {
            self.head_for(self.next + 1);
        }
    }

    /// Moves `stride` meters along the path, but not past the next link.
    pub fn advance(&mut self, mesh: &NavMesh, mut feet: Location, mut stride: f32) -> Location {
        while let Some(&corner) = self.next_corner() {
            let leg = (corner.position - feet.position).with_y(0.0);
            let length = leg.length();
            if length > stride {
                return mesh.slide(&feet, feet.position + leg * (stride / length), self.barriers());
            }
            let is_in_line = mesh.is_valid(&corner) && !self.has_strayed;
            feet = if is_in_line { corner } else { mesh.slide(&feet, corner.position, self.barriers()) };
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
    pub fn look_ahead(&mut self, mesh: &NavMesh, feet: &Location, radius: f32, keys: KeyRing) -> bool {
        let sees = |route: &Self, corner: usize| {
            // The path may lead through a shut door, but a shortcut must not.
            let barriers =
                Barriers { areas: route.forbidden, keys: if corner > route.next { KeyRing::STEP } else { keys } };
            let Some(corner) = route.path.points.get(corner) else { return false };
            mesh.ends_at(&mesh.walk(feet, ground(corner.position).as_dvec2(), barriers, |_, _| {}), corner)
        };
        // A corner that leads around an expensive area does not block the view, but must not be cut by much.
        let is_near = self.next_corner().is_some_and(|corner| corner.position.distance(feet.position) < 4.0 * radius);
        if self.has_uniform_cost || is_near {
            // A rounded corner is several corners of the path, and the agent may have been pushed past them all.
            let mut farthest = None;
            for corner in self.next + 1..self.path.points.len().min(self.next + MAX_CORNERS_PASSED + 1) {
                let is_close = self.path.points[corner - 1].position.distance(feet.position) < 4.0 * radius;
                if self.path.has_link_at(corner - 1) || (corner > self.next + 1 && !is_close) {
                    break;
                }
                if sees(self, corner) {
                    farthest = Some(corner);
                }
            }
            if let Some(corner) = farthest {
                self.head_for(corner);
                return true;
            }
        }
        if sees(self, self.next) {
            return true;
        }
        let came_by_link = self.path.crossings().iter().any(|(corner, _)| corner + 1 == self.next);
        // An agent that has been pushed back needs the last corner again. One that is beside its path needs a new path.
        let is_before = |corner: usize| {
            let [first, second] = [corner, corner + 1].map(|corner| self.path.points[corner].position);
            ground(first - feet.position).dot(ground(second - first)) > 0.0
        };
        let can_go_back = (2..self.path.points.len()).contains(&self.next)
            && !came_by_link
            && is_before(self.next - 1)
            && sees(self, self.next - 1);
        if can_go_back {
            self.head_for(self.next - 1);
        }
        can_go_back
    }
}
