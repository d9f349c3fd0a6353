use std::cmp::Reverse;
use std::collections::BinaryHeap;

use prowl_nav::{AreaRule, Filter, NavAgent, NavMesh, NavSettings, Path, PathStatus, Pose, Random, Vec3};

use crate::levels::{at, bake, floor, scattered, two_stories, volume};

fn filter(rules: &[(&str, AreaRule)]) -> Filter {
    Filter { areas: rules.iter().map(|&(name, rule)| (name.to_owned(), rule)).collect(), ..Filter::default() }
}

fn area_at(mesh: &NavMesh, point: Vec3) -> Option<&str> {
    mesh.closest_point(point, 0.01).unwrap().map(|found| mesh.area_at(&found).unwrap_or("plain"))
}

fn path(mesh: &NavMesh, filter: &Filter, start: Vec3, goal: Vec3) -> Path {
    let mut path = Path::default();
    mesh.query(filter).find_path(start, goal, &mut path).unwrap();
    path
}

#[test]
fn overlapping_volumes_divide_the_floor_and_leave_it_connected() {
    for seed in 0..60 {
        let (mut level, mut random) = (scattered(seed), Random::new(seed, 0));
        let bare = bake(&level, 40);
        for area in ["a", "b", "c", "a", "b", "c"] {
            let [x, z, width, depth, yaw] = [(-11.0, 11.0), (-11.0, 11.0), (0.1, 12.0), (0.1, 6.0), (0.0, 180.0)]
                .map(|(low, high)| random.between(low, high));
            level.add_area(area, volume(at(x, 0.0, z), at(width, 1.0, depth), yaw));
        }
        let mesh = NavMesh::from_bytes(&bake(&level, 40).to_bytes().unwrap()).unwrap();
        assert!(
            (mesh.area() / bare.area() - 1.0).abs() < 0.02 && mesh.island_count() == bare.island_count(),
            "seed {seed}"
        );
        assert!(mesh.polygon_count() < bare.polygon_count() + 180, "seed {seed}: borders must not be staircases");
    }
}

#[test]
fn a_volume_marks_only_the_story_that_it_is_on() {
    let mut level = two_stories();
    level.add_area("mud", volume(at(4.0, 0.0, 0.0), at(6.0, 1.0, 2.0), 90.0));
    let mesh = bake(&level, 33);
    let areas = [at(4.0, 0.0, 2.5), at(6.0, 0.0, 0.0), at(4.0, 3.0, 0.0)].map(|point| area_at(&mesh, point).unwrap());
    assert_eq!(areas, ["mud", "plain", "plain"]);
}

/// What a meter costs at a point of the ground floor, looked up in the mesh. On a border it is the cheaper side's.
fn rate(mesh: &NavMesh, point: Vec3) -> f32 {
    let rate = |point| match area_at(mesh, point) {
        Some("mud") => 4.0,
        Some("road") => 0.5,
        Some("plain") => 1.0,
        _ => f32::INFINITY,
    };
    [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z]
        .map(|side| rate(point + side * 0.004))
        .into_iter()
        .fold(f32::INFINITY, f32::min)
}

/// Dijkstra's search over a fine grid, in 16 directions. It overestimates by up to 3%, and a little more at corners.
fn cheapest_on_a_grid(rates: &[f32], start: [i32; 2], goal: [i32; 2]) -> Option<f32> {
    let index = |[x, z]: [i32; 2]| (x.abs().max(z.abs()) <= 120).then_some(((z + 120) * 241 + x + 120) as usize);
    let rate = |cell| index(cell).map_or(f32::INFINITY, |index| rates[index]);
    let (mut open, mut done) = (BinaryHeap::from([Reverse((0u32, start))]), vec![false; rates.len()]);
    while let Some(Reverse((bits, [x, z]))) = open.pop() {
        if [x, z] == goal {
            return Some(f32::from_bits(bits));
        }
        if !std::mem::replace(&mut done[index([x, z])?], true) {
            for (dx, dz) in (-2..=2)
                .flat_map(|dx: i32| (-2..=2).map(move |dz: i32| (dx, dz)))
                .filter(|(dx, dz)| dx % 2 != 0 || dz % 2 != 0)
            {
                let to = [x + dx, z + dz];
                let step = rate([x, z]).midpoint(rate(to)) * 0.1 * ((dx * dx + dz * dz) as f32).sqrt();
                open.extend(
                    (step.is_finite() && !done[index(to)?])
                        .then(|| Reverse(((f32::from_bits(bits) + step).to_bits(), to))),
                );
            }
        }
    }
    None
}

#[test]
fn paths_with_costs_are_near_the_cheapest_on_a_fine_grid() {
    let rules = filter(&[("mud", AreaRule::Cost(4.0)), ("road", AreaRule::Cost(0.5)), ("water", AreaRule::Forbidden)]);
    let mut ratios = Vec::new();
    for seed in 0..6 {
        let (mut level, mut random) = (if seed < 2 { floor(24.0) } else { scattered(seed) }, Random::new(seed, 1));
        for area in ["mud", "mud", "road", "water"] {
            let place = at(random.between(-7.0, 7.0), 0.0, random.between(-7.0, 7.0));
            level.add_area(area, volume(place, at(12.0, 1.0, 3.0), random.between(0.0, 180.0)));
        }
        let mesh = bake(&level, [32, 96][seed as usize % 2]);
        // Off the voxels' own grid, so that no point lies on a border.
        let point = |[x, z]: [i32; 2]| at(x as f32 + 0.37, 0.0, z as f32 + 0.21) / 10.0;
        let rates: Vec<f32> =
            (-120..=120).flat_map(|z| (-120..=120).map(move |x| [x, z])).map(|cell| rate(&mesh, point(cell))).collect();
        let mut cells = std::iter::repeat_with(|| [(); 2].map(|()| random.below(241) as i32 - 120))
            .filter(|&cell| rate(&mesh, point(cell)).is_finite());
        for [start, goal] in (0..8).map(|_| [(); 2].map(|()| cells.next().unwrap())) {
            let found = path(&mesh, &rules, point(start), point(goal));
            let legs = found.corners().zip(found.corners().skip(1));
            let leg_cost = |(a, b): (Vec3, Vec3)| {
                (0..400).map(|step| rate(&mesh, a.lerp(b, (step as f32 + 0.5) / 400.0))).sum::<f32>() * a.distance(b)
                    / 400.0
            };
            let cost: f32 = legs.map(leg_cost).sum();
            assert!(cost.is_finite(), "seed {seed}: {found:?} leaves the floor that is allowed");
            if found.status() == PathStatus::Complete {
                ratios.push(cost / cheapest_on_a_grid(&rates, start, goal).unwrap());
            }
        }
    }
    let mean = ratios.iter().sum::<f32>() / ratios.len() as f32;
    assert!(ratios.len() > 40 && mean < 1.0 && ratios.iter().all(|ratio| (0.9..1.05).contains(ratio)), "{ratios:?}");
}

#[test]
fn a_forbidden_area_can_be_left_but_not_entered() {
    let mut level = floor(20.0);
    level.add_area("water", volume(Vec3::ZERO, at(4.0, 1.0, 30.0), 0.0));
    let (mesh, dry) = (bake(&level, 32), filter(&[("water", AreaRule::Forbidden)]));
    let (start, query) = (at(-8.0, 0.0, 0.0), mesh.query(&dry));
    for goal in [at(8.0, 0.0, 0.0), Vec3::ZERO] {
        let found = path(&mesh, &dry, start, goal);
        assert_eq!((found.status(), found.corners().last().unwrap()), (PathStatus::Partial, at(-2.0, 0.0, 0.0)));
    }
    assert!(query.raycast(start, Vec3::ZERO).unwrap().unwrap().wall_normal == Some(Vec3::NEG_X));
    let mut random = Random::new(0, 0);
    assert!((0..200).all(|_| query.random_point_near(start, 15.0, &mut random).unwrap().unwrap().position.x <= -2.0));
    let way_out = path(&mesh, &dry, Vec3::ZERO, at(8.0, 0.0, 8.0));
    assert!(way_out.corners().nth(1).unwrap().distance(at(2.0, 0.0, 0.0)) < 0.1, "{way_out:?}");

    let (mut agent, mut pose) =
        (NavAgent::new(NavSettings { filter: dry, ..NavSettings::default() }), Pose { position: start, yaw: 0.0 });
    (0..120).for_each(|_| agent.drive(Some(&mesh), &mut pose, at(6.0, 0.0, 1.0), 1.0 / 60.0));
    assert_eq!(pose.position.x, -2.0);
}
