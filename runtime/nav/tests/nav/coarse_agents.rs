use prowl_nav::{
    Crowd, Link, LinkKind, Mover, NavAgent, NavEvent, NavMesh, NavSettings, NavStatus, Pose, Random, Vec3,
};

use crate::country::{
    FAR_BRIDGE, NEAR_BRIDGE, bake_whole, banks, barricade, country, load, on_a_bank, settings, window,
};
use crate::heightmaps::{hills, level_of};
use crate::levels::{add, at, path};

pub const DT: f32 = 1.0 / 20.0;
const WEST: Vec3 = Vec3::new(-60.0, 0.0, -40.0);
const EAST: Vec3 = Vec3::new(60.0, 0.0, -10.0);

#[derive(Clone)]
pub struct Walker {
    pub agent: NavAgent,
    pub pose: Pose,
    crowd: Crowd,
    pub events: Vec<NavEvent>,
    walked: f32,
    pub ticks: u32,
    /// The z of each crossing of the river.
    pub crossings: Vec<f32>,
}

impl Walker {
    pub fn at(position: Vec3) -> Self {
        Self {
            agent: NavAgent::new(NavSettings::default()),
            pose: Pose { position, yaw: 0.0 },
            crowd: Crowd::default(),
            events: Vec::new(),
            walked: 0.0,
            ticks: 0,
            crossings: Vec::new(),
        }
    }

    pub fn going(start: Vec3, goal: Vec3) -> Self {
        let mut walker = Self::at(start);
        walker.agent.go_to(goal, 0.0);
        walker
    }

    fn step(&mut self, mesh: &NavMesh) {
        let before = self.pose.position;
        self.crowd.gather([(&mut self.agent, &self.pose)]);
        self.events.extend(self.crowd.advance(&mut self.agent, Some(mesh), &mut self.pose, DT));
        if self.agent.mover == Mover::Game {
            self.pose.position += self.agent.desired_velocity() * DT;
        }
        let after = self.pose.position;
        self.walked += after.distance(before);
        self.ticks += 1;
        if (before.x < 0.0) != (after.x < 0.0) {
            self.crossings.push(after.z);
        }
    }

    /// Walks until the order ends. Before each step, `change` may change the navmesh.
    pub fn finish(&mut self, mesh: &mut NavMesh, mut change: impl FnMut(&mut NavMesh, &Self)) {
        while self.agent.destination().is_some() {
            change(mesh, self);
            self.step(mesh);
            assert!(self.ticks < 5000, "it is still at {}", self.pose.position);
        }
    }
}

#[test]
fn an_agent_arrives_by_a_short_way_at_its_speed_however_tiles_come_and_go() {
    for seed in 0..2 {
        let whole = bake_whole(&country(seed));
        let mut random = Random::new(seed, 2);
        for round in 0..15 {
            let [start, goal] = [(); 2].map(|()| whole.random_point(&mut random).unwrap().position);
            let shortest = path(&whole, start, goal);
            if shortest.status() != prowl_nav::PathStatus::Complete {
                continue;
            }
            let mut mesh = window(&whole, |_| false);
            let mut walker = Walker::going(start, goal);
            walker.finish(&mut mesh, |mesh, walker| match round % 5 {
                1 if walker.ticks % 20 == 0 => load(mesh, &whole, |tile| tile.distance(walker.pose.position) < 25.0),
                2 if walker.ticks == 0 => load(mesh, &whole, |tile| tile.x.abs() > 35.0),
                3 if walker.ticks == 0 => load(mesh, &whole, |_| random.unit() < 0.5),
                4 if walker.ticks % 50 == 0 => load(mesh, &whole, |_| random.unit() < 0.5),
                _ => {}
            });
            let case = format!("seed {seed}, round {round}: {start} to {goal}");
            assert_eq!(walker.events, [NavEvent::DestinationReached], "{case}");
            assert!(walker.pose.position.distance(goal) < 0.7, "{case}: {}", walker.pose.position);
            let ratio = walker.walked / shortest.length();
            let seconds = walker.ticks as f32 * DT;
            assert!(walker.walked < 1.05 * shortest.length() + 1.0, "{case}: {ratio}");
            assert!((walker.walked / 3.5 - seconds).abs() < 1.0 + 0.04 * seconds, "{case}: {seconds} s");
        }
    }
}

#[test]
fn a_barricade_sends_an_agent_over_the_far_bridge_once_however_tiles_come_and_go() {
    let whole = bake_whole(&banks());
    let mut random = Random::new(0, 0);
    for share in [0.0, 0.5] {
        let mut walker = Walker::going(WEST, EAST);
        walker.finish(&mut window(&whole, |_| false), |mesh, walker| {
            if walker.ticks % 30 == 0 {
                load(mesh, &whole, |_| random.unit() < share);
            }
            if walker.ticks == 60 {
                mesh.change(|changes| changes.set_obstacle("barricade", barricade(NEAR_BRIDGE))).unwrap();
            }
        });
        assert_eq!(walker.events, [NavEvent::DestinationReached]);
        assert!(walker.crossings.len() == 1 && (walker.crossings[0] - FAR_BRIDGE).abs() < 1.0);
        assert!(walker.walked < 1.08 * path(&whole.carve([barricade(NEAR_BRIDGE)]), WEST, EAST).length());
    }
}

#[test]
fn an_agent_turns_away_early_from_a_bridge_that_new_geometry_in_a_loaded_tile_blocks() {
    let mut mesh = window(&bake_whole(&banks()), |_| false);
    let mut level = banks();
    add(&mut level, at(1.0, 6.0, 3.0), at(2.0, 0.0, NEAR_BRIDGE), Vec3::ZERO);
    let blocked = NavMesh::bake(&level, &settings()).unwrap();
    let mut walker = Walker::going(WEST, EAST);
    walker.finish(&mut mesh, |mesh, walker| {
        if walker.ticks == 20 {
            load(mesh, &blocked, |tile| tile.distance(at(2.0, 0.0, NEAR_BRIDGE)) < 12.0);
        }
    });
    assert!(walker.crossings.len() == 1 && (walker.crossings[0] - FAR_BRIDGE).abs() < 1.0);
    assert!(walker.walked < 1.05 * path(&blocked, WEST, EAST).length());
}

#[test]
fn a_dormant_agent_raises_nothing_and_wakes_on_its_own_side_of_a_thin_wall() {
    let mut level = banks();
    add(&mut level, at(0.05, 6.0, 160.0), at(-30.0, 0.0, 0.0), at(0.0, 3.0, 0.0));
    let whole = bake_whole(&level);
    let mut random = Random::new(0, 0);
    for _ in 0..30 {
        let z = random.between(-60.0, 60.0);
        let side = if random.unit() < 0.5 { -1.0 } else { 1.0 };
        let wall = at(-30.0 + z * 3f32.to_radians(), 0.0, z);
        let start = wall + at(side * 9.0, 0.0, 5.0);
        let mut walker = Walker::going(start, wall + Vec3::X * side * 0.3);
        let mut mesh = window(&whole, |_| false);
        walker.finish(&mut mesh, |_, walker| assert!(walker.ticks == 0 || walker.agent.is_on_coarse_graph()));
        let asleep_at = walker.pose.position;
        for _ in 0..20 {
            walker.step(&mesh);
        }
        assert!(walker.agent.is_dormant() && walker.pose.position == asleep_at);
        walker.step(&whole);
        assert!(!walker.agent.is_dormant() && walker.events == [NavEvent::DestinationReached]);
        assert!(
            whole.is_on_mesh(walker.pose.position, 0.01).unwrap()
                && path(&whole, start, walker.pose.position).length() < 12.0
        );
    }
}

#[test]
fn wandering_following_and_fleeing_do_not_fail_where_no_tile_is_loaded() {
    let whole = bake_whole(&country(0));
    let mut random = Random::new(0, 3);
    for round in 0..8 {
        let mesh = window(&whole, |_| round % 2 == 1 && random.unit() < 0.5);
        let start = whole.closest_point(on_a_bank(&mut random), 3.0).unwrap().unwrap().position;
        let [mut wanderer, mut follower, mut coward] = [(); 3].map(|()| Walker::at(start));
        wanderer.agent.wander(start, 20.0, 0.5, round);
        follower.agent.follow(start, 2.0);
        coward.agent.flee(start + Vec3::X, 15.0);
        for _ in 0..600 {
            follower.agent.move_goal(wanderer.pose.position);
            for walker in [&mut wanderer, &mut follower, &mut coward] {
                walker.step(&mesh);
                assert!(!walker.events.contains(&NavEvent::PathFailed), "round {round} at {}", walker.pose.position);
            }
            assert!(follower.pose.position.distance(wanderer.pose.position) < 8.0, "round {round}");
        }
        assert!(wanderer.walked > 50.0 && follower.events.len() < 30, "round {round}: {}", follower.events.len());
        assert!(coward.agent.status() == NavStatus::Arrived && coward.walked > 13.0, "round {round}");
    }
}

#[test]
fn an_agent_crosses_links_on_the_coarse_graph_and_drops_one_that_is_disabled() {
    let whole = bake_whole(&banks());
    let rope = Link { name: "rope".into(), start: at(-5.0, 0.0, 10.0), end: at(5.0, 0.0, 10.0), ..Link::default() };
    for loaded_from in [-100.0, -20.0, 0.0, 100.0] {
        for is_cut in [false, true] {
            let mut mesh = window(&whole, |tile| tile.x > loaded_from);
            mesh.change(|changes| changes.set_link(rope.clone())).unwrap();
            let mut walker = Walker::going(at(-50.0, 0.0, 10.0), at(50.0, 0.0, 10.0));
            walker.finish(&mut mesh, |mesh, walker| {
                if is_cut && walker.ticks == 40 {
                    mesh.set_link_enabled("rope", false);
                }
            });
            match walker.events[..] {
                [NavEvent::LinkEntered(link), NavEvent::LinkLeft(_), NavEvent::DestinationReached] => {
                    assert!(link.kind == LinkKind::Jump && !is_cut);
                }
                [NavEvent::DestinationReached] => assert!(is_cut),
                _ => panic!("{:?}", walker.events),
            }
        }
    }
}

#[test]
fn an_agent_that_the_game_moves_is_steered_across_unloaded_tiles() {
    let whole = bake_whole(&banks());
    let mut walker = Walker::going(WEST, EAST);
    walker.agent.mover = Mover::Game;
    walker.finish(&mut window(&whole, |tile| tile.x < -30.0), |_, _| {});
    assert!(walker.events == [NavEvent::DestinationReached] && walker.pose.position.distance(EAST) < 0.5);
    assert!((walker.crossings[0] - NEAR_BRIDGE).abs() < 1.0);
}

#[test]
fn an_agent_on_the_coarse_graph_stays_near_the_ground_of_hills() {
    let land = hills(33, 33, &mut Random::new(0, 0));
    let whole = bake_whole(&level_of(&land, at(150.0, 12.0, 150.0), &Default::default()));
    let mut random = Random::new(0, 0);
    for _ in 0..5 {
        let [start, goal] = [(); 2].map(|()| whole.random_point(&mut random).unwrap().position);
        let mut walker = Walker::going(start, goal);
        walker.finish(&mut window(&whole, |_| false), |_, walker| {
            assert!(whole.is_on_mesh(walker.pose.position, 1.5).unwrap(), "{}", walker.pose.position);
        });
        assert_eq!(walker.events, [NavEvent::DestinationReached]);
    }
}

#[test]
fn a_restored_agent_goes_on_bit_for_bit() {
    let whole = bake_whole(&country(1));
    let mut mesh = window(&whole, |_| false);
    let mut restored = Walker::going(WEST, EAST);
    Walker::going(WEST, EAST).finish(&mut mesh, |mesh, walker| {
        assert_eq!(restored.pose, walker.pose);
        if walker.ticks % 100 == 0 {
            load(mesh, &whole, |tile| walker.ticks % 200 == 0 && tile.distance(walker.pose.position) < 20.0);
        }
        let (agent, path) = postcard::from_bytes(&prowl_base::hash::bytes_of(&restored.agent.save())).unwrap();
        restored.agent = NavAgent::restore(agent, Some(path));
        restored.step(mesh);
    });
}

#[test]
fn agents_that_have_stopped_at_one_point_step_apart_when_their_tile_arrives() {
    let whole = bake_whole(&banks());
    let unloaded = window(&whole, |_| false);
    let mut walkers = [0.0, 3.0, 6.0].map(|z| Walker::going(WEST + at(9.0, 0.0, z), WEST));
    let mut crowd = Crowd::default();
    for tick in 0..200 {
        let mesh = if tick < 100 { &unloaded } else { &whole };
        crowd.gather(walkers.iter_mut().map(|walker| (&mut walker.agent, &walker.pose)));
        for walker in &mut walkers {
            walker.events.extend(crowd.advance(&mut walker.agent, Some(mesh), &mut walker.pose, DT));
        }
    }
    for (index, walker) in walkers.iter().enumerate() {
        assert!(walker.events == [NavEvent::DestinationReached] && walker.pose.position.distance(WEST) < 2.0);
        assert!(walkers[..index].iter().all(|other| other.pose.position.distance(walker.pose.position) > 0.7));
    }
}

#[test]
fn an_order_that_is_repeated_on_each_failure_fails_seldom_and_succeeds_once_a_bridge_opens() {
    let whole = bake_whole(&banks());
    for loaded_up_to in [-100.0, 10.0] {
        let mut mesh = window(&whole, |tile| tile.x < loaded_up_to).carve([barricade(FAR_BRIDGE)]);
        mesh.change(|changes| changes.set_obstacle("near", barricade(NEAR_BRIDGE))).unwrap();
        let mut walker = Walker::at(WEST);
        while !walker.events.contains(&NavEvent::DestinationReached) {
            if walker.agent.destination().is_none() {
                walker.agent.go_to(EAST, 0.0);
            }
            if walker.ticks == 600 {
                mesh.change(|changes| changes.remove_obstacle("near"));
            }
            walker.step(&mesh);
            assert!(walker.ticks < 1500);
        }
        assert!((3..12).contains(&walker.events.len()), "{:?}", walker.events);
    }
}
