//! The ALT heuristic for A* (Goldberg and Harrelson, 2005): lower bounds on path lengths, from the distances to a
//! few landmarks.
//!
//! A path between two corners is at least as long as the difference of their distances to a third corner. In a
//! maze, that bound is much tighter than the straight-line distance. On open ground it is no better, and it costs a
//! search of the whole navmesh to find. So the searches that had to make long detours pay for it, a little each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use glam::Vec4;

use super::cones::Turn;
use crate::NavMesh;
use crate::mesh::{CornerId, IdMap};

const LANDMARKS: usize = 16;
/// Lengths are rounded down to whole steps of this many meters. Sums of them are then exact in `f32`.
const STEP: f64 = 1.0 / 64.0;
/// A larger navmesh gets no landmarks, because its visibility graph would take too much memory.
const MAX_POLYGONS: usize = 250_000;
/// A connected group with fewer corners than this gets no landmarks, because they would only weaken the bounds of
/// neighboring groups.
const SMALLEST_GROUP: usize = 8;

/// Finding the landmarks begins when detours have cost this much work for each polygon of the navmesh.
const DETOURS_TO_BEGIN: u64 = 40;
/// From then on, a search spends this many times its own work on the landmarks.
const INVESTMENT: u64 = 2;
/// After this much for each polygon, the landmarks have usually been found.
const DETOURS_TO_FINISH: u64 = 200;

/// The distances from a corner to each landmark of its connected group of corners. They fill one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
struct Distances([Vec4; LANDMARKS / 4]);

/// Those of a corner that has no landmarks.
impl Default for Distances {
    fn default() -> Self {
        Self([Vec4::NEG_ONE; LANDMARKS / 4])
    }
}

#[derive(Debug, Default)]
pub(crate) struct Landmarks {
    distances: IdMap<CornerId, Distances>,
    /// About what it costs a search to begin to use the landmarks. It does not, until it has done as much work.
    pub(super) work_to_begin: u64,
}

/// Bounds on the goal's distance to each landmark, derived from the corners that are visible from the goal.
pub(super) struct GoalBounds {
    /// The tightest bounds that any of those corners gives.
    at_most: [Vec4; LANDMARKS / 4],
    at_least: [Vec4; LANDMARKS / 4],
}

impl Landmarks {
    #[inline(always)]
    fn of(&self, corner: CornerId) -> Option<&[Vec4; LANDMARKS / 4]> {
        self.distances.get(corner).map(|distances| &distances.0).filter(|distances| distances[0].x >= 0.0)
    }

    /// `seen` must have every corner that the goal sees, with its distance.
    pub(super) fn goal_bounds(&self, seen: impl Iterator<Item = (CornerId, f64)>) -> GoalBounds {
        let mut bounds = GoalBounds { at_most: [Vec4::INFINITY; _], at_least: [Vec4::NEG_INFINITY; _] };
        for (corner, length) in seen {
            let length = (f64::from((length / STEP) as u32) * STEP) as f32;
            for (slot, &distance) in self.of(corner).into_iter().flatten().enumerate() {
                bounds.at_most[slot] = bounds.at_most[slot].min(distance + length);
                bounds.at_least[slot] = bounds.at_least[slot].max(distance - length);
            }
        }
        bounds
    }

    /// A lower bound on the path length from a corner to the goal.
    #[inline(always)]
    pub(super) fn lower_bound(&self, corner: CornerId, goal: &GoalBounds) -> f64 {
        let Some(distances) = self.of(corner) else { return 0.0 };
        let bound = |slot: usize| (goal.at_most[slot] - distances[slot]).max(distances[slot] - goal.at_least[slot]);
        (0..LANDMARKS / 4).map(bound).fold(Vec4::ZERO, Vec4::max).max_element().into()
    }
}

/// The landmarks of one revision of a navmesh, and the progress toward them.
#[derive(Debug, Default)]
pub(crate) struct LandmarkCache {
    found: OnceLock<Landmarks>,
    detour_work: AtomicU64,
    finder: Mutex<Option<Finder>>,
}

impl NavMesh {
    /// Finds the landmarks now that make long paths through a winding navmesh several times faster. You do not have to
    /// call this: searches find them when they would help, a little at a time. Paths are the same with and without.
    pub fn prepare_for_long_paths(&mut self) {
        self.landmarks();
    }

    pub(super) fn landmarks_if_found(&self) -> Option<&Landmarks> {
        self.derived.landmarks.found.get()
    }

    /// `None` for a navmesh that is too large.
    pub(super) fn landmarks(&self) -> Option<&Landmarks> {
        if self.landmarks_if_found().is_none() && self.polygon_count() <= MAX_POLYGONS {
            let mut finder = self.derived.landmarks.finder.lock().unwrap_or_else(PoisonError::into_inner);
            self.work_on_landmarks(&mut finder, u64::MAX);
        }
        self.landmarks_if_found()
    }

    /// Whether detours that cost this much work have paid for the landmarks.
    pub(crate) fn are_landmarks_paid_by(&self, detour_work: u64) -> bool {
        detour_work >= DETOURS_TO_FINISH * self.polygon_count() as u64
    }

    /// Takes note of work that landmarks would have saved.
    pub(super) fn note_detour(&self, work: u64) {
        let cache = &self.derived.landmarks;
        if cache.found.get().is_none()
            && self.polygon_count() <= MAX_POLYGONS
            && cache.detour_work.fetch_add(work, Ordering::Relaxed) >= DETOURS_TO_BEGIN * self.polygon_count() as u64
            && let Ok(mut finder) = cache.finder.try_lock()
        {
            self.work_on_landmarks(&mut finder, INVESTMENT * work);
        }
    }

    fn work_on_landmarks(&self, finder: &mut Option<Finder>, work: u64) {
        if self.landmarks_if_found().is_some() {
            return;
        }
        if let Some(landmarks) = finder.get_or_insert_with(|| Finder::new(self)).advance(self, work) {
            self.derived.landmarks.found.get_or_init(|| landmarks);
            *finder = None;
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Line {
    to: u32,
    /// In [`STEP`]s.
    length: u32,
}

/// Lists the visibility graph, and then runs Dijkstra's algorithm once for each landmark, in all groups at once.
#[derive(Debug, Default)]
struct Finder {
    corners: Vec<CornerId>,
    numbers: IdMap<CornerId, u32>,
    graph: Vec<Vec<Line>>,
    /// How many corners have been looked from, and the looks through portals that this took.
    listed: usize,
    looks: usize,
    groups: Vec<Vec<u32>>,
    /// How many searches have begun.
    searches: usize,
    open: BinaryHeap<Reverse<(u32, u32)>>,
    distances: Vec<u32>,
    /// The distance of each corner to the nearest landmark so far.
    nearest: Vec<u32>,
    landmarks: Landmarks,
}

impl Finder {
    fn new(mesh: &NavMesh) -> Self {
        let corners = Vec::from_iter(mesh.wall_ids().filter_map(|wall| mesh.edge(wall).corner()));
        let mut numbers: IdMap<CornerId, u32> = IdMap::default();
        for (&corner, number) in corners.iter().zip(0..) {
            *numbers.entry(corner) = number;
        }
        let graph = vec![Vec::new(); corners.len()];
        Self { nearest: vec![u32::MAX; corners.len()], corners, numbers, graph, ..Self::default() }
    }

    fn advance(&mut self, mesh: &NavMesh, work: u64) -> Option<Landmarks> {
        let mut done = 0;
        while done < work {
            if self.listed < self.corners.len() {
                done += self.list_next_corner(mesh) as u64;
            } else if let Some(Reverse((distance, corner))) = self.open.pop() {
                done += self.expand(corner as usize, distance) as u64;
            } else {
                self.end_search();
                if self.searches == LANDMARKS {
                    self.landmarks.work_to_begin = (self.looks / self.corners.len().max(1)) as u64;
                    return Some(std::mem::take(&mut self.landmarks));
                }
                self.begin_search();
                done += self.corners.len() as u64 / 4;
            }
        }
        None
    }

    /// Returns the work that it took.
    fn list_next_corner(&mut self, mesh: &NavMesh) -> usize {
        let from = self.listed;
        self.listed += 1;
        let mut work = 0;
        for turn in [Turn::Left, Turn::Right] {
            // The bound guards against faces that overlap.
            let (found, looks) = mesh.find_sightlines(self.corners[from], turn, u16::MAX, 16 * mesh.polygon_count());
            self.looks += looks;
            work += 10 + looks + 2 * found.lines.len();
            for line in found.lines {
                // The bounds are valid only if every line exists in both directions, and rounding does not guarantee
                // that.
                let to = *self.numbers.entry(line.corner);
                let length = (f64::from(line.length) / STEP) as u32;
                if !self.graph[from].iter().any(|known| known.to == to) {
                    self.graph[from].push(Line { to, length });
                    self.graph[to as usize].push(Line { to: from as u32, length });
                }
            }
        }
        work
    }

    fn find_groups(&mut self) {
        let mut is_reached = vec![false; self.graph.len()];
        for first in 0..self.graph.len() {
            if std::mem::replace(&mut is_reached[first], true) {
                continue;
            }
            let mut group = vec![first as u32];
            let mut done = 0;
            while let Some(&corner) = group.get(done) {
                done += 1;
                for line in &self.graph[corner as usize] {
                    if !std::mem::replace(&mut is_reached[line.to as usize], true) {
                        group.push(line.to);
                    }
                }
            }
            if group.len() >= SMALLEST_GROUP {
                self.groups.push(group);
            }
        }
    }

    /// Each landmark is the corner farthest from all earlier landmarks.
    fn begin_search(&mut self) {
        if self.searches == 0 {
            self.find_groups();
        }
        self.searches += 1;
        self.distances.clear();
        self.distances.resize(self.corners.len(), u32::MAX);
        for group in &self.groups {
            if let Some(&landmark) = group.iter().max_by_key(|&&corner| self.nearest[corner as usize]) {
                self.distances[landmark as usize] = 0;
                self.open.push(Reverse((0, landmark)));
            }
        }
    }

    /// Returns the work that it took.
    fn expand(&mut self, corner: usize, distance: u32) -> usize {
        if distance != self.distances[corner] {
            return 1;
        }
        for line in &self.graph[corner] {
            let further = distance.saturating_add(line.length);
            if further < self.distances[line.to as usize] {
                self.distances[line.to as usize] = further;
                self.open.push(Reverse((further, line.to)));
            }
        }
        2 + self.graph[corner].len() / 8
    }

    fn end_search(&mut self) {
        let Some(slot) = self.searches.checked_sub(1) else { return };
        for corner in self.groups.iter().flatten().map(|&corner| corner as usize) {
            // Beyond this, an `f32` would not hold every whole number.
            let steps = self.distances[corner].min(1 << 23);
            self.nearest[corner] = self.nearest[corner].min(steps);
            self.landmarks.distances.entry(self.corners[corner]).0[slot / 4][slot % 4] =
                (f64::from(steps) * STEP) as f32;
        }
    }
}
