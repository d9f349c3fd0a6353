use prowl_runtime::Input;
use prowl_runtime::logic::Value;

use crate::sandbox::{Sandbox, project};

/// Logs how the function `f` ends as a task, and then waits.
const CALL_F: &str = r#"Sequence(children: [Selector(children: [Sequence(children: [ScriptTask(function: "f"), Log(text: "succeeded")]), Log(text: "failed")]), Wait(seconds: 99)])"#;

fn outcome_of(body: &str) -> Vec<String> {
    Sandbox::of(CALL_F, "", &format!("let n = 0;\nfn f(dt) {{\n{body}\n}}\nfn deeper(x) {{ 1 + deeper(x) }}")).run(4)
}

#[test]
fn a_task_returns_a_status_a_bool_or_nothing() {
    for body in ["", "true", "Succeeded", "this.n += 1; if this.n < 3 { Running } else { dt > 0.01 }"] {
        assert_eq!(outcome_of(body), ["logs: succeeded"], "{body}");
    }
    ["false", "Failed"].into_iter().for_each(|body| assert_eq!(outcome_of(body), ["logs: failed"]));
}

#[test]
fn a_script_that_goes_wrong_fails_its_node_with_a_message_and_the_world_goes_on() {
    for (body, message) in [
        ("loop {}", "a.rhai:2: It took over 100000 steps"),
        ("loop { try { loop {} } catch {} }", "endless loop"),
        ("deeper(1)", "a.rhai:2: Functions call each other over 16 deep"),
        ("let a = []; loop { a.push(1); }", "over the limit"),
        ("let a = [1]; loop { a += a; }", "over the limit"),
        ("let a = []; loop { a = [a]; }", "over the limit"),
        ("let a = #{}; loop { a = #{ a: a }; }", "over the limit"),
        ("let a = \"x\"; loop { a += a; }", "over the limit"),
        ("let a = []; a.pad(1000000000, 0);", "over the limit"),
        ("for i in 0..40 { this.n = [this.n]; }", "nested over 16 deep"),
        ("loop { find_path(me(), find(\"B\")); }", "over 256 searches"),
        ("let m = #{}; let i = 0; loop { m[`${i}`] = i; i += 1; }", "over the limit"),
        ("let m = #{}; let i = 0; loop { m[`${i}`] = m; i += 1; }", "over the limit"),
        ("this.n = #{}; let i = 0; loop { this.n[`${i}`] = i; i += 1; }", "over the limit"),
        ("let a = []; a.pad(2000, 0); a.map(|x| { let n = 0; while n < 9000 { n += 1; } n });", "steps in one call"),
        ("let s = \"\"; s.pad(9, \"\"); s.pad(9000, \"a\"); let t = s; s.replace(\"a\", t);", "over the limit"),
        ("this.m = sqrt(4);", "no field `m`. Did you mean `n`?"),
        ("sleep(100)", "cannot sleep"),
        ("timestamp()", "timestamp"),
        ("n += 1", "A field is written `this.n`"),
        ("this.n = || 1;", "The field `n` cannot be kept"),
        ("set(\"x\", 0.0 / 0.0)", "not finite"),
        ("go_to(7)", "a.rhai:3: go_to: Expected a position"),
        ("7", "must return Running"),
    ] {
        let lines = outcome_of(body);
        assert!(lines.len() == 2 && lines[0].contains(message) && lines[1] == "logs: failed", "{body}: {lines:?}");
    }
}

#[test]
fn an_error_is_logged_once_and_leaves_the_fields_as_they_were() {
    let mut run =
        Sandbox::of("Wait()", "", "let n = 0; fn on_update() { this.n += 1; if this.n > 2 { throw \"enough\"; } }");
    assert_eq!(run.run(30), ["has a script error: a.rhai:1: enough"]);
    assert_eq!(Vec::from_iter(run.entity("A").fields()), [("n", Value::Int(2))]);
}

#[test]
fn a_name_that_a_script_gets_wrong_is_reported_once() {
    let script = r#"fn on_update() { force_state("Nope"); enable_obstacle("Gat", true); enable_link("Lader", true); }"#;
    let lines = Sandbox::of("Wait()", "", script).run(9);
    assert!(
        lines.len() == 3 && lines.iter().zip(["`Nope`", "`Gat`", "`Lader`"]).all(|(line, name)| line.contains(name)),
        "{lines:?}"
    );
}

#[test]
fn a_script_reaches_no_file_and_not_the_platforms_maths() {
    for text in [
        "import \"prowl\" as p;",
        "eval(\"1\");",
        "let p = Fn(\"f\"); p.curry(p);",
        "let x = 2.0 ** 0.5;",
        "loop {}",
        "go_to(vec3(0, 0, 0));",
        "\n\nfn f( {",
    ] {
        let project = project("", &[("a.rhai", text)]);
        assert_eq!(project.findings().first().map(|finding| finding.line), Some(Some(text.lines().count())), "{text}");
    }
    let mut run = Sandbox::of("Wait()", "", "fn on_start() { print(`${sin(1e22)} ${exp(0.7)} ${pow(2, 0.3)}`); }");
    assert_eq!(run.run(1), [format!("logs: {} {} {}", libm::sin(1e22), libm::exp(0.7), libm::pow(2.0, 0.3))]);
}

#[test]
fn conditions_watch_services_tick_and_an_aborted_task_is_told() {
    let tree = r#"Selector(children: [ScriptCondition(function: "is_late", aborts: LowerPriority, children: [Wait(seconds: 99)]),
        ScriptService(function: "count", interval: 0.1, children: [ScriptTask(function: "work", on_abort: "tidy")])])"#;
    let script = r#"let n = 0; fn is_late() { time() > 0.49 } fn count() { this.n += 1; } fn work() { Running } fn tidy() { print(this.n); }"#;
    assert_eq!(Sandbox::of(tree, "", script).run(60), ["logs: 5"]);
}

#[test]
fn callbacks_follow_their_events() {
    let script = r#"
        fn on_start() { go_to(vec3(0, 0, -2)); }
        fn on_state_enter(state) { print(`in ${state}`); }
        fn on_state_exit(state) { print(`out ${state}`); }
        fn on_state_update(state) { set("last", state); }
        fn on_target_perceived(who) { print(`sees ${who} ${can_see(who)} ${key_of(who, "health")}`); send(who, "hello", 1.5); }
        fn on_target_lost(who) { print("lost"); go_to(vec3(0, 30, 0)); }
        fn on_destination_reached() { fire("there"); }
        fn on_path_failed() { print("no way"); }"#;
    let other = r#"let mood = "calm"; fn on_message(name, value, sender) { print(`${this.mood}: ${name} ${value} from ${sender}`); this.mood = "gone"; }
        fn on_update() { if time() > 3.0 { despawn(); } }"#;
    let level = r#"entities: [(name: "A", brain: (logic: "a.machine.ron"), script: (file: "a.rhai"), movement: (), sight: ()),
        (name: "B", position: (0, 0, -9), tags: ["player"], brain: (blackboard: {"health": 30}), script: (file: "b.rhai", fields: {"mood": "cross"}))]"#;
    let machine = r#"(states: [(name: "One"), (name: "Two")], transitions: [(from: Any, to: "Two", event: "there")])"#;
    let mut run = Sandbox::new(level, &[("a.machine.ron", machine), ("a.rhai", script), ("b.rhai", other)]);
    let logged: Vec<_> = run.run(400).iter().filter_map(|line| Some(line.strip_prefix("logs: ")?.to_owned())).collect();
    assert_eq!(logged, ["sees B true 30", "in One", "cross: hello 1.5 from A", "out One", "in Two", "lost", "no way"]);
    assert_eq!(run.key("last"), Some("Two".into()));
}

#[test]
fn a_tree_sends_a_message_and_a_script_makes_up_keys() {
    let script = r#"fn on_message(name, value) { set(name + "_key", value); set("copy", get(name + "_key")); set("typed", get_or("copy", false)); }"#;
    let mut run = Sandbox::of(r#"SendMessage(name: "new", value: 4)"#, "", script);
    run.run(2);
    assert_eq!(
        ["new_key", "copy", "typed"].map(|key| run.key(key)),
        [Some(Value::Int(4)), Some(Value::Int(4)), Some(false.into())]
    );
}

#[test]
fn a_script_asks_the_navmesh_steers_and_changes_the_level() {
    let script = r#"let step = 0;
        fn on_update(dt) {
            let far = vec3(0, 0, 28);
            switch this.step {
                0 => { print(`${path_length(me(), find("B"))} ${raycast(me(), far).blocked} ${find_path(me(), far).partial}`);
                       bake([vec3(-5, 0, 19), vec3(-5, 0, 30), vec3(5, 0, 30), vec3(5, 0, 19)], [0, 1, 2, 0, 2, 3]); }
                1 => { print(path_exists(me(), far)); set_obstacle("Wall", vec3(0, 0, 10), vec3(50, 2, 1)); }
                2 => print(path_exists(me(), far)),
                _ => drive(steer_arrive(vec3(-3, 0, 0), 3, 0.5) + steer_separation("player", 1, 1)),
            }
            this.step += 1;
        }"#;
    let mut run = Sandbox::of("Wait()", "", script);
    assert_eq!(run.run(200), ["logs: 10.0 true true", "logs: true", "logs: false"]);
    assert!((run.entity("A").pose().position.x + 3.0).abs() < 0.01);
}

#[test]
fn a_script_finds_the_nearest_goal_that_it_can_reach() {
    let script = r#"fn on_start() {
            let far = vec3(0, 0, 90);
            print(`${nearest_goal(me(), [far, find("B"), vec3(0, 0, 2)]).index} ${nearest_goal(me(), [far]) == ()}`);
        }"#;
    assert_eq!(Sandbox::of("Wait()", "", script).run(2), ["logs: 2 true"]);
}

#[test]
fn fields_are_in_the_hash_and_outlast_a_reload_unless_their_start_is_edited() {
    let level = r#"entities: [(name: "A", script: (file: "a.rhai"))]"#;
    let script = |step: i64| {
        format!(
            "let n = 0; let step = {step}; let past = []; fn on_update() {{ this.n += this.step; this.past = [this.n]; }}"
        )
    };
    let [mut run, other] = [1, 2].map(|step| Sandbox::new(level, &[("a.rhai", &script(step))]));
    assert_ne!(run.0.hash(), other.0.hash());
    run.run(5);
    for text in [script(10), "fn on_update( {".to_owned()] {
        run.send(Input::Reload(project(level, &[("a.rhai", &text)]).assets().clone())).run(1);
    }
    assert_eq!(run.entity("A").fields().next(), Some(("n", Value::Int(25))));
}

#[test]
fn many_scripts_give_one_hash_at_any_thread_count() {
    let entity = |index| {
        format!(
            r#"(name: "A{index}", position: ({}, 0, {}), brain: (logic: "a.tree.ron"), script: (file: "a.rhai"), movement: ())"#,
            index % 15 - 7,
            index / 15 - 7
        )
    };
    let level = format!("entities: [{}]", (0..200).map(entity).collect::<Vec<_>>().join(","));
    let script =
        r#"fn f() { set(`key${random(0, 30).to_int()}`, me()); go_to(random_point()); send(find("A0"), "hi"); }"#;
    let hash = |threads| {
        let mut run =
            Sandbox::new(&level, &[("a.tree.ron", r#"(root: ScriptTask(function: "f"))"#), ("a.rhai", script)]);
        let lines = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| run.run(30));
        assert!(lines.iter().all(|line| !line.contains("error")));
        run.0.hash()
    };
    assert_eq!(hash(1), hash(4));
}
