//! The polygons and walls within a walking distance.
//!
//! A shortest walk is straight but for bends at the ends of walls. So this is Dijkstra's search over those points, and
//! each one looks around with cones. Unlike the search for a path, it treats a forbidden area as a wall with corners.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use glam::{DVec2, Vec3};

use super::{Location, NearPolygon, NotFinite, Query, Wall, nearest_on_segment, require_finite};
use crate::mesh::{EdgeId, PolygonId, flat};

/// A point within this many meters of a cone counts as inside it.
const TOLERANCE: f64 = 1e-7;
/// Two directions are in line if their cross product is within this many square meters.
const IN_LINE: f64 = 1e-11;

/// A point, and the walking distance to it.
#[derive(Clone, Copy)]
struct Reach {
    at: DVec2,
    distance: f64,
}

/// The one point that a search is for.
struct Goal<'a> {
    location: Location,
    at: DVec2,
    /// Whether a straight leg of the walk may be taken.
    is_open: &'a dyn Fn(Vec3, Vec3) -> bool,
    /// The last bend of the shortest walk so far. `Some(None)` is a walk with no bend.
    reached_from: Option<Option<EdgeId>>,
    /// The bend before each bend.
    came_from: BTreeMap<EdgeId, Option<EdgeId>>,
    /// The bend that the search is looking from, or `None` for the start, and its position.
    eye: (Option<EdgeId>, Vec3),
}

/// What can be seen through a portal. The portal is an edge of the polygon on its far side.
struct Cone {
    portal: EdgeId,
    /// The visible part of the portal, from right to left.
    window: [DVec2; 2],
    depth: usize,
}

struct Search<'a> {
    query: &'a Query<'a>,
    limit: f64,
    polygons: BTreeMap<PolygonId, Reach>,
    walls: BTreeMap<EdgeId, Reach>,
    /// The distance to each bend, by the first edge that starts at it.
    bends: BTreeMap<EdgeId, f64>,
    /// The bits of a distance, and a bend.
    open: BinaryHeap<Reverse<(u64, EdgeId)>>,
    cones: Vec<Cone>,
    /// The limit includes the straight line on to this point.
    toward: Option<DVec2>,
    goal: Option<Goal<'a>>,
}

impl Query<'_> {
    /// The polygons that have a point within a walk of `distance` meters, as seen from above. The nearest comes first.
    /// The walk uses no links, and area costs do not change its length.
    pub fn polygons_within_walk(&self, start: Vec3, distance: f32) -> Result<Vec<NearPolygon>, NotFinite> {
        let describe = |(polygon, reach): (PolygonId, Reach)| NearPolygon {
            nearest: self.mesh.location(polygon, reach.at),
            distance: reach.distance as f32,
        };
        let mut found = Vec::from_iter(self.spread(start, distance, None, None)?.polygons.into_iter().map(describe));
        found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        Ok(found)
    }

    /// The walls that have a point within a walk of `distance` meters. The nearest comes first. See
    /// [`polygons_within_walk`](Self::polygons_within_walk).
    pub fn walls_within_walk(&self, start: Vec3, distance: f32) -> Result<Vec<Wall>, NotFinite> {
        self.walls_on_the_way(start, None, distance)
    }

    /// Like [`walls_within_walk`](Self::walls_within_walk), but it walks around only those corners from which a straight
    /// line to `toward` keeps within the distance.
    #[doc(hidden)]
    pub fn walls_on_the_way(&self, start: Vec3, toward: Option<Vec3>, distance: f32) -> Result<Vec<Wall>, NotFinite> {
        let walls = self.spread(start, distance, toward.map(flat), None)?.walls.into_iter();
        let mut found = Vec::from_iter(walls.map(|(edge, reach)| self.mesh.wall(edge, reach.at, reach.distance)));
        found.retain(|wall| !self.mesh.is_end_of_loaded_tiles(wall));
        found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        Ok(found)
    }

    /// The start, the bends and the end of the shortest walk between two points, if it is at most `distance` meters long
    /// as seen from above. It takes only the legs that are open. Unlike a path search, it never looks farther than that.
    #[doc(hidden)]
    pub fn short_walk(
        &self,
        [start, end]: [Vec3; 2],
        distance: f32,
        is_open: &dyn Fn(Vec3, Vec3) -> bool,
    ) -> Option<Vec<Vec3>> {
        let (first, location) = (self.start_at(start).ok()??, self.start_at(end).ok()??);
        if !self.mesh.are_connected(&first, &location) {
            return None;
        }
        let at = self.mesh.strictly_inside(&location);
        let eye = (None, first.position);
        let goal = Goal { location, at, is_open, reached_from: None, came_from: BTreeMap::new(), eye };
        let goal = self.spread(start, distance, Some(at), Some(goal)).ok()?.goal?;
        let bends = std::iter::successors(goal.reached_from?, |bend| goal.came_from[bend]).take(goal.came_from.len());
        let mut points = vec![location.position];
        points.extend(bends.map(|bend| self.position_of_bend(bend)));
        points.push(first.position);
        points.reverse();
        Some(points)
    }

    fn position_of_bend(&self, bend: EdgeId) -> Vec3 {
        self.mesh.location(self.mesh.polygon_of(bend), self.mesh.edge(bend).at).position
    }

    fn spread<'a>(
        &'a self,
        start: Vec3,
        distance: f32,
        toward: Option<DVec2>,
        goal: Option<Goal<'a>>,
    ) -> Result<Search<'a>, NotFinite> {
        require_finite(&[], distance)?;
        let mut search = Search {
            query: self,
            limit: distance.max(0.0).into(),
            polygons: BTreeMap::new(),
            walls: BTreeMap::new(),
            bends: BTreeMap::new(),
            open: BinaryHeap::new(),
            cones: Vec::new(),
            toward,
            goal,
        };
        let Some(start) = self.start_at(start)? else { return Ok(search) };
        search.look_from(Reach { at: self.mesh.strictly_inside(&start), distance: 0.0 }, start.polygon);
        while let Some(Reverse((bits, bend))) = search.open.pop() {
            let eye = Reach { at: self.mesh.edge(bend).at, distance: f64::from_bits(bits) };
            if search.bends[&bend] == eye.distance && search.is_in_reach(eye) {
                if let Some(goal) = &mut search.goal {
                    goal.eye = (Some(bend), self.position_of_bend(bend));
                }
                for edge in search.fan(bend).0 {
                    search.look_from(eye, self.mesh.polygon_of(edge));
                }
            }
        }
        Ok(search)
    }
}

fn keep_nearer<K: Ord>(found: &mut BTreeMap<K, Reach>, key: K, reach: Reach) {
    let known = found.entry(key).or_insert(reach);
    if reach.distance < known.distance {
        *known = reach;
    }
}

/// The part of a side that is on the left of the line from `from` to `to`.
fn clip([a, b]: [DVec2; 2], from: DVec2, to: DVec2) -> Option<[DVec2; 2]> {
    let direction = (to - from).normalize_or_zero();
    let [left_a, left_b] = [a, b].map(|point| direction.perp_dot(point - from));
    let crossing = || a.lerp(b, (left_a / (left_a - left_b)).clamp(0.0, 1.0));
    match [left_a, left_b].map(|left| left >= -TOLERANCE) {
        [true, true] => Some([a, b]),
        [true, false] => Some([a, crossing()]),
        [false, true] => Some([crossing(), b]),
        [false, false] => None,
    }
}

impl Search<'_> {
    /// Whether a walk through this point can be within the limit.
    fn is_in_reach(&self, reach: Reach) -> bool {
        reach.distance + self.toward.map_or(0.0, |toward| toward.distance(reach.at)) <= self.limit
    }

    /// Takes the goal if it is in this polygon, and in the window that the eye looks through.
    fn offer_goal(&mut self, eye: Reach, polygon: PolygonId, window: Option<[DVec2; 2]>) {
        let Some(goal) = self.goal.as_mut().filter(|goal| goal.location.polygon == polygon) else { return };
        let is_in_window = window.is_none_or(|[right, left]| {
            clip([goal.at; 2], eye.at, right).is_some() && clip([goal.at; 2], left, eye.at).is_some()
        });
        let distance = eye.distance + eye.at.distance(goal.at);
        if is_in_window && distance < self.limit && (goal.is_open)(goal.eye.1, goal.location.position) {
            goal.reached_from = Some(goal.eye.0);
            self.limit = distance;
        }
    }

    /// The edges that start at the same point as this one and that an agent can get to around that point, and whether
    /// a wall ends the turn.
    fn fan(&self, start: EdgeId) -> (Vec<EdgeId>, bool) {
        let Query { mesh, forbidden, .. } = *self.query;
        let mut edges = vec![start];
        let mut edge = start;
        while let Some(twin) = mesh.edge(edge).open_twin(mesh, forbidden) {
            edge = mesh.next(twin);
            if edge == start {
                return (edges, false);
            }
            edges.push(edge);
        }
        edge = start;
        while let Some(twin) = mesh.edge(mesh.previous(edge)).open_twin(mesh, forbidden)
            && !edges.contains(&twin)
        {
            edge = twin;
            edges.push(edge);
        }
        (edges, true)
    }

    /// The eye is in the polygon, or on its boundary.
    fn look_from(&mut self, eye: Reach, polygon: PolygonId) {
        let mesh = self.query.mesh;
        keep_nearer(&mut self.polygons, polygon, eye);
        self.offer_goal(eye, polygon, None);
        for edge in mesh.edge_ids(polygon) {
            self.see(eye, edge, mesh.ends(edge), 0);
        }
        while let Some(Cone { portal, window: [right, left], depth }) = self.cones.pop() {
            self.offer_goal(eye, mesh.polygon_of(portal), Some([right, left]));
            for edge in mesh.edge_ids(mesh.polygon_of(portal)).filter(|&edge| edge != portal) {
                if let Some(part) = clip(mesh.ends(edge), eye.at, right).and_then(|part| clip(part, left, eye.at)) {
                    self.see(eye, edge, part, depth);
                }
            }
        }
    }

    /// Notes a part of a side that the eye can see.
    fn see(&mut self, eye: Reach, edge: EdgeId, [from, to]: [DVec2; 2], depth: usize) {
        let Query { mesh, forbidden, .. } = *self.query;
        let at = if from == to { from } else { nearest_on_segment(from, to, eye.at) };
        let reach = Reach { at, distance: eye.distance + at.distance(eye.at) };
        if reach.distance > self.limit {
            return;
        }
        if from.distance(mesh.edge(edge).at) <= TOLERANCE {
            self.offer_bend(edge, eye.distance + mesh.edge(edge).at.distance(eye.at));
        }
        let Some(twin) = mesh.edge(edge).open_twin(mesh, forbidden) else {
            return keep_nearer(&mut self.walls, edge, reach);
        };
        keep_nearer(&mut self.polygons, mesh.polygon_of(twin), reach);
        // No straight line enters a convex polygon twice. The bound guards against faces that overlap.
        let faces_eye = (from - eye.at).perp_dot(to - eye.at) > IN_LINE;
        if faces_eye && depth < mesh.polygon_count() {
            self.cones.push(Cone { portal: twin, window: [from, to], depth: depth + 1 });
        }
    }

    fn offer_bend(&mut self, edge: EdgeId, distance: f64) {
        let Query { mesh, forbidden, .. } = *self.query;
        let is_corner = mesh.edge(edge).corner().is_some();
        if !self.is_in_reach(Reach { at: mesh.edge(edge).at, distance }) || (!is_corner && forbidden.allow_all(mesh)) {
            return;
        }
        let (edges, has_wall) = self.fan(edge);
        let Some(bend) = edges.into_iter().min() else { return };
        if has_wall && self.bends.get(&bend).is_none_or(|&known| distance < known - TOLERANCE) {
            if let Some(goal) = &mut self.goal {
                if !(goal.is_open)(goal.eye.1, self.query.position_of_bend(bend)) {
                    return;
                }
                goal.came_from.insert(bend, goal.eye.0);
            }
            self.bends.insert(bend, distance);
            self.open.push(Reverse((distance.to_bits(), bend)));
        }
    }
}
