//! Real levels and trees, and others' results on them. `PROWL_TEST_DATA` names their folder.

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::path::PathBuf;

use prowl_runtime::Vec3;
use prowl_runtime::math::{Pose, Random};
use prowl_runtime::nav::{BakeSettings, Filter, Geometry, NavAgent, NavMesh, RayCaster, Transform, TriangleMesh};
use serde_json::Value;
use tempfile::tempdir;

use crate::btcpp_files::TestFolder;
use crate::program::{json, number};

/// The settings that the reference paths were made with.
const RECAST_SETTINGS: &str =
    "--cell-size 0.3 --cell-height 0.2 --height 2 --radius 0.6 --step 0.9 --slope 45 --min-island 5.76";

fn data(name: &str) -> String {
    let folder =
        PathBuf::from(std::env::var_os("PROWL_TEST_DATA").expect("PROWL_TEST_DATA names the folder of public levels"));
    folder.join(name).to_str().unwrap().to_owned()
}

/// Each path that was found for a file of pairs, with the reference length, which is 0 where there is no way.
fn paths(mesh: &str, pairs: &str) -> Vec<(Value, f64)> {
    let found = json(&std::env::temp_dir(), &["path", mesh, "--pairs", pairs], 0)["paths"].as_array().unwrap().clone();
    let rows = csv::Reader::from_path(pairs).unwrap().into_records();
    let lengths: Vec<f64> = rows.map(|row| row.unwrap().iter().next_back().unwrap().parse().unwrap()).collect();
    assert!(found.len() == lengths.len() && found.len() >= 200);
    found.into_iter().zip(lengths).collect()
}

/// A path's length as Detour's users measure it, which leaves out the hills between corners.
fn corner_to_corner(path: &Value) -> f64 {
    let corners = path["corners"].as_array().unwrap();
    let squared = |leg: &[Value], axis: usize| (number(&leg[1][axis]) - number(&leg[0][axis])).powi(2);
    corners.windows(2).map(|leg| (squared(leg, 0) + squared(leg, 1) + squared(leg, 2)).sqrt()).sum()
}

#[test]
#[ignore = "needs PROWL_TEST_DATA"]
fn reachability_and_lengths_agree_with_detour() {
    let folder = tempdir().unwrap();
    let mesh = folder.path().join("level.navmesh").to_str().unwrap().to_owned();
    for name in ["dungeon", "nav_test", "undulating"] {
        let level = data(&format!("recast/{name}.obj"));
        json(
            folder.path(),
            &["bake", &level, "-o", &mesh].into_iter().chain(RECAST_SETTINGS.split(' ')).collect::<Vec<_>>(),
            0,
        );
        let paths = paths(&mesh, &data(&format!("recast/{name}.paths.csv")));
        let agreed = paths.iter().filter(|(path, length)| (path["status"] == "complete") == (*length > 0.0)).count();
        let both = paths.iter().filter(|(path, length)| path["status"] == "complete" && *length > 0.0);
        let ratio =
            both.clone().map(|(path, length)| corner_to_corner(path) / length).sum::<f64>() / both.count() as f64;
        println!("{name}: reachability agrees on {agreed} of {}, mean length ratio {ratio:.4}", paths.len());
        assert!(agreed * 100 >= paths.len() * 97 && (0.97..1.01).contains(&ratio));
    }
}

#[test]
#[ignore = "needs PROWL_TEST_DATA"]
fn each_near_miss_of_a_real_level_opens_with_its_value() {
    let recast = ["recast/dungeon.obj", "recast/nav_test.obj", "recast/undulating.obj"];
    let mut total = 0;
    for name in recast.into_iter().chain(["levels/dutility.obj", "levels/institute.obj", "levels/proto-level.glb"]) {
        let mut level = Geometry::default();
        let file = data(name);
        let triangles = TriangleMesh::decode(file.as_ref(), &std::fs::read(&file).unwrap()).unwrap();
        level.add_mesh(name, &triangles, &Transform::default());
        let settings = BakeSettings::default();
        let mesh = NavMesh::bake(&level, &settings).unwrap();
        let misses = mesh.near_misses(&level, &settings).unwrap();
        assert!(misses.len() <= 50, "{name} has {}", misses.len());
        total += misses.len();

        let mut bakes = BTreeMap::new();
        for miss in misses {
            let opened = bakes
                .entry((miss.kind, miss.value.to_bits()))
                .or_insert_with(|| NavMesh::bake(&level, &miss.opened_in(&settings)).unwrap());
            let walk = |mesh: &NavMesh| mesh.query(&Filter::default()).path_length(miss.ends[0], miss.ends[1]).unwrap();
            let saved = walk(&mesh).unwrap_or(f32::INFINITY) - walk(opened).unwrap_or(f32::NAN);
            assert!(saved > 0.7 * miss.detour.unwrap_or(1e9), "{name}: {miss}");
        }
    }
    assert!(total > 0);
}

#[test]
#[ignore = "needs PROWL_TEST_DATA"]
fn paths_on_ready_meshes_are_optimal() {
    for name in ["iron_harvest_2p_01", "aurora"] {
        let paths = paths(&data(&format!("optimal/{name}.obj")), &data(&format!("optimal/{name}.csv")));
        let worst =
            paths.iter().map(|(path, length)| (number(&path["length"]) / length - 1.0).abs()).fold(0.0, f64::max);
        println!("{name}: {} paths, at most {:.4}% from the optimum", paths.len(), worst * 100.0);
        assert!(worst < 1e-3);
    }
}

/// Asks only the source triangles whether an agent can stand somewhere, allowing a cell of error.
struct Judge {
    rays: RayCaster,
    settings: BakeSettings,
}

impl Judge {
    fn is_clear(&self, from: Vec3, to: Vec3) -> bool {
        self.rays.first_hit(from, to, |_| true).is_none()
    }

    /// Anything lower than this may be a step.
    fn knee(&self) -> Vec3 {
        Vec3::Y * (self.settings.max_step + 2.0 * self.settings.cell_height)
    }

    fn fault_at(&self, feet: Vec3) -> Option<&'static str> {
        let (BakeSettings { agent_radius, agent_height, cell_height, .. }, knee) = (self.settings.clone(), self.knee());
        let cell = self.settings.effective_cell_size();
        let around = |reach: f32| {
            (0..8).map(move |step| Pose { position: feet, yaw: step as f32 * TAU / 8.0 }.forward() * reach)
        };
        let head = Vec3::Y * (agent_height - 3.0 * cell_height);
        if around(cell).chain([Vec3::ZERO]).all(|offset| self.is_clear(feet + offset + knee, feet + offset - knee)) {
            Some("no floor")
        } else if !self.is_clear(feet + knee, feet + head) {
            Some("no headroom")
        } else {
            let is_hemmed_in = |height: Vec3| {
                around(agent_radius - cell).any(|offset| !self.is_clear(feet + height, feet + height + offset))
            };
            is_hemmed_in(knee.midpoint(head)).then_some("too near a wall")
        }
    }

    fn fault_between(&self, from: Vec3, to: Vec3) -> Option<&'static str> {
        if (to.y - from.y).abs() > self.knee().y {
            Some("a jump between floors")
        } else {
            (!self.is_clear(from + self.knee(), to + self.knee())).then_some("through a wall")
        }
    }
}

#[test]
#[ignore = "needs PROWL_TEST_DATA"]
fn the_source_triangles_bear_out_every_mesh_and_the_walks_on_it() {
    let recast = BakeSettings {
        cell_size: Some(0.3),
        cell_height: 0.2,
        agent_height: 2.0,
        agent_radius: 0.6,
        max_step: 0.9,
        ..BakeSettings::default()
    };
    let levels = [
        "levels/dutility.obj",
        "levels/institute.obj",
        "levels/proto-level.glb",
        "recast/dungeon.obj",
        "recast/nav_test.obj",
        "recast/undulating.obj",
    ];
    let mut faults = Vec::new();
    for (name, settings) in
        levels.into_iter().flat_map(|name| [(name, recast.clone()), (name, BakeSettings::default())])
    {
        let (file, mut level) = (data(name), Geometry::default());
        level.add_mesh(
            name,
            &TriangleMesh::decode(file.as_ref(), &std::fs::read(&file).unwrap()).unwrap(),
            &Transform::default(),
        );
        let mesh = NavMesh::from_bytes(&NavMesh::bake(&level, &settings).unwrap().to_bytes().unwrap()).unwrap();
        assert!(mesh.area() > 1000.0, "{name}");
        let (judge, mut random) =
            (Judge { rays: RayCaster::new(level.into()), settings: settings.clone() }, Random::new(0, 0));
        let mut note = |fault: Option<&str>, at: Vec3| {
            faults.extend(fault.map(|fault| format!("{name}, radius {}: {fault} at {at}", settings.agent_radius)))
        };

        let points: Vec<Vec3> = (0..600).map(|_| mesh.random_point(&mut random).unwrap().position).collect();
        points.iter().for_each(|&feet| note(judge.fault_at(feet), feet));
        for ends in points.chunks(2).take(25) {
            let (mut agent, mut pose) = (NavAgent::default(), Pose { position: ends[0], yaw: 0.0 });
            agent.go_to(ends[1], 0.0);
            let has_ended = |_| {
                let before = pose.position;
                let ending = agent.update(Some(&mesh), &mut pose, 0.05);
                note(judge.fault_between(before, pose.position), before);
                ending.is_some()
            };
            assert!((0..20_000).any(has_ended), "{name}: stuck at {}", pose.position);
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

/// The files under a folder that can be imported.
fn tree_files(folder: &std::path::Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| if path.is_dir() { tree_files(&path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|end| end == "xml" || end == "btproj")).collect()
}

#[test]
#[ignore = "needs PROWL_TEST_DATA"]
fn published_trees_import_with_no_errors_alone_and_together_and_come_back_from_xml() {
    let (mut files, shop) = (tree_files(data("btcpp").as_ref()), TestFolder::new());
    files.sort();
    assert!(files.len() >= 12);
    for (index, file) in files.iter().enumerate() {
        let (file, project) = (file.to_str().unwrap(), index.to_string());
        let result = shop.import_file(file, &project);
        assert!(number(&result["nodes"]) + number(&result["kinds"]) > 0.0, "{file}");
        shop.round_trip(&project, &result);
        shop.import_file(file, "together");
    }
    files.iter().rev().for_each(|file| _ = shop.import_file(file.to_str().unwrap(), "backwards"));
}
