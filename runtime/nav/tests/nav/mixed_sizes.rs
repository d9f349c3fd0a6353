//! Agents of different sizes, each on its own navmesh.

use prowl_nav::{BakeSettings, NavMesh, NavStatus, Random};

use crate::levels::at;
use crate::narrow_places::{block, halls};
use crate::posed::Posed;
use crate::throng::Throng;

/// A passage that the other agent and a default one both fit, but in which they can hardly pass, if at all.
struct Shared {
    posed: Posed,
    length: f32,
    mesh: NavMesh,
    other_mesh: NavMesh,
    other_radius: f32,
}

impl Shared {
    fn new(seed: u64) -> Self {
        let mut random = Random::new(seed, 9);
        let other_radius: f32 = [0.25, 0.9, 0.6, 0.15][seed as usize % 4];
        let width = random.between(2.0 * other_radius.max(0.4) + 0.15, 2.0 * (other_radius + 0.4) + 0.4);
        let length = if seed.is_multiple_of(5) { 0.3 } else { random.between(2.0, 8.0) };
        let posed = halls(seed, width, length);
        let settings = BakeSettings { agent_radius: other_radius, ..BakeSettings::default() };
        let other_mesh = NavMesh::bake(&posed.level, &settings).unwrap();
        Self { mesh: posed.bake(), posed, length, other_mesh, other_radius }
    }
}

#[test]
fn a_large_and_a_small_agent_get_past_each_other_in_a_passage() {
    for seed in 0..24 {
        let Shared { mut posed, length, mesh, other_mesh, other_radius } = Shared::new(seed);
        let trips = [1.0, -1.0].map(|side| {
            let start = if seed % 3 == 0 { length / 4.0 + 0.8 } else { length / 2.0 + posed.random.between(2.0, 4.0) };
            let x = posed.random.between(-3.0, 3.0);
            (posed.world(at(0.0, 0.0, side * start)), posed.world(at(x, 0.0, -side * 9.0)))
        });
        let mut throng = Throng::new(&mesh, trips);
        throng.resize(0, &other_mesh, other_radius);
        let seconds = throng.run(30.0);
        assert!(seconds < 10.0, "seed {seed}: {seconds} s");
    }
}

#[test]
fn groups_of_two_sizes_share_a_passage() {
    for seed in 0..16 {
        let Shared { posed, length, mesh, other_mesh, other_radius } = Shared::new(seed);
        let others = [1.0, -1.0].map(|side| {
            (posed.world(at(side * 5.0, 0.0, side * (length / 2.0 + 2.0))), posed.world(at(12.0, 0.0, -side * 14.0)))
        });
        let trips = [others.to_vec(), block(&posed, 4, 1.0, length), block(&posed, 4, -1.0, length)].concat();
        let mut throng = Throng::new(&mesh, trips);
        throng.resize(0, &other_mesh, other_radius);
        throng.resize(1, &other_mesh, other_radius);
        let seconds = throng.run(60.0);
        assert!(seconds < 28.0, "seed {seed}: {seconds} s");
    }
}

#[test]
fn an_idle_agent_makes_way_for_one_of_another_size() {
    for seed in 0..24 {
        let Shared { posed, mesh, other_mesh, other_radius, .. } = Shared::new(seed);
        let post = posed.world(at(0.0, 0.0, 0.0));
        let walker = (posed.world(at(5.0, 0.0, 9.0)), posed.world(at(5.0, 0.0, -12.0)));
        let mut throng = Throng::new(&mesh, [(post, post), walker]);
        throng.resize(seed as usize / 4 % 2, &other_mesh, other_radius);
        let seconds = throng.run(30.0);
        assert!(seconds < 12.0, "seed {seed}: {seconds} s");
        throng.run_for(10.0);
        assert_eq!(throng.count(NavStatus::Arrived), 2);
        assert!(throng.members[0].1.position.distance(post) < 0.15, "seed {seed}");
    }
}
