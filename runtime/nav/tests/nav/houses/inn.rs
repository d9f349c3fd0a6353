//! An inn: a hall, and a corridor with one lane that has doors to rooms on both sides, and ends blind.

use prowl_nav::{Random, Vec3};

use super::rooms::Plan;
use super::{Room, Solid, SolidKind};

const ROOM: f32 = 4.0;
const HALL: f32 = 7.0;

pub fn plan(random: &mut Random) -> Plan {
    let half = random.between(0.5, 0.8);
    let pairs = 2 + random.below(2);
    let length = ROOM * pairs as f32 + 1.0;
    let outer = half + 0.2 + ROOM;
    let wall = |x: [f32; 2], z: [f32; 2]| Solid::slab(SolidKind::Wall, x, [0.0, 3.0], z);
    let room = |x: f32, z: f32, half_x: f32, half_z: f32| Room {
        story: 0,
        center: Vec3::new(x, 0.0, z),
        half_sides: [Vec3::X * half_x, Vec3::Z * half_z],
    };
    let mut solids = vec![Solid::slab(SolidKind::Floor, [-HALL, length], [-0.5, 0.0], [-outer, outer])];
    let mut rooms = vec![room(-HALL / 2.0, 0.0, HALL / 2.0 - 0.1, outer), room(length - 0.6, 0.0, 0.6, half)];
    for pair in 0..pairs {
        let start = ROOM * pair as f32;
        let end = if pair + 1 == pairs { length } else { start + ROOM };
        let facing = random.between(1.0, 3.0);
        for side in [-1.0, 1.0] {
            let door = start + if random.below(3) == 0 { random.between(1.0, 3.0) } else { facing };
            let half_door = random.between(0.45, 0.6);
            let z = [side * half, side * (half + 0.2)];
            solids.extend([wall([start, door - half_door], z), wall([door + half_door, end], z)]);
            solids.push(wall([start - 0.1, start + 0.1], [side * half, side * outer]));
            rooms.push(room(start + ROOM / 2.0, side * (outer - ROOM / 2.0), ROOM / 2.0 - 0.1, ROOM / 2.0));
        }
    }
    Plan { solids, rooms, ways: Vec::new() }
}
