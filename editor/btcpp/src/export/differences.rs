//! Warnings for nodes that run differently in the library, however they are exported.

use prowl_core::brains::tree::Node;
use prowl_core::logic::{Arg, AssetPath, Declaration, Role};

use super::usage::Usage;
use crate::library;
use crate::names::{id_of, is_global};
use crate::notes::EXTRAS;

/// The warning for a file that uses the library's timer nodes.
pub const TIMER_WARNING: &str = "`Sleep` and `Timeout` count real time in BehaviorTree.CPP, also while a game is paused or \
                             slowed. Wait and Time Limit count simulated time.";

/// The ways in which a node of the tree at `path` runs differently in the library.
pub fn of_node(
    node: &Node,
    kind: Option<&Declaration>,
    path: &AssetPath,
    main: &AssetPath,
    usage: &Usage,
) -> Vec<String> {
    let mut differences = Vec::from_iter(kind.and_then(|kind| wrong_child_count(node, kind)));
    let arg = |name: &str| node.call.args.get(name);
    if matches!(arg("aborts"), Some(Arg::Choice(aborts)) if aborts == "LowerPriority" || aborts == "Both") {
        differences.push(
            "In BehaviorTree.CPP, a condition cannot abort lower-priority branches: a `Fallback` stays with its running \
             child. Use a reactive Selector, which works in both."
                .to_owned(),
        );
    }
    let mut children = node.children.iter().filter(|child| !child.is_left_out());
    match (node.call.kind.as_str(), arg("key"), arg("value")) {
        ("Uninterruptible", ..) => differences.push(
            "Uninterruptible has no effect in BehaviorTree.CPP, where a reactive parent halts its child at once."
                .to_owned(),
        ),
        ("SetValue", Some(Arg::Key(key)), Some(Arg::Key(source))) => differences.push(format!(
            "`SetBlackboard` copies `{source}` to `{key}`. In BehaviorTree.CPP, text is lost unless a port gives \
             `{key}` a type, and the node throws an exception if `{source}` has been cleared."
        )),
        ("ClearValue", Some(Arg::Key(key)), _) if path != main && may_belong_to_caller(key, path, usage) => differences
            .push(format!(
                "{path} clears `{key}`, which it shares with its caller. In BehaviorTree.CPP the key stays set, \
                 since `UnsetBlackboard` removes only a tree's own keys."
            )),
        _ if children.any(|child| child.odds.is_some() || !child.considerations.is_empty()) => {
            differences.push(format!(
                "Odds and considerations are kept in `{EXTRAS}`, which only Prowl reads. They have no effect in \
             BehaviorTree.CPP."
            ))
        }
        _ => {}
    }
    differences
}

/// The warning for a game's kind that is exported as the library node with this ID.
pub fn of_library_node(id: &str) -> String {
    if library::runs_script(id) {
        return of_scripts(id);
    }
    format!("BehaviorTree.CPP runs its own `{id}`. Prowl runs a stand-in until the game registers that node.")
}

/// The warning for a kind whose ports hold scripts that the library runs.
pub fn of_scripts(id: &str) -> String {
    format!(
        "BehaviorTree.CPP runs the scripts of `{id}`, and refuses the file if one is not valid. Prowl does not check \
         them, and runs them only if the game registers `{id}`."
    )
}

fn may_belong_to_caller(key: &str, path: &AssetPath, usage: &Usage) -> bool {
    is_global(key) || usage.calls_of(path).iter().any(|call| !call.is_private || call.mapping.contains_key(key))
}

fn wrong_child_count(node: &Node, kind: &Declaration) -> Option<String> {
    let count = node.children.iter().filter(|child| !child.is_left_out()).count();
    let min_children = match kind.role {
        Role::Composite if id_of(kind) == "TryCatch" => 2,
        // An empty built-in composite is written as a leaf.
        Role::Composite if node.call.kind == kind.name => 0,
        Role::Composite | Role::Decorator | Role::Service => 1,
        _ => 0,
    };
    let problem = if count < min_children {
        "too few children. Add one"
    } else if count > kind.role.max_children() {
        "too many children. Put them in a Sequence"
    } else {
        return None;
    };
    Some(format!("BehaviorTree.CPP refuses a `{}` that has {problem}.", kind.name))
}
