use std::path::Path;

use prowl_nav::{
    BakeError, BakeSettings, Geometry, Heightmap, NavMesh, Random, RayCaster, Traits, Transform, TriangleMesh, Vec3,
};

use crate::levels::at;

/// Gentle hills with some noise.
pub fn hills(width: u32, depth: u32, random: &mut Random) -> Heightmap {
    let phase = random.between(0.0, 6.0);
    let samples = (0..width * depth).map(|index| {
        let [x, z] = [index % width, index / width].map(|count| count as f32);
        let wave = libm::sinf(x / 5.0 + phase) * libm::cosf(z / 7.0);
        (30_000.0 + 25_000.0 * wave + random.between(0.0, 2000.0)) as u16
    });
    Heightmap::new(width, samples.collect()).unwrap()
}

pub fn level_of(heightmap: &Heightmap, size: Vec3, transform: &Transform) -> Geometry {
    let mut level = Geometry::default();
    level.add_heightmap("land", heightmap, size, transform, &Traits::default());
    level
}

/// The same triangles as one mesh.
pub fn as_mesh(level: &Geometry) -> TriangleMesh {
    let indices = (0..level.triangles().len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
    TriangleMesh::new(level.triangles().flatten().collect(), indices.collect()).unwrap()
}

pub fn point_within(reach: Vec3, random: &mut Random) -> Vec3 {
    reach * at(random.between(-1.0, 1.0), random.between(-1.0, 1.0), random.between(-1.0, 1.0))
}

/// Heightmaps in random poses: plain, turned, tilted, mirrored and flattened. Each comes with its mesh.
fn posed(seed: u64) -> (Geometry, Geometry, Random) {
    let mut random = Random::new(seed, 0);
    let mut transform = Transform::at(point_within(Vec3::splat(300.0), &mut random));
    if !seed.is_multiple_of(5) {
        transform.rotation.y = random.between(0.0, 360.0);
    }
    match seed % 5 {
        2 => transform.rotation += point_within(Vec3::splat(15.0), &mut random),
        3 => transform.scale = at(-1.3, 0.8, 0.7),
        4 => transform.scale = at(1.0, 0.0, -1.0),
        _ => {}
    }
    let level = level_of(&hills(41, 35, &mut random), at(40.0, 5.0, 30.0), &transform);
    let mut twin = Geometry::default();
    twin.add_mesh("land", &as_mesh(&level), &Transform::default());
    (level, twin, random)
}

#[test]
fn a_heightmap_is_centered_with_rows_along_x_and_faces_up() {
    let heightmap = Heightmap::new(3, vec![0, 0, u16::MAX, 0, 0, 0]).unwrap();
    let level = level_of(&heightmap, at(20.0, 5.0, 8.0), &Transform::at(at(100.0, 1.0, 0.0)));
    let bounds = level.bounds().unwrap();
    assert_eq!([bounds.min, bounds.max], [at(90.0, 1.0, -4.0), at(110.0, 6.0, 4.0)]);
    assert!(level.triangles().flatten().all(|corner| (corner.y == 6.0) == (corner.x == 110.0 && corner.z == -4.0)));
    assert_eq!(level.triangles().len(), 4);
    for seed in 0..5 {
        assert!(posed(seed).0.triangles().all(|[a, b, c]| (b - a).cross(c - a).y > 0.0), "seed {seed}");
    }
}

#[test]
fn a_heightmap_bakes_as_its_triangles_do() {
    for seed in 0..10 {
        let (level, twin, _) = posed(seed);
        let settings = BakeSettings { tile_size: 64, ..BakeSettings::default() };
        let [own, expected] = [&level, &twin].map(|level| NavMesh::bake(level, &settings).unwrap());
        assert!(own.area() > 500.0 && own.surface().to_obj() == expected.surface().to_obj(), "seed {seed}");
        assert!(own.is_bake_of(&level, &settings) && !own.is_bake_of(&posed(seed + 5).0, &settings));
    }
}

#[test]
fn rays_hit_a_heightmap_as_they_hit_its_triangles() {
    for seed in 0..10 {
        let (level, twin, mut random) = posed(seed);
        let center = level.bounds().unwrap().center();
        let corners: Vec<Vec3> = level.triangles().flatten().collect();
        let [own, expected] = [level, twin].map(|level| RayCaster::new(level.into()));
        let mut hits = 0;
        for index in 0..1000 {
            let [from, to] = [(); 2].map(|()| center + point_within(at(25.0, 4.0, 25.0), &mut random));
            let corner = corners[index * 7];
            let (from, to) = match index % 4 {
                0 => (corner + Vec3::Y, corner - Vec3::Y),
                1 => (from, to.with_x(from.x)),
                _ => (from, to),
            };
            let hit = own.first_hit(from, to, |_| true);
            assert_eq!(hit, expected.first_hit(from, to, |_| true), "seed {seed}, from {from} to {to}");
            hits += usize::from(hit.is_some());
        }
        assert!(hits > 300, "seed {seed} has only {hits} hits");
    }
}

#[test]
fn a_large_heightmap_takes_no_memory_for_its_triangles() {
    let heightmap = hills(1025, 1025, &mut Random::new(0, 0));
    let used = allocation_counter::measure(|| {
        let rays = RayCaster::new(level_of(&heightmap, at(4000.0, 200.0, 4000.0), &Transform::default()).into());
        assert!(rays.first_hit(at(-1900.0, 300.0, 5.0), at(1900.0, 0.0, 900.0), |_| true).is_some());
        assert_eq!(rays.geometry().unit_hint(), None);
    });
    assert!(used.bytes_max < 10_000, "{} bytes", used.bytes_max);
}

#[test]
fn a_saved_heightmap_is_restored_as_it_was() {
    let (level, ..) = posed(3);
    let saved = serde_json::to_string(&level.saved()).unwrap();
    assert_eq!(Geometry::restore(serde_json::from_str(&saved).unwrap()).unwrap(), level);
}

#[test]
fn a_heightmap_of_an_absurd_size_is_refused_by_name() {
    let heightmap = Heightmap::new(1500, vec![0; 1500 * 1500]).unwrap();
    for (size, cause) in [(1e8, "too far"), (f32::NAN, "too far"), (1.0, "samples in one tile")] {
        let level = level_of(&heightmap, Vec3::splat(size), &Transform::default());
        let Err(BakeError::TooLarge(message)) = NavMesh::bake(&level, &BakeSettings::default()) else {
            panic!("a size of {size} is not refused");
        };
        assert!(message.contains("`land`") && message.contains(cause), "{message}");
        RayCaster::new(level.into()).first_hit(Vec3::ONE, Vec3::NEG_ONE, |_| true);
    }
    assert_eq!(level_of(&heightmap, Vec3::ZERO, &Transform::default()).bounds(), None);
}

#[test]
fn a_raw_file_is_little_endian_and_square_unless_it_has_a_width() {
    let decode = |name: &str, bytes: &[u8], width| Heightmap::decode(Path::new(name), bytes, width);
    let square = decode("a.RAW", &[1, 0, 0, 1, 2, 0, 255, 255], None).unwrap();
    assert_eq!((square.width(), square.samples()), (2, &[1, 256, 2, 65_535][..]));
    assert_eq!(decode("a.r16", &[0; 12], Some(3)).unwrap().depth(), 2);

    for (length, width, advice) in [
        (12, None, "give its width"),
        (33 * 33, None, "16 bits"),
        (4 * 33 * 33, None, "16 bits"),
        (14, Some(3), "Check its width"),
        (12, Some(0), "Check its width"),
        (0, None, "at least 2"),
        (4 * 8194, Some(2), "8,193"),
    ] {
        let message = decode("a.raw", &vec![0; length], width).unwrap_err().message;
        assert!(message.contains(advice), "{length} bytes: {message}");
    }
    assert!(decode("a.tif", &[0; 8], None).unwrap_err().message.contains("16-bit PNG"));
}

#[test]
#[cfg(not(feature = "png"))]
fn without_the_feature_a_png_file_gets_an_error_that_names_it() {
    assert!(Heightmap::decode(Path::new("a.png"), &[], None).unwrap_err().message.contains("`png` feature"));
}

#[test]
#[cfg(feature = "png")]
fn a_gray_png_file_is_read_at_any_depth_and_a_colored_one_is_refused() {
    use png::{BitDepth, ColorType};
    let encode = |color, depth, pixels: &[u8]| {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, 2, 2);
        encoder.set_color(color);
        encoder.set_depth(depth);
        encoder.write_header().unwrap().write_image_data(pixels).unwrap();
        bytes
    };
    let decode = |bytes: &[u8]| Heightmap::decode(Path::new("a.png"), bytes, None);
    let samples = [0_u16, 257, 0x8080, u16::MAX];
    for color in [ColorType::Grayscale, ColorType::GrayscaleAlpha, ColorType::Rgb, ColorType::Rgba] {
        for (depth, size) in [(BitDepth::Eight, 1), (BitDepth::Sixteen, 2)] {
            let pixels = samples.map(|sample| sample.to_be_bytes()[..size].repeat(color.samples())).concat();
            assert_eq!(decode(&encode(color, depth, &pixels)).unwrap().samples(), samples, "{color:?} {depth:?}");
        }
    }
    let fine = encode(ColorType::Grayscale, BitDepth::Sixteen, &[1, 2, 0, 0, 0, 0, 0, 0]);
    assert_eq!(decode(&fine).unwrap().samples()[0], 258);
    assert!(decode(&fine[..fine.len() / 2]).unwrap_err().message.contains("not a valid PNG"));
    let colored = encode(ColorType::Rgb, BitDepth::Eight, &[0, 0, 0, 9, 9, 8, 0, 0, 0, 0, 0, 0]);
    assert!(decode(&colored).unwrap_err().message.contains("(1, 0)"));
}
