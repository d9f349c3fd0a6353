//! Carries out what nodes and scripts ask of the world.

use std::sync::Arc;

use super::{Input, World};
use crate::sim::Command;

impl World {
    /// Does what agents have asked for since this was last done, in the order of their ids.
    pub(super) fn apply_commands(&mut self) {
        if std::mem::take(&mut self.pending.commands) {
            (0..self.slots.len()).for_each(|index| self.obey(index));
            self.nav_overrides.apply_to(&mut Arc::make_mut(&mut self.view).stage);
        }
    }

    pub(super) fn obey(&mut self, index: usize) {
        let Some(body) = self.slots[index].data.as_mut().map(|data| &mut data.body) else { return };
        let asker = body.id;
        for command in std::mem::take(&mut body.commands) {
            let input = match command {
                Command::SetKey(id, name, value) => Input::SetKey(id, name, value),
                Command::FireEvent(id, name) => Input::FireEvent(id, name),
                Command::EnableBrain(id, enabled) => Input::EnableBrain(id, enabled),
                Command::RestartBrain(id) => Input::RestartBrain(id),
                Command::SetLogic(id, logic) => Input::SetLogic(id, logic),
                Command::ForceState(id, name) => Input::ForceState(id, name),
                Command::ForceBehavior(id, name) => Input::ForceBehavior(id, name),
                Command::Despawn(id) => Input::Despawn(id),
                Command::SetObstacle(name, volume) => Input::SetObstacle(name, volume),
                Command::EnableObstacle(name, enabled) => Input::EnableObstacle(name, enabled),
                Command::EnableLink(name, enabled) => Input::EnableLink(name, enabled),
                Command::SetPathBudget(budget) => Input::SetPathBudget(budget),
                Command::MakeNoise(noise) => Input::MakeNoise(noise),
                Command::Damage(victim, amount) => Input::Damage { victim, attacker: Some(asker), amount },
                Command::SetVisibility(id, visibility) => Input::SetVisibility(id, visibility),
                Command::OrderSpawner(id, order) => Input::OrderSpawner(id, order),
                Command::SetThreat(id, threat) => Input::SetThreat(id, threat),
                Command::ResetTension(id) => Input::ResetTension(id),
                Command::FreezeBrains(is_frozen) => Input::FreezeBrains(is_frozen),
                Command::SetLevelOfDetail(detail) => Input::SetLevelOfDetail(detail),
                Command::SetViewer(viewer) => Input::SetViewer(viewer),
                Command::Spawn(batch) => {
                    self.spawn_batch(asker, &batch, &[]);
                    continue;
                }
                Command::Bake(vertices, triangles) => {
                    if let Err(fault) = self.bake_with(Arc::new((vertices, triangles))) {
                        self.warn_once(asker, &format!("Its script's bake failed. {fault}"));
                    }
                    continue;
                }
            };
            let unknown = match &input {
                Input::EnableObstacle(name, _) => {
                    Some(("obstacle", name)).filter(|_| !self.nav_overrides.obstacles.contains_key(name))
                }
                Input::EnableLink(name, _) => Some(("link", name))
                    .filter(|_| self.view.stage.geometry().links.iter().all(|link| link.name != *name)),
                _ => None,
            };
            match unknown {
                Some((what, name)) => {
                    self.warn_once(asker, &format!("Its script switched the {what} `{name}`, but there is none."))
                }
                None => _ = self.apply(input),
            }
        }
    }
}
