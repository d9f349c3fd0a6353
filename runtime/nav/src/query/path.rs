//! Pathfinding: snaps the ends, runs the search, and handles goals that cannot be reached.

use std::cell::RefCell;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::planner::Planner;
use super::{Filter, GoalPlace, LevelSearch, Location, NotFinite, Query, flat, length_through, require_finite};
use crate::coarse::Refine;
use crate::mesh::{CornerId, LinkEdge, SharedMesh};
use crate::{LinkId, LinkKind, NavMesh};

/// Whether a path reaches its goal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PathStatus {
    /// The start is not near the navmesh, so the path has no corners.
    #[default]
    None,
    /// The goal is off the navmesh or cannot be reached. The path ends at the closest reachable point.
    Partial,
    /// The path ends at the goal.
    Complete,
}

/// One traversal of an off-mesh link.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Crossing {
    /// The link that is crossed.
    pub link: LinkId,
    /// How the link is crossed.
    pub kind: LinkKind,
    /// Where the link is entered, on the navmesh.
    pub from: Vec3,
    /// Where the link is left, on the navmesh.
    pub to: Vec3,
}

/// A path between two points. Reuse a `Path`, so that searches do not allocate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Path {
    pub(crate) status: PathStatus,
    pub(crate) points: Vec<Location>,
    pub(crate) crossings: Vec<(usize, Crossing)>,
    /// The navmesh that [`length`](Self::length) measures on.
    #[serde(skip)]
    mesh: SharedMesh,
}

impl Path {
    /// Lets go of the version of the navmesh that the path was found on.
    pub(crate) fn measure_on(&mut self, mesh: &NavMesh) {
        self.mesh.set(mesh);
    }

    /// Whether the path reaches its goal.
    pub fn status(&self) -> PathStatus {
        self.status
    }

    /// The start, each turn, both ends of each link, and the end.
    #[doc(alias = "waypoints")]
    pub fn corners(&self) -> impl ExactSizeIterator<Item = Vec3> + Clone + '_ {
        self.points.iter().map(|point| point.position)
    }

    /// The off-mesh links on the path, each with the index of the corner at which it is entered.
    pub fn crossings(&self) -> &[(usize, Crossing)] {
        &self.crossings
    }

    /// The length along the ground in meters, including hills. A link counts as a straight line. The length is
    /// measured on each call, so a search does not pay for it.
    ///
    /// A path that was deserialized has no navmesh, and gives the sum of the distances between its corners.
    pub fn length(&self) -> f32 {
        self.length_on(self.mesh.get())
    }

    fn length_on(&self, mesh: Option<&NavMesh>) -> f32 {
        length_through(mesh, self.points.iter().copied(), |corner| self.has_link_at(corner))
    }

    pub(crate) fn has_link_at(&self, corner: usize) -> bool {
        self.crossings.iter().any(|&(entry, _)| entry == corner)
    }

    pub(crate) fn clear(&mut self) {
        self.status = PathStatus::None;
        self.points.clear();
        self.crossings.clear();
    }

    /// Copies the corners and the links.
    #[inline]
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.clear();
        self.points.extend_from_slice(&other.points);
        self.crossings.extend_from_slice(&other.crossings);
    }

    /// The path must end at the link's start.
    pub(super) fn push_link(&mut self, edge: &LinkEdge) {
        let crossing = Crossing { link: edge.link, kind: edge.kind, from: edge.from.position, to: edge.to.position };
        self.crossings.push((self.points.len() - 1, crossing));
        self.points.push(edge.to);
    }
}

/// The ends of a path, on the navmesh.
#[derive(Clone, Copy)]
pub(crate) struct Trip {
    pub start: Location,
    /// The goal's location, or the closest one that can be reached.
    pub end: Location,
    pub reaches_goal: bool,
    pub place: GoalPlace,
}

impl Trip {
    #[inline]
    pub(super) fn write(&self, query: &Query, planner: &mut Planner, path: &mut Path) {
        let is_complete = planner.write(query, path) && self.reaches_goal;
        path.status = if is_complete { PathStatus::Complete } else { PathStatus::Partial };
    }
}

thread_local! {
    static PLANNER: RefCell<Planner> = RefCell::default();
    static MEASURED: RefCell<Path> = RefCell::default();
}

#[inline]
pub(super) fn with_planner<T>(work: impl FnOnce(&mut Planner) -> T) -> T {
    PLANNER.with_borrow_mut(work)
}

impl NavMesh {
    /// [`Query::find_path`] with no filter.
    pub fn find_path(&self, start: Vec3, goal: Vec3, path: &mut Path) -> Result<(), NotFinite> {
        self.query(&Filter::default()).find_path(start, goal, path)
    }

    /// Writes a path on foot. `corners` are in order from the last to the first.
    #[inline]
    pub(super) fn write_turns(
        &self,
        start: Location,
        corners: impl Iterator<Item = CornerId>,
        end: Option<Location>,
        path: &mut Path,
    ) {
        path.clear();
        path.points.extend(end);
        for id in corners {
            let tile = self.tile(id.tile);
            let corner = &tile.corners[id.index as usize];
            let polygon = tile.polygon_id(tile.edges[corner.wall_out as usize].polygon);
            push_turn(&mut path.points, Location { position: corner.position(), polygon, generation: tile.generation });
        }
        push_turn(&mut path.points, start);
        path.points.reverse();
    }
}

impl Query<'_> {
    /// Finds the shortest path as seen from above, and writes it to `path`. With area costs or off-mesh links, the
    /// path almost always costs at most 2% more than the cheapest.
    #[doc(alias("findPath", "findStraightPath", "pathfinding", "astar"))]
    pub fn find_path(&self, start: Vec3, goal: Vec3, path: &mut Path) -> Result<(), NotFinite> {
        path.mesh.set(self.mesh);
        self.find_corners(start, goal, path)
    }

    fn find_corners(&self, start: Vec3, goal: Vec3, path: &mut Path) -> Result<(), NotFinite> {
        path.clear();
        require_finite(&[start, goal], self.range)?;
        let Some(start) = self.snap_start(start) else { return Ok(()) };
        if self.mesh.has_coarse_graph() {
            self.finish_search(LevelSearch::new(start, goal, Refine::All), path);
        } else {
            self.path_from(start, goal, path);
        }
        Ok(())
    }

    /// The length of the path from `start` to `goal` along the ground in meters, not counting teleports. `None` if the goal cannot
    /// be reached.
    pub fn path_length(&self, start: Vec3, goal: Vec3) -> Result<Option<f32>, NotFinite> {
        MEASURED.with_borrow_mut(|path| {
            self.find_corners(start, goal, path)?;
            let teleports = path.crossings.iter().filter(|(_, crossing)| crossing.kind == LinkKind::Teleport);
            let skipped: f32 = teleports.map(|(_, crossing)| crossing.from.distance(crossing.to)).sum();
            if path.status != PathStatus::Complete {
                return Ok(None);
            }
            Ok(Some(path.length_on(Some(self.mesh)) - skipped))
        })
    }

    /// Finds the goal that is cheapest to reach, in one search, and writes the path to it. Returns its index, or `None`
    /// if no goal can be reached. Its path costs at most 2% more than that to any other goal.
    ///
    /// With a coarse graph, it takes one search for each goal that is near enough to be the cheapest.
    #[doc(alias("multiple goals", "closest target"))]
    pub fn find_nearest_goal(&self, start: Vec3, goals: &[Vec3], path: &mut Path) -> Result<Option<usize>, NotFinite> {
        path.clear();
        path.measure_on(self.mesh);
        require_finite(&[start], self.range)?;
        require_finite(goals, self.range)?;
        if self.mesh.has_coarse_graph() {
            return self.find_nearest_goal_across_level(start, goals, path);
        }
        let Some(start) = self.mesh.snap(start, self.range) else { return Ok(None) };
        let located = goals
            .iter()
            .enumerate()
            .filter_map(|(index, &goal)| Some((index, self.mesh.place_goal(goal, self.range).location()?)));
        let reachable = Vec::from_iter(located.filter(|(_, goal)| self.reaches(&start, goal)));
        if reachable.is_empty() {
            return Ok(None);
        }
        with_planner(|planner| {
            planner.begin_with_goals(self, start, reachable.iter().map(|&(_, goal)| goal));
            planner.advance(self, None, u64::MAX);
            let (index, end) = reachable[planner.goal];
            if self.has_uniform_cost() && self.mesh.links.is_empty() {
                // A plain path is always exactly the shortest.
                planner.begin(self, start, end);
                planner.advance(self, self.mesh.landmarks_if_found(), u64::MAX);
            }
            if !planner.write(self, path) {
                path.clear();
                return Ok(None);
            }
            path.status = PathStatus::Complete;
            Ok(Some(index))
        })
    }

    fn find_nearest_goal_across_level(
        &self,
        start: Vec3,
        goals: &[Vec3],
        path: &mut Path,
    ) -> Result<Option<usize>, NotFinite> {
        let to_teleport = self.distance_to_teleports(flat(start));
        let least_cost = |goal: Vec3| {
            let meters = flat(start).distance(flat(goal)).min(to_teleport + self.distance_to_teleports(flat(goal)));
            // Both ends may be snapped toward each other.
            (meters as f32 - 2.0 * self.range) * self.min_cost
        };
        let mut candidates = Vec::from_iter(goals.iter().enumerate().map(|(index, &goal)| (least_cost(goal), index)));
        candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut nearest = None;
        let mut cheapest = f32::INFINITY;
        let mut found = Path::default();
        for (least_cost, index) in candidates {
            if least_cost >= cheapest {
                break;
            }
            self.find_path(start, goals[index], &mut found)?;
            let cost = self.path_cost(&found);
            if found.status() == PathStatus::Complete && cost < cheapest {
                nearest = Some(index);
                cheapest = cost;
                std::mem::swap(path, &mut found);
            }
        }
        Ok(nearest)
    }

    #[inline]
    pub(crate) fn trip(&self, start: Location, goal: Vec3) -> Trip {
        let place = self.mesh.place_goal(goal, self.range);
        let reached = self.reachable_end(&start, goal, place);
        let (Ok(end) | Err(end)) = reached;
        Trip { start, end, reaches_goal: reached.is_ok(), place }
    }

    pub(crate) fn path_from(&self, start: Location, goal: Vec3, path: &mut Path) {
        let trip = self.trip(start, goal);
        with_planner(|planner| {
            planner.begin(self, trip.start, trip.end);
            planner.advance(self, self.mesh.landmarks_if_found(), u64::MAX);
            trip.write(self, planner, path);
            planner.note_detour_since(self.mesh, 0);
        });
    }
}

/// Appends a corner. Removes the previous corner if the path only touches it without turning.
#[inline]
fn push_turn(points: &mut Vec<Location>, added: Location) {
    if let [.., before, middle] = points[..] {
        let first = flat(middle.position) - flat(before.position);
        let second = flat(added.position) - flat(middle.position);
        let cross = first.perp_dot(second);
        if cross * cross <= 1e-12 * (first + second).length_squared() {
            points.pop();
        }
    }
    points.push(added);
}
