//! A script's blackboard, and the control of brains.

use rhai::Dynamic;

use super::{CallResult, Function, done, maybe, reply, send};
use crate::logic::{AssetPath, Value};
use crate::script::call_state::CallState;
use crate::sim::EventKind;
use crate::sim::Input;

/// Every blackboard has a slot for every key, so scripts must not create unlimited keys.
const MAX_KEYS: usize = 4096;

fn read(call: &CallState, name: &str) -> Option<Value> {
    let Some(key) = call.view.names.find_key(name) else {
        let pending = call.body.commands.iter().rev().find_map(|input| match input {
            Input::SetKey(entity, key, value) if *entity == call.body.id && key == name => Some(value.clone()),
            _ => None,
        });
        return pending.flatten();
    };
    call.blackboard.value(key).cloned()
}

fn write(call: &mut CallState, entity: crate::logic::EntityId, name: String, value: Option<Value>) -> CallResult {
    // A script's field may still hold an entity that has left, but a blackboard must not.
    let value = match value {
        Some(Value::Entity(other)) if call.view.entity(other).is_none() => None,
        other => other,
    };
    // A script sees its own writes at once, so they skip the world's queue of inputs.
    match (call.view.names.find_key(&name), value) {
        (Some(key), Some(value)) if entity == call.body.id => match call.view.check_key_type(&name, &value) {
            Ok(()) => done(call.blackboard.set(key, call.view.names.typed_for(key, value))),
            Err(warning) => {
                call.body.warn_once(warning);
                done(())
            }
        },
        (Some(key), None) if entity == call.body.id => done(call.blackboard.remove(key)),
        (None, _) if call.view.names.all_keys().len() >= MAX_KEYS => {
            Err(format!("The world has {MAX_KEYS} keys, which is the limit for scripts."))
        }
        // Only the world can number a new key.
        (_, value) => send(call, Input::SetKey(entity, name, value)),
    }
}

#[rustfmt::skip]
pub const BLACKBOARD: &[Function] = &[
    ("get(key)", "Returns a key's value, or `()` if the key is unset.", |call, args| maybe(read(call, &args.text(0)?))),
    ("get_or(key, fallback)", "Returns a key's value, or `fallback` if the key is unset or holds another type.", |call, args| {
        let (held, fallback) = (read(call, &args.text(0)?), args.value(1)?);
        maybe(held.filter(|held| fallback.as_ref().is_none_or(|f| f.value_type() == held.value_type())).or(fallback))
    }),
    ("set(key, value)", "Writes a key, whether it is declared or not. `()` unsets the key. If a declared key is given the wrong type, it keeps its value and a warning is raised.", |call, args| {
        write(call, call.body.id, args.text(0)?, args.value(1)?)
    }),
    ("has(key)", "Returns true if a key is set.", |call, args| reply(read(call, &args.text(0)?).is_some())),
    ("unset(key)", "Unsets a key.", |call, args| write(call, call.body.id, args.text(0)?, None)),
    ("clear_keys()", "Unsets every key.", |call, _| { call.blackboard.clear(); done(()) }),
    ("key_count()", "Returns the number of keys that are set.", |call, _| reply(call.blackboard.len() as i64)),
    ("key_of(entity, key)", "Returns another entity's key, as it was when this phase began. The key's name must be a string literal.", |call, args| {
        let (entity, key) = (args.entity(0, call)?, call.view.names.find_key(&args.text(1)?));
        maybe(key.and_then(|key| call.view.key_of(entity, key)).cloned())
    }),
    ("set_key_of(entity, key, value)", "Writes another entity's key.", |call, args| {
        write(call, args.entity(0, call)?, args.text(1)?, args.value(2)?)
    }),
];

#[rustfmt::skip]
pub const CONTROL: &[Function] = &[
    ("fire(event, entity?)", "Fires a state machine event.", |call, args| {
        send(call, Input::FireEvent(args.entity(1, call)?, args.text(0)?))
    }),
    ("send(entity, name, value?)", "Sends a message to the `on_message` callback of an entity's script.", |call, args| {
        call.spend(1)?;
        let message = EventKind::Message { to: args.entity(0, call)?, name: args.text(1)?.into(), value: args.value(2)? };
        call.body.outbox.push(message);
        Ok(Dynamic::UNIT)
    }),
    ("enable_brain(on, entity?)", "Turns a brain on or off. Turning it off aborts what it is doing.", |call, args| {
        send(call, Input::EnableBrain(args.entity(1, call)?, args.flag(0)?))
    }),
    ("restart_brain(entity?)", "Aborts what a brain is doing, so that it starts again from the beginning.", |call, args| {
        send(call, Input::RestartBrain(args.entity(0, call)?))
    }),
    ("set_logic(path, entity?)", "Gives a brain another behavior tree, state machine or archetype. `()` removes its logic.", |call, args| {
        send(call, Input::SetLogic(args.entity(1, call)?, args.optional_text(0)?.map(AssetPath::from)))
    }),
    ("force_state(name, entity?)", "Changes to a state in the next think. The key `state` holds the current state.", |call, args| {
        send(call, Input::ForceState(args.entity(1, call)?, args.text(0)?))
    }),
    ("force_behavior(name, entity?)", "Starts a utility behavior, and keeps it running until it ends. `()` lets the archetype choose again.", |call, args| {
        send(call, Input::ForceBehavior(args.entity(1, call)?, args.optional_text(0)?))
    }),
    ("time_in_state()", "Returns the seconds since a state was last entered, or `()`.", |call, _| {
        maybe(call.body.cold.entered_state_at.map(|tick| call.clock.seconds_since(tick)))
    }),
    ("behavior()", "Returns the name of the running utility behavior, or `()`.", |call, _| {
        maybe(call.body.cold.behavior.clone())
    }),
    ("last_task()", "Returns the kind of the task that ran last, such as `\"Move To\"`, or `()`.", |call, _| {
        maybe(call.last_task.and_then(|task| Some(call.view.library.origin(task)?.1.title.clone())))
    }),
];
