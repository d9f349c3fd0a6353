//! The small tools from trees, utility inputs and scripts, and squads.

use prowl_runtime::logic::Value;
use prowl_runtime::places::Claim;
use prowl_runtime::{Input, Vec3};

use crate::sandbox::Sandbox;

const FOR_EVER: &str = "children: [Wait(seconds: 999)]";
const SEES_ALL: &str = "sight: (angle: 360, range: 15, interval: 0, memory: 1)";

fn text(world: &Sandbox, key: &str) -> String {
    let Some(Value::Text(text)) = world.key(key) else { panic!("`{key}` holds no text") };
    text.to_string()
}

#[test]
fn the_stateless_tools_work_from_a_tree() {
    let tree = r#"Sequence(children: [StopDistance(attack_range: 2, key: Key("stop")),
        FindNearestVisible(key: Key("seen"), angle: 181), HasLineOfSight(target: Key("seen")),
        Inverter(children: [InFieldOfView(target: Key("seen"), angle: 179)]), InFieldOfView(target: Key("seen"), angle: 180),
        Inverter(children: [FindNearestVisible(key: Key("none"), angle: 360, range: 9.9)]),
        Inverter(children: [DealDamage(target: Key("seen"), within: 9.9)]), DealDamage(target: Key("seen"), amount: 4),
        MakeNoise(reach: 3, kind: "clang"), Log(text: "{stop} {seen} {none}"), Wait(seconds: 9)])"#;
    let mut world = Sandbox::of(tree, "", "");
    assert_eq!(world.run(2), ["logs: 1.4 B unset", "is hurt by A", "notices A"]);
    assert_eq!((world.entity("B").key("health"), world.0.noises()[0].reach), (Some(&Value::Int(26)), 3.0));
}

#[test]
fn the_tracker_follows_contact_and_not_memory() {
    let tree = |then| {
        format!(
            r#"TrackTarget(state: Key("hunt"), goal: Key("goal"), progress: Key("progress"), just_lost: Key("lost"), search_time: 3, then: {then}, interval: 0, {FOR_EVER})"#
        )
    };
    for (then, goal) in [("ReturnToSpawn", 0.0), ("WanderThere", 10.0)] {
        let mut world = Sandbox::of(&tree(then), SEES_ALL, "");
        assert_eq!(world.run(5), ["notices B", "is engaged"]);
        assert_eq!(
            (world.put("B", 19.0, 0.0).run(1), world.key("lost")),
            (vec!["is searching".to_owned()], Some(true.into()))
        );
        assert_eq!(world.run(90), ["loses B"]);
        assert!((world.number("progress") - 0.5).abs() < 1e-3 && world.key("lost") == Some(false.into()));
        assert_eq!(world.key("goal"), Some((Vec3::X * 10.0).into()));
        assert_eq!((world.run(90), text(&world, "hunt")), (vec!["gives up".to_owned()], "GaveUp".to_owned()));
        assert!(matches!(world.key("goal"), Some(Value::Vec3(at)) if at.x == goal));
    }
}

#[test]
fn aggro_chooses_the_target_over_the_nearest_and_holds_it() {
    let level = format!(
        r#"entities: [(name: "A", brain: (logic: "a.tree.ron"), {SEES_ALL}), (name: "Near", position: (2, 0, 0), tags: ["player"]),
        (name: "Far", position: (9, 0, 0), tags: ["player"])]"#
    );
    // The tree finishes again and again, and that must not let the target slip.
    let tree = "(root: KeepAggro(decay: 0, dwell: 2, margin: 10, children: [Wait(seconds: 0.3)]))";
    let mut world = Sandbox::new(&level, &[("a.tree.ron", tree)]);
    let (near, far) = (Some(world.id("Near").into()), Some(world.id("Far").into()));
    world.run(30);
    world.hurt("A", "Far", 50.0);
    let targets: Vec<_> = (0..300).map(|_| (world.run(1), world.key("target")).1).collect();
    let switched = targets.iter().position(|target| *target == far).unwrap();
    assert!((89..110).contains(&switched), "after {switched} ticks");
    assert!(
        targets[..switched].iter().all(|target| *target == near)
            && targets[switched..].iter().all(|target| *target == far)
    );
    world.hurt("A", "Near", 60.0).run(200);
    assert_eq!(world.key("target"), far, "a lead of just the margin");
    world.send(Input::EnableBrain(world.id("A"), false)).run(40);
    assert_eq!(world.key("target"), near);
}

#[test]
fn gates_limit_the_tactic_and_fleeing_beats_a_forced_state() {
    let gate =
        |more: &str, child: &str| format!(r#"StatGate(stat: Key("health"), interval: 0, {more}, children: [{child}])"#);
    let pick = format!(r#"PickTactic(key: Key("tactic"), melee: 10, strafe: 12, interval: 0, {FOR_EVER})"#);
    let fight = gate(
        r#"threshold: 20, effect: ForceState, state: "Rage""#,
        &gate("threshold: 10", &gate("threshold: 50, effect: BlockMelee", &pick)),
    );
    let machine = r#"(states: [(name: "Fight", body: "a.tree.ron"), (name: "Rage")])"#;
    let level = format!(
        r#"entities: [(name: "A", brain: (logic: "a.machine.ron", think_interval: 0, blackboard: {{"health": 50.0}}), {SEES_ALL}),
        (name: "B", position: (10, 0, 0), tags: ["player"])]"#
    );
    let mut world = Sandbox::new(&level, &[("a.tree.ron", &format!("(root: {fight})")), ("a.machine.ron", machine)]);
    let outcomes = [50.0, 49.0, 5.0, 15.0].map(|health: f32| {
        world.send(Input::SetKey(world.id("A"), "health".into(), Some(health.into()))).run(3);
        format!("{} {}", text(&world, "state"), text(&world, "tactic"))
    });
    assert_eq!(outcomes, ["Fight Melee", "Fight Strafe", "Fight Flee", "Rage Strafe"]);
}

#[test]
fn alerts_and_pain_are_held_for_their_time_from_a_tree() {
    let tree = r#"Sequence(children: [RaiseAlert(at: Key("home"), seconds: 1), Repeat(children: [Parallel(children: [
        Succeeder(children: [RecallAlert(key: Key("alert"))]), Succeeder(children: [RecallAttacker(key: Key("foe"))])])])])"#;
    let mut world = Sandbox::of(tree, "", "");
    world.hurt("A", "B", 1.0).run(60);
    assert!(world.key("alert").is_some());
    world.run(299);
    assert_eq!((world.key("alert"), world.key("foe")), (None, Some(world.id("B").into())));
    world.run(1);
    assert_eq!(world.key("foe"), None);
}

#[test]
fn scripts_reach_every_small_tool() {
    let script = r#"fn on_start() {
        let b = find("B");
        print(`${stop_distance(0.5)} ${in_field_of_view(b, 179)} ${in_field_of_view(b, 181)} ${nearest_visible("player", 10)}`);
        print(`${pick_tactic(5, #{ Kite: 30, Melee: 5 })} ${stat_gate(1, "below", 2, "BlockMelee")} ${pick_tactic(5, #{ Melee: 5 }, "Hold")}`);
        print(`${track(0, true, 2)} ${track(0, false, 2)} ${just_lost_contact()} ${track(1, false, 2)} ${search_progress()} ${reset_tracker()}`);
        add_aggro(b, 30); add_aggro(b, 30, 40); decay_aggro(5, 2);
        print(`${aggro(b)} ${top_aggro()} ${aggro_count()} ${aggro_focus(0, 9, 9)} ${threat_score(20)}`);
        clear_aggro(); raise_alert(b, 1); remember_attacker(b, 1); set_hearing(5); make_noise(1); deal_damage(b, 30);
        print(`${aggro_count()} ${alert().x} ${last_attacker()} ${listeners(99).len()} ${hold_ring_slot(b)}`);
    }
    fn on_message() { print(`${hold_ring_slot(find("B"))} ${claimed_position("RingSlot").x} ${is_on_standby()}`); release("RingSlot") }"#;
    let mut world = Sandbox::of("Wait()", "team: 1", script);
    let said = [
        "0.0 false true B",
        "Melee true Hold",
        "Engaged Searching true Searching 0.5 GaveUp",
        "30.0 B 1 B 0.5",
        "0 10.0 B 0 Running",
    ];
    assert_eq!(world.log(2), said);
    assert_eq!(
        (world.entity("B").key("health"), world.entity("A").hearing().unwrap().range),
        (Some(&Value::Int(0)), 5.0)
    );
    assert_eq!(world.send(Input::Message(world.id("A"), "go".into(), None)).log(1), ["Succeeded 8.5 false"]);
    assert_eq!(world.0.claims().count(), 0);
}

/// A to D are one squad that runs a tree. Only A can see, and it sees the target T.
fn squad(tree: &str, more: &[(&str, &str)], logic: &str) -> Sandbox {
    let member = |(name, x, sight, weight): (&str, i32, &str, i32)| {
        let brain = format!(r#"(logic: "{logic}", think_interval: 0, blackboard: {{"weight": {weight}}})"#);
        format!(
            r#"(name: "{name}", position: ({x}, 0, 0), team: 1, squad: "pack", movement: (), sight: {sight}, brain: {brain}),"#
        )
    };
    let members = [("A", 0, "(interval: 0)", 1), ("B", 3, "None", 2), ("C", 6, "None", 1), ("D", 9, "None", 1)];
    let level =
        format!(r#"entities: [{} (name: "T", position: (0, 0, -8), tags: ["player"])]"#, members.map(member).concat());
    let settings = r#"(squads: [(name: "pack", tokens: 2)], rings: [(radius: 1.5, slots: 2), (radius: 5, slots: 1)],
        keys: [(name: "weight", holds: Float, default: 1.0), (name: "plan", holds: Entity, squad: true, from_game: true)])"#;
    Sandbox::new(&level, &[&[("prowl.ron", settings), ("a.tree.ron", &format!("(root: {tree})"))], more].concat())
}

fn holders(world: &Sandbox) -> String {
    world.0.agents().filter(|agent| agent.claims().next().is_some()).map(|agent| agent.name().to_string()).collect()
}

#[test]
fn a_squad_shares_what_it_sees_while_it_does_and_its_blackboard() {
    let mut world = squad("Wait()", &[], "a.tree.ron");
    assert_eq!(world.run(3), ["notices T"; 4]);
    world.put("T", 0.0, 19.0).run(3);
    assert_eq!(world.entity("D").key("target_position"), Some(&Vec3::new(0.0, 0.0, -8.0).into()));
    assert_eq!(world.run(300), ["loses T"; 4]);

    let plan = Value::from(world.id("T"));
    world.send(Input::SetKey(world.id("C"), "plan".into(), Some(plan.clone()))).run(1);
    assert!(world.0.agents().all(|agent| agent.key("plan") == Some(&plan) && agent.squad() == Some("pack")));
    assert_eq!((world.0.squad_key("pack", "plan"), world.0.squad_key("pack", "weight")), (Some(&plan), None));
    world.send(Input::Despawn(world.id("T"))).run(1);
    assert!(world.0.squad_key("pack", "plan").is_none() && world.key("plan").is_none());
}

#[test]
fn tokens_go_by_weight_and_then_id_and_pass_on_when_a_holder_leaves() {
    let mut world =
        squad(r#"Sequence(children: [TakeToken(weight: Key("weight")), Wait(seconds: 99)])"#, &[], "a.tree.ron");
    world.send(Input::SetKey(world.id("D"), "weight".into(), Some(3.0.into()))).run(5);
    assert_eq!(holders(&world), "BD");
    world.send(Input::Despawn(world.id("D"))).run(5);
    assert_eq!(holders(&world), "AB");
    world.send(Input::EnableBrain(world.id("A"), false)).run(5);
    assert_eq!(holders(&world), "BC");
}

#[test]
fn a_ring_fills_from_the_inside_skips_what_is_off_the_mesh_and_ends_with_its_target() {
    let tree = format!(
        r#"HoldRingSlot(key: Key("slot"), standby: Key("standby"), weight: Key("weight"), interval: 0, {FOR_EVER})"#
    );
    let mut world = squad(&tree, &[], "a.tree.ron");
    let radii = |world: &Sandbox| {
        let ring = world.0.rings().next().unwrap().1;
        Vec::from_iter(world.0.agents().map(|agent| ring.slot_of(agent.id()).map_or(0.0, |slot| slot.radius)))
    };
    world.run(9);
    assert_eq!(radii(&world), [1.5, 1.5, 5.0, 0.0]);
    assert_eq!((world.entity("C").key("standby"), world.entity("D").key("slot")), (Some(&true.into()), None));
    world.send(Input::SetKey(world.id("D"), "weight".into(), Some(9.0.into()))).run(9);
    assert_eq!(radii(&world), [0.0, 1.5, 5.0, 1.5]);
    world.send(Input::Despawn(world.id("B"))).run(9);
    assert_eq!(radii(&world).iter().filter(|&&radius| radius == 1.5).count(), 2, "one has moved in");

    world.put("A", 19.0, 0.0).put("T", 19.0, -8.0).run(9);
    let places: Vec<_> = world.0.agents().flat_map(|agent| agent.claims()).collect();
    assert!(matches!(places[..], [(Claim::Ring(_), Some(at))] if (at.x - 17.5).abs() < 0.01), "{places:?}");
    world.send(Input::Despawn(world.id("T"))).run(1);
    assert_eq!((world.0.claims().count(), holders(&world)), (0, String::new()));
}

#[test]
fn utility_reads_squad_and_tactical_facts() {
    let inputs = [
        ("SquadSize()", 4.0),
        ("AlliesEngaged()", 3.0),
        ("DistanceToSquad()", 6.0),
        ("TokenFree()", 1.0),
        ("InCover()", 0.0),
        ("DistanceToCover()", f32::MAX),
        ("DistanceToSmartObject()", f32::MAX),
        ("ExposedToTarget()", 1.0),
        ("Aggro()", 7.0),
        ("PainTimeLeft()", 5.9),
        ("AlertTimeLeft()", 0.0),
        ("ThreatScore()", 0.0),
        ("Tension()", 0.0),
    ];
    let behavior = format!("(considerations: [{}])", inputs.map(|(input, _)| format!("(input: {input}),")).concat());
    let files = [("a.behavior.ron", &*behavior), ("a.archetype.ron", r#"(behaviors: [(behavior: "a.behavior.ron")])"#)];
    let mut world = squad("Wait()", &files, "a.archetype.ron");
    world.hurt("A", "T", 7.0).run(6);
    for (read, (input, wanted)) in world.entity("A").report().archetypes[0].behaviors[0].inputs.iter().zip(inputs) {
        assert!((read - wanted).abs() < 1e-3, "{input} gave {read}");
    }
}

#[test]
fn each_gate_forces_its_state_as_it_begins_to_hold_from_a_tree_or_a_script() {
    let gate = |below: u32, state: &str, child: &str| {
        format!(
            r#"StatGate(stat: Key("health"), threshold: {below}, effect: ForceState, state: "{state}", children: [{child}])"#
        )
    };
    let wait = "Wait(seconds: 999)";
    let script = r#"fn on_update(dt) { stat_gate(get("health"), "below", 70, "ForceState Two"); stat_gate(get("health"), "below", 30, "ForceState Three"); }"#;
    for (root, script) in [
        (gate(70, "Two", &gate(30, "Three", wait)), ""),
        (gate(30, "Three", &gate(70, "Two", wait)), ""),
        (wait.to_owned(), script),
    ] {
        let states =
            ["One", "Two", "Three"].map(|name| format!(r#"(name: "{name}", body: "a.tree.ron", quiet: true)"#));
        let level = r#"entities: [(name: "A", brain: (logic: "a.machine.ron", blackboard: {"health": 100.0}), script: (file: "a.rhai"))]"#;
        let (tree, machine) = (format!("(root: {root})"), format!("(states: [{}])", states.join(",")));
        let mut world = Sandbox::new(level, &[("a.tree.ron", &tree), ("a.machine.ron", &machine), ("a.rhai", script)]);
        let lines = [100.0, 60.0, 20.0].map(|health: f32| {
            world.send(Input::SetKey(world.id("A"), "health".into(), Some(health.into()))).run(120).join(", ")
        });
        assert_eq!(lines, ["enters One", "enters Two", "enters Three"], "{root}");
    }
}

#[test]
fn a_tracker_that_is_entered_again_takes_no_old_memory_for_contact() {
    let track = |seconds: u32| format!(r#"TrackTarget(state: Key("hunt"), children: [Wait(seconds: {seconds})])"#);
    let mut world = Sandbox::of(
        &format!("Sequence(children: [{}, Wait(seconds: 4), {}])", track(1), track(99)),
        "sight: (range: 1, memory: 30)",
        "",
    );
    world.run(90);
    world.hurt("A", "B", 1.0).run(300);
    assert_eq!((world.key("has_target"), text(&world, "hunt")), (Some(true.into()), "GaveUp".to_owned()));
}

#[test]
fn all_who_ask_at_once_get_a_place_while_any_is_free() {
    let beds = (0..19).map(|x| format!(r#"(name: "Bed {x}", position: ({x}, 0, 9), smart_object: (slots: [()]))"#));
    let agents = (0..20)
        .map(|z| format!(r#"(name: "{z}", position: (-9, 0, -{z}), brain: (logic: "a.tree.ron", think_interval: 0))"#));
    let tree = r#"(root: Selector(children: [Sequence(children: [PickSmartObject(radius: 99), Wait(seconds: 99)]),
        Sequence(children: [Log(text: "no bed"), Wait(seconds: 99)])]))"#;
    let level = format!("entities: [{}]", Vec::from_iter(beds.chain(agents)).join(","));
    let mut world = Sandbox::new(&level, &[("a.tree.ron", tree)]);
    assert_eq!((world.log(120), world.0.claims().count()), (vec!["no bed".to_owned()], 19));
}
