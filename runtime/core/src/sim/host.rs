//! Connects brains to the world.

use std::sync::Arc;

use super::{Agent, EventKind, Expect, Field, ScriptContext, Warning, WarningCode};
use crate::logic::{Context, EntityId, Host, Key, Scope, ScriptCall, Signal, Status, Target, Value};

/// The [`Host`] of the logic that runs in a [`World`](crate::World). Its nodes get an [`Agent`].
#[derive(Clone, Copy, Debug)]
pub struct Sim;

impl Host for Sim {
    type Agent<'a> = Agent<'a>;

    fn stop_moving(agent: &mut Agent) {
        agent.body.driven = None;
        if let Some(nav) = &mut agent.body.nav {
            nav.stop();
        }
    }

    fn targets<'b>(agent: &'b Agent) -> &'b [Target] {
        agent.targets()
    }

    fn leave_scope(agent: &mut Agent, scope: Scope) {
        agent.leave_scope(scope);
    }

    fn choose_target(cx: &mut Context<Self>, target: Option<EntityId>) {
        if let Some(senses) = &mut cx.agent.body.senses {
            senses.awareness.choose(target);
            senses.awareness.write_keys(cx.blackboard, cx.clock);
        }
    }

    fn key_of<'b>(agent: &'b Agent, entity: EntityId, key: Key) -> Option<&'b Value> {
        agent.view.key_of(entity, key)
    }

    fn name_of(agent: &Agent, entity: EntityId) -> Option<Arc<str>> {
        Some(agent.entity(entity)?.name.clone())
    }

    /// Queues the script's callback. `on_state_enter` runs at once, and so do the callbacks that were due before it.
    #[inline]
    fn after_state_signal(cx: &mut Context<Self>) {
        let Some(scripted) = &mut cx.agent.body.script else { return };
        let name = |state: &Arc<str>| Field::Value(state.clone().into());
        match cx.tick_state.signals.last() {
            Some(Signal::StateUpdated(state)) => {
                scripted.queue("on_state_update", || vec![name(state), Field::Number(cx.dt.into())])
            }
            Some(Signal::StateExited(state)) => scripted.queue("on_state_exit", || vec![name(state)]),
            Some(Signal::StateEntered(state)) if scripted.has("on_state_enter") => {
                scripted.queue("on_state_enter", || vec![name(state)]);
                send_signals(cx);
                script_context(cx, Scope::default()).run_callbacks();
            }
            _ => {}
        }
    }

    fn call_script(cx: &mut Context<Self>, call: ScriptCall) -> Status {
        let Some(script) = cx.agent.body.script.as_ref().and_then(|scripted| scripted.script.clone()) else {
            let message = "Its logic calls a script function, but it has no script. Give it one in the level.";
            cx.agent.body.warn_once(Warning::new(WarningCode::NoScript, message));
            return Status::Failed;
        };
        let mut arguments = Vec::new();
        if let Some(params) = call.params {
            arguments
                .push(Field::Map(params.iter().map(|(name, value)| (name.clone(), value.clone().into())).collect()));
        }
        arguments.push(Field::Number(cx.dt.into()));
        send_signals(cx);
        let expect = if call.is_condition { Expect::Bool } else { Expect::Status };
        script.call(script_context(cx, call.scope), call.function, &arguments, expect)
    }
}

/// The brain's events so far must come before the script's, and the script must see what they tell.
fn send_signals(cx: &mut Context<Sim>) {
    for signal in cx.tick_state.signals.drain(..) {
        cx.agent.body.note_signal(&signal, cx.clock.tick);
        cx.agent.body.outbox.push(EventKind::Brain(signal));
    }
}

fn script_context<'a, 'b>(cx: &'a mut Context<'b, Sim>, scope: Scope) -> ScriptContext<'a, 'b> {
    ScriptContext {
        agent: &mut cx.agent,
        blackboard: cx.blackboard,
        random: cx.random,
        clock: cx.clock,
        dt: cx.dt,
        scope,
        last_task: cx.tick_state.last_task,
    }
}
