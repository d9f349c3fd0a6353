//! Compares 1,000 agents on an open plane with dtCrowd, on one thread.

use prowl_runtime::Vec3;
use prowl_runtime::math::{Pose, Random};
use prowl_runtime::nav::{Crowd, Geometry, NavAgent, NavMesh, NavSettings, Transform};

use crate::{data, recast, seconds_of};

const AGENTS: usize = 1000;
const DT: f32 = 1.0 / 60.0;
/// dtCrowd limits its path searches per tick. After this many ticks, every agent has a path.
const WARM_UP: usize = 150;
const TIMED: usize = 450;

/// Each agent starts on a grid, and heads for a random point at least half the plane away.
fn trips(side: f32) -> Vec<[Vec3; 2]> {
    let (mut random, across, reach) = (Random::new(0, 0), AGENTS.isqrt() + 1, side / 2.0 - 2.0);
    let trip = |index: usize| {
        let start =
            (Vec3::new((index % across) as f32, 0.0, (index / across) as f32) / across as f32 * 2.0 - 1.0) * reach;
        let mut goals =
            std::iter::repeat_with(|| Vec3::new(random.between(-reach, reach), 0.0, random.between(-reach, reach)));
        [start.with_y(0.0), goals.find(|goal| goal.distance(start.with_y(0.0)) > reach).unwrap()]
    };
    (0..AGENTS).map(trip).collect()
}

pub fn compare() {
    println!(
        "| Plane | dtCrowd | Prowl | Mean progress, dtCrowd / Prowl | Overlapping pairs, dtCrowd / Prowl |\n|{}",
        " --- |".repeat(5)
    );
    for side in [200.0, 100.0, 60.0] {
        let (mut level, trips, settings) = (Geometry::default(), trips(side), NavSettings::default());
        level.add_box("floor", Vec3::new(side, 1.0, side), &Transform::at(Vec3::NEG_Y / 2.0));
        let (mesh, their_mesh) =
            (NavMesh::bake(&level, &data::settings()).unwrap(), recast::Baked::new(&level, &data::settings()));
        let (mut ours, mut theirs) = (Crowd::default(), recast::Crowd::new(&their_mesh, &trips, &settings));
        // No limit, because dtCrowd also starts every agent immediately, along a rough path.
        ours.path_budget = 0;
        let member = |&[position, goal]: &[Vec3; 2]| {
            let mut agent = NavAgent::new(settings.clone());
            agent.go_to(goal, 0.0);
            (agent, Pose { position, yaw: 0.0 })
        };
        let mut members: Vec<_> = trips.iter().map(member).collect();

        // The libraries alternate every ten ticks. That keeps their data in the cache, and background load slows both.
        let mut take_turns = |_| {
            let step_ours = |_| {
                ours.gather(members.iter_mut().map(|(agent, pose)| (agent, &*pose)));
                for (agent, pose) in &mut members {
                    ours.advance(agent, Some(&mesh), pose, DT);
                }
            };
            [seconds_of(|| (0..10).for_each(|_| theirs.step(DT))), seconds_of(|| (0..10).for_each(step_ours))]
        };
        let turns: Vec<_> = (0..(WARM_UP + TIMED) / 10).map(&mut take_turns).collect();
        let [peer, own] =
            [0, 1].map(|side| turns[WARM_UP / 10..].iter().map(|turn| turn[side]).sum::<f64>() * 1e3 / TIMED as f64);

        let ends: [Vec<Vec3>; 2] =
            [theirs.positions().collect(), members.iter().map(|(_, pose)| pose.position).collect()];
        let progress = ends.each_ref().map(|ends| {
            ends.iter().zip(&trips).map(|(at, [start, goal])| start.distance(*goal) - at.distance(*goal)).sum::<f32>()
                / AGENTS as f32
        });
        let overlaps = ends.each_ref().map(|ends| {
            (0..AGENTS)
                .flat_map(|a| (0..a).filter(move |&b| ends[a].distance(ends[b]) < 1.75 * settings.radius))
                .count()
        });
        println!(
            "| {side} m square | {peer:.2} ms | {own:.2} ms, {:.1}× | {:.1} m / {:.1} m | {} / {} |",
            peer / own,
            progress[0],
            progress[1],
            overlaps[0],
            overlaps[1],
        );
    }
    println!();
}
