//! What a noise costs, against its reach, in a small house and in one 100 times as large.

use prowl_runtime::logic::Registry;
use prowl_runtime::perception::Noise;
use prowl_runtime::project::Storage;
use prowl_runtime::{EventKind, Input, Project, Seed, Vec3, World};

use crate::large_crowd::pool;
use crate::seconds_of;

/// The side of a room, in meters.
const ROOM: f32 = 6.0;
const NOISES: u32 = 1000;

/// Square rooms with a doorway in each wall. One listener stands in the middle room.
fn world_of(rooms: i32) -> World {
    let side = rooms as f32 * ROOM;
    let mut pieces = format!("(name: \"Floor\", shape: Box({side}, 1, {side}), position: (0, -0.5, 0)),");
    for row in -rooms / 2..rooms / 2 {
        for column in -rooms / 2..rooms / 2 {
            let [x, z] = [column, row].map(|place| (place as f32 + 0.5) * ROOM);
            for (name, shape) in [("x", "4.8, 3, 0.2"), ("z", "0.2, 3, 4.8")] {
                pieces +=
                    &format!("(name: \"{name} {column} {row}\", shape: Box({shape}), position: ({x}, 1.5, {z})),");
            }
        }
    }
    let level =
        format!("(geometry: [{pieces}], entities: [(name: \"Guard\", position: (1, 0, 2), hearing: (range: 100))])");
    let files = [("prowl.ron", "()"), ("a.level.ron", level.as_str())];
    let files = Storage::memory(files.map(|(path, text)| (path.to_owned(), text.as_bytes().to_vec())));
    World::new(&Project::from_storage(files, Registry::standard()).unwrap(), "a", Seed(0)).unwrap()
}

/// The microseconds that a noise adds to a tick, and the share of the noises that were heard. They are made all over the
/// disc from which the listener would hear them in the open.
fn measure(world: &mut World, reach: f32) -> (f64, f64) {
    let mut random = prowl_runtime::math::Random::new(0, 0);
    let mut heard = 0;
    let quiet = seconds_of(|| (0..NOISES).for_each(|_| world.step()));
    let noisy = seconds_of(|| {
        for _ in 0..NOISES {
            let position = Vec3::new(1.0, 0.0, 2.0) + random.in_disc(reach);
            world.send(Input::MakeNoise(Noise { position, reach, instigator: None, kind: None })).unwrap();
            world.step();
            heard += world.events().iter().filter(|event| matches!(event.kind, EventKind::NoiseHeard(_))).count();
        }
    });
    ((noisy - quiet) * 1e6 / f64::from(NOISES), heard as f64 / f64::from(NOISES))
}

pub fn costs() {
    println!("| Level | Reach | A noise and one listener | Heard |\n|{}", " --- |".repeat(4));
    for rooms in [10, 100] {
        let mut world = world_of(rooms);
        for reach in [6.0, 12.0, 24.0] {
            // The first round builds the ray index where the rays go.
            let [_, (time, heard)] = pool(1).install(|| [0; 2].map(|_| measure(&mut world, reach)));
            println!("| {} rooms | {reach} m | {time:.1} µs | {:.0}% |", rooms * rooms, heard * 100.0);
        }
    }
    println!();
}
