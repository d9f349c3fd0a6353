//! Recast, Detour and dtCrowd. They are C++, so measuring them takes `unsafe`.

use std::ffi::c_void;

use std::mem::MaybeUninit;

use prowl_runtime::Vec3;
use prowl_runtime::nav::{BakeSettings, Geometry, NavSettings};

#[repr(C)]
pub struct Settings {
    cell_size: f32,
    cell_height: f32,
    height: f32,
    radius: f32,
    step: f32,
    slope: f32,
    min_region_side: i32,
}

impl Settings {
    pub fn of(settings: &BakeSettings) -> Self {
        let cell_size = settings.effective_cell_size();
        Self {
            cell_size,
            cell_height: settings.cell_height,
            height: settings.agent_height,
            radius: settings.agent_radius,
            step: settings.max_step,
            slope: settings.max_slope,
            min_region_side: (settings.min_island_area.sqrt() / cell_size).round() as i32,
        }
    }
}

/// A mesh that Recast baked. It owns Detour's mesh and query.
#[repr(C)]
pub struct Baked {
    mesh: *mut c_void,
    query: *mut c_void,
    pub seconds: f64,
    pub area: f64,
    pub peak_bytes: usize,
    pub polygons: i32,
}

unsafe extern "C" {
    fn recast_bake(
        vertices: *const f32,
        vertex_count: i32,
        triangles: *const i32,
        triangle_count: i32,
        settings: &Settings,
        out: *mut Baked,
    ) -> bool;
    fn recast_free(baked: &mut Baked);
    fn detour_path(baked: &Baked, start: &[f32; 3], goal: &[f32; 3]) -> f32;
    fn crowd_new(
        baked: &Baked,
        trips: *const f32,
        count: i32,
        radius: f32,
        speed: f32,
        acceleration: f32,
    ) -> *mut c_void;
    fn crowd_send(crowd: *mut c_void, baked: &Baked, agent: i32, goal: &[f32; 3]);
    fn crowd_step(crowd: *mut c_void, seconds: f32);
    fn crowd_position(crowd: *mut c_void, agent: i32, out: &mut [f32; 3]);
    fn crowd_free(crowd: *mut c_void);
}

impl Baked {
    pub fn new(level: &Geometry, settings: &BakeSettings) -> Self {
        let vertices: Vec<f32> = level.triangles().flatten().flat_map(|corner| corner.to_array()).collect();
        let indices: Vec<i32> = (0..vertices.len() as i32 / 3).collect();
        let settings = Settings::of(settings);
        let (count, mut baked) = (indices.len() as i32, MaybeUninit::uninit());
        // SAFETY: the counts are those of the two lists, every index is in range, and success fills in all of `baked`.
        unsafe {
            assert!(recast_bake(vertices.as_ptr(), count, indices.as_ptr(), count / 3, &settings, baked.as_mut_ptr()));
            baked.assume_init()
        }
    }

    /// The length of Detour's path, if it reaches the goal.
    pub fn path_length(&self, start: Vec3, goal: Vec3) -> Option<f32> {
        // SAFETY: `self` holds a live mesh and query, and its pointers keep it on one thread.
        Some(unsafe { detour_path(self, &start.to_array(), &goal.to_array()) }).filter(|&length| length >= 0.0)
    }
}

impl Drop for Baked {
    fn drop(&mut self) {
        // SAFETY: nothing else frees these pointers, and nothing uses them after this.
        unsafe { recast_free(self) }
    }
}

/// dtCrowd, on a mesh that outlives it.
pub struct Crowd<'a> {
    crowd: *mut c_void,
    count: i32,
    mesh: &'a Baked,
}

impl<'a> Crowd<'a> {
    pub fn new(mesh: &'a Baked, trips: &[[Vec3; 2]], agent: &NavSettings) -> Self {
        let (numbers, count): (Vec<f32>, _) =
            (trips.iter().flatten().flat_map(Vec3::to_array).collect(), trips.len() as i32);
        // SAFETY: `numbers` holds six for each of `count`.
        let crowd = unsafe { crowd_new(mesh, numbers.as_ptr(), count, agent.radius, agent.speed, agent.acceleration) };
        Self { crowd, count, mesh }
    }

    pub fn send(&mut self, agent: usize, goal: Vec3) {
        // SAFETY: the crowd and its mesh are live, and Detour checks the agent's number.
        unsafe { crowd_send(self.crowd, self.mesh, agent as i32, &goal.to_array()) }
    }

    pub fn step(&mut self, seconds: f32) {
        // SAFETY: the crowd and its mesh are live.
        unsafe { crowd_step(self.crowd, seconds) }
    }

    pub fn positions(&self) -> impl Iterator<Item = Vec3> + '_ {
        (0..self.count).map(|agent| {
            let mut position = [0.0; 3];
            // SAFETY: the crowd is live, and has this many agents.
            unsafe { crowd_position(self.crowd, agent, &mut position) };
            position.into()
        })
    }
}

impl Drop for Crowd<'_> {
    fn drop(&mut self) {
        // SAFETY: nothing else frees it, and nothing uses it after this.
        unsafe { crowd_free(self.crowd) }
    }
}
