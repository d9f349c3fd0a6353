//! A brain's state in a form that does not depend on how its logic was compiled. Saved games and reloads both use it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use prowl_base::math::Random;
use serde::{Deserialize, Serialize};

use super::runner::Runner;
use super::utility::Archetype;
use super::{Brain, BrainKind, Downcast, DynamicSubtree, Library, Run, RunState};
use crate::logic::{
    AssetPath, BrainTickState, Clock, Context, DefaultsChange, EventQueue, Forced, Host, Names, Scope, Value,
};

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedBrain<'a> {
    pub logic: Option<AssetPath>,
    /// The keys that differ from the saved world's defaults.
    keys: BTreeMap<Cow<'a, str>, Value>,
    /// The keys that have a default there, but are unset.
    #[serde(default)]
    unset_keys: BTreeSet<Cow<'a, str>>,
    events: Vec<Cow<'a, str>>,
    /// The tick on which each of the events was fired.
    #[serde(default)]
    event_ticks: Vec<u64>,
    cooldowns: Cow<'a, [(u64, u64)]>,
    forced: Option<Forced>,
    random: Random,
    last_think: Option<u64>,
    /// The identities of the task's program and of its node.
    last_task: Option<(u64, Scope)>,
    runs: SavedRuns,
}

/// Each run, by the identity of its program.
type SavedRuns = BTreeMap<u64, SavedRun>;

macro_rules! define_saved_run {
    ($($kind:ident($type:ty): $trait:ident)*) => {
        /// The saved state of one program. Saved games hold the names of the variants, which come from the asset table.
        #[derive(Serialize, Deserialize)]
        pub(super) enum SavedRun {
            $($kind(<$type as $trait>::Saved),)*
        }
    };
}
crate::asset_table!(brains => define_saved_run);

impl SavedBrain<'_> {
    pub fn running_nodes(&self) -> impl Iterator<Item = Scope> + '_ {
        self.runs
            .values()
            .filter_map(|run| if let SavedRun::Tree(tree) = run { Some(tree.running()) } else { None })
            .flatten()
    }
}

impl Brain {
    pub(crate) fn save<'a, H: Host>(&'a self, library: &Library<H>, names: &'a Names) -> SavedBrain<'a> {
        let mut keys = BTreeMap::new();
        let mut unset_keys = BTreeSet::new();
        for (key, value) in self.blackboard.differences_from(&library.defaults) {
            let name = Cow::from(names.key_name(key));
            if let Some(value) = value {
                keys.insert(name, value.clone());
            } else {
                unset_keys.insert(name);
            }
        }
        SavedBrain {
            logic: self.logic(library).cloned(),
            keys,
            unset_keys,
            events: self.tick_state.events.waiting().iter().map(|fired| names.event_name(fired.event).into()).collect(),
            event_ticks: self.tick_state.events.waiting().iter().map(|fired| fired.tick).collect(),
            cooldowns: self.tick_state.cooldowns.as_slice().into(),
            forced: self.tick_state.forced.clone(),
            random: self.random.clone(),
            last_think: self.last_think,
            last_task: self
                .tick_state
                .last_task
                .and_then(|task| Some((library.identity(task.0), library.origin(task)?.1.scope))),
            runs: save_runs(&self.runs, library),
        }
    }

    /// The id of each running cooldown, of a node or of a behavior, and the ticks that are left of it.
    pub(crate) fn cooldowns_left<H: Host>(&self, library: &Library<H>, clock: Clock) -> Vec<(u64, u64)> {
        let mut all = self.tick_state.cooldowns.clone();
        for run in &self.runs {
            let archetype = library.program(run.logic).and_then(Archetype::program);
            if let Some((archetype, state)) = archetype.zip(Archetype::state(&run.state)) {
                all.extend(archetype.cooldowns(state, clock));
            }
        }
        all.into_iter()
            .filter(|&(_, ends_at)| ends_at > clock.tick)
            .map(|(id, ends_at)| (id, ends_at - clock.tick))
            .collect()
    }

    /// Takes the id of each cooldown, and the tick on which it ends.
    pub(crate) fn set_cooldowns(&mut self, cooldowns: Vec<(u64, u64)>) {
        self.tick_state.cooldowns = cooldowns;
    }

    pub(crate) fn count_uninterruptible_in<H: Host>(&mut self, dynamic_subtree: &DynamicSubtree<H>) {
        self.tick_state.uninterruptible_count +=
            dynamic_subtree.run().map_or(0, |(_, tree, state)| tree.running_uninterruptible_count(state));
    }

    pub(crate) fn restore<H: Host>(
        saved: &SavedBrain,
        library: &Library<H>,
        names: &mut Names,
        defaults: &DefaultsChange,
    ) -> Self {
        let mut blackboard = defaults.blank();
        for (name, value) in &saved.keys {
            blackboard.set(names.key(name), value.clone());
        }
        for name in &saved.unset_keys {
            blackboard.remove(names.key(name));
        }
        defaults.apply(&mut blackboard);
        let mut events = EventQueue::default();
        for (index, name) in saved.events.iter().enumerate() {
            events.fire(names.event(name), saved.event_ticks.get(index).copied().unwrap_or(0));
        }
        let tick_state = BrainTickState {
            events,
            cooldowns: saved.cooldowns.to_vec(),
            forced: saved.forced.clone(),
            ..BrainTickState::default()
        };
        let runs = restore_runs(library, saved.logic.as_ref(), &saved.runs);
        let mut brain =
            Self { blackboard, random: saved.random.clone(), runs, tick_state, last_think: saved.last_think };
        brain.tick_state.uninterruptible_count =
            brain.trees(library).map(|(_, tree, state)| tree.running_uninterruptible_count(state)).sum::<u32>();
        brain.tick_state.last_task = saved.last_task.and_then(|(program, node)| library.find_node(program, node));
        brain
    }

    /// Switches to other logic or to a newer library. It aborts only what was removed, moved or changed in kind. `also`
    /// runs after that, with the same context.
    pub(crate) fn reload<'a, H: Host>(
        &'a mut self,
        (old, new): (&Library<H>, &Library<H>),
        logic: Option<&AssetPath>,
        agent: H::Agent<'a>,
        clock: Clock,
        also: impl FnOnce(&mut Context<H>),
    ) {
        let Self { blackboard, random, runs, tick_state, .. } = self;
        tick_state.signals.clear();
        let mut cx = Context { agent, blackboard, random, clock, dt: 0.0, tick_state };
        if let Some(root) = runs.first().map(|run| run.logic) {
            Runner { library: old, runs }.abort_removed(
                root,
                new,
                logic.and_then(|logic| new.runnable(logic)),
                &mut cx,
            );
        }
        also(&mut cx);
        // These refer to programs and nodes by their indices in the old library.
        if let Some(trace) = &mut cx.tick_state.trace {
            trace.entries.clear();
        }
        cx.tick_state.last_task = None;
        cx.tick_state.failed_tree = None;
        *runs = restore_runs(new, logic, &save_runs(runs, old));
    }
}

fn save_runs<H: Host>(runs: &[Run], library: &Library<H>) -> SavedRuns {
    let save = |run: &Run| {
        let saved = run.state.save(library.program(run.logic)?)?;
        Some((library.identity(run.logic), saved))
    };
    runs.iter().filter_map(save).collect()
}

fn restore_runs<H: Host>(library: &Library<H>, logic: Option<&AssetPath>, saved: &SavedRuns) -> Vec<Run> {
    let mut runs = Run::all_under(library, logic).unwrap_or_default();
    // A program comes after all that can run it, so one pass follows the running programs from the top down.
    let mut active = runs.first().map(|run| run.logic);
    for run in &mut runs {
        let may_run = active == Some(run.logic);
        if let Some(program) = library.program(run.logic)
            && let Some(saved) = saved.get(&library.identity(run.logic))
            && let Some(state) = RunState::restore(program, saved, may_run)
        {
            run.state = state;
        }
        if may_run {
            active = run.active_choice(library).and_then(|choice| choice.body);
        }
    }
    runs
}
