//! Runs directors and spawners, and puts spawns on the mesh.

use std::sync::Arc;

use glam::Vec3;
use prowl_base::math::Random;
use prowl_nav::NavMesh;

use super::World;
use crate::logic::{Compiler, EntityId};
use crate::project::Entity;
use crate::sim::{EventKind, SpawnBatch, Waypoint};

/// How often a spawn is given another point, for being too near to someone.
const TRIES: usize = 6;
/// Metres.
const ELBOW_ROOM: f32 = 1.0;
/// A spawn keeps clear of this many others at most, so that a great wave takes time in step with its size.
const MOST_NEIGHBOURS: usize = 64;

impl World {
    pub(super) fn run_directors(&mut self) {
        let dt = 1.0 / self.clock.rate as f32;
        for (id, ..) in self.view.fixtures.iter().filter(|(.., fixture)| fixture.director.is_some()) {
            let Some(body) = Self::data_mut(&mut self.slots, *id).map(|data| &mut data.body) else {
                continue;
            };
            let Some(director) = body.director_mut() else { continue };
            let settings = &director.settings;
            if !settings.watches.is_empty() {
                let scores =
                    self.view.with_tag(&settings.watches).map(|subject| self.view.threat_to(subject, settings.range));
                director.threat = scores.fold(0.0, f32::max) / settings.expected_max;
            }
            let (before, after) = (director.tension.phase(), director.tension.update(dt, director.threat));
            body.outbox.extend((after != before).then_some(EventKind::TensionChanged(after)));
        }
    }

    pub(super) fn run_spawners(&mut self) {
        let spawners = self.view.fixtures.iter().filter(|(.., fixture)| fixture.spawner.is_some());
        for (id, centre) in Vec::from_iter(spawners.map(|(id, pose, _)| (*id, pose.position))) {
            self.run_spawner(id, centre);
        }
    }

    fn run_spawner(&mut self, id: EntityId, centre: Vec3) -> Option<()> {
        let body = &mut Self::data_mut(&mut self.slots, id)?.body;
        let spawner = body.spawner_mut()?;
        let is_anyone_near = spawner.settings.needs.as_ref().is_none_or(|needs| {
            self.view
                .with_tag(&needs.tag)
                .any(|other| other.id != id && other.pose.position.distance(centre) <= needs.within)
        });
        let director = spawner.settings.director.as_deref().and_then(|name| self.view.director(Some(name)));
        let count =
            spawner.due(1.0 / self.clock.rate as f32, is_anyone_near, director.map(|(_, it)| it.tension.phase()));
        let mut spawns = Vec::new();
        if count > 0 {
            let (prefab, radius, team) = (spawner.prefab()?.clone(), spawner.settings.radius, spawner.settings.team);
            let route = body.route.clone();
            spawns = self.spawn_batch(id, &SpawnBatch { prefab, count, centre, radius, team }, &route);
        }

        let body = &mut Self::data_mut(&mut self.slots, id)?.body;
        let spawner = body.spawner_mut()?;
        spawns.iter().for_each(|&spawn| spawner.adopt(spawn));
        let finished = spawner.has_just_finished().then_some(EventKind::SpawnerFinished);
        body.outbox.extend(spawns.into_iter().map(EventKind::SpawnerSpawned).chain(finished));
        Some(())
    }

    /// `maker` is warned of whatever keeps them from spawning. Those with no route of their own get `route`.
    pub(super) fn spawn_batch(&mut self, maker: EntityId, batch: &SpawnBatch, route: &[Waypoint]) -> Vec<EntityId> {
        let mut spawns = Vec::new();
        if let Err(why) = self.check_prefab(&batch.prefab) {
            self.warn_once(maker, &format!("It cannot spawn. {why}"));
            return spawns;
        }
        let yaw = self.entity(maker).map_or(0.0, |maker| maker.pose().yaw.to_degrees());
        let mut entity = Entity { prefab: Some(batch.prefab.clone()), yaw, ..Entity::default() };
        let whole = self.assets.resolve_with_archetype(&entity).into_owned();
        if let Some(team) = batch.team {
            (entity.team, entity.resets) = (team, ["team".to_owned()].into());
        }
        if whole.route.is_empty() {
            entity.route = route.to_vec();
        }

        let near = self.entities().filter(|other| other.is_agent()).map(|other| other.feet().position);
        let mut taken: Vec<Vec3> = near.filter(|at| at.distance(batch.centre) <= batch.radius + ELBOW_ROOM).collect();
        let (compiler, mut rng_for) = (self.compiler(), self.rng_for((maker, self.slots.len(), self.free.len())));
        for _ in 0..batch.count {
            let mesh = self.view.stage.mesh(whole.movement.as_ref().and_then(|movement| movement.profile.as_deref()));
            let has_room =
                |point: &Vec3| taken.iter().rev().take(MOST_NEIGHBOURS).all(|at| at.distance(*point) >= ELBOW_ROOM);
            let mut tries =
                (0..TRIES).filter_map(|_| point_near(mesh, batch.centre, batch.radius, &mut rng_for)).peekable();
            let first = tries.peek().copied();
            let Some(position) = tries.find(has_room).or(first) else {
                self.warn_once(maker, "It cannot spawn there, for that is off the navmesh.");
                break;
            };
            taken.push(position);
            spawns.extend(self.spawn_new(Entity { position, ..entity.clone() }, &compiler));
        }
        spawns
    }

    /// Spawns an entity that is not of the level.
    pub(super) fn spawn_new(&mut self, entity: Entity, compiler: &Compiler) -> Option<EntityId> {
        let id = self.insert_entity(&entity, compiler)?;
        let origin = self.shared_origin(Entity { position: Vec3::ZERO, ..entity });
        Self::data_mut(&mut self.slots, id)?.origin = origin;
        Some(id)
    }

    /// Spawns that are alike share one definition. `None` if it is of no prefab.
    pub(crate) fn shared_origin(&mut self, entity: Entity) -> Option<Arc<Entity>> {
        let latest = self.latest_origins.entry(entity.prefab.clone()?).or_default();
        if **latest != entity {
            *latest = Arc::new(entity);
        }
        Some(latest.clone())
    }

    /// Its own, or else that of its prefab with a number.
    pub(super) fn name_for(&mut self, entity: &Entity) -> Arc<str> {
        let Some(prefab) = entity.prefab.as_ref().filter(|_| entity.name.is_empty()) else {
            return entity.name.as_str().into();
        };
        let given = self.assets.prefab(prefab).map(|prefab| prefab.parts.name.as_str()).filter(|name| !name.is_empty());
        let base = given.unwrap_or(prefab.name());
        let placed = self.assets.level(&self.level).map_or(&[][..], |level| &level.entities);
        let count = self.names_given.entry(base.to_owned()).or_default();
        loop {
            *count += 1;
            let name = format!("{base} {count}");
            if placed.iter().all(|other| other.name != name) {
                return name.into();
            }
        }
    }

    /// A generator for one occasion in this tick.
    pub(super) fn rng_for(&self, occasion: impl serde::Serialize) -> Random {
        Random::new(self.seed.0, prowl_base::hash::of(&(occasion, self.clock.tick)))
    }
}

/// A point of the floor that can be walked to from `centre`.
pub(super) fn point_near(mesh: Option<&NavMesh>, centre: Vec3, radius: f32, rng_for: &mut Random) -> Option<Vec3> {
    match mesh {
        Some(mesh) => Some(mesh.random_point_near(centre, radius, rng_for).ok()??.position),
        None => Some(centre + rng_for.in_disc(radius)),
    }
}
