//! Team, tags, movement, senses and think interval.

use std::sync::Arc;

use prowl_runtime::logic::{Context, Declaration, Registry, Status};
use prowl_runtime::math::Random;
use prowl_runtime::nav::{AreaRule, Filter, LinkKind};
use prowl_runtime::perception::{Hearing, Noise, Sight};
use prowl_runtime::project::Storage;
use prowl_runtime::sim::{Sim, WarningCode};
use prowl_runtime::world::EntityRef;
use prowl_runtime::{ErrorCode, EventKind, Input, NavOrder, Project, Seed, Vec3, World};

use super::{has_event, warnings_of_step};
use crate::probe::assets;
use crate::sandbox::{Sandbox, project};

/// Team, speed, stopping distance, the cost of mud, sight range, sight angle, hearing range and think interval.
type Numbers = [u32; 8];

fn level([team, speed, stop, mud, range, angle, hearing, think]: Numbers, color: u8) -> String {
    format!(
        r#"entities: [(name: "A", team: {team}, color: ({color}, 0, 0), brain: (think_interval: {think}),
        movement: (speed: {speed}, stopping_distance: {stop}, filter: (areas: {{"mud": Cost({mud})}})),
        sight: (range: {range}, angle: {angle}), hearing: (range: {hearing}))]"#
    )
}

fn numbers_of(entity: EntityRef) -> Numbers {
    let (nav, sight) = (&entity.nav().unwrap().settings, entity.sight().unwrap());
    let AreaRule::Cost(mud) = nav.filter.areas["mud"] else { panic!() };
    let (hearing, think) = (entity.hearing().unwrap().range, entity.think_interval().unwrap());
    [entity.team() as f32, nav.speed, nav.stopping_distance, mud, sight.range, sight.angle, hearing, think]
        .map(|it| it as u32)
}

fn input_for(world: &Sandbox, index: usize, value: u32) -> Input {
    let (id, number) = (world.id("A"), value as f32);
    let sight = |field: &str| {
        let values = Sight { range: number, angle: number, ..Sight::default() };
        Input::ChangeSight(id, values.into(), vec![field.to_owned()])
    };
    match index {
        0 => Input::SetTeam(id, value),
        1 => Input::SetSpeed(id, number),
        2 => Input::SetStoppingDistance(id, number),
        3 => {
            Input::SetFilter(id, Filter { areas: [("mud".into(), AreaRule::Cost(number))].into(), ..Filter::default() })
        }
        4 => sight("range"),
        5 => sight("angle"),
        6 => Input::SetHearing(id, Some(Hearing { range: number, ..Hearing::default() }.into())),
        _ => Input::SetThinkInterval(id, number),
    }
}

/// The world after an edit of its level: by a reload, and by restoring it into a new one.
fn after_edit(world: &Sandbox, level: &str) -> [Sandbox; 2] {
    let (mut reloaded, mut restored) = (Sandbox(world.0.clone()), Sandbox::new(level, &[]));
    restored.0.restore(&world.0.snapshot()).unwrap();
    reloaded.0.reload(&project(level, &[]));
    reloaded.run(1);
    restored.run(1);
    [reloaded, restored]
}

#[test]
fn a_change_lasts_until_that_very_setting_is_edited() {
    for seed in 0..8 {
        let mut random = Random::new(seed, 0);
        // The range includes some defaults, such as 12 for sight and 15 for hearing.
        let mut defined: Numbers = std::array::from_fn(|_| 11 + random.below(5) as u32);
        let mut expected = defined;
        let mut world = Sandbox::new(&level(defined, 0), &[]);
        for round in 1..4 {
            for index in 0..8 {
                if random.below(2) == 0 {
                    expected[index] = 11 + random.below(5) as u32;
                    let input = input_for(&world, index, expected[index]);
                    world.send(input).run(1);
                }
                assert_eq!(numbers_of(world.entity("A")), expected);
            }
            for (own, now) in defined.iter_mut().zip(&mut expected) {
                let edited = 11 + random.below(5) as u32;
                if random.below(3) == 0 && edited != *own {
                    *own = edited;
                    *now = edited;
                }
            }
            let [reloaded, restored] = after_edit(&world, &level(defined, round));
            assert_eq!([&reloaded, &restored].map(|it| numbers_of(it.entity("A"))), [expected; 2], "seed {seed}");
            world = if round % 2 == 0 { reloaded } else { restored };
        }
    }
}

#[test]
fn tags_are_added_and_removed_one_by_one_also_by_an_edit() {
    let level = |tags: &str| format!(r#"entities: [(name: "A", tags: [{tags}])]"#);
    let mut world = Sandbox::new(&level(r#""a", "b", "c""#), &[]);
    let id = world.id("A");
    world.send(Input::AddTag(id, "key".into())).send(Input::AddTag(id, "key".into()));
    world.send(Input::RemoveTag(id, "a".into())).run(1);
    for world in after_edit(&world, &level(r#""a", "b", "new""#)) {
        assert_eq!(Vec::from_iter(world.entity("A").tags()), ["b", "key", "new"]);
    }
}

#[test]
fn what_a_node_changes_in_its_nav_agent_outlasts_an_unrelated_edit() {
    let mut registry = Registry::<Sim>::standard();
    registry.add_simple_task(Declaration::new("Tune", "Tunes."), |_| {
        |cx: &mut Context<Sim>| {
            let settings = &mut cx.agent.nav().unwrap().settings;
            settings.filter.areas.insert("water".into(), AreaRule::Forbidden);
            settings.acceleration = 3.0;
            Status::Succeeded
        }
    });
    let registry = Arc::new(registry);
    let project = |mud: u32| {
        let level = format!(
            r#"(filter: (areas: {{"mud": Cost({mud})}}), entities: [(name: "A", movement: (), brain: (logic: "a.tree.ron"))])"#
        );
        let tree = r#"(root: Sequence(id: "1", children: [r#game.Tune(id: "2"), Wait(id: "3", seconds: 99)]))"#;
        Project::from_assets(
            assets(&[("a.level.ron", &level), ("a.tree.ron", tree)]),
            Storage::folder("nowhere"),
            registry.clone(),
        )
    };
    let mut world = World::new(&project(2), "a", Seed(1)).unwrap();
    world.step();
    world.reload(&project(5));
    world.step();
    let settings = &world.find("A").unwrap().nav().unwrap().settings;
    assert_eq!(settings.acceleration, 3.0);
    assert_eq!(
        settings.filter.areas,
        [("mud".into(), AreaRule::Cost(5.0)), ("water".into(), AreaRule::Forbidden)].into()
    );
}

#[test]
fn searches_by_team_follow_at_once() {
    let mut random = Random::new(3, 0);
    // Enough agents that each team has a grid.
    let place =
        |_| format!("(movement: (), position: ({}, 0, {}))", random.between(-18.0, 18.0), random.between(-18.0, 18.0));
    let entities =
        Vec::from_iter((0..90).map(place).zip(0..).map(|(it, index)| format!("(name: \"{index}\", {}", &it[1..])));
    let mut world = Sandbox::new(&format!("entities: [{}]", entities.join(", ")), &[]);
    for _ in 0..10 {
        for _ in 0..25 {
            let id = world.id(&random.below(90).to_string());
            world.send(Input::SetTeam(id, random.below(2) as u32));
        }
        world.run(1);
        let (point, range) = (random.in_disc(20.0), random.between(1.0, 8.0));
        for team in 0..2 {
            let members = || world.0.agents().filter(move |agent| agent.team() == team);
            let distance = |agent: &EntityRef| agent.feet().position.distance(point);
            let nearest =
                members().filter(|it| distance(it) <= range).min_by(|a, b| distance(a).total_cmp(&distance(b)));
            assert_eq!(world.0.count_team(team), members().count());
            assert_eq!(
                world.0.nearest_agent_to(point, range, Some(team)).map(EntityRef::id),
                nearest.map(EntityRef::id)
            );
        }
    }
}

#[test]
fn an_entity_is_seen_while_it_has_the_tag() {
    let mut world = Sandbox::of("Wait()", "sight: (target_tags: [\"thief\"], interval: 0), yaw: -90", "");
    let other = world.id("B");
    world.run(5);
    assert_eq!(world.key("target_visible"), Some(false.into()));
    world.send(Input::AddTag(other, "thief".into())).run(1);
    assert_eq!(world.key("target_visible"), Some(true.into()));
    world.send(Input::SetTags(other, Vec::new())).run(1);
    assert_eq!(world.key("target_visible"), Some(false.into()));
}

#[test]
fn a_silenced_guard_senses_nothing_until_its_senses_are_back_with_their_settings() {
    let tree = r#"(root: Sequence(children: [Wait(seconds: 0.5), SetSenses(sight: Off, hearing: Off), SetTag(tag: "body"),
        SetTeam(team: 4), SetSpeed(speed: 0), Wait(seconds: 1), SetSenses(sight: On, hearing: On, hearing_range: 30), Wait(seconds: 99)]))"#;
    let level = r#"entities: [(name: "A", squad: "s", brain: (logic: "a.tree.ron", think_interval: 0), movement: (), sight: (range: 21), hearing: ()),
        (name: "Mate", squad: "s", position: (1, 0, 0), sight: ()), (name: "B", position: (0, 0, -5), tags: ["player"])]"#;
    let mut world = Sandbox::new(level, &[("a.tree.ron", tree), ("prowl.ron", r#"(squads: [(name: "s")])"#)]);
    world.run(30);
    assert_eq!(world.key("has_target"), Some(true.into()));
    world.run(1);
    assert!(has_event(&world.0, |event| matches!(event, EventKind::TargetLost(_))));
    let guard = world.entity("A");
    assert_eq!((guard.has_tag("body"), guard.team(), guard.nav().unwrap().settings.speed), (true, 4, 0.0));

    let saved = world.0.snapshot();
    world.0.restore(&saved).unwrap();
    for _ in 0..50 {
        assert_eq!((world.key("has_target"), world.key("heard_noise")), (Some(false.into()), Some(false.into())));
        let noise = Noise { position: Vec3::X, reach: 9.0, instigator: Some(world.id("B")), kind: None };
        world.send(Input::MakeNoise(noise)).run(1);
    }
    world.run(30);
    assert_eq!(world.key("target_visible"), Some(true.into()));
    assert_eq!((world.entity("A").sight().unwrap().range, world.entity("A").hearing().unwrap().range), (21.0, 30.0));
}

#[test]
fn an_edit_reaches_a_sense_that_is_off_and_leaves_it_off() {
    let level = |range: u32| format!(r#"entities: [(name: "A", sight: (range: {range}))]"#);
    let mut world = Sandbox::new(&level(5), &[]);
    let id = world.id("A");
    world.send(Input::EnableSight(id, false)).run(1);
    for mut world in after_edit(&world, &level(7)) {
        assert_eq!(world.entity("A").sight(), None);
        world.send(Input::EnableSight(id, true)).run(1);
        assert_eq!(world.entity("A").sight().unwrap().range, 7.0);
    }
}

#[test]
fn the_think_interval_sets_how_often_a_brain_thinks() {
    let mut world = Sandbox::of(r#"Log(text: "x")"#, "", "");
    assert_eq!(world.log(60).len(), 60);
    let id = world.id("A");
    assert_eq!(world.send(Input::SetThinkInterval(id, 0.25)).log(60).len(), 4);
}

#[test]
fn a_new_filter_turns_an_agent_that_is_on_its_way() {
    let level = r#"areas: [(area: "mud", volume: (shape: Box(6, 2, 12), position: (0, -1, 0)))],
        entities: [(name: "A", position: (-12, 0, 0), movement: ())]"#;
    let mut world = Sandbox::new(level, &[]);
    let id = world.id("A");
    world.send(Input::Order(id, NavOrder::GoTo(Vec3::X * 12.0))).run(30);
    let filter = Filter { areas: [("mud".into(), AreaRule::Cost(50.0))].into(), ..Filter::default() };
    world.send(Input::SetFilter(id, filter)).run(2);
    assert!(world.entity("A").nav().unwrap().remaining_corners().any(|corner| corner.z.abs() > 5.0));
}

#[test]
fn a_script_changes_each_setting_of_another_entity() {
    let script = r#"fn on_start() {
        let b = find("B");
        set_team(3, b); set_tags(["x", "y"], b); add_tag("z", b); remove_tag("x", b);
        set_speed(2, b); set_stopping_distance(0.5, b); set_think_interval(2, b);
        set_filter(#{ mud: 3, water: "Forbidden" }, ["jump"], b);
        set_sight(#{ range: 20, target_tags: ["z"] }, b); set_sight(#{ angle: 45.5 }, b); set_hearing(#{ linger: 1 }, b); set_hearing(7, b);
    }
    fn on_update() { set("has_z", has_tag("z", find("B"))); }"#;
    let level = r#"entities: [(name: "A", script: (file: "a.rhai")), (name: "B", brain: (), movement: (), sight: (memory: 9))]"#;
    let mut world = Sandbox::new(level, &[("a.rhai", script)]);
    world.log(2);
    let other = world.entity("B");
    let nav = &other.nav().unwrap().settings;
    assert_eq!((other.team(), Vec::from_iter(other.tags()), other.think_interval()), (3, vec!["y", "z"], Some(2.0)));
    assert_eq!((nav.speed, nav.stopping_distance, &nav.filter.forbidden_links[..]), (2.0, 0.5, &[LinkKind::Jump][..]));
    assert_eq!(nav.filter.areas, [("mud".into(), AreaRule::Cost(3.0)), ("water".into(), AreaRule::Forbidden)].into());
    let sight = Sight { range: 20.0, angle: 45.5, memory: 9.0, target_tags: vec!["z".into()], ..Sight::default() };
    assert_eq!(other.sight(), Some(&sight));
    assert_eq!(other.hearing(), Some(&Hearing { range: 7.0, linger: 1.0, ..Hearing::default() }));
    assert_eq!(world.key("has_z"), Some(true.into()));
}

#[test]
fn a_bad_setting_is_refused() {
    let mut world = Sandbox::of("Wait()", "", "");
    let (id, other) = (world.id("A"), world.id("B"));
    let sight = |angle| Box::new(Sight { angle, ..Sight::default() });
    for (input, code) in [
        (Input::SetSpeed(id, f32::NAN), ErrorCode::NotFinite),
        (Input::SetStoppingDistance(id, -1.0), ErrorCode::Negative),
        (Input::SetThinkInterval(id, 1e30), ErrorCode::InvalidSetting),
        (Input::AddTag(id, String::new()), ErrorCode::InvalidSetting),
        (Input::SetSight(id, Some(sight(f32::NAN))), ErrorCode::InvalidSetting),
    ] {
        assert_eq!(world.0.send(input).unwrap_err().code(), code);
    }
    world.send(Input::ChangeSight(id, sight(9.0), vec!["angel".into()])).send(Input::SetSpeed(other, 1.0));
    assert_eq!(warnings_of_step(&mut world.0), [WarningCode::InvalidInput, WarningCode::NoMovement]);
    assert_eq!(world.entity("A").sight(), None);

    for (call, words) in [
        ("set_sight(#{ rnage: 3 })", "`range`"),
        ("set_sight(#{ range: \"far\" })", "wrong type"),
        ("set_sight(#{ angle: 400 })", "360"),
        ("set_team(-1)", "whole number"),
    ] {
        let lines = Sandbox::of("Wait()", "", &format!("fn on_start() {{ {call} }}")).run(1);
        assert!(lines.iter().any(|line| line.contains(words)), "{lines:?}");
    }
}

#[test]
fn the_checker_knows_which_keys_a_script_can_give() {
    let level = r#"doors: [(name: "Vault", position: (0, 0, 0), locked: true, key_tags: ["key"], key_teams: [3])]"#;
    for (calls, warnings) in [
        (r#"add_tag("other", find("key")); set_team(2);"#, 2),
        (r#"add_tag("key"); set_team(3, me());"#, 0),
        (r#"set_tags(["a", "key"]); set_team(team() + 1);"#, 0),
        (r#"add_tag(name());"#, 1),
    ] {
        let project = project(level, &[("a.rhai", &format!("fn on_start() {{ {calls} }}"))]);
        assert_eq!(project.findings().len(), warnings, "{calls}: {:?}", project.findings());
    }
}
