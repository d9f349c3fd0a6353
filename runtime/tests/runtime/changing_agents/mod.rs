//! Changing an agent while it runs.

mod flight;
mod lending;
mod scripts;
mod settings;
mod transfer;

use std::sync::Arc;

use prowl_runtime::debug::Recording;
use prowl_runtime::logic::Registry;
use prowl_runtime::sim::WarningCode;
use prowl_runtime::{EventKind, World};

/// Runs a step, and returns the code of each warning.
fn warnings_of_step(world: &mut World) -> Vec<WarningCode> {
    world.step();
    world.events().iter().filter_map(|event| event.warning_code).collect()
}

fn has_event(world: &World, is_wanted: impl Fn(&EventKind) -> bool) -> bool {
    world.events().iter().any(|event| is_wanted(&event.kind))
}

/// The world at the end of a recording, replayed from its bytes and without the game's nodes.
fn replay(recording: &Recording) -> World {
    let registry = Arc::new(Registry::standard());
    Recording::from_bytes(&recording.to_bytes().unwrap(), &registry).unwrap().0.verify().unwrap()
}
