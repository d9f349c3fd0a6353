//! The bake against exact measurements of the solids that a level is made of.

use glam::Vec2;
use prowl_base::math::{from_ground, ground};
use prowl_nav::{
    BakeSettings, Geometry, NavAgent, NavMesh, NavSettings, NavStatus, Pose, Random, Transform, TriangleMesh, Vec3,
    Volume, VolumeShape,
};

use crate::houses::{Doors, Flight, House, Placement, Solid, SolidKind, StairKind, direction_at, geometry_of};

/// Runs a check for each seed, and reports all that fail. `PROWL_BAKE_SEEDS` gives another number of seeds, and
/// `PROWL_BAKE_SEED` a single one. The `rare` seeds have cases that the usual ones lack.
fn for_seeds(usual: u64, rare: &[u64], check: impl Fn(u64, &mut Random) -> Result<(), String>) {
    let count = std::env::var("PROWL_BAKE_SEEDS").map_or(usual, |count| count.parse().unwrap());
    let fault = |seed| check(seed, &mut Random::new(seed, 5)).err().map(|fault| format!("seed {seed}: {fault}"));
    let only = std::env::var("PROWL_BAKE_SEED").ok().map(|seed| seed.parse::<u64>().unwrap());
    let all = (0..count).chain(rare.iter().copied().filter(|&seed| seed >= count));
    let seeds: Vec<u64> = only.map_or_else(|| all.collect(), |seed| vec![seed]);
    let count = seeds.len();
    let faults: Vec<String> = seeds.into_iter().filter_map(fault).collect();
    assert!(
        faults.is_empty(),
        "{} of {count} seeds fail:\n{}",
        faults.len(),
        faults[..faults.len().min(12)].join("\n")
    );
}

/// Half of the agents have the default radius, and small tiles put seams everywhere.
fn random_settings(random: &mut Random) -> BakeSettings {
    let agent_radius = if random.below(2) == 0 { 0.4 } else { random.between(0.15, 1.6) };
    BakeSettings {
        agent_radius,
        tile_size: [8, 21, 96][random.below(3)],
        min_island_area: 0.0,
        ..BakeSettings::default()
    }
}

fn place(solids: &[Solid], placement: Placement, random: &mut Random) -> Geometry {
    geometry_of(&solids.iter().map(|solid| placement.solid(solid)).collect::<Vec<_>>(), random.below(2) == 0)
}

fn are_joined(mesh: &NavMesh, ends: [Vec3; 2]) -> Result<bool, String> {
    let [a, b] = ends.map(|at| mesh.closest_point(at, 0.15).unwrap().ok_or(format!("no floor at {at}")));
    Ok(mesh.are_connected(&a?, &b?))
}

/// Points along every wall of a navmesh.
fn wall_points(mesh: &NavMesh) -> Vec<Vec3> {
    let surface = mesh.surface();
    let along = |ends: &[u32; 2]| {
        let [a, b] = ends.map(|end| surface.vertices[end as usize]);
        let steps = (a.distance(b) / 0.1) as u32 + 2;
        (0..steps).map(move |step| a.lerp(b, step as f32 / steps as f32))
    };
    surface.walls.iter().flat_map(along).collect()
}

fn pillar(center: Vec2, radius: f32, sides: u32) -> Solid {
    let corner = |side: u32| center + direction_at(std::f32::consts::TAU * side as f32 / sides as f32) * radius;
    Solid { kind: SolidKind::Wall, footprint: (0..sides).map(corner).collect(), bottom: 0.0, top: 2.5 }
}

/// Labels each room with the lowest room that it is joined to by ways of at least this width.
fn groups_of_rooms(house: &House, width: f32) -> Vec<usize> {
    let mut groups: Vec<usize> = (0..house.rooms.len()).collect();
    for _ in &house.rooms {
        for way in house.ways.iter().filter(|way| way.width >= width) {
            let lowest = groups[way.rooms[0]].min(groups[way.rooms[1]]);
            way.rooms.iter().for_each(|&room| groups[room] = lowest);
        }
    }
    groups
}

#[test]
fn the_rooms_of_a_house_are_joined_where_the_agent_fits_and_nowhere_else() {
    for_seeds(40, &[781, 807], |seed, random| {
        let house = House::random(seed, if seed % 4 == 0 { Doors::Passable } else { Doors::Any });
        let settings = BakeSettings { tile_size: [16, 96][random.below(2)], ..BakeSettings::default() };
        let mesh = NavMesh::bake(&house.geometry, &settings).unwrap();
        let [surely, possibly] = [0.9, 0.79].map(|width| groups_of_rooms(&house, width));
        let points: Vec<Vec3> = house.rooms.iter().map(|room| room.random_point(0.45, random)).collect();
        for (a, b) in (0..points.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let is_joined = are_joined(&mesh, [points[a], points[b]])?;
            if (is_joined && possibly[a] != possibly[b]) || (!is_joined && surely[a] == surely[b]) {
                return Err(format!("rooms {a} and {b} joined: {is_joined}"));
            }
        }
        let is_indoors = |point: Vec3| {
            house.rooms.iter().any(|room| {
                let is_within = |half: &Vec3| (point - room.center).dot(half.normalize()).abs() < half.length() - 0.01;
                (point.y - house.floor_height(room.story)).abs() < 0.15 && room.half_sides.iter().all(is_within)
            })
        };
        for point in wall_points(&mesh).into_iter().filter(|&point| is_indoors(point)) {
            let distance = house.distance_to_walls(point);
            if (distance - 0.4).abs() > 0.05 || house.is_on_stairs(point) {
                return Err(format!("the edge at {point} is {distance} from a wall"));
            }
        }
        Ok(())
    });
}

#[test]
fn a_gap_is_open_if_it_is_a_tenth_of_a_meter_wider_than_the_agent_and_closed_if_that_much_narrower() {
    for_seeds(150, &[], |seed, random| {
        let settings = random_settings(random);
        let radius = settings.agent_radius;
        let placement = Placement::random(random);
        let side = 3.0 * radius + 1.5;
        let depth = random.between(0.01, 1.0);
        let round = random.between(0.02, 0.7);
        for spare in [-0.1, 0.1] {
            let half = radius + spare / 2.0;
            let floor = |z: [f32; 2]| Solid::slab(SolidKind::Floor, [-side, side], [-0.3, 0.0], z);
            let wall = |x: [f32; 2], depth: f32| Solid::slab(SolidKind::Wall, x, [0.0, 2.5], [-depth, depth]);
            let mut solids = vec![floor([-side, side])];
            let mut obstacles = Vec::new();
            let mut sheets = Vec::new();
            for sign in [-1.0, 1.0] {
                let beside = Vec2::X * sign * (half + round);
                let crate_at = |shape, x: f32| Volume {
                    shape,
                    position: placement.point(Vec3::X * sign * x),
                    yaw: -libm::atan2f(placement.turn.y, placement.turn.x).to_degrees(),
                    ..Volume::default()
                };
                match (seed % 8, sign < 0.0) {
                    (0, _) | (1 | 5, true) => solids.push(wall([sign * half, sign * side], depth)),
                    (1 | 2, _) => {
                        let sides = [4, 8, 32][random.below(3)];
                        solids.extend([pillar(beside, round, sides), wall([beside.x, sign * side], 0.005)]);
                    }
                    (3, _) => sheets.push([sign * half, sign * side]),
                    (4, _) => {
                        let plank = Solid::slab(SolidKind::Floor, [-half, half], [-0.05, 0.0], [-side, side]);
                        solids = vec![floor([-side, -depth - 0.5]), plank, floor([depth + 0.5, side])];
                    }
                    (5 | 6, _) => obstacles.push(crate_at(VolumeShape::Box(side, 2.0, depth), half + side / 2.0)),
                    _ => obstacles.push(crate_at(VolumeShape::Cylinder(side / 3.0, 2.0), half + side / 3.0)),
                }
                if seed % 8 == 7 {
                    solids.push(wall([sign * (half + side / 3.0), sign * side], 0.005));
                }
            }
            let mut level = place(&solids, placement, random);
            for [from, to] in sheets {
                let corners = [(from, 0.0), (to, 0.0), (to, 2.5), (from, 2.5)]
                    .map(|(x, y)| placement.point(Vec3::new(x, y, 0.0)));
                level.add_mesh(
                    "sheet",
                    &TriangleMesh::new(corners.into(), vec![[0, 1, 2], [0, 2, 3]]).unwrap(),
                    &Transform::default(),
                );
            }
            let mesh = NavMesh::bake(&level, &settings).unwrap().carve(obstacles);
            let ends = [-1.0, 1.0].map(|sign| placement.point(Vec3::Z * sign * (side - radius - 0.06)));
            if are_joined(&mesh, ends)? != (spare > 0.0) {
                return Err(format!("kind {}, radius {radius}, {spare} m to spare", seed % 8));
            }
        }
        Ok(())
    });
}

#[test]
fn the_edge_of_the_mesh_is_within_five_centimeters_of_the_radius_from_walls_and_ledges() {
    for_seeds(60, &[186, 429, 505, 528, 602], |_, random| {
        let settings = random_settings(random);
        let radius = settings.agent_radius;
        let placement = Placement::random(random);
        let side = 3.0 + 8.0 * radius;
        // The floor is an L, so it has a corner that points inward.
        let pit = Solid::slab(SolidKind::Wall, [side / 2.0, side], [0.0, 0.0], [side / 2.0, side]);
        let floors = [
            Solid::slab(SolidKind::Floor, [-side, side / 2.0], [-0.3, 0.0], [-side, side]),
            Solid::slab(SolidKind::Floor, [0.0, side], [-0.2, 0.0], [-side, side / 2.0]),
        ];
        let mut obstacles = Vec::new();
        for _ in 0..10 {
            let spot = Placement { offset: random.in_disc(side), ..Placement::random(random) };
            let size = [random.between(0.01, side / 3.0), random.between(0.01, 0.5)];
            let heights = [[0.0, 2.5], [0.0, 0.7], [1.2, 1.5]][random.below(3)];
            obstacles.push(spot.solid(&match random.below(3) {
                0 => pillar(Vec2::ZERO, size[1] + 0.02, [3, 5, 24][random.below(3)]),
                _ => Solid::slab(SolidKind::Wall, [-size[0], size[0]], heights, [-size[1], size[1]]),
            }));
        }
        let mesh = NavMesh::bake(&place(&[&floors[..], &obstacles].concat(), placement, random), &settings).unwrap();
        let clearance = |local: Vec3| {
            let to_rim = side - ground(local).abs().max_element();
            obstacles.iter().chain([&pit]).map(|solid| solid.distance(local)).fold(to_rim, f32::min)
        };
        let back = Vec2::new(placement.turn.x, -placement.turn.y);
        for point in wall_points(&mesh).into_iter().filter(|point| point.y < placement.offset.y + 0.3) {
            let local = from_ground(back.rotate(ground(point - placement.offset)));
            // A hollow mesh has a floor inside it.
            let is_inside = obstacles.iter().any(|solid| solid.distance(local) == 0.0 && solid.top > 2.0);
            // A gap between a ledge and a wall is bridged like a crack in the floor, if it is about a cell wide.
            let to_obstacle = obstacles.iter().map(|solid| solid.distance(local)).fold(f32::INFINITY, f32::min);
            let is_bridged = clearance(local) < radius.min(to_obstacle - 1e-4)
                && to_obstacle < radius + 1.5 * settings.effective_cell_size();
            if !is_inside && !is_bridged && (clearance(local) - radius).abs() > 0.05 {
                return Err(format!(
                    "the edge at {point} is {} from a wall, for a radius of {radius}",
                    clearance(local)
                ));
            }
        }
        for local in (0..300).map(|_| random.in_disc(1.4 * side)) {
            if clearance(local) > radius + 0.05 && !mesh.is_on_mesh(placement.point(local), 0.101).unwrap() {
                return Err(format!("no floor at {local}, for a radius of {radius}"));
            }
        }
        Ok(())
    });
}

/// Bakes a flight at a random place, with or without ground under it. If its risers are within the max step, an agent
/// must walk up and down it. If not, its landings must be apart.
fn check_flight(flight: Flight, settings: &BakeSettings, random: &mut Random) -> Result<(), String> {
    let Flight { steps, rise, width, .. } = flight;
    let reach = 8.0 + width;
    let mut solids = flight.solids(reach);
    let has_ground = random.below(2) == 0;
    if has_ground {
        solids.push(Solid::slab(SolidKind::Floor, [-reach, reach], [-0.2, 0.0], [-2.0, 2.0 * width + 4.0]));
    }
    let placement = Placement::random(random);
    let mesh = NavMesh::bake(&place(&solids, placement, random), settings).unwrap();
    let BakeSettings { agent_radius, agent_height, max_step, .. } = *settings;
    let inset = agent_radius + 0.2;
    let ends = [Vec3::new(inset - reach, 0.0, inset), Vec3::new(reach - inset, steps as f32 * rise, inset)];
    let ends @ [bottom, top] = ends.map(|end| placement.point(end));
    let fault = match (are_joined(&mesh, ends)?, rise <= max_step) {
        (true, false) => "joined",
        (false, true) => "not joined",
        (true, true) if !walks(&mesh, bottom, top) || !walks(&mesh, top, bottom) => "not walked",
        _ => return Ok(()),
    };
    Err(format!("{fault}: {flight:?}, agent {agent_radius} by {agent_height}, step {max_step}, ground {has_ground}"))
}

fn walks(mesh: &NavMesh, start: Vec3, goal: Vec3) -> bool {
    let mut agent = NavAgent::new(NavSettings { radius: mesh.agent_dimensions().radius, ..NavSettings::default() });
    let mut pose = Pose { position: start, yaw: 0.0 };
    agent.go_to(goal, 0.0);
    for _ in 0..900 {
        agent.update(Some(mesh), &mut pose, 1.0 / 30.0);
        if agent.status() == NavStatus::Arrived {
            return pose.position.distance(goal) < 0.5;
        }
    }
    false
}

#[test]
fn stairs_join_two_floors_if_each_riser_is_within_the_max_step() {
    for_seeds(200, &[855], |_, random| {
        let mut settings = random_settings(random);
        settings.max_step = [0.5, 0.5, random.between(0.2, 0.6)][random.below(3)];
        let is_too_high = random.below(6) == 0;
        let rise = match random.below(3) {
            _ if is_too_high => settings.max_step + 0.02,
            0 => settings.max_step,
            _ => random.between(0.15, settings.max_step),
        };
        let run = random.between(0.18, 0.45);
        let (kind, steps) = match random.below(3) {
            0 => (StairKind::Solid { run }, 3 + random.below(10)),
            1 => (StairKind::Open { run }, 3 + random.below(10)),
            _ => (StairKind::Spiral { pole_radius: random.between(0.05, 0.6) }, ((3.6 / rise) as usize + 1).max(12)),
        };
        let width = 2.0 * settings.agent_radius + [0.2, random.between(0.2, 1.5)][random.below(2)];
        check_flight(Flight { kind, steps, rise, width, has_side_walls: random.below(2) == 0 }, &settings, random)
    });
}

#[test]
fn steep_stairs_and_tight_spirals_join_two_floors_although_their_treads_are_shallow() {
    for_seeds(200, &[], |_, random| {
        let mut settings = random_settings(random);
        if random.below(3) == 0 {
            settings.agent_height = random.between(1.0, 1.8);
            settings.max_step = random.between(0.2, 0.5);
        }
        let rise = if random.below(4) == 0 { settings.max_step } else { random.between(0.1, settings.max_step) };
        let run = random.between(0.055, 0.2);
        let (kind, steps) = match random.below(3) {
            0 => (StairKind::Solid { run }, 3 + random.below(16)),
            1 => (StairKind::Open { run }, 3 + random.below(16)),
            _ => (
                StairKind::Spiral { pole_radius: random.between(0.03, 0.2) },
                (3.6 / rise) as usize + 6 + random.below(12),
            ),
        };
        let width = 2.0 * settings.agent_radius + [0.2, random.between(0.2, 0.6)][random.below(2)];
        check_flight(Flight { kind, steps, rise, width, has_side_walls: random.below(2) == 0 }, &settings, random)
    });
}

#[test]
fn a_stack_of_low_crates_is_not_a_stair_even_if_it_is_untidy() {
    for_seeds(100, &[], |_, random| {
        let settings = random_settings(random);
        let side = 3.0 * settings.agent_radius + 1.0;
        let layers = 3 + random.below(8);
        let height = random.between(0.3, 0.5);
        // Each crate sticks out from under the next by less than 0.05 m, also at its corners.
        let [shrink, turn] = [[0.0, 0.0], [0.03, 0.0], [0.0, 0.04 / side]][random.below(3)];
        let mut solids =
            vec![Solid::slab(SolidKind::Floor, [-3.0 * side, 3.0 * side], [-0.2, 0.0], [-side, 3.0 * side])];
        for layer in 0..layers {
            let half = side - shrink * layer as f32;
            let heights = [layer, layer + 1].map(|count| count as f32 * height);
            let turned = Placement { turn: direction_at(turn * (layer % 2) as f32), offset: Vec3::ZERO };
            solids.push(turned.solid(&Solid::slab(SolidKind::Wall, [-half, half], heights, [-half, half])));
        }
        let placement = Placement::random(random);
        let mesh = NavMesh::bake(&place(&solids, placement, random), &settings).unwrap();
        let ends = [Vec3::Z * 2.0 * side, Vec3::Y * layers as f32 * height].map(|end| placement.point(end));
        if are_joined(&mesh, ends)? {
            return Err(format!("{layers} crates are a stair: shrink {shrink}, turn {turn}, side {side}"));
        }
        Ok(())
    });
}

#[test]
fn the_pole_of_a_spiral_stair_is_a_wall_even_if_it_ends_at_the_last_tread() {
    for_seeds(60, &[], |_, random| {
        let settings = random_settings(random);
        let radius = settings.agent_radius;
        let steps = 12 + random.below(20);
        let pole_radius = random.between(0.03, 0.1);
        let width = 2.0 * radius + 0.5;
        let kind = StairKind::Spiral { pole_radius };
        let mut solids = Flight { kind, steps, rise: 6.0 / steps as f32, width, has_side_walls: false }.solids(8.0);
        solids[0].top = 6.0;
        let placement = Placement::random(random);
        let pole = placement.solid(&solids[0]);
        let mesh = NavMesh::bake(&place(&solids, placement, random), &settings).unwrap();
        for point in wall_points(&mesh).into_iter().filter(|point| point.y < pole.top - 4.5) {
            if pole.distance(point) < radius - 0.05 {
                return Err(format!("the edge at {point} is {} from the pole, radius {radius}", pole.distance(point)));
            }
        }
        Ok(())
    });
}
