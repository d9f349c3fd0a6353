//! Finds the keys, states, behaviors, events, doors, routes and assets that a script names, for the checker to look up.

use super::uses::{Call, Receiver, Uses};
use super::{Rhai, api};
use crate::logic::AssetKind;

/// What a script does with a name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Usage {
    ReadsOwnKey,
    ReadsOthersKey,
    WritesOwnKey,
    WritesOthersKey,
    ForcesState,
    ForcesBehavior,
    FiresEvent,
    NamesDoor,
    NamesRoute,
    /// It needs an asset of one of these kinds.
    NeedsAsset(&'static [AssetKind]),
}

/// Each function that takes a name, with the index of that argument.
const TAKE_NAMES: [(&str, usize, Usage); 26] = [
    ("get", 0, Usage::ReadsOwnKey),
    ("get_or", 0, Usage::ReadsOwnKey),
    ("has", 0, Usage::ReadsOwnKey),
    ("unset", 0, Usage::ReadsOwnKey),
    ("key_of", 1, Usage::ReadsOthersKey),
    ("set", 0, Usage::WritesOwnKey),
    ("set_key_of", 1, Usage::WritesOthersKey),
    ("force_state", 0, Usage::ForcesState),
    ("stat_gate", 3, Usage::ForcesState),
    ("force_behavior", 0, Usage::ForcesBehavior),
    ("fire", 0, Usage::FiresEvent),
    ("open_door", 0, Usage::NamesDoor),
    ("shut_door", 0, Usage::NamesDoor),
    ("lock_door", 0, Usage::NamesDoor),
    ("unlock_door", 0, Usage::NamesDoor),
    ("is_door_open", 0, Usage::NamesDoor),
    ("is_door_locked", 0, Usage::NamesDoor),
    ("door_openness", 0, Usage::NamesDoor),
    ("door_position", 0, Usage::NamesDoor),
    ("door_opened_by", 0, Usage::NamesDoor),
    ("has_key_to", 0, Usage::NamesDoor),
    ("set_route", 0, Usage::NamesRoute),
    ("set_logic", 0, Usage::NeedsAsset(&AssetKind::RUNNABLE)),
    ("run_query", 0, Usage::NeedsAsset(&[AssetKind::Query])),
    ("spawn_prefab", 0, Usage::NeedsAsset(&[AssetKind::Prefab])),
    ("set_spawner_prefab", 0, Usage::NeedsAsset(&[AssetKind::Prefab])),
];

/// One call that is given a name.
#[derive(Debug)]
pub(crate) struct Reference {
    pub function: &'static str,
    pub usage: Usage,
    /// `None` if it is known only when the script runs.
    pub name: Option<String>,
    pub line: Option<usize>,
}

impl Rhai {
    pub(super) fn references_in(&self, uses: &Uses) -> Vec<Reference> {
        uses.calls.iter().filter_map(|call| self.reference_in(call)).collect()
    }

    fn reference_in(&self, call: &Call) -> Option<Reference> {
        let (function, index, usage) = TAKE_NAMES.into_iter().find(|(function, ..)| *function == call.function)?;
        // Maps, arrays and the script itself may have functions with the same names.
        let is_own =
            self.ast.iter_functions().any(|own| own.name == function && own.params.len() == call.arguments.len());
        if is_own || call.receiver == Receiver::This || !api::has_function(function, call.built_in_count()) {
            return None;
        }
        let name = match function {
            "stat_gate" => Some(call.literal(index)?.strip_prefix("ForceState ")?),
            _ => call.literal(index),
        };
        Some(Reference { function, usage, name: name.map(str::to_owned), line: call.line })
    }
}
