//! The Search task, and queries and scripts that use its map.

use prowl_runtime::logic::{AssetPath, Value};
use prowl_runtime::math::Random;
use prowl_runtime::nav::NavStatus;
use prowl_runtime::perception::Noise;
use prowl_runtime::places::{Claim, ClaimKind};
use prowl_runtime::{Input, NavOrder, Seed, Vec3, World};

use super::house::{GUARDS, House, IDLE, SEARCH, agent, floor, player, project, start};
use crate::sandbox::Sandbox;

const GUARD: &str = r#"sight: (), squad: "guards""#;
const FAR: Vec3 = Vec3::new(500.0, 0.0, 500.0);

fn is_found(world: &Sandbox) -> bool {
    GUARDS.iter().any(|guard| world.sees_player(guard))
}

fn noise(position: Vec3) -> Input {
    Input::MakeNoise(Noise { position, reach: 1000.0, instigator: None, kind: None })
}

/// Each guard walks to one random point of the house after another.
fn search_at_random(world: &mut Sandbox, house: &House, random: &mut Random) -> f32 {
    let mut seconds = 0.0;
    loop {
        for guard in GUARDS {
            if !matches!(world.entity(guard).nav().unwrap().status(), NavStatus::Pending | NavStatus::Moving) {
                let goal = house.point_in(random.below(house.room_count()), random);
                world.send(Input::Order(world.id(guard), NavOrder::GoTo(goal)));
            }
        }
        match world.seconds_until(0.1, is_found) {
            Some(more) => return seconds + more,
            None => seconds += 0.1,
        }
    }
}

#[test]
fn three_guards_with_a_map_find_the_player_in_half_the_time_of_three_who_search_at_random() {
    /// The seconds that the player has to run to its corner, before either kind of search begins.
    const HEAD_START: f32 = 12.0;
    let (mut with_map, mut at_random) = (0.0, 0.0);
    for house_seed in 0..5 {
        let house = House::new(6, 4, &mut Random::new(house_seed, 0));
        let search = format!("Sequence(children: [Wait(seconds: {HEAD_START}), Repeat(children: [{SEARCH}])])");
        let projects = [search.as_str(), IDLE].map(|root| project(&house.level(GUARD), root, "", &[]));
        let stage = start(&projects[0]).0.stage().clone();
        for seed in house_seed * 10..house_seed * 10 + 10 {
            let mut random = Random::new(seed, 1);
            let hiding_place = house.corner_of(1 + random.below(house.room_count() - 1), &mut random);
            let [mut searching, mut wandering] = projects.each_ref().map(|project| {
                let level = AssetPath::new("a.level.ron");
                let mut world = Sandbox(World::on_stage(project, &level, stage.clone(), Seed(seed)).unwrap());
                world.glimpse("A", hiding_place).wait(HEAD_START);
                world
            });
            with_map += searching.seconds_until(200.0, is_found).unwrap_or_else(|| panic!("seed {seed}"));
            at_random += search_at_random(&mut wandering, &house, &mut random);
        }
    }
    println!("Mean seconds: {} with the map, {} at random.", with_map / 50.0, at_random / 50.0);
    assert!(with_map <= at_random / 2.0, "{with_map} s against {at_random} s");
}

#[test]
fn guards_move_alike_wherever_the_player_hides_until_they_see_it() {
    for seed in 0..2 {
        let mut random = Random::new(seed, 0);
        let house = House::new(4, 3, &mut random);
        let first = start(&project(&house.level(GUARD), SEARCH, "", &[]));
        let mut worlds = [house.room_count() - 1, house.room_count() - house.columns].map(|room| {
            let mut world = Sandbox(first.0.clone());
            world.glimpse("A", house.point_in(room, &mut random));
            world
        });
        let mut ticks = 0;
        while !worlds.iter().any(is_found) {
            let [a, b] = worlds.each_ref().map(|world| GUARDS.map(|guard| world.entity(guard).pose()));
            assert_eq!(a, b);
            worlds.iter_mut().for_each(|world| world.0.step());
            ticks += 1;
            assert!(ticks < 4000);
        }
        assert!(ticks > 40);
    }
}

#[test]
fn searchers_split_up_and_fail_only_when_an_empty_house_has_been_looked_at() {
    for seed in 0..3 {
        let house = House::new(4, 3, &mut Random::new(seed, 2));
        let mut world = start(&project(&house.level(GUARD), SEARCH, "", &[]));
        world.glimpse("A", FAR);
        let mut most_claims = 0;
        let seconds = world.seconds_until(90.0, |world| {
            let claims = Vec::from_iter(world.map("A").claims().map(|(_, place)| place));
            assert!(claims.iter().enumerate().all(|(index, place)| !claims[..index].contains(place)));
            most_claims = most_claims.max(claims.len());
            GUARDS.iter().any(|guard| world.has_logged(guard, "none"))
        });
        println!("An empty house took {seconds:?} s.");
        assert!(seconds.unwrap() > 8.0 && most_claims == 3);
        assert!(!world.map("A").is_spreading() && world.map("A").likeliest_place().is_none());
        assert_eq!(world.wait(21.0).0.search_maps().count(), 0);
        assert_eq!(world.0.claims().count(), 0);
    }
}

#[test]
fn a_searcher_walks_into_the_dark_and_around_low_cover() {
    let crate_ = r#"(name: "Counter", shape: Box(6, 1.1, 0.4), position: (0, 0.55, 4))"#;
    let shadow = r#"shadows: [(name: "Dark", visibility: 0.1, volume: (shape: Box(4, 3, 4), position: (5, 0, -5)))],"#;
    let entities = agent("A", Vec3::ZERO, "sight: (notice_time: 0.5), hearing: ()");
    let level = format!("{}{shadow} entities: [{entities}]", floor(14.0, crate_));
    let mut world = start(&project(&level, SEARCH, "", &[]));
    let (mut to_dark, mut farthest_south) = (f32::MAX, 0.0_f32);
    let has_failed = world.send(noise(Vec3::ZERO)).wait(0.1).seconds_until(90.0, |world| {
        to_dark = to_dark.min(world.position("A").distance(Vec3::new(6.0, 0.0, -6.0)));
        farthest_south = farthest_south.max(world.position("A").z);
        world.has_logged("A", "none")
    });
    assert!(has_failed.is_some() && to_dark < 2.0 && farthest_south > 3.0, "{has_failed:?} {to_dark} {farthest_south}");
}

#[test]
fn places_that_cannot_be_reached_or_seen_never_stall_a_search() {
    let wall = r#"(name: "West", shape: Box(7, 3, 0.2), position: (-4.5, 1.5, -3)),
        (name: "East", shape: Box(7, 3, 0.2), position: (4.5, 1.5, -3))"#;
    for senses in ["sight: (), hearing: ()", "hearing: ()"] {
        let level = format!("{} entities: [{}]", floor(12.0, wall), agent("A", Vec3::Z * 3.0, senses));
        let root = format!("Sequence(children: [Wait(seconds: 6), Repeat(children: [{SEARCH}])])");
        let mut world = start(&project(&level, &root, "", &[]));
        world.send(noise(Vec3::Z)).wait(5.0);
        let block = ron::from_str("(shape: Box(3, 3, 0.5), position: (0, 0, -3))").unwrap();
        world.send(Input::SetObstacle("Gate".to_owned(), Some(block)));
        world.seconds_until(150.0, |world| world.has_logged("A", "none")).unwrap();
        let left = Vec::from_iter(world.map("A").cells().filter(|cell| cell.likelihood > 0.0));
        assert!(left.len() > 10 && left.iter().all(|cell| cell.position.z < -2.3), "{left:?}");
    }
}

#[test]
fn a_search_keeps_to_its_radius_and_can_start_from_a_key() {
    let root = r#"Selector(children: [Search(around: Key("home"), radius: 6), Log(text: "none")])"#;
    let level = format!("{} entities: [{}]", floor(40.0, ""), agent("A", Vec3::X, "sight: (range: 3)"));
    let mut world = start(&project(&level, root, "", &[]));
    let mut farthest = 0.0_f32;
    let has_failed = world.seconds_until(90.0, |world| {
        farthest = farthest.max(world.position("A").distance(Vec3::X));
        world.has_logged("A", "none")
    });
    assert!(has_failed.is_some() && (3.0..7.0).contains(&farthest), "{has_failed:?} {farthest}");
}

#[test]
fn each_noise_interrupts_the_patrol_once() {
    let root = format!(
        r#"Selector(children: [CanSearch(aborts: LowerPriority, children: [Search(radius: 4)]),
            Sequence(children: [Log(text: "patrol"), {IDLE}])])"#
    );
    let level = format!("{} entities: [{}]", floor(30.0, ""), agent("A", Vec3::ZERO, "sight: (range: 4), hearing: ()"));
    let mut world = start(&project(&level, &root, "", &[]));
    assert_eq!(world.log(20), ["patrol"]);
    for place in [Vec3::X * 9.0, Vec3::X * -2.0] {
        assert_eq!(world.send(noise(place)).log(360), ["patrol"]);
        assert!(world.position("A").distance(place) < 5.0);
    }
}

#[test]
fn a_script_searches_and_reads_the_map() {
    let script = r#"fn hunt() { set("best", search_likelihood(likeliest_place() ?? position())); search() }"#;
    let house = House::new(2, 2, &mut Random::new(3, 0));
    let level = house.level(&format!(r#"{GUARD}, script: (file: "a.rhai")"#));
    let mut world = start(&project(&level, r#"ScriptTask(function: "hunt")"#, "", &[("a.rhai", script)]));
    world.glimpse("A", house.at(1.8, 1.8)).wait(1.5);
    assert_eq!(world.key("best"), Some(Value::Float(1.0)));
    world.seconds_until(60.0, is_found).unwrap();
}

#[test]
fn a_query_scores_by_the_map_and_claims_its_answer_for_its_branch() {
    let root = r#"Sequence(children: [Wait(seconds: 3),
        Sequence(children: [FindPlace(query: "a.query.ron", key: Key("spot")), Wait(seconds: 2)]), Wait(seconds: 99)])"#;
    let spots = |claim_radius: f32| {
        let query = format!(
            r#"(generator: Grid(radius: 9, spacing: 1), around: Target, claim_radius: {claim_radius},
            tests: [(measure: Likelihood, rule: Require), (measure: Likelihood, rule: Score)])"#
        );
        let guard = r#"sight: (angle: 360, range: 4, lose_range: 4, memory: 99), squad: "guards""#;
        let guards = GUARDS.iter().zip([-1.0, 0.0, 1.0]).map(|(name, x)| agent(name, Vec3::new(x, 0.0, 2.0), guard));
        let level = format!("{} entities: [{}{}]", floor(30.0, ""), String::from_iter(guards), player(Vec3::ZERO, ""));
        let mut world = start(&project(&level, root, "", &[("a.query.ron", &query)]));
        world.glimpse("A", FAR).wait(3.5);
        let spots = GUARDS.map(|name| match world.entity(name).key("spot") {
            Some(&Value::Vec3(spot)) => spot,
            other => panic!("{other:?}"),
        });
        assert!(spots.iter().all(|&spot| world.map("A").likelihood_at(spot) > 0.5));
        let claims = world.0.claims().filter(|(claim, _)| Claim::kind(*claim) == ClaimKind::Point).count();
        assert_eq!(world.wait(3.0).0.claims().count(), 0);
        (spots, claims)
    };
    let ([a, b, c], claims) = spots(3.0);
    assert!(claims == 3 && a.distance(b).min(b.distance(c)).min(a.distance(c)) >= 2.99);
    let ([a, b, _], claims) = spots(0.0);
    assert!(claims == 0 && a == b);
}

#[test]
fn a_searcher_finds_a_player_who_stands_still_in_a_dark_shadow() {
    let shadow = r#"shadows: [(name: "Dark", visibility: 0.1, volume: (shape: Box(5, 3, 5), position: (2, 0, -2)))],"#;
    for seed in 0..8 {
        let place = Vec3::new(2.0, 0.0, -2.0) + Random::new(seed, 0).in_disc(2.0);
        let senses = format!("sight: (notice_time: {}), hearing: ()", 3 * (seed % 2));
        let entities = agent("A", Vec3::new(-4.0, 0.0, 4.0), &senses) + player(place, "").as_str();
        let root = format!("Repeat(children: [{SEARCH}])");
        let mut world = start(&project(&format!("{}{shadow} entities: [{entities}]", floor(12.0, "")), &root, "", &[]));
        world.send(noise(Vec3::ZERO));
        assert!(world.seconds_until(120.0, |world| world.sees_player("A")).is_some(), "seed {seed}");
    }
}
