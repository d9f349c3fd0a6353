//! Records the results of a game's ray cast, and returns the same results in a replay.

use std::sync::{Arc, Mutex};

use prowl_core::sim::senses::{SightRay, SightTest};
use prowl_core::world::World;

/// Format 1 logged the line alone.
fn line_hash(ray: &SightRay) -> u64 {
    prowl_base::hash::of(&(ray.from, ray.to, ray.layers)) & !1
}

fn ray_hash(ray: &SightRay) -> u64 {
    prowl_base::hash::of(&(line_hash(ray), ray.looker, ray.target)) & !1
}

pub(super) fn step_with_logged_rays(world: &mut World, rays: &[u64]) {
    if rays.is_empty() {
        return world.step();
    }
    let (rays, stage) = (rays.to_vec(), world.stage().clone());
    world.set_sight_test(Some(Arc::new(move |ray| {
        let find = |hash| rays.binary_search_by_key(&hash, |logged| logged & !1);
        match find(ray_hash(ray)).or_else(|_| find(line_hash(ray))) {
            Ok(place) => rays[place] & 1 == 1,
            Err(_) => stage.rays().is_clear(ray.from, ray.to, ray.layers),
        }
    })));
    world.step();
    world.set_sight_test(None);
}

pub(super) fn step_logging_rays(world: &mut World, test: SightTest, step: impl FnOnce(&mut World)) -> Vec<u64> {
    let log = Arc::new(Mutex::new(Vec::new()));
    let (own_log, own_test) = (log.clone(), test.clone());
    world.set_sight_test(Some(Arc::new(move |ray| {
        let is_clear = own_test(ray);
        if let Ok(mut log) = own_log.lock() {
            log.push(ray_hash(ray) | u64::from(is_clear));
        }
        is_clear
    })));
    step(world);
    world.set_sight_test(Some(test));
    let mut rays = log.lock().map(|mut log| std::mem::take(&mut *log)).unwrap_or_default();
    rays.sort_unstable();
    rays.dedup();
    rays
}
