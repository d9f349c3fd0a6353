//! What a game's own nodes did in one step, so that the step can be run again without their code.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use prowl_base::math::Random;
use prowl_nav::{NavAgent, SavedNavAgent};
use serde::{Deserialize, Serialize};

use super::{Command, EventKind, SavedPaths, Sim};
use crate::logic::{Blackboard, Context, EntityId, Signal, Status, Value};

/// All that the game's code did and said in a step.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Journal {
    /// Each agent's, in order.
    calls: BTreeMap<EntityId, Vec<RecordedCall>>,
    /// What utility inputs gave, by a hash of the question. Tracing asks more of them, so their order is no guide.
    readings: BTreeMap<u64, f32>,
}

/// What a node did before it returned, or turned to a child.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct RecordedCall {
    /// A hash of the node's kind.
    pub kind: u32,
    pub changes: Vec<Change>,
    pub outcome: CallOutcome,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum CallOutcome {
    TickChild(usize),
    AbortChild(usize),
    /// With its state, if it runs on.
    Return(Status, Vec<u8>),
}

/// One for each thing that [`Context`] and [`Agent`](super::Agent) let a game's node change.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Change {
    Key(String, Option<Value>),
    Random(Random),
    Fired(String),
    Signal(Signal),
    Event(EventKind),
    Command(Command),
    Warned(u64),
    Nav {
        agent: Box<SavedNavAgent>,
        #[serde(default)]
        path: SavedPaths,
    },
    Focus(Option<Value>),
    RequestsMade(u64),
}

/// An agent as a node found it.
pub(super) struct Before {
    blackboard: Blackboard,
    random: u64,
    nav: u64,
    focus: Option<Value>,
    requests_made: u64,
    /// The lengths of the lists that a node can only add to.
    fired: usize,
    signals: usize,
    outbox: usize,
    commands: usize,
    warnings: usize,
}

impl Before {
    pub fn of(cx: &Context<Sim>) -> Self {
        let body = &cx.agent.body;
        Self {
            blackboard: cx.blackboard.clone(),
            random: prowl_base::hash::of(cx.random),
            nav: prowl_base::hash::of(&body.nav),
            focus: body.focus.clone(),
            requests_made: body.requests_made,
            fired: cx.thought.fired.len(),
            signals: cx.thought.signals.len(),
            outbox: body.outbox.len(),
            commands: body.commands.len(),
            warnings: body.warnings.len(),
        }
    }

    pub fn changes(&self, cx: &Context<Sim>) -> Vec<Change> {
        let (body, names, now) = (&cx.agent.body, &cx.agent.view.names, &*cx.blackboard);
        let unset = self.blackboard.iter().filter(|(key, _)| !now.has(*key)).map(|(key, _)| (key, None));
        let set = now.iter().filter(|(key, value)| self.blackboard.value(*key) != Some(value));
        let keys = unset.chain(set.map(|(key, value)| (key, Some(value.clone()))));
        let fired = cx.thought.fired.iter().skip(self.fired).map(|&event| names.event_name(event).to_owned());
        let nav = body.nav.as_ref().filter(|_| prowl_base::hash::of(&body.nav) != self.nav);
        keys.map(|(key, value)| Change::Key(names.key_name(key).to_owned(), value))
            .chain((prowl_base::hash::of(cx.random) != self.random).then(|| Change::Random(cx.random.clone())))
            .chain(fired.map(Change::Fired))
            .chain(cx.thought.signals.iter().skip(self.signals).cloned().map(Change::Signal))
            .chain(body.outbox.iter().skip(self.outbox).cloned().map(Change::Event))
            .chain(body.commands.iter().skip(self.commands).cloned().map(Change::Command))
            .chain(body.warnings.iter().skip(self.warnings).copied().map(Change::Warned))
            .chain(nav.map(Change::of_nav))
            .chain((body.focus != self.focus).then(|| Change::Focus(body.focus.clone())))
            .chain((body.requests_made != self.requests_made).then_some(Change::RequestsMade(body.requests_made)))
            .collect()
    }
}

impl Change {
    fn of_nav(nav: &NavAgent) -> Self {
        let (agent, path) = nav.save();
        Self::Nav { agent: Box::new(agent), path: SavedPaths::new(&[path]) }
    }

    /// About how many bytes of memory it takes.
    fn size(&self) -> usize {
        match self {
            Self::Nav { path, .. } => size_of::<Self>() + size_of::<SavedNavAgent>() + path.size(),
            _ => size_of::<Self>(),
        }
    }

    pub fn make(&self, cx: &mut Context<Sim>) {
        let (body, names) = (&mut *cx.agent.body, &cx.agent.view.names);
        match self.clone() {
            Self::Key(name, value) => _ = names.find_key(&name).map(|key| cx.blackboard.put(key, value)),
            Self::Random(random) => *cx.random = random,
            Self::Fired(name) => names.find_event(&name).into_iter().for_each(|event| cx.thought.fire(event)),
            Self::Signal(signal) => cx.thought.signals.push(signal),
            Self::Event(event) => body.outbox.push(event),
            Self::Command(command) => body.commands.push(command),
            Self::Warned(fault) => body.warnings.push(fault),
            Self::Nav { agent, path } => body.nav = Some(NavAgent::restore(*agent, path.read().pop())),
            Self::Focus(focus) => body.focus = focus,
            Self::RequestsMade(count) => body.requests_made = count,
        }
    }
}

impl Journal {
    pub fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.readings.is_empty()
    }

    /// About how many bytes of memory it takes.
    pub fn size(&self) -> usize {
        let of_deed =
            |deed: &RecordedCall| size_of::<RecordedCall>() + deed.changes.iter().map(Change::size).sum::<usize>();
        let of_agent =
            |calls: &Vec<RecordedCall>| 4 * size_of::<RecordedCall>() + calls.iter().map(of_deed).sum::<usize>();
        512 + self.calls.values().map(of_agent).sum::<usize>() + 24 * self.readings.len()
    }
}

/// A journal for the length of its step. Agents reach it from many threads.
pub enum OpenJournal {
    Writing(Mutex<Journal>),
    /// With how many of each agent's deeds have been read.
    Reading(Arc<Journal>, Mutex<BTreeMap<EntityId, usize>>),
}

impl OpenJournal {
    pub(super) fn is_writing(&self) -> bool {
        matches!(self, Self::Writing(_))
    }

    fn write<T: Default>(&self, change: impl FnOnce(&mut Journal) -> T) -> T {
        let Self::Writing(journal) = self else { return T::default() };
        change(&mut journal.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(super) fn note_deed(&self, agent: EntityId, deed: RecordedCall) {
        self.write(|journal| journal.calls.entry(agent).or_default().push(deed));
    }

    pub(super) fn note_reading(&self, question: u64, value: f32) {
        self.write(|journal| journal.readings.insert(question, value));
    }

    /// What has been written.
    pub fn close(&self) -> Journal {
        self.write(std::mem::take)
    }

    /// An agent's next deed, if that is by a node of this kind.
    pub(super) fn next_deed(&self, agent: EntityId, kind: u32) -> Option<&RecordedCall> {
        let Self::Reading(journal, read) = self else { return None };
        let mut read = read.lock().unwrap_or_else(PoisonError::into_inner);
        let place = read.entry(agent).or_default();
        journal.calls.get(&agent)?.get(*place).filter(|deed| deed.kind == kind).inspect(|_| *place += 1)
    }

    pub(super) fn reading(&self, question: u64) -> Option<f32> {
        let Self::Reading(journal, _) = self else { return None };
        journal.readings.get(&question).copied()
    }
}
