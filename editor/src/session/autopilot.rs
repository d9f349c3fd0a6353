//! Tells a player's brain that walks it about from one that only keeps score.

use std::collections::BTreeSet;

use prowl_core::logic::{AssetPath, Call, Registry};
use prowl_core::project::Assets;
use prowl_core::sim::Sim;

use super::references;

/// Whether some logic has a task that may walk its agent somewhere: one that has a pace, or one that a script carries out.
pub fn is_autopilot(logic: &AssetPath, assets: &Assets, registry: &Registry<Sim>) -> bool {
    let walks = |call: &Call| {
        let has_pace =
            registry.declaration(&call.kind).is_some_and(|kind| kind.params.iter().any(|param| param.name == "pace"));
        has_pace || call.kind == "ScriptTask"
    };
    let mut seen = BTreeSet::new();
    let mut pending = vec![logic.clone()];
    while let Some(path) = pending.pop() {
        let of_tree = assets.tree(&path).into_iter().flat_map(|tree| &tree.root).flat_map(|root| root.descendants());
        let of_machine =
            assets.machine(&path).into_iter().flat_map(|machine| &machine.states).flat_map(|state| &state.tasks);
        let of_behavior = assets.behavior(&path).and_then(|behavior| behavior.task.as_ref());
        if of_tree.map(|node| &node.call).chain(of_machine).chain(of_behavior).any(walks) {
            return true;
        }
        let used = assets.get(&path).into_iter().flat_map(|asset| references(asset));
        pending.extend(used.filter(|used| seen.insert(used.clone())));
    }
    false
}
