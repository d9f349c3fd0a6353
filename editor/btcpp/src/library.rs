//! The nodes that BehaviorTree.CPP comes with, and the built-in nodes that mean the same.

use prowl_core::logic::{Arg, Call, Declaration, Param, Role, Value};

use super::model::{self, Direction};
use super::names::{key_to_xml, port_of};
use super::{GROUP, ports};

/// The kind of the decorator that holds a node's pre- and post-conditions.
pub const CONDITIONS_KIND: &str = "PrePostConditions";

/// Each as its attribute, its parameter, and how a row reads. Pre-conditions are in the order that they are tested in.
pub const CONDITIONS: [(&str, &str, &str); 8] = [
    ("_failureIf", "failure_if", "fail if"),
    ("_successIf", "success_if", "succeed if"),
    ("_skipIf", "skip_if", "skip if"),
    ("_while", "only_while", "only while"),
    ("_onSuccess", "on_success", "on success"),
    ("_onFailure", "on_failure", "on failure"),
    ("_onHalted", "on_halted", "on halt"),
    ("_post", "post", "afterwards"),
];

/// What makes a subtree share its caller's keys: in format 4, in a `SubTreePlus`, and in a `SubTree` of format 3.
pub const SHARING: [&str; 3] = ["_autoremap", "__autoremap", "__shared_blackboard"];

const TEXT: &str = "std::string";
/// The most seconds that a built-in node takes.
const MAX_SECONDS: f32 = 1e6;

/// Ports by name, with their text.
pub type Ports<'a> = [(&'a str, &'a str)];

pub fn is_condition(attribute: &str) -> bool {
    CONDITIONS.iter().any(|(name, ..)| *name == attribute)
}

pub fn is_subtree_tag(tag: &str) -> bool {
    matches!(tag, "SubTree" | "SubTreePlus")
}

/// What format 4 calls a node.
pub fn modern_id(id: &str) -> &str {
    match id {
        "SequenceStar" => "SequenceWithMemory",
        "RetryUntilSuccesful" => "RetryUntilSuccessful",
        _ => id,
    }
}

/// Gives the ports of a Parallel the names that they have in format 4.
pub fn modernize_parallel(ports: &mut Vec<(&str, &str)>) {
    let has = |ports: &Ports, name: &str| ports.iter().any(|(port, _)| *port == name);
    // With one threshold, it fails only when that is out of reach.
    if has(ports, "threshold") && !has(ports, "failure_count") {
        ports.push(("failure_count", "-1"));
    }
    for (old, new) in
        [("threshold", "success_count"), ("success_threshold", "success_count"), ("failure_threshold", "failure_count")]
    {
        if !has(ports, new) {
            ports.iter_mut().filter(|(port, _)| *port == old).for_each(|(port, _)| *port = new);
        }
    }
}

/// A library node as a kind of the game's, for when no built-in node means the same.
#[rustfmt::skip]
pub fn declaration(id: &str) -> Option<Declaration> {
    use Role::{Composite, Condition, Decorator, Task};
    let (role, inputs, description): (Role, &Ports, &str) = match id {
        "Sequence" | "ReactiveSequence" | "Fallback" | "ReactiveFallback" => (Composite, &[], ""),
        "Inverter" | "ForceSuccess" | "ForceFailure" | "KeepRunningUntilFailure" => (Decorator, &[], ""),
        "AlwaysSuccess" | "AlwaysFailure" => (Task, &[], ""),
        "SequenceWithMemory" => (Composite, &[], "A sequence that, after a failure, goes on from the child that failed."),
        "AsyncSequence" => (Composite, &[], "A sequence that gives up the tick between its children."),
        "AsyncFallback" => (Composite, &[], "A selector that gives up the tick between its children."),
        "Parallel" => (Composite, &[("success_count", "int"), ("failure_count", "int")], "Runs its children at once, until so many have succeeded or so many have failed."),
        "ParallelAll" => (Composite, &[("max_failures", "int")], "Runs its children at once and to their ends, and fails if so many did."),
        "IfThenElse" => (Composite, &[], "Runs its second child if its first succeeds, and otherwise its third."),
        "WhileDoElse" => (Composite, &[], "Runs its second child for as long as its first succeeds, and otherwise its third."),
        "TryCatch" => (Composite, &[("catch_on_halt", "bool")], "Runs its children in order, and its last only if another fails."),
        "Switch2" | "Switch3" | "Switch4" | "Switch5" | "Switch6" => (Composite, &[("variable", "")], "Runs the child of the case that matches, or else its last."),
        "Repeat" => (Decorator, &[("num_cycles", "int")], "Runs its child so many times, unless it fails. -1 is for ever."),
        "RetryUntilSuccessful" => (Decorator, &[("num_attempts", "int")], "Runs its child so many times, unless it succeeds. -1 is for ever."),
        "Timeout" => (Decorator, &[("msec", "unsigned int")], "Halts its child and fails after so many milliseconds."),
        "Delay" => (Decorator, &[("delay_msec", "unsigned int")], "Starts its child after so many milliseconds."),
        "RunOnce" => (Decorator, &[("then_skip", "bool")], "Runs its child once, and from then on is skipped or repeats the result."),
        "Precondition" => (Decorator, &[("if", TEXT), ("else", TEXT)], "Starts its child if a script is true, and otherwise gives a status."),
        "LoopInt" | "LoopBool" | "LoopDouble" | "LoopString" => (Decorator, &[("queue", ""), ("if_empty", TEXT)], "Runs its child for each value of a queue."),
        "SkipUnlessUpdated" => (Decorator, &[("entry", "")], "Is skipped unless a key has been written since it last ran."),
        "WaitValueUpdate" => (Decorator, &[("entry", "")], "Starts its child once a key has been written."),
        "WasEntryUpdated" => (Task, &[("entry", "")], "Succeeds if a key has been written since it last ran."),
        "Sleep" => (Task, &[("msec", "unsigned int")], "Waits for so many milliseconds."),
        "SetBlackboard" => (Task, &[("output_key", TEXT), ("value", "")], "Writes a key."),
        "UnsetBlackboard" => (Task, &[("key", TEXT)], "Unsets a key."),
        "Script" => (Task, &[("code", TEXT)], "Runs a BehaviorTree.CPP script."),
        "ScriptCondition" => (Condition, &[("code", TEXT)], "Holds if a BehaviorTree.CPP script is true."),
        _ => return None,
    };
    let mut kind = model::blank(id, role, description);
    inputs.iter().for_each(|(port, cpp_type)| _ = model::add_port(&mut kind.params, port, Direction::In, cpp_type));
    for case in 1..=id.strip_prefix("Switch").and_then(|cases| cases.parse().ok()).unwrap_or(0) {
        model::add_port(&mut kind.params, &format!("case_{case}"), Direction::In, TEXT);
    }
    if id.starts_with("Loop") {
        model::add_port(&mut kind.params, "value", Direction::Out, "");
    }
    match id {
        "Script" => kind.summary("Script {code}"),
        "ScriptCondition" => kind.summary("If script {code}"),
        _ => kind,
    }
    .into()
}

/// The decorator that holds a node's pre- and post-conditions.
pub fn conditions_declaration() -> Declaration {
    let description = "The BehaviorTree.CPP scripts that run before and after its child.";
    let mut kind = model::blank(CONDITIONS_KIND, Role::Decorator, description);
    kind.summary = "Scripts".to_owned();
    for (attribute, param, words) in CONDITIONS {
        model::add_port(&mut kind.params, param, Direction::In, TEXT).description = format!("Its `{attribute}`.");
        kind.summary += &format!("[, {words} {{{param}}}]");
    }
    kind
}

/// Whether a kind is the library's node of that ID, and not a game's that has taken the name.
pub fn has(id: &str, kind: &Declaration) -> bool {
    declaration(id).is_some_and(|own| {
        let is_known = |param: &Param| own.params.iter().any(|known| port_of(known) == port_of(param));
        model::accepts_as_many(own.role, kind.role) && kind.params.iter().all(is_known)
    })
}

/// Whether a node's work is to run a script.
pub fn runs_script(id: &str) -> bool {
    matches!(id, "Script" | "ScriptCondition" | "Precondition")
}

/// Whether it hangs on a node's ports that a built-in node means the same.
pub fn has_twin_at_times(id: &str) -> bool {
    matches!(id, "Parallel" | "Repeat" | "RetryUntilSuccessful" | "Timeout" | "Delay" | "Sleep")
}

/// The built-in node that means the same as a library node with these ports and this many children. That of a Delay
/// is the Wait to put before its child.
pub fn built_in(id: &str, ports: &Ports, children: usize) -> Option<Call> {
    let text = |name: &str| ports.iter().find(|(port, _)| *port == name).map(|(_, text)| *text);
    let whole = |name: &str| text(name)?.trim().parse::<i64>().ok();
    let seconds = |name: &str| {
        whole(name).map(|msec| (msec as f64 / 1000.0) as f32).filter(|seconds| (0.0..=MAX_SECONDS).contains(seconds))
    };
    // There -1 is for ever and 0 is never. Here 0 is for ever.
    let rounds = |call: Call, port: &str, param: &str| match whole(port)? {
        -1 => Some(call),
        count => (count > 0).then(|| call.with(param, count)),
    };
    let until_failure = || Call::new("Repeat").with("stop_on_failure", true);
    Some(match id {
        "Sequence" | "AlwaysSuccess" => Call::new("Sequence"),
        "Fallback" | "AlwaysFailure" => Call::new("Selector"),
        "ReactiveSequence" => Call::new("Sequence").with("reactive", true),
        "ReactiveFallback" => Call::new("Selector").with("reactive", true),
        "Inverter" => Call::new("Inverter"),
        "ForceSuccess" => Call::new("Succeeder"),
        "ForceFailure" => Call::new("Failer"),
        "KeepRunningUntilFailure" => until_failure(),
        "Repeat" => rounds(until_failure(), "num_cycles", "times")?,
        "RetryUntilSuccessful" => rounds(Call::new("Retry"), "num_attempts", "attempts")?,
        "Timeout" => Call::new("TimeLimit").with("seconds", seconds("msec").filter(|&seconds| seconds > 0.0)?),
        "Sleep" => Call::new("Wait").with("seconds", seconds("msec")?),
        "Delay" => Call::new("Wait").with("seconds", seconds("delay_msec")?),
        "UnsetBlackboard" => Call::new("ClearValue").with("key", ports::key("key", text("key")?)?),
        "SetBlackboard" => Call::new("SetValue")
            .with("key", ports::key("output_key", text("output_key")?)?)
            .with("value", ports::untyped("value", text("value")?)),
        "Parallel" => {
            let given = |name: &str, default: i64| text(name).map_or(Some(default), |_| whole(name));
            let (successes, failures, all) = (given("success_count", -1)?, given("failure_count", 1)?, children as i64);
            // A negative count is from the end. It also fails as soon as it can no longer succeed.
            let resolved = |count: i64| if count < 0 { all + 1 + count } else { count };
            match (resolved(successes), resolved(failures)) {
                (1, needed) if needed == all && successes > 0 => {
                    Call::new("Parallel").with("needs", Arg::Choice("Any".to_owned()))
                }
                (needed, failures) if needed == all && (1..=all).contains(&failures) => Call::new("Parallel"),
                _ => return None,
            }
        }
        _ => return None,
    })
}

/// The library node, with its ports, that means the same as a built-in node with this many children.
pub fn twin(kind: &Declaration, call: &Call, children: usize) -> Option<(&'static str, Vec<(&'static str, String)>)> {
    let arg = |name: &str| kind.arg(call, name);
    let literal = |name: &str| if let Some(Arg::Literal(value)) = arg(name) { Some(value) } else { None };
    let key = || if let Some(Arg::Key(key)) = arg("key") { Some(key_to_xml(key)) } else { None };
    let msec = || Some(("msec", format!("{:.0}", literal("seconds")?.as_number()? * 1000.0)));
    let rounds = |name: &str| match literal(name)? {
        Value::Int(0) => Some("-1".to_owned()),
        Value::Int(count) => i32::try_from(*count).ok().map(|count| count.to_string()),
        _ => None,
    };
    let counts =
        |successes: &str, failures: &str| vec![("success_count", successes.into()), ("failure_count", failures.into())];
    let is_reactive = literal("reactive") == Some(&Value::Bool(true));
    let (id, ports) = match call.kind.as_str() {
        "Sequence" if children == 0 => ("AlwaysSuccess", vec![]),
        "Selector" if children == 0 => ("AlwaysFailure", vec![]),
        "Sequence" => (if is_reactive { "ReactiveSequence" } else { "Sequence" }, vec![]),
        "Selector" => (if is_reactive { "ReactiveFallback" } else { "Fallback" }, vec![]),
        "Parallel" if arg("needs") == Some(&Arg::Choice("Any".to_owned())) => ("Parallel", counts("1", "-1")),
        "Parallel" => ("Parallel", counts("-1", "1")),
        "Inverter" => ("Inverter", vec![]),
        "Succeeder" => ("ForceSuccess", vec![]),
        "Failer" => ("ForceFailure", vec![]),
        "Repeat" if literal("times") == Some(&Value::Int(0)) => ("KeepRunningUntilFailure", vec![]),
        "Repeat" => ("Repeat", vec![("num_cycles", rounds("times")?)]),
        "Retry" => ("RetryUntilSuccessful", vec![("num_attempts", rounds("attempts")?)]),
        "TimeLimit" => ("Timeout", vec![msec()?]),
        "Wait" => ("Sleep", vec![msec()?]),
        "ClearValue" => ("UnsetBlackboard", vec![("key", key()?)]),
        "SetValue" => ("SetBlackboard", vec![("output_key", key()?), ("value", ports::write(arg("value")?))]),
        _ => return None,
    };
    // It is a twin only if reading it gives this node again, and so not for a Wait with a random part, say.
    let back = built_in(id, &Vec::from_iter(ports.iter().map(|(port, text)| (*port, text.as_str()))), children)?;
    let is_same = |param: &Param| ports::are_alike(param, arg(&param.name), kind.arg(&back, &param.name));
    let is_declared = |name: &String| kind.params.iter().any(|param| param.name == *name);
    (kind.params.iter().all(is_same) && call.args.keys().all(is_declared)).then_some((id, ports))
}

/// How a library node and its built-in twin can differ, if they can.
pub fn difference(id: &str, ports: &Ports) -> Option<String> {
    let has_pointer =
        |name: &str| ports.iter().any(|(port, text)| *port == name && ports::pointer(port, text).is_some());
    match id {
        "Repeat" | "RetryUntilSuccessful" => Some(format!(
            "`{id}` can run several rounds in one tick of BehaviorTree.CPP, where Prowl starts one a think."
        )),
        "SetBlackboard" | "UnsetBlackboard" if has_pointer("output_key") || has_pointer("key") => Some(format!(
            "`{id}` changes the very key that is in brackets, as in format 3. Later versions read a key's name from it."
        )),
        _ => None,
    }
}

/// A note for a node whose twin would not say what it is for.
pub fn explanation(id: &str) -> &'static str {
    match id {
        "AlwaysSuccess" => "Always succeeds.",
        "AlwaysFailure" => "Always fails.",
        _ => "",
    }
}

/// Whether the library has a node with this ID, so that no program can register another.
pub fn registers(id: &str) -> bool {
    declaration(modern_id(id)).is_some() || matches!(id, "SubTree" | "Finally")
}

/// Whether one of the game's kinds has a library node's ID, and would be mistaken for that node.
pub fn clashes_with(id: &str, kind: &Declaration) -> bool {
    let is_imported = kind.group == GROUP;
    match declaration(modern_id(id)) {
        Some(_) if !has(id, kind) => true,
        Some(own) => !is_imported && (own.params.len() != kind.params.len() || built_in(id, &[], 1).is_some()),
        None => id == "SubTree" || (!is_imported && registers(id)),
    }
}
