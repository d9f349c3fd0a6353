//! The heights: a gentle lowland, hills away from the roads, and a gorge that agents cannot climb out of.

use glam::{FloatExt, Vec2, Vec3, vec2};
use prowl_base::math::Random;
use prowl_nav::{Heightmap, MeshError};

use crate::SEED;
use crate::plan::{BRIDGES, HAMLETS, Stretch, river_x};

/// The land uses only a small part of this height. Coarser steps make the file smaller.
pub const SIZE: Vec3 = Vec3::new(4000.0, 655.35, 4000.0);
const SAMPLES_PER_SIDE: u32 = 1001;
pub const RIVER_WIDTH: f32 = 18.0;
const GORGE_DEPTH: f32 = 18.0;
const GORGE_WALL_WIDTH: f32 = 9.0;
/// Hills reach their full height this many meters from a road or the river.
const VALLEY_WIDTH: f32 = 320.0;

/// Smooth random values from 0 to 1, which repeat after 64 waves.
struct Noise(Vec<f32>);

impl Noise {
    fn new() -> Self {
        let mut random = Random::new(SEED, 0);
        Self((0..64 * 64).map(|_| random.unit()).collect())
    }

    fn at(&self, point: Vec2, wavelength: f32) -> f32 {
        // Each wavelength gets its own direction, so that the grid does not show.
        let point = vec2(libm::cosf(wavelength), libm::sinf(wavelength)).rotate(point) / wavelength;
        let corner = point.floor().as_ivec2();
        let value = |x: i32, z: i32| self.0[(((corner.y + z) & 63) * 64 + ((corner.x + x) & 63)) as usize];
        let blend = (point - point.floor()).map(|share| ramp(share, 0.0, 1.0));
        value(0, 0).lerp(value(1, 0), blend.x).lerp(value(0, 1).lerp(value(1, 1), blend.x), blend.y)
    }

    fn lowland(&self, point: Vec2) -> f32 {
        22.0 + 26.0 * self.at(point, 900.0) + 5.0 * self.at(point, 210.0)
    }

    fn hills(&self, point: Vec2) -> f32 {
        let ridge = 1.0 - (2.0 * self.at(point, 640.0) - 1.0).abs();
        ridge * ridge * (70.0 + 70.0 * self.at(point, 260.0)) + 14.0 * self.at(point, 95.0)
    }
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
fn ramp(value: f32, from: f32, to: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

pub fn heightmap(roads: &[Stretch]) -> Result<Heightmap, MeshError> {
    let noise = Noise::new();
    let level_places = HAMLETS.map(|hamlet| hamlet.center).into_iter().chain(BRIDGES.map(|bridge| bridge.center()));
    let level_places = Vec::from_iter(level_places);
    let meters = |index: u32| (index as f32 / (SAMPLES_PER_SIDE - 1) as f32 - 0.5) * SIZE.x;

    let mut samples = Vec::new();
    for z in (0..SAMPLES_PER_SIDE).map(meters) {
        let is_near = |road: &&Stretch| (road.from.y - z).abs() < VALLEY_WIDTH + road.from.distance(road.to);
        let near_roads = Vec::from_iter(roads.iter().filter(is_near));
        for point in (0..SAMPLES_PER_SIDE).map(|column| vec2(meters(column), z)) {
            let to_river = (point.x - river_x(z)).abs();
            let to_valley = near_roads.iter().map(|road| road.distance_to(point)).fold(to_river, f32::min);
            let mut height = noise.lowland(point) + noise.hills(point) * ramp(to_valley, 20.0, VALLEY_WIDTH);
            for &place in level_places.iter().filter(|place| place.distance(point) < 130.0) {
                height = noise.lowland(place).round().lerp(height, ramp(place.distance(point), 50.0, 130.0));
            }
            height -= GORGE_DEPTH * (1.0 - (to_river - RIVER_WIDTH / 2.0) / GORGE_WALL_WIDTH).clamp(0.0, 1.0);
            samples.push((height / SIZE.y * f32::from(u16::MAX)).round() as u16);
        }
    }
    Heightmap::new(SAMPLES_PER_SIDE, samples)
}
