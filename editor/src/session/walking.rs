//! What an entity's logic says about how it walks.

use std::collections::BTreeSet;

use prowl_core::logic::{Arg, AssetPath, Call, Registry};
use prowl_core::project::Assets;
use prowl_core::sim::Sim;

use super::references;

/// Every node and task in some logic, and in the logic that it runs.
fn calls_under<'a>(logic: &AssetPath, assets: &'a Assets) -> Vec<&'a Call> {
    let mut calls = Vec::new();
    let mut seen = BTreeSet::from([logic.clone()]);
    let mut pending = vec![logic.clone()];
    while let Some(path) = pending.pop() {
        let nodes = assets.tree(&path).into_iter().flat_map(|tree| &tree.root).flat_map(|root| root.descendants());
        calls.extend(nodes.map(|node| &node.call));
        calls.extend(
            assets.machine(&path).into_iter().flat_map(|machine| &machine.states).flat_map(|state| &state.tasks),
        );
        calls.extend(assets.behavior(&path).and_then(|behavior| behavior.task.as_ref()));
        let used = assets.get(&path).into_iter().flat_map(|asset| references(asset));
        pending.extend(used.filter(|used| seen.insert(used.clone())));
    }
    calls
}

/// Whether some logic has a task that may walk its agent somewhere: one that has a pace, or one that a script carries out.
/// A player's brain that has none only keeps score, so it can run while the user drives.
pub fn is_autopilot(logic: &AssetPath, assets: &Assets, registry: &Registry<Sim>) -> bool {
    calls_under(logic, assets).into_iter().any(|call| {
        let params = registry.declaration(&call.kind).map_or(&[][..], |kind| &kind.params);
        call.kind == "ScriptTask" || params.iter().any(|param| param.name == "pace")
    })
}

/// Whether some logic may walk from the last point of a route straight to the first.
pub fn may_loop(logic: &AssetPath, assets: &Assets) -> bool {
    let patrols = Vec::from_iter(calls_under(logic, assets).into_iter().filter(|call| call.kind == "Patrol"));
    let loops = |call: &&Call| call.args.get("mode").is_none_or(|mode| *mode == Arg::Choice("Loop".to_owned()));
    patrols.is_empty() || patrols.iter().any(loops)
}
