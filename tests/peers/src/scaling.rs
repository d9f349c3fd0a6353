//! How costs grow with the size of a level, on one thread.

use prowl_runtime::Vec3;
use prowl_runtime::math::Random;
use prowl_runtime::nav::{Geometry, NavMesh, Path, PathStatus, Transform};

use crate::{data, median_times, memory, seconds_of};

/// A floor of `area` square meters, with one crate per 50 m² and an unreachable platform in the middle.
fn yard(area: f32) -> Geometry {
    let (side, mut level, mut random) = (area.sqrt(), Geometry::default(), Random::new(0, 0));
    level.add_box("floor", Vec3::new(side, 1.0, side), &Transform::at(Vec3::NEG_Y / 2.0));
    level.add_box("platform", Vec3::new(8.0, 12.0, 8.0), &Transform::default());
    for _ in 0..(area / 50.0) as usize {
        let position = Vec3::new(random.between(-0.5, 0.5), 0.0, random.between(-0.5, 0.5)) * side;
        let rotation = Vec3::Y * random.between(0.0, 90.0);
        level.add_box("crate", Vec3::new(2.0, 5.0, 2.0), &Transform { position, rotation, ..Transform::default() });
    }
    level
}

pub fn bake() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let (small, large) = (yard(25_000.0), yard(250_000.0));
    let bake = |level| pool.install(|| NavMesh::bake(level, &data::settings()).unwrap());
    let [short, long] = median_times([&mut || seconds_of(|| bake(&small)), &mut || seconds_of(|| bake(&large))]);
    let [little, much] = [&small, &large].map(|level| memory::measure(|| bake(level)).1.peak as f64 / 1e6);
    println!("| Yard | Bake | Peak memory |\n| --- | --- | --- |");
    println!("| 25,000 m² | {:.0} ms | {little:.1} MB |", short * 1e3);
    println!("| 250,000 m² | {:.0} ms, {:.1}× | {much:.1} MB, {:.1}× |\n", long * 1e3, long / short, much / little);
}

/// Times paths from points within 50 m, to the top of the platform and to the floor next to it.
pub fn partial_paths() {
    let (mesh, mut random) = (NavMesh::bake(&yard(250_000.0), &data::settings()).unwrap(), Random::new(0, 0));
    let points = std::iter::repeat_with(|| mesh.random_point(&mut random).unwrap().position);
    let starts: Vec<_> = points.filter(|point| point.length() < 50.0 && point.y < 1.0).take(200).collect();
    let time = |goal: Vec3, status| {
        let mut path = Path::default();
        let find = |&start: &Vec3| {
            mesh.find_path(start, goal, &mut path).unwrap();
            assert_eq!(path.status(), status);
        };
        seconds_of(|| starts.iter().for_each(find)) * 1e6 / starts.len() as f64
    };
    let [ordinary, partial] = median_times([&mut || time(Vec3::X * 5.0, PathStatus::Complete), &mut || {
        time(Vec3::new(2.0, 6.0, 0.0), PathStatus::Partial)
    }]);
    println!("| Yard | Path to the platform's foot | Partial path to its top |\n| --- | --- | --- |");
    println!("| 250,000 m² | {ordinary:.1} µs | {partial:.1} µs |\n");
}
