//! Whether a fact holds of someone, and what is so instead.

use super::actions::named;
use crate::debug::{Lane, shown};
use crate::logic::{Value, words};
use crate::project::{Fact, Spot, is_named};
use crate::world::{EntityRef, World};

fn distance(agent: EntityRef, spot: &Spot) -> Option<f32> {
    let here = agent.feet().position;
    match spot {
        Spot::Point(point) => Some(here.distance(*point)),
        Spot::Entity(name) => named(agent.world, name)
            .filter(|other| other.id() != agent.id())
            .map(|other| here.distance(other.feet().position))
            .reduce(f32::min),
    }
}

impl Fact {
    /// Of anyone who is named. An event counts even for one who left with it.
    pub(super) fn holds(&self, world: &World) -> bool {
        match self {
            Self::Event { who, event, name } => world.trace().any(|line| {
                line.event == *event && is_named(&line.agent, who) && (name.is_empty() || is_named(&line.name, name))
            }),
            _ => named(world, self.who()).any(|agent| self.holds_of(agent)),
        }
    }

    pub(super) fn holds_of(&self, agent: EntityRef) -> bool {
        let (world, library) = (agent.world, agent.world.library());
        let mut running = agent.resident.trees(library).flat_map(|(_, tree, state)| {
            tree.running_nodes(state).into_iter().map(|index| &tree.origins[index as usize])
        });
        // A node that starts and ends within one think has run too.
        let own = world.sightings.traced.iter().filter(|(id, _)| *id == agent.id());
        let mut brief = own.filter_map(|(_, entry)| {
            if let &crate::logic::Traced::Node(node, None, _) = entry { Some(library.origin(node)?.1) } else { None }
        });
        let mut runs = |is_it: &dyn Fn(&crate::tree::Origin) -> bool| running.any(is_it) || brief.any(is_it);
        match self {
            Self::State { name, .. } => {
                agent.brain().is_some_and(|brain| brain.states(library).any(|state| is_named(state, name)))
            }
            Self::Behavior { name, .. } => agent
                .brain()
                .is_some_and(|brain| brain.behaviors(library).any(|(own, _, runs)| runs && is_named(own, name))),
            Self::Node { tree, id, .. } => runs(&|origin| origin.id == *id && library.path(origin.tree) == tree),
            Self::Runs { kind, .. } => runs(&|origin| origin.kind == crate::hash::of(kind) as u32),
            Self::Key { key, test, value, .. } => match agent.key(key) {
                Some(&Value::Entity(other)) => {
                    test.holds(world.name_of(other).cloned().map(Value::Text).as_ref(), value.as_ref())
                }
                held => test.holds(held, value.as_ref()),
            },
            Self::Event { event, name, .. } => {
                Self::Event { who: agent.name().to_string(), event: *event, name: name.clone() }.holds(world)
            }
            Self::Near { spot, metres, .. } => distance(agent, spot).is_some_and(|distance| distance <= *metres),
            Self::Far { spot, metres, .. } => distance(agent, spot).is_none_or(|distance| distance > *metres),
        }
    }

    /// What is so of someone, in the matter that this is about: "Guard is in Patrol".
    pub(super) fn state_of(&self, agent: EntityRef) -> String {
        let lane = |lane, verb: &str, none: &str| match &*agent.lane(lane) {
            "" => format!("{verb} no {none}"),
            name => format!("{verb} {name}"),
        };
        let what = match self {
            Self::State { .. } => lane(Lane::State, "is in", "state"),
            Self::Behavior { .. } => lane(Lane::Behavior, "runs", "behaviour"),
            Self::Runs { kind, .. } if self.holds_of(agent) => format!("runs {}", words(kind)),
            Self::Node { .. } | Self::Runs { .. } => lane(Lane::Task, "runs", "task"),
            Self::Key { key, .. } => {
                return format!("`{key}` of {} is {}", agent.name(), shown(agent.key(key), agent.world));
            }
            Self::Event { event, name, .. } if self.holds_of(agent) => event.phrase(name),
            Self::Event { .. } => "has not done that".to_owned(),
            Self::Near { spot, .. } | Self::Far { spot, .. } => match distance(agent, spot) {
                Some(distance) => format!("is {distance:.1} m from {spot}"),
                None => format!("has no {spot} to measure to"),
            },
        };
        format!("{} {what}", agent.name())
    }
}
