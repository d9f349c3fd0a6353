//! Passes on what happened in a tick.

use bevy_ecs::prelude::*;
use prowl_runtime::EventKind;
use prowl_runtime::logic::EntityId;

use crate::ProwlWorld;

/// Something that happened to an entity. Read it with a `MessageReader`, or observe it, on the app or on one entity.
///
/// Observers of [`EventKind::Despawned`] run before the entity is despawned. One that removes its
/// [`ProwlEntity`](crate::ProwlEntity) keeps it, as for a corpse.
#[derive(Message, EntityEvent, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProwlEvent {
    /// To whom.
    pub entity: Entity,
    /// The same, as an [`Input`](prowl_runtime::Input) names it.
    pub id: EntityId,
    /// Whom else the kind names: the target, the attacker, the spawn, the maker of a noise, or the receiver of a message.
    pub other: Option<Entity>,
    /// In which tick.
    pub tick: u64,
    /// What.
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
