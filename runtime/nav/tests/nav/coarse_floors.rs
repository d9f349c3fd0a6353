//! Agents and queries keep to the floor where its tiles are not loaded.

use prowl_nav::{Filter, Geometry, NavEvent, NavMesh, Path, Random, TileBaker, Vec3};

use crate::coarse_agents::{DT, Walker};
use crate::country::{FAR_BRIDGE, NEAR_BRIDGE, bake_whole, banks, country, load, on_a_bank, settings, window};
use crate::levels::{add, at, path, volume};

#[test]
fn an_agent_stays_on_a_bridge_over_a_canyon_however_it_lies_on_the_tiles() {
    let mut random = Random::new(0, 0);
    for _ in 0..12 {
        let yaw = random.between(0.0, 90.0);
        let shift = at(random.between(0.0, 10.0), 0.0, random.between(0.0, 10.0));
        let place = |x: f32, y: f32, z: f32| glam::Quat::from_rotation_y(yaw.to_radians()) * at(x, y, z) + shift;
        let mut level = Geometry::default();
        add(&mut level, at(70.0, 1.0, 40.0), place(0.0, -random.between(4.0, 20.0), 0.0), at(0.0, yaw, 0.0));
        add(&mut level, at(44.0, 1.0, 3.0), place(0.0, -0.5, 0.0), at(0.0, yaw, 0.0));
        for x in [-26.0, 26.0] {
            add(&mut level, at(10.0, 1.0, 30.0), place(x, -0.5, 0.0), at(0.0, yaw, 0.0));
        }
        let mut mesh = window(&bake_whole(&level), |_| false);
        for z in [-12.0, 12.0] {
            let mut walker = Walker::going(place(-26.0, 0.0, z), place(26.0, 0.0, z));
            walker.finish(&mut mesh, |_, walker| assert!(walker.pose.position.y > -1.0, "{}", walker.pose.position));
            assert_eq!(walker.events, [NavEvent::DestinationReached]);
        }
    }
}

#[test]
fn a_route_over_a_bridge_that_was_added_is_given_up_when_the_bridge_goes() {
    let whole = bake_whole(&banks());
    let mut random = Random::new(1, 0);
    for _ in 0..4 {
        let z = random.between(0.0, 25.0);
        let mut level = banks();
        add(&mut level, at(10.0, 1.0, 2.0), at(0.0, -0.5, z), Vec3::ZERO);
        let baker = TileBaker::new(&level, &settings()).unwrap();
        let mut mesh = window(&whole, |_| false);
        for point in [-1.0, 1.0].into_iter().flat_map(|x| [at(x, 0.0, z - 2.0), at(x, 0.0, z + 2.0)]) {
            let tile = baker.bake(mesh.tile_position(point)).unwrap();
            mesh.change(|changes| changes.add_tile(tile)).unwrap();
        }
        let [start, goal] = [-60.0, 60.0].map(|x| at(x, 0.0, z));
        assert!(path(&mesh, start, goal).length() < 121.0);
        let mut walker = Walker::going(start, goal);
        walker.finish(&mut mesh, |mesh, walker| {
            if walker.ticks == 60 {
                load(mesh, &whole, |_| false);
            }
        });
        assert_eq!(walker.events, [NavEvent::DestinationReached]);
        let is_bridge = |z: f32| [NEAR_BRIDGE, FAR_BRIDGE].iter().any(|bridge| (z - bridge).abs() < 1.0);
        assert!(matches!(walker.crossings[..], [z] if is_bridge(z)), "{:?}", walker.crossings);
    }
}

#[test]
fn a_driven_agent_slides_along_a_river_and_over_the_edges_of_the_loaded_tiles() {
    let whole = bake_whole(&banks());
    let mut random = Random::new(2, 0);
    for share in [0.0, 0.3, 0.5, 0.7] {
        let mesh = window(&whole, |_| random.unit() < share);
        let start = at(-30.0, 0.0, random.between(-20.0, -10.0));
        let velocity = at(4.0, 0.0, random.between(1.0, 2.0));
        let [expected, found] = [&whole, &mesh].map(|mesh| {
            let mut walker = Walker::at(start);
            (0..400).for_each(|_| walker.agent.drive(Some(mesh), &mut walker.pose, velocity, DT));
            walker.pose.position
        });
        assert!(expected.x < -4.0 && expected.distance(found) < 0.5, "{expected} {found}");
    }
}

#[test]
fn an_agent_leaves_a_large_obstacle_on_its_own_side_of_the_river_or_is_trapped() {
    let mut mesh = window(&bake_whole(&banks()), |_| false);
    let start = at(-6.0, 0.0, 10.0);
    let walk = |mesh: &mut NavMesh| {
        let mut walker = Walker::going(start, at(-60.0, 0.0, 10.0));
        walker.finish(mesh, |_, _| {});
        walker
    };
    mesh.change(|changes| changes.set_obstacle("tent", volume(at(-9.0, 0.0, 10.0), at(28.0, 3.0, 30.0), 0.0))).unwrap();
    let walker = walk(&mut mesh);
    assert_eq!((walker.events, walker.crossings), (vec![NavEvent::DestinationReached], Vec::new()));

    mesh.change(|changes| changes.set_obstacle("tent", volume(at(-45.0, 0.0, 0.0), at(95.0, 3.0, 170.0), 0.0)))
        .unwrap();
    let walker = walk(&mut mesh);
    assert!(walker.agent.is_trapped() && walker.events.contains(&NavEvent::Trapped));
    assert_eq!(walker.pose.position, start);
}

#[test]
fn queries_give_the_answers_of_the_whole_navmesh_at_and_beyond_the_edge_of_the_loaded_tiles() {
    let mut level = banks();
    level.add_area("road", volume(at(-40.0, 0.0, 0.0), at(12.0, 1.0, 200.0), 5.0));
    add(&mut level, at(20.0, 1.0, 20.0), at(0.0, -0.5, 100.0), Vec3::ZERO);
    let whole = bake_whole(&level);
    let mut random = Random::new(3, 0);
    let mesh = window(&whole, |_| random.unit() < 0.5);
    let [exact, query] = [&whole, &mesh].map(|mesh| mesh.query(&Filter::default()));
    let island = mesh.closest_point(at(0.0, 0.0, 100.0), 1.0).unwrap().unwrap();
    for _ in 0..100 {
        let [point, other] = [(); 2].map(|()| on_a_bank(&mut random));
        let [expected, found] = [&whole, &mesh].map(|mesh| mesh.closest_point(point, 1.0).unwrap().unwrap());
        let area_at = |x: f32| whole.area_at(&whole.closest_point(point + Vec3::X * x, 1.0).unwrap().unwrap());
        if area_at(-1.0) == area_at(1.0) {
            assert_eq!(mesh.area_at(&found), whole.area_at(&expected));
        }
        assert!(mesh.are_connected(&found, &mesh.closest_point(other, 1.0).unwrap().unwrap()));
        assert!(!mesh.are_connected(&found, &island));
        assert_eq!(query.nearest_wall(point, 7.0).unwrap(), None);
        let goals = [(); 5].map(|()| on_a_bank(&mut random));
        let [expected_length, length] = [exact, query].map(|query| {
            let nearest = query.find_nearest_goal(point, &goals, &mut Path::default()).unwrap().unwrap();
            path(&whole, point, goals[nearest]).length()
        });
        assert!(length < 1.02 * expected_length);
        let goal = point + random.in_disc(12.0);
        let [expected, found] =
            [(exact, expected), (query, found)].map(|(query, from)| query.move_along_surface(&from, goal).unwrap());
        assert!(expected.unwrap().position.distance(found.unwrap().position) < 0.5);
    }
    for z in [-50.0, -5.0, 33.0] {
        let [expected, found] = [(&whole, exact), (&mesh, query)]
            .map(|(mesh, query)| query.area_crossings(&path(mesh, at(-70.0, 0.0, z), at(-10.0, 0.0, z))));
        assert_eq!(Vec::from_iter(found.iter().map(|crossing| crossing.area)), [Some("road"), None]);
        assert!(expected.iter().zip(&found).all(|(a, b)| a.position.distance(b.position) < 0.7));
    }
}

#[test]
fn tiles_that_go_with_no_change_of_geometry_do_not_stop_an_agent() {
    let whole = bake_whole(&country(3));
    let mut random = Random::new(4, 0);
    for _ in 0..10 {
        let mut mesh = window(&whole, |tile| tile.x < 60.0);
        let start = whole.closest_point(at(-60.0, 0.0, random.between(-70.0, 70.0)), 5.0).unwrap().unwrap().position;
        let mut walker = Walker::going(start, at(75.0, 0.0, random.between(-70.0, 70.0)));
        walker.finish(&mut mesh, |mesh, walker| {
            if walker.ticks == 40 {
                load(mesh, &whole, |_| false);
            }
            assert!(walker.ticks < 40 || walker.agent.remaining_corners().next().is_some());
        });
    }
}
