//! The one serialisation of a world's state.

use serde::Serialize;

use super::World;

impl World {
    /// A hash of everything that decides what happens next, apart from inputs still to come. Two runs that agree on
    /// it are in the same state.
    pub fn hash(&self) -> u64 {
        crate::hash::of(&self.state())
    }

    fn state(&self) -> impl Serialize + '_ {
        let slots = self.slots.iter().map(|slot| {
            let resident = slot.resident.as_ref().map(|resident| {
                let mind = resident.mind.as_ref().map(|mind| {
                    (mind.enabled, mind.interval, mind.is_new, mind.brain.saved(&self.logic.library, &self.view.names))
                });
                (&resident.body, mind)
            });
            (slot.generation, resident)
        });
        let level = (
            &self.terrain,
            self.view.stage.revisions().collect::<Vec<_>>(),
            self.crowd.path_budget,
            self.view.game_answers,
        );
        let squads = self.view.squads.iter().map(|squad| {
            let keys =
                self.logic.squad_keys.iter().map(|&key| (self.view.names.key_name(key), squad.blackboard.value(key)));
            (&squad.settings.name, keys.collect::<Vec<_>>())
        });
        let shared =
            (&self.stimuli, &self.manager, &self.names_given, &self.view.ledger.rings, squads.collect::<Vec<_>>());
        (self.clock, self.seed.0, level, shared, &self.free, slots.collect::<Vec<_>>())
    }
}
