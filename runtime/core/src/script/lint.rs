//! Finds the mistakes that need only the script itself: callbacks, functions and fields that do not exist.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use super::engine::ENGINE;
use super::uses::{Call, Receiver, Uses};
use super::{CALLBACKS, Fault, Rhai, api};
use crate::logic::did_you_mean;

/// Rhai runs these itself, so the engine does not list them.
const KEYWORDS: [&str; 7] = ["Fn", "call", "debug", "is_def_fn", "is_def_var", "print", "type_of"];

/// For the name of each function, the numbers of arguments that it takes.
type Signatures = BTreeMap<String, BTreeSet<usize>>;

/// Rhai's functions and Prowl's.
static BUILT_IN: LazyLock<Signatures> = LazyLock::new(|| {
    let all = ENGINE.collect_fn_metadata(None, |it| Some((it.metadata.name.to_string(), it.metadata.num_params)), true);
    signatures_of(all)
});

fn signatures_of(functions: impl IntoIterator<Item = (String, usize)>) -> Signatures {
    let mut signatures = Signatures::new();
    for (name, count) in functions {
        signatures.entry(name).or_default().insert(count);
    }
    signatures
}

impl Rhai {
    /// These are warnings, since the rest of the script runs and the line may never be reached.
    pub(super) fn mistakes(&self, uses: &Uses) -> Vec<Fault> {
        let mut faults = Vec::from_iter(self.wrong_callbacks());
        faults.extend(self.wrong_calls(uses));
        faults.extend(self.wrong_fields(uses));
        faults
    }

    /// Callbacks that will never be called, or can only fail.
    fn wrong_callbacks(&self) -> impl Iterator<Item = Fault> + '_ {
        self.functions.iter().filter(|(name, _)| name.starts_with("on_")).filter_map(|(name, &wanted)| {
            let message = match CALLBACKS.iter().find(|(known, _)| known == name) {
                Some(&(_, given)) if wanted <= given => return None,
                Some((_, given)) => {
                    format!("`{name}` takes {wanted} parameters, but is given {given}. Remove the rest.")
                }
                None => format!(
                    "No callback is named `{name}`.{}",
                    did_you_mean(name, CALLBACKS.into_iter().map(|(known, _)| known))?
                ),
            };
            Some(Fault { line: self.line_of(name), ..message.into() })
        })
    }

    fn wrong_calls(&self, uses: &Uses) -> Vec<Fault> {
        let own = signatures_of(self.ast.iter_functions().map(|it| (it.name.to_owned(), it.params.len())));
        let tests = uses.calls.iter().filter(|call| call.function == "is_def_fn");
        let optional = BTreeSet::from_iter(tests.flat_map(|call| call.arguments.iter().flatten()));
        let mut faults = Vec::new();
        for call in &uses.calls {
            // A map can hold a function pointer, which is then called as a method.
            let may_be_in_map = call.receiver != Receiver::None && uses.map_keys.contains(&call.function);
            if !may_be_in_map
                && !optional.contains(&call.function)
                && let Some(message) = fault_in_call(call, &own)
            {
                faults.push(Fault { line: call.line, ..message.into() });
            }
        }
        faults
    }

    fn wrong_fields(&self, uses: &Uses) -> Vec<Fault> {
        let rebound = self.functions_with_another_this(uses);
        let unknown = uses.fields.iter().filter(|field| !self.fields.contains_key(field.name.as_str()));
        let faults = unknown.filter(|field| !rebound.contains(field.function.as_str()));
        faults.map(|field| Fault { line: field.line, ..self.no_such_field(&field.name).into() }).collect()
    }

    /// The functions in which `this` may be something other than the script's fields.
    fn functions_with_another_this<'a>(&'a self, uses: &'a Uses) -> BTreeSet<&'a str> {
        // Anonymous functions, and those that are used as pointers, can be bound to anything.
        let names = || self.functions.keys().map(String::as_str);
        let mut pending = Vec::from_iter(names().filter(|name| name.contains('$') || uses.variables.contains(*name)));
        let mut helpers = BTreeMap::<&str, Vec<&str>>::new();
        for call in &uses.calls {
            match call.receiver {
                Receiver::None => {}
                Receiver::This => helpers.entry(&call.caller).or_default().push(&call.function),
                Receiver::Other => pending.push(&call.function),
            }
            if call.function == "Fn" && call.literal(0).is_none() {
                return names().collect();
            }
            // `Fn` and the methods of arrays take a function by its name.
            if !api::has_function(&call.function, call.built_in_count()) {
                pending.extend(call.arguments.iter().flatten().map(String::as_str));
            }
        }
        let mut rebound = BTreeSet::new();
        while let Some(function) = pending.pop() {
            if rebound.insert(function) {
                pending.extend(helpers.get(function).into_iter().flatten());
            }
        }
        rebound
    }
}

fn fault_in_call(call: &Call, own: &Signatures) -> Option<String> {
    let exists = |name: &str| KEYWORDS.contains(&name) || own.contains_key(name) || BUILT_IN.contains_key(name);
    let name = if call.function == "Fn" { call.literal(0)? } else { &call.function };
    if !exists(name) {
        let known = own.keys().chain(BUILT_IN.keys()).map(String::as_str).chain(KEYWORDS);
        // Operators, properties and anonymous functions are listed too, under names that no script can write.
        let callable = known.filter(|known| known.chars().all(|letter| letter.is_alphanumeric() || letter == '_'));
        let hint = did_you_mean(name, callable).unwrap_or_else(|| " Write it, or remove the call.".to_owned());
        return Some(format!("There is no function `{name}`.{hint}"));
    }
    if KEYWORDS.contains(&call.function.as_str()) {
        return None;
    }
    let built_in = BUILT_IN.get(name).into_iter().flatten().filter_map(|all| all.checked_sub(call.receiver_count()));
    let counts = BTreeSet::from_iter(built_in.chain(own.get(name).into_iter().flatten().copied()));
    let given = call.arguments.len();
    if counts.contains(&given) {
        return None;
    }
    if counts.is_empty() {
        return Some(format!("`{name}` is not a method. Call it as `{name}()`."));
    }
    let counts = Vec::from_iter(counts.iter().map(usize::to_string));
    let wanted = match counts.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => counts.concat(),
    };
    let noun = if wanted == "1" { "argument" } else { "arguments" };
    Some(format!("`{name}` takes {wanted} {noun}, but is given {given}. Change the call."))
}
