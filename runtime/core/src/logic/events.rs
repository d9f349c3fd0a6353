//! The events that are fired at a brain, in order.

use smallvec::SmallVec;

use super::EventId;

/// With this many events waiting, an event that is waiting already is not added again. So a game that fires faster
/// than the brain thinks cannot build an endless backlog.
const MAX_BACKLOG: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FiredEvent {
    pub event: EventId,
    /// The tick on which it was fired.
    pub tick: u64,
}

#[derive(Clone, Debug, Default)]
pub struct EventQueue {
    /// The events that the present think sees.
    seen: SmallVec<[FiredEvent; 1]>,
    /// The index in `seen` from which events are kept for the next think.
    kept_from: Option<u32>,
    /// The events that the next think will see.
    waiting: SmallVec<[FiredEvent; 1]>,
}

impl EventQueue {
    pub fn fire(&mut self, event: EventId, tick: u64) {
        let fired = FiredEvent { event, tick };
        let is_backlog = self.waiting.len() >= MAX_BACKLOG && self.waiting.iter().any(|other| other.event == event);
        if self.waiting.last() != Some(&fired) && !is_backlog {
            self.waiting.push(fired);
        }
    }

    pub fn waiting(&self) -> &[FiredEvent] {
        &self.waiting
    }

    #[inline]
    pub fn begin_think(&mut self) {
        if !self.waiting.is_empty() {
            self.seen = std::mem::take(&mut self.waiting);
        }
    }

    /// Forgets the events that this think saw, except those that are kept.
    #[inline]
    pub fn end_think(&mut self) {
        if let Some(first) = self.kept_from.take() {
            let later = std::mem::take(&mut self.waiting);
            for FiredEvent { event, tick } in
                std::mem::take(&mut self.seen).into_iter().skip(first as usize).chain(later)
            {
                self.fire(event, tick);
            }
        }
        self.seen.clear();
    }

    /// The first time that an event was fired, if this think sees it.
    #[inline]
    pub fn first(&self, event: EventId) -> Option<FiredEvent> {
        self.seen.iter().copied().find(|fired| fired.event == event)
    }

    /// Keeps the events that were fired after this one for the next think.
    pub fn keep_after(&mut self, event: EventId) {
        self.keep(event, 1);
    }

    /// Keeps this event too.
    pub fn keep_from(&mut self, event: EventId) {
        self.keep(event, 0);
    }

    fn keep(&mut self, event: EventId, skipped: u32) {
        let Some(index) = self.seen.iter().position(|fired| fired.event == event) else { return };
        let first = index as u32 + skipped;
        self.kept_from = Some(self.kept_from.map_or(first, |other| other.min(first)));
    }
}
