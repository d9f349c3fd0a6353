//! The public levels, from the folder that `PROWL_TEST_DATA` names.

use std::path::PathBuf;

use prowl_runtime::Vec3;
use prowl_runtime::nav::{BakeSettings, Geometry, Transform, TriangleMesh};

pub fn file(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("PROWL_TEST_DATA").expect("PROWL_TEST_DATA names the folder of public levels"))
        .join(name)
}

/// RecastDemo's defaults, which both sides use.
pub fn settings() -> BakeSettings {
    BakeSettings {
        cell_size: Some(0.3),
        cell_height: 0.2,
        agent_height: 2.0,
        agent_radius: 0.6,
        max_step: 0.9,
        min_island_area: 5.76,
        ..BakeSettings::default()
    }
}

pub fn level(name: &str) -> Geometry {
    let (file, mut level) = (file(name), Geometry::default());
    level.add_mesh(name, &TriangleMesh::decode(&file, &std::fs::read(&file).unwrap()).unwrap(), &Transform::default());
    level
}

/// The start and the goal in each row of a CSV file.
pub fn pairs(name: &str) -> Vec<(Vec3, Vec3)> {
    let pair = |row: csv::StringRecord| {
        let numbers: Vec<f32> = row.iter().take(6).map(|cell| cell.parse().unwrap()).collect();
        (Vec3::from_slice(&numbers[..3]), Vec3::from_slice(&numbers[3..]))
    };
    csv::Reader::from_path(file(name)).unwrap().into_records().map(|row| pair(row.unwrap())).collect()
}
