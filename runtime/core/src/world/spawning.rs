//! Runs directors and spawners, and puts spawns on the navmesh.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::Random;
use prowl_nav::NavMesh;

use super::apply::Sender;
use super::{EntityData, InputError, World};
use crate::logic::EntityId;
use crate::project::Entity;
use crate::sim::{EventKind, SpawnBatch, Warning, WarningCode, Waypoint};

/// How many random points are tried for one that is not too near to another agent.
const TRIES: usize = 6;
/// In meters.
const MIN_SPACING: f32 = 1.0;
/// A spawn keeps its distance from at most this many agents, so that the time for a wave is linear in its size.
const MAX_NEIGHBORS: usize = 64;

impl World {
    pub(super) fn run_directors(&mut self) {
        let dt = 1.0 / self.clock.rate as f32;
        for &id in &self.view.directory.directors {
            let Some(EntityData { body, .. }) = self.store.get_mut(id) else { continue };
            let Some(director) = body.director_mut() else { continue };
            let settings = &director.settings;
            if !settings.watches.is_empty() {
                let scores =
                    self.view.with_tag(&settings.watches).map(|subject| self.view.threat_to(subject, settings.range));
                director.threat = scores.fold(0.0, f32::max) / settings.expected_max;
            }
            let before = director.tension.phase();
            let after = director.tension.update(dt, director.threat);
            if after != before {
                body.outbox.push(EventKind::TensionChanged(after));
            }
        }
    }

    pub(super) fn run_spawners(&mut self) {
        let spawners = self.view.directory.spawners.iter().filter_map(|&id| self.view.entity(id));
        for (id, center) in Vec::from_iter(spawners.map(|spawner| (spawner.id, spawner.pose.position))) {
            self.run_spawner(id, center);
        }
    }

    fn run_spawner(&mut self, id: EntityId, center: Vec3) {
        let Some(EntityData { body, .. }) = self.store.get_mut(id) else { return };
        let Some(spawner) = body.spawner_mut() else { return };
        let is_anyone_near = spawner.settings.needs.as_ref().is_none_or(|needs| {
            self.view.with_tag_within(&needs.tag, center, needs.within).any(|other| other.id != id)
        });
        let director = spawner.settings.director.as_deref().and_then(|name| self.view.director(Some(name)));
        let phase = director.map(|(_, director)| director.tension.phase());
        let count = spawner.due(1.0 / self.clock.rate as f32, is_anyone_near, phase);
        let mut spawns = Vec::new();
        if count > 0 {
            let Some(prefab) = spawner.prefab().cloned() else { return };
            let batch =
                SpawnBatch { prefab, count, center, radius: spawner.settings.radius, team: spawner.settings.team };
            let (route, shared_route) = (body.cold.route.clone(), body.route_name(&self.view).cloned());
            spawns = self.spawn_batch(Sender::Agent(id), &batch, &route, shared_route.as_deref());
        }

        let Some(EntityData { body, .. }) = self.store.get_mut(id) else { return };
        let Some(spawner) = body.spawner_mut() else { return };
        for &spawn in &spawns {
            spawner.adopt(spawn);
        }
        let has_finished = spawner.has_just_finished();
        body.outbox.extend(spawns.into_iter().map(EventKind::SpawnerSpawned));
        if has_finished {
            body.outbox.push(EventKind::SpawnerFinished);
        }
    }

    /// The sender gets a warning if the batch cannot spawn. A spawn that has no route of its own gets these.
    pub(super) fn spawn_batch(
        &mut self,
        sender: Sender,
        batch: &SpawnBatch,
        route: &[Waypoint],
        shared_route: Option<&str>,
    ) -> Vec<EntityId> {
        let mut spawns = Vec::new();
        if let Err(cause) = self.check_prefab(&batch.prefab) {
            self.warn(sender, None, Warning::of_rejected_input(&InputError::CannotSpawn(cause)));
            return spawns;
        }
        let spawner = sender.agent().unwrap_or(EntityId::NONE);
        let yaw = self.entity(spawner).map_or(0.0, |spawner| spawner.pose().yaw.to_degrees());
        let mut entity = Entity { prefab: Some(batch.prefab.clone()), yaw, ..Entity::default() };
        let resolved = self.assets.resolve_with_archetype(&entity).into_owned();
        if let Some(team) = batch.team {
            entity.team = team;
            entity.resets = ["team".to_owned()].into();
        }
        if resolved.route.is_empty() && resolved.shared_route.is_none() {
            entity.route = route.to_vec();
            entity.shared_route = shared_route.map(str::to_owned);
        }

        let reach = batch.radius + MIN_SPACING;
        let near = self.view.members_within(self.view.team(None), batch.center, reach);
        let mut taken = Vec::from_iter(near.map(|agent| agent.pose.position));
        let latest = &self.unseen_spawns[self.unseen_spawns.len().saturating_sub(4 * MAX_NEIGHBORS)..];
        taken.extend(latest.iter().filter(|feet| feet.distance(batch.center) <= reach));
        let mut random = self.rng_for((spawner, self.store.slot_count(), self.store.free.len()));
        for _ in 0..batch.count {
            let profile = resolved.movement.as_ref().and_then(|movement| movement.profile.as_deref());
            let mesh = if resolved.flies { None } else { self.view.stage.mesh(profile) };
            let has_room = |point: &Vec3| {
                taken.iter().rev().take(MAX_NEIGHBORS).all(|other| other.distance(*point) >= MIN_SPACING)
            };
            let mut tries =
                (0..TRIES).filter_map(|_| point_near(mesh, batch.center, batch.radius, &mut random)).peekable();
            let first = tries.peek().copied();
            let Some(position) = tries.find(has_room).or(first) else {
                let message = "It cannot spawn there, because that is off the navmesh.";
                self.warn(sender, None, Warning::new(WarningCode::OffNavMesh, message).about("spawn"));
                break;
            };
            taken.push(position);
            spawns.extend(self.spawn_new(Entity { position, ..entity.clone() }));
        }
        spawns
    }

    /// Spawns an entity that the level does not place.
    pub(super) fn spawn_new(&mut self, entity: Entity) -> Option<EntityId> {
        let id = self.insert_entity(&entity)?;
        let spawned_as = self.shared_definition(Entity { position: Vec3::ZERO, ..entity });
        self.store.get_mut(id)?.spawned_as = spawned_as;
        Some(id)
    }

    /// Equal spawns share one definition. `None` if the entity has no prefab.
    pub(crate) fn shared_definition(&mut self, entity: Entity) -> Option<Arc<Entity>> {
        let latest = self.latest_spawns.entry(entity.prefab.clone()?).or_default();
        if **latest != entity {
            *latest = Arc::new(entity);
        }
        Some(latest.clone())
    }

    /// The entity's own name, or else its prefab's name with a number.
    pub(super) fn name_for(&mut self, entity: &Entity) -> Arc<str> {
        let prefab = match &entity.prefab {
            Some(prefab) if entity.name.is_empty() => prefab,
            _ => return entity.name.as_str().into(),
        };
        let given = self.assets.prefab(prefab).map(|prefab| prefab.parts.name.as_str()).filter(|name| !name.is_empty());
        let base = given.unwrap_or(prefab.name());
        let count = self.spawn_counts.entry(base.to_owned()).or_default();
        loop {
            *count += 1;
            let name = format!("{base} {count}");
            if self.placed.get(&name).is_none() {
                return name.into();
            }
        }
    }

    /// A random generator for one use in this tick.
    pub(super) fn rng_for(&self, purpose: impl serde::Serialize) -> Random {
        Random::new(self.seed.0, prowl_base::hash::of(&(purpose, self.clock.tick)))
    }
}

/// A random point on the navmesh that can be reached from `center`.
pub(super) fn point_near(mesh: Option<&NavMesh>, center: Vec3, radius: f32, random: &mut Random) -> Option<Vec3> {
    match mesh {
        Some(mesh) => Some(mesh.random_point_near(center, radius, random).ok()??.position),
        None => Some(center + random.in_disc(radius)),
    }
}
