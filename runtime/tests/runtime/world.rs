use std::sync::Arc;

use prowl_debug::Debugger;
use prowl_runtime::logic::{EntityId, Registry, Value};
use prowl_runtime::math::Pose;
use prowl_runtime::project::{Entity, Storage};
use prowl_runtime::world::InputError;
use prowl_runtime::{Input, NavOrder, Project, Seed, Vec3, World};

use crate::levels::at;
use crate::probe::assets;

/// A floor with a wall across z = -6 from x = 2 to 8, an agent at the origin that faces -Z, and a player behind it.
fn level(agent: &str) -> String {
    format!(
        r#"(geometry: [(name: "Floor", shape: Box(60, 1, 60), position: (0, -0.5, 0)), (name: "Wall", shape: Box(6, 6, 1), position: (5, 0, -6))],
        entities: [(name: "Agent", brain: (logic: "a.tree.ron"), {agent}), (name: "Player", position: (0, 0, 20), tags: ["player"], brain: ())])"#
    )
}

struct Run {
    world: World,
    agent: EntityId,
    player: EntityId,
}

impl Run {
    fn new(agent: &str, root: &str) -> Self {
        let files = assets(&[("a.level.ron", &level(agent)), ("a.tree.ron", &format!("(root: {root})"))]);
        let project = Project::from_assets(files, Storage::folder("nowhere"), Arc::new(Registry::standard()));
        let world = World::new(&project, "a", Seed(1)).unwrap();
        Self { agent: world.find("Agent").unwrap().id(), player: world.find("Player").unwrap().id(), world }
    }

    fn send(&mut self, input: Input) -> &mut Self {
        self.world.send(input).unwrap();
        self
    }

    fn put_player(&mut self, position: Vec3) -> &mut Self {
        self.send(Input::Place(self.player, Pose { position, yaw: 0.0 }))
    }

    /// Runs on, and returns what the agents did.
    fn run(&mut self, seconds: f32) -> Vec<String> {
        let step = |_| {
            self.world.step();
            self.world.trace().map(|line| line.to_string()).collect::<Vec<_>>()
        };
        (0..(seconds * 60.0) as u32).flat_map(step).collect()
    }

    fn key(&self, name: &str) -> Option<Value> {
        self.world.entity(self.agent).unwrap().key(name).cloned()
    }

    fn position(&self) -> Vec3 {
        self.world.entity(self.agent).unwrap().pose().position
    }
}

#[test]
fn sight_needs_range_cone_and_a_clear_line() {
    for (place, seen) in [
        (at(0.0, 0.0, -11.0), true),
        (at(0.0, 0.0, -13.0), false),
        (at(-8.0, 0.0, -5.0), true),
        (at(-8.0, 0.0, -4.0), false),
        (at(6.0, 0.0, -9.0), false),
    ] {
        let mut run = Run::new("sight: ()", "Wait()");
        run.put_player(place).run(0.5);
        assert_eq!(run.key("target_visible"), Some(seen.into()), "at {place}");
    }
}

#[test]
fn a_target_is_remembered_where_it_was_last_seen_and_then_lost() {
    let mut run = Run::new("sight: ()", "Wait()");
    assert_eq!(run.put_player(at(0.0, 0.0, -5.0)).run(0.5), ["notices Player"]);
    run.put_player(at(0.0, 0.0, -14.0)).run(0.5);
    assert_eq!(run.key("target_visible"), Some(true.into()), "it stays seen out to the lose range");

    assert_eq!(run.put_player(at(6.0, 0.0, -9.0)).run(2.0), [""; 0]);
    assert_eq!(
        ["has_target", "target_visible", "target_position"].map(|key| run.key(key).unwrap()),
        [true.into(), false.into(), at(0.0, 0.0, -14.0).into()]
    );
    let number = |key| run.key(key).unwrap().as_number().unwrap();
    assert!(
        (number("target_age") - 2.0).abs() < 0.2
            && (number("target_confidence") - 0.5).abs() < 0.05
            && number("target_distance") == 14.0
    );

    assert_eq!(run.put_player(at(0.0, 0.0, -5.0)).run(0.5), [""; 0], "seeing a remembered target again raises nothing");
    assert_eq!(run.put_player(at(0.0, 0.0, 20.0)).run(4.5), ["loses Player"]);
    assert_eq!([run.key("target"), run.key("target_distance")], [None, Some(f32::MAX.into())]);
}

#[test]
fn an_entity_that_leaves_is_dropped_everywhere_and_its_id_finds_nothing() {
    let mut run = Run::new("sight: ()", r#"SetValue(key: Key("friend"), value: Key("target"))"#);
    run.put_player(at(0.0, 0.0, -5.0)).run(0.5);
    assert_eq!(run.key("friend"), Some(run.player.into()));
    let newcomer = Entity { name: "Newcomer".to_owned(), ..Entity::default() };
    run.send(Input::Despawn(run.player)).send(Input::Spawn(Box::new(newcomer))).put_player(Vec3::ONE).run(0.5);
    assert_eq!([run.key("friend"), run.key("target")], [None, None]);
    assert!(run.world.entity(run.player).is_none());
    assert_eq!(run.world.find("Newcomer").unwrap().pose().position, Vec3::ZERO);
}

#[test]
fn a_condition_can_test_another_entity() {
    let mut run = Run::new(
        "sight: ()",
        r#"Condition(key: Key("armed"), of: Key("target"), children: [SetValue(key: Key("afraid"), value: true)])"#,
    );
    run.put_player(at(0.0, 0.0, -5.0)).run(0.5);
    assert_eq!(run.key("afraid"), None);
    run.send(Input::SetKey(run.player, "armed".to_owned(), Some(true.into()))).run(0.5);
    assert_eq!(run.key("afraid"), Some(true.into()));
}

const GO_THEN_MARK: &str = r#"Selector(children: [
    Sequence(children: [MoveTo(target: Key("goal")), SetValue(key: Key("result"), value: "there"), Wait(seconds: 99)]),
    Sequence(children: [SetValue(key: Key("result"), value: "failed"), Wait(seconds: 99)])])"#;

#[test]
fn move_to_arrives_within_its_radius_and_fails_with_no_key_or_no_way() {
    for (goal, result, end) in
        [(Some(at(-9.0, 0.0, 0.0)), "there", -8.0), (Some(at(-40.0, 0.0, 0.0)), "failed", -29.6), (None, "failed", 0.0)]
    {
        let mut run = Run::new("movement: ()", GO_THEN_MARK);
        run.send(Input::SetKey(run.agent, "goal".to_owned(), goal.map(Value::from))).run(12.0);
        assert_eq!(run.key("result"), Some(result.into()));
        assert!(run.position().distance(at(end, 0.0, 0.0)) < 0.01, "{}", run.position());
    }
}

#[test]
fn move_to_follows_an_entity_that_moves() {
    let mut run = Run::new("movement: ()", GO_THEN_MARK);
    run.send(Input::SetKey(run.agent, "goal".to_owned(), Some(run.player.into()))).run(1.0);
    run.put_player(at(5.0, 0.0, -9.0)).run(9.0);
    assert!(run.key("result") == Some("there".into()) && run.position().distance(at(5.0, 0.0, -9.0)) < 1.01);
}

#[test]
fn a_higher_priority_move_keeps_its_destination() {
    let mut run = Run::new(
        "movement: ()",
        r#"Selector(reactive: true, children: [MoveTo(target: Key("urgent")), MoveTo(target: Key("goal"))])"#,
    );
    run.send(Input::SetKey(run.agent, "goal".to_owned(), Some(at(20.0, 0.0, 0.0).into()))).run(1.0);
    assert!(run.position().x > 2.0);
    run.send(Input::SetKey(run.agent, "urgent".to_owned(), Some(at(-20.0, 0.0, 0.0).into()))).run(3.0);
    assert!(run.position().x < -5.0);
}

#[test]
fn an_agent_that_cannot_move_says_so_once() {
    let events = Run::new("", "Wander()").run(2.0);
    assert!(events.len() == 1 && events[0].contains("has no movement"), "{events:?}");
}

#[test]
fn a_patrol_starts_at_the_nearest_point_and_follows_its_mode() {
    let route = "movement: (), route: [(position: (-6, 0, 0)), (position: (1, 0, 1), wait: 1), (position: (6, 0, 0))]";
    for (mode, expected) in [("Loop", [1, 6, -6, 1]), ("PingPong", [1, 6, 1, -6]), ("Forward", [1, 6, 0, 0])] {
        let mut run = Run::new(route, &format!("Sequence(children: [Patrol(mode: {mode}), Wait(seconds: 99)])"));
        let arrivals = (0..900).filter_map(|_| run.run(0.017).first().map(|_| run.position().x.round() as i32));
        assert_eq!(arrivals.chain([0; 4]).take(4).collect::<Vec<_>>(), expected, "{mode}");
    }
}

#[test]
fn a_wanderer_keeps_near_home() {
    let mut run = Run::new("movement: ()", "Wander(radius: 3)");
    let distances: Vec<f32> = (0..100).map(|_| (run.run(0.25), run.position().length()).1).collect();
    assert!(distances.iter().all(|&distance| distance <= 3.01) && distances.iter().any(|&distance| distance > 2.0));
}

#[test]
fn a_reload_keeps_the_blackboard_and_what_is_running_and_ignores_broken_logic() {
    let tree = |mark: &str| {
        format!(r#"Sequence(children: [Wait(), SetValue(key: Key("mark"), value: {mark}), Wait(seconds: 99)])"#)
    };
    let reload =
        |root: &str| Input::Reload(assets(&[("a.level.ron", &level("")), ("a.tree.ron", &format!("(root: {root})"))]));
    let mut run = Run::new("", &tree("1"));
    run.send(Input::SetKey(run.agent, "health".to_owned(), Some(true.into()))).run(0.7);
    run.send(reload(&tree("2"))).send(reload("Broken()")).run(0.5);
    assert_eq!(run.key("mark"), Some(Value::Int(2)), "the wait went on where it was");
    run.send(reload(r#"SetValue(key: Key("fresh"), value: Key("health"))"#)).run(0.2);
    assert_eq!(run.key("fresh"), Some(true.into()));
}

#[test]
fn an_input_acts_on_its_own_tick_and_bad_ones_are_refused() {
    let mut run = Run::new("", "Wait()");
    run.world.send_at(30, Input::Place(run.agent, Pose { position: Vec3::X, yaw: 0.0 })).unwrap();
    assert_eq!([(run.run(0.5), run.position()).1, (run.run(0.017), run.position()).1], [Vec3::ZERO, Vec3::X]);
    assert_eq!(run.world.send_at(3, Input::Despawn(run.agent)), Err(InputError::InThePast));
    assert_eq!(run.world.send(Input::Order(run.agent, NavOrder::GoTo(Vec3::NAN))), Err(InputError::NotFinite));
}

#[test]
fn the_hash_follows_the_seed_and_the_inputs_but_not_who_is_watching() {
    let project = Project::open(Storage::memory(prowl_samples::GUARD.files()), Arc::new(Registry::standard())).unwrap();
    let hash = |seed: u64, is_watched: bool, nudge: bool| {
        let mut world = World::new(&project, "courtyard", Seed(seed)).unwrap();
        let dog = world.find("Dog").unwrap().id();
        nudge.then(|| world.send_at(500, Input::SetKey(dog, "health".to_owned(), Some(true.into()))).unwrap());
        let mut debugger = Debugger::new(world);
        debugger.watch(is_watched.then_some(dog));
        (0..600).for_each(|_| _ = debugger.step());
        assert_eq!(debugger.frame().detail.is_some_and(|detail| !detail.marks.is_empty()), is_watched);
        debugger.world().hash()
    };
    assert_eq!(hash(1, false, false), hash(1, true, false));
    assert!(hash(1, false, false) != hash(2, false, false) && hash(1, false, false) != hash(1, false, true));
}

#[test]
fn an_input_that_mentions_an_entity_which_never_existed_warns_and_changes_nothing() {
    use prowl_runtime::logic::EntityId;
    use prowl_runtime::sim::WarningCode;

    let game = crate::sandbox::Sandbox::of("Wait(seconds: 99)", "", "fn on_message(name) {}");
    let (agent, ghost) = (game.id("A"), EntityId::new(99, 0));
    let mut untouched = game.0.clone();
    untouched.step();
    for (input, code) in [
        (Input::Order(agent, prowl_runtime::NavOrder::Follow(ghost, 1.0)), WarningCode::UnknownEntity),
        (Input::Order(agent, prowl_runtime::NavOrder::Flee(EntityId::NONE, 1.0)), WarningCode::UnknownEntity),
        (Input::Damage { victim: agent, attacker: Some(ghost), amount: 1.0 }, WarningCode::UnknownEntity),
        (Input::SetKey(agent, "self".into(), Some(ghost.into())), WarningCode::UnknownEntity),
        (Input::Message(agent, "hello".into(), Some(ghost.into())), WarningCode::UnknownEntity),
        (Input::SetViewer(Some(ghost.into())), WarningCode::UnknownEntity),
        (Input::SetViewer(Some(true.into())), WarningCode::WrongType),
    ] {
        let mut world = game.0.clone();
        world.send(input.clone()).unwrap();
        world.step();
        assert_eq!(Vec::from_iter(world.events().iter().filter_map(|event| event.warning_code)), [code], "{input:?}");
        assert_eq!(world.hash(), untouched.hash(), "{input:?}");
    }
}
