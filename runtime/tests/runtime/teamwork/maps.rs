//! How an occupancy map starts, spreads, is wiped and ends.

use prowl_runtime::math::Random;
use prowl_runtime::perception::Noise;
use prowl_runtime::{Input, Vec3};

use super::house::{House, IDLE, SEARCH, WATCH, agent, floor, player, project, start};
use crate::sandbox::Sandbox;
use crate::saved_data::{edit_saved_game, for_each_field};

const FAR: Vec3 = Vec3::new(500.0, 0.0, 500.0);

fn noise(position: Vec3) -> Input {
    Input::MakeNoise(Noise { position, reach: 1000.0, instigator: None, kind: None })
}

/// A listener that sees nothing, and a map that starts from a noise.
fn heard(level: &str, at: Vec3) -> Sandbox {
    let mut world = start(&project(&format!("{level} entities: [{}]", agent("A", at, "hearing: ()")), WATCH, "", &[]));
    world.send(noise(at)).wait(0.05);
    world
}

#[test]
fn a_map_spreads_by_walking_distance_at_the_speed_of_its_target() {
    for seed in 0..4 {
        let mut random = Random::new(seed, 0);
        let house = House::new(3, 3, &mut random);
        let (speed, seconds) = (random.between(1.5, 5.0), random.between(2.0, 4.0));
        let entities = agent("A", house.at(0.3, 0.3), "sight: (range: 4)")
            + player(house.at(0.6, 0.6), &format!("movement: (speed: {speed})")).as_str();
        let mut world = start(&project(&format!("{} entities: [{entities}]", house.geometry), WATCH, "", &[]));
        world.glimpse("A", FAR).wait(seconds);
        let known = world.entity("A").search_map().unwrap();
        let mesh = world.0.stage().mesh(None).unwrap();
        let walk = |to| mesh.query(&Default::default()).path_length(known.origin(), to).unwrap().unwrap();
        let reach = speed * (seconds + 0.15);
        assert!(known.cells().all(|cell| walk(cell.position) <= reach + 1.2), "seed {seed}");
        for _ in 0..200 {
            let point = house.point_in(random.below(house.room_count()), &mut random);
            let has_cell = known.cells().any(|cell| cell.position.distance(point) < 1.2);
            assert!(has_cell || walk(point) > 0.8 * reach - 2.0, "seed {seed}: {point}");
        }
    }
}

#[test]
fn a_map_goes_up_stairs_and_over_links_and_not_through_walls_or_floors() {
    let step = |index: i32| {
        let (height, z) = (0.2 * index as f32, 6.0 - 0.4 * index as f32);
        format!(r#"(name: "Step", shape: Box(2, {height}, 0.4), position: (5, {}, {z})),"#, height / 2.0)
    };
    let pieces = String::from_iter((1..=15).map(step))
        + r#"(name: "Upstairs", shape: Box(12, 0.2, 6), position: (0, 2.9, -3.2)),
        (name: "Wall", shape: Box(0.05, 2.8, 16), position: (-3.5, 1.4, 0)),
        (name: "Island", shape: Box(4, 1, 4), position: (30, -0.5, 0))"#;
    let link = r#"links: [(name: "Portal", kind: Teleport, start: (0, 0, 6), end: (30, 0, 0))],"#;
    let (downstairs, upstairs) = (Vec3::new(0.5, 0.0, -3.5), Vec3::new(0.5, 3.0, -3.5));
    let mut world = heard(&(floor(16.0, &pieces) + link), downstairs);
    world.wait(2.0);
    assert_eq!(world.map("A").likelihood_at(upstairs), 0.0);
    assert_eq!(world.map("A").likelihood_at(Vec3::new(30.0, 0.0, 0.0)), 0.0);
    world.wait(12.0);
    let map = world.map("A");
    assert!(!map.is_spreading());
    assert!([upstairs, Vec3::new(30.0, 0.0, 0.0)].iter().all(|&point| map.likelihood_at(point) > 0.0));
    assert!(map.cells().all(|cell| cell.position.x > -3.5 || cell.position.y > 2.5));
}

#[test]
fn a_map_of_a_noise_goes_through_the_doors_that_its_searcher_can_open() {
    let wall = r#"(name: "West", shape: Box(5.4, 3, 0.2), position: (-3.3, 1.5, -2)),
        (name: "East", shape: Box(5.4, 3, 0.2), position: (3.3, 1.5, -2))"#;
    for (is_locked, team, passes) in [(false, 7, true), (true, 7, false), (true, 0, true)] {
        let door = format!(
            r#"doors: [(name: "Vault", position: (0, 0, -2), width: 1.2, locked: {is_locked}, key_teams: [{team}])],"#
        );
        let mut world = heard(&format!("{}{door}", floor(12.0, wall)), Vec3::Z);
        assert_eq!(world.wait(5.0).map("A").cells().any(|cell| cell.position.z < -2.0), passes);
    }
}

#[test]
fn a_map_leans_the_way_that_the_target_was_going() {
    for seed in 0..3 {
        let way = Random::new(seed, 0).in_disc(1.0).normalize();
        let entities = agent("A", Vec3::ZERO, "sight: (angle: 360, range: 3, lose_range: 3)")
            + player(way * 1.5, "movement: ()").as_str();
        let mut world = start(&project(&format!("{} entities: [{entities}]", floor(40.0, "")), WATCH, "", &[]));
        world.send(Input::Drive(world.id("Player"), way * 3.5)).wait(3.5);
        let map = world.map("A");
        let [ahead, aside] = [way, way.cross(Vec3::Y)].map(|way| map.likelihood_at(map.origin() + way * 7.0));
        assert!(aside > 0.0 && ahead > 1.15 * aside, "{ahead} {aside}");
    }
}

#[test]
fn a_look_wipes_only_what_is_in_range_in_the_cone_and_not_behind_a_wall_or_in_far_shadow() {
    let wall = r#"(name: "Wall", shape: Box(3, 3, 0.2), position: (-3, 1.5, -5))"#;
    let shadows = r#"shadows: [(name: "Dark", visibility: 0.2, volume: (shape: Box(3, 3, 3), position: (4, 0, -7))),
        (name: "Near", visibility: 0.3, volume: (shape: Box(1, 3, 1), position: (0.5, 0, -1.5)))],"#;
    let entities = agent("A", Vec3::ZERO, "sight: (range: 10, angle: 100), hearing: ()");
    let mut world = start(&project(&format!("{}{shadows} entities: [{entities}]", floor(30.0, wall)), WATCH, "", &[]));
    world.send(noise(Vec3::new(0.0, 0.0, 8.0))).wait(10.0);
    let (map, pose) = (world.map("A"), world.entity("A").feet());
    let mut wiped = 0;
    for cell in map.cells().filter(|cell| cell.position.length() > 1.0) {
        let at = cell.position;
        let is_dark = (at.x - 4.0).abs() <= 1.6 && (at.z + 7.0).abs() <= 1.6;
        let is_seen = |at: Vec3| {
            let is_clear = world.0.stage().rays().first_solid_hit(Vec3::Y * 1.6, at + Vec3::Y * 0.7).is_none();
            at.length() <= 10.0 && pose.degrees_to(at) <= 50.0 && is_clear
        };
        let is_all_seen = [-0.5, 0.5].iter().all(|&x| [-0.5, 0.5].iter().all(|&z| is_seen(at + Vec3::new(x, 0.0, z))));
        let is_on_rim = is_dark && ((at.x - 4.0).abs() > 1.4 || (at.z + 7.0).abs() > 1.4);
        if cell.likelihood == 0.0 {
            assert!(is_seen(at) && (is_on_rim || !is_dark), "{at}");
        } else {
            assert!(is_dark || !is_all_seen, "{at}");
        }
        wiped += usize::from(cell.likelihood == 0.0);
    }
    assert!(wiped > 40);
}

#[test]
fn a_noise_restarts_a_map_unless_someone_who_is_no_target_made_it() {
    let mut world = heard(&floor(30.0, ""), Vec3::ZERO);
    world.send(Input::Spawn(Box::new(ron::from_str(r#"(name: "Maid")"#).unwrap()))).wait(2.0);
    let (size, there) = (world.map("A").cells().count(), Vec3::new(6.0, 0.0, 3.0));
    let maid = Some(world.id("Maid"));
    world.send(Input::MakeNoise(Noise { position: there, reach: 50.0, instigator: maid, kind: None })).wait(0.1);
    assert!(world.map("A").origin() == Vec3::ZERO && world.map("A").cells().count() >= size);
    world.send(noise(there)).wait(0.1);
    assert!(world.map("A").origin() == there && world.map("A").cells().count() < 5);
}

#[test]
fn a_squad_shares_a_map_and_others_have_their_own_or_none() {
    let sight = "sight: (angle: 360, range: 5)";
    let entities = [
        agent("A", Vec3::new(0.0, 0.0, 3.0), &format!(r#"{sight}, squad: "guards""#)),
        agent("B", Vec3::new(12.0, 0.0, 12.0), &format!(r#"{sight}, squad: "guards""#)),
        agent("Loner", Vec3::new(3.0, 0.0, 0.0), sight),
        agent("Maid", Vec3::new(-3.0, 0.0, 0.0), sight).replace("a.tree", "maid.tree"),
        player(Vec3::ZERO, ""),
    ];
    let level = format!("{} entities: [{}]", floor(30.0, ""), entities.concat());
    let idle = format!("(root: {IDLE})");
    let mut world = start(&project(&level, WATCH, "", &[("maid.tree.ron", &idle)]));
    world.wait(0.5).place("Player", FAR).wait(1.0);
    assert_eq!(world.map("B").searchers(), [world.id("A"), world.id("B")]);
    assert_eq!((world.map("A").squad(), world.map("A").target()), (Some("guards"), Some(world.id("Player"))));
    assert_eq!(world.map("Loner").searchers(), [world.id("Loner")]);
    assert!(world.knows_player("Maid") && world.entity("Maid").search_map().is_none());

    world.send(Input::Despawn(world.id("A")));
    world.send(Input::Despawn(world.id("Player"))).wait(0.1);
    assert_eq!((world.map("B").searchers(), world.map("B").target()), (&[world.id("B")][..], None));
    assert_eq!(world.wait(25.0).0.search_maps().count(), 0);

    let mut world = start(&project(&level, IDLE, "", &[("maid.tree.ron", &idle)]));
    assert_eq!(world.wait(1.0).0.search_maps().count(), 0);
}

#[test]
fn a_map_has_the_same_cells_in_a_larger_level_and_stops_at_its_limit() {
    let counts = [40.0, 120.0].map(|width| heard(&floor(width, ""), Vec3::ZERO).wait(4.0).map("A").cells().count());
    assert!(counts[0] == counts[1] && (450..650).contains(&counts[0]), "{counts:?}");
    let mut world = heard(&floor(120.0, ""), Vec3::ZERO);
    assert_eq!(world.wait(18.0).map("A").cells().count(), 8192);
    assert!(!world.map("A").is_spreading());
}

#[test]
fn a_search_goes_on_through_a_saved_game_and_a_reload_and_damage_is_refused() {
    let house = House::new(3, 2, &mut Random::new(7, 0));
    let level = house.level(r#"sight: (), squad: "guards""#);
    let original = project(&level, SEARCH, "", &[]);
    let mut world = start(&original);
    world.glimpse("A", FAR).wait(1.0);
    for _ in 0..3 {
        world.assert_restores(&original, 0.65);
    }
    let (origin, claims) = (world.map("A").origin(), world.map("A").claims().count());
    let edited = project(&level.replace("sight: ()", "sight: (range: 11)"), SEARCH, "", &[]);
    world.send(Input::Reload(edited.assets().clone())).wait(0.05);
    assert!(claims > 0 && world.map("A").claims().count() > 0);
    assert_eq!(world.map("A").origin(), origin);

    let saved = world.0.snapshot();
    for (field, value) in [("next", vec![rmpv::Value::from(60_000)].into()), ("unseen", rmpv::Value::F32(f32::NAN))] {
        let damaged = edit_saved_game(&saved, |tree| {
            assert!(for_each_field(tree, field, &mut |old| *old = rmpv::Value::clone(&value)) > 0);
        });
        assert!(world.0.restore(&damaged).is_err());
    }
}
