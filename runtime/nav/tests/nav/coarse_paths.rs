use prowl_base::file_header::FileHeader;
use prowl_nav::{
    AreaRule, BakeError, BakeProgress, BakeSettings, Filter, Link, LinkKind, NavMesh, Path, PathStatus, PathTest,
    Random, TileBaker, Vec3,
};

use crate::country::{
    FAR_BRIDGE, NEAR_BRIDGE, bake_whole, banks, barricade, country, crossing_of, filter, on_a_bank, settings, window,
};
use crate::heightmaps::{hills, level_of};
use crate::houses::{Doors, House};
use crate::levels::{add, at, path, volume};

const WEST: Vec3 = Vec3::new(-60.0, 0.0, -40.0);
const EAST: Vec3 = Vec3::new(60.0, 0.0, -10.0);

fn path_with(mesh: &NavMesh, filter: &Filter, start: Vec3, goal: Vec3) -> Path {
    let mut path = Path::default();
    mesh.query(filter).find_path(start, goal, &mut path).unwrap();
    path
}

/// Adds up the cost of short pieces of a path on the whole navmesh. Each must be near the floor.
fn cost_on(whole: &NavMesh, filter: &Filter, path: &Path) -> f32 {
    let mut cost = 0.0;
    for (from, to) in path.corners().zip(path.corners().skip(1)) {
        let length = (to - from).with_y(0.0).length();
        let pieces = (length / 0.25).ceil();
        for piece in 0..pieces as u32 {
            let floor = whole.closest_point(from.lerp(to, (piece as f32 + 0.5) / pieces), 3.0).unwrap().unwrap();
            let rule = whole.area_at(&floor).and_then(|area| filter.areas.get(area));
            cost += length / pieces * if let Some(AreaRule::Cost(rate)) = rule { *rate } else { 1.0 };
        }
    }
    cost
}

#[test]
fn paths_exist_as_on_the_whole_navmesh_and_cost_nearly_the_same_whichever_tiles_are_loaded() {
    let filters = [
        Filter::default(),
        filter(&[("road", AreaRule::Cost(0.5)), ("mud", AreaRule::Cost(3.0))]),
        filter(&[("mud", AreaRule::Forbidden)]),
    ];
    let mut ratios = [Vec::new(), Vec::new(), Vec::new()];
    for seed in 0..3 {
        let mut random = Random::new(seed, 1);
        let whole = bake_whole(&country(seed));
        for round in 0..135 {
            let [start, goal] = [(); 2].map(|()| whole.random_point(&mut random).unwrap().position);
            let mesh = match round / 3 % 3 {
                0 => window(&whole, |_| false),
                1 => window(&whole, |tile| tile.distance(start) < 35.0),
                _ => window(&whole, |_| random.unit() < 0.5),
            };
            let filter = &filters[round % 3];
            let [exact, coarse] = [&whole, &mesh].map(|mesh| path_with(mesh, filter, start, goal));
            let case = format!("seed {seed}, round {round}: {start} to {goal}");
            assert_eq!(coarse.status(), exact.status(), "{case}");
            let is_complete = exact.status() == PathStatus::Complete;
            assert_eq!(mesh.query(filter).path_exists(start, goal, PathTest::Exact), Ok(is_complete), "{case}");
            if is_complete {
                let ratio = cost_on(&whole, filter, &coarse) / cost_on(&whole, filter, &exact);
                ratios[round % 3].push(ratio);
                if round % 3 == 1 && exact.length() > 40.0 {
                    let reported = mesh.query(filter).path_cost(&coarse) / whole.query(filter).path_cost(&exact);
                    assert!((0.85..1.1).contains(&reported), "{case}: {reported}");
                }
            }
        }
    }
    for (index, ratios) in ratios.into_iter().enumerate() {
        let mean = ratios.iter().sum::<f32>() / ratios.len() as f32;
        let worst = ratios.iter().copied().fold(0.0, f32::max);
        let misses = ratios.iter().filter(|&&ratio| ratio > 1.02).count();
        println!("{} paths: mean {mean}, worst {worst}, {misses} over 2%", ratios.len());
        // The graph moves the borders of baked areas a little, so a leg along one may be on its costly side.
        let is_close = if index == 1 { misses <= ratios.len() / 50 && worst < 1.1 } else { worst < 1.01 };
        assert!(ratios.len() > 100 && mean < 1.005 && is_close);
    }
}

#[test]
fn the_coarse_graph_keeps_the_rooms_and_stories_of_a_house_apart() {
    for seed in 0..6 {
        let house = House::random(seed, Doors::Any);
        let settings = BakeSettings { tile_size: 32 + 16 * seed as u32, ..BakeSettings::default() };
        let whole =
            NavMesh::bake(&house.geometry, &settings).unwrap().with_coarse_graph(&BakeProgress::default()).unwrap();
        let mut random = Random::new(seed, 1);
        for share in [0.0, 0.5] {
            let mesh = window(&whole, |_| random.unit() < share);
            for _ in 0..40 {
                let [start, goal] = [(); 2].map(|()| whole.random_point(&mut random).unwrap().position);
                let [exact, coarse] = [&whole, &mesh].map(|mesh| path(mesh, start, goal));
                assert_eq!(coarse.status(), exact.status(), "seed {seed}: {start} to {goal}");
                let error = (coarse.length() - exact.length()).abs();
                let is_close = error < 1.5 + 0.15 * exact.length();
                assert!(is_close || exact.status() != PathStatus::Complete, "seed {seed}: {start} to {goal}: {error}");
            }
        }
    }
}

#[test]
fn a_path_is_exact_in_loaded_tiles_and_tells_which_part_is_coarse() {
    let whole = bake_whole(&country(1));
    let mesh = window(&whole, |tile| tile.x.abs() > 30.0);
    let found = path(&mesh, WEST, EAST);
    assert!(found.status() == PathStatus::Complete && found.has_coarse_part());
    for (corner, (from, to)) in found.corners().zip(found.corners().skip(1)).enumerate() {
        if from.distance(to) > 0.1 {
            assert_eq!(found.is_coarse_at(corner + 1), mesh.is_unloaded(from.midpoint(to)), "{from} to {to}");
        }
        if !found.is_coarse_at(corner + 1) {
            assert!((path(&whole, from, to).length() - from.distance(to)).abs() < 0.02, "{from} to {to}");
        }
    }
    assert_eq!(mesh.query(&Filter::default()).path_length(WEST, EAST), Ok(Some(found.length())));
    assert!(!path(&whole, WEST, EAST).has_coarse_part());
}

#[test]
fn a_path_between_loaded_tiles_leaves_them_for_a_nearer_bridge() {
    let whole = bake_whole(&banks());
    let mesh = window(&whole, |tile| tile.x.abs() > 20.0 || tile.z > 20.0);
    assert!((crossing_of(&path(&mesh, WEST, EAST)).unwrap() - NEAR_BRIDGE).abs() < 1.0);
}

#[test]
fn a_short_piece_of_a_bridge_is_no_small_island_while_its_neighbors_are_unloaded() {
    let settings = BakeSettings { min_island_area: 60.0, tile_size: 12, ..settings() };
    let whole = NavMesh::bake(&banks(), &settings).unwrap().with_coarse_graph(&BakeProgress::default()).unwrap();
    let mesh = window(&whole, |tile| tile.x.abs() < 3.0);
    assert!((crossing_of(&path(&mesh, WEST, EAST)).unwrap() - NEAR_BRIDGE).abs() < 1.0);
}

#[test]
fn obstacles_and_areas_count_whether_their_tiles_are_loaded_or_not() {
    let whole = bake_whole(&banks());
    let no_fire = filter(&[("fire", AreaRule::Forbidden)]);
    let mut random = Random::new(0, 0);
    for share in [0.0, 0.3, 0.5, 0.7] {
        let mut mesh = window(&whole, |_| random.unit() < share);
        let bridge_taken = |mesh: &NavMesh, filter: &Filter| crossing_of(&path_with(mesh, filter, WEST, EAST));
        let takes = |mesh: &NavMesh, filter: &Filter, z: f32| (bridge_taken(mesh, filter).unwrap() - z).abs() < 1.0;
        mesh.change(|changes| changes.set_obstacle("crate", volume(at(-30.0, 0.0, -35.0), at(9.0, 2.0, 9.0), 10.0)))
            .unwrap();
        mesh.change(|changes| changes.set_area("fire", "fire", barricade(NEAR_BRIDGE))).unwrap();
        assert!(takes(&mesh, &Filter::default(), NEAR_BRIDGE) && takes(&mesh, &no_fire, FAR_BRIDGE));
        mesh.change(|changes| changes.set_obstacle("near", barricade(NEAR_BRIDGE))).unwrap();
        assert!(takes(&mesh, &Filter::default(), FAR_BRIDGE));
        mesh.change(|changes| changes.set_obstacle("far", barricade(FAR_BRIDGE))).unwrap();
        let partial = path(&mesh, WEST, EAST);
        assert_eq!(partial.status(), PathStatus::Partial);
        assert!(partial.corners().last().unwrap().distance(EAST) < 65.0);
    }
}

#[test]
fn links_count_by_their_kind_their_direction_and_their_switch() {
    let mut level = banks();
    add(&mut level, at(12.0, 4.0, 12.0), at(-40.0, 0.0, 30.0), Vec3::ZERO);
    let whole = NavMesh::bake(&level, &BakeSettings { max_drop: 3.0, ..settings() }).unwrap();
    let mut mesh = window(&whole.with_coarse_graph(&BakeProgress::default()).unwrap(), |_| false);
    let roof = at(-40.0, 2.0, 30.0);
    assert_eq!(path(&mesh, roof, WEST).crossings()[0].1.kind, LinkKind::Drop);
    assert_eq!(path(&mesh, WEST, roof).status(), PathStatus::Partial);

    let ends = [WEST - Vec3::X * 10.0, EAST + Vec3::X * 10.0];
    let gate = Link { name: "gate".into(), kind: LinkKind::Teleport, start: ends[0], end: ends[1], ..Link::default() };
    mesh.change(|changes| changes.set_link(Link { two_way: false, ..gate })).unwrap();
    assert_eq!([path(&mesh, WEST, EAST), path(&mesh, EAST, WEST)].map(|path| path.crossings().len()), [1, 0]);
    let on_foot = Filter { forbidden_links: vec![LinkKind::Teleport], ..Filter::default() };
    assert!(path_with(&mesh, &on_foot, WEST, EAST).crossings().is_empty());
    mesh.set_link_enabled("gate", false);
    assert!(path(&mesh, WEST, EAST).crossings().is_empty());
}

#[test]
fn points_are_found_on_their_own_side_of_the_river_where_no_tile_is_loaded() {
    let mesh = window(&bake_whole(&banks()), |_| false);
    let mut random = Random::new(0, 0);
    for _ in 0..50 {
        let point = on_a_bank(&mut random);
        let found = mesh.closest_point(point + Vec3::Y, 2.0).unwrap().unwrap();
        assert!(found.is_coarse() && !mesh.is_valid(&found) && found.position.distance(point) < 0.2);
        let near = mesh.random_point_near(at(-6.0, 0.0, 10.0), 25.0, &mut random).unwrap().unwrap().position;
        assert!(near.x < -4.0 && near.distance(at(-6.0, 0.0, 10.0)) <= 25.0);
    }
    assert_eq!([0.0, -6.0].map(|x| mesh.is_on_mesh(at(x, 0.0, 10.0), 2.0)), [Ok(false), Ok(true)]);
    let cast = mesh.raycast(at(-20.0, 0.0, 10.0), at(20.0, 0.0, 10.0)).unwrap().unwrap();
    assert!(cast.end.position.distance(at(-4.4, 0.0, 10.0)) < 0.4 && cast.wall_normal.unwrap().x < -0.99);
    let is_straight = |goal| mesh.query(&Filter::default()).path_exists(WEST, goal, PathTest::Straight).unwrap();
    assert!(is_straight(at(-10.0, 0.0, 60.0)) && !is_straight(at(60.0, 0.0, 60.0)));
}

#[test]
fn a_file_without_tiles_has_the_graph_of_a_whole_bake_and_knows_its_level() {
    let level = country(2);
    let baker = TileBaker::new(&level, &settings()).unwrap();
    let progress = BakeProgress::default();
    let bytes = baker.coarse_mesh(&progress).unwrap().to_bytes().unwrap();
    assert_eq!(progress.fraction(), 1.0);
    assert!(Some(&bytes) == window(&bake_whole(&level), |_| false).to_bytes().as_ref());

    let mesh = NavMesh::from_bytes(&bytes).unwrap();
    assert!(
        mesh.tiles().count() == 0 && mesh.is_bake_of(&level, &settings()) && !mesh.is_bake_of(&banks(), &settings())
    );
    assert_eq!(path(&mesh, WEST, EAST).status(), PathStatus::Complete);
    progress.cancel();
    assert_eq!(baker.coarse_mesh(&progress).unwrap_err(), BakeError::Cancelled);
}

#[test]
fn heights_and_obstacles_follow_hills_that_are_smaller_than_a_tile() {
    let land = hills(65, 65, &mut Random::new(0, 0));
    let level = level_of(&land, at(150.0, 12.0, 150.0), &Default::default());
    let whole = NavMesh::bake(&level, &BakeSettings { tile_size: 160, ..settings() }).unwrap();
    let mesh = window(&whole.with_coarse_graph(&BakeProgress::default()).unwrap(), |_| false);
    let mut random = Random::new(0, 0);
    for _ in 0..200 {
        let point = whole.random_point(&mut random).unwrap().position;
        let found = mesh.closest_point(point, 2.0).unwrap().unwrap().position;
        assert!(found.distance(point) < 1.5, "{point}: {found}");
        let with_crate = mesh.carve([volume(point, at(2.0, 1.0, 2.0), 0.0)]);
        assert_eq!(with_crate.is_on_mesh(point, 1.0), Ok(false), "{point}");
    }
}

#[test]
fn a_damaged_graph_is_refused_or_can_be_queried() {
    let header = FileHeader { signature: b"PROWLNAV", version: 2 };
    let bytes = window(&bake_whole(&country(0)), |_| false).to_bytes().unwrap();
    let body = header.open(&bytes).ok().unwrap().1;
    let mut random = Random::new(0, 0);
    let mut accepted = 0;
    for _ in 0..600 {
        let mut damaged = body.to_vec();
        for _ in 0..=random.below(2) {
            damaged[100 + random.below(body.len() - 100)] ^= 1 << random.below(8);
        }
        let Ok(mesh) = NavMesh::from_bytes(&header.around(&damaged)) else { continue };
        accepted += 1;
        let [start, goal] = [(); 2].map(|()| on_a_bank(&mut random));
        let mesh = mesh.carve([volume(start.midpoint(goal), at(30.0, 2.0, 3.0), 20.0)]);
        assert!(path(&mesh, start, goal).length().is_finite());
        assert!(mesh.raycast(start, goal).is_ok() && mesh.random_point_near(start, 20.0, &mut random).is_ok());
    }
    assert!((50..550).contains(&accepted), "{accepted}");
}
