//! The hunters, the arena and the village do what they are there to show.

use std::collections::BTreeSet;
use std::sync::Arc;

use prowl_core::sim::TraceEvent;
use prowl_runtime::logic::{Registry, Value};
use prowl_runtime::math::{Pose, Random};
use prowl_runtime::perception::Noise;
use prowl_runtime::places::{Claim, ClaimKind};
use prowl_runtime::project::{Entity, Storage};
use prowl_runtime::spawn::SpawnerOrder;
use prowl_runtime::tactics::TrackerState;
use prowl_runtime::world::{EntityRef, TileTiming};
use prowl_runtime::{Input, Project, Seed, Vec3, World};
use prowl_samples::{ALL, ARENA, CROWD, DOORWAYS, FRONTIER, HUNTERS, Sample, VILLAGE};

use crate::watchdog::{Watchdog, references};

/// A sample, with some text replaced in one of its files.
pub fn edited(sample: &Sample, (file, old, new): (&str, &str, &str)) -> Project {
    let files = sample.files().into_iter().map(|(path, bytes)| {
        if path != file {
            return (path, bytes.to_vec());
        }
        let text = String::from_utf8_lossy(bytes);
        assert!(text.contains(old), "{file} has no `{old}`");
        (path, text.replace(old, new).into_bytes())
    });
    Project::open(Storage::memory(files), Arc::new(Registry::standard())).unwrap()
}

/// Those that can be run for minutes.
pub fn small() -> impl Iterator<Item = &'static Sample> {
    ALL.iter().copied().filter(|sample| ![CROWD.name, FRONTIER.name].contains(&sample.name))
}

pub fn open(sample: &Sample) -> Project {
    edited(sample, ("", "", ""))
}

pub fn start(project: &Project, seed: u64) -> World {
    let mut world = World::new(project, project.find_level(None).unwrap().as_str(), Seed(seed)).unwrap();
    world.set_tile_timing(TileTiming::Fixed);
    world
}

fn named<'a>(world: &'a World, prefix: &'a str) -> impl Iterator<Item = EntityRef<'a>> {
    world.agents().filter(move |agent| agent.name().starts_with(prefix))
}

fn feet(entity: EntityRef) -> Vec3 {
    entity.feet().position
}

fn point(entity: EntityRef, key: &str) -> Vec3 {
    let Some(&Value::Vec3(point)) = entity.key(key) else { panic!("{} has no `{key}`", entity.name()) };
    point
}

/// The widest angle around a center, in degrees, that has none of the points in it.
fn widest_gap(center: Vec3, points: impl Iterator<Item = Vec3>) -> f32 {
    let mut bearings: Vec<f32> = points.map(|at| prowl_runtime::math::yaw_of(at - center, 0.0).to_degrees()).collect();
    bearings.sort_by(f32::total_cmp);
    bearings.extend(bearings.first().map(|first| first + 360.0));
    bearings.windows(2).map(|pair| pair[1] - pair[0]).reduce(f32::max).unwrap_or(360.0)
}

#[test]
fn the_hunters_encircle_search_the_last_known_position_and_go_home() {
    let (project, mut starts) = (open(&HUNTERS), BTreeSet::new());
    let files = |suffix| HUNTERS.files().iter().filter(|(path, _)| path.ends_with(suffix)).count();
    assert_eq!((files(".tree.ron"), files(".rhai")), (1, 0));
    for seed in 0..10 {
        let (mut world, mut searches, mut last_seen) = (start(&project, seed), 0, [Vec3::ZERO; 4]);
        starts.insert(feet(world.find("Hunter 1").unwrap()).to_string());
        for tick in 0..3600 {
            world.step();
            let (quarry, hunters) = (feet(world.find("Quarry").unwrap()), Vec::from_iter(named(&world, "Hunter")));
            for (&hunter, last_seen) in hunters.iter().zip(&mut last_seen) {
                let at = feet(hunter);
                let from_block = (at.with_y(0.0).abs() - Vec3::new(4.0, 0.0, 1.5)).max(Vec3::ZERO).length();
                assert!(from_block > 0.3, "{} is in the block at {at}", hunter.name());
                if hunter.key("target_age").and_then(Value::as_number).is_some_and(|age| age < 0.11) {
                    *last_seen = quarry;
                }
                if hunter
                    .tracker()
                    .is_some_and(|it| it.state() == TrackerState::Searching && it.search_progress() > 0.5)
                {
                    searches += 1;
                    assert!(point(hunter, "goal").distance(*last_seen) < 2.5 && at.distance(*last_seen) < 6.0);
                    assert!(at.distance(quarry) > 12.0 && hunter.claims().next().is_none());
                }
            }
            if tick == 13 * 60 {
                assert!(
                    hunters.iter().all(|&hunter| feet(hunter).distance(point(hunter, "slot")) < 0.3
                        && feet(hunter).distance(quarry) < 2.0)
                );
                assert!((widest_gap(quarry, hunters.iter().map(|&hunter| point(hunter, "slot"))) - 90.0).abs() < 1.0);
                assert!(hunters.iter().all(|hunter| hunter.key("tactic") == Some(&"Melee".into())));
            }
        }
        assert!(searches > 4 * 4 * 60, "seed {seed}: {searches}");
        assert!(named(&world, "Hunter").all(|hunter| feet(hunter).distance(point(hunter, "home")) < 0.2));
    }
    assert_eq!(starts.len(), 10, "the seed places them");
}

fn soak(project: &Project, mut world: World, seconds: u32) -> Result<(), String> {
    let mut watchdog = Watchdog::default();
    for _ in 0..seconds * 60 {
        world.step();
        watchdog.look(&world, project.assets())?;
    }
    Vec::from_iter(world.entities().map(EntityRef::id))
        .into_iter()
        .for_each(|id| world.send(Input::EnableBrain(id, false)).unwrap());
    world.step();
    world.claims().next().map_or(Ok(()), |claim| Err(format!("{claim:?} has leaked past the end")))
}

fn soak_on_twenty_seeds(sample: &Sample) {
    let project = open(sample);
    assert_eq!(project.findings().iter().chain(&project.check_stages()).count(), 0);
    let faults = (0..20).filter_map(|seed| Some((seed, soak(&project, start(&project, seed), 600).err()?)));
    assert_eq!(Vec::from_iter(faults), []);
}

#[test]
fn the_arena_runs_ten_minutes_on_twenty_seeds() {
    soak_on_twenty_seeds(&ARENA);
}

#[test]
fn the_village_runs_ten_minutes_on_twenty_seeds() {
    soak_on_twenty_seeds(&VILLAGE);
}

#[test]
fn nobody_in_the_doorways_is_stuck_in_three_minutes() {
    let project = open(&DOORWAYS);
    for seed in 0..3 {
        assert_eq!(soak(&project, start(&project, seed), 180), Ok(()), "seed {seed}");
    }
}

#[test]
fn a_planted_fault_trips_each_check() {
    let faults = [
        (
            &ARENA,
            (
                "scripts/enemy.rhai",
                "fn on_damaged(amount, attacker) {",
                "fn on_damaged(amount, attacker) { take_token();",
            ),
            "leaked",
        ),
        (&VILLAGE, ("needs.rhai", "this.next += 1.0;", r#"this.next += 1.0; pick_smart_object("bed");"#), "leaked"),
        (&ARENA, ("prefabs/enemy.prefab.ron", "speed: 3.4", "speed: 0.01"), "is stuck"),
        (&VILLAGE, ("person.archetype.ron", "speed: 2.0", "speed: 0.01"), "is stuck"),
        (
            &ARENA,
            (
                "enemy.machine.ron",
                "test: IsNotSet,\n                ),\n            ],\n            min_time: 1.0,",
                "test: IsSet)],",
            ),
            "is flapping",
        ),
        (
            &VILLAGE,
            ("watch/patrol.behavior.ron", "logic: \"watch/patrol.tree.ron\",\n    looping: true,", "task: Stop(),"),
            "is flapping",
        ),
        (&ARENA, ("pit.level.ron", "position: (-4.0, 0.0, 6.0)", "position: (-4.0, 0.0, 60.0)"), "is off the mesh"),
        (
            &VILLAGE,
            ("green.level.ron", "position: (-5.0, 0.0, -3.0)", "position: (-5.0, 9.0, -3.0)"),
            "is off the mesh",
        ),
    ];
    for (sample, fault, words) in faults {
        let project = edited(sample, fault);
        let outcome = soak(&project, start(&project, 0), 60);
        assert!(outcome.as_ref().is_err_and(|fault| fault.contains(words)), "{fault:?} gave {outcome:?}");
    }
}

#[test]
fn in_the_arena_grunts_surround_archers_hide_and_peek_chargers_charge_and_the_boss_keeps_its_target() {
    let mut world = start(&open(&ARENA), 0);
    let (mut seen, mut boss_target) = (BTreeSet::new(), None);
    for _ in 0..300 * 60 {
        world.step();
        let (player, now) = (world.find("Player").unwrap(), world.clock().seconds());
        let close = named(&world, "Grunt").map(feet).filter(|at| at.distance(feet(player)) < 2.6);
        seen.extend((widest_gap(feet(player), close) < 130.0).then_some("surround".to_owned()));
        for (archer, cover) in named(&world, "Archer").filter_map(|archer| Some((archer, archer.claims().next()?.1?))) {
            let (away, is_exposed) = (feet(archer).distance(cover), player.has_line_of_sight(archer));
            seen.extend((away < 0.2 && !is_exposed).then_some("hide".to_owned()));
            seen.extend(
                (away > 0.6 && is_exposed && archer.report().last_task.as_deref() == Some("Play Animation"))
                    .then_some("peek".to_owned()),
            );
        }
        seen.extend(
            named(&world, "Charger")
                .any(|it| it.nav().unwrap().velocity().length() > 9.0)
                .then_some("charge".to_owned()),
        );
        assert!(world.claims().filter(|(claim, _)| claim.kind() == ClaimKind::Token).count() <= 2);

        if let Some((boss, &Value::Entity(target))) =
            world.find("Boss").and_then(|boss| Some((boss, boss.key("target")?)))
        {
            let nearest = world.nearest_agent(boss.id(), Some(0)).unwrap().id();
            seen.extend((nearest != target).then_some("hold".to_owned()));
            match boss_target {
                Some((held, _)) if held == target => {}
                Some((_, since)) if now > 1.0 && now - since < 8.0 => panic!("the boss changed its mind at {now} s"),
                _ => boss_target = Some((target, now)),
            }
        }
        let shown = |event| {
            matches!(event, TraceEvent::State | TraceEvent::Tension | TraceEvent::LinkEntered | TraceEvent::Animation)
        };
        seen.extend(world.trace().filter(|line| shown(line.event)).map(|line| line.name));
        seen.extend(world.obstacles().any(|(.., is_shut)| is_shut).then_some("shut".to_owned()));
    }
    for wanted in ["surround", "hide", "peek", "charge", "hold", "Retreat", "roar", "Peak", "Relax", "Leap", "shut"] {
        assert!(seen.contains(wanted), "no {wanted} in {seen:?}");
    }
}

#[test]
fn in_the_village_needs_are_met_and_the_patrol_yields_to_investigating_and_combat() {
    let (mut world, mut behaviors, mut switches) = (start(&open(&VILLAGE), 0), BTreeSet::new(), BTreeSet::new());
    let mut last = String::new();
    for _ in 0..600 * 60 {
        world.step();
        for line in world.trace().filter(|line| line.event == TraceEvent::Behavior) {
            behaviors.insert(line.name.clone());
            if line.agent == "Gate watch" {
                switches.insert(format!("{} to {}", std::mem::replace(&mut last, line.name.clone()), line.name));
            }
        }
    }
    let all =
        ["Chase", "Drink", "Eat", "Investigate", "Patrol", "Search", "Shout", "Sleep", "Stroll", "Suspect", "Work"];
    assert_eq!(Vec::from_iter(behaviors), all);
    for wanted in
        ["Patrol to Investigate", "Patrol to Suspect", "Suspect to Chase", "Chase to Search", "Search to Patrol"]
    {
        assert!(switches.contains(wanted), "no {wanted} in {switches:?}");
    }

    let crate_on_route = prowl_runtime::nav::Volume {
        shape: prowl_runtime::nav::VolumeShape::Cylinder(3.0, 2.0),
        position: Vec3::new(-18.0, 0.0, 6.0),
        yaw: 0.0,
        ..Default::default()
    };
    let mut world = start(&open(&VILLAGE), 0);
    world.send(Input::SetObstacle("Cart".into(), Some(crate_on_route))).unwrap();
    world.send(Input::Despawn(world.find("Thief").unwrap().id())).unwrap();
    let mut states = (0..90 * 60)
        .flat_map(|_| (world.step(), Vec::from_iter(world.trace())).1)
        .filter(|line| line.agent == "Lane watch");
    assert!(
        states.any(|line| line.name == "shrug") && states.any(|line| line.event == TraceEvent::DestinationReached),
        "it takes its failure branch, and goes on"
    );
}

#[test]
fn spawning_and_removing_at_random_leaves_no_reference_dangling() {
    let (project, mut checked) = (open(&ARENA), 0);
    for seed in 0..12 {
        let (mut world, mut random) = (start(&project, seed), Random::new(seed, 99));
        for _ in 0..1500 {
            let all: Vec<_> = world.entities().map(EntityRef::id).collect();
            let [one, other] = [0; 2].map(|_| all.get(random.below(all.len())).copied());
            let at = Vec3::new(random.between(-12.0, 12.0), 0.0, random.between(-8.0, 12.0));
            let prefab = format!("prefabs/{}.prefab.ron", ["grunt", "archer", "charger", "boss"][random.below(4)]);
            let bait = Entity {
                name: "Bait".into(),
                position: at,
                tags: vec!["hero".into(), "player".into()],
                ..Entity::default()
            };
            let inputs = match (random.below(60), one) {
                (0 | 1, _) => vec![Input::Spawn(Entity::of_prefab(&prefab, at).into())],
                (2, _) => {
                    vec![Input::Spawn(Entity { cover: Some(prowl_runtime::places::CoverHeight::Low), ..bait }.into())]
                }
                (3, Some(one)) => vec![Input::Despawn(one)],
                // What names an entity arrives just before it leaves, or just after.
                (4 | 5, Some(one)) => {
                    let noise = Noise { position: at, reach: 30.0, instigator: Some(one), kind: None };
                    let mut inputs =
                        vec![Input::Despawn(one), Input::MakeNoise(noise), Input::SetViewer(Some(one.into()))];
                    inputs.extend(other.map(|victim| Input::Damage { victim, attacker: Some(one), amount: 9.0 }));
                    inputs.extend(other.map(|other| Input::SetKey(other, "foe".into(), Some(one.into()))));
                    inputs.rotate_left(random.below(2));
                    inputs
                }
                (6..9, Some(victim)) => vec![Input::Damage { victim, attacker: other, amount: 20.0 }],
                (9, Some(one)) => vec![
                    Input::OrderSpawner(one, SpawnerOrder::SpawnNow(2)),
                    Input::Place(one, Pose { position: at, yaw: 0.0 }),
                ],
                _ => Vec::new(),
            };
            inputs.into_iter().for_each(|input| world.send(input).unwrap());
            world.step();
            let held = references(&world);
            checked += held.len() + world.claims().filter(|(claim, _)| matches!(claim, Claim::Ring(_))).count();
            assert!(held.iter().all(|&id| world.entity(id).is_some()), "seed {seed}, tick {}", world.clock().tick);
        }
    }
    assert!(checked > 100_000, "only {checked} references were looked at");
}

#[test]
fn a_sample_with_enough_agents_to_share_out_has_one_hash_at_any_thread_count() {
    for (sample, prefab) in [
        (&HUNTERS, "hunter.prefab.ron"),
        (&ARENA, "prefabs/archer.prefab.ron"),
        (&VILLAGE, "villager/villager.prefab.ron"),
    ] {
        let hashes = [1, 2, 8].map(|threads| {
            let mut world = start(&open(sample), 3);
            for place in 0..300 {
                let at = Vec3::new((place % 20) as f32 - 10.0, 0.0, (place / 20) as f32 * 0.9 - 3.0);
                world.send(Input::Spawn(Entity::of_prefab(prefab, at).into())).unwrap();
            }
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| (0..400).for_each(|_| world.step()));
            world.hash()
        });
        assert_eq!(hashes, [hashes[0]; 3], "{}", sample.name);
    }
}
