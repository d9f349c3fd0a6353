//! The nodes that spawn, give orders to spawners, and ask a tension director.

use std::sync::Arc;

use super::order::{PLACE, position_of};
use crate::logic::{
    Args, AssetKind, Compiler, Context, Declaration, Expected, InputContext, Param, ParamKind, Registry, Status,
};
use crate::sim::{Input, Sim, SpawnBatch, Warning, WarningCode};
use crate::spawn::{Spawner, SpawnerOrder};
use crate::tactics::TensionPhase;

fn as_count(count: i64) -> u32 {
    count.clamp(0, Spawner::MAX_WAVE.into()) as u32
}

fn check_count(args: &Args, compiler: &mut Compiler) {
    if let Some(count) = args.fixed::<i64>("count") {
        compiler.require("count", count as f32, 0.0..=Spawner::MAX_WAVE as f32);
    }
}

fn name_in(args: &Args) -> Option<Arc<str>> {
    args.fixed::<Arc<str>>("director").filter(|name| !name.is_empty())
}

pub(super) fn register(registry: &mut Registry<Sim>) {
    let spawn = Declaration::new(
        "Spawn",
        "Puts instances of a prefab on the navmesh, in this tick. Fails if `at` is an unset key.",
    )
    .listed_under("Spawning", "user-plus")
    .summary("Spawn[ {count} ×] {prefab}[ at {at}]")
    .param(Param::new("prefab", ParamKind::Asset(AssetKind::Prefab), None, "The prefab to spawn."))
    .param(Param::count("count", 1, "How many, up to 10,000."))
    .param(Param::key("at", &PLACE, "Where to spawn. If empty, the agent's position.").optional())
    .param(Param::number("radius", 2.0, "m", "The maximum distance from that point."))
    .param(Param::flag("own_team", false, "The new entities join the agent's team instead of their prefab's."));
    registry.add_simple_task(spawn, |args| {
        let (prefab, at) = (args.asset("prefab"), args.optional_key("at"));
        let (count, radius, own_team) =
            (args.bound("count"), args.bound::<f32>("radius"), args.bound::<bool>("own_team"));
        move |cx: &mut Context<Sim>| {
            // In the middle of a jump, there may be no floor near the agent.
            let landing = cx.agent.movement().and_then(|nav| nav.crossing()).map(|crossing| crossing.to);
            let center = at.map_or(Some(landing.unwrap_or(cx.agent.pose().position)), |at| position_of(at, cx));
            let Some(center) = center else { return Status::Failed };
            let batch = SpawnBatch {
                prefab: prefab.clone(),
                count: as_count(count.get(cx.blackboard)),
                center,
                radius: radius.get(cx.blackboard).max(0.0),
                team: own_team.get(cx.blackboard).then_some(cx.agent.body.team),
            };
            cx.agent.send(Input::SpawnBatch(batch));
            Status::Succeeded
        }
    });

    registry.latest().check = check_count;

    let orders = [("Start", "start"), ("Stop", "stop"), ("Restart", "restart"), ("SpawnNow", "spawn now")];
    let order =
        Declaration::new("OrderSpawner", "Gives an order to a spawner. Fails if the level has none of that name.")
            .listed_under("Spawning", "sparkle")
            .summary("Tell {spawner} to {order}[ × {count}]")
            .param(Param::text("spawner", "The name of the spawner."))
            .param(Param::choice("order", &orders, "The order. Spawn now ignores the spawner's timer and limits."))
            .param(
                Param::count("count", 1, "How many to spawn now.").unused_when("order", &["Start", "Stop", "Restart"]),
            );
    registry.add_simple_task(order, |args| {
        let (name, order, count) = (args.bound::<Arc<str>>("spawner"), args.choice("order"), args.bound("count"));
        move |cx: &mut Context<Sim>| {
            let (name, view) = (name.get(cx.blackboard), cx.agent.view);
            let now = SpawnerOrder::SpawnNow(as_count(count.get(cx.blackboard)));
            let order = [SpawnerOrder::Start, SpawnerOrder::Stop, SpawnerOrder::Restart, now][order].clone();
            let spawner = view.named(&name).map(|member| member.id).filter(|&id| view.spawner(id).is_some());
            match spawner {
                Some(spawner) => cx.agent.send(Input::OrderSpawner(spawner, order)),
                None => {
                    let message = format!("It gave an order to the spawner `{name}`, but there is none.");
                    cx.agent.body.warn_once(Warning::new(WarningCode::UnknownSpawner, message).about(&name));
                }
            }
            spawner.is_some().into()
        }
    });

    registry.latest().check = |args, compiler| {
        if let Some(name) = args.fixed::<Arc<str>>("spawner") {
            compiler.expects("Order Spawner", Expected::Spawner, &name);
        }
        check_count(args, compiler);
    };

    let director = || Param::text("director", "The director's name. If empty, the level's first.").optional().fixed();
    let phases = [("Rest", "at rest"), ("BuildUp", "building up"), ("Peak", "at its peak"), ("Relax", "relaxing")];
    let phase =
        Declaration::new("TensionIs", "Tests the phase of a tension director. With no director, the phase is Rest.")
            .listed_under("Spawning", "wave-sine")
            .summary("If tension is {phase}")
            .param(Param::choice("phase", &phases, "The phase."))
            .param(director());
    registry.add_condition(phase, move |args| {
        let (phase, name) = (TensionPhase::ALL[args.choice("phase")], name_in(args));
        move |cx: &mut Context<Sim>| {
            cx.agent.view.director(name.as_deref()).map(|(_, it)| it.tension.phase()).unwrap_or_default() == phase
        }
    });
    registry.latest().check = |args, compiler| {
        if let Some(name) = name_in(args) {
            compiler.expects("Tension Is", Expected::Director, &name);
        }
    };
    let level = Declaration::new("Tension", "A tension director's level, or 0 with no director.")
        .listed_under("Spawning", "wave-sine")
        .param(director());
    registry.add_input(level, move |args| {
        let name = name_in(args);
        move |input: &InputContext<Sim>| {
            input.cx.agent.view.director(name.as_deref()).map_or(0.0, |(_, it)| it.tension.level())
        }
    });
}
