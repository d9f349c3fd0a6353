//! A recording replays a game's own nodes where their code is not.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use prowl_debug::{Debugger, Subject};
use prowl_runtime::debug::Recording;
use prowl_runtime::logic::{
    AssetPath, Branches, Composite, Context, Declaration, Ending, InputContext, Key, Param, Registry, Status, Task,
    Value,
};
use prowl_runtime::math::Random;
use prowl_runtime::project::Storage;
use prowl_runtime::sim::{RequestKind, Sim};
use prowl_runtime::{Input, Project, Seed, Vec3, World};

/// Something in the game that no replay can know.
#[derive(Clone, Default)]
pub struct Whim(Arc<AtomicU64>);

impl Whim {
    fn below(&self, limit: usize) -> usize {
        Random::new(self.0.fetch_add(1, Relaxed), 1).below(limit)
    }
}

/// Does everything that a game's node can do.
struct Meddle(Whim, Key);

impl Task<Sim> for Meddle {
    type State = [u32; 3];

    fn tick(&self, state: &mut [u32; 3], cx: &mut Context<Sim>) -> Status {
        let (number, me) = (self.0.below(20), cx.agent.id());
        state[number % 3] += 1;
        match self.0.below(12) {
            0 => _ = cx.blackboard.set(self.1, number as i64),
            1 => _ = cx.blackboard.remove(self.1),
            2 => _ = cx.random.unit(),
            3 => cx.log("meddles"),
            4 => _ = cx.agent.nav().map(|nav| nav.go_to(Vec3::new(number as f32 - 10.0, 0.0, 5.0), 0.5)),
            5 => cx.agent.request(RequestKind::Sound, "cough"),
            6 => *cx.agent.focus() = Some(Value::Vec3(Vec3::X * number as f32)),
            7 => cx.agent.make_noise(5.0, None),
            8 => cx.agent.deal_damage(me, 1.0),
            9 => cx.agent.warn_once(&format!("Fault {number}.")),
            _ => return (number < 10).into(),
        }
        Status::Running
    }

    fn exit(&self, state: [u32; 3], cx: &mut Context<Sim>, _: Ending) {
        cx.blackboard.set(self.1, i64::from(state[0]));
    }
}

/// Runs a child, and now and then drops it for another.
struct Fickle(Whim);

impl Composite<Sim> for Fickle {
    type State = u8;

    fn tick(&self, child: &mut u8, children: &mut dyn Branches<Sim>, cx: &mut Context<Sim>) -> Status {
        if self.0.below(8) == 0 {
            children.abort(usize::from(*child), cx);
            cx.log("thinks again");
            *child = self.0.below(children.count()) as u8;
        }
        children.tick(usize::from(*child), cx)
    }
}

const TREE: &str = r#"(root: r#game.Tend(id: "00000001", children: [r#game.Fickle(children: [
    r#game.Lucky(id: "00000002", aborts: Own, children: [r#game.Meddle(id: "00000003")]),
    Sequence(children: [r#game.Alarm(event: "alarm"), Wait(seconds: 0.3, random: 0.2)]),
    UtilitySelector(children: [
        Log(text: "one", considerations: [(input: r#game.Mood(most: 5), max: 9)]),
        r#game.Meddle(considerations: [(input: r#game.Mood(most: 9), max: 9)])])])]))"#;
const MACHINE: &str = r#"(start: "Calm", states: [(name: "Calm", body: "a.tree.ron"), (name: "Tense", tasks: [r#game.Meddle()])],
    transitions: [(from: States(["Calm"]), to: "Tense", event: "alarm"), (from: States(["Tense"]), to: "Calm", min_time: 0.5)])"#;
const LEVEL: &str = r#"(geometry: [(name: "Floor", shape: Box(40, 1, 40), position: (0, -0.5, 0))], entities: [
    (name: "A", brain: (logic: "a.machine.ron"), movement: (), hearing: ()),
    (name: "B", position: (3, 0, 0), brain: (logic: "a.tree.ron"), movement: (), hearing: ())])"#;

fn registry(whim: &Whim) -> Registry<Sim> {
    let mut registry = Registry::standard();
    let (secret, named) = (registry.key("secret"), |name| Declaration::new(name, ""));
    let [a, b, c, d, e] = std::array::from_fn(|_| whim.clone());
    registry.add_task(named("Meddle"), move |_| Meddle(a.clone(), secret));
    registry.add_service(named("Tend"), move |_| Meddle(b.clone(), secret));
    registry.add_composite(named("Fickle"), move |_| Fickle(c.clone()));
    registry.add_condition(named("Lucky"), move |_| {
        let whim = d.clone();
        move |_: &mut Context<Sim>| whim.below(6) > 0
    });
    registry.add_input(named("Mood").param(Param::count("most", 1, "")), move |args| {
        let (whim, most) = (e.clone(), args.fixed::<i64>("most").unwrap());
        move |_: &InputContext<Sim>| whim.below(most as usize) as f32
    });
    let event = Param::new("event", prowl_runtime::logic::ParamKind::Event, None, "");
    registry.add_simple_task(named("Alarm").param(event), |args| {
        let event = args.event("event");
        move |cx: &mut Context<Sim>| (cx.fire(event), Status::Succeeded).1
    });
    registry
}

/// A world whose agents run every role of game node, none of which the project declares.
pub fn whimsical_world(whim: &Whim) -> World {
    let files = [("a.tree.ron", TREE), ("a.machine.ron", MACHINE), ("a.level.ron", LEVEL)];
    let files = Storage::memory(files.map(|(path, text)| (path, text.as_bytes())));
    World::new(&Project::from_storage(files, registry(whim)).unwrap(), "a", Seed(1)).unwrap()
}

fn record(whim: &Whim) -> (Recording, Vec<u64>) {
    let mut world = whimsical_world(whim);
    let (mut recording, mut hashes) = (Recording::new(&world), vec![world.hash()]);
    hashes.extend((0..1500).map(|_| (recording.step(&mut world), world.hash()).1));
    (recording, hashes)
}

fn without_code(recording: &Recording) -> Recording {
    Recording::from_bytes(&recording.to_bytes().unwrap(), &Arc::new(Registry::standard())).unwrap().0
}

#[test]
fn every_tick_replays_without_the_games_code() {
    let (recording, hashes) = record(&Whim::default());
    let lines = Vec::from_iter(recording.lines_before(1500).map(|line| line.to_string()));
    for deed in ["logs: meddles", "logs: thinks again", "enters Tense", "logs: one", "makes the sound cough"] {
        assert!(lines.iter().any(|line| line == deed), "{deed}");
    }
    let mut debugger = Debugger::open(without_code(&recording)).unwrap();
    debugger.watch(debugger.world().find("B").map(|agent| agent.id()));
    for (tick, hash) in hashes.iter().enumerate().skip(1) {
        debugger.step();
        assert_eq!(debugger.world().hash(), *hash, "at {tick}");
    }
}

#[test]
fn a_replay_in_the_game_never_calls_its_code_again() {
    let whim = Whim::default();
    let (recording, hashes) = record(&whim);
    let calls = whim.0.load(Relaxed);
    assert_eq!(
        [recording.verify().unwrap().hash(), recording.world_at(777).unwrap().hash()],
        [hashes[1500], hashes[777]]
    );
    assert_eq!(whim.0.load(Relaxed), calls);
}

#[test]
fn why_and_what_if_work_without_the_games_code() {
    let recording = without_code(&record(&Whim::default()).0);
    let agent = recording.world_at(0).unwrap().find("B").unwrap().id();
    let tree = AssetPath::new("a.tree.ron");
    let root = recording.setting().0.tree(&tree).unwrap().root.as_ref().unwrap().id;
    assert!(recording.why(700, agent, &Subject::Node(tree, root)).unwrap().contains("Tend"));

    let mut debugger = Debugger::open(recording).unwrap();
    debugger.seek(700).unwrap();
    debugger.send(Input::SetKey(agent, "secret".to_owned(), None)).unwrap();
    (0..400).for_each(|_| _ = debugger.step());
    let hash = debugger.world().hash();
    assert!(debugger.recording().lines_before(1100).take_while(|it| it.time > 12.0).all(|it| it.name != "meddles"));
    assert_eq!(without_code(debugger.recording()).verify().unwrap().hash(), hash);
}
