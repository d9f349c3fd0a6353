//! Pathfinding: snaps the ends, chooses the search algorithm, and handles goals that cannot be reached.

use std::cell::RefCell;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::corridor::{CorridorSearch, Passage};
use super::straighten::Bend;
use super::{Filter, GoalPlace, Location, NotFinite, Query, flat, length_through, require_finite, search};
use crate::mesh::SharedMesh;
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
}

/// The corridor search follows sample points in a zigzag, which may cost this many times as much as the
/// straightened path.
const CORRIDOR_COST_SLACK: f64 = 1.15;

thread_local! {
    static CORRIDOR: RefCell<(CorridorSearch, Vec<Bend>, Path)> = RefCell::default();
    static MEASURED: RefCell<Path> = RefCell::default();
}

impl NavMesh {
    /// [`Query::find_path`] with no filter.
    pub fn find_path(&self, start: Vec3, goal: Vec3, path: &mut Path) -> Result<(), NotFinite> {
        self.query(&Filter::default()).find_path(start, goal, path)
    }

    /// Appends the corners of the shortest path from the last of `points` to `end`, and then `end`. Returns false
    /// if there is no path.
    fn append_shortest_path(&self, points: &mut Vec<Location>, end: Location) -> bool {
        let Some(start) = points.pop() else { return false };
        // The search reports the corners from last to first.
        let first = points.len();
        points.push(end);
        let found = search::shortest_path(self, &start, &end, |id| {
            let tile = self.tile(id.tile);
            let corner = &tile.corners[id.index as usize];
            let polygon = tile.polygon_id(tile.edges[corner.wall_out as usize].polygon);
            push_turn(points, first, Location { position: corner.position(), polygon, generation: tile.generation });
        });
        if !found {
            points.truncate(first);
        }
        push_turn(points, first, start);
        points[first..].reverse();
        found
    }
}

impl Query<'_> {
    /// Finds the shortest path as seen from above, and writes it to `path`. With area costs or off-mesh links, the
    /// path is within a few percent of the cheapest.
    #[doc(alias("findPath", "findStraightPath", "pathfinding", "astar"))]
    pub fn find_path(&self, start: Vec3, goal: Vec3, path: &mut Path) -> Result<(), NotFinite> {
        path.mesh.set(self.mesh);
        self.find_corners(start, goal, path)
    }

    fn find_corners(&self, start: Vec3, goal: Vec3, path: &mut Path) -> Result<(), NotFinite> {
        path.clear();
        require_finite(&[start, goal], self.range)?;
        if let Some(start) = self.snap_start(start) {
            self.path_across_level(start, goal, path);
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

    /// Returns where the goal is.
    pub(crate) fn path_from(&self, start: Location, goal: Vec3, path: &mut Path) -> GoalPlace {
        path.clear();
        let place = self.mesh.place_goal(goal, self.range);
        let reached = self.reachable_end(&start, goal, place);
        let (Ok(end) | Err(end)) = reached;
        path.points.push(start);
        let mut found = self.mesh.are_connected(&start, &end) && self.mesh.append_shortest_path(&mut path.points, end);

        if !(self.has_uniform_cost() && self.mesh.links.is_empty()) {
            let length = if found { ground_length(&path.points) } else { f64::INFINITY };
            let cost = if found && !self.has_uniform_cost() {
                path.points.windows(2).map(|leg| self.straight_cost(&leg[0], &leg[1]).unwrap_or(f64::INFINITY)).sum()
            } else {
                length
            };
            // Keep the shortest path, unless area costs or links could give a cheaper one.
            let least = (length * f64::from(self.min_cost))
                .min(self.min_cost_by_link(flat(start.position), flat(end.position)));
            if least < cost - 1e-3 {
                let was_replaced = self.replace_if_cheaper(start, end, cost, path);
                found = was_replaced || cost.is_finite();
            }
        }
        if !found {
            path.points.truncate(1);
        }
        path.status = if found && reached.is_ok() { PathStatus::Complete } else { PathStatus::Partial };
        place
    }

    fn replace_if_cheaper(&self, start: Location, end: Location, limit: f64, best: &mut Path) -> bool {
        CORRIDOR.with_borrow_mut(|(search, bends, path)| {
            if !search.run(self, &start, &end, CORRIDOR_COST_SLACK * limit) {
                return false;
            }
            path.clear();
            path.points.push(start);
            let mut from = start;
            let mut cost = 0.0;
            let mut walk = |from: Location, to: Location, portals: &mut [Passage], points: &mut Vec<Location>| {
                let first = points.len() - 1;
                if self.has_uniform_cost() && self.mesh.append_shortest_path(points, to) {
                    return ground_length(&points[first..]);
                }
                let cost = self.straighten([&from, &to], portals, bends, points);
                points.push(to);
                cost
            };
            let mut rest = &mut search.passages[..];
            while let Some((place, link_edge)) = rest.iter().enumerate().find_map(|(place, passage)| match *passage {
                Passage::LinkEdge(link_edge) => Some((place, *self.mesh.link_edge(link_edge))),
                Passage::Portal(..) => None,
            }) {
                cost += walk(from, link_edge.from, &mut rest[..place], &mut path.points) + link_edge.cost;
                let crossing = Crossing {
                    link: link_edge.link,
                    kind: link_edge.kind,
                    from: link_edge.from.position,
                    to: link_edge.to.position,
                };
                path.crossings.push((path.points.len() - 1, crossing));
                path.points.push(link_edge.to);
                from = link_edge.to;
                rest = &mut rest[place + 1..];
            }
            let is_cheaper = cost + walk(from, end, rest, &mut path.points) < limit;
            if is_cheaper {
                std::mem::swap(&mut best.points, &mut path.points);
                std::mem::swap(&mut best.crossings, &mut path.crossings);
            }
            is_cheaper
        })
    }
}

fn ground_length(points: &[Location]) -> f64 {
    points.windows(2).map(|leg| flat(leg[0].position).distance(flat(leg[1].position))).sum()
}

/// Appends a corner. Removes the previous corner if the path only touches it without turning. Points before index
/// `first` are left alone.
fn push_turn(points: &mut Vec<Location>, first: usize, added: Location) {
    if let [.., before, middle] = points[first..] {
        let first = flat(middle.position) - flat(before.position);
        let second = flat(added.position) - flat(middle.position);
        if first.perp_dot(second).abs() <= 1e-6 * (first + second).length() {
            points.pop();
        }
    }
    points.push(added);
}
