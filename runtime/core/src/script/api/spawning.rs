//! Spawners, tension directors and the manager.

use super::{Arguments, CallResult, Function, list, maybe, reply, send};
use crate::logic::{AssetPath, EntityId};
use crate::script::call_state::CallState;
use crate::sim::{Input, SpawnBatch};
use crate::spawn::{DirectorState, LevelOfDetail, SpawnerOrder, SpawnerRun};

fn spawner<'a>(call: &'a CallState, args: Arguments, place: usize) -> Result<(EntityId, &'a SpawnerRun), String> {
    let entity = args.entity(place, call)?;
    call.view.spawner(entity).map(|run| (entity, run)).ok_or_else(|| "That entity is not a spawner.".to_owned())
}

fn order(call: &mut CallState, args: Arguments, place: usize, order: SpawnerOrder) -> CallResult {
    send(call, Input::OrderSpawner(spawner(call, args, place)?.0, order))
}

/// Each spawned entity costs 1 in a call's budget.
fn count(call: &mut CallState, number: f32) -> Result<u32, String> {
    call.spend(number as u32).map(|()| number as u32)
}

fn director<'a>(call: &'a CallState, args: Arguments, place: usize) -> Result<(EntityId, &'a DirectorState), String> {
    let Some(entity) = args.optional(place).map(|_| args.entity(place, call)).transpose()? else {
        return call.view.director(None).ok_or_else(|| "The level has no tension director.".to_owned());
    };
    let director = call.view.object(entity).and_then(|object| object.parts.director.as_deref());
    director.map(|director| (entity, director)).ok_or_else(|| "That entity is not a tension director.".to_owned())
}

fn team(args: Arguments) -> Result<Option<u32>, String> {
    args.optional(0).map(|_| args.size(0).map(|team| team as u32)).transpose()
}

#[rustfmt::skip]
pub const SPAWNERS: &[Function] = &[
    ("spawn_prefab(path, place, count?, radius?)", "Spawns instances of a prefab on the navmesh around a place.", |call, args| {
        let (prefab, count) = (AssetPath::from(args.text(0)?), count(call, args.size_or(2, 1.0)?)?);
        send(call, Input::SpawnBatch(SpawnBatch { prefab, count, center: args.place(1, call)?, radius: args.size_or(3, 0.0)?, team: None }))
    }),
    ("start_spawner(entity?)", "Starts or resumes a spawner.", |call, args| order(call, args, 0, SpawnerOrder::Start)),
    ("stop_spawner(entity?)", "Stops a spawner's waves.", |call, args| order(call, args, 0, SpawnerOrder::Stop)),
    ("restart_spawner(entity?)", "Restarts a spawner from its first wave.", |call, args| {
        order(call, args, 0, SpawnerOrder::Restart)
    }),
    ("spawn_now(count, entity?)", "Makes a spawner spawn in this tick, ignoring its timer and its limits.", |call, args| {
        let count = count(call, args.size(0)?)?;
        order(call, args, 1, SpawnerOrder::SpawnNow(count))
    }),
    ("set_spawner_prefab(path, entity?)", "Changes the prefab that a spawner spawns.", |call, args| {
        order(call, args, 1, SpawnerOrder::SetPrefab(args.text(0)?.into()))
    }),
    ("living_spawns(entity?)", "Returns a spawner's spawns that are still in the world.", |call, args| {
        call.spend(1)?;
        list(spawner(call, args, 0)?.1.living().iter().copied())
    }),
    ("total_spawned(entity?)", "Returns how many entities a spawner has spawned.", |call, args| {
        reply(i64::from(spawner(call, args, 0)?.1.total()))
    }),
    ("is_spawner_running(entity?)", "Returns true if a spawner has more waves to spawn.", |call, args| {
        reply(spawner(call, args, 0)?.1.is_running())
    }),
    ("is_spawner_finished(entity?)", "Returns true if a spawner's last spawn has left the world.", |call, args| {
        reply(spawner(call, args, 0)?.1.is_finished())
    }),
    ("tension(director?)", "Returns the tension level. `director` defaults to the level's first tension director.", |call, args| {
        reply(director(call, args, 0)?.1.tension.level())
    }),
    ("tension_phase(director?)", "Returns `\"Rest\"`, `\"BuildUp\"`, `\"Peak\"` or `\"Relax\"`.", |call, args| {
        reply(director(call, args, 0)?.1.tension.phase().name())
    }),
    ("set_threat(threat, director?)", "Sets the threat, from 0 to 1, of a tension director that watches no entity.", |call, args| {
        send(call, Input::SetThreat(director(call, args, 1)?.0, args.size(0)?))
    }),
    ("reset_tension(director?)", "Resets a tension director to its Rest phase.", |call, args| {
        send(call, Input::ResetTension(director(call, args, 0)?.0))
    }),
];

#[rustfmt::skip]
pub const MANAGER: &[Function] = &[
    ("agents(team?)", "Returns the entities that have a brain or movement, of one team or of all teams.", |call, args| {
        call.spend(1)?;
        let team = team(args)?;
        list(call.view.members(call.view.team(team)).map(|agent| agent.id))
    }),
    ("agent_count(team?)", "Returns the number of agents, of one team or of all teams.", |call, args| { call.spend(1)?; reply(call.view.count_agents(team(args)?) as i64) }),
    ("nearest_agent(team?, place?, range?)", "Returns the agent nearest to a place, or `()` if none is in range. It leaves out the entity that is given as the place, or else the script's own.", |call, args| {
        call.spend(1)?;
        let point = args.optional(1).map_or(Ok(call.body.feet().position), |_| args.place(1, call))?;
        let (except, range) = (args.entity(1, call).unwrap_or(call.body.id), args.size_or(2, f32::INFINITY)?);
        maybe(call.view.nearest_agent_within(team(args)?, point, range, except).map(|nearest| nearest.id))
    }),
    ("freeze_brains(on)", "Pauses or resumes every brain. Script callbacks still run.", |call, args| {
        send(call, Input::FreezeBrains(args.flag(0)?))
    }),
    ("set_level_of_detail(far_distance, far_interval, sleep_distance)", "Sets the level of detail (LOD): how often distant brains think. A distance of 0 turns that rule off.", |call, args| {
        let (far_distance, far_interval, sleep_distance) = (args.size(0)?, args.size(1)?, args.size(2)?);
        send(call, Input::SetLevelOfDetail(LevelOfDetail { far_distance, far_interval, sleep_distance, ..Default::default() }))
    }),
    ("set_viewer(place)", "Sets the place that level of detail is measured from. With `()` it is the player.", |call, args| {
        args.optional(0).map(|_| args.place(0, call)).transpose()?;
        send(call, Input::SetViewer(args.value(0)?))
    }),
    ("set_path_budget(searches)", "Sets the maximum number of path searches per tick. 0 means no limit.", |call, args| {
        send(call, Input::SetPathBudget(args.number(0)? as u32))
    }),
];
