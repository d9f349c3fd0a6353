//! Ring slots at a bearing.

use prowl_runtime::logic::Value;
use prowl_runtime::math::{Pose, Random};
use prowl_runtime::{Input, Vec3};

use super::house::{GUARDS, agent, floor, player, project, start};

#[test]
fn each_hunter_takes_the_slot_nearest_to_its_bearing_and_follows_a_target_that_turns() {
    for (side, seed) in [("World", 0), ("Target", 1), ("Target", 2)] {
        let mut random = Random::new(seed, 0);
        let first = random.between(-180.0, 60.0);
        let bearings = [first, first + 120.0, first + 240.0];
        let hunter = |index: usize| {
            let brain = format!(r#""a.tree.ron", blackboard: {{"bearing": {:?}}}"#, bearings[index]);
            agent(GUARDS[index], Vec3::new(index as f32, 0.0, 6.0), "sight: (angle: 360)")
                .replace(r#""a.tree.ron""#, &brain)
        };
        let level = format!(
            "{} entities: [{}{}]",
            floor(30.0, ""),
            String::from_iter((0..3).map(hunter)),
            player(Vec3::ZERO, "")
        );
        let root = format!(
            r#"HoldRingSlot(key: Key("slot"), range: 8, side: {side}, bearing: Key("bearing"), children: [Wait(seconds: 99)])"#
        );
        let mut world = start(&project(&level, &root, "", &[]));
        for _ in 0..3 {
            let yaw = random.between(-3.0, 3.0);
            world.send(Input::Place(world.id("Player"), Pose { position: Vec3::ZERO, yaw })).wait(2.0);
            for (name, bearing) in GUARDS.iter().zip(bearings) {
                let Some(&Value::Vec3(slot)) = world.entity(name).key("slot") else { panic!("{name} has no slot") };
                let front = if side == "Target" { yaw } else { 0.0 };
                let wanted = Pose { position: Vec3::ZERO, yaw: front - bearing.to_radians() };
                // The slots are 30° apart, and a hunter changes only for one that is clearly nearer.
                assert!(wanted.degrees_to(slot) <= if side == "Target" { 22.5 } else { 15.1 }, "{name} {side}");
            }
        }
    }
}

#[test]
fn a_script_asks_for_a_slot_at_a_bearing() {
    let script = r#"fn on_update() {
        if hold_ring_slot_at(find("B"), 90, "World", 8) == Succeeded { set("slot", claimed_position("RingSlot")); }
    }"#;
    let mut world = crate::sandbox::Sandbox::of("Wait(seconds: 99)", "", script);
    world.log(10);
    let Some(Value::Vec3(slot)) = world.key("slot") else { panic!("A has no slot") };
    assert!((slot - world.position("B")).normalize().distance(Vec3::X) < 0.01, "{slot}");
}
