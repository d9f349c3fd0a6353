//! Off-mesh links that several agents use.

use prowl_nav::{Link, LinkKind, NavEvent, NavMesh, NavStatus, Vec3, WaitReason};

use crate::levels::at;
use crate::posed::Posed;
use crate::throng::Throng;

/// A floor and a deck, joined only by a link along z.
struct Linked {
    posed: Posed,
    mesh: NavMesh,
    height: f32,
}

impl Linked {
    fn new(seed: u64, kind: LinkKind, capacity: Option<u32>) -> Self {
        let mut posed = Posed::floor(24.0, seed);
        let height = if capacity.is_some() { 9.0 } else { posed.random.between(2.0, 5.0) };
        posed.slab(at(-12.0, 0.0, -12.0), at(12.0, height, 0.0));
        let start = posed.world(at(0.0, 0.0, posed.random.clone().between(0.5, 1.5)));
        let end = posed.world(at(0.0, height, -0.7));
        posed.level.add_link(Link { name: "link".to_owned(), kind, start, end, capacity, ..Link::default() });
        Self { mesh: posed.bake(), posed, height }
    }

    fn trips(&self, up: usize, down: usize) -> Vec<(Vec3, Vec3)> {
        let place = |index: usize, height: f32, z: f32| self.posed.world(at(1.3 * index as f32 - 3.0, height, z));
        let ups = (0..up).map(|index| (place(index, 0.0, 5.0), place(index, self.height, -9.0)));
        ups.chain((0..down).map(|index| (place(index, self.height, -5.0), place(index, 0.0, 9.0)))).collect()
    }
}

fn nearest_two(throng: &Throng) -> f32 {
    let places: Vec<Vec3> = throng.positions().collect();
    let pairs = places.iter().enumerate().flat_map(|(index, a)| places[..index].iter().map(|b| a.distance(*b)));
    pairs.fold(f32::MAX, f32::min)
}

fn riders(throng: &Throng) -> usize {
    throng.members.iter().filter(|(agent, _)| agent.crossing().is_some()).count()
}

#[test]
fn bodies_do_not_pass_through_each_other_on_a_link_or_at_its_ends() {
    for seed in 0..16 {
        let kind = LinkKind::ALL[seed as usize % 4];
        let linked = Linked::new(seed, kind, None);
        let mut throng = Throng::new(&linked.mesh, linked.trips(5, if seed < 4 { 0 } else { 4 }));
        throng.run_watching(45.0, |throng| {
            assert!(
                nearest_two(throng) > 0.6,
                "{kind}, seed {seed}: {} m apart at {} s",
                nearest_two(throng),
                throng.seconds
            );
        });
    }
}

#[test]
fn no_more_are_on_a_link_than_its_capacity() {
    for (capacity, most) in [(1, 1..=1), (2, 2..=2), (9, 4..=6)] {
        let linked = Linked::new(2, LinkKind::Ladder, Some(capacity));
        let mut throng = Throng::new(&linked.mesh, linked.trips(6, 0));
        let mut most_at_once = 0;
        throng.run_watching(60.0, |throng| most_at_once = most_at_once.max(riders(throng)));
        assert!(most.contains(&most_at_once), "{most_at_once} on a link for {capacity:?}");
    }
}

#[test]
fn an_agent_that_is_held_stays_on_its_link_and_the_others_wait() {
    let linked = Linked::new(1, LinkKind::Ladder, Some(1));
    let mut throng = Throng::new(&linked.mesh, linked.trips(3, 1));
    while riders(&throng) == 0 {
        throng.step();
    }
    let held = throng.members.iter().position(|(agent, _)| agent.crossing().is_some()).unwrap();
    throng.members[held].0.hold_on_link(true);
    while throng.seconds < 120.0 {
        throng.step();
        assert!(throng.events.iter().all(Option::is_none), "{:?} at {} s", throng.events, throng.seconds);
    }
    let reasons: Vec<_> = throng.members.iter().filter_map(|(agent, _)| Some(agent.waiting_for()?.reason)).collect();
    assert!(reasons.len() == 3 && !reasons.contains(&WaitReason::Blocked), "{reasons:?}");
    throng.members[held].0.hold_on_link(false);
    throng.run(40.0);
}

#[test]
fn an_agent_that_the_game_does_not_move_stays_on_its_link() {
    let linked = Linked::new(3, LinkKind::Ladder, None);
    let mut throng = Throng::new(&linked.mesh, linked.trips(1, 0));
    throng.let_the_game_move();
    while riders(&throng) == 0 {
        throng.step();
    }
    let (agent, pose) = &mut throng.members[0];
    for _ in 0..600 {
        assert_eq!(agent.update(Some(&linked.mesh), pose, 0.1), None);
    }
    pose.position = agent.crossing().unwrap().to;
    assert!(matches!(agent.update(Some(&linked.mesh), pose, 0.1), Some(NavEvent::LinkLeft(_))));
}

#[test]
fn one_that_stands_at_the_far_end_steps_aside_or_is_landed_beside() {
    for seed in 0..8 {
        let linked = Linked::new(seed, LinkKind::ALL[seed as usize % 4], None);
        let end = linked.posed.level.links()[0].end;
        let mut throng = Throng::new(&linked.mesh, [&[(end, end)], &linked.trips(2, 0)[..]].concat());
        throng.members[0].0.settings.avoidance = seed < 4;
        throng.run_watching(25.0, |throng| assert!(nearest_two(throng) > 0.6, "seed {seed}"));
        throng.run_for(5.0);
        assert_eq!(throng.count(NavStatus::Arrived), 3);
        assert!(throng.members[0].1.position.distance(end) < 0.15, "seed {seed}");
    }
}

#[test]
fn a_lift_fills_up_while_its_riders_are_held_at_the_start() {
    for (seed, kind) in [(0, LinkKind::Ladder), (1, LinkKind::Teleport)] {
        let linked = Linked::new(seed, kind, Some(2));
        let mut throng = Throng::new(&linked.mesh, linked.trips(3, 0));
        for (agent, _) in &mut throng.members {
            agent.hold_on_link(true);
        }
        throng.run_for(10.0);
        assert!(riders(&throng) == 2 && nearest_two(&throng) > 0.7, "{kind}: {} riders", riders(&throng));
        for (agent, _) in &mut throng.members {
            agent.hold_on_link(false);
        }
        throng.run_watching(30.0, |throng| assert!(nearest_two(throng) > 0.6, "{kind}"));
    }
}

#[test]
fn all_get_their_turn_at_a_busy_ladder() {
    for seed in 0..3 {
        let linked = Linked::new(seed, LinkKind::Ladder, Some(1));
        let trips = linked.trips(4, 4);
        let mut throng = Throng::new(&linked.mesh, trips.clone());
        let legs =
            throng.run_legs(240.0, |index, legs| if legs.is_multiple_of(2) { trips[index].1 } else { trips[index].0 });
        assert!(legs.iter().all(|legs| (3..=6).contains(legs)), "seed {seed}: {legs:?}");
    }
}

/// A yard, and a ladder for one to a walk on top of a wall. The walk has one lane, and ends blind at both ends.
fn wall_walk(seed: u64) -> (Posed, NavMesh) {
    let mut posed = Posed::floor(16.0, seed);
    posed.slab(at(-8.0, 0.0, -1.3), at(8.0, 3.0, 0.0));
    let [start, end] = [at(0.0, 0.0, 0.6), at(0.0, 3.0, -0.65)].map(|end| posed.world(end));
    let ladder = Link { kind: LinkKind::Ladder, start, end, capacity: Some(1), ..Link::default() };
    posed.level.add_link(Link { name: "ladder".to_owned(), ..ladder });
    let mesh = posed.bake();
    (posed, mesh)
}

#[test]
fn idle_agents_clear_the_head_of_a_ladder() {
    for seed in 0..12 {
        let (posed, mesh) = wall_walk(seed);
        let on_wall = |x: f32| posed.world(at(x, 3.0, -0.65));
        let in_yard = posed.world(at(2.0, 0.0, 5.0));
        let posts = (0..1 + seed % 3).map(|index| on_wall(1.2 * index as f32)).map(|post| (post, post));
        let trip = if seed % 2 == 0 { (on_wall(6.0), in_yard) } else { (in_yard, on_wall(6.0)) };
        let mut throng = Throng::new(&mesh, posts.chain([trip]));
        let seconds = throng.run_watching(40.0, |throng| assert!(nearest_two(throng) > 0.6, "seed {seed}"));
        assert!(seconds < 15.0, "seed {seed}: {seconds} s");
    }
}

#[test]
fn two_that_are_sent_to_the_head_of_a_ladder_do_not_stay_merged() {
    for seed in 0..6 {
        let (posed, mesh) = wall_walk(seed);
        let head = posed.world(at(0.0, 3.0, -0.65));
        let mut throng = Throng::new(&mesh, (0..3).map(|index| (posed.world(at(index as f32, 0.0, 3.0)), head)));
        throng.may_fail = true;
        throng.run_for(30.0);
        assert!(nearest_two(&throng) > 0.7 && riders(&throng) == 0, "seed {seed}");
    }
}

#[test]
fn all_in_a_queue_for_a_ladder_get_about_as_many_turns() {
    for seed in 0..4 {
        let (posed, mesh) = wall_walk(seed);
        let ends = |index: usize| {
            let side = if (index / 2).is_multiple_of(2) { 1.0 } else { -1.0 };
            [at(index as f32 * 1.6 - 6.0, 0.0, 5.0), at(side * (3.0 + index as f32 * 0.5), 3.0, -0.65)]
                .map(|end| posed.world(end))
        };
        let mut throng = Throng::new(&mesh, (0..8).map(|index| (ends(index)[index % 2], ends(index)[1 - index % 2])));
        let legs = throng.run_legs(240.0, |index, legs| ends(index)[(index + legs + 1) % 2]);
        let spread = legs.iter().max().unwrap() - legs.iter().min().unwrap();
        assert!(spread <= 4 && legs.iter().all(|&legs| legs >= 6), "seed {seed}: {legs:?}");
    }
}

#[test]
fn sentries_that_cannot_both_reach_their_posts_stop_pushing_each_other() {
    for seed in 0..4 {
        let (posed, mesh) = wall_walk(seed);
        let trips =
            [(1.5, 6.5), (4.0, 2.0)].map(|(from, to)| [from, to].map(|x| posed.world(at(x, 3.0, -0.65))).into());
        let mut throng = Throng::new(&mesh, trips);
        throng.may_fail = true;
        let mut walked = 0.0;
        while throng.seconds < 60.0 {
            for ((agent, _), (_, post)) in throng.members.iter_mut().zip(trips) {
                if agent.destination().is_none() {
                    agent.go_to(post, 0.0);
                }
                if throng.seconds > 30.0 {
                    walked += agent.velocity().length() * 0.1;
                }
            }
            throng.run_for(0.1);
        }
        assert!(walked < 4.0, "seed {seed}: they walk {walked} m");
    }
}
