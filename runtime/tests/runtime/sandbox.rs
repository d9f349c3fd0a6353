//! A world made from a few lines of text.

use std::sync::Arc;

use prowl_runtime::logic::{EntityId, Registry, Value};
use prowl_runtime::math::Pose;
use prowl_runtime::project::Storage;
use prowl_runtime::world::{EntityRef, TileTiming};
use prowl_runtime::{Input, Project, Seed, Vec3, World};

use crate::probe::assets;

/// A project whose level has these further fields, on a floor 40 m square.
pub fn project(level: &str, files: &[(&str, &str)]) -> Project {
    project_with("", level, files)
}

/// The same, with further pieces of geometry.
pub fn project_with(pieces: &str, level: &str, files: &[(&str, &str)]) -> Project {
    let level =
        format!(r#"(geometry: [(name: "Floor", shape: Box(40, 1, 40), position: (0, -0.5, 0)), {pieces}], {level})"#);
    Project::from_assets(
        assets(&[&[("a.level.ron", level.as_str())], files].concat()),
        Storage::folder("nowhere"),
        Arc::new(Registry::standard()),
    )
}

pub struct Sandbox(pub World);

impl Sandbox {
    pub fn new(level: &str, files: &[(&str, &str)]) -> Self {
        Self::with("", level, files)
    }

    pub fn with(pieces: &str, level: &str, files: &[(&str, &str)]) -> Self {
        let mut world = World::new(&project_with(pieces, level, files), "a", Seed(1)).unwrap();
        world.set_tile_timing(TileTiming::Fixed);
        Self(world)
    }

    /// An agent named A that runs a tree on every tick, and has these further fields and a script. B stands at (10, 0, 0).
    pub fn of(root: &str, agent: &str, script: &str) -> Self {
        let entities = format!(
            r#"entities: [(name: "A", brain: (logic: "a.tree.ron", think_interval: 0), script: (file: "a.rhai"), movement: (), {agent}),
            (name: "B", position: (10, 0, 0), tags: ["player"], brain: (blackboard: {{"health": 30}}))]"#
        );
        Self::new(&entities, &[("a.tree.ron", &format!("(root: {root})")), ("a.rhai", script)])
    }

    pub fn entity(&self, name: &str) -> EntityRef<'_> {
        self.0.find(name).unwrap()
    }

    pub fn key(&self, name: &str) -> Option<Value> {
        self.entity("A").key(name).cloned()
    }

    pub fn id(&self, name: &str) -> EntityId {
        self.entity(name).id()
    }

    pub fn number(&self, key: &str) -> f32 {
        self.key(key).and_then(|value| value.as_number()).unwrap() as f32
    }

    /// Moves an entity at once, facing -Z.
    pub fn put(&mut self, name: &str, x: f32, z: f32) -> &mut Self {
        self.send(Input::Place(self.id(name), Pose { position: Vec3::new(x, 0.0, z), yaw: 0.0 }))
    }

    pub fn hurt(&mut self, victim: &str, attacker: &str, amount: f32) -> &mut Self {
        self.send(Input::Damage { victim: self.id(victim), attacker: Some(self.id(attacker)), amount })
    }

    /// Runs some ticks, and returns what was logged.
    pub fn log(&mut self, ticks: u32) -> Vec<String> {
        let lines = self.run(ticks);
        assert!(!lines.iter().any(|line| line.contains("script error")), "{lines:?}");
        lines.iter().filter_map(|line| Some(line.strip_prefix("logs: ")?.to_owned())).collect()
    }

    pub fn send(&mut self, input: Input) -> &mut Self {
        self.0.send(input).unwrap();
        self
    }

    /// Runs some ticks, and returns what the agents did.
    pub fn run(&mut self, ticks: u32) -> Vec<String> {
        let step = |_| {
            self.0.step();
            self.0.trace().map(|line| line.to_string()).collect::<Vec<_>>()
        };
        (0..ticks).flat_map(step).collect()
    }
}
