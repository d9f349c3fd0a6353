//! A square hall that a wall divides at z = 0, with one gap in the wall, and a crowd that must pass it.

use std::collections::BTreeSet;

use prowl_runtime::Vec3;
use prowl_runtime::math::{Pose, Random};
use prowl_runtime::nav::{BakeSettings, Crowd, Geometry, NavAgent, NavMesh, NavSettings, Transform};

pub const TIME_LIMIT: f32 = 200.0;
/// Two bodies overlap if their centers are nearer than this many radii.
pub const OVERLAP_DISTANCE: f32 = 1.75;
const DT: f32 = 1.0 / 60.0;
/// The meters from the wall to the front row of a crowd.
const FRONT_ROW: f32 = 3.0;
/// The meters from the wall to the line at which the time is taken.
const FINISH: f32 = 4.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    OneWay,
    /// Half of the agents start on each side.
    Opposed,
}

pub struct Outcome {
    /// When the last agent passed the finish line. `None` if that did not happen within the time limit.
    pub seconds: Option<f32>,
    /// The pairs that overlapped at any time.
    pub overlapping_pairs: usize,
}

/// All distances along z are from the middle of the wall.
pub struct Scene {
    pub gap_width: f32,
    pub wall_thickness: f32,
    pub hall_size: f32,
    pub body: NavSettings,
    /// Each agent goes to the side of the wall that it does not start on.
    pub starts: Vec<Vec3>,
    pub finish: f32,
    /// An agent leaves the scene at this line, which is behind the opposite crowd.
    pub exit: f32,
}

impl Scene {
    /// The agents stand in rows, each a little off its place.
    pub fn new(
        gap_width: f32,
        wall_thickness: f32,
        body: &NavSettings,
        count: usize,
        direction: Direction,
        seed: u64,
    ) -> Self {
        let sides: &[f32] = if direction == Direction::Opposed { &[1.0, -1.0] } else { &[1.0] };
        let columns = count.isqrt().max(5);
        let spacing = 3.25 * body.radius;
        let face = wall_thickness / 2.0;
        let mut random = Random::new(seed, 0);
        let mut jitter = || random.between(-0.5, 0.5) * body.radius;
        let start_of = |index: usize| {
            let place = index / sides.len();
            let x = ((place % columns) as f32 - (columns - 1) as f32 / 2.0) * spacing;
            let z = face + FRONT_ROW + (place / columns) as f32 * spacing;
            Vec3::new(x + jitter(), 0.0, sides[index % sides.len()] * (z + jitter()))
        };
        let starts = Vec::from_iter((0..count).map(start_of));
        let exit = face + FINISH + count.div_ceil(columns) as f32 * spacing;
        Self {
            gap_width,
            wall_thickness,
            hall_size: 2.0 * exit + 6.0,
            body: body.clone(),
            starts,
            finish: face + FINISH,
            exit,
        }
    }

    fn bake(&self) -> NavMesh {
        let mut level = Geometry::default();
        level.add_box("floor", Vec3::new(self.hall_size, 1.0, self.hall_size), &Transform::at(Vec3::NEG_Y / 2.0));
        let wall = Vec3::new((self.hall_size - self.gap_width) / 2.0, 3.0, self.wall_thickness);
        for side in [-1.0, 1.0] {
            level.add_box("wall", wall, &Transform::at(Vec3::new(side * (self.gap_width + wall.x) / 2.0, 1.5, 0.0)));
        }
        NavMesh::bake(&level, &BakeSettings { agent_radius: self.body.radius, ..BakeSettings::default() }).unwrap()
    }

    /// Runs the scene in Prowl.
    pub fn run(&self) -> Outcome {
        let mesh = self.bake();
        let mut crowd = Crowd::default();
        let mut walkers = Vec::from_iter(self.starts.iter().map(|&start| Walker::new(start, self)));
        let mut overlapping = BTreeSet::new();
        for tick in 1..=(TIME_LIMIT / DT) as u32 {
            crowd.gather(walkers.iter_mut().map(|walker| (&mut walker.agent, &walker.pose)));
            for (index, walker) in walkers.iter_mut().enumerate().filter(|(_, walker)| !walker.has_left) {
                crowd.advance(&mut walker.agent, Some(&mesh), &mut walker.pose, DT);
                let beyond_wall = walker.pose.position.z * walker.heading;
                walker.has_finished |= beyond_wall >= self.finish;
                if beyond_wall >= self.exit {
                    // It stays in the list, far from the others, because a crowd knows its agents by their order.
                    walker.has_left = true;
                    walker.agent.warp(None, &mut walker.pose, Vec3::X * (self.hall_size + 5.0 * index as f32));
                }
            }
            for (second, walker) in walkers.iter().enumerate() {
                for (first, other) in walkers[..second].iter().enumerate() {
                    if walker.pose.position.distance(other.pose.position) < OVERLAP_DISTANCE * self.body.radius {
                        overlapping.insert([first, second]);
                    }
                }
            }
            if walkers.iter().all(|walker| walker.has_finished) {
                return Outcome { seconds: Some(tick as f32 * DT), overlapping_pairs: overlapping.len() };
            }
        }
        Outcome { seconds: None, overlapping_pairs: overlapping.len() }
    }
}

struct Walker {
    agent: NavAgent,
    pose: Pose,
    /// The sign of its direction along z.
    heading: f32,
    has_finished: bool,
    has_left: bool,
}

impl Walker {
    /// It heads for the middle of a strip of 2 m behind the exit line, as JuPedSim's agents do.
    fn new(start: Vec3, scene: &Scene) -> Self {
        let heading = -start.z.signum();
        let mut agent = NavAgent::new(scene.body.clone());
        agent.go_to(Vec3::Z * heading * (scene.exit + 1.0), 0.0);
        Self { agent, pose: Pose { position: start, yaw: 0.0 }, heading, has_finished: false, has_left: false }
    }
}
