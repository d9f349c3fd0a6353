//! What a game's own nodes did in one step, so that the step can be replayed without their code.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::change::Change;
use crate::logic::{EntityId, Status};

/// Everything that the game's nodes changed and returned in one step.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Journal {
    /// Each agent's calls, in order.
    calls: BTreeMap<EntityId, Vec<RecordedCall>>,
    /// The results of utility inputs, by a hash of their arguments. Tracing reads more inputs, so their order would differ.
    readings: BTreeMap<u64, f32>,
}

/// What a node did until it returned, or until it ticked or aborted a child.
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
    /// With the node's state, if it is still running.
    Return(Status, Vec<u8>),
}

impl Journal {
    /// Whether no game node ran.
    pub fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.readings.is_empty()
    }

    /// About how many bytes of memory the journal takes.
    pub fn size(&self) -> usize {
        let of_call =
            |call: &RecordedCall| size_of::<RecordedCall>() + call.changes.iter().map(Change::size).sum::<usize>();
        let of_agent =
            |calls: &Vec<RecordedCall>| 4 * size_of::<RecordedCall>() + calls.iter().map(of_call).sum::<usize>();
        512 + self.calls.values().map(of_agent).sum::<usize>() + 24 * self.readings.len()
    }
}

/// A journal during its step. Agents use it from many threads.
pub enum OpenJournal {
    /// The step is being recorded.
    Writing(Mutex<Journal>),
    /// The step is being replayed. The map has the number of calls that each agent has replayed.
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

    pub(super) fn record_call(&self, agent: EntityId, call: RecordedCall) {
        self.write(|journal| journal.calls.entry(agent).or_default().push(call));
    }

    pub(super) fn record_reading(&self, arguments: u64, value: f32) {
        self.write(|journal| journal.readings.insert(arguments, value));
    }

    /// Takes what has been recorded.
    pub fn close(&self) -> Journal {
        self.write(std::mem::take)
    }

    /// Takes an agent's next recorded call, if a node of this kind made it.
    pub(super) fn next_call(&self, agent: EntityId, kind: u32) -> Option<&RecordedCall> {
        let Self::Reading(journal, replayed) = self else { return None };
        let mut replayed = replayed.lock().unwrap_or_else(PoisonError::into_inner);
        let index = replayed.entry(agent).or_default();
        let call = journal.calls.get(&agent)?.get(*index)?;
        if call.kind != kind {
            return None;
        }
        *index += 1;
        Some(call)
    }

    pub(super) fn reading(&self, arguments: u64) -> Option<f32> {
        let Self::Reading(journal, _) = self else { return None };
        journal.readings.get(&arguments).copied()
    }
}
