//! Searches on the coarse graph keep to the work budget.

use prowl_nav::{
    AreaRule, Crowd, Filter, NavAgent, NavEvent, NavMesh, NavSettings, NavStatus, Path, Pose, Random, Vec3,
};

use crate::country::{FAR_BRIDGE, NEAR_BRIDGE, bake_whole, barricade, country, filter, load, on_a_bank, window};
use crate::levels::at;

const DT: f32 = 1.0 / 20.0;
const WEST: Vec3 = Vec3::new(-70.0, 0.0, -60.0);
const EAST: Vec3 = Vec3::new(70.0, 0.0, 10.0);
/// The work of one of a crowd's slices.
const SLICE: u64 = 5000;

fn by_road() -> Filter {
    filter(&[("road", AreaRule::Cost(0.5)), ("mud", AreaRule::Cost(3.0))])
}

fn work_of(mesh: &NavMesh, start: Vec3, goal: Vec3) -> u64 {
    let mut search = mesh.query(&by_road()).begin_search(start, goal).unwrap();
    assert!(search.advance(u64::MAX));
    search.work_done()
}

struct Party {
    crowd: Crowd,
    members: Vec<(NavAgent, Pose)>,
    events: Vec<NavEvent>,
}

impl Party {
    fn new(path_budget: usize, trips: impl IntoIterator<Item = (Vec3, Vec3)>) -> Self {
        let mut party = Self { crowd: Crowd::default(), members: Vec::new(), events: Vec::new() };
        party.crowd.path_budget = path_budget;
        for (start, goal) in trips {
            party.add(start, goal);
        }
        party
    }

    fn add(&mut self, position: Vec3, goal: Vec3) {
        let mut agent = NavAgent::new(NavSettings { filter: by_road(), ..NavSettings::default() });
        agent.go_to(goal, 0.0);
        self.members.push((agent, Pose { position, yaw: 0.0 }));
    }

    fn step(&mut self, mesh: &NavMesh) {
        self.crowd.gather(self.members.iter_mut().map(|(agent, pose)| (agent, &*pose)));
        for (agent, pose) in &mut self.members {
            self.events.extend(self.crowd.advance(agent, Some(mesh), pose, DT));
        }
    }

    fn save_and_restore(&mut self) {
        for (agent, _) in &mut self.members {
            let (saved, path) = postcard::from_bytes(&prowl_base::hash::bytes_of(&agent.save())).unwrap();
            *agent = NavAgent::restore(saved, Some(path));
        }
    }

    /// The ticks until the first member has a path. Before each, `change` may change the navmesh.
    fn ticks_to_path(&mut self, mesh: &mut NavMesh, mut change: impl FnMut(&mut NavMesh)) -> u64 {
        let has_path = |_: &u64| {
            change(mesh);
            self.step(mesh);
            self.members[0].0.has_path()
        };
        (1..1000).find(has_path).unwrap()
    }
}

#[test]
fn a_search_across_unloaded_tiles_keeps_to_its_slices_and_gives_the_same_path_however_it_is_cut() {
    let whole = bake_whole(&country(1));
    let mut random = Random::new(0, 0);
    let mut slices = 0;
    let mut partial_paths = 0;
    for round in 0..24 {
        let mut mesh = window(&whole, |_| random.unit() < [0.0, 0.5, 0.8][round % 3]);
        if round % 4 == 0 {
            mesh = mesh.carve([NEAR_BRIDGE, FAR_BRIDGE].map(barricade));
        }
        let query = mesh.query(&if round % 2 == 0 { by_road() } else { Filter::default() });
        let [start, goal] = [(); 2].map(|()| whole.random_point(&mut random).unwrap().position);
        let [mut expected, mut found] = [(); 2].map(|()| Path::default());
        query.find_path(start, goal, &mut expected).unwrap();
        let works = [u64::MAX, 300].map(|slice| {
            let mut search = query.begin_search(start, goal).unwrap();
            while !search.has_ended() {
                let before = search.work_done();
                search.advance(slice);
                assert!(search.work_done() - before <= slice.saturating_add(SLICE / 4), "round {round}");
                search.write_path(&mut found);
                assert!(found.corners().next().unwrap().distance(start) < 1.5, "round {round}");
                partial_paths += usize::from(!search.has_ended() && found.has_coarse_part());
                slices += 1;
            }
            assert_eq!(found, expected, "round {round}");
            search.work_done()
        });
        assert_eq!(works[0], works[1], "round {round}");
    }
    assert!(slices > 500 && partial_paths > 200, "{slices}, {partial_paths}");
}

#[test]
fn an_agent_waits_as_many_ticks_as_its_search_has_slices_however_tiles_come_and_go() {
    let whole = bake_whole(&country(1));
    let unloaded = window(&whole, |_| false);
    let slices = work_of(&unloaded, WEST, EAST).div_ceil(SLICE);
    assert!(slices > 5, "{slices}");
    let ticks = Party::new(1, [(WEST, EAST)]).ticks_to_path(&mut unloaded.clone(), |_| {});
    assert!((slices..=2 * slices + 2).contains(&ticks), "{ticks} ticks for {slices} slices");

    let mut random = Random::new(0, 0);
    let mut party = Party::new(1, [(WEST, EAST)]);
    let ticks_among_changes = party.ticks_to_path(&mut unloaded.clone(), |mesh| {
        load(mesh, &whole, |tile| tile.distance(WEST) > 20.0 && tile.distance(EAST) > 20.0 && random.unit() < 0.1);
    });
    assert!((slices..=ticks + ticks / 2).contains(&ticks_among_changes), "{ticks_among_changes}, and {ticks} at rest");
    assert_eq!(Party::new(0, [(WEST, EAST)]).ticks_to_path(&mut unloaded.clone(), |_| {}), 1);
}

#[test]
fn a_short_search_does_not_wait_for_long_ones_on_the_coarse_graph() {
    let whole = bake_whole(&country(1));
    for mesh in [window(&whole, |_| false), window(&whole, |tile| tile.x < -30.0)] {
        let mut party = Party::new(4, (0..12).map(|index| (WEST + Vec3::Z * index as f32, EAST)));
        for _ in 0..8 {
            party.step(&mesh);
        }
        party.add(at(-75.0, 0.0, 75.0), at(-72.0, 0.0, 75.0));
        party.step(&mesh);
        assert!(party.members[12].0.has_path());
        assert!(party.members.iter().filter(|(agent, _)| agent.is_searching()).count() > 6);
    }
}

#[test]
fn agents_that_are_restored_during_their_searches_go_on_bit_for_bit_and_arrive() {
    let whole = bake_whole(&country(2));
    let mut random = Random::new(0, 0);
    let on_floor = |random: &mut Random| whole.closest_point(on_a_bank(random), 3.0).unwrap().unwrap().position;
    let trips = Vec::from_iter((0..4).map(|_| (on_floor(&mut random), on_floor(&mut random))));
    let [mut party, mut restored] = [(); 2].map(|()| Party::new(2, trips.clone()));
    let mut mesh = window(&whole, |_| false);
    let mut searching_ticks = 0;
    for tick in 0..3000 {
        if tick < 30 || tick % 40 == 0 {
            load(&mut mesh, &whole, |_| random.unit() < 0.3);
        }
        searching_ticks += party.members.iter().filter(|(agent, _)| agent.is_searching()).count();
        restored.save_and_restore();
        party.step(&mesh);
        restored.step(&mesh);
        assert!(party.members.iter().zip(&restored.members).all(|(a, b)| a.1 == b.1), "tick {tick}");
        if party.events.len() == trips.len() {
            break;
        }
    }
    assert_eq!(party.events, [NavEvent::DestinationReached; 4]);
    assert!(searching_ticks > 50, "{searching_ticks}");
}

#[test]
fn an_agent_does_not_pass_a_barricade_that_came_during_its_search_while_it_waits_for_the_next() {
    let mut mesh = window(&bake_whole(&country(1)), |_| false);
    let start = at(-12.0, 0.0, NEAR_BRIDGE);
    let mut party = Party::new(1, [(start, at(70.0, 0.0, -70.0))]);
    for _ in 0..3 {
        party.step(&mesh);
    }
    assert!(party.members[0].0.is_searching());
    mesh.change(|changes| changes.set_obstacle("barricade", barricade(NEAR_BRIDGE))).unwrap();
    for _ in 0..5000 {
        // These keep the queue full for a while.
        if party.members[0].0.status() == NavStatus::Moving && party.members.len() < 12 {
            party.add(WEST, EAST);
        }
        party.step(&mesh);
        let position = party.members[0].1.position;
        assert!(position.x.abs() > 1.0 || (position.z - FAR_BRIDGE).abs() < 2.0, "{position}");
        if party.members[0].0.destination().is_none() {
            break;
        }
    }
    assert_eq!(party.members[0].0.status(), NavStatus::Arrived);
}
