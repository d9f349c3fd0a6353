//! The scripts' phase of a tick.

use super::World;
use crate::logic::Scope;
use crate::sim::{Agent, Expect, Field, ScriptContext, Warning, WarningCode};

/// An entity gets no more callbacks than this in a tick, so messages that cause more messages cannot grow without limit.
const MAX_CALLBACKS: usize = 64;

impl World {
    /// Calls each script's callbacks and then its `on_update`, one entity after another in the order of their ids. One
    /// entity's inputs are applied before the next entity's callbacks run.
    pub(super) fn run_callbacks(&mut self) {
        if self.logic.scripts.is_empty() {
            return;
        }
        self.update_view();
        self.update_view_of_keys();
        let update = ("on_update".into(), vec![Field::Number(1.0 / f64::from(self.clock.rate))]);
        for index in 0..self.slots.len() {
            let Some(data) = &mut self.slots[index].data else { continue };
            let Some((scripted, controller)) = data.body.script.as_mut().zip(data.controller.as_mut()) else {
                continue;
            };
            let due = std::mem::take(&mut scripted.inbox);
            let Some(script) = scripted.script.clone() else { continue };
            let mut agent = Agent { body: &mut data.body, view: &self.view };
            if due.len() > MAX_CALLBACKS {
                let message = "Its script had over 64 callbacks due in one tick. The rest were dropped.";
                agent.body.warn_once(Warning::new(WarningCode::TooManyCallbacks, message));
            }
            for (function, arguments) in
                due.iter().take(MAX_CALLBACKS).chain(script.has("on_update").then_some(&update))
            {
                let last_task = controller.brain.tick_state().last_task;
                let (blackboard, random) = controller.brain.parts_for_script();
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
            self.apply_commands_of(index);
        }
        self.collect_outboxes();
    }
}
