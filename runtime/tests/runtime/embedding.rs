//! What a game does first: load from bytes, spawn, and reload.

use prowl_runtime::logic::{Context, Declaration, Registry, Status, Value};
use prowl_runtime::project::Storage;
use prowl_runtime::sim::Sim;
use prowl_runtime::{Input, Project, Seed, Vec3, World};

fn project(tree: &str) -> Result<Project, prowl_runtime::project::ProjectError> {
    let files = [
        ("a.level.ron", r#"(entities: [(name: "One"), (name: "Two"), (name: "Three")])"#),
        ("foes/rat.prefab.ron", r#"(parts: (brain: (logic: "a.tree.ron", think_interval: 0)))"#),
        ("a.tree.ron", tree),
    ];
    Project::from_storage(
        Storage::memory(files.map(|(path, text)| (path, text.as_bytes().to_vec()))),
        Registry::standard(),
    )
}

#[test]
fn a_spawn_has_the_id_that_was_promised_whoever_else_comes_and_goes_in_that_step() {
    let mut world = World::new(&project("(root: Wait())").unwrap(), "a", Seed(1)).unwrap();
    let [one, two] = ["One", "Two"].map(|name| world.find(name).unwrap().id());
    world.send(Input::Despawn(one)).unwrap();
    world.step();
    world.send(Input::Despawn(two)).unwrap();
    world.send(Input::Spawn(Box::default())).unwrap();
    let rats = Vec::from_iter((0..3).map(|place| {
        let rat = world.spawn(["rat", "foes/rat.prefab.ron"][place % 2], Vec3::X * place as f32).unwrap();
        world.send(Input::SetKey(rat, "health".to_owned(), Some((place as i64).into()))).unwrap();
        rat
    }));
    world.step();
    for (place, rat) in rats.into_iter().map(|rat| world.entity(rat).unwrap()).enumerate() {
        assert_eq!((rat.pose().position.x, rat.key("health")), (place as f32, Some(&Value::Int(place as i64))));
    }
    let typo = world.spawn("foes/rot", Vec3::ZERO).unwrap_err().to_string();
    assert_eq!(typo, "The project has no prefab named `foes/rot`. Did you mean `foes/rat`?");
    assert!(world.spawn("rat", Vec3::NAN).is_err());
}

#[test]
fn a_project_with_an_error_is_refused_and_a_sound_one_reloads() {
    assert!(project("(root: Wiat())").err().unwrap().to_string().starts_with("a.tree.ron:1:"));
    let mut world = World::new(&project("(root: Wait())").unwrap(), "a", Seed(1)).unwrap();
    let rat = world.spawn("rat", Vec3::ZERO).unwrap();
    world.reload(&project(r#"(root: SetValue(key: Key("new"), value: true))"#).unwrap());
    world.step();
    assert_eq!(world.entity(rat).unwrap().key("new"), Some(&Value::Bool(true)));
}

#[test]
fn a_project_names_the_kinds_that_the_game_has_not_registered() {
    let kinds = r#"(kinds: [(name: "Heal", role: Task), (name: "Reload", role: Task)])"#;
    let files = Storage::memory([("game.kinds.ron".to_owned(), kinds.as_bytes())]);
    let mut registry = Registry::standard();
    registry.add_simple_task(Declaration::new("Heal", ""), |_| |_: &mut Context<Sim>| Status::Succeeded);
    assert_eq!(Vec::from_iter(Project::from_storage(files, registry).unwrap().stand_ins()), ["Reload"]);
}
