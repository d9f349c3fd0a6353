use std::f32::consts::PI;

use prowl_runtime::Vec3;
use prowl_runtime::math::{Random, turn_toward, yaw_of};
use prowl_runtime::nav::RayCaster;
use prowl_runtime::steering::{arrive, avoid, evade, flee, pursue, seek, separation, wander};

use crate::levels::{add, at, floor};

const HERE: Vec3 = Vec3::ZERO;

#[test]
fn seek_flee_and_arrive_keep_to_the_ground_plane() {
    let target = at(4.0, 9.0, 0.0);
    assert_eq!([seek(HERE, target, 2.0), flee(HERE, target, 2.0)], [Vec3::X * 2.0, Vec3::X * -2.0]);
    assert_eq!([arrive(HERE, target, 2.0, 8.0), arrive(HERE, target, 2.0, 0.0)], [Vec3::X, Vec3::X * 2.0]);
    assert_eq!([seek(HERE, HERE, 2.0), arrive(HERE, HERE, 2.0, 0.0), flee(HERE, HERE, 1.0)], [HERE, HERE, Vec3::NEG_Z]);
}

#[test]
fn pursuit_leads_its_target_and_evasion_never_runs_at_a_threat() {
    assert!(pursue(HERE, at(4.0, 0.0, 0.0), Vec3::Z * 4.0, 4.0).abs_diff_eq(at(1.0, 0.0, 1.0).normalize() * 4.0, 1e-5));
    assert!(evade(HERE, at(4.0, 0.0, 0.0), Vec3::Z * 4.0, 4.0).z < -2.0);
    assert!(evade(HERE, at(4.0, 0.0, 0.0), Vec3::X * -30.0, 1.0).x < -0.99);
}

#[test]
fn a_wanderers_heading_drifts_and_does_not_jump() {
    let (mut yaw, mut random) = (0.0, Random::new(1, 0));
    let trail: Vec<Vec3> = (0..3000).map(|_| wander(&mut yaw, 2.0, 2.0, 0.02, &mut random)).collect();
    assert!(trail.windows(2).all(|pair| pair[0].dot(pair[1]) > 3.8) && trail.iter().any(|velocity| velocity.z > 1.0));
}

#[test]
fn separation_heeds_the_nearer_more_and_the_far_not_at_all() {
    let others = [HERE, at(1.0, 0.0, 0.0), at(-3.0, 0.0, 0.0), at(0.0, 0.0, 5.0)];
    assert_eq!(separation(HERE, others, 4.0, 2.0), Vec3::NEG_X);
}

#[test]
fn avoid_keeps_a_mover_off_a_wall() {
    let mut level = floor(40.0);
    add(&mut level, at(1.0, 4.0, 40.0), at(5.5, 0.0, 0.0), Vec3::ZERO);
    let rays = RayCaster::new(level.into());
    for mut velocity in [at(3.0, 0.0, 0.0), at(3.0, 0.0, 1.0)] {
        let mut position = Vec3::Y;
        for _ in 0..200 {
            velocity = avoid(position, velocity, 2.0, |from, to| {
                rays.first_hit(from, to, |_| true).map(|hit| (hit.position, hit.normal))
            });
            position += velocity / 60.0;
            assert!(position.x < 5.0 && velocity.length() > 2.99);
        }
        assert!(position.z.abs() > 3.0);
    }
}

#[test]
fn turning_goes_the_short_way_round() {
    assert_eq!([yaw_of(Vec3::NEG_X, 0.0), yaw_of(Vec3::Y, 1.5)], [PI / 2.0, 1.5]);
    assert!((turn_toward(3.0, -3.0, 0.1) - 3.1).abs() < 1e-5 && (turn_toward(3.0, -3.0, 1.0) + 3.0).abs() < 1e-5);
}
