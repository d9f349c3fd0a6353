//! The sandbox: an engine that reaches nothing but the world, and has a budget for each call.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use rhai::{Dynamic, Engine, EvalAltResult, Module, OptimizationLevel};

use super::{Fault, api, maths, visit};
use crate::logic::{EntityId, Status};

pub const MAX_STEPS: u64 = 100_000;
pub const MAX_CALL_DEPTH: usize = 16;
/// In an array or a map, with all that is inside it.
const MAX_ITEMS: usize = 2048;
const MAX_TEXT_BYTES: usize = 16 << 10;

/// It holds no state, so all scripts share it.
pub static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let mut engine = Engine::new();
    engine
        .set_max_operations(MAX_STEPS)
        .set_max_call_levels(MAX_CALL_DEPTH)
        .set_max_expr_depths(48, 48)
        .set_max_variables(256)
        .set_max_array_size(MAX_ITEMS)
        .set_max_map_size(MAX_ITEMS)
        .set_max_string_size(MAX_TEXT_BYTES)
        .set_fail_on_invalid_map_property(true)
        .set_optimization_level(OptimizationLevel::None);
    // The operators for powers use the platform's maths. `pow` does not.
    ["eval", "**", "**="].into_iter().for_each(|symbol| _ = engine.disable_symbol(symbol));
    let refuse_sleep =
        || Err::<(), Box<EvalAltResult>>("A script cannot sleep. Return Running, and look at time().".into());
    engine.register_fn("sleep", move |_: f64| refuse_sleep()).register_fn("sleep", move |_: i64| refuse_sleep());
    engine.on_print(visit::log).on_debug(|text, _, _| visit::log(text));

    let mut constants = Module::new();
    [Status::Running, Status::Succeeded, Status::Failed]
        .into_iter()
        .for_each(|status| _ = constants.set_var(format!("{status:?}"), Dynamic::from(status)));
    engine.register_global_module(constants.into());
    engine
        .register_type_with_name::<Status>("Status")
        .register_fn("==", |a: Status, b: Status| a == b)
        .register_fn("!=", |a: Status, b: Status| a != b);
    engine
        .register_type_with_name::<EntityId>("Entity")
        .register_fn("==", |a: EntityId, b: EntityId| a == b)
        .register_fn("!=", |a: EntityId, b: EntityId| a != b);
    for name in ["to_string", "to_debug"] {
        engine.register_fn(name, |status: Status| format!("{status:?}")).register_fn(name, visit::name_of);
    }
    maths::register(&mut engine);
    api::register(&mut engine);
    engine
});

/// Some of the language's own functions can panic, as a sort does whose order contradicts itself.
pub fn guarded<T>(work: impl FnOnce() -> Result<T, Box<EvalAltResult>>) -> Result<T, Fault> {
    let result = catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| "A built-in function could not go on with what it was given.".to_owned())?;
    Ok(result?)
}
