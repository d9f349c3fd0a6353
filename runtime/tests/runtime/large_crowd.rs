//! Worlds of many agents, where senses go through a grid.

use prowl_runtime::math::Random;
use prowl_runtime::nav::NavStatus;
use prowl_runtime::perception::Noise;
use prowl_runtime::{EventKind, Input, Vec3};
use prowl_samples::CROWD;

use crate::samples::{open, start};
use crate::sandbox::Sandbox;

#[test]
fn sight_and_hearing_among_hundreds_match_a_brute_force_search() {
    // The larger levels wrap around the spatial grid many times.
    for (seed, half) in [(0, 20.0), (1, 150.0), (2, 900.0)] {
        let mut random = Random::new(seed, 0);
        let mut place = || Vec3::new(random.between(-half, half), 0.0, random.between(-half, half)).round();
        let (places, range) = (Vec::from_iter((0..300).map(|_| place())), half / 4.0 + 0.5);
        let entities = places.iter().zip(0..).map(|(&Vec3 { x, z, .. }, number)| {
            format!(
                r#"(name: "{number}", position: ({x}, 0, {z}), tags: ["player"], hearing: (range: {range}),
                    sight: (range: {range}, angle: 360, interval: 0, blocked_by: [])),"#
            )
        });
        let mut world = Sandbox::new(&format!("entities: [{}]", String::from_iter(entities)), &[]).0;
        let noises = Vec::from_iter((0..60).map(|number| (place(), range * number as f32 / 40.0)));
        for &(position, reach) in &noises {
            world.send(Input::MakeNoise(Noise { position, reach, instigator: None, kind: None })).unwrap();
        }
        world.step();

        let mut pairs = 0;
        for (entity, at) in world.entities().zip(&places) {
            let others = world.entities().zip(&places).filter(|(other, _)| other.id() != entity.id());
            let near = Vec::from_iter(others.filter(|(_, there)| at.distance(**there) <= range).map(|(it, _)| it.id()));
            assert_eq!(Vec::from_iter(entity.awareness().unwrap().targets().iter().map(|target| target.entity)), near);

            let audible = noises.iter().filter(|(position, reach)| position.distance(*at) <= reach.min(range));
            let heard = world.events().iter().filter_map(|event| match &event.kind {
                EventKind::NoiseHeard(noise) if event.agent == entity.id() => Some((noise.position, noise.reach)),
                _ => None,
            });
            assert_eq!(Vec::from_iter(heard), Vec::from_iter(audible.copied()));
            pairs += near.len();
        }
        assert!(pairs > 1000);
    }
}

#[test]
fn in_the_crowd_sample_all_have_distant_goals_and_nine_in_ten_make_progress() {
    let mut world = start(&open(&CROWD), 0);
    (0..2).for_each(|_| world.step());
    let goals = Vec::from_iter(world.agents().map(|agent| agent.nav().unwrap().destination().unwrap()));
    assert_eq!(goals.len(), 10_000);
    assert!(world.agents().zip(&goals).all(|(agent, goal)| agent.feet().position.distance(*goal) > 29.9));

    (0..130).for_each(|_| world.step());
    let to_go = |world: &prowl_runtime::World| {
        Vec::from_iter(world.agents().map(|it| it.nav().unwrap().remaining_distance(it.feet().position)))
    };
    let before = to_go(&world);
    (0..30).for_each(|_| world.step());
    let walking = world.agents().map(|agent| agent.nav().unwrap().status() == NavStatus::Moving);
    let gains = before.iter().zip(to_go(&world)).map(|(before, after)| before - after);
    assert!(walking.zip(gains).filter(|&(is_walking, gain)| is_walking && gain > 0.6).count() >= 9000);
    assert!(world.agents().filter(|agent| !agent.awareness().unwrap().targets().is_empty()).count() > 500);
}
