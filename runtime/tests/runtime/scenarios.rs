//! Scenarios judge a run as their rules say.

use prowl_core::logic::AssetKind;
use prowl_core::project::Asset;
use prowl_debug::Debugger;
use prowl_debug::scenario::{Coverage, ScenarioRunner};
use prowl_runtime::logic::AssetPath;
use prowl_runtime::{Input, NavOrder, Project, Seed, Vec3};
use prowl_samples::GUARD;

use crate::samples::{open, start};
use crate::sandbox::project;

#[test]
fn every_sample_passes_its_scenarios_and_they_cover_nine_tenths_of_its_logic() {
    let mut faults = Vec::new();
    for sample in crate::samples::small() {
        let (project, mut coverage) = (open(sample), Coverage::default());
        for file in project.assets().paths().filter(|path| path.kind() == Some(AssetKind::Scenario)) {
            let trial = ScenarioRunner::new(&project, file).unwrap();
            for outcome in trial.seeds().map(|seed| trial.run(Seed(seed))) {
                faults.extend(outcome.failure.map(|failure| format!("{file}: {}", failure.message)));
                coverage.merge(outcome.coverage);
            }
        }
        let share = coverage.share(project.assets()).unwrap();
        faults.extend(
            (share < 0.9).then(|| format!("{} {share}: {:?}", sample.name, coverage.uncovered(project.assets()))),
        );
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

/// A is in One for a second, and then in Two. B does the same a second later.
fn with(scenario: &str) -> Project {
    let machine = r#"(states: [(name: "One", tasks: [Wait(seconds: Key("stay"))]), (name: "Two", on_enter: {"done": true}), (name: "Three")],
        transitions: [(from: States(["One"]), to: "Two", body: Finished), (from: Any, to: "Three", event: "alarm")])"#;
    let agent = |name, x, stay| {
        format!(
            r#"(name: "{name}", position: ({x}, 0, 0), movement: (), brain: (logic: "a.machine.ron", blackboard: {{"stay": {stay}}}))"#
        )
    };
    let level = format!("entities: [{}, {}]", agent("A", 0, "1.0"), agent("B", 5, "2.0"));
    project(&level, &[("a.machine.ron", machine), ("a.scenario.ron", &format!("(seconds: 4, {scenario})"))])
}

fn failure_of(scenario: &str) -> Option<String> {
    let trial = ScenarioRunner::new(&with(scenario), &AssetPath::new("a.scenario.ron")).unwrap();
    let failure = trial.run(Seed(0)).failure;
    let recording = trial.record(Seed(0));
    assert_eq!((&recording.bookmark, *recording.ticks().end()), (&failure, failure.as_ref().map_or(240, |it| it.tick)));
    failure.map(|failure| failure.message)
}

#[test]
fn each_rule_passes_and_fails_and_a_failure_says_what_happened_instead_and_when() {
    let state = |who, name| format!(r#"State(who: "{who}", name: "{name}")"#);
    let judge =
        |rule: &str, facts: &[String]| failure_of(&format!("expect: [(rule: {rule}, that: [{}])]", facts.join(",")));
    assert_eq!(judge("Eventually, within: 1.5", &[state("A", "Two"), state("B", "One")]), None);
    assert_eq!(
        judge("Eventually, within: 1.5", &[state("B", "Two")]).unwrap(),
        "Expected that at some time in the first 1.5 s, B is in Two. Instead, at 1.5 s, B is in One."
    );
    assert_eq!(judge("Always, after: 2.5", &[state("*", "Two")]), None);
    assert!(judge("Always, after: 1.5", &[state("*", "Two")]).unwrap().ends_with("at 1.5 s, B is in One."));
    assert_eq!(judge("Never", &[state("A", "One"), state("B", "Two")]), None);
    assert!(judge("Never", &[state("*", "Two")]).unwrap().ends_with("at 1.1 s, A is in Two."));
    assert_eq!(judge("InOrder", &[state("A", "Two"), state("B", "Two")]), None);
    assert!(
        judge("InOrder", &[state("B", "Two"), state("A", "One")]).unwrap().contains("as far as “B is in Two” at 2.")
    );
}

#[test]
fn happenings_act_at_their_times_and_each_kind_of_fact_sees_it() {
    let happenings = r#"happenings: [(at: 3, action: Fire(who: "B", event: "alarm")), (at: 1, action: Walk(who: "A", to: (4, 0, 3))),
        (at: 2, action: Damage(who: "B", amount: 1, by: "A")), (at: 2, action: SetEntity(who: "A", key: "friend", entity: "B")),
        (at: 3, action: Put(who: "A", at: (-9, 0, 0)))]"#;
    for (fact, from) in [
        (r#"State(who: "B", name: "Three")"#, 3.0),
        (r#"Event(who: "B", event: damaged, name: "A")"#, 2.0),
        (r#"Key(who: "A", key: "friend", test: Equal, value: "B")"#, 2.0),
        (r#"Key(who: "B", key: "done", test: IsSet)"#, 2.0),
        (r#"Far(who: "A", spot: Entity("B"), metres: 10)"#, 3.0),
        (r#"Near(who: "A", spot: Point((-9, 0, 0)), metres: 0.5)"#, 3.0),
    ] {
        let expect = format!(
            "(rule: Never, within: {from}, that: [{fact}]), (rule: Eventually, after: {from}, within: 0.3, that: [{fact}])"
        );
        assert_eq!(failure_of(&format!("{happenings}, expect: [{expect}]")), None);
    }
    assert!(
        failure_of(r#"expect: [(rule: Always, that: [Runs(who: "A", kind: "Wait")])]"#)
            .unwrap()
            .contains("A runs no task")
    );
}

#[test]
fn a_name_that_stands_for_nothing_is_an_error_and_no_pass() {
    for (fact, hint) in [
        (r#"State(who: "C", name: "One")"#, "no entity named `C`"),
        (r#"State(who: "A", name: "Tow")"#, "Did you mean `Two`?"),
        (r#"Runs(who: "A", kind: "Wiat")"#, "Did you mean `Wait`?"),
    ] {
        let project = with(&format!("expect: [(rule: Never, that: [{fact}])]"));
        let error = ScenarioRunner::new(&project, &AssetPath::new("a.scenario.ron")).err().unwrap().to_string();
        assert!(error.starts_with("a.scenario.ron") && error.contains(hint), "{error}");
    }
}

#[test]
fn a_run_that_was_played_becomes_a_scenario_that_plays_it_again() {
    let project = open(&GUARD);
    let mut debugger = Debugger::new(start(&project, 6));
    let player = debugger.world().find("Player").unwrap().id();
    let inputs = [
        Input::EnableBrain(player, false),
        Input::Order(player, NavOrder::Warp(Vec3::new(-1.0, 0.0, 5.0))),
        Input::Drive(player, Vec3::X * 3.3),
        Input::Drive(player, Vec3::ZERO),
        Input::Order(player, NavOrder::GoTo(Vec3::new(13.0, 0.0, -9.0))),
    ];
    for input in inputs {
        (0..97).for_each(|_| _ = debugger.step());
        debugger.send(input).unwrap();
    }
    (485..1200).for_each(|_| _ = debugger.step());
    let (path, mut assets) = (AssetPath::new("played.scenario.ron"), project.assets().clone());
    let scenario = debugger.recording().to_scenario(1200).unwrap().unwrap();
    assert_eq!((scenario.happenings.len(), scenario.expect.is_empty()), (5, false));
    assets.insert(path.clone(), Asset::parse(&path, &Asset::Scenario(scenario).to_ron().unwrap()).unwrap());
    let trial = ScenarioRunner::new(
        &Project::from_assets(assets, project.storage().clone(), project.registry().clone()),
        &path,
    )
    .unwrap();
    let again = trial.record(Seed(*trial.seeds().start()));
    assert_eq!((&again.bookmark, again.world_at(1200).unwrap().hash()), (&None, debugger.world().hash()));
}
