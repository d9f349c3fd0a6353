//! Saved games and recordings keep the inputs that wait, and outlive the code that wrote them.

use std::path::Path;
use std::sync::Arc;

use prowl_core::save::SavedGameFile;
use prowl_core::save::schema::Schema;
use prowl_core::sim::RULES_VERSION;
use prowl_debug::{Chunk, Debugger};
use prowl_nav::PathState;
use prowl_runtime::debug::Recording;
use prowl_runtime::logic::{Context, Declaration, Key, Registry, Status, Task};
use prowl_runtime::nav::NavStatus;
use prowl_runtime::perception::Sight;
use prowl_runtime::project::Storage;
use prowl_runtime::sim::Sim;
use prowl_runtime::world::SnapshotError;
use prowl_runtime::{EventKind, Input, NavOrder, Project, Seed, Vec3, World};
use prowl_samples::{ARENA, GUARD};
use rmpv::Value;

use crate::samples::{open, small, start};
use crate::sandbox::Sandbox;
use crate::saved_data::{edit_recording, edit_saved_game, edit_structs, for_each_field};
use crate::schema_tracer::{add_to_schema, schema_text};

fn run(world: &mut World, ticks: u32) {
    for _ in 0..ticks {
        world.step();
    }
}

/// Makes saved data look as if it had been written under the rules before these.
fn with_earlier_rules(tree: &mut Value) {
    for_each_field(tree, "rules", &mut |rules| *rules = (RULES_VERSION - 1).into());
}

#[test]
fn an_answer_that_was_sent_but_not_applied_is_in_the_save() {
    let new = || {
        Sandbox::of(
            r#"Sequence(children: [PlayAnimation(name: "wave"), Log(text: "done"), Wait(seconds: 99)])"#,
            "",
            "",
        )
    };
    let mut game = new();
    game.send(Input::ExpectAnswers(true)).run(1);
    let request = game.0.events().iter().find_map(|event| match event.kind {
        EventKind::Request(request, ..) => Some(request),
        _ => None,
    });
    game.send(Input::Answer(game.id("A"), request.unwrap(), true));

    let mut loaded = new();
    loaded.0.restore(&game.0.snapshot()).unwrap();
    assert_eq!(loaded.log(1), ["done"]);
}

#[test]
fn inputs_for_later_ticks_are_in_the_save_and_replace_those_that_wait() {
    let new = || Sandbox::of("Wait(seconds: 99)", "", "");
    let (mut game, mut loaded) = (new(), new());
    game.0.send_at(5, Input::Despawn(game.id("B"))).unwrap();
    loaded.send(Input::Despawn(loaded.id("A"))).0.restore(&game.0.snapshot()).unwrap();
    loaded.run(5);
    assert_eq!(loaded.0.entities().count(), 2);
    loaded.run(1);
    assert_eq!(Vec::from_iter(loaded.0.entities().map(|entity| &**entity.name())), ["A"]);
}

const RAT: (&str, &str) = ("rat.prefab.ron", "(parts: (team: 3))");
const BAT: (&str, &str) = ("bat.prefab.ron", "(parts: (team: 4))");

#[test]
fn a_spawn_keeps_its_promised_id_across_a_save_and_the_next_gets_another() {
    let mut game = Sandbox::new("", &[RAT, BAT]).0;
    let rat = game.spawn("rat", Vec3::X).unwrap();
    game.send(Input::SetVisibility(rat, 0.5)).unwrap();

    let mut loaded = Sandbox::new("", &[RAT, BAT]).0;
    loaded.restore(&game.snapshot()).unwrap();
    let bat = loaded.spawn("bat", Vec3::Z).unwrap();
    assert_eq!(bat, game.spawn("bat", Vec3::Z).unwrap());
    run(&mut game, 1);
    run(&mut loaded, 1);
    assert_eq!([rat, bat].map(|id| loaded.entity(id).unwrap().team()), [3, 4]);
    assert_eq!(loaded.hash(), game.hash());
}

#[test]
fn a_waiting_spawn_of_a_prefab_that_a_patch_removed_does_not_shift_the_ids_after_it() {
    let mut game = Sandbox::new("", &[RAT, BAT]).0;
    let ids = ["rat", "bat"].map(|prefab| game.spawn(prefab, Vec3::X).unwrap());
    let mut patched = Sandbox::new("", &[BAT]).0;
    patched.restore(&game.snapshot()).unwrap();
    patched.step();
    assert_eq!(ids.map(|id| patched.entity(id).map(|entity| entity.team())), [None, Some(4)]);
}

#[test]
fn a_waiting_input_that_is_damaged_is_refused_and_changes_nothing() {
    let mut game = Sandbox::of("Wait(seconds: 99)", "", "");
    game.send(Input::SetVisibility(game.id("A"), 0.5));
    let damaged = edit_saved_game(&game.0.snapshot(), |tree| {
        for_each_field(tree, "SetVisibility", &mut |fields| *fields = vec![fields[0].clone(), f32::NAN.into()].into());
    });
    game.run(3);
    let before = game.0.snapshot();
    assert_eq!(game.0.restore(&damaged), Err(SnapshotError::Damaged));
    assert_eq!(game.0.snapshot(), before);
}

#[test]
fn a_save_takes_the_obstacles_that_a_patch_changed_and_keeps_those_that_the_game_changed() {
    let obstacle =
        |name: &str, x: i32| format!(r#"(name: "{name}", volume: (shape: Box(2, 2, 2), position: ({x}, 0, 0)))"#);
    let level = |list: [String; 2]| Sandbox::new(&format!("obstacles: [{}]", list.join(", ")), &[]);
    let mut game = level([obstacle("Door", -9), obstacle("Crate", 0)]);
    game.send(Input::EnableObstacle("Door".into(), false)).run(1);

    let mut patched = level([obstacle("Door", -9), obstacle("Gate", 9)]).0;
    patched.restore(&game.0.snapshot()).unwrap();
    assert_eq!(
        Vec::from_iter(patched.obstacles().map(|(name, _, blocks)| (name, blocks))),
        [("Door", false), ("Gate", true)]
    );
    let is_open = |x| patched.stage().mesh(None).unwrap().is_on_mesh(Vec3::X * x, 0.3).unwrap();
    assert_eq!([-9.0, 0.0, 9.0].map(is_open), [true, true, false]);
}

#[test]
fn a_request_of_a_node_that_a_patch_removed_is_canceled_on_loading() {
    let mut game = Sandbox::of(r#"PlayAnimation(name: "wave")"#, "", "");
    game.send(Input::ExpectAnswers(true)).run(2);
    let mut patched = Sandbox::of("Wait(seconds: 99)", "", "").0;
    patched.restore(&game.0.snapshot()).unwrap();
    patched.step();
    assert!(patched.events().iter().any(|event| matches!(event.kind, EventKind::RequestCancelled(_))));
}

#[test]
fn an_agent_whose_logic_a_patch_removed_warns_on_loading() {
    let files =
        [("cat.prefab.ron", r#"(parts: (brain: (logic: "cat.tree.ron")))"#), ("cat.tree.ron", "(root: Wait())")];
    let mut game = Sandbox::new("", &files).0;
    game.spawn("cat", Vec3::X).unwrap();
    game.step();
    let mut patched = Sandbox::new("", &[]);
    patched.0.restore(&game.snapshot()).unwrap();
    assert!(patched.run(1).iter().any(|line| line.contains("`cat.tree.ron`, which is now missing")));
}

/// To a release that has added a field, today's save is one that lacks a field.
#[test]
fn a_field_that_a_save_lacks_gets_its_default() {
    let mut world = start(&open(&GUARD), 1);
    run(&mut world, 100);
    let sight = world.find("Guard").unwrap().sight().unwrap().clone();
    assert_ne!(sight.range, Sight::default().range);
    let older = edit_saved_game(&world.snapshot(), |tree| {
        edit_structs(tree, "sight", |fields| fields.retain(|(name, _)| name.as_str() != Some("range")));
        edit_structs(tree, "entity", |fields| fields.retain(|(name, _)| name.as_str() != Some("wander_heading")));
    });
    world.restore(&older).unwrap();
    assert_eq!(*world.find("Guard").unwrap().sight().unwrap(), Sight { range: Sight::default().range, ..sight });
}

#[test]
fn the_order_of_saved_fields_and_fields_that_are_gone_make_no_difference() {
    let mut world = start(&open(&ARENA), 1);
    run(&mut world, 600);
    let other_layout = edit_saved_game(&world.snapshot(), |tree| {
        for name in ["world", "entity", "senses", "nav", "tactics"] {
            edit_structs(tree, name, |fields| {
                fields.reverse();
                fields.push(("a field that was removed".into(), vec![Value::from(1), "two".into()].into()));
            });
        }
    });
    let mut loaded = start(&open(&ARENA), 2);
    loaded.restore(&other_layout).unwrap();
    run(&mut world, 200);
    run(&mut loaded, 200);
    assert_eq!(loaded.hash(), world.hash());
}

#[test]
fn under_later_rules_an_agent_keeps_its_order_and_plans_again() {
    let new = || {
        Sandbox::with("(shape: Box(1, 4, 16))", r#"entities: [(name: "A", position: (-8, 0, 0), movement: ())]"#, &[])
    };
    let (mut game, goal) = (new(), Vec3::new(8.0, 0.0, 1.0));
    game.send(Input::Order(game.id("A"), NavOrder::GoTo(goal))).run(60);
    let mut loaded = new();
    loaded.0.restore(&edit_saved_game(&game.0.snapshot(), with_earlier_rules)).unwrap();

    let (before, after) = (game.entity("A").nav().unwrap(), loaded.entity("A").nav().unwrap());
    assert_eq!(
        (after.status(), after.destination(), after.velocity()),
        (NavStatus::Moving, Some(goal), before.velocity())
    );
    assert_eq!((before.has_path(), after.has_path()), (true, false));
    for _ in 0..600 {
        game.0.step();
        loaded.0.step();
        assert!(game.entity("A").pose().position.distance(loaded.entity("A").pose().position) < 0.2);
    }
    assert_eq!(loaded.entity("A").nav().unwrap().status(), NavStatus::Arrived);
}

#[test]
fn under_later_rules_every_sample_has_its_poses_and_keys_and_no_order_fails() {
    for sample in small() {
        let project = open(sample);
        let mut world = start(&project, 3);
        for _ in 0..12 {
            run(&mut world, 97);
            let mut loaded = start(&project, 0);
            loaded.restore(&edit_saved_game(&world.snapshot(), with_earlier_rules)).unwrap();
            for (before, after) in world.entities().zip(loaded.entities()) {
                assert_eq!((after.id(), after.pose(), after.report()), (before.id(), before.pose(), before.report()));
                assert_eq!(after.keys().count(), before.keys().count());
                assert!(before.keys().all(|(name, value)| after.key(name) == Some(value)));
            }
            let failed_orders = |world: &mut World| {
                run(world, 4);
                world.agents().filter(|agent| agent.nav().is_some_and(|nav| nav.status() == NavStatus::Failed)).count()
            };
            assert_eq!(failed_orders(&mut loaded), failed_orders(&mut world), "{}", sample.name);
        }
    }
}

#[test]
fn a_recording_under_later_rules_has_its_timeline_and_is_exact_at_its_snapshots() {
    let mut world = start(&open(&ARENA), 4);
    let mut recording = Recording::new(&world);
    let poses_of = |world: &World| Vec::from_iter(world.entities().map(|entity| entity.pose()));
    let mut poses = vec![poses_of(&world)];
    for _ in 0..900 {
        recording.step(&mut world);
        poses.push(poses_of(&world));
    }
    assert!(!recording.has_other_rules() && recording.is_exact_at(333));
    let older = edit_recording(&recording.to_bytes().unwrap(), |chunk| {
        with_earlier_rules(chunk);
        for_each_field(chunk, "snapshot", &mut |saved| {
            *saved = edit_saved_game(saved.as_slice().unwrap(), with_earlier_rules).into()
        });
    });

    let (opened, _) = Recording::from_bytes(&older, &Arc::new(Registry::standard())).unwrap();
    assert!(opened.has_other_rules());
    assert_eq!((opened.ticks(), opened.stored_hash().unwrap()), (0..=900, world.hash()));
    assert!(opened.lines_before(900).eq(recording.lines_before(900)));
    let exact = Vec::from_iter(opened.ticks().filter(|&tick| opened.is_exact_at(tick)));
    assert!((4..20).contains(&exact.len()) && exact.last() == Some(&900), "{exact:?}");
    let mut debugger = Debugger::open(opened.clone()).unwrap();
    for tick in exact {
        assert_eq!(poses_of(&opened.world_at(tick).unwrap()), poses[tick as usize], "at {tick}");
        while debugger.world().clock().tick < tick {
            debugger.step();
        }
        assert_eq!(poses_of(debugger.world()), poses[tick as usize], "played to {tick}");
    }

    // Saving it again must not make it look as if these rules had made it.
    let (again, _) = Recording::from_bytes(&opened.to_bytes().unwrap(), &Arc::new(Registry::standard())).unwrap();
    assert!(again.has_other_rules());
    assert_eq!(again.stored_hash().unwrap(), world.hash());
}

#[test]
fn the_hash_does_not_depend_on_the_wording_of_a_warning() {
    let mut world = start(&open(&GUARD), 1);
    let snapshot = world.snapshot();
    let mut hash_with = |events: &[&str]| {
        let warning = |text: &&str| Value::Map(vec![("Warning".into(), (*text).into())]);
        let edited = edit_saved_game(&snapshot, |tree| {
            for_each_field(tree, "unsent_events", &mut |list| *list = events.iter().map(warning).collect());
        });
        world.restore(&edited).unwrap();
        world.hash()
    };
    assert_eq!(hash_with(&["It has no route."]), hash_with(&["The agent has no patrol route."]));
    assert_ne!(hash_with(&["It has no route."]), hash_with(&[]));
}

/// Counts its ticks into a key.
struct Count(Key);

impl Task<Sim> for Count {
    type State = i64;

    fn tick(&self, count: &mut i64, cx: &mut Context<Sim>) -> Status {
        *count += 1;
        cx.blackboard.set(self.0, *count);
        Status::Running
    }
}

#[test]
fn a_games_node_starts_again_when_the_version_of_its_state_has_changed() {
    let world_with = |version| {
        let mut registry = Registry::standard();
        let key = registry.key("count");
        registry.add_task(Declaration::new("Count", "").state_version(version), move |_| Count(key));
        let level = r#"(entities: [(name: "A", brain: (logic: "a.tree.ron", think_interval: 0))])"#;
        let tree = r#"(root: Sequence(children: [Log(text: "before"), r#game.Count()]))"#;
        let files = Storage::memory(
            [("prowl.ron", "()"), ("a.level.ron", level), ("a.tree.ron", tree)]
                .map(|(name, text)| (name, text.as_bytes())),
        );
        Sandbox(World::new(&Project::from_storage(files, registry).unwrap(), "a", Seed(0)).unwrap())
    };
    let mut game = world_with(1);
    assert_eq!(game.log(10), ["before"]);
    for (version, count) in [(1, 11.0), (2, 1.0)] {
        let mut patched = world_with(version);
        patched.0.restore(&game.0.snapshot()).unwrap();
        assert!(patched.log(1).is_empty(), "the nodes before it do not run again");
        assert_eq!(patched.number("count"), count);
    }
}

/// `PROWL_UPDATE_DOCS=1` rewrites the dump. Its diff shows whether old files still open.
#[test]
fn the_dump_of_the_saved_schema_is_up_to_date() {
    let mut schema = Schema::new();
    add_to_schema::<SavedGameFile>(&mut schema);
    add_to_schema::<PathState>(&mut schema);
    add_to_schema::<Chunk>(&mut schema);
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/saved-schema.ron");
    if std::env::var_os("PROWL_UPDATE_DOCS").is_some() {
        std::fs::write(&file, schema_text(&schema)).unwrap();
    }
    let dump = std::fs::read_to_string(&file).unwrap();
    assert!(
        dump.lines().eq(schema_text(&schema).lines()),
        "Run this test with PROWL_UPDATE_DOCS=1, and read the diff."
    );
}
