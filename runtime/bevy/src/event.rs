//! Publishes each tick's events to Bevy.

use bevy_ecs::prelude::*;
use prowl_runtime::EventKind;
use prowl_runtime::logic::EntityId;

use crate::ProwlWorld;

/// Something that happened to an entity. Read it with a `MessageReader`, or observe it, on the app or on one entity.
///
/// Observers of [`EventKind::Despawned`] run before the entity is despawned. To keep the entity, such as for a corpse,
/// remove its [`ProwlEntity`](crate::ProwlEntity) in the observer.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProwlEvent {
    /// The Bevy entity that the event happened to.
    pub entity: Entity,
    /// The same entity's id, for use in an [`Input`](prowl_runtime::Input).
    pub id: EntityId,
    /// The other entity involved: the target, the attacker, the spawned entity, the source of a noise, or the recipient
    /// of a message.
    pub other: Option<Entity>,
    /// The tick on which it happened.
    pub tick: u64,
    /// What happened.
    pub kind: EventKind,
}

fn other_in(kind: &EventKind) -> Option<EntityId> {
    match *kind {
        EventKind::TargetPerceived(other)
        | EventKind::TargetLost(other)
        | EventKind::SpawnerSpawned(other)
        | EventKind::Message { to: other, .. } => Some(other),
        EventKind::Damaged { attacker, .. } => attacker,
        EventKind::NoiseHeard(ref noise) => noise.instigator,
        _ => None,
    }
}

pub(crate) fn publish(world: Res<ProwlWorld>, mut messages: MessageWriter<ProwlEvent>, mut commands: Commands) {
    for event in world.events() {
        let name = || world.name_of(event.agent).map_or("", |name| name);
        match &event.kind {
            EventKind::Warning(message) => tracing::warn!("{}: {message}", name()),
            EventKind::ScriptError { file, line, message } => {
                let line = line.map(|line| format!(":{line}")).unwrap_or_default();
                tracing::error!("{}: {file}{line}: {message}", name());
            }
            _ => {}
        }
        let Some(&entity) = world.entities.get(&event.agent) else { continue };
        let other = other_in(&event.kind).and_then(|other| world.entities.get(&other).copied());
        let event = ProwlEvent { entity, id: event.agent, other, tick: event.tick, kind: event.kind.clone() };
        messages.write(event.clone());
        commands.trigger(event);
    }
}
