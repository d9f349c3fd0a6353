//! A script orders and asks about any entity, and its callbacks get more.

use prowl_runtime::perception::Noise;
use prowl_runtime::{EventKind, Input, Vec3};

use crate::sandbox::{Sandbox, project};

const LEVEL: &str = r#"entities: [(name: "A", position: (15, 0, 15), script: (file: "a.rhai"), hearing: ()),
    (name: "B", team: 1, movement: (), sight: (), hearing: (), brain: (blackboard: {"health": 30})),
    (name: "C", team: 1, position: (0, 0, -8), tags: ["player"], movement: ()),
    (name: "D", team: 2, position: (-9, 0, 0), movement: ())]"#;

fn world_with(script: &str) -> Sandbox {
    Sandbox::new(LEVEL, &[("a.rhai", script)])
}

#[test]
fn a_script_orders_another_entity_and_follows_its_progress() {
    let script = r#"let last = "";
        fn on_start() { go_to(find("C"), 3, find("B")); set_pace(2, find("B")); }
        fn on_update() {
            let b = find("B");
            let status = nav_status(b);
            if status == this.last { return; }
            this.last = status;
            print(`${status} ${has_path(b)} ${remaining_distance(b) > 7.0} ${destination(b) == ()}`);
            if status == "Arrived" { print(`${targets(b)[0]} ${can_see(find("C"), b)} ${can_see(find("C"))} ${key_of(find("B"), "health")}`); }
        }"#;
    let mut world = world_with(script);
    let expected = ["Idle false false true", "Moving true true false", "Arrived false false true", "C true false 30"];
    assert_eq!(world.log(80), expected);
    assert!((world.entity("B").feet().position.z + 5.0).abs() < 0.1);
}

#[test]
fn each_order_does_for_another_entity_what_it_does_for_the_own() {
    for order in [
        "go_to(vec3(6, 0, 2), 1.5, who)",
        "follow(find(\"D\"), 2, who)",
        "flee(find(\"C\"), 11, who)",
        "flee(vec3(1, 0, 0), 4, who)",
        "drive(vec3(1, 0, 1), who)",
        "go_to(vec3(6, 0, 2), 0, who); stop(who)",
        "warp(vec3(3, 0, 3), who)",
        "set_focus(find(\"D\"), who); raise_alert(vec3(1, 2, 3), 9, who)",
        "drive(steer_seek(find(\"D\"), 2, who), who)",
    ] {
        let script = format!(r#"fn on_start() {{ let who = find("B"); {order}; }}"#);
        let own_level =
            LEVEL.replace(r#"script: (file: "a.rhai"), "#, "").replace("team: 1, m", r#"script: (file: "a.rhai"), m"#);
        let [by_other, by_itself] = [LEVEL, &own_level].map(|level| {
            let mut world = Sandbox::new(level, &[("a.rhai", &script)]);
            world.log(90);
            (world.entity("B").pose(), world.entity("B").alert())
        });
        assert_eq!(by_other, by_itself, "{order}");
    }
}

#[test]
fn every_question_about_another_entity_gets_the_answer_that_it_would_give_itself() {
    let questions = "nav_status destination top_speed has_path is_path_partial is_trapped waiting_for wait_reason \
        is_held_on_link targets in_contact focus squad squadmates alert last_attacker top_aggro tracker_state remaining_distance \
        can_see(c, is_aware_of(c, last_known_position(c, awareness(c,";
    for question in questions.split_whitespace() {
        let call = if question.contains('(') { format!("{question} b)") } else { format!("{question}(b)") };
        let script = format!(
            r#"fn on_start() {{ if name() == "B" {{ go_to(find("C")); set_focus(find("C")); raise_alert(me(), 9); deal_damage(me(), 1, find("C")); }} }}
            fn on_message() {{ let b = find("B"); let c = find("C"); print(`${{{call}}}`); }}"#
        );
        let level = LEVEL
            .replace("team: 1, m", r#"script: (file: "a.rhai"), squad: "s", m"#)
            .replace("team: 2", r#"squad: "s""#);
        let mut world = Sandbox::new(&level, &[("a.rhai", &script), ("prowl.ron", r#"(squads: [(name: "s")])"#)]);
        world.log(10);
        for name in ["A", "B"] {
            world.send(Input::Message(world.id(name), "ask".into(), None));
        }
        let answers = world.log(1);
        assert_eq!(answers[0], answers[1], "{question}");
    }
}

#[test]
fn a_script_names_who_made_a_noise_or_dealt_damage() {
    let script = r#"fn on_start() {
        make_noise(20, "shot", (), find("C")); make_noise(20, "crash", vec3(1, 0, 0), ());
        deal_damage(find("B"), 1, find("D")); deal_damage(find("B"), 2, ()); deal_damage(find("B"), 3);
    }"#;
    let mut world = world_with(script);
    world.log(1);
    let (mut noises, mut attackers) = (Vec::new(), Vec::new());
    for event in world.0.events().iter().filter(|event| event.agent == world.id("B")) {
        match &event.kind {
            EventKind::NoiseHeard(noise) => noises.push((noise.instigator, noise.position.round())),
            EventKind::Damaged { attacker, .. } => attackers.push(*attacker),
            _ => {}
        }
    }
    assert_eq!(noises, [(Some(world.id("C")), Vec3::new(0.0, 0.0, -8.0)), (None, Vec3::X)]);
    assert_eq!(attackers, [Some(world.id("D")), None, Some(world.id("A"))]);
}

#[test]
fn a_script_finds_the_nearest_agent_from_any_point_and_within_a_range() {
    let script = r#"fn on_start() {
        let point = vec3(-7, 0, 0);
        print(`${nearest_agent()} ${nearest_agent((), point)} ${nearest_agent(1, point)} ${nearest_agent(1, point, 6.9) == ()}`);
        print(nearest_agent((), find("B"), 8.5));
    }"#;
    assert_eq!(world_with(script).log(1), ["B D B true", "C"]);
}

#[test]
fn a_noise_comes_with_its_loudness_if_the_callback_takes_it() {
    for (params, text, expected) in
        [("at, who, kind, loudness", "loudness.round()", "6.0"), ("at, who, kind", "kind", "bang")]
    {
        let script = format!("fn on_noise_heard({params}) {{ print({text}); }}");
        assert_eq!(project(LEVEL, &[("a.rhai", &script)]).findings().len(), 0);
        let noise =
            Noise { position: Vec3::new(11.0, 0.0, 15.0), reach: 10.0, instigator: None, kind: Some("bang".into()) };
        assert_eq!(world_with(&script).send(Input::MakeNoise(noise)).log(2), [expected]);
    }
}

#[test]
fn on_state_enter_runs_after_the_last_exit_and_before_the_first_think() {
    let machine = r#"(states: [(name: "One", tasks: [Log(text: "One thinks {mood}"), Wait(seconds: 9)]),
        (name: "Two", tasks: [Log(text: "Two thinks {mood}"), Wait(seconds: 9)])], transitions: [(from: States(["One"]), to: "Two", min_time: 0.5)])"#;
    let script = r#"
        fn on_start() { print("start"); }
        fn on_state_enter(state) { print(`in ${state} ${time_in_state()}`); set("mood", state + "!"); }
        fn on_state_exit(state) { print(`out ${state}`); set("mood", "gone"); }
        fn on_state_update(state, dt) { set("dt", dt); set("tick", dt()); }"#;
    let level =
        r#"entities: [(name: "A", brain: (logic: "a.machine.ron", think_interval: 0.25), script: (file: "a.rhai"))]"#;
    let mut world = Sandbox::new(level, &[("a.machine.ron", machine), ("a.rhai", script)]);
    assert_eq!(world.log(60), ["start", "in One 0.0", "One thinks One!", "out One", "in Two 0.0", "Two thinks Two!"]);
    assert_eq!([world.number("dt"), world.number("tick")], [0.25, 1.0 / 60.0]);
}

#[test]
fn a_script_asks_for_the_route_the_keys_the_search_and_the_partner_of_another_entity() {
    let script = r#"fn on_start() { if name() == "A" { make_noise(30, "thud", vec3(3, 0, 3), ()); } }
        fn on_update() { if name() != "A" { meet("chat"); } }
        fn on_message() { for it in [find("B"), me()] {
            print(`${route_name(it)} ${has_key_to("Vault", it)} ${can_search(it)} ${meeting_partner(it)} ${noticed(it).len()}`);
        } }"#;
    let level = r#"doors: [(name: "Vault", position: (15, 0, 0), key_tags: ["key"])], routes: [(name: "Rounds", waypoints: [()])],
        entities: [(name: "A", position: (0, 0, -3), tags: ["body"], script: (file: "a.rhai")),
        (name: "B", script: (file: "a.rhai"), movement: (), hearing: (), sight: (angle: 360, notices: ["body"]), tags: ["key"], shared_route: "Rounds"),
        (name: "C", position: (2, 0, 0), script: (file: "a.rhai"), movement: ())]"#;
    let mut world = Sandbox::new(level, &[("a.rhai", script)]);
    world.log(30);
    world.send(Input::Message(world.id("A"), "ask".into(), None));
    assert_eq!(world.log(1), ["Rounds true true C 1", " false false  0"]);
}
