//! The `heist` sample, left alone and disturbed.

use std::collections::BTreeSet;

use prowl_debug::Debugger;
use prowl_runtime::math::Random;
use prowl_runtime::perception::Noise;
use prowl_runtime::{EventKind, Input, Vec3};
use prowl_samples::HEIST;

use crate::samples::{open, start};

#[test]
fn it_has_no_script_and_left_alone_its_agents_open_doors() {
    assert!(HEIST.files().iter().all(|(path, _)| !path.ends_with(".rhai")));
    let project = open(&HEIST);
    assert_eq!(project.check_stages(), []);
    let mut world = start(&project, 0);
    let mut openers = BTreeSet::new();
    for _ in 0..3 * 3600 {
        world.step();
        let opened = world.events().iter().filter(|event| matches!(event.kind, EventKind::DoorOpened(_)));
        openers.extend(opened.map(|event| event.agent));
    }
    assert!(openers.len() >= 3, "{openers:?}");
}

/// `PROWL_HEIST_SEEDS` sets the number of seeds. With an odd seed, stones are thrown and the player shows up at random.
#[test]
fn for_ten_minutes_nobody_is_stuck_or_flapping() {
    let seeds = std::env::var("PROWL_HEIST_SEEDS").map_or(2, |count| count.parse().unwrap());
    let project = open(&HEIST);
    for seed in 0..seeds {
        let mut debugger = Debugger::new(start(&project, seed));
        let mut random = Random::new(seed, 0);
        let player = debugger.world().find("Player").unwrap();
        let (player, hideout) = (player.id(), player.pose());
        debugger.send(Input::EnableBrain(player, false)).unwrap();
        for tick in 0..10 * 3600 {
            let storey = 3.0 * random.below(2) as f32;
            let position = Vec3::new(
                random.between(-10.0, 10.0),
                storey,
                random.between(-7.0, if storey > 0.0 { -2.0 } else { 9.0 }),
            );
            let input = match tick % 3600 {
                _ if seed % 2 == 0 => None,
                100 => Some(Input::Order(player, prowl_runtime::NavOrder::Warp(position))),
                400 => Some(Input::Place(player, hideout)),
                2700 => Some(Input::MakeNoise(Noise { position, reach: 14.0, instigator: None, kind: None })),
                _ => None,
            };
            if let Some(input) = input {
                debugger.send(input).unwrap();
            }
            debugger.step();
        }
        assert_eq!(*debugger.frame().timeline.symptoms, [], "seed {seed}");
    }
}
