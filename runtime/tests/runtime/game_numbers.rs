//! The numbers that a game's node reads from its parameters, and those that it gives the world.

use std::sync::Arc;

use prowl_debug::Debugger;
use prowl_runtime::debug::Recording;
use prowl_runtime::logic::{
    Args, Branches, Composite, Context, Declaration, InputContext, Key, Param, Registry, Status, Value,
};
use prowl_runtime::math::Pose;
use prowl_runtime::nav::{AreaRule, NavAgent, NavSettings, NavStatus};
use prowl_runtime::project::{ProjectError, Storage};
use prowl_runtime::sim::Sim;
use prowl_runtime::{EventKind, Project, Seed, Vec3, World};

const LEVEL: &str = r#"(geometry: [(name: "Floor", shape: Box(20, 1, 20), position: (0, -0.5, 0))], entities: [
    (name: "A", movement: (filter: (areas: {"mud": Cost(2.0)})), hearing: (),
        brain: (logic: "a.tree.ron", think_interval: 0, blackboard: {"health": 50.0, "whole": 7, "part": 2.6}))])"#;

fn load(root: &str, registry: Registry<Sim>) -> Result<Project, ProjectError> {
    let files = [("a.level.ron", LEVEL.to_owned()), ("a.tree.ron", format!("(root: {root})"))];
    Project::from_storage(Storage::memory(files.map(|(path, text)| (path, text.into_bytes()))), registry)
}

/// What a node makes of its parameter `n`: as a Float, as an Int, and as a Float before it runs.
fn readings(param: Param, arguments: &str) -> String {
    let mut registry = Registry::standard();
    registry.add_simple_task(Declaration::new("Read", "").param(param), |args| {
        let (float, int, fixed) = (args.bound::<f32>("n"), args.bound::<i64>("n"), args.fixed::<f32>("n"));
        move |cx: &mut Context<Sim>| {
            let text = format!("{} {} {fixed:?}", float.get(cx.blackboard), int.get(cx.blackboard));
            cx.blackboard.set(Key::STATE, text.as_str()).into()
        }
    });
    let mut world = World::new(&load(&format!("r#game.Read({arguments})"), registry).unwrap(), "a", Seed(1)).unwrap();
    world.step();
    let Some(Value::Text(text)) = world.find("A").unwrap().key("state") else { panic!("the node did not run") };
    text.to_string()
}

#[test]
fn any_number_parameter_can_be_read_as_a_float_or_as_the_nearest_int() {
    let (count, number) = (|| Param::count("n", 3, ""), || Param::number("n", 1.25, "", ""));
    assert_eq!(readings(count(), ""), "3 3 Some(3.0)");
    assert_eq!(readings(count(), r#"n: Key("whole")"#), "7 7 None");
    assert_eq!(readings(count(), r#"n: Key("unset")"#), "3 3 None");
    assert_eq!(readings(count().between(1.0, 9.0), "n: 4"), "4 4 Some(4.0)");
    assert_eq!(readings(number(), ""), "1.25 1 Some(1.25)");
    assert_eq!(readings(number(), r#"n: Key("part")"#), "2.6 3 None");
}

#[test]
fn reading_a_parameter_as_a_type_that_it_cannot_have_is_an_error() {
    let misreads: [fn(&Args); 5] = [
        |args| _ = args.bound::<f32>("on"),
        |args| _ = args.fixed::<bool>("n"),
        |args| _ = args.bound::<Arc<str>>("n"),
        |args| _ = args.choice("n"),
        |args| _ = args.template("n"),
    ];
    let roots = ["r#game.Task()", "UtilitySelector(children: [Wait(considerations: [(input: r#game.Input())])])"];
    for (misread, root) in misreads.into_iter().flat_map(|misread| roots.map(|root| (misread, root))) {
        let declare =
            |name| Declaration::new(name, "").param(Param::flag("on", true, "")).param(Param::count("n", 1, ""));
        let mut registry = Registry::standard();
        registry.add_simple_task(declare("Task"), move |args| {
            misread(args);
            |_: &mut Context<Sim>| Status::Succeeded
        });
        registry.add_input(declare("Input"), move |args| {
            misread(args);
            |_: &InputContext<Sim>| 1.0
        });
        let error = load(root, registry).err().unwrap().to_string();
        assert!(error.starts_with("a.tree.ron:1:") && error.contains("but does not declare it so"), "{error}");
    }
}

type Mistake = fn(&mut Context<Sim>, f32);

/// Makes its mistake, and then ticks its child.
struct Careless(Mistake, f32);

impl Composite<Sim> for Careless {
    type State = ();

    fn tick(&self, (): &mut (), children: &mut dyn Branches<Sim>, cx: &mut Context<Sim>) -> Status {
        self.0(cx, self.1);
        children.tick(0, cx)
    }
}

/// Records a walk during which a task, or a decorator, makes a mistake on every tick. Gives the warnings too.
fn walk(mistake: Mistake, number: f32, in_decorator: bool) -> (World, Vec<String>) {
    let mut registry = Registry::standard();
    registry.task("Start", |cx: &mut Context<Sim>| {
        *cx.agent.focus() = Some(Vec3::NEG_Z.into());
        nav(cx).go_to(Vec3::X * 8.0, 0.0);
        nav(cx).set_pace(0.5);
        Status::Succeeded
    });
    registry.task("Task", move |cx: &mut Context<Sim>| {
        mistake(cx, number);
        Status::Running
    });
    registry.task("Idle", |_: &mut Context<Sim>| Status::Running);
    registry.add_decorator(Declaration::new("Decorator", ""), move |_| Careless(mistake, number));
    let node = if in_decorator { "r#game.Decorator(children: [r#game.Idle()])" } else { "r#game.Task()" };
    let project = load(&format!("Sequence(children: [r#game.Start(), {node}])"), registry).unwrap();

    let mut world = World::new(&project, "a", Seed(1)).unwrap();
    let (mut recording, mut warnings) = (Recording::new(&world), Vec::new());
    for _ in 0..20 {
        recording.step(&mut world);
        for event in world.events() {
            match &event.kind {
                EventKind::Warning(text) => warnings.push(text.clone()),
                EventKind::Damaged { .. } => panic!("the damage was dealt"),
                _ => {}
            }
        }
    }
    world.clone().restore(&world.snapshot()).unwrap();
    let (replay, _) = Recording::from_bytes(&recording.to_bytes().unwrap(), &Arc::new(Registry::standard())).unwrap();
    let mut debugger = Debugger::open(replay).unwrap();
    debugger.seek(20).unwrap();
    assert_eq!(debugger.world().hash(), world.hash());
    (world, warnings)
}

fn nav<'a>(cx: &'a mut Context<Sim>) -> &'a mut NavAgent {
    cx.agent.nav().unwrap()
}

fn state_of(world: &World) -> (Pose, NavSettings, Option<Value>, Vec<Value>) {
    let agent = world.find("A").unwrap();
    let keys = agent.keys().map(|(_, value)| value.clone()).collect();
    (agent.pose(), agent.nav().unwrap().settings.clone(), agent.focus().cloned(), keys)
}

#[test]
fn nan_or_infinity_from_a_node_changes_nothing_and_warns_once_and_the_save_loads() {
    let mistakes: [(&str, Mistake); 20] = [
        ("the focus", |cx, bad| *cx.agent.focus() = Some(Vec3::splat(bad).into())),
        ("the focus", |cx, bad| *cx.agent.focus() = Some(bad.into())),
        ("damage", |cx, bad| cx.agent.deal_damage(cx.agent.id(), bad)),
        ("a noise's reach", |cx, bad| cx.agent.make_noise(bad, None)),
        ("a key", |cx, bad| _ = cx.blackboard.set(Key::HOME, Vec3::splat(bad))),
        ("`dt`", |cx, bad| cx.dt = bad),
        ("`speed`", |cx, bad| nav(cx).settings.speed = bad),
        ("`acceleration`", |cx, bad| nav(cx).settings.acceleration = bad),
        ("`turn_speed`", |cx, bad| nav(cx).settings.turn_speed = bad),
        ("`stopping_distance`", |cx, bad| nav(cx).settings.stopping_distance = bad),
        ("`radius`", |cx, bad| nav(cx).settings.radius = bad),
        ("`capsule_height`", |cx, bad| nav(cx).settings.capsule_height = Some(bad)),
        ("`feet_offset`", |cx, bad| nav(cx).settings.feet_offset = Some(bad)),
        ("`avoidance_weight`", |cx, bad| nav(cx).settings.avoidance_weight = bad),
        ("`repath_interval`", |cx, bad| nav(cx).settings.repath_interval = bad),
        ("an area's cost", |cx, bad| _ = nav(cx).settings.filter.areas.insert("mud".into(), AreaRule::Cost(bad))),
        ("an area's cost", |cx, bad| _ = nav(cx).settings.filter.areas.insert("new".into(), AreaRule::Cost(bad))),
        ("an order", |cx, bad| nav(cx).set_pace(bad)),
        ("an order", |cx, bad| nav(cx).move_goal(Vec3::splat(bad))),
        ("an order", |cx, bad| _ = nav(cx).warp(None, &mut Pose::default(), Vec3::splat(bad))),
    ];
    let (untouched, warnings) = walk(|_, _| {}, 0.0, false);
    assert!(warnings.is_empty() && state_of(&untouched).0.position.x > 0.1, "{warnings:?}");
    for (what, mistake) in mistakes {
        for (bad, in_decorator) in [(f32::NAN, false), (f32::NAN, true), (f32::INFINITY, false), (-f32::INFINITY, true)]
        {
            let (world, warnings) = walk(mistake, bad, in_decorator);
            let node = if in_decorator { "`game.Decorator`" } else { "`game.Task`" };
            assert!(
                matches!(&warnings[..], [only] if only.contains(what) && only.contains(node)),
                "{what}: {warnings:?}"
            );
            assert_eq!(state_of(&world), state_of(&untouched), "{what}");
        }
    }
}

#[test]
fn an_order_with_nan_or_infinity_in_it_fails_with_a_warning() {
    let orders: [Mistake; 4] = [
        |cx, bad| _ = nav(cx).go_to(Vec3::splat(bad), 0.0),
        |cx, bad| _ = nav(cx).follow(Vec3::X, bad),
        |cx, bad| _ = nav(cx).flee(Vec3::X, bad),
        |cx, bad| _ = nav(cx).wander(Vec3::X, bad, 1.0, 0),
    ];
    for (order, bad) in orders.into_iter().flat_map(|order| [(order, f32::NAN), (order, f32::INFINITY)]) {
        let (world, warnings) = walk(order, bad, false);
        assert_eq!((world.find("A").unwrap().nav().unwrap().status(), warnings.len()), (NavStatus::Failed, 1));
    }
}

#[test]
fn nan_that_a_node_has_already_moved_or_looked_with_does_not_stay() {
    let mistake: Mistake = |cx, bad| {
        let mut pose = cx.agent.pose();
        cx.agent.has_line_of_sight(Vec3::splat(bad));
        nav(cx).settings.feet_offset = Some(bad);
        nav(cx).drive(None, &mut pose, Vec3::X, 0.1);
    };
    let (world, warnings) = walk(mistake, f32::NAN, false);
    let nav = world.find("A").unwrap().nav().unwrap();
    assert!(warnings.len() == 1 && !format!("{nav:?}").contains("NaN"), "{warnings:?} {nav:?}");
}
