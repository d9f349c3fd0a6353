//! Finds bottlenecks by measuring the width of the navmesh along a path.

use glam::Vec2;
use prowl_base::math::{from_ground, ground};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::bottleneck::Gap;
use super::{Bottleneck, CursorMove, Gate, LANE_WIDTH, Onward, PathCursor, Stretch, Width};
use crate::NavMesh;
use crate::query::NearWall;

// Lengths are in agent radii.

/// The farthest that walls are looked for. Open floor is crossed in steps of about this length.
const MAX_REACH: f32 = 12.0;
/// Narrow places with less than this between them are one bottleneck, because nobody could wait there.
const SHORTEST_GAP: f32 = 6.0;
/// A longer bottleneck is handled in parts. That limits the cost of a maze.
const LONGEST: f32 = 120.0;
/// Bounds the work of one frame, whatever the ratio of the agent's speed to its radius.
const MAX_MEASUREMENTS: u32 = 1000;
/// How far past one bottleneck an agent looks for the next.
const ONWARD_RANGE: f32 = 40.0;
/// Two walls face each other if the cosine between them is below this. That rules out the corners of rooms.
const OPPOSITE: f32 = -0.8;
/// How many of the nearest walls on each side may form a mouth.
const WALLS_TO_PAIR: usize = 4;
/// The share of a room's width in which agents may wait for one bottleneck. The rest is for others, and for walking.
const WAITING_SHARE: f32 = 0.3;
/// At least this many can wait between two bottlenecks, or they would be one.
const LEAST_ROOM: f32 = 2.0;

/// How far along its path an agent has looked for bottlenecks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Survey {
    width: Width,
    cursor: PathCursor,
    /// How far to look for walls in the next measurement, in meters. It grows on open floor.
    reach: f32,
    /// The meters to the end of the path from where it began.
    first_left: f32,
    has_ended: bool,
    /// The meters to the end of the path from the last place that was near a wall.
    last_wall_left: f32,
}

impl Survey {
    pub fn new(cursor: PathCursor, width: Width) -> Self {
        Self { width, cursor, reach: 0.0, first_left: cursor.left, has_ended: false, last_wall_left: f32::MAX }
    }

    /// Whether the navmesh is unchanged where the survey has got to.
    pub fn is_on(&self, mesh: &NavMesh) -> bool {
        mesh.is_valid(&self.cursor.at)
    }

    /// Whether it has passed near a wall less than `left` meters before the path's end, or just before that.
    #[inline]
    pub fn has_seen_wall_after(&self, left: f32) -> bool {
        self.last_wall_left <= left + 1.0
    }

    /// Whether it began less than `left` meters before the path's end.
    pub fn began_after(&self, left: f32) -> bool {
        self.first_left < left
    }

    /// Whether the survey has come to within `left` meters of the path's end.
    #[inline]
    pub fn has_reached(&self, left: f32) -> bool {
        self.has_ended || self.cursor.left < left
    }

    /// Looks on until `left` meters before the path's end. A bottleneck that starts before that is followed to its exit.
    pub fn next_bottleneck(&mut self, stretch: &Stretch, left: f32) -> Option<Bottleneck> {
        let &Stretch { mesh, path, forbidden, radius, .. } = stretch;
        let mut found: Option<Bottleneck> = None;
        for _ in 0..MAX_MEASUREMENTS {
            let is_done = found.as_ref().map_or(self.cursor.left < left, |found| {
                found.exit_left - self.cursor.left > SHORTEST_GAP * radius
                    || found.entry_left - self.cursor.left > LONGEST * radius
            });
            if is_done || self.has_ended {
                break;
            }
            let (gap, free) = self.measure(stretch, found.is_some());
            if let Some(gap) = gap {
                let middle = gap.left.nearest.midpoint(gap.right.nearest);
                let is_inside = self.width == Width::OneLane && self.cursor.left == self.first_left;
                // A wide opening is noticed before the cursor is in it.
                let before = if is_inside {
                    -radius
                } else {
                    (middle - ground(self.cursor.at.position)).dot(gap.inward()).max(0.0)
                };
                let entry = from_ground(middle).with_y(self.cursor.at.position.y);
                let bottleneck =
                    found.get_or_insert_with(|| Bottleneck::new(entry, self.cursor.heading, self.cursor.left - before));
                bottleneck.add_gap(mesh, &gap, &self.cursor, self.width, radius);
            }
            let step = if found.is_some() { free.min(2.0 * radius) } else { free };
            match self.cursor.advance(mesh, path, forbidden, step.max(self.width.step() * radius)) {
                CursorMove::Walked => {}
                CursorMove::Ended => self.has_ended = true,
                CursorMove::Crossed(_) if self.width == Width::FewLanes => break,
                CursorMove::Crossed(crossing) => match &mut found {
                    None => found = Some(Bottleneck::of_link(mesh, &crossing, self.cursor.left)),
                    Some(found) => {
                        found.gates.push(Gate::at_link(mesh, &crossing, self.cursor.left));
                        found.exit_left = self.cursor.left;
                    }
                },
            }
        }
        found.filter(|found| !found.gates.is_empty())
    }

    /// Looks on from a bottleneck that the survey has just found.
    pub fn onward_from(&mut self, first: &Bottleneck, stretch: &Stretch) -> Option<Onward> {
        let &Stretch { mesh, path, forbidden, radius, .. } = stretch;
        let mut cursor = self.cursor;
        let bottleneck = self.next_bottleneck(stretch, first.exit_left - ONWARD_RANGE * radius)?;
        let lane = LANE_WIDTH * radius;
        let mut room = 0.0;
        let mut measured_to = first.exit_left;
        for _ in 0..MAX_MEASUREMENTS {
            let to_wall = |side: Vec2| {
                let far = ground(cursor.at.position) + side * MAX_REACH * radius;
                ground(mesh.walk(&cursor.at, far.as_dvec2(), forbidden, |_, _| {}).end.position - cursor.at.position)
                    .length()
            };
            let lanes = (to_wall(cursor.heading.perp()) + to_wall(-cursor.heading.perp())) / lane + 1.0;
            let left = cursor.left.max(bottleneck.entry_left + 2.0 * lane);
            room += (lanes * WAITING_SHARE).max(1.0) * (measured_to - left).max(0.0) / lane;
            measured_to = left;
            if left > cursor.left || !matches!(cursor.advance(mesh, path, forbidden, lane), CursorMove::Walked) {
                break;
            }
        }
        Some(Onward { bottleneck, room: f32::max(room, LEAST_ROOM) })
    }

    /// Returns the gap at the cursor if it is narrow enough, and the distance within which there is no such gap.
    fn measure(&mut self, stretch: &Stretch, is_within: bool) -> (Option<Gap>, f32) {
        let &Stretch { mesh, forbidden, radius, .. } = stretch;
        let max_width = self.width.max_width() * radius;
        let reach = self.reach.max(max_width);
        let rightward = self.cursor.heading.perp();
        let mut nearest = reach;
        let mut on_left: SmallVec<[NearWall; 8]> = SmallVec::new();
        let mut on_right: SmallVec<[NearWall; 8]> = SmallVec::new();
        mesh.walls_near(&self.cursor.at, reach, forbidden, |wall| {
            nearest = nearest.min(wall.distance);
            let sideways = wall.away.dot(rightward);
            if sideways.abs() > 0.3 && wall.distance < max_width {
                if sideways > 0.0 { on_left.push(wall) } else { on_right.push(wall) }
            }
        });
        if nearest < reach.min(3.0 * radius) {
            self.last_wall_left = self.cursor.left;
        }
        self.reach = (2.0 * nearest).min(MAX_REACH * radius);
        let free = nearest - max_width / 2.0;
        // At a rounded jamb, the nearest wall on one side may not be the one that faces the other side. Within a
        // bottleneck, farther walls are those of side passages, and would make harmless ways conflict.
        for walls in [&mut on_left, &mut on_right] {
            walls.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            walls.truncate(if is_within { 1 } else { WALLS_TO_PAIR });
        }
        let mut gaps = on_left.iter().flat_map(|&left| on_right.iter().map(move |&right| Gap { left, right }));
        let is_narrow = |gap: &Gap| gap.left.away.dot(gap.right.away) < OPPOSITE && gap.width() < max_width;
        (gaps.find(is_narrow), free)
    }
}
