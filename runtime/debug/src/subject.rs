//! The parts of logic that can be asked about, stopped at and covered.

use prowl_core::brains::tree::{Node, NodeId};
use prowl_core::logic::{AssetPath, Ending, Registry, Traced, words};
use prowl_core::project::{Asset, Assets};
use prowl_core::sim::Sim;
use prowl_core::world::{EntityRef, World};
use serde::{Deserialize, Serialize};

/// One part of a project's logic.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Subject {
    /// A node of the tree in this file.
    Node(AssetPath, NodeId),
    /// A state of the machine in this file.
    State(AssetPath, String),
    /// The transition at this place in the list of the machine in this file.
    Transition(AssetPath, usize),
    /// The utility behaviour in this file.
    Behavior(AssetPath),
}

impl Subject {
    /// The file that it is in.
    pub fn file(&self) -> &AssetPath {
        let (Self::Node(file, _) | Self::State(file, _) | Self::Transition(file, _) | Self::Behavior(file)) = self;
        file
    }

    /// What people know it by: "Move to target", "Chase" or "Patrol → Chase". `None` if it is no longer there.
    pub fn label(&self, assets: &Assets, registry: &Registry<Sim>) -> Option<String> {
        match self {
            Self::Node(file, id) => {
                let call = &assets.tree(file)?.node(*id)?.call;
                Some(registry.declaration(&call.kind).map_or_else(|| words(&call.kind), |it| it.summarize(call)))
            }
            Self::State(file, name) => {
                assets.machine(file)?.states.iter().any(|it| it.name == *name).then(|| name.clone())
            }
            Self::Transition(file, index) => {
                assets.machine(file)?.transitions.get(*index).map(|it| format!("{} → {}", it.from, it.to))
            }
            Self::Behavior(file) => Some(assets.behavior(file)?.name_or(file).to_owned()),
        }
    }

    /// All that a file holds, in its order, but for nodes that are disabled.
    pub fn all_in(file: &AssetPath, asset: &Asset) -> Vec<Self> {
        match asset {
            Asset::Tree(tree) => {
                let (mut found, mut pending) = (Vec::new(), Vec::<&Node>::from_iter(&tree.root));
                while let Some(node) = pending.pop() {
                    if !node.is_left_out() {
                        found.push(Self::Node(file.clone(), node.id));
                        pending.extend(node.children.iter().rev());
                    }
                }
                found
            }
            Asset::Machine(machine) => {
                let states = machine.states.iter().map(|state| Self::State(file.clone(), state.name.clone()));
                states
                    .chain((0..machine.transitions.len()).map(|index| Self::Transition(file.clone(), index)))
                    .collect()
            }
            Asset::Behavior(_) => vec![Self::Behavior(file.clone())],
            _ => Vec::new(),
        }
    }

    /// What an entry of a trace is about, and how it ended unless it started.
    pub(crate) fn of(entry: &Traced, world: &World) -> Option<(Self, Option<Ending>)> {
        match entry {
            &Traced::Node(node, ending, _) => {
                world.library().origin(node).map(|(file, origin)| (Self::Node(file.clone(), origin.id), ending))
            }
            Traced::Transition(file, index) => Some((Self::Transition(file.clone(), *index), None)),
            Traced::Behavior(file) => Some((Self::Behavior(file.clone()), None)),
            Traced::Cost(..) | Traced::Decision(_) => None,
        }
    }
}

/// Every part of the logic that an agent can run, with its label.
pub fn subjects_of(agent: EntityRef) -> Vec<(Subject, String)> {
    let (assets, library) = (&agent.world.assets, agent.world.library());
    let dynamic_subtree = agent.data.trees(library).map(|(tree, ..)| library.path(tree));
    let own =
        agent.brain().and_then(|brain| brain.logic(library)).into_iter().flat_map(|logic| library.files_under(logic));
    let files = std::collections::BTreeSet::from_iter(own.chain(dynamic_subtree));
    let subjects = files.into_iter().filter_map(|file| Some(Subject::all_in(file, assets.get(file)?))).flatten();
    subjects.filter_map(|it| it.label(assets, &agent.world.logic.registry).map(|label| (it, label))).collect()
}
