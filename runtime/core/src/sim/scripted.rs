//! The state of an entity's script. The language itself is behind [`Script`].

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::Random;
use prowl_nav::NavEvent;

use super::{Agent, DetailsNeeded, EventKind, Field, Fields, Warning, WarningCode};
use crate::logic::{AssetPath, Blackboard, Clock, EntityId, NodeRef, Scope, Status, Value};
use crate::perception::Noise;

/// An entity gets no more callbacks than this at once, so messages that cause more messages cannot grow without limit.
const MAX_CALLBACKS: usize = 64;

/// What a call must return.
#[derive(Clone, Copy, PartialEq)]
pub enum Expect {
    Anything,
    Status,
    Bool,
}

/// The agent data that a script can access during a call.
pub struct ScriptContext<'a, 'b> {
    pub agent: &'a mut Agent<'b>,
    pub blackboard: &'a mut Blackboard,
    pub random: &'a mut Random,
    pub clock: Clock,
    /// Seconds since the last think, or for a call between thinks since the last tick.
    pub dt: f32,
    /// The scope of the script's claims.
    pub scope: Scope,
    pub last_task: Option<NodeRef>,
}

impl ScriptContext<'_, '_> {
    /// Calls the callbacks that are due, in the order of their events.
    pub fn run_callbacks(&mut self) {
        let Some(scripted) = &mut self.agent.body.script else { return };
        let due = std::mem::take(&mut scripted.inbox);
        if due.len() > MAX_CALLBACKS {
            let message = "Its script had over 64 callbacks due in one tick. The rest were dropped.";
            self.agent.body.warn_once(Warning::new(WarningCode::TooManyCallbacks, message));
        }
        for (function, arguments) in due.iter().take(MAX_CALLBACKS) {
            self.call(function, arguments);
        }
    }

    /// Calls a function, if the script has it.
    pub fn call(&mut self, function: &str, arguments: &[Field]) {
        let Some(scripted) = self.agent.body.script.as_ref().filter(|scripted| scripted.has(function)) else { return };
        let Some(script) = scripted.script.clone() else { return };
        let context = ScriptContext {
            agent: &mut *self.agent,
            blackboard: &mut *self.blackboard,
            random: &mut *self.random,
            clock: self.clock,
            dt: self.dt,
            scope: self.scope,
            last_task: self.last_task,
        };
        script.call(context, function, arguments, Expect::Anything);
    }
}

/// A compiled script, which all its entities share.
pub trait Script: Send + Sync + std::fmt::Debug {
    fn functions(&self) -> Vec<&str>;
    fn has(&self, function: &str) -> bool;
    fn details_needed(&self) -> DetailsNeeded;
    /// The initial values of its fields.
    fn fields(&self) -> &Fields;
    /// Passes as many of the arguments as the function takes. An error is reported, and gives `Failed`.
    fn call(&self, context: ScriptContext, function: &str, arguments: &[Field], expect: Expect) -> Status;
}

#[derive(Clone, Debug)]
pub struct Scripted {
    pub file: AssetPath,
    /// `None` if it was restored into a project that has lost the script.
    pub script: Option<Arc<dyn Script>>,
    /// The fields' initial values, from the script and the level.
    pub initial: Fields,
    pub fields: Fields,
    /// The callbacks that are due, with their arguments.
    pub inbox: Vec<(Cow<'static, str>, Vec<Field>)>,
}

impl Scripted {
    /// A field keeps the value that it had `before`, unless its initial value has been edited.
    pub fn new(
        file: &AssetPath,
        script: &Arc<dyn Script>,
        overrides: &BTreeMap<String, Value>,
        before: Option<Self>,
    ) -> Self {
        let mut initial = script.fields().clone();
        for (name, field) in &mut initial {
            if let Some(value) = overrides.get(&**name).and_then(|value| field.overridden_by(value)) {
                *field = value;
            }
        }
        let mut scripted = Self {
            file: file.clone(),
            script: Some(script.clone()),
            fields: initial.clone(),
            initial,
            inbox: Vec::new(),
        };
        if let Some(before) = before {
            let kept =
                before.fields.into_iter().filter(|(name, _)| before.initial.get(name) == scripted.initial.get(name));
            scripted.fields.extend(kept);
            scripted.inbox = before.inbox.into_iter().filter(|(function, _)| script.has(function)).collect();
        }
        scripted
    }

    pub fn has(&self, function: &str) -> bool {
        self.script.as_ref().is_some_and(|script| script.has(function))
    }

    /// Queues a callback, if the script has it.
    pub fn queue(&mut self, function: &'static str, arguments: impl FnOnce() -> Vec<Field>) {
        if self.has(function) {
            self.inbox.push((function.into(), arguments()));
        }
    }

    pub fn queue_noise(&mut self, noise: &Noise, listener: Vec3) {
        self.queue("on_noise_heard", || {
            let arguments = [
                Some(noise.position.into()),
                noise.instigator.map(Value::from),
                noise.kind.clone().map(Value::from),
                Some(noise.loudness_at(listener).into()),
            ];
            arguments.map(|value| value.map_or(Field::Nothing, Field::from)).into()
        });
    }

    /// Queues the callback for an event of `sender`, if the script has that callback. Noises and states have their own.
    pub fn queue_callback(&mut self, sender: EntityId, event: &EventKind) {
        let (function, argument): (_, Option<Value>) = match event {
            EventKind::Spawned => ("on_start", None),
            &EventKind::TargetPerceived(target) => ("on_target_perceived", Some(target.into())),
            &EventKind::TargetLost(target) => ("on_target_lost", Some(target.into())),
            &EventKind::Damaged { amount, .. } => ("on_damaged", Some(amount.into())),
            &EventKind::SpawnerSpawned(spawn) => ("on_spawned", Some(spawn.into())),
            EventKind::SpawnerFinished => ("on_spawner_finished", None),
            EventKind::TensionChanged(phase) => ("on_tension_changed", Some(phase.name().into())),
            EventKind::Nav(NavEvent::DestinationReached) => ("on_destination_reached", None),
            EventKind::Nav(NavEvent::PathFailed) => ("on_path_failed", None),
            EventKind::Nav(NavEvent::Trapped) => ("on_trapped", None),
            EventKind::Nav(NavEvent::LinkEntered(link)) => {
                ("on_link_entered", Some(link.kind.to_string().as_str().into()))
            }
            EventKind::Nav(NavEvent::LinkLeft(link)) => ("on_link_left", Some(link.kind.to_string().as_str().into())),
            EventKind::Message { name, .. } => ("on_message", Some(name.clone().into())),
            _ => return,
        };
        if self.has(function) {
            let more_arguments: &[Option<Value>] = match event {
                EventKind::Message { value, .. } => &[value.clone(), Some(sender.into())],
                EventKind::Damaged { attacker, .. } => &[attacker.map(Value::from)],
                _ => &[],
            };
            let more_arguments = more_arguments.iter().map(|value| value.clone().map_or(Field::Nothing, Field::from));
            let arguments = argument.map(Field::from).into_iter().chain(more_arguments).collect();
            self.inbox.push((function.into(), arguments));
        }
    }
}
