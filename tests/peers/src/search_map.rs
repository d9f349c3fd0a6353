//! What an occupancy map costs, against the area that it has reached, in a small level and in one 100 times as large.

use prowl_runtime::logic::Registry;
use prowl_runtime::perception::Noise;
use prowl_runtime::project::Storage;
use prowl_runtime::{Input, Project, Seed, Vec3, World};

use crate::large_crowd::pool;
use crate::seconds_of;

/// Meters between pillars, which are the same around the guard in both levels.
const SPACING: f32 = 10.0;
const ROUNDS: usize = 9;

/// A guard stands in the middle of a square level. It has a map, and does not walk.
fn world_of(side: f32) -> World {
    let mut pieces = format!("(name: \"Ground\", shape: Box({side}, 1, {side}), position: (0, -0.5, 0)),");
    let half = (side / SPACING / 2.0) as i32;
    for row in -half..half {
        for column in -half..half {
            let [x, z] = [column, row].map(|place| (place as f32 + 0.5) * SPACING);
            pieces.push_str(&format!("(name: \"{column} {row}\", shape: Box(3, 3, 1), position: ({x}, 1.5, {z})),"));
        }
    }
    let guard = "(name: \"Guard\", movement: (), sight: (), hearing: (), brain: (logic: \"a.tree.ron\"))";
    let level = format!("(geometry: [{pieces}], entities: [{guard}])");
    let tree = "(root: Sequence(children: [Wait(seconds: 1000), Search()]))";
    let files = [("prowl.ron", "()"), ("a.tree.ron", tree), ("a.level.ron", level.as_str())];
    let files = Storage::memory(files.map(|(path, text)| (path.to_owned(), text.as_bytes().to_vec())));
    World::new(&Project::from_storage(files, Registry::standard()).unwrap(), "a", Seed(0)).unwrap()
}

/// The cells that a map has after this many ticks, and the median milliseconds that it has added to those ticks.
fn measure(start: &World, ticks: usize) -> (usize, f64) {
    let mut cells = 0;
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        let (mut quiet, mut alarmed) = (start.clone(), start.clone());
        let noise = Noise { position: Vec3::X, reach: 10.0, instigator: None, kind: None };
        alarmed.send(Input::MakeNoise(noise)).unwrap();
        let without = seconds_of(|| (0..ticks).for_each(|_| quiet.step()));
        let with = seconds_of(|| (0..ticks).for_each(|_| alarmed.step()));
        times.push((with - without) * 1e3);
        cells = alarmed.search_maps().map(|map| map.cells().count()).sum();
    }
    times.sort_by(f64::total_cmp);
    (cells, times[ROUNDS / 2])
}

pub fn costs() {
    println!("| Level | After | Cells | All ticks | A cell |\n|{}", " --- |".repeat(5));
    for side in [100.0, 1000.0] {
        let world = world_of(side);
        for seconds in [2, 4, 8, 12] {
            let (cells, time) = pool(1).install(|| measure(&world, seconds * 60));
            let per_cell = time * 1e3 / cells as f64;
            println!("| {side} × {side} m | {seconds} s | {cells} | {time:.2} ms | {per_cell:.1} µs |");
        }
    }
    println!();
}
