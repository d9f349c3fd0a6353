//! The scripts' phase of a tick.

use super::World;
use crate::logic::Scope;
use crate::sim::{Agent, Expect, Field, Lent, ScriptContext, Scripted, Warning, WarningCode};

/// An entity gets no more callbacks than this in a tick, so messages that cause more messages cannot grow without limit.
const MAX_CALLBACKS: usize = 64;

impl World {
    pub(super) fn run_callbacks(&mut self) {
        self.run_scripts(&());
    }

    /// Calls each script's callbacks and then its `on_update`, one entity after another in the order of their ids. One
    /// entity's inputs are applied before the next entity's callbacks run.
    pub(super) fn run_scripts(&mut self, lent: Lent) {
        if self.logic.scripts.is_empty() {
            return;
        }
        let scripted = Vec::from_iter(self.rosters.with_scripts.iter().copied());
        if !self.departed.is_empty() {
            // A script hears in this tick that its target has left.
            for &id in &scripted {
                self.store.get_quietly(id);
            }
            self.collect_outboxes();
        }
        self.update_view();
        let update = ("on_update".into(), vec![Field::Number(1.0 / f64::from(self.clock.rate))]);
        for id in scripted {
            let has_work = |scripted: &Scripted| !scripted.inbox.is_empty() || scripted.has("on_update");
            if !self.store.get(id).and_then(|data| data.body.script.as_deref()).is_some_and(has_work) {
                continue;
            }
            let Some(data) = self.store.get_mut(id) else { continue };
            let Some((scripted, controller)) = data.body.script.as_mut().zip(data.controller.as_mut()) else {
                continue;
            };
            let due = std::mem::take(&mut scripted.inbox);
            let Some(script) = scripted.script.clone() else { continue };
            let mut agent = Agent { body: &mut data.body, view: &self.view, lent };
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
            self.apply_commands_of(id, lent);
        }
        self.collect_outboxes();
    }
}
