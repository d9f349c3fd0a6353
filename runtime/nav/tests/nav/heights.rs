//! The heights of a navmesh, against the ground that it was baked from.

use prowl_nav::{BakeSettings, Geometry, NavMesh, Random, Transform, TriangleMesh, Vec3};

use crate::levels::{add, at, floor, volume};

/// Square ground with a height at every `spacing` meters, and two triangles between four heights.
struct Ground {
    corner: Vec3,
    spacing: f32,
    count: u32,
    heights: Vec<f32>,
}

impl Ground {
    /// Rolling hills, with bumps of up to `roughness` meters.
    fn new(random: &mut Random, side: f32, spacing: f32, roughness: f32) -> Self {
        let count = (side / spacing) as u32 + 1;
        let corner = at(random.between(-500.0, 500.0), 0.0, random.between(-500.0, 500.0));
        let height = |index: u32| {
            let [x, z] = [corner.x + (index % count) as f32 * spacing, corner.z + (index / count) as f32 * spacing];
            let hills = 7.0 * libm::sinf(x / 50.0) * libm::cosf(z / 60.0) + libm::sinf(x / 12.0 + z / 15.0);
            hills + roughness * random.between(-1.0, 1.0)
        };
        Self { corner, spacing, count, heights: (0..count * count).map(height).collect() }
    }

    fn level(&self) -> Geometry {
        let count = self.count;
        let vertex = |(index, &height): (u32, &f32)| {
            self.corner + at((index % count) as f32 * self.spacing, height, (index / count) as f32 * self.spacing)
        };
        let squares = (0..count * (count - 1)).filter(|index| index % count != count - 1);
        let triangles = squares.flat_map(|a| [[a, a + count, a + 1], [a + 1, a + count, a + count + 1]]);
        let mesh = TriangleMesh::new((0..).zip(&self.heights).map(vertex).collect(), triangles.collect()).unwrap();
        let mut level = Geometry::default();
        level.add_mesh("ground", &mesh, &Transform::default());
        level
    }

    fn height_at(&self, point: Vec3) -> f32 {
        let place = (point - self.corner) / self.spacing;
        let height = |x: u32, z: u32| self.heights[((place.z as u32 + z) * self.count + place.x as u32 + x) as usize];
        let [x, z] = [place.x.fract(), place.z.fract()];
        if x + z < 1.0 {
            height(0, 0) * (1.0 - x - z) + height(1, 0) * x + height(0, 1) * z
        } else {
            height(1, 1) * (x + z - 1.0) + height(1, 0) * (1.0 - z) + height(0, 1) * (1.0 - x)
        }
    }

    /// The highest point of the ground within half a cell, along each axis.
    fn highest_near(&self, point: Vec3, cell: f32) -> f32 {
        let offsets = (0..25).map(|index| at((index % 5 - 2) as f32, 0.0, (index / 5 - 2) as f32) * (cell / 4.0));
        offsets.map(|offset| self.height_at(point + offset)).fold(f32::MIN, f32::max)
    }
}

fn height_of(mesh: &NavMesh, point: Vec3) -> Option<f32> {
    let found = mesh.closest_point(point, 1.0).unwrap()?.position;
    let is_there = (found.x - point.x).abs().max((found.z - point.z).abs()) < 1e-4;
    if is_there { Some(found.y) } else { None }
}

#[test]
fn a_navmesh_is_within_a_voxel_above_smooth_and_rough_ground() {
    for seed in 0..12 {
        let mut random = Random::new(seed, 0);
        let [spacing, roughness] = [[4.0, 0.0], [2.5, 0.2], [1.0, 0.1], [0.7, 0.02]][seed as usize % 4];
        let ground = Ground::new(&mut random, 30.0, spacing, roughness);
        let settings = BakeSettings { tile_size: [96, 45, 16][seed as usize % 3], ..BakeSettings::default() };
        let baked = NavMesh::bake(&ground.level(), &settings).unwrap();
        let mesh = NavMesh::from_bytes(&baked.to_bytes().unwrap()).unwrap();
        for _ in 0..3000 {
            let point = mesh.random_point(&mut random).unwrap().position;
            let lowest = ground.height_at(point) - 0.02;
            let highest = ground.highest_near(point, settings.effective_cell_size()) + settings.cell_height + 0.02;
            assert!((lowest..=highest).contains(&point.y), "seed {seed}: {point} is not in {lowest}..{highest}");
        }
    }
}

#[test]
fn heights_do_not_jump_along_a_walk_over_rough_ground() {
    for seed in 0..6 {
        let mut random = Random::new(seed, 1);
        let ground = Ground::new(&mut random, 40.0, 2.0, 0.04 * seed as f32);
        let mesh = NavMesh::bake(&ground.level(), &BakeSettings::default()).unwrap();
        let [from, to] = [2.0, 38.0].map(|x| ground.corner + at(x, 0.0, random.between(2.0, 38.0)));
        let heights = (0..=8000).filter_map(|step| {
            let point = from.lerp(to, step as f32 / 8000.0);
            Some(height_of(&mesh, point.with_y(ground.height_at(point)))? - ground.height_at(point))
        });
        let heights: Vec<f32> = heights.collect();
        let jump = heights.windows(2).map(|pair| (pair[0] - pair[1]).abs()).fold(0.0, f32::max);
        assert!(heights.len() > 7000 && jump < 0.03, "seed {seed}: {jump} m among {} points", heights.len());
    }
}

#[test]
fn level_floors_stay_level_beside_a_step_and_a_ramp() {
    for seed in 0..8 {
        let mut random = Random::new(seed, 2);
        let mut level = floor(16.0);
        let center = at(random.between(-4.0, -3.0), 0.0, random.between(-1.0, 1.0));
        add(&mut level, at(4.0, 0.6, 4.0), center, at(0.0, random.between(0.0, 90.0), 0.0));
        add(&mut level, at(4.0, 0.2, 2.0), at(4.0, 0.0, 0.0), at(0.0, random.between(0.0, 90.0), 15.0));
        let mesh = NavMesh::bake(&level, &BakeSettings::default()).unwrap();
        for _ in 0..3000 {
            let point = mesh.random_point(&mut random).unwrap().position;
            let [to_step, to_ramp] = [center, at(4.0, 0.0, 0.0)].map(|other| point.with_y(0.0).distance(other));
            if to_step < 1.5 {
                assert!((point.y - 0.3).abs() < 3e-3, "seed {seed}: {point}");
            } else if to_step > 3.5 && to_ramp > 3.0 {
                assert!(point.y.abs() < 3e-3, "seed {seed}: {point}");
            }
        }
    }
}

/// Tiles of open ground take a shortcut through the bake, unless they have an area volume.
#[test]
fn an_area_volume_in_the_air_changes_no_tile_of_open_ground() {
    for seed in 0..6 {
        let mut random = Random::new(seed, 4);
        let ground = Ground::new(&mut random, 30.0, 2.0, 0.1 * seed as f32);
        let mut level = ground.level();
        let center = ground.corner + at(15.0, 0.0, 15.0);
        let under_ground = center.with_y(ground.height_at(center) - 6.0);
        add(&mut level, at(4.0, 0.2, 4.0), under_ground, Vec3::ZERO);
        let settings = BakeSettings { tile_size: 16 + seed as u32, ..BakeSettings::default() };
        let plain = NavMesh::bake(&level, &settings).unwrap();
        level.add_area("sky", volume(center.with_y(100.0), at(40.0, 1.0, 40.0), 0.0));
        let marked = NavMesh::bake(&level, &settings).unwrap();
        assert_eq!((plain.polygon_count(), plain.island_count()), (marked.polygon_count(), marked.island_count()));
        assert!((plain.area() - marked.area()).abs() < 0.01, "seed {seed}");
        assert!(plain.is_on_mesh(under_ground, 0.3).unwrap(), "seed {seed}");
        for _ in 0..500 {
            let point = marked.random_point(&mut random).unwrap().position;
            assert!(
                height_of(&plain, point).is_some_and(|height| (height - point.y).abs() < 0.1),
                "seed {seed}: {point}"
            );
        }
    }
}

#[test]
fn rolling_hills_take_under_3_bytes_a_square_meter() {
    let ground = Ground::new(&mut Random::new(0, 3), 160.0, 4.0, 0.0);
    let mesh = NavMesh::bake(&ground.level(), &BakeSettings::default()).unwrap();
    let size = mesh.to_bytes().unwrap().len();
    assert!(size < 3 * 160 * 160, "{size} bytes");
}
