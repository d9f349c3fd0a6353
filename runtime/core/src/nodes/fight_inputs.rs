//! The utility inputs for cover, squads and combat tactics.

use std::sync::Arc;

use crate::logic::{Declaration, InputContext, Key, Param, Registry};
use crate::sim::{Agent, Sim};

type Read = fn(&InputContext<Sim>) -> f32;

fn known_target(input: &InputContext<Sim>) -> Option<glam::Vec3> {
    input.target.map(|target| target.position).or(input.cx.blackboard.get(Key::TARGET_POSITION))
}

/// The distance to the nearest point, or `f32::MAX` if there is none.
fn nearest(agent: &Agent, points: impl Iterator<Item = glam::Vec3>) -> f32 {
    points.map(|point| point.distance(agent.pose().position)).fold(f32::MAX, f32::min)
}

pub(super) fn register(registry: &mut Registry<Sim>) {
    let mut add = |declaration: Declaration, read: Read| registry.add_input(declaration, move |_| read);
    let place = |name, description| Declaration::new(name, description).listed_under("Places", "shield");
    add(
        place(
            "InCover",
            "1 while the agent stands at its claimed cover, and the cover protects it from its target, if any.",
        ),
        |input| input.cx.agent.is_in_cover(known_target(input)).into(),
    );
    let about = "The distance to the nearest cover that no other agent holds. The maximum if there is none.";
    add(place("DistanceToCover", about).measured_in("m", 0.0, 20.0), |InputContext { cx, .. }| {
        let free = cx.agent.view.free_cover(cx.agent.id(), cx.agent.pose().position, f32::MAX);
        nearest(&cx.agent, free.map(|(_, point)| point.position))
    });
    add(
        place("ExposedToTarget", "1 if the agent is visible from the target's last known position.").for_each_target(),
        |input| known_target(input).is_some_and(|threat| input.cx.agent.is_exposed_to(threat)).into(),
    );

    let squad = |name, description| Declaration::new(name, description).listed_under("Squad", "users-three");
    add(squad("SquadSize", "The size of the agent's squad, including the agent.").measured_in("", 1.0, 6.0), |input| {
        1.0 + input.cx.agent.squadmates().count() as f32
    });
    add(
        squad("AlliesEngaged", "How many other members of the squad have a target.").measured_in("", 0.0, 5.0),
        |input| input.cx.agent.squadmates().filter(|mate| mate.target.is_some()).count() as f32,
    );
    let about = "The distance to the center of the other squad members. 0 if there are none.";
    add(squad("DistanceToSquad", about).measured_in("m", 0.0, 20.0), |input| input.cx.agent.distance_to_squad());
    add(squad("TokenFree", "1 if the agent holds an attack token, or one is free."), |input| {
        input.cx.agent.free_tokens().next().is_some().into()
    });

    let tool = |name, description, icon| Declaration::new(name, description).listed_under("Tactics", icon);
    add(
        tool("Aggro", "The target's total in the agent's aggro table.", "flame")
            .measured_in("", 0.0, 50.0)
            .for_each_target(),
        |input| {
            input
                .cx
                .agent
                .body
                .tactics
                .as_ref()
                .zip(input.target)
                .map_or(0.0, |(tactics, target)| tactics.aggro.value(target.entity))
        },
    );
    add(
        tool("AlertTimeLeft", "The time until the agent forgets its point to investigate, or 0.", "bell")
            .measured_in("s", 0.0, 10.0),
        |input| input.cx.agent.body.tactics.as_ref().map_or(0.0, |tactics| tactics.alert.time_left()),
    );
    add(
        tool("PainTimeLeft", "The time until the agent forgets its last attacker, or 0.", "bandaids")
            .measured_in("s", 0.0, 6.0),
        |input| input.cx.agent.body.tactics.as_ref().map_or(0.0, |tactics| tactics.pain.time_left()),
    );

    let about = "The threat from agents of other teams: the sum of each one's threat weight × its proximity. Enemies \
        that target this agent count 1.5 times.";
    let range = Param::number("range", 20.0, "m", "Enemies at this distance or more are ignored.");
    registry.add_input(tool("ThreatScore", about, "warning").measured_in("", 0.0, 6.0).param(range), |args| {
        let range = args.bound("range");
        move |InputContext { cx, .. }: &InputContext<Sim>| {
            let view = cx.agent.view;
            view.entity(cx.agent.id()).map_or(0.0, |own| view.threat_to(own, range.get(cx.blackboard)))
        }
    });
    let about =
        "The distance to the nearest smart object slot that no other agent holds. The maximum if there is none.";
    let object = Declaration::new("DistanceToSmartObject", about)
        .listed_under("Places", "armchair")
        .summary("Distance to a free {tag}")
        .measured_in("m", 0.0, 40.0)
        .param(Param::text("tag", "The tag that the object must have. If empty, any object matches.").or("".into()));
    registry.add_input(object, |args| {
        let tag = args.bound::<Arc<str>>("tag");
        move |InputContext { cx, .. }: &InputContext<Sim>| {
            let tag = tag.get(cx.blackboard);
            let free = cx.agent.view.free_slots(cx.agent.id(), &tag, cx.agent.pose().position, f32::MAX);
            nearest(&cx.agent, free.map(|(_, position)| position))
        }
    });
}
