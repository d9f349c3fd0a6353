//! Tiles that come, go, are carved and are baked again, one by one.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

use prowl_nav::{
    AreaRule, BakeSettings, ChangeError, Changes, Filter, Geometry, Link, LinkKind, NavMesh, NavMeshError, NavMeshFile,
    NavTile, Path, PathTest, Random, TileBaker, TilePosition, Transform, Vec3, Volume, VolumeShape,
};

use crate::levels::{add, at, bake, floor, path, scattered, two_stories, volume};

fn pick<T: Clone>(items: &[T], random: &mut Random) -> T {
    items[(random.unit() * items.len() as f32) as usize].clone()
}

fn somewhere(random: &mut Random) -> Vec3 {
    at(random.between(-15.0, 15.0), pick(&[0.0, 0.0, 0.0, 3.0], random), random.between(-15.0, 15.0))
}

/// Some are long enough to cut the level in two, and some lie exactly along the borders of tiles.
fn random_volume(tile_width: f32, random: &mut Random) -> Volume {
    let size = at(pick(&[0.6, 3.0, 8.0, 70.0], random), 2.0, random.between(0.3, 3.0));
    let position = somewhere(random);
    match pick(&[0, 1, 1, 2], random) {
        0 => Volume { shape: VolumeShape::Cylinder(size.z, 2.0), position, ..Volume::default() },
        1 => volume(position, size, random.between(0.0, 180.0)),
        _ => volume(((position / tile_width).round() * tile_width).with_y(0.0), size, pick(&[0.0, 90.0], random)),
    }
}

/// All that a navmesh should depend on.
struct Contents {
    level: Geometry,
    settings: BakeSettings,
    unloaded: BTreeSet<TilePosition>,
    obstacles: BTreeMap<String, Volume>,
    areas: BTreeMap<String, (&'static str, Volume)>,
    links: BTreeMap<String, Link>,
}

impl Contents {
    fn new(random: &mut Random) -> Self {
        let mut level = two_stories();
        level.add_area("mud", volume(somewhere(random).with_y(0.0), at(12.0, 1.0, 5.0), 30.0));
        level.add_link(Link {
            name: "ladder".to_owned(),
            start: at(7.0, 3.0, 0.0),
            end: at(9.0, 0.0, 0.0),
            ..Link::default()
        });
        let tile_size = pick(&[12, 20, 32], random);
        Self {
            level,
            settings: BakeSettings { tile_size, min_island_area: pick(&[2.0, 9.0], random), ..BakeSettings::default() },
            unloaded: BTreeSet::new(),
            obstacles: BTreeMap::new(),
            areas: BTreeMap::new(),
            links: BTreeMap::new(),
        }
    }

    fn baker(&self) -> TileBaker {
        TileBaker::new(&self.level, &self.settings).unwrap()
    }

    /// Built from a full bake, in one batch.
    fn fresh(&self) -> NavMesh {
        let baked = NavMesh::bake(&self.level, &self.settings).unwrap();
        let mut mesh = self.baker().empty_mesh().unwrap();
        mesh.change(|changes| {
            for tile in baked.tiles().filter(|tile| !self.unloaded.contains(&tile.position())) {
                changes.add_tile(tile.clone()).unwrap();
            }
            for (name, &volume) in &self.obstacles {
                changes.set_obstacle(name, volume).unwrap();
            }
            for (name, &(area_type, volume)) in &self.areas {
                changes.set_area(name, area_type, volume).unwrap();
            }
            for link in self.links.values() {
                changes.set_link(link.clone()).unwrap();
            }
        });
        if self.unloaded.is_empty() && self.obstacles.is_empty() && self.areas.is_empty() {
            assert_eq!(mesh.surface().to_obj(), baked.surface().to_obj());
        }
        mesh
    }

    fn bake_into(&self, changes: &mut Changes, positions: impl IntoIterator<Item = TilePosition>) {
        let baker = self.baker();
        for position in positions.into_iter().filter(|position| !self.unloaded.contains(position)) {
            changes.remove_tile(position);
            if let Some(tile) = baker.bake(position) {
                changes.add_tile(tile).unwrap();
            }
        }
    }

    fn change_at_random(&mut self, changes: &mut Changes, random: &mut Random) {
        let name = pick(&["a", "b", "c", "d"], random).to_owned();
        let baker = self.baker();
        let volume = random_volume(baker.tile_width(), random);
        match (random.unit() * 10.0) as u32 {
            0 => {
                let row = pick(&baker.tiles().unwrap(), random).z;
                let gone = baker.tiles().unwrap().into_iter().filter(|tile| tile.z == row && random.unit() < 0.9);
                for position in gone {
                    self.unloaded.insert(position);
                    changes.remove_tile(position);
                }
            }
            1 | 2 => {
                let back = Vec::from_iter(self.unloaded.extract_if(.., |_| random.unit() < 0.6));
                self.bake_into(changes, back);
            }
            3 | 4 => {
                self.obstacles.insert(name.clone(), volume);
                changes.set_obstacle(&name, volume).unwrap();
            }
            5 => assert_eq!(changes.remove_obstacle(&name), self.obstacles.remove(&name).is_some()),
            6 if self.areas.remove(&name).is_some() => assert!(changes.remove_area(&name)),
            6 => {
                let area_type = pick(&["fire", "ice", "mud", "water"], random);
                self.areas.insert(name.clone(), (area_type, volume));
                changes.set_area(&name, area_type, volume).unwrap();
            }
            7 if self.links.remove(&name).is_some() => assert!(changes.remove_link(&name)),
            7 => {
                let kind = pick(&[LinkKind::Jump, LinkKind::Teleport], random);
                let [start, end] = [somewhere(random), somewhere(random)];
                let link =
                    Link { name: name.clone(), kind, start, end, two_way: random.unit() < 0.5, ..Link::default() };
                self.links.insert(name, link.clone());
                changes.set_link(link).unwrap();
            }
            _ => {
                if !self.level.remove(&name) {
                    let size = at(random.between(2.0, 5.0), random.between(0.2, 2.0), random.between(2.0, 4.0));
                    let turned = Transform { rotation: Vec3::Y * volume.yaw, ..Transform::at(volume.position * 1.1) };
                    self.level.add_box(&name, size, &turned);
                }
                let affected = [baker, self.baker()].map(|baker| baker.tiles_affected_by_piece(&name));
                self.bake_into(changes, affected.concat());
            }
        }
    }
}

/// Counts islands from the faces alone.
fn slow_island_count(mesh: &NavMesh) -> usize {
    let faces = mesh.surface().faces;
    let mut islands = Vec::from_iter(0..faces.len());
    let mut owners = BTreeMap::new();
    for (index, face) in faces.iter().enumerate() {
        for (&a, &b) in face.corners.iter().zip(face.corners.iter().cycle().skip(1)) {
            if let Some(other) = owners.insert([a.min(b), a.max(b)], index) {
                let [from, to] = [islands[index], islands[other]];
                islands.iter_mut().filter(|island| **island == from).for_each(|island| *island = to);
            }
        }
    }
    BTreeSet::from_iter(islands).len()
}

/// What a game can find out about a navmesh.
fn observe(mesh: &NavMesh, seed: u64) -> Vec<String> {
    let mut random = Random::new(seed, 1);
    let mut filter = Filter::default();
    filter.areas.insert("mud".to_owned(), AreaRule::Cost(3.0));
    filter.areas.insert("water".to_owned(), AreaRule::Forbidden);
    let links = Vec::from_iter(mesh.links());
    let mut seen = vec![format!("{:?}", mesh.surface()), format!("{links:?} {} {}", mesh.revision, mesh.area())];
    let mut found = Path::default();
    for _ in 0..12 {
        let [start, goal] = [somewhere(&mut random), somewhere(&mut random)];
        for query in [mesh.query(&Filter::default()), mesh.query(&filter)] {
            query.find_path(start, goal, &mut found).unwrap();
            let exists = [PathTest::Within(2), PathTest::Exact].map(|test| query.path_exists(start, goal, test));
            seen.push(format!("{found:?} {exists:?} {:?}", mesh.random_point(&mut random)));
        }
    }
    seen
}

#[test]
fn after_any_changes_in_any_order_a_navmesh_is_that_of_a_fresh_bake_and_its_copies_are_unchanged() {
    let seeds = std::env::var("PROWL_TILE_SEEDS").map_or(8, |count| count.parse().unwrap());
    let mut most_islands = 0;
    for seed in 0..seeds {
        let mut random = Random::new(seed, 0);
        let mut contents = Contents::new(&mut random);
        let mut mesh = NavMesh::bake(&contents.level, &contents.settings).unwrap();
        let mut expected = observe(&contents.fresh(), seed);
        for step in 0..25 {
            let copy = mesh.clone();
            let count = pick(&[1, 1, 2, 5], &mut random);
            mesh.change(|changes| (0..count).for_each(|_| contents.change_at_random(changes, &mut random)));
            assert!(observe(&copy, seed) == expected, "seed {seed}, step {step}: the copy has changed");
            expected = observe(&contents.fresh(), seed);
            for (index, (seen, expected)) in observe(&mesh, seed).iter().zip(&expected).enumerate() {
                assert!(seen == expected, "seed {seed}, step {step}, fact {index}:\n{seen:.900}\n{expected:.900}");
            }
            assert_eq!(mesh.island_count(), slow_island_count(&mesh), "seed {seed}, step {step}");
            most_islands = most_islands.max(mesh.island_count());
        }
    }
    assert!(most_islands > 5);
}

#[test]
fn a_link_stays_when_another_area_type_renumbers_the_one_under_it() {
    let mut mesh = bake(&floor(40.0), 16);
    let [start, end] = [at(-15.0, 0.0, -15.0), at(15.0, 0.0, -15.0)];
    mesh.change(|changes| {
        changes.set_area("pond", "water", volume(start, Vec3::ONE, 0.0)).unwrap();
        changes
            .set_link(Link { name: "gate".to_owned(), kind: LinkKind::Teleport, start, end, ..Link::default() })
            .unwrap();
    });
    mesh.change(|changes| changes.set_area("blaze", "fire", volume(-start, Vec3::ONE, 0.0))).unwrap();
    assert_eq!(path(&mesh, start, end).crossings().len(), 1);
}

#[test]
fn a_location_stays_valid_until_its_own_tile_changes() {
    for seed in 0..6 {
        let mut random = Random::new(seed, 0);
        let mut level = scattered(seed);
        level.add_area("mud", volume(Vec3::ZERO, at(9.0, 1.0, 9.0), 20.0));
        let before = bake(&level, 20);
        let center = before.random_point(&mut random).unwrap().position;
        let after = before.carve([volume(center, at(0.3, 2.0, 0.3), 0.0)]);
        let [mut kept, mut lost] = [0, 0];
        for _ in 0..300 {
            let location = before.random_point(&mut random).unwrap();
            let [own, carved] = [location.position, center].map(|point| before.tile_position(point));
            let tile_center = (at(own.x as f32, 0.0, own.z as f32) + 0.5) * before.tile_width();
            let is_far = (tile_center - center).with_y(0.0).abs().max_element() > before.tile_width() / 2.0 + 0.7;
            if is_far {
                let found_again = after.closest_point(location.position, 0.01).unwrap().unwrap();
                assert!(after.is_valid(&location) && after.are_connected(&location, &found_again), "seed {seed}");
                assert_eq!(after.area_at(&location), before.area_at(&location));
                kept += 1;
            } else if own == carved {
                assert!(!after.is_valid(&location) && after.area_at(&location).is_none(), "seed {seed}");
                lost += 1;
            }
        }
        assert!(kept > 200 && lost > 0, "seed {seed}: {kept} and {lost}");
    }
}

#[test]
fn a_change_allocates_the_same_in_a_level_of_a_hundred_times_the_area() {
    let bytes_for_a_door = |side: f32| {
        let mut mesh = NavMesh::bake(&floor(side), &BakeSettings { tile_size: 8, ..BakeSettings::default() }).unwrap();
        let door = volume(at(0.3, 0.0, 0.2), at(2.0, 2.0, 0.3), 10.0);
        let switch = allocation_counter::measure(|| mesh.change(|changes| changes.set_obstacle("door", door)).unwrap());
        assert!(path(&mesh, at(0.0, 0.0, -2.0), at(0.0, 0.0, 2.0)).length() > 4.5);
        switch.bytes_total
    };
    let [small, large] = [20.0, 200.0].map(bytes_for_a_door);
    assert!(large < small + small / 20, "{small} and {large}");
}

#[test]
fn one_tile_is_read_alone_and_a_damaged_one_is_reported_by_its_place() {
    let mesh = bake(&scattered(1), 32);
    let mut bytes = mesh.to_bytes().unwrap();
    let position = mesh.tile_position(at(8.0, 0.0, -3.0));
    let own = mesh.tile_at(position).unwrap().to_bytes();
    let mut file = NavMeshFile::open(Cursor::new(bytes.clone())).unwrap();
    assert_eq!(file.read_tile(position).unwrap().unwrap().to_bytes(), own);
    assert_eq!(NavTile::from_bytes(&own).unwrap().position(), position);
    assert!(file.read_tile(TilePosition { x: 90, z: 0 }).unwrap().is_none());

    let start = bytes.windows(own.len()).position(|window| window == own).unwrap();
    bytes[start + own.len() / 2] ^= 1;
    let error = NavMeshError::DamagedTile { position, x: 10, z: -3 };
    assert_eq!(NavMesh::from_bytes(&bytes).unwrap_err(), error);
    let (rest, errors) = NavMeshFile::open(Cursor::new(&bytes)).unwrap().read_all();
    assert_eq!((rest.tiles().count(), errors), (mesh.tiles().count() - 1, vec![error]));
    assert!(!rest.is_bake_of(&scattered(1), &BakeSettings { tile_size: 32, ..BakeSettings::default() }));

    let (_, errors) = NavMeshFile::open(Cursor::new(&bytes[..start])).unwrap().read_all();
    assert_eq!(errors.len(), mesh.tiles().filter(|tile| tile.position() >= position).count());
}

#[test]
fn a_change_past_a_limit_is_refused_and_does_nothing() {
    let mut mesh = bake(&floor(10.0), 8);
    let mut far = Geometry::default();
    add(&mut far, at(4.0, 1.0, 4.0), at(120_000.0, 0.0, 0.0), Vec3::ZERO);
    let [far, coarse] = [bake(&far, 8), bake(&floor(10.0), 16)].map(|other| other.tiles().next().unwrap().clone());
    let before = mesh.revision;
    mesh.change(|changes| {
        assert_eq!(changes.add_tile(far.clone()), Err(ChangeError::TooFar(far.position())));
        assert_eq!(changes.add_tile(coarse.clone()), Err(ChangeError::OtherSettings(coarse.position())));
        assert!(changes.set_obstacle("flat", volume(Vec3::ZERO, Vec3::X, 0.0)).is_err());
        assert!(changes.set_link(Link { name: "lost".to_owned(), end: Vec3::NAN, ..Link::default() }).is_err());
    });
    assert_eq!(mesh.revision, before);

    let added = mesh.change(|changes| {
        let names = (0..70).map(|index| index.to_string());
        names.filter(|name| changes.set_area(name, name, Volume::default()).is_ok()).count()
    });
    assert_eq!((added, mesh.area_names().len()), (63, 63));
}

#[test]
fn ready_polygons_have_areas_and_links_and_are_saved() {
    let square = |x: f32| [at(x, 0.0, 0.0), at(x + 4.0, 0.0, 0.0), at(x + 4.0, 0.0, 4.0), at(x, 0.0, 4.0)];
    let vertices = [0.0, 4.0, 12.0].map(square).concat();
    let faces = Vec::from_iter((0..3).map(|face| Vec::from_iter(4 * face..4 * face + 4)));
    let mut mesh =
        NavMesh::from_polygons_with_areas(&vertices, &faces, |face| [None, Some("mud"), None][face]).unwrap();
    mesh.change(|changes| {
        changes.set_area("puddle", "water", volume(at(14.0, 0.0, 2.0), at(1.0, 1.0, 1.0), 0.0)).unwrap();
        let [start, end] = [at(7.5, 0.0, 2.0), at(12.5, 0.0, 2.0)];
        changes.set_link(Link { name: "gap".to_owned(), start, end, ..Link::default() }).unwrap();
    });
    for mesh in [NavMesh::from_bytes(&mesh.to_bytes().unwrap()).unwrap(), mesh] {
        let area_at = |x: f32| mesh.area_at(&mesh.closest_point(at(x, 0.0, 2.0), 0.1).unwrap().unwrap());
        assert_eq!([2.0, 6.0, 13.0, 14.0].map(area_at), [None, Some("mud"), None, Some("water")]);
        let across = path(&mesh, at(1.0, 0.0, 2.0), at(15.0, 0.0, 2.0));
        assert_eq!(mesh.link(across.crossings()[0].1.link).unwrap().name, "gap");
    }
}
