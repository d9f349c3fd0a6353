//! Adding and removing pieces, and the index that rays use.

use prowl_nav::{Collider, Geometry, Random, RayCaster, Traits, Transform, Vec3};

use crate::heightmaps::{as_mesh, hills, level_of, point_within};
use crate::levels::at;

/// Adds a box, a sphere, a mesh or a heightmap, which depends only on the seed.
pub fn add_random_piece(level: &mut Geometry, name: &str, seed: u64) {
    let mut random = Random::new(seed, 1);
    let position = point_within(at(20.0, 1.0, 20.0), &mut random);
    let transform = Transform { rotation: Vec3::Y * random.between(0.0, 360.0), ..Transform::at(position) };
    let size = at(random.between(1.0, 12.0), random.between(0.2, 2.0), random.between(1.0, 12.0));
    let mut traits = Traits::default();
    if seed.is_multiple_of(3) {
        traits.area = Some(format!("type {}", seed % 4));
    }
    let land = hills(14, 12, &mut random);
    match seed % 7 {
        0 => level.add_collider(name, Collider::Sphere(size.y), &transform, &traits),
        1 => level.add_heightmap(name, &land, size, &transform, &traits),
        2 => {
            let mesh = as_mesh(&level_of(&land, size, &Transform::default()));
            level.add_mesh_with(name, &mesh, &transform, &traits, &Default::default());
        }
        _ => level.add_collider(name, Collider::Box(size), &transform, &traits),
    }
}

/// The fraction of a segment before the first triangle on it, found by testing every triangle.
fn slow_first_hit(level: &Geometry, from: Vec3, to: Vec3) -> Option<f64> {
    let [from, to] = [from, to].map(Vec3::as_dvec3);
    let times = level.triangles().filter_map(|corners| {
        let [a, b, c] = corners.map(Vec3::as_dvec3);
        let normal = (b - a).cross(c - a);
        let time = (a - from).dot(normal) / (to - from).dot(normal);
        let point = from.lerp(to, time);
        let is_inside = [[a, b], [b, c], [c, a]].iter().all(|&[p, q]| (q - p).cross(point - p).dot(normal) >= 0.0);
        if is_inside && (0.0..1.0).contains(&time) { Some(time) } else { None }
    });
    times.min_by(f64::total_cmp)
}

#[test]
fn after_any_changes_a_geometry_is_what_its_remaining_pieces_make_and_its_copies_are_unchanged() {
    let mut random = Random::new(1, 0);
    let mut level = Geometry::default();
    let mut remaining: Vec<(String, u64)> = Vec::new();
    let mut versions = Vec::new();
    for seed in 0..150 {
        let name = format!("piece {}", random.between(0.0, 25.0) as u32);
        if random.between(0.0, 1.0) < 0.35 {
            assert_eq!(level.remove(&name), remaining.iter().any(|(known, _)| *known == name));
            remaining.retain(|(known, _)| *known != name);
            assert!(!level.contains(&name));
        } else {
            add_random_piece(&mut level, &name, seed);
            assert!(level.contains(&name));
            remaining.push((name, seed));
        }
        versions.push((level.clone(), remaining.clone()));
    }

    let mut hits = 0;
    for (version, pieces) in versions.into_iter().step_by(5) {
        let mut fresh = Geometry::default();
        pieces.iter().for_each(|(name, seed)| add_random_piece(&mut fresh, name, *seed));
        assert_eq!((&version, version.bounds()), (&fresh, fresh.bounds()));
        let triangles: Vec<_> = version.triangles().collect();
        let rays = RayCaster::new(version.into());
        for _ in 0..40 {
            let [from, to] = [(); 2].map(|()| point_within(at(25.0, 3.0, 25.0), &mut random));
            let hit = rays.first_hit(from, to, |_| true);
            let expected = slow_first_hit(&fresh, from, to).map(|time| from.lerp(to, time as f32));
            assert_eq!(hit.is_some(), expected.is_some(), "from {from} to {to}");
            assert_eq!(rays.is_clear(from, to, &["default".to_owned()]), expected.is_none());
            if let Some((hit, expected)) = hit.zip(expected) {
                let [a, b, c] = triangles[hit.triangle];
                assert!(
                    hit.position.distance(expected) < 1e-2 && hit.normal == (b - a).cross(c - a).normalize_or_zero()
                );
                assert_eq!(rays.geometry().name_at(hit.triangle), pieces[rays.geometry().piece_of(hit.triangle)].0);
                hits += 1;
            }
        }
    }
    assert!(hits > 400, "{hits}");
}

#[test]
fn a_copy_with_one_piece_more_or_less_shares_nearly_all_its_memory() {
    let mut level = Geometry::default();
    for index in 0..20_000 {
        let position = at((index % 150) as f32, 0.0, (index / 150) as f32) * 5.0;
        level.add_box(&format!("crate {index}"), Vec3::ONE, &Transform::at(position));
    }
    let used = allocation_counter::measure(|| {
        let mut copy = level.clone();
        copy.add_box("door", Vec3::ONE, &Transform::at(at(300.0, 0.0, 300.0)));
        assert!(copy.remove("crate 12345"));
        prowl_nav::TileBaker::new(&copy, &Default::default()).unwrap();
    });
    assert!(used.bytes_total < 30_000, "{} bytes", used.bytes_total);
}

#[test]
fn the_ray_index_is_built_only_where_rays_go() {
    let land = level_of(&hills(251, 251, &mut Random::new(0, 0)), at(1000.0, 12.0, 1000.0), &Transform::default());
    let mut level = Geometry::default();
    level.add_mesh("land", &as_mesh(&land), &Transform::default());
    let level = std::sync::Arc::new(level);
    let mut rays = None;
    assert_eq!(allocation_counter::measure(|| rays = Some(RayCaster::new(level.clone()))).bytes_total, 0);

    let rays = rays.unwrap();
    let drop_ray = |x: f32, z: f32| assert!(rays.first_hit(at(x, 20.0, z), at(x + 1.0, -1.0, z), |_| true).is_some());
    let first = allocation_counter::measure(|| drop_ray(3.3, 5.1));
    let second = allocation_counter::measure(|| drop_ray(-301.3, 205.1));
    let everywhere = allocation_counter::measure(|| {
        (0..10_000).for_each(|index| drop_ray((index % 100) as f32 * 9.9 - 495.3, (index / 100) as f32 * 9.9 - 495.1));
    });
    let kept = [first, second, everywhere].map(|used| used.bytes_current);
    assert!(kept[0] < 800_000 && kept[1] < 10_000 && kept[2] < 3_500_000, "{kept:?}");
}
