//! Evaluates a scenario's facts, and describes what is true instead when one fails.

use glam::Vec3;
use prowl_core::brains::tree::Origin;
use prowl_core::logic::{Traced, Value, words};
use prowl_core::project::{DoorCondition, Fact, Spot, is_named};
use prowl_core::world::{EntityRef, World};

use super::actions::named;
use crate::{Lane, shown};

fn positions_of(spot: &Spot, agent: EntityRef) -> Vec<Vec3> {
    match spot {
        Spot::Point(point) => vec![*point],
        Spot::Entity(name) => named(agent.world, name)
            .filter(|other| other.id() != agent.id())
            .map(|other| other.feet().position)
            .collect(),
    }
}

fn distance(agent: EntityRef, spot: &Spot) -> Option<f32> {
    positions_of(spot, agent).into_iter().map(|point| agent.feet().position.distance(point)).reduce(f32::min)
}

/// Whether a spot is within a distance, with no wall between.
fn is_near(agent: EntityRef, spot: &Spot, meters: f32) -> bool {
    positions_of(spot, agent).into_iter().any(|point| {
        agent.feet().position.distance(point) <= meters && !agent.data.body.has_wall_before(&agent.world.view, point)
    })
}

/// The name of each door that a fact is about, and whether the fact holds for it.
fn doors_of<'a>(fact: &'a Fact, world: &'a World) -> impl Iterator<Item = (&'a str, bool)> {
    world.doors().filter_map(move |door| {
        let Fact::Door { name, is } = fact else { return None };
        let holds = match is {
            DoorCondition::Open => door.is_open(),
            DoorCondition::Shut => !door.is_open(),
            DoorCondition::Locked => door.is_locked(),
            DoorCondition::Unlocked => !door.is_locked(),
        };
        is_named(door.name(), name).then_some((&**door.name(), holds))
    })
}

/// Whether a fact holds for all that it names, and names something.
pub(super) fn holds_for_all(fact: &Fact, world: &World) -> bool {
    holds(fact, world)
        && doors_of(fact, world).all(|(_, holds)| holds)
        && entities_of(fact, world).all(|it| holds_for(fact, it))
}

/// The entities that a fact is about.
pub(super) fn entities_of<'a>(fact: &'a Fact, world: &'a World) -> impl Iterator<Item = EntityRef<'a>> {
    let who = if matches!(fact, Fact::Door { .. }) { None } else { Some(fact.who()) };
    who.into_iter().flat_map(|who| named(world, who))
}

/// What is true instead, when no entity is to blame for a fact evaluating to `truth`.
pub(super) fn describe_without_entity(fact: &Fact, truth: bool, world: &World) -> String {
    match fact {
        Fact::Door { name, is } => match doors_of(fact, world).find(|(_, holds)| *holds == truth) {
            Some((door, _)) => format!("{door} is {}{is}", if truth { "" } else { "not " }),
            None => format!("no door named `{name}` is in the world"),
        },
        _ if truth => fact.describe(&world.assets),
        _ if fact.may_be_of_world() => "that has not happened".to_owned(),
        _ => format!("no entity named `{}` is in the world", fact.who()),
    }
}

/// Whether a fact holds for any entity that it names. An event counts even if its entity was removed on that tick.
pub(super) fn holds(fact: &Fact, world: &World) -> bool {
    match fact {
        Fact::Event { who, event, name } => world.trace().any(|line| {
            line.event == *event && is_named(&line.agent, who) && (name.is_empty() || is_named(&line.name, name))
        }),
        Fact::Door { .. } => doors_of(fact, world).any(|(_, holds)| holds),
        _ => named(world, fact.who()).any(|agent| holds_for(fact, agent)),
    }
}

pub(super) fn holds_for(fact: &Fact, agent: EntityRef) -> bool {
    let world = agent.world;
    let library = world.library();
    let mut running = agent
        .data
        .trees(library)
        .flat_map(|(_, tree, state)| tree.running_nodes(state).into_iter().map(|index| &tree.origins[index as usize]));
    // A node that starts and ends within one think has run too.
    let own = world.step_trace.traced.iter().filter(|(id, _)| *id == agent.id());
    let mut started =
        own.filter_map(
            |(_, entry)| {
                if let &Traced::Node(node, None, _) = entry { Some(library.origin(node)?.1) } else { None }
            },
        );
    let mut runs = |is_wanted: &dyn Fn(&Origin) -> bool| running.any(is_wanted) || started.any(is_wanted);
    match fact {
        Fact::State { name, .. } => {
            agent.brain().is_some_and(|brain| brain.states(library).any(|state| is_named(state, name)))
        }
        Fact::Behavior { name, .. } => {
            agent.brain().is_some_and(|brain| brain.running_behaviors(library).any(|running| is_named(running, name)))
        }
        Fact::Node { tree, id, .. } => runs(&|origin| origin.id == *id && library.path(origin.tree) == tree),
        Fact::Runs { kind, .. } => runs(&|origin| origin.kind == prowl_base::hash::of(kind) as u32),
        Fact::Key { key, test, value, .. } => match agent.key(key) {
            Some(&Value::Entity(other)) => {
                test.holds(world.name_of(other).cloned().map(Value::Text).as_ref(), value.as_ref())
            }
            held => test.holds(held, value.as_ref()),
        },
        Fact::Event { event, name, .. } => {
            holds(&Fact::Event { who: agent.name().to_string(), event: *event, name: name.clone() }, world)
        }
        Fact::Door { .. } => false,
        Fact::Near { spot, metres, .. } => is_near(agent, spot, *metres),
        Fact::Far { spot, metres, .. } => distance(agent, spot).is_none_or(|distance| distance > *metres),
    }
}

/// What is true of an entity, on the topic of a fact: "Guard is in Patrol".
pub(super) fn describe_actual(fact: &Fact, agent: EntityRef) -> String {
    let lane = |lane, verb: &str, none: &str| match &*crate::notes::lane_text(agent, lane) {
        "" => format!("{verb} no {none}"),
        name => format!("{verb} {name}"),
    };
    let what = match fact {
        Fact::State { .. } => lane(Lane::State, "is in", "state"),
        Fact::Behavior { .. } => lane(Lane::Behavior, "runs", "behavior"),
        Fact::Runs { kind, .. } if holds_for(fact, agent) => format!("runs {}", words(kind)),
        Fact::Node { .. } | Fact::Runs { .. } => lane(Lane::Task, "runs", "task"),
        Fact::Key { key, .. } => {
            return format!("`{key}` of {} is {}", agent.name(), shown(agent.key(key), agent.world));
        }
        Fact::Event { event, name, .. } if holds_for(fact, agent) => event.phrase(name),
        Fact::Door { .. } => "is not a door".to_owned(),
        Fact::Event { .. } => "has not done that".to_owned(),
        Fact::Near { spot, .. } | Fact::Far { spot, .. } => match distance(agent, spot) {
            Some(distance) if matches!(fact, Fact::Near { .. }) && !is_near(agent, spot, distance) => {
                format!("is {distance:.1} m from {spot}, with a wall between")
            }
            Some(distance) => format!("is {distance:.1} m from {spot}"),
            None => format!("has no {spot} to measure to"),
        },
    };
    format!("{} {what}", agent.name())
}
