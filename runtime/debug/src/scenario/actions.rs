//! What each action of a scenario sends to the world.

use prowl_base::math::Pose;
use prowl_core::logic::{EntityId, Value};
use prowl_core::perception::Noise;
use prowl_core::project::{Action, Entity, is_named};
use prowl_core::world::{EntityRef, Input, NavOrder, World};

pub(super) fn named<'w>(world: &'w World, who: &'w str) -> impl Iterator<Item = EntityRef<'w>> {
    world.entities().filter(move |entity| is_named(entity.name(), who))
}

pub(super) fn perform(action: &Action, world: &mut World) -> Result<(), String> {
    inputs_for(action, world)?.into_iter().try_for_each(|input| world.send(input).map_err(|error| error.to_string()))
}

fn inputs_for(action: &Action, world: &World) -> Result<Vec<Input>, String> {
    let absent = |who: &str| format!("Nobody named `{who}` is in the world.");
    let one = |who: &str| -> Result<Option<EntityId>, String> {
        (!who.is_empty()).then(|| named(world, who).next().map(EntityRef::id).ok_or_else(|| absent(who))).transpose()
    };
    let each = |who: &str, inputs: &dyn Fn(EntityRef) -> Vec<Input>| {
        Some(Vec::from_iter(named(world, who).flat_map(inputs)))
            .filter(|all| !all.is_empty())
            .ok_or_else(|| absent(who))
    };
    match action {
        &Action::Put { ref who, at, yaw } => each(who, &|it| {
            let turned =
                |position| Input::Place(it.id(), Pose { position, yaw: yaw.map_or(it.pose().yaw, f32::to_radians) });
            match it.nav() {
                Some(_) => yaw
                    .map(|_| turned(it.pose().position))
                    .into_iter()
                    .chain([Input::Order(it.id(), NavOrder::Warp(at))])
                    .collect(),
                None => vec![turned(at)],
            }
        }),
        &Action::Walk { ref who, to, pace } => {
            each(who, &|it| vec![Input::Order(it.id(), NavOrder::GoTo(to)), Input::SetPace(it.id(), pace)])
        }
        Action::Drive { who, velocity } => each(who, &|it| vec![Input::Drive(it.id(), *velocity)]),
        &Action::Noise { at, reach, ref by, ref kind } => {
            let kind = (!kind.is_empty()).then(|| kind.as_str().into());
            Ok(vec![Input::MakeNoise(Noise { position: at, reach, instigator: one(by)?, kind })])
        }
        &Action::Damage { ref who, amount, ref by } => {
            let attacker = one(by)?;
            each(who, &|it| vec![Input::Damage { victim: it.id(), attacker, amount }])
        }
        Action::SetKey { who, key, value } => each(who, &|it| vec![Input::SetKey(it.id(), key.clone(), value.clone())]),
        Action::SetEntity { who, key, entity } => {
            let value = one(entity)?.map(Value::from);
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
    }
}
