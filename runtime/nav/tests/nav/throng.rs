//! A crowd that checks on every tick that nobody leaves the navmesh, gives up or passes through another.

use std::collections::BTreeMap;

use prowl_nav::{Crowd, Mover, NavAgent, NavEvent, NavMesh, NavSettings, NavStatus, Pose, Vec3};

pub struct Throng<'a> {
    pub mesh: &'a NavMesh,
    /// By agent, for those that are not on `mesh`.
    pub other_meshes: BTreeMap<usize, &'a NavMesh>,
    pub crowd: Crowd,
    pub members: Vec<(NavAgent, Pose)>,
    /// For each pair that overlaps by over a quarter of a radius, the ticks for which it has.
    pub overlaps: BTreeMap<(usize, usize), u32>,
    /// The farthest from its goal that anyone was when it said that it had arrived.
    pub worst_miss: f32,
    /// The events of the last tick, by agent.
    pub events: Vec<Option<NavEvent>>,
    pub seconds: f32,
    pub dt: f32,
    pub may_fail: bool,
}

impl<'a> Throng<'a> {
    pub fn new(mesh: &'a NavMesh, trips: impl IntoIterator<Item = (Vec3, Vec3)>) -> Self {
        Self::with_settings(mesh, &NavSettings::default(), trips)
    }

    pub fn with_settings(
        mesh: &'a NavMesh,
        settings: &NavSettings,
        trips: impl IntoIterator<Item = (Vec3, Vec3)>,
    ) -> Self {
        let member = |(position, goal)| {
            let mut agent = NavAgent::new(settings.clone());
            agent.go_to(goal, 0.0);
            (agent, Pose { position, yaw: 0.0 })
        };
        Self {
            mesh,
            other_meshes: BTreeMap::new(),
            crowd: Crowd::default(),
            members: trips.into_iter().map(member).collect(),
            overlaps: BTreeMap::new(),
            worst_miss: 0.0,
            events: Vec::new(),
            seconds: 0.0,
            dt: 1.0 / 60.0,
            may_fail: false,
        }
    }

    /// From now on the agents are moved as by a game's character controller.
    pub fn let_the_game_move(&mut self) {
        for (agent, _) in &mut self.members {
            agent.mover = Mover::Game;
        }
    }

    /// Puts an agent on a navmesh for another size, and gives it that size.
    pub fn resize(&mut self, index: usize, mesh: &'a NavMesh, radius: f32) {
        self.members[index].0.settings.radius = radius;
        self.other_meshes.insert(index, mesh);
    }

    pub fn step(&mut self) {
        self.seconds += self.dt;
        self.events.clear();
        self.crowd.gather(self.members.iter_mut().map(|(agent, pose)| (agent, &*pose)));
        for (index, (agent, pose)) in self.members.iter_mut().enumerate() {
            let mesh = self.other_meshes.get(&index).copied().unwrap_or(self.mesh);
            let goal = agent.destination();
            let event = self.crowd.advance(agent, Some(mesh), pose, self.dt);
            if event == Some(NavEvent::DestinationReached) {
                self.worst_miss = self.worst_miss.max(pose.position.distance(goal.unwrap()));
            }
            self.events.push(event);
            if agent.crossing().is_none() {
                assert!(mesh.is_on_mesh(pose.position, 0.01).unwrap(), "off the mesh at {}", pose.position);
            }
            assert!(
                self.may_fail || agent.status() != NavStatus::Failed,
                "gave up at {} after {} s",
                pose.position,
                self.seconds
            );
            if agent.mover == Mover::Game && agent.crossing().is_some() {
                pose.position += agent.desired_velocity() * self.dt;
            } else if agent.mover == Mover::Game {
                let mut controller = NavAgent::new(NavSettings { face_movement: false, ..NavSettings::default() });
                controller.drive(Some(mesh), pose, agent.desired_velocity(), self.dt);
            }
        }
        self.check_overlaps();
    }

    fn check_overlaps(&mut self) {
        let radius_of = |index: usize| self.members[index].0.settings.radius;
        let largest = (0..self.members.len()).map(radius_of).fold(0.0, f32::max);
        let mut by_x: Vec<(Vec3, usize)> = self.positions().zip(0..).collect();
        by_x.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
        let before = std::mem::take(&mut self.overlaps);
        for (index, &(a, first)) in by_x.iter().enumerate() {
            for &(b, second) in by_x[index + 1..].iter().take_while(|(b, _)| b.x - a.x < 2.0 * largest) {
                if a.distance(b) < 0.875 * (radius_of(first) + radius_of(second)) {
                    let pair = (first.min(second), first.max(second));
                    let ticks = before.get(&pair).unwrap_or(&0) + 1;
                    assert!(
                        ticks as f32 * self.dt <= 1.0,
                        "two have overlapped for a second at {a} after {} s",
                        self.seconds
                    );
                    self.overlaps.insert(pair, ticks);
                }
            }
        }
    }

    pub fn positions(&self) -> impl Iterator<Item = Vec3> + '_ {
        self.members.iter().map(|(_, pose)| pose.position)
    }

    pub fn count(&self, status: NavStatus) -> usize {
        self.members.iter().filter(|(agent, _)| agent.status() == status).count()
    }

    pub fn run_for(&mut self, seconds: f32) {
        for _ in 0..(seconds / self.dt).round() as u32 {
            self.step();
        }
    }

    /// Sends each agent on when it arrives, to the goal that `next_goal` gives for its index and its legs so far. Returns
    /// how many legs each has finished after `seconds`.
    pub fn run_legs(&mut self, seconds: f32, next_goal: impl Fn(usize, usize) -> Vec3) -> Vec<usize> {
        let mut legs = vec![0; self.members.len()];
        while self.seconds < seconds {
            self.step();
            for (index, (agent, _)) in self.members.iter_mut().enumerate() {
                if self.events[index] == Some(NavEvent::DestinationReached) {
                    legs[index] += 1;
                    agent.go_to(next_goal(index, legs[index]), 0.0);
                }
            }
        }
        legs
    }

    /// The seconds until all have arrived, which must be within `limit`.
    pub fn run(&mut self, limit: f32) -> f32 {
        self.run_watching(limit, |_| {})
    }

    /// Like [`run`](Self::run), and calls `watch` after each tick.
    pub fn run_watching(&mut self, limit: f32, mut watch: impl FnMut(&Self)) -> f32 {
        for tick in 1..=(limit / self.dt) as u32 {
            self.step();
            watch(self);
            if self.count(NavStatus::Arrived) == self.members.len() {
                return tick as f32 * self.dt;
            }
        }
        let late = self.members.iter().enumerate().filter(|(_, (agent, _))| agent.destination().is_some());
        let late: Vec<_> = late.map(|(index, (agent, pose))| (index, pose.position, agent.waiting_for())).collect();
        panic!("still on their way: {late:.1?}");
    }
}
