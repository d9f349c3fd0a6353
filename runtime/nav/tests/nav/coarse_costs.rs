//! The costs of paths on the coarse graph, against the slow dense reference.

use prowl_nav::{AreaRule, BakeProgress, Filter, Link, LinkKind, NavMesh, Path, PathStatus, Random};

use crate::cheapest::Reference;
use crate::country::{filter, window};
use crate::levels::{at, bake, floor, volume};

/// Obstacles, areas and links at random. They are added at run time, so the coarse graph has their exact shapes.
fn random_level(seed: u64) -> (NavMesh, Filter) {
    let mut random = Random::new(seed, 7);
    let mut mesh = bake(&floor(40.0), [20, 48, 96][seed as usize % 3]);
    mesh = mesh.with_coarse_graph(&BakeProgress::default()).unwrap();
    let place = |random: &mut Random| at(random.between(-18.0, 18.0), 0.0, random.between(-18.0, 18.0));
    mesh.change(|changes| {
        for index in 0..[4, 14, 30][random.below(3)] {
            let size = at(random.between(0.4, 12.0), 6.0, random.between(0.4, 1.5));
            let wall = volume(place(&mut random), size, random.between(0.0, 180.0));
            changes.set_obstacle(&index.to_string(), wall).unwrap();
        }
        let kinds = [("road", 35.0, 3.0), ("mud", 16.0, 9.0), ("water", 14.0, 4.0), ("thorns", 25.0, 1.5)];
        for (area, length, width) in kinds {
            for index in 0..random.below(3) {
                let size = at(length * random.between(0.4, 1.0), 1.0, width * random.between(0.4, 1.0));
                let place = volume(place(&mut random), size, random.between(0.0, 180.0));
                changes.set_area(&format!("{area} {index}"), area, place).unwrap();
            }
        }
        for index in 0..[0, 0, 4][random.below(3)] {
            let [start, end] = [(); 2].map(|()| place(&mut random));
            let kind = if index == 0 { LinkKind::Teleport } else { LinkKind::Jump };
            changes.set_link(Link { name: index.to_string(), kind, start, end, ..Link::default() }).unwrap();
        }
    });
    let rules = [
        ("road", AreaRule::Cost([0.2, 0.5, 0.8][random.below(3)])),
        ("mud", AreaRule::Cost([1.0, 1.5, 4.0][random.below(3)])),
        ("thorns", AreaRule::Cost(20.0)),
        ("water", AreaRule::Forbidden),
    ];
    (mesh, filter(&rules))
}

#[test]
fn paths_on_the_coarse_graph_cost_at_most_two_percent_more_than_the_cheapest_on_it() {
    let mut misses = Vec::new();
    let mut count = 0;
    let seeds = 0..std::env::var("PROWL_COST_SEEDS").map_or(18, |count| count.parse().unwrap());
    // In level 239, a teleport ends just under the edge of an obstacle.
    for seed in seeds.chain([239]) {
        let (whole, filter) = random_level(seed);
        let mesh = window(&whole, |_| false);
        let mut reference = Reference::of(&whole, &filter);
        let mut random = Random::new(seed, 8);
        let points = (0..24).map(|_| whole.random_point(&mut random).unwrap().position);
        let points = Vec::from_iter(points.filter_map(|point| Some((point, reference.add_point(point)?))));
        let mut found = Path::default();
        for &(start, number) in &points[..2] {
            let costs = reference.costs_from(number);
            for &(goal, number) in &points[2..] {
                mesh.query(&filter).find_path(start, goal, &mut found).unwrap();
                let case = format!("seed {seed}, {start} to {goal}");
                assert_eq!(found.status() == PathStatus::Complete, costs[number].is_finite(), "{case}");
                if costs[number].is_finite() {
                    count += 1;
                    let ratio = reference.cost_of(&whole, &found) / costs[number];
                    if ratio > 1.02 {
                        misses.push(format!("{case}: {ratio} of {}", costs[number]));
                    }
                }
            }
        }
    }
    assert!(misses.is_empty() && count > 500, "{} of {count}: {misses:#?}", misses.len());
}
