//! An archetype's saved state. It refers to behaviors by file, so that it still fits the archetype after an edit.

use serde::{Deserialize, Serialize};

use super::ArchetypeProgram;
use super::selector::{ArchetypeState, BehaviorState};
use crate::logic::{AssetPath, EntityId, Host};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedArchetype {
    /// `running` and `behaviors` refer to this list by position.
    behavior_files: Vec<AssetPath>,
    running: Option<usize>,
    target: Option<EntityId>,
    locked_at: Option<u64>,
    is_forced: bool,
    behaviors: Vec<SavedBehavior>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct SavedBehavior {
    activated_at: Option<u64>,
    deactivated_at: Option<u64>,
    utility: f32,
    target: Option<EntityId>,
    cooling_down: bool,
    inputs: Vec<f32>,
}

impl<H: Host> ArchetypeProgram<H> {
    pub(crate) fn save(&self, state: &ArchetypeState) -> SavedArchetype {
        let ArchetypeState { running, target, locked_at, is_forced, behaviors } = state.clone();
        let behaviors = behaviors.into_iter().map(|behavior| {
            let BehaviorState { activated_at, deactivated_at, utility, target, cooling_down, inputs } = behavior;
            SavedBehavior { activated_at, deactivated_at, utility, target, cooling_down, inputs }
        });
        let behavior_files = self.behaviors.iter().map(|(behavior, _)| behavior.path.clone()).collect();
        SavedArchetype { behavior_files, running, target, locked_at, is_forced, behaviors: behaviors.collect() }
    }

    /// Unless the archetype `may_run`, only what it remembers of its behaviors is kept.
    pub(crate) fn restore(&self, saved: &SavedArchetype, may_run: bool) -> ArchetypeState {
        let mut state = self.new_state();
        for ((program, _), behavior) in self.behaviors.iter().zip(&mut state.behaviors) {
            let position = saved.behavior_files.iter().position(|file| *file == program.path);
            let Some(known) = position.and_then(|position| saved.behaviors.get(position)) else { continue };
            let SavedBehavior { activated_at, deactivated_at, utility, target, cooling_down, mut inputs } =
                known.clone();
            if !inputs.is_empty() {
                inputs.resize(program.scorer.inputs.len(), 0.0);
            }
            *behavior = BehaviorState { activated_at, deactivated_at, utility, target, cooling_down, inputs };
        }
        let running = saved.running.and_then(|position| self.index_of(saved.behavior_files.get(position)?));
        if may_run && running.is_some() {
            state.running = running;
            state.target = saved.target;
            state.locked_at = saved.locked_at;
            state.is_forced = saved.is_forced;
        }
        state
    }
}
