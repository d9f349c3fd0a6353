//! Each rule of the small tools, at its edges and with no world.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec3;
use prowl_runtime::math::Random;
use prowl_runtime::tactics::TrackerState::{Engaged, GaveUp, Searching};
use prowl_runtime::tactics::*;

#[test]
fn the_stop_distance_leaves_a_margin_and_is_never_negative() {
    assert!((stop_distance(2.0, 0.5) - 1.3).abs() < 1e-6);
    assert_eq!([stop_distance(0.2, 0.0), stop_distance(0.5, 0.5), stop_distance(0.0, 3.0)], [0.0; 3]);
}

#[test]
fn a_field_of_view_is_a_full_angle_with_its_edge_inside() {
    let sees =
        |x, y, z, degrees| in_field_of_view(Vec3::ONE, Vec3::NEG_Z * 37.0, Vec3::ONE + Vec3::new(x, y, z), degrees);
    assert!(sees(1.0, 0.0, -1.0, 90.0) && !sees(1.001, 0.0, -1.0, 90.0) && !sees(0.0, 1.001, -1.0, 90.0));
    assert!(sees(0.0, 0.0, -9.0, 0.0) && sees(0.0, 0.0, 0.0, 10.0));
    assert!(!sees(0.0, 0.0, 1.0, 359.9) && sees(0.0, 0.0, 1.0, 360.0) && sees(0.0, 0.0, 1.0, 1000.0));
}

#[test]
fn the_nearest_visible_target_is_in_range_in_the_cone_and_in_the_clear() {
    let from = Viewpoint { eye: Vec3::ZERO, forward: Vec3::X, range: 10.0, angle: 90.0 };
    let all =
        [("far", 10.01, 0.0), ("edge", 10.0, 0.0), ("behind", -1.0, 0.0), ("hidden", 2.0, 1.0), ("near", 5.0, -1.0)];
    let among = |count| {
        let candidates = all[..count].iter().map(|&(name, x, z)| (name, Vec3::new(x, 0.0, z)));
        nearest_visible(from, candidates, |_, to| to.z <= 0.0)
    };
    assert_eq!([0, 1, 2, 4, 5].map(among), [None, None, Some("edge"), Some("edge"), Some("near")]);
}

fn melee(weight: f32, bearing: f32) -> RingRequest {
    RingRequest { weight, range: 99.0, melee: true, bearing }
}

#[test]
fn a_ring_slot_is_on_the_ring_asked_for_near_the_bearing_and_stays_put() {
    let mut ring = SurroundRing::default();
    let ranged = |range| RingRequest { range, melee: false, ..melee(1.0, FRAC_PI_2) };
    let radii = [(1, melee(1.0, 0.0)), (2, ranged(2.9)), (3, ranged(3.1)), (4, ranged(50.0))]
        .map(|(id, request)| ring.assign(id, request).map(|slot| (slot.radius, slot.standby)));
    assert_eq!(radii, [1.5, 1.5, 4.5, 8.0].map(|radius| Some((radius, false))));

    let slot = ring.slot_of(3).unwrap();
    assert!(slot.position(Vec3::ONE).distance(Vec3::new(1.0, 1.0, 5.5)) < 1e-5);
    assert_eq!(ring.assign(3, RingRequest { bearing: -1.0, ..ranged(4.0) }), Some(slot));
    assert_eq!(ring.assign(5, melee(1.0, -3.0)).unwrap().bearing, PI, "bearings wrap round");
}

#[test]
fn a_full_ring_sends_equals_to_standby_and_lets_the_heavier_take_the_lightest_slot() {
    let mut ring = SurroundRing::new(&[Ring { radius: 5.0, slots: 1 }, Ring { radius: 1.0, slots: 2 }]);
    let (first, lightest) = (ring.assign("a", melee(2.0, 0.0)), ring.assign("b", melee(1.0, 0.0)));
    let waiting = ring.assign("c", melee(1.0, 0.0)).unwrap();
    assert!(waiting.standby && waiting.radius == 5.0 && first != lightest);
    assert_eq!(ring.assign("d", melee(1.0, 0.0)), None);

    assert_eq!(ring.assign("e", melee(3.0, 0.0)), lightest);
    assert_eq!((ring.slot_of("a"), ring.slot_of("b")), (first, None));
    assert!(!ring.has_room_further_in("c", melee(1.0, 0.0), |_| true));
    assert!(ring.release("a") && !ring.release("a"));
    assert_eq!(ring.assign("c", melee(1.0, 0.0)), Some(waiting));
    assert!(ring.has_room_further_in("c", melee(1.0, 0.0), |_| true));
    assert_eq!(ring.assign_where("d", melee(1.0, 0.0), |slot| slot.bearing != 0.0), None);
    assert_eq!(ring.assign("d", melee(1.0, PI)), first);
}

#[test]
fn ring_slots_stay_distinct_whatever_is_asked() {
    let (mut random, mut ring) = (Random::new(5, 0), SurroundRing::default());
    for _ in 0..3000 {
        let id = random.below(40);
        let (weight, range) = (random.below(3) as f32, random.between(0.0, 9.0));
        match random.below(4) {
            0 => _ = ring.release(id),
            kind => {
                _ = ring.assign(id, RingRequest { weight, range, melee: kind == 1, bearing: random.between(-9.0, 9.0) })
            }
        }
        let held: Vec<_> = ring.holders().collect();
        for (index, (id, slot)) in held.iter().enumerate() {
            let is_apart = |(other, theirs): &(usize, RingSlot)| {
                other != id && theirs.position(Vec3::ZERO).distance(slot.position(Vec3::ZERO)) > 1.0
            };
            assert!(held[..index].iter().all(is_apart));
        }
    }
}

#[test]
fn a_tracker_loses_contact_at_once_or_after_its_grace_and_searches_for_its_time() {
    let mut tracker = LostTargetTracker::new(0.0, 2.0);
    assert_eq!((tracker.state(), tracker.update(9.0, false), tracker.has_just_lost()), (GaveUp, GaveUp, false));
    assert_eq!((tracker.update(0.0, true), tracker.search_progress()), (Engaged, 0.0));
    assert_eq!(
        (tracker.update(0.0, false), tracker.has_just_lost(), tracker.search_progress()),
        (Searching, true, 0.0)
    );
    assert_eq!(
        (tracker.update(0.5, false), tracker.has_just_lost(), tracker.search_progress()),
        (Searching, false, 0.25)
    );
    assert_eq!((tracker.update(1.499, false), tracker.update(0.001, false)), (Searching, GaveUp));
    assert_eq!(tracker.search_progress(), 1.0);

    tracker.grace = 1.0;
    tracker.engage();
    assert_eq!((tracker.update(0.9, false), tracker.update(0.9, true)), (Engaged, Engaged));
    assert_eq!((1..).find(|_| tracker.update(1.0 / 60.0, false) == Searching), Some(60));
    assert_eq!(tracker.update(1.9, true), Engaged);
    assert_eq!(tracker.goal(Vec3::X, Vec3::Z), Vec3::X);
    tracker.reset();
    assert_eq!(tracker.goal(Vec3::X, Vec3::Z), Vec3::Z);
    tracker.then = GiveUp::WanderThere;
    assert_eq!(tracker.goal(Vec3::X, Vec3::Z), Vec3::X);
    assert_eq!((tracker.state(), tracker.has_just_lost()), (GaveUp, false));
}

#[test]
fn aggro_is_floored_capped_on_first_contact_and_decays_in_a_line() {
    let mut table = AggroTable::default();
    assert_eq!((table.top(), table.value(1), table.is_empty()), (None, 0.0, true));
    [(2, 10.0), (1, 10.0), (3, 4.0), (3, -9.0), (3, f32::NAN)]
        .into_iter()
        .for_each(|(id, amount)| table.add(id, amount));
    assert_eq!((table.top(), table.value(3), table.len()), (Some(1), 0.0, 3));
    let greeted = [3, 3, 3, 2].map(|id| {
        table.first_contact(id, 3.0, 7.0);
        table.value(id)
    });
    assert_eq!(greeted, [3.0, 6.0, 7.0, 10.0]);

    table.decay(2.0, 1.5);
    table.prune(3.99);
    assert_eq!(Vec::from_iter(table.iter()), [(1, 7.0), (2, 7.0), (3, 4.0)]);
    table.prune(4.0);
    table.remove(1);
    table.decay(100.0, 1.0);
    assert_eq!(Vec::from_iter(table.iter()), [(2, 0.0)]);
    table.clear();
    assert_eq!(table.len(), 0);
}

#[test]
fn the_aggro_focus_moves_only_after_the_dwell_and_past_the_margin() {
    let mut table = AggroTable::default();
    assert_eq!(table.update_focus(0.0, 2.0, 5.0), None);
    table.add('a', 10.0);
    assert_eq!(table.update_focus(0.0, 2.0, 5.0), Some('a'), "with no focus there is no dwell");
    table.add('b', 16.0);
    assert_eq!([1.99, 0.01].map(|dt| table.update_focus(dt, 2.0, 5.0)), [Some('a'), Some('b')]);
    table.add('a', 11.0);
    assert_eq!(table.update_focus(9.0, 2.0, 5.0), Some('b'), "a lead of just the margin is not enough");
    table.add('a', 0.01);
    assert_eq!(table.update_focus(0.0, 2.0, 5.0), Some('a'));
    table.remove('a');
    assert_eq!((table.focus(), table.update_focus(0.0, 2.0, 5.0)), (None, Some('b')));
}

fn bands() -> [Band; 3] {
    [(30.0, Tactic::Kite), (2.0, Tactic::Melee), (6.0, Tactic::Strafe)]
        .map(|(max_distance, tactic)| Band { max_distance, tactic })
}

#[test]
fn the_narrowest_band_that_covers_a_distance_wins_in_any_order() {
    use Tactic::*;
    for turn in 0..3 {
        let mut listed = bands();
        listed.rotate_left(turn);
        let picked = [0.0, 2.0, 2.01, 6.0, 30.0, 30.01].map(|distance| pick_tactic(listed, distance, Approach));
        assert_eq!(picked, [Melee, Melee, Strafe, Strafe, Kite, Approach]);
    }
    assert_eq!(pick_tactic([], 1.0, Hold), Hold);
    assert!(Tactic::ALL.iter().all(|tactic| tactic.name() == format!("{tactic:?}")));
}

#[test]
fn a_gate_acts_strictly_past_its_threshold_and_fleeing_beats_a_state_beats_a_block() {
    use GateEffect::*;
    let gate = |threshold| StatGate { threshold, effect: BlockMelee };
    let acts = |threshold| [29.9, 30.0, 30.1].map(|stat| gate(threshold).check(stat).is_some());
    assert_eq!(
        (acts(Threshold::Below(30.0)), acts(Threshold::Above(30.0))),
        ([true, false, false], [false, false, true])
    );

    let effects =
        [BlockMelee, ForceState("Rage".into()), BlockRanged, ForceState("Calm".into()), BlockSummon, ForceFlee];
    let of = |count: usize| GateVerdict::from_iter(&effects[..count]);
    assert_eq!((of(5).must_flee, of(5).state.as_deref()), (false, Some("Rage")));
    assert_eq!((of(6).must_flee, of(6).state), (true, None));
    assert!(of(4).allows(Tactic::Summon) && !of(5).allows(Tactic::Summon));
    let picked = [(0, 1.0), (1, 1.0), (2, 9.0), (3, 9.0), (6, 1.0)]
        .map(|(count, distance)| of(count).pick_tactic(bands(), distance, Tactic::RangedAttack));
    assert_eq!(picked, [Tactic::Melee, Tactic::Strafe, Tactic::Kite, Tactic::Hold, Tactic::Flee]);
}

#[test]
fn a_threat_is_weight_by_proximity_and_half_as_much_again_when_engaged() {
    let enemy = |distance, is_engaged| Threat { weight: 2.0, distance, is_engaged };
    let alone = [(0.0, false), (0.0, true), (5.0, false), (20.0, true), (25.0, true)]
        .map(|(distance, is_engaged)| threat_score([enemy(distance, is_engaged)], 20.0));
    assert_eq!(alone, [2.0, 3.0, 1.5, 0.0, 0.0]);
    assert_eq!(threat_score([enemy(0.0, true), enemy(10.0, false)], 20.0), 4.0);
    assert_eq!((threat_score([], 20.0), threat_score([enemy(0.0, true)], 0.0)), (0.0, 0.0));
}

#[test]
fn tension_goes_round_its_phases_at_its_thresholds() {
    use TensionPhase::*;
    let mut director = TensionDirector::new(TensionSettings { smoothing: 0.0, ..TensionSettings::default() });
    let steps = [
        (1.0, 0.19, Rest),
        (1.0, 0.2, BuildUp),
        (1.0, 0.1, BuildUp),
        (1.0, 0.09, Rest),
        (1.0, 5.0, BuildUp),
        (1.0, 0.69, BuildUp),
        (1.0, 0.7, Peak),
        (3.9, 0.0, Peak),
        (0.1, 0.7, Peak),
        (0.0, 0.69, Relax),
        (7.9, 1.0, Relax),
        (0.1, 1.0, Rest),
    ];
    for (dt, threat, phase) in steps {
        assert_eq!((director.update(dt, threat), director.level()), (phase, threat.min(1.0)), "{dt} s of {threat}");
    }

    let (mut coarse, mut fine) = (TensionDirector::default(), TensionDirector::default());
    coarse.update(2.0, 1.0);
    (0..120).for_each(|_| _ = fine.update(1.0 / 60.0, 1.0));
    assert!((coarse.level() - 0.632).abs() < 1e-3 && (fine.level() - coarse.level()).abs() < 1e-4);
    coarse.reset();
    assert_eq!((coarse.phase(), coarse.level()), (Rest, 0.0));
}

#[test]
fn a_noise_is_heard_within_the_smaller_of_its_reach_and_the_range_in_3d() {
    let mut bus = NoiseBus::default();
    bus.register("keen", Vec3::new(3.0, 4.0, 0.0), 100.0);
    bus.register("dull", Vec3::new(2.0, 0.0, 0.0), 2.0);
    let heard = |bus: &NoiseBus<&'static str>, reach, by| Vec::from_iter(bus.emit(Vec3::ZERO, reach, by));
    assert_eq!([1.99, 4.99, 5.0].map(|reach| heard(&bus, reach, None).len()), [0, 1, 2]);
    assert_eq!(heard(&bus, 9.0, Some("keen")), ["dull"]);
    assert!(bus.move_to("dull", Vec3::X * 2.01) && !bus.move_to("nobody", Vec3::ZERO));
    assert_eq!(heard(&bus, 9.0, None), ["keen"]);
    assert!(bus.unregister("keen") && !bus.unregister("keen") && heard(&bus, 9.0, None).is_empty());
}

#[test]
fn an_alert_is_held_for_its_time_and_raising_it_again_moves_and_restarts_it() {
    let mut alert = AlertMemory::default();
    alert.raise(Vec3::X, 2.0);
    alert.update(1.5);
    assert_eq!((alert.point(), alert.time_left()), (Some(Vec3::X), 0.5));
    alert.raise(Vec3::Z, 2.0);
    alert.update(1.999);
    assert_eq!(alert.point(), Some(Vec3::Z));
    alert.update(0.001);
    assert_eq!((alert.point(), alert.time_left()), (None, 0.0));
    alert.raise(Vec3::X, 0.0);
    assert_eq!(alert.point(), None);
}

#[test]
fn pain_holds_the_last_attacker_for_its_time() {
    let mut pain = PainMemory::default();
    pain.record("first", 3.0);
    pain.update(2.0);
    pain.record("second", 3.0);
    let held = (1..).find(|_| {
        assert_eq!(pain.attacker(), Some("second"));
        pain.update(1.0 / 60.0);
        pain.attacker().is_none()
    });
    assert_eq!(held, Some(180));
    pain.record("third", 3.0);
    pain.clear();
    assert_eq!((pain.attacker(), pain.time_left()), (None, 0.0));
}
