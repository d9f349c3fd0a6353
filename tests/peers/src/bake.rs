//! Compares navmesh baking with Recast.

use prowl_runtime::math::Random;
use prowl_runtime::nav::{BakeProgress, BakeSettings, Geometry, NavMesh, Transform};

use crate::{data, geometry, median_times, memory, recast, seconds_of};

const LEVELS: [&str; 6] = [
    "recast/dungeon.obj",
    "recast/nav_test.obj",
    "recast/undulating.obj",
    "levels/dutility.obj",
    "levels/institute.obj",
    "levels/proto-level.glb",
];

pub fn compare() {
    println!(
        "| Level | Recast | Prowl, 1 thread | Prowl, 2 threads | Peak MB, Recast / Prowl | Polygons, Recast / Prowl | Area, Prowl ÷ Recast |"
    );
    println!("|{}", " --- |".repeat(7));
    let pools = [1, 2].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let mut products = [1.0, 1.0];
    for name in LEVELS {
        let (level, settings) = (data::level(name), data::settings());
        let bake = |pool: usize, level: &Geometry| pools[pool].install(|| NavMesh::bake(level, &settings).unwrap());
        // A level keeps the index of its triangles that its first bake builds, so each timed bake gets a new one.
        let time_first_bake = |pool: usize| {
            let level = data::level(name);
            seconds_of(|| bake(pool, &level))
        };
        let [peer, one, two] = median_times([
            &mut || recast::Baked::new(&level, &settings).seconds,
            &mut || time_first_bake(0),
            &mut || time_first_bake(1),
        ]);
        products = [products[0] * peer / one, products[1] * peer / two];

        let (ours, usage) = memory::measure(|| bake(1, &level));
        let theirs = recast::Baked::new(&level, &settings);
        let timing = |seconds: f64| format!("{:.1} ms, {:.1}×", seconds * 1e3, peer / seconds);
        println!(
            "| {} | {:.1} ms | {} | {} | {:.1} / {:.1} | {} / {} | {:.3} |",
            name.rsplit('/').next().unwrap_or(name),
            peer * 1e3,
            timing(one),
            timing(two),
            theirs.peak_bytes as f64 / 1e6,
            usage.peak as f64 / 1e6,
            theirs.polygons,
            ours.polygon_count(),
            ours.area() / theirs.area,
        );
    }
    let [one, two] = products.map(|product: f64| product.powf(1.0 / LEVELS.len() as f64));
    println!("| Geometric mean | | {one:.2}× | {two:.2}× | | | |\n");
}

/// Times the bake of terrain on one thread, and gives the size of its file.
pub fn terrain() {
    const SIDE: u32 = 400;
    let square_kilometers = f64::from(SIDE * SIDE) / 1e6;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    println!("| Terrain | Bake per km² | File per km² |\n| --- | --- | --- |");
    for (name, level) in
        [("Bare hills", geometry::bare_hills(SIDE)), ("With a crate per 400 m²", geometry::hills(SIDE))]
    {
        let bake = || pool.install(|| NavMesh::bake(&level, &BakeSettings::default()).unwrap());
        let [seconds] = median_times([&mut || seconds_of(bake)]);
        let megabytes = bake().to_bytes().unwrap().len() as f64 / 1e6;
        println!("| {name} | {:.2} s | {:.1} MB |", seconds / square_kilometers, megabytes / square_kilometers);
    }
    println!();
}

/// Times an incremental rebake after a crate moves, at random places, on one thread.
pub fn move_a_crate() {
    let (level, settings) = (data::level("levels/institute.obj"), data::settings());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let (bare, mut random) = (NavMesh::bake(&level, &settings).unwrap(), Random::new(0, 0));
    let with_crate = |position| {
        let mut level = level.clone();
        level.add_box("crate", prowl_runtime::Vec3::splat(1.5), &Transform::at(position));
        level
    };
    let move_once = |_| {
        let from = bare.random_point(&mut random).unwrap().position;
        let before = bare.rebake(&with_crate(from), &settings, &BakeProgress::default()).unwrap();
        (before, with_crate(from + prowl_runtime::Vec3::X * 2.0))
    };
    let moves: Vec<_> = (0..30).map(move_once).collect();
    let rebake_all =
        || moves.iter().for_each(|(before, after)| drop(before.rebake(after, &settings, &BakeProgress::default())));
    let [full, partial] =
        median_times([&mut || seconds_of(|| pool.install(|| NavMesh::bake(&level, &settings))), &mut || {
            seconds_of(|| pool.install(rebake_all)) / moves.len() as f64
        }]);
    println!("| Level | Full bake | After moving a crate 2 m |\n| --- | --- | --- |");
    println!("| institute.obj | {:.1} ms | {:.1} ms, 1/{:.0} |\n", full * 1e3, partial * 1e3, full / partial);
}
