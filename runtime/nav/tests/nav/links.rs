use prowl_nav::{
    BakeSettings, Crowd, Filter, Geometry, Link, LinkKind, NavAgent, NavEvent, NavMesh, NavStatus, PathStatus, Pose,
    Vec3, Volume, VolumeShape,
};

use crate::levels::{add, at, bake, floor, path, two_stories, volume};

const DT: f32 = 1.0 / 60.0;

/// Floors on both sides of a gap at x = 0.
fn chasm(gap: f32) -> Geometry {
    let mut level = Geometry::default();
    [-1.0, 1.0]
        .into_iter()
        .for_each(|side| add(&mut level, at(10.0, 1.0, 10.0), at(side * (5.0 + gap / 2.0), -0.5, 0.0), Vec3::ZERO));
    level
}

fn link(name: &str, z: f32) -> Link {
    Link { name: name.to_owned(), start: at(-3.0, 0.0, z), end: at(3.0, 0.0, z), ..Link::default() }
}

fn with_links(mut level: Geometry, links: impl IntoIterator<Item = Link>) -> NavMesh {
    links.into_iter().for_each(|link| level.add_link(link));
    NavMesh::from_bytes(&bake(&level, 32).to_bytes().unwrap()).unwrap()
}

/// The names of the links that a complete path takes.
fn taken(mesh: &NavMesh, start: Vec3, goal: Vec3) -> Option<String> {
    let found = path(mesh, start, goal);
    let names = found.crossings().iter().map(|(_, crossing)| mesh.link(crossing.link).unwrap().name.as_str());
    (found.status() == PathStatus::Complete).then(|| names.collect())
}

#[test]
fn paths_respect_a_links_direction_cost_switch_and_obstacles() {
    let (west, east) = (at(-9.0, 0.0, 0.0), at(9.0, 0.0, 0.0));
    let links =
        [Link { two_way: false, ..link("near", 0.0) }, Link { cost: 20.0, ..link("dear", 1.0) }, link("far", 4.0)];
    let mut mesh = with_links(chasm(4.0), links);
    assert_eq!((taken(&mesh, west, east).unwrap(), taken(&mesh, east, west).unwrap()), ("near".into(), "far".into()));
    assert_eq!(path(&mesh, west, east).length(), 18.0);
    assert_eq!(taken(&mesh.carve([volume(at(3.0, 0.0, 4.0), Vec3::ONE, 0.0)]), east, west).unwrap(), "dear");

    let no_jumps = Filter { forbidden_links: vec![LinkKind::Jump], ..Filter::default() };
    assert_eq!(mesh.query(&no_jumps).path_length(west, east), Ok(None));
    assert!(
        mesh.set_link_enabled("far", false)
            && mesh.set_link_enabled("dear", false)
            && !mesh.set_link_enabled("x", true)
    );
    assert_eq!(taken(&mesh, east, west), None);
}

#[test]
fn teleports_are_chained_even_where_the_way_starts_backward() {
    let teleport = |name: &str, start, end| Link { kind: LinkKind::Teleport, start, end, ..link(name, 0.0) };
    let aside = at(0.0, 0.0, 45.0);
    let mesh = with_links(
        floor(100.0),
        [teleport("a", at(-45.0, 0.0, 0.0), aside), teleport("b", aside + Vec3::X, at(45.0, 0.0, 0.0))],
    );
    let (start, goal) = (at(-40.0, 0.0, 0.0), at(40.0, 0.0, 0.0));
    assert_eq!(taken(&mesh, start, goal).unwrap(), "ab");
    assert!((mesh.query(&Filter::default()).path_length(start, goal).unwrap().unwrap() - 11.0).abs() < 1e-3);
    assert_eq!(path(&mesh, at(-3.0, 0.0, -20.0), at(20.0, 0.0, 7.0)).corners().len(), 2);
}

#[test]
fn an_agent_reports_entering_and_leaving_each_kind() {
    for kind in LinkKind::ALL {
        let mesh = with_links(
            two_stories(),
            [Link { kind, start: at(7.0, 3.0, 0.0), end: at(9.0, 0.0, 0.0), ..link("down", 0.0) }],
        );
        let (mut agent, mut pose) = (NavAgent::default(), Pose { position: at(4.0, 3.0, 2.0), yaw: 0.0 });
        agent.go_to(at(12.0, 0.0, 0.0), 0.0);
        let mut events = Vec::new();
        for _ in 0..600 {
            events.extend(agent.update(Some(&mesh), &mut pose, DT).map(|event| (event, pose.position)));
            assert!(agent.crossing().is_some() || mesh.is_on_mesh(pose.position, 0.01).unwrap());
        }
        let [(NavEvent::LinkEntered(on), from), (NavEvent::LinkLeft(off), to), (NavEvent::DestinationReached, _)] =
            events[..]
        else {
            panic!("{kind}: {events:?}");
        };
        assert!(on == off && on.kind == kind && from.distance(at(7.0, 3.0, 0.0)) < 0.05 && to == at(9.0, 0.0, 0.0));
    }
}

#[test]
fn an_agent_that_is_stopped_on_a_link_gets_across_first() {
    let mesh = with_links(chasm(4.0), [link("a", 0.0)]);
    let (mut agent, mut pose) = (NavAgent::default(), Pose { position: at(-5.0, 0.0, 0.0), yaw: 0.0 });
    agent.go_to(at(9.0, 0.0, 0.0), 0.0);
    assert!(matches!((0..600).find_map(|_| agent.update(Some(&mesh), &mut pose, DT)), Some(NavEvent::LinkEntered(_))));
    agent.stop();
    assert_eq!((0..600).filter_map(|_| agent.update(Some(&mesh), &mut pose, DT)).count(), 1);
    assert_eq!((pose.position, agent.status()), (at(3.0, 0.0, 0.0), NavStatus::Idle));
}

#[test]
fn two_groups_share_one_link() {
    let (mesh, mut crowd) = (with_links(chasm(4.0), [link("a", 0.0)]), Crowd::default());
    let member = |index: usize| {
        let (mut agent, position) = (NavAgent::default(), at([-9.0, 9.0][index % 2], 0.0, index as f32 / 2.0 - 4.0));
        agent.go_to(position.with_x(-position.x), 0.0);
        (agent, Pose { position, yaw: 0.0 })
    };
    let mut members: Vec<_> = (0..16).map(member).collect();
    for _ in 0..3600 {
        crowd.gather(members.iter_mut().map(|(agent, pose)| (agent, &*pose)));
        members.iter_mut().for_each(|(agent, pose)| _ = crowd.advance(agent, Some(&mesh), pose, DT));
    }
    assert!(members.iter().all(|(agent, _)| agent.status() == NavStatus::Arrived));
}

fn generate(level: &Geometry, max_drop: f32, max_jump: f32) -> Vec<Link> {
    let mesh = NavMesh::bake(level, &BakeSettings { max_drop, max_jump, ..BakeSettings::default() }).unwrap();
    mesh.links().map(|(link, _)| link.clone()).collect()
}

#[test]
fn jumps_are_generated_both_ways_over_a_narrow_gap_and_never_through_a_wall() {
    let jumps = generate(&chasm(1.6), 0.0, 2.0);
    assert!(jumps.iter().all(|jump| jump.kind == LinkKind::Jump && jump.start.x * jump.end.x < 0.0));
    assert!([-1.0, 1.0].iter().all(|side| jumps.iter().filter(|jump| jump.start.x * side > 0.0).count() >= 4));
    assert_eq!(generate(&chasm(2.6), 0.0, 2.0), []);
    let mut walled = chasm(1.6);
    add(&mut walled, at(0.1, 6.0, 12.0), Vec3::ZERO, Vec3::ZERO);
    assert_eq!(generate(&walled, 0.0, 2.0), []);
}

#[test]
fn drops_are_generated_from_open_ledges_that_are_low_enough() {
    let mut level = floor(30.0);
    add(&mut level, at(8.0, 3.0, 8.0), at(0.0, 1.5, 0.0), Vec3::ZERO);
    add(&mut level, at(0.1, 1.1, 8.0), at(3.95, 3.55, 0.0), Vec3::ZERO);
    let drops = generate(&level, 3.0, 0.0);
    assert!(
        drops.len() >= 9 && drops.iter().all(|drop| (drop.kind, drop.two_way) == (LinkKind::Drop, false)),
        "{drops:?}"
    );
    assert!(
        drops.iter().all(|drop| drop.start.y == 3.0 && drop.end.y == 0.0 && drop.end.x < 4.0),
        "one is over the rail"
    );
    assert_eq!(generate(&level, 2.5, 0.0), []);
}

#[test]
fn an_obstacle_blocks_a_generated_link_that_would_pass_through_it() {
    let mut level = Geometry::default();
    [-3.5, 3.5].into_iter().for_each(|x| add(&mut level, at(6.0, 1.0, 6.0), at(x, -0.5, 0.0), Vec3::ZERO));
    let mesh = NavMesh::bake(&level, &BakeSettings { max_jump: 3.0, ..BakeSettings::default() }).unwrap();
    let can_cross = |base: f32| {
        let door =
            Volume { shape: VolumeShape::Box(0.1, 2.0, 9.0), position: Vec3::Y * base, yaw: 0.0, ..Default::default() };
        mesh.carve([door])
            .query(&Filter::default())
            .path_length(at(-4.0, 0.0, 0.0), at(4.0, 0.0, 0.0))
            .unwrap()
            .is_some()
    };
    assert_eq!([-3.0, 0.0, 3.0].map(can_cross), [true, false, true]);
}
