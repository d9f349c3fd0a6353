//! A game's own kinds of node: registered, exported, and stood in for.

use std::fs;

use prowl_core::project::Asset;
use prowl_runtime::logic::{
    AssetPath, Branches, Composite, Context, Declaration, Host, InputContext, Param, Registry, StandIn, Status, Value,
    ValueType,
};

use crate::probe::{Bench, Rig};
use crate::sandbox::{Sandbox, project};

/// Ticks its last child only, and ends after two ticks whatever that says.
struct Impatient;

impl<H: Host> Composite<H> for Impatient {
    type State = u8;

    fn tick(&self, ticks: &mut u8, children: &mut dyn Branches<H>, cx: &mut Context<H>) -> Status {
        children.tick(children.count() - 1, cx);
        *ticks += 1;
        if *ticks < 2 { Status::Running } else { Status::Succeeded }
    }
}

fn register(registry: &mut Registry<Bench>) {
    registry.add_composite(Declaration::new("Impatient", ""), |_| Impatient);
    registry.add_condition(Declaration::new("Late", "").param(Param::count("from", 2, "")), |args| {
        let from = args.bound::<i64>("from");
        move |cx: &mut Context<Bench>| cx.clock.tick as i64 >= from.get(cx.blackboard)
    });
    // A built-in kind has this name too.
    let wait = Declaration::new("Wait", "Measures.")
        .param(Param::choice("side", &[("Left", "left"), ("Right", "right")], ""))
        .param(Param::output("to", &[ValueType::Int], ""));
    registry.add_simple_task(wait, |args| {
        let (side, to) = (args.choice("side") as i64, args.key("to"));
        move |cx: &mut Context<Bench>| cx.blackboard.set(to, side).into()
    });
    registry.add_input(Declaration::new("Hunger", "").measured_in("", 0.0, 10.0), |_| |_: &InputContext<Bench>| 5.0);
}

#[test]
fn a_games_kinds_run_like_built_in_ones_in_a_namespace_of_their_own() {
    let tree = r#"(root: Selector(children: [
        r#game.Late(from: 3, aborts: LowerPriority, children: [Sequence(children: [r#game.Wait(side: Right, to: Key("side")), Wait()])]),
        Repeat(children: [r#game.Impatient(children: [Probe(name: "a"), Probe(name: "b")])])]))"#;
    let mut rig = Rig::with_kinds(&[("a.tree.ron", tree)], register);
    assert_eq!(rig.thinks(5), "+b b | b !b | +b b | !b | ");
    assert_eq!(rig.get("side"), Some(Value::Int(1)));
}

#[test]
fn an_export_keeps_the_designers_stand_ins_and_kinds() {
    let (folder, mut registry) = (tempfile::tempdir().unwrap(), Registry::without_world());
    register(&mut registry);
    let file = folder.path().join("game.kinds.ron");
    fs::write(&file, r#"(kinds: [(name: "Wait", stand_in: RunFor(2.0), params: [(name: "old")]), (name: "Planned")])"#)
        .unwrap();
    registry.export_to(&file).unwrap();
    let text = fs::read_to_string(&file).unwrap();
    let Ok(Asset::Kinds(list)) = Asset::parse(&AssetPath::new("game.kinds.ron"), &text) else { panic!("{text}") };
    assert_eq!(
        Vec::from_iter(list.kinds.iter().map(|kind| kind.name.as_str())),
        ["Wait", "Planned", "Impatient", "Late", "Hunger"]
    );
    assert!(
        list.kinds[0].stand_in == StandIn::RunFor(2.0)
            && list.kinds[0].params == registry.declaration("game.Wait").unwrap().params
    );

    let stale = r#"(root: Sequence(children: [r#game.Wait(old: true, to: Key("n")), r#game.Late(), r#game.Wait(old: true, to: Key("n"))]))"#;
    let project = project("", &[("game.kinds.ron", &text), ("a.tree.ron", stale)]);
    assert_eq!(
        Vec::from_iter(project.findings().iter().map(|finding| &finding.message)),
        ["Wait has no parameter `old`. Remove it."; 2]
    );

    fs::write(&file, "(kinds: [").unwrap();
    assert!(registry.export_to(&file).is_err() && fs::read_to_string(&file).unwrap() == "(kinds: [");
}

#[test]
fn with_no_game_each_kind_runs_its_stand_in() {
    let kinds = r#"(kinds: [(name: "Slow", stand_in: RunFor(0.5)), (name: "Never", role: Condition, stand_in: Fail), (name: "Each", role: Composite),
        (name: "Count", stand_in: Value(3), params: [(name: "to", kind: Key(types: [Int], writes: true))]),
        (name: "Need", role: Input, stand_in: Value(0.0)),
        (name: "Shout", stand_in: Script("shout"), params: [(name: "times", kind: Count, default: 1), (name: "what", kind: Text)])])"#;
    let tree = r#"(root: r#game.Each(children: [r#game.Slow(), Inverter(children: [r#game.Never()]), r#game.Count(to: Key("n")),
        UtilitySelector(children: [Log(text: "needed", considerations: [(input: r#game.Need())]), r#game.Shout(times: Key("n"), what: "ho")]), Wait(seconds: 99)]))"#;
    let files = [
        ("game.kinds.ron", kinds),
        ("a.tree.ron", tree),
        ("a.rhai", "fn shout(node) { print(`${node.what} ${node.times}`); }"),
    ];
    let mut run =
        Sandbox::new(r#"entities: [(name: "A", brain: (logic: "a.tree.ron"), script: (file: "a.rhai"))]"#, &files);
    assert_eq!((run.run(30), run.run(1)), (vec![], vec!["logs: ho 3".to_owned()]));
}
