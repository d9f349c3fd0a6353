//! Seeded random houses: rooms, doors, passages, dead ends and stairs, at any angle and offset.
//!
//! The sizes suit the default agent, which is 0.8 m wide.

mod inn;
mod rooms;
mod solids;
mod stairs;

use prowl_nav::{Geometry, Random, Vec3};

pub use solids::{Placement, Solid, SolidKind, direction_at, geometry_of};
pub use stairs::{Flight, StairKind};

pub const STORY_HEIGHT: f32 = 3.6;

/// Which widths a house's doors have.
#[derive(Clone, Copy, PartialEq)]
pub enum Doors {
    /// From 0.7 to 2 m, so some rooms may be cut off.
    Any,
    /// From 0.9 to 2 m, so every room can be reached.
    Passable,
}

/// An empty rectangle of floor between walls.
pub struct Room {
    pub story: usize,
    pub center: Vec3,
    /// From the center to the middle of two neighboring walls.
    pub half_sides: [Vec3; 2],
}

impl Room {
    /// A random point on the floor, at least `margin` from the walls.
    pub fn random_point(&self, margin: f32, random: &mut Random) -> Vec3 {
        let offsets =
            self.half_sides.map(|half| half.normalize() * (half.length() - margin) * random.between(-1.0, 1.0));
        self.center + offsets[0] + offsets[1]
    }
}

/// A door, a passage or a stair between two rooms.
pub struct Way {
    /// Indices into [`House::rooms`].
    pub rooms: [usize; 2],
    /// At its narrowest.
    pub width: f32,
}

/// A house in world space.
pub struct House {
    pub geometry: Geometry,
    pub rooms: Vec<Room>,
    pub ways: Vec<Way>,
    /// Everything that the geometry is made of.
    pub solids: Vec<Solid>,
    /// The height of the ground floor.
    pub base: f32,
}

impl House {
    pub fn random(seed: u64, doors: Doors) -> Self {
        Self::build(seed, |random| rooms::Plan::random(doors, random))
    }

    /// Every room can be reached, and `ways` is empty.
    pub fn inn(seed: u64) -> Self {
        Self::build(seed, inn::plan)
    }

    fn build(seed: u64, plan: impl FnOnce(&mut Random) -> rooms::Plan) -> Self {
        let mut random = Random::new(seed, 77);
        let placement = Placement::random(&mut random);
        let plan = plan(&mut random);
        let solids: Vec<Solid> = plan.solids.iter().map(|solid| placement.solid(solid)).collect();
        let place = |room: Room| Room {
            center: placement.point(room.center),
            half_sides: room.half_sides.map(|half| placement.direction(half)),
            ..room
        };
        Self {
            geometry: solids::geometry_of(&solids, random.below(2) == 0),
            rooms: plan.rooms.into_iter().map(place).collect(),
            ways: plan.ways,
            solids,
            base: placement.offset.y,
        }
    }

    /// The height of a story's floor.
    pub fn floor_height(&self, story: usize) -> f32 {
        self.base + story as f32 * STORY_HEIGHT
    }

    /// The horizontal distance from an agent's feet to the nearest wall beside its body. It is 0 inside a wall.
    pub fn distance_to_walls(&self, feet: Vec3) -> f32 {
        let is_beside = |solid: &&Solid| solid.top > feet.y + 0.7 && solid.bottom < feet.y + 1.5;
        let walls = self.solids.iter().filter(|solid| solid.kind == SolidKind::Wall).filter(is_beside);
        walls.map(|wall| wall.distance(feet)).fold(f32::INFINITY, f32::min)
    }

    /// Whether feet are on a tread, or within 0.6 m of one.
    pub fn is_on_stairs(&self, feet: Vec3) -> bool {
        let is_under = |solid: &Solid| solid.distance(feet) < 0.6 && (solid.top - feet.y).abs() < 0.6;
        self.solids.iter().any(|solid| solid.kind == SolidKind::Tread && is_under(solid))
    }
}
