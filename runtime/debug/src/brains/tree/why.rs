//! Why a node runs, failed, or never started.

use prowl_core::brains::tree::{NodeFlow, NodeId, TreeProgram};
use prowl_core::logic::{AssetPath, Ending, LogicId, NodeInputs, NodeRef, Scope, Signal, Traced, Value};
use prowl_core::sim::{EventKind, Sim};
use prowl_nav::NavStatus;

use crate::brains::Subject;
use crate::brains::inquiry::{Inquiry, Step};
use crate::reasons::words::{for_quoting, shown};
use crate::reasons::{Reason, causes};

/// A node was entered or ended.
struct Change {
    tick: u64,
    node: Scope,
    ending: Option<Ending>,
    /// False for a Condition whose test failed.
    held: bool,
    /// What the node itself had to go by. For an abort, what came from outside the tree.
    reason: Option<Reason>,
}

fn note_changes(step: &Step, changes: &mut Vec<Change>) {
    let world = step.agent.world;
    for entry in &step.traced {
        let &&Traced::Node(node, ending, ref evidence) = entry else { continue };
        let Some((_, origin)) = world.library().origin(node) else { continue };
        let reason = match (ending, evidence.as_deref()) {
            (Some(Ending::Aborted), _) => {
                world.events().iter().filter(|it| it.agent == step.agent.id()).find_map(|it| match &it.kind {
                    EventKind::Brain(Signal::StateExited(state)) => {
                        Some(Reason::new(format!("it left the state {state}")))
                    }
                    EventKind::Brain(Signal::BehaviorEnded(name, _)) => {
                        Some(Reason::new(format!("the behaviour {name} ended")))
                    }
                    _ => None,
                })
            }
            (_, Some(NodeInputs { test: Some(reading), .. })) => Some(causes::of_reading(reading, step.agent)),
            (Some(Ending::Failed), Some(evidence)) => of_failure(node, evidence, step),
            _ => None,
        };
        let held = evidence.as_ref().and_then(|it| it.test.as_ref()).is_none_or(|reading| reading.holds);
        changes.push(Change { tick: world.clock().tick, node: origin.scope, ending, held, reason });
    }
}

fn of_failure(node: NodeRef, evidence: &NodeInputs, step: &Step) -> Option<Reason> {
    let (agent, world) = (step.agent, step.agent.world);
    let was_entered_now =
        step.traced.iter().any(|entry| matches!(entry, Traced::Node(other, None, _) if *other == node));
    let mut events = world.events().iter().filter(|event| event.agent == agent.id());
    let complaint = events.find_map(|event| {
        matches!(event.kind, EventKind::ScriptError { .. } | EventKind::Warning(_)).then(|| world.line_of(event))?
    });
    if let Some((key, _)) = evidence.keys.iter().find(|(_, value)| value.is_none()) {
        return Some(causes::of_unset(*key, agent));
    } else if let Some(nav) =
        step.nav_before.as_ref().filter(|nav| nav.status() == NavStatus::Failed && !was_entered_now)
    {
        let stuck = || "It made no headway for several seconds, and gave up.".to_owned();
        let cause = causes::of_way_to(nav.last_goal(), agent).unwrap_or_else(stuck);
        return Some(Reason { clause: "it found no way to its goal".to_owned(), causes: vec![cause] });
    } else if let Some(line) = complaint {
        return Some(Reason::new(format!("it {}", line.to_string().trim_end_matches('.'))));
    }
    Reason::all(evidence.keys.iter().map(|(key, value)| {
        let mut causes = causes::behind(*key, agent);
        if let Some(&Value::Vec3(goal)) = value.as_ref().filter(|_| agent.nav().is_some()) {
            causes.extend(causes::of_way_to(goal, agent));
        }
        Reason { clause: format!("`{}` is {}", world.view.names.key_name(*key), shown(value.as_ref(), world)), causes }
    }))
}

/// One agent's run of the tree that holds the node in question.
struct Case<'a> {
    inquiry: &'a Inquiry<'a>,
    logic: LogicId,
    tree: &'a TreeProgram<Sim>,
    running: Vec<u32>,
    /// From the root to the node.
    path: Vec<u32>,
}

impl Inquiry<'_> {
    pub(super) fn of_node(&self, file: &AssetPath, id: NodeId) -> Option<String> {
        let library = self.world().library();
        let cases = self.agent.data.trees(library).flat_map(|(logic, tree, state)| {
            let copies =
                tree.origins.iter().zip(0..).filter(|(origin, _)| origin.id == id && library.path(origin.tree) == file);
            copies.map(move |(_, index)| {
                let mut path = Vec::from_iter(std::iter::successors(Some(index), |&node: &u32| {
                    tree.origins[node as usize].parent
                }));
                path.reverse();
                Case { inquiry: self, logic, tree, running: tree.running_nodes(state), path }
            })
        });
        // A subtree may be there several times, and the one that has got furthest says most.
        let active = Vec::from_iter(self.active_logic());
        let case = cases.min_by_key(|case| {
            (case.running.is_empty() && !active.contains(&case.logic), case.path.len() - case.depth_running())
        })?;
        let label = case.label(case.node());
        self.of_holder(case.logic, &label).or_else(|| {
            Some(if case.running.contains(&case.node()) { case.of_running(&label) } else { case.of_idle(&label) })
        })
    }
}

impl Case<'_> {
    fn node(&self) -> u32 {
        self.path[self.path.len() - 1]
    }

    fn depth_running(&self) -> usize {
        self.path.iter().take_while(|node| self.running.contains(node)).count()
    }

    fn label(&self, node: u32) -> String {
        let (world, origin) = (self.inquiry.world(), &self.tree.origins[node as usize]);
        let label = Subject::Node(world.library().path(origin.tree).clone(), origin.id)
            .label(&world.assets, &world.logic.registry);
        // What it aborts is of no interest here.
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

    /// The Condition nodes that stand in the way down from a depth: gates above the node, and checks before it.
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

    /// The first of those that does not hold now.
    fn blocker(&self, depth: usize) -> Option<Reason> {
        let Inquiry { agent, brain, .. } = self.inquiry;
        let key_of = |other, key| agent.world.entity(other)?.brain()?.blackboard.value(key).cloned();
        let mut readings = self
            .guards(depth)
            .into_iter()
            .filter_map(|node| Some(self.tree.test(node)?.read(&brain.blackboard, key_of)));
        readings.find(|reading| !reading.holds).map(|reading| causes::of_reading(&reading, *agent))
    }

    fn of_running(&self, label: &str) -> String {
        let changes = self.inquiry.look_back(note_changes, |changes| self.last_entry(changes, self.node()).is_some());
        let entered = self.last_entry(&changes, self.node());
        let guards = self.guards(0).into_iter().chain(self.tree.test(self.node()).map(|_| self.node()));
        let held = Reason::all(guards.filter_map(|guard| changes[self.last_entry(&changes, guard)?].reason.clone()));
        let passed_over = || {
            let pair = self
                .path
                .windows(2)
                .rfind(|pair| self.tree.flow(pair[0]) == NodeFlow::Selector && pair[1] != pair[0] + 1)?;
            let earlier = self.tree.children(pair[0]).take_while(|&child| child != pair[1]).last()?;
            let failure = self.of_failed(earlier, &changes[..entered?])?;
            Some(Reason { clause: format!("the branch before it failed, for {}", failure.clause), ..failure })
        };
        let reason =
            held.or_else(passed_over).unwrap_or(Reason::new("its turn came, and no condition stands in its way"));
        let mut reason = self.inquiry.as_of(entered.map_or(u64::MAX, |place| changes[place].tick), reason);
        let goal = self.inquiry.agent.nav().filter(|nav| nav.is_path_partial()).and_then(|nav| nav.destination());
        reason.causes.extend(goal.and_then(|goal| causes::of_way_to(goal, self.inquiry.agent)));
        reason.after(&entered.map_or(format!("{label} is running"), |place| {
            format!("{label} has run since {}", self.inquiry.time(changes[place].tick))
        }))
    }

    fn of_idle(&self, label: &str) -> String {
        let depth = self.depth_running();
        let (branch, parent) = (self.path[depth], depth.checked_sub(1).map(|depth| self.path[depth]));
        let last_of = |changes: &[Change], node: Option<u32>| self.last_entry(changes, node?);
        let changes = self
            .inquiry
            .look_back(note_changes, |changes| last_of(changes, Some(branch)).or(last_of(changes, parent)).is_some());
        let visit = last_of(&changes, Some(branch))
            .filter(|&place| Some(place) > last_of(&changes, parent))
            .map(|place| &changes[place..]);
        let (blocker, headline) = (self.blocker(depth), format!("{label} did not start"));
        if let Some((visit, end)) = visit.and_then(|visit| Some((visit, self.last_end(visit, self.node())?))) {
            let time = self.inquiry.time(end.tick);
            let (headline, reason) = match end.ending {
                Some(Ending::Failed) => (format!("{label} failed at {time}"), self.of_failed(self.node(), visit)),
                Some(Ending::Aborted) => (format!("{label} was aborted at {time}"), Some(self.of_abort(end, visit))),
                _ => (format!("{label} succeeded at {time}"), end.reason.clone()),
            };
            let reason = reason.map(|reason| self.inquiry.as_of(end.tick, reason));
            // Causes of two times side by side would read as if they disagreed.
            let has_causes = reason.as_ref().is_some_and(|reason| !reason.causes.is_empty());
            let blocker = blocker.map(|blocker| if has_causes { Reason::new(blocker.clause) } else { blocker });
            let now = blocker.map(|blocker| blocker.after(" It cannot start now")).unwrap_or_default();
            return reason.map_or(format!("{headline}."), |reason| reason.after(&headline)) + now.as_str();
        }
        match (blocker, visit) {
            (Some(blocker), _) => blocker.after(&headline),
            (None, Some(visit)) => {
                let tried =
                    self.path[depth..].iter().take_while(|&&node| self.last_entry(visit, node).is_some()).last();
                let mut reason = self.of_passing_by(*tried.unwrap_or(&branch), visit);
                let has_failed = |guard| self.last_entry(visit, guard).is_some_and(|place| !visit[place].held);
                let is_unheeded = |&parent: &u32| {
                    self.tree.flow(parent) == NodeFlow::Selector && !self.tree.can_take_over(parent, branch)
                };
                if let Some(parent) =
                    parent.filter(is_unheeded).filter(|_| self.guards(depth).into_iter().any(has_failed))
                {
                    reason.causes.push(format!(
                        "Its conditions hold now, but none of them aborts later branches, so it waits for {} to end.",
                        self.running_under(parent)
                    ));
                }
                reason.after(&format!("{headline} when its branch was tried at {}", self.inquiry.time(visit[0].tick)))
            }
            (None, None) => Reason::new(
                match parent.map(|parent| (self.tree.flow(parent), self.running_under(parent), self.label(parent))) {
                    Some((NodeFlow::Sequence, other, _)) => {
                        format!("it waits for {other}, which comes before it and is still running")
                    }
                    Some((NodeFlow::Selector, other, _)) => format!("an earlier branch of the Selector runs {other}"),
                    Some((_, other, parent)) => format!("{parent} runs {other} in its place"),
                    None => "its tree has not run yet".to_owned(),
                },
            )
            .after(&headline),
        }
    }

    /// The label of the innermost node that runs under another.
    fn running_under(&self, node: u32) -> String {
        let inner = |&node: &u32| self.tree.children(node).find(|child| self.running.contains(child));
        self.label(std::iter::successors(Some(node), inner).last().unwrap_or(node))
    }

    /// The child that ended last, and how.
    fn last_child(&self, node: u32, changes: &[Change]) -> Option<(u32, Ending)> {
        let since_entry = changes[self.last_entry(changes, node).unwrap_or(0)..].iter().rev();
        since_entry
            .filter_map(|change| {
                Some((self.tree.children(node).find(|&child| self.is(change, child))?, change.ending?))
            })
            .next()
    }

    /// Why a node that was entered never came to its child on the path.
    fn of_passing_by(&self, node: u32, visit: &[Change]) -> Reason {
        match (self.tree.flow(node), self.last_child(node, visit)) {
            (_, Some((child, Ending::Aborted))) => Reason::new(format!("{} was aborted first", self.label(child))),
            (NodeFlow::Selector, Some((child, Ending::Succeeded))) => {
                Reason::new(format!("the earlier branch {} succeeded", self.label(child)))
            }
            (NodeFlow::Other, Some((child, _))) => {
                Reason::new(format!("{} picked {}", self.label(node), self.label(child)))
            }
            _ => self.of_failed(node, visit).unwrap_or(Reason::new(format!("{} ended first", self.label(node)))),
        }
    }

    /// Follows a failure down to the node that began it.
    fn of_failed(&self, node: u32, changes: &[Change]) -> Option<Reason> {
        let (own, label) = (self.last_end(changes, node)?.reason.clone(), self.label(node));
        match (self.tree.flow(node), self.last_child(node, changes)) {
            (_, Some((child, Ending::Failed))) => self.of_failed(child, changes),
            (NodeFlow::Other, Some((child, Ending::Succeeded))) => {
                let held = self
                    .last_end(changes, child)?
                    .reason
                    .clone()
                    .unwrap_or(Reason::new(format!("{} succeeded", self.label(child))));
                Some(Reason { clause: format!("{}, which {label} makes a failure", held.clause), ..held })
            }
            (NodeFlow::Other, Some((_, Ending::Aborted))) => Some(Reason::new(format!("{label} cut its child short"))),
            (NodeFlow::Other, None) => Some(Reason::new(format!("{label} did not let its child run"))),
            _ if self.tree.test(node).is_some() || node == self.node() => own,
            _ => Some(own.map_or(Reason::new(format!("{label} failed")), |own| Reason {
                clause: format!("{label} failed, for {}", own.clause),
                ..own
            })),
        }
    }

    fn of_abort(&self, end: &Change, visit: &[Change]) -> Reason {
        let mut after =
            visit.iter().skip_while(|change| !std::ptr::eq(*change, end)).filter(|change| change.tick == end.tick);
        let ancestor = |change: &Change| self.path.iter().copied().find(|&node| self.is(change, node));
        let next = after.clone().find(|change| change.ending != Some(Ending::Aborted));
        end.reason.clone().unwrap_or_else(|| {
            match (next.and_then(ancestor), after.find_map(|change| change.reason.clone())) {
                (Some(above), _) => {
                    self.of_failed(above, visit).unwrap_or(Reason::new(format!("{} ended", self.label(above))))
                }
                (None, Some(held)) => {
                    Reason { clause: format!("another branch took over, for {}", held.clause), ..held }
                }
                (None, None) if next.is_some() => Reason::new("another branch took over"),
                (None, None) => Reason::new("its tree was stopped"),
            }
        })
    }
}
