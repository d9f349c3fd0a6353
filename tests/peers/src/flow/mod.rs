//! How fast crowds pass doors and passages, in simulated seconds.

mod jupedsim;
mod scene;

use prowl_runtime::nav::NavSettings;

use scene::{Direction, Outcome, Scene, TIME_LIMIT};

const SEEDS: u64 = 5;

/// Twenty pedestrians at a door, in Prowl and in each of JuPedSim's models.
pub fn compare_with_jupedsim() {
    let body = NavSettings { radius: 0.2, speed: 1.34, ..NavSettings::default() };
    let scenes = [Direction::OneWay, Direction::Opposed]
        .map(|direction| Vec::from_iter((0..SEEDS).map(|seed| Scene::new(1.2, 0.4, &body, 20, direction, seed))));
    let models = jupedsim::run(scenes.iter().flatten());

    println!(
        "| Model | Twenty one way | Ten against ten | Overlapping pairs, one way / opposed |\n|{}",
        " --- |".repeat(4)
    );
    let print_row = |name: &str, outcomes: &[Outcome]| {
        let (one_way, opposed) = outcomes.split_at(SEEDS as usize);
        println!(
            "| {name} | {} | {} | {} / {} |",
            times(one_way),
            times(opposed),
            overlaps(one_way),
            overlaps(opposed)
        );
    };
    print_row("Prowl", &Vec::from_iter(scenes.iter().flatten().map(Scene::run)));
    for model in &models {
        print_row(&model.name, &model.outcomes);
    }
    let opposed_time = |model: &&jupedsim::Model| median(&model.outcomes[SEEDS as usize..]);
    if let Some(best) = models.iter().min_by(|a, b| opposed_time(a).total_cmp(&opposed_time(b))) {
        println!("\nJuPedSim's fastest model for ten against ten is {}.\n", best.name);
    }
}

/// Default agents in places that have room for one lane.
pub fn one_lane() {
    println!(
        "| Place | Agents | One way | Opposed | Opposed ÷ one way | Overlapping pairs, one way / opposed |\n|{}",
        " --- |".repeat(6)
    );
    for (place, length) in [("Door", 0.3), ("Passage of 4 m", 4.0)] {
        for width in [1.0, 1.5] {
            for count in [10, 30, 100] {
                let [one_way, opposed] = [Direction::OneWay, Direction::Opposed].map(|direction| {
                    let run = |seed| Scene::new(width, length, &NavSettings::default(), count, direction, seed).run();
                    Vec::from_iter((0..SEEDS).map(run))
                });
                println!(
                    "| {place}, {width:.1} m wide | {count} | {} | {} | {:.2} | {} / {} |",
                    times(&one_way),
                    times(&opposed),
                    median(&opposed) / median(&one_way),
                    overlaps(&one_way),
                    overlaps(&opposed),
                );
            }
        }
    }
    println!();
}

/// A run that did not finish takes infinitely long.
fn sorted_times(outcomes: &[Outcome]) -> Vec<f32> {
    let mut times = Vec::from_iter(outcomes.iter().map(|outcome| outcome.seconds.unwrap_or(f32::INFINITY)));
    times.sort_by(f32::total_cmp);
    times
}

fn median(outcomes: &[Outcome]) -> f32 {
    sorted_times(outcomes)[outcomes.len() / 2]
}

/// The median and the range.
fn times(outcomes: &[Outcome]) -> String {
    let mut finished = sorted_times(outcomes);
    finished.retain(|seconds| seconds.is_finite());
    let unfinished = outcomes.len() - finished.len();
    let (Some(fastest), Some(slowest)) = (finished.first(), finished.last()) else {
        return format!("none finished in {TIME_LIMIT} s");
    };
    let range = format!("{fastest:.1} to {slowest:.1}");
    match median(outcomes) {
        seconds if unfinished == 0 => format!("{seconds:.1} s ({range})"),
        seconds if seconds.is_finite() => format!("{seconds:.1} s ({range}; {unfinished} did not finish)"),
        _ => format!("{unfinished} did not finish ({range} s for the rest)"),
    }
}

/// The most in any run.
fn overlaps(outcomes: &[Outcome]) -> usize {
    outcomes.iter().map(|outcome| outcome.overlapping_pairs).max().unwrap_or(0)
}
