//! What recording and watching cost, beside the same run without them: `cargo bench --bench recording`.

use std::sync::Arc;
use std::time::Instant;

use prowl_base::math::Random;
use prowl_core::logic::Registry;
use prowl_core::project::{Entity, Storage};
use prowl_core::{Input, Project, Seed, Vec3, World};
use prowl_debug::{Debugger, Recording};
use prowl_samples::{ARENA, Sample, VILLAGE};

const MINUTE: u64 = 3600;

fn world_of(sample: &Sample) -> World {
    let project = Project::open(Storage::memory(sample.files()), Arc::new(Registry::standard())).unwrap();
    World::new(&project, project.find_level(None).unwrap().as_str(), Seed(1)).unwrap()
}

/// Microseconds a tick, over two minutes.
fn time(mut step: impl FnMut()) -> f64 {
    let began = Instant::now();
    for _ in 0..2 * MINUTE {
        step();
    }
    began.elapsed().as_secs_f64() * 1e6 / (2 * MINUTE) as f64
}

/// The variants alternate and the best time of each counts, so that machine noise affects them equally.
fn overhead() {
    let (arena, mut best) = (world_of(&ARENA), [f64::MAX; 3]);
    for _ in 0..15 {
        let mut plain = arena.clone();
        let mut recorded = arena.clone();
        let mut debugger = Debugger::new(arena.clone());
        let mut recording = Recording::new(&recorded);
        debugger.watch(arena.find("Boss").map(|boss| boss.id()));
        let times = [time(|| plain.step()), time(|| recording.step(&mut recorded)), time(|| _ = debugger.step())];
        best = std::array::from_fn(|way| best[way].min(times[way]));
        assert_eq!([recorded.hash(), debugger.world().hash()], [plain.hash(); 2]);
    }
    for (name, time) in ["plain", "recorded", "recorded, one agent watched"].into_iter().zip(best) {
        println!("arena, {name}: {time:.1} µs a tick ({:+.1}%)", (time / best[0] - 1.0) * 100.0);
    }
}

/// Ten minutes, with the level kept at 100 agents.
fn seeking(sample: &Sample, prefab: &str) {
    let mut debugger = Debugger::new(world_of(sample));
    let mut random = Random::new(1, 1);
    for tick in 0..10 * MINUTE {
        let missing = if tick % 60 == 0 { 100_usize.saturating_sub(debugger.world().agents().count()) } else { 0 };
        for _ in 0..missing {
            let at = Vec3::new(random.between(-9.0, 9.0), 0.0, random.between(-3.0, 9.0));
            debugger.send(Input::Spawn(Entity::of_prefab(prefab, at).into())).unwrap();
        }
        debugger.step();
    }
    debugger.watch(debugger.world().agents().last().map(|agent| agent.id()));
    let mut times = Vec::from_iter((0..300).map(|_| {
        let tick = random.below(10 * MINUTE as usize) as u64;
        let began = Instant::now();
        debugger.seek(tick).unwrap();
        assert_eq!(debugger.frame().clock.tick, tick);
        began.elapsed().as_secs_f64() * 1e3
    }));
    times.sort_by(f64::total_cmp);
    let memory = debugger.recording().size() as f64 / 1e6;
    let file = debugger.recording().to_bytes().unwrap().len() as f64 / 1e6;
    println!(
        "{}, 100 agents, 10 minutes: a seek takes {:.1} ms, {:.1} ms at worst; {memory:.1} MB in memory, {file:.1} MB as a file",
        sample.name, times[150], times[299]
    );
}

fn main() {
    overhead();
    seeking(&ARENA, "prefabs/grunt.prefab.ron");
    seeking(&VILLAGE, "villager/villager.prefab.ron");
}
