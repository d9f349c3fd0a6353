//! Compares a behavior tree's tick with bonsai-bt. It is a separate program, because the main program's memory-tracking
//! allocator would slow bonsai-bt down.

#[path = "../timing.rs"]
mod timing;

use std::cell::RefCell;

use bonsai_bt::{BT, Behavior, Event, UpdateArgs};
use prowl_runtime::brain::{Brain, Library};
use prowl_runtime::logic::{Arg, Call, Clock, Registry, Status};
use prowl_runtime::math::Random;
use prowl_runtime::tree::Node;
use timing::{median_times, seconds_of};

const AGENTS: usize = 1000;
const TICKS: u64 = 100;

/// Each branch has three conditions. The third fails in every branch but the last, so all twelve are evaluated.
fn value_of(key: usize) -> f32 {
    if key % 3 == 2 && key < 9 { 0.0 } else { 1.0 }
}

#[derive(Clone)]
enum Action {
    IsHigh(usize),
    Work,
}

/// Makes the agents, and returns a function that ticks each once.
fn bonsai() -> impl FnMut() {
    let branch = |branch: usize| {
        let actions = (0..3).map(|place| Action::IsHigh(3 * branch + place)).chain([Action::Work]);
        Behavior::Sequence(actions.map(Behavior::Action).collect()).memory(false)
    };
    let tree = Behavior::Select((0..4).map(branch).collect()).memory(false);
    let mut agents: Vec<BT<Action, [f32; 12]>> =
        (0..AGENTS).map(|_| BT::new(tree.clone(), std::array::from_fn(value_of))).collect();
    move || {
        let event: Event = UpdateArgs { dt: 1.0 / 60.0 }.into();
        for agent in &mut agents {
            let result = agent.tick(&event, &mut |args, keys| match *args.action {
                Action::IsHigh(key) if keys[key] > 0.5 => (bonsai_bt::Success, args.dt),
                Action::IsHigh(_) => (bonsai_bt::Failure, args.dt),
                Action::Work => bonsai_bt::RUNNING,
            });
            assert!(matches!(result, Some((bonsai_bt::Running, _))));
        }
    }
}

/// Like [`bonsai`], and also returns the size of one agent's tree state in bytes.
fn prowl(reactive: bool) -> (impl FnMut(), Option<usize>) {
    let mut registry = Registry::<()>::without_world();
    let work = registry.task("Work", |_| Status::Running);
    let condition = |key: usize| {
        let call = Call::new("Condition")
            .with("key", Arg::Key(format!("key{key}")))
            .with("test", Arg::Choice("Greater".into()))
            .with("value", 0.5);
        // The last branch has no lower-priority branch to abort.
        let aborts = if reactive || key >= 9 { "None" } else { "LowerPriority" };
        Node::new(call.with("aborts", Arg::Choice(aborts.into())), Vec::new())
    };
    let branch = |branch: usize| {
        let children = (0..3).map(|place| condition(3 * branch + place)).chain([work.clone()]);
        Node::new(Call::new("Sequence").with("reactive", reactive), children.collect())
    };
    let keys: Vec<_> = (0..12).map(|key| registry.key(&format!("key{key}"))).collect();
    let root = Node::new(Call::new("Selector").with("reactive", reactive), (0..4).map(branch).collect());
    let library = Library::of_tree(root, &registry).unwrap();
    let agent = |_| {
        let mut brain = Brain::new(&library, library.first(), Random::new(0, 0)).unwrap();
        for (number, &key) in keys.iter().enumerate() {
            brain.blackboard.set(key, value_of(number));
        }
        brain
    };
    let (mut agents, mut clock): (Vec<_>, _) = ((0..AGENTS).map(agent).collect(), Clock { tick: 0, rate: 60 });
    let state = agents[0].tree_state_size();
    let tick = move || {
        clock.tick += 1;
        agents.iter_mut().for_each(|brain| assert!(brain.think(&library, (), clock) == Status::Running));
    };
    (tick, Some(state))
}

struct Benchmark {
    name: &'static str,
    tick: RefCell<Box<dyn FnMut()>>,
    tree_state: String,
    bytes: i64,
}

fn benchmark<F: FnMut() + 'static>(name: &'static str, make: impl FnOnce() -> (F, Option<usize>)) -> Benchmark {
    let mut made = None;
    let memory = allocation_counter::measure(|| made.insert(make()).0());
    let (tick, state) = made.unwrap();
    let tree_state = state.map_or(String::new(), |bytes| format!("{bytes} B"));
    Benchmark { name, tick: RefCell::new(Box::new(tick)), tree_state, bytes: memory.bytes_current / AGENTS as i64 }
}

fn main() {
    let all = [
        benchmark("bonsai-bt, reactive", || (bonsai(), None)),
        benchmark("Prowl, reactive", || prowl(true)),
        benchmark("Prowl, with observers", || prowl(false)),
    ];
    let time = |which: usize| {
        seconds_of(|| (0..TICKS).for_each(|_| all[which].tick.borrow_mut()())) * 1e9 / (TICKS as f64 * AGENTS as f64)
    };
    let times = median_times([&mut || time(0), &mut || time(1), &mut || time(2)]);
    println!(
        "| Tree | Time per agent per tick | Allocations per agent per tick | Tree state | Total memory per agent |\n|{}",
        " --- |".repeat(5)
    );
    for (Benchmark { name, tick, tree_state, bytes }, nanos) in all.iter().zip(times) {
        let allocations = allocation_counter::measure(|| tick.borrow_mut()()).count_total as f64 / AGENTS as f64;
        println!("| {name} | {nanos:.0} ns, {:.1}× | {allocations} | {tree_state} | {bytes} B |", times[0] / nanos);
    }
}
