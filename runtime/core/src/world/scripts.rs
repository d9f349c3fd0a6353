//! The scripts' phase of a tick.

use super::World;
use crate::logic::Scope;
use crate::sim::{Agent, Expect, Field, ScriptContext};

/// An entity gets no more callbacks than this in a tick, so messages that breed more messages cannot swamp the world.
const MAX_CALLBACKS: usize = 64;

impl World {
    /// Calls each script's callbacks and then its `on_update`, one entity after another in the order of their ids. What
    /// one asks of the world is done before the next has its turn.
    pub(super) fn run_callbacks(&mut self) {
        if self.logic.scripts.is_empty() {
            return;
        }
        self.freeze();
        self.freeze_keys();
        let update = ("on_update".into(), vec![Field::Number(1.0 / f64::from(self.clock.rate))]);
        for index in 0..self.slots.len() {
            let Some(data) = &mut self.slots[index].data else { continue };
            let Some((scripted, mind)) = data.body.script.as_mut().zip(data.mind.as_mut()) else { continue };
            let (Some(script), due) = (scripted.script.clone(), std::mem::take(&mut scripted.inbox)) else { continue };
            let mut agent = Agent { body: &mut data.body, view: &self.view };
            if due.len() > MAX_CALLBACKS {
                agent.warn_once("Its script had over 64 callbacks due in one tick. The rest were dropped.");
            }
            for (function, arguments) in
                due.iter().take(MAX_CALLBACKS).chain(script.has("on_update").then_some(&update))
            {
                let last_task = mind.brain.thought().last_task;
                let (blackboard, random) = mind.brain.parts_for_script();
                script.call(
                    ScriptContext {
                        agent: &mut agent,
                        blackboard,
                        random,
                        clock: self.clock,
                        scope: Scope::default(),
                        last_task,
                    },
                    function,
                    arguments,
                    Expect::Anything,
                );
            }
            self.obey(index);
        }
        self.collect_outboxes();
    }
}
