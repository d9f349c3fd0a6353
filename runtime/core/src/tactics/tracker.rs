//! What to do about a target that has slipped away.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Stopwatch;

/// How a hunt stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TrackerState {
    /// It is in contact, or was a moment ago.
    Engaged,
    /// It has lost contact, and looks for the target.
    Searching,
    /// It has searched for long enough, or has never had contact.
    #[default]
    GaveUp,
}

impl TrackerState {
    /// As keys, scripts and traces have it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Engaged => "Engaged",
            Self::Searching => "Searching",
            Self::GaveUp => "GaveUp",
        }
    }
}

impl std::fmt::Display for TrackerState {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(if *self == Self::GaveUp { "Gave up" } else { self.name() })
    }
}

/// Where one that has given up goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GiveUp {
    /// Back to where it started.
    #[default]
    ReturnToSpawn,
    /// Nowhere: it wanders where it searched.
    WanderThere,
}

/// Turns moments of contact into engaging, searching and giving up. It starts as [`TrackerState::GaveUp`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LostTargetTracker {
    /// Seconds without contact before that counts as lost. With 0 it does at once.
    pub grace: f32,
    /// Seconds for which it searches.
    pub search_time: f32,
    /// What it does after that.
    pub then: GiveUp,
    pub(crate) state: TrackerState,
    /// Since contact while it is engaged, and since the search began after that.
    pub(crate) elapsed: Stopwatch,
    pub(crate) has_just_lost: bool,
}

impl LostTargetTracker {
    /// One that has had no contact yet.
    pub fn new(grace: f32, search_time: f32) -> Self {
        Self { grace, search_time, ..Self::default() }
    }

    /// Lets `dt` seconds pass. Contact engages it from any state.
    pub fn update(&mut self, dt: f32, in_contact: bool) -> TrackerState {
        self.has_just_lost = false;
        self.elapsed.add(dt);
        match self.state {
            _ if in_contact => self.engage(),
            TrackerState::Engaged if self.elapsed.has_reached(self.grace) => {
                self.change_to(TrackerState::Searching);
                self.has_just_lost = true;
            }
            TrackerState::Searching if self.elapsed.has_reached(self.search_time) => self.reset(),
            _ => {}
        }
        self.state
    }

    /// How it stands.
    pub fn state(&self) -> TrackerState {
        self.state
    }

    /// True after the one update in which contact was lost.
    pub fn has_just_lost(&self) -> bool {
        self.has_just_lost
    }

    /// From 0 as a search begins to 1 as it ends. It is 0 while engaged, and 1 after giving up.
    pub fn search_progress(&self) -> f32 {
        match self.state {
            TrackerState::Engaged => 0.0,
            TrackerState::Searching if self.search_time > 0.0 => (self.elapsed.seconds() / self.search_time).min(1.0),
            _ => 1.0,
        }
    }

    /// Where to go: the last known position, or after giving up wherever [`then`](Self::then) says.
    pub fn goal(&self, last_known: Vec3, spawn: Vec3) -> Vec3 {
        if (self.state, self.then) == (TrackerState::GaveUp, GiveUp::ReturnToSpawn) { spawn } else { last_known }
    }

    /// Engages it, as contact does.
    pub fn engage(&mut self) {
        self.change_to(TrackerState::Engaged);
    }

    /// Makes it give up.
    pub fn reset(&mut self) {
        self.change_to(TrackerState::GaveUp);
    }

    fn change_to(&mut self, state: TrackerState) {
        (self.state, self.elapsed, self.has_just_lost) = (state, Stopwatch::default(), false);
    }
}
