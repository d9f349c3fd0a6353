//! Paths: snapping their ends, choosing the search, and what to do when the goal cannot be reached.

use std::cell::RefCell;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::corridor::{CorridorSearch, Passage};
use super::straighten::Bend;
use super::{Filter, Location, NotFinite, Query, flat, require_finite, search};
use crate::{LinkId, LinkKind, NavMesh};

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

/// The taking of an off-mesh link.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Crossing {
    /// Which link.
    pub link: LinkId,
    /// How it is crossed.
    pub kind: LinkKind,
    /// Where it is entered, on the mesh.
    pub from: Vec3,
    /// Where it is left, on the mesh.
    pub to: Vec3,
}

/// The way between two points. Reuse one, and searches allocate nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Path {
    status: PathStatus,
    pub(crate) points: Vec<Location>,
    crossings: Vec<(usize, Crossing)>,
}

impl Path {
    /// Whether the path gets there.
    pub fn status(&self) -> PathStatus {
        self.status
    }

    /// The start, each turn, both ends of each link, and the end.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = Vec3> + Clone + '_ {
        self.points.iter().map(|point| point.position)
    }

    /// The links that it takes, each with the number of the corner at which it is entered.
    pub fn crossings(&self) -> &[(usize, Crossing)] {
        &self.crossings
    }

    /// The sum of the distances between the corners.
    pub fn length(&self) -> f32 {
        self.points.windows(2).fold(0.0, |sum, leg| sum + leg[0].position.distance(leg[1].position))
    }

    pub(crate) fn clear(&mut self) {
        self.status = PathStatus::None;
        self.points.clear();
        self.crossings.clear();
    }
}

/// A corridor is found by a zigzag, which may cost this many times as much as the taut path through it.
const ZIGZAG: f64 = 1.15;

thread_local! {
    static CORRIDOR: RefCell<(CorridorSearch, Vec<Bend>, Path)> = RefCell::default();
    static MEASURED: RefCell<Path> = RefCell::default();
}

impl NavMesh {
    /// [`Query::find_path`] with no filter.
    pub fn find_path(&self, start: Vec3, goal: Vec3, path: &mut Path) -> Result<(), NotFinite> {
        self.query(&Filter::default()).find_path(start, goal, path)
    }

    /// Adds the turns of the shortest walk from the last of `points` to `end`, and then `end`.
    fn extend_exactly(&self, points: &mut Vec<Location>, end: Location) -> bool {
        let Some(start) = points.pop() else { return false };
        // The search hands over the turns from the last to the first.
        let first = points.len();
        points.push(end);
        let found = search::shortest_path(self, &start, &end, |vertex| {
            let polygon = self.edge(vertex.wall_out).polygon;
            push_turn(
                points,
                first,
                Location { position: vertex.position(), polygon, generation: self.polygon(polygon).generation },
            );
        });
        points.truncate(if found { usize::MAX } else { first });
        push_turn(points, first, start);
        points[first..].reverse();
        found
    }
}

impl Query<'_> {
    /// Finds the shortest path as seen from above. With area costs or links, it is within a few percent of the cheapest.
    pub fn find_path(&self, start: Vec3, goal: Vec3, path: &mut Path) -> Result<(), NotFinite> {
        path.clear();
        require_finite(&[start, goal], self.range)?;
        if let Some(start) = self.mesh.closest(start, self.range) {
            self.path_from(start, goal, path);
        }
        Ok(())
    }

    /// The metres from `start` to `goal` along the path, teleports apart. `None` if it cannot be reached.
    pub fn path_length(&self, start: Vec3, goal: Vec3) -> Result<Option<f32>, NotFinite> {
        MEASURED.with_borrow_mut(|path| {
            self.find_path(start, goal, path)?;
            let teleports = path.crossings.iter().filter(|(_, crossing)| crossing.kind == LinkKind::Teleport);
            let skipped: f32 = teleports.map(|(_, crossing)| crossing.from.distance(crossing.to)).sum();
            Ok((path.status == PathStatus::Complete).then(|| path.length() - skipped))
        })
    }

    pub(crate) fn path_from(&self, start: Location, goal: Vec3, path: &mut Path) {
        path.clear();
        let reached = self.reachable_end(&start, goal);
        let (Ok(end) | Err(end)) = reached;
        path.points.push(start);
        let mut found = self.mesh.are_connected(&start, &end) && self.mesh.extend_exactly(&mut path.points, end);

        if !(self.is_even() && self.mesh.hops.is_empty()) {
            let length = if found { ground_length(&path.points) } else { f64::INFINITY };
            let cost = match found && !self.is_even() {
                true => path
                    .points
                    .windows(2)
                    .map(|leg| self.straight_cost(&leg[0], &leg[1]).unwrap_or(f64::INFINITY))
                    .sum(),
                false => length,
            };
            // The shortest walk stands unless something could be cheaper.
            let least = (length * f64::from(self.cheapest))
                .min(self.least_cost_by_link(flat(start.position), flat(end.position)));
            if least < cost - 1e-3 {
                found = self.replace_if_cheaper(start, end, cost, path) || cost.is_finite();
            }
        }
        path.points.truncate(if found { usize::MAX } else { 1 });
        path.status = if found && reached.is_ok() { PathStatus::Complete } else { PathStatus::Partial };
    }

    fn replace_if_cheaper(&self, start: Location, end: Location, limit: f64, best: &mut Path) -> bool {
        CORRIDOR.with_borrow_mut(|(search, bends, path)| {
            if !search.run(self, &start, &end, ZIGZAG * limit) {
                return false;
            }
            path.clear();
            path.points.push(start);
            let (mut from, mut cost) = (start, 0.0);
            let mut walk = |from: Location, to: Location, portals: &mut [Passage], points: &mut Vec<Location>| {
                let first = points.len() - 1;
                if self.is_even() && self.mesh.extend_exactly(points, to) {
                    return ground_length(&points[first..]);
                }
                let cost = self.straighten([&from, &to], portals, bends, points);
                points.push(to);
                cost
            };
            let mut rest = &mut search.passages[..];
            while let Some((place, hop)) = rest.iter().enumerate().find_map(|(place, passage)| match *passage {
                Passage::LinkEdge(hop) => Some((place, self.mesh.hops[hop])),
                Passage::Portal(..) => None,
            }) {
                cost += walk(from, hop.from, &mut rest[..place], &mut path.points) + hop.cost;
                let crossing =
                    Crossing { link: hop.link, kind: hop.kind, from: hop.from.position, to: hop.to.position };
                path.crossings.push((path.points.len() - 1, crossing));
                path.points.push(hop.to);
                (from, rest) = (hop.to, &mut rest[place + 1..]);
            }
            let is_cheaper = cost + walk(from, end, rest, &mut path.points) < limit;
            if is_cheaper {
                std::mem::swap(best, path);
            }
            is_cheaper
        })
    }
}

fn ground_length(points: &[Location]) -> f64 {
    points.windows(2).map(|leg| flat(leg[0].position).distance(flat(leg[1].position))).sum()
}

/// Adds a corner to those from `first` on, dropping the one before if the path merely brushes it without turning.
fn push_turn(points: &mut Vec<Location>, first: usize, added: Location) {
    if let [.., before, middle] = points[first..] {
        let (first, second) =
            (flat(middle.position) - flat(before.position), flat(added.position) - flat(middle.position));
        if first.perp_dot(second).abs() <= 1e-6 * (first + second).length() {
            points.pop();
        }
    }
    points.push(added);
}
