//! What a game can see of a world, as JSON that does not depend on how the runtime stores it.

use prowl_runtime::logic::{EntityId, Value as KeyValue};
use prowl_runtime::places::Claim;
use prowl_runtime::world::EntityRef;
use prowl_runtime::{Vec3, World};
use serde_json::{Map, Value, json};

/// The tick, the obstacles, the claims, and each entity by its name.
pub fn of(world: &World) -> Value {
    let entities = Map::from_iter(world.entities().map(|entity| (entity.name().to_string(), of_entity(world, entity))));
    let obstacles = world.obstacles().map(|(name, volume, blocks)| {
        (name.to_owned(), json!({ "position": point(volume.position), "blocks": blocks }))
    });
    let claims = world.claims().map(|(claim, holder)| {
        let on = match claim {
            Claim::Slot(entity, _) | Claim::Ring(entity) => name(world, entity),
            _ => Value::Null,
        };
        json!({ "kind": format!("{:?}", claim.kind()), "holder": name(world, holder), "on": on })
    });
    json!({
        "tick": world.clock().tick,
        "obstacles": Map::from_iter(obstacles),
        "claims": Vec::from_iter(claims),
        "entities": entities,
    })
}

fn of_entity(world: &World, entity: EntityRef) -> Value {
    let report = entity.report();
    let running_trees = report.trees.iter().filter(|tree| !tree.running.is_empty());
    let behaviors = report.archetypes.iter().flat_map(|archetype| &archetype.behaviors);
    let targets = entity.awareness().into_iter().flat_map(|awareness| awareness.targets());
    let suspicions = entity.awareness().into_iter().flat_map(|awareness| awareness.suspicions());
    let aggro = entity.aggro().into_iter().flat_map(|table| table.iter());
    let mut view = json!({
        "position": point(entity.pose().position),
        "yaw": number(entity.pose().yaw),
        "team": entity.team(),
        "thinking": entity.is_thinking(),
        "prefab": entity.prefab(),
        "squad": entity.squad(),
        "tags": Vec::from_iter(entity.tags()),
        "keys": Map::from_iter(entity.keys().map(|(key, value)| (key.to_owned(), key_value(world, value)))),
        "focus": entity.focus().map(|focus| key_value(world, focus)),
        "states": Vec::from_iter(report.machines.iter().map(|it| json!({ "name": *it.state, "since": it.entered_at }))),
        "behaviors": Vec::from_iter(behaviors.filter(|it| it.running).map(|it| &*it.name)),
        "running": Vec::from_iter(running_trees.map(|tree| json!({ "tree": tree.asset, "nodes": tree.running }))),
        "nav": entity.nav().map(|nav| json!({
            "status": format!("{:?}", nav.status()),
            "velocity": point(nav.velocity()),
            "destination": nav.destination().map(point),
            "on_link": nav.crossing().is_some(),
        })),
        "targets": Vec::from_iter(targets.map(|it| {
            json!({ "name": name(world, it.entity), "position": point(it.position), "visible": it.visible })
        })),
        "suspicions": Vec::from_iter(suspicions.map(|it| json!({ "name": name(world, it.entity), "level": number(it.level) }))),
        "aggro": Vec::from_iter(aggro.map(|(source, value)| json!({ "name": name(world, source), "value": number(value) }))),
        "tracker": entity.tracker().map(|tracker| tracker.state().name()),
        "alert": entity.alert().map(point),
        "last_attacker": entity.last_attacker().map(|attacker| name(world, attacker)),
        "tension": entity.tension().map(|it| json!({ "phase": it.phase().name(), "level": number(it.level()) })),
        "spawner": entity.spawner().map(|spawner| json!({
            "running": spawner.is_running(),
            "total": spawner.total(),
            "living": Vec::from_iter(spawner.living().iter().map(|&spawn| name(world, spawn))),
        })),
    });
    let is_empty = |value: &Value| value.is_null() || *value == json!([]) || *value == json!({});
    view.as_object_mut().unwrap().retain(|_, value| !is_empty(value));
    view
}

fn name(world: &World, id: EntityId) -> Value {
    world.name_of(id).map(|name| &**name).into()
}

/// As text, so that no JSON reader rounds it.
fn number(value: f32) -> Value {
    value.to_string().into()
}

fn point(at: Vec3) -> Value {
    format!("{} {} {}", at.x, at.y, at.z).into()
}

fn key_value(world: &World, value: &KeyValue) -> Value {
    match value {
        KeyValue::Bool(flag) => json!(flag),
        KeyValue::Int(count) => json!(count),
        KeyValue::Float(value) => number(*value),
        KeyValue::Text(text) => json!(**text),
        KeyValue::Vec3(at) => point(*at),
        KeyValue::Entity(id) => json!({ "entity": name(world, *id) }),
        other => panic!("{other:?} has no JSON form here"),
    }
}
