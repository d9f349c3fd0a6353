//! The coarse graph of 16 km²: its size, and what searches and agents cost on it.

use prowl_runtime::Vec3;
use prowl_runtime::math::{Pose, Random};
use prowl_runtime::nav::{
    AreaRule, BakeProgress, BakeSettings, Filter, Geometry, NavAgent, NavMesh, NavSettings, Path, TileBaker, Transform,
    Volume, VolumeShape,
};

use crate::geometry::{bare_hills, on_ground};
use crate::seconds_of;

const PATHS: usize = 40;
const AGENTS: usize = 1000;
const TICKS: usize = 600;

/// The hills with a crate on every 4,000 m², a wall across them that has three gates, and a grid of roads.
fn country() -> Geometry {
    let mut level = bare_hills(4000);
    let mut random = Random::new(0, 0);
    for _ in 0..4000 {
        let position = Vec3::new(random.between(-2000.0, 2000.0), 0.0, random.between(-2000.0, 2000.0));
        level.add_box("crate", Vec3::splat(3.0), &Transform::at(on_ground(position)));
    }
    for z in [-1504.0, -500.0, 500.0, 1504.0] {
        level.add_box("wall", Vec3::new(1.0, 60.0, 994.0), &Transform::at(Vec3::Z * z));
    }
    for offset in [-1002.0, 0.0, 1002.0] {
        let shape = VolumeShape::Box(4000.0, 30.0, 8.0);
        level.add_area("road", Volume { shape, position: Vec3::Z * offset, ..Volume::default() });
        level.add_area("road", Volume { shape, position: Vec3::X * (offset + 400.0), yaw: 80.0, ..Volume::default() });
    }
    level
}

/// The mean and the longest seconds of a search from each point to the next.
fn time_paths(mesh: &NavMesh, filter: &Filter, points: &[Vec3]) -> [f64; 2] {
    let mut path = Path::default();
    let mut time = |ends: &[Vec3]| seconds_of(|| mesh.query(filter).find_path(ends[0], ends[1], &mut path));
    let times = Vec::from_iter(points.windows(2).map(&mut time));
    [times.iter().sum::<f64>() / times.len() as f64, times.iter().copied().fold(0.0, f64::max)]
}

/// The seconds of one unit of work, in sliced searches from each point to the next.
fn time_unit(mesh: &NavMesh, filter: &Filter, points: &[Vec3]) -> f64 {
    let mut seconds = 0.0;
    let mut work = 0;
    for ends in points.windows(2) {
        let mut search = mesh.query(filter).begin_search(ends[0], ends[1]).unwrap();
        seconds += seconds_of(|| while !search.advance(5000) {});
        work += search.work_done();
    }
    seconds / work as f64
}

/// The seconds of one agent's tick, after it has its path.
fn time_agents(mesh: &NavMesh, starts: impl Iterator<Item = Vec3>, trip: Option<Vec3>) -> f64 {
    let mut agents = Vec::from_iter(starts.map(|position| {
        let mut agent = NavAgent::new(NavSettings::default());
        if let Some(trip) = trip {
            agent.go_to(on_ground(position + trip), 0.0);
        }
        (agent, Pose { position, yaw: 0.0 })
    }));
    let mut tick = || agents.iter_mut().filter_map(|(agent, pose)| agent.update(Some(mesh), pose, 1.0 / 60.0)).count();
    tick();
    seconds_of(|| (0..TICKS).map(|_| tick()).sum::<usize>()) / (AGENTS * TICKS) as f64
}

pub fn costs() {
    let settings = BakeSettings { cell_size: Some(0.4), tile_size: 48, ..BakeSettings::default() };
    let baker = TileBaker::new(&country(), &settings).unwrap();
    let bytes = baker.coarse_mesh(&BakeProgress::default()).unwrap().to_bytes().unwrap();
    let load = seconds_of(|| NavMesh::from_bytes(&bytes));
    let mesh = NavMesh::from_bytes(&bytes).unwrap();
    let mut random = Random::new(1, 0);
    let mut point = || on_ground(Vec3::new(random.between(-1700.0, 1700.0), 0.0, random.between(-1700.0, 1700.0)));
    let points = Vec::from_iter((0..AGENTS).map(|_| point()));
    let by_road = Filter { areas: [("road".to_owned(), AreaRule::Cost(0.5))].into(), ..Filter::default() };

    println!("| What | Cost |\n| --- | --- |");
    println!("| The file | {} KB, read in {:.0} ms |", bytes.len() / 1000, load * 1e3);
    for (name, filter) in [("A plain path", &Filter::default()), ("A path with roads at half the cost", &by_road)] {
        let [mean, worst] = time_paths(&mesh, filter, &points[..=PATHS]);
        println!("| {name} | {:.1} ms, and {:.1} ms at worst |", mean * 1e3, worst * 1e3);
    }
    println!("| A unit of work | {:.0} ns |", time_unit(&mesh, &by_road, &points[..=PATHS]) * 1e9);
    for (name, trip) in [("travels", Some(Vec3::new(200.0, 0.0, 100.0))), ("is dormant", None)] {
        let seconds = time_agents(&mesh, points.iter().copied(), trip);
        println!("| A tick of an agent that {name} | {:.2} µs |", seconds * 1e6);
    }
    println!();
}
