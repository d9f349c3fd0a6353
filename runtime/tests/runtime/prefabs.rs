//! Prefabs, and the values that are laid over them.

use prowl_core::project::{Asset, Level};
use prowl_runtime::logic::AssetPath;
use prowl_runtime::math::Random;
use prowl_runtime::nav::NavSettings;
use prowl_runtime::perception::Sight;
use prowl_runtime::project::{Controller, Entity};
use prowl_runtime::world::InputError;
use prowl_runtime::{Input, Vec3};

use crate::sandbox::{Sandbox, project};

const BASE: (&str, &str) = (
    "base.prefab.ron",
    r#"(parts: (team: 2, tags: ["foe"], movement: (speed: 6, radius: 0.5), sight: (range: 30), brain: (blackboard: {"a": 1, "b": 2})))"#,
);
const SCOUT: (&str, &str) = (
    "scout.prefab.ron",
    r#"(extends: "base.prefab.ron", parts: (name: "Scout", movement: (speed: 8), brain: (blackboard: {"b": 3})))"#,
);

fn summary(world: &Sandbox, name: &str) -> String {
    let entity = world.entity(name);
    let (movement, key) = (&entity.nav().unwrap().settings, |key| entity.key(key).unwrap());
    let range = entity.sight().map_or(0.0, |sight| sight.range);
    format!(
        "team {}, {} m/s, {} m, sees {range}, {} {}",
        entity.team(),
        movement.speed,
        movement.radius,
        key("a"),
        key("b")
    )
}

#[test]
fn an_instance_overrides_single_values_even_back_to_their_defaults() {
    let level = r#"entities: [(name: "Plain", prefab: "scout.prefab.ron"),
        (name: "Own", prefab: "scout.prefab.ron", team: 0, sight: None, movement: (speed: 3.5), brain: (blackboard: {"a": 9}))]"#;
    let world = Sandbox::new(level, &[BASE, SCOUT]);
    assert_eq!(summary(&world, "Plain"), "team 2, 8 m/s, 0.5 m, sees 30, 1 3");
    assert_eq!(summary(&world, "Own"), "team 0, 3.5 m/s, 0.5 m, sees 0, 9 3");

    let (project, path) = (project(level, &[BASE, SCOUT]), AssetPath::new("a.level.ron"));
    let saved = project.assets().get(&path).unwrap().to_ron().unwrap();
    let Ok(Asset::Level(again)) = Asset::parse(&path, &saved) else { panic!("{saved}") };
    assert_eq!(
        project.assets().resolve_entity(&again.entities[1]),
        project.assets().resolve_entity(&project.assets().level(&path).unwrap().entities[1])
    );
}

#[test]
fn what_is_left_of_an_entity_gives_it_back_over_the_same_prefab_also_after_a_save() {
    let mut random = Random::new(3, 0);
    let mut any = || {
        let mut pick = |count: usize| random.below(count);
        let blackboard = ["a", "b"]
            .into_iter()
            .filter_map(|key| Some((key.to_owned(), (pick(3) as i64).into())).filter(|_| pick(2) == 0))
            .collect();
        Entity {
            team: pick(2) as u32,
            movement: Some(NavSettings {
                speed: [3.5, 6.0][pick(2)],
                radius: [0.4, 1.0][pick(2)],
                ..NavSettings::default()
            })
            .filter(|_| pick(4) > 0),
            sight: Some(Sight::default()).filter(|_| pick(2) == 0),
            brain: Some(Controller { blackboard, enabled: pick(2) == 0, ..Controller::default() })
                .filter(|_| pick(4) > 0),
            ..Entity::of_prefab("base.prefab.ron", Vec3::X * pick(2) as f32)
        }
    };
    for _ in 0..2000 {
        let (base, wanted) = (any(), any());
        let level = Asset::Level(Level { entities: vec![wanted.without_inherited(&base)], ..Level::default() });
        let Ok(Asset::Level(loaded)) = Asset::parse(&AssetPath::new("a.level.ron"), &level.to_ron().unwrap()) else {
            panic!()
        };
        assert_eq!(Entity { resets: Default::default(), ..loaded.entities[0].over(&base) }, wanted, "over {base:?}");
        assert!(base.without_inherited(&base).overrides().is_empty());
    }
}

#[test]
fn spawns_are_numbered_and_follow_an_edit_of_their_prefab() {
    let level = r#"entities: [(name: "Scout 1", prefab: "scout.prefab.ron")]"#;
    let mut world = Sandbox::new(level, &[BASE, SCOUT]);
    world.send(Input::Spawn(Entity::of_prefab("scout.prefab.ron", Vec3::X).into())).run(1);
    let edited = project(level, &[(BASE.0, &BASE.1.replace("30", "20")), SCOUT]);
    world.send(Input::Reload(edited.assets().clone())).run(1);
    let broken = project(level, &[(BASE.0, &BASE.1.replace("30", "-1")), SCOUT]);
    world.send(Input::Reload(broken.assets().clone())).run(1);
    assert_eq!(["Scout 1", "Scout 2"].map(|name| summary(&world, name)), ["team 2, 8 m/s, 0.5 m, sees 20, 1 3"; 2]);
    assert!(matches!(
        world.0.send(Input::Spawn(Entity::of_prefab("no.prefab.ron", Vec3::X).into())),
        Err(InputError::CannotSpawn(_))
    ));
}
