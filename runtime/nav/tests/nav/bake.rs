use prowl_nav::{
    BakeError, BakeProgress, BakeSettings, BakeSource, Bounds, Collider, Geometry, Motion, NavMesh, NavMeshError,
    PathStatus, Traits, Transform, TriangleMesh, Vec3, Verdict,
};

use crate::levels::{add, at, bake, floor, path, scattered, two_stories, volume};

fn quad(side: f32, transform: &Transform) -> Geometry {
    let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (1.0, -1.0)].map(|(x, z)| at(x, 0.0, z) * side / 2.0);
    let mut level = Geometry::default();
    level.add_mesh("quad", &TriangleMesh::new(corners.into(), vec![[0, 1, 2], [0, 2, 3]]).unwrap(), transform);
    level
}

fn refusal(level: &Geometry, settings: BakeSettings) -> String {
    NavMesh::bake(level, &settings).unwrap_err().to_string()
}

#[test]
fn a_floor_is_shrunk_by_the_radius_whatever_the_tiling() {
    for tile_size in [8, 17, 96, 500] {
        let mesh = bake(&floor(20.0), tile_size);
        assert!((mesh.area() - 19.2 * 19.2).abs() < 0.01, "{} with tiles of {tile_size}", mesh.area());
        assert_eq!(mesh.island_count(), 1);
    }
}

#[test]
fn there_is_no_floor_inside_a_box() {
    let mut level = floor(20.0);
    add(&mut level, at(6.0, 5.0, 6.0), at(0.0, 2.5, 0.0), Vec3::ZERO);
    let mesh = bake(&level, 96);
    assert!(!mesh.is_on_mesh(Vec3::ZERO, 2.0).unwrap());
    assert!(mesh.is_on_mesh(at(0.0, 5.0, 0.0), 0.01).unwrap(), "its top is a floor");
    assert!(mesh.is_on_mesh(at(3.4, 0.0, 0.0), 0.01).unwrap() && !mesh.is_on_mesh(at(3.3, 0.0, 0.0), 0.05).unwrap());
}

#[test]
fn steps_slopes_and_ceilings_follow_their_settings() {
    let can_reach = |size: Vec3, position: Vec3, tilt: f32, goal: Vec3| {
        let mut level = floor(30.0);
        add(&mut level, size, position, at(0.0, 0.0, tilt));
        let found = path(&bake(&level, 96), at(-12.0, 0.0, 0.0), goal);
        found.status() == PathStatus::Complete && found.corners().last().unwrap().distance(goal) < 0.4
    };
    for (height, expected) in [(0.5, true), (0.7, false)] {
        assert_eq!(
            can_reach(at(4.0, height, 4.0), at(0.0, height / 2.0, 0.0), 0.0, at(0.0, height, 0.0)),
            expected,
            "step {height}"
        );
    }
    for (tilt, top, expected) in [(40.0, 2.517, true), (50.0, 3.575, false)] {
        assert_eq!(can_reach(at(16.0, 0.01, 6.0), Vec3::ZERO, tilt, at(3.0, top, 0.0)), expected, "slope {tilt}");
    }
    for (headroom, expected) in [(1.8, true), (1.6, false)] {
        assert_eq!(
            can_reach(at(8.0, 3.0, 8.0), at(0.0, headroom + 1.5, 0.0), 0.0, Vec3::ZERO),
            expected,
            "headroom {headroom}"
        );
    }
}

#[test]
fn stories_stay_apart_and_join_by_the_ramp() {
    // With tiles of 20 cells, the deck's edges lie exactly on tile borders.
    for tile_size in [20, 33, 96] {
        let mesh = bake(&two_stories(), tile_size);
        for height in [0.0, 3.0] {
            let found = mesh.closest_point(at(4.0, height + 0.7, 0.0), 2.0).unwrap().unwrap();
            assert!(found.position.distance(at(4.0, height, 0.0)) < 0.01);
        }
        let climb = path(&mesh, at(4.0, 0.0, 0.0), at(4.0, 3.0, 0.0));
        assert_eq!(climb.status(), PathStatus::Complete);
        assert!(climb.corners().any(|corner| corner.x < -6.0), "it goes to the foot of the ramp: {climb:?}");
    }
}

#[test]
fn a_diagonal_wall_is_a_straight_edge() {
    for degrees in [7.0, 30.0, 45.0] {
        let mut level = Geometry::default();
        add(&mut level, at(30.0, 1.0, 10.0), at(40.0, -0.5, 40.0), at(0.0, degrees, 0.0));
        let surface = bake(&level, 512).surface();
        let length = |&[a, b]: &[u32; 2]| surface.vertices[a as usize].distance(surface.vertices[b as usize]);
        let lengths: Vec<f32> = surface.walls.iter().map(length).collect();
        let straight: f32 = lengths.iter().filter(|&&length| length > 3.0).sum();
        assert!(lengths.len() <= 16 && straight > 0.85 * lengths.iter().sum::<f32>(), "{lengths:?} at {degrees}°");
    }
}

#[test]
fn an_islands_area_is_measured_across_tiles() {
    let mut level = floor(6.0);
    add(&mut level, at(3.0, 1.0, 3.0), at(20.0, -0.5, 0.0), Vec3::ZERO);
    let mesh = NavMesh::bake(&level, &BakeSettings { tile_size: 8, min_island_area: 10.0, ..BakeSettings::default() })
        .unwrap();
    assert_eq!(mesh.island_count(), 1);
    assert!((mesh.area() - 5.2 * 5.2).abs() < 0.01);
}

#[test]
fn bounds_limit_the_bake() {
    let bounds = Some(Bounds { min: at(0.0, -1.0, 0.0), max: at(8.0, 1.0, 8.0) });
    let mesh = NavMesh::bake(&two_stories(), &BakeSettings { bounds, ..BakeSettings::default() }).unwrap();
    assert!(mesh.is_on_mesh(at(4.0, 0.0, 3.0), 0.1).unwrap());
    assert!(!mesh.is_on_mesh(at(4.0, 3.0, 3.0), 1.0).unwrap() && !mesh.is_on_mesh(at(-2.0, 0.0, 6.0), 1.0).unwrap());
}

#[test]
fn a_mirrored_floor_is_still_a_floor() {
    let mirrored = quad(10.0, &Transform { scale: at(-1.0, 1.0, 1.0), ..Transform::default() });
    assert_eq!(bake(&mirrored, 96).area(), bake(&quad(10.0, &Transform::default()), 96).area());
}

#[test]
fn a_bake_with_nothing_walkable_names_the_likely_cause() {
    let turned = |x: f32| quad(10.0, &Transform { rotation: at(x, 0.0, 0.0), ..Transform::default() });
    let usual = BakeSettings::default;
    assert!(refusal(&turned(180.0), usual()).contains("Flip the faces"));
    assert!(refusal(&turned(90.0), usual()).contains("Z-up"));
    assert!(refusal(&quad(0.1, &Transform::default()), usual()).contains("unit scale"));
    let elsewhere = Some(Bounds { min: Vec3::splat(50.0), max: Vec3::splat(60.0) });
    assert!(refusal(&turned(0.0), BakeSettings { bounds: elsewhere, ..usual() }).contains("bounds"));
    assert!(refusal(&Geometry::default(), usual()).contains("no geometry"));
}

#[test]
fn limits_and_invalid_settings_are_refused_by_name() {
    let usual = BakeSettings::default;
    assert!(refusal(&floor(20_000.0), usual()).contains("2,000,000,000"));
    assert!(refusal(&quad(1e9, &Transform::default()), usual()).contains("Vertex 1 of `quad`"));
    assert!(refusal(&floor(5.0), BakeSettings { cell_size: Some(f32::NAN), ..usual() }).contains("cell size"));
    assert!(refusal(&floor(5.0), BakeSettings { max_step: 2.0, ..usual() }).contains("less than the agent height"));
}

#[test]
fn a_partial_rebake_equals_a_full_one() {
    for seed in 0..10 {
        let mut random = prowl_nav::Random::new(seed, 3);
        let mut settings = BakeSettings { tile_size: 12 + random.below(30) as u32, ..BakeSettings::default() };
        let base = if seed % 2 == 0 { scattered(seed) } else { two_stories() };
        let mut mesh = NavMesh::bake(&base, &settings).unwrap();
        for edit in 0..6 {
            // Each edit takes the last crate away and puts a new one elsewhere.
            let mut level = base.clone();
            let [x, z, side, turn] =
                [(-14.0, 14.0), (-14.0, 14.0), (0.2, 4.0), (0.0, 90.0)].map(|(low, high)| random.between(low, high));
            add(&mut level, Vec3::splat(side), at(x, random.between(-0.5, 3.0), z), at(0.0, turn, 0.0));
            level.add_area(["mud", "ice"][edit % 2], volume(at(z, 0.0, x), at(side, 1.0, 5.0), turn));
            match edit {
                1 => settings.max_drop = 4.0,
                2 => settings.min_island_area = 9.0,
                4 => settings.max_step = 0.3,
                _ => {}
            }
            mesh = mesh.rebake(&level, &settings, &BakeProgress::default()).unwrap();
            assert!(
                mesh.to_bytes() == NavMesh::bake(&level, &settings).unwrap().to_bytes(),
                "seed {seed}, edit {edit}"
            );
        }
    }
}

#[test]
fn the_bytes_are_the_same_at_any_thread_count() {
    for seed in 0..4 {
        let mut level = scattered(seed);
        level.add_area("mud", volume(Vec3::ZERO, at(9.0, 1.0, 5.0), 30.0));
        let settings = BakeSettings { tile_size: 16, max_drop: 4.0, max_jump: 2.0, ..BakeSettings::default() };
        let [one, others @ ..] = [1, 2, 7].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| NavMesh::bake(&level, &settings).unwrap().to_bytes())
        });
        assert!(others.iter().all(|bytes| *bytes == one), "seed {seed}");
    }
}

#[test]
fn round_colliders_are_solid() {
    for collider in [Collider::Sphere(3.0), Collider::Capsule { radius: 3.0, height: 12.0 }] {
        let mut level = floor(20.0);
        level.add_collider("round", collider, &Transform::default(), &Traits::default());
        let nearest = bake(&level, 96).closest_point(at(0.0, -5.0, 0.0), 7.0).unwrap().unwrap().position;
        assert!(nearest.y == 0.0 && (3.2..3.7).contains(&nearest.length()), "{nearest} for {collider:?}");
    }
}

#[test]
fn what_is_baked_follows_motion_tags_and_source() {
    let is_baked = |traits: Traits, change: fn(&mut BakeSettings)| {
        let (mut level, mut settings) = (quad(20.0, &Transform::default()), BakeSettings::default());
        level.add_collider("crate", Collider::Box(Vec3::splat(4.0)), &Transform::default(), &traits);
        change(&mut settings);
        let mesh = NavMesh::bake(&level, &settings).unwrap();
        let is_baked = mesh.is_on_mesh(at(0.0, 2.0, 0.0), 0.1).unwrap();
        assert_eq!(
            mesh.is_bake_of(&quad(20.0, &Transform::default()), &settings),
            !is_baked,
            "only what counts stales it"
        );
        (is_baked, mesh.is_on_mesh(at(8.0, 0.0, 8.0), 0.1).unwrap())
    };
    let moving = |motion| Traits { motion: Some(motion), ..Traits::default() };
    let tagged = || Traits { tags: Some(vec!["nav_ignore".to_owned()]), ..Traits::default() };
    assert_eq!(is_baked(Traits::default(), |_| {}), (true, true));
    assert_eq!(is_baked(moving(Motion::Kinematic), |_| {}), (false, true));
    assert_eq!(is_baked(moving(Motion::Kinematic), |bake| bake.include_kinematic = true), (true, true));
    assert_eq!(is_baked(moving(Motion::Dynamic), |bake| bake.include_kinematic = true), (false, true));
    assert_eq!(is_baked(tagged(), |_| {}), (false, true));
    assert_eq!(is_baked(tagged(), |bake| bake.ignore_tag = "bush".to_owned()), (true, true));
    assert_eq!(is_baked(Traits::default(), |bake| bake.source = BakeSource::Meshes), (false, true));
    assert_eq!(is_baked(Traits::default(), |bake| bake.source = BakeSource::Colliders), (true, false));
    assert!(
        refusal(&floor(9.0), BakeSettings { source: BakeSource::Meshes, ..BakeSettings::default() }).contains("source")
    );
}

#[test]
fn the_recorded_stages_say_why_a_floor_is_not_walkable() {
    let mut level = floor(40.0);
    add(&mut level, at(4.0, 0.2, 4.0), at(-10.0, 1.0, 0.0), Vec3::ZERO);
    add(&mut level, at(8.0, 0.1, 4.0), at(0.0, 0.0, 0.0), at(0.0, 0.0, 60.0));
    add(&mut level, at(2.0, 2.0, 2.0), at(10.0, 1.0, 0.0), Vec3::ZERO);
    let (whole, bounds) =
        (level.bounds().unwrap(), Some(Bounds { min: Vec3::splat(-30.0), max: at(30.0, 30.0, 15.0) }));
    let settings = BakeSettings { bounds, ..BakeSettings::default() };
    let stages = NavMesh::bake(&level, &settings).unwrap().bake_stages(&level, &settings, whole).unwrap();
    let unloaded = prowl_nav::TileBaker::new(&level, &settings).unwrap().empty_mesh().unwrap();
    assert_eq!(unloaded.bake_stages(&level, &settings, whole).unwrap().patches, stages.patches);
    for (point, expected) in [
        (at(0.1, 0.0, 10.1), Verdict::Walkable),
        (at(-10.1, 0.0, 0.1), Verdict::CeilingTooLow),
        (at(1.1, 1.9, 0.1), Verdict::TooSteep),
        (at(10.1, 0.0, 1.1), Verdict::TooNearAnEdge),
        (at(10.1, 2.0, 0.1), Verdict::IslandTooSmall),
        (at(0.1, 0.0, 17.1), Verdict::OutOfBounds),
    ] {
        assert_eq!(stages.verdict_at(point), Some(expected), "at {point}");
    }
    assert!(stages.outlines.len() >= stages.straightened.len() && !stages.straightened.is_empty());
}

#[test]
fn a_canceled_bake_says_so() {
    let progress = BakeProgress::default();
    progress.cancel();
    assert_eq!(
        NavMesh::bake_with_progress(&floor(20.0), &BakeSettings::default(), &progress).unwrap_err(),
        BakeError::Cancelled
    );
}

#[test]
fn a_saved_mesh_comes_back_the_same_and_knows_when_it_is_stale() {
    let (level, settings) = (scattered(1), BakeSettings::default());
    let mesh = NavMesh::bake(&level, &settings).unwrap();
    let loaded = NavMesh::from_bytes(&mesh.to_bytes().unwrap()).unwrap();
    assert_eq!(loaded.surface().to_obj(), mesh.surface().to_obj());
    assert!(loaded.is_bake_of(&level, &settings));
    assert!(
        !loaded.is_bake_of(&scattered(2), &settings)
            && !loaded.is_bake_of(&level, &BakeSettings { max_step: 0.3, ..settings })
    );
}

#[test]
fn a_damaged_or_newer_file_is_an_error() {
    let bytes = bake(&two_stories(), 96).to_bytes().unwrap();
    for place in (0..bytes.len()).step_by(37) {
        let mut flipped = bytes.clone();
        flipped[place] ^= 0x10;
        assert!(
            NavMesh::from_bytes(&flipped).is_err() && NavMesh::from_bytes(&bytes[..place]).is_err(),
            "at byte {place}"
        );
    }
    let mut newer = bytes;
    newer[8] = 9;
    assert_eq!(NavMesh::from_bytes(&newer).unwrap_err(), NavMeshError::Newer(9));
}

#[test]
fn a_wide_agents_default_cells_keep_a_steep_ramp_walkable() {
    let mut level = Geometry::default();
    add(&mut level, at(30.0, 1.0, 12.0), Vec3::ZERO, at(0.0, 0.0, 42.0));
    let mesh = NavMesh::bake(&level, &BakeSettings { agent_radius: 1.5, ..BakeSettings::default() }).unwrap();
    assert!(mesh.island_count() == 1 && mesh.area() > 120.0, "{}", mesh.area());
}
