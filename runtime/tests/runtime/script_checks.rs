//! What the checker finds in scripts, and what it must leave alone.

use prowl_runtime::logic::Severity;

use crate::sandbox::{Sandbox, project};

const LEVEL: &str = r#"entities: [(name: "A", brain: (logic: "a.machine.ron", blackboard: {"health": 9}))]"#;
const FILES: [(&str, &str); 5] = [
    (
        "prowl.ron",
        r#"(keys: [(name: "ammo", holds: Int, from_game: true)], events: [(name: "alarm", from_game: true)])"#,
    ),
    (
        "a.machine.ron",
        r#"(states: [(name: "Calm"), (name: "Tense")], transitions: [(from: Any, to: "Tense", event: "alarm")])"#,
    ),
    ("rest.behavior.ron", r#"(name: "Rest", task: Wait())"#),
    ("imp.prefab.ron", "()"),
    ("other.rhai", r#"fn on_start() { set("gossip", 1); }"#),
];

/// The body is on line 3. The rest follows the function.
fn warnings(body: &str, rest: &str) -> Vec<String> {
    let script =
        format!("let range = 2.0; let memory = #{{}};\nfn act(who) {{\n{body}\n}}\nfn helper(x) {{ x }}\n{rest}");
    let project = project(LEVEL, &[&FILES[..], &[("a.rhai", &script)]].concat());
    assert!(project.findings().iter().all(|finding| finding.severity == Severity::Warning), "{:?}", project.findings());
    project.findings().iter().map(ToString::to_string).collect()
}

#[test]
fn a_name_that_leads_nowhere_gets_one_warning_with_its_line_unless_that_is_quiet() {
    for (body, expected) in [
        ("go_too(who);", "There is no function `go_too`. Did you mean `go_to`?"),
        ("let n = 1 + helpr(2);", "Did you mean `helper`?"),
        ("position().lenght()", "Did you mean `length`?"),
        ("this.helpr(1);", "There is no function `helpr`"),
        ("[1].map(|x| nonesuch(x))", "There is no function `nonesuch`"),
        ("print(`${nonesuch()}`)", "There is no function `nonesuch`"),
        ("switch who { 1 | 2 | 3 => nonesuch() }", "There is no function `nonesuch`"),
        ("loop { break nonesuch(); }", "There is no function `nonesuch`"),
        ("Fn(\"helpr\").call(1)", "There is no function `helpr`"),
        ("helper(1, 2)", "`helper` takes 1 argument, but is given 2"),
        ("go_to()", "`go_to` takes 1, 2 or 3 arguments, but is given 0"),
        ("who.me()", "`me` is not a method"),
        ("this.rnage > 1", "There is no field `rnage`. Did you mean `range`?"),
        ("this.memroy.x ?? 3", "There is no field `memroy`"),
        ("this?.memroy[0]", "There is no field `memroy`"),
        ("this[\"rnage\"] = 1;", "There is no field `rnage`"),
        ("get(\"helth\")", "`get` names `helth`, but nothing writes that key. Did you mean `health`?"),
        ("get_or(\"typo\", 1)", "`get_or` names `typo`"),
        ("has(\"typo\")", "`has` names `typo`"),
        ("unset(\"typo\")", "`unset` names `typo`"),
        ("key_of(who, \"typo\")", "`key_of` names `typo`"),
        ("who.key_of(\"typo\")", "`key_of` names `typo`"),
        ("force_state(\"Tens\", who)", "no state machine has that state. Did you mean `Tense`?"),
        ("stat_gate(1, \"below\", 2, \"ForceState Tens\")", "`stat_gate` names `Tens`"),
        ("force_behavior(\"Rst\")", "Did you mean `Rest`?"),
        ("fire(\"alram\")", "no transition waits for that event. Did you mean `alarm`?"),
        ("spawn_prefab(\"ipm.prefab.ron\", who)", "Did you mean `imp.prefab.ron`?"),
        ("set_logic(\"imp.prefab.ron\")", "`set_logic` names `imp.prefab.ron`, but the project has no such"),
        ("run_query(\"a.query.ron\")", "`run_query` names `a.query.ron`"),
    ] {
        let found = warnings(body, "");
        assert!(
            matches!(&found[..], [only] if only.starts_with("a.rhai:3: ") && only.contains(expected)),
            "{body}: {found:?}"
        );
        assert_eq!(warnings(&format!("{body} // quiet"), ""), [""; 0], "{body}");
    }
}

#[test]
fn a_valid_script_gets_no_warning() {
    for (body, rest) in [
        (r#"get("health") + get("ammo") + get("target_distance") + get("gossip") + key_of(who, "health")"#, ""),
        ("set(\n\"mine\", 1); get(\"mine\")", ""),
        (r#"for key in ["a", "b"] { set(key, 1); } get("a")"#, ""),
        (r#"get(`slot${who}`); force_state(who); force_behavior(()); set_logic(())"#, ""),
        (r#"force_state("Calm"); force_behavior("Rest"); fire("alarm"); stat_gate(1, "below", 2, "BlockMelee")"#, ""),
        (r#"set_logic("a.machine.ron"); spawn_prefab("imp.prefab.ron", who, 2)"#, ""),
        ("// nonesuch(); get(\"typo\")\nprint(\"nonesuch() this.typo\")", ""),
        (
            r#"this.memory.get("x"); get(this.memory, "x"); get("abc", 0); this.memory.set("y", 1); this.get("range")"#,
            "",
        ),
        (r#"has("anything")"#, "fn has(thing) { true }"),
        (r#"this.memory.anything ?? this.memory["else"] ?? this.memory?.deep?.er ?? this["RANGE".to_lower()]"#, ""),
        (r#"let a = [3, 1]; a.sort(); a.push(-a[0]); if 1 in a && 2 !in 0..=9 { a.len() + a.len + abs(-1) }"#, ""),
        (
            r#"debug(type_of(1)); 1.type_of(); is_def_var("a"); who.distance(); "a b".split(" "); max(1, 2).to_float()"#,
            "",
        ),
        (r#"let f = |x| x; f.call(1); call(f, 1); Fn("helper").call(1); this.helper(1); parse_int("1")"#, ""),
        (r#"if is_def_fn("extra", 0) { extra(); }"#, ""),
        ("let m = #{ n: 1, twice: || this.n * 2 }; m.thrice = || this.n * 3; m.twice() + m.thrice()", ""),
        ("let m = #{ n: 1 }; m.outer()", "fn outer() { this.inner() } fn inner() { this.n }"),
        (r#"[#{ n: 1 }].map(first); [#{ n: 1 }].map("second")"#, "fn first() { this.n } fn second() { this.n }"),
        ("helper(1, 2)", "fn helper(x, y) { x + y }"),
    ] {
        assert_eq!(warnings(body, rest), [""; 0], "{body}");
    }
}

#[test]
fn a_helper_that_is_given_the_fields_has_them_checked() {
    assert_eq!(
        warnings("this.far()", "fn far() { this.rnage }"),
        ["a.rhai:6: There is no field `rnage`. Did you mean `range`?"]
    );
}

#[test]
fn nested_switches_do_not_hold_the_checker_up() {
    let arm = "switch who { 0|1|2|3|4|5|6|7|8|9|10|11|12|13|14|15|16|17|18|19|20|21|22|23|24|25|26|27|28|29 => ";
    assert_eq!(warnings(&format!("{}1{}", arm.repeat(7), "}".repeat(7)), ""), [""; 0]);
}

#[test]
fn a_property_that_a_map_lacks_is_nothing() {
    let script = r#"let memory = #{};
        fn on_start() { let m = #{ y: 1 }; print(`${m.x ?? 3} ${m.y ?? 3} ${m["x"] ?? 4} ${this.memory.a?.b ?? 5} ${m.len()}`); }"#;
    assert_eq!(Sandbox::of("Wait()", "", script).log(1), ["3 1 4 5 1"]);
}
