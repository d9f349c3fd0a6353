//! Records the results of a game's ray cast, and returns the same results in a replay.

use std::sync::{Arc, Mutex};

use glam::Vec3;
use prowl_core::sim::RayCast;
use prowl_core::world::World;

fn ray_hash(from: Vec3, to: Vec3, layers: &[String]) -> u64 {
    prowl_base::hash::of(&(from, to, layers)) & !1
}

pub(super) fn step_with_logged_rays(world: &mut World, rays: &[u64]) {
    if rays.is_empty() {
        return world.step();
    }
    let (rays, stage) = (rays.to_vec(), world.stage().clone());
    world.set_ray_cast(Some(Arc::new(move |from, to, layers| {
        let logged = rays.binary_search_by_key(&ray_hash(from, to, layers), |ray| ray & !1);
        logged.map_or_else(|_| stage.rays().is_clear(from, to, layers), |place| rays[place] & 1 == 1)
    })));
    world.step();
    world.set_ray_cast(None);
}

pub(super) fn step_logging_rays(world: &mut World, cast: RayCast) -> Vec<u64> {
    let log = Arc::new(Mutex::new(Vec::new()));
    let (own_log, own_cast) = (log.clone(), cast.clone());
    world.set_ray_cast(Some(Arc::new(move |from, to, layers| {
        let is_clear = own_cast(from, to, layers);
        if let Ok(mut log) = own_log.lock() {
            log.push(ray_hash(from, to, layers) | u64::from(is_clear));
        }
        is_clear
    })));
    world.step();
    world.set_ray_cast(Some(cast));
    let mut rays = log.lock().map(|mut log| std::mem::take(&mut *log)).unwrap_or_default();
    rays.sort_unstable();
    rays.dedup();
    rays
}
