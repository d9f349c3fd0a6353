//! Crowds that run errands in random houses.

use prowl_nav::{BakeSettings, NavEvent, NavMesh, Random, Vec3};

use crate::houses::{Doors, House};
use crate::throng::Throng;

const MINUTES: f32 = 5.0;

/// Random points in the house's rooms, with room for an agent on each.
fn spread_out(house: &House, count: usize, random: &mut Random) -> Vec<Vec3> {
    let mut points: Vec<Vec3> = Vec::new();
    while points.len() < count {
        let point = somewhere(house, random);
        if points.iter().all(|other| other.distance(point) > 0.9) {
            points.push(point);
        }
    }
    points
}

fn somewhere(house: &House, random: &mut Random) -> Vec3 {
    house.rooms[random.below(house.rooms.len())].random_point(0.45, random)
}

/// What the test remembers of one agent.
struct Runner {
    goal: Vec3,
    /// The agent rests until this time before its next errand.
    rests_until: Option<f32>,
    position: Vec3,
    /// Where and since when the agent has stayed within a small circle.
    spot: Vec3,
    on_spot_since: f32,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Alike,
    MovedByGame,
    /// Of different sizes and speeds.
    Mixed,
}

pub struct Outcome {
    pub errands: u32,
    pub longest_still: f32,
}

/// Each agent goes from one random point to the next, and sometimes rests at one. After five minutes they get no
/// new errands, and all must finish their last.
pub fn run_errands(house: &House, seed: u64, count: usize, kind: Kind) -> Outcome {
    let mesh = NavMesh::bake(&house.geometry, &BakeSettings::default()).unwrap();
    let mut random = Random::new(seed, 5);
    let starts = spread_out(house, count, &mut random);
    let starts = starts.into_iter().map(|start| mesh.closest_point(start, 0.5).unwrap().unwrap().position);
    let mut runners: Vec<Runner> = starts
        .map(|position| Runner {
            goal: somewhere(house, &mut random),
            rests_until: None,
            position,
            spot: position,
            on_spot_since: 0.0,
        })
        .collect();
    let mut throng = Throng::new(&mesh, runners.iter().map(|runner| (runner.position, runner.goal)));
    match kind {
        Kind::Alike => {}
        Kind::MovedByGame => throng.let_the_game_move(),
        Kind::Mixed => {
            for (agent, _) in &mut throng.members {
                agent.settings.radius = random.between(0.25, 0.4);
                agent.settings.speed = random.between(2.0, 4.5);
            }
        }
    }
    let mut outcome = Outcome { errands: 0, longest_still: 0.0 };
    while throng.seconds < MINUTES * 60.0 || runners.iter().any(|runner| runner.rests_until.is_none()) {
        throng.step();
        let now = throng.seconds;
        let checks_walls = ((now / throng.dt) as u32).is_multiple_of(10);
        for (index, (runner, (agent, pose))) in runners.iter_mut().zip(&mut throng.members).enumerate() {
            let feet = pose.position;
            let context = || format!("seed {seed}, agent {index} of {count}, at {feet:.2} after {now:.1} s");
            assert!(now < (MINUTES + 2.0) * 60.0 || runner.rests_until.is_some(), "{}: it never arrives", context());
            // With steps this short, an agent that is never in a wall has crossed none.
            let step = feet - std::mem::replace(&mut runner.position, feet);
            assert!(
                step.with_y(0.0).length() < 1.4 * agent.settings.speed * throng.dt && step.y.abs() < 0.5,
                "{}: it leaps by {step}",
                context()
            );
            if checks_walls {
                assert!(house.distance_to_walls(feet) > 0.33, "{}: it is in a wall", context());
                let is_on_floor = house.rooms.iter().any(|room| (house.floor_height(room.story) - feet.y).abs() < 0.15);
                assert!(is_on_floor || house.is_on_stairs(feet), "{}: it is between stories", context());
            }

            if throng.events[index] == Some(NavEvent::DestinationReached) {
                assert!(feet.distance(runner.goal) < 4.5, "{}: that is not its goal", context());
                outcome.errands += 1;
                runner.rests_until = Some(now + if random.below(3) == 0 { random.between(0.0, 10.0) } else { 0.0 });
            }
            if runner.rests_until.is_some() || feet.distance(runner.spot) > 1.5 {
                runner.spot = feet;
                runner.on_spot_since = now;
            }
            outcome.longest_still = outcome.longest_still.max(now - runner.on_spot_since);
            assert!(
                now - runner.on_spot_since < 30.0,
                "{}: it is still for 30 s, {:?}",
                context(),
                agent.waiting_for()
            );
            if runner.rests_until.is_some_and(|until| now >= until) && now < MINUTES * 60.0 {
                runner.rests_until = None;
                runner.goal = somewhere(house, &mut random);
                agent.go_to(runner.goal, 0.0);
            }
        }
    }
    outcome
}

/// `PROWL_ERRAND_SEEDS` tries more houses.
#[test]
fn up_to_forty_agents_run_errands_in_random_houses() {
    let seeds = std::env::var("PROWL_ERRAND_SEEDS").map_or(8, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let count = [1, 3, 40, 10, 25, 40, 20, 40][seed as usize % 8];
        let kind = match seed % 8 {
            4 => Kind::Mixed,
            6 => Kind::MovedByGame,
            _ => Kind::Alike,
        };
        let outcome = run_errands(&House::random(seed, Doors::Passable), seed, count, kind);
        println!(
            "seed {seed}, {count} agents: {} errands, still for at most {:.0} s",
            outcome.errands, outcome.longest_still
        );
        assert!(outcome.errands as usize >= 8 * count, "seed {seed}: only {} errands", outcome.errands);
    }
}

#[test]
fn guests_run_errands_in_an_inn_whose_corridor_has_one_lane() {
    for (seed, count) in [4, 8, 10, 12].into_iter().enumerate() {
        let outcome = run_errands(&House::inn(seed as u64), seed as u64, count, Kind::Alike);
        assert!(outcome.errands as usize >= 15 * count, "seed {seed}: only {} errands", outcome.errands);
    }
}
