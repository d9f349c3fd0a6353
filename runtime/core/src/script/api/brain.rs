//! A script's blackboard, and the control of brains.

use rhai::Dynamic;

use super::{Function, Reply, command, done, maybe, reply};
use crate::logic::{AssetPath, Value};
use crate::script::visit::Visit;
use crate::sim::{Command, EventKind};

/// Every blackboard has a slot for every key, so a script must not make them without end.
const MAX_KEYS: usize = 4096;

fn read(visit: &Visit, name: &str) -> Option<Value> {
    let Some(key) = visit.view.names.find_key(name) else {
        let pending = visit.body.commands.iter().rev().find_map(|command| match command {
            Command::SetKey(entity, key, value) if *entity == visit.body.id && key == name => Some(value.clone()),
            _ => None,
        });
        return pending.flatten();
    };
    visit.blackboard.value(key).cloned()
}

fn write(visit: &mut Visit, entity: crate::logic::EntityId, name: String, value: Option<Value>) -> Reply {
    // A script's field may still name one who has left, and no blackboard must.
    let value = value.filter(|value| !matches!(*value, Value::Entity(other) if visit.view.member(other).is_none()));
    match (visit.view.names.find_key(&name), value) {
        (Some(key), Some(value)) if entity == visit.body.id => {
            done(visit.blackboard.set(key, visit.view.names.typed_for(key, value)))
        }
        (Some(key), None) if entity == visit.body.id => done(visit.blackboard.remove(key)),
        (None, _) if visit.view.names.key_count() >= MAX_KEYS => {
            Err(format!("The world has {MAX_KEYS} keys, which is the limit for scripts."))
        }
        // Only the world can number a new key.
        (_, value) => command(visit, Command::SetKey(entity, name, value)),
    }
}

#[rustfmt::skip]
pub const BLACKBOARD: &[Function] = &[
    ("get(key)", "A key's value, or `()` if it is unset.", |v, a| maybe(read(v, &a.text(0)?))),
    ("get_or(key, fallback)", "A key's value, or the fallback if it is unset or of another type.", |v, a| {
        let (held, fallback) = (read(v, &a.text(0)?), a.value(1)?);
        maybe(held.filter(|held| fallback.as_ref().is_none_or(|f| f.value_type() == held.value_type())).or(fallback))
    }),
    ("set(key, value)", "Writes a key, declared or not. `()` unsets it.", |v, a| {
        write(v, v.body.id, a.text(0)?, a.value(1)?)
    }),
    ("has(key)", "Whether a key is set.", |v, a| reply(read(v, &a.text(0)?).is_some())),
    ("unset(key)", "Unsets a key.", |v, a| write(v, v.body.id, a.text(0)?, None)),
    ("clear_keys()", "Unsets every key.", |v, _| { v.blackboard.clear(); done(()) }),
    ("key_count()", "How many keys are set.", |v, _| reply(v.blackboard.len() as i64)),
    ("key_of(entity, key)", "Another's key, as it was when this phase began. Write the key's name out.", |v, a| {
        let (entity, key) = (a.entity(0, v)?, v.view.names.find_key(&a.text(1)?));
        maybe(key.and_then(|key| v.view.key_of(entity, key)).cloned())
    }),
    ("set_key_of(entity, key, value)", "Writes another's key.", |v, a| {
        write(v, a.entity(0, v)?, a.text(1)?, a.value(2)?)
    }),
];

#[rustfmt::skip]
pub const CONTROL: &[Function] = &[
    ("fire(event, entity?)", "Fires a state machine event.", |v, a| {
        command(v, Command::FireEvent(a.entity(1, v)?, a.text(0)?))
    }),
    ("send(entity, name, value?)", "Sends a message to an entity's `on_message`.", |v, a| {
        v.spend(1)?;
        let message = EventKind::Message { to: a.entity(0, v)?, name: a.text(1)?.into(), value: a.value(2)? };
        v.body.outbox.push(message);
        Ok(Dynamic::UNIT)
    }),
    ("enable_brain(on, entity?)", "Lets a brain think, or aborts what it is doing and stops it.", |v, a| {
        command(v, Command::EnableBrain(a.entity(1, v)?, a.flag(0)?))
    }),
    ("restart_brain(entity?)", "Aborts what a brain is doing, so that it starts afresh.", |v, a| {
        command(v, Command::RestartBrain(a.entity(0, v)?))
    }),
    ("set_logic(path, entity?)", "Gives a brain another tree, machine or archetype, or with `()` none.", |v, a| {
        command(v, Command::SetLogic(a.entity(1, v)?, a.optional_text(0)?.map(AssetPath::from)))
    }),
    ("force_state(name, entity?)", "Changes state in the next think. The key `state` holds the present one.", |v, a| {
        command(v, Command::ForceState(a.entity(1, v)?, a.text(0)?))
    }),
    ("force_behavior(name, entity?)", "Starts a behaviour and holds it until it ends. `()` lets it go.", |v, a| {
        command(v, Command::ForceBehavior(a.entity(1, v)?, a.optional_text(0)?))
    }),
    ("time_in_state()", "Seconds since a state was last entered, or `()`.", |v, _| {
        maybe(v.body.entered_state_at.map(|tick| v.clock.seconds_since(tick)))
    }),
    ("behavior()", "The name of the running behaviour, or `()`.", |v, _| maybe(v.body.behavior.clone())),
    ("last_task()", "The kind of the task that ran last, such as `\"Move To\"`, or `()`.", |v, _| {
        maybe(v.last_task.and_then(|task| Some(v.view.library.origin(task)?.1.title.clone())))
    }),
];
