//! Why a node runs, failed, or never started.

use prowl_core::brains::tree::{NodeFlow, NodeId, TreeProgram};
use prowl_core::logic::{Arg, AssetPath, Ending, LogicId, NodeInputs, NodeRef, Scope, Signal, Traced, Value, words};
use prowl_core::sim::{EventKind, Sim};
use prowl_nav::NavStatus;

use crate::brains::Subject;
use crate::brains::inquiry::{Inquiry, ReplayedStep};
use crate::reasons::words::{for_quoting, shown};
use crate::reasons::{Reason, causes, doors, movement, squad};

/// A node started or ended.
struct Change {
    tick: u64,
    node: Scope,
    ending: Option<Ending>,
    /// False for a Condition whose test failed.
    held: bool,
    /// The inputs that the node saw. For an abort, the cause from outside the tree.
    reason: Option<Reason>,
    /// The node failed for `reason`, whatever its child did.
    is_own_failure: bool,
}

fn collect_changes(step: &ReplayedStep, changes: &mut Vec<Change>) {
    let world = step.agent.world;
    for entry in &step.traced {
        let &&Traced::Node(node, ending, ref inputs) = entry else { continue };
        let Some((_, origin)) = world.library().origin(node) else { continue };
        let of_teamwork =
            if ending == Some(Ending::Failed) { squad::of_failed_node(&origin.title, step.agent) } else { None };
        let is_own_failure = of_teamwork.is_some();
        let reason = match (ending, inputs.as_deref()) {
            _ if is_own_failure => of_teamwork,
            (Some(Ending::Aborted), _) => {
                world.events().iter().filter(|it| it.agent == step.agent.id()).find_map(|it| match &it.kind {
                    EventKind::Brain(Signal::StateExited(state)) => {
                        Some(Reason::new(format!("it left the state {state}")))
                    }
                    EventKind::Brain(Signal::BehaviorEnded(name, _)) => {
                        Some(Reason::new(format!("the behavior {name} ended")))
                    }
                    _ => None,
                })
            }
            (_, Some(NodeInputs { test: Some(reading), .. })) => Some(causes::of_reading(reading, step.agent)),
            (Some(Ending::Failed), Some(inputs)) => why_task_failed(node, inputs, step),
            _ => None,
        };
        let held = inputs.as_ref().and_then(|it| it.test.as_ref()).is_none_or(|reading| reading.holds);
        changes.push(Change { tick: world.clock().tick, node: origin.scope, ending, held, reason, is_own_failure });
    }
}

fn why_task_failed(node: NodeRef, inputs: &NodeInputs, step: &ReplayedStep) -> Option<Reason> {
    let agent = step.agent;
    let world = agent.world;
    let was_entered_now =
        step.traced.iter().any(|entry| matches!(entry, Traced::Node(other, None, _) if *other == node));
    let events = world.events().iter().filter(|event| event.agent == agent.id());
    let mut errors = events.filter(|event| matches!(event.kind, EventKind::ScriptError { .. } | EventKind::Warning(_)));
    let error = errors.find_map(|event| world.line_of(event));
    if let Some((key, _)) = inputs.keys.iter().find(|(_, value)| value.is_none()) {
        return Some(causes::of_unset(*key, agent));
    } else if let Some(nav) =
        step.nav_before.as_ref().filter(|nav| nav.status() == NavStatus::Failed && !was_entered_now)
    {
        let stuck = || "It made no progress for several seconds, and gave up.".to_owned();
        let cause = causes::of_path_to(nav.last_goal(), agent).unwrap_or_else(stuck);
        return Some(Reason { clause: "it found no way to its goal".to_owned(), causes: vec![cause] });
    } else if let Some(line) = error {
        return Some(Reason::new(format!("it {}", line.to_string().trim_end_matches('.'))));
    } else if let Some((file, origin)) = world.library().origin(node)
        && *origin.title == words("UseDoor")
    {
        let call = world.assets.tree(file).and_then(|tree| tree.node(origin.id)).map(|node| &node.call);
        let name = match call.and_then(|call| call.args.get("door")) {
            Some(Arg::Literal(value)) => Some(value),
            Some(Arg::Key(key)) => agent.key(key),
            _ => None,
        };
        let name = name.and_then(|name| if let Value::Text(name) = name { Some(&**name) } else { None });
        if let Some(clause) = doors::of_missing_key(name.filter(|name| !name.is_empty()), agent) {
            return Some(Reason::new(clause));
        }
    }
    Reason::all(inputs.keys.iter().map(|(key, value)| {
        let mut causes = causes::of_key(*key, agent);
        if let Some(Value::Vec3(goal)) = *value
            && agent.nav().is_some()
        {
            causes.extend(causes::of_path_to(goal, agent));
        }
        if let Some(Value::Entity(other)) = *value
            && world.library().origin(node).is_some_and(|(_, origin)| *origin.title == words("DealDamage"))
            && let Some(other) = world.entity(other)
            && agent.data.body.has_wall_before(&world.view, other.feet().position)
        {
            let [from, to] = [agent, other].map(|entity| entity.feet().position + glam::Vec3::Y);
            let door = world.view.doors.shut_between(from, to, |_| true);
            let what =
                door.map_or("A wall or an obstacle".to_owned(), |door| format!("The shut door “{}”", door.name()));
            causes.insert(0, format!("{what} is between {} and {}.", agent.name(), other.name()));
        }
        Reason { clause: format!("`{}` is {}", world.view.names.key_name(*key), shown(value.as_ref(), world)), causes }
    }))
}

/// One copy of the node that is asked about, in one agent's run of a tree.
struct NodeInstance<'a> {
    inquiry: &'a Inquiry<'a>,
    logic: LogicId,
    tree: &'a TreeProgram<Sim>,
    running: Vec<u32>,
    /// The nodes from the root down to the one that is asked about.
    path: Vec<u32>,
}

impl Inquiry<'_> {
    pub(super) fn explain_node(&self, file: &AssetPath, id: NodeId) -> Option<String> {
        let library = self.world().library();
        let instances = self.agent.data.trees(library).flat_map(|(logic, tree, state)| {
            let copies =
                tree.origins.iter().zip(0..).filter(|(origin, _)| origin.id == id && library.path(origin.tree) == file);
            copies.map(move |(_, index)| {
                let mut path = Vec::from_iter(std::iter::successors(Some(index), |&node: &u32| {
                    tree.origins[node as usize].parent
                }));
                path.reverse();
                NodeInstance { inquiry: self, logic, tree, running: tree.running_nodes(state), path }
            })
        });
        // A subtree may be called several times. The copy that has gotten furthest explains the most.
        let active = Vec::from_iter(self.active_logic());
        let instance = instances.min_by_key(|instance| {
            (
                instance.running.is_empty() && !active.contains(&instance.logic),
                instance.path.len() - instance.depth_running(),
            )
        })?;
        let label = instance.label(instance.node());
        if let Some(answer) = self.explain_inactive_parent(instance.logic, &label) {
            return Some(answer);
        }
        let is_running = instance.running.contains(&instance.node());
        Some(if is_running { instance.explain_running(&label) } else { instance.explain_idle(&label) })
    }
}

impl NodeInstance<'_> {
    fn node(&self) -> u32 {
        self.path[self.path.len() - 1]
    }

    fn depth_running(&self) -> usize {
        self.path.iter().take_while(|node| self.running.contains(node)).count()
    }

    fn label(&self, node: u32) -> String {
        let world = self.inquiry.world();
        let origin = &self.tree.origins[node as usize];
        let label = Subject::Node(world.library().path(origin.tree).clone(), origin.id)
            .label(&world.assets, &world.logic.registry);
        // Drop the part of the summary that says what the node aborts.
        let words = label.as_deref().unwrap_or(&origin.title).split(", aborts").next().unwrap_or_default();
        format!("“{}”", for_quoting(words))
    }

    fn is(&self, change: &Change, node: u32) -> bool {
        change.node == self.tree.origins[node as usize].scope
    }

    fn last_entry(&self, changes: &[Change], node: u32) -> Option<usize> {
        changes.iter().rposition(|change| self.is(change, node) && change.ending.is_none())
    }

    fn last_end<'c>(&self, changes: &'c [Change], node: u32) -> Option<&'c Change> {
        changes.iter().rfind(|change| self.is(change, node) && change.ending.is_some())
    }

    /// The Condition nodes that guard the node, from a depth of the path down: its ancestors, and their earlier
    /// siblings in a Sequence.
    fn guards(&self, depth: usize) -> Vec<u32> {
        let before = self.path[depth..].windows(2).flat_map(|pair| {
            let earlier = self
                .tree
                .children(pair[0])
                .take_while(move |&child| child != pair[1] && self.tree.flow(pair[0]) == NodeFlow::Sequence);
            std::iter::once(pair[0]).chain(earlier)
        });
        before.filter(|&node| self.tree.test(node).is_some()).collect()
    }

    /// The first guard that does not hold now.
    fn blocker(&self, depth: usize) -> Option<Reason> {
        let Inquiry { agent, brain, .. } = self.inquiry;
        let key_of = |other, key| agent.world.entity(other)?.brain()?.blackboard.value(key).cloned();
        let mut readings = self
            .guards(depth)
            .into_iter()
            .filter_map(|node| Some(self.tree.test(node)?.read(&brain.blackboard, key_of)));
        readings.find(|reading| !reading.holds).map(|reading| causes::of_reading(&reading, *agent))
    }

    fn explain_running(&self, label: &str) -> String {
        let changes =
            self.inquiry.look_back(collect_changes, |changes| self.last_entry(changes, self.node()).is_some());
        let entered = self.last_entry(&changes, self.node());
        let guards = self.guards(0).into_iter().chain(self.tree.test(self.node()).map(|_| self.node()));
        let held = Reason::all(guards.filter_map(|guard| changes[self.last_entry(&changes, guard)?].reason.clone()));
        let earlier_branch_failed = || {
            let pair = self
                .path
                .windows(2)
                .rfind(|pair| self.tree.flow(pair[0]) == NodeFlow::Selector && pair[1] != pair[0] + 1)?;
            let earlier = self.tree.children(pair[0]).take_while(|&child| child != pair[1]).last()?;
            let failure = self.why_failed(earlier, &changes[..entered?])?;
            Some(Reason { clause: format!("the branch before it failed, because {}", failure.clause), ..failure })
        };
        let reason =
            held.or_else(earlier_branch_failed).unwrap_or(Reason::new("its turn came, and no condition blocks it"));
        let mut reason = self.inquiry.as_of(entered.map_or(u64::MAX, |index| changes[index].tick), reason);
        let goal = self.inquiry.agent.nav().filter(|nav| nav.is_path_partial()).and_then(|nav| nav.destination());
        reason.causes.extend(goal.and_then(|goal| causes::of_path_to(goal, self.inquiry.agent)));
        reason.causes.extend(movement::of_delay(self.inquiry.agent));
        reason.causes.extend(movement::of_ground(self.inquiry.agent));
        reason.after(&entered.map_or(format!("{label} is running"), |index| {
            format!("{label} has run since {}", self.inquiry.time(changes[index].tick))
        }))
    }

    fn explain_idle(&self, label: &str) -> String {
        let depth = self.depth_running();
        let branch = self.path[depth];
        let parent = depth.checked_sub(1).map(|depth| self.path[depth]);
        let last_of = |changes: &[Change], node: Option<u32>| self.last_entry(changes, node?);
        let changes = self.inquiry.look_back(collect_changes, |changes| {
            last_of(changes, Some(branch)).or(last_of(changes, parent)).is_some()
        });
        // The changes since the branch last started, unless its parent has started again since.
        let visit = last_of(&changes, Some(branch))
            .filter(|&index| Some(index) > last_of(&changes, parent))
            .map(|index| &changes[index..]);
        let blocker = self.blocker(depth);
        if let Some(visit) = visit
            && let Some(end) = self.last_end(visit, self.node())
        {
            return self.explain_ended(label, end, visit, blocker);
        }

        let headline = format!("{label} did not start");
        if let Some(blocker) = blocker {
            return blocker.after(&headline);
        }
        let Some(visit) = visit else { return self.why_branch_not_tried(parent).after(&headline) };
        let tried = self.path[depth..].iter().take_while(|&&node| self.last_entry(visit, node).is_some()).last();
        let mut reason = self.why_child_not_reached(*tried.unwrap_or(&branch), visit);
        let has_failed = |guard| self.last_entry(visit, guard).is_some_and(|index| !visit[index].held);
        if let Some(parent) = parent
            && self.tree.flow(parent) == NodeFlow::Selector
            && !self.tree.can_take_over(parent, branch)
            && self.guards(depth).into_iter().any(has_failed)
        {
            reason.causes.push(format!(
                "Its conditions hold now, but none of them aborts later branches, so it waits for {} to end.",
                self.running_under(parent)
            ));
        }
        reason.after(&format!("{headline} when its branch was tried at {}", self.inquiry.time(visit[0].tick)))
    }

    /// For a node that ran during the last `visit` to its branch. `blocker` keeps it from starting again.
    fn explain_ended(&self, label: &str, end: &Change, visit: &[Change], blocker: Option<Reason>) -> String {
        let time = self.inquiry.time(end.tick);
        let (headline, reason) = match end.ending {
            Some(Ending::Failed) => (format!("{label} failed at {time}"), self.why_failed(self.node(), visit)),
            Some(Ending::Aborted) => (format!("{label} was aborted at {time}"), Some(self.why_aborted(end, visit))),
            _ => (format!("{label} succeeded at {time}"), end.reason.clone()),
        };
        let reason = reason.map(|reason| self.inquiry.as_of(end.tick, reason));
        let has_causes = reason.as_ref().is_some_and(|reason| !reason.causes.is_empty());
        let mut answer = reason.map_or(format!("{headline}."), |reason| reason.after(&headline));
        if let Some(mut blocker) = blocker {
            // Causes from two different times would seem to contradict each other.
            if has_causes {
                blocker.causes.clear();
            }
            answer.push_str(&blocker.after(" It cannot start now"));
        }
        answer
    }

    /// `parent` is the innermost ancestor of the node that is running.
    fn why_branch_not_tried(&self, parent: Option<u32>) -> Reason {
        let Some(parent) = parent else { return Reason::new("its tree has not run yet") };
        let other = self.running_under(parent);
        Reason::new(match self.tree.flow(parent) {
            NodeFlow::Sequence => format!("it waits for {other}, which comes before it and is still running"),
            NodeFlow::Selector => format!("an earlier branch of the Selector runs {other}"),
            _ => format!("{} runs {other} in its place", self.label(parent)),
        })
    }

    /// The label of the innermost node that runs under another.
    fn running_under(&self, node: u32) -> String {
        let inner = |&node: &u32| self.tree.children(node).find(|child| self.running.contains(child));
        self.label(std::iter::successors(Some(node), inner).last().unwrap_or(node))
    }

    /// The child that ended last, and its result.
    fn last_child(&self, node: u32, changes: &[Change]) -> Option<(u32, Ending)> {
        let since_entry = changes[self.last_entry(changes, node).unwrap_or(0)..].iter().rev();
        since_entry
            .filter_map(|change| {
                Some((self.tree.children(node).find(|&child| self.is(change, child))?, change.ending?))
            })
            .next()
    }

    /// Why a node that started never reached its child on the path.
    fn why_child_not_reached(&self, node: u32, visit: &[Change]) -> Reason {
        match (self.tree.flow(node), self.last_child(node, visit)) {
            (_, Some((child, Ending::Aborted))) => Reason::new(format!("{} was aborted first", self.label(child))),
            (NodeFlow::Selector, Some((child, Ending::Succeeded))) => {
                Reason::new(format!("the earlier branch {} succeeded", self.label(child)))
            }
            (NodeFlow::Other, Some((child, _))) => {
                Reason::new(format!("{} picked {}", self.label(node), self.label(child)))
            }
            _ => self.why_failed(node, visit).unwrap_or(Reason::new(format!("{} ended first", self.label(node)))),
        }
    }

    /// Follows a failure down to the node that caused it.
    fn why_failed(&self, node: u32, changes: &[Change]) -> Option<Reason> {
        let end = self.last_end(changes, node)?;
        let own = end.reason.clone();
        let label = self.label(node);
        match (self.tree.flow(node), self.last_child(node, changes)) {
            _ if end.is_own_failure && node == self.node() => own,
            _ if end.is_own_failure => {
                own.map(|own| Reason { clause: format!("{label} failed, because {}", own.clause), ..own })
            }
            (_, Some((child, Ending::Failed))) => self.why_failed(child, changes),
            (NodeFlow::Other, Some((child, Ending::Succeeded))) => {
                let held = self
                    .last_end(changes, child)?
                    .reason
                    .clone()
                    .unwrap_or(Reason::new(format!("{} succeeded", self.label(child))));
                Some(Reason { clause: format!("{}, which {label} turns into a failure", held.clause), ..held })
            }
            (NodeFlow::Other, Some((_, Ending::Aborted))) => Some(Reason::new(format!("{label} aborted its child"))),
            (NodeFlow::Other, None) => Some(Reason::new(format!("{label} did not let its child run"))),
            _ if self.tree.test(node).is_some() || node == self.node() => own,
            _ => Some(own.map_or(Reason::new(format!("{label} failed")), |own| Reason {
                clause: format!("{label} failed, because {}", own.clause),
                ..own
            })),
        }
    }

    fn why_aborted(&self, end: &Change, visit: &[Change]) -> Reason {
        let mut after =
            visit.iter().skip_while(|change| !std::ptr::eq(*change, end)).filter(|change| change.tick == end.tick);
        let ancestor = |change: &Change| self.path.iter().copied().find(|&node| self.is(change, node));
        let next = after.clone().find(|change| change.ending != Some(Ending::Aborted));
        end.reason.clone().unwrap_or_else(|| {
            match (next.and_then(ancestor), after.find_map(|change| change.reason.clone())) {
                (Some(above), _) => {
                    self.why_failed(above, visit).unwrap_or(Reason::new(format!("{} ended", self.label(above))))
                }
                (None, Some(held)) => {
                    Reason { clause: format!("another branch took over, because {}", held.clause), ..held }
                }
                (None, None) if next.is_some() => Reason::new("another branch took over"),
                (None, None) => Reason::new("its tree was stopped"),
            }
        })
    }
}
