//! The sandbox: a Rhai engine that can access only the world, and has a budget for each call.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use rhai::{Dynamic, Engine, EvalAltResult, ImmutableString, Module, OptimizationLevel, Position};

use super::{Fault, api, call_state, math};
use crate::logic::{EntityId, Status};

pub type Fallible<T> = Result<T, Box<EvalAltResult>>;

pub const MAX_STEPS: u64 = 100_000;
pub const MAX_CALL_DEPTH: usize = 16;
/// The most items in an array or a map, including nested items.
const MAX_ITEMS: usize = 2048;
const MAX_TEXT_BYTES: usize = 16 << 10;

/// The sizes of all variables are checked once in this many variable reads. It is a prime, so that no loop stays in step
/// with it.
const MEASURE_EVERY: u32 = 61;

thread_local! {
    /// The steps of the current call. Rhai's own count restarts in each callback of an array method.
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
    // No limit counts the values that `curry` holds. The power operators use the platform's math, unlike `pow`.
    for symbol in ["eval", "curry", "**", "**="] {
        engine.disable_symbol(symbol);
    }
    enforce_budgets(&mut engine);
    limit_text_functions(&mut engine);
    let refuse_sleep =
        || Err::<(), Box<EvalAltResult>>("A script cannot sleep. Return Running, and look at time().".into());
    engine.register_fn("sleep", move |_: f64| refuse_sleep()).register_fn("sleep", move |_: i64| refuse_sleep());
    engine.on_print(call_state::log).on_debug(|text, _, _| call_state::log(text));

    let mut constants = Module::new();
    for status in [Status::Running, Status::Succeeded, Status::Failed] {
        constants.set_var(format!("{status:?}"), Dynamic::from(status));
    }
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
        engine.register_fn(name, |status: Status| format!("{status:?}")).register_fn(name, call_state::name_of);
    }
    math::register(&mut engine);
    api::register(&mut engine);
    engine
});

fn enforce_budgets(engine: &mut Engine) {
    engine.on_progress(|_| {
        let steps = STEPS.get();
        STEPS.set(steps + 1);
        // Returning a value ends the script.
        if steps >= MAX_STEPS { Some(Dynamic::UNIT) } else { None }
    });
    // Rhai does not measure a map as entries are put into it.
    #[expect(deprecated, reason = "Rhai marks this as liable to change, not as going away")]
    engine.on_var(|_, _, context| {
        READS.set(READS.get() + 1);
        if READS.get().is_multiple_of(MEASURE_EVERY) {
            let mut held = context.scope().iter_raw().map(|(_, _, value)| value).chain(context.this_ptr());
            held.try_for_each(|value| context.engine().ensure_data_size_within_limits(value))?;
        }
        Ok(None)
    });
}

/// Rhai's `pad` never ends if the padding is empty, and its `replace` builds the whole result before it checks the size.
fn limit_text_functions(engine: &mut Engine) {
    let within_limit = |bytes: usize| -> Result<(), Box<EvalAltResult>> {
        if bytes <= MAX_TEXT_BYTES {
            Ok(())
        } else {
            Err(EvalAltResult::ErrorDataTooLarge("Length of string".to_owned(), Position::NONE).into())
        }
    };
    engine.register_fn("pad", move |text: &mut ImmutableString, length: i64, padding: &str| {
        let missing = usize::try_from(length).unwrap_or(0).saturating_sub(text.chars().count());
        within_limit(missing)?;
        *text = text.chars().chain(padding.chars().cycle().take(missing)).collect::<String>().into();
        Fallible::Ok(())
    });
    let replace = move |text: &mut ImmutableString, old: &str, new: &str| {
        within_limit(text.matches(old).count().saturating_mul(new.len()))?;
        *text = text.replace(old, new).into();
        Fallible::Ok(())
    };
    engine.register_fn("replace", replace);
    engine.register_fn("replace", move |text: &mut ImmutableString, old: char, new: &str| {
        replace(text, &old.to_string(), new)
    });
}

/// Runs one call with a new budget. It catches panics, because some of Rhai's functions can panic: a sort does if its
/// comparison is inconsistent.
pub fn guarded<T>(work: impl FnOnce() -> Result<T, Box<EvalAltResult>>) -> Result<T, Fault> {
    STEPS.set(0);
    READS.set(0);
    let result =
        catch_unwind(AssertUnwindSafe(work)).map_err(|_| "A built-in function failed on its arguments.".to_owned())?;
    Ok(result?)
}
