//! Spawners, tension directors and the manager.

use super::{Function, Given, Reply, command, list, maybe, reply};
use crate::logic::{AssetPath, EntityId};
use crate::script::visit::Visit;
use crate::sim::{Command, SpawnBatch};
use crate::spawn::{Directing, LevelOfDetail, SpawnerOrder, SpawnerRun};

fn spawner<'a>(visit: &'a Visit, given: Given, place: usize) -> Result<(EntityId, &'a SpawnerRun), String> {
    let entity = given.entity(place, visit)?;
    visit.view.spawner(entity).map(|run| (entity, run)).ok_or_else(|| "That entity is no spawner.".to_owned())
}

fn order(visit: &mut Visit, given: Given, place: usize, order: SpawnerOrder) -> Reply {
    command(visit, Command::OrderSpawner(spawner(visit, given, place)?.0, order))
}

/// A spawn counts against a call's budget as any other change does.
fn count(visit: &mut Visit, number: f32) -> Result<u32, String> {
    visit.spend(number as u32).map(|()| number as u32)
}

fn director<'a>(visit: &'a Visit, given: Given, place: usize) -> Result<(EntityId, &'a Directing), String> {
    let Some(entity) = given.optional(place).map(|_| given.entity(place, visit)).transpose()? else {
        return visit.view.director(None).ok_or_else(|| "The level has no tension director.".to_owned());
    };
    let director = visit.view.fixture(entity).and_then(|(.., fixture)| fixture.director.as_deref());
    director.map(|director| (entity, director)).ok_or_else(|| "That entity is no tension director.".to_owned())
}

fn team(given: Given) -> Result<Option<u32>, String> {
    given.optional(0).map(|_| given.size(0).map(|team| team as u32)).transpose()
}

#[rustfmt::skip]
pub const SPAWNERS: &[Function] = &[
    ("spawn_prefab(path, place, count?, radius?)", "Puts instances of a prefab on the navmesh around a place.", |v, a| {
        let (prefab, count) = (AssetPath::from(a.text(0)?), count(v, a.size_or(2, 1.0)?)?);
        command(v, Command::Spawn(SpawnBatch { prefab, count, centre: a.place(1, v)?, radius: a.size_or(3, 0.0)?, team: None }))
    }),
    ("start_spawner(entity?)", "Lets it go on.", |v, a| order(v, a, 0, SpawnerOrder::Start)),
    ("stop_spawner(entity?)", "Stops its waves.", |v, a| order(v, a, 0, SpawnerOrder::Stop)),
    ("restart_spawner(entity?)", "Starts it afresh.", |v, a| order(v, a, 0, SpawnerOrder::Restart)),
    ("spawn_now(count, entity?)", "Has it spawn in this tick, whatever its timer and its limits.", |v, a| {
        let count = count(v, a.size(0)?)?;
        order(v, a, 1, SpawnerOrder::SpawnNow(count))
    }),
    ("set_spawner_prefab(path, entity?)", "Changes what it makes.", |v, a| {
        order(v, a, 1, SpawnerOrder::SetPrefab(a.text(0)?.into()))
    }),
    ("living_spawns(entity?)", "Those of its spawns that are in the world.", |v, a| {
        v.spend(1)?;
        list(spawner(v, a, 0)?.1.living().iter().copied())
    }),
    ("total_spawned(entity?)", "How many it has made.", |v, a| reply(i64::from(spawner(v, a, 0)?.1.total()))),
    ("is_spawner_running(entity?)", "Whether it has waves still to make.", |v, a| reply(spawner(v, a, 0)?.1.is_running())),
    ("is_spawner_finished(entity?)", "Whether its last spawn is gone.", |v, a| reply(spawner(v, a, 0)?.1.is_finished())),
    ("tension(director?)", "The level of a director, by default of the first.", |v, a| reply(director(v, a, 0)?.1.tension.level())),
    ("tension_phase(director?)", "`\"Rest\"`, `\"BuildUp\"`, `\"Peak\"` or `\"Relax\"`.", |v, a| {
        reply(director(v, a, 0)?.1.tension.phase().name())
    }),
    ("set_threat(threat, director?)", "Feeds one that watches nobody, from 0 to 1.", |v, a| {
        command(v, Command::SetThreat(director(v, a, 1)?.0, a.size(0)?))
    }),
    ("reset_tension(director?)", "Puts it back to rest.", |v, a| command(v, Command::ResetTension(director(v, a, 0)?.0))),
];

#[rustfmt::skip]
pub const MANAGER: &[Function] = &[
    ("agents(team?)", "The entities that have a brain or movement, of a team or of all.", |v, a| {
        v.spend(1)?;
        let team = team(a)?;
        list(v.view.agents_of(team).map(|agent| agent.id))
    }),
    ("agent_count(team?)", "How many those are.", |v, a| { v.spend(1)?; reply(v.view.agents_of(team(a)?).count() as i64) }),
    ("nearest_agent(team?)", "The nearest of them but itself, or `()`.", |v, a| {
        v.spend(1)?;
        let others = v.view.agents_of(team(a)?).filter(|other| other.id != v.body.id);
        let distances = others.map(|other| (other.pose.position.distance_squared(v.body.feet().position), other.id));
        maybe(distances.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, nearest)| nearest))
    }),
    ("freeze_brains(on)", "Keeps every brain from thinking, or lets them go on. Callbacks still run.", |v, a| {
        command(v, Command::FreezeBrains(a.flag(0)?))
    }),
    ("set_level_of_detail(far_distance, far_interval, sleep_distance)", "Sets how often far brains think. A distance of 0 is off.", |v, a| {
        let (far_distance, far_interval, sleep_distance) = (a.size(0)?, a.size(1)?, a.size(2)?);
        command(v, Command::SetLevelOfDetail(LevelOfDetail { far_distance, far_interval, sleep_distance, ..Default::default() }))
    }),
    ("set_viewer(place)", "Sets what that is measured from, or with `()` the player.", |v, a| {
        a.optional(0).map(|_| a.place(0, v)).transpose()?;
        command(v, Command::SetViewer(a.value(0)?))
    }),
    ("set_path_budget(searches)", "Sets the most path searches in a tick. 0 is no limit.", |v, a| {
        command(v, Command::SetPathBudget(a.number(0)? as u32))
    }),
];
