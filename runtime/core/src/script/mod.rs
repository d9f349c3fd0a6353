//! Rhai scripts, in a sandbox.

mod api;
mod call_state;
mod convert;
mod details_needed;
mod engine;
mod lint;
mod math;
mod names_in_text;
mod references;
mod uses;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use rhai::{AST, CallFnOptions, Dynamic, EvalAltResult, Scope};

use crate::logic::{AssetPath, Status, did_you_mean};
use crate::sim::{DetailsNeeded, EventKind, Expect, Field, Fields, Script, ScriptContext, Warning, WarningCode};
pub(crate) use api::signatures;
use engine::ENGINE;
pub(crate) use references::{Reference, Usage};
use uses::Uses;

/// The name of each callback, and the number of arguments that it is given.
const CALLBACKS: [(&str, usize); 18] = [
    ("on_start", 0),
    ("on_update", 1),
    ("on_state_enter", 1),
    ("on_state_exit", 1),
    ("on_state_update", 2),
    ("on_target_perceived", 1),
    ("on_target_lost", 1),
    ("on_noise_heard", 4),
    ("on_damaged", 2),
    ("on_spawned", 1),
    ("on_spawner_finished", 0),
    ("on_tension_changed", 1),
    ("on_destination_reached", 0),
    ("on_path_failed", 0),
    ("on_trapped", 0),
    ("on_link_entered", 1),
    ("on_link_left", 1),
    ("on_message", 3),
];

/// An error or a likely mistake in a script.
#[derive(Debug)]
pub(crate) struct Fault {
    pub line: Option<usize>,
    /// Only for a syntax error.
    pub column: Option<usize>,
    pub message: String,
    /// The call used too many steps.
    is_over_budget: bool,
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self { line: None, column: None, message, is_over_budget: false }
    }
}

impl From<Box<EvalAltResult>> for Fault {
    fn from(mut error: Box<EvalAltResult>) -> Self {
        let mut line = None;
        loop {
            line = error.take_position().line().or(line);
            let is_over_budget = matches!(*error, EvalAltResult::ErrorTerminated(..));
            let message = match *error {
                EvalAltResult::ErrorInFunctionCall(_, _, inner, _) => {
                    error = inner;
                    continue;
                }
                EvalAltResult::ErrorTerminated(..) => {
                    format!("It took over {} steps in one call. Is there an endless loop?", engine::MAX_STEPS)
                }
                EvalAltResult::ErrorStackOverflow(_) => format!(
                    "Functions call each other over {} deep. Is there an endless recursion?",
                    engine::MAX_CALL_DEPTH
                ),
                EvalAltResult::ErrorDataTooLarge(what, _) => {
                    format!("{what} is over the limit. Does it grow without end?")
                }
                EvalAltResult::ErrorVariableNotFound(name, _) => {
                    format!(
                        "There is no variable `{name}` here. A field is written `this.{name}`, and a function sees no outer variable."
                    )
                }
                EvalAltResult::ErrorUnboundThis(_) => {
                    "There is no `this` here. Call this function as `this.name(…)`.".to_owned()
                }
                EvalAltResult::ErrorRuntime(thrown, _) => thrown.to_string(),
                other => format!("{other}."),
            };
            return Self { line, is_over_budget, ..message.into() };
        }
    }
}

/// What the checker learns from a script that compiles.
pub(crate) struct Review {
    pub mistakes: Vec<Fault>,
    pub references: Vec<Reference>,
    /// The lines that end in `// quiet`, and so get no warnings.
    pub quiet_lines: BTreeSet<usize>,
}

#[derive(Debug)]
pub(crate) struct Rhai {
    path: AssetPath,
    text: String,
    ast: AST,
    /// The number of parameters of each function.
    functions: BTreeMap<String, usize>,
    fields: Fields,
    details_needed: OnceLock<DetailsNeeded>,
}

impl Rhai {
    /// Compiles a script, and runs its top level to find its fields.
    pub fn compile(path: &AssetPath, text: &str) -> Result<Self, Fault> {
        let ast = ENGINE.compile(text).map_err(|error| Fault {
            line: error.position().line(),
            column: error.position().position(),
            ..format!("{}.", error.err_type()).into()
        })?;
        let mut scope = Scope::new();
        engine::guarded(|| ENGINE.run_ast_with_scope(&mut scope, &ast))?;
        // From the first to the last, so that a later `let` of the same name counts.
        let variables: Vec<_> = scope.iter().map(|(name, _, value)| (name.into(), value)).collect();
        let fields =
            convert::fields_of(variables.iter().map(|(name, value): &(std::sync::Arc<str>, _)| (&**name, value)), 0)?;
        let functions =
            ast.iter_functions().map(|function| (function.name.to_owned(), function.params.len())).collect();
        Ok(Self { path: path.clone(), text: text.to_owned(), ast, functions, fields, details_needed: OnceLock::new() })
    }

    pub fn review(&self) -> Review {
        let uses = Uses::of(&self.ast).unwrap_or_default();
        let quiet = self.text.lines().zip(1..).filter(|(text, _)| text.trim_end().ends_with("// quiet"));
        Review {
            mistakes: self.mistakes(&uses),
            references: self.references_in(&uses),
            quiet_lines: quiet.map(|(_, line)| line).collect(),
        }
    }

    fn no_such_field(&self, name: &str) -> String {
        let hint = did_you_mean(name, self.fields.keys().map(|name| &**name))
            .unwrap_or_else(|| " Declare it with a `let` at the top.".to_owned());
        format!("There is no field `{name}`.{hint}")
    }

    /// The line on which a function starts. It stands in where Rhai gives no line, as when a budget runs out.
    fn line_of(&self, function: &str) -> Option<usize> {
        self.text.lines().position(|line| line.contains(&format!("fn {function}("))).map(|line| line + 1)
    }

    /// The fields change only if the call has no error.
    fn run(&self, fields: &mut Fields, function: &str, arguments: &[Field], expect: Expect) -> Result<Status, Fault> {
        let Some(&wanted) = self.functions.get(function) else {
            let hint = did_you_mean(function, self.functions().into_iter()).unwrap_or_default();
            return Err(format!("There is no function `{function}`.{hint}").into());
        };
        let given = arguments
            .get(..wanted)
            .ok_or_else(|| format!("`{function}` takes {wanted} parameters, but is given {}.", arguments.len()))?;
        let given: Vec<Dynamic> = given.iter().map(convert::to_dynamic).collect();
        let mut this = convert::map_of(fields);
        let options = CallFnOptions::new().eval_ast(false).bind_this_ptr(&mut this);
        let result: Dynamic =
            engine::guarded(|| ENGINE.call_fn_with_options(options, &mut Scope::new(), &self.ast, function, given))?;
        let Field::Map(changed) = convert::to_field(&this, 0)? else {
            return Err("`this` must stay a map.".to_owned().into());
        };
        if let Some(new) = changed.keys().find(|&name| !self.fields.contains_key(name)) {
            return Err(self.no_such_field(new).into());
        }
        *fields = changed;

        let wrong_type = |wanted| {
            format!(
                "`{function}` returned a value of type {}, but must return {wanted}.",
                ENGINE.map_type_name(result.type_name())
            )
        };
        match (expect, result.as_bool()) {
            (Expect::Anything, _) => Ok(Status::Succeeded),
            (_, Ok(flag)) => Ok(flag.into()),
            (Expect::Bool, _) => Err(wrong_type("true or false").into()),
            _ if result.is_unit() => Ok(Status::Succeeded),
            _ => result
                .clone()
                .try_cast()
                .ok_or_else(|| wrong_type("Running, Succeeded, Failed, true, false or nothing").into()),
        }
    }
}

impl Script for Rhai {
    fn functions(&self) -> Vec<&str> {
        // Anonymous functions are given names that contain this character.
        self.functions.keys().map(String::as_str).filter(|name| !name.contains('$')).collect()
    }

    fn has(&self, function: &str) -> bool {
        self.functions.contains_key(function)
    }

    fn details_needed(&self) -> DetailsNeeded {
        *self
            .details_needed
            .get_or_init(|| Uses::of(&self.ast).map_or(DetailsNeeded::PathLengths, |uses| uses.details_needed()))
    }

    fn fields(&self) -> &Fields {
        &self.fields
    }

    fn call(&self, mut context: ScriptContext, function: &str, arguments: &[Field], expect: Expect) -> Status {
        let Some(mut scripted) = context.agent.body.script.take() else { return Status::Failed };
        let result =
            call_state::with_agent(&mut context, || self.run(&mut scripted.fields, function, arguments, expect));
        context.agent.body.script = Some(scripted);
        result.unwrap_or_else(|Fault { line, message, is_over_budget, .. }| {
            // A budget can run out on any line of a loop, but should be reported only once.
            let place = if is_over_budget { None } else { line };
            let warning = Warning::new(WarningCode::ScriptError, "").about((&self.path, function, place));
            if context.agent.body.is_new_warning(&warning) {
                let line = line.or_else(|| self.line_of(function));
                context.agent.body.outbox.push(EventKind::ScriptError { file: self.path.clone(), line, message });
            }
            Status::Failed
        })
    }
}
