use prowl_core::brains::utility::{Behavior, Consideration, Curve, CurvePoint, Family, Segment};
use prowl_runtime::Vec3;
use prowl_runtime::logic::{EntityId, Target};
use prowl_runtime::math::Random;

use crate::probe::Rig;

fn preset(name: &str) -> Option<Curve> {
    Curve::presets().into_iter().find(|(known, _)| *known == name).map(|(_, curve)| curve)
}

#[test]
fn scores_match_the_worked_values() {
    let fall = Consideration { max: 20.0, curve: preset("Linear Fall"), ..Consideration::default() };
    assert_eq!([5.0, 20.0, f32::MAX, -3.0].map(|raw| fall.output(raw)), [0.75, 0.0, 0.0, 1.0]);
    let score = |outputs: &[f32], weight: f32, scale: f32| {
        Behavior { weight, considerations: vec![Consideration::default(); outputs.len()], ..Behavior::default() }
            .score(outputs.iter().copied(), scale)
    };
    let two = score(&[0.36; 2], 1.0, 1.0);
    assert!((two.product - 0.1296).abs() < 1e-6 && (two.utility - 0.186).abs() < 5e-4);
    assert!((score(&[0.8; 4], 1.0, 1.0).utility - 0.591).abs() < 5e-4);
    assert_eq!(
        [score(&[], 0.5, 0.5), score(&[0.9, 0.0], 9.0, 1.0), score(&[0.5], 9.0, 1.0)].map(|score| score.utility),
        [0.25, 0.0, 1.0]
    );
}

#[test]
fn a_falling_formula_of_any_family_ends_exactly_at_its_floor() {
    for (name, family) in Family::ALL {
        for floor in [0.0, 0.2] {
            let curve = Curve::Formula { family, falling: true, floor };
            assert_eq!(curve.at(1.0), floor, "{name}");
            assert!((curve.at(if name == "Bell" { 0.5 } else { 0.0 }) - 1.0).abs() < 1e-6, "{name}");
        }
    }
}

#[test]
fn a_curve_meets_its_points_never_overshoots_and_is_flat_beyond_them() {
    let mut random = Random::new(4, 0);
    for _ in 0..200 {
        let mut point = |_| CurvePoint {
            x: random.unit(),
            y: random.unit(),
            segment: [Segment::Linear, Segment::Smooth, Segment::Step][random.below(3)],
            ..Default::default()
        };
        let mut points: Vec<_> = (0..5).map(&mut point).collect();
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        let curve = Curve::Points(points.clone());
        assert_eq!([curve.at(0.0), curve.at(1.0)], [points[0].y, points[4].y]);
        for pair in points.windows(2) {
            let samples: Vec<f32> = (0..20)
                .map(|step| curve.at(pair[0].x + (pair[1].x - pair[0].x) * step as f32 / 20.0))
                .chain([pair[1].y])
                .collect();
            let direction = (pair[1].y - pair[0].y).signum();
            assert!(samples[0] == pair[0].y && samples.is_sorted_by(|a, b| (b - a) * direction > -1e-6), "{pair:?}");
        }
    }
}

/// Behaviors `a` and `b`, each scoring the key of its own name and running an endless probe.
fn pair(a: &str, b: &str, archetype: &str) -> Rig {
    let behavior = |name: &str, fields: &str| {
        format!(
            r#"(considerations: [(input: BlackboardValue(key: Key("{name}")))], logic: "{name}.tree.ron", {fields})"#
        )
    };
    Rig::new(&[
        (
            "set.archetype.ron",
            &format!(r#"(behaviors: [(behavior: "a.behavior.ron"), (behavior: "b.behavior.ron")], {archetype})"#),
        ),
        ("a.behavior.ron", &behavior("a", a)),
        ("b.behavior.ron", &behavior("b", b)),
        ("a.tree.ron", r#"(root: Probe(name: "a"))"#),
        ("b.tree.ron", r#"(root: Probe(name: "b"))"#),
    ])
}

#[test]
fn ties_go_to_the_earlier_and_a_challenger_must_beat_the_commit() {
    let mut rig = pair("commit: 0.25", "", "");
    assert_eq!([rig.after(1), rig.set("a", 0.5).set("b", 0.5).after(1), rig.set("b", 0.75).after(1)], ["", "a", "a"]);
    assert_eq!(rig.set("b", 0.76).think(), "!a +b b");
}

#[test]
fn a_higher_category_takes_over_whatever_the_scores_unless_commit_is_firm() {
    for (archetype, expected) in [("", "b"), ("commit_across_categories: true", "a")] {
        let mut rig = pair("category: Command, commit: 0.2", "category: Combat", archetype);
        assert_eq!(
            [rig.set("a", 0.99).after(1), rig.set("b", 0.05).after(1), rig.set("b", 0.3).after(1)],
            ["a", expected, "b"]
        );
    }
}

#[test]
fn a_veto_ends_a_behavior_and_starts_its_cooldown() {
    let mut rig = pair("cooldown: 0.5", "", "");
    assert_eq!(
        [
            rig.set("a", 0.9).set("b", 0.1).after(1),
            rig.set("a", 0.0).after(1),
            rig.set("a", 0.9).after(4),
            rig.after(1)
        ],
        ["a", "b", "b", "a"]
    );
}

#[test]
fn a_lock_holds_through_a_veto_until_it_times_out_or_the_behavior_is_done() {
    let mut rig = pair("", "category: Interrupt", "lock_timeout: 1.0");
    rig.set("a", 0.9).after(1);
    assert_eq!([rig.set("behavior_lock", true).set("a", 0.0).set("b", 1.0).after(10), rig.after(1)], ["a", "b"]);
    assert_eq!(
        [rig.set("behavior_lock", true).set("a", 1.0).set("b", 0.0).after(2), rig.set("behavior_done", true).after(1)],
        ["b", "a"]
    );
    assert_eq!([rig.get("behavior_lock"), rig.get("behavior_done")], [Some(false.into()), Some(false.into())]);
}

#[test]
fn a_finished_tree_ends_its_behavior_unless_it_loops() {
    for (looping, expected) in [(false, ""), (true, "a")] {
        let mut rig = Rig::new(&[
            ("set.archetype.ron", r#"(behaviors: [(behavior: "a.behavior.ron")])"#),
            ("a.behavior.ron", &format!(r#"(logic: "a.tree.ron", cooldown: 9, looping: {looping})"#)),
            ("a.tree.ron", "(root: Sequence())"),
        ]);
        assert_eq!([rig.after(1), rig.after(1)], ["a", expected]);
    }
}

#[test]
fn a_behavior_picks_its_best_target_and_cannot_compete_without_one() {
    let mut rig = Rig::new(&[
        ("set.archetype.ron", r#"(behaviors: [(behavior: "snipe.behavior.ron")])"#),
        ("snipe.behavior.ron", "(considerations: [(input: TargetDistance(), max: 20)])"),
    ]);
    assert_eq!(rig.after(1), "");
    let mut choice = |distances: [f32; 3]| {
        let target = |(distance, index)| {
            let mut target = Target::seen(EntityId::new(index, 0), Vec3::ZERO, 0);
            target.distance = distance;
            target
        };
        rig.bench.targets = distances.into_iter().zip(0..).map(target).collect();
        assert_eq!(rig.after(1), "snipe");
        rig.bench.chosen.unwrap()
    };
    assert_eq!(
        [[3.0, 15.0, 9.0], [3.0, 15.0, 16.0], [3.0, 15.0, 19.0]].map(&mut choice),
        [1, 1, 2].map(|index| EntityId::new(index, 0))
    );
}

#[test]
fn an_archetype_inherits_behaviors_and_can_change_their_scale() {
    let mut rig = Rig::new(&[
        (
            "child.archetype.ron",
            r#"(extends: "base.archetype.ron", behaviors: [(behavior: "a.behavior.ron", scale: 0.1)])"#,
        ),
        (
            "base.archetype.ron",
            r#"(behaviors: [(behavior: "a.behavior.ron"), (behavior: "b.behavior.ron", scale: 0.5)])"#,
        ),
        ("a.behavior.ron", "()"),
        ("b.behavior.ron", "()"),
    ]);
    assert_eq!(rig.after(1), "b");
}

#[test]
fn the_end_of_a_nested_behavior_leaves_the_outer_one_running() {
    let mut rig = Rig::new(&[
        ("outer.archetype.ron", r#"(behaviors: [(behavior: "live.behavior.ron")])"#),
        ("live.behavior.ron", r#"(name: "Live", cooldown: 99, logic: "a.machine.ron")"#),
        ("a.machine.ron", r#"(states: [(name: "Day", body: "inner.archetype.ron")])"#),
        ("inner.archetype.ron", r#"(behaviors: [(behavior: "eat.behavior.ron"), (behavior: "nap.behavior.ron")])"#),
        ("eat.behavior.ron", r#"(name: "Eat", cooldown: 99, task: Probe(name: "eat", ticks: 2))"#),
        ("nap.behavior.ron", r#"(name: "Nap", weight: 0.5, task: Probe(name: "nap"))"#),
    ]);
    assert_eq!([rig.after(1), rig.after(4)], ["Live › Eat › Day", "Live › Nap › Day"]);
}
