//! Real levels, and others' results on them. `PROWL_TEST_DATA` names their folder.

use std::path::PathBuf;

use serde_json::Value;
use tempfile::tempdir;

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
            both.clone().map(|(path, length)| number(&path["length"]) / length).sum::<f64>() / both.count() as f64;
        println!("{name}: reachability agrees on {agreed} of {}, mean length ratio {ratio:.4}", paths.len());
        assert!(agreed * 100 >= paths.len() * 97 && (0.97..1.01).contains(&ratio));
    }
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

#[test]
#[ignore = "needs PROWL_TEST_DATA"]
fn every_level_bakes_to_a_mesh_that_lies_on_its_floors() {
    use prowl_runtime::nav::{BakeSettings, Geometry, NavMesh, RayCaster, Transform, TriangleMesh};
    use prowl_runtime::{Vec3, math::Random};

    let levels = [
        "levels/dutility.obj",
        "levels/institute.obj",
        "levels/proto-level.glb",
        "recast/dungeon.obj",
        "recast/nav_test.obj",
        "recast/undulating.obj",
    ];
    for file in levels.map(data) {
        let mut level = Geometry::default();
        level.add_mesh(
            &file,
            &TriangleMesh::decode(file.as_ref(), &std::fs::read(&file).unwrap()).unwrap(),
            &Transform::default(),
        );
        let settings = BakeSettings::default();
        let mesh = NavMesh::bake(&level, &settings).unwrap();
        assert!(mesh.area() > 1000.0, "{file}");
        assert!(NavMesh::from_bytes(&mesh.to_bytes().unwrap()).is_ok(), "{file}");

        let (rays, mut random) = (RayCaster::new(level.into()), Random::new(0, 0));
        let step = Vec3::Y * (settings.max_step + 2.0 * settings.cell_height);
        let is_sound = |feet: &Vec3| {
            !rays.is_clear(feet + step, feet - step)
                && rays.is_clear(feet + step, feet + Vec3::Y * (settings.agent_height - 0.3))
        };
        let unsound: Vec<_> = (0..1000)
            .map(|_| mesh.random_point(&mut random).unwrap().position)
            .filter(|feet| !is_sound(feet))
            .collect();
        // A crack narrower than a voxel is walked over, and a ray can fall through it.
        assert!(unsound.len() <= 3, "{file}: no floor or no headroom at {unsound:?}");
    }
}
