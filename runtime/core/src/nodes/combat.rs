//! The Make Noise, Deal Damage and Stop Distance tasks.

use std::sync::Arc;

use super::order::{PLACE, position_of, target_param};
use crate::logic::{Context, Declaration, EntityId, Param, Registry, Status, ValueType};
use crate::sim::Sim;

pub(super) fn register(registry: &mut Registry<Sim>) {
    let noise = Declaration::new(
        "MakeNoise",
        "Makes a noise, which others hear in the next tick. Fails if `at` is an unset key.",
    )
    .listed_under("Senses", "megaphone")
    .summary("Make a noise[, {kind},] that carries {reach}[ from {at}]")
    .param(Param::number("reach", 10.0, "m", "How far away the noise can be heard."))
    .param(Param::text("kind", "The kind of noise, such as gunshot. Listeners can ignore kinds.").optional())
    .param(Param::key("at", &PLACE, "Where the noise is made. If empty, the agent's position.").optional());
    registry.add_simple_task(noise, |args| {
        let (reach, kind, at) = (args.bound("reach"), args.bound::<Arc<str>>("kind"), args.optional_key("at"));
        move |cx: &mut Context<Sim>| {
            let position = at.map_or(Some(cx.agent.pose().position), |at| position_of(at, cx));
            let Some(position) = position else { return Status::Failed };
            let kind = kind.read(cx.blackboard).filter(|kind| !kind.is_empty());
            cx.agent.body.make_noise(position, reach.get(cx.blackboard), kind);
            Status::Succeeded
        }
    });

    let damage = Declaration::new(
        "DealDamage",
        "Damages an entity in the next tick. Fails if there is no target, or it is out of range or behind a wall.",
    )
    .listed_under("Tactics", "sword")
    .summary("Deal {amount} damage to {target}[, if within {within}]")
    .param(target_param("target", &[ValueType::Entity], "The entity to damage."))
    .param(Param::number("amount", 10.0, "", "Adds to the victim's aggro, and is subtracted from its damage key."))
    .param(Param::number("within", 0.0, "m", "The maximum distance to the victim. With 0, there is no limit."))
    .param(Param::flag("needs_clear_line", true, "With a range, fails if a wall or an obstacle is in the way."));
    registry.add_simple_task(damage, |args| {
        let (target, amount, within) = (args.key("target"), args.bound::<f32>("amount"), args.bound::<f32>("within"));
        let needs_clear_line = args.bound::<bool>("needs_clear_line");
        move |cx: &mut Context<Sim>| {
            let within = within.get(cx.blackboard);
            let Some(at) = position_of(target, cx) else { return Status::Failed };
            let is_blocked = || needs_clear_line.get(cx.blackboard) && cx.agent.body.has_wall_before(cx.agent.view, at);
            let is_in_range = within <= 0.0 || (at.distance(cx.agent.pose().position) <= within && !is_blocked());
            match cx.blackboard.get::<EntityId>(target) {
                Some(victim) if is_in_range => {
                    cx.agent.deal_damage(victim, amount.get(cx.blackboard).max(0.0));
                    Status::Succeeded
                }
                _ => Status::Failed,
            }
        }
    });

    let description = "Writes the distance at which a target is just in range: the attack range minus the agent's \
        radius and 0.2 m. Bind Move To's `within` to it.";
    let stop = Declaration::new("StopDistance", description)
        .listed_under("Tactics", "ruler")
        .summary("Set {key} to the stop distance for {attack_range}")
        .param(Param::number("attack_range", 2.0, "m", "The range of the agent's attack."))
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
