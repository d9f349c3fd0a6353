//! Sightings that take time to be radioed, or need a shout.

use prowl_runtime::logic::EntityId;
use prowl_runtime::math::Random;
use prowl_runtime::{EventKind, Input, Project, Vec3};

use super::house::{WATCH, agent, floor, player, project, start};
use crate::sandbox::Sandbox;

const FAR: Vec3 = Vec3::new(500.0, 0.0, 500.0);

/// A sees the player. Near and Far do not, and Deaf has no hearing. A wall is between A and Walled.
pub fn scene(root: &str, squad: &str) -> Project {
    let guard = r#"sight: (range: 5), hearing: (range: 50), squad: "guards""#;
    let entities = [
        agent("A", Vec3::ZERO, guard),
        agent("Near", Vec3::new(0.0, 0.0, 8.0), guard),
        agent("Far", Vec3::new(0.0, 0.0, 14.0), guard),
        agent("Deaf", Vec3::new(2.0, 0.0, 6.0), r#"squad: "guards""#),
        agent("Walled", Vec3::new(8.0, 0.0, 0.0), guard),
        player(Vec3::new(0.0, 0.0, -3.0), ""),
    ];
    let wall = r#"(name: "Wall", shape: Box(0.3, 9, 30), position: (6, 4.5, 0))"#;
    project(&format!("{} entities: [{}]", floor(30.0, wall), entities.concat()), root, squad, &[])
}

fn sighted(project: &Project) -> Sandbox {
    let mut world = start(project);
    world.seconds_until(1.0, |world| world.sees_player("A")).unwrap();
    world
}

fn has_reported(world: &Sandbox) -> bool {
    world.0.events().iter().any(|event| matches!(event.kind, EventKind::Reported(_)))
}

#[test]
fn by_default_the_squad_knows_on_the_next_tick_with_no_report() {
    let mut world = sighted(&scene(WATCH, ""));
    assert!(!world.knows_player("Far") && world.wait(0.05).knows_player("Far"));
    assert!(!has_reported(&world) && world.seconds_until(1.0, has_reported).is_none());
}

#[test]
fn a_sighting_arrives_after_the_delay_even_if_the_target_has_gone() {
    for seed in 0..6 {
        // Some delays are longer than the memory of the one who saw.
        let delay = Random::new(seed, 0).between(0.5, 1.5) + seed as f32;
        let project = scene(WATCH, &format!("radio_delay: {delay}"));
        let mut world = sighted(&project);
        let seen_at = world.position("Player");
        if seed % 2 == 1 {
            world.place("Player", FAR);
        }
        world.assert_restores(&project, 0.25);
        let seconds = world.seconds_until(9.0, |world| {
            assert_eq!(world.entity("Far").search_map().is_some(), world.knows_player("Far"));
            world.knows_player("Far")
        });
        assert!((seconds.unwrap() + 0.25 - delay).abs() < 0.06, "{seconds:?} {delay}");
        let report = (world.id("A"), EventKind::Reported(world.id("Player")));
        assert!(world.0.events().iter().any(|event| (event.agent, event.kind.clone()) == report));
        assert_eq!(world.entity("Far").awareness().unwrap().targets()[0].position, seen_at);
        assert_eq!(world.place("Player", FAR).wait(0.5).map("Far").searchers().len(), 5);
        assert!(world.seconds_until(2.0, has_reported).is_none());
    }
}

#[test]
fn a_guard_who_is_silenced_first_tells_nobody() {
    let silencers: [fn(EntityId) -> Input; 3] =
        [Input::Despawn, |id| Input::EnableBrain(id, false), |id| Input::EnableSight(id, false)];
    for silence in silencers {
        let mut world = sighted(&scene(WATCH, "radio_delay: 1"));
        world.wait(0.9);
        world.send(silence(world.id("A")));
        assert!(world.seconds_until(3.0, |world| world.knows_player("Near") || has_reported(world)).is_none());
        assert!(world.entity("Near").search_map().is_none());
    }
}

#[test]
fn damage_restarts_the_delay_and_so_does_a_sighting_after_a_while() {
    let mut world = sighted(&scene(WATCH, "radio_delay: 1"));
    world.wait(0.7).hurt("A", "Player", 1.0);
    assert!((world.seconds_until(3.0, has_reported).unwrap() - 1.05).abs() < 0.06);

    let moved = Vec3::new(1.0, 0.0, -3.0);
    let told = |world: &Sandbox| world.entity("Far").awareness().unwrap().targets()[0].position;
    assert_eq!(told(world.place("Player", moved).wait(0.2)), moved);
    world.place("Player", FAR).wait(2.5).place("Player", Vec3::NEG_Z).wait(0.8);
    assert!(told(&world) == moved && world.map("Far").origin() == moved && world.map("A").origin() == Vec3::NEG_Z);
    assert!(told(world.wait(0.5)) == Vec3::NEG_Z && world.map("Far").origin() == Vec3::NEG_Z);
}

#[test]
fn only_members_who_hear_a_shout_learn_and_share_the_map() {
    let mut world = sighted(&scene(WATCH, "shout_reach: 10, radio_delay: 0.5"));
    assert!((world.seconds_until(1.0, has_reported).unwrap() - 0.5).abs() < 0.06);
    let is_shout = |kind: &EventKind| matches!(kind, EventKind::NoiseHeard(it) if it.kind.as_deref() == Some("shout"));
    let listeners = world.0.events().iter().filter(|event| is_shout(&event.kind)).map(|event| event.agent);
    assert_eq!(Vec::from_iter(listeners), [world.id("Near")]);
    world.wait(5.0).place("Player", FAR).wait(2.5);
    assert_eq!(["Near", "Far", "Deaf", "Walled"].map(|name| world.knows_player(name)), [true, false, false, false]);
    assert_eq!(world.map("Near").searchers(), [world.id("A"), world.id("Near")]);
    assert_eq!(world.0.search_maps().count(), 1);
}

#[test]
fn the_checker_rejects_a_delay_or_a_reach_that_is_out_of_range() {
    for (squad, field) in
        [("radio_delay: -1", "Radio delay"), ("radio_delay: NaN", "Radio delay"), ("shout_reach: 0", "Shout reach")]
    {
        let settings = format!(r#"(squads: [(name: "guards", {squad})])"#);
        let project = crate::sandbox::project("", &[("prowl.ron", &settings)]);
        assert!(project.findings().iter().any(|finding| finding.message.contains(field)), "{squad}");
    }
}

#[test]
fn the_checker_reports_a_shout_that_a_member_cannot_hear_and_a_misspelled_tag_to_notice() {
    for (fields, words) in [
        (r#"hearing: (), sight: (notices: ["body", "from_the_game"])"#, None),
        ("sight: ()", Some("The squad `guards` shouts, but A has no hearing")),
        (r#"hearing: (), sight: (notices: ["bodi"])"#, Some("Did you mean `body`?")),
    ] {
        let level = format!(r#"entities: [(name: "A", squad: "guards", movement: (), {fields})]"#);
        let files = [
            ("prowl.ron", r#"(squads: [(name: "guards", shout_reach: 9)])"#),
            ("a.tree.ron", r#"(root: SetTag(tag: "body"))"#),
        ];
        let found = Vec::from_iter(crate::sandbox::project(&level, &files).findings().iter().map(ToString::to_string));
        assert!(words.map_or(found.is_empty(), |words| found.len() == 1 && found[0].contains(words)), "{found:?}");
    }
}
