//! Paths with area costs and links, against a slow search over points close together on every edge.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use glam::Vec2;
use prowl_nav::{AreaRule, Filter, Link, LinkKind, NavMesh, Path, PathStatus, Random, Vec3};

use crate::levels::{add, at, bake, floor, path, volume};

const SIDE: f32 = 40.0;
const SPACING: f32 = 0.2;

fn flat(point: Vec3) -> Vec2 {
    Vec2::new(point.x, point.z)
}

/// Walls, areas and links at random. The seed also picks which of them there are, and the size of the tiles.
pub fn random_level(seed: u64) -> (NavMesh, Filter) {
    let mut random = Random::new(seed, 7);
    let mut level = floor(SIDE);
    let place = |random: &mut Random| at(random.between(-18.0, 18.0), 0.0, random.between(-18.0, 18.0));
    for _ in 0..[4, 14, 30][random.below(3)] {
        let size = at(random.between(0.4, 12.0), 6.0, random.between(0.4, 1.5));
        add(&mut level, size, place(&mut random), at(0.0, random.between(0.0, 180.0), 0.0));
    }
    let kinds = [("road", 35.0, 3.0), ("mud", 16.0, 9.0), ("water", 14.0, 4.0), ("thorns", 25.0, 1.5)];
    for (area, length, width) in kinds {
        for _ in 0..random.below(3) {
            let size = at(length * random.between(0.4, 1.0), 1.0, width * random.between(0.4, 1.0));
            level.add_area(area, volume(place(&mut random), size, random.between(0.0, 180.0)));
        }
    }
    let mut mesh = bake(&level, [20, 48, 96][seed as usize % 3]);
    mesh.change(|changes| {
        for index in 0..[0, 3, 12][random.below(3)] {
            let start = place(&mut random);
            let (kind, end) = match random.below(4) {
                0 => (LinkKind::Teleport, place(&mut random)),
                _ => (LinkKind::Jump, start + random.in_disc(6.0)),
            };
            let name = index.to_string();
            changes.set_link(Link { name, kind, start, end, two_way: index % 2 == 0, ..Link::default() }).unwrap();
        }
    });
    let rules = [
        ("road", AreaRule::Cost([0.2, 0.5, 0.8][random.below(3)])),
        ("mud", AreaRule::Cost([1.0, 1.5, 4.0][random.below(3)])),
        ("thorns", AreaRule::Cost(20.0)),
        ("water", AreaRule::Forbidden),
    ];
    (mesh, Filter { areas: rules.map(|(name, rule)| (name.to_owned(), rule)).into(), ..Filter::default() })
}

struct Face {
    ring: Vec<Vec2>,
    rate: f32,
    points: Vec<usize>,
}

impl Face {
    fn holds(&self, point: Vec2, tolerance: f32) -> bool {
        let sides = self.ring.iter().zip(self.ring.iter().cycle().skip(1));
        sides.into_iter().all(|(&a, &b)| (b - a).normalize_or_zero().perp_dot(point - a) <= tolerance)
    }
}

#[derive(Default)]
pub struct Reference {
    faces: Vec<Face>,
    points: Vec<Vec2>,
    faces_at: Vec<Vec<usize>>,
    /// The points that links lead to from a point, and their costs.
    links: BTreeMap<usize, Vec<(usize, f32)>>,
}

impl Reference {
    pub fn of(mesh: &NavMesh, filter: &Filter) -> Self {
        let surface = mesh.surface();
        let mut reference = Self::default();
        let mut numbers = BTreeMap::new();
        for face in surface.faces.iter().filter(|face| surface.vertices[face.corners[0] as usize].y < 1.0) {
            let rate = match face.area.map(|area| filter.areas[&mesh.area_names()[area]]) {
                None => 1.0,
                Some(AreaRule::Cost(cost)) => cost,
                Some(_) => continue,
            };
            let vertex = |index: u32| flat(surface.vertices[index as usize]);
            let mut points = Vec::new();
            for (&a, &b) in face.corners.iter().zip(face.corners.iter().cycle().skip(1)) {
                let parts = (vertex(a).distance(vertex(b)) / SPACING) as u32 + 2;
                for step in 0..parts {
                    let key = if step == 0 {
                        (a, a, 0)
                    } else {
                        (a.min(b), a.max(b), if a < b { step } else { parts - step })
                    };
                    points.push(*numbers.entry(key).or_insert_with(|| {
                        reference.points.push(vertex(a).lerp(vertex(b), step as f32 / parts as f32));
                        reference.faces_at.push(Vec::new());
                        reference.points.len() - 1
                    }));
                }
            }
            for &point in &points {
                reference.faces_at[point].push(reference.faces.len());
            }
            reference.faces.push(Face { ring: face.corners.iter().map(|&it| vertex(it)).collect(), rate, points });
        }
        for (link, ends) in mesh.links() {
            let Some(ends) = ends else { continue };
            let [Some(from), Some(to)] = ends.map(|end| reference.add_point(end.position)) else { continue };
            let cost = link_cost(link, ends.map(|end| end.position));
            reference.links.entry(from).or_default().push((to, cost));
            if link.two_way {
                reference.links.entry(to).or_default().push((from, cost));
            }
        }
        reference
    }

    /// `None` on forbidden floor, and on top of a wall.
    pub fn add_point(&mut self, point: Vec3) -> Option<usize> {
        let face = self.faces.iter().position(|face| point.y < 1.0 && face.holds(flat(point), 1e-4))?;
        self.faces[face].points.push(self.points.len());
        self.faces_at.push(vec![face]);
        self.points.push(flat(point));
        let number = self.points.len() - 1;
        self.add_shortest_exits(face, flat(point));
        Some(number)
    }

    /// On dear floor, even the few centimeters to the next point on an edge would cost too much.
    fn add_shortest_exits(&mut self, face: usize, from: Vec2) {
        let ring = self.faces[face].ring.clone();
        for (&a, &b) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            let share = (from - a).dot(b - a) / a.distance_squared(b);
            if 0.0 < share && share < 1.0 {
                let has_edge = |&face: &usize| [a, b].iter().all(|end| self.faces[face].ring.contains(end));
                let faces = Vec::from_iter((0..self.faces.len()).filter(has_edge));
                for &face in &faces {
                    self.faces[face].points.push(self.points.len());
                }
                self.faces_at.push(faces);
                self.points.push(a.lerp(b, share));
            }
        }
    }

    /// Dijkstra's search.
    pub fn costs_from(&self, start: usize) -> Vec<f32> {
        let mut costs = vec![f32::INFINITY; self.points.len()];
        let mut open = BinaryHeap::from([Reverse((0, start))]);
        costs[start] = 0.0;
        while let Some(Reverse((bits, point))) = open.pop() {
            let cost = costs[point];
            if bits != cost.to_bits() {
                continue;
            }
            let mut reach = |next: usize, step: f32| {
                if cost + step < costs[next] {
                    costs[next] = cost + step;
                    open.push(Reverse((costs[next].to_bits(), next)));
                }
            };
            for face in self.faces_at[point].iter().map(|&face| &self.faces[face]) {
                for &next in &face.points {
                    reach(next, face.rate * self.points[point].distance(self.points[next]));
                }
            }
            for &(next, step) in self.links.get(&point).into_iter().flatten() {
                reach(next, step);
            }
        }
        costs
    }

    /// Infinite if the path leaves the floor that is allowed. On a border, the cheaper side counts.
    pub fn cost_of(&self, mesh: &NavMesh, path: &Path) -> f32 {
        let corners = Vec::from_iter(path.corners());
        let leg_cost = |index: usize| {
            if let Some((_, crossing)) = path.crossings().iter().find(|(corner, _)| *corner == index) {
                return link_cost(mesh.link(crossing.link).unwrap(), [crossing.from, crossing.to]);
            }
            // The part of the leg that is in each face.
            let [from, to] = [corners[index], corners[index + 1]].map(flat);
            let clip = |face: &Face| {
                let mut part = [0.0f32, 1.0];
                for (&a, &b) in face.ring.iter().zip(face.ring.iter().cycle().skip(1)) {
                    let [first, last] = [from, to].map(|end| (b - a).normalize_or_zero().perp_dot(end - a) - 2e-4);
                    match [first > 0.0, last > 0.0] {
                        [true, true] => return None,
                        [true, false] => part[0] = part[0].max(first / (first - last)),
                        [false, true] => part[1] = part[1].min(first / (first - last)),
                        [false, false] => {}
                    }
                }
                Some((part[0]..=part[1], face.rate))
            };
            let parts = Vec::from_iter(self.faces.iter().filter_map(clip).filter(|(part, _)| !part.is_empty()));
            let mut cuts =
                Vec::from_iter(parts.iter().flat_map(|(part, _)| [*part.start(), *part.end()]).chain([0.0, 1.0]));
            cuts.sort_by(f32::total_cmp);
            let piece_cost = |piece: &[f32]| {
                let rates = parts.iter().filter(|(part, _)| part.contains(&piece[0].midpoint(piece[1])));
                rates.map(|&(_, rate)| rate).fold(f32::INFINITY, f32::min) * (piece[1] - piece[0]) * from.distance(to)
            };
            cuts.windows(2).filter(|piece| piece[0] < piece[1]).map(piece_cost).sum()
        };
        (0..corners.len() - 1).map(leg_cost).sum()
    }
}

fn link_cost(link: &Link, [from, to]: [Vec3; 2]) -> f32 {
    link.cost + if link.kind == LinkKind::Teleport { 0.0 } else { from.distance(to) }
}

/// Levels with rare cases.
const HARD_SEEDS: [&[u64]; 4] = [
    // Another teleport, goal or way is the best at the end of a portal than at its middle.
    &[31, 178, 196, 239, 455],
    // The cheapest way passes between two sample points.
    &[53, 226, 290, 461],
    // It crosses a cost border close to the goal.
    &[163, 311, 406, 578, 1911],
    // It comes to a road at a flat angle.
    &[544, 1168],
];

fn seeds() -> impl Iterator<Item = u64> {
    let count = std::env::var("PROWL_COST_SEEDS").map_or(18, |count| count.parse().unwrap());
    (0..count).chain(HARD_SEEDS.concat().into_iter().filter(move |&seed| seed >= count))
}

#[test]
fn paths_with_costs_and_links_cost_at_most_two_percent_more_than_the_cheapest() {
    let mut misses = Vec::new();
    let mut ratios = Vec::new();
    let mut crossings = 0;
    for seed in seeds() {
        let (mesh, filter) = random_level(seed);
        let mut reference = Reference::of(&mesh, &filter);
        let mut random = Random::new(seed, 8);
        let points = (0..24).map(|_| mesh.random_point(&mut random).unwrap().position);
        let points = Vec::from_iter(points.filter_map(|point| Some((point, reference.add_point(point)?))));
        let (query, mut found) = (mesh.query(&filter), Path::default());
        for &(start, number) in &points[..2] {
            let costs = reference.costs_from(number);
            for &(goal, number) in &points[2..] {
                query.find_path(start, goal, &mut found).unwrap();
                assert_eq!(
                    found.status() == PathStatus::Complete,
                    costs[number].is_finite(),
                    "seed {seed}, {start} to {goal}"
                );
                if costs[number].is_finite() {
                    let ratio = reference.cost_of(&mesh, &found) / costs[number];
                    // The reference pays for its zigzag, most of all on dear floor.
                    if ratio > 1.02 || (ratio < 0.9 && costs[number] > 5.0) {
                        misses.push(format!("seed {seed}, {start} to {goal}: {ratio} of {}", costs[number]));
                    }
                    ratios.push(ratio);
                    crossings += found.crossings().len();
                }
            }
            let goals = Vec::from_iter(points[2..8].iter().map(|&(goal, _)| goal));
            let least = points[2..8].iter().map(|&(_, number)| costs[number]).fold(f32::INFINITY, f32::min);
            let nearest = query.find_nearest_goal(start, &goals, &mut found).unwrap();
            assert_eq!(nearest.is_some(), least.is_finite(), "seed {seed}");
            if let Some(nearest) = nearest {
                assert!(found.corners().last().unwrap().distance(goals[nearest]) < 1e-3, "seed {seed}");
                let ratio = reference.cost_of(&mesh, &found) / least;
                if ratio > 1.02 {
                    misses.push(format!("seed {seed}, the nearest goal to {start}: {ratio} of {least}"));
                }
            }
        }
    }
    ratios.sort_by(f32::total_cmp);
    let [median, high, worst] = [0.5, 0.99, 1.0].map(|share| ratios[((ratios.len() - 1) as f32 * share) as usize]);
    println!("{} paths: median {median}, 99th percentile {high}, worst {worst}", ratios.len());
    assert!(misses.is_empty(), "{misses:#?}");
    assert!(ratios.len() > 400 && crossings > 50, "{} paths and {crossings} crossings", ratios.len());
}

#[test]
fn the_nearest_goal_is_the_one_with_the_shortest_walk() {
    let mut level = floor(20.0);
    add(&mut level, at(0.4, 6.0, 16.0), at(1.0, 0.0, 0.0), Vec3::ZERO);
    let mesh = bake(&level, 32);
    let (query, mut found) = (mesh.query(&Filter::default()), Path::default());
    let [behind_wall, off_the_floor, in_the_open] = [at(2.0, 0.0, 0.0), at(0.0, 0.0, 90.0), at(-7.0, 0.0, 3.0)];
    assert_eq!(
        query.find_nearest_goal(Vec3::ZERO, &[behind_wall, off_the_floor, in_the_open], &mut found),
        Ok(Some(2))
    );
    assert_eq!(query.find_nearest_goal(Vec3::ZERO, &[off_the_floor, behind_wall], &mut found), Ok(Some(1)));
    assert_eq!(found, path(&mesh, Vec3::ZERO, behind_wall));
    for goals in [&[off_the_floor][..], &[]] {
        assert_eq!(query.find_nearest_goal(Vec3::ZERO, goals, &mut found), Ok(None));
        assert_eq!(found.status(), PathStatus::None);
    }
    assert!(query.find_nearest_goal(Vec3::ZERO, &[Vec3::NAN], &mut found).is_err());
}
