//! BehaviorTree.CPP's standard nodes, and their equivalents among Prowl's built-in nodes.

use prowl_core::logic::{Arg, Call, Declaration, Param, Role, Value};

use super::model::{self, Direction};
use super::names::{key_to_xml, port_of};
use super::{GROUP, ports};

/// The kind of the decorator that holds a node's pre- and post-conditions.
pub const CONDITIONS_KIND: &str = "PrePostConditions";

/// A pre- or post-condition: an attribute that holds a script.
pub struct PrePostCondition {
    pub attribute: &'static str,
    /// The parameter of [`CONDITIONS_KIND`] that holds the script.
    pub param: &'static str,
    /// The words before the script in the node's summary.
    label: &'static str,
}

/// The pre-conditions, in the order that the library tests them, and then the post-conditions.
pub const CONDITIONS: [PrePostCondition; 8] = [
    PrePostCondition { attribute: "_failureIf", param: "failure_if", label: "fail if" },
    PrePostCondition { attribute: "_successIf", param: "success_if", label: "succeed if" },
    PrePostCondition { attribute: "_skipIf", param: "skip_if", label: "skip if" },
    PrePostCondition { attribute: "_while", param: "only_while", label: "only while" },
    PrePostCondition { attribute: "_onSuccess", param: "on_success", label: "on success" },
    PrePostCondition { attribute: "_onFailure", param: "on_failure", label: "on failure" },
    PrePostCondition { attribute: "_onHalted", param: "on_halted", label: "on halt" },
    PrePostCondition { attribute: "_post", param: "post", label: "afterwards" },
];

/// The attributes that make a subtree share its caller's keys: in format 4, in a `SubTreePlus`, and in format 3.
pub const SHARING: [&str; 3] = ["_autoremap", "__autoremap", "__shared_blackboard"];

const TEXT: &str = "std::string";
/// The longest duration that a built-in node accepts.
const MAX_SECONDS: f32 = 1e6;

/// Ports by name, with their text.
pub type Ports<'a> = [(&'a str, &'a str)];

pub fn is_condition(attribute: &str) -> bool {
    CONDITIONS.iter().any(|condition| condition.attribute == attribute)
}

pub fn is_subtree_tag(tag: &str) -> bool {
    matches!(tag, "SubTree" | "SubTreePlus")
}

/// A node's ID in format 4.
pub fn format_4_id(id: &str) -> &str {
    match id {
        "SequenceStar" => "SequenceWithMemory",
        "RetryUntilSuccesful" => "RetryUntilSuccessful",
        _ => id,
    }
}

/// Gives the ports of a Parallel the names that they have in format 4.
pub fn modernize_parallel(ports: &mut Vec<(&str, &str)>) {
    let has = |ports: &Ports, name: &str| ports.iter().any(|(port, _)| *port == name);
    // With only `threshold`, the node fails only when too few children can still succeed.
    if has(ports, "threshold") && !has(ports, "failure_count") {
        ports.push(("failure_count", "-1"));
    }
    for (old, new) in
        [("threshold", "success_count"), ("success_threshold", "success_count"), ("failure_threshold", "failure_count")]
    {
        if !has(ports, new) {
            for (port, _) in ports.iter_mut().filter(|(port, _)| *port == old) {
                *port = new;
            }
        }
    }
}

/// Declares a library node as one of the game's kinds. That is used when it has no built-in equivalent.
#[rustfmt::skip]
pub fn declaration(id: &str) -> Option<Declaration> {
    use Role::{Composite, Condition, Decorator, Task};
    let (role, inputs, description): (Role, &Ports, &str) = match id {
        "Sequence" | "ReactiveSequence" | "Fallback" | "ReactiveFallback" => (Composite, &[], ""),
        "Inverter" | "ForceSuccess" | "ForceFailure" | "KeepRunningUntilFailure" => (Decorator, &[], ""),
        "AlwaysSuccess" | "AlwaysFailure" => (Task, &[], ""),
        "SequenceWithMemory" => (Composite, &[], "A sequence that, after a failure, resumes at the child that failed."),
        "AsyncSequence" => (Composite, &[], "A sequence that yields between its children."),
        "AsyncFallback" => (Composite, &[], "A selector that yields between its children."),
        "Parallel" => (Composite, &[("success_count", "int"), ("failure_count", "int")], "Runs its children in parallel, until the given number have succeeded or failed."),
        "ParallelAll" => (Composite, &[("max_failures", "int")], "Runs all its children in parallel until they end. Fails if the given number of them failed."),
        "IfThenElse" => (Composite, &[], "Runs its second child if its first succeeds, and otherwise its third."),
        "WhileDoElse" => (Composite, &[], "Runs its second child for as long as its first succeeds, and otherwise its third."),
        "TryCatch" => (Composite, &[("catch_on_halt", "bool")], "Runs its children in order. The last child runs only if an earlier one fails."),
        "Switch2" | "Switch3" | "Switch4" | "Switch5" | "Switch6" => (Composite, &[("variable", "")], "Runs the child of the case that matches, or else its last."),
        "Repeat" => (Decorator, &[("num_cycles", "int")], "Runs its child a number of times, unless it fails. -1 means forever."),
        "RetryUntilSuccessful" => (Decorator, &[("num_attempts", "int")], "Runs its child a number of times, unless it succeeds. -1 means forever."),
        "Timeout" => (Decorator, &[("msec", "unsigned int")], "Halts its child and fails after a time in milliseconds."),
        "Delay" => (Decorator, &[("delay_msec", "unsigned int")], "Starts its child after a time in milliseconds."),
        "RunOnce" => (Decorator, &[("then_skip", "bool")], "Runs its child once, and after that is skipped or returns the same result."),
        "Precondition" => (Decorator, &[("if", TEXT), ("else", TEXT)], "Starts its child if a script is true, and otherwise returns the given status."),
        "LoopInt" | "LoopBool" | "LoopDouble" | "LoopString" => (Decorator, &[("queue", ""), ("if_empty", TEXT)], "Runs its child for each value of a queue."),
        "SkipUnlessUpdated" => (Decorator, &[("entry", "")], "Is skipped unless a key has been written since it last ran."),
        "WaitValueUpdate" => (Decorator, &[("entry", "")], "Starts its child once a key has been written."),
        "WasEntryUpdated" => (Task, &[("entry", "")], "Succeeds if a key has been written since it last ran."),
        "Sleep" => (Task, &[("msec", "unsigned int")], "Waits for a time in milliseconds."),
        "SetBlackboard" => (Task, &[("output_key", TEXT), ("value", "")], "Writes a key."),
        "UnsetBlackboard" => (Task, &[("key", TEXT)], "Unsets a key."),
        "Script" => (Task, &[("code", TEXT)], "Runs a BehaviorTree.CPP script."),
        "ScriptCondition" => (Condition, &[("code", TEXT)], "Succeeds if a BehaviorTree.CPP script is true."),
        _ => return None,
    };
    let mut kind = model::new_kind(id, role, description);
    for (port, cpp_type) in inputs {
        model::add_port(&mut kind.params, port, Direction::In, cpp_type);
    }
    for case in 1..=id.strip_prefix("Switch").and_then(|cases| cases.parse().ok()).unwrap_or(0) {
        model::add_port(&mut kind.params, &format!("case_{case}"), Direction::In, TEXT);
    }
    if id.starts_with("Loop") {
        model::add_port(&mut kind.params, "value", Direction::Out, "");
    }
    Some(match id {
        "Script" => kind.summary("Script {code}"),
        "ScriptCondition" => kind.summary("If script {code}"),
        _ => kind,
    })
}

/// The decorator that holds a node's pre- and post-conditions.
pub fn conditions_declaration() -> Declaration {
    let description = "The BehaviorTree.CPP scripts that run before and after its child.";
    let mut kind = model::new_kind(CONDITIONS_KIND, Role::Decorator, description);
    kind.summary = "Scripts".to_owned();
    for PrePostCondition { attribute, param, label } in CONDITIONS {
        model::add_port(&mut kind.params, param, Direction::In, TEXT).description =
            format!("The script of the `{attribute}` attribute.");
        kind.summary += &format!("[, {label} {{{param}}}]");
    }
    kind
}

/// Whether a kind is the library node with this ID, and not a game's node that has the same name.
pub fn is_library_node(id: &str, kind: &Declaration) -> bool {
    declaration(id).is_some_and(|own| {
        let is_known = |param: &Param| own.params.iter().any(|known| port_of(known) == port_of(param));
        model::allow_same_children(own.role, kind.role) && kind.params.iter().all(is_known)
    })
}

/// Whether this library node runs a script.
pub fn runs_script(id: &str) -> bool {
    matches!(id, "Script" | "ScriptCondition" | "Precondition")
}

/// Whether this library node has a built-in equivalent only for some port values.
pub fn equivalent_depends_on_ports(id: &str) -> bool {
    matches!(id, "Parallel" | "Repeat" | "RetryUntilSuccessful" | "Timeout" | "Delay" | "Sleep")
}

/// The built-in equivalent of a library node with these ports and this many children. For a `Delay`, it is the Wait to
/// put before the child.
pub fn to_built_in(id: &str, ports: &Ports, children: usize) -> Option<Call> {
    let text = |name: &str| ports.iter().find(|(port, _)| *port == name).map(|(_, text)| *text);
    let integer = |name: &str| text(name)?.trim().parse::<i64>().ok();
    let seconds = |name: &str| {
        integer(name).map(|msec| (msec as f64 / 1000.0) as f32).filter(|seconds| (0.0..=MAX_SECONDS).contains(seconds))
    };
    // In the library, -1 means forever and 0 means never. In Prowl, 0 means forever.
    let iterations = |call: Call, port: &str, param: &str| match integer(port)? {
        -1 => Some(call),
        count @ 1.. => Some(call.with(param, count)),
        _ => None,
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
        "Repeat" => iterations(until_failure(), "num_cycles", "times")?,
        "RetryUntilSuccessful" => iterations(Call::new("Retry"), "num_attempts", "attempts")?,
        "Timeout" => Call::new("TimeLimit").with("seconds", seconds("msec").filter(|&seconds| seconds > 0.0)?),
        "Sleep" => Call::new("Wait").with("seconds", seconds("msec")?),
        "Delay" => Call::new("Wait").with("seconds", seconds("delay_msec")?),
        "UnsetBlackboard" => Call::new("ClearValue").with("key", ports::key("key", text("key")?)?),
        "SetBlackboard" => Call::new("SetValue")
            .with("key", ports::key("output_key", text("output_key")?)?)
            .with("value", ports::untyped("value", text("value")?)),
        "Parallel" => {
            let given = |name: &str, default: i64| if text(name).is_some() { integer(name) } else { Some(default) };
            let successes = given("success_count", -1)?;
            let failures = given("failure_count", 1)?;
            let all = children as i64;
            // -1 means all children, -2 all but one, and so on. The node also fails once it can no longer succeed.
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

/// The library equivalent, as its ID and ports, of a built-in node with this many children.
pub fn from_built_in(
    kind: &Declaration,
    call: &Call,
    children: usize,
) -> Option<(&'static str, Vec<(&'static str, String)>)> {
    let arg = |name: &str| kind.arg(call, name);
    let literal = |name: &str| if let Some(Arg::Literal(value)) = arg(name) { Some(value) } else { None };
    let key = || if let Some(Arg::Key(key)) = arg("key") { Some(key_to_xml(key)) } else { None };
    let msec = || Some(("msec", format!("{:.0}", literal("seconds")?.as_number()? * 1000.0)));
    let iterations = |name: &str| match literal(name)? {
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
        "Repeat" => ("Repeat", vec![("num_cycles", iterations("times")?)]),
        "Retry" => ("RetryUntilSuccessful", vec![("num_attempts", iterations("attempts")?)]),
        "TimeLimit" => ("Timeout", vec![msec()?]),
        "Wait" => ("Sleep", vec![msec()?]),
        "ClearValue" => ("UnsetBlackboard", vec![("key", key()?)]),
        "SetValue" => ("SetBlackboard", vec![("output_key", key()?), ("value", ports::write(arg("value")?))]),
        _ => return None,
    };
    // It is equivalent only if importing it gives the same node. A Wait with a random part fails this test.
    let reimported =
        to_built_in(id, &Vec::from_iter(ports.iter().map(|(port, text)| (*port, text.as_str()))), children)?;
    let is_same = |param: &Param| ports::are_equivalent(param, arg(&param.name), kind.arg(&reimported, &param.name));
    let is_declared = |name: &String| kind.params.iter().any(|param| param.name == *name);
    if kind.params.iter().all(is_same) && call.args.keys().all(is_declared) { Some((id, ports)) } else { None }
}

/// A warning, if a library node and its built-in equivalent can behave differently.
pub fn difference(id: &str, ports: &Ports) -> Option<String> {
    let refers_to_key =
        |name: &str| ports.iter().any(|(port, text)| *port == name && ports::key_reference(port, text).is_some());
    match id {
        "Repeat" | "RetryUntilSuccessful" => Some(format!(
            "`{id}` can run several iterations in one tick of BehaviorTree.CPP. Prowl starts at most one per think."
        )),
        "SetBlackboard" | "UnsetBlackboard" if refers_to_key("output_key") || refers_to_key("key") => Some(format!(
            "`{id}` changes the key in braces itself, as in format 3. Later versions of BehaviorTree.CPP read the name of the key to change from it."
        )),
        _ => None,
    }
}

/// The note for an imported node whose purpose would be unclear. An export recognizes this exact text and omits it.
pub fn default_note(id: &str) -> &'static str {
    match id {
        "AlwaysSuccess" => "Always succeeds.",
        "AlwaysFailure" => "Always fails.",
        _ => "",
    }
}

/// Whether the library has a node with this ID, so that a program cannot register another.
pub fn is_reserved_id(id: &str) -> bool {
    declaration(format_4_id(id)).is_some() || matches!(id, "SubTree" | "Finally")
}

/// Whether one of the game's kinds has a library node's ID, and would be mistaken for that node.
pub fn clashes_with(id: &str, kind: &Declaration) -> bool {
    let is_imported = kind.group == GROUP;
    match declaration(format_4_id(id)) {
        Some(_) if !is_library_node(id, kind) => true,
        Some(own) => !is_imported && (own.params.len() != kind.params.len() || to_built_in(id, &[], 1).is_some()),
        None => id == "SubTree" || (!is_imported && is_reserved_id(id)),
    }
}
