//! The floor plan of a house, before it is turned and moved.
//!
//! Each story is a grid of rooms. One of the walls between columns is thick, so the doors in it are passages and dead
//! ends. The stairs are outside, on the two long sides, and join the first column to the last.

use glam::Vec2;
use prowl_nav::{Random, Vec3};

use super::{Doors, Flight, Placement, Room, STORY_HEIGHT, Solid, SolidKind, StairKind, Way};

const COLUMNS: usize = 3;
const ROWS: usize = 2;
const DOOR_HEIGHT: f32 = 2.1;

#[derive(Default)]
pub struct Plan {
    pub solids: Vec<Solid>,
    pub rooms: Vec<Room>,
    pub ways: Vec<Way>,
}

/// The faces of the walls along one axis. Wall `i` is from entry `2 * i` to the next, and room `i` follows it.
struct Faces(Vec<f32>);

impl Faces {
    fn random(rooms: usize, thick_wall: Option<usize>, random: &mut Random) -> Self {
        let mut faces = vec![0.0];
        for wall in 0..=rooms {
            let thickness = if Some(wall) == thick_wall { random.between(1.5, 3.0) } else { random.between(0.05, 0.4) };
            faces.push(faces[2 * wall] + thickness);
            faces.push(faces[2 * wall + 1] + random.between(4.0, 6.0));
        }
        faces.pop();
        Self(faces)
    }

    fn wall(&self, index: usize) -> [f32; 2] {
        [self.0[2 * index], self.0[2 * index + 1]]
    }

    fn room(&self, index: usize) -> [f32; 2] {
        [self.0[2 * index + 1], self.0[2 * index + 2]]
    }

    fn end(&self) -> f32 {
        self.0[self.0.len() - 1]
    }
}

struct Builder<'a> {
    plan: Plan,
    random: &'a mut Random,
    doors: Doors,
    x: Faces,
    z: Faces,
}

fn room_index(story: usize, column: usize, row: usize) -> usize {
    (story * ROWS + row) * COLUMNS + column
}

impl Plan {
    pub fn random(doors: Doors, random: &mut Random) -> Self {
        let x = Faces::random(COLUMNS, Some(1 + random.below(COLUMNS - 1)), random);
        let z = Faces::random(ROWS, None, random);
        let stories = 2 + random.below(2);
        let mut builder = Builder { plan: Self::default(), random, doors, x, z };
        let stair_doors: Vec<[f32; 2]> = (0..stories - 1).map(|story| builder.add_stairs(story)).collect();
        for story in 0..stories {
            builder.add_rooms(story);
            builder.add_walls_between_columns(story);
            builder.add_walls_between_rows(story, &stair_doors);
        }
        builder.plan
    }
}

impl Builder<'_> {
    /// Half of the doors have one lane.
    fn door_width(&mut self) -> f32 {
        let narrowest = if self.doors == Doors::Any { 0.7 } else { 0.9 };
        match self.random.below(6) {
            0 => narrowest,
            1 => 0.9,
            2 => self.random.between(narrowest, 1.2),
            _ => self.random.between(narrowest, 2.0),
        }
    }

    /// Returns the widths of the lower and the upper door.
    fn add_stairs(&mut self, story: usize) -> [f32; 2] {
        let random = &mut *self.random;
        let run = random.between(0.25, 0.36);
        let (kind, steps) = match random.below(4) {
            0 => (StairKind::Solid { run }, 8 + random.below(10)),
            1 => (StairKind::Open { run }, 8 + random.below(10)),
            _ => (StairKind::Spiral { pole_radius: random.between(0.1, 0.5) }, 12 + random.below(8)),
        };
        let width = if random.below(3) == 0 { 1.0 } else { random.between(1.0, 2.0) };
        let flight =
            Flight { kind, steps, rise: STORY_HEIGHT / steps as f32, width, has_side_walls: random.below(2) == 0 };

        let is_at_front = story.is_multiple_of(2);
        let placement = Placement {
            turn: if is_at_front { Vec2::NEG_X } else { Vec2::X },
            offset: Vec3::new(
                self.x.end() / 2.0,
                story as f32 * STORY_HEIGHT,
                if is_at_front { 0.0 } else { self.z.end() },
            ),
        };
        self.plan.solids.extend(flight.solids(self.x.end() / 2.0).iter().map(|solid| placement.solid(solid)));
        let doors = [self.door_width(), self.door_width()];
        let row = if is_at_front { 0 } else { ROWS - 1 };
        let rooms = [story, story + 1].map(|story| room_index(story, stair_column(story), row));
        self.plan.ways.push(Way { rooms, width: width.min(doors[0]).min(doors[1]) });
        doors
    }

    fn add_rooms(&mut self, story: usize) {
        let y = story as f32 * STORY_HEIGHT;
        self.plan.solids.push(Solid::slab(SolidKind::Floor, [0.0, self.x.end()], [y - 0.2, y], [0.0, self.z.end()]));
        for row in 0..ROWS {
            for column in 0..COLUMNS {
                let [x, z] = [self.x.room(column), self.z.room(row)];
                self.plan.rooms.push(Room {
                    story,
                    center: Vec3::new(x[0].midpoint(x[1]), y, z[0].midpoint(z[1])),
                    half_sides: [Vec3::X * (x[1] - x[0]) / 2.0, Vec3::Z * (z[1] - z[0]) / 2.0],
                });
            }
        }
    }

    /// Each column has a door between its rooms, so one door in each of these walls joins all the rooms.
    fn add_walls_between_columns(&mut self, story: usize) {
        for wall in 0..=COLUMNS {
            let across = self.x.wall(wall);
            let open_row = self.random.below(ROWS);
            let mut doors = Vec::new();
            for row in 0..ROWS {
                let is_through = row == open_row || self.random.below(3) == 0;
                if wall == 0 || wall == COLUMNS || (!is_through && across[1] - across[0] < 1.0) {
                    continue;
                }
                let width = self.door_width();
                let door = self.door_within(self.z.room(row), width);
                doors.push(door);
                if is_through {
                    self.plan
                        .ways
                        .push(Way { rooms: [wall - 1, wall].map(|column| room_index(story, column, row)), width });
                } else {
                    self.add_wall(story, door, &[], |z, y| {
                        Solid::slab(SolidKind::Wall, [across[0], across[0] + 0.2], y, z)
                    });
                }
            }
            self.add_wall(story, [0.0, self.z.end()], &doors, |z, y| Solid::slab(SolidKind::Wall, across, y, z));
        }
    }

    fn add_walls_between_rows(&mut self, story: usize, stair_doors: &[[f32; 2]]) {
        for wall in 0..=ROWS {
            let mut doors = Vec::new();
            if wall == 0 || wall == ROWS {
                let flight = usize::from(wall == ROWS);
                let width = stair_doors.get(flight).and_then(|widths| widths.get(story.checked_sub(flight)?));
                if let Some(&width) = width {
                    // At the far end of the landing, where the stairs are not in the way.
                    let [from, to] = self.x.room(stair_column(story));
                    doors.push(if stair_column(story) == 0 {
                        [from + 0.3, from + 0.3 + width]
                    } else {
                        [to - 0.3 - width, to - 0.3]
                    });
                }
            } else {
                for column in 0..COLUMNS {
                    let width = self.door_width();
                    doors.push(self.door_within(self.x.room(column), width));
                    self.plan
                        .ways
                        .push(Way { rooms: [wall - 1, wall].map(|row| room_index(story, column, row)), width });
                }
            }
            let across = self.z.wall(wall);
            self.add_wall(story, [0.0, self.x.end()], &doors, |x, y| Solid::slab(SolidKind::Wall, x, y, across));
        }
    }

    fn door_within(&mut self, [from, to]: [f32; 2], width: f32) -> [f32; 2] {
        let start = self.random.between(from + 0.1, to - 0.1 - width);
        [start, start + width]
    }

    /// `piece` makes a solid from its extent along the wall and its heights. The doors must be in order.
    fn add_wall(
        &mut self,
        story: usize,
        [from, to]: [f32; 2],
        doors: &[[f32; 2]],
        piece: impl Fn([f32; 2], [f32; 2]) -> Solid,
    ) {
        let floor = story as f32 * STORY_HEIGHT;
        let ceiling = floor + STORY_HEIGHT - 0.2;
        let mut reached = from;
        for &door in doors {
            self.plan.solids.push(piece([reached, door[0]], [floor, ceiling]));
            self.plan.solids.push(piece(door, [floor + DOOR_HEIGHT, ceiling]));
            reached = door[1];
        }
        self.plan.solids.push(piece([reached, to], [floor, ceiling]));
    }
}

/// The column whose room has a story's doors to the stairs.
fn stair_column(story: usize) -> usize {
    if story == 1 { 0 } else { COLUMNS - 1 }
}
