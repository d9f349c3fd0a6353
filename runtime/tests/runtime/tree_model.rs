//! Random trees, run beside a slow and obvious interpreter.

use prowl_runtime::logic::Status::{self, Failed, Running, Succeeded};
use prowl_runtime::math::Random;

use crate::probe::Rig;

const KEYS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Probe {
        ticks: u64,
        fails: bool,
    },
    Condition {
        key: usize,
        aborts_own: bool,
        aborts_later: bool,
    },
    Selector {
        reactive: bool,
    },
    Sequence {
        reactive: bool,
    },
    Parallel {
        needs_all: bool,
    },
    /// It tries the children whose keys are true, in order.
    UtilitySelector,
    Inverter,
    Succeeder,
    Failer,
    Repeat {
        times: u64,
        stops: bool,
    },
    Retry {
        attempts: u64,
    },
    Cooldown {
        ticks: u64,
        only_after_success: bool,
    },
    TimeLimit {
        ticks: u64,
    },
    Uninterruptible,
    Service {
        interval: u64,
    },
    Subtree,
}

/// A node together with its state.
struct Model {
    name: usize,
    kind: Kind,
    children: Vec<Model>,
    is_running: bool,
    /// Its latest result in this run of its parent.
    result: Option<Status>,
    count: u64,
    cool_at: u64,
    /// Whether its watched conditions held when its Selector last looked.
    was_open: bool,
}

#[derive(Default)]
struct Scene {
    keys: [bool; KEYS],
    tick: u64,
    log: Vec<String>,
}

fn grow(random: &mut Random, depth: usize, leads: bool, names: &mut usize) -> Model {
    let (flag, other, small) = (random.unit() < 0.5, random.unit() < 0.5, random.below(4) as u64);
    let condition = Kind::Condition { key: random.below(KEYS), aborts_own: flag, aborts_later: leads && other };
    let (kind, children) = match if depth == 0 { random.below(3) } else { 1 + random.below(23) } {
        0 | 1 => (Kind::Probe { ticks: small, fails: flag }, 0),
        2 | 3 => (Kind::Condition { key: random.below(KEYS), aborts_own: false, aborts_later: leads && other }, 0),
        4..=6 => (condition, 1),
        7..=9 => (Kind::Selector { reactive: flag && other }, random.below(5)),
        10..=12 => (Kind::Sequence { reactive: flag }, random.below(4)),
        13 => (Kind::Parallel { needs_all: flag }, random.below(4)),
        14 => (Kind::UtilitySelector, random.below(4)),
        15 => ([Kind::Inverter, Kind::Succeeder, Kind::Failer][random.below(3)], 1),
        16 => (Kind::Repeat { times: small, stops: flag }, 1),
        17 => (Kind::Retry { attempts: small }, 1),
        18 => (Kind::Cooldown { ticks: small, only_after_success: flag }, 1),
        19 => (Kind::TimeLimit { ticks: small + 1 }, 1),
        20 | 21 => (Kind::Uninterruptible, 1),
        22 => (Kind::Service { interval: small }, 1),
        _ => (Kind::Subtree, 1),
    };
    *names += 1;
    let mut model = Model {
        name: *names,
        kind,
        children: Vec::new(),
        is_running: false,
        result: None,
        count: 0,
        cool_at: 0,
        was_open: false,
    };
    for later in (0..children).rev() {
        let leads =
            if matches!(kind, Kind::Selector { .. }) { later > 0 } else { leads && model.leading(&mut Vec::new()) };
        model.children.push(grow(random, depth - 1, leads, names));
    }
    model
}

impl Model {
    /// The node as a file has it. Subtrees become further files.
    fn text(&self, extra: &str, files: &mut Vec<(String, String)>) -> String {
        let scored =
            |place: usize| format!(r#"considerations: [(input: BlackboardValue(key: Key("k{}")))], "#, place % KEYS);
        let extra_of = |place| if self.kind == Kind::UtilitySelector { scored(place) } else { String::new() };
        let children: Vec<_> =
            self.children.iter().enumerate().map(|(place, child)| child.text(&extra_of(place), files)).collect();
        let (name, seconds) = (self.name, |ticks: u64| ticks as f32 / 10.0);
        let head = match self.kind {
            Kind::Probe { ticks, fails } => format!(r#"Probe(name: "{name}", ticks: {ticks}, fails: {fails},"#),
            Kind::Condition { key, aborts_own, aborts_later } => {
                let aborts =
                    [["None", "Own"], ["LowerPriority", "Both"]][usize::from(aborts_later)][usize::from(aborts_own)];
                format!(r#"Condition(key: Key("k{key}"), aborts: {aborts},"#)
            }
            Kind::Selector { reactive } => format!("Selector(reactive: {reactive},"),
            Kind::Sequence { reactive } => format!("Sequence(reactive: {reactive},"),
            Kind::Parallel { needs_all } => format!("Parallel(needs: {},", if needs_all { "All" } else { "Any" }),
            Kind::UtilitySelector => "UtilitySelector(".to_owned(),
            Kind::Inverter => "Inverter(".to_owned(),
            Kind::Succeeder => "Succeeder(".to_owned(),
            Kind::Failer => "Failer(".to_owned(),
            Kind::Repeat { times, stops } => format!("Repeat(times: {times}, stop_on_failure: {stops},"),
            Kind::Retry { attempts } => format!("Retry(attempts: {attempts},"),
            Kind::Cooldown { ticks, only_after_success } => {
                format!("Cooldown(seconds: {:?}, only_after_success: {only_after_success},", seconds(ticks))
            }
            Kind::TimeLimit { ticks } => format!("TimeLimit(seconds: {:?},", seconds(ticks)),
            Kind::Uninterruptible => "Uninterruptible(".to_owned(),
            Kind::Service { interval } => {
                format!(r#"r#game.Service(name: "{name}", interval: {:?},"#, seconds(interval))
            }
            Kind::Subtree => {
                files.push((format!("{name}.tree.ron"), format!("(root: {})", children[0])));
                return format!(r#"Subtree({extra}tree: "{name}.tree.ron")"#);
            }
        };
        format!("{head} {extra}children: [{}])", children.join(", "))
    }

    /// Collects the key of each condition that comes before any deed, with whether it watches. True if there is no deed.
    fn leading(&self, found: &mut Vec<(usize, bool)>) -> bool {
        match self.kind {
            Kind::Condition { key, aborts_later, .. } => found.push((key, aborts_later)),
            Kind::Sequence { .. } | Kind::Service { .. } | Kind::Subtree => {}
            _ => return false,
        }
        self.children.iter().all(|child| child.leading(found))
    }

    /// Whether its watched conditions have just turned true, and the others that lead it hold.
    fn has_opened(&mut self, scene: &Scene) -> bool {
        let mut leading = Vec::new();
        self.leading(&mut leading);
        let is_open = leading.iter().all(|&(key, watches)| scene.keys[key] || !watches);
        let was_open = std::mem::replace(&mut self.was_open, is_open);
        !was_open && leading.iter().any(|&(_, watches)| watches) && leading.iter().all(|&(key, _)| scene.keys[key])
    }

    fn is_shielded(&self) -> bool {
        self.is_running && (self.kind == Kind::Uninterruptible || self.children.iter().any(Self::is_shielded))
    }

    fn abort(&mut self, scene: &mut Scene) {
        if self.is_running {
            self.end(None, scene);
        }
    }

    fn end(&mut self, result: Option<Status>, scene: &mut Scene) {
        self.children.iter_mut().for_each(|child| child.abort(scene));
        self.is_running = false;
        match self.kind {
            Kind::Probe { .. } | Kind::Service { .. } => {
                scene.log.push(format!("{}{}", if result.is_some() { '-' } else { '!' }, self.name))
            }
            Kind::Cooldown { ticks, only_after_success }
                if self.children[0].result.is_some() && (result == Some(Succeeded) || !only_after_success) =>
            {
                self.cool_at = scene.tick + ticks
            }
            _ => {}
        }
    }

    fn tick(&mut self, scene: &mut Scene) -> Status {
        let is_new = !std::mem::replace(&mut self.is_running, true);
        if is_new {
            self.count = 0;
            self.children.iter_mut().for_each(|child| child.result = None);
            scene.log.extend(
                matches!(self.kind, Kind::Probe { .. } | Kind::Service { .. }).then(|| format!("+{}", self.name)),
            );
        }
        let status = self.work(is_new, scene);
        self.result = Some(status);
        if status != Running {
            self.end(Some(status), scene);
        }
        status
    }

    fn work(&mut self, is_new: bool, scene: &mut Scene) -> Status {
        let is_shielded = self.children.iter().any(Self::is_shielded);
        match self.kind {
            Kind::Probe { ticks, fails } => {
                scene.log.push(self.name.to_string());
                self.count += 1;
                if self.count == ticks { (!fails).into() } else { Running }
            }
            Kind::Condition { key, aborts_own, .. } if (is_new || (aborts_own && !is_shielded)) && !scene.keys[key] => {
                Failed
            }
            Kind::Condition { .. } if self.children.is_empty() => Succeeded,
            Kind::Selector { reactive } => self.chain(Failed, reactive, is_shielded, scene),
            Kind::Sequence { reactive } => self.chain(Succeeded, reactive, is_shielded, scene),
            Kind::Parallel { needs_all } => {
                let mut unfinished =
                    self.children.iter_mut().filter(|child| matches!(child.result, None | Some(Running)));
                if unfinished.any(|child| child.tick(scene) == Status::from(!needs_all)) {
                    return (!needs_all).into();
                }
                if self.children.iter().any(|child| child.is_running) { Running } else { needs_all.into() }
            }
            Kind::UtilitySelector => loop {
                let running = self.children.iter().position(|child| child.is_running);
                let best = (0..self.children.len())
                    .find(|&place| self.children[place].result.is_none() && scene.keys[place % KEYS]);
                match running.or(best).map(|place| self.children[place].tick(scene)) {
                    Some(Failed) => {}
                    status => return status.unwrap_or(Failed),
                }
            },
            Kind::Cooldown { .. } if is_new && scene.tick < self.cool_at => Failed,
            Kind::TimeLimit { ticks } if self.count == ticks => Failed,
            _ => self.decorate(is_new, scene),
        }
    }

    fn decorate(&mut self, is_new: bool, scene: &mut Scene) -> Status {
        if let Kind::Service { interval } = self.kind
            && (is_new || scene.tick >= self.count + interval)
        {
            self.count = scene.tick;
            scene.log.push(self.name.to_string());
        }
        self.count += u64::from(matches!(self.kind, Kind::TimeLimit { .. }));
        match (self.kind, self.children[0].tick(scene)) {
            (_, Running) => Running,
            (Kind::Inverter, ended) => (ended == Failed).into(),
            (Kind::Succeeder, _) | (Kind::Retry { .. }, Succeeded) => Succeeded,
            (Kind::Failer, _) | (Kind::Repeat { stops: true, .. }, Failed) => Failed,
            (Kind::Repeat { times: limit, .. } | Kind::Retry { attempts: limit }, _) => {
                self.count += 1;
                if self.count == limit { matches!(self.kind, Kind::Repeat { .. }).into() } else { Running }
            }
            (_, ended) => ended,
        }
    }

    fn chain(&mut self, go_on: Status, reactive: bool, is_shielded: bool, scene: &mut Scene) -> Status {
        let running = self.children.iter().position(|child| child.is_running).unwrap_or(0);
        let mut first = if reactive && !is_shielded { 0 } else { running };
        if go_on == Failed
            && !is_shielded
            && let Some(opened) = (0..running).find(|&place| self.children[place].has_opened(scene))
        {
            self.children[running].abort(scene);
            first = first.min(opened);
        }
        for place in first..self.children.len() {
            let status = self.children[place].tick(scene);
            if status != go_on {
                self.children[place + 1..].iter_mut().for_each(|later| later.abort(scene));
                return status;
            }
            self.children[place].has_opened(scene);
        }
        go_on
    }
}

#[test]
fn random_trees_enter_tick_exit_and_abort_as_the_obvious_interpreter_does() {
    let mut aborts = 0;
    for seed in 0..2500 {
        let (mut random, mut files) = (Random::new(seed, 0), Vec::new());
        let mut model = grow(&mut random, 2 + seed as usize % 4, false, &mut 0);
        let root = format!("(root: {})", model.text("", &mut files));
        let keys =
            r#"(keys: [(name: "k0", default: false), (name: "k1", default: false), (name: "k2", default: false)])"#;
        let subtrees = files.iter().map(|(path, text)| (path.as_str(), text.as_str()));
        let mut rig = Rig::new(
            &[("a.tree.ron", root.as_str()), ("prowl.ron", keys)].into_iter().chain(subtrees).collect::<Vec<_>>(),
        );

        // Watching turns short cuts off.
        rig.brain.watch(seed % 3 == 0);
        let (mut scene, mut whole) = (Scene::default(), String::new());
        for tick in 0..=40 {
            (scene.tick, scene.log) = (tick, Vec::new());
            for (number, key) in scene.keys.iter_mut().enumerate() {
                *key ^= random.unit() < 0.2;
                rig.set(&format!("k{number}"), *key);
            }
            rig.bench.log.clear();
            if tick == 40 || random.unit() < 0.03 {
                model.abort(&mut scene);
                rig.abort();
            }
            if tick < 40 {
                assert_eq!(rig.status(), model.tick(&mut scene), "seed {seed}, tick {tick}: {root} {files:?}");
            }
            let found = rig.bench.log.join(" ");
            assert!(
                found.split_whitespace().eq(&scene.log),
                "seed {seed}, tick {tick}: {found}, not {:?}: {root} {files:?}",
                scene.log
            );
            whole = format!("{whole} {found}");
        }

        let mut entered = std::collections::BTreeSet::new();
        for word in whole.split_whitespace() {
            let is_in_turn = match word.split_at(1) {
                ("+", name) => entered.insert(name),
                ("-" | "!", name) => entered.remove(name),
                _ => entered.contains(word),
            };
            assert!(is_in_turn, "seed {seed}: {word} in {whole}");
        }
        assert!(entered.is_empty(), "seed {seed}: {entered:?} never ended");
        aborts += whole.matches('!').count();
    }
    assert!(aborts > 3000, "the trees must make for aborts, and made {aborts}");
}
