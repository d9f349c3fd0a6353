//! Finds the next part of a path that has room for one lane only: a door, a passage, a stair or an off-mesh link.

use glam::{Vec2, Vec3};
use prowl_base::math::{from_ground, ground};
use serde::{Deserialize, Serialize};

use super::{CursorMove, PathCursor};
use crate::mesh::AreaSet;
use crate::query::NearWall;
use crate::{Crossing, NavMesh, Path};

// All lengths are in agent radii, so that the rules suit a mouse and a truck alike.

/// Two agents can pass each other where the navmesh is this wide.
pub(crate) const LANE_WIDTH: f32 = 2.3;
/// The farthest that walls are looked for. Open floor is crossed in steps of about this length.
const MAX_REACH: f32 = 12.0;
/// Narrow places with less than this between them are one bottleneck, because nobody could wait there.
const SHORTEST_GAP: f32 = 6.0;
/// A longer bottleneck is handled in parts. That limits the cost of a maze.
const LONGEST: f32 = 120.0;
/// Bounds the work of one frame, whatever the ratio of the agent's speed to its radius.
const MAX_MEASUREMENTS: u32 = 1000;
/// The first part of a bottleneck, which gives it its direction and its queue.
const MOUTH: f32 = 1.5;

/// How narrow a place must be to count as a bottleneck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Lanes {
    /// Agents cannot pass each other.
    One,
    /// They can, but two crowds would fill the whole width and jam.
    Few,
}

impl Lanes {
    fn max_width(self) -> f32 {
        match self {
            Self::One => LANE_WIDTH,
            Self::Few => 4.0 * LANE_WIDTH,
        }
    }

    /// The distance between measurements of the width, near walls.
    fn step(self) -> f32 {
        match self {
            Self::One => 0.5,
            Self::Few => 1.0,
        }
    }
}

/// A vertex of a wall in a bottleneck, or a link. Two agents go opposite ways if they pass one gate on different sides.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Gate {
    /// Made from the position, so that it stays the same when other tiles change.
    pub key: u64,
    pub side: bool,
    /// The meters from the gate to the end of the path.
    pub left: f32,
}

impl Gate {
    fn at_vertex(position: Vec3, side: bool, left: f32) -> Self {
        let [x, y, z] = position.to_array().map(|coordinate| u64::from(coordinate.to_bits()));
        Self { key: (x << 32 | z) ^ y.wrapping_mul(0x9e37_79b9_7f4a_7c15), side, left }
    }

    /// The key is made from the link's own ends, so that agents on different navmeshes agree on it.
    pub fn at_link(mesh: &NavMesh, crossing: &Crossing, left: f32) -> Self {
        let [start, end] = mesh.link(crossing.link).map_or([crossing.from, crossing.to], |link| [link.start, link.end]);
        let side = crossing.from.distance_squared(start) <= crossing.to.distance_squared(start);
        Self {
            key: Self::at_vertex(start, side, left).key.rotate_left(7) ^ Self::at_vertex(end, side, left).key,
            side,
            left,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Bottleneck {
    /// In the order in which they are passed.
    pub gates: Vec<Gate>,
    /// How many of the first gates are at the mouth. Agents that share one of these stand in the same queue.
    pub gates_at_mouth: usize,
    /// The middle of the mouth, and the direction into it.
    pub entry: Vec3,
    pub inward: Vec2,
    /// The meters from the entry and from the exit to the end of the path.
    pub entry_left: f32,
    pub exit_left: f32,
    /// The width of the navmesh at the mouth.
    pub mouth_width: f32,
}

impl Bottleneck {
    fn new(entry: Vec3, inward: Vec2, left: f32) -> Self {
        Self {
            gates: Vec::new(),
            gates_at_mouth: 0,
            entry,
            inward,
            entry_left: left,
            exit_left: left,
            mouth_width: f32::MAX,
        }
    }

    /// A link alone.
    pub fn of_link(mesh: &NavMesh, crossing: &Crossing, left_at_end: f32) -> Self {
        let across = ground(crossing.to - crossing.from);
        let mut bottleneck = Self::new(crossing.from, across.normalize_or_zero(), left_at_end + across.length());
        bottleneck.gates.push(Gate::at_link(mesh, crossing, left_at_end));
        bottleneck.gates_at_mouth = 1;
        bottleneck.exit_left = left_at_end;
        bottleneck.mouth_width = 0.0;
        bottleneck
    }

    /// Whether both go through the same place in the same direction.
    pub fn is_same_way_as(&self, other: &Self) -> bool {
        other.gates.iter().take(other.gates_at_mouth).any(|gate| self.has(gate))
    }

    fn has(&self, gate: &Gate) -> bool {
        self.gates.iter().rev().any(|own| own.key == gate.key && own.side == gate.side)
    }

    fn add_gap(&mut self, mesh: &NavMesh, gap: &Gap, cursor: &PathCursor, lanes: Lanes, radius: f32) {
        self.exit_left = cursor.left.min(self.entry_left);
        for (wall, side) in [(gap.left, false), (gap.right, true)] {
            for vertex in wall.vertices {
                let position = mesh.vertices[vertex as usize].position();
                let mut gate = Gate::at_vertex(position, side, cursor.left);
                gate.key ^= lanes as u64;
                if ground(position - cursor.at.position).length() < 1.5 * lanes.max_width() * radius && !self.has(&gate)
                {
                    self.gates.push(gate);
                }
            }
        }
        if self.entry_left - cursor.left <= MOUTH * radius {
            self.gates_at_mouth = self.gates.len();
            // A path may enter at a slant. The narrowest cross section shows how the opening itself lies.
            if gap.width() < self.mouth_width - 0.01 * radius {
                self.mouth_width = gap.width();
                self.inward = gap.inward();
            }
        }
    }
}

/// The walls on both sides of a path.
struct Gap {
    left: NearWall,
    right: NearWall,
}

impl Gap {
    fn inward(&self) -> Vec2 {
        let across = self.left.nearest - self.right.nearest;
        let is_measurable = across.length_squared() > 1e-4;
        (if is_measurable { across } else { self.right.away - self.left.away }).perp().normalize_or_zero()
    }

    fn width(&self) -> f32 {
        self.left.nearest.distance(self.right.nearest)
    }
}

/// How far along its path an agent has looked for bottlenecks.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Survey {
    lanes: Lanes,
    cursor: PathCursor,
    /// How far to look for walls in the next measurement, in meters. It grows on open floor.
    reach: f32,
    has_ended: bool,
}

impl Survey {
    pub fn new(cursor: PathCursor, lanes: Lanes) -> Self {
        Self { lanes, cursor, reach: 0.0, has_ended: false }
    }

    /// Whether the navmesh is unchanged where the survey has got to.
    pub fn is_on(&self, mesh: &NavMesh) -> bool {
        mesh.is_current(&self.cursor.at)
    }

    /// Whether the survey has come to within `left` meters of the path's end.
    #[inline]
    pub fn has_reached(&self, left: f32) -> bool {
        self.has_ended || self.cursor.left < left
    }

    /// Looks on until `left` meters before the path's end. A bottleneck that starts before that is followed to its exit.
    pub fn next_bottleneck(
        &mut self,
        mesh: &NavMesh,
        path: &Path,
        forbidden: AreaSet,
        radius: f32,
        left: f32,
    ) -> Option<Bottleneck> {
        let mut found: Option<Bottleneck> = None;
        for _ in 0..MAX_MEASUREMENTS {
            let is_done = found.as_ref().map_or(self.cursor.left < left, |found| {
                found.exit_left - self.cursor.left > SHORTEST_GAP * radius
                    || found.entry_left - self.cursor.left > LONGEST * radius
            });
            if is_done || self.has_ended {
                break;
            }
            let (gap, free) = self.measure(mesh, forbidden, radius);
            if let Some(gap) = gap {
                let middle = gap.left.nearest.midpoint(gap.right.nearest);
                // A wide opening is noticed before the cursor is in it.
                let before = (middle - ground(self.cursor.at.position)).dot(gap.inward()).max(0.0);
                let entry = from_ground(middle).with_y(self.cursor.at.position.y);
                let bottleneck =
                    found.get_or_insert_with(|| Bottleneck::new(entry, self.cursor.heading, self.cursor.left - before));
                bottleneck.add_gap(mesh, &gap, &self.cursor, self.lanes, radius);
            }
            let step = if found.is_some() { free.min(2.0 * radius) } else { free };
            match self.cursor.advance(mesh, path, forbidden, step.max(self.lanes.step() * radius)) {
                CursorMove::Walked => {}
                CursorMove::Ended => self.has_ended = true,
                CursorMove::Crossed(_) if self.lanes == Lanes::Few => break,
                CursorMove::Crossed(crossing) => match &mut found {
                    None => found = Some(Bottleneck::of_link(mesh, &crossing, self.cursor.left)),
                    Some(found) => {
                        found.gates.push(Gate::at_link(mesh, &crossing, self.cursor.left));
                        found.exit_left = self.cursor.left;
                    }
                },
            }
        }
        found
    }

    /// Returns the gap at the cursor if it is narrow enough, and the distance within which there is no such gap.
    fn measure(&mut self, mesh: &NavMesh, forbidden: AreaSet, radius: f32) -> (Option<Gap>, f32) {
        let max_width = self.lanes.max_width() * radius;
        let reach = self.reach.max(max_width);
        let rightward = self.cursor.heading.perp();
        let mut nearest = reach;
        let mut left: Option<NearWall> = None;
        let mut right: Option<NearWall> = None;
        mesh.walls_near(&self.cursor.at, reach, forbidden, |wall| {
            nearest = nearest.min(wall.distance);
            let sideways = wall.away.dot(rightward);
            let side = if sideways > 0.0 { &mut left } else { &mut right };
            if sideways.abs() > 0.3 && side.is_none_or(|known| wall.distance < known.distance) {
                *side = Some(wall);
            }
        });
        self.reach = (2.0 * nearest).min(MAX_REACH * radius);
        let free = nearest - max_width / 2.0;
        let (Some(left), Some(right)) = (left, right) else { return (None, free) };
        let gap = Gap { left, right };
        let is_narrow = left.away.dot(right.away) < -0.3 && gap.width() < max_width;
        (is_narrow.then_some(gap), free)
    }
}
