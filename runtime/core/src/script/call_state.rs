//! How a script's functions access its agent.
//!
//! Rhai's functions cannot borrow. So for the length of a call, the agent's body and blackboard move into a
//! thread-local.

use std::cell::RefCell;
use std::mem::{replace, take};
use std::sync::Arc;

use prowl_base::math::Random;

use crate::logic::{Blackboard, Clock, EntityId, NodeRef, Scope, Signal};
use crate::sim::{Agent, Body, Details, EventKind, ScriptContext, View};

/// How many searches, raycasts, events and inputs one call may ask for. The step budget does not measure their cost.
const MAX_ACTIONS: u32 = 256;

pub struct CallState {
    pub body: Body,
    pub blackboard: Blackboard,
    pub random: Random,
    pub view: Arc<View>,
    pub clock: Clock,
    pub dt: f32,
    pub scope: Scope,
    pub last_task: Option<NodeRef>,
    actions: u32,
}

thread_local! {
    static CALL_STATE: RefCell<Option<CallState>> = const { RefCell::new(None) };
}

impl CallState {
    pub fn agent(&mut self) -> Agent<'_> {
        Agent { body: &mut self.body, view: &self.view, lent: &() }
    }

    /// `None` if the entity has left the world, or has entered it since this tick's scripts began.
    pub fn details_of(&self, entity: EntityId) -> Option<&Details> {
        self.view.entity(entity)?;
        self.view.directory.details.get(entity.index as usize)?.as_ref().filter(|details| details.id == entity)
    }

    /// Counts something against the call's budget.
    pub fn spend(&mut self, actions: u32) -> Result<(), String> {
        self.actions = self.actions.saturating_add(actions);
        if self.actions <= MAX_ACTIONS {
            Ok(())
        } else {
            Err(format!("It asked for over {MAX_ACTIONS} searches, messages and changes in one call."))
        }
    }
}

pub fn with_agent<T>(context: &mut ScriptContext, work: impl FnOnce() -> T) -> T {
    let ScriptContext { agent, blackboard, random, clock, dt, scope, last_task } = context;
    let placeholder = Body::new(agent.body.id, Arc::default(), agent.body.pose);
    let body = replace(agent.body, placeholder);
    let view = agent.view.clone();
    CALL_STATE.set(Some(CallState {
        body,
        blackboard: take(blackboard),
        random: random.clone(),
        view,
        clock: *clock,
        dt: *dt,
        scope: *scope,
        last_task: *last_task,
        actions: 0,
    }));
    let result = work();
    if let Some(call) = CALL_STATE.take() {
        *agent.body = call.body;
        **blackboard = call.blackboard;
        **random = call.random;
    }
    result
}

pub fn with<T>(work: impl FnOnce(&mut CallState) -> Result<T, String>) -> Result<T, String> {
    CALL_STATE.with_borrow_mut(|call| {
        work(call.as_mut().ok_or("The world can be reached only inside a function. Move this to on_start.")?)
    })
}

/// Drops the line if the call is over its budget, or no agent is running.
pub fn log(text: &str) {
    CALL_STATE.with_borrow_mut(|call| {
        if let Some(call) = call
            && call.spend(1).is_ok()
        {
            call.body.outbox.push(EventKind::Brain(Signal::Logged(text.into())));
        }
    });
}

pub fn name_of(entity: EntityId) -> String {
    let name = CALL_STATE.with(|call| Some(call.try_borrow().ok()?.as_ref()?.view.entity(entity)?.name.to_string()));
    name.unwrap_or_else(|| "someone who has left".to_owned())
}
