//! What a change, a tile and a ray cost in a small level and in a large one, on one thread.

use std::hint::black_box;

use prowl_runtime::Vec3;
use prowl_runtime::math::Random;
use prowl_runtime::nav::{
    BakeSettings, DEFAULT_SIGHT_LAYER, Geometry, Heightmap, RayCaster, TileBaker, TilePosition, Traits, Transform,
};

use crate::{median_times, memory, seconds_of};

const RAYS: usize = 10_000;

fn height(x: f32, z: f32) -> f32 {
    8.0 + 6.0 * (x / 47.0).sin() * (z / 59.0).cos() + 1.5 * (x / 13.0 + 1.0).sin() * (z / 17.0).sin()
}

pub fn on_ground(point: Vec3) -> Vec3 {
    point.with_y(height(point.x, point.z))
}

/// Rolling hills with a sample every 4 m.
pub fn bare_hills(side: u32) -> Geometry {
    let count = side / 4 + 1;
    let half = side as f32 / 2.0;
    let meters = |index: u32| index as f32 * 4.0 - half;
    let samples =
        (0..count * count).map(|index| (height(meters(index % count), meters(index / count)) * 4000.0) as u16);
    let heightmap = Heightmap::new(count, samples.collect()).unwrap();
    let size = Vec3::new(side as f32, f32::from(u16::MAX) / 4000.0, side as f32);
    let mut level = Geometry::default();
    level.add_heightmap("land", &heightmap, size, &Transform::default(), &Traits::default());
    level
}

/// The same hills with a crate on every 400 m².
pub fn hills(side: u32) -> Geometry {
    let half = side as f32 / 2.0;
    let mut level = bare_hills(side);
    let mut random = Random::new(0, 0);
    for number in 0..side * side / 400 {
        let position = on_ground(Vec3::new(random.between(-half, half), 0.0, random.between(-half, half)));
        level.add_box(&format!("crate {number}"), Vec3::splat(3.0), &Transform::at(position));
    }
    level
}

fn time_change(level: &Geometry) -> f64 {
    let change = || {
        let mut copy = level.clone();
        copy.add_box("hut", Vec3::splat(4.0), &Transform::default());
        copy.remove("crate 7");
        TileBaker::new(&copy, &BakeSettings::default()).unwrap().tiles_affected_by_piece("hut")
    };
    seconds_of(|| (0..100).for_each(|_| drop(black_box(change())))) / 100.0
}

fn time_tile(baker: &TileBaker) -> f64 {
    let positions = (0..100).map(|index| TilePosition { x: index % 10 - 5, z: index / 10 - 5 });
    seconds_of(|| positions.for_each(|position| drop(black_box(baker.bake(position))))) / 100.0
}

/// Lines of sight of up to 25 m, at eye height.
fn time_ray(level: &Geometry) -> f64 {
    let rays = RayCaster::new(level.clone().into());
    let layers = [DEFAULT_SIGHT_LAYER.to_owned()];
    let mut random = Random::new(1, 0);
    let mut line = || {
        let from = random.in_disc(120.0);
        [from, from + random.in_disc(25.0)].map(|point| on_ground(point) + Vec3::Y * 1.6)
    };
    let lines = Vec::from_iter((0..RAYS).map(|_| line()));
    seconds_of(|| lines.iter().filter(|[from, to]| rays.is_clear(*from, *to, &layers)).count()) / RAYS as f64
}

pub fn costs() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    println!("| Level | Memory | Add and remove a piece | Bake a tile | Line of sight | Staleness check |");
    println!("| --- | --- | --- | --- | --- | --- |");
    for side in [316, 4000] {
        let (level, usage) = memory::measure(|| hills(side));
        let megabytes = usage.kept as f64 / 1e6;
        let baker = TileBaker::new(&level, &BakeSettings::default()).unwrap();
        let [change, tile, ray, hash] = median_times([
            &mut || time_change(&level),
            &mut || time_tile(&baker),
            &mut || time_ray(&level),
            &mut || seconds_of(|| pool.install(|| baker.level_hash())),
        ]);
        println!(
            "| {:.1} km² | {megabytes:.1} MB | {:.1} µs | {:.2} ms | {:.2} µs | {:.1} ms |",
            f64::from(side * side) / 1e6,
            change * 1e6,
            tile * 1e3,
            ray * 1e6,
            hash * 1e3,
        );
    }
    println!();
}
