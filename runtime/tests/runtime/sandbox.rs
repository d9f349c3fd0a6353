//! A world made from a few lines of text.

use std::sync::Arc;

use prowl_runtime::logic::{Registry, Value};
use prowl_runtime::project::Storage;
use prowl_runtime::world::EntityRef;
use prowl_runtime::{Input, Project, Seed, World};

use crate::probe::assets;

/// A project whose level has these further fields, on a floor 40 m square.
pub fn project(level: &str, files: &[(&str, &str)]) -> Project {
    let level = format!(r#"(geometry: [(name: "Floor", shape: Box(40, 1, 40), position: (0, -0.5, 0))], {level})"#);
    Project::from_assets(
        assets(&[&[("a.level.ron", level.as_str())], files].concat()),
        Storage::folder("nowhere"),
        Arc::new(Registry::standard()),
    )
}

pub struct Sandbox(pub World);

impl Sandbox {
    pub fn new(level: &str, files: &[(&str, &str)]) -> Self {
        Self(World::new(&project(level, files), "a", Seed(1)).unwrap())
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
