use glam::DVec2;
use prowl_nav::{
    AreaRule, BakeSettings, Filter, Geometry, NavMesh, NotFinite, Path, PathStatus, PathTest, Random, Transform, Vec3,
    Volume, VolumeShape,
};

use crate::levels::{add, at, bake, floor, path, scattered, two_stories, volume};

fn flat(point: Vec3) -> DVec2 {
    DVec2::new(point.x.into(), point.z.into())
}

/// The slow, obvious way: the walls on the ground floor, and a graph of which of their corners see each other.
struct Reference {
    walls: Vec<[DVec2; 2]>,
    corners: Vec<DVec2>,
}

impl Reference {
    fn of(mesh: &NavMesh) -> Self {
        let surface = mesh.surface();
        let ends = surface.walls.iter().map(|wall| wall.map(|vertex| surface.vertices[vertex as usize]));
        let walls: Vec<_> = ends.filter(|ends| ends[0].y < 1.0).map(|ends| ends.map(flat)).collect();
        Self { corners: walls.iter().map(|wall| wall[0]).collect(), walls }
    }

    fn distance_to_wall(&self, point: DVec2) -> f64 {
        let distance = |&[a, b]: &[DVec2; 2]| {
            point.distance(a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)))
        };
        self.walls.iter().map(distance).fold(f64::MAX, f64::min)
    }

    fn holds(&self, point: DVec2) -> bool {
        let crosses = |[a, b]: &&[DVec2; 2]| {
            (a.y > point.y) != (b.y > point.y) && a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x) > point.x
        };
        self.walls.iter().filter(crosses).count() % 2 == 1 || self.distance_to_wall(point) < 1e-4
    }

    /// Cuts the line wherever it meets a wall, and asks whether every piece is on the floor.
    fn sees(&self, from: DVec2, to: DVec2) -> bool {
        let meeting = |&[a, b]: &[DVec2; 2]| {
            let across = (to - from).perp_dot(b - a);
            let (along_line, along_wall) =
                ((a - from).perp_dot(b - a) / across, (a - from).perp_dot(to - from) / across);
            ((0.0..=1.0).contains(&along_line) && (-1e-3..=1.0 + 1e-3).contains(&along_wall)).then_some(along_line)
        };
        let mut cuts: Vec<f64> = self.walls.iter().filter_map(meeting).chain([0.0, 1.0]).collect();
        cuts.sort_by(f64::total_cmp);
        // Not the middle of a piece, which on a grid is too often exactly a corner.
        cuts.windows(2).all(|piece| self.holds(from.lerp(to, piece[0] + (piece[1] - piece[0]) * 0.4137)))
    }

    /// Whether two walls touch at a point. This reference would slip through there, and no agent can.
    fn has_pinch(&self) -> bool {
        self.corners.iter().enumerate().any(|(index, corner)| self.corners[..index].contains(corner))
    }

    /// Dijkstra's search, with no queue.
    fn shortest(&self, start: DVec2, goal: DVec2) -> Option<f64> {
        let mut open: Vec<(f64, DVec2)> =
            self.corners.iter().chain([&goal]).map(|&point| (f64::INFINITY, point)).chain([(0.0, start)]).collect();
        loop {
            open.sort_by(|a, b| b.0.total_cmp(&a.0));
            let (distance, here) = open.pop().filter(|(distance, _)| distance.is_finite())?;
            if here == goal {
                return Some(distance);
            }
            for (best, other) in &mut open {
                if distance + here.distance(*other) < *best && self.sees(here, *other) {
                    *best = distance + here.distance(*other);
                }
            }
        }
    }
}

fn ground_point(mesh: &NavMesh, random: &mut Random) -> Vec3 {
    std::iter::repeat_with(|| mesh.random_point(random).unwrap().position).find(|point| point.y < 1.0).unwrap()
}

fn random_volume(random: &mut Random) -> Volume {
    let [x, z, width, depth, yaw] = [(-11.0, 11.0), (-11.0, 11.0), (0.1, 6.0), (0.1, 3.0), (0.0, 180.0)]
        .map(|(low, high)| random.between(low, high));
    match random.below(3) {
        0 => Volume { shape: VolumeShape::Cylinder(depth, 2.0), position: at(x, 0.0, z), yaw, ..Default::default() },
        1 => volume(at(x, 0.0, z).round(), at(width.ceil(), 2.0, depth.ceil()), 0.0),
        _ => volume(at(x, 0.0, z), at(width, 2.0, depth), yaw),
    }
}

/// How far a point is from a volume as seen from above.
fn clearance(volume: &Volume, point: Vec3) -> f32 {
    let (sin, cos) = libm::sincosf(volume.yaw.to_radians());
    let offset = point - volume.position;
    let local = at(offset.x * cos - offset.z * sin, 0.0, offset.x * sin + offset.z * cos);
    match volume.shape {
        VolumeShape::Box(..) => (local.abs() - volume.size() / 2.0).max(Vec3::ZERO).length(),
        VolumeShape::Cylinder(radius, _) => (local.length() - radius).max(0.0),
        other => panic!("the reference knows no {other:?}"),
    }
}

#[test]
fn obstacles_take_just_the_floor_within_a_radius_of_them_in_any_order() {
    for seed in 0..40 {
        let (base, mut random) = (bake(&scattered(seed), 24), Random::new(seed, 4));
        let obstacles: Vec<Volume> = (0..8).map(|_| random_volume(&mut random)).collect();
        let carved = base.carve(obstacles.iter().copied());
        assert_eq!(carved.surface().to_obj(), base.carve(obstacles.iter().rev().copied()).surface().to_obj());
        for point in (0..300).map(|_| base.random_point(&mut random).unwrap().position) {
            let nearest = obstacles.iter().map(|obstacle| clearance(obstacle, point)).fold(f32::MAX, f32::min);
            let is_left = carved.is_on_mesh(point, 1e-4).unwrap();
            assert!(
                if is_left { nearest > 0.39 || point.y > 2.0 } else { nearest < 0.53 && point.y < 2.0 },
                "seed {seed}, {point}"
            );
        }
    }
}

#[test]
fn an_obstacle_carves_only_its_own_story() {
    let base = bake(&two_stories(), 96);
    for (story, other) in [(0.0, 3.0), (3.0, 0.0)] {
        let carved = base.carve([volume(at(4.0, story, 0.0), at(2.0, 3.0, 2.0), 0.0)]);
        assert!(
            !carved.is_on_mesh(at(4.0, story, 0.0), 1.0).unwrap()
                && carved.is_on_mesh(at(4.0, other, 0.0), 0.01).unwrap()
        );
    }
}

#[test]
fn the_three_path_tests_never_wrongly_say_yes() {
    let mut answers = std::collections::BTreeSet::new();
    for seed in 0..8 {
        let (mut level, mut random) = (scattered(seed), Random::new(seed, 5));
        ["mud", "water", "mud", "water"].iter().for_each(|area| level.add_area(area, random_volume(&mut random)));
        let mesh = bake(&level, 32);
        let query =
            mesh.query(&Filter { areas: [("water".to_owned(), AreaRule::Forbidden)].into(), ..Filter::default() });
        for _ in 0..60 {
            let [start, goal] = [(); 2].map(|()| mesh.random_point(&mut random).unwrap().position);
            let tests = [PathTest::Straight, PathTest::Within(1), PathTest::Exact];
            let [straight, brief, exact] = tests.map(|test| query.path_exists(start, goal, test).unwrap());
            assert!(exact == query.path_length(start, goal).unwrap().is_some() && (exact || !(straight || brief)));
            answers.insert([straight, brief, exact]);
        }
    }
    assert_eq!(answers.len(), 5, "each test must sometimes differ from the others");
}

#[test]
fn an_empty_mesh_answers_with_nothing() {
    let (mesh, mut random) = (NavMesh::default().carve([Volume::default()]), Random::new(0, 0));
    let query = mesh.query(&Filter::default());
    assert_eq!(path(&mesh, Vec3::ZERO, Vec3::X).status(), PathStatus::None);
    assert_eq!((query.closest_point(Vec3::ZERO), query.raycast(Vec3::ZERO, Vec3::X)), (Ok(None), Ok(None)));
    assert_eq!(
        (mesh.random_point(&mut random), query.random_point_near(Vec3::ZERO, 1.0, &mut random)),
        (None, Ok(None))
    );
    assert_eq!(query.path_length(Vec3::ZERO, Vec3::X), Ok(None));
    assert_eq!(query.path_exists(Vec3::ZERO, Vec3::X, PathTest::Exact), Ok(false));
    assert_eq!(query.path_exists(Vec3::NAN, Vec3::X, PathTest::Exact), Err(NotFinite));
}

#[test]
fn paths_match_a_visibility_graph_on_random_levels() {
    let mut bends = 0;
    for seed in 0..24 {
        let (mut level, mut random) = (scattered(seed), Random::new(seed, 1));
        // Areas that cost nothing extra must not bend a path.
        level.add_area("grass", random_volume(&mut random));
        let obstacles = (0..seed % 4).map(|_| random_volume(&mut random));
        let mesh = bake(&level, [16, 40, 96][seed as usize % 3]).carve(obstacles);
        let (reference, mut prepared) = (Reference::of(&mesh), mesh.clone());
        prepared.prepare_for_long_paths();
        for pair in (0..6).filter(|_| !reference.has_pinch()) {
            // Starting exactly on a corner is where searches tend to go wrong.
            let corner = reference.corners[random.below(reference.corners.len())];
            let start = if pair % 2 == 0 {
                at(corner.x as f32, 0.0, corner.y as f32)
            } else {
                ground_point(&mesh, &mut random)
            };
            let goal = ground_point(&mesh, &mut random);
            let (found, expected) = (path(&mesh, start, goal), reference.shortest(flat(start), flat(goal)));
            assert_eq!(found.status() == PathStatus::Complete, expected.is_some(), "seed {seed}, {start} to {goal}");
            assert!(
                expected.is_none_or(|length| (f64::from(found.length()) - length).abs() < 1e-3),
                "seed {seed}: {found:?}, not {expected:?}"
            );
            assert!((path(&prepared, start, goal).length() - found.length()).abs() < 1e-3, "seed {seed}, prepared");
            bends += found.corners().len().saturating_sub(2);
        }
    }
    assert!(bends > 50, "the levels must make paths bend");
}

/// Carving puts several vertices on one line, where rounding decides which of them can be seen.
#[test]
fn searches_among_many_carved_crates_end_and_find_the_same_length_both_ways() {
    let mut level = Geometry::default();
    level.add_box("floor", at(30.0, 1.0, 30.0), &Transform::at(at(0.0, -0.5, 0.0)));
    let floor = NavMesh::bake(&level, &BakeSettings { tile_size: 16, ..BakeSettings::default() }).unwrap();
    for seed in 0..150 {
        let mut random = Random::new(seed, 3);
        let mut mesh = floor.carve((0..20).map(|_| Volume {
            shape: VolumeShape::Box(random.between(0.3, 4.0), 2.0, 1.0),
            position: random.in_disc(14.0),
            yaw: random.between(0.0, 360.0),
            ..Volume::default()
        }));
        // A path that one direction misses is found by the other.
        for _ in 0..40 {
            let [start, goal] = [(); 2].map(|()| mesh.random_point(&mut random).unwrap().position);
            let [there, back] = [path(&mesh, start, goal), path(&mesh, goal, start)];
            let is_same = there.status() != PathStatus::Complete || (there.length() - back.length()).abs() < 1e-3;
            assert!(is_same, "seed {seed}: {there:?}, but {back:?}");
        }
        // This looks around every corner.
        mesh.prepare_for_long_paths();
    }
}

#[test]
fn raycasts_and_closest_points_match_the_walls() {
    for seed in 0..6 {
        let mesh = bake(&scattered(seed), 32);
        let (reference, mut random) = (Reference::of(&mesh), Random::new(seed, 2));
        for _ in 0..100 {
            let (from, to) =
                (ground_point(&mesh, &mut random), at(random.between(-14.0, 14.0), 0.0, random.between(-14.0, 14.0)));
            let cast = mesh.raycast(from, to).unwrap().unwrap();
            assert_eq!(cast.wall_normal.is_none(), reference.sees(flat(from), flat(to)), "seed {seed}, {from} to {to}");
            if let Some(normal) = cast.wall_normal {
                assert!(reference.distance_to_wall(flat(cast.end.position)) < 1e-4 && normal.dot(to - from) < 0.0);
                assert!(reference.sees(flat(from), flat(cast.end.position)));
            }
            let expected = if reference.holds(flat(to)) { 0.0 } else { reference.distance_to_wall(flat(to)) };
            let found = mesh.closest_point(to, 2.5).unwrap().map(|found| f64::from(found.position.distance(to)));
            assert!(
                found.map_or(expected > 2.5, |found| (found - expected).abs() < 1e-4),
                "seed {seed}, {to}: {found:?}, not {expected}"
            );
        }
    }
}

#[test]
fn open_floor_is_crossed_in_one_line_whatever_the_tiling() {
    let mesh = bake(&floor(40.0), 10);
    for goal in [at(18.0, 0.0, 18.0), at(18.0, 0.0, -18.0), at(17.3, 0.0, 4.1)] {
        assert_eq!(path(&mesh, at(-18.0, 0.0, -18.0), goal).corners().len(), 2);
    }
}

#[test]
fn far_ends_give_no_path_or_a_partial_one() {
    let mut level = floor(10.0);
    add(&mut level, at(6.0, 1.0, 6.0), at(12.0, -0.5, 0.0), Vec3::ZERO);
    let mesh = bake(&level, 96);
    assert_eq!(path(&mesh, at(0.0, 5.0, 0.0), Vec3::ZERO).status(), PathStatus::None);
    for goal in [at(12.0, 0.0, 0.0), at(500.0, 0.0, 0.0)] {
        let partial = path(&mesh, Vec3::ZERO, goal);
        assert_eq!(partial.status(), PathStatus::Partial);
        assert!(partial.corners().last().unwrap().distance(at(4.6, 0.0, 0.0)) < 1e-3);
    }
    assert_eq!(path(&mesh, Vec3::ZERO, Vec3::splat(f32::MAX)).status(), PathStatus::Partial);
    assert_eq!(mesh.find_path(Vec3::NAN, Vec3::ZERO, &mut Path::default()), Err(NotFinite));
}

#[test]
fn random_points_are_uniform_and_near_ones_reachable() {
    let mut level = floor(20.0);
    add(&mut level, at(0.4, 6.0, 20.0), at(2.0, 0.0, 0.0), Vec3::ZERO);
    let (mesh, mut random) = (bake(&level, 37), Random::new(3, 0));
    let on_right = (0..4000).filter(|_| mesh.random_point(&mut random).unwrap().position.x > 2.0).count();
    assert!((on_right as f32 / 4000.0 - 6.8 / 17.6).abs() < 0.03, "{on_right} of 4000");

    let mut near = |center, radius| mesh.random_point_near(center, radius, &mut random).unwrap().unwrap().position;
    assert!((0..500).map(|_| near(Vec3::ZERO, 5.0)).all(|point| point.length() <= 5.0 && point.x < 2.0));
    let center = at(-4.0, 0.0, 0.0);
    let inner = (0..4000).filter(|_| near(center, 4.0).distance(center) < 2.0).count();
    assert!((inner as f32 / 4000.0 - 0.25).abs() < 0.03, "{inner} of 4000");
}

#[test]
fn an_exported_surface_is_the_same_navmesh() {
    let mesh = bake(&two_stories(), 33);
    let again = NavMesh::from_obj(mesh.surface().to_obj().as_bytes()).unwrap();
    assert_eq!(again.island_count(), mesh.island_count());
    let lengths = [&mesh, &again].map(|mesh| path(mesh, at(4.0, 0.0, 1.0), at(4.0, 3.0, 0.0)).length());
    assert!((lengths[0] - lengths[1]).abs() < 0.1 && (mesh.area() - again.area()).abs() < 0.01);
}

#[test]
fn queries_allocate_nothing_once_warm() {
    let (mesh, mut path) = (bake(&scattered(3), 32), prowl_nav::Path::default());
    let mut ask = || {
        let mut random = Random::new(0, 0);
        for _ in 0..50 {
            let [from, to] = [(); 2].map(|()| mesh.random_point(&mut random).unwrap().position);
            mesh.find_path(from, to, &mut path).unwrap();
            mesh.raycast(from, to).unwrap();
            mesh.random_point_near(from, 4.0, &mut random).unwrap();
        }
    };
    ask();
    assert_eq!(allocation_counter::measure(ask).count_total, 0);
}
