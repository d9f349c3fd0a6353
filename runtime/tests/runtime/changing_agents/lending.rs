//! Open requests, and the data that a game lends to its nodes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use prowl_runtime::debug::Recording;
use prowl_runtime::logic::{Context, Declaration, Ending, Registry, Status, Task};
use prowl_runtime::project::Storage;
use prowl_runtime::sim::{PendingRequest, RequestKind, Sim};
use prowl_runtime::{Input, Project, Seed, World};

use super::replay;
use crate::probe::assets;
use crate::sandbox::{Sandbox, project_with};

#[derive(Default)]
struct Game {
    ticks: AtomicU32,
    exits: AtomicU32,
}

/// Counts its calls in the game's data, and waits for a request.
struct Count;

impl Task<Sim> for Count {
    type State = PendingRequest;

    fn enter(&self, cx: &mut Context<Sim>) -> PendingRequest {
        PendingRequest::send(RequestKind::Task, "count", 99.0, cx)
    }

    fn tick(&self, request: &mut PendingRequest, cx: &mut Context<Sim>) -> Status {
        assert!(cx.agent.game_data::<String>().is_none());
        if let Some(game) = cx.agent.game_data::<Game>() {
            cx.log("has the game");
            game.ticks.fetch_add(1, Relaxed);
        }
        request.status(cx)
    }

    fn exit(&self, request: PendingRequest, cx: &mut Context<Sim>, _: Ending) {
        if let Some(game) = cx.agent.game_data::<Game>() {
            game.exits.fetch_add(1, Relaxed);
        }
        request.finish(cx);
    }
}

fn counting_world() -> World {
    let mut registry = Registry::<Sim>::standard();
    registry.add_task(Declaration::new("Count", "Counts."), |_| Count);
    let brain = r#"brain: (logic: "a.tree.ron", think_interval: 0)"#;
    let level = format!(r#"(entities: [(name: "A", {brain}), (name: "B", {brain})])"#);
    let files = assets(&[("a.level.ron", &level), ("a.tree.ron", "(root: r#game.Count())")]);
    World::new(&Project::from_assets(files, Storage::folder("nowhere"), Arc::new(registry)), "a", Seed(1)).unwrap()
}

#[test]
fn nodes_have_the_lent_data_for_that_step_only_also_when_an_input_aborts_them() {
    let (mut world, game) = (counting_world(), Game::default());
    world.step_with(&game);
    world.step();
    world.send(Input::RestartBrain(world.find("A").unwrap().id())).unwrap();
    world.send(Input::Despawn(world.find("B").unwrap().id())).unwrap();
    world.step_with(&game);
    assert_eq!([game.ticks.into_inner(), game.exits.into_inner()], [3, 2]);
}

#[test]
fn a_recording_lends_the_data_and_replays_without_it() {
    for has_ray_cast in [false, true] {
        let (mut world, game) = (counting_world(), Game::default());
        if has_ray_cast {
            world.set_ray_cast(Some(Arc::new(|_, _, _| true)));
        }
        let mut recording = Recording::new(&world);
        (0..5).for_each(|_| recording.step_with(&mut world, &game));
        assert_eq!(game.ticks.into_inner(), 10);
        let replayed = replay(&recording);
        assert_eq!(replayed.hash(), world.hash());
        assert_eq!(Vec::from_iter(replayed.open_requests().map(|request| request.name.to_string())), ["count"; 2]);
    }
}

#[cfg(feature = "link")]
#[test]
fn the_debug_link_lends_the_data() {
    let (mut world, game) = (counting_world(), Game::default());
    prowl_runtime::link::DebugLink::listen(0).unwrap().step_with(&mut world, &game);
    assert_eq!(game.ticks.into_inner(), 2);
}

#[test]
fn a_loaded_game_lists_the_requests_that_wait_for_an_answer() {
    let tree = r#"Sequence(children: [PlaySound(name: "hey"), Parallel(children: [PlayAnimation(name: "wave"), AskGame(name: "open")]), Log(text: "done"), Wait(seconds: 9)])"#;
    let [mut world, mut loaded] = [(); 2].map(|()| Sandbox::of(tree, "", ""));
    world.send(Input::ExpectAnswers(true)).run(5);
    loaded.0.restore(&world.0.snapshot()).unwrap();
    let open = Vec::from_iter(loaded.0.open_requests());
    let asked = Vec::from_iter(open.iter().map(|request| (request.kind, &*request.name)));
    assert_eq!(asked, [(RequestKind::Animation, "wave"), (RequestKind::Task, "open")]);
    for (answered, request) in open.iter().enumerate() {
        assert_eq!(Vec::from_iter(loaded.0.open_requests()), open[answered..]);
        loaded.send(Input::Answer(request.agent, request.id, true));
    }
    assert_eq!(loaded.log(2), ["done"]);
    assert_eq!(loaded.0.open_requests().count(), 0);
}

#[test]
fn a_thief_who_picks_up_a_key_asks_to_open_the_locked_door() {
    let walls = r#"(name: "L", shape: Box(20, 3, 0.2), position: (-10.6, 1.5, 0)), (name: "R", shape: Box(20, 3, 0.2), position: (10.6, 1.5, 0))"#;
    let level = r#"doors: [(name: "Vault", position: (0, 0, 0), width: 1.2, locked: true, key_tags: ["key"])],
        entities: [(name: "A", position: (0, 0, 3), movement: (), brain: (logic: "a.tree.ron", blackboard: {"loot": (0, 0, -3)}))]"#;
    for has_key in [false, true] {
        let tree = format!(
            r#"(root: Sequence(children: [SetTag(tag: "key", on: {has_key}), MoveTo(target: Key("loot")), Wait(seconds: 99)]))"#
        );
        let files = [("a.tree.ron", tree.as_str())];
        // The checker knows whether a node can give the key.
        assert_eq!(project_with(walls, level, &files).findings().is_empty(), has_key);
        let mut world = Sandbox::with(walls, level, &files);
        world.send(Input::ExpectAnswers(true)).run(100);
        let open = Vec::from_iter(world.0.open_requests());
        assert_eq!(open.len(), usize::from(has_key));
        for request in open {
            assert_eq!((request.kind, &*request.name), (RequestKind::OpenDoor, "Vault"));
            world.send(Input::Answer(request.agent, request.id, true));
        }
        world.run(150);
        assert_eq!(world.entity("A").feet().position.z < -1.0, has_key);
    }
}
