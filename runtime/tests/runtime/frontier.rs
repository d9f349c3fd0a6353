//! The frontier sample is a large world that stays small, and its caravans find the right bridge.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use prowl_core::logic::AssetPath;
use prowl_debug::scenario::ScenarioRunner;
use prowl_runtime::world::Threads;
use prowl_runtime::{Input, Seed};
use prowl_samples::FRONTIER;

use crate::samples::{open, start};

fn assert_passes(scenario: &str) {
    let project = open(&FRONTIER);
    let runner = ScenarioRunner::new(&project, &AssetPath::new(&format!("scenarios/{scenario}.scenario.ron"))).unwrap();
    assert_eq!(runner.run(Seed(0)).failure.map(|failure| failure.message), None);
}

#[test]
fn a_caravan_crosses_the_map_by_the_near_bridge() {
    assert_passes("the near bridge");
}

#[test]
fn a_caravan_crosses_the_map_by_the_far_bridge_if_the_near_one_is_closed() {
    assert_passes("the near bridge is closed");
}

#[test]
fn the_caravans_searches_go_to_the_background_and_end_in_the_same_ticks() {
    let project = open(&FRONTIER);
    let jobs = Arc::new(AtomicUsize::new(0));
    let counter = jobs.clone();
    let run_at_once = Threads::default().with_background_pool(move |job| {
        counter.fetch_add(1, Ordering::Relaxed);
        job();
    });
    let hashes = [run_at_once, Threads::default().with_background_threads(0)].map(|threads| {
        let mut world = start(&project, 0);
        world.set_threads(threads);
        // With no streaming source that moves, no job is for a tile.
        let player = world.find("Player").unwrap().id();
        world.send(Input::SetStreamingSource(player, false)).unwrap();
        (0..60).for_each(|_| world.step());
        world.hash()
    });
    assert_eq!(hashes[0], hashes[1]);
    assert!(jobs.load(Ordering::Relaxed) > 20);
}

#[test]
fn sixteen_square_kilometers_take_under_three_megabytes_and_start_with_a_few_tiles() {
    assert!(FRONTIER.files().iter().map(|(_, bytes)| bytes.len()).sum::<usize>() < 3_000_000);
    let project = open(&FRONTIER);
    assert_eq!(project.check_stages(), [], "after a change to the bake, run `prowl bake assets/frontier --no-audit`");

    let world = start(&project, 0);
    let size = world.stage().geometry().bounds().unwrap().size();
    assert!(size.x.min(size.z) >= 4000.0 && world.agents().count() >= 200);
    assert!((1..200).contains(&world.stage().mesh(None).unwrap().tiles().count()));
}
