//! A brain's state in terms of assets, node ids and names, for those who watch it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Brain, Library, Program, Run, RunState};
use crate::brains::tree::{NodeId, TreeProgram, TreeState};
use crate::logic::{AssetPath, BrainTickState, Ending, EntityId, Host, LogicId, TraceOptions, Traced};

/// What a brain is doing, at every level.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BrainReport {
    /// Every tree that it can run.
    pub trees: Vec<TreeReport>,
    /// The machines that are running, outermost first.
    pub machines: Vec<MachineReport>,
    /// The archetypes that it can run, outermost first.
    pub archetypes: Vec<ArchetypeReport>,
    /// The kind of the task that was ticked last, in words.
    pub last_task: Option<Arc<str>>,
}

/// One tree of a brain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TreeReport {
    /// Its file.
    pub asset: AssetPath,
    /// Each before its children. Empty if the tree is not running.
    pub running: Vec<NodeId>,
}

/// One running machine of a brain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MachineReport {
    /// Its file.
    pub asset: AssetPath,
    /// The active state.
    pub state: Arc<str>,
    /// The tick on which that was entered.
    pub entered_at: u64,
    /// The place in the list of the transition that led there.
    pub last_transition: Option<usize>,
}

/// One archetype of a brain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ArchetypeReport {
    /// Its file.
    pub asset: AssetPath,
    /// In the order of its list.
    pub behaviors: Vec<BehaviorReport>,
}

/// One behaviour, as the last think scored it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BehaviorReport {
    /// Its file.
    pub asset: AssetPath,
    /// Its name.
    pub name: Arc<str>,
    /// Whether it is the one that runs.
    pub running: bool,
    /// Whether its cooldown kept it from being picked.
    pub cooling_down: bool,
    /// The archetype's scale for it.
    pub scale: f32,
    /// From 0 to 1.
    pub utility: f32,
    /// The target that it scored best against.
    pub target: Option<EntityId>,
    /// Each consideration's raw input. Empty if it needs a target and had none.
    pub inputs: Vec<f32>,
}

/// A node of a watched brain was entered, or ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeChange {
    /// The tree's file.
    pub tree: AssetPath,
    /// The node.
    pub node: NodeId,
    /// `None` when it was entered.
    pub ending: Option<Ending>,
}

impl BrainReport {
    /// Whether an asset is one of those that are reported on.
    #[doc(hidden)]
    pub fn involves(&self, asset: &AssetPath) -> bool {
        let lists = |archetype: &ArchetypeReport| archetype.behaviors.iter().any(|behavior| behavior.asset == *asset);
        self.trees.iter().any(|tree| tree.asset == *asset)
            || self.machines.iter().any(|machine| machine.asset == *asset)
            || self.archetypes.iter().any(|archetype| archetype.asset == *asset || lists(archetype))
    }

    /// The running behaviours and states, outermost first within each kind: "Follow", or "Alert › Chase".
    pub fn activity(&self) -> String {
        let behaviors = self.archetypes.iter().flat_map(|archetype| &archetype.behaviors).filter(|b| b.running);
        let names =
            behaviors.map(|behavior| &*behavior.name).chain(self.machines.iter().map(|machine| &*machine.state));
        names.collect::<Vec<_>>().join(" › ")
    }
}

impl<H: Host> Library<H> {
    /// One for a tree, and one for each of its subtrees.
    pub(super) fn tree_reports(&self, logic: LogicId, state: &TreeState) -> Vec<TreeReport> {
        let Some(Program::Tree(tree)) = self.program(logic) else { return Vec::new() };
        let (running, mut trees) = (tree.running_nodes(state), self.reachable_from(logic, true));
        trees.retain(|&id| matches!(self.program(id), Some(Program::Tree(_))));
        let report = |subtree| {
            let own = running
                .iter()
                .map(|&index| &tree.origins[index as usize])
                .filter(|origin| origin.tree == subtree)
                .map(|origin| origin.id);
            TreeReport { asset: self.path(subtree).clone(), running: own.collect() }
        };
        trees.into_iter().map(report).collect()
    }

    #[doc(hidden)]
    pub fn node_change(&self, entry: &Traced) -> Option<NodeChange> {
        let &Traced::Node(node, ending, _) = entry else { return None };
        self.origin(node).map(|(tree, origin)| NodeChange { tree: tree.clone(), node: origin.id, ending })
    }
}

impl Brain {
    /// What it is doing.
    pub fn report<H: Host>(&self, library: &Library<H>) -> BrainReport {
        let last_task = self.thought.last_task.and_then(|task| Some(library.origin(task)?.1.title.clone()));
        let mut report = BrainReport { last_task, ..BrainReport::default() };
        for run in &self.runs {
            let asset = library.path(run.logic).clone();
            match (library.program(run.logic), &run.state) {
                (_, RunState::Tree(state)) => report.trees.extend(library.tree_reports(run.logic, state)),
                (Some(Program::Machine(machine)), RunState::Machine(state)) => {
                    let (entered_at, last_transition) = (state.entered_at, state.last_transition);
                    let active = machine.active(state).map(|(name, _)| name.clone());
                    report.machines.extend(active.map(|state| MachineReport {
                        asset,
                        state,
                        entered_at,
                        last_transition,
                    }));
                }
                (Some(Program::Archetype(archetype)), RunState::Archetype(state)) => {
                    let pairs = archetype.behaviors.iter().zip(&state.behaviors).enumerate();
                    let behaviors = pairs.map(|(index, ((behavior, scale), own))| BehaviorReport {
                        asset: behavior.path.clone(),
                        name: behavior.name.clone(),
                        running: state.running == Some(index),
                        cooling_down: own.cooling_down,
                        scale: *scale,
                        utility: own.utility,
                        target: own.target,
                        inputs: own.inputs.clone(),
                    });
                    report.archetypes.push(ArchetypeReport { asset, behaviors: behaviors.collect() });
                }
                _ => {}
            }
        }
        report
    }

    /// Starts or stops noting each node that is entered or ends. This never changes what the brain does.
    #[doc(hidden)]
    pub fn watch(&mut self, on: bool) {
        self.scrutinize(on.then(TraceOptions::default));
    }

    pub(crate) fn scrutinize(&mut self, scrutiny: Option<TraceOptions>) {
        match scrutiny {
            Some(scrutiny) => self.thought.trace.get_or_insert_default().scrutiny = scrutiny,
            None => self.thought.trace = None,
        }
    }

    pub(crate) fn take_trace(&mut self) -> impl Iterator<Item = Traced> + '_ {
        self.thought.trace.iter_mut().flat_map(|trace| trace.entries.drain(..))
    }

    #[doc(hidden)]
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    #[doc(hidden)]
    pub fn thought(&self) -> &BrainTickState {
        &self.thought
    }

    #[doc(hidden)]
    pub fn last_think(&self) -> Option<u64> {
        self.last_think
    }

    /// Its run of each tree that it can run.
    pub(crate) fn trees<'a, H: Host>(
        &'a self,
        library: &'a Library<H>,
    ) -> impl Iterator<Item = (LogicId, &'a TreeProgram<H>, &'a TreeState)> {
        self.runs.iter().filter_map(|run| match &run.state {
            RunState::Tree(state) => Some((run.logic, library.tree(run.logic)?, state)),
            _ => None,
        })
    }

    /// The active states, outermost first.
    #[doc(hidden)]
    pub fn states<'a, H: Host>(&'a self, library: &'a Library<H>) -> impl Iterator<Item = &'a Arc<str>> {
        self.runs.iter().filter_map(|run| match (library.program(run.logic)?, &run.state) {
            (Program::Machine(machine), RunState::Machine(state)) => Some(machine.active(state)?.0),
            _ => None,
        })
    }

    /// Each behaviour that it can run, with its utility and whether it is running, outermost first.
    #[doc(hidden)]
    pub fn behaviors<'a, H: Host>(
        &'a self,
        library: &'a Library<H>,
    ) -> impl Iterator<Item = (&'a Arc<str>, f32, bool)> {
        let archetypes = self.runs.iter().filter_map(|run| match (library.program(run.logic)?, &run.state) {
            (Program::Archetype(archetype), RunState::Archetype(state)) => Some((archetype, state)),
            _ => None,
        });
        archetypes.flat_map(|(archetype, state)| {
            let pairs = archetype.behaviors.iter().zip(&state.behaviors).enumerate();
            pairs.map(|(index, ((behavior, _), own))| (&behavior.name, own.utility, state.running == Some(index)))
        })
    }
}
