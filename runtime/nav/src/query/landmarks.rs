//! The ALT heuristic for A* (Goldberg and Harrelson, 2005): lower bounds on path lengths, from the distances to a
//! few landmarks.
//!
//! A path between two corners is at least as long as the difference of their distances to a third corner. In a
//! maze, that bound is much tighter than the straight-line distance.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec4;

use super::cones::Turn;
use crate::NavMesh;
use crate::mesh::{CornerId, IdMap};

const LANDMARKS: usize = 16;

/// The distances from a corner to each landmark of its connected group of corners. They fill one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct LandmarkDistances([Vec4; LANDMARKS / 4]);

impl Default for LandmarkDistances {
    fn default() -> Self {
        NO_LANDMARKS
    }
}

#[derive(Debug, Default)]
pub(crate) struct Landmarks(IdMap<CornerId, LandmarkDistances>);

impl Landmarks {
    #[inline(always)]
    pub(super) fn of(&self, corner: CornerId) -> Option<&LandmarkDistances> {
        self.0.get(corner)
    }
}

/// A connected group with fewer corners than this gets no landmarks, because they would only weaken the bounds of
/// neighboring groups.
const SMALLEST_GROUP: usize = 8;
/// Scales a bound down, so that it stays a lower bound despite rounding.
const ROUNDING_MARGIN: f32 = 0.9999;

const NO_LANDMARKS: LandmarkDistances = LandmarkDistances([Vec4::NEG_ONE; LANDMARKS / 4]);

impl NavMesh {
    /// Precomputes the visibility graph and landmarks for A*. Long paths on a large, winding navmesh are then found
    /// several times faster.
    ///
    /// Path lengths do not change, but a different path of equal length may be chosen. Call this again after you
    /// carve or rebake the navmesh.
    pub fn prepare_for_long_paths(&mut self) {
        self.derived.landmarks.get_or_init(|| self.find_landmarks());
    }

    fn find_landmarks(&self) -> Landmarks {
        let corners = Vec::from_iter(self.wall_ids().filter_map(|wall| self.edge(wall).corner()));
        let mut numbers: IdMap<CornerId, u32> = IdMap::default();
        for (&corner, number) in corners.iter().zip(0..) {
            *numbers.entry(corner) = number;
        }
        let mut graph = vec![Vec::new(); corners.len()];
        for (&corner, number) in corners.iter().zip(0..) {
            for turn in [Turn::Left, Turn::Right] {
                for line in self.with_sightlines(corner, turn, <[_]>::to_vec) {
                    // The bounds are valid only if every line exists in both directions, and rounding does not
                    // guarantee that.
                    let other = *numbers.entry(line.corner);
                    graph[number as usize].push((other, f64::from(line.length)));
                    graph[other as usize].push((number, f64::from(line.length)));
                }
            }
        }
        for lines in &mut graph {
            lines.sort_by_key(|line| line.0);
            lines.dedup_by_key(|line| line.0);
        }

        let mut landmarks = Landmarks::default();
        let (mut distances, mut nearest) = (vec![f64::INFINITY; graph.len()], vec![f64::INFINITY; graph.len()]);
        for first in 0..graph.len() {
            if distances[first].is_finite() {
                continue;
            }
            let group = dijkstra(&graph, first, &mut distances);
            // Each landmark is the corner farthest from all earlier landmarks.
            let mut landmark = group[group.len() - 1];
            let landmark_count = if group.len() >= SMALLEST_GROUP { LANDMARKS } else { 0 };
            for slot in 0..landmark_count {
                for &corner in group.iter() {
                    distances[corner] = f64::INFINITY;
                }
                for corner in dijkstra(&graph, landmark, &mut distances) {
                    landmarks.0.entry(corners[corner]).0[slot / 4][slot % 4] = distances[corner] as f32;
                    nearest[corner] = nearest[corner].min(distances[corner]);
                }
                landmark = group.iter().copied().max_by(|&a, &b| nearest[a].total_cmp(&nearest[b])).unwrap_or(first);
            }
        }
        landmarks
    }
}

/// Dijkstra's algorithm. Returns the corners that it reached, nearest first.
fn dijkstra(graph: &[Vec<(u32, f64)>], from: usize, distances: &mut [f64]) -> Vec<usize> {
    let mut open = BinaryHeap::from([Reverse((0, from))]);
    let mut reached = Vec::new();
    distances[from] = 0.0;
    while let Some(Reverse((bits, corner))) = open.pop() {
        if bits != distances[corner].to_bits() {
            continue;
        }
        reached.push(corner);
        for &(next, length) in &graph[corner] {
            let distance = distances[corner] + length;
            if distance < distances[next as usize] {
                distances[next as usize] = distance;
                open.push(Reverse((distance.to_bits(), next as usize)));
            }
        }
    }
    reached
}

/// Bounds on the goal's distance to each landmark, derived from the corners that are visible from the goal.
pub(super) struct GoalBounds {
    /// The tightest bounds that any of those corners gives.
    at_most: [Vec4; LANDMARKS / 4],
    at_least: [Vec4; LANDMARKS / 4],
}

impl GoalBounds {
    pub const EMPTY: Self =
        Self { at_most: [Vec4::INFINITY; LANDMARKS / 4], at_least: [Vec4::NEG_INFINITY; LANDMARKS / 4] };

    /// Adds a corner that is `length` from the goal. A corner without landmarks changes nothing.
    #[inline]
    pub fn add_corner(&mut self, corner: &LandmarkDistances, length: f32) {
        if corner.0[0].x < 0.0 {
            return;
        }
        for (slot, distance) in corner.0.into_iter().enumerate() {
            self.at_most[slot] = self.at_most[slot].min(distance + length);
            self.at_least[slot] = self.at_least[slot].max(distance - length);
        }
    }

    /// A lower bound on the path length from a corner to the goal. Valid once every corner that is visible from the
    /// goal has been added.
    #[inline]
    pub fn lower_bound_from(&self, corner: &LandmarkDistances) -> f64 {
        let bound = |slot: usize| (self.at_most[slot] - corner.0[slot]).max(corner.0[slot] - self.at_least[slot]);
        let most = (0..LANDMARKS / 4).map(bound).fold(Vec4::ZERO, Vec4::max).max_element();
        if corner.0[0].x < 0.0 { 0.0 } else { f64::from(most * ROUNDING_MARGIN) }
    }
}
