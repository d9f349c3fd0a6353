//! Squads, and the blackboard that each shares. The modules have the rest of what agents do together.

mod leads;
mod meeting_place;
mod meetings;
mod radio;
mod searches;

use std::sync::Arc;

use super::World;
use crate::logic::Value;
use crate::sim::SquadState;

impl World {
    /// The value of a key on a squad's blackboard.
    pub fn squad_key(&self, squad: &str, key: &str) -> Option<&Value> {
        let key = self.view.names.find_key(key).filter(|key| self.logic.squad_keys.contains(key))?;
        self.view.squads.iter().find(|state| state.settings.name == squad)?.blackboard.value(key)
    }

    /// A squad keeps its number and its blackboard for as long as the world lasts.
    pub(crate) fn declare_squads(&mut self) {
        self.find_searching_files();
        let squads = &mut Arc::make_mut(&mut self.view).squads;
        for settings in self.assets.settings().squads.iter().cloned() {
            if let Some(known) = squads.iter_mut().find(|known| known.settings.name == settings.name) {
                known.settings = settings;
                continue;
            }
            let blackboard = self.logic.library.defaults.clone();
            squads.push(SquadState::new(settings, blackboard));
        }
    }

    /// Copies the squad keys that any member has written to all members. If two write a key in one tick, the lower id wins.
    pub(super) fn share_squad_keys(&mut self) {
        for &key in &self.logic.squad_keys {
            for SquadState { members, blackboard, .. } in &mut Arc::make_mut(&mut self.view).squads {
                let written = members.iter().find_map(|&member| {
                    let own = self.store.get_quietly(member)?.controller.as_ref()?.brain.blackboard.value(key);
                    if own == blackboard.value(key) { None } else { Some(own.cloned()) }
                });
                let Some(value) = written else { continue };
                for &member in &*members {
                    if let Some(controller) = self.store.get_mut(member).and_then(|data| data.controller.as_mut()) {
                        controller.brain.blackboard.put(key, value.clone());
                    }
                }
                blackboard.put(key, value);
            }
        }
    }
}
