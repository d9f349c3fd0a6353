//! Sight in three dimensions: what blocks it, zones, partial cover, shadows, and things to notice.

use std::sync::{Arc, Mutex};

use prowl_core::sim::senses::Medium;
use prowl_runtime::doors::DoorOrder;
use prowl_runtime::logic::Value;
use prowl_runtime::math::{Pose, Random};
use prowl_runtime::nav::{Volume, VolumeShape};
use prowl_runtime::{Input, Vec3};

use crate::posed::{Posed, why_after};
use crate::sandbox::Sandbox;

const PLAYER: &str = r#"tags: ["player"]"#;
const SEEDS: std::ops::Range<u64> = 0..4;

/// A guard named A with this sight stands at z = 3 and faces -Z. B is its target.
fn watching(level: Posed, sight: &str, target: [f32; 3]) -> Posed {
    let tree = r#"(root: Condition(key: Key("has_target"), aborts: Both, children: [Wait(seconds: 99)]))"#;
    let guard = format!(r#"brain: (logic: "a.tree.ron"), sight: (interval: 0, {sight})"#);
    level.entity("A", [0.0, 0.0, 3.0], &guard).entity("B", target, PLAYER).file("a.tree.ron", tree)
}

fn sees(world: &mut Sandbox) -> bool {
    world.run(2);
    world.key("target_visible") == Some(true.into())
}

fn seconds_to_notice(world: &mut Sandbox) -> Option<f32> {
    (1..1200).find(|_| world.run(1).contains(&"notices B".to_owned())).map(|ticks| ticks as f32 / 60.0)
}

#[test]
fn an_obstacle_blocks_sight_on_its_layers_while_it_is_enabled() {
    for seed in SEEDS {
        let level = |more| {
            watching(Posed::new(seed), "", [0.0, 0.0, -3.0]).volume(
                "obstacles",
                "Gate",
                "Box(2, 3, 0.2)",
                [0.0; 3],
                more,
            )
        };
        assert!(sees(&mut level("sight_layers: []").start()) && sees(&mut level(r#"sight_layers: ["smoke"]"#).start()));
        let mut world = level("").start();
        assert!(!sees(&mut world) && !world.entity("A").has_line_of_sight(world.entity("B")));
        assert!(sees(world.send(Input::EnableObstacle("Gate".into(), false))));
        assert!(!sees(world.send(Input::EnableObstacle("Gate".into(), true))));
        assert!(sees(world.send(Input::SetObstacleLayers("Gate".into(), Vec::new()))));

        let mut restored = level("").start();
        restored.0.restore(&world.0.snapshot()).unwrap();
        assert!(sees(&mut restored), "a saved game has the layers");
        assert!(why_after(&level(""), 9, |_| {}).contains("behind the obstacle “Gate”"));
    }
}

#[test]
fn lines_meet_obstacles_where_points_along_them_are_inside() {
    let mut random = Random::new(3, 3);
    let mut world = Sandbox::new("", &[]);
    let mut volumes = Vec::new();
    for number in 0..40 {
        let [width, height, depth] = [0; 3].map(|_| random.between(0.5, if number == 0 { 90.0 } else { 4.0 }));
        let shape = if number % 2 == 0 {
            VolumeShape::Box(width, height.min(3.0), depth.min(4.0))
        } else {
            VolumeShape::Cylinder(width / 2.0, height)
        };
        let position = random.in_disc(30.0) + Vec3::Y * random.between(0.0, 2.0);
        volumes.push(Volume { shape, position, yaw: random.between(0.0, 360.0), ..Volume::default() });
        world.send(Input::SetObstacle(number.to_string(), volumes.last().copied()));
    }
    world.run(1);
    let holds = |volume: &Volume, point: Vec3, margin: f32| {
        let forward = Pose { position: Vec3::ZERO, yaw: volume.yaw.to_radians() }.forward();
        let offset = point - volume.position;
        let (x, z, size) = (offset.dot(forward.cross(Vec3::Y)), offset.dot(forward), volume.size());
        let is_over = match volume.shape {
            VolumeShape::Cylinder(radius, _) => Vec3::new(x, 0.0, z).length() <= radius + margin,
            _ => x.abs() <= size.x / 2.0 + margin && z.abs() <= size.z / 2.0 + margin,
        };
        is_over && (-margin..=size.y + margin).contains(&offset.y)
    };
    let mut blocked = 0;
    for _ in 0..300 {
        let from = random.in_disc(30.0) + Vec3::Y * random.between(0.1, 5.0);
        let to = (from + random.in_disc(12.0)).with_y(random.between(0.1, 5.0));
        let is_hit = |margin: f32| {
            volumes
                .iter()
                .filter(|it| !holds(it, from, -margin) && !holds(it, to, -margin))
                .any(|volume| (0..400).any(|step| holds(volume, from.lerp(to, step as f32 / 400.0), margin)))
        };
        let found = world.0.view.surroundings().first_blocker(from, to, Medium::Sound).is_some();
        assert!(if found { is_hit(0.03) } else { !is_hit(-0.01) }, "{from} to {to}");
        blocked += u32::from(found);
    }
    assert!((30..270).contains(&blocked), "{blocked}");
}

#[test]
fn a_shut_door_blocks_sight_unless_it_is_glass() {
    for seed in SEEDS {
        let wall = Posed::new(seed).wall_with_gap([-0.6, 0.6], 0.0);
        let level = |more: &str| {
            watching(wall.clone(), "", [0.0, 0.0, -3.0]).placed(
                "doors",
                "Front",
                [0.0; 3],
                &format!("width: 1.2, {more}"),
            )
        };
        assert!(sees(&mut level("sight_layers: []").start()) && sees(&mut level("open: true").start()));
        let mut world = level("").start();
        assert!(!sees(&mut world));
        world.send(Input::OrderDoor("Front".into(), DoorOrder::Open)).run(40);
        assert!(sees(&mut world));
        assert!(why_after(&level(""), 9, |_| {}).contains("behind the shut door “Front”"));
    }
}

#[test]
fn the_cone_has_a_height_and_still_holds_what_crouches_at_the_feet() {
    for seed in SEEDS {
        let is_seen = |sight, target| sees(&mut watching(Posed::new(seed), sight, target).start());
        assert!(!is_seen("", [0.0, 6.0, 2.2]) && is_seen("vertical_angle: 180", [0.0, 6.0, 2.2]));
        assert!(is_seen("", [0.0, 4.0, -3.0]) && !is_seen("vertical_angle: 30", [0.0, 4.0, -3.0]));
        let mut world = watching(Posed::new(seed), "vertical_angle: 10", [0.0, 0.0, 2.7]).start();
        assert!(sees(world.send(Input::Crouch(world.id("B"), true))));
    }
    let why = why_after(&watching(Posed::new(0), "", [0.0, 6.0, 2.2]), 9, |_| {});
    assert!(why.contains("6 m above it, and it sees 45° up and down"), "{why}");
}

#[test]
fn a_head_above_a_wall_is_seen_more_slowly_and_crouching_hides_it() {
    for seed in SEEDS {
        let behind = |height: f32, sight| {
            watching(Posed::new(seed).slab("Wall", [-3.0, 0.0, -4.5], [3.0, height, -4.3]), sight, [0.0, 0.0, -5.0])
        };
        let times = [0.1, 0.9, 1.4, 1.9].map(|height| seconds_to_notice(&mut behind(height, "notice_time: 4").start()));
        let whole = times[0].unwrap();
        assert!(
            (times[1].unwrap() / whole - 1.5).abs() < 0.05 && (times[2].unwrap() / whole - 3.0).abs() < 0.1,
            "{times:?}"
        );
        assert_eq!(times[3], None);

        let mut world = behind(1.1, "").start();
        assert!(sees(&mut world) && !sees(world.send(Input::Crouch(world.id("B"), true))));
        let mut restored = behind(1.1, "").start();
        restored.0.restore(&world.0.snapshot()).unwrap();
        assert!(!sees(&mut restored) && sees(restored.send(Input::Crouch(world.id("B"), false))));
    }
}

#[test]
fn each_zone_has_its_own_range_and_rate() {
    let zones = "notice_time: 4, angle: 60, near_range: 2, near_rate: 4, peripheral_range: 6, peripheral_rate: 0.5";
    for seed in SEEDS {
        let time = |target| seconds_to_notice(&mut watching(Posed::new(seed), zones, target).start());
        let is_about = |time: Option<f32>, expected: f32| time.is_some_and(|time| (time - expected).abs() < 0.05);
        assert!(is_about(time([0.0, 0.0, 4.0]), 4.0 / (4.0 * 1.5)), "behind it, and near");
        assert!(is_about(time([3.0, 0.0, 3.0]), 4.0 / (0.5 * 1.5)), "beside it");
        assert!(is_about(time([0.0, 0.0, -3.0]), 4.0 / (1.5 * 2.0)), "ahead");
        assert_eq!([time([0.0, 0.0, 5.5]), time([6.5, 0.0, 3.0])], [None, None]);
    }
}

#[test]
fn a_shadow_slows_noticing_or_with_no_notice_time_shortens_the_range() {
    for seed in SEEDS {
        let in_shadow = |sight, z: f32, visibility: f32| {
            let more = format!("visibility: {visibility:?}");
            watching(Posed::new(seed), sight, [0.0, 0.0, z]).volume(
                "shadows",
                "Nook",
                "Box(2, 2, 9)",
                [0.0, 0.0, -2.0],
                &more,
            )
        };
        let times = [1.0, 0.25, 0.0].map(|it| seconds_to_notice(&mut in_shadow("notice_time: 3", -3.0, it).start()));
        assert!((times[1].unwrap() / times[0].unwrap() - 4.0).abs() < 0.1 && times[2].is_none(), "{times:?}");
        assert!(!sees(&mut in_shadow("", -0.1, 0.25).start()));

        let level = in_shadow("", 0.1, 0.25);
        let mut world = level.start();
        assert!(sees(&mut world));
        let deeper = Pose { position: level.at([0.0, 0.0, -5.0]), yaw: 0.0 };
        assert!(sees(world.send(Input::Place(world.id("B"), deeper))), "one who is watched cannot fade away");

        for sight in ["", "notice_time: 3"] {
            let why = why_after(&in_shadow(sight, -3.0, 0.25), 9, |_| {});
            assert!(why.contains("in the shadow “Nook”"), "{why}");
        }
    }
}

#[test]
fn a_body_and_a_door_that_should_be_shut_are_each_noticed_once() {
    for seed in SEEDS {
        let level =
            watching(Posed::new(seed).wall_with_gap([-0.6, 0.6], 0.0), r#"notices: ["body"]"#, [9.0, 0.0, -9.0])
                .placed("doors", "Vault", [0.0; 3], "width: 1.2, should_be_shut: true")
                .entity("Fallen", [0.0, 0.0, -3.0], r#"tags: ["body"]"#);
        let mut world = level.start();
        let noticed = |world: &mut Sandbox, order, ticks| {
            let mut lines = world.send(Input::OrderDoor("Vault".into(), order)).run(ticks);
            lines.retain(|line| line.starts_with("notices"));
            lines
        };
        assert!(noticed(&mut world, DoorOrder::Shut, 30).is_empty());
        assert_eq!(noticed(&mut world, DoorOrder::Open, 60), ["notices Fallen", "notices Vault"]);
        assert_eq!(world.key("noticed_door"), Some("Vault".into()));
        assert_eq!((world.key("noticed_position"), world.key("target")), (Some(level.at([0.0; 3]).into()), None));

        let mut restored = level.start();
        restored.0.restore(&world.0.snapshot()).unwrap();
        assert!(noticed(&mut restored, DoorOrder::Open, 300).is_empty() && restored.key("noticed_position").is_none());
        noticed(&mut restored, DoorOrder::Shut, 60);
        assert_eq!(noticed(&mut restored, DoorOrder::Open, 60), ["notices Vault"]);
    }
}

#[test]
fn a_noticed_entity_is_forgotten_when_it_leaves_the_world() {
    let level = watching(Posed::new(0), r#"notices: ["body"]"#, [0.0, 0.0, 9.0]).entity(
        "Fallen",
        [0.0; 3],
        r#"tags: ["body"]"#,
    );
    let mut world = level.start();
    world.run(2);
    assert_eq!(world.key("noticed_entity"), Some(Value::Entity(world.id("Fallen"))));
    world.send(Input::Despawn(world.id("Fallen"))).run(2);
    assert!(world.key("noticed_position").is_none() && world.entity("A").awareness().unwrap().noticed().is_empty());
}

#[test]
fn a_games_test_learns_who_looks_at_whom_and_a_replay_gives_its_answers() {
    let mut world = watching(Posed::new(0), "", [0.0; 3]).entity("Twin", [0.0; 3], PLAYER).start();
    let (a, b, twin) = (world.id("A"), world.id("B"), world.id("Twin"));
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = asked.clone();
    world.0.set_sight_test(Some(Arc::new(move |ray| {
        log.lock().unwrap().push((ray.looker, ray.target));
        ray.target == Some(twin)
    })));
    let mut recording = prowl_runtime::debug::Recording::new(&world.0);
    for _ in 0..5 {
        recording.step(&mut world.0);
    }
    assert_eq!(world.key("target"), Some(twin.into()));
    assert!(asked.lock().unwrap().contains(&(a, Some(b))));
    assert_eq!(recording.world_at(4).unwrap().find("A").unwrap().awareness().unwrap().targets().len(), 1);
}

#[test]
fn the_drawn_cone_holds_exactly_the_places_where_a_target_is_seen() {
    let level = watching(Posed::new(5).wall_with_gap([-1.0, 1.0], 0.0), "range: 10, lose_range: 0", [0.0; 3]).volume(
        "obstacles",
        "Crate",
        "Cylinder(0.4, 2.5)",
        [0.5, 0.0, -2.0],
        "",
    );
    let mut world = level.start();
    let guard = world.entity("A").feet();
    let outline =
        world.0.view.surroundings().visible_floor(world.entity("A").sight().unwrap(), guard, 1.0).remove(0).outline;
    let is_drawn = |point: Vec3| {
        let is_left = |a: Vec3, b: Vec3| (b - a).cross(point - a).y >= 0.0;
        outline.windows(2).any(|side| {
            is_left(guard.position, side[0]) && is_left(side[0], side[1]) && is_left(side[1], guard.position)
        })
    };
    let mut random = Random::new(1, 1);
    let (mut seen, mut wrong) = (0, 0);
    for _ in 0..400 {
        let position = level.at([random.between(-5.0, 5.0), 0.0, random.between(-8.0, 4.0)]);
        let is_seen = sees(world.send(Input::Place(world.id("B"), Pose { position, yaw: 0.0 })));
        seen += u32::from(is_seen);
        wrong += u32::from(is_seen != is_drawn(position));
    }
    assert!(seen > 50 && wrong <= 4, "{wrong} differ, and {seen} are seen");
}

#[test]
fn the_floor_under_a_balcony_is_drawn_exactly_where_a_target_is_seen() {
    for seed in 0..3 {
        let balcony = Posed::new(seed).slab("Balcony", [-12.0, 2.8, 3.0], [12.0, 3.0, 12.0]).slab(
            "Screen",
            [0.0, 0.0, -3.2],
            [3.0, 5.0, -3.0],
        );
        let level = balcony
            .entity("A", [0.0, 3.0, 5.0], r#"brain: (), sight: (range: 14, lose_range: 0, memory: 0, interval: 0)"#)
            .entity("B", [0.0; 3], r#"tags: ["player"]"#);
        let mut world = level.start();
        let guard = world.entity("A").feet();
        let drawn = world.0.view.surroundings().visible_levels(world.entity("A").sight().unwrap(), guard, 1.0);
        assert!(drawn.points.len() > 50, "seed {seed}");
        let mut shapes = Vec::new();
        world.0.draw_view(world.entity("A"), 1.0, &mut shapes);
        let (prowl_core::draw::Shape::Fan(fan), _) = &shapes[0] else { panic!("{:?}", shapes[0]) };
        assert!(
            fan[1..].iter().all(|end| (1.9..2.3).contains(&(*end - guard.position).dot(guard.forward()))),
            "{fan:?}"
        );
        let mut random = Random::new(seed, 1);
        for _ in 0..200 {
            let point = level.at([random.between(-9.0, 9.0), 0.0, random.between(-9.0, 6.0)]);
            let position = ((point / drawn.spacing).round() * drawn.spacing).with_y(point.y);
            let is_seen = sees(world.send(Input::Place(world.id("B"), Pose { position, yaw: 0.0 })));
            let is_at_screen = position.distance(level.at([1.5, 0.0, -3.1])) < 2.2;
            assert!(
                is_at_screen || is_seen == drawn.points.iter().any(|it| it.distance(position) < 0.01),
                "seed {seed}: {position}"
            );
        }
    }
}

#[test]
fn a_script_crouches_reads_shadows_and_turns_an_obstacle_to_glass() {
    let script = r#"fn on_message(name) {
        if name == "glass" { set_obstacle_glass("Screen", true); }
        if name == "solid" { set_obstacle_glass("Screen", false); }
        if name == "crouch" { set_crouching(true, find("B")); }
        if name == "ask" { print(`${has_line_of_sight(find("B"))} ${shadow_at(find("B"))} ${shadow_at(me())}`); }
    }"#;
    let level = Posed::new(1)
        .volume("obstacles", "Screen", "Box(4, 3, 0.2)", [0.0; 3], "")
        .volume("shadows", "Dark", "Box(2, 2, 2)", [0.0, 0.0, -3.0], "visibility: 0.25")
        .entity("A", [0.0, 0.0, 3.0], r#"script: (file: "a.rhai")"#)
        .entity("B", [0.0, 0.0, -3.0], "");
    let mut world = level.file("a.rhai", script).start();
    let mut tell = |name: &str| world.send(Input::Message(world.id("A"), name.into(), None)).log(2);
    let answers = ["ask", "glass", "ask", "solid", "ask", "crouch"].map(&mut tell).concat();
    assert_eq!(answers, ["false 0.25 1.0", "true 0.25 1.0", "false 0.25 1.0"]);
    assert!(world.entity("B").is_crouching() && !world.entity("A").is_crouching());
}

#[test]
fn in_shadow_follows_its_agent_into_a_shadow_and_out() {
    let tree = r#"(root: Selector(children: [
        InShadow(aborts: Both, children: [Sequence(children: [Log(text: "dark"), Wait(seconds: 99)])]),
        Sequence(children: [Log(text: "lit"), Wait(seconds: 99)])]))"#;
    for seed in 0..3 {
        let level = Posed::new(seed).volume("shadows", "Dark", "Box(2, 2, 2)", [0.0; 3], "visibility: 0.25");
        let mut world = level
            .clone()
            .entity("A", [-4.0, 0.0, 0.0], r#"brain: (logic: "a.tree.ron"), movement: ()"#)
            .file("a.tree.ron", tree)
            .start();
        world.send(Input::Order(world.id("A"), prowl_runtime::NavOrder::GoTo(level.at([4.0, 0.0, 0.0]))));
        assert_eq!(world.log(240), ["lit", "dark", "lit"]);
    }
}
