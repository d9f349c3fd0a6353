//! DetourTileCache. It is C++, so measuring it takes `unsafe`.

use std::ffi::c_void;

use prowl_runtime::Vec3;
use prowl_runtime::nav::{BakeSettings, Geometry, Volume};

use crate::recast::Settings;

unsafe extern "C" {
    fn tile_cache_new(corners: *const f32, triangle_count: i32, settings: &Settings) -> *mut c_void;
    fn tile_cache_add(tiles: *mut c_void, center: &[f32; 3], half_size: &[f32; 3], angle: f32) -> u32;
    fn tile_cache_remove(tiles: *mut c_void, obstacle: u32);
    fn tile_cache_has_floor(tiles: *const c_void, point: &[f32; 3]) -> bool;
    fn tile_cache_free(tiles: *mut c_void);
}

pub struct TileCache {
    tiles: *mut c_void,
    agent_radius: f32,
}

pub struct ObstacleRef(u32);

impl TileCache {
    pub fn new(level: &Geometry, settings: &BakeSettings) -> Self {
        let corners: Vec<f32> = level.triangles().flatten().flat_map(|corner| corner.to_array()).collect();
        // SAFETY: the list has nine numbers for each triangle.
        let tiles = unsafe { tile_cache_new(corners.as_ptr(), corners.len() as i32 / 9, &Settings::of(settings)) };
        assert!(!tiles.is_null());
        Self { tiles, agent_radius: settings.agent_radius }
    }

    /// Detour does not grow an obstacle by the agent's radius, or reach down to a sloping floor, so that is done here.
    pub fn add(&mut self, volume: &Volume) -> ObstacleRef {
        let center = volume.position + Vec3::Y * volume.size().y / 2.0;
        let half_size = volume.size() / 2.0 + self.agent_radius;
        // SAFETY: the cache is live.
        ObstacleRef(unsafe { tile_cache_add(self.tiles, &center.into(), &half_size.into(), volume.yaw.to_radians()) })
    }

    pub fn remove(&mut self, obstacle: ObstacleRef) {
        // SAFETY: the cache is live, and Detour checks the reference.
        unsafe { tile_cache_remove(self.tiles, obstacle.0) }
    }

    pub fn has_floor(&self, point: Vec3) -> bool {
        // SAFETY: the cache is live.
        unsafe { tile_cache_has_floor(self.tiles, &point.into()) }
    }
}

impl Drop for TileCache {
    fn drop(&mut self) {
        // SAFETY: nothing else frees it, and nothing uses it after this.
        unsafe { tile_cache_free(self.tiles) }
    }
}
