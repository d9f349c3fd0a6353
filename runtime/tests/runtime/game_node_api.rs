//! A game's node can do what a built-in node can, and a recording replays it without the game's code.

use std::sync::Arc;

use prowl_runtime::debug::Recording;
use prowl_runtime::logic::{
    Args, AssetPath, Context, Declaration, Ending, EntityId, Host, Key, Param, Registry, Scope, ScriptCall, Signal,
    Status, Task, Value,
};
use prowl_runtime::places::{Claim, ClaimKind, Use};
use prowl_runtime::project::Storage;
use prowl_runtime::sim::{CoverFilter, PendingRequest, RequestKind, Sim, WarningCode};
use prowl_runtime::tactics::{GateEffect, LostTargetTracker, TrackerState};
use prowl_runtime::world::{EntityRef, SpawnBatch};
use prowl_runtime::{Event, EventKind, Input, Project, Seed, Vec3, World};

const SETTINGS: &str = r#"(squads: [(name: "Pack", tokens: 1)], keys: [(name: "result", holds: Vec3)])"#;
const LEVEL: &str = r#"(cover: (), obstacles: [(name: "Door", volume: (position: (15, 0, 15)))],
    geometry: [(name: "Floor", shape: Box(40, 1, 40), position: (0, -0.5, 0)), (name: "Wall", shape: Box(4, 3, 0.5), position: (0, 1.5, -3))],
    entities: [
        (name: "A", position: (0, 0, 2), squad: "Pack", movement: (), hearing: (), script: (file: "a.rhai"), brain: (logic: "a.tree.ron", think_interval: 0)),
        (name: "B", position: (1, 0, 2), squad: "Pack", movement: (), hearing: (), script: (file: "a.rhai"), brain: (logic: "a.tree.ron", think_interval: 0)),
        (name: "Enemy", position: (0, 0, -12), team: 2, tags: ["player"], brain: (blackboard: {"health": 30})),
        (name: "Bench", position: (-5, 0, 2), tags: ["seat"], smart_object: (slots: [(action: Wait(1))]))])"#;
const SCRIPT: &str = r#"let calls = 0;
    fn count() { this.calls += 1; print(`call ${this.calls}`); }
    fn on_message(name, value, sender) { print(`${name} from ${sender}`); }"#;
const SIT: &str = r#"(root: Sequence(children: [Log(text: "sits"), Wait(seconds: 0.2), Log(text: "stands")]))"#;
const ENEMY: Vec3 = Vec3::new(0.0, 0.0, -12.0);

/// A recorded world in which A and B run one tree.
struct Game {
    world: World,
    recording: Recording,
    hashes: Vec<u64>,
    events: Vec<Event>,
}

impl Game {
    fn new(root: &str, register: impl FnOnce(&mut Registry<Sim>, Key)) -> Self {
        let mut registry = Registry::standard();
        let result = registry.key("result");
        register(&mut registry, result);
        let tree = format!("(root: {root})");
        let files = [
            ("prowl.ron", SETTINGS),
            ("a.level.ron", LEVEL),
            ("a.tree.ron", &tree),
            ("a.rhai", SCRIPT),
            ("sit.tree.ron", SIT),
            ("rat.prefab.ron", "(parts: (movement: ()))"),
            ("seats.query.ron", r#"(generator: Tagged(tag: "seat", radius: 20))"#),
        ];
        let storage = Storage::memory(files.map(|(path, text)| (path, text.as_bytes().to_vec())));
        let world = World::new(&Project::from_storage(storage, registry).unwrap(), "a", Seed(1)).unwrap();
        Self { recording: Recording::new(&world), hashes: vec![world.hash()], events: Vec::new(), world }
    }

    /// The tree runs this task in a branch that is left half a second after the task succeeds.
    fn with_task(task: impl Fn(&mut Context<Sim>, Scope, Key) -> Status + Copy + Send + Sync + 'static) -> Self {
        let root = "Selector(children: [Sequence(children: [r#game.Act(), Wait(seconds: 0.5), Inverter(children: [Log(text: \"done\")])]), Wait(seconds: 99)])";
        Self::new(root, |registry, result| {
            registry.add_simple_task(Declaration::new("Act", ""), move |args| {
                let scope = args.branch_scope();
                move |cx: &mut Context<Sim>| task(cx, scope, result)
            });
        })
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.recording.step(&mut self.world);
            self.hashes.push(self.world.hash());
            self.events.extend_from_slice(self.world.events());
        }
    }

    fn entity(&self, name: &str) -> EntityRef<'_> {
        self.world.find(name).unwrap()
    }

    fn result(&self, name: &str) -> Option<Vec3> {
        if let &Value::Vec3(point) = self.entity(name).key("result")? { Some(point) } else { None }
    }

    fn claims(&self) -> Vec<(Claim, EntityId)> {
        self.world.claims().collect()
    }

    fn count(&self, is_wanted: impl Fn(&EventKind) -> bool) -> usize {
        self.events.iter().filter(|event| is_wanted(&event.kind)).count()
    }

    fn has_logged(&self, text: &str) -> bool {
        use prowl_runtime::logic::Signal;
        self.count(|kind| *kind == EventKind::Brain(Signal::Logged(text.into()))) > 0
    }

    fn warnings(&self) -> Vec<WarningCode> {
        self.events.iter().filter_map(|event| event.warning_code).collect()
    }

    fn assert_replays_without_code(&self) {
        let bytes = self.recording.to_bytes().unwrap();
        let recording = Recording::from_bytes(&bytes, &Arc::new(Registry::standard())).unwrap().0;
        for (tick, hash) in self.hashes.iter().enumerate() {
            assert_eq!(recording.world_at(tick as u64).unwrap().hash(), *hash, "at tick {tick}");
        }
    }
}

fn enemy(cx: &Context<Sim>) -> EntityId {
    cx.agent.find("Enemy").unwrap().id
}

#[test]
fn a_games_node_claims_cover_until_its_branch_is_left() {
    let mut game = Game::with_task(|cx, scope, result| {
        let status = cx.agent.pick_cover(CoverFilter::from_threat(ENEMY), 1.0, scope);
        cx.blackboard.put(result, cx.agent.claimed_position(ClaimKind::Cover));
        status
    });
    game.run(10);
    let [first, second] = ["A", "B"].map(|name| game.result(name).unwrap());
    assert!(first != second && [first, second].iter().all(|point| point.z > -3.0 && point.x.abs() < 3.0));
    assert_eq!(game.claims().len(), 2);
    game.run(30);
    assert_eq!(game.claims(), []);
    game.assert_replays_without_code();
}

#[test]
fn the_heavier_of_two_game_nodes_gets_the_only_slot_and_the_only_token() {
    let mut game = Game::with_task(|cx, scope, _| {
        let weight = cx.agent.pose().position.x + 1.0;
        let statuses = [cx.agent.pick_slot("seat", 20.0, weight, scope), cx.agent.take_token(weight, scope)];
        if statuses == [Status::Succeeded; 2] {
            assert_eq!(cx.agent.held_use().unwrap().1, Use::Wait(1.0));
        }
        statuses[0]
    });
    game.run(10);
    let winner = game.entity("B").id();
    assert_eq!(game.claims(), [(Claim::Slot(game.entity("Bench").id(), 0), winner), (Claim::Token(0, 0), winner)]);
    game.run(30);
    game.assert_replays_without_code();
}

struct Surround {
    node: Scope,
    result: Key,
}

impl Task<Sim> for Surround {
    type State = ();

    fn tick(&self, (): &mut (), cx: &mut Context<Sim>) -> Status {
        let status = cx.agent.hold_ring_slot(enemy(cx), 0.0, 1.0, self.node);
        cx.blackboard.put(self.result, cx.agent.held_ring_slot().map(|(_, position)| position));
        status
    }

    fn exit(&self, (): (), cx: &mut Context<Sim>, _: Ending) {
        cx.agent.leave_scope(self.node);
    }
}

#[test]
fn a_games_service_holds_a_ring_slot_and_its_child_waits_for_it() {
    let root = r#"Selector(children: [TimeLimit(seconds: 0.5, children: [r#game.Surround(children: [MoveTo(target: Key("result"))])]), Wait(seconds: 99)])"#;
    let mut game = Game::new(root, |registry, result| {
        let build = move |args: &Args| Surround { node: args.node_scope(), result };
        registry.add_waiting_service(Declaration::new("Surround", ""), build);
    });
    game.run(10);
    let slot = game.result("A").unwrap();
    assert!(slot.distance(ENEMY) < 3.0 && Some(slot) != game.result("B"));
    assert_eq!((game.entity("A").nav().unwrap().destination(), game.claims().len()), (Some(slot), 2));
    game.run(30);
    assert_eq!(game.claims(), []);
    game.assert_replays_without_code();
}

#[test]
fn a_games_node_runs_an_environment_query() {
    let root = r#"Sequence(children: [r#game.Look(query: "seats.query.ron"), Wait(seconds: 99)])"#;
    let mut game = Game::new(root, |registry, key| {
        let query = Param::query("query", "");
        registry.add_simple_task(Declaration::new("Look", "").param(query), move |args| {
            let (node, query) = (args.node_scope(), args.asset("query"));
            move |cx: &mut Context<Sim>| {
                let result = cx.run_query(node, &query);
                cx.blackboard.put(key, result.position);
                cx.agent.turn_toward(result.entity.map(Value::from));
                result.status
            }
        });
    });
    game.run(60);
    let bench = game.entity("Bench").pose().position;
    assert_eq!(game.result("A"), Some(bench));
    assert!(game.entity("A").pose().degrees_to(bench) < 1.0);
    game.assert_replays_without_code();
}

#[test]
fn a_games_node_spawns_makes_noise_and_sends_inputs_and_messages() {
    let mut game = Game::with_task(|cx, _, _| {
        let mut rats = SpawnBatch::new(AssetPath::new("rat.prefab.ron"), Vec3::new(8.0, 0.0, 8.0));
        rats.count = 2;
        rats.radius = 3.0;
        rats.team = Some(7);
        cx.agent.send(Input::SpawnBatch(rats));
        cx.agent.send(Input::EnableObstacle("Door".to_owned(), false));
        cx.agent.send(Input::Damage { victim: enemy(cx), attacker: None, amount: 5.0 });
        cx.agent.make_noise(10.0, Some("shout"));
        let mate = cx.agent.squadmates().next().unwrap().id;
        cx.agent.send_message(mate, "hello", None);
        Status::Succeeded
    });
    game.run(5);
    assert_eq!((game.world.count_team(7), game.warnings()), (4, vec![]));
    assert!(game.world.obstacles().all(|(_, _, blocks)| !blocks));
    assert_eq!(game.entity("Enemy").key("health"), Some(&Value::Int(20)));
    assert_eq!(game.entity("Enemy").last_attacker(), Some(game.entity("B").id()));
    assert_eq!(game.count(|kind| matches!(kind, EventKind::NoiseHeard(_))), 2);
    assert!(game.has_logged("hello from A") && game.has_logged("hello from B"));
    game.assert_replays_without_code();
}

struct OpenChest;

impl Task<Sim> for OpenChest {
    type State = PendingRequest;

    fn enter(&self, cx: &mut Context<Sim>) -> PendingRequest {
        PendingRequest::send(RequestKind::Task, "open", 0.1, cx)
    }

    fn tick(&self, request: &mut PendingRequest, cx: &mut Context<Sim>) -> Status {
        request.status(cx)
    }

    fn exit(&self, request: PendingRequest, cx: &mut Context<Sim>, _: Ending) {
        request.finish(cx);
    }
}

#[test]
fn a_games_node_waits_for_the_games_answer_and_cancels_when_it_is_aborted() {
    let root = r#"Sequence(children: [r#game.OpenChest(), Log(text: "opened"), Wait(seconds: 99)])"#;
    let mut game = Game::new(root, |registry, _| registry.add_task(Declaration::new("OpenChest", ""), |_| OpenChest));
    game.world.send(Input::ExpectAnswers(true)).unwrap();
    game.run(20);
    assert!(!game.has_logged("opened"));
    let asked = game.events.iter().find(|event| matches!(event.kind, EventKind::Request(..))).unwrap();
    let EventKind::Request(request, ..) = asked.kind else { unreachable!() };
    game.world.send(Input::Answer(asked.agent, request, true)).unwrap();
    game.world.send(Input::EnableBrain(game.entity("B").id(), false)).unwrap();
    game.run(2);
    assert!(game.has_logged("opened"));
    assert_eq!(game.count(|kind| matches!(kind, EventKind::RequestCancelled(_))), 1);
    game.assert_replays_without_code();
}

#[test]
fn a_games_node_shares_tactics_cooldowns_and_the_script_with_built_in_nodes() {
    let root = r#"Sequence(children: [r#game.Act(), RecallAlert(key: Key("result")),
        Selector(children: [Cooldown(name: "roar", children: [Log(text: "roars")]), Log(text: "rests")]),
        PickTactic(key: Key("tactic"), children: [Wait(seconds: 99)])])"#;
    let mut game = Game::new(root, |registry, _| {
        registry.add_simple_task(Declaration::new("Act", ""), |args| {
            let node = args.node_scope();
            move |cx: &mut Context<Sim>| {
                let enemy = enemy(cx);
                cx.agent.aggro_mut().add(enemy, 7.0);
                cx.agent.alert_mut().raise(ENEMY, 5.0);
                cx.agent.pain_mut().record(enemy, 5.0);
                cx.agent.update_tracker(LostTargetTracker::engage);
                cx.agent.set_stat_gate(node, Some(GateEffect::ForceFlee));
                cx.prefer_target(Some(enemy));
                assert!(!cx.is_cooling_down("roar"));
                cx.start_cooldown("roar", 3.0);
                assert!(cx.is_cooling_down("roar"));
                Sim::call_script(cx, ScriptCall::new("count", node))
            }
        });
    });
    game.run(5);
    let (agent, enemy) = (game.entity("A"), game.entity("Enemy").id());
    assert_eq!((agent.aggro().unwrap().value(enemy), agent.last_attacker()), (7.0, Some(enemy)));
    assert_eq!((game.result("A"), agent.tracker().unwrap().state()), (Some(ENEMY), TrackerState::Engaged));
    assert_eq!(agent.key("tactic"), Some(&"Flee".into()));
    assert!(game.has_logged("rests") && game.has_logged("call 1") && !game.has_logged("roars"));
    game.assert_replays_without_code();
}

#[test]
fn a_game_nodes_bad_inputs_and_numbers_warn_once_and_leave_the_world_loadable() {
    use WarningCode::*;
    let mut game = Game::with_task(|cx, scope, _| {
        if cx.agent.pose().position.x < 0.5 {
            let (me, nan) = (cx.agent.id(), Some(Value::Float(f32::NAN)));
            cx.agent.send_message(me, "hello", nan.clone());
            cx.agent.turn_toward(Some(Vec3::NAN.into()));
            assert_eq!(cx.agent.hold_ring_slot(enemy(cx), 0.0, f32::NAN, scope), Status::Failed);
            cx.agent.send(Input::SetKey(me, "health".to_owned(), nan));
            cx.agent.send(Input::SetPace(me, -1.0));
            cx.agent.send(Input::FireEvent(me, "typo".to_owned()));
            cx.run_query(scope, &AssetPath::new("typo.query.ron"));
        }
        Status::Running
    });
    game.run(5);
    assert_eq!(game.warnings(), [NotFinite, NotFinite, NotFinite, UnknownQuery, NotFinite, InvalidInput, UnknownEvent]);
    game.world.clone().restore(&game.world.snapshot()).unwrap();
    game.assert_replays_without_code();
}

#[test]
fn the_wording_of_a_warning_does_not_change_the_hash() {
    let hashes = ["One wording.", "Another."].map(|message| {
        let mut game = Game::with_task(move |cx, _, _| {
            cx.agent.warn_once_about("ammo", message);
            Status::Running
        });
        game.run(3);
        assert_eq!(game.count(|kind| *kind == EventKind::Warning(message.to_owned())), 2);
        game.hashes
    });
    assert_eq!(hashes[0], hashes[1]);
}

/// A game whose task `Run` runs the tree with this name.
fn running_tree(root: &str, tree: &'static str) -> Game {
    Game::new(root, |registry, _| {
        registry.add_simple_task(Declaration::new("Run", ""), move |args| {
            let node = args.node_scope();
            move |cx: &mut Context<Sim>| cx.run_tree(node, &AssetPath::new(tree))
        });
    })
}

fn logged_by_a(game: &Game) -> Vec<&str> {
    let own = game.events.iter().filter(|event| event.agent == game.entity("A").id());
    let texts = own.filter_map(|event| match &event.kind {
        EventKind::Brain(Signal::Logged(text)) => Some(&**text),
        _ => None,
    });
    texts.collect()
}

#[test]
fn a_game_node_runs_a_tree_that_it_chooses_and_a_save_holds_that_run() {
    let root = r#"Sequence(children: [r#game.Run(), Log(text: "after"), Wait(seconds: 99)])"#;
    let mut game = running_tree(root, "sit.tree.ron");
    game.run(6);
    assert_eq!(logged_by_a(&game), ["sits"]);
    let mut loaded = running_tree(root, "sit.tree.ron");
    loaded.world.restore(&game.world.snapshot()).unwrap();
    game.run(20);
    loaded.run(20);
    assert_eq!(logged_by_a(&game), ["sits", "stands", "after"]);
    assert_eq!(logged_by_a(&loaded), ["stands", "after"]);
    assert_eq!(loaded.world.hash(), game.world.hash());
    game.assert_replays_without_code();
}

#[test]
fn a_chosen_tree_is_aborted_with_its_node_and_the_next_node_can_run_one() {
    let root = "Selector(children: [TimeLimit(seconds: 0.1, children: [r#game.Run()]), Sequence(children: [r#game.Run(), Wait(seconds: 99)])])";
    let mut game = running_tree(root, "sit.tree.ron");
    game.run(40);
    assert_eq!(logged_by_a(&game), ["sits", "sits", "stands"]);
    game.assert_replays_without_code();
}

#[test]
fn a_chosen_tree_that_is_missing_or_runs_itself_fails_with_a_warning() {
    for (tree, expected) in [("gone.tree.ron", "not a tree that can run"), ("a.tree.ron", "already runs another tree")]
    {
        let mut game = running_tree(
            r#"Selector(children: [r#game.Run(), Sequence(children: [Log(text: "failed"), Wait(seconds: 99)])])"#,
            tree,
        );
        game.run(5);
        let is_expected = |event: &Event| matches!(&event.kind, EventKind::Warning(text) if text.contains(expected));
        assert!(game.events.iter().any(is_expected), "{tree}: {:?}", game.events);
    }
}
