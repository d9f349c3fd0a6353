//! What a utility AI reports to a game or a debugger.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Archetype, ArchetypeProgram, ArchetypeState};
use crate::brains::{Brain, Library};
use crate::logic::{AssetPath, EntityId, Host};

/// The scores of one archetype of a brain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ArchetypeReport {
    /// The archetype's file.
    pub asset: AssetPath,
    /// Its behaviors, in the order in which it lists them.
    pub behaviors: Vec<BehaviorReport>,
}

/// One utility behavior, as the last think scored it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BehaviorReport {
    /// The behavior's file.
    pub asset: AssetPath,
    /// The behavior's name.
    pub name: Arc<str>,
    /// Whether this is the behavior that is running.
    pub running: bool,
    /// Whether its cooldown kept it from being picked.
    pub cooling_down: bool,
    /// The factor by which the archetype multiplies its score.
    pub scale: f32,
    /// Its final score, from 0 to 1.
    pub utility: f32,
    /// The target against which it scored best.
    pub target: Option<EntityId>,
    /// The raw input of each consideration. It is empty if the behavior needs a target and had none.
    pub inputs: Vec<f32>,
}

impl<H: Host> ArchetypeProgram<H> {
    pub(super) fn report(&self, state: &ArchetypeState, path: &AssetPath) -> ArchetypeReport {
        let pairs = self.behaviors.iter().zip(&state.behaviors).enumerate();
        let behaviors = pairs.map(|(index, ((behavior, scale), scored))| BehaviorReport {
            asset: behavior.path.clone(),
            name: behavior.name.clone(),
            running: state.running == Some(index),
            cooling_down: scored.cooling_down,
            scale: *scale,
            utility: scored.utility,
            target: scored.target,
            inputs: scored.inputs.clone(),
        });
        ArchetypeReport { asset: path.clone(), behaviors: behaviors.collect() }
    }
}

impl Brain {
    /// The names of the utility behaviors that are running, outermost first.
    #[doc(hidden)]
    pub fn running_behaviors<'a, H: Host>(&'a self, library: &'a Library<H>) -> impl Iterator<Item = &'a Arc<str>> {
        let archetypes = self.runs_of::<Archetype, H>(library);
        archetypes.filter_map(|(_, archetype, state)| Some(&archetype.behaviors[state.running?].0.name))
    }

    /// The score of each utility behavior that the brain can run, outermost first.
    #[doc(hidden)]
    pub fn utilities<'a, H: Host>(&'a self, library: &'a Library<H>) -> impl Iterator<Item = f32> {
        let behaviors = self.runs_of::<Archetype, H>(library).flat_map(|(_, _, state)| &state.behaviors);
        behaviors.map(|behavior| behavior.utility)
    }
}
