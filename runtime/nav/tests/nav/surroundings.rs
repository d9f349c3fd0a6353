//! Moves along the surface, the polygons and walls around a point, and what a path crosses.

use prowl_base::math::ground;
use prowl_nav::{AreaRule, Filter, Link, LinkKind, NavMesh, Path, PathStatus, Random, Vec3};

use crate::levels::{at, bake, floor, scattered, two_stories, volume};

fn filter(rule: AreaRule) -> Filter {
    let mut filter = Filter::default();
    filter.areas.insert("mud".to_owned(), rule);
    filter
}

/// Scattered walls and a patch of mud, and the same with a hole in place of the mud.
fn muddy(seed: u64) -> (NavMesh, NavMesh) {
    let mut random = Random::new(seed, 2);
    let mut mesh = bake(&scattered(seed), 24);
    let mud = volume(at(random.between(-5.0, 5.0), 0.0, 0.0), at(3.0, 1.0, 11.0), random.between(0.0, 180.0));
    mesh.change(|changes| changes.set_area("patch", "mud", mud)).unwrap();
    let surface = mesh.surface();
    let dry = Vec::from_iter(surface.faces.iter().filter(|face| face.area.is_none()).map(|face| face.corners.clone()));
    (mesh, NavMesh::from_polygons(&surface.vertices, &dry).unwrap())
}

fn distance_to(point: Vec3, [a, b]: [Vec3; 2]) -> f32 {
    let [point, a, b] = [point, a, b].map(ground);
    point.distance(a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)))
}

#[test]
fn the_nearest_wall_is_the_nearest_of_all_walls_and_forbidden_borders() {
    for seed in 0..4 {
        let mut random = Random::new(seed, 0);
        let (mesh, dry) = muddy(seed);
        let surface = dry.surface();
        let query = mesh.query(&filter(AreaRule::Forbidden));
        for _ in 0..100 {
            let point = query.random_point(&mut random).unwrap();
            assert_eq!(mesh.area_at(&point), None);
            let point = point.position;
            let walls = surface.walls.iter().map(|ends| ends.map(|end| surface.vertices[end as usize]));
            let least = walls.map(|wall| distance_to(point, wall)).fold(f32::MAX, f32::min);
            let wall = query.nearest_wall(point, 50.0).unwrap().unwrap();
            assert!((wall.distance - least).abs() < 1e-3, "seed {seed}: {wall:?} and {least}");
            assert!(wall.normal.dot(point - wall.nearest) > -1e-3);
            assert_eq!(query.nearest_wall(point, 0.99 * least - 1e-3), Ok(None));
            assert_eq!(query.walls_in_circle(point, least + 3.0).unwrap()[0].distance, wall.distance);
        }
    }
}

#[test]
fn what_is_within_a_walk_is_what_shortest_paths_reach() {
    for seed in 0..5 {
        let mut random = Random::new(seed, 0);
        let (mesh, dry) = muddy(seed);
        let forbidding = filter(AreaRule::Forbidden);
        for (query, reference) in [(mesh.query(&Filter::default()), &mesh), (mesh.query(&forbidding), &dry)] {
            let start = query.random_point(&mut random).unwrap().position;
            let walk_to = |point: Vec3| reference.query(&Filter::default()).path_length(start, point).unwrap();
            let polygons = query.polygons_within_walk(start, 14.0).unwrap();
            assert!(polygons.is_sorted_by_key(|polygon| polygon.distance) && polygons[0].distance == 0.0);
            for polygon in &polygons {
                let walk = walk_to(polygon.nearest.position).unwrap();
                assert!((walk - polygon.distance).abs() < 0.01 && walk < 14.01, "seed {seed}: {polygon:?}, {walk}");
            }
            for wall in query.walls_within_walk(start, 14.0).unwrap() {
                let walk = walk_to(wall.nearest + wall.normal * 1e-3).unwrap();
                assert!((walk - wall.distance).abs() < 0.01, "seed {seed}: {wall:?}, {walk}");
            }
            for _ in 0..300 {
                let point = query.random_point(&mut random).unwrap();
                let Some(walk) = walk_to(point.position).filter(|&walk| walk < 13.99) else { continue };
                let listed = polygons.iter().find(|polygon| polygon.nearest.polygon() == point.polygon());
                assert!(listed.is_some_and(|polygon| polygon.distance < walk + 0.01), "seed {seed}: {point:?}");
            }
        }
    }
}

#[test]
fn a_circle_holds_the_polygons_of_its_own_story() {
    let mesh = bake(&two_stories(), 16);
    let query = mesh.query(&Filter::default());
    let mut random = Random::new(0, 0);
    for center in [at(5.0, 0.0, 0.0), at(5.0, 3.0, 0.0)] {
        let found = query.polygons_in_circle(center, 2.5).unwrap();
        for polygon in &found {
            let corners = mesh.polygon_corners(polygon.nearest.polygon()).unwrap();
            assert!(polygon.distance <= 2.5 && corners.iter().all(|corner| (corner.y - center.y).abs() < 0.3));
        }
        for _ in 0..100 {
            let point = mesh.closest_point(center + random.in_disc(2.5), 0.3).unwrap().unwrap();
            assert!(found.iter().any(|polygon| polygon.nearest.polygon() == point.polygon()));
            assert_eq!(mesh.closest_point_in(point.polygon(), point.position + Vec3::Y), Some(point));
            let neighbor = mesh.polygon_neighbors(point.polygon()).unwrap()[0];
            assert!(mesh.polygon_neighbors(neighbor).unwrap().contains(&point.polygon()));
        }
    }
}

#[test]
fn a_move_slides_along_walls_and_never_passes_one() {
    for seed in 0..4 {
        let mut random = Random::new(seed, 0);
        let (mesh, dry) = muddy(seed);
        let query = mesh.query(&filter(AreaRule::Forbidden));
        let mut here = query.random_point(&mut random).unwrap();
        let mut slides = 0;
        for _ in 0..40 {
            let step = random.in_disc(1.0).normalize() * 0.2;
            for _ in 0..30 {
                let next = query.move_along_surface(&here, here.position + step).unwrap().unwrap();
                let walked = dry.query(&Filter::default()).path_length(here.position, next.position).unwrap().unwrap();
                assert!(walked < 0.33 && mesh.area_at(&next).is_none(), "seed {seed}");
                let missed = next.position.distance(here.position + step);
                slides += usize::from(missed > 0.01 && walked > 0.05);
                here = next;
            }
        }
        assert!(slides > 20, "seed {seed}");
    }
}

#[test]
fn a_paths_polygons_cost_and_area_crossings_agree_with_samples_along_it() {
    let mut crossed = 0;
    for seed in 0..4 {
        let mut random = Random::new(seed, 0);
        let (mesh, _) = muddy(seed);
        let query = mesh.query(&filter(AreaRule::Cost(3.0)));
        let mut path = Path::default();
        for _ in 0..25 {
            // A plain path never runs along the side of the mud, where samples could fall on either side.
            let [start, goal] = [(); 2].map(|()| mesh.random_point(&mut random).unwrap().position);
            mesh.find_path(start, goal, &mut path).unwrap();
            let polygons = query.path_polygons(&path);
            let mut cost = 0.0;
            let mut areas = Vec::new();
            for (from, to) in path.corners().zip(path.corners().skip(1)) {
                let count = (from.distance(to) * 50.0).ceil();
                for step in 0..count as u32 {
                    let sample = mesh.closest_point(from.lerp(to, (step as f32 + 0.5) / count), 0.1).unwrap().unwrap();
                    let gap =
                        |&polygon| mesh.closest_point_in(polygon, sample.position).unwrap().position - sample.position;
                    assert!(polygons.iter().any(|polygon| gap(polygon).length() < 0.01), "seed {seed}");
                    cost += from.distance(to) / count * if mesh.area_at(&sample).is_some() { 3.0 } else { 1.0 };
                    areas.push(mesh.area_at(&sample));
                }
            }
            areas.dedup();
            assert!((query.path_cost(&path) - cost).abs() < 0.1, "seed {seed}: {} and {cost}", query.path_cost(&path));
            let crossings = Vec::from_iter(query.area_crossings(&path).iter().map(|crossing| crossing.area));
            assert_eq!(crossings, areas.get(1..).unwrap_or_default(), "seed {seed}");
            crossed += crossings.len();
        }
    }
    assert!(crossed > 30);
}

#[test]
fn a_path_along_dear_floor_is_not_in_it_and_a_link_adds_its_cost() {
    let mut mesh = bake(&floor(60.0), 32);
    mesh.change(|changes| changes.set_area("pool", "mud", volume(Vec3::ZERO, at(8.0, 1.0, 6.0), 0.0))).unwrap();
    let mut path = Path::default();
    let query = mesh.query(&filter(AreaRule::Cost(50.0)));
    query.find_path(at(-8.0, 0.0, 0.0), at(8.0, 0.0, 0.0), &mut path).unwrap();
    assert!((query.path_cost(&path) - 18.0).abs() < 0.36 && query.area_crossings(&path).is_empty());

    let [start, end] = [at(-7.0, 0.0, 0.0), at(3.0, 0.0, 0.0)];
    let link = Link { name: "gate".to_owned(), kind: LinkKind::Teleport, start, end, cost: 2.0, ..Link::default() };
    mesh.change(|changes| changes.set_link(link)).unwrap();
    let query = mesh.query(&filter(AreaRule::Cost(2.0)));
    query.find_path(at(-8.0, 0.0, 0.0), at(8.0, 0.0, 0.0), &mut path).unwrap();
    assert!(path.status() == PathStatus::Complete && (query.path_cost(&path) - 9.0).abs() < 0.02);
    let crossings = Vec::from_iter(query.area_crossings(&path).iter().map(|it| (it.area, it.position.x.round())));
    assert_eq!(crossings, [(Some("mud"), 3.0), (None, 4.0)]);
}
