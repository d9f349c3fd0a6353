//! Imported trees run as BehaviorTree.CPP's documentation says that they do.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use prowl_runtime::brain::Brain;
use prowl_runtime::logic::{
    AssetPath, Bound, Clock, Context, Declaration, Ending, Param, ParamKind, Registry, Status, Task, Value,
};
use prowl_runtime::math::Random;
use prowl_runtime::project::Assets;

use crate::btcpp_files::{TestFolder, file_of};
use crate::driver::asset;

#[derive(Default)]
struct Log {
    entries: Vec<String>,
    /// How often each probe has been ticked.
    ticks: BTreeMap<Arc<str>, usize>,
}

/// `<P tag="a" plan="RS"/>` runs on its first tick and succeeds on all later ones, logging `aR` and `aS`, and `!a` if
/// it is halted. With `see`, it logs that port's value.
struct Probe {
    tag: Arc<str>,
    plan: Arc<str>,
    see: Bound<Value>,
    log: Arc<Mutex<Log>>,
}

impl Task<()> for Probe {
    type State = ();

    fn tick(&self, (): &mut (), cx: &mut Context<()>) -> Status {
        let mut log = self.log.lock().unwrap();
        let ticks = log.ticks.entry(self.tag.clone()).or_default();
        let letter = self.plan.chars().take(*ticks + 1).last().unwrap_or('S');
        *ticks += 1;
        let seen = self.see.read(cx.blackboard).map(|value| format!("={value}").replace(['“', '”'], ""));
        log.entries.push(format!("{}{letter}{}", self.tag, seen.unwrap_or_default()));
        if letter == 'R' { Status::Running } else { (letter == 'S').into() }
    }

    fn exit(&self, (): (), _: &mut Context<()>, ending: Ending) {
        if ending == Ending::Aborted {
            self.log.lock().unwrap().entries.push(format!("!{}", self.tag));
        }
    }
}

fn run_file(text: &str) -> String {
    let folder = TestFolder::new();
    let main = asset(folder.import(text)["main"].as_str().unwrap());
    // Check that no library node became a custom kind, because its stand-in would pass some of these tests too.
    let assets = folder.assets("game");
    assert!(assets.kinds(&asset("imported/nodes.kinds.ron")).is_none_or(|list| list.kinds.len() == 1));
    run_tree(&assets, &main)
}

/// What the probes log in each think, until the tree ends or five thinks have run. Thinks are 0.1 s apart.
pub fn run_tree(assets: &Assets, main: &AssetPath) -> String {
    let log = Arc::new(Mutex::new(Log::default()));
    let probe = Declaration::new("P", "")
        .param(Param::text("tag", ""))
        .param(Param::text("plan", "").optional())
        .param(Param::new("see", ParamKind::Value, None, "").optional());
    let (mut registry, shared) = (Registry::<()>::without_world(), log.clone());
    registry.add_task(probe, move |args| Probe {
        tag: args.fixed("tag").unwrap(),
        plan: args.fixed("plan").unwrap_or_default(),
        see: args.bound("see"),
        log: shared.clone(),
    });
    let library = assets.compile(&registry).unwrap();
    let mut brain = Brain::new(&library, Some(main), Random::new(0, 0)).unwrap();

    let mut thinks = Vec::new();
    for tick in 0..5 {
        let status = brain.think(&library, (), Clock { tick, rate: 10 });
        thinks.push(std::mem::take(&mut log.lock().unwrap().entries).join(" "));
        if status != Status::Running {
            return format!("{} -> {status:?}", thinks.join(" | "));
        }
    }
    thinks.join(" | ")
}

/// `a:RS` is short for a probe.
fn with_probes(text: &str) -> String {
    let expand = |word: &str| match word.split_once(':') {
        Some((tag, plan)) => format!(r#"<P tag="{tag}" plan="{plan}"/>"#),
        None => word.to_owned(),
    };
    Vec::from_iter(text.split(' ').map(expand)).join(" ")
}

#[track_caller]
fn check(node: &str, expected: &str) {
    assert_eq!(run_file(&file_of(&with_probes(node))), expected, "{node}");
}

#[test]
fn a_sequence_resumes_at_its_running_child_and_stops_at_a_failure() {
    check("<Sequence> a:S b:RS c:S </Sequence>", "aS bR | bS cS -> Succeeded");
    check("<Sequence> a:S b:F c:S </Sequence>", "aS bF -> Failed");
}

#[test]
fn a_reactive_sequence_restarts_on_each_tick_and_halts_its_running_child() {
    check("<ReactiveSequence> a:SSF b:R </ReactiveSequence>", "aS bR | aS bR | aF !b -> Failed");
    check("<ReactiveSequence> a:SRS b:RS </ReactiveSequence>", "aS bR | aR !b | aS bS -> Succeeded");
}

#[test]
fn a_fallback_resumes_at_its_running_child_and_stops_at_a_success() {
    check("<Fallback> a:F b:RS c:S </Fallback>", "aF bR | bS -> Succeeded");
    check("<Fallback> a:F b:F </Fallback>", "aF bF -> Failed");
}

#[test]
fn a_reactive_fallback_is_interrupted_when_an_earlier_child_succeeds() {
    check("<ReactiveFallback> a:FFS b:R </ReactiveFallback>", "aF bR | aF bR | aS !b -> Succeeded");
}

#[test]
fn a_parallel_that_needs_all_fails_with_one_and_halts_the_rest() {
    check("<Parallel> a:S b:RS </Parallel>", "aS bR | bS -> Succeeded");
    check("<Parallel> a:R b:RF </Parallel>", "aR bR | aR bF !a -> Failed");
    check(r#"<Parallel success_count="2" failure_count="2"> a:R b:F </Parallel>"#, "aR bF !a -> Failed");
}

#[test]
fn a_parallel_that_needs_one_fails_only_with_all() {
    check(
        r#"<Parallel success_count="1" failure_count="-1"> a:F b:R c:RS </Parallel>"#,
        "aF bR cR | bR cS !b -> Succeeded",
    );
    check(r#"<Parallel success_count="1" failure_count="2"> a:F b:RF </Parallel>"#, "aF bR | bF -> Failed");
}

#[test]
fn inverter_and_the_forcing_decorators_change_all_but_running() {
    check("<Inverter> a:RS </Inverter>", "aR | aS -> Failed");
    check("<Inverter> a:F </Inverter>", "aF -> Succeeded");
    check("<ForceSuccess> a:RF </ForceSuccess>", "aR | aF -> Succeeded");
    check("<ForceFailure> a:RS </ForceFailure>", "aR | aS -> Failed");
}

#[test]
fn always_success_and_always_failure_end_at_once() {
    check("<Sequence> <AlwaysSuccess/> a:S </Sequence>", "aS -> Succeeded");
    check("<Sequence> <AlwaysFailure/> a:S </Sequence>", " -> Failed");
}

#[test]
fn repeat_counts_successes_and_ends_on_a_failure() {
    check(r#"<Repeat num_cycles="3"> a:SRS </Repeat>"#, "aS | aR | aS | aS -> Succeeded");
    check(r#"<Repeat num_cycles="3"> a:SF </Repeat>"#, "aS | aF -> Failed");
    check(r#"<Repeat num_cycles="-1"> a:SSSSF </Repeat>"#, "aS | aS | aS | aS | aF -> Failed");
}

#[test]
fn retry_counts_failures_and_ends_on_a_success() {
    check(r#"<RetryUntilSuccessful num_attempts="3"> a:FRF </RetryUntilSuccessful>"#, "aF | aR | aF | aF -> Failed");
    check(
        r#"<RetryUntilSuccessful num_attempts="-1"> a:FFFS </RetryUntilSuccessful>"#,
        "aF | aF | aF | aS -> Succeeded",
    );
}

#[test]
fn keep_running_until_failure_never_succeeds() {
    check("<KeepRunningUntilFailure> a:SRSF </KeepRunningUntilFailure>", "aS | aR | aS | aF -> Failed");
}

#[test]
fn timeout_halts_a_child_that_takes_too_long() {
    check(r#"<Timeout msec="250"> a:R </Timeout>"#, "aR | aR | aR | !a -> Failed");
    check(r#"<Timeout msec="250"> a:RS </Timeout>"#, "aR | aS -> Succeeded");
}

#[test]
fn delay_waits_once_and_then_gives_its_childs_result() {
    check(r#"<Delay delay_msec="150"> a:RF </Delay>"#, " |  | aR | aF -> Failed");
}

#[test]
fn sleep_runs_for_its_time_and_succeeds() {
    check(r#"<Sequence> <Sleep msec="150"/> a:S </Sequence>"#, " |  | aS -> Succeeded");
}

#[test]
fn set_blackboard_writes_or_copies_and_unset_blackboard_removes() {
    check(
        r#"<Sequence><SetBlackboard output_key="x" value="hi"/><SetBlackboard output_key="y" value="{x}"/><UnsetBlackboard key="x"/><P tag="x" see="{x}"/><P tag="y" see="{y}"/></Sequence>"#,
        "xS yS=hi -> Succeeded",
    );
}

/// The caller sets `x` and `y`. The subtree shows both, and sets them. Then the caller shows them.
fn call_subtree(format: u8, call: &str) -> String {
    let [set, see] = [r#"<SetBlackboard output_key="KEY" value="WHO_KEY"/>"#, r#"<P tag="KEY" see="{KEY}"/>"#]
        .map(|node| node.replace("KEY", "x") + node.replace("KEY", "y").as_str());
    run_file(&format!(
        r#"<root BTCPP_format="{format}" main_tree_to_execute="Main">
        <BehaviorTree ID="Main"><Sequence>{}{call}{see}</Sequence></BehaviorTree>
        <BehaviorTree ID="Sub"><Sequence>{see}{}</Sequence></BehaviorTree></root>"#,
        set.replace("WHO", "out"),
        set.replace("WHO", "in"),
    ))
}

#[test]
fn a_subtree_has_a_blackboard_of_its_own_apart_from_what_is_mapped() {
    for (call, expected) in [
        (r#"<SubTree ID="Sub"/>"#, "xS yS xS=out_x yS=out_y -> Succeeded"),
        (r#"<SubTree ID="Sub"/><SubTree ID="Sub"/>"#, "xS yS xS yS xS=out_x yS=out_y -> Succeeded"),
        (r#"<SubTree ID="Sub" x="{y}"/>"#, "xS=out_y yS xS=out_x yS=in_x -> Succeeded"),
        (r#"<SubTree ID="Sub" x="{=}" y="word"/>"#, "xS=out_x yS=word xS=in_x yS=out_y -> Succeeded"),
        (r#"<SubTree ID="Sub" _autoremap="true"/>"#, "xS=out_x yS=out_y xS=in_x yS=in_y -> Succeeded"),
        (r#"<SubTree ID="Sub" _autoremap="1" y="word"/>"#, "xS=out_x yS=word xS=in_x yS=out_y -> Succeeded"),
    ] {
        assert_eq!(call_subtree(4, call), expected, "{call}");
    }
}

#[test]
fn format_3_maps_bare_names_and_has_its_own_switches() {
    let same = |old: &str, new: &str| assert_eq!(call_subtree(3, old), call_subtree(4, new), "{old}");
    same(r#"<SubTree ID="Sub" x="y"/>"#, r#"<SubTree ID="Sub" x="{y}"/>"#);
    same(r#"<SubTree ID="Sub" __shared_blackboard="true" x="y"/>"#, r#"<SubTree ID="Sub" _autoremap="true"/>"#);
    same(r#"<SubTreePlus ID="Sub" x="{y}" y="word"/>"#, r#"<SubTree ID="Sub" x="{y}" y="word"/>"#);
    same(r#"<SubTreePlus ID="Sub" __autoremap="1"/>"#, r#"<SubTree ID="Sub" _autoremap="true"/>"#);
}

#[test]
fn format_3_names_of_nodes_and_ports_mean_the_same() {
    let run = |node: &str| run_file(&format!("<root><BehaviorTree ID='T'>{}</BehaviorTree></root>", with_probes(node)));
    assert_eq!(run("<RetryUntilSuccesful num_attempts='2'> a:F </RetryUntilSuccesful>"), "aF | aF -> Failed");
    assert_eq!(run("<Parallel success_threshold='1' failure_threshold='2'> a:F b:S </Parallel>"), "aF bS -> Succeeded");
    assert_eq!(run("<Parallel threshold='1'> a:F b:S </Parallel>"), "aF bS -> Succeeded");
    assert_eq!(run("<Decorator ID='Inverter'> <Action ID='P' tag='a'/> </Decorator>"), "aS -> Failed");
}

#[test]
fn globals_and_model_defaults_reach_through_private_subtrees_and_other_keys_do_not() {
    let text = r#"<root BTCPP_format="4" main_tree_to_execute="Main">
        <BehaviorTree ID="Main"><Sequence>
            <SetBlackboard output_key="g" value="top"/><SetBlackboard output_key="k" value="top"/>
            <SubTree ID="Middle"/><SubTree ID="Peer" _autoremap="true"/><P tag="k" see="{k}"/>
        </Sequence></BehaviorTree>
        <BehaviorTree ID="Middle"><Sequence>
            <SubTree ID="Writer" _autoremap="true"/><SubTree ID="Reader" _autoremap="true"/>
        </Sequence></BehaviorTree>
        <BehaviorTree ID="Writer"><SetBlackboard output_key="k" value="{d}"/></BehaviorTree>
        <BehaviorTree ID="Reader"><Sequence>
            <P tag="k" see="{k}"/><P tag="g" see="{g}"/><P tag="G" see="{@g}"/>
        </Sequence></BehaviorTree>
        <BehaviorTree ID="Peer"><P tag="g" see="{g}"/></BehaviorTree>
        <TreeNodesModel><SubTree ID="Middle"><input_port name="d" default="usual"/></SubTree></TreeNodesModel></root>"#;
    assert_eq!(run_file(text), "kS=usual gS GS=top gS=top kS=top -> Succeeded");
}

#[test]
fn keys_that_prowls_own_nodes_use_are_private_too() {
    let text = |call: &str| {
        format!(
            r#"<root BTCPP_format="4" main_tree_to_execute="Main">
            <BehaviorTree ID="Main"><Sequence><SetBlackboard output_key="k" value="1"/>{call}</Sequence></BehaviorTree>
            <BehaviorTree ID="Sub"><Prowl_UtilitySelector>
                <P tag="a" _prowl='With(considerations: [(input: BlackboardValue(key: Key("k")))])'/>
            </Prowl_UtilitySelector></BehaviorTree></root>"#
        )
    };
    assert_eq!(run_file(&text(r#"<SubTree ID="Sub"/>"#)), " -> Failed");
    assert_eq!(run_file(&text(r#"<SubTree ID="Sub" _autoremap="true"/>"#)), "aS -> Succeeded");
    assert_eq!(run_file(&text(r#"<SubTree ID="Sub" _autoremap="true" k="0"/>"#)), " -> Failed");
}
