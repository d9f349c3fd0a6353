//! Compiles and runs a state machine.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{BodyResult, Machine, Source, State, Transition};
use crate::logic::{
    AssetKind, AssetPath, Children, Compiler, Context, EventId, FindingCode, Forced, Host, Key, LogicId, Signal,
    Status, Test, Traced, Value, ValueType, did_you_mean,
};

pub(super) struct CompiledState {
    pub name: Arc<str>,
    pub body: Option<LogicId>,
    on_enter: Vec<(Key, Value)>,
    on_exit: Vec<(Key, Value)>,
    result_key: Option<Key>,
    ends_behavior: bool,
}

pub(super) struct CompiledTransition {
    /// Identifies the transition across a reload, even if it moves in the list.
    pub identity: u64,
    /// `None` is Any State.
    from: Option<Vec<usize>>,
    pub to: usize,
    pub when: Vec<Test>,
    pub event: Option<EventId>,
    pub min_time: f32,
    pub body: Option<BodyResult>,
    pub once: bool,
}

impl CompiledTransition {
    pub fn leads_from(&self, state: usize) -> bool {
        self.from.as_ref().map_or(self.to != state, |from| from.contains(&state))
    }
}

impl BodyResult {
    pub(super) fn is_met_by(self, result: Option<Status>) -> bool {
        match self {
            Self::Succeeded => result == Some(Status::Succeeded),
            Self::Failed => result == Some(Status::Failed),
            Self::Finished => result.is_some(),
        }
    }
}

/// A compiled state machine, which all agents share.
pub struct MachineProgram {
    pub(super) path: AssetPath,
    start: usize,
    pub(super) states: Vec<CompiledState>,
    pub(super) transitions: Vec<CompiledTransition>,
}

/// One agent's progress in a state machine.
#[derive(Clone, Debug, Default)]
pub struct MachineState {
    pub(super) active: Option<usize>,
    /// The tick on which the active state was entered.
    pub entered_at: u64,
    /// How the body last ended in this state.
    pub(super) result: Option<Status>,
    /// The index of the transition that led to the active state.
    pub last_transition: Option<usize>,
    /// The `once` transitions that have fired.
    pub(super) spent: Vec<usize>,
}

struct StateChange {
    to: usize,
    /// `None` if the state was forced.
    transition: Option<usize>,
}

impl MachineProgram {
    /// The result may be run only if no error was reported to `compiler`.
    pub(super) fn compile(path: &AssetPath, machine: &Machine, compiler: &mut Compiler) -> Self {
        if machine.states.is_empty() {
            compiler.error(FindingCode::EmptyLogic, "The machine has no states. Add one.".to_owned());
        }
        compiler.require_unique("states", "state", &machine.states, |state| &state.name);
        let indices: BTreeMap<&str, usize> = machine.states.iter().map(|state| state.name.as_str()).zip(0..).collect();
        let find = |compiler: &mut Compiler, name: &str| {
            indices.get(name).copied().unwrap_or_else(|| {
                let hint = did_you_mean(name, indices.keys().copied()).unwrap_or_else(|| " Pick another.".to_owned());
                compiler.error(FindingCode::UnknownState, format!("The machine has no state named `{name}`.{hint}"));
                0
            })
        };
        // Transitions between the same states are told apart by their order.
        let mut duplicates = BTreeMap::new();
        let mut identity = |transition: &Transition| {
            let ends = prowl_base::hash::of(&(&transition.from, &transition.to));
            let number = duplicates.entry(ends).and_modify(|count| *count += 1).or_insert(0_u32);
            prowl_base::hash::of(&(ends, number))
        };
        super::lint::warn(machine, compiler);
        Self {
            start: machine.start.as_ref().map_or(0, |name| compiler.in_field("start", |compiler| find(compiler, name))),
            states: compiler.each("states", &machine.states, compile_state),
            transitions: compiler
                .each("transitions", &machine.transitions, |c, t| compile_transition(c, t, identity(t), find)),
            path: path.clone(),
        }
    }

    /// The id by which a trace refers to the transition with this index.
    pub fn transition_identity(&self, index: usize) -> Option<u64> {
        Some(self.transitions.get(index)?.identity)
    }

    /// The name and the body of the active state.
    pub fn active(&self, state: &MachineState) -> Option<(&Arc<str>, Option<LogicId>)> {
        let active = self.states.get(state.active?)?;
        Some((&active.name, active.body))
    }

    pub(super) fn tick<H: Host>(
        &self,
        state: &mut MachineState,
        cx: &mut Context<H>,
        children: &mut impl Children<H>,
    ) -> Status {
        let mut active = match state.active {
            Some(active) => active,
            None => self.enter(self.start, state, cx),
        };
        if cx.tick_state.records_values() {
            let decision = self.decision(active, state, cx);
            cx.tick_state.note(|| Traced::Decision(decision.into()));
        }
        if let Some(StateChange { to, transition }) = self.next_state(active, state, cx) {
            if let Some(fired) = transition {
                cx.tick_state.note(|| Traced::Started(self.path.clone(), fired));
                if self.transitions[fired].once {
                    state.spent.push(fired);
                }
            }
            cx.tick_state.has_changed_state = true;
            state.last_transition = transition;
            self.exit(active, cx, children);
            active = self.enter(to, state, cx);
        }

        let active = &self.states[active];
        cx.tick_state.signals.push(Signal::StateUpdated(active.name.clone()));
        H::after_state_signal(cx);
        let status = active.body.map_or(Status::Running, |body| children.tick(body, cx));
        if status != Status::Running {
            state.result = Some(status);
            let (code, end) =
                if status == Status::Succeeded { (1, Key::BEHAVIOR_DONE) } else { (2, Key::BEHAVIOR_FAILED) };
            if let Some(key) = active.result_key {
                cx.blackboard.set(key, Value::Int(code));
            }
            if active.ends_behavior {
                cx.blackboard.set(end, true);
            }
        }
        Status::Running
    }

    pub(super) fn abort<H: Host>(
        &self,
        state: &mut MachineState,
        cx: &mut Context<H>,
        children: &mut impl Children<H>,
    ) {
        if let Some(active) = state.active.take() {
            self.exit(active, cx, children);
            state.last_transition = None;
            state.spent.clear();
        }
    }

    /// The state to change to in this think, if any.
    fn next_state<H: Host>(&self, active: usize, state: &MachineState, cx: &mut Context<H>) -> Option<StateChange> {
        if let Some(Forced::State(name)) = &cx.tick_state.forced {
            // The forced state may belong to a nested machine, so no transition may fire and abort that machine first.
            let forced = self.states.iter().position(|other| other.name == *name)?;
            cx.tick_state.forced = None;
            return Some(StateChange { to: forced, transition: None });
        }
        if cx.tick_state.has_changed_state {
            return None;
        }
        let fired = self.transition_to_fire(active, state, cx)?;
        let event = self.transitions[fired].event;
        if cx.tick_state.uninterruptible_count > 0 {
            // The transition waits for the Uninterruptible node to end, and its event must not be lost.
            if let Some(event) = event {
                cx.tick_state.events.keep_from(event);
            }
            return None;
        }
        if let Some(event) = event {
            cx.tick_state.events.keep_after(event);
        }
        Some(StateChange { to: self.transitions[fired].to, transition: Some(fired) })
    }

    /// The first transition in the list that can fire. Events are handled in the order of their ticks, so that the
    /// result does not depend on whether a think fell between them.
    pub(super) fn transition_to_fire<H: Host>(
        &self,
        active: usize,
        state: &MachineState,
        cx: &Context<H>,
    ) -> Option<usize> {
        let mut able = (0..self.transitions.len()).filter(|&index| self.fires(index, active, state, cx));
        let first = able.next()?;
        if self.transitions[first].event.is_none() {
            return Some(first);
        }
        std::iter::once(first).chain(able).min_by_key(|&index| self.event_tick(index, cx).unwrap_or(u64::MAX))
    }

    /// The tick on which a transition's event was fired, if it has an event and this think sees it.
    fn event_tick<H: Host>(&self, index: usize, cx: &Context<H>) -> Option<u64> {
        Some(cx.tick_state.events.first(self.transitions[index].event?)?.tick)
    }

    fn fires<H: Host>(&self, index: usize, active: usize, state: &MachineState, cx: &Context<H>) -> bool {
        let transition = &self.transitions[index];
        transition.leads_from(active)
            && !(transition.once && state.spent.contains(&index))
            && transition.event.is_none_or(|event| cx.tick_state.events.first(event).is_some())
            && transition.body.is_none_or(|wanted| wanted.is_met_by(state.result))
            && transition.when.iter().all(|test| test.holds(cx))
            && cx.clock.has_passed(transition.min_time, state.entered_at)
    }

    fn enter<H: Host>(&self, index: usize, state: &mut MachineState, cx: &mut Context<H>) -> usize {
        state.active = Some(index);
        state.entered_at = cx.clock.tick;
        state.result = None;
        let entered = &self.states[index];
        cx.blackboard.set(Key::STATE, entered.name.clone());
        if let Some(key) = entered.result_key {
            cx.blackboard.set(key, Value::Int(0));
        }
        for (key, value) in &entered.on_enter {
            cx.blackboard.set(*key, value.clone());
        }
        cx.tick_state.signals.push(Signal::StateEntered(entered.name.clone()));
        H::after_state_signal(cx);
        index
    }

    fn exit<H: Host>(&self, index: usize, cx: &mut Context<H>, children: &mut impl Children<H>) {
        let left = &self.states[index];
        if let Some(body) = left.body {
            children.abort(body, cx);
        }
        H::stop_moving(&mut cx.agent);
        for (key, value) in &left.on_exit {
            cx.blackboard.set(*key, value.clone());
        }
        cx.tick_state.signals.push(Signal::StateExited(left.name.clone()));
        H::after_state_signal(cx);
    }
}

fn compile_state(compiler: &mut Compiler, state: &State) -> CompiledState {
    if state.body.is_some() && !state.tasks.is_empty() {
        compiler.error(
            FindingCode::ConflictingSettings,
            "This state has both a body and tasks to run. Keep one.".to_owned(),
        );
    }
    let mut tasks = None;
    if !state.tasks.is_empty() {
        tasks = Some(compiler.in_field("tasks", |compiler| compiler.run_tasks(&state.name, &state.tasks)));
    }
    CompiledState {
        name: state.name.as_str().into(),
        body: state
            .body
            .as_ref()
            .and_then(|body| compiler.in_field("body", |c| c.refer_to(body, &AssetKind::RUNNABLE)))
            .or(tasks),
        on_enter: compiler.assignments("on_enter", &state.on_enter),
        on_exit: compiler.assignments("on_exit", &state.on_exit),
        result_key: state.result_key.as_ref().map(|key| compiler.write_key("A state's result", key, &[ValueType::Int])),
        ends_behavior: state.ends_behavior,
    }
}

fn compile_transition(
    compiler: &mut Compiler,
    transition: &Transition,
    identity: u64,
    find: impl Fn(&mut Compiler, &str) -> usize,
) -> CompiledTransition {
    compiler.require("min_time", transition.min_time, 0.0..=1e6);
    let from = compiler.in_field("from", |compiler| match &transition.from {
        Source::Any => None,
        Source::States(names) => {
            if names.is_empty() {
                compiler.error(
                    FindingCode::MissingValue,
                    "The transition leads from no state. Pick one, or Any State.".to_owned(),
                );
            }
            Some(names.iter().map(|name| find(compiler, name)).collect())
        }
    });
    CompiledTransition {
        identity,
        from,
        to: compiler.in_field("to", |compiler| find(compiler, &transition.to)),
        when: compiler.each("when", &transition.when, |c, test| Test::compile(test, c)).into_iter().flatten().collect(),
        event: transition.event.as_ref().map(|event| compiler.awaits(event)),
        min_time: transition.min_time,
        body: transition.body,
        once: transition.once,
    }
}
