//! Lower bounds on the walk between corners, from their distances to a few landmarks (Goldberg and Harrelson, 2005).
//!
//! No walk between two corners is shorter than the difference of their distances from a third. In a maze that says far
//! more than the straight line does.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec4;

use super::cones::Turn;
use crate::NavMesh;
use crate::mesh::{LANDMARKS, LandmarkDistances};

/// A group of corners that is smaller than this gets no landmarks, for it would only blur the bounds of its neighbours.
const SMALLEST_GROUP: usize = 8;
/// Keeps a bound below the truth although its distances are rounded.
const CAUTION: f32 = 0.9999;

const NO_LANDMARKS: LandmarkDistances = LandmarkDistances([Vec4::NEG_ONE; LANDMARKS / 4]);

impl NavMesh {
    /// Works out now what searches would otherwise work out as they go, and some landmarks to guide them. Long paths on
    /// a large, winding mesh are then found several times faster. Their lengths do not change, though of two that are
    /// equally long another may be chosen. A carved or re-baked mesh starts unprepared.
    pub fn prepare_for_long_paths(&mut self) {
        let mut graph = vec![Vec::new(); self.vertices.len()];
        for corner in (0..self.vertices.len() as u32).filter(|&id| self.vertices[id as usize].is_corner) {
            for line in [Turn::Left, Turn::Right].into_iter().flat_map(|turn| self.sightlines(corner, turn)) {
                // The bounds hold only if every line runs both ways, which rounding does not promise.
                graph[corner as usize].push((line.corner, f64::from(line.length)));
                graph[line.corner as usize].push((corner, f64::from(line.length)));
            }
        }
        for lines in &mut graph {
            lines.sort_by_key(|line| line.0);
            lines.dedup_by_key(|line| line.0);
        }

        self.landmark_distances = vec![NO_LANDMARKS; graph.len()];
        let (mut distances, mut nearest) = (vec![f64::INFINITY; graph.len()], vec![f64::INFINITY; graph.len()]);
        for first in 0..graph.len() {
            if distances[first].is_finite() {
                continue;
            }
            let group = spread(&graph, first, &mut distances);
            // Each landmark is the corner furthest from all before it.
            let mut landmark = group[group.len() - 1];
            for slot in (0..LANDMARKS).filter(|_| group.len() >= SMALLEST_GROUP) {
                group.iter().for_each(|&corner| distances[corner] = f64::INFINITY);
                for corner in spread(&graph, landmark, &mut distances) {
                    self.landmark_distances[corner].0[slot / 4][slot % 4] = distances[corner] as f32;
                    nearest[corner] = nearest[corner].min(distances[corner]);
                }
                landmark = group.iter().copied().max_by(|&a, &b| nearest[a].total_cmp(&nearest[b])).unwrap_or(first);
            }
        }
    }
}

/// Dijkstra's search. Returns the corners that it reached, nearest first.
fn spread(graph: &[Vec<(u32, f64)>], from: usize, distances: &mut [f64]) -> Vec<usize> {
    let (mut open, mut reached) = (BinaryHeap::from([Reverse((0, from))]), Vec::new());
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

/// How far a goal is from each landmark, as far as the corners that it sees can tell.
pub(super) struct GoalBounds {
    /// By the best of those corners.
    at_most: [Vec4; LANDMARKS / 4],
    at_least: [Vec4; LANDMARKS / 4],
}

impl GoalBounds {
    pub const UNSEEN: Self =
        Self { at_most: [Vec4::INFINITY; LANDMARKS / 4], at_least: [Vec4::NEG_INFINITY; LANDMARKS / 4] };

    /// Takes in a corner that is `length` from the goal. One with no landmarks changes nothing.
    #[inline]
    pub fn see(&mut self, corner: &LandmarkDistances, length: f32) {
        for (slot, distance) in corner.0.into_iter().enumerate().filter(|_| corner.0[0].x >= 0.0) {
            self.at_most[slot] = self.at_most[slot].min(distance + length);
            self.at_least[slot] = self.at_least[slot].max(distance - length);
        }
    }

    /// No walk from a corner to the goal is shorter, once every corner that sees the goal has been taken in.
    #[inline]
    pub fn least_from(&self, corner: &LandmarkDistances) -> f64 {
        let bound = |slot: usize| (self.at_most[slot] - corner.0[slot]).max(corner.0[slot] - self.at_least[slot]);
        let most = (0..LANDMARKS / 4).map(bound).fold(Vec4::ZERO, Vec4::max).max_element();
        if corner.0[0].x < 0.0 { 0.0 } else { f64::from(most * CAUTION) }
    }
}
