//! The sandbox: an engine that reaches nothing but the world, and has a budget for each call.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use rhai::{Dynamic, Engine, EvalAltResult, ImmutableString, Module, OptimizationLevel, Position};

use super::{Fault, api, maths, visit};
use crate::logic::{EntityId, Status};

pub const MAX_STEPS: u64 = 100_000;
pub const MAX_CALL_DEPTH: usize = 16;
/// In an array or a map, with all that is inside it.
const MAX_ITEMS: usize = 2048;
const MAX_TEXT_BYTES: usize = 16 << 10;

/// Variables are measured on one in this many reads of any. A prime, so that no loop keeps step with it.
const MEASURE_EVERY: u32 = 61;

thread_local! {
    /// In the present call. Rhai's own count starts again in each function that an array's method calls back.
    static STEPS: Cell<u64> = const { Cell::new(0) };
    static READS: Cell<u32> = const { Cell::new(0) };
}

/// It holds no state, so all scripts share it.
pub static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let mut engine = Engine::new();
    engine
        .set_max_call_levels(MAX_CALL_DEPTH)
        .set_max_expr_depths(48, 48)
        .set_max_variables(256)
        .set_max_array_size(MAX_ITEMS)
        .set_max_map_size(MAX_ITEMS)
        .set_max_string_size(MAX_TEXT_BYTES)
        .set_optimization_level(OptimizationLevel::None);
    // What `curry` holds is not counted toward any limit. The operators for powers use the platform's maths. `pow` does not.
    ["eval", "curry", "**", "**="].into_iter().for_each(|symbol| _ = engine.disable_symbol(symbol));
    budget(&mut engine);
    bound_text_functions(&mut engine);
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

fn budget(engine: &mut Engine) {
    engine.on_progress(|_| (STEPS.replace(STEPS.get() + 1) >= MAX_STEPS).then_some(Dynamic::UNIT));
    // Rhai does not measure a map as entries are put into it.
    #[expect(deprecated, reason = "Rhai marks this as liable to change, not as going away")]
    engine.on_var(|_, _, context| {
        if READS.replace(READS.get() + 1) % MEASURE_EVERY == MEASURE_EVERY - 1 {
            let mut held = context.scope().iter_raw().map(|(_, _, value)| value).chain(context.this_ptr());
            held.try_for_each(|value| context.engine().ensure_data_size_within_limits(value))?;
        }
        Ok(None)
    });
}

/// Rhai's own never end on empty padding, and build all of a replacement before they measure it.
fn bound_text_functions(engine: &mut Engine) {
    let within_limit = |bytes: usize| -> Result<(), Box<EvalAltResult>> {
        if bytes <= MAX_TEXT_BYTES {
            Ok(())
        } else {
            Err(EvalAltResult::ErrorDataTooLarge("Length of string".to_owned(), Position::NONE).into())
        }
    };
    engine.register_fn("pad", move |text: &mut ImmutableString, length: i64, padding: &str| {
        let lacking = usize::try_from(length).unwrap_or(0).saturating_sub(text.chars().count());
        within_limit(lacking)
            .map(|()| *text = text.chars().chain(padding.chars().cycle().take(lacking)).collect::<String>().into())
    });
    let replace = move |text: &mut ImmutableString, old: &str, new: &str| {
        within_limit(text.matches(old).count().saturating_mul(new.len()))
            .map(|()| *text = text.replace(old, new).into())
    };
    engine.register_fn("replace", replace);
    engine.register_fn("replace", move |text: &mut ImmutableString, old: char, new: &str| {
        replace(text, &old.to_string(), new)
    });
}

/// Runs one call, with a fresh budget. Some of the language's own functions can panic, as a sort does whose order contradicts itself.
pub fn guarded<T>(work: impl FnOnce() -> Result<T, Box<EvalAltResult>>) -> Result<T, Fault> {
    STEPS.set(0);
    READS.set(0);
    let result = catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| "A built-in function could not go on with what it was given.".to_owned())?;
    Ok(result?)
}
