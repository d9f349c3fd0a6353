//! Areas and links that are added, moved and removed while a world runs.

use prowl_runtime::logic::Value;
use prowl_runtime::math::Random;
use prowl_runtime::nav::{Link, LinkKind};
use prowl_runtime::project::AreaVolume;
use prowl_runtime::world::InputError;
use prowl_runtime::{Input, NavOrder, Vec3, World};

use crate::levels::{at, volume};
use crate::sandbox::Sandbox;

const LEVEL: &str = r#"added_area_types: ["fire", "ice"], filter: (areas: {"fire": Forbidden, "ice": Cost(4)}),
    links: [(name: "Portal", kind: Teleport, start: (-9, 0, -9), end: (9, 0, 9))],
    entities: [(name: "A", position: (0, 0, -8), movement: ())]"#;

fn area(name: &str, area_type: &str, position: Vec3, size: Vec3) -> Input {
    let area = AreaVolume { area: area_type.to_owned(), volume: volume(position, size, 0.0), ..Default::default() };
    Input::SetArea(name.to_owned(), Some(area))
}

fn link(name: &str, start: Vec3, end: Vec3) -> Input {
    Input::SetLink(Box::new(Link { name: name.to_owned(), kind: LinkKind::Teleport, start, end, ..Link::default() }))
}

#[test]
fn a_walking_agent_goes_around_a_fire_that_breaks_out_and_over_a_link_that_is_added() {
    let mut sandbox = Sandbox::new(LEVEL, &[]);
    let agent = sandbox.id("A");
    sandbox.send(Input::RemoveLink("Portal".to_owned())).send(Input::Order(agent, NavOrder::GoTo(at(0.0, 0.0, 8.0))));
    sandbox.run(30);
    sandbox.send(area("Blaze", "fire", Vec3::ZERO, at(8.0, 1.0, 2.0)));
    for _ in 0..420 {
        sandbox.run(1);
        let feet = sandbox.entity("A").pose().position.abs();
        assert!(feet.x > 3.99 || feet.z > 0.99, "{feet}");
    }
    assert!(sandbox.entity("A").pose().position.z > 7.5);

    sandbox.send(area("Blaze", "fire", Vec3::ZERO, at(500.0, 1.0, 2.0)));
    sandbox.send(Input::Order(agent, NavOrder::GoTo(at(0.0, 0.0, -8.0)))).run(20);
    assert!(sandbox.entity("A").nav().unwrap().is_path_partial());
    let lines = sandbox.send(link("Gate", at(3.0, 0.0, 5.0), at(3.0, 0.0, -5.0))).run(300);
    assert!(lines.iter().any(|line| line.contains("Gate")) && lines.contains(&"arrives".to_owned()), "{lines:?}");
}

fn random_edit(random: &mut Random) -> Input {
    let mut pick = |names: &[&'static str]| names[(random.unit() * names.len() as f32) as usize];
    let name = pick(&["Portal", "B", "C"]).to_owned();
    let area_type = pick(&["fire", "ice", "ash", ""]);
    let [first, second] = [(); 2].map(|()| random.in_disc(12.0));
    match (random.unit() * 7.0) as u32 {
        0 | 1 => area(&name, area_type, first, at(9.0, 1.0, 3.0)),
        2 => Input::SetArea(name, None),
        3 => link(&name, first, second),
        4 => Input::RemoveLink(name),
        5 => Input::EnableLink(name, random.unit() < 0.5),
        _ => Input::SetObstacle(name, Some(volume(first, at(3.0, 2.0, 1.0), 40.0))),
    }
}

#[test]
fn a_saved_game_has_the_edits_whatever_the_world_that_restores_it_has() {
    for seed in 0..6 {
        let mut random = Random::new(seed, 0);
        let mut sandbox = Sandbox::new(LEVEL, &[]);
        let mut other = sandbox.0.clone();
        let agent = sandbox.id("A");
        sandbox.send(Input::Order(agent, NavOrder::Wander { radius: 15.0, pause: 0.0 }));
        for _ in 0..20 {
            sandbox.send(random_edit(&mut random)).run(10);
            other.send(random_edit(&mut random)).unwrap();
            other.step();
            other.restore(&sandbox.0.snapshot()).unwrap();
            let revision = |world: &World| world.stage().mesh(None).unwrap().revision;
            assert_eq!(revision(&other), revision(&sandbox.0), "seed {seed}");
            sandbox.run(10);
            (0..10).for_each(|_| other.step());
            assert_eq!(other.hash(), sandbox.0.hash(), "seed {seed}");
        }
    }
}

#[test]
fn an_edit_that_makes_no_sense_is_refused_and_one_that_names_nothing_is_a_warning() {
    let mut world = Sandbox::new(LEVEL, &[]).0;
    assert_eq!(world.send(area("Flat", "ice", Vec3::ZERO, Vec3::X)), Err(InputError::InvalidArea));
    assert_eq!(world.send(link("", Vec3::ZERO, Vec3::X)), Err(InputError::InvalidLink));
    world.send(Input::SetArea("Pond".to_owned(), None)).unwrap();
    world.send(Input::RemoveLink("Portl".to_owned())).unwrap();
    for index in 0..64 {
        world.send(area(&index.to_string(), &format!("type {index}"), Vec3::ZERO, Vec3::ONE)).unwrap();
    }
    world.step();
    let warnings = Vec::from_iter(world.trace().map(|line| line.to_string()));
    let expected = ["added area `Pond`", "Did you mean `Portal`?", "area type `type 63`"];
    assert!(
        warnings.len() == 3 && warnings.iter().zip(expected).all(|(line, part)| line.contains(part)),
        "{warnings:?}"
    );
    assert_eq!(world.added_areas().count(), 63);
}

#[test]
fn a_script_edits_the_navmesh_and_asks_about_it() {
    let script = r#"
        fn on_start() {
            set_area("Pond", "ice", vec3(0.0, 0.0, 0.0), vec3(500.0, 1.0, 2.0));
            set_link("Gate", vec3(-9.0, 0.0, 9.0), vec3(9.0, 0.0, 9.0), "teleport", false, 2.0);
            set_obstacle("Crate", vec3(0.0, 0.0, -6.0), vec3(4.0, 2.0, 1.2));
        }
        fn on_update(dt) {
            set("area", area_at(vec3(1.0, 0.0, 0.5)));
            set("there", path_cost(vec3(-9.0, 0.0, 9.0), vec3(9.0, 0.0, 9.0)));
            set("back", path_cost(vec3(9.0, 0.0, 9.0), vec3(-9.0, 0.0, 9.0)));
            set("wall", nearest_wall(vec3(0.0, 0.0, -2.0))?.distance);
            set("slid", move_along_surface(vec3(0.0, 0.0, -4.9), vec3(0.3, 0.0, -5.3)).z);
        }"#;
    let mut sandbox = Sandbox::of("Wait(seconds: 99)", "", script);
    assert_eq!(sandbox.run(3), Vec::<String>::new());
    assert_eq!(sandbox.key("area"), Some(Value::from("ice")));
    for (key, expected) in [("there", 2.0), ("back", 18.0), ("wall", 3.0), ("slid", -5.0)] {
        assert!((sandbox.number(key) - expected).abs() < 0.05, "{key} is {}", sandbox.number(key));
    }
}
