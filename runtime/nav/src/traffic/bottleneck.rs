//! A part of a path that has little room: a door, a passage, a stair or an off-mesh link.

use glam::{Vec2, Vec3};
use prowl_base::math::ground;
use serde::{Deserialize, Serialize};

use super::PathCursor;
use crate::query::NearWall;
use crate::{Crossing, NavMesh};

// All lengths are in agent radii, so that the rules suit a mouse and a truck alike.

/// Two agents can pass each other where the navmesh is this wide.
pub(crate) const LANE_WIDTH: f32 = 2.3;
/// The first part of a bottleneck, which gives it its direction and its queue.
const MOUTH: f32 = 1.5;

/// How narrow a place must be to count as a bottleneck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Width {
    /// Agents cannot pass each other.
    OneLane,
    /// They can, but two crowds would fill the whole width and jam.
    FewLanes,
}

impl Width {
    pub fn max_width(self) -> f32 {
        match self {
            Self::OneLane => LANE_WIDTH,
            Self::FewLanes => 7.0 * LANE_WIDTH,
        }
    }

    /// The distance between measurements of the width, near walls.
    pub fn step(self) -> f32 {
        match self {
            Self::OneLane => 0.5,
            Self::FewLanes => 1.5,
        }
    }
}

/// A point on a wall of a bottleneck, or a link. Two agents go opposite ways if they pass one gate on different sides.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Gate {
    /// Made from the position, so that it stays the same when other tiles change.
    pub key: u64,
    pub side: bool,
    /// The meters from the gate to the end of the path.
    pub left: f32,
}

impl Gate {
    fn at_point(position: Vec3, side: bool, left: f32) -> Self {
        let [x, y, z] = position.to_array().map(|coordinate| u64::from(coordinate.to_bits()));
        Self { key: (x << 32 | z) ^ y.wrapping_mul(0x9e37_79b9_7f4a_7c15), side, left }
    }

    /// The key is made from the link's own ends, so that agents on different navmeshes agree on it.
    pub fn at_link(mesh: &NavMesh, crossing: &Crossing, left: f32) -> Self {
        let [start, end] = mesh.link(crossing.link).map_or([crossing.from, crossing.to], |link| [link.start, link.end]);
        let side = crossing.from.distance_squared(start) <= crossing.to.distance_squared(start);
        Self {
            key: Self::at_point(start, side, left).key.rotate_left(7) ^ Self::at_point(end, side, left).key,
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
    pub(super) fn new(entry: Vec3, inward: Vec2, left: f32) -> Self {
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

    pub fn mouth(&self) -> impl Iterator<Item = &Gate> {
        self.gates.iter().take(self.gates_at_mouth)
    }

    /// Whether both go through the same place in the same direction.
    pub fn is_same_way_as(&self, other: &Self) -> bool {
        other.mouth().any(|gate| self.has(gate)) || self.mouth().any(|gate| other.has(gate))
    }

    fn has(&self, gate: &Gate) -> bool {
        self.gates.iter().rev().any(|own| own.key == gate.key && own.side == gate.side)
    }

    pub(super) fn add_gap(&mut self, mesh: &NavMesh, gap: &Gap, cursor: &PathCursor, width: Width, radius: f32) {
        self.exit_left = cursor.left.min(self.entry_left);
        for (wall, side) in [(gap.left, false), (gap.right, true)] {
            // A long wall has gates at even steps along it, so that two who start in one passage share some.
            let [start, end] = [wall.edge, mesh.next(wall.edge)].map(|edge| mesh.vertex_position(edge));
            let length = ground(end - start).length();
            let parts = (length / (width.max_width() * radius)).ceil().max(1.0);
            let before = (wall.nearest.distance(ground(start)) / length * parts).floor().min(parts - 1.0);
            for part in [before, before + 1.0] {
                let position = if part < parts { start + (end - start) * (part / parts) } else { end };
                let mut gate = Gate::at_point(position, side, cursor.left);
                gate.key ^= width as u64;
                if !self.has(&gate) {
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

/// A bottleneck that comes soon after another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Onward {
    pub bottleneck: Bottleneck,
    /// How many can wait between them, and leave room for the other direction.
    pub room: f32,
}

/// The walls on both sides of a path.
pub(super) struct Gap {
    pub left: NearWall,
    pub right: NearWall,
}

impl Gap {
    pub fn inward(&self) -> Vec2 {
        let across = self.left.nearest - self.right.nearest;
        let is_measurable = across.length_squared() > 1e-4;
        (if is_measurable { across } else { self.right.away - self.left.away }).perp().normalize_or_zero()
    }

    pub fn width(&self) -> f32 {
        self.left.nearest.distance(self.right.nearest)
    }
}
