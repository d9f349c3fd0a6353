//! Searches in slices, the work budget of a crowd, landmarks, and paths on a navmesh that changes.

use prowl_nav::{
    Crowd, Filter, Link, LinkKind, NavAgent, NavMesh, NavSettings, NavStatus, Path, PathStatus, Pose, Random, Vec3,
    Volume,
};

use crate::cheapest::random_level;
use crate::levels::{at, bake, floor, path, volume};
use crate::throng::Throng;

const HALF: f32 = 60.0;
const WEST: Vec3 = Vec3::new(-58.0, 0.0, 1.0);
const EAST: Vec3 = Vec3::new(58.0, 0.0, 1.0);

fn block(x: f32, z: f32, width: f32, depth: f32) -> Volume {
    volume(at(x, 0.0, z), at(width, 2.0, depth), 0.0)
}

/// Pillars in rows, so that many ways are equally long, and long walls that make paths wind. There is empty floor to
/// the south of it.
fn maze() -> NavMesh {
    let rows = || (-14..=14).map(|row| 4.0 * row as f32);
    let pillars = rows().flat_map(|x| rows().map(move |z| block(x, z, 1.0, 1.0)));
    let walls = [(-30.0, 7.0), (-10.0, -7.0), (10.0, 7.0), (30.0, -7.0)].map(|(x, z)| block(x, z, 0.4, 108.0));
    let mut level = floor(2.0 * HALF);
    crate::levels::add(&mut level, at(20.0, 1.0, 20.0), at(0.0, -0.5, 200.0), Vec3::ZERO);
    bake(&level, 48).carve(pillars.chain(walls))
}

fn work_of(mesh: &NavMesh, start: Vec3, goal: Vec3) -> u64 {
    let mut search = mesh.query(&Filter::default()).begin_search(start, goal).unwrap();
    assert!(search.advance(u64::MAX));
    search.work_done()
}

fn switch_door(mesh: &mut NavMesh, door: Volume, is_shut: bool) {
    mesh.change(|changes| {
        changes.remove_obstacle("door");
        if is_shut {
            changes.set_obstacle("door", door).unwrap();
        }
    });
}

#[test]
fn a_search_in_slices_gives_the_same_path_for_the_same_work_however_it_is_cut() {
    let mut partial_paths = 0;
    for seed in 0..12 {
        let (mesh, filter) = random_level(seed);
        let (query, mut random) = (mesh.query(&filter), Random::new(seed, 9));
        let [mut whole, mut sliced] = [(); 2].map(|()| Path::default());
        for _ in 0..10 {
            let [start, goal] = [(); 2].map(|()| mesh.random_point(&mut random).unwrap().position);
            // The first of these fills the navmesh's caches.
            let works = [u64::MAX, 40].map(|slice| {
                let mut search = query.begin_search(start, goal).unwrap();
                while !search.advance(slice) {
                    search.write_path(&mut sliced);
                    let end = sliced.corners().last().unwrap();
                    assert!(
                        sliced.corners().next().unwrap().distance(start) < 1e-3 && mesh.is_on_mesh(end, 0.01).unwrap()
                    );
                    partial_paths += usize::from(sliced.status() == PathStatus::Partial && end.distance(start) > 1.0);
                }
                search.write_path(&mut sliced);
                search.work_done()
            });
            query.find_path(start, goal, &mut whole).unwrap();
            assert_eq!((works[0], &sliced), (works[1], &whole), "seed {seed}");
        }
    }
    assert!(partial_paths > 100, "{partial_paths}");
}

#[test]
fn a_search_in_slices_keeps_the_navmesh_that_it_began_on() {
    let mut mesh = maze();
    let expected = path(&mesh, WEST, EAST);
    let mut search = mesh.query(&Filter::default()).begin_search(WEST, EAST).unwrap();
    assert!(!search.advance(100));
    switch_door(&mut mesh, block(0.0, 0.0, 2.0, 200.0), true);
    while !search.advance(1000) {}
    let mut found = Path::default();
    search.write_path(&mut found);
    assert_eq!(found, expected);
}

#[test]
fn landmarks_change_no_path_even_among_ways_of_equal_length() {
    let mut prepared = maze();
    prepared.prepare_for_long_paths();
    let (plain, mut random) = (maze(), Random::new(1, 0));
    for _ in 0..150 {
        // Points on the pillars' own grid have the most ties.
        let [start, goal] = [(); 2].map(|()| (random.in_disc(HALF) / 2.0).round() * 2.0);
        // A search in slices uses no landmarks.
        let mut search = plain.query(&Filter::default()).begin_search(start, goal).unwrap();
        let mut expected = Path::default();
        search.advance(u64::MAX);
        search.write_path(&mut expected);
        assert_eq!(path(&prepared, start, goal), expected);
        assert_eq!(path(&plain, start, goal), expected);
    }
}

#[test]
fn paths_after_a_change_are_those_of_a_navmesh_that_was_never_searched() {
    for seed in 0..9 {
        let (mut mesh, filter) = random_level(seed);
        let mut random = Random::new(seed, 10);
        for _ in 0..4 {
            let door = volume(random.in_disc(18.0), at(5.0, 2.0, 0.5), random.between(0.0, 180.0));
            let mut fresh = NavMesh::from_bytes(&random_level(seed).0.to_bytes().unwrap()).unwrap();
            switch_door(&mut mesh, door, true);
            switch_door(&mut fresh, door, true);
            for filter in [&filter, &Filter::default()].repeat(15) {
                let [start, goal] = [(); 2].map(|()| mesh.random_point(&mut random).unwrap().position);
                let [found, expected] = [&mesh, &fresh].map(|mesh| {
                    let mut found = Path::default();
                    mesh.query(filter).find_path(start, goal, &mut found).unwrap();
                    Vec::from_iter(found.corners())
                });
                assert_eq!(found, expected, "seed {seed}");
            }
        }
    }
}

#[test]
fn far_links_add_no_work_to_a_search() {
    let mut mesh = maze();
    let goal = WEST + at(20.0, 0.0, 9.0);
    let before = work_of(&mesh, WEST, goal);
    mesh.change(|changes| {
        for index in 0..200 {
            let start = at(50.0, 0.0, index as f32 / 2.0 - 50.0);
            let kind = if index < 10 { LinkKind::Teleport } else { LinkKind::Jump };
            changes
                .set_link(Link { name: index.to_string(), kind, start, end: start + Vec3::X * 4.0, ..Link::default() })
                .unwrap();
        }
    });
    assert_eq!(work_of(&mesh, WEST, goal), before);
}

#[test]
fn short_searches_do_not_wait_for_long_ones() {
    let mesh = maze();
    for budget in [1, 2, 8] {
        let long_trips = (0..12).map(|index| (WEST + Vec3::Z * 4.0 * index as f32, EAST));
        let mut throng = Throng::new(&mesh, long_trips.chain([(EAST, EAST)]));
        throng.crowd.path_budget = budget;
        while !throng.members[..12].iter().all(|(agent, _)| agent.is_searching() || agent.has_path()) {
            throng.step();
        }
        throng.step();
        throng.members[12].0.go_to(EAST + Vec3::Z * 5.0, 0.0);
        throng.step();
        if budget == 1 {
            throng.step();
        }
        assert!(throng.members[12].0.has_path(), "budget {budget}");
        assert!(throng.members.iter().filter(|(agent, _)| agent.is_searching()).count() > 6, "budget {budget}");
        for _ in 0..2000 {
            let waiting = throng.count(NavStatus::Pending);
            if waiting > 0 {
                throng.step();
                assert!(waiting - throng.count(NavStatus::Pending) <= budget);
            }
        }
        assert_eq!(throng.count(NavStatus::Pending), 0, "budget {budget}");
    }
}

/// One agent in a crowd.
#[derive(Clone)]
struct Walker {
    crowd: Crowd,
    agent: NavAgent,
    pose: Pose,
}

impl Walker {
    fn new(start: Vec3, goal: Vec3) -> Self {
        let mut agent = NavAgent::new(NavSettings::default());
        agent.go_to(goal, 0.0);
        Self { crowd: Crowd::default(), agent, pose: Pose { position: start, yaw: 0.0 } }
    }

    fn step(&mut self, mesh: &NavMesh) {
        self.crowd.gather([(&mut self.agent, &self.pose)]);
        self.crowd.advance(&mut self.agent, Some(mesh), &mut self.pose, 1.0 / 60.0);
    }

    fn state(&self) -> String {
        serde_json::to_string(&self.agent).unwrap()
    }
}

/// The most work that one search gets in a frame.
const WORK_PER_FRAME: u64 = 10_000;

#[test]
fn a_long_search_does_its_work_once_and_within_the_budget_while_the_navmesh_changes() {
    let far_door = block(0.0, 200.0, 3.0, 0.4);
    let near_door = block(WEST.x + 4.0, 2.0, 0.4, 3.0);
    for door in [far_door, near_door] {
        let mut mesh = maze();
        let mut walker = Walker::new(WEST, EAST);
        // The first slice only shows that the search is long.
        walker.step(&mesh);
        let frames = work_of(&mesh, WEST, EAST).div_ceil(WORK_PER_FRAME);
        let expected = path(&mesh, WEST, EAST);
        assert!(frames > 3, "the search must be a long one");
        for frame in 0..frames {
            assert!(walker.agent.is_searching() && !walker.agent.has_path());
            walker.step(&mesh);
            // The door is never twice in one place, so work that was done again would give another path.
            switch_door(&mut mesh, Volume { position: door.position + Vec3::X * 0.1 * frame as f32, ..door }, true);
        }
        assert!(walker.agent.remaining_corners().eq(expected.corners().skip(1)));
    }
}

#[test]
fn an_agent_that_is_saved_or_copied_during_a_long_search_goes_on_alike() {
    let door = block(WEST.x + 4.0, 2.0, 0.4, 3.0);
    let mut mesh = maze();
    let mut never_saved = Walker::new(WEST, EAST);
    let mut copies = vec![Walker::new(WEST, EAST)];
    for frame in 0..20 {
        let original = copies[0].clone();
        copies.push(Walker { agent: serde_json::from_str(&original.state()).unwrap(), ..original.clone() });
        copies.push(original);
        switch_door(&mut mesh, door, frame % 3 != 0);
        never_saved.step(&mesh);
        for copy in &mut copies {
            copy.step(&mesh);
            assert_eq!(copy.pose, never_saved.pose);
            assert_eq!(copy.agent.is_searching(), never_saved.agent.is_searching());
        }
        assert!(copies.iter().all(|copy| copy.state() == copies[0].state()));
    }
    assert!(never_saved.pose.position != WEST);
    assert_eq!(never_saved.state(), copies[0].state());
    let detours = |walker: &Walker| serde_json::to_string(walker.crowd.detours()).unwrap();
    assert!(copies.iter().all(|copy| detours(copy) == detours(&never_saved)));
}

#[test]
fn background_jobs_change_nothing_whenever_they_run() {
    let door = block(WEST.x + 4.0, 2.0, 0.4, 3.0);
    for seed in 0..4 {
        let mut random = Random::new(seed, 11);
        let mut mesh = maze();
        let mut alone = Walker::new(WEST, EAST);
        let mut helped = Walker::new(WEST, EAST);
        let mut queued = Vec::new();
        let mut jobs = 0;
        std::thread::scope(|scope| {
            for frame in 0..40 {
                switch_door(&mut mesh, door, frame % 3 != 0);
                alone.step(&mesh);
                helped.step(&mesh);
                assert_eq!((helped.pose, helped.agent.is_searching()), (alone.pose, alone.agent.is_searching()));
                queued.extend(helped.agent.search_job());
                assert!(queued.is_empty() || helped.agent.search_job().is_none(), "a search has one job at a time");
                if random.below(3) > 0
                    && let Some(job) = queued.pop()
                {
                    scope.spawn(job);
                    jobs += 1;
                }
            }
        });
        assert!(jobs > 0 && alone.pose.position != WEST, "seed {seed}");
        assert_eq!(helped.state(), alone.state(), "seed {seed}");
    }
}

/// The maze with a jump over its last wall.
fn maze_with_a_jump() -> NavMesh {
    let mut mesh = maze();
    let [start, end] = [29.0, 31.0].map(|x| at(x, 0.0, 2.0));
    let jump = Link { name: "jump".into(), kind: LinkKind::Jump, start, end, ..Link::default() };
    mesh.change(|changes| changes.set_link(jump)).unwrap();
    mesh
}

#[test]
fn an_agent_makes_its_way_while_a_door_on_its_long_path_switches_in_every_frame() {
    let mut mesh = maze_with_a_jump();
    let mut walker = Walker::new(WEST, EAST);
    for frame in 0..150 {
        switch_door(&mut mesh, block(EAST.x - 4.0, 2.0, 0.4, 3.0), frame % 2 == 0);
        walker.step(&mesh);
    }
    assert!(walker.pose.position.distance(WEST) > 4.0, "{}", walker.pose.position);
}

#[test]
fn an_agent_does_not_take_a_path_whose_link_was_disabled_during_the_search() {
    let mut mesh = maze_with_a_jump();
    assert_eq!(path(&mesh, WEST, EAST).crossings().len(), 1);
    let mut walker = Walker::new(WEST, EAST);
    walker.step(&mesh);
    walker.step(&mesh);
    assert!(walker.agent.is_searching());
    mesh.set_link_enabled("jump", false);
    for _ in 0..100 {
        if !walker.agent.has_path() {
            walker.step(&mesh);
        }
    }
    assert!(walker.agent.remaining_corners().eq(path(&mesh, WEST, EAST).corners().skip(1)));
}

#[test]
fn an_order_that_is_repeated_every_frame_does_not_restart_its_search() {
    let mesh = maze();
    let mut walker = Walker::new(WEST, EAST);
    for _ in 0..100 {
        walker.agent.go_to(EAST, 0.0);
        walker.step(&mesh);
    }
    assert!(walker.pose.position != WEST);
}

#[test]
fn agents_get_faster_searches_in_a_maze_at_the_same_tick_whether_or_not_it_was_prepared() {
    let mut prepared = maze();
    prepared.prepare_for_long_paths();
    let [waits, prepared_waits] = [maze(), prepared].map(|mesh| {
        let mut walker = Walker::new(WEST, EAST);
        let wait = |_| {
            walker.agent.stop();
            walker.agent.go_to(EAST, 0.0);
            let mut ticks = 0;
            while !walker.agent.has_path() {
                walker.step(&mesh);
                ticks += 1;
            }
            ticks
        };
        Vec::from_iter((0..40).map(wait))
    });
    assert_eq!(waits, prepared_waits);
    assert!(waits[39] < waits[0], "{waits:?}");
}

/// Whether the agent takes the only search of a frame from one that comes later in the list.
fn asks_for_a_path(walker: &Walker, mesh: &NavMesh) -> bool {
    let mut rival = Walker::new(walker.pose.position + Vec3::Z * 3.0, walker.pose.position + Vec3::Z * 4.0);
    let mut walker = walker.clone();
    walker.crowd.path_budget = 1;
    walker.step(mesh);
    walker.crowd.gather([(&mut walker.agent, &walker.pose), (&mut rival.agent, &rival.pose)]);
    walker.crowd.advance(&mut rival.agent, Some(mesh), &mut rival.pose, 1.0 / 60.0);
    !rival.agent.has_path()
}

#[test]
fn an_agent_plans_again_only_for_a_change_that_matters() {
    let gate = block(0.0, 50.0, 0.4, 6.0);
    let walled = bake(&floor(2.0 * HALF), 48).carve([block(0.0, -7.0, 0.4, 108.0), block(0.0, 57.0, 0.4, 8.0)]);
    let start = at(-20.0, 0.0, -40.0);
    for (goal, is_partial) in [(at(-3.0, 0.0, -40.0), false), (at(3.0, 0.0, -40.0), true)] {
        let mut mesh = walled.clone();
        switch_door(&mut mesh, gate, true);
        let mut walker = Walker::new(start, goal);
        walker.step(&mesh);
        assert_eq!(walker.agent.is_path_partial(), is_partial);
        assert!(!asks_for_a_path(&walker, &mesh.carve([block(-40.0, 40.0, 2.0, 2.0)])));
        assert!(asks_for_a_path(&walker, &mesh.carve([block(-10.0, -40.0, 2.0, 2.0)])));
        switch_door(&mut mesh, gate, false);
        assert_eq!(asks_for_a_path(&walker, &mesh), is_partial);
        for _ in 0..10 {
            walker.step(&mesh);
        }
        assert!(!walker.agent.is_path_partial());
    }
}
