use prowl_nav::{BakeProgress, BakeSettings, Geometry, Heightmap, NavMesh, Random, TileBaker, Transform, Vec3};

use crate::heightmaps::{hills, level_of};
use crate::levels::{at, floor, volume};
use crate::pieces::add_random_piece;

fn settings() -> BakeSettings {
    BakeSettings { tile_size: 48, ..BakeSettings::default() }
}

fn baker(level: &Geometry) -> TileBaker {
    TileBaker::new(level, &settings()).unwrap()
}

/// The tiles whose inputs differ between two levels.
fn changed_tiles(before: &TileBaker, after: &TileBaker) -> Vec<prowl_nav::TilePosition> {
    let mut tiles = before.tiles().unwrap();
    tiles.extend(after.tiles().unwrap().into_iter().filter(|&tile| !before.covers(tile)));
    tiles.retain(|&tile| before.input_hash(tile) != after.input_hash(tile));
    tiles
}

#[test]
fn a_piece_changes_only_the_tiles_that_it_is_said_to_affect() {
    let mut level = Geometry::default();
    let mut mesh = NavMesh::default();
    for seed in 0..24 {
        let before = baker(&level);
        let name = format!("piece {}", if seed % 4 == 3 { seed - 2 } else { seed });
        if !level.remove(&name) {
            add_random_piece(&mut level, &name, seed);
        }
        let after = baker(&level);
        let affected = [&before, &after].map(|baker| baker.tiles_affected_by_piece(&name)).concat();
        let changed = changed_tiles(&before, &after);
        assert!(!changed.is_empty() && affected.len() <= 9, "seed {seed}");
        assert!(changed.iter().all(|tile| affected.contains(tile)), "seed {seed}");

        if let Ok(fresh) = NavMesh::bake(&level, &settings()) {
            mesh = mesh.rebake(&level, &settings(), &BakeProgress::default()).unwrap();
            assert!(mesh.to_bytes() == fresh.to_bytes() && mesh.is_bake_of(&level, &settings()), "seed {seed}");
        }
    }
    assert!(mesh.area() > 100.0);
}

#[test]
fn a_new_area_type_elsewhere_leaves_a_tile_alone() {
    let mut level = floor(60.0);
    level.add_area("mud", volume(at(-24.0, 0.0, -24.0), at(3.0, 1.0, 3.0), 0.0));
    let before = baker(&level);
    let mesh = NavMesh::bake(&level, &settings()).unwrap();
    level.add_area("ice", volume(at(24.0, 0.0, 24.0), at(3.0, 1.0, 3.0), 0.0));
    assert_eq!(changed_tiles(&before, &baker(&level)).len(), 1);

    let mesh = mesh.rebake(&level, &settings(), &BakeProgress::default()).unwrap();
    let area_at = |xz: f32| mesh.area_at(&mesh.closest_point(at(xz, 0.0, xz), 0.1).unwrap().unwrap());
    assert_eq!([-24.0, 0.0, 24.0].map(area_at), [Some("mud"), None, Some("ice")]);
}

#[test]
fn a_changed_sample_of_a_heightmap_changes_only_the_tiles_around_it() {
    let land = hills(65, 65, &mut Random::new(0, 0));
    let transform = Transform { rotation: Vec3::Y * 20.0, ..Transform::default() };
    let baker_of = |land: &Heightmap| baker(&level_of(land, at(100.0, 5.0, 100.0), &transform));
    for index in [0, 1000, 2345, 65 * 65 - 1] {
        let mut samples = land.samples().to_vec();
        samples[index] += 1;
        let changed = changed_tiles(&baker_of(&land), &baker_of(&Heightmap::new(65, samples).unwrap()));
        assert!((1..=6).contains(&changed.len()), "sample {index}: {changed:?}");
    }
}

#[test]
fn a_tile_that_is_baked_alone_has_the_links_of_a_full_bake_and_its_hash_tells_when_they_change() {
    let settings = BakeSettings { max_drop: 3.0, max_jump: 2.5, ..settings() };
    let mut level = Geometry::default();
    (0..40).for_each(|seed| add_random_piece(&mut level, &format!("piece {seed}"), seed));
    let mut mesh = NavMesh::default();
    let mut before = TileBaker::new(&level, &settings).unwrap();
    for removed in ["none", "piece 3", "piece 11"] {
        level.remove(removed);
        mesh = mesh.rebake(&level, &settings, &BakeProgress::default()).unwrap();
        let fresh = NavMesh::bake(&level, &settings).unwrap();
        assert!(mesh.to_bytes() == fresh.to_bytes() && fresh.is_bake_of(&level, &settings));
        let tile_of = |point| fresh.tile_position(point);
        assert!(fresh.links().filter(|(link, _)| tile_of(link.start) != tile_of(link.end)).count() > 5);

        let after = TileBaker::new(&level, &settings).unwrap();
        for position in after.tiles().unwrap() {
            let alone = after.bake(position).unwrap().to_bytes();
            assert!(alone == fresh.tile_at(position).unwrap().to_bytes(), "tile {position}");
        }
        let affected = before.tiles_affected_by_piece(removed);
        assert!(changed_tiles(&before, &after).iter().all(|tile| affected.contains(tile)));
        before = after;
    }
}
