//! Random houses and small scenes for the tests of teamwork.

use prowl_runtime::logic::Registry;
use prowl_runtime::math::{Pose, Random};
use prowl_runtime::project::Storage;
use prowl_runtime::tactics::SearchMap;
use prowl_runtime::{Input, Project, Seed, Vec3, World};

use crate::sandbox::Sandbox;

/// Ticks per second. It is low, so that minutes of searching are quick to run.
pub const RATE: u32 = 20;
/// Searches, and logs each failure.
pub const SEARCH: &str = r#"Selector(children: [Search(), Log(text: "none")])"#;
pub const IDLE: &str = "Wait(seconds: 100000)";
/// Logic that has a map, and never walks.
pub const WATCH: &str = "Sequence(children: [Wait(seconds: 100000), Search()])";

pub fn text(point: Vec3) -> String {
    format!("({}, {}, {})", point.x, point.y, point.z)
}

/// An agent that runs `a.tree.ron`.
pub fn agent(name: &str, position: Vec3, more: &str) -> String {
    format!(r#"(name: "{name}", position: {}, movement: (), brain: (logic: "a.tree.ron"), {more}),"#, text(position))
}

pub fn player(position: Vec3, more: &str) -> String {
    format!(r#"(name: "Player", position: {}, tags: ["player"], {more}),"#, text(position))
}

/// `squad` has the fields of the squad `guards`.
pub fn project(level: &str, root: &str, squad: &str, files: &[(&str, &str)]) -> Project {
    let settings = format!(r#"(tick_rate: {RATE}, squads: [(name: "guards", {squad})])"#);
    let (level, tree) = (format!("({level})"), format!("(root: {root})"));
    let all = [&[("prowl.ron", &*settings), ("a.level.ron", &level), ("a.tree.ron", &tree)], files].concat();
    let files = all.into_iter().map(|(path, text)| (path.to_owned(), text.as_bytes().to_vec()));
    Project::from_storage(Storage::memory(files), Registry::standard()).unwrap()
}

pub fn start(project: &Project) -> Sandbox {
    Sandbox(World::new(project, "a", Seed(1)).unwrap())
}

/// The `geometry` field for a square floor with further pieces.
pub fn floor(width: f32, pieces: &str) -> String {
    format!(r#"geometry: [(name: "Floor", shape: Box({width}, 1, {width}), position: (0, -0.5, 0)), {pieces}],"#)
}

/// A grid of rooms, all connected by doorways, turned and moved at random.
pub struct House {
    pub geometry: String,
    pub columns: usize,
    pub rows: usize,
    room_size: f32,
    corner: Vec3,
    yaw: f32,
}

impl House {
    pub fn new(columns: usize, rows: usize, random: &mut Random) -> Self {
        let (room_size, yaw) = (random.between(5.0, 6.5), random.between(0.0, 360.0));
        let corner = Vec3::new(random.between(-50.0, 50.0), 0.0, random.between(-50.0, 50.0));
        let mut house = Self { geometry: String::new(), columns, rows, room_size, corner, yaw };
        let (width, depth) = (columns as f32, rows as f32);
        let mut pieces = house.piece([0.0, 0.0], [width, depth], -1.0, 0.0);
        let corners = [[0.0, 0.0], [width, 0.0], [width, depth], [0.0, depth], [0.0, 0.0]];
        for side in corners.windows(2) {
            pieces += &house.piece(side[0], side[1], 0.0, 3.0);
        }

        // Kruskal's maze, with a few more doorways that make loops.
        let mut walls = Vec::new();
        for room in 0..columns * rows {
            walls.extend((room % columns + 1 < columns).then_some((room, room + 1)));
            walls.extend((room / columns + 1 < rows).then_some((room, room + columns)));
        }
        let mut groups = Vec::from_iter(0..columns * rows);
        while !walls.is_empty() {
            let (room, next) = walls.swap_remove(random.below(walls.len()));
            let (x, z) = ((next % columns) as f32, (next / columns) as f32);
            let along = |share: f32| if next == room + columns { [x + share, z] } else { [x, z + share] };
            let (kept, merged) = (groups[room], groups[next]);
            if kept != merged || random.unit() < 0.1 {
                groups.iter_mut().filter(|group| **group == merged).for_each(|group| *group = kept);
                let (middle, half) = (random.between(0.25, 0.75), random.between(0.6, 0.8) / room_size);
                pieces += &house.piece(along(0.0), along(middle - half), 0.0, 3.0);
                pieces += &house.piece(along(middle + half), along(1.0), 0.0, 3.0);
            } else {
                pieces += &house.piece(along(0.0), along(1.0), 0.0, 3.0);
            }
        }
        house.geometry = format!("geometry: [{pieces}],");
        house
    }

    /// A box between two corners, which are measured in rooms. It is 0.2 m wider than they are apart.
    fn piece(&self, from: [f32; 2], to: [f32; 2], bottom: f32, top: f32) -> String {
        let [width, depth] = [0, 1].map(|axis| (to[axis] - from[axis]).abs() * self.room_size + 0.2);
        let center = self.at(from[0].midpoint(to[0]), from[1].midpoint(to[1])).with_y(bottom.midpoint(top));
        let (height, center, yaw) = (top - bottom, text(center), self.yaw);
        format!(
            r#"(name: "Piece", shape: Box({width}, {height}, {depth}), position: {center}, rotation: (0, {yaw}, 0)),"#
        )
    }

    /// A point that is measured in rooms.
    pub fn at(&self, x: f32, z: f32) -> Vec3 {
        let forward = Pose { position: Vec3::ZERO, yaw: self.yaw.to_radians() }.forward();
        self.corner + (forward.cross(Vec3::Y) * x - forward * z) * self.room_size
    }

    pub fn point_in(&self, room: usize, random: &mut Random) -> Vec3 {
        let [x, z] = [room % self.columns, room / self.columns].map(|it| it as f32 + random.between(0.15, 0.85));
        self.at(x, z)
    }

    /// One of the room's corners, where someone would hide.
    pub fn corner_of(&self, room: usize, random: &mut Random) -> Vec3 {
        let margin = 0.6 / self.room_size;
        let [x, z] =
            [room % self.columns, room / self.columns].map(|it| it as f32 + [margin, 1.0 - margin][random.below(2)]);
        self.at(x, z)
    }

    pub fn room_count(&self) -> usize {
        self.columns * self.rows
    }

    /// The level, with the player and three guards in the first room.
    pub fn level(&self, guard: &str) -> String {
        let guards = GUARDS.iter().zip([0.3, 0.5, 0.7]).map(|(name, x)| agent(name, self.at(x, 0.3), guard));
        format!("{} entities: [{}{}]", self.geometry, String::from_iter(guards), player(self.at(0.5, 0.7), ""))
    }
}

pub const GUARDS: [&str; 3] = ["A", "B", "C"];

impl Sandbox {
    pub fn place(&mut self, name: &str, position: Vec3) -> &mut Self {
        self.send(Input::Place(self.id(name), Pose { position, yaw: 0.0 }))
    }

    pub fn position(&self, name: &str) -> Vec3 {
        self.entity(name).feet().position
    }

    pub fn wait(&mut self, seconds: f32) -> &mut Self {
        for _ in 0..(seconds * RATE as f32).round() as u32 {
            self.0.step();
        }
        self
    }

    /// The seconds until something holds after a step. `None` if it does not within the limit.
    pub fn seconds_until(&mut self, limit: f32, mut holds: impl FnMut(&Self) -> bool) -> Option<f32> {
        for tick in 1..=(limit * RATE as f32) as u32 {
            self.0.step();
            if holds(self) {
                return Some(tick as f32 / RATE as f32);
            }
        }
        None
    }

    pub fn sees_player(&self, name: &str) -> bool {
        self.entity(name).awareness().unwrap().targets().iter().any(|target| target.visible)
    }

    pub fn knows_player(&self, name: &str) -> bool {
        !self.entity(name).awareness().unwrap().targets().is_empty()
    }

    pub fn has_logged(&self, name: &str, text: &str) -> bool {
        self.0.trace().any(|line| *line.agent == *name && line.to_string() == format!("logs: {text}"))
    }

    pub fn map(&self, name: &str) -> SearchMap<'_> {
        self.entity(name).search_map().unwrap()
    }

    /// Shows the player to an agent, and then moves it at once.
    pub fn glimpse(&mut self, name: &str, hiding_place: Vec3) -> &mut Self {
        let eye = self.position(name);
        let yaw = Vec3::NEG_Z.angle_between(self.position("Player") - eye);
        let yaw = if self.position("Player").x > eye.x { -yaw } else { yaw };
        self.send(Input::Place(self.id(name), Pose { position: eye, yaw }));
        self.seconds_until(1.0, |world| world.sees_player(name)).unwrap();
        self.place("Player", hiding_place).wait(0.15)
    }

    /// A restored world must go on bit for bit, on other threads too.
    pub fn assert_restores(&mut self, project: &Project, seconds: f32) {
        let mut restored = start(project);
        restored.0.set_threads(prowl_runtime::world::Threads::default().with_step_threads(2));
        restored.0.restore(&self.0.snapshot()).unwrap();
        assert_eq!(restored.0.hash(), self.0.hash());
        assert_eq!(restored.wait(seconds).0.hash(), self.wait(seconds).0.hash());
    }
}
