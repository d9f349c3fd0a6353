//! What it costs to spawn, to despawn and to record among many agents.

use prowl_runtime::debug::Recording;
use prowl_runtime::nav::Mover;
use prowl_runtime::world::EntityRef;
use prowl_runtime::{Input, World};

use crate::large_crowd::{pool, world_of};
use crate::seconds_of;

const ROUNDS: usize = 21;
/// A game's frames are not exactly as long as the world's ticks.
const FRAME_TIME: f32 = 0.0161;

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// The seconds of a step in which this many agents leave, and of the next, in which as many spawn.
fn replace(world: &mut World, count: usize, round: usize) -> [f64; 2] {
    let agents = world.agents().skip(round % 2).step_by(world.agents().count() / count).take(count);
    let leaving = Vec::from_iter(agents.map(|agent| (agent.id(), agent.feet().position)));
    let despawning = seconds_of(|| {
        for &(id, _) in &leaving {
            world.send(Input::Despawn(id)).unwrap();
        }
        world.step();
    });
    let spawning = seconds_of(|| {
        for &(_, position) in &leaving {
            world.spawn("walker", position).unwrap();
        }
        world.step();
    });
    [despawning, spawning]
}

pub fn spawning() {
    println!(
        "| Agents | A spawn | A despawn | A tick | The tick, if any agent leaves in it |\n|{}",
        " --- |".repeat(5)
    );
    for agents in [100, 10_000, 100_000] {
        let (mut world, _) = world_of(agents);
        // Standing agents make every tick the same, so that a difference between two can be measured.
        world.send(Input::FreezeBrains(true)).unwrap();
        for id in Vec::from_iter(world.agents().map(EntityRef::id)) {
            world.send(Input::RestartBrain(id)).unwrap();
        }
        let count = (agents / 10).max(50);
        let mut times = [const { Vec::new() }; 4];
        pool(1).install(|| {
            for round in 0..ROUNDS {
                let [one_leaves, _] = replace(&mut world, 1, round);
                let [many_leave, many_spawn] = replace(&mut world, count, round);
                world.step();
                let plain = seconds_of(|| world.step());
                for (times, time) in times.iter_mut().zip([plain, one_leaves, many_leave, many_spawn]) {
                    times.push(time);
                }
            }
        });
        let [plain, one_leaves, many_leave, many_spawn] = times.map(median);
        let spawn = (many_spawn - plain) * 1e6 / count as f64;
        let despawn = (many_leave - one_leaves) * 1e6 / (count - 1) as f64;
        println!("| {agents} | {spawn:.1} µs | {despawn:.1} µs | {:.3} ms | {:.3} ms |", plain * 1e3, one_leaves * 1e3);
    }
    println!();
}

pub fn recording() {
    const SECONDS: usize = 20;
    let (mut world, _) = world_of(5000);
    for id in Vec::from_iter(world.agents().map(EntityRef::id)) {
        world.send(Input::SetMover(id, Mover::Game)).unwrap();
    }
    world.step();
    let mut recording = Recording::new(&world);
    for _ in 0..SECONDS * 60 {
        let moves = Vec::from_iter(world.agents().map(|agent| {
            let mut pose = agent.pose();
            pose.position += agent.nav().unwrap().desired_velocity() * FRAME_TIME;
            Input::Place(agent.id(), pose)
        }));
        for input in moves {
            world.send(input).unwrap();
        }
        recording.step(&mut world);
    }
    assert_eq!(recording.verify().unwrap().hash(), world.hash());
    let [in_memory, on_disk] =
        [recording.size(), recording.to_bytes().unwrap().len()].map(|bytes| bytes as f64 / 1e6 / SECONDS as f64);
    println!("| Agents that the game moves | In memory | On disk |\n|{}", " --- |".repeat(3));
    println!("| 5,000 | {in_memory:.2} MB/s | {on_disk:.2} MB/s |\n");
}
