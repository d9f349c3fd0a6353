//! Small levels that are turned and shifted at random, so that no result rests on one lucky alignment.

use std::sync::Arc;

use prowl_runtime::logic::Registry;
use prowl_runtime::math::{Pose, Random};
use prowl_runtime::project::Storage;
use prowl_runtime::{Project, Seed, Vec3, World};

use crate::probe::assets;
use crate::sandbox::Sandbox;

/// A level on a floor 24 m square. Positions are given before the turn and the shift.
#[derive(Clone)]
pub struct Posed {
    pub yaw: f32,
    offset: Vec3,
    pieces: Vec<String>,
    /// The level's other lists, by their field names.
    items: Vec<(&'static str, String)>,
    files: Vec<(&'static str, String)>,
}

impl Posed {
    pub fn new(seed: u64) -> Self {
        let mut random = Random::new(seed, 19);
        let (yaw, offset) = (random.between(0.0, 360.0), random.in_disc(30.0) + Vec3::Y * random.between(-5.0, 5.0));
        let level = Self { yaw, offset, pieces: Vec::new(), items: Vec::new(), files: Vec::new() };
        level.slab("Floor", [-12.0, -1.0, -12.0], [12.0, 0.0, 12.0])
    }

    pub fn at(&self, [x, y, z]: [f32; 3]) -> Vec3 {
        let forward = Pose { position: Vec3::ZERO, yaw: self.yaw.to_radians() }.forward();
        self.offset + forward.cross(Vec3::Y) * x + Vec3::Y * y - forward * z
    }

    /// A position as a file has it.
    pub fn text(&self, point: [f32; 3]) -> String {
        let Vec3 { x, y, z } = self.at(point);
        format!("({x:?}, {y:?}, {z:?})")
    }

    pub fn slab(self, name: &str, min: [f32; 3], max: [f32; 3]) -> Self {
        self.slab_with(name, min, max, "")
    }

    pub fn slab_with(mut self, name: &str, min: [f32; 3], max: [f32; 3], more: &str) -> Self {
        let (min, max) = (Vec3::from(min), Vec3::from(max));
        let (Vec3 { x, y, z }, center, yaw) = (max - min, self.text(min.midpoint(max).into()), self.yaw);
        let shape = format!("shape: Box({x:?}, {y:?}, {z:?}), position: {center}, rotation: (0, {yaw:?}, 0)");
        self.pieces.push(format!(r#"(name: "{name}", {shape}, {more})"#));
        self
    }

    /// A wall across the whole floor at z = 0, with a gap between two values of x that starts at the height `sill`.
    pub fn wall_with_gap(self, [left, right]: [f32; 2], sill: f32) -> Self {
        let level = self.slab("Wall", [-12.0, 0.0, -0.15], [left, 3.0, 0.15]);
        let level = level.slab("East wall", [right, 0.0, -0.15], [12.0, 3.0, 0.15]);
        if sill > 0.0 { level.slab("Sill", [left, 0.0, -0.15], [right, sill, 0.15]) } else { level }
    }

    pub fn with(mut self, list: &'static str, item: String) -> Self {
        self.items.push((list, item));
        self
    }

    /// Adds a named thing that faces -Z.
    pub fn placed(self, list: &'static str, name: &str, point: [f32; 3], more: &str) -> Self {
        let item = format!(r#"(name: "{name}", position: {}, yaw: {:?}, {more})"#, self.text(point), self.yaw);
        self.with(list, item)
    }

    pub fn entity(self, name: &str, point: [f32; 3], more: &str) -> Self {
        self.placed("entities", name, point, more)
    }

    /// Adds an obstacle or a shadow.
    pub fn volume(self, list: &'static str, name: &str, shape: &str, point: [f32; 3], more: &str) -> Self {
        let volume = format!("(shape: {shape}, position: {}, yaw: {:?})", self.text(point), self.yaw);
        self.with(list, format!(r#"(name: "{name}", volume: {volume}, {more})"#))
    }

    pub fn file(mut self, path: &'static str, text: &str) -> Self {
        self.files.retain(|(other, _)| *other != path);
        self.files.push((path, text.to_owned()));
        self
    }

    pub fn project(&self) -> Project {
        let lists = ["entities", "obstacles", "doors", "shadows", "routes"].map(|list| {
            let items = self.items.iter().filter(|(of, _)| *of == list).map(|(_, item)| item.as_str());
            format!("{list}: [{}]", Vec::from_iter(items).join(", "))
        });
        let level = format!("(geometry: [{}], {})", self.pieces.join(", "), lists.join(", "));
        let files =
            self.files.iter().map(|(path, text)| (*path, text.as_str())).chain([("a.level.ron", level.as_str())]);
        Project::from_assets(assets(&Vec::from_iter(files)), Storage::folder("nowhere"), Arc::new(Registry::standard()))
    }

    pub fn start(&self) -> Sandbox {
        Sandbox(World::new(&self.project(), "a", Seed(1)).unwrap())
    }
}

/// The answer to "why does A not run the first Wait of `a.tree.ron`?", at the end of a run. `drive` is called before
/// each tick.
pub fn why_after(level: &Posed, ticks: u64, mut drive: impl FnMut(&mut World)) -> String {
    let mut world = level.start().0;
    let mut recording = prowl_runtime::debug::Recording::new(&world);
    for _ in 0..ticks {
        drive(&mut world);
        recording.step(&mut world);
    }
    let path = prowl_runtime::logic::AssetPath::new("a.tree.ron");
    let node = world.assets.tree(&path).unwrap().nodes().find(|node| node.call.kind == "Wait").unwrap().id;
    recording.why(ticks, world.find("A").unwrap().id(), &prowl_debug::Subject::Node(path, node)).unwrap()
}
