//! The bake, beside Recast's.

use prowl_runtime::nav::NavMesh;

use crate::{MEMORY, data, race, recast, seconds_of};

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
        let bake = |pool: usize| pools[pool].install(|| NavMesh::bake(&level, &settings).unwrap());
        let [peer, one, two] =
            race([&mut || recast::Baked::new(&level, &settings).seconds, &mut || seconds_of(|| bake(0)), &mut || {
                seconds_of(|| bake(1))
            }]);
        products = [products[0] * peer / one, products[1] * peer / two];

        MEMORY.reset_peak_usage();
        let before = MEMORY.current_usage();
        let (ours, peak) = (bake(1), MEMORY.peak_usage() - before);
        let theirs = recast::Baked::new(&level, &settings);
        let timing = |seconds: f64| format!("{:.1} ms, {:.1}×", seconds * 1e3, peer / seconds);
        println!(
            "| {} | {:.1} ms | {} | {} | {:.1} / {:.1} | {} / {} | {:.3} |",
            name.rsplit('/').next().unwrap_or(name),
            peer * 1e3,
            timing(one),
            timing(two),
            theirs.peak_bytes as f64 / 1e6,
            peak as f64 / 1e6,
            theirs.polygons,
            ours.polygon_count(),
            ours.area() / theirs.area,
        );
    }
    let [one, two] = products.map(|product: f64| product.powf(1.0 / LEVELS.len() as f64));
    println!("| Geometric mean | | {one:.2}× | {two:.2}× | | | |\n");
}
