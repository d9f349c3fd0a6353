//! Damaged input is refused or works. It never panics.

use std::panic::catch_unwind;

use prowl_runtime::math::Random;

use crate::mutate;
use crate::readers::{self, Reader};

/// `PROWL_SEED` tries others.
fn try_damaged(reader: &Reader, rounds: usize) {
    let (examples, seed) = ((reader.examples)(), std::env::var("PROWL_SEED").map_or(0, |seed| seed.parse().unwrap()));
    assert!(examples.iter().all(|example| (reader.read)(example).is_some()), "every {} example is sound", reader.name);
    let mut accepted = 0;
    for round in 0..rounds {
        let bytes = mutate::mutated(&examples[round % examples.len()], &mut Random::new(seed, round as u64));
        let outcome = catch_unwind(|| (reader.read)(&bytes));
        accepted += usize::from(outcome.unwrap_or_else(|_| panic!("round {round} of seed {seed}")).is_some());
    }
    assert!(accepted > rounds / 100 && accepted < rounds, "{accepted} of {rounds} were accepted");
}

#[test]
fn a_damaged_asset_of_any_kind() {
    try_damaged(&readers::ASSET, 6000);
}

#[test]
fn a_damaged_mesh_file() {
    try_damaged(&readers::OBJ, 5000);
    try_damaged(&readers::GLTF, 9000);
    try_damaged(&readers::FBX, 3000);
    try_damaged(&readers::HEIGHTMAP, 3000);
}

#[test]
fn a_damaged_navmesh() {
    try_damaged(&readers::NAVMESH, 5000);
}

#[test]
fn a_damaged_snapshot() {
    try_damaged(&readers::SNAPSHOT, 3000);
    try_damaged(&readers::SNAPSHOT_1, 3000);
}

#[test]
fn a_damaged_recording_or_message_to_the_editor() {
    try_damaged(&readers::RECORDING, 1000);
    try_damaged(&readers::RECORDING_1, 300);
}

#[test]
fn a_damaged_message_to_the_game() {
    try_damaged(&readers::INPUT, 4000);
}
