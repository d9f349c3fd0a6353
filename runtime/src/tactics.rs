//! Twelve small tools for combat and stealth. Each is a plain type or function that needs no world. The tools that
//! keep track of entities accept any type of id. The types for a world's searches and meetings are here too.
//!
//! ```
//! use prowl_runtime::tactics::{LostTargetTracker, TrackerState};
//!
//! let mut tracker = LostTargetTracker::new(0.0, 5.0);
//! assert_eq!(tracker.update(0.1, true), TrackerState::Engaged);
//! assert_eq!(tracker.update(0.1, false), TrackerState::Searching);
//! assert_eq!(tracker.update(5.0, false), TrackerState::GaveUp);
//! ```

pub use prowl_core::sim::squad::{MeetingOptions, MeetingState, SearchCell, SearchMap, SearchOptions};
pub use prowl_core::tactics::{
    AggroTable, AlertMemory, Band, GateEffect, GateVerdict, GiveUp, LostTargetTracker, NoiseBus, PainMemory, Ring,
    RingBearing, RingRequest, RingSlot, StatGate, SurroundRing, Tactic, TensionDirector, TensionPhase, TensionSettings,
    Threat, Threshold, TrackerState, Viewpoint, in_field_of_view, is_heard, nearest_visible, pick_tactic,
    stop_distance, threat_score,
};
