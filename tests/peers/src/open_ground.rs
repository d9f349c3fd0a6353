//! Times long paths on open ground, with areas and links.

use prowl_runtime::Vec3;
use prowl_runtime::math::Random;
use prowl_runtime::nav::{AreaRule, BakeSettings, Changes, Filter, Link, LinkKind, NavMesh, Volume, VolumeShape};

use crate::geometry::hills;
use crate::median_times;
use crate::paths::time_paths;

/// In meters.
const SIDE: f32 = 600.0;

fn strip(length: f32, width: f32, yaw: f32) -> Volume {
    Volume { shape: VolumeShape::Box(length, 40.0, width), position: Vec3::NEG_Y, yaw, ..Volume::default() }
}

pub fn paths() {
    let baked = NavMesh::bake(&hills(SIDE as u32), &BakeSettings::default()).unwrap();
    let bytes = baked.to_bytes().unwrap();
    let mut random = Random::new(0, 0);
    let mut points = std::iter::repeat_with(|| baked.random_point(&mut random).unwrap().position);
    let ends = Vec::from_iter((0..5000).map(|_| (points.next().unwrap(), points.next().unwrap())));
    let pairs = &ends[4900..];

    let row = |name: &str, rule: AreaRule, change: &dyn Fn(&mut Changes)| {
        let load = || {
            let mut mesh = NavMesh::from_bytes(&bytes).unwrap();
            mesh.change(change);
            mesh
        };
        let filter = Filter { areas: [("area".to_owned(), rule)].into(), ..Filter::default() };
        let mesh = load();
        let time = |mesh: &NavMesh| time_paths(&mesh.query(&filter), pairs);
        let [warm, cold] = median_times([&mut || time(&mesh), &mut || time(&load())]);
        println!("| {name} | {warm:.0} µs | {cold:.0} µs |");
    };
    let add_links = |changes: &mut Changes, kind: LinkKind, count: usize, reach: f32| {
        for (index, &(start, toward)) in ends[..count].iter().enumerate() {
            let link = Link {
                name: index.to_string(),
                kind,
                start,
                end: start.move_towards(toward, reach),
                ..Link::default()
            };
            changes.set_link(link).unwrap();
        }
    };
    let plain = AreaRule::Cost(1.0);
    let add_road = |changes: &mut Changes| changes.set_area("road", "area", strip(SIDE, 6.0, 0.0)).unwrap();
    let add_swamp = |changes: &mut Changes| changes.set_area("swamp", "area", strip(200.0, 120.0, 20.0)).unwrap();
    println!("| The hills with | Warm | Cold |\n| --- | --- | --- |");
    row("Nothing else", plain, &|_| {});
    row("A road at half the cost", AreaRule::Cost(0.5), &add_road);
    row("A swamp at four times the cost", AreaRule::Cost(4.0), &add_swamp);
    row("A forbidden swamp", AreaRule::Forbidden, &add_swamp);
    row("10 teleports", plain, &|changes| add_links(changes, LinkKind::Teleport, 10, SIDE));
    row("4,000 jumps", plain, &|changes| add_links(changes, LinkKind::Jump, 4000, 3.0));
    println!();
}
