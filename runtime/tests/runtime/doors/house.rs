//! A level with walls and doorways, turned and moved by a seed. Tests use its own axes.

use glam::Quat;
use prowl_runtime::logic::EntityId;
use prowl_runtime::math::{Pose, Random};
use prowl_runtime::nav::NavStatus;
use prowl_runtime::{Event, Input, NavOrder, Project, Vec3};

use crate::sandbox::{Sandbox, project_with};

/// A wall along X that cuts the floor in two.
#[derive(Clone)]
pub struct House {
    pub yaw: f32,
    pub origin: Vec3,
    pub width: f32,
    pub thickness: f32,
    /// The x of each doorway, in rising order, with the further fields of its door if it has one.
    pub doorways: Vec<(f32, Option<String>)>,
    pub pieces: String,
    pub doors: String,
    pub entities: String,
    /// Further fields of the level.
    pub more: String,
    pub files: Vec<(&'static str, String)>,
}

impl House {
    /// One doorway at the origin, with a door named D0.
    pub fn new(seed: u64, door: &str) -> Self {
        let random = &mut Random::new(seed, 7);
        Self {
            yaw: random.between(0.0, 360.0),
            origin: Vec3::new(random.between(-2.0, 2.0), 0.0, random.between(-2.0, 2.0)),
            width: random.between(0.9, 1.2),
            thickness: random.between(0.1, 0.5),
            doorways: vec![(0.0, Some(door.to_owned()))],
            pieces: String::new(),
            doors: String::new(),
            entities: String::new(),
            more: String::new(),
            files: Vec::new(),
        }
    }

    pub fn turn(&self) -> Quat {
        Quat::from_rotation_y(self.yaw.to_radians())
    }

    pub fn at(&self, x: f32, z: f32) -> Vec3 {
        self.origin + self.turn() * Vec3::new(x, 0.0, z)
    }

    pub fn local(&self, point: Vec3) -> Vec3 {
        self.turn().inverse() * (point - self.origin)
    }

    pub fn with(mut self, name: &str, [x, z]: [f32; 2], fields: &str) -> Self {
        self.entities += &format!(r#"(name: "{name}", position: {}, movement: (), {fields}),"#, text(self.at(x, z)));
        self
    }

    /// An agent named A that runs a tree on every tick.
    pub fn with_tree(mut self, at: [f32; 2], fields: &str, root: &str) -> Self {
        self.files.push(("a.tree.ron", format!("(root: {root})")));
        self.with("A", at, &format!(r#"brain: (logic: "a.tree.ron", think_interval: 0), {fields}"#))
    }

    pub fn block(&self, name: &str, [left, right]: [f32; 2], [bottom, top]: [f32; 2], thickness: f32) -> String {
        let middle = self.at(left.midpoint(right), 0.0).with_y(bottom.midpoint(top));
        let size = format!("{}, {}, {thickness}", right - left, top - bottom);
        format!(r#"(name: "{name}", shape: Box({size}), position: {}, rotation: (0, {}, 0)),"#, text(middle), self.yaw)
    }

    pub fn project(&self) -> Project {
        let (mut pieces, mut doors) = (self.pieces.clone(), self.doors.clone());
        let mut left = -32.0;
        for (index, (x, door)) in self.doorways.iter().enumerate() {
            let sides = [x - self.width / 2.0, x + self.width / 2.0];
            pieces += &self.block("Wall", [left, sides[0]], [0.0, 3.0], self.thickness);
            pieces += &self.block("Lintel", sides, [2.3, 3.0], self.thickness);
            left = sides[1];
            if let Some(fields) = door {
                let place = format!("position: {}, yaw: {}, width: {}", text(self.at(*x, 0.0)), self.yaw, self.width);
                doors += &format!(r#"(name: "D{index}", {place}, {fields}),"#);
            }
        }
        pieces += &self.block("Wall", [left, 32.0], [0.0, 3.0], self.thickness);
        let files = Vec::from_iter(self.files.iter().map(|(path, text)| (*path, text.as_str())));
        project_with(&pieces, &format!("{} doors: [{doors}], entities: [{}]", self.more, self.entities), &files)
    }

    pub fn start(self) -> Run {
        let world = prowl_runtime::World::new(&self.project(), "a", prowl_runtime::Seed(1)).unwrap();
        Run { house: self, world: Sandbox(world), events: Vec::new(), lines: Vec::new() }
    }
}

pub fn text(point: Vec3) -> String {
    format!("({}, {}, {})", point.x, point.y, point.z)
}

pub struct Run {
    pub house: House,
    pub world: Sandbox,
    pub events: Vec<Event>,
    /// Such as "A opens D0".
    pub lines: Vec<String>,
}

impl Run {
    pub fn id(&self, name: &str) -> EntityId {
        self.world.id(name)
    }

    pub fn send(&mut self, input: Input) -> &mut Self {
        self.world.send(input);
        self
    }

    pub fn go(&mut self, name: &str, x: f32, z: f32) -> &mut Self {
        self.send(Input::Order(self.id(name), NavOrder::GoTo(self.house.at(x, z))))
    }

    pub fn warp(&mut self, name: &str, x: f32, z: f32) -> &mut Self {
        self.send(Input::Order(self.id(name), NavOrder::Warp(self.house.at(x, z))))
    }

    pub fn drive(&mut self, name: &str, x: f32, z: f32) -> &mut Self {
        self.send(Input::Drive(self.id(name), self.house.turn() * Vec3::new(x, 0.0, z)))
    }

    pub fn place(&self, name: &str) -> Vec3 {
        self.house.local(self.world.entity(name).pose().position)
    }

    pub fn status(&self, name: &str) -> NavStatus {
        self.world.entity(name).nav().unwrap().status()
    }

    pub fn door(&self) -> &prowl_runtime::doors::DoorState {
        self.world.0.door("D0").unwrap()
    }

    pub fn count(&self, line: &str) -> usize {
        self.lines.iter().filter(|known| known.contains(line)).count()
    }

    /// Runs some ticks, and plays the game's part for agents that the game moves. Every test thereby checks that nobody
    /// walks through a door that is not fully open.
    pub fn ticks(&mut self, ticks: u32) -> &mut Self {
        for _ in 0..ticks {
            let world = &mut self.world.0;
            let before = Vec::from_iter(world.entities().map(|entity| (entity.id(), entity.pose().position)));
            let shut = Vec::from_iter(world.doors().filter(|door| door.openness() < 1.0).cloned());
            world.step();
            for (id, from) in before {
                let Some(entity) = world.entity(id) else { continue };
                let to = entity.pose().position;
                let is_through = shut.iter().any(|door| {
                    let leaf = door.definition();
                    // A path through one half of a double door may touch the edge of the other half.
                    let is_inside = |share| from.lerp(to, share).distance(leaf.position) < leaf.width / 2.0 - 0.02;
                    door.crossing(from + Vec3::Y, to + Vec3::Y).is_some_and(is_inside)
                });
                assert!(!is_through || from.distance(to) > 0.5, "{} passed a shut door at {to}", entity.name());
                if let Some(nav) = entity.nav().filter(|nav| nav.mover == prowl_runtime::nav::Mover::Game) {
                    let pose = Pose { position: to + nav.desired_velocity() / 60.0, yaw: 0.0 };
                    world.send(Input::Place(id, pose)).unwrap();
                }
            }
            self.events.extend_from_slice(world.events());
            self.lines.extend(world.trace().map(|line| format!("{} {line}", line.agent)));
        }
        self
    }

    /// Returns the ticks that it took.
    #[track_caller]
    pub fn until(&mut self, seconds: u32, is_done: impl Fn(&Self) -> bool) -> u32 {
        let ticks = (1..=60 * seconds).find(|_| is_done(self.ticks(1)));
        let places = || Vec::from_iter(self.world.0.entities().map(|it| (it.name().clone(), self.place(it.name()))));
        ticks.unwrap_or_else(|| panic!("yaw {}: {:?} at {:?}", self.house.yaw, self.lines, places()))
    }

    /// Runs until an agent's order has ended, and returns whether it arrived.
    #[track_caller]
    pub fn arrives(&mut self, name: &str) -> bool {
        self.until(30, |run| matches!(run.status(name), NavStatus::Arrived | NavStatus::Failed));
        self.status(name) == NavStatus::Arrived
    }
}
