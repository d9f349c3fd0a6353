//! Finds the nearest place where an agent can stand without closing a way.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use glam::{Vec2, Vec3};
use prowl_base::math::ground;

use super::LANE_WIDTH;
use crate::mesh::AreaSet;
use crate::{Location, NavMesh};

// Lengths are in agent radii.

/// A place that is this far from all walls is as good as any.
const AMPLE_ROOM: f32 = 3.0;
/// An agent walks this much farther for each unit of room that it gains.
const PRICE_OF_ROOM: f32 = 6.0;
/// How far into a polygon places are tried, besides its center.
const DEPTHS: [f32; 2] = [4.0, 8.0];
/// An agent walks this much farther rather than make another back out.
const PRICE_OF_PASSING: f32 = 25.0;
/// Bounds the work of one search.
const MAX_POLYGONS: usize = 400;

pub(crate) struct OpenPlaceSearch<'a> {
    pub mesh: &'a NavMesh,
    pub forbidden: AreaSet,
    pub radius: f32,
    /// The agent that needs the way.
    pub asker: Vec3,
    /// Where the asker will close the way by staying there. Nobody could come back from beyond it.
    pub dead_end: Option<Vec3>,
}

impl OpenPlaceSearch<'_> {
    /// Dijkstra's search over the middles of the portals.
    pub fn run(&self, start: Location, is_free: impl Fn(Vec3) -> bool) -> Option<Vec3> {
        let mut reached = vec![start];
        let mut open = BinaryHeap::from([Reverse((0.0f32.to_bits(), 0))]);
        let mut visited = BTreeSet::new();
        let mut best = None;
        let mut least_cost = f32::MAX;
        while let Some(Reverse((bits, index))) = open.pop() {
            let so_far = f32::from_bits(bits);
            let entry: Location = reached[index];
            if so_far > least_cost || visited.len() >= MAX_POLYGONS {
                break;
            }
            if !visited.insert(entry.polygon) {
                continue;
            }
            for place in self.places_in(entry) {
                let cost = so_far + self.cost_of_walk(entry, place) + self.cost_of_standing(place);
                if cost < least_cost && is_free(place.position) {
                    least_cost = cost;
                    best = Some(place.position);
                }
            }
            for id in self.mesh.polygon(entry.polygon).edges.clone() {
                let Some(twin) = self.mesh.open_twin(self.mesh.edge(id), self.forbidden) else { continue };
                let side = self.mesh.edge(twin);
                let portal = self.mesh.location(side.polygon, side.at.midpoint(self.mesh.edge(side.next).at));
                let cost = so_far + self.cost_of_walk(entry, portal);
                if cost.is_finite() {
                    open.push(Reverse((cost.to_bits(), reached.len())));
                    reached.push(portal);
                }
            }
        }
        best
    }

    fn places_in(&self, entry: Location) -> impl Iterator<Item = Location> {
        let edges = self.mesh.polygon(entry.polygon).edges.clone();
        let center = edges.clone().map(|id| self.mesh.edge(id).at.as_vec2()).sum::<Vec2>() / edges.len() as f32;
        let from = ground(entry.position);
        let inward = DEPTHS.map(|depth| from.move_towards(center, depth * self.radius));
        inward.into_iter().chain([center]).map(move |at| self.mesh.location(entry.polygon, at.as_dvec2()))
    }

    fn cost_of_walk(&self, from: Location, to: Location) -> f32 {
        let line = to.position - from.position;
        let passes = |point: Vec3| {
            let share = (point - from.position).dot(line) / line.length_squared().max(f32::EPSILON);
            share > 0.0 && point.distance(from.position + line * share.min(1.0)) < LANE_WIDTH * self.radius / 2.0
        };
        if self.dead_end.is_some_and(passes) {
            return f32::INFINITY;
        }
        line.length() + if passes(self.asker) { PRICE_OF_PASSING * self.radius } else { 0.0 }
    }

    fn cost_of_standing(&self, place: Location) -> f32 {
        let ample = AMPLE_ROOM * self.radius;
        let mut room = ample;
        self.mesh.walls_near(&place, ample, self.forbidden, |wall| room = room.min(wall.distance));
        if room < LANE_WIDTH * self.radius / 2.0 { f32::INFINITY } else { PRICE_OF_ROOM * (ample - room) }
    }
}
