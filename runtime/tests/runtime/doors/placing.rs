//! A door fits itself to a doorway, and the checker reports one that does not fit.

use std::sync::Arc;

use prowl_runtime::doors::Doorway;
use prowl_runtime::logic::{AssetPath, Registry};
use prowl_runtime::math::Random;
use prowl_runtime::nav::{Geometry, Transform, TriangleMesh};
use prowl_runtime::project::Storage;
use prowl_runtime::sim::Stage;
use prowl_runtime::{Project, Seed, Vec3, World};

use super::house::{House, Run, text};
use crate::sandbox::Sandbox;

fn geometry_of(project: &Project) -> Stage {
    let level = project.assets().level(&AssetPath::new("a.level.ron")).unwrap();
    Stage::new(level.load_geometry(project.storage()).unwrap())
}

fn findings(project: &Project) -> Vec<String> {
    Vec::from_iter(project.findings().iter().chain(&project.check_stages()).map(ToString::to_string))
}

#[test]
fn a_doorway_is_found_from_any_point_near_it() {
    for seed in 0..100 {
        let random = &mut Random::new(seed, 0);
        let mut house = House::new(seed, "");
        house.width = random.between(0.7, 2.5);
        if seed % 2 == 0 {
            // The far wall of a corridor.
            let far = House { origin: house.at(0.0, 2.0), ..house.clone() };
            house.pieces = far.block("Far", [-9.0, 9.0], [0.0, 3.0], 0.2);
        }
        let stage = geometry_of(&house.project());
        let found = Doorway::near(stage.rays(), house.at(random.between(-0.9, 0.9), random.between(-0.9, 0.9)));
        let found = found.unwrap_or_else(|| panic!("seed {seed}"));
        let errors = [
            found.position.distance(house.origin),
            libm::sinf((found.yaw - house.yaw).to_radians()).abs(),
            (found.width - house.width).abs(),
            (found.height - 2.3).abs(),
        ];
        assert!(errors.iter().all(|&error| error < 0.005), "seed {seed}: {errors:?}");
        assert_eq!(Doorway::near(stage.rays(), house.at(5.0, 0.7)), None, "seed {seed}");
    }
}

#[test]
fn a_doorway_is_found_in_a_wall_without_thickness() {
    let mut geometry = Geometry::default();
    geometry.add_box("Floor", Vec3::new(20.0, 1.0, 20.0), &Transform::at(Vec3::NEG_Y * 0.5));
    for [left, right, bottom] in [[-5.0, -0.5, 0.0], [0.5, 5.0, 0.0], [-0.5, 0.5, 2.0]] {
        let corners = [[left, bottom], [right, bottom], [right, 3.0], [left, 3.0]].map(|[x, y]| Vec3::new(x, y, 0.0));
        let wall = TriangleMesh::new(corners.to_vec(), vec![[0, 1, 2], [0, 2, 3]]).unwrap();
        geometry.add_mesh("Wall", &wall, &Transform::default());
    }
    let found = Doorway::near(Stage::new(geometry).rays(), Vec3::X * 0.2);
    assert_eq!(found, Some(Doorway { position: Vec3::ZERO, yaw: 0.0, width: 1.0, height: 2.0 }));
}

#[test]
fn a_leaf_is_not_baked_and_blocks_no_ray() {
    let mut house = House::new(4, r#"leaf: "Leaf""#).with("A", [0.0, 3.0], "");
    house.pieces = house.block("Leaf", [-house.width / 2.0, house.width / 2.0], [0.0, 2.3], 0.05);
    assert_eq!(findings(&house.project()), [""; 0]);
    let [here, there] = [1.0, -1.0].map(|z| house.at(0.0, z) + Vec3::Y);
    assert!(geometry_of(&house.project()).rays().is_clear(here, there, &["default".to_owned()]));
    assert!(house.start().go("A", 0.0, -3.0).arrives("A"));
}

#[test]
fn a_leaf_can_be_one_part_of_a_mesh_file() {
    for (seed, leaf) in [(0, r#"leaf: "Panel""#), (1, r#"leaf: "Panel""#), (2, "")] {
        let house = House::new(seed, leaf);
        let mut obj = String::new();
        for (index, (name, x)) in [("Panel", 0.0), ("Screen", 5.0)].into_iter().enumerate() {
            obj += &format!("o {name}\n");
            for [side, y] in [[-0.5, 0.0], [0.5, 0.0], [0.5, 2.3], [-0.5, 2.3]] {
                let corner = house.at(x + side * house.width, x).with_y(y);
                obj += &format!("v {} {} {}\n", corner.x, corner.y, corner.z);
            }
            obj += &format!("f {} {} {} {}\n", 4 * index + 1, 4 * index + 2, 4 * index + 3, 4 * index + 4);
        }
        let house = House { pieces: r#"(name: "Furniture", shape: Mesh("a.obj")),"#.to_owned(), ..house }.with(
            "A",
            [0.0, 3.0],
            "",
        );
        let storage = Storage::memory([("a.obj".to_owned(), obj.into_bytes())]);
        let project = Project::from_assets(house.project().assets().clone(), storage, Arc::new(Registry::standard()));
        let stage = geometry_of(&project);
        let is_clear = |x: f32| {
            stage.rays().first_solid_hit(house.at(x, x + 1.0) + Vec3::Y, house.at(x, x - 1.0) + Vec3::Y).is_none()
        };
        let is_leaf = !leaf.is_empty();
        assert_eq!(
            (is_clear(0.0), is_clear(5.0), findings(&project).is_empty()),
            (is_leaf, false, is_leaf),
            "seed {seed}"
        );
        let world = Sandbox(World::new(&project, "a", Seed(1)).unwrap());
        let mut run = Run { house, world, events: Vec::new(), lines: Vec::new() };
        assert_eq!(run.go("A", 0.0, -3.0).arrives("A"), is_leaf, "seed {seed}");
    }
}

#[test]
fn the_checker_does_not_send_a_door_to_a_doorway_that_is_too_narrow() {
    let mut house = House::new(0, "");
    house.width = 0.55;
    let found = findings(&house.project());
    assert!(found.len() == 1 && found[0].contains("is 0.55 m wide, and has no navmesh in it"), "{found:?}");
}

#[test]
fn the_checker_reports_doors_and_routes_that_a_script_misspells() {
    let level = r#"doors: [(name: "Vault")], routes: [(name: "Rounds", waypoints: [()])]"#;
    for (call, words) in [
        (r#"open_door("Vault"); set_route("Rounds"); set_route(()); shut_door(name())"#, None),
        (r#"is_door_locked("Valt")"#, Some("no level has a door of that name. Did you mean `Vault`?")),
        (r#"set_route("Round")"#, Some("no level has a route of that name. Did you mean `Rounds`?")),
    ] {
        let project = crate::sandbox::project(level, &[("a.rhai", &format!("fn on_start() {{ {call}; }}"))]);
        let found = Vec::from_iter(project.findings().iter().map(ToString::to_string));
        assert!(words.map_or(found.is_empty(), |words| found.len() == 1 && found[0].contains(words)), "{found:?}");
    }
}

#[test]
fn the_checker_reports_a_door_that_fits_no_doorway() {
    for seed in 0..3 {
        let mut house = House::new(seed, "");
        house.doorways[0].1 = None;
        house.width = 2.4;
        let door = |name, at: Vec3, turn: f32, width: f32| {
            format!(r#"(name: "{name}", position: {}, yaw: {}, width: {width}),"#, text(at), house.yaw + turn)
        };
        let cases = [
            (door("D", house.origin, 0.0, 2.4), None),
            ([("L", -0.6), ("R", 0.6)].map(|(name, x)| door(name, house.at(x, 0.0), 0.0, 1.2)).concat(), None),
            (
                ["D", "E"].map(|name| door(name, house.origin, 0.0, 2.4)).concat(),
                Some("`D` and `E` are in one doorway"),
            ),
            (door("D", house.at(-0.6, 0.0), 0.0, 1.2), Some("leaves a gap")),
            (door("D", house.origin, 90.0, 2.4), Some("and a width of 2.4")),
            (door("D", house.at(5.0, 0.0), 0.0, 1.0), Some("buried in a wall")),
            (door("D", house.origin + Vec3::Y * 5.0, 0.0, 2.4), Some("does not stand on a floor")),
        ];
        let path = AssetPath::new("a.level.ron");
        let (stage, _) = house.project().load_stage(&path).unwrap();
        for (doors, words) in cases {
            let found =
                crate::sandbox::project(&format!("doors: [{doors}]"), &[]).assets().check_on_stage(&path, &stage);
            let found = Vec::from_iter(found.iter().map(ToString::to_string));
            let is_right = words.map_or(found.is_empty(), |words| found.len() == 1 && found[0].contains(words));
            assert!(is_right, "seed {seed}: {doors}: {found:?}");
        }
    }
}

#[test]
fn the_checker_reports_bad_fields_and_keys_that_nobody_holds() {
    let cases = [
        (r#"key_tags: ["held", "given"], key_teams: [4]"#, None),
        (r#"key_tags: ["helt"]"#, Some("Did you mean `held`?")),
        ("key_teams: [9]", Some("Team 9 unlocks")),
        (r#"leaf: "Flor""#, Some("Did you mean `Floor`?")),
        ("open_time: -1", Some("but must be from 0")),
        ("height: NaN", Some("but must be from 0.1")),
        (r#"), (name: "D""#, Some("Another door is named")),
    ];
    for (fields, words) in cases {
        let level = format!(r#"doors: [(name: "D", {fields})], entities: [(name: "A", team: 4, tags: ["held"])]"#);
        let project = crate::sandbox::project(&level, &[("a.tree.ron", r#"(root: SetTag(tag: "given"))"#)]);
        let found = Vec::from_iter(project.findings().iter().map(ToString::to_string));
        let is_right = words.map_or(found.is_empty(), |words| found.len() == 1 && found[0].contains(words));
        assert!(is_right, "{fields}: {found:?}");
    }
}
