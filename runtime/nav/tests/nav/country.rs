//! Open country with a river, for the tests of the coarse graph.

use prowl_nav::{AreaRule, BakeProgress, BakeSettings, Filter, Geometry, NavMesh, NavTile, Path, Random, Vec3, Volume};

use crate::levels::{add, at, volume};

/// The z of each bridge. The river runs along Z, from x = -4 to 4.
pub const NEAR_BRIDGE: f32 = -30.0;
pub const FAR_BRIDGE: f32 = 55.0;

/// Tiles are 9.6 m wide.
pub fn settings() -> BakeSettings {
    BakeSettings { cell_size: Some(0.3), tile_size: 32, ..BakeSettings::default() }
}

/// Two banks of 76 m by 160 m, and two bridges that are 2 m wide.
pub fn banks() -> Geometry {
    let mut level = Geometry::default();
    for side in [-1.0, 1.0] {
        add(&mut level, at(76.0, 1.0, 160.0), at(side * 42.0, -0.5, 0.0), Vec3::ZERO);
    }
    for z in [NEAR_BRIDGE, FAR_BRIDGE] {
        add(&mut level, at(10.0, 1.0, 2.0), at(0.0, -0.5, z), Vec3::ZERO);
    }
    level
}

/// The banks with thin walls, trees, decks with ramps, roads and mud at random.
pub fn country(seed: u64) -> Geometry {
    let mut level = banks();
    let mut random = Random::new(seed, 0);
    for index in 0..90 {
        let place = on_a_bank(&mut random);
        let yaw = if index % 3 == 0 { 0.0 } else { random.between(0.0, 180.0) };
        let turned = at(0.0, yaw, 0.0);
        match index {
            0..20 => add(&mut level, at(random.between(5.0, 40.0), 6.0, 0.1), place, turned),
            20..23 => {
                add(&mut level, at(14.0, 0.2, 14.0), place + at(7.0, 2.9, 0.0), Vec3::ZERO);
                add(&mut level, at(8.6, 0.2, 3.0), place + at(-4.0, 1.4, 0.0), at(0.0, 0.0, 20.56));
            }
            23..29 => level.add_area("road", volume(place, at(90.0, 1.0, 5.0), yaw)),
            29..35 => level.add_area("mud", volume(place, at(20.0, 1.0, 12.0), yaw)),
            _ => add(&mut level, at(0.8, 8.0, 0.8), place, turned),
        }
    }
    level
}

pub fn on_a_bank(random: &mut Random) -> Vec3 {
    let side = if random.unit() < 0.5 { -1.0 } else { 1.0 };
    at(side * random.between(12.0, 70.0), 0.0, random.between(-70.0, 70.0))
}

pub fn barricade(z: f32) -> Volume {
    volume(at(0.0, 0.0, z), at(1.0, 1.5, 2.0), 0.0)
}

pub fn filter(rules: &[(&str, AreaRule)]) -> Filter {
    Filter { areas: rules.iter().map(|&(name, rule)| (name.to_owned(), rule)).collect(), ..Filter::default() }
}

/// The whole navmesh, with its coarse graph.
pub fn bake_whole(level: &Geometry) -> NavMesh {
    NavMesh::bake(level, &settings()).unwrap().with_coarse_graph(&BakeProgress::default()).unwrap()
}

/// Makes a navmesh hold just those tiles of the whole one whose centers `is_wanted` accepts.
pub fn load(mesh: &mut NavMesh, whole: &NavMesh, mut is_wanted: impl FnMut(Vec3) -> bool) {
    let center = |tile: &NavTile| at(tile.position().x as f32 + 0.5, 0.0, tile.position().z as f32 + 0.5);
    let mut changed = Vec::new();
    for tile in whole.tiles() {
        let is_wanted = is_wanted(center(tile) * whole.tile_width());
        if is_wanted != mesh.tile_at(tile.position()).is_some() {
            changed.push((tile, is_wanted));
        }
    }
    mesh.change(|changes| {
        for (tile, is_wanted) in changed {
            if is_wanted {
                changes.add_tile(tile.clone()).unwrap();
            } else {
                changes.remove_tile(tile.position());
            }
        }
    });
}

pub fn window(whole: &NavMesh, is_wanted: impl FnMut(Vec3) -> bool) -> NavMesh {
    let mut mesh = whole.clone();
    load(&mut mesh, whole, is_wanted);
    mesh
}

/// The z at which a path crosses the river.
pub fn crossing_of(path: &Path) -> Option<f32> {
    let mut legs = path.corners().zip(path.corners().skip(1));
    legs.find(|(from, to)| (from.x < 0.0) != (to.x < 0.0)).map(|(from, to)| from.lerp(to, from.x / (from.x - to.x)).z)
}
