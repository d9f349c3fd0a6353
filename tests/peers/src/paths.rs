//! Compares path queries, including snapping to the navmesh, with Detour and the crate polyanya.

use std::collections::BTreeMap;

use prowl_runtime::Vec3;
use prowl_runtime::nav::{Filter, NavMesh, Path, PathStatus, Query};

use crate::{data, median_times, recast, seconds_of};

/// Passes over the pairs that run before the warm ones are timed. On a winding navmesh, they find its landmarks.
const WARM_UP_PASSES: usize = 8;

fn heading(peer: &str) {
    println!(
        "| Level | {peer} | Prowl, warm | Prowl, cold | Same reachability | Mean length, Prowl ÷ {peer} |\n|{}",
        " --- |".repeat(6)
    );
}

/// The mean microseconds of a search.
pub fn time_paths(query: &Query, pairs: &[(Vec3, Vec3)]) -> f64 {
    let mut path = Path::default();
    let find = |&(start, goal): &(Vec3, Vec3)| query.find_path(start, goal, std::hint::black_box(&mut path)).unwrap();
    seconds_of(|| pairs.iter().for_each(find)) * 1e6 / pairs.len() as f64
}

/// `load` makes a navmesh that has never been searched.
fn row(name: &str, pairs: &[(Vec3, Vec3)], load: impl Fn() -> NavMesh, peer: impl Fn(Vec3, Vec3) -> Option<f32>) {
    let mesh = load();
    for _ in 0..WARM_UP_PASSES {
        time_paths(&mesh.query(&Filter::default()), pairs);
    }
    let mut path = Path::default();
    let mut ours = |start, goal| {
        mesh.find_path(start, goal, &mut path).unwrap();
        // The peers add up the distances between corners, where `Path::length` would measure along the ground.
        let legs = path.corners().zip(path.corners().skip(1));
        if path.status() == PathStatus::Complete {
            Some(legs.map(|(from, to)| from.distance(to)).sum::<f32>())
        } else {
            None
        }
    };
    let lengths: Vec<_> = pairs.iter().map(|&(start, goal)| (ours(start, goal), peer(start, goal))).collect();
    let agreed = lengths.iter().filter(|(ours, theirs)| ours.is_some() == theirs.is_some()).count();
    let ratios: Vec<f32> = lengths.iter().filter_map(|(ours, theirs)| Some((*ours)? / (*theirs)?)).collect();

    let time_all = |find: &mut dyn FnMut(Vec3, Vec3) -> Option<f32>| {
        seconds_of(|| pairs.iter().filter_map(|&(start, goal)| find(start, goal)).sum::<f32>()) * 1e6
            / pairs.len() as f64
    };
    let [theirs, ours, cold] = median_times([
        &mut || time_all(&mut |start, goal| peer(start, goal)),
        &mut || time_all(&mut ours),
        &mut || time_paths(&load().query(&Filter::default()), pairs),
    ]);
    let mean = ratios.iter().sum::<f32>() / ratios.len() as f32;
    println!(
        "| {name} | {theirs:.1} µs | {ours:.1} µs, {:.1}× | {cold:.1} µs, {:.1}× | {agreed} of {} | {mean:.4} |",
        theirs / ours,
        theirs / cold,
        pairs.len()
    );
}

pub fn compare_with_detour() {
    heading("Detour");
    for name in ["dungeon", "nav_test", "undulating"] {
        let level = data::level(&format!("recast/{name}.obj"));
        let bytes = NavMesh::bake(&level, &data::settings()).unwrap().to_bytes().unwrap();
        let theirs = recast::Baked::new(&level, &data::settings());
        let load = || NavMesh::from_bytes(&bytes).unwrap();
        row(name, &data::pairs(&format!("recast/{name}.paths.csv")), load, |start, goal| {
            theirs.path_length(start, goal)
        });
    }
    println!();
}

pub fn compare_with_polyanya() {
    heading("polyanya");
    let flat = |point: Vec3| glam::Vec2::new(point.x, point.z);
    for name in ["iron_harvest_2p_01", "aurora"] {
        let file = format!("optimal/{name}.obj");
        let (mut vertices, mut numbers) = (Vec::new(), BTreeMap::new());
        let mut number = |corner: Vec3| {
            *numbers.entry(corner.to_array().map(f32::to_bits)).or_insert_with(|| {
                vertices.push(flat(corner));
                vertices.len() - 1
            })
        };
        // Counter-clockwise from above is clockwise in (x, z).
        let triangles = data::level(&file).triangles().map(|[a, b, c]| [a, c, b].map(&mut number)).collect();
        let mut theirs = polyanya::Mesh::try_from(polyanya::Trimesh { vertices, triangles }).unwrap();
        // polyanya's documentation recommends this for fast queries.
        while theirs.merge_polygons() {}
        theirs.bake();

        let bytes = std::fs::read(data::file(&file)).unwrap();
        let pairs = data::pairs(&format!("optimal/{name}.csv"));
        let peer = |start, goal| Some(theirs.path(flat(start), flat(goal))?.length);
        row(name, &pairs, || NavMesh::from_obj(&bytes).unwrap(), peer);
    }
    println!();
}
