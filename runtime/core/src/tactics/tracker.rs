//! Tracks a lost target: engage, search, give up.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Stopwatch;

/// The state of a [`LostTargetTracker`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TrackerState {
    /// The agent has contact with the target, or lost it within the grace time.
    Engaged,
    /// The agent has lost contact, and is searching.
    Searching,
    /// The search time is over, or the agent has never had contact.
    #[default]
    GaveUp,
}

impl TrackerState {
    /// The name that blackboard keys, scripts and traces use.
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

/// Where an agent goes after it gives up a search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GiveUp {
    /// Back to its spawn point.
    #[default]
    ReturnToSpawn,
    /// It stays in the area that it searched.
    WanderThere,
}

/// Decides when an agent engages, searches for a lost target, and gives up. It starts as [`TrackerState::GaveUp`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LostTargetTracker {
    /// Seconds without contact before the target counts as lost.
    pub grace: f32,
    /// The length of a search, in seconds.
    pub search_time: f32,
    /// Where the agent goes after the search.
    pub then: GiveUp,
    pub(crate) state: TrackerState,
    /// While engaged, the time since the last contact. Otherwise the time since the state began.
    pub(crate) elapsed: Stopwatch,
    pub(crate) has_just_lost: bool,
}

impl LostTargetTracker {
    /// Creates a tracker that has had no contact yet.
    pub fn new(grace: f32, search_time: f32) -> Self {
        Self { grace, search_time, ..Self::default() }
    }

    /// Advances by `dt` seconds, and returns the state. Contact changes any state to Engaged.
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

    /// The current state.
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

    /// Changes the state to Engaged, as contact does.
    pub fn engage(&mut self) {
        self.change_to(TrackerState::Engaged);
    }

    /// Changes the state to GaveUp.
    pub fn reset(&mut self) {
        self.change_to(TrackerState::GaveUp);
    }

    fn change_to(&mut self, state: TrackerState) {
        self.state = state;
        self.elapsed = Stopwatch::default();
        self.has_just_lost = false;
    }
}
