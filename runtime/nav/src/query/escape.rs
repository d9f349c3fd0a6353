//! Where to flee to. The way counts as well as the end.
//!
//! This is Dijkstra's search over points on the polygons' sides. The best way is the one that stays farthest from
//! the threat, and of those the shortest.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use glam::Vec3;
use prowl_base::math::{Pose, ground, yaw_of};

use super::{Location, Path, Query, flat};
use crate::DEFAULT_SNAP_RANGE;
use crate::mesh::{EdgeId, LinkEdgeId};

/// The goal is this many meters beyond the safe distance, so that the agent gets there at full speed.
const OVERSHOOT: f32 = 1.0;
/// A move that gains less than this many meters is not worth making.
const MIN_GAIN: f32 = 0.3;
/// Ways whose distances from the threat differ by less than this many meters are equally safe.
const CLEARANCE_STEP: f32 = 0.25;
/// The meters between the points of a side, and the most gaps between them.
const SPACING: f64 = 2.0;
const MAX_GAPS: u32 = 4;

/// The point straight away from a threat that is just beyond a distance from it.
pub(crate) fn straight_away(here: Vec3, threat: Vec3, distance: f32) -> Vec3 {
    let outward = Pose { position: threat, yaw: yaw_of(here - threat, 0.0) }.forward();
    (threat + outward * (distance + OVERSHOOT)).with_y(here.y)
}

/// What a point of the search is, so that it is visited once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Point {
    Start,
    OnSide {
        edge: EdgeId,
        step: u32,
    },
    LinkEnd(LinkEdgeId),
    /// A point that is far enough from the threat.
    Safe,
}

#[derive(Clone, Copy)]
struct Node {
    point: Point,
    location: Location,
    parent: usize,
    /// How much nearer to the threat the way has come than its start is, in [`CLEARANCE_STEP`]s.
    danger: u32,
    length: f32,
}

struct Escape<'a> {
    query: &'a Query<'a>,
    threat: Vec3,
    threat_place: Option<Location>,
    /// The distance from the threat that is safe.
    distance: f32,
    /// The distance from the threat at the start.
    first_distance: f32,
    nodes: Vec<Node>,
    /// The danger, the bits of the length, and the index of each node that waits.
    open: BinaryHeap<Reverse<(u32, u32, usize)>>,
    visited: BTreeSet<Point>,
}

impl Query<'_> {
    /// The goal for an agent that must get `distance` meters from a threat. If it cannot, the farthest point that it
    /// can reach without passing the threat. `None` if it is there already.
    pub(crate) fn escape_goal(&self, feet: &Location, threat: Vec3, distance: f32) -> Option<Vec3> {
        let away = straight_away(feet.position, threat, distance);
        let walk = self.mesh.walk(feet, flat(away), self.forbidden, |_, _| {});
        if walk.end.position.distance(threat) >= distance + MIN_GAIN {
            return Some(walk.end.position);
        }
        let mut escape = Escape {
            query: self,
            threat,
            threat_place: self.mesh.place_goal(threat, DEFAULT_SNAP_RANGE).location(),
            distance,
            first_distance: feet.position.distance(threat),
            nodes: vec![Node { point: Point::Start, location: *feet, parent: 0, danger: 0, length: 0.0 }],
            open: BinaryHeap::from([Reverse((0, 0, 0))]),
            visited: BTreeSet::new(),
        };
        let end = escape.search()?;
        Some(escape.farthest_safe_goal(end))
    }
}

impl Escape<'_> {
    /// Returns the node at the end of the best way.
    fn search(&mut self) -> Option<usize> {
        let mut refuge = None;
        let mut refuge_distance = self.first_distance + MIN_GAIN;
        while let Some(Reverse((.., index))) = self.open.pop() {
            let node = self.nodes[index];
            if node.point == Point::Safe {
                return Some(index);
            }
            if !self.visited.insert(node.point) {
                continue;
            }
            let distance = node.location.position.distance(self.threat);
            if distance >= self.distance + MIN_GAIN {
                return Some(index);
            }
            let passes_threat = node.danger as f32 * CLEARANCE_STEP > self.first_distance / 3.0;
            if distance > refuge_distance && !passes_threat {
                refuge = Some(index);
                refuge_distance = distance;
            }
            self.expand(index);
        }
        refuge
    }

    fn expand(&mut self, index: usize) {
        let mesh = self.query.mesh;
        let Location { position, polygon, .. } = self.nodes[index].location;
        let outward = flat(straight_away(position, self.threat, self.distance));
        let beyond = mesh.location(polygon, mesh.clamp_into(polygon, outward));
        if beyond.position.distance(self.threat) >= self.distance + MIN_GAIN {
            self.offer(index, Point::Safe, beyond, beyond);
        }
        for id in mesh.edge_ids(polygon) {
            // A point on a portal belongs to the polygon beyond. Points on walls let a way bend around the threat.
            let edge = mesh.edge(id).open_twin(mesh, self.query.forbidden).unwrap_or(id);
            let [start, end] = mesh.ends(edge);
            let gaps = ((start.distance(end) / SPACING) as u32 + 1).min(MAX_GAPS);
            for step in 0..=gaps {
                let point = Point::OnSide { edge, step };
                if !self.visited.contains(&point) {
                    let location =
                        mesh.location(mesh.polygon_of(edge), start.lerp(end, f64::from(step) / f64::from(gaps)));
                    self.offer(index, point, location, location);
                }
            }
        }
        for (link, link_edge) in mesh.link_edges_from(polygon) {
            if self.query.allows_link(link_edge) {
                self.offer(index, Point::LinkEnd(link), link_edge.from, link_edge.to);
            }
        }
    }

    /// Adds the node for a straight walk to `walk_to`, and from there by a link to `location`, if that differs.
    fn offer(&mut self, parent: usize, point: Point, walk_to: Location, location: Location) {
        let from = self.nodes[parent];
        let mut danger = self.danger_of(from.location.position, walk_to.position, from.danger);
        if location != walk_to {
            danger = self.danger_of(location.position, location.position, danger);
        }
        let length = from.length
            + from.location.position.distance(walk_to.position)
            + walk_to.position.distance(location.position);
        self.open.push(Reverse((danger, length.to_bits(), self.nodes.len())));
        self.nodes.push(Node { point, location, parent, danger, length });
    }

    /// The danger of a way that has had the danger `so_far`, and goes on in a straight line.
    fn danger_of(&self, from: Vec3, to: Vec3, so_far: u32) -> u32 {
        let line = to - from;
        let share = ((self.threat - from).dot(line) / line.length_squared().max(f32::EPSILON)).clamp(0.0, 1.0);
        let nearest = from + line * share;
        let danger_at = |clearance: f32| ((self.first_distance - clearance) / CLEARANCE_STEP) as u32;
        let clearance = nearest.distance(self.threat);
        if danger_at(clearance) <= so_far {
            return so_far;
        }
        // Passing behind a wall is safer than passing as near in the open.
        let is_sheltered = self.threat_place.is_some_and(|place| {
            let walk = self.query.mesh.walk(&place, flat(nearest), crate::mesh::Barriers::NONE, |_, _| {});
            ground(walk.end.position - nearest).length() > MIN_GAIN
        });
        danger_at(if is_sheltered { 2.0 * clearance } else { clearance }).max(so_far)
    }

    /// An agent takes the shortest path to its goal, which may pass the threat although this way does not. So the
    /// goal is a point of the way to which the shortest path is as safe. The agent chooses again from there.
    fn farthest_safe_goal(&self, end: usize) -> Vec3 {
        let start = self.nodes[0].location;
        let back_to_start = std::iter::successors(Some(end), |&index| (index != 0).then(|| self.nodes[index].parent));
        let mut way: Vec<Vec3> = back_to_start.map(|index| self.nodes[index].location.position).collect();
        while way.len() > 1 && way[way.len() - 1].distance(start.position) < MIN_GAIN {
            way.pop();
        }
        way.reverse();
        let mut path = Path::default();
        let mut count = way.len();
        while count > 1 {
            self.query.path_from(start, way[count - 1], &mut path);
            let legs = path.corners().zip(path.corners().skip(1));
            if legs.fold(0, |danger, (from, to)| self.danger_of(from, to, danger)) <= self.nodes[end].danger + 1 {
                break;
            }
            count = count * 3 / 4;
        }
        way[count - 1]
    }
}
