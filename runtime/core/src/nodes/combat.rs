//! The Make Noise, Deal Damage and Stop Distance tasks.

use std::sync::Arc;

use super::order::{PLACE, position_of, target_param};
use crate::logic::{Context, Declaration, EntityId, Param, Registry, ValueType};
use crate::sim::Sim;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let noise = Declaration::new(
        "MakeNoise",
        "Makes a noise, which others hear in the next tick. Fails if `at` is an unset key.",
    )
    .listed_under("Senses", "megaphone")
    .summary("Make a noise[, {kind},] that carries {reach}[ from {at}]")
    .param(Param::number("reach", 10.0, "m", "How far it carries."))
    .param(Param::text("kind", "Such as gunshot. Listeners can ignore kinds.").optional())
    .param(Param::key("at", &PLACE, "Where it sounds. With none, that is where the agent stands.").optional());
    registry.add_simple_task(noise, |args| {
        let (reach, kind, at) = (args.bound("reach"), args.bound::<Arc<str>>("kind"), args.optional_key("at"));
        move |cx: &mut Context<Sim>| {
            let position = at.map_or(Some(cx.agent.pose().position), |at| position_of(at, cx));
            let kind = kind.read(cx.blackboard).filter(|kind| !kind.is_empty());
            position.map(|at| cx.agent.body.make_noise(at, reach.get(cx.blackboard), kind)).is_some().into()
        }
    });

    let damage = Declaration::new(
        "DealDamage",
        "Hurts an entity in the next tick. Fails if there is none, or it is out of reach.",
    )
    .listed_under("Tactics", "sword")
    .summary("Deal {amount} damage to {target}[, if within {within}]")
    .param(target_param("target", &[ValueType::Entity], "Whom to hurt."))
    .param(Param::number("amount", 10.0, "", "It feeds the victim's aggro, and lowers its damage key."))
    .param(Param::number("within", 0.0, "m", "How near the victim must be. 0 is any distance."));
    registry.add_simple_task(damage, |args| {
        let (target, amount, within) = (args.key("target"), args.bound::<f32>("amount"), args.bound::<f32>("within"));
        move |cx: &mut Context<Sim>| {
            let within = within.get(cx.blackboard);
            let distance = position_of(target, cx).map(|at| at.distance(cx.agent.pose().position));
            let victim = cx
                .blackboard
                .get::<EntityId>(target)
                .filter(|_| distance.is_some_and(|far| within <= 0.0 || far <= within));
            victim.map(|victim| cx.agent.deal_damage(victim, amount.get(cx.blackboard).max(0.0))).is_some().into()
        }
    });

    let description = "Writes how far from a target to stop, to be just in reach: the attack range, less the agent's radius and 0.2 m. Bind Move To's `within` to it.";
    let stop = Declaration::new("StopDistance", description)
        .listed_under("Tactics", "ruler")
        .summary("Set {key} to the stop distance for {attack_range}")
        .param(Param::number("attack_range", 2.0, "m", "How far its attack reaches."))
        .param(Param::output("key", &[ValueType::Float], "The key to write."));
    registry.add_simple_task(stop, |args| {
        let (range, key) = (args.bound("attack_range"), args.key("key"));
        move |cx: &mut Context<Sim>| {
            let radius = cx.agent.body.nav.as_ref().map_or(0.0, |nav| nav.settings.radius);
            cx.blackboard.set(key, crate::tactics::stop_distance(range.get(cx.blackboard), radius)).into()
        }
    });
    registry.never_fails();
}
