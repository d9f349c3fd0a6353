//! Turns the actions of a scenario into inputs for the world.

use prowl_base::math::Pose;
use prowl_core::logic::{EntityId, Value};
use prowl_core::perception::Noise;
use prowl_core::project::{Action, Entity, is_named};
use prowl_core::world::{EntityRef, Input, NavOrder, World};

pub(super) fn named<'w>(world: &'w World, who: &'w str) -> impl Iterator<Item = EntityRef<'w>> {
    world.entities().filter(move |entity| is_named(entity.name(), who))
}

pub(super) fn perform(action: &Action, world: &mut World) -> Result<(), String> {
    for input in inputs_for(action, world)? {
        world.send(input).map_err(|error| error.to_string())?;
    }
    Ok(())
}

fn inputs_for(action: &Action, world: &World) -> Result<Vec<Input>, String> {
    let absent = |who: &str| format!("No entity named `{who}` is in the world.");
    let optional_entity = |who: &str| -> Result<Option<EntityId>, String> {
        if who.is_empty() {
            return Ok(None);
        }
        let entity = named(world, who).next().ok_or_else(|| absent(who))?;
        Ok(Some(entity.id()))
    };
    let each = |who: &str, inputs_for: &dyn Fn(EntityRef) -> Vec<Input>| {
        let inputs = Vec::from_iter(named(world, who).flat_map(inputs_for));
        if inputs.is_empty() { Err(absent(who)) } else { Ok(inputs) }
    };
    match action {
        &Action::Put { ref who, at, yaw } => each(who, &|it| {
            let turned =
                |position| Input::Place(it.id(), Pose { position, yaw: yaw.map_or(it.pose().yaw, f32::to_radians) });
            if it.nav().is_none() {
                return vec![turned(at)];
            }
            let warp = Input::Order(it.id(), NavOrder::Warp(at));
            if yaw.is_some() { vec![turned(it.pose().position), warp] } else { vec![warp] }
        }),
        &Action::Walk { ref who, to, pace } => {
            each(who, &|it| vec![Input::Order(it.id(), NavOrder::GoTo(to)), Input::SetPace(it.id(), pace)])
        }
        Action::Drive { who, velocity } => each(who, &|it| vec![Input::Drive(it.id(), *velocity)]),
        &Action::Noise { at, reach, ref by, ref kind } => {
            let kind = if kind.is_empty() { None } else { Some(kind.as_str().into()) };
            Ok(vec![Input::MakeNoise(Noise { position: at, reach, instigator: optional_entity(by)?, kind })])
        }
        &Action::Damage { ref who, amount, ref by } => {
            let attacker = optional_entity(by)?;
            each(who, &|it| vec![Input::Damage { victim: it.id(), attacker, amount }])
        }
        Action::SetKey { who, key, value } => each(who, &|it| vec![Input::SetKey(it.id(), key.clone(), value.clone())]),
        Action::SetEntity { who, key, entity } => {
            let value = optional_entity(entity)?.map(Value::from);
            each(who, &|it| vec![Input::SetKey(it.id(), key.clone(), value.clone())])
        }
        Action::Fire { who, event } => each(who, &|it| vec![Input::FireEvent(it.id(), event.clone())]),
        Action::Obstacle { name, blocks } => Ok(vec![Input::EnableObstacle(name.clone(), *blocks)]),
        Action::Link { name, open } => Ok(vec![Input::EnableLink(name.clone(), *open)]),
        Action::Brain { who, thinks } => each(who, &|it| vec![Input::EnableBrain(it.id(), *thinks)]),
        Action::Visibility { who, visibility } => each(who, &|it| vec![Input::SetVisibility(it.id(), *visibility)]),
        Action::Spawn { prefab, at } => Ok(vec![Input::Spawn(Entity::of_prefab(prefab.as_str(), *at).into())]),
        Action::Remove { who } => each(who, &|it| vec![Input::Despawn(it.id())]),
        Action::Spawner { who, order } => each(who, &|it| vec![Input::OrderSpawner(it.id(), order.clone())]),
        Action::Freeze { frozen } => Ok(vec![Input::FreezeBrains(*frozen)]),
        Action::Door { name, order } => {
            let doors = world.doors().filter(|door| is_named(door.name(), name));
            let inputs = Vec::from_iter(doors.map(|door| Input::OrderDoor(door.name().to_string(), *order)));
            if inputs.is_empty() { Err(format!("No door named `{name}` is in the world.")) } else { Ok(inputs) }
        }
        Action::Team { who, team } => each(who, &|it| vec![Input::SetTeam(it.id(), *team)]),
        Action::Tag { who, tag, has: true } => each(who, &|it| vec![Input::AddTag(it.id(), tag.clone())]),
        Action::Tag { who, tag, has: false } => each(who, &|it| vec![Input::RemoveTag(it.id(), tag.clone())]),
        Action::Route { who, name } => {
            let route = if name.is_empty() { None } else { Some(name) };
            each(who, &|it| vec![Input::SetRoute(it.id(), route.cloned())])
        }
        Action::UseDoor { who } => each(who, &|it| vec![Input::UseDoor(it.id())]),
        Action::Crouch { who, crouches } => each(who, &|it| vec![Input::Crouch(it.id(), *crouches)]),
    }
}
