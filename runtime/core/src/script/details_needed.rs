//! Finds out whether a script asks for the details of other entities.

use super::uses::{Call, Uses};
use crate::sim::DetailsNeeded;

/// The functions that read an entity's details, each with the number of arguments that includes that entity.
const ASK_FOR_DETAILS: [(&str, usize); 26] = [
    ("nav_status", 1),
    ("destination", 1),
    ("top_speed", 1),
    ("has_path", 1),
    ("is_path_partial", 1),
    ("is_trapped", 1),
    ("waiting_for", 1),
    ("wait_reason", 1),
    ("is_held_on_link", 1),
    ("targets", 1),
    ("can_see", 2),
    ("is_aware_of", 2),
    ("last_known_position", 2),
    ("awareness", 2),
    ("in_contact", 1),
    ("focus", 1),
    ("squad", 1),
    ("squadmates", 1),
    ("alert", 1),
    ("last_attacker", 1),
    ("top_aggro", 1),
    ("tracker_state", 1),
    ("route_name", 1),
    ("noticed", 1),
    ("can_search", 1),
    ("meeting_partner", 1),
];

impl Uses {
    pub(super) fn details_needed(&self) -> DetailsNeeded {
        self.calls.iter().map(details_needed_by).max().unwrap_or(DetailsNeeded::Snapshots)
    }
}

fn details_needed_by(call: &Call) -> DetailsNeeded {
    match (call.function.as_str(), call.built_in_count()) {
        // A function pointer may lead to any function.
        ("remaining_distance", 1) | ("Fn", _) => DetailsNeeded::PathLengths,
        called if ASK_FOR_DETAILS.contains(&called) => DetailsNeeded::Details,
        _ => DetailsNeeded::Snapshots,
    }
}
