//! The aggro table: how much threat each attacker has built up.

use serde::{Deserialize, Serialize};

use super::Stopwatch;

/// An aggro total for each source, and a focus that changes only when another source clearly leads.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[doc(alias("ThreatTable", "HateList"))]
pub struct AggroTable<Id> {
    /// Sorted by id.
    pub(crate) entries: Vec<(Id, f32)>,
    /// The source in focus, and how long it has been the focus.
    pub(crate) focus: Option<(Id, Stopwatch)>,
}

impl<Id> Default for AggroTable<Id> {
    fn default() -> Self {
        Self { entries: Vec::new(), focus: None }
    }
}

impl<Id: Copy + Ord> AggroTable<Id> {
    /// Adds to a source's total. A negative amount lowers the total, but not below 0.
    pub fn add(&mut self, source: Id, amount: f32) {
        let total = (self.value(source) + amount).clamp(0.0, f32::MAX);
        match self.entries.binary_search_by_key(&source, |(id, _)| *id) {
            _ if total.is_nan() => {}
            Ok(known) => self.entries[known].1 = total,
            Err(place) => self.entries.insert(place, (source, total)),
        }
    }

    /// Adds to a source's total, up to `cap`. A total that is already above `cap` does not change.
    pub fn first_contact(&mut self, source: Id, amount: f32, cap: f32) {
        self.add(source, amount.min((cap - self.value(source)).max(0.0)));
    }

    /// Lowers every total by `rate` per second, down to 0.
    pub fn decay(&mut self, rate: f32, dt: f32) {
        let loss = (rate * dt).max(0.0);
        for (_, total) in &mut self.entries {
            *total = (*total - loss).max(0.0);
        }
    }

    /// Removes the sources that are at or below `floor`.
    pub fn prune(&mut self, floor: f32) {
        self.retain(|_, total| total > floor);
    }

    /// The source with the highest total. Ties go to the lowest id.
    pub fn top(&self) -> Option<Id> {
        self.top_among(|_| true)
    }

    /// A source's total, or 0.
    pub fn value(&self, source: Id) -> f32 {
        self.iter().find(|(id, _)| *id == source).map_or(0.0, |(_, total)| total)
    }

    /// Removes a source.
    pub fn remove(&mut self, source: Id) {
        self.retain(|id, _| id != source);
    }

    /// Removes all sources.
    pub fn clear(&mut self) {
        self.retain(|_, _| false);
    }

    /// How many sources there are.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether the table has no sources.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Each source with its total, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = (Id, f32)> + '_ {
        self.entries.iter().copied()
    }

    /// The source in focus.
    pub fn focus(&self) -> Option<Id> {
        self.focus.map(|(id, _)| id)
    }

    /// Advances by `dt` seconds, and returns the focus.
    ///
    /// The focus changes to the top source when the old focus has lasted `dwell` seconds and the top source leads it by
    /// more than `margin`. If there is no focus, the top source gets it at once.
    pub fn update_focus(&mut self, dt: f32, dwell: f32, margin: f32) -> Option<Id> {
        self.update_focus_among(dt, dwell, margin, |_| true)
    }

    pub(crate) fn update_focus_among(
        &mut self,
        dt: f32,
        dwell: f32,
        margin: f32,
        counts: impl Fn(Id) -> bool,
    ) -> Option<Id> {
        if let Some((_, held)) = &mut self.focus {
            held.add(dt);
        }
        let top = self.top_among(&counts);
        let stays = |&(focus, held): &(Id, Stopwatch)| {
            let is_beaten = top.is_some_and(|top| top != focus && self.value(top) - self.value(focus) > margin);
            counts(focus) && !(is_beaten && held.has_reached(dwell))
        };
        self.focus = self.focus.filter(stays).or(top.map(|top| (top, Stopwatch::default())));
        self.focus()
    }

    fn top_among(&self, counts: impl Fn(Id) -> bool) -> Option<Id> {
        let counted = self.iter().filter(|(id, _)| counts(*id));
        counted.reduce(|top, other| if other.1 > top.1 { other } else { top }).map(|(id, _)| id)
    }

    pub(crate) fn retain(&mut self, keeps: impl Fn(Id, f32) -> bool) {
        self.entries.retain(|&(id, total)| keeps(id, total));
        self.focus = self.focus.filter(|(focus, _)| self.entries.iter().any(|(id, _)| id == focus));
    }
}
