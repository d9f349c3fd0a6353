//! How a script's functions reach its agent.
//!
//! Rhai's functions cannot borrow. So for the length of a call, the agent's body and blackboard move to where they can
//! find them, on the calling thread.

use std::cell::RefCell;
use std::mem::{replace, take};
use std::sync::Arc;

use prowl_base::math::Random;

use crate::logic::{Blackboard, Clock, EntityId, NodeRef, Scope, Signal};
use crate::sim::{Agent, Body, EventKind, ScriptContext, View};

/// How many searches, rays, events and changes to the world one call may ask for. Steps do not measure those.
const MAX_DEEDS: u32 = 256;

pub struct Visit {
    pub body: Body,
    pub blackboard: Blackboard,
    pub random: Random,
    pub view: Arc<View>,
    pub clock: Clock,
    pub scope: Scope,
    pub last_task: Option<NodeRef>,
    deeds: u32,
}

thread_local! {
    static VISIT: RefCell<Option<Visit>> = const { RefCell::new(None) };
}

impl Visit {
    pub fn agent(&mut self) -> Agent<'_> {
        Agent { body: &mut self.body, view: &self.view }
    }

    /// Counts something against the call's budget.
    pub fn spend(&mut self, deeds: u32) -> Result<(), String> {
        self.deeds = self.deeds.saturating_add(deeds);
        if self.deeds <= MAX_DEEDS {
            Ok(())
        } else {
            Err(format!("It asked for over {MAX_DEEDS} searches, messages and changes in one call."))
        }
    }
}

pub fn lend<T>(loan: &mut ScriptContext, call: impl FnOnce() -> T) -> T {
    let ScriptContext { agent, blackboard, random, clock, scope, last_task } = loan;
    let stand_in = Body::new(agent.body.id, Arc::default(), agent.body.pose);
    let (body, view) = (replace(agent.body, stand_in), agent.view.clone());
    VISIT.set(Some(Visit {
        body,
        blackboard: take(blackboard),
        random: random.clone(),
        view,
        clock: *clock,
        scope: *scope,
        last_task: *last_task,
        deeds: 0,
    }));
    let result = call();
    if let Some(visit) = VISIT.take() {
        (*agent.body, **blackboard, **random) = (visit.body, visit.blackboard, visit.random);
    }
    result
}

pub fn with<T>(work: impl FnOnce(&mut Visit) -> Result<T, String>) -> Result<T, String> {
    VISIT.with_borrow_mut(|visit| {
        work(visit.as_mut().ok_or("The world can be reached only inside a function. Move this to on_start.")?)
    })
}

/// What does not fit the budget is dropped.
pub fn log(text: &str) {
    _ = with(|visit| visit.spend(1).map(|()| visit.body.outbox.push(EventKind::Brain(Signal::Logged(text.into())))));
}

pub fn name_of(entity: EntityId) -> String {
    let name = VISIT.with(|visit| Some(visit.try_borrow().ok()?.as_ref()?.view.member(entity)?.name.to_string()));
    name.unwrap_or_else(|| "someone who has left".to_owned())
}
