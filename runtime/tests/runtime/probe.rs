//! A brain with no world, and a task that writes down all that is done to it.

use std::sync::Arc;

use prowl_core::project::Asset;
use prowl_runtime::brain::{Brain, Library};
use prowl_runtime::logic::{
    Args, AssetPath, Clock, Context, Declaration, Ending, EntityId, Host, Param, Registry, Signal, Status, Target,
    Task, Value,
};
use prowl_runtime::math::Random;
use prowl_runtime::project::Assets;

#[derive(Default)]
pub struct Bench {
    pub log: Vec<String>,
    pub targets: Vec<Target>,
    pub chosen: Option<EntityId>,
}

impl Host for Bench {
    type Agent<'a> = &'a mut Bench;

    fn targets<'b>(agent: &'b &mut Bench) -> &'b [Target] {
        &agent.targets
    }

    fn choose_target(cx: &mut Context<Self>, target: Option<EntityId>) {
        cx.agent.chosen = target;
    }
}

/// `Probe(name: "a", ticks: 3, fails: true)` logs `+a` on entry, `a` each tick, and `-a`, or `!a` if it is aborted.
/// With 0 ticks it never ends.
struct Probe {
    name: Arc<str>,
    ticks: u32,
    fails: bool,
}

impl Task<Bench> for Probe {
    type State = u32;

    fn enter(&self, cx: &mut Context<Bench>) -> u32 {
        cx.agent.log.push(format!("+{}", self.name));
        0
    }

    fn tick(&self, ticks: &mut u32, cx: &mut Context<Bench>) -> Status {
        cx.agent.log.push(self.name.to_string());
        *ticks += 1;
        if *ticks != self.ticks {
            Status::Running
        } else if self.fails {
            Status::Failed
        } else {
            Status::Succeeded
        }
    }

    fn exit(&self, _: u32, cx: &mut Context<Bench>, ending: Ending) {
        cx.agent.log.push(format!("{}{}", if ending == Ending::Aborted { '!' } else { '-' }, self.name));
    }
}

pub fn assets(files: &[(&str, &str)]) -> Assets {
    files
        .iter()
        .map(|(path, text)| (AssetPath::new(path), Asset::parse(&AssetPath::new(path), text).unwrap()))
        .collect()
}

pub struct Rig {
    library: Library<Bench>,
    pub brain: Brain,
    pub bench: Bench,
    /// Ten a second, and a think on each.
    tick: u64,
}

impl Rig {
    /// Runs the first of the files.
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::with_kinds(files, |_| {})
    }

    pub fn with_kinds(files: &[(&str, &str)], more: impl FnOnce(&mut Registry<Bench>)) -> Self {
        let mut registry = Registry::without_world();
        let declaration = Declaration::new("Probe", "Logs.")
            .param(Param::text("name", ""))
            .param(Param::count("ticks", 0, ""))
            .param(Param::flag("fails", false, ""));
        let build = |args: &Args| Probe {
            name: args.fixed("name").unwrap(),
            ticks: args.fixed::<i64>("ticks").unwrap() as u32,
            fails: args.fixed("fails").unwrap(),
        };
        registry.add_task(declaration, build);
        registry.add_service(Declaration::new("Service", "Logs.").param(Param::text("name", "")), |args| Probe {
            name: args.fixed("name").unwrap(),
            ticks: 0,
            fails: false,
        });
        more(&mut registry);
        let files: Vec<_> = files.iter().map(|&(path, text)| (path, text.replace("Probe(", "r#game.Probe("))).collect();
        let files: Vec<_> = files.iter().map(|(path, text)| (*path, text.as_str())).collect();
        let library = assets(&files).compile(&registry).unwrap();
        let brain = Brain::new(&library, Some(&AssetPath::new(files[0].0)), Random::new(1, 0)).unwrap();
        Self { library, brain, bench: Bench::default(), tick: 0 }
    }

    pub fn tree(root: &str) -> Self {
        Self::new(&[("a.tree.ron", &format!("(root: {root})"))])
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        self.brain.blackboard.set(self.library.names().find_key(key).unwrap(), value);
        self
    }

    pub fn get(&self, key: &str) -> Option<Value> {
        self.brain.blackboard.value(self.library.names().find_key(key)?).cloned()
    }

    pub fn fire(&mut self, event: &str) -> &mut Self {
        self.brain.fire(self.library.names().find_event(event).unwrap());
        self
    }

    pub fn status(&mut self) -> Status {
        self.tick += 1;
        self.brain.think(&self.library, &mut self.bench, Clock { tick: self.tick - 1, rate: 10 })
    }

    /// Thinks once, and returns what the probes logged.
    pub fn think(&mut self) -> String {
        self.bench.log.clear();
        self.status();
        self.bench.log.join(" ")
    }

    /// Thinks some times, and returns the running behaviors and states.
    pub fn after(&mut self, thinks: usize) -> String {
        (0..thinks).for_each(|_| _ = self.status());
        self.brain.report(&self.library).activity()
    }

    /// Aborts all that runs, and returns what the probes logged.
    pub fn abort(&mut self) -> String {
        self.bench.log.clear();
        self.brain.abort(&self.library, &mut self.bench, Clock { tick: self.tick, rate: 10 });
        self.bench.log.join(" ")
    }

    /// What the probes logged in each of some thinks, with `|` between them.
    pub fn thinks(&mut self, count: usize) -> String {
        (0..count).map(|_| self.think()).collect::<Vec<_>>().join(" | ")
    }

    pub fn report(&self) -> prowl_runtime::brain::BrainReport {
        self.brain.report(&self.library)
    }

    pub fn signals(&self) -> &[Signal] {
        self.brain.signals()
    }
}
