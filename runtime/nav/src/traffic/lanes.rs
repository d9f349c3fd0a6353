//! The lanes that agents have asked others to keep clear, and an index that finds them by position.

use std::cmp::Reverse;
use std::ops::Range;

use glam::{Vec2, Vec3};
use prowl_base::grid::Grid;
use prowl_base::math::ground;
use serde::{Deserialize, Serialize};

/// Of two moving agents that block each other, the one with the lower rank gives way. No two ranks are equal, so
/// agents never give way to each other in a circle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Rank {
    /// The frames since the agent set out. Whoever is held up long enough comes to outrank everyone else.
    pub seniority: u32,
    pub number: Reverse<u32>,
}

/// The next few meters of an agent's way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Lane {
    /// On the floor, at most a radius apart, except across a link.
    pub points: Vec<Vec3>,
    /// The agent's own rank, or the rank of the agent that it is making way for.
    pub rank: Rank,
    /// The agent is blocked, so moving agents must give way too.
    pub is_urgent: bool,
    /// The agent will stop at the last point, or farther on in the same narrow place.
    pub ends_in_the_way: bool,
    pub takes_link: bool,
    /// The agent has the turn in a place with one lane.
    pub has_turn: bool,
}

impl Lane {
    pub fn new(points: Vec<Vec3>, rank: Rank) -> Self {
        Self { points, rank, is_urgent: false, ends_in_the_way: false, takes_link: false, has_turn: false }
    }
}

/// A lane in this frame.
#[derive(Clone, Debug)]
pub(crate) struct ActiveLane {
    pub agent: u32,
    pub rank: Rank,
    pub is_urgent: bool,
    pub ends_in_the_way: bool,
    pub takes_link: bool,
    pub has_turn: bool,
    points: Range<usize>,
}

impl ActiveLane {
    /// It is higher by two, because the asker's seniority rises by one in this frame.
    pub fn seniority_to_overrule(&self) -> u32 {
        self.rank.seniority.saturating_add(2)
    }

    /// False if the agent asks only because it is making way for another.
    pub fn has_own_rank(&self) -> bool {
        self.rank.number.0 == self.agent
    }
}

/// One point of a lane, and the lane from there on.
#[derive(Clone, Copy)]
pub(crate) struct LanePoint<'a> {
    pub lane: &'a ActiveLane,
    pub points: &'a [Vec3],
    pub index: usize,
}

impl LanePoint<'_> {
    pub fn position(&self) -> Vec3 {
        self.points[self.index]
    }

    /// Whether the points before and after it are no nearer to a position.
    pub fn is_nearest_to(&self, position: Vec3) -> bool {
        let around = &self.points[self.index.saturating_sub(1)..(self.index + 2).min(self.points.len())];
        let distance = ground(self.position() - position).length_squared();
        around.iter().all(|&point| ground(point - position).length_squared() >= distance)
    }

    /// Whether an agent with this heading goes the lane's way here.
    pub fn runs_along(&self, heading: Vec2) -> bool {
        heading.dot(self.direction()) > 0.3
    }

    pub fn direction(&self) -> Vec2 {
        let after = (self.index + 1).min(self.points.len() - 1);
        ground(self.points[after] - self.points[after.saturating_sub(1)]).normalize_or(Vec2::X)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct LaneIndex {
    lanes: Vec<ActiveLane>,
    points: Vec<Vec3>,
    lane_of_point: Vec<u32>,
    grid: Grid,
}

impl LaneIndex {
    pub fn clear(&mut self) {
        self.lanes.clear();
        self.points.clear();
        self.lane_of_point.clear();
    }

    pub fn add(&mut self, agent: u32, position: Vec2, lane: &Lane) {
        // A lane is a few frames old, so the agent may have passed its first points.
        let distance = |index: usize| ground(lane.points[index]).distance_squared(position);
        let passed = (0..lane.points.len().min(4)).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
        let first = self.points.len();
        self.points.extend(&lane.points[passed..]);
        self.lane_of_point.resize(self.points.len(), self.lanes.len() as u32);
        let Lane { rank, is_urgent, ends_in_the_way, takes_link, has_turn, .. } = *lane;
        self.lanes.push(ActiveLane {
            agent,
            rank,
            is_urgent,
            ends_in_the_way,
            takes_link,
            has_turn,
            points: first..self.points.len(),
        });
    }

    pub fn finish(&mut self, square_size: f32) {
        if !self.is_empty() {
            self.grid.fill(self.points.iter().map(|&point| ground(point)).zip(0..), self.points.len(), square_size);
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    /// Visits the points of all lanes within `range` of a position, as seen from above.
    #[inline]
    pub fn for_each_near<'a>(&'a self, at: Vec2, range: f32, mut visit: impl FnMut(LanePoint<'a>)) {
        if self.is_empty() {
            return;
        }
        self.grid.for_each_within(at, range, |point| {
            let lane = &self.lanes[self.lane_of_point[point as usize] as usize];
            visit(LanePoint {
                lane,
                points: &self.points[lane.points.clone()],
                index: point as usize - lane.points.start,
            });
        });
    }
}
