//! Puts the bridges, the roads, the hamlets and their people on the land.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec2, vec3};
use prowl_base::math::{Random, ground};
use prowl_core::logic::AssetPath;
use prowl_core::places::Waypoint;
use prowl_core::project::{AreaVolume, Entity, Level, Obstacle, Piece, Shape, Streaming, TileOrigin};
use prowl_nav::{AreaRule, BakeSettings, Geometry, Heightmap, RayCaster, Traits, Transform, Volume, VolumeShape};

use crate::plan::{self, BRIDGE_LENGTH, BRIDGES, Bridge, HAMLETS, Hamlet, Stretch};
use crate::{HEIGHTMAP_FILE, SEED, land};

const ROAD_WIDTH: f32 = 8.0;
const HOUSES_PER_HAMLET: usize = 7;
const VILLAGERS_PER_HAMLET: u32 = 18;
const WAGONS_PER_CARAVAN: u32 = 3;

struct Builder {
    level: Level,
    land: RayCaster,
    random: Random,
}

pub fn build(heightmap: &Heightmap, roads: &[Stretch]) -> Level {
    let mut geometry = Geometry::default();
    geometry.add_heightmap("Land", heightmap, land::SIZE, &Transform::default(), &Traits::default());
    let mut level = Level {
        bake: BakeSettings {
            agent_radius: 0.5,
            cell_size: Some(0.4),
            min_island_area: 60.0,
            ..BakeSettings::default()
        },
        streaming: Some(Streaming { radius: 150.0, tiles: TileOrigin::Bake, ..Streaming::default() }),
        ..Level::default()
    };
    level.filter.areas.insert("road".to_owned(), AreaRule::Cost(0.5));
    level.filter.areas.insert("water".to_owned(), AreaRule::Forbidden);
    let shape = Shape::Heightmap { file: AssetPath::new(HEIGHTMAP_FILE), size: land::SIZE, width: None };
    level.geometry.push(Piece { name: "Land".to_owned(), shape, ..Piece::default() });

    let mut builder = Builder { level, land: RayCaster::new(geometry.into()), random: Random::new(SEED, 1) };
    builder.add_river();
    for &road in roads {
        builder.add_strip("road", road, ROAD_WIDTH);
    }
    for bridge in BRIDGES {
        builder.add_bridge(bridge);
    }
    builder.add_traveler("Player", "player.prefab.ron", &[plan::MILLBANK, plan::OAKHILL], vec2(0.0, 2.0));
    for (name, ends) in [
        ("Salt wagon", [plan::WESTGATE, plan::EASTGATE]),
        ("Wool wagon", [plan::EASTGATE, plan::WESTGATE]),
        ("Iron wagon", [plan::HIGHFIELD, plan::SALTBY]),
        ("Wine wagon", [plan::SOUTHWELL, plan::COLDWATER]),
    ] {
        for number in 1..=WAGONS_PER_CARAVAN {
            let place = vec2(3.0 * (number as f32 - 2.0), 0.0);
            builder.add_traveler(&format!("{name} {number}"), "wagon.prefab.ron", &ends, place);
        }
    }
    for hamlet in HAMLETS {
        builder.add_hamlet(hamlet, roads);
    }
    builder.level
}

/// Keeps the numbers in the level's file short.
fn rounded(value: f32) -> f32 {
    (value * 10.0).round() / 10.0 + 0.0
}

impl Builder {
    fn on_land(&self, point: Vec2) -> Vec3 {
        let bottom = vec3(rounded(point.x), -1.0, rounded(point.y));
        let hit = self.land.first_hit(bottom.with_y(land::SIZE.y), bottom, |_| true);
        hit.map_or(bottom, |hit| hit.position.map(rounded))
    }

    fn add_box(&mut self, name: String, size: Vec3, position: Vec3, yaw: f32) {
        let size = size.map(rounded);
        self.level.geometry.push(Piece {
            name,
            shape: Shape::Box(size.x, size.y, size.z),
            position: position.map(rounded),
            rotation: Vec3::Y * rounded(yaw),
            ..Piece::default()
        });
    }

    /// Adds an area volume that follows the land. Over the gorge, it leaves out the river.
    fn add_strip(&mut self, area: &str, Stretch { from, to }: Stretch, width: f32) {
        let heights = (0..=20).map(|step| self.on_land(from.lerp(to, step as f32 / 20.0)).y);
        let high = heights.clone().fold(f32::MIN, f32::max) + 2.0;
        let low = heights.filter(|&height| height > high - 16.0).fold(f32::MAX, f32::min) - 2.0;
        let center = from.midpoint(to);
        let along = to - from;
        // The strips overlap, so that a bend has no gap.
        let shape = VolumeShape::Box(rounded(along.length() + width / 2.0), rounded(high - low), width);
        let position = vec3(center.x, low, center.y).map(rounded);
        let yaw = rounded(libm::atan2f(-along.y, along.x).to_degrees());
        let volume = Volume { shape, position, yaw, ..Volume::default() };
        self.level.areas.push(AreaVolume { area: area.to_owned(), volume, ..AreaVolume::default() });
    }

    fn add_river(&mut self) {
        let point = |step: i32| vec2(plan::river_x(step as f32 * 100.0), step as f32 * 100.0);
        for step in -20..20 {
            self.add_strip("water", Stretch { from: point(step), to: point(step + 1) }, 1.8 * land::RIVER_WIDTH);
        }
    }

    /// The obstacle has the bridge's name, and closes it.
    fn add_bridge(&mut self, bridge: Bridge) {
        let name = bridge.name;
        let bank = self.on_land(bridge.center() + Vec2::X * BRIDGE_LENGTH / 2.0);
        let deck = vec3(bridge.center().x, bank.y + 0.1, bridge.center().y);
        self.add_box(name.to_owned(), vec3(BRIDGE_LENGTH, 1.0, ROAD_WIDTH), deck - Vec3::Y / 2.0, 0.0);
        for (side, z) in [("north", -ROAD_WIDTH / 2.0), ("south", ROAD_WIDTH / 2.0)] {
            self.add_box(format!("{name}, {side} rail"), vec3(BRIDGE_LENGTH, 1.2, 0.4), deck + vec3(0.0, 0.6, z), 0.0);
        }
        let shape = VolumeShape::Box(1.0, 2.5, ROAD_WIDTH);
        let volume = Volume { shape, position: deck.map(rounded), ..Volume::default() };
        self.level.obstacles.push(Obstacle { name: name.to_owned(), volume, enabled: false, ..Obstacle::default() });
    }

    fn add_hamlet(&mut self, hamlet: Hamlet, roads: &[Stretch]) {
        let angles = (0..12).map(|place| TAU * (place * 5 % 12) as f32 / 12.0);
        let mut houses = 0;
        for angle in angles {
            let at = hamlet.center + vec2(libm::cosf(angle), libm::sinf(angle)) * self.random.between(27.0, 38.0);
            if houses < HOUSES_PER_HAMLET && roads.iter().all(|road| road.distance_to(at) > 1.5 * ROAD_WIDTH) {
                houses += 1;
                let size =
                    vec3(self.random.between(5.0, 7.0), self.random.between(3.0, 5.0), self.random.between(7.0, 10.0));
                let position = self.on_land(at) + Vec3::Y * (size.y / 2.0 - 0.2);
                self.add_box(format!("{}, house {houses}", hamlet.name), size, position, -angle.to_degrees());
            }
        }
        for number in 1..=VILLAGERS_PER_HAMLET {
            let angle = TAU * number as f32 / VILLAGERS_PER_HAMLET as f32;
            let ring = vec2(libm::cosf(angle), libm::sinf(angle)) * 16.0;
            let at = hamlet.center + ring + ground(self.random.in_disc(2.0));
            self.level.entities.push(Entity {
                name: format!("{} villager {number}", hamlet.name),
                prefab: Some(AssetPath::new("villager.prefab.ron")),
                position: self.on_land(at),
                ..Entity::default()
            });
        }
    }

    /// Its route has only the hamlets, so it must find the bridge itself. `place` is its offset from their centers.
    fn add_traveler(&mut self, name: &str, prefab: &str, hamlets: &[Hamlet], place: Vec2) {
        let stops = hamlets.iter().map(|hamlet| self.on_land(hamlet.center + place));
        let route = Vec::from_iter(stops.map(|position| Waypoint { position, ..Waypoint::default() }));
        self.level.entities.push(Entity {
            name: name.to_owned(),
            prefab: Some(AssetPath::new(prefab)),
            position: route[0].position,
            route,
            ..Entity::default()
        });
    }
}
