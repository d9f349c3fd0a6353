//! Times whole ticks of the crowd sample: against dtCrowd, which does only movement, and at three crowd sizes.

use prowl_runtime::logic::Registry;
use prowl_runtime::math::Random;
use prowl_runtime::nav::NavStatus;
use prowl_runtime::project::Storage;
use prowl_runtime::world::EntityRef;
use prowl_runtime::{Project, Seed, Vec3, World};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{data, memory, recast, seconds_of};

/// Ticks to run before timing starts. By then, every agent has a path.
const WARM_UP: usize = 300;
/// The libraries alternate after this many ticks. That keeps their data in the cache, and background load slows all.
const TICKS_PER_TURN: usize = 30;
/// An agent is making progress if it approaches its next corner at this fraction of its speed or more.
const PROGRESS_SPEED: f32 = 0.5;
/// Agents per square meter, and meters between walls, as in the sample.
const DENSITY: f32 = 10_000.0 / (320.0 * 320.0);
const WALL_SPACING: f32 = 32.0;

pub fn pool(threads: usize) -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

/// Runs one turn, and returns the time of each tick in milliseconds.
fn take_turn(world: &mut World, pool: &ThreadPool) -> Vec<f64> {
    pool.install(|| (0..TICKS_PER_TURN).map(|_| seconds_of(|| world.step()) * 1e3).collect())
}

fn mean(numbers: &[f64]) -> f64 {
    numbers.iter().sum::<f64>() / numbers.len() as f64
}

fn is_making_progress(agent: &EntityRef) -> bool {
    let nav = agent.nav().unwrap();
    let way = nav.remaining_corners().next().map(|corner| (corner - agent.feet().position).normalize_or_zero());
    nav.status() == NavStatus::Moving
        && way.is_some_and(|way| nav.velocity().dot(way) >= PROGRESS_SPEED * nav.settings.speed)
}

fn fraction_making_progress(world: &World) -> f64 {
    world.agents().filter(is_making_progress).count() as f64 / world.agents().count() as f64
}

pub fn compare_with_dtcrowd() {
    let project = Project::from_storage(Storage::memory(prowl_samples::CROWD.files()), Registry::standard()).unwrap();
    let mut world = World::new(&project, "square", Seed(0)).unwrap();
    (0..2).for_each(|_| world.step());
    let goal_of = |agent: EntityRef| agent.nav().unwrap().destination();
    let mut trips: Vec<_> = world.agents().map(|it| [it.feet().position, goal_of(it).unwrap()]).collect();
    let settings = world.agents().next().unwrap().nav().unwrap().settings.clone();
    let their_mesh = recast::Baked::new(world.stage().geometry(), &data::settings());
    let mut theirs = recast::Crowd::new(&their_mesh, &trips, &settings);

    let (mut worlds, pools) = ([world.clone(), world], [pool(1), pool(2)]);
    let (mut times, mut progress) = ([const { Vec::new() }; 3], Vec::new());
    for _ in 0..(WARM_UP + 1500) / TICKS_PER_TURN {
        times[0].extend((0..TICKS_PER_TURN).map(|_| seconds_of(|| theirs.step(1.0 / 60.0)) * 1e3));
        (0..2).for_each(|side| times[side + 1].extend(take_turn(&mut worlds[side], &pools[side])));
        progress.push(fraction_making_progress(&worlds[0]));
        // Give each dtCrowd agent the same new goals as its Prowl counterpart.
        for (number, (agent, [_, goal])) in worlds[0].agents().zip(&mut trips).enumerate() {
            if let Some(new) = goal_of(agent).filter(|new| new != goal) {
                *goal = new;
                theirs.send(number, new);
            }
        }
    }
    assert_eq!(worlds[0].hash(), worlds[1].hash());

    println!(
        "| 10,000 agents | Mean tick | 99th percentile | Worst tick | Speedup over dtCrowd |\n|{}",
        " --- |".repeat(5)
    );
    let means = times.each_ref().map(|times| mean(&times[WARM_UP..]));
    let names = ["dtCrowd, movement alone", "Prowl, whole tick, 1 thread", "Prowl, whole tick, 2 threads"];
    for ((name, times), mean) in names.into_iter().zip(&mut times).zip(means) {
        let timed = &mut times[WARM_UP..];
        timed.sort_by(f64::total_cmp);
        let [nearly_worst, worst] = [timed[timed.len() * 99 / 100], timed[timed.len() - 1]];
        println!("| {name} | {mean:.2} ms | {nearly_worst:.2} ms | {worst:.2} ms | {:.1}× |", means[0] / mean);
    }
    let progress = &progress[WARM_UP / TICKS_PER_TURN..];
    let least = progress.iter().copied().fold(1.0, f64::min);
    println!("\nTwo threads are {:.2}× as fast as one.", means[1] / means[2]);
    println!("{:.1}% are making progress, and {:.1}% at the worst moment.\n", mean(progress) * 100.0, least * 100.0);
}

/// The sample's agents, on a similar level that is sized for the same density. Also returns the world's memory in
/// bytes.
pub fn world_of(agents: usize) -> (World, usize) {
    let (side, mut random) = ((agents as f32 / DENSITY).sqrt(), Random::new(0, 0));
    let mut level = format!("(geometry: [(name: \"Ground\", shape: Box({side}, 1, {side}), position: (0, -0.5, 0)),");
    let across = (side / WALL_SPACING).round() as usize;
    for wall in 0..across * across {
        let [x, z] = [wall % across, wall / across].map(|place| ((place as f32 + 0.5) / across as f32 - 0.5) * side);
        let (length, yaw) = (random.between(12.0, 20.0), random.below(6) * 30);
        level += &format!(
            "(name: \"{wall}\", shape: Box({length}, 3, 1), position: ({x}, 1.5, {z}), rotation: (0, {yaw}, 0)),"
        );
    }
    level += "])";
    let files = prowl_samples::CROWD.files().into_iter().filter(|(name, _)| !name.ends_with(".level.ron"));
    let files = files.map(|(name, bytes)| (name, bytes.to_vec()));
    let files = Storage::memory(files.chain([("square.level.ron", level.into_bytes())]));
    let (world, usage) = memory::measure(|| {
        let mut world =
            World::new(&Project::from_storage(files, Registry::standard()).unwrap(), "square", Seed(0)).unwrap();
        world.send(prowl_runtime::Input::SetPathBudget(agents as u32 / 100)).unwrap();
        for number in 0..agents {
            let place: Vec3 = world.stage().mesh(None).unwrap().random_point(&mut random).unwrap().position;
            world.spawn(if number % 50 == 0 { "warden" } else { "walker" }, place).unwrap();
        }
        (0..WARM_UP).for_each(|_| world.step());
        world
    });
    (world, usage.kept)
}

pub fn growth() {
    let (sizes, pools) = ([1000, 10_000, 100_000], [pool(1), pool(2)]);
    let mut worlds = sizes.map(world_of);
    let mut times = [const { [const { Vec::new() }; 2] }; 3];
    for _ in 0..6 {
        for ((world, _), times) in worlds.iter_mut().zip(&mut times) {
            times.iter_mut().zip(&pools).for_each(|(times, pool)| times.extend(take_turn(world, pool)));
        }
    }
    println!(
        "| Agents | Time per agent per tick, 1 thread | 2 threads | Mean and worst tick, 2 threads | Memory per agent | Making progress |\n|{}",
        " --- |".repeat(6)
    );
    for ((agents, (world, bytes)), times) in sizes.into_iter().zip(&worlds).zip(&times) {
        let [one, two] = times.each_ref().map(|times| mean(times) * 1e6 / agents as f64);
        let progress = fraction_making_progress(world) * 100.0;
        let ticks = format!("{:.2} ms, {:.2} ms", mean(&times[1]), times[1].iter().copied().fold(0.0, f64::max));
        println!("| {agents} | {one:.0} ns | {two:.0} ns | {ticks} | {} B | {progress:.1}% |", bytes / agents);
    }
    println!();
}
