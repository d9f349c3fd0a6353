//! Warns of each Move To that can follow the real position of a target that the agent does not see.

use std::collections::BTreeSet;

use crate::brains::state_machine::{Machine, Source, State};
use crate::brains::tree::Node;
use crate::logic::{Arg, AssetPath, Call, Comparison, Compiler, FindingCode, Place, Problem, Severity, Step, Value};
use crate::project::{Assets, Entity};

const VISIBLE_KEY: &str = "target_visible";

/// Only agents with senses are checked. The `target` of any other agent is whatever its logic or the game writes.
pub(super) fn warn_of_cheating(assets: &Assets, compiler: &mut Compiler) {
    let placed = assets.paths().filter_map(|path| assets.level(path)).flat_map(|level| &level.entities);
    let prefabs = assets.paths().filter(|path| assets.prefab(path).is_some());
    let prefabs = Vec::from_iter(prefabs.map(|path| Entity { prefab: Some(path.clone()), ..Entity::default() }));
    let mut search = Search { assets, pending: Vec::new(), problems: &mut compiler.problems };
    // An instance that sets neither is like its prefab.
    let has_own = |entity: &&Entity| entity.brain.is_some() || entity.sight.is_some() || entity.hearing.is_some();
    for entity in placed.filter(has_own).chain(&prefabs) {
        let resolved = assets.resolve_with_archetype(entity);
        if resolved.sight.is_some() || resolved.hearing.is_some() {
            search.pending.extend(resolved.logic().cloned());
        }
    }
    let mut visited = BTreeSet::new();
    while let Some(path) = search.pending.pop() {
        if visited.insert(path.clone()) {
            search.visit_asset(&path);
        }
    }
}

/// Goes through the logic that can run while the target is out of sight.
struct Search<'a> {
    assets: &'a Assets,
    pending: Vec<AssetPath>,
    problems: &'a mut Vec<Problem>,
}

impl Search<'_> {
    fn visit_asset(&mut self, path: &AssetPath) {
        if let Some(root) = self.assets.tree(path).and_then(|tree| tree.root.as_ref()) {
            self.visit_tree(root, path);
        } else if let Some(machine) = self.assets.machine(path) {
            let states = machine.states.iter().enumerate();
            for (index, state) in states.filter(|(_, state)| !ends_out_of_sight(state, machine)) {
                self.pending.extend(state.body.clone());
                for (task, call) in state.tasks.iter().enumerate() {
                    let place = vec![Step::Field("states"), Step::Item(index), Step::Field("tasks"), Step::Item(task)];
                    self.visit_call(call, path, place);
                }
            }
        } else if let Some(behavior) = self.assets.behavior(path) {
            if !behavior.considerations.iter().any(|consideration| is_key(&consideration.input, "key", VISIBLE_KEY)) {
                self.pending.extend(behavior.logic.clone());
                if let Some(task) = &behavior.task {
                    self.visit_call(task, path, vec![Step::Field("task")]);
                }
            }
        } else if let Some(archetype) = self.assets.resolve_archetype(path) {
            self.pending.extend(archetype.behaviors.into_iter().map(|listed| listed.behavior));
        }
    }

    fn visit_tree(&mut self, root: &Node, path: &AssetPath) {
        let mut pending = vec![(root, vec![Step::Field("root")])];
        while let Some((node, place)) = pending.pop() {
            if node.disabled || (needs_sight(&node.call) == Some(true) && aborts(&node.call, "Own")) {
                continue;
            }
            let is_reactive = node.call.args.get("reactive") == Some(&true.into());
            for (index, child) in node.children.iter().enumerate() {
                pending.push((child, [&place[..], &[Step::Field("children"), Step::Item(index)]].concat()));
                let stops_later_children = match (node.call.kind.as_str(), needs_sight(&child.call)) {
                    ("Sequence", Some(true)) => is_reactive,
                    ("Selector", Some(false)) => is_reactive || aborts(&child.call, "LowerPriority"),
                    _ => false,
                };
                if stops_later_children && !child.disabled {
                    break;
                }
            }
            self.visit_call(&node.call, path, place);
        }
    }

    fn visit_call(&mut self, call: &Call, file: &AssetPath, place: Place) {
        self.pending.extend(call.references());
        if call.kind == "MoveTo" && is_about_target(call) && call.args.get("follow") != Some(&false.into()) {
            let message = "Move To can follow the real position of a target that is out of sight, so the agent cheats. \
                           Give it the key `target_position` and turn on `track`, or put it under a Condition on \
                           `target_visible` that aborts it.";
            self.problems.push(Problem {
                severity: Severity::Warning,
                code: FindingCode::FollowsUnseenTarget,
                file: file.clone(),
                place,
                message: message.to_owned(),
            });
        }
    }
}

fn is_key(call: &Call, param: &str, key: &str) -> bool {
    matches!(call.args.get(param), Some(Arg::Key(name)) if name == key)
}

fn is_about_target(call: &Call) -> bool {
    !call.args.contains_key("target") || is_key(call, "target", "target")
}

fn choice<'a>(call: &'a Call, param: &str) -> Option<&'a str> {
    if let Some(Arg::Choice(word)) = call.args.get(param) { Some(word) } else { None }
}

fn aborts(call: &Call, what: &str) -> bool {
    choice(call, "aborts").is_some_and(|word| word == what || word == "Both")
}

/// For a test of whether the target is in sight: whether it holds when the target is.
fn needs_sight(call: &Call) -> Option<bool> {
    let holds = match call.kind.as_str() {
        "HasLineOfSight" if is_about_target(call) => true,
        "Condition" if is_key(call, "key", VISIBLE_KEY) && !call.args.contains_key("of") => {
            let is_against_true = call.args.get("value") == Some(&true.into());
            match choice(call, "test").unwrap_or("IsSet") {
                "IsSet" => true,
                "IsNotSet" => false,
                "Equal" => is_against_true,
                "NotEqual" => !is_against_true,
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(holds)
}

/// Whether losing sight of the target is enough to leave the state.
fn ends_out_of_sight(state: &State, machine: &Machine) -> bool {
    machine.transitions.iter().any(|transition| {
        let leads_from_state = match &transition.from {
            Source::Any => transition.to != state.name,
            Source::States(names) => names.contains(&state.name),
        };
        let [condition] = &transition.when[..] else { return false };
        let operand = if let Some(Arg::Literal(value)) = &condition.value { Some(value) } else { None };
        leads_from_state
            && transition.event.is_none()
            && transition.body.is_none()
            && condition.key == VISIBLE_KEY
            && Comparison::holds(condition.test, Some(&Value::Bool(false)), operand)
    })
}
