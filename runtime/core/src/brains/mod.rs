//! Brains. Each kind of brain has a folder, and implements [`LogicAsset`] and [`BrainKind`] there.
//!
//! The kinds can nest: a state or a utility behavior runs another program, which it knows only by its id.

pub mod state_machine;
pub mod tree;
pub mod utility;

mod brain;
mod compile;
mod dispatch;
mod dynamic_subtree;
mod inspect;
mod kind;
mod library;
mod runner;
mod saved;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::logic::AssetPath;
pub use brain::Brain;
pub(crate) use dispatch::Definition;
pub use dispatch::{Downcast, Program, RunState};
pub(crate) use dynamic_subtree::DynamicSubtree;
pub use kind::{Alternative, BrainKind, CompileContext, LogicAsset};
pub use library::Library;
pub use runner::Run;
pub(crate) use saved::SavedBrain;
pub use state_machine::MachineReport;
pub use tree::{NodeChange, TreeReport};
pub use utility::{ArchetypeReport, BehaviorReport};

/// What a brain is doing. It has one list for each kind of brain.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BrainReport {
    /// Every behavior tree that the brain can run.
    pub trees: Vec<TreeReport>,
    /// The state machines that are running, outermost first.
    pub machines: Vec<MachineReport>,
    /// Every archetype that the brain can run, outermost first.
    pub archetypes: Vec<ArchetypeReport>,
    /// The title of the task that was ticked last, such as "Move To".
    pub last_task: Option<Arc<str>>,
}

// These methods name every field, so that they do not compile until they handle a new list.
impl BrainReport {
    /// Whether the report mentions this asset.
    #[doc(hidden)]
    pub fn involves(&self, asset: &AssetPath) -> bool {
        let Self { trees, machines, archetypes, last_task: _ } = self;
        let mut behaviors = archetypes.iter().flat_map(|archetype| &archetype.behaviors);
        trees.iter().any(|tree| tree.asset == *asset)
            || machines.iter().any(|machine| machine.asset == *asset)
            || archetypes.iter().any(|archetype| archetype.asset == *asset)
            || behaviors.any(|behavior| behavior.asset == *asset)
    }

    /// A label for the agent: the running behaviors and then the active states, each outermost first. For example,
    /// "Follow" or "Alert › Chase".
    pub fn activity(&self) -> String {
        let Self { trees: _, machines, archetypes, last_task: _ } = self;
        let behaviors = archetypes.iter().flat_map(|archetype| &archetype.behaviors);
        let mut names = Vec::from_iter(behaviors.filter(|behavior| behavior.running).map(|behavior| &*behavior.name));
        names.extend(machines.iter().map(|machine| &*machine.state));
        names.join(" › ")
    }
}
