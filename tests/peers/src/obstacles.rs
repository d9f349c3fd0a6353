//! What it costs to switch an obstacle, and what a navmesh of terrain takes in memory and on disk.

use prowl_runtime::Vec3;
use prowl_runtime::math::Random;
use prowl_runtime::nav::{BakeSettings, NavMesh, Volume, VolumeShape};

use crate::geometry::hills;
use crate::tile_cache::TileCache;
use crate::{data, median_times, memory, seconds_of};

const DOORS: usize = 100;

/// Boxes of a door's size, at random places and angles all over a navmesh.
fn doors(mesh: &NavMesh) -> Vec<Volume> {
    let mut random = Random::new(0, 0);
    let door = |_| Volume {
        shape: VolumeShape::Box(2.0, 2.5, 0.3),
        position: mesh.random_point(&mut random).unwrap().position,
        yaw: random.between(0.0, 180.0),
        ..Volume::default()
    };
    (0..DOORS).map(door).collect()
}

/// The time for one door to appear or to go. A world's agents keep the last version of its navmesh alive, so that the
/// change must copy what it touches. `keeps_copy` does the same.
fn time_switch(mesh: &mut NavMesh, doors: &[Volume], keeps_copy: bool) -> f64 {
    let mut switch = |door: Option<Volume>| {
        let copy = if keeps_copy { Some(mesh.clone()) } else { None };
        mesh.change(|changes| match door {
            Some(door) => changes.set_obstacle("door", door).unwrap(),
            None => assert!(changes.remove_obstacle("door")),
        });
        drop(copy);
    };
    seconds_of(|| doors.iter().flat_map(|&door| [Some(door), None]).for_each(&mut switch)) / (2 * doors.len()) as f64
}

fn time_tile_cache(cache: &mut TileCache, doors: &[Volume]) -> f64 {
    let switch = |door| {
        let obstacle = cache.add(door);
        cache.remove(obstacle);
    };
    seconds_of(|| doors.iter().for_each(switch)) / (2 * doors.len()) as f64
}

/// Checks that Detour really cuts the doors out.
fn count_cut(cache: &mut TileCache, doors: &[Volume]) -> usize {
    let is_cut = |door: &&Volume| {
        let had_floor = cache.has_floor(door.position);
        let obstacle = cache.add(door);
        let has_floor = cache.has_floor(door.position);
        cache.remove(obstacle);
        had_floor && !has_floor
    };
    doors.iter().filter(is_cut).count()
}

pub fn compare_with_tile_cache() {
    println!("| Level | DetourTileCache | Prowl | Prowl, while an older copy is alive |\n| --- | --- | --- | --- |");
    let files = ["recast/dungeon.obj", "recast/nav_test.obj", "levels/institute.obj"];
    let levels = files.map(|file| (file.rsplit('/').next().unwrap_or(file), data::level(file)));
    for (name, level) in levels.into_iter().chain([("0.1 km² of hills", hills(316))]) {
        let mut cache = TileCache::new(&level, &data::settings());
        let [mut alone, mut copied] = [(); 2].map(|()| NavMesh::bake(&level, &data::settings()).unwrap());
        let doors = doors(&alone);
        assert!(count_cut(&mut cache, &doors) > DOORS / 2);
        let [peer, own, with_copy] = median_times([
            &mut || time_tile_cache(&mut cache, &doors),
            &mut || time_switch(&mut alone, &doors, false),
            &mut || time_switch(&mut copied, &doors, true),
        ]);
        let cell = |seconds: f64| format!("{:.1} µs, {:.1}×", seconds * 1e6, peer / seconds);
        println!("| {name} | {:.1} µs | {} | {} |", peer * 1e6, cell(own), cell(with_copy));
    }
    println!();
}

pub fn growth() {
    let sides = [316, 1000, 4000];
    let bake = |side| {
        let file = NavMesh::bake(&hills(side), &BakeSettings::default()).unwrap().to_bytes().unwrap();
        let (mesh, usage) = memory::measure(|| NavMesh::from_bytes(&file).unwrap());
        (usage.kept, file.len(), mesh)
    };
    let mut meshes = sides.map(bake);
    let sizes = meshes.each_ref().map(|&(memory, file, _)| [memory, file]);
    // The doors are at the same places in each level, so that only the level's size differs.
    let doors = doors(&meshes[0].2);
    let [mut small, mut medium, mut large] = meshes.each_mut().map(|(.., mesh)| || time_switch(mesh, &doors, true));
    let times = median_times([&mut small, &mut medium, &mut large]);
    let [mut small, mut medium, mut large] = meshes.each_mut().map(|(.., mesh)| || time_tile(mesh));
    let tile_times = median_times([&mut small, &mut medium, &mut large]);

    println!("| Level | Switch an obstacle | Add or remove a tile | Memory per km² | File per km² |");
    println!("| --- | --- | --- | --- | --- |");
    for index in 0..sides.len() {
        let area = f64::from(sides[index] * sides[index]) / 1e6;
        let [memory, file] = sizes[index].map(|bytes| bytes as f64 / 1e6 / area);
        let [switch, tile] =
            [times, tile_times].map(|all| format!("{:.1} µs, {:.2}×", all[index] * 1e6, all[index] / all[0]));
        println!("| {area:.1} km² | {switch} | {tile} | {memory:.1} MB | {file:.1} MB |");
    }
    println!();
}

fn time_tile(mesh: &mut NavMesh) -> f64 {
    let mut random = Random::new(0, 0);
    let points: [Vec3; DOORS] = std::array::from_fn(|_| random.in_disc(140.0));
    let switch = |point| {
        let position = mesh.tile_position(point);
        let tile = mesh.change(|changes| changes.remove_tile(position)).unwrap();
        mesh.change(|changes| changes.add_tile(tile)).unwrap();
    };
    seconds_of(|| points.into_iter().for_each(switch)) / (2 * DOORS) as f64
}
