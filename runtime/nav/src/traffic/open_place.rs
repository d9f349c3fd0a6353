//! Finds the nearest place where an agent can stand without closing a way.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use glam::{Vec2, Vec3};
use prowl_base::math::ground;

use super::LANE_WIDTH;
use crate::mesh::Barriers;
use crate::{Location, NavMesh};

// Lengths are in agent radii.

/// A place that is this far from all walls is as good as any.
const AMPLE_ROOM: f32 = 3.0;
/// An agent walks this much farther for each unit of room that it gains.
const PRICE_OF_ROOM: f32 = 6.0;
/// How far toward a polygon's center and corners places are tried.
const DEPTHS: [f32; 3] = [4.0, 8.0, 16.0];
/// An agent walks this much farther rather than make another back out.
const PRICE_OF_PASSING: f32 = 25.0;
/// It walks this much farther rather than stand in another narrow place.
const PRICE_OF_NARROWNESS: f32 = 30.0;
/// Bounds the work of one search.
const MAX_POLYGONS: usize = 400;

pub(crate) struct OpenPlaceSearch<'a> {
    pub mesh: &'a NavMesh,
    pub forbidden: Barriers,
    pub radius: f32,
    /// The agent that needs the way.
    pub asker: Vec3,
    /// The asker's lane, and how far from it an agent is out of the way.
    pub lane: &'a [Vec3],
    pub clearance: f32,
    /// Where the asker will close the way by staying there. Nobody could come back from beyond it.
    pub dead_end: Option<Vec3>,
}

#[derive(Clone, Copy)]
struct Step {
    at: Location,
    has_passed_asker: bool,
}

impl OpenPlaceSearch<'_> {
    /// Dijkstra's search over the middles of the portals.
    pub fn run(&self, start: Location, is_free: impl Fn(Vec3) -> bool) -> Option<Vec3> {
        let mut reached = vec![Step { at: start, has_passed_asker: false }];
        let mut open = BinaryHeap::from([Reverse((0.0f32.to_bits(), 0))]);
        let mut visited = BTreeSet::new();
        let mut best = None;
        let mut least_cost = f32::MAX;
        while let Some(Reverse((bits, index))) = open.pop() {
            let so_far = f32::from_bits(bits);
            let from: Step = reached[index];
            let entry = from.at;
            if so_far > least_cost || visited.len() >= MAX_POLYGONS {
                break;
            }
            if !visited.insert(entry.polygon) {
                continue;
            }
            for place in self.places_in(entry) {
                let (step, length) = self.walk(from, place);
                if so_far + length >= least_cost {
                    continue;
                }
                let cost = so_far + length + self.cost_of_standing(step);
                if cost < least_cost && is_free(place.position) {
                    least_cost = cost;
                    best = Some(place.position);
                }
            }
            for edge in self.mesh.ring(entry.polygon) {
                let Some(twin) = edge.open_twin(self.mesh, self.forbidden) else { continue };
                let [start, end] = self.mesh.ends(twin);
                let portal = self.mesh.location(self.mesh.polygon_of(twin), start.midpoint(end));
                let (step, length) = self.walk(from, portal);
                let cost = so_far + length;
                if cost.is_finite() {
                    open.push(Reverse((cost.to_bits(), reached.len())));
                    reached.push(step);
                }
            }
        }
        best
    }

    fn places_in(&self, entry: Location) -> impl Iterator<Item = Location> {
        let corners = self.mesh.ring(entry.polygon).iter().map(|edge| edge.at.as_vec2());
        let center = self.mesh.center(entry.polygon).as_vec2();
        let from = ground(entry.position);
        let toward = move |aim: Vec2| DEPTHS.map(|depth| from.move_towards(aim, depth * self.radius));
        let aims = std::iter::once(center).chain(corners.map(move |corner| corner.move_towards(center, self.radius)));
        aims.flat_map(toward).map(move |at| self.mesh.location(entry.polygon, at.as_dvec2()))
    }

    /// The step to a location in the same polygon, and its cost.
    fn walk(&self, from: Step, to: Location) -> (Step, f32) {
        let start = from.at.position;
        let line = to.position - start;
        let passes = |point: Vec3| {
            let share = (point - start).dot(line) / line.length_squared().max(f32::EPSILON);
            share > 0.0 && point.distance(start + line * share.min(1.0)) < 0.8 * self.clearance
        };
        let passes_asker = !from.has_passed_asker && passes(self.asker);
        let toll = if self.dead_end.is_some_and(passes) {
            f32::INFINITY
        } else if passes_asker {
            PRICE_OF_PASSING * self.radius
        } else {
            0.0
        };
        (Step { at: to, has_passed_asker: from.has_passed_asker || passes_asker }, line.length() + toll)
    }

    fn cost_of_standing(&self, place: Step) -> f32 {
        let ample = AMPLE_ROOM * self.radius;
        let mut room = ample;
        self.mesh.walls_near(&place.at, ample, self.forbidden, |wall| room = room.min(wall.distance));
        if room >= LANE_WIDTH * self.radius / 2.0 {
            return PRICE_OF_ROOM * (ample - room);
        }
        // A side passage will do, if it is long enough for a few more.
        let is_on_lane = self.lane.iter().any(|point| point.distance(place.at.position) < 3.0 * self.clearance);
        if is_on_lane || place.has_passed_asker { f32::INFINITY } else { PRICE_OF_NARROWNESS * self.radius }
    }
}
